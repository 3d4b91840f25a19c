// Tests the measurements that run_algorithm reports.

#include "nashcert/algorithms/run.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Run, ReportsErrorsInInputGameUnits) {
  const Game game = read_test_game("ratio-game");
  const Parameters parameters{.outer = 2, .steps = 3, .greedy_steps = 40};
  const std::vector<Iteration> steps =
      run_algorithm(game, Algorithm::population, parameters).iterations;
  const Evaluation evaluation = evaluate(
      game, {round_policy(steps[1].max_policy, 150), make_uniform_policy(game, Player::min)});
  EXPECT_THAT(steps[1].gap, IsNear(evaluation.gap, 28));
  EXPECT_THAT(steps[1].iteration_error,
              IsNear(steps[1].value[0] - evaluation.guarantee.max[0], 28));
  const Matrix<Real> A = q_matrix(game, 0, steps[0].value, game.gamma());
  EXPECT_THAT(steps[1].greedy_error,
              IsNear(solve_matrix_game(A).value - min_of(steps[1].max_policy[0] * A), 28));
}

}  // namespace
}  // namespace nashcert
