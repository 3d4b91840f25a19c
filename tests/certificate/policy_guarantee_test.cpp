#include "certificate/policy_guarantee.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(RoundInputPolicy, BoundsTheChangeInTheGuarantee) {
  const Game game = make_garnet_game(3);
  const InputPolicy logits = make_policy_from_logits(
      game, Player::max, tabulate(game.data().action_offsets.max.back(), [](size_t i) {
        return std::sin(static_cast<double>(i));
      }));
  const auto [policy, guarantee_error] = round_input_policy(game, logits, 10);
  const PrecisionScope scope(512);
  const Real change = sup_norm(guarantee(game, Player::max, policy) -
                               guarantee(game, Player::max, logits.to_policy()));
  EXPECT_TRUE(std::ranges::all_of(policy, are_all_exact));
  EXPECT_TRUE(surely_less(0, change));
  EXPECT_THAT(change, IsAtMost(guarantee_error));
  EXPECT_THAT(guarantee_error, IsAtMost(negative_power_of_ten(16)));
  EXPECT_THAT(
      capture_error_message([&] { round_input_policy(game.with_infinite_horizon(1), logits, 10); }),
      HasSubstr("logits need a discount or a horizon"));
}

TEST(CertifyGreedyResponse, SelectsTheGreedyActionAndRejectsAnUndecidedOne) {
  // At state s, the min player either pays 1 and ends the game, or pays 0 and moves to state t.
  const Game game = parse_test_game(R"({"discount": 0.5, "states": [
      {"name": "s", "reward": [[1, 0]], "next": [[{}, {"t": 1}]]},
      {"name": "t", "reward": [[0]], "next": [[{}]]}]})");
  const Policy x{{1}, {1}};
  Policy response{{1, 0}, {1}};
  EXPECT_TRUE(certify_greedy_response(game, Player::min, x, {0, 0}, response));
  EXPECT_TRUE(are_equal(response[0], {0, 1}));
  EXPECT_FALSE(certify_greedy_response(game, Player::min, x, {0, Real(2).with_error(1)}, response));
}

}  // namespace
}  // namespace nashcert
