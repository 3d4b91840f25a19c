/// @file
/// Fixed-point numbers of 128 bits, for sums over a game's transitions to about 35 digits.

#pragma once

#include <cstdint>

#include "nashcert/number/real.hpp"

namespace nashcert {

/// A number in (-2, 2) with 126 fraction bits. It has no error radius: the caller bounds the
/// accumulated error and keeps every result in range. Sums are exact, and a product or a conversion
/// has an error below one unit in the last place.
class Fixed128 {
 public:
  /// The unit in the last place.
  static constexpr double ulp = 0x1p-126;

  /// Constructs zero.
  Fixed128() = default;
  /// Converts the midpoint of a number, divided by a power of two.
  /// @param x The number, whose magnitude must be below `2^(exponent + 1)`.
  /// @param exponent The binary exponent of the divisor.
  Fixed128(const Real& x, int exponent);
  /// Converts a quotient of integers, divided by a power of two.
  /// @param numerator The dividend.
  /// @param denominator The divisor, which must be positive.
  /// @param exponent The binary exponent of the second divisor.
  Fixed128(const Integer& numerator, const Integer& denominator, int exponent);

  /// Returns the ball around this number times a power of two.
  /// @param exponent The binary exponent of the factor.
  /// @param radius The radius of the ball.
  Real to_real(int exponent, double radius) const;
  /// Returns this number in float64, with an error of at most 3 roundings if it is non-negative.
  double estimate() const {
    return static_cast<double>(high()) * 0x1p-62 + static_cast<double>(low()) * ulp;
  }
  /// Returns this number divided by a power of two, rounded down.
  /// @param exponent The binary exponent of the divisor, which must not be negative.
  Fixed128 shift_right(int exponent) const { return Fixed128(units_ >> std::min(exponent, 127)); }

  /// Adds a number in place, and returns this number.
  /// @param other The number to add.
  Fixed128& operator+=(Fixed128 other) {
    units_ += other.units_;
    return *this;
  }
  /// Returns the product of two numbers, rounded down.
  /// @param a The first factor, of magnitude at most 1.
  /// @param b The second factor, of magnitude at most 1.
  friend Fixed128 operator*(Fixed128 a, Fixed128 b) {
    const auto low_product = static_cast<Units>((UnsignedUnits{a.low()} * b.low()) >> 64U);
    const Units middle = Units{a.high()} * b.low() + Units{b.high()} * a.low() + low_product;
    return Fixed128(Units{a.high()} * b.high() * 4 + (middle >> 62));
  }

 private:
  __extension__ using Units = __int128;
  __extension__ using UnsignedUnits = unsigned __int128;

  explicit Fixed128(Units units) : units_(units) {}
  void assign_units(const fmpz* units);
  std::int64_t high() const { return static_cast<std::int64_t>(units_ >> 64); }
  std::uint64_t low() const { return static_cast<std::uint64_t>(units_); }

  Units units_ = 0;
};

}  // namespace nashcert
