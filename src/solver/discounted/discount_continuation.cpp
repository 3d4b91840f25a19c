#include "discount_continuation.hpp"

#include <algorithm>
#include <cmath>

#include "nashcert/support/monitor.hpp"

namespace nashcert {

// The continuation parameter t is log2(1 / (1 - gamma)).
bool run_discount_continuation(NewtonModel& model, const ContinuationSettings& settings) {
  constexpr int max_slow_iterations = 8;
  const double target_t = model.scc().game.effective_horizon().estimate_log2();
  const auto set_continuation_parameter = [&](double t) {
    model.set_log2_effective_horizon(t < target_t ? std::optional(t) : std::nullopt);
  };
  double t = settings.initial_log2_effective_horizon;
  model.context().record_method(SolverMethod::discount_continuation);
  set_continuation_parameter(t);
  if (!run_newton_with_restarts(model, settings.max_attempt_count)) return false;
  model.record_policies();
  double step_size = 1;
  double previous_step_size = 0;
  for (long step = 0; t < target_t; ++step) {
    if (step == settings.max_step_count) return false;
    report_progress("solving at increasing discounts", static_cast<size_t>(t),
                    static_cast<size_t>(std::ceil(target_t)));
    model.context().record_method(SolverMethod::discount_continuation);
    const bool is_min_step = step_size <= settings.min_step_size;
    model.save_values(NewtonModel::continuation_point);
    set_continuation_parameter(t + step_size);
    if (!is_min_step && previous_step_size > 0)
      model.extrapolate_policies(std::min(step_size, target_t - t) / previous_step_size);
    model.run_sweep(PolicyUpdateMode::none);
    model.evaluate_policies();
    if (is_min_step ? run_newton_with_restarts(model, settings.max_attempt_count)
                    : run_newton(model, max_slow_iterations)) {
      t += step_size;
      previous_step_size = std::exchange(step_size, 2 * step_size);
      model.record_policies();
      continue;
    }
    if (is_min_step) return false;
    step_size = std::max(std::min(step_size, std::exp2(std::ceil(std::log2(target_t - t)))) / 4,
                         settings.min_step_size);
    model.restore_values(NewtonModel::continuation_point);
    set_continuation_parameter(t);
    model.run_sweep(PolicyUpdateMode::both);
  }
  return true;
}

}  // namespace nashcert
