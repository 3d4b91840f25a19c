#include "fixed_point_newton.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "domain_decomposition.hpp"
#include "nashcert/linalg/discounted_system.hpp"
#include "nashcert/linalg/float_linear_solver.hpp"
#include "nashcert/number/precision.hpp"
#include "solver/matrix_game/fixed_point_stage_game.hpp"

namespace nashcert {
namespace {

double estimate_log2_magnitude(const Integer& x) {
  return static_cast<double>(x.bit_count()) + std::log2(std::abs(x.to_double(-x.bit_count())));
}

/// The value of 1 - gamma that replaces a much smaller one in the float64 system of a closed SCC.
constexpr double surrogate_discount_complement = 0x1p-23;

bool is_stochastic(const SparseMatrix<double>& P) {
  for (size_t row = 0; row < P.row_count(); ++row) {
    double row_sum = 0;
    P.for_each_in_row(row, [&](Index, double p) { row_sum += p; });
    if (row_sum < 1 - 1e-13) return false;
  }
  return true;
}

/// Returns approximately 1 - 2^-log2_effective_horizon, and exactly that for an integer argument.
Real make_discount(double log2_effective_horizon) {
  const double integer_part = std::floor(log2_effective_horizon);
  return 1 -
         ratio(Integer::from_scaled_double(std::exp2(integer_part - log2_effective_horizon), 40),
               Integer::from_scaled_double(1, std::lround(integer_part) + 40));
}

/// The fixed-point implementation of DecomposableModel. It updates `candidate` in place.
class FixedPointModel final : public DecomposableModel {
 public:
  FixedPointModel(const Scc& scc, SolverContext& context, const FixedPointScale& scale,
                  std::span<const char> is_strictly_complementary, Candidate& candidate)
      : DecomposableModel(scc, context, SolverMethod::newton_fixed_point),
        is_strictly_complementary_(is_strictly_complementary),
        scale_(scale),
        candidate_(candidate),
        residual_(scc.states().size()) {
    set_discount(scc.game.gamma());
  }

  double get_log2_residual(size_t i) const override {
    return estimate_log2_magnitude(residual_[i]);
  }

  std::unique_ptr<DecomposableModel> make_submodel(const Scc& subdomain) override {
    is_strictly_complementary_ = {};
    auto model = std::make_unique<FixedPointModel>(subdomain, context(), scale_,
                                                   is_strictly_complementary_, candidate_);
    model->save_values(initial_point);
    return model;
  }

  double run_sweep(PolicyUpdateMode mode) override {
    const std::span<const Index> states = scc().states();
    if (mode != PolicyUpdateMode::none) ++policy_version_;
    parallel_for(states.size(), 16, [&](size_t i) {
      const size_t s = states[i];
      thread_local FixedPointStageGame::Workspace workspace;
      FixedPointStageGame stage(scc().game, s, gamma_, candidate_, workspace);
      if (mode == PolicyUpdateMode::min_only) stage.set_min_best_response();
      const bool is_strictly_complementary =
          !is_strictly_complementary_.empty() && is_strictly_complementary_[s] != 0;
      // At a strictly complementary state the stage game is not solved before the first correction,
      // because the float64 policies are as accurate as the current values allow.
      const bool should_solve = mode == PolicyUpdateMode::both &&
                                (!is_strictly_complementary || previous_log2_residual_ != 0);
      residual_[i] = should_solve ? stage.solve_game(scale_.tolerance, is_strictly_complementary)
                                  : stage.compute_payoff();
      residual_[i] -= candidate_.v[s];
      if (!snapshots_[initial_point].empty())
        residual_[i] += floor_quotient(snapshots_[initial_point][i] * discount_reduction_.numerator,
                                       discount_reduction_.denominator);
    });
    Integer max_residual;
    for (const Integer& entry : residual_) {
      if (fmpz_cmpabs(entry.raw(), max_residual.raw()) > 0) max_residual = entry;
    }
    return log2_residual_norm_ = estimate_log2_magnitude(max_residual);
  }

