// Binds the statistical comparison of gradient samples.

#include "bindings.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/report/samples_report.hpp"

namespace nashcert::python {
namespace {

using SampleMatrix = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

Report run_sample_comparison(const Game& game, const InputPolicy& x, const InputPolicy& f,
                             const SampleMatrix& samples, bool is_max,
                             std::optional<Jacobian> jacobian, const OptionalString& start_text,
                             double level, std::optional<double> tolerance,
                             std::optional<double> relative_tolerance,
                             std::optional<size_t> rollout_length, bool diagnoses_failure) {
  RoundingSummary start_rounding;
  SampleOptions options{to_player(is_max),
                        std::move(jacobian),
                        parse_optional_start(game, start_text, start_rounding),
                        level,
                        tolerance,
                        relative_tolerance,
                        rollout_length,
                        diagnoses_failure};
  const GilReleaseScope gil_release;
  Report report =
      make_samples_report(game, compare_samples(game, {x, f}, {samples.data(), samples.size()},
                                                samples.shape(1), std::move(options)));
  report.rounding.merge(start_rounding);
  return report;
}

}  // namespace

void bind_samples(Module& module) { module.def("compare_samples", run_sample_comparison); }

}  // namespace nashcert::python
