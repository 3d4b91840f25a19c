#include "soft_newton.hpp"

#include <array>
#include <cmath>

#include "nashcert/linalg/float_linear_solver.hpp"
#include "nashcert/population/values.hpp"
#include "soft_saddle_solver.hpp"
#include "solver/discounted/discount_continuation.hpp"

namespace nashcert {
namespace {

/// Values, logits and flattened policies in the scalar type T.
template <class T>
struct SoftIterate {
  explicit SoftIterate(const Game& game) : v(game.states()) {
    for (const Player player : both_players)
      probabilities[player] = logits[player] =
          std::vector<T>(game.data().action_offsets[player].back());
  }

  /// Updates the policies that `mode` selects at state `s` for the successor values `next_values`,
  /// and returns the regularised payoff x'Qf + tau.max H(x) - tau.min H(f).
  T solve_stage_game(const Game& game, size_t s, const T& gamma, const std::vector<T>& next_values,
                     const PerPlayer<T>& tau, double log2_tolerance, PolicyUpdateMode mode) {
    thread_local SoftSaddleSolver<T> stage_solver;
    if constexpr (std::same_as<T, double>) {
      compute_float_q_matrix(game, s, gamma, next_values, stage_solver.A);
    } else {
      stage_solver.A = q_matrix(game, s, next_values, gamma);
    }
    const T payoff_offset = to_midpoint(stage_solver.A(0, 0));
    for (T& entry : stage_solver.A) entry = to_midpoint(entry - payoff_offset);
    for (const Player player : both_players)
      stage_solver.logits[player].assign_range(get_state_slice(game, player, s, logits[player]));
    if (mode == PolicyUpdateMode::both) {
      stage_solver.find_saddle_point(tau, log2_tolerance);
    } else {
      stage_solver.compute_log2_residual(tau);
      if (mode == PolicyUpdateMode::min_only) stage_solver.set_min_best_response(tau);
    }
    for (const Player player : both_players) {
      std::ranges::copy(stage_solver.logits[player],
                        get_state_slice(game, player, s, logits[player]).begin());
      std::ranges::copy(stage_solver.probabilities()[player],
                        get_state_slice(game, player, s, probabilities[player]).begin());
    }
    return to_midpoint(payoff_offset + stage_solver.compute_payoff(tau));
  }

  std::vector<T> v;
  PerPlayer<std::vector<T>> logits;
  PerPlayer<std::vector<T>> probabilities;
};

template <class T>
size_t get_soft_grain_size(const Game& game) {
  return std::same_as<T, double> ? 1 + get_state_grain_size(game) / 8 : 4;
}

/// The NewtonModel of the soft Shapley equation. It updates `iterate` in place.
template <class T>
class SoftModel final : public NewtonModel {
 public:
  SoftModel(const Scc& scc, SolverContext& context, SoftIterate<T>& iterate,
            const PerPlayer<T>& tau, double log2_tolerance)
      : NewtonModel(
            scc, context,
            std::same_as<T, double> ? SolverMethod::newton_float64 : SolverMethod::newton_ball),
        iterate_(iterate),
        tau_(tau),
        log2_tolerance_(log2_tolerance) {
    set_log2_effective_horizon(std::nullopt);
  }

  double run_sweep(PolicyUpdateMode mode) override {
    const std::span<const Index> states = scc().states();
    // The next Bellman residual is about the square of the last, and the error of a stage payoff is
    // about the square of the stage residual. In float64, up to 4 sweeps on an SCC with more than
    // 50 states therefore solve the stage games to a larger tolerance.
    const double log2_temperature = std::min(log2_abs(tau_.max), log2_abs(tau_.min));
    const double log2_inexact_tolerance =
        std::min(2 * log2_residual_norm_ - log2_temperature - 9, log2_temperature - 3);
    const bool is_inexact = std::same_as<T, double> && states.size() > 50 &&
                            log2_inexact_tolerance > log2_tolerance_ + 12 &&
                            inexact_sweep_count_++ < 4;
    const double log2_stage_tolerance = is_inexact ? log2_inexact_tolerance : log2_tolerance_;
    residual_ = parallel_tabulate(states.size(), get_soft_grain_size<T>(scc().game), [&](size_t i) {
      const Index s = states[i];
      return iterate_.solve_stage_game(scc().game, s, gamma_, iterate_.v, tau_,
                                       log2_stage_tolerance, mode) -
             iterate_.v[s];
    });
    T residual_norm{};
    T value_magnitude = tau_.max + tau_.min;
    for (size_t i = 0; i < states.size(); ++i) {
      using std::abs;
      if (!is_midpoint_less(abs(residual_[i]), residual_norm)) residual_norm = abs(residual_[i]);
      if (is_midpoint_less(value_magnitude, abs(iterate_.v[states[i]])))
        value_magnitude = abs(iterate_.v[states[i]]);
    }
    log2_rounding_error_ = log2_abs(value_magnitude) - get_precision_bits<T>();
    log2_residual_norm_ = log2_abs(residual_norm);
    return is_inexact ? std::max(log2_residual_norm_, get_log2_tolerance() + 9)
                      : log2_residual_norm_;
  }

