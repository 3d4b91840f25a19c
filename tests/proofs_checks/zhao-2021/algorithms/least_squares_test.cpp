// Tests the minimisation of a regression loss subject to ||w|| <= W.

#include "nashcert/zhao/least_squares.hpp"
#include "nashcert/zhao/online_losses.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(NormConstrainedLeastSquares, MinimiserIsFeasibleAndHasMinimumLoss) {
  expect_property([] {
    const Game game =
        *rc::gen::suchThat(testing::games(make_online_search_space()),
                           [](const Game& g) { return !min_of(g.sigma()).is_zero(); });
    const Features features(game, Player::min);
    const ScoreRegression regression =
        IterationProblem(game, *testing::policies(game, Player::max),
                         *testing::policies(game, Player::min, true), {})
            .regression;
    const Real W = ratio(*rc::gen::element(1, 10, 100), 20);
    const Vector w = NormConstrainedLeastSquares(features).find_minimiser(regression, W);
    RC_ASSERT(has_digits(sup_norm(w), 30) && !surely_less(square(W), squared_norm(w)));
    Random random(7);
    for (int i = 0; i < 20; ++i) {
      const Vector comparison_point =
          w + negative_power_of_ten(i % 5) * (generate_vector(random, w.size(), W) - w);
      RC_ASSERT(!surely_less(regression.compute_loss(features, comparison_point),
                             regression.compute_loss(features, w)));
    }
  });
}

}  // namespace
}  // namespace nashcert
