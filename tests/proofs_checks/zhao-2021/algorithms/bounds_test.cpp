// Tests the constants and hypotheses of the population theorems.

#include "nashcert/algorithms/bounds.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Bounds, MatchClosedFormValues) {
  const Game game = read_test_game("big-match");
  const Concentrability c(game, game.rho(), game.sigma(), {});
  // Here c = 1, 2, 2, ..., so S(0, 1) = 19, S(1, 2) = 18 and S(2, 3) = 16.2.
  EXPECT_THAT(lemma_2.compute_bound({game, &c, 2, {1000, 1}}).value(),
              IsExactly(make_real("36069.4")));
  // With e = 1 and e' = R(1) = 4006 + 4004 ln 2, the bound is 100 (0.09 e + 0.19 e') + 8.1.
  EXPECT_THAT(sup_norm_theorem_1.compute_bound({game, nullptr, 2, 200, 1, 1}).value(),
              IsNear(make_real("17.1") + 19 * (4006 + 4004 * log(Real(2))), 30));
  EXPECT_THAT(lemma_7.compute_bound({game, 2, 5}).value(), IsNear(log(Real(2)) / 10 + 20, 30));
  EXPECT_THAT(compute_theorem_1_error_levels(game, 8, 1).iteration, IsExactly(25));
  EXPECT_THAT(compute_theorem_2_error_levels(game, 1, 2, 1).iteration,
              IsNear(10 * log(Real(2)) + make_real("8.1"), 30));
}

TEST(Theorem, HasNoBoundIfHypothesisIsViolated) {
  const Game game = read_test_game("big-match");
  const Game zero_sigma_game = game.with_setting({.discount = game.gamma(), .sigma = {1, 0, 0}});
  const Concentrability c(game, game.rho(), game.sigma(), {});
  const auto make_schedule = [&](const Game& target_game, const char* eta,
                                 const Errata& errata = {}) {
    return Schedule{target_game, &c, 2, 10, 10, make_real(eta), 1, errata};
  };
  for (const auto* theorem : {&theorem_1, &sup_norm_theorem_1, &theorem_2}) {
    EXPECT_TRUE(theorem->compute_bound(make_schedule(game, "0.1")));
    EXPECT_FALSE(theorem->compute_bound(make_schedule(game, "0.001")));
    EXPECT_FALSE(theorem->compute_bound(make_schedule(zero_sigma_game, "0.1")));
    EXPECT_FALSE(theorem->compute_bound(make_schedule(game, "0.1", {.missing_discount = true})));
  }
  EXPECT_FALSE(lemma_2.compute_bound({zero_sigma_game, nullptr, 1, {}}));
  EXPECT_FALSE(lemma_7.compute_bound({zero_sigma_game, 1, 1}));
}

}  // namespace
}  // namespace nashcert
