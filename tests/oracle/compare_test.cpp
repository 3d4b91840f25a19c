#include "compare_answer.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Compare, MeasuresPolicyErrorAsExploitability) {
  const Game tied_game = parse_test_game(
      R"({"discount": 0, "states": [{"name": "s", "reward": [[1, 1], [1, 1], [0, 3]], "next": [[{}, {}], [{}, {}], [{}, {}]]}]})");
  EXPECT_THAT(
      compare_answer(tied_game, R"({"max_policy": [[0.3, 0.7, 0]], "min_policy": [[0.8, 0.2]]})")
          .error,
      IsExactly(0));
  const ComparisonResult suboptimal_result =
      compare_answer(tied_game, R"({"min_policy": [[0.5, 0.5]]})");
  EXPECT_THAT(suboptimal_result.error, IsExactly(make_real("1/2")));
  EXPECT_EQ(suboptimal_result.discrepancies[0].best_deviation, 2);
  EXPECT_THAT(compare_answer(read_test_game("near-tie-self-loop"),
                             R"({"value": [1], "max_policy": [[1, 0]]})")
                  .error,
              IsExactly(1));
}

TEST(Compare, DecidesToleranceExactly) {
  const Game game = read_test_game("big-match");
  const CompareOptions absolute_options{.tolerance = negative_power_of_ten(6)};
  EXPECT_EQ(compare_answer(game, R"({"value": [5, 10.000001, 0]})", absolute_options).passed,
            Truth::yes);
  const ComparisonResult failing_result = compare_answer(
      game, R"({"value": [5, 10.00000100000000000000000000000000000000001, 0]})", absolute_options);
  EXPECT_EQ(failing_result.passed, Truth::no);
  EXPECT_EQ(failing_result.worst_state, 1);
  EXPECT_THAT((std::vector<double>{5, 10, 0}), testing::IsValueOf(game, 1e-9));
  EXPECT_THAT((std::vector<double>{5, 10, 1}), Not(testing::IsValueOf(game, 1e-9)));
  EXPECT_THROW(compare_answer(game, "{}"), InputError);
}

TEST(Compare, RelativeToleranceScalesWithLargestValue) {
  const Game game = read_test_game("big-match");
  EXPECT_EQ(compare_answer(game, R"({"value": [5, 10, 0.000002]})").passed, Truth::yes);
  EXPECT_EQ(compare_answer(game, R"({"value": [5, 10, 0.0000020001]})").passed, Truth::no);
  const CompareOptions relative_options{.relative_tolerance = make_real("0.01")};
  EXPECT_EQ(compare_answer(game, R"({"value": [5.1, 10, 0]})", relative_options).passed,
            Truth::yes);
  EXPECT_EQ(compare_answer(game, R"({"value": [5.11, 10, 0]})", relative_options).passed,
            Truth::no);
  EXPECT_THROW(compare_answer(game, R"({"value": [5, 10, 0]})", {.relative_tolerance = -1}),
               InputError);
}

TEST(Compare, AppliesTauToEquilibrium) {
  const Game game = parse_test_game(
      R"({"discount": 0.9, "states": [{"name": "s", "reward": [[3, 0], [0, 1]], "next": [[{"s": 1}, {"s": 1}], [{"s": 1}, {"s": 1}]]}]})");
  const CompareOptions options{.target = Target::equilibrium, .tau = negative_power_of_ten(9)};
  EXPECT_EQ(compare_answer(game, R"({"value": [10]})", options).passed, Truth::no);
  EXPECT_EQ(compare_answer(game, R"({"value": [7.5]})", options).passed, Truth::yes);
  EXPECT_EQ(
      compare_answer(game, R"({"value": [7.5]})", {.target = Target::equilibrium, .tau = 1}).passed,
      Truth::no);
  EXPECT_THROW(compare_answer(game, R"({"value": [10]})", {.tau = -1}), InputError);
  EXPECT_THROW(compare_answer(game, R"({"value": [10], "tau": 2})", {.tau = 1}), InputError);
}

