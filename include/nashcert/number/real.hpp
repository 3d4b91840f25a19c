/// @file
/// The scalar type Real and its elementary functions.

#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include "nashcert/number/integer.hpp"

namespace nashcert {

/// A real number: an exact rational, or an Arb ball that contains it.
///
/// A ball, also called an enclosure, is an interval stored as a midpoint and a radius.
///
/// Arithmetic on rationals is exact. Any other result is a ball at the working precision that
/// contains the true result for every point of the operands. An operation that may be undefined
/// at one of those points throws TooWide, so every Real represents a defined number. There is no
/// `<` and no implicit conversion from double: see compare.hpp and from_double().
class Real {
 public:
  /// Constructs exact zero.
  Real() noexcept : rational_{0, 1} {}
  /// Converts a built-in integer exactly.
  /// @param value The value, which must fit in a machine word.
  template <std::integral T>
  Real(T value) : Real(Integer(value)) {}
  /// Converts an Integer exactly.
  /// @param value The integer, whose storage this number takes over.
  Real(Integer value) noexcept : Real() { fmpz_swap(&rational_.num, value.raw()); }
  /// Converts a fraction exactly.
  /// @param value The fraction.
  /// @throws std::domain_error if its denominator is zero.
  explicit Real(const Fraction& value);
  /// Copies a rational or a ball without rounding.
  /// @param other The number to copy.
  Real(const Real& other);
  /// Moves a number without allocating.
  /// @param other The source, which becomes exact zero.
  Real(Real&& other) noexcept { move_from(other); }
  /// Assigns a copy of a rational or a ball without rounding.
  /// @param other The number to copy.
  /// @return A reference to this object.
  Real& operator=(const Real& other);
  /// Move-assigns a number without allocating.
  /// @param other The source, which becomes exact zero unless it is this object.
  /// @return A reference to this object.
  Real& operator=(Real&& other) noexcept {
    if (this != &other) {
      release_storage();
      move_from(other);
    }
    return *this;
  }
  /// Releases the storage of the rational or the ball.
  ~Real() { release_storage(); }

  /// Converts a float exactly.
  /// @param value The float.
  /// @return Its binary value as a rational.
  /// @throws std::domain_error if `value` is not finite.
  static Real from_double(double value);
  /// Constructs a ball.
  /// @param midpoint The centre.
  /// @param radius A number whose absolute value is the radius, rounded up.
  /// @return A ball that contains [midpoint - |radius|, midpoint + |radius|].
  static Real from_midpoint_radius(double midpoint, const Real& radius);
  /// Returns positive infinity. Negation, abs, max, comparisons and addition of a finite number
  /// support it; other arithmetic does not.
  static Real infinity();
  /// Computes the interval hull of two numbers.
  /// @param a The first number.
  /// @param b The second number.
  /// @return A ball that contains both, or `a` if they are equal rationals.
  static Real hull(const Real& a, const Real& b);

  /// Returns true for a rational, and false for a ball.
  bool is_exact() const { return is_exact_; }
  /// Returns true for positive or negative infinity.
  bool is_infinite() const {
    return !is_exact_ && arf_is_inf(arb_midref(&ball_)) != 0 &&
           mag_is_finite(arb_radref(&ball_)) != 0;
  }
  /// Returns true only for the exact number zero.
  bool is_zero() const { return is_exact_ && rational_.num == 0; }
  /// Extracts the rational value.
  /// @return The number in lowest terms.
  /// @throws std::logic_error if the number is not exact.
  Fraction to_fraction() const;
  /// Returns the total bit count of an exact number's numerator and denominator, or the working
  /// precision for a ball.
  long size_in_bits() const;

  /// Returns this number as a ball, whose size does not grow under arithmetic. Zero stays exact.
  Real to_ball() const;
  /// Returns to_ball() if this number exceeds the size limit of ExactUse::accumulator, and a copy
  /// otherwise.
  Real to_compact() const;
  /// Adds an error bound to a copy of this number.
  /// @param error A number whose absolute value is added to the radius.
  /// @return The widened copy.
  Real with_error(const Real& error) const;
  /// Adds an error bound in place.
  /// @param error A number whose absolute value is added to the radius.
  void widen(const Real& error);
  /// Returns the midpoint as a ball of radius zero, or the number itself if it is exact.
  Real midpoint() const;
  /// Computes the lower endpoint of the enclosure.
  /// @return The endpoint rounded down, as a ball of radius zero, or the number itself if it is
  ///   exact.
  /// @throws TooWide for an infinity or an unbounded ball.
  Real lower() const;
  /// Computes the upper endpoint of the enclosure.
  /// @return The endpoint rounded up, as a ball of radius zero, or the number itself if it is
  ///   exact.
  /// @throws TooWide for an infinity or an unbounded ball.
  Real upper() const;
  /// Returns an upper bound on the diameter of the enclosure.
  Real width() const;
  /// Scales this number and rounds down.
  /// @param scale The scale factor.
  /// @return An integer that is at most every point of the scaled enclosure.
  /// @throws TooWide if the enclosure is unbounded or its binary exponent exceeds 2^24.
  Integer floor_scaled(const Integer& scale) const;
  /// Scales this number and rounds up.
  /// @param scale The scale factor.
  /// @return An integer that is at least every point of the scaled enclosure.
  /// @throws TooWide as floor_scaled() does.
  Integer ceil_scaled(const Integer& scale) const;