  void evaluate_policies() override {
    const std::vector<T> step = compute_correction();
    for (size_t i = 0; i < step.size(); ++i) {
      T& v = iterate_.v[scc().states()[i]];
      v = to_midpoint(v + step[i]);
    }
  }

  double get_log2_tolerance() const override {
    return std::max(log2_tolerance_, log2_rounding_error_ + 5);
  }
  double get_log2_noise_floor() const override { return log2_rounding_error_ + 13; }

  void set_log2_effective_horizon(std::optional<double> log2_effective_horizon) override {
    has_kernel_ = false;
    gamma_ = to_scalar<T>(
        log2_effective_horizon
            ? 1 - ratio(1, Integer::from_scaled_double(1, std::lround(*log2_effective_horizon)))
            : scc().game.gamma());
  }

  void save_values(Snapshot snapshot) override {
    snapshots_[snapshot] = scc().gather_values(iterate_.v);
  }

  void restore_values(Snapshot snapshot) override {
    scc().scatter_values(snapshots_[snapshot], iterate_.v);
  }

 private:
  /// Returns an approximate solution d of d = residual + gamma P d.
  std::vector<T> compute_correction() {
    const GameData& data = scc().game.data();
    if constexpr (std::same_as<T, Real>) {
      const SolverOptions& options = context().options();
      if (residual_.size() <= options.ball_solve_max_state_count ||
          !surely_less(1 / (1 - gamma_),
                       Integer(options.regularised_ball_solve_min_effective_horizon))) {
        context().record_method(SolverMethod::ball_linear_solve);
        const SparseMatrix<Real> P = scc().template build_kernel<Real>(
            iterate_.probabilities,
            [&](size_t i, size_t entry_index) {
              return ratio(data.exact().weight[i], data.exact().total_weight[entry_index]);
            },
            std::identity());
        return approximate_discounted_solution(P, gamma_, residual_);
      }
    }
    // If one more Newton step is expected to reach the tolerance, the change in P is negligible, so
    // a float64 model reuses the previous matrix.
    const bool can_reuse_kernel =
        2 * log2_residual_norm_ - std::min(log2_abs(tau_.max), log2_abs(tau_.min)) <
        get_log2_tolerance() - 3;
    if (!std::exchange(has_kernel_, true) || !can_reuse_kernel || std::same_as<T, Real>) {
      linear_solver_.set_system(
          scc().template build_kernel<double>(
              iterate_.probabilities, [&](size_t i, size_t) { return data.float_probability[i]; },
              [](const T& p) { return to_estimate(p); }, linear_solver_.release_system()),
          to_estimate(gamma_));
    }
    // The next Newton residual is about the square of the current one, so the linear solve needs
    // only a relative tolerance proportional to the current residual.
    const double relative_tolerance = std::exp2(
        std::max(log2_residual_norm_ - 4, get_log2_tolerance() - log2_residual_norm_ - 5));
    const T residual_scale = compute_exp2<T>(log2_residual_norm_);
    const std::vector<double> step = linear_solver_.solve(
        map_elements(residual_, [&](const T& r) { return to_estimate(r / residual_scale); }),
        std::clamp(relative_tolerance, std::same_as<T, double> ? 1e-9 : 1e-14, 1e-2));
    return map_elements(step, [&](double d) {
      return std::isfinite(d) ? residual_scale * from_float64<T>(d) : T();
    });
  }

