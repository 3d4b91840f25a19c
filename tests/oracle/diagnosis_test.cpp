#include "compare_answer.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

std::string get_cause_id(const ComparisonResult& result) {
  return result.likely_cause != nullptr ? result.likely_cause->id : "none";
}

TEST(Diagnosis, IdentifiesLikelyCause) {
  const std::vector<std::array<const char*, 3>> cases{
      {"big-match", R"({"value": [-5, -10, 0]})", "sign-flipped"},
      {"big-match", R"({"value": [0.5, 1, 0]})", "normalised-values"},
      {"big-match",
       R"({"max_policy": {"s0": [0.5, 0.5]}, "min_policy": {"s0": ["1/11", "10/11"]}})",
       "none"},  // Swapped players and transposed transitions give the same policies here.
      {"big-match", R"({"q": [[[11, 0], [5, 6]], [[11]], [[0]]]})", "missing-discount"},
      {"big-match", R"({"value": [0, 10, 0]})", "pure-strategies"},
      {"big-match", R"({"value": [5.3, 9.1, 0.2]})", "none"},
      {"big-match", R"({"value": [4.9, 9.9, -0.1]})", "shifted-values"},
      {"big-match", R"({"value": [0.05, 0.1, 0]})", "scaled-values"},
      {"big-match", R"({"value": [1.25, 2.5, 0]})", "other-discount"},
      {"big-match", R"({"visitation": ["20/33", "490/99", "490/99"]})", "none"},
      {"big-match", R"({"visitation": ["20/33", "155/33", "155/33"]})", "unnormalised-visitation"},
      {"transposed-transitions", R"({"value": [0.5, 14.5]})", "transposed-transitions"},
      {"bootstrap-after-end", R"({"value": [50]})", "continued-after-end"},
      {"span-stop", R"({"value": [5.475, 4.475]})", "stopped-early"}};
  for (const auto& [game_name, answer_text, expected_cause_id] : cases) {
    const ComparisonResult result = compare_answer(read_test_game(game_name), answer_text);
    EXPECT_EQ(result.passed, Truth::no) << answer_text;
    EXPECT_EQ(get_cause_id(result), expected_cause_id) << answer_text;
  }
  const Game ragged_game = parse_test_game(
      R"({"discount": 0.5, "states": [{"name": "a", "reward": [[-4, -2]], "next": [[{}, {}]]},
                                    {"name": "b", "reward": [[5], [1]], "next": [[{}], [{}]]}]})");
  EXPECT_EQ(get_cause_id(compare_answer(ragged_game, R"({"value": [0, 0]})")), "padded-actions");
}

}  // namespace
}  // namespace nashcert
