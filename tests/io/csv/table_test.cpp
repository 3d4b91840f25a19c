#include "io/fixtures.hpp"

namespace nashcert {
namespace {

TEST(CsvTable, RoundTripsEntriesAndLabels) {
  expect_property([] {
    const Game game = generate_game_with_special_names();
    const Game parsed_game = parse_csv_game(serialise_game(write_csv_table, game));
    RC_ASSERT(serialise_entries(parsed_game) == serialise_entries(game));
    RC_ASSERT(parsed_game.details(Player::max, 0).labels == game.details(Player::max, 0).labels);
  });
}

TEST(CsvTable, ReadsToStateAndPhiLayouts) {
  ReadOptions options;
  options.missing_mass_terminates = true;
  const std::string expected_entries = serialise_entries(
      parse_csv_game("state,a_p,a_q,u_p,u_q,to_state\ndelta,,,0.5,0.5,\ns,l,x,1.5,-1.5,"
                     "\"s: 0.25, t: 0.5\"\ns,r,x,0,0,t\nt,l,x,2,-2,\n",
                     options));
  const char* irregular_table =
      "My game\n\n State ;A_p;A_q;U_q;U_p;To State\r\ns;l;x;-1,5;1,5;s: 0,25, t: "
      "0,5\r\nt;l;x;-2;2;\r\n;;;;;\r\ns;r;x;0;0;{t}\r\nDelta;;;0,5;0,5;\r\n";
  const char* min_first_table =
      "state,a_min,a_max,u_min,u_max,to_state\ndelta,,,0.5,0.5,\ns,x,l,-1.5,1.5,\"s: 0.25, t: "
      "0.5\"\ns,x,r,0,0,t\nt,x,l,-2,2,\n";
  const char* phi_column_table =
      "state\ta_p\ta_q\tu_p\tu_q\tphi_t\tphi_s\ndelta\t\t\t.5\t.5\ns\tl\tx\t15e-1\t-1.5\t0.5\t0."
      "25\ns\tr\tx\t0\t0\t1\t0\nt\tl\tx\t2\t-2\t0\t0\n";
  for (const char* text : {irregular_table, min_first_table, phi_column_table}) {
    EXPECT_EQ(serialise_entries(parse_csv_game(text, options)), expected_entries) << text;
    EXPECT_THAT(capture_error_message([&] { parse_csv_game(text); }),
                HasSubstr("--ending missing"));
  }
  EXPECT_THAT(expected_entries, HasSubstr(R"("$end": "1/4")"));
}

TEST(CsvTable, RejectsMalformedOrGeneralSumTables) {
  const auto get_parse_error = [](const std::string& rows) {
    return capture_error_message(
        [&] { parse_csv_game("state,a_p,a_q,u_p,u_q,to_state\n" + rows); });
  };
  EXPECT_THAT(get_parse_error("delta,,,0.5,0.5,\ns,l,x,1,1,s\n"),
              HasSubstr("row 3: state \"s\", actions (\"l\", \"x\"): the game is not zero-sum"));
  EXPECT_THAT(get_parse_error("delta,,,0.5,0.6,\ns,l,x,1,-1,s\n"), HasSubstr("discounts differ"));
  EXPECT_THAT(get_parse_error("s,l,x,1,-1,s\n"), HasSubstr("--discount"));
  EXPECT_THAT(get_parse_error("s,l,x,1,-1,s\ns,l,x,1,-1,s\n"), HasSubstr("given twice"));
  EXPECT_THAT(get_parse_error("s,l,x,1,-1,\"s: 0.5, s: 0.5\"\n"),
              HasSubstr("a next state is given twice"));
  EXPECT_THAT(get_parse_error("s,l,x,1,-1,s: 0.5, s: 0.5\n"),
              HasSubstr("more cells (7) than the header (6)"));
  EXPECT_THAT(capture_error_message([] { parse_csv_game("state,a_p,u_p,to_state\n"); }),
              HasSubstr("two of each"));
}

TEST(CsvTable, EditedFloatCellOverridesExactCell) {
  std::string text = serialise_game(
      write_csv_table,
      parse_test_game(
          R"({"discount": 0, "states": [{"name": "=s", "reward": [["1/3"]], "next": [[{}]]}]})"));
  EXPECT_THAT(text, HasSubstr("\n'=s,"));
  const std::string payoff_cells = "0.3333333333333333,-0.3333333333333333";
  text.replace(text.find(payoff_cells), payoff_cells.size(), "2,-2");
  EXPECT_THAT(parse_csv_game(text).reward(0), IsExactly(2));
}

}  // namespace
}  // namespace nashcert
