#include "nashcert/population/values.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(PolicyValue, MatchesIteratedBellmanOperator) {
  expect_property([] {
    const Game game = *testing::games({.effective_horizon = 2, .beyond_paper_form = true});
    const Policy x = *testing::policies(game, Player::max);
    const Policy f = *testing::policies(game, Player::min);
    Vector v(game.states());
    for (int t = 0; t < 60; ++t) {
      const JointTable Q = q_values(game, v);
      v = tabulate(v.size(), [&](size_t s) { return dot(x[s], Q[s] * f[s]).to_compact(); });
    }
    RC_ASSERT(are_near(policy_value(game, x, f), v, 15));
    RC_ASSERT(are_equal(policy_value(Mdp(game, Player::max, f), x), policy_value(game, x, f)));
  });
}

TEST(JointVisitation, ReproducesExpectedQValueOfStartDistribution) {
  expect_property([] {
    const Game game = *testing::games();
    const Policy x = *testing::policies(game, Player::max);
    const Policy f = *testing::policies(game, Player::min);
    const JointTable nu_0 = tabulate(game.states(), [&](size_t s) {
      return Matrix<Real>(x[s].size(), f[s].size(),
                          [&](size_t a, size_t b) { return ratio(a + 1, b + s + 1); });
    });
    const JointTable nu = joint_visitation(game, x, f, nu_0);
    const JointTable Q = q_values(game, policy_value(game, x, f));
    Real difference;
    for (size_t s = 0; s < game.states(); ++s) {
      difference += dot(nu_0[s].entries(), Q[s].entries()) -
                    game.effective_horizon() *
                        dot(nu[s].entries(), q_matrix(game, s, Vector(game.states()), 0).entries());
    }
    RC_ASSERT(difference.is_zero());
  });
}

}  // namespace
}  // namespace nashcert