  /// Returns an uncertified float64 approximation of the midpoint.
  double estimate() const;
  /// Returns an approximation of log2 |midpoint|, for heuristics. It is -infinity for zero.
  double estimate_log2() const;

  /// Adds `other` in place.
  /// @param other The addend.
  /// @return A reference to this object.
  Real& operator+=(const Real& other);
  /// Subtracts `other` in place.
  /// @param other The subtrahend.
  /// @return A reference to this object.
  Real& operator-=(const Real& other);
  /// Multiplies by `other` in place.
  /// @param other The factor.
  /// @return A reference to this object.
  Real& operator*=(const Real& other);
  /// Subtracts the product of two numbers in place.
  /// @param a The first factor.
  /// @param b The second factor.
  void subtract_product(const Real& a, const Real& b);
  /// Divides by `other` in place.
  /// @param other The divisor.
  /// @return A reference to this object.
  /// @throws std::domain_error if `other` is exactly zero.
  /// @throws TooWide if `other` is a ball that contains zero.
  Real& operator/=(const Real& other) { return *this = *this / other; }

  /// Returns a + b, which is exact if both operands are exact.
  /// @param a The first addend. The result reuses its storage if it is a temporary.
  /// @param b The second addend.
  friend Real operator+(Real a, const Real& b) { return std::move(a += b); }
  /// Returns a - b, which is exact if both operands are exact.
  /// @param a The minuend. The result reuses its storage if it is a temporary.
  /// @param b The subtrahend.
  friend Real operator-(Real a, const Real& b) { return std::move(a -= b); }
  /// Returns -a, without rounding.
  /// @param a The number to negate, which may be infinite.
  friend Real operator-(Real a);
  /// Returns a * b, which is exact if both factors are exact or either is exactly zero.
  /// @param a The first factor.
  /// @param b The second factor.
  friend Real operator*(const Real& a, const Real& b);
  /// Returns a * b, computed in place in the temporary `b`.
  /// @param a The first factor.
  /// @param b The second factor, which is moved from.
  friend Real operator*(const Real& a, Real&& b) { return std::move(b *= a); }
  /// Returns a * b, computed in place in the temporary `a`.
  /// @param a The first factor, which is moved from.
  /// @param b The second factor.
  friend Real operator*(Real&& a, const Real& b) { return std::move(a *= b); }
  /// Returns a * b for two temporaries, computed in place in `a`.
  /// @param a The first factor, which is moved from.
  /// @param b The second factor, which is unchanged.
  friend Real operator*(Real&& a, Real&& b) { return std::move(a *= b); }
  /// Returns a / b, which is exact if both operands are exact or `a` is exactly zero.
  /// @param a The dividend.
  /// @param b The divisor.
  /// @throws std::domain_error if `b` is exactly zero.
  /// @throws TooWide if `b` is a ball that contains zero.
  friend Real operator/(const Real& a, const Real& b);

 private:
  friend class RealAccess;

  void release_storage() noexcept {
    if (!is_exact_) {
      arb_clear(&ball_);
    } else if (COEFF_IS_MPZ(rational_.num) || COEFF_IS_MPZ(rational_.den)) {
      fmpq_clear(&rational_);
    }
  }
  void move_from(Real& other) noexcept {
    is_exact_ = other.is_exact_;
    if (is_exact_) {
      rational_ = other.rational_;
    } else {
      ball_ = other.ball_;
    }
    other.is_exact_ = true;
    other.rational_ = {0, 1};
  }

