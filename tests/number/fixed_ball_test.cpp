// Tests FixedBall against exact rational arithmetic at the endpoints of its operands.

#include "nashcert/number/scalar.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

/// A random ball and the exact endpoints of the interval that it encloses.
struct BallSample {
  FixedBall ball;
  Vector endpoints;
};

BallSample draw_ball(Random& random) {
  const Real scale =
      pow(ratio(1, 2), random.draw_element({0UL, 0UL, 5UL, 13UL, 70UL, 150UL, 900UL}));
  const Real midpoint = random.draw_element({1, 4096}) * scale *
                        ratio(random.draw_integer(-7, 7), random.draw_element({1, 3, 7}));
  const Real radius =
      random.draw_one_in(3) ? 0 : pow(ratio(1, 2), random.draw_element({3UL, 20UL, 100UL, 190UL}));
  return {FixedBall(midpoint.with_error(radius)), {midpoint - radius, midpoint + radius}};
}

bool contains_point(const FixedBall& ball, const Real& point) {
  const Real enclosure = ball.to_real();
  const PrecisionScope scope(4096);
  return surely_at_most(enclosure.lower(), point) && surely_at_most(point, enclosure.upper());
}

TEST(FixedBall, OperationsEncloseExactResultsAtEndpoints) {
  Random random(1);
  size_t quotient_count = 0;
  for (int i = 0; i < 6000; ++i) {
    const PrecisionScope scope(random.draw_element({128L, 192L, 768L}));
    const auto [a, a_endpoints] = draw_ball(random);
    const auto [b, b_endpoints] = draw_ball(random);
    const bool is_safe_divisor =
        surely_less(ratio(1, 10'000), abs(b_endpoints[0] + b_endpoints[1])) &&
        surely_less(4 * (b_endpoints[1] - b_endpoints[0]), abs(b_endpoints[0] + b_endpoints[1]));
    quotient_count += is_safe_divisor ? 1 : 0;
    FixedBall widened_ball = a;
    widened_ball.widen(b);
    for (const Real& x : a_endpoints) {
      for (const Real& y : b_endpoints) {
        ASSERT_TRUE(contains_point(a + b, x + y) && contains_point(a - b, x - y)) << i;
        ASSERT_TRUE(contains_point(a * b, x * y) &&
                    (!is_safe_divisor || contains_point(a / b, x / y)))
            << i;
        ASSERT_TRUE(contains_point(compute_symmetric_hull(a, b), -x) &&
                    contains_point(compute_symmetric_hull(a, b), y))
            << i;
        ASSERT_TRUE(contains_point(widened_ball, x - y)) << i;
      }
    }
  }
  EXPECT_GT(quotient_count, 1000);
}

TEST(FixedBall, RadiusCoversTruncationError) {
  const PrecisionScope scope(128);
  const FixedBall one_third = FixedBall(1) / FixedBall(3);
  EXPECT_TRUE(contains_point(one_third, ratio(1, 3)) && has_digits(one_third.to_real(), 37));
  const FixedBall point = one_third.midpoint();
  const Real exact_midpoint =
      ratio(pow(Real(2), 128).to_fraction().numerator - 1, 3) / pow(Real(2), 128);
  EXPECT_TRUE(contains_point(point * point, exact_midpoint * exact_midpoint));
  const Real sub_ulp_value = pow(ratio(1, 2), 200);
  EXPECT_TRUE(contains_point(FixedBall(sub_ulp_value), sub_ulp_value));
  const FixedBall exponential = exp(FixedBall(-2) * one_third);
  const PrecisionScope higher_precision_scope(512);
  EXPECT_TRUE(!surely_not(is_equal(exponential.to_real(), exp(ratio(-2, 3)))) &&
              has_digits(exponential.to_real(), 36));
}

TEST(FixedBall, RejectsOutOfRangeValuesAndPrecision) {
  const PrecisionScope scope(192);
  const FixedBall large_ball(1 << 30);
  EXPECT_THROW(large_ball + large_ball, FixedBall::OutOfRange);
  EXPECT_THROW(large_ball * large_ball, FixedBall::OutOfRange);
  EXPECT_THROW(large_ball / FixedBall(negative_power_of_ten(12)), FixedBall::OutOfRange);
  EXPECT_THROW(FixedBall(make_real("1e10")), FixedBall::OutOfRange);
  EXPECT_THROW(large_ball / FixedBall(Real(1).with_error(2)), TooWide);
  const PrecisionScope unsupported_precision_scope(FixedBall::max_precision_bits + 64);
  EXPECT_THROW(FixedBall(1), FixedBall::OutOfRange);
}

}  // namespace
}  // namespace nashcert
