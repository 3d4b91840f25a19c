#include "io/fixtures.hpp"

namespace nashcert {
namespace {

TEST(Nfg, RoundTripsOnlyNormalFormGames) {
  expect_property([] {
    const Game game = to_normal_form_game(generate_game_with_special_names());
    RC_ASSERT(to_json_text({{parse_nfg(serialise_game(write_nfg, game))}}) ==
              to_json_text({{game}}));
  });
  EXPECT_THAT(capture_error_message([] { serialise_game(write_nfg, read_test_game("big-match")); }),
              HasSubstr("one step"));
}

TEST(Nfg, ReadsOutcomesAndConstantSums) {
  const Game game =
      parse_nfg(R"(NFG 1 R "A \"title\"" { "1" "2" } { { "a" "b" } { "x" "y" "z" } } ""
      { { "" 3, -3 } { "win" 1/2, -0.5 } } 1 0 2 1 0 2)");
  EXPECT_EQ(game.data().float_reward, (std::vector<double>{3, 0.5, 0, 0, 3, 0.5}));
  EXPECT_EQ(game.setting().title, "A \"title\"");
  EXPECT_EQ(parse_nfg(R"(NFG 1 D "" { "" "" } { 2 1 } 1 9 4 6)").data().float_reward,
            (std::vector<double>{1, 4}));
  const auto get_parse_error = [](const char* text) {
    return capture_error_message([&] { parse_nfg(text); });
  };
  EXPECT_THAT(get_parse_error(R"(NFG 1 R "" { "" "" } { 2 1 } 1 9 4 7)"),
              HasSubstr("sum to 11 at the strategies (2, 1)"));
  EXPECT_THAT(get_parse_error(R"(NFG 1 R "" { "" "" "" } { 1 1 1 } 0 0 0)"),
              HasSubstr("3 players"));
  EXPECT_THAT(get_parse_error("NFG 1 R \"\" { \"\" \"\" }\n{ 99999 99999 } 0 0"),
              HasSubstr("line 2: unexpected end of file"));
  EXPECT_THAT(get_parse_error(R"(NFG 1 R "" { "" "" } { 1 1 } 0 0 0)"), HasSubstr("more entries"));
}

}  // namespace
}  // namespace nashcert
