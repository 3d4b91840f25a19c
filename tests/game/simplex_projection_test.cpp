#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(SimplexProjection, ReturnsNearestDistributionAndEnclosesIntervalInput) {
  expect_property([] {
    const Vector y = tabulate(*rc::gen::element<size_t>(1, 2, 3, 5, 20),
                              [](size_t) { return ratio(*rc::gen::inRange(-6, 7), 4); });
    const Vector p = project_on_simplex(y);
    RC_ASSERT(surely_equal(sum(p), 1) && surely_at_most(0, min_of(p)));
    RC_ASSERT(surely_at_most(max_of(y - p), dot(y - p, p)));
    const Vector box = map_elements(
        y, [](const Real& x) { return Real::hull(x, x + ratio(*rc::gen::inRange(-9, 10), 1000)); });
    const Vector enclosed_projection = project_on_simplex(box);
    for (size_t i = 0; i < p.size(); ++i)
      RC_ASSERT(!surely_not(is_equal(enclosed_projection[i], p[i])));
  });
}

}  // namespace
}  // namespace nashcert