  // A relative error e in the policies causes an error of order e^2 in the values, so iterative
  // refinement with fixed policies aims at about twice the current number of correct digits. Above
  // an effective horizon L of 2^24, a small residual does not imply a small error, so the target
  // residual is divided by L^2.
  void evaluate_policies() override {
    const double log2_effective_horizon = std::log2(effective_horizon_);
    const double extra_bits = log2_effective_horizon > 24 ? 2 * log2_effective_horizon : 0;
    const double log2_target_residual =
        std::max(2 * log2_residual_norm_ - estimate_log2_magnitude(scale_.policy_scale) +
                     log2_effective_horizon + 10 - extra_bits,
                 get_log2_tolerance());
    const double float64_reduction_bits = log2_effective_horizon > 24 ? 0 : 44;
    for (double previous_log2_residual = log2_residual_norm_;;
         previous_log2_residual = log2_residual_norm_) {
      const bool is_correction_exact = apply_correction();
      if (is_correction_exact ||
          previous_log2_residual - float64_reduction_bits <= log2_target_residual)
        return;
      if (run_sweep(PolicyUpdateMode::none) <= log2_target_residual ||
          !(log2_residual_norm_ < previous_log2_residual - 3))
        return;
    }
  }

  double get_log2_tolerance() const override { return estimate_log2_magnitude(scale_.tolerance); }
  double get_log2_noise_floor() const override { return get_log2_tolerance(); }

  void set_log2_effective_horizon(std::optional<double> log2_effective_horizon) override {
    is_strictly_complementary_ = {};
    set_discount(log2_effective_horizon ? make_discount(*log2_effective_horizon)
                                        : scc().game.gamma());
  }

  void record_policies() override {
    std::swap(recorded_policies_[0], recorded_policies_[1]);
    recorded_policies_[1].clear();
    scc().for_each_distribution(
        candidate_.weights, [&](std::span<Integer> p) { recorded_policies_[1].append_range(p); });
  }

  // A probability that vanishes as gamma tends to 1 is asymptotically a power of 1 - gamma.
  void extrapolate_policies(double step_ratio) override {
    size_t k = 0;
    scc().for_each_distribution(candidate_.weights, [&](std::span<Integer> p) {
      for (Integer& w : p) {
        const Integer& previous_weight = recorded_policies_[0][k];
        w = recorded_policies_[1][k++];
        if (const double log2_decrease =
                estimate_log2_magnitude(previous_weight) - estimate_log2_magnitude(w);
            w > 0 && log2_decrease > 0.01) {
          const double log2_weight = estimate_log2_magnitude(w) - step_ratio * log2_decrease;
          w = Integer::from_scaled_double(std::exp2(log2_weight - std::floor(log2_weight)),
                                          std::lround(std::floor(log2_weight)));
        }
      }
      correct_rounded_sum(p, scale_.policy_scale);
    });
    ++policy_version_;
  }

  void save_values(Snapshot snapshot) override {
    snapshots_[snapshot] = scc().gather_values(candidate_.v);
  }

  void restore_values(Snapshot snapshot) override {
    is_strictly_complementary_ = {};
    scc().scatter_values(snapshots_[snapshot], candidate_.v);
  }

 private:
  void set_discount(const Real& gamma) {
    gamma_ = gamma.to_fraction();
    discount_reduction_ = (scc().game.gamma() - gamma).to_fraction();
    effective_horizon_ = std::min((1 / (1 - gamma)).estimate(), 1e300);
    ++policy_version_;
  }

