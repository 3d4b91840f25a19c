#include "nashcert/support/float_environment.hpp"

#include <atomic>

#include "helpers.hpp"
#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/number/parallel.hpp"

namespace nashcert {
namespace {

/// Detects upward rounding from an actual addition, since fegetround may not report the SSE
/// mode.
bool is_rounding_upward() {
  const volatile double sub_ulp_increment = 1e-30;
  return 1 + sub_ulp_increment > 1;
}

class FloatEnvironment : public ::testing::Test {
 protected:
  void SetUp() override { std::fesetround(FE_UPWARD); }
  void TearDown() override { std::fesetround(FE_TONEAREST); }
};

TEST_F(FloatEnvironment, UsesDefaultModesInScopeAndCallerModesInCallback) {
  {
    const DefaultFloatScope outer_scope;
    const DefaultFloatScope inner_scope;
    EXPECT_FALSE(is_rounding_upward());
    EXPECT_TRUE(call_user_code(is_rounding_upward));
    EXPECT_FALSE(is_rounding_upward());
  }
  EXPECT_TRUE(is_rounding_upward());
}

TEST_F(FloatEnvironment, OpensAScopeOnlyIfNoneIsOpen) {
  {
    const auto outer_scope = open_float_scope_if_needed();
    EXPECT_FALSE(is_rounding_upward());
    EXPECT_FALSE(open_float_scope_if_needed());
    EXPECT_TRUE(call_user_code([] { return open_float_scope_if_needed().has_value(); }));
  }
  EXPECT_TRUE(is_rounding_upward());
}

TEST_F(FloatEnvironment, UsesDefaultModesInParallelTasks) {
  std::atomic<int> upward_count = 0;
  parallel_for(10000, 1, [&](size_t) { upward_count += is_rounding_upward() ? 1 : 0; });
  EXPECT_EQ(upward_count, 0);
  EXPECT_TRUE(is_rounding_upward());
}

TEST_F(FloatEnvironment, RestoresCallerModesAfterSolveAndAfterException) {
  const Solution solution = solve(read_test_game("big-match"), 10);
  EXPECT_THAT(solution.value()[0], IsExactly(5));
  EXPECT_TRUE(is_rounding_upward());
  EXPECT_THROW(parse_test_game("{}"), InputError);
  EXPECT_TRUE(is_rounding_upward());
}

}  // namespace
}  // namespace nashcert
