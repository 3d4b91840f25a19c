/// @file
/// Ball arithmetic in float64, for results of up to about 12 digits.

#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "nashcert/number/real.hpp"

namespace nashcert {

/// A float64 midpoint with an error radius. Every result contains the true result for every point
/// of the operands, under the default floating-point modes. After an overflow, the radius is
/// infinite or NaN, so the ball fails every test of its accuracy.
struct FloatBall {
  double midpoint = 0;  ///< The centre of the ball.
  double radius = 0;    ///< A bound on the distance from `midpoint` to the true value.

  /// Constructs exact zero.
  FloatBall() = default;
  /// Converts an integer exactly.
  /// @param value The integer.
  template <std::same_as<int> Int>
  FloatBall(Int value) : midpoint(value) {}
  /// Encloses the result of a rounded operation.
  /// @param rounded_result The result, rounded to nearest.
  /// @param error A bound on the error before that rounding, computed with at most 8 roundings.
  FloatBall(double rounded_result, double error)
      : midpoint(rounded_result),
        // 1e-150 covers every underflow, and its square is still a normal number.
        radius((error + std::abs(rounded_result) * 0x1p-53 + 1e-150) * (1 + 0x1p-49)) {}
  /// Encloses a Real.
  /// @param x A finite number.
  explicit FloatBall(const Real& x);

  /// Converts this ball to a Real.
  /// @throws TooWide If the midpoint or the radius is not finite.
  Real to_real() const;
  /// Returns the absolute value of the midpoint plus the radius, with one rounding.
  double bound_magnitude() const { return std::abs(midpoint) + radius; }

  /// Returns a + b.
  /// @param a The first term.
  /// @param b The second term.
  friend FloatBall operator+(FloatBall a, FloatBall b) {
    return {a.midpoint + b.midpoint, a.radius + b.radius};
  }
  /// Returns a - b.
  /// @param a The minuend.
  /// @param b The subtrahend.
  friend FloatBall operator-(FloatBall a, FloatBall b) {
    return {a.midpoint - b.midpoint, a.radius + b.radius};
  }
  /// Returns the product of a and b.
  /// @param a The first factor.
  /// @param b The second factor.
  friend FloatBall operator*(FloatBall a, FloatBall b) {
    return {a.midpoint * b.midpoint,
            std::abs(a.midpoint) * b.radius + a.radius * b.bound_magnitude()};
  }
  /// Returns a / b.
  /// @param a The dividend.
  /// @param b The divisor.
  /// @throws TooWide Unless the radius of `b` is below half the magnitude of its midpoint.
  friend FloatBall operator/(FloatBall a, FloatBall b);
  /// Adds a ball in place, and returns this ball.
  /// @param other The ball to add.
  FloatBall& operator+=(FloatBall other) { return *this = *this + other; }
};

/// Returns an enclosure of the absolute value.
/// @param x The argument.
inline FloatBall abs(FloatBall x) { return {std::abs(x.midpoint), x.radius}; }
/// Returns an enclosure of the larger of two numbers.
/// @param a The first number.
/// @param b The second number.
inline FloatBall max(FloatBall a, FloatBall b) {
  return {std::max(a.midpoint, b.midpoint), a.radius + b.radius};
}
/// Returns an enclosure of the smaller of two numbers.
/// @param a The first number.
/// @param b The second number.
inline FloatBall min(FloatBall a, FloatBall b) {
  return {std::min(a.midpoint, b.midpoint), a.radius + b.radius};
}
/// Returns an enclosure of the natural logarithm.
/// @param x The argument.
/// @throws TooWide Unless the radius of `x` is below half its midpoint.
FloatBall log(FloatBall x);
/// Returns true if a <= b is proved.
/// @param a The left side.
/// @param b The right side.
inline bool surely_at_most(FloatBall a, FloatBall b) {
  const FloatBall difference = b - a;
  return difference.radius < difference.midpoint;
}

/// Returns an upper bound on the radius of a number, which is 0 if the number is exact.
/// @param x The number.
double bound_radius(const Real& x);

/// Rounds an enclosure to float64, if it is narrow enough.
/// @param x The enclosure.
/// @param digits The number of decimal places that suffice. A radius below an eighth of the
///   spacing of floats at `x` also suffices.
/// @return The float nearest to the midpoint, 0 if `x` contains 0, or NaN if `x` is finite but
///   overflows float64. It is std::nullopt if `x` is too wide.
std::optional<double> round_if_accurate(const Real& x, int digits);

}  // namespace nashcert
