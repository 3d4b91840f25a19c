#include "nashcert/number/float_ball.hpp"

#include <fmt/format.h>

#include <limits>

#include "nashcert/number/compare.hpp"
#include "nashcert/number/float_functions.hpp"
#include "real_access.hpp"

namespace nashcert {
namespace {

[[noreturn]] void throw_float_ball_error(FloatBall x, const char* requirement) {
  throw TooWide(fmt::format("the float64 enclosure is {} +/- {}; expected {}", x.midpoint, x.radius,
                            requirement));
}

}  // namespace

// Real::estimate has an error of fewer than 6 roundings, unless it saturates at the largest float.
FloatBall::FloatBall(const Real& x) {
  const double estimate = x.estimate();
  if (x.is_zero()) return;
  *this = {estimate, std::abs(estimate) < 1e300 ? std::abs(estimate) * 6 * 0x1p-53 + bound_radius(x)
                                                : std::numeric_limits<double>::infinity()};
}

Real FloatBall::to_real() const {
  if (!std::isfinite(bound_magnitude())) throw_float_ball_error(*this, "finite numbers");
  Real result;
  if (bound_magnitude() == 0) return result;
  arb_struct* ball = RealAccess::convert_to_ball(result);
  arb_set_d(ball, midpoint);
  mag_set_d(arb_radref(ball), radius);
  return result;
}

FloatBall operator/(FloatBall a, FloatBall b) {
  if (!(2 * b.radius < std::abs(b.midpoint))) throw_float_ball_error(b, "a nonzero divisor");
  const double quotient = a.midpoint / b.midpoint;
  return {quotient, (a.radius + std::abs(quotient) * b.radius) / (std::abs(b.midpoint) - b.radius)};
}

FloatBall log(FloatBall x) {
  if (!(2 * x.radius < x.midpoint && std::isnormal(x.midpoint)))
    throw_float_ball_error(x, "a positive argument of the logarithm");
  const double logarithm = bounded_log(x.midpoint);
  return {logarithm, x.radius / (x.midpoint - x.radius) + 33 * 0x1p-53 * (1 + std::abs(logarithm))};
}

double bound_radius(const Real& x) {
  return x.is_exact() ? 0 : mag_get_d(arb_radref(RealAccess::ball(x)));
}

std::optional<double> round_if_accurate(const Real& x, int digits) {
  constexpr long min_relative_bits = 56;
  if (!has_digits(x, digits) && arb_rel_accuracy_bits(RealAccess::ball(x)) < min_relative_bits)
    return std::nullopt;
  if (!x.is_exact() && arb_contains_zero(RealAccess::ball(x)) != 0) return 0;
  const double result = to_nearest_double(x);
  return std::abs(result) < std::numeric_limits<double>::max() || x.is_infinite()
             ? result
             : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace nashcert