TEST(Compare, ChecksEveryQuantityInAnswer) {
  const Game game = read_test_game("big-match");
  const std::string correct_prefix = R"({"value": [5, 10, 0], )";
  const std::vector<std::pair<std::string, const char*>> cases{
      {correct_prefix + R"("gap": 0, "duality_gap": 0, "min_guarantee": [5, 10, 0]})", "0"},
      {correct_prefix + R"("gap": 999})", "999"},
      {correct_prefix + R"("duality_gap": 2})", "2"},
      {correct_prefix + R"("max_guarantee": [5, 10, 3]})", "3"},
      {correct_prefix + R"("min_guarantee": [1, 10, 0]})", "4"},
      {correct_prefix + R"("advantage": [[[5, -5], [-0.5, 0.5]], [[0]], [[7]]]})", "7"}};
  for (const auto& [answer_text, expected_error] : cases) {
    EXPECT_THAT(compare_answer(game, answer_text).error, IsExactly(make_real(expected_error)))
        << answer_text;
  }
  const ComparisonResult gap_result =
      compare_answer(game, R"({"max_policy": {"s0": [0.5, 0.5]}, "gap": "15/11"})");
  EXPECT_THAT(gap_result.discrepancies.at(1).error, IsExactly(0));
}

TEST(Compare, CountsPolicyRepairAsError) {
  const Game tied_game = parse_test_game(
      R"({"discount": 0, "states": [{"name": "s", "reward": [[1, 1]], "next": [[{}, {}]]}]})");
  const CompareOptions strict_options{.tolerance = negative_power_of_ten(12)};
  for (
      const char* answer_text :
      {R"({"min_policy": [[0.500004, 0.500004]]})",
       R"({"min_policy": [[0.500004, 0.500004]], "visitation": [1]})",
       R"({"trace": {"algorithm": "npg", "eta": 1, "iterates": [[[0.500004, 0.500004]]]}})",
       R"({"trace": {"algorithm": "npg", "eta": 1, "iterates": [[[0.5, 0.5]], [[0.500004, 0.500004]]]}})",
       R"({"trace": [{"max_policy": [[1.000004]], "value": [1]}]})"}) {
    const ComparisonResult result = compare_answer(tied_game, answer_text, strict_options);
    EXPECT_THAT(result.error, IsNear(make_real("4e-6"), 20)) << answer_text;
    EXPECT_EQ(result.passed, Truth::no) << answer_text;
    EXPECT_EQ(result.rounding.normalised_count, 1) << answer_text;
  }
  const ComparisonResult clipped_result =
      compare_answer(tied_game, R"({"min_policy": [[1, -1e-8]]})", strict_options);
  EXPECT_THAT(clipped_result.error, IsExactly(negative_power_of_ten(8)));
  EXPECT_THAT(clipped_result.rounding.format_notes(),
              ::testing::ElementsAre(HasSubstr("replaced by 0")));
}

TEST(Compare, AcceptsRowSumErrorWithinDecimalRounding) {
  const Game tied_game = parse_test_game(
      R"({"discount": 0, "states": [{"name": "s", "reward": [[1, 1, 1]], "next": [[{}, {}, {}]]}]})");
  const auto compare_row = [&](const std::string& row_text) {
    return compare_answer(tied_game, R"({"min_policy": [[)" + row_text + "]]}",
                          {.tolerance = make_real("0.05")});
  };
  for (const char* row_text : {"0.333, 0.38, 0.286", "0.33, 0.33, 0.33", "0.333, 0.666, 1.2e-4"}) {
    EXPECT_EQ(compare_row(row_text).passed, Truth::yes) << row_text;
    EXPECT_EQ(compare_row(row_text).rounding.normalised_count, 1) << row_text;
  }
  for (const char* row_text :
       {"0.3, 0.3, 0.3", "0.333, 0.38, 0.285", "0.995, 0, 0", R"("1/3", 0.33, 0.33)"}) {
    EXPECT_THAT(capture_error_message([&] { compare_row(row_text); }), HasSubstr("sum to"))
        << row_text;
  }
}

}  // namespace
}  // namespace nashcert
