#include "polish.hpp"

#include <Eigen/LU>
#include <cmath>
#include <numeric>

#include "certificate/bellman_residual.hpp"
#include "certificate/float_q.hpp"
#include "nashcert/linalg/float_linear_solver.hpp"
#include "nashcert/support/monitor.hpp"
#include "scc.hpp"

namespace nashcert {
namespace {

using DoubleVector = std::vector<double>;

/// Returns approximately `x` in two's complement, or 0 if |x| is at least 2^190.
Limbs<3> approximate_as_limbs(double x) {
  Limbs<3> limbs{};
  double remainder = std::abs(x) < 0x1p190 ? std::abs(x) : 0;
  double limb_unit = 0x1p128;
  for (size_t i = limbs.size(); i-- > 0; limb_unit *= 0x1p-64) {
    limbs[i] = static_cast<mp_limb_t>(remainder / limb_unit);
    remainder -= static_cast<double>(limbs[i]) * limb_unit;
  }
  return x < 0 ? subtract_limbs({}, limbs) : limbs;
}

/// The augmented matrix [A b] of a linear system.
using AugmentedMatrix =
    Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

/// Solves the system by the closed-form inverse if A is n x n and well conditioned, and otherwise
/// returns false. The smallest singular value of A is at least |det A| / ||A||^(n - 1).
template <int n>
bool try_closed_form_solve(const AugmentedMatrix& M, double pivot_tolerance,
                           DoubleVector& solution) {
  if (M.rows() != n || M.cols() != n + 1) return false;
  const Eigen::Matrix<double, n, n> A = M.topLeftCorner<n, n>();
  const double frobenius_norm = A.norm();
  double min_determinant = std::max(pivot_tolerance, 1e-4 * frobenius_norm);
  for (int i = 1; i < n; ++i) min_determinant *= frobenius_norm;
  if (!(std::abs(A.determinant()) > min_determinant)) return false;
  Eigen::Vector<double, n>::Map(solution.data()) = A.inverse() * M.topRightCorner<n, 1>();
  return true;
}

/// Solves the system by LU decomposition, with full pivoting if A is singular or not square. The
/// storage is on the stack unless `max_size`, the bound on both dimensions, is Eigen::Dynamic.
template <int max_size>
void solve_system_by_lu(const AugmentedMatrix& M, double pivot_tolerance, DoubleVector& solution) {
  using Storage = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, max_size, max_size>;
  const auto A = M.leftCols(M.cols() - 1);
  const Eigen::Matrix<double, Eigen::Dynamic, 1, 0, max_size, 1> b = M.col(A.cols());
  Eigen::Map<Eigen::VectorXd> x(solution.data(), A.cols());
  if (A.rows() == A.cols()) {
    const Eigen::PartialPivLU<Storage> lu(A);
    if ((lu.matrixLU().diagonal().array().abs() > pivot_tolerance).all()) {
      x = lu.solve(b);
      return;
    }
  }
  Eigen::FullPivLU<Storage> lu(A);
  if (lu.maxPivot() > pivot_tolerance)
    x = lu.setThreshold(pivot_tolerance / lu.maxPivot()).solve(b);
}

/// Solves the linear system with augmented matrix `system`. An unknown with no pivot above
/// `pivot_tolerance` is set to 0.
void solve_augmented_system(const Matrix<double>& system, double pivot_tolerance,
                            DoubleVector& solution) {
  const AugmentedMatrix M(system.begin(), static_cast<Eigen::Index>(system.row_count()),
                          static_cast<Eigen::Index>(system.column_count()));
  solution.assign(system.column_count() - 1, 0);
  if (try_closed_form_solve<1>(M, pivot_tolerance, solution) ||
      try_closed_form_solve<2>(M, pivot_tolerance, solution) ||
      try_closed_form_solve<3>(M, pivot_tolerance, solution) ||
      try_closed_form_solve<4>(M, pivot_tolerance, solution))
    return;
  constexpr int max_stack_size = 16;
  if (M.rows() <= max_stack_size && M.cols() - 1 <= max_stack_size)
    return solve_system_by_lu<max_stack_size>(M, pivot_tolerance, solution);
  solve_system_by_lu<Eigen::Dynamic>(M, pivot_tolerance, solution);
}

/// The state of the iterative refinement that polish_iterate() performs.
class Polisher {
 public:
  Polisher(const Game& game, FloatIterate iterate, const FixedPointScale& scale,
           const FixedPolicy* fixed_policy)
      : game_(game),
        iterate_(std::move(iterate)),
        scale_(scale),
        fixed_policy_(fixed_policy),
        gamma_(game.gamma().estimate()),
        q_magnitude_(compute_magnitude_bound(game, iterate_.v)),
        verifier_(game, scale.value_scale, scale.policy_scale, select_active_set(), fixed_policy) {}

