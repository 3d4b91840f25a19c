#include "nashcert/proofs_checks/tighten.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Tighten, FindsReplayableRatioNearOneForTightBound) {
  const Claim& claim = claim_named("wei-2021/gap-lemma");
  const WorstCase worst_case =
      tighten(claim, {.case_count = 100, .local_search_step_count = 1500}).worst_case;
  EXPECT_THAT(make_real("0.99"), IsAtMost(worst_case.ratio.value()));
  EXPECT_THAT(
      check(claim, worst_case.search.instance).max_ratio_comparison.value().compute_ratio().value(),
      IsExactly(worst_case.ratio.value()));
}

TEST(Tighten, FitsExponentOfEffectiveHorizon) {
  const Claim claim{.id = "own", .check = [](Experiment& experiment, Evidence& evidence) {
                      evidence.at_most(max_of(experiment.optimal_value()), 1);
                    }};
  const TighteningResult result =
      tighten(claim, {.case_count = 8, .local_search_step_count = 40}, "discount",
              {make_real("0.9"), make_real("0.99"), make_real("0.999")});
  EXPECT_NEAR(result.exponent.value(), 1, 0.01);
  EXPECT_THAT(result.worst_case.ratio.value(), IsExactly(1000));
  EXPECT_THAT(capture_error_message([&] {
                tighten(claim, {.case_count = 2, .local_search_step_count = 0}, "stepz");
              }),
              HasSubstr("no parameter or variable"));
}

}  // namespace
}  // namespace nashcert