  union {
    /// The value if is_exact() is true.
    fmpq rational_;
    /// The enclosure if is_exact() is false.
    arb_struct ball_;
  };
  bool is_exact_ = true;
};

/// Divides two integers exactly.
/// @param numerator The dividend.
/// @param denominator The divisor.
/// @return The rational numerator / denominator.
/// @throws std::domain_error if `denominator` is zero.
inline Real ratio(const Integer& numerator, const Integer& denominator) {
  return Real(numerator) / Real(denominator);
}

/// Converts a fraction that may be infinite.
/// @param x The fraction.
/// @return Its exact value, or the infinity of the numerator's sign if the denominator is zero.
inline Real to_extended_real(const Fraction& x) {
  if (!x.is_infinite()) return Real(x);
  return x.numerator > 0 ? Real::infinity() : -Real::infinity();
}

/// Converts an oversized rational to a ball, since the bit count of an algorithm's exact iterates
/// can grow without limit.
/// @param x The number.
/// @return A ball that contains `x` if it exceeds the size limit of ExactUse::iterate, and `x`
///   otherwise.
Real enclose_if_oversized(Real x);

/// Computes the absolute value.
/// @param x The number, which may be infinite.
/// @return `|x|`, which is exact if `x` is exact. An enclosure contains no negative number.
Real abs(const Real& x);
/// Computes the minimum of two numbers, even if their enclosures overlap.
/// @param a The first number.
/// @param b The second number.
/// @return The operand that is proved to be at most the other, or else a ball that contains the
///   minimum.
Real min(const Real& a, const Real& b);
/// Computes the maximum of two numbers, even if their enclosures overlap.
/// @param a The first number.
/// @param b The second number.
/// @return The operand that is proved to be at least the other, or else a ball that contains the
///   maximum.
Real max(const Real& a, const Real& b);
/// Bounds the magnitude of two numbers without comparing them.
/// @param a The first number.
/// @param b The second number.
/// @return A ball centred at zero that contains a, b, -a and -b.
Real compute_symmetric_hull(const Real& a, const Real& b);
/// Squares a number.
/// @param x The base.
/// @return x^2, which is exact if `x` is exact. An enclosure contains no negative number.
Real square(const Real& x);
/// Raises a number to a non-negative integer power, with 0^0 = 1.
/// @param base The base.
/// @param exponent The exponent.
/// @return base^exponent. It is exact if `base` is exact and the result is within the size limit
///   of ExactUse::power.
Real pow(const Real& base, unsigned long exponent);
/// Computes the exponential.
/// @param x The exponent.
/// @return Exactly 1 if `x` is exactly zero, and an enclosure of e^x otherwise.
Real exp(Real x);
/// Computes the natural logarithm.
/// @param x A positive number.
/// @return ln x, which is exact for x = 1.
/// @throws std::domain_error if x <= 0.
/// @throws TooWide if the enclosure contains both positive and non-positive numbers.
Real log(const Real& x);
/// Computes the square root.
/// @param x A non-negative number.
/// @return The root, which is exact if `x` is the square of a rational.
/// @throws std::domain_error if x < 0.
/// @throws TooWide if the enclosure contains both negative and non-negative numbers.
Real sqrt(const Real& x);
/// Raises a number to a real power.
/// @param base The base, which must not be negative unless `exponent` is an integer.
/// @param exponent The exponent.
/// @return base^exponent.
/// @throws std::domain_error if the power is undefined.
/// @throws TooWide if the enclosures do not prove that it is defined.
Real power(const Real& base, const Real& exponent);
/// Computes the sine.
/// @param x The angle in radians.
/// @return Exactly 0 if `x` is exactly zero, and an enclosure of sin x otherwise.
Real sin(const Real& x);
/// Computes the cosine.
/// @param x The angle in radians.
/// @return Exactly 1 if `x` is exactly zero, and an enclosure of cos x otherwise.
Real cos(const Real& x);

/// Removes the negative part of an enclosure, so that sqrt() accepts it.
/// @param x A number that is known to be non-negative, such as a sum of squares.
/// @return An enclosure of the intersection of `x` with [0, infinity), or `x` itself if it is exact
///   or unbounded.
Real clip_to_nonnegative_range(Real x);
/// Rounds a number to float64.
/// @param x The number.
/// @return The float64 nearest to `x`, or to its midpoint if it is a ball.
double to_nearest_double(const Real& x);
/// Converts a finite number to a fraction, without rounding.
/// @param x The number.
/// @return `x` in lowest terms, or its midpoint if it is a ball.
/// @throws LimitError if the midpoint's binary exponent is too large to store the fraction.
Fraction to_midpoint_fraction(const Real& x);
/// Computes a negative power of ten.
/// @param digits The number of decimal places, which must not be negative.
/// @return 10^-digits, exactly.
Real negative_power_of_ten(int digits);
/// Estimates the number of digits in the integer part of `x`, which is the number of decimal places
/// of accuracy that a multiplication by `x` loses.
/// @param x The factor.
/// @return The approximate number of decimal digits of |x| before the point.
int estimate_integer_digits(const Real& x);

/// Finds the rational with the smallest denominator in an interval.
/// @param lower The exact lower endpoint.
/// @param upper The exact upper endpoint.
/// @return That rational, or 0 if the interval contains 0.
Real find_simplest_rational(const Real& lower, const Real& upper);

/// Accumulates a sum of products in batches, several times faster than separate additions. The
/// factors must outlive the call to total().
class ProductSum {
 public:
  /// Adds the product of two numbers to the sum. The multiplication may be deferred, so both
  /// factors must stay alive and unchanged until total() returns.
  /// @param a The first factor.
  /// @param b The second factor.
  void add(const Real& a, const Real& b);
  /// Adds the product of an integer and a number to the sum. The multiplication is not deferred.
  /// @param a The integer factor.
  /// @param b The exact or enclosed factor.
  void add(const Integer& a, const Real& b);
  /// Returns the sum. Call it at most once, since it moves the partial sums out of this object.
  Real total();

 private:
  void flush_batch();

  static constexpr std::size_t batch_size = 16;
  // Shallow copies of the pending factors. They own no memory, so arb_clear is not called on them.
  std::array<arb_struct, batch_size> left_factors_;
  std::array<arb_struct, batch_size> right_factors_;
  std::size_t pending_count_ = 0;
  Real exact_part_;
  Real ball_part_;
};

}  // namespace nashcert
