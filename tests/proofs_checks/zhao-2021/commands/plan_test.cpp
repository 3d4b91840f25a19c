// Tests the iteration counts that plan_step_counts reports.

#include "nashcert/zhao/plan.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Plan, TheoreticalAndEmpiricalCountsReachTargetGap) {
  const Game game = read_test_game("value-on-threshold");
  const Plan plan = plan_step_counts(game, make_real("1/10"));
  EXPECT_TRUE(plan.is_target_reached &&
              plan.empirical_counts.greedy_steps < plan.theoretical_counts.greedy_steps);
  EXPECT_THAT(plan.gap, IsAtMost(make_real("1/10")));
  EXPECT_THAT(plan.bound, IsAtMost(make_real("1/10")));
  EXPECT_THAT(make_real("0.08"), IsAtMost(plan.bound));
  EXPECT_THROW(plan_step_counts(game, 0), InputError);
}

}  // namespace
}  // namespace nashcert