  SoftIterate<T>& iterate_;
  PerPlayer<T> tau_;
  double log2_tolerance_;
  T gamma_{};
  std::vector<T> residual_;
  double log2_residual_norm_ = 1e9;
  int inexact_sweep_count_ = 0;
  bool has_kernel_ = false;
  double log2_rounding_error_ = 0;
  std::array<std::vector<T>, 2> snapshots_;
  FloatLinearSolver linear_solver_;
};

/// Solves the soft Shapley equation if `is_discounted`, and otherwise applies one step of backward
/// induction.
template <class T>
void improve_soft_iterate(const Game& game, bool is_discounted, const PerPlayer<T>& tau,
                          double log2_tolerance, SoftIterate<T>& iterate, SolverContext& context) {
  if (!is_discounted) {
    context.record_method(std::same_as<T, double> ? SolverMethod::backward_induction_float64
                                                  : SolverMethod::backward_induction_ball);
    const T gamma = to_scalar<T>(game.gamma());
    iterate.v = parallel_tabulate(game.states(), get_soft_grain_size<T>(game), [&](size_t s) {
      return iterate.solve_stage_game(game, s, gamma, iterate.v, tau, log2_tolerance,
                                      PolicyUpdateMode::both);
    });
    return;
  }
  const SccDecomposition sccs = compute_sccs(game);
  for (size_t scc_index = 0; scc_index < sccs.component_count(); ++scc_index) {
    SoftModel<T> model({game, sccs, scc_index}, context, iterate, tau, log2_tolerance);
    if (!run_safeguarded_newton(model, context.options().newton_attempt_count))
      run_discount_continuation(model, {.max_attempt_count = std::same_as<T, double> ? 4 : 8});
  }
}

/// Clamps the temperatures to the range in which the float64 Newton system of a stage game with
/// payoffs of size `payoff_magnitude` is nonsingular.
PerPlayer<double> to_float_temperatures(const Temperatures& tau, double payoff_magnitude) {
  const double min_temperature = 1e-6 * std::max(payoff_magnitude, 1e-50);
  return {std::clamp(tau.max.estimate(), min_temperature, 1e100),
          std::clamp(tau.min.estimate(), min_temperature, 1e100)};
}

Vector to_balls(const std::vector<double>& numbers) {
  return map_elements(numbers,
                      [](double x) { return std::isfinite(x) ? from_float64<Real>(x) : 0; });
}

}  // namespace

std::vector<Candidate> compute_regularised_candidates(const Game& game, const Temperatures& tau,
                                                      const FixedPointScale& scale,
                                                      bool use_ball_arithmetic,
                                                      SolverContext& context) {
  const double log2_tolerance = ratio(scale.tolerance, 4 * scale.value_scale).estimate_log2();
  const bool is_in_float64_range =
      game.data().max_abs_reward < 1e90 &&
      (!game.is_discounted() || game.effective_horizon().estimate() < max_float_effective_horizon);
  SoftIterate<double> float_iterate(game);
  std::optional<SoftIterate<Real>> ball_iterate;
  if (use_ball_arithmetic) ball_iterate.emplace(game);
  if (game.setting().horizon) {
    float_iterate.v = map_elements(game.terminal_values(), std::mem_fn(&Real::estimate));
    if (ball_iterate)
      ball_iterate->v = map_elements(game.terminal_values(), std::mem_fn(&Real::to_ball));
  }
  std::vector<Candidate> candidates(game.steps());
  for (size_t h = game.steps(); h-- > 0;) {
    report_progress("solving", game.steps() - h, game.steps());
    const Game step_game = game.at_step(h);
    if (is_in_float64_range)
      improve_soft_iterate(step_game, game.is_discounted(),
                           to_float_temperatures(tau, step_game.data().max_abs_reward),
                           log2_tolerance, float_iterate, context);
    if (!ball_iterate) {
      candidates[h] =
          to_candidate(game, FloatIterate{float_iterate.v, float_iterate.probabilities}, scale);
      continue;
    }
    if (game.is_discounted()) ball_iterate->v = to_balls(float_iterate.v);
    ball_iterate->logits = {to_balls(float_iterate.logits.max), to_balls(float_iterate.logits.min)};
    improve_soft_iterate<Real>(step_game, game.is_discounted(),
                               {to_midpoint(tau.max), to_midpoint(tau.min)}, log2_tolerance,
                               *ball_iterate, context);
    candidates[h] = to_candidate(game, ball_iterate->v, ball_iterate->probabilities, scale);
  }
  return candidates;
}

PerPlayer<Vector> approximate_soft_saddle_point(const Matrix<Real>& A, const Temperatures& tau) {
  SoftSaddleSolver<double> float_solver;
  SoftSaddleSolver<Real> ball_solver;
  ball_solver.A = {A.row_count(), A.column_count(),
                   [&](size_t a, size_t b) { return to_midpoint(A(a, b) - A(0, 0)); }};
  float_solver.A = to_scalar_matrix<double>(ball_solver.A);
  float_solver.logits = {std::vector<double>(A.row_count()), std::vector<double>(A.column_count())};
  const double payoff_magnitude = sup_norm(ball_solver.A.entries()).estimate();
  if (payoff_magnitude < 1e90)
    float_solver.find_saddle_point(to_float_temperatures(tau, payoff_magnitude), -1e4);
  ball_solver.logits = {to_balls(float_solver.logits.max), to_balls(float_solver.logits.min)};
  ball_solver.find_saddle_point({to_midpoint(tau.max), to_midpoint(tau.min)}, -1e9);
  return {round_distribution(ball_solver.probabilities().max, working_bits()),
          round_distribution(ball_solver.probabilities().min, working_bits())};
}

}  // namespace nashcert
