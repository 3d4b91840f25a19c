#include "io/fixtures.hpp"

namespace nashcert {
namespace {

TEST(JsonGame, RoundTripsCounterexample) {
  expect_property([] {
    const std::string text =
        to_json_text({*testing::instances(make_online_search_space()), "lemma-1", true});
    RC_ASSERT(to_json_text(parse_json_game(text)) == text);
  });
}

TEST(JsonGame, ReadsKeysInAnyOrder) {
  const Game game = parse_test_game(std::string(valid_game_text));
  EXPECT_THAT(game.termination_probability(3), IsExactly(make_real("2/3")));
  EXPECT_THAT(game.expected_next(0, Vector{4, 2}), IsExactly(3));
  EXPECT_EQ(game.action_name(Player::max, 0, 1), "down");
  EXPECT_TRUE(are_equal(game.rho(), {1, 0}));
}

TEST(JsonGame, ErrorsReportLocationAndCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {R"({"rest": 1})", R"({"rset": 1})",
       R"(state "play", actions ("down", 0), next: no state has the name "rset")"},
      {R"({"rest": 1})", R"({"rest": 0.5, "rest": 0.5})",
       R"(actions ("down", 0), next: the key "rest" is repeated)"},
      {R"({"rest": 1})", R"([0, 1])", "an object from state names"},
      {R"("1/2")", R"("half")", R"(actions ("down", 1), reward: "half" is not a number)"},
      {R"("1/2")", "null", "expected a number; got null"},
      {R"("1/2")", "NaN", "line 2"},
      {R"("1/2")", "1e999999999999", "exponent"},
      {R"([0, "1/2"])", "[0]", "row 1 of reward has 1 entries"},
      {R"("reward": [[0]])", R"("reward": [[0, 0]])", "reward is 1x2, but next is 1x1"},
      {R"("reward": [[0]])", R"("reward": [0])", "must be a list of rows"},
      {R"("reward": [[0]], )", "", R"(state "rest": the key "reward" is missing)"},
      {R"("reward": [[0]])", R"("Reward": [[0]])",
       R"(the key "Reward" (did you mean "reward"?) is unknown)"},
      {R"("reward": [[0]])", R"("reward": [[0]], "reward": [[1]])",
       R"(the key "reward" is repeated)"},
      {R"("name": "rest")", R"("name": "play")", R"(two states have the name "play")"},
      {R"("name": "rest")", R"("name": 7)",
       "the name of the state at index 1 to be a string; got 7"},
      {R"(, "name": "rest")", "", R"(the state at index 1 has no key "name")"},
      {R"("rho")", R"("discount": 0, "rho")", R"(the key "discount" is repeated)"},
      {R"("rho")", R"("gamma")", R"(the key "gamma" is unknown)"},
      {R"("discount": "9/10", )", "", "the discount is missing"},
      {R"("9/10")", "1.5", "from 0 to 1"},
      {R"({"play": 1},)", R"({"play": 0.9},)", "rho: the probabilities sum to 0.9"},
      {R"({"play": 1},)", std::string(100, '[') + std::string(100, ']') + ",", "nested deeper"},
      {"game/1", "game/4", "this version of nashcert reads"},
      {"[[1, 2]]", "[[1, 2], [3]]",
       "min_features: expected feature vectors of length 2; got a list of length 1"},
      {"[1, 0], [0", "[1, 0] [0", "line 2"},
      {"\"rest\"}]}", "\"rest\"}]} {}", "more text after"},
      {"\"rest\"}]}", "\"rest\"}]", "truncated"}};
  for (const auto& [original_text, replacement_text, expected_message] : cases) {
    std::string text(valid_game_text);
    text.replace(text.find(original_text), original_text.size(), replacement_text);
    EXPECT_THAT(capture_error_message([&] { parse_test_game(text); }), HasSubstr(expected_message))
        << replacement_text;
  }
  EXPECT_THAT(capture_error_message([] { parse_test_game(""); }), HasSubstr("the input is empty"));
  EXPECT_THAT(capture_error_message([] { parse_test_game("[]"); }),
              HasSubstr("the document is an empty list"));
  EXPECT_THAT(capture_error_message([] { parse_test_game("[[1], 2]"); }),
              HasSubstr("item 1 is a list; got 2"));
}

TEST(JsonGame, RoundTripsLargeFileReadInChunks) {
  const std::string text =
      to_json_text({{generate("garnet", {{{"states", 2000}, {"features", 1}}})}});
  EXPECT_TRUE(to_json_text(parse_json_game(text)) == text);
}

}  // namespace
}  // namespace nashcert
