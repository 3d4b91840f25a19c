#include <fstream>
#include <map>

#include "support/helpers.hpp"

namespace nashcert {
namespace {

std::vector<std::string> list_claim_ids() {
  return map_elements(get_paper_claims("all"), [](const Claim& claim) { return claim.id; });
}

class EveryClaim : public ::testing::TestWithParam<std::string> {};

TEST_P(EveryClaim, HoldsOnRandomInstances) {
  const Claim& claim = claim_named(GetParam());
  size_t applicable_count = 0;
  expect_property([&] {
    const Verdict verdict =
        check(claim, *testing::instances(claim.space, get_paper(claim.paper))).verdict;
    applicable_count += verdict == Verdict::not_applicable ? 0 : 1;
    RC_ASSERT(verdict < Verdict::undecided);
  });
  EXPECT_GE(applicable_count, 10);
}

// A claim whose left side is always zero would pass without testing anything.
TEST_P(EveryClaim, HasNonzeroLeftSide) {
  const Claim& claim = claim_named(GetParam());
  for (size_t case_index = 0; case_index < 40; ++case_index) {
    const std::optional<Comparison> comparison =
        check(claim, generate_search_case(claim, 1, case_index)).reported_comparison;
    if (comparison && (comparison->is_identity || comparison->estimate_ratio() > 0) &&
        surely_less(negative_power_of_ten(6), abs(comparison->lhs)))
      return;
  }
  FAIL() << claim.id << ": expected |lhs| > 1e-6 in at least one of 40 cases";
}

TEST_P(EveryClaim, PrintedFormFailsOnStoredCounterexample) {
  const Claim& claim = claim_named(GetParam());
  const std::filesystem::path path = NASHCERT_ROOT "/examples/errata/" + claim.id + ".json";
  ASSERT_EQ(exists(path), claim.has_printed_form);
  if (!claim.has_printed_form) return;
  const Instance instance = read_replay(path).instance;
  EXPECT_EQ(check(claim, instance, {.as_printed = true}).verdict, Verdict::fails);
  EXPECT_THAT(instance, testing::Satisfies(claim));
}

/// Reads factors.txt, which maps each claim id to "identity" or to a factor that makes the claim
/// false when it multiplies the bound.
std::map<std::string, std::string> read_refuting_factors() {
  std::ifstream file(NASHCERT_ROOT "/tests/proofs_checks/factors.txt");
  std::map<std::string, std::string> factors;
  std::string header_line;
  std::getline(file, header_line);
  for (std::string id, factor; file >> id >> factor;) factors[id] = factor;
  return factors;
}

TEST_P(EveryClaim, IsRefutedAfterScalingByItsFactor) {
  const Claim& claim = claim_named(GetParam());
  const std::string factor = read_refuting_factors().at(claim.id);
  if (factor == "identity") {
    for (size_t case_index = 0; case_index < 10; ++case_index) {
      const std::optional<Comparison> comparison =
          check(claim, generate_search_case(claim, 1, case_index)).tightest_comparison;
      EXPECT_TRUE(!comparison || comparison->is_identity);
    }
    return;
  }
  const Claim tightened_claim = tightened(claim, parse_real(factor));
  const SearchStatistics statistics = check_random_cases(tightened_claim, {.seed = 1}, 0, 300);
  EXPECT_TRUE(is_refutation(statistics.verdict) ||
              run_multistart_search(tightened_claim, {.seed = 1}, statistics.case_scores, 3000)
                  .value()
                  .is_refuted);
}

INSTANTIATE_TEST_SUITE_P(, EveryClaim, ::testing::ValuesIn(list_claim_ids()));

TEST(Registry, ListsEveryLemmaAndTheorem) {
  for (int i = 1; i <= 16; ++i)
    EXPECT_THAT(list_claim_ids(), ::testing::Contains("lemma-" + std::to_string(i)));
  for (int i = 1; i <= 3; ++i)
    EXPECT_THAT(list_claim_ids(), ::testing::Contains("theorem-" + std::to_string(i)));
  EXPECT_EQ(claim_named("EQ-99").id, "lemma-16");
  EXPECT_THAT(capture_error_message([] { claim_named("lemma-17"); }),
              HasSubstr("no claim has the id"));
}

TEST(Check, RationalIdentitiesAreDecidedExactly) {
  for (const char* id : {"lemma-1", "lemma-3", "lemma-6", "lemma-14", "eq-78"}) {
    const Finding finding =
        check(claim_named(id),
              {make_garnet_game(4), {{"outer", 2}, {"steps", 4}, {"greedy_steps", 20}}, {}, {}});
    EXPECT_EQ(finding.verdict, Verdict::holds) << id;
    EXPECT_TRUE(finding.reported_comparison && finding.reported_comparison->lhs.is_exact() &&
                finding.reported_comparison->rhs.is_exact())
        << id;
  }
}

TEST(Check, ReportsViolatedPrecondition) {
  const Game game = read_test_game("big-match");
  EXPECT_THAT(
      check(claim_named("theorem-1"), {game, {{"eta", negative_power_of_ten(9)}}, {}, {}}).note,
      HasSubstr("eta must be at least"));
  const Game zero_sigma_game = game.with_setting({.discount = game.gamma(), .sigma = {1, 0, 0}});
  EXPECT_EQ(check(claim_named("lemma-2"), {zero_sigma_game, {}, {}, {}}).verdict,
            Verdict::not_applicable);
}

TEST(Experiment, RejectsTrajectoryOfOnlineAlgorithm) {
  Experiment experiment(get_zhao_paper(), {read_test_game("big-match"), {}, {}, {}}, false, 10);
  EXPECT_THROW(trajectory_of(experiment, Algorithm::online), InputError);
}

}  // namespace
}  // namespace nashcert