  /// Adds an approximate solution d of d = residual + gamma P d to v. Returns true if d was
  /// computed in ball arithmetic, and so is accurate to one fixed-point unit.
  bool apply_correction() {
    const SolverOptions& options = context().options();
    const size_t state_count = residual_.size();
    const bool use_float64 = effective_horizon_ < max_float_effective_horizon &&
                             state_count > options.ball_solve_max_state_count;
    if (!use_float64 && state_count > options.inexact_newton_state_count_threshold &&
        try_inexact_correction())
      return false;
    add_to_values(use_float64 ? compute_float_correction() : compute_ball_correction(), 1);
    return !use_float64;
  }

  void add_to_values(const std::vector<Integer>& step, int sign) {
    const std::span<const Index> states = scc().states();
    parallel_for(states.size(), 2048,
                 [&](size_t i) { candidate_.v[states[i]].add_product(step[i], sign); });
    previous_log2_residual_ = log2_residual_norm_;
  }

  /// Applies a float64 correction at a lower discount, for a discount too close to 1 for float64.
  /// That is accurate if the chain leaves the SCC soon or mixes rapidly. Unless the residual
  /// decreases by 6 bits or reaches the tolerance, restores v and returns false.
  bool try_inexact_correction() {
    context().record_method(SolverMethod::inexact_newton);
    const double previous_log2_residual = log2_residual_norm_;
    const std::vector<Integer> step = compute_float_correction();
    add_to_values(step, 1);
    if (run_sweep(PolicyUpdateMode::none) <=
        std::max(previous_log2_residual - 6, get_log2_tolerance()))
      return true;
    add_to_values(step, -1);
    run_sweep(PolicyUpdateMode::none);
    return false;
  }

  std::vector<Integer> compute_float_correction() {
    // During quadratic convergence from the float64 iterate, the change in P is negligible.
    const bool can_reuse_kernel =
        !is_strictly_complementary_.empty() && log2_residual_norm_ < previous_log2_residual_ - 20;
    if (std::exchange(kernel_version_, policy_version_) != policy_version_ && !can_reuse_kernel) {
      const GameData& data = scc().game.data();
      SparseMatrix<double> P = scc().build_kernel<double>(
          candidate_.weights, [&](size_t i, size_t) { return data.float_probability[i]; },
          [&](const Integer& w) { return approximate_quotient(w, scale_.policy_scale); },
          linear_solver_.release_system());
      is_closed_ = effective_horizon_ >= max_float_effective_horizon && is_stochastic(P);
      linear_solver_.set_system(
          std::move(P),
          1 - std::max(1 / effective_horizon_, is_closed_ ? surrogate_discount_complement : 1e-14));
    }
    const auto scale_exponent = static_cast<long>(std::max(log2_residual_norm_, 0.0));
    const std::vector<double> step = linear_solver_.solve(
        map_elements(residual_,
                     [&](const Integer& entry) { return entry.to_double(-scale_exponent); }),
        std::clamp(std::exp2(get_log2_tolerance() - log2_residual_norm_ - 4),
                   is_closed_ ? 1e-8 : 1e-14, 1e-2));
    // In a closed SCC, only the constant part of the step depends on the discount.
    const double constant_part = is_closed_ ? step[0] : 0;
    const Integer offset = floor_quotient(
        Integer::from_scaled_double(constant_part * surrogate_discount_complement, scale_exponent) *
            gamma_.denominator,
        gamma_.denominator - gamma_.numerator);
    return parallel_tabulate(step.size(), 2048, [&](size_t i) {
      return Integer::from_scaled_double(step[i] - constant_part, scale_exponent) + offset;
    });
  }

