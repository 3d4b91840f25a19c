#include "nashcert/toolbox.hpp"
#include "solver/test_games.hpp"

namespace nashcert {
namespace {

// The expected probabilities come from Gambit 16.7's logit_solve_lambda at lambda = 1, on the
// payoffs A / tau.max and -A / tau.min.
TEST(Regularised, MatchesGambitLogitSolver) {
  const auto matches_gambit_probabilities =
      [](const Temperatures& tau, std::initializer_list<const char*> expected_probabilities) {
        const Game game = make_one_step_game(make_3x4_matrix());
        const Solution solution = solve(game, tau, 30);
        const Vector probabilities = flatten_table(
            {solution.policy(game, Player::max)[0], solution.policy(game, Player::min)[0]});
        const MatrixGameSolution enclosed_solution = saddle_point(make_3x4_matrix(), tau);
        return are_near(probabilities, map_elements(std::vector(expected_probabilities), make_real),
                        9) &&
               are_near(probabilities, flatten_table({enclosed_solution.x, enclosed_solution.f}),
                        30) &&
               are_near(solution.value(), {enclosed_solution.value}, 30);
      };
  EXPECT_TRUE(matches_gambit_probabilities(
      make_equal_temperatures("0.1"), {"0.4484059677", "0.09596936", "0.4556246723", "0.0204561621",
                                       "0.6008084394", "0.0400140074", "0.3387213912"}));
  EXPECT_TRUE(
      matches_gambit_probabilities({make_real("0.5"), make_real("0.125")},
                                   {"0.4529154889", "0.1157075893", "0.4313769218", "0.0217048119",
                                    "0.4547802121", "0.1091178885", "0.4143970875"}));
}

TEST(Regularised, VerifiesAndMatchesHigherPrecisionOnRandomGames) {
  const std::vector<Temperatures> temperatures{make_equal_temperatures("1"),
                                               make_equal_temperatures("1e-6"),
                                               {make_real("0.01"), 2},
                                               {0, make_real("0.1")},
                                               {make_real("1e-6"), 0}};
  expect_property([&] {
    const Game game =
        *testing::games({.beyond_paper_form = true,
                         .objective = *rc::gen::element(Objective::discounted, Objective::finite)});
    const Temperatures tau = *rc::gen::elementOf(temperatures);
    const SolutionData low_precision_solution = solve(game, tau, 4).data();
    const SolutionData high_precision_solution = solve(game, tau, 16).data();
    RC_ASSERT(!verify(game, low_precision_solution) && !verify(game, high_precision_solution));
    RC_ASSERT(are_near(map_elements(low_precision_solution.lower, to_extended_real),
                       high_precision_solution.value(), 4));
    for (const Player player : both_players) {
      RC_ASSERT(tau[player].is_zero() ||
                are_near(flatten_table(low_precision_solution.policy(game, player)),
                         flatten_table(high_precision_solution.policy(game, player)), 4));
    }
  });
}

TEST(Regularised, MatchesSoftBestResponseOnMdp) {
  const Game game = make_garnet_game(12);
  for (const Player player : both_players) {
    const Game induced_game = fix_player_policy(game, get_opponent(player),
                                                make_uniform_policy(game, get_opponent(player)));
    const Mdp mdp(game, player, make_uniform_policy(game, get_opponent(player)));
    EXPECT_TRUE(are_near(solve(induced_game, make_equal_temperatures("0.2"), 25).value(),
                         soft_best_response(mdp, make_real("0.2")).value, 24));
  }
}

TEST(Regularised, RejectsUndiscountedGameAndNegativeTemperature) {
  const Game game = make_garnet_game(2);
  EXPECT_THAT(capture_error_message(
                  [&] { solve(game.with_infinite_horizon(1), make_equal_temperatures("1"), 5); }),
              HasSubstr("needs a discount below 1"));
  EXPECT_THAT(capture_error_message([&] { solve(game, make_equal_temperatures("-1"), 5); }),
              HasSubstr("tau must be non-negative"));
}

}  // namespace
}  // namespace nashcert
