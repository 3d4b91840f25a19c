#include "damped_policy_iteration.hpp"

#include "nashcert/support/monitor.hpp"

namespace nashcert {

void run_damped_policy_iteration(FloatModel& model) {
  const Scc& scc = model.scc();
  std::vector<double> previous_probabilities;
  scc.for_each_distribution(model.policies(), [&](std::span<double> p) {
    std::ranges::fill(p, 1 / static_cast<double>(p.size()));
    previous_probabilities.append_range(p);
  });
  // The parameter t is log2(1 / (1 - gamma)).
  const double target_t = scc.game.effective_horizon().estimate_log2();
  constexpr double step_size = 0.6;
  constexpr int extra_step_count = 6;
  for (int step = 0; step < target_t / step_size + extra_step_count; ++step) {
    check_interrupt();
    model.context().record_method(SolverMethod::damped_policy_iteration);
    const double t = 2 + step * step_size;
    model.set_log2_effective_horizon(t < target_t ? std::optional(t) : std::nullopt);
    model.run_sweep(PolicyUpdateMode::none);
    model.evaluate_policies();
    model.run_sweep(PolicyUpdateMode::both);
    size_t k = 0;
    scc.for_each_distribution(model.policies(), [&](std::span<double> p) {
      for (double& probability : p) {
        double& previous_probability = previous_probabilities[k++];
        previous_probability = probability = (probability + previous_probability) / 2;
      }
    });
  }
  model.set_log2_effective_horizon(std::nullopt);
}

}  // namespace nashcert
