#include "io/fixtures.hpp"

namespace nashcert {
namespace {

TEST(Prism, RoundTripsConcurrentGame) {
  expect_property([] {
    const Game game = *testing::games();
    const std::string count_fields = std::to_string(game.data().state_action_count()) + " " +
                                     std::to_string(game.transition_count()) + "\n";
    PrismExport files{
        "# Transitions (CSG)\n" + std::to_string(game.states()) + ":2 " + count_fields,
        std::to_string(game.states()) + " " + count_fields, "", "(s)\n"};
    for (size_t s = 0; s < game.states(); ++s) {
      files.states += std::to_string(s) + ":" + game.state_name(s) + "\n";
      // Choices are in column-major order, so the reader must use the labels to order the matrix.
      for (size_t k = 0; k < game.row_count(s) * game.column_count(s); ++k) {
        const size_t a = k % game.row_count(s);
        const size_t b = k / game.row_count(s);
        game.for_each_successor(game.state_action_index(s, a, b), [&](Index t, const Real& p) {
          const std::string line_prefix =
              std::to_string(s) + " " + std::to_string(k) + " " + std::to_string(t) + " ";
          files.transitions += line_prefix + format_exact_fraction(p.to_fraction()) + " [a" +
                               std::to_string(a) + ",b" + std::to_string(b) + "]\n";
          files.transition_rewards +=
              line_prefix +
              format_exact_fraction(game.data().exact().reward[game.state_action_index(s, a, b)]) +
              "\n";
        });
      }
    }
    RC_ASSERT(serialise_entries(parse_prism(files, {.discount = game.gamma()})) ==
              serialise_entries(game));
  });
}

TEST(Prism, ReadsTurnBasedGameAndRejectsMalformedExports) {
  const PrismExport turn_based_export{"2:2 3 3\n0:1 0 1 1 go\n0:1 1 0 1 stay\n1:0 0 1 1\n",
                                      "2 3 1\n0 0 1 3\n", "2 1\n0 1\n", ""};
  const ReadOptions options{.discount = ratio(1, 2)};
  EXPECT_TRUE(are_equal(solve(parse_prism(turn_based_export, options), 9).value(), {2, 0}));
  const auto get_parse_error = [&](const std::string& transitions) {
    return capture_error_message(
        [&] { parse_prism({transitions, "", turn_based_export.state_rewards, ""}, options); });
  };
  EXPECT_THAT(capture_error_message([&] { parse_prism(turn_based_export, {}); }),
              HasSubstr("--discount"));
  EXPECT_THAT(capture_error_message(
                  [&] { parse_prism({turn_based_export.transitions, "", "", ""}, options); }),
              HasSubstr("no rewards"));
  EXPECT_THAT(get_parse_error("2:3 2 2\n"), HasSubstr("players; expected 1 or 2"));
  EXPECT_THAT(get_parse_error("2:2 2 2\n0 0 1 1 [a,-]\n"),
              HasSubstr("declares 2 lines, but has 1"));
  EXPECT_THAT(get_parse_error("2:2 2 2\n0 0 1 1 [a,b,c]\n"), HasSubstr("line 2 of the .tra file"));
  EXPECT_THAT(get_parse_error("2:2 3 3\n0 0 1 1 [a,b]\n0 1 1 1 [c,d]\n1 0 1 1 [-,-]\n"),
              HasSubstr("actions (\"a\", \"d\"): the entry is missing"));
}

}  // namespace
}  // namespace nashcert
