// Binds the commands of zhao-2021: concentrability, run, rates and plan.

#include <fmt/format.h>

#include "bindings.hpp"
#include "nashcert/zhao/reports.hpp"

namespace nashcert::python {

void bind_zhao(Module& module) {
  module.def(
      "compute_concentrability",
      [](const Game& game, size_t step_count, std::array<size_t, 3> lkd, bool requires_exact,
         int digits) {
        return make_concentrability_report(
            game, compute_coefficients(game, {step_count, lkd, requires_exact, digits}));
      },
      GilReleaseGuard());
  module.def("run_algorithms", [](Replay replay, const StringList& algorithms,
                                  const std::string& paper, const nb::dict& policies,
                                  const StringMap& parameter_texts, bool as_printed,
                                  const StringList& errata, int digits, bool uses_reference) {
    const RoundingSummary rounding = set_instance_policies(replay.instance, policies);
    const bool has_policies = !policies.empty();
    const GilReleaseScope gil_release;
    Report report = execute_run_command(replay.instance, algorithms, paper,
                                        {"population", parse_parameter_values(parameter_texts),
                                         as_printed, errata, digits, uses_reference});
    if (report.kind == "run" && has_policies) {
      throw InputError(fmt::format(
          "run: got {}_policy, but zhao-2021's algorithms start from uniform policies; expected "
          "max_policy=None and min_policy=None",
          policies.contains("max_policy") ? "max" : "min"));
    }
    report.rounding.merge(rounding);
    return report;
  });
  module.def(
      "measure_rates",
      [](const Game& game, const std::string& algorithm, const std::string& swept_parameter,
         const Vector& swept_values, const StringMap& parameter_texts, int digits) {
        return make_rates_report(
            game,
            measure_rates(game, {algorithm, swept_parameter, swept_values,
                                 parse_parameter_values(parameter_texts), digits}),
            digits);
      },
      GilReleaseGuard());
  module.def(
      "plan_iterations",
      [](const Game& game, const Real& target_gap, int digits) {
        return make_plan_report(game, plan_step_counts(game, target_gap, digits), digits);
      },
      GilReleaseGuard());
}

}  // namespace nashcert::python
