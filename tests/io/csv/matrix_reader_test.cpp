#include "io/fixtures.hpp"

namespace nashcert {
namespace {

TEST(CsvMatrix, RoundTripsPayoffs) {
  expect_property([] {
    const Game game = to_normal_form_game(*make_game_generator());
    std::string text;
    for (size_t entry_index = 0; entry_index < game.data().state_action_count(); ++entry_index) {
      text += format_exact_fraction(game.data().exact().reward[entry_index]) +
              ((entry_index + 1) % game.column_count(0) == 0 ? "\n" : ",");
    }
    RC_ASSERT(serialise_entries(parse_csv_game(text)) == serialise_entries(game));
  });
}

TEST(CsvMatrix, ReadsSamePayoffsFromEveryDialect) {
  for (const char* text :
       {"1.5,-2\n0,3\n", "1,5;-2\r\n\r\n0;3\r\n", "1.5\t-2\n0\t3", "1.5e0  -2\n 0 3\n",
        "Payoffs, 2027\n\n1.5,-2\n0,3\n,\n", "L,R\n1.5,-2\n0,3\n", ",L,R\nhaut,1.5,-2\n下,0,3\n",
        "Title\n;L;R\nU;1,5;\u22122\nD;0;3\n", ",0,1\n0,1.5,-2\n1,0,3\n", "U,1.5,-2\nD,0,3\n",
        "# note\n\"a\\b\",\"L, l\",R\nU,3/2,-2\nD,0,3\n", ",,\n,1.5,-2\n,0,3\n"}) {
    EXPECT_EQ(parse_csv_game(text).data().float_reward, (std::vector<double>{1.5, -2, 0, 3}))
        << text;
    EXPECT_EQ(parse_csv_game(text).row_count(0), 2) << text;
  }
}

TEST(CsvMatrix, RejectsAmbiguousOrMalformedFiles) {
  const auto get_parse_error = [](const char* text) {
    return capture_error_message([&] { parse_csv_game(text); });
  };
  EXPECT_THAT(get_parse_error("1,234\t1\n2\t3\n"), HasSubstr("decimals or thousands"));
  EXPECT_THAT(get_parse_error("1,5;1.234\n2;3\n"), HasSubstr("decimals or thousands"));
  EXPECT_THAT(get_parse_error("1,O\n2,3\n"), HasSubstr("row 1, column 2"));
  EXPECT_THAT(get_parse_error("$1,2\n$3,4\n"), HasSubstr("row 1, column 1"));
  EXPECT_THAT(get_parse_error("1,2\n\n3\n"), HasSubstr("row 3 has 1 cells"));
  EXPECT_THAT(get_parse_error(",2,1\n3,4,5\n6,7,8\n"), HasSubstr("the cell is empty"));
  EXPECT_THAT(get_parse_error("a,b\n"), HasSubstr("no row of numbers"));
}

}  // namespace
}  // namespace nashcert
