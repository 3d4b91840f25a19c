#include "io/fixtures.hpp"

namespace nashcert {
namespace {

TEST(Answer, ReadsAndValidatesTablesByNameOrderAndLabel) {
  const Game game = parse_test_game(std::string(valid_game_text));
  const auto parse_answer = [&](const char* text) { return read_answer(game, Json::parse(text)); };
  EXPECT_TRUE(are_equal(
      flatten_table(
          parse_answer(R"({"max_policy": {"play": {"down": 1}}})").get_policy(game, Player::max)),
      {0, 1, 1}));
  EXPECT_EQ(
      parse_answer(R"({"min_policy": [[0.333333, 0.666666], [1]]})").rounding.normalised_count, 1);
  EXPECT_THAT(capture_error_message([&] { parse_answer(R"({"min_policy": [[0.5, 0.4], [1]]})"); }),
              HasSubstr("min_policy: state \"play\": the probabilities sum"));
  EXPECT_THAT(capture_error_message([&] { parse_answer(R"({"value": {"play": 1}})"); }),
              HasSubstr("state \"rest\": the entry is missing"));
  EXPECT_THAT(capture_error_message([&] { parse_answer(R"({"q": [[[1, 2]], [[1]]]})"); }),
              HasSubstr("2 entries; expected 4"));
  EXPECT_THAT(capture_error_message([&] { parse_answer(R"({"values": []})"); }),
              HasSubstr("unknown"));
}

}  // namespace
}  // namespace nashcert
