#include "nashcert/population/stationary.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(StationaryDistribution, IsInvariantOrNulloptForTransientState) {
  const Game game = make_garnet_game(30);
  const MarkovChain chain(Mdp(game, Player::min, make_uniform_policy(game, Player::max)),
                          make_uniform_policy(game, Player::min));
  const Vector mu = positive_stationary_distribution(chain.P, game.sigma()).value_or(Vector());
  EXPECT_TRUE(are_near(apply_discounted_operator(chain.P.transpose(), 1, Vector(30), mu), mu, 40));
  EXPECT_THAT(sum(mu), IsNear(1, 40));
  EXPECT_FALSE(positive_stationary_distribution({2, {0, 1, 2}, {1, 1}, {1, 1}},
                                                make_uniform_distribution(2)));
}

}  // namespace
}  // namespace nashcert
