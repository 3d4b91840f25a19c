#include "nashcert/equilibrium/evaluate.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

// x = (1/11, 10/11) at s0 is optimal, and makes the min player indifferent.
TEST(Evaluate, MatchesClosedFormOnBigMatch) {
  const Evaluation evaluation = evaluate(read_test_game("big-match"),
                                         {{{make_real("1/11"), make_real("10/11")}, {1}, {1}},
                                          {{make_real("1/4"), make_real("3/4")}, {1}, {1}}},
                                         {.fisher = true, .exact = true});
  EXPECT_TRUE(are_equal(evaluation.value, {5, 10, 0}));
  EXPECT_TRUE(are_equal({evaluation.q[0].begin(), evaluation.q[0].end()},
                        {10, 0, make_real("9/2"), make_real("11/2")}));
  EXPECT_THAT(evaluation.advantage[0](1, 0), IsExactly(make_real("-1/2")));
  EXPECT_TRUE(are_equal(evaluation.visitation,
                        {make_real("11/60"), make_real("89/240"), make_real("107/240")}));
  EXPECT_THAT(evaluation.gap, IsExactly(0));
  EXPECT_THAT(evaluation.guarantee.min[0], IsExactly(make_real("15/2")));
  EXPECT_THAT(evaluation.duality_gap, IsExactly(make_real("5/6")));
  EXPECT_THAT(evaluation.fisher[0](0, 1), IsExactly(make_real("-11/320")));
  EXPECT_THAT(evaluation.fisher_inverse[0](0, 0), IsExactly(make_real("80/11")));
}

TEST(Evaluate, MatchesClosedFormOnCycleWithAverageReward) {
  const Game game = parse_test_game(R"({"average": true, "states": [
      {"name": "a", "reward": [[0]], "next": [[{"b": 1}]]},
      {"name": "b", "reward": [[0]], "next": [[{"c": 1}]]},
      {"name": "c", "reward": [[1]], "next": [[{"a": 1}]]}]})");
  const Evaluation evaluation = evaluate(
      game, {make_uniform_policy(game, Player::max), make_uniform_policy(game, Player::min)});
  const Real third = ratio(1, 3);
  EXPECT_TRUE(are_equal(evaluation.differential_value, {-third, 0, third}));
  EXPECT_TRUE(are_equal(evaluation.visitation, {third, third, third}));
  EXPECT_THAT(evaluation.q[0](0, 0), IsExactly(-third));
}

TEST(Evaluate, MatchesClosedFormWithEntropyOnOneState) {
  const Game game = parse_test_game(
      R"({"discount": "1/2", "states": [{"name": "s", "reward": [[1, 1]], "next": [[{"s": 1}, {"s": 1}]]}]})");
  const PerPlayer<Policy> uniform_policies{{{1}}, {make_uniform_distribution(2)}};
  const Evaluation evaluation = evaluate(game, uniform_policies, {.tau = make_real("1/4")});
  EXPECT_THAT(evaluation.value[0], IsNear(2 - log(Real(2)) / 2, 30));
  EXPECT_THAT(evaluation.advantage[0](0, 1), IsNear(0, 30));
  EXPECT_THROW(evaluate(game, uniform_policies, {.tau = 1, .exact = true}), LimitError);
  EXPECT_THROW(evaluate(game, uniform_policies, {.tau = -1}), InputError);
}

}  // namespace
}  // namespace nashcert
