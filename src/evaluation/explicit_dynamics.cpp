#include "dynamics.hpp"
#include "nashcert/population/values.hpp"

namespace nashcert::evaluation {
namespace {

Policy split_by_state(const Game& game, Player player, RealSpan probabilities) {
  return tabulate(game.states(), [&](size_t s) {
    return Vector(std::from_range, get_state_slice(game, player, s, probabilities));
  });
}

class ExplicitDynamics final : public Dynamics<Real> {
 public:
  ExplicitDynamics(Game game, const StepPolicies<Real>& policies, Exactness exactness)
      : game_(std::move(game)), policies_(policies), exactness_(exactness) {}

  Vector compute_rewards() override { return get_chain().r; }

  Vector compute_q(const Vector& v) override {
    return {std::from_range, q_values(game_, v) | std::views::join | std::views::as_rvalue};
  }

  Vector multiply(const Vector& v, Operand operand) override {
    const SparseMatrix<Real>& P = get_matrix(operand);
    return parallel_tabulate(v.size(), 128, [&](size_t s) { return dot_row(P, s, v); });
  }

  const SparseMatrix<double>& get_pattern() override {
    if (!pattern_) pattern_ = get_chain().P.map_values(std::mem_fn(&Real::estimate));
    return *pattern_;
  }

  ApproximateSolver<Real> make_solver(const ChainSystem& system) override {
    SparseMatrix<Real> stopped_matrix = remove_stop_transitions(get_chain().P, system.stop_states);
    return [P = system.operand == Operand::values ? std::move(stopped_matrix)
                                                  : stopped_matrix.transpose(),
            gamma = system.discount, exactness = exactness_](const Vector& b, double) {
      return gamma.is_zero() || should_solve_exactly(P, b, exactness)
                 ? solve_discounted_system(P, gamma, b, exactness)
                 : approximate_discounted_solution(P, gamma, b);
    };
  }

 private:
  const MarkovChain& get_chain() {
    if (!chain_) {
      // The chain does not depend on the discount, and Mdp requires one below 1.
      const Mdp mdp(game_.with_infinite_horizon(0), Player::min,
                    split_by_state(game_, Player::max, policies_.max));
      chain_.emplace(mdp, split_by_state(game_, Player::min, policies_.min));
    }
    return *chain_;
  }

  const SparseMatrix<Real>& get_matrix(Operand operand) {
    if (operand == Operand::values) return get_chain().P;
    if (!transposed_matrix_) transposed_matrix_ = get_chain().P.transpose();
    return *transposed_matrix_;
  }

  Game game_;
  StepPolicies<Real> policies_;
  Exactness exactness_;
  std::optional<MarkovChain> chain_;
  std::optional<SparseMatrix<Real>> transposed_matrix_;
  std::optional<SparseMatrix<double>> pattern_;
};

}  // namespace

std::unique_ptr<Dynamics<Real>> make_explicit_dynamics(const Game& game,
                                                       const StepPolicies<Real>& policies,
                                                       Exactness exactness) {
  return std::make_unique<ExplicitDynamics>(game, policies, exactness);
}

}  // namespace nashcert::evaluation
