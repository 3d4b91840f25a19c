#pragma once

#include <limits>

#include "newton.hpp"

namespace nashcert {

/// Parameters of discount continuation. A step size is a difference of log2(1 / (1 - gamma)).
struct ContinuationSettings {
  /// The `attempt_count` of run_newton_with_restarts() at the initial discount and at the minimum
  /// step size. Each further attempt doubles the number of Hoffman-Karp steps.
  int max_attempt_count = 4;
  double initial_log2_effective_horizon = 0;
  double min_step_size = 1;
  long max_step_count = std::numeric_limits<long>::max();
};

/// Solves the SCC at increasing discounts, starting each solve from the previous policies, and
/// returns true on convergence at the game's discount. On games such as Purgatory other methods
/// converge slowly from a cold start, but V* is smooth in log(1 - gamma), so Newton's method
/// converges after a sufficiently short step.
bool run_discount_continuation(NewtonModel& model, const ContinuationSettings& settings);

}  // namespace nashcert
