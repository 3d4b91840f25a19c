#include "newton.hpp"

#include <algorithm>

#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// Repeats policy evaluation until the residual is within the tolerance, or an iteration fails to
/// reduce it by more than 2 bits.
void refine_policy_values(NewtonModel& model) {
  double log2_residual = model.run_sweep(PolicyUpdateMode::none);
  for (double previous_log2_residual = log2_residual + 3;
       log2_residual < previous_log2_residual - 2 && log2_residual > model.get_log2_tolerance();) {
    model.evaluate_policies();
    previous_log2_residual = std::exchange(log2_residual, model.run_sweep(PolicyUpdateMode::none));
  }
}

/// Sets v to approximately V^x for the greedy policy x, by policy iteration for the min player.
/// With exact evaluation, repeated steps increase monotonically to V* from any start.
void apply_hoffman_karp_step(NewtonModel& model) {
  constexpr int max_best_response_iterations = 50;
  model.context().record_method(SolverMethod::hoffman_karp);
  const double initial_log2_residual = model.run_sweep(PolicyUpdateMode::both);
  for (int iteration = 0; iteration < max_best_response_iterations; ++iteration) {
    check_interrupt();
    model.evaluate_policies();
    const double log2_residual = model.run_sweep(PolicyUpdateMode::min_only);
    if (!(log2_residual > std::max({model.get_log2_tolerance(), model.get_log2_noise_floor(),
                                    initial_log2_residual - 60})))
      return;
  }
}

}  // namespace

// At a discount near 1, V* can be nearly a multiple root; each iteration then only halves the
// residual, approximately.
bool run_newton(NewtonModel& model, int max_slow_iterations, int max_stalled_iterations) {
  model.apply_presmoothing(0);
  double min_log2_residual = model.run_sweep(PolicyUpdateMode::both);
  bool has_diverged = false;
  int slow_iteration_count = 0;
  int stalled_iteration_count = 0;
  for (int iteration = 1; !(min_log2_residual <= model.get_log2_tolerance()); ++iteration) {
    check_interrupt();
    model.context().record_method(model.newton_method());
    model.evaluate_policies();
    // An evaluation error above 1 - gamma can make a non-terminating policy appear better than a
    // terminating one, so evaluation is refined once the residual has grown by more than 10 bits.
    if (has_diverged) refine_policy_values(model);
    model.apply_presmoothing(iteration);
    const double log2_residual = model.run_sweep(PolicyUpdateMode::both);
    const auto has_reduced_residual = [&](double bits) {
      return log2_residual < min_log2_residual - bits;
    };
    if (!has_reduced_residual(3) && log2_residual <= model.get_log2_noise_floor()) return true;
    stalled_iteration_count = has_reduced_residual(0.1) ? 0 : stalled_iteration_count + 1;
    has_diverged = has_diverged || log2_residual > min_log2_residual + 10;
    if (stalled_iteration_count > max_stalled_iterations) return false;
    if (!has_reduced_residual(0.5) && ++slow_iteration_count > max_slow_iterations) return false;
    min_log2_residual = std::min(min_log2_residual, log2_residual);
  }
  return true;
}

bool run_newton_with_restarts(NewtonModel& model, int attempt_count) {
  constexpr int max_slow_iterations = 40;
  for (int attempt = 0;; ++attempt) {
    model.save_values(NewtonModel::safeguard_point);
    if (run_newton(model, max_slow_iterations)) return true;
    if (attempt + 1 >= attempt_count) return false;
    model.restore_values(NewtonModel::safeguard_point);
    for (long step = 0; step < 1L << attempt; ++step) apply_hoffman_karp_step(model);
  }
}

bool run_safeguarded_newton(NewtonModel& model, int attempt_count) {
  if (attempt_count <= 0) return false;
  // On an MDP, Newton's method is policy iteration, which improves the policy in every iteration
  // even if the residual grows.
  constexpr int max_stalled_iterations = 1000;
  if (model.scc().game.is_mdp() &&
      run_newton(model, 100 * max_stalled_iterations, max_stalled_iterations))
    return true;
  return run_newton_with_restarts(model, attempt_count);
}

}  // namespace nashcert
