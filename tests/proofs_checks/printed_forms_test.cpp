#include "support/helpers.hpp"

namespace nashcert {
namespace {

class PrintedForm : public ::testing::TestWithParam<const char*> {};

TEST_P(PrintedForm, IsRefutedWithSmallReplayableCounterexample) {
  const Claim& claim = claim_named(GetParam());
  for (std::uint64_t seed = 0; seed < 2; ++seed) {
    const SearchResult result = falsify(claim, {.check = {.as_printed = true}, .seed = seed});
    ASSERT_EQ(result.finding.verdict, Verdict::fails);
    EXPECT_LE(result.instance.game.data().state_action_count(), 6);
    const Replay replay = parse_json_game(to_json_text({result.instance, claim.id, true}));
    EXPECT_EQ(check(claim_named(replay.claim), replay.instance, {replay.as_printed}).verdict,
              Verdict::fails);
  }
}

INSTANTIATE_TEST_SUITE_P(, PrintedForm,
                         ::testing::Values("eq-6", "eq-6-range", "lemma-1-pointwise", "alg-2-sign",
                                           "eq-9-range", "theorem-2-inner", "lemma-14",
                                           "lemma-16"));

}  // namespace
}  // namespace nashcert
