#include "nashcert/population/evaluator.hpp"

#include "nashcert/population/values.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

template <class T>
void expect_enclosed_policy_values() {
  const Game game = parse_test_game(R"({"discount": 0.99, "states": [
      {"name": "s", "reward": [[0, 1]], "next": [[{"s": 1}, {"s": 1}]]}]})");
  const Mdp mdp(game, Player::min, {{1}});
  const Real radius = negative_power_of_ten(12);
  PolicyEvaluator<T> evaluator(mdp, 0);
  evaluator.evaluate({{to_scalar<T>(make_real("1/4").with_error(radius)),
                       to_scalar<T>(make_real("3/4").with_error(radius))}});
  for (const Real& shift : {radius / 4, -radius / 4}) {
    const Vector V = policy_value(mdp, {{make_real("1/4") + shift, make_real("3/4") - shift}});
    EXPECT_TRUE(is_enclosure_of(to_real(evaluator.value()[0]), V[0]));
    EXPECT_TRUE(
        is_enclosure_of(to_real(evaluator.mean_q_values()[0][1]), mean_q_values(mdp, V)[0][1]));
  }
  EXPECT_TRUE(has_digits(to_real(evaluator.value()[0]), 9));
}

TEST(PolicyEvaluator, EnclosesValuesOfPoliciesWithinInputBalls) {
  expect_enclosed_policy_values<Real>();
  expect_enclosed_policy_values<FixedBall>();
}

}  // namespace
}  // namespace nashcert
