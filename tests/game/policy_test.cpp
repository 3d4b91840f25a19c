#include "nashcert/game/policy.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Policy, RoundingReturnsClosePositiveDistribution) {
  expect_property([] {
    const Vector p = *testing::distributions(*rc::gen::inRange<size_t>(1, 6));
    const Vector q = round_distribution(p, 20);
    RC_ASSERT(surely_equal(sum(q), 1) && surely_less(0, min_of(q)) && are_near(p, q, 5));
  });
}

}  // namespace
}  // namespace nashcert
