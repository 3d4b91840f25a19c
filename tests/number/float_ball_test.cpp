#include "nashcert/number/float_ball.hpp"

#include "nashcert/number/fixed_128.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

/// Draws a ball, and an exact point of it that is often an endpoint.
std::pair<FloatBall, Real> generate_float_ball() {
  FloatBall ball;
  ball.midpoint =
      std::ldexp(*rc::gen::inRange(-999, 1000) / 997.0, *rc::gen::element(-600, -3, 0, 0, 40));
  ball.radius = std::abs(ball.midpoint) * *rc::gen::element(0.0, 1e-16, 0.3);
  return {ball, Real::from_double(ball.midpoint) +
                    *rc::gen::element(-1, 0, 1) * Real::from_double(ball.radius)};
}

TEST(FloatBall, EachOperationEnclosesTheExactResult) {
  expect_property([] {
    const PrecisionScope scope(4096);
    const auto [a, x] = generate_float_ball();
    const auto [b, y] = generate_float_ball();
    RC_ASSERT(is_enclosure_of((a + b).to_real(), x + y));
    RC_ASSERT(is_enclosure_of((a - b).to_real(), x - y));
    RC_ASSERT(is_enclosure_of((a * b).to_real(), x * y));
    RC_ASSERT(is_enclosure_of(max(a, b).to_real(), max(x, y)));
    RC_ASSERT(is_enclosure_of(min(a, abs(b)).to_real(), min(x, abs(y))));
    RC_ASSERT(is_enclosure_of(FloatBall(x / 3).to_real(), x / 3));
    RC_ASSERT(!surely_at_most(a, b) || surely_at_most(x, y));
    if (b.midpoint != 0) RC_ASSERT(is_enclosure_of((a / b).to_real(), x / y));
    if (b.midpoint > 0) RC_ASSERT(is_enclosure_of(log(b).to_real(), log(y)));
  });
}

TEST(FloatBall, RejectsUndefinedAndOverflowingResults) {
  EXPECT_THROW(FloatBall(1) / FloatBall(0.1, 0.2), TooWide);
  EXPECT_THROW(log(FloatBall(0.1, 0.2)), TooWide);
  EXPECT_THROW((FloatBall(1e200, 0) * FloatBall(1e200, 0)).to_real(), TooWide);
  EXPECT_THROW(FloatBall(Real(Integer::power_of_ten(400)).to_ball()).to_real(), TooWide);
}

TEST(RoundIfAccurate, AcceptsAbsoluteOrRelativeAccuracy) {
  const PrecisionScope scope(256);
  const Real error = negative_power_of_ten(20);
  EXPECT_EQ(round_if_accurate(ratio(1, 10).with_error(error), 30), 0.1);
  EXPECT_EQ(round_if_accurate((error / 2).with_error(error), 15), 0);
  EXPECT_EQ(round_if_accurate(negative_power_of_ten(10).with_error(error), 30), std::nullopt);
}

TEST(Fixed128, ConversionsAndProductsAreWithinOneUnit) {
  expect_property([] {
    const PrecisionScope scope(512);
    const auto generate_number = [] {
      return ratio(*rc::gen::resize(100, rc::gen::inRange(-999, 1000)), 999);
    };
    const Real x = generate_number();
    const Fixed128 a((8 * x).to_ball(), 3);
    const Fixed128 b(generate_number(), 0);
    RC_ASSERT(is_enclosure_of(a.to_real(0, Fixed128::ulp), x));
    RC_ASSERT(is_enclosure_of(a.shift_right(5).to_real(5, 32 * Fixed128::ulp), a.to_real(0, 0)));
    RC_ASSERT(
        is_enclosure_of((a * b).to_real(0, Fixed128::ulp), a.to_real(0, 0) * b.to_real(0, 0)));
  });
}

}  // namespace
}  // namespace nashcert
