#include "nashcert/population/gradient.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(NaturalGradient, EqualsFisherPseudoInverseTimesGradient) {
  expect_property([] {
    const Game game = *make_game_generator();
    const Evaluation evaluation = evaluate(
        game, {*testing::policies(game, Player::max), *testing::policies(game, Player::min)},
        {.fisher = true});
    for (size_t s = 0; s < game.states(); ++s)
      RC_ASSERT(are_equal(evaluation.fisher_inverse[s] * evaluation.gradient[s],
                          evaluation.natural_gradient[s]));
  });
}

}  // namespace
}  // namespace nashcert
