#include "nashcert/equilibrium/verify.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Verify, ReportsFirstViolatingStateAndAction) {
  const Game game = read_test_game("big-match");
  SolutionData solution = solve(game, 10).data();
  solution.probabilities.max[0] = solution.probabilities.max[1] = {1, 2};
  const Violation violation = verify(game, solution).value_or(Violation{9});
  EXPECT_EQ(violation.state, 0);
  EXPECT_EQ(violation.player, Player::min);
  EXPECT_EQ(violation.action, 1);
  solution.probabilities.max[0] = {1, 1};
  EXPECT_THAT(verify(game, solution).value_or(Violation()).reason,
              HasSubstr("not a probability distribution"));
  solution.lower.pop_back();
  EXPECT_THROW(verify(game, solution), InputError);
}

}  // namespace
}  // namespace nashcert
