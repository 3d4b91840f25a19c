#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(BestResponse, EnclosedAndExactValuesAgree) {
  const Game game = make_garnet_game(40);
  for (const Player player : both_players) {
    const Policy exact_policy = make_uniform_policy(game, player);
    const Vector V = guarantee(game, player, exact_policy);
    EXPECT_TRUE(are_all_exact(V));
    EXPECT_TRUE(are_near(
        guarantee(game, player,
                  map_elements(exact_policy,
                               [](const Vector& p) { return exp(Real(1)) / exp(Real(1)) * p; })),
        V, 40));
  }
}

}  // namespace
}  // namespace nashcert
