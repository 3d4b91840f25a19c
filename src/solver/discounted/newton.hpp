#pragma once

#include <optional>

#include "scc.hpp"
#include "solver/context.hpp"
#include "solver/matrix_game/policy_update_mode.hpp"

/// Newton's method on the Shapley equation (Pollatschek and Avi-Itzhak), for one SCC at a time.
/// Its results are not certified.
namespace nashcert {

/// Values v and policies (x, y) on one SCC, in the arithmetic of the derived class.
class NewtonModel {
 public:
  /// Newton iterations on this model are counted as `newton_method`.
  NewtonModel(const Scc& scc, SolverContext& context, SolverMethod newton_method)
      : scc_(scc), context_(context), newton_method_(newton_method) {}
  NewtonModel(const NewtonModel&) = delete;
  NewtonModel& operator=(const NewtonModel&) = delete;
  virtual ~NewtonModel() = default;

  const Scc& scc() const { return scc_; }
  SolverContext& context() const { return context_; }
  SolverMethod newton_method() const { return newton_method_; }

  /// Makes the policies that `mode` selects greedy for v, and returns log2 ||T_{x,y} v - v||.
  virtual double run_sweep(PolicyUpdateMode mode) = 0;
  /// Sets v to approximately V^{x,y}, using the residual of the last sweep.
  virtual void evaluate_policies() = 0;
  /// Lets a derived class improve v before the sweep of Newton iteration `iteration`, for example
  /// by Gauss-Seidel sweeps. The default does nothing.
  virtual void apply_presmoothing(int /*iteration*/) {}
  /// Returns log2 of the largest acceptable residual.
  virtual double get_log2_tolerance() const = 0;
  /// Returns log2 of the residual below which stagnation is due to rounding errors.
  virtual double get_log2_noise_floor() const = 0;
  /// Sets the discount to 1 - 2^-log2_effective_horizon, or to that of the game for nullopt.
  virtual void set_log2_effective_horizon(std::optional<double> log2_effective_horizon) = 0;

  /// Records the current policies as those of the latest continuation point.
  virtual void record_policies() {}
  /// Predictor step: extrapolates the log-probabilities from the last two continuation points by
  /// `step_ratio` times their difference.
  virtual void extrapolate_policies(double /*step_ratio*/) {}

  /// Identifies a saved copy of v.
  enum Snapshot { safeguard_point, continuation_point, initial_point };
  /// Copies v to `snapshot`.
  virtual void save_values(Snapshot snapshot) = 0;
  /// Copies `snapshot` to v.
  virtual void restore_values(Snapshot snapshot) = 0;

 private:
  Scc scc_;
  SolverContext& context_;
  SolverMethod newton_method_;
};

/// Runs Newton's method, which evaluates the greedy policy pair in each iteration. It converges
/// quadratically near V*, and may cycle elsewhere. Returns true when the residual reaches the
/// tolerance or stagnates at the noise floor. Returns false after more than `max_slow_iterations`
/// iterations that reduce it by less than half a bit, or more than `max_stalled_iterations`
/// consecutive ones that reduce it by less than 0.1 bits.
bool run_newton(NewtonModel& model, int max_slow_iterations, int max_stalled_iterations = 6);

/// Runs Newton's method up to `attempt_count` times, starting from successively later iterates of
/// the Hoffman-Karp algorithm. Returns true on convergence.
bool run_newton_with_restarts(NewtonModel& model, int attempt_count);

/// Runs policy iteration if the game is an MDP, and otherwise, or if that fails,
/// run_newton_with_restarts(). Returns false immediately unless `attempt_count` is positive.
bool run_safeguarded_newton(NewtonModel& model, int attempt_count);

}  // namespace nashcert
