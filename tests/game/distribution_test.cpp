#include "nashcert/game/distribution.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

Game make_game_with_row(const std::string& row) {
  return parse_test_game(
      R"({"discount": 0.5, "states": [{"name": "a", "reward": [[1]], "next": [[)" + row +
      R"(]]}, {"name": "b", "reward": [[0]], "next": [[{}]]}]})");
}

TEST(Distribution, NormalisesDecimalsWithSumNearOne) {
  const Game game = make_game_with_row(R"({"a": 0.33333, "b": 0.33333, "$end": 0.33333})");
  EXPECT_THAT(game.termination_probability(0), IsExactly(ratio(1, 3)));
  EXPECT_EQ(game.setting().rounding.normalised_count, 1);
  EXPECT_THAT(Real(game.setting().rounding.max_sum_error), IsExactly(negative_power_of_ten(5)));
  EXPECT_EQ(make_game_with_row(R"({"a": 0.7, "b": 0.2, "$end": 0.1})")
                .setting()
                .rounding.normalised_count,
            0);
}

TEST(Distribution, RejectsInvalidSumsAndNegativeProbabilities) {
  EXPECT_EQ(capture_error_message(
                [] { make_game_with_row(R"({"a": 0.333, "b": 0.333, "$end": 0.333})"); }),
            "state \"a\", actions (0, 0): the probabilities sum to 0.999, not 1");
  EXPECT_THAT(capture_error_message([] { make_game_with_row(R"({"a": 0.999989})"); }),
              HasSubstr("sum to"));
  EXPECT_THAT(capture_error_message([] { make_game_with_row(R"({"a": "999999/1000000"})"); }),
              HasSubstr("sum to"));
  EXPECT_THAT(capture_error_message([] { make_game_with_row(R"({"a": 1.5, "b": -0.5})"); }),
              HasSubstr("-0.5 is negative"));
}

}  // namespace
}  // namespace nashcert
