#include <gtest/gtest-spi.h>
#include <rapidcheck/gtest.h>

#include <limits>

#include "support/helpers.hpp"

namespace nashcert {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using testing::IsValueOf;

constexpr double float_infinity = std::numeric_limits<double>::infinity();

/// Returns the failure message of NASHCERT_RC_ASSERT_THAT, or an empty string if it passes.
std::string capture_property_failure(const Game& game, const std::vector<double>& values) {
  try {
    NASHCERT_RC_ASSERT_THAT(values, IsValueOf(game, 1e-9));
  } catch (const rc::detail::CaseResult& result) {
    return result.description;
  }
  return "";
}

/// Returns the failure message of EXPECT_THAT, or an empty string if it passes.
std::string capture_expectation_failure(const Game& game, const std::vector<double>& values) {
  ::testing::TestPartResultArray results;
  {
    const ::testing::ScopedFakeTestPartResultReporter reporter(&results);
    EXPECT_THAT(values, IsValueOf(game, 1e-9));
  }
  return results.size() == 0 ? "" : results.GetTestPartResult(0).message();
}

TEST(IsValueOf, ExplainsMismatchInGoogleTestAndRapidCheck) {
  const Game game = read_test_game("big-match");
  for (const auto capture_failure : {capture_property_failure, capture_expectation_failure}) {
    EXPECT_EQ(capture_failure(game, {5, 10, 0}), "");
    EXPECT_THAT(capture_failure(game, {0.5, 1, 0}),
                AllOf(ContainsRegex("state +expected +received"), ContainsRegex("s0 +5 +0.5 +-4.5"),
                      HasSubstr("Its error is 9 at state \"one\""),
                      HasSubstr("Likely cause (normalised-values)"), Not(HasSubstr("Expands to"))));
    EXPECT_THAT(capture_failure(game, {5, 10}), HasSubstr("length 2; expected length 3"));
    EXPECT_THAT(capture_failure(game, {5, std::numeric_limits<double>::quiet_NaN(), 0}),
                HasSubstr("state \"one\" (index 1) is NaN; expected 10."));
    EXPECT_THAT(capture_failure(game, {-float_infinity, 10, 0}),
                HasSubstr("state \"s0\" (index 0) is -inf; expected 5."));
  }
}

TEST(IsValueOf, ComparesInfiniteTotalReward) {
  const Game game = parse_test_game(
      R"({"discount": 1, "states": [{"name": "s", "reward": [[1]], "next": [[{"s": 1}]]}]})");
  EXPECT_EQ(capture_expectation_failure(game, {float_infinity}), "");
  EXPECT_THAT(capture_expectation_failure(game, {3}), ContainsRegex("s +inf +3 +-inf"));
}

TEST(IsValueOf, WorksInsideRcAssert) {
  const Game game = read_test_game("big-match");
  const auto assert_values = [&](const std::vector<double>& values) {
    RC_ASSERT(::testing::Value(values, IsValueOf(game, 1e-9)));
  };
  EXPECT_NO_THROW(assert_values({5, 10, 0}));
  EXPECT_THROW(assert_values({5, 10, 1}), rc::detail::CaseResult);
}

TEST(IsValueOf, NamesTheAssertionOfTheCaller) {
  EXPECT_THAT(capture_property_failure(read_test_game("big-match"), {5, 10, 1}),
              AllOf(HasSubstr("matchers_test.cpp:"),
                    HasSubstr("NASHCERT_RC_ASSERT_THAT(values, IsValueOf(game, 1e-9))"),
                    Not(HasSubstr("RC_FAIL"))));
}

RC_GTEST_PROP(GameGenerators, NameShrunkStatesByIndex, ()) {
  const rc::Random random(*rc::gen::arbitrary<std::uint64_t>());
  for (const auto& generator : {testing::games({.max_action_count = 1}),
                                testing::solver_games({.max_states = 3, .max_actions = 2})}) {
    // The first shrink candidate of a game with several states removes state 0.
    const auto candidate = generator(random).shrinks().next();
    if (!candidate) continue;
    const Game game = candidate->value();
    for (size_t s = 0; s < game.states(); ++s)
      RC_ASSERT(std::string(game.state_name(s)) == "s" + std::to_string(s));
  }
}

TEST(FormatPlainDecimal, PrintsNeitherFractionsNorTrailingZeros) {
  EXPECT_EQ(format_plain_decimal(ratio(1, 3)), "0.333333");
  EXPECT_EQ(format_plain_decimal(100), "100");
  EXPECT_EQ(format_plain_decimal(Real(100).with_error(negative_power_of_ten(20))), "100");
  EXPECT_EQ(format_plain_decimal(make_real("-1.5e-20")), "-1.5e-20");
  EXPECT_EQ(format_plain_decimal(make_real("1.000000123"), 9), "1.00000012");
}

}  // namespace
}  // namespace nashcert
