#include "io/fixtures.hpp"

namespace nashcert {
namespace {

TEST(ReadOptions, OverridesStartDistributions) {
  const Game game = parse_test_game(std::string(valid_game_text));
  for (const char* text : {"rest=3/4, play=0.25", "0.25,0.75", R"({"rest": 0.75, "play": 0.25})"}) {
    EXPECT_TRUE(are_equal(with_overrides(game, {.sigma = text}).sigma(),
                          {make_real("1/4"), make_real("3/4")}))
        << text;
  }
  EXPECT_TRUE(are_equal(with_overrides(game, {.rho = "rest"}).rho(), {0, 1}));
  EXPECT_TRUE(
      are_equal(with_overrides(game, {.rho = "uniform"}).rho(), make_uniform_distribution(2)));
  EXPECT_THAT(capture_error_message([&] { with_overrides(game, {.rho = "nowhere"}); }),
              HasSubstr("rho: no state has the name"));
}

}  // namespace
}  // namespace nashcert
