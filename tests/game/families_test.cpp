#include "nashcert/game/families.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Families, MatchTheReferenceGames) {
  for (const auto& [family, name] : {std::pair{"big-match", "big-match"},
                                     {"purgatory", "purgatory-7"},
                                     {"ratio", "ratio-game"},
                                     {"oshi-zumo", "oshi-zumo-5-2"},
                                     {"soccer", "littman-soccer"}}) {
    Vector actual_values = solve(generate(family), 15).value();
    const Vector expected_values = solve(read_test_game(name), 15).value();
    EXPECT_THAT(actual_values[0], IsNear(expected_values[0], 14)) << family;
    EXPECT_THAT(squared_norm(actual_values), IsNear(squared_norm(expected_values), 10)) << family;
  }
}

TEST(Families, RejectUnknownNamesAndInvalidSizes) {
  EXPECT_THAT(capture_error_message([] { generate("chess"); }), HasSubstr("choose from garnet"));
  EXPECT_THAT(capture_error_message([] { generate("torus", {{{"coins", 3}}}); }),
              HasSubstr("no size parameter \"coins\""));
  EXPECT_THAT(capture_error_message([] { generate("garnet", {{{"states", 0}}}); }),
              HasSubstr("between 1"));
  EXPECT_THAT(
      capture_error_message([] { generate("garnet", {{{"states", 2}, {"successors", 3}}}); }),
      HasSubstr("exceed"));
  EXPECT_THAT(capture_error_message([] { generate("torus", {{{"width", 1'000'000}}}); }),
              HasSubstr("limit"));
}

}  // namespace
}  // namespace nashcert