  std::generator<PolishedCandidate> generate_candidates(SolverContext& context) {
    if (!verifier_.is_representable()) co_return;
    initialise_candidate();
    for (double previous_residual_norm = std::numeric_limits<double>::infinity();;) {
      check_interrupt();
      const PerPlayer<DoubleVector> residuals = verifier_.compute_residuals(candidate_);
      const double residual_norm = compute_support_residual_norm(residuals);
      if (!(residual_norm < previous_residual_norm / 1000)) co_return;
      previous_residual_norm = residual_norm;
      // The remaining reduction is divided equally among the fewest steps of up to 12 digits each.
      const double required_reduction =
          std::min(scale_.tolerance.to_double() / residual_norm / 8, 0.1);
      const double step_count = std::ceil(std::log10(required_reduction) / -12);
      context.record_method(SolverMethod::iterative_refinement);
      apply_correction(residuals, std::pow(required_reduction, 1 / step_count));
      if (step_count > 1) continue;
      co_yield {verifier_, candidate_};
    }
  }

 private:
  bool is_fixed(Player player) const {
    return fixed_policy_ != nullptr && fixed_policy_->player == player;
  }

  /// Removes negligible probabilities, and marks the actions that are in the support or nearly
  /// optimal.
  PerPlayer<std::vector<char>> select_active_set() {
    const PerPlayer<DoubleVector> residuals =
        compute_action_residuals(game_, iterate_.v, iterate_.probabilities);
    PerPlayer<std::vector<char>> active_set;
    for (const Player player : both_players) {
      DoubleVector& p = iterate_.probabilities[player];
      active_set[player] = tabulate(p.size(), [&](size_t k) -> char {
        if (p[k] < 1e-12 && !is_fixed(player)) p[k] = 0;
        return p[k] > 0 || std::abs(residuals[player][k]) < 1e-10 * q_magnitude_ ? 1 : 0;
      });
    }
    return active_set;
  }

  void initialise_candidate() {
    candidate_.v.assign(game_.states(), FixedWidthVerifier::value_offset);
    add_to_values(iterate_.v, scale_.value_scale.to_double());
    const double policy_scale = scale_.policy_scale.to_double();
    const Limbs<3> total_weight = to_limbs<3>(scale_.policy_scale);
    for (const Player player : both_players) {
      candidate_.weights[player].resize(iterate_.probabilities[player].size());
      parallel_for(game_.states(), 1024, [&](size_t s) {
        const auto p = get_state_slice(game_, player, s, iterate_.probabilities[player]);
        const auto weights = get_state_slice(game_, player, s, candidate_.weights[player]);
        const auto max_index = static_cast<size_t>(std::ranges::max_element(p) - p.begin());
        weights[max_index] = total_weight;
        for (size_t i = 0; i < p.size(); ++i) {
          if (i != max_index && p[i] > 0)
            transfer_weight(weights[max_index], weights[i], p[i] * policy_scale);
        }
      });
    }
    const SccDecomposition single_component = make_single_component(game_);
    linear_solver_.set_system(
        Scc{game_, single_component, 0}.build_float_kernel(iterate_.probabilities), gamma_);
  }

  static void transfer_weight(Limbs<3>& source_weight, Limbs<3>& target_weight,
                              double weight_change) {
    const Limbs<3> change_limbs = approximate_as_limbs(weight_change);
    source_weight = subtract_limbs(source_weight, change_limbs);
    target_weight = add_limbs(target_weight, change_limbs);
  }

  void add_to_values(const DoubleVector& step, double scale) {
    parallel_for(step.size(), 4096, [&](size_t s) {
      candidate_.v[s] = add_limbs(candidate_.v[s], approximate_as_limbs(step[s] * scale));
    });
  }

  double compute_support_residual_norm(const PerPlayer<DoubleVector>& residuals) const {
    double residual_norm = 0;
    for (const Player player : both_players) {
      for (size_t k = 0; k < residuals[player].size(); ++k) {
        const double abs_residual =
            iterate_.probabilities[player][k] > 0 ? std::abs(residuals[player][k]) : 0;
        residual_norm = std::max(residual_norm, abs_residual);
      }
    }
    return residual_norm;
  }

  void apply_correction(const PerPlayer<DoubleVector>& residuals, double relative_tolerance) {
    const Player optimiser = is_fixed(Player::min) ? Player::max : Player::min;
    const DoubleVector residual = tabulate(game_.states(), [&](size_t s) {
      const auto p = get_state_slice(game_, optimiser, s, iterate_.probabilities[optimiser]);
      return std::inner_product(p.begin(), p.end(),
                                get_state_slice(game_, optimiser, s, residuals[optimiser]).begin(),
                                0.0);
    });
    const DoubleVector step = linear_solver_.solve(residual, relative_tolerance);
    add_to_values(step, 1);
    if (fixed_policy_ != nullptr) return;
    const double scale_ratio = approximate_quotient(scale_.policy_scale, scale_.value_scale);
    parallel_for(game_.states(), get_state_grain_size(game_),
                 [&](size_t s) { equalise_policies(s, residuals, step, scale_ratio); });
  }

