#include "nashcert/number/float_functions.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(FloatFunctions, ExpAndLogMeetErrorBounds) {
  const Real u = ratio(1, Integer::from_scaled_double(1, 53));
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const double t = -100 * random.draw_uniform() * (i % 2 == 0 ? 1 : random.draw_uniform() / 100);
    const Real expected_exp = exp(Real::from_double(t));
    ASSERT_THAT(abs(Real::from_double(bounded_exp(t)) - expected_exp),
                IsAtMost(300 * u * expected_exp));
    const double y = 5 * expected_exp.estimate();
    const Real expected_log = log(Real::from_double(y));
    ASSERT_THAT(abs(Real::from_double(bounded_log(y)) - expected_log),
                IsAtMost(32 * u * (1 + abs(expected_log))));
  }
}

}  // namespace
}  // namespace nashcert
