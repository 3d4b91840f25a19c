#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Falsify, LocalSearchIncreasesRatioOfTrueClaim) {
  const Claim& claim = claim_named("lemma-13");
  const SearchOptions options{.case_count = 150};
  const SearchStatistics statistics = check_random_cases(claim, options, 0, 5);
  const SearchResult result = finish_search(claim, options, statistics);
  EXPECT_EQ(result.finding.verdict, Verdict::holds);
  EXPECT_GT(result.finding.reported_comparison.value_or(Comparison()).estimate_ratio(),
            statistics.best_rank);
}

TEST(Falsify, MergedStatisticsEqualThoseOfFullRange) {
  for (const bool as_printed : {false, true}) {
    const SearchOptions options{.check = {as_printed}};
    const Claim& claim = claim_named("lemma-16");
    const SearchStatistics full_range = check_random_cases(claim, options, 0, 120);
    SearchStatistics merged_ranges;
    for (size_t begin_index = 0; begin_index < 120; begin_index += 15)
      merged_ranges.merge(check_random_cases(claim, options, begin_index, begin_index + 15));
    EXPECT_EQ(std::tuple(merged_ranges.verdict, merged_ranges.case_count,
                         merged_ranges.comparison_count, merged_ranges.best_case_index),
              std::tuple(full_range.verdict, full_range.case_count, full_range.comparison_count,
                         full_range.best_case_index));
  }
}

TEST(Falsify, ReportedInstanceHasOverallVerdict) {
  const SearchResult result = falsify(claim_named("eq-60"), {.case_count = 24});
  EXPECT_EQ(result.finding.verdict, Verdict::agrees);
  EXPECT_EQ(result.finding.reported_comparison.value().verdict, Verdict::agrees);
  EXPECT_EQ(check(result.claim, result.instance).verdict, Verdict::agrees);
}

}  // namespace
}  // namespace nashcert