  /// Corrects each policy at `s` so that the actions in the opponent's support have equal payoffs
  /// after the values change by `step`. `scale_ratio` is policy_scale / value_scale.
  void equalise_policies(size_t s, const PerPlayer<DoubleVector>& residuals,
                         const DoubleVector& step, double scale_ratio) {
    struct Workspace {
      PerPlayer<std::vector<size_t>> supports;
      Matrix<std::array<double, 2>> kernel;
      Matrix<double> augmented_matrix;
      DoubleVector weight_changes;
    };
    thread_local Workspace workspace;
    auto& [supports, kernel, augmented_matrix, weight_changes] = workspace;
    const GameData& data = game_.data();
    for (const Player player : both_players) {
      supports[player].clear();
      for (size_t k = data.action_offsets[player][s]; k < data.action_offsets[player][s + 1]; ++k) {
        if (iterate_.probabilities[player][k] > 0) supports[player].push_back(k);
      }
    }
    if (supports.max.size() < 2 || supports.min.size() < 2) return;
    // Each entry holds Q(a, b) and its change under `step`.
    kernel.reshape(supports.max.size(), supports.min.size());
    auto* entry = kernel.begin();
    for (const size_t a : supports.max) {
      for (const size_t b : supports.min) {
        const size_t entry_index = game_.state_action_index(s, a - data.action_offsets.max[s],
                                                            b - data.action_offsets.min[s]);
        *entry++ = {data.float_reward[entry_index] +
                        gamma_ * compute_float_expectation(data, entry_index, iterate_.v),
                    gamma_ * compute_float_expectation(data, entry_index, step)};
      }
    }
    for (const Player player : both_players) {
      const std::vector<size_t>& support = supports[player];
      const std::vector<size_t>& opponent_support = supports[get_opponent(player)];
      const auto get_entry = [&](size_t i, size_t j) -> const std::array<double, 2>& {
        return player == Player::max ? kernel(i, j) : kernel(j, i);
      };
      const DoubleVector& opponent_residuals = residuals[get_opponent(player)];
      augmented_matrix.reshape(opponent_support.size() - 1, support.size());
      for (size_t j = 1; j < opponent_support.size(); ++j) {
        double payoff_difference =
            opponent_residuals[opponent_support[j]] - opponent_residuals[opponent_support[0]];
        for (size_t i = 0; i < support.size(); ++i) {
          payoff_difference += iterate_.probabilities[player][support[i]] *
                               (get_entry(i, j)[1] - get_entry(i, 0)[1]);
          if (i > 0)
            augmented_matrix(j - 1, i - 1) = (get_entry(i, j)[0] - get_entry(0, j)[0]) -
                                             (get_entry(i, 0)[0] - get_entry(0, 0)[0]);
        }
        augmented_matrix(j - 1, support.size() - 1) = -payoff_difference;
      }
      solve_augmented_system(augmented_matrix, 1e-13 * q_magnitude_, weight_changes);
      std::vector<Limbs<3>>& weights = candidate_.weights[player];
      for (size_t i = 1; i < support.size(); ++i)
        transfer_weight(weights[support[0]], weights[support[i]],
                        weight_changes[i - 1] * scale_ratio);
    }
  }

  const Game& game_;
  FloatIterate iterate_;
  const FixedPointScale& scale_;
  const FixedPolicy* fixed_policy_;
  double gamma_;
  double q_magnitude_;
  FixedWidthVerifier verifier_;
  FixedWidthCandidate candidate_;
  FloatLinearSolver linear_solver_;
};

/// Implements polish_iterate(). It is a separate function because a coroutine whose frame stores a
/// Polisher must have internal linkage, as that class does.
std::generator<PolishedCandidate> run_polisher(const Game& game, FloatIterate iterate,
                                               const FixedPointScale& scale,
                                               const FixedPolicy* fixed_policy,
                                               SolverContext& context) {
  if (!iterate.has_converged || scale.policy_scale.bit_count() > 190) co_return;
  Polisher polisher(game, std::move(iterate), scale, fixed_policy);
  co_yield std::ranges::elements_of(polisher.generate_candidates(context));
}

}  // namespace

std::generator<PolishedCandidate> polish_iterate(const Game& game, FloatIterate iterate,
                                                 const FixedPointScale& scale,
                                                 const FixedPolicy* fixed_policy,
                                                 SolverContext& context) {
  return run_polisher(game, std::move(iterate), scale, fixed_policy, context);
}

}  // namespace nashcert