  std::vector<Integer> compute_ball_correction() const {
    const GameData& data = scc().game.data();
    const PrecisionScope scope(std::max(scale_.policy_scale, scale_.value_scale).bit_count() +
                               gamma_.denominator.bit_count() + 64);
    const auto divide_as_ball = [](const Integer& a, const Integer& b) {
      return Real(a).to_ball() / b;
    };
    const SparseMatrix<Real> P = scc().build_kernel<Real>(
        candidate_.weights,
        [&](size_t i, size_t entry_index) {
          return divide_as_ball(data.exact().weight[i], data.exact().total_weight[entry_index]);
        },
        [&](const Integer& w) { return divide_as_ball(w, scale_.policy_scale); });
    if (P.column_indices.empty()) return residual_;
    context().record_method(SolverMethod::ball_linear_solve);
    return map_elements(approximate_discounted_solution(P, Real(gamma_),
                                                        Vector(residual_.begin(), residual_.end())),
                        [](const Real& d) { return d.floor_scaled(1); });
  }

  /// The flags of find_strictly_complementary_states(), or empty. It is cleared when the discount
  /// changes, a snapshot is restored or a submodel is made, since the supports may then change.
  std::span<const char> is_strictly_complementary_;
  const FixedPointScale& scale_;
  Candidate& candidate_;
  Fraction gamma_;
  /// The game's discount minus `gamma_`.
  Fraction discount_reduction_;
  double effective_horizon_ = 1;
  std::vector<Integer> residual_;
  double log2_residual_norm_ = 0;
  std::array<std::vector<Integer>, 3> snapshots_;
  std::array<std::vector<Integer>, 2> recorded_policies_;
  FloatLinearSolver linear_solver_;
  /// True if the linear solver's matrix is stochastic and the discount is too close to 1 for
  /// float64.
  bool is_closed_ = false;
  long policy_version_ = 0;
  long kernel_version_ = 0;
  /// The value of `log2_residual_norm_` at the last correction, or 0 before the first.
  double previous_log2_residual_ = 0;
};

}  // namespace

bool refine_fixed_point_candidate(const Game& game, const SccDecomposition& sccs,
                                  const FixedPointScale& scale,
                                  std::span<const char> is_strictly_complementary,
                                  int continuation_attempt_count, Candidate& candidate,
                                  SolverContext& context) {
  const bool uses_subproblems = continuation_attempt_count == 0 && !game.is_mdp();
  const int attempt_count = context.options().newton_attempt_count;
  for (size_t scc_index = 0; scc_index < sccs.component_count(); ++scc_index) {
    FixedPointModel model({game, sccs, scc_index}, context, scale, is_strictly_complementary,
                          candidate);
    const bool is_large = uses_subproblems && is_large_scc(model.scc(), context.options());
    model.save_values(NewtonModel::continuation_point);
    if (run_safeguarded_newton(model, is_large ? std::min(attempt_count, 1) : attempt_count))
      continue;
    if (uses_subproblems) {
      model.restore_values(NewtonModel::continuation_point);
      if (is_large ? solve_local_subproblems(model) : solve_subproblem(model, model.scc()))
        continue;
      // Continuation on this SCC alone is much cheaper than run_global_continuation().
      model.restore_values(NewtonModel::continuation_point);
      if (run_discount_continuation(model, {.min_step_size = 0x1p-12, .max_step_count = 1000}))
        continue;
    }
    if (continuation_attempt_count == 0 ||
        !run_discount_continuation(model, {.max_attempt_count = continuation_attempt_count}))
      return false;
  }
  return true;
}

bool run_global_continuation(const Game& game, const FixedPointScale& scale,
                             const ContinuationSettings& settings, Candidate& candidate,
                             SolverContext& context) {
  context.record_method(SolverMethod::global_continuation);
  const SccDecomposition single_component = make_single_component(game);
  FixedPointModel model({game, single_component, 0}, context, scale, {}, candidate);
  return run_discount_continuation(model, settings);
}

FloatIterate solve_game_at_reduced_discount(const Game& game, const SccDecomposition& sccs,
                                            double log2_effective_horizon, SolverContext& context) {
  context.record_method(SolverMethod::reduced_discount);
  return solve_float64_game(game.with_infinite_horizon(make_discount(log2_effective_horizon)), sccs,
                            0, context);
}

}  // namespace nashcert
