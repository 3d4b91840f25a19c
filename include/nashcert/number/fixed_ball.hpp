/// @file
/// Fixed-point ball arithmetic for inner loops.

#pragma once

#include <array>

#include "nashcert/number/precision.hpp"
#include "nashcert/number/real.hpp"

namespace nashcert {

/// A ball (a midpoint with an error radius) in fixed-point arithmetic. It never allocates or
/// normalises, so it is several times faster than Real.
/// Every result contains the true result for every point of the operands.
///
/// The midpoint has one integer limb (64-bit word) and enough fraction limbs for the working
/// precision, which must not change during the object's lifetime. Its magnitude stays below 2^31,
/// so no sum or product overflows the limbs. An operation that would leave this range throws
/// OutOfRange.
class FixedBall {
 public:
  /// A magnitude or the precision is outside the supported range. Repeat the computation with
  /// Real.
  struct OutOfRange : TooWide {
    using TooWide::TooWide;
  };

  /// The maximum supported working precision in bits.
  static constexpr long max_precision_bits = 768;
  /// Returns true if the working precision is at most max_precision_bits.
  static bool supports_working_precision() { return working_bits() <= max_precision_bits; }

  /// Represents an integer exactly.
  /// @param value The integer.
  /// @throws OutOfRange unless the working precision is 65 to 768 bits.
  FixedBall(int value = 0);
  /// Encloses a Real.
  /// @param x The number to enclose.
  /// @throws OutOfRange if |x| exceeds 2^30 or the working precision is unsupported.
  explicit FixedBall(const Real& x);

  /// Converts this ball to a Real.
  /// @return A Real that contains this ball.
  /// @throws TooWide if the radius has overflowed.
  Real to_real() const;
  /// Returns an approximation within 2^-52 (1 + |midpoint|) of the midpoint.
  double estimate() const;
  /// Returns true if the radius is below 1/64.
  bool is_narrow() const { return radius_ * ulp() < 0x1p-6; }
  /// Reports that the radius is too large for an operation.
  /// @param expected_radius The requirement for the message, such as "a finite radius".
  /// @throws TooWide always.
  [[noreturn]] void throw_radius_error(const char* expected_radius) const;
  /// Returns the midpoint, as a ball of radius zero.
  FixedBall midpoint() const;
  /// Bounds the magnitude of two balls.
  /// @param a The first ball.
  /// @param b The second ball.
  /// @return A ball centred at zero that contains a, b, -a and -b.
  /// @throws TooWide if the radius overflows.
  friend FixedBall compute_symmetric_hull(const FixedBall& a, const FixedBall& b);
  /// Increases the radius.
  /// @param error A ball whose maximum absolute value is added to the radius.
  void widen(const FixedBall& error);

  /// Adds `other` in place.
  /// @param other The addend.
  /// @return A reference to this object.
  /// @throws OutOfRange if the midpoint of the result is outside [-2^31, 2^31).
  FixedBall& operator+=(const FixedBall& other);
  /// Subtracts `other` in place.
  /// @param other The subtrahend.
  /// @return A reference to this object.
  /// @throws OutOfRange if the midpoint of the result is outside [-2^31, 2^31).
  FixedBall& operator-=(const FixedBall& other);
  /// Multiplies by `other` in place.
  /// @param other The factor.
  /// @return A reference to this object.
  /// @throws OutOfRange if the midpoint of the result is outside [-2^31, 2^31).
  FixedBall& operator*=(const FixedBall& other) { return set_product(*this, other); }
  /// Adds two balls.
  /// @param a The first addend.
  /// @param b The second addend.
  /// @return An enclosure of a + b.
  /// @throws OutOfRange if the midpoint of the result is outside [-2^31, 2^31).
  friend FixedBall operator+(FixedBall a, const FixedBall& b) { return a += b; }
  /// Subtracts two balls.
  /// @param a The minuend.
  /// @param b The subtrahend.
  /// @return An enclosure of a - b.
  /// @throws OutOfRange if the midpoint of the result is outside [-2^31, 2^31).
  friend FixedBall operator-(FixedBall a, const FixedBall& b) { return a -= b; }
  /// Multiplies two balls.
  /// @param a The first factor.
  /// @param b The second factor.
  /// @return An enclosure of the product.
  /// @throws OutOfRange if the midpoint of the result is outside [-2^31, 2^31).
  friend FixedBall operator*(const FixedBall& a, const FixedBall& b) {
    FixedBall product(a, Uninitialised());
    product.set_product(a, b);
    return product;
  }
  /// Divides two balls.
  /// @param a The dividend.
  /// @param b The divisor.
  /// @return An enclosure of a / b.
  /// @throws OutOfRange if the magnitude of the midpoint of `b` is not proved to exceed 2^-31, or
  ///   the midpoint of the result is outside [-2^31, 2^31).
  /// @throws TooWide if the radius of `b` is not proved to be below half of that magnitude.
  friend FixedBall operator/(const FixedBall& a, const FixedBall& b);
  /// Computes the exponential, by conversion to Real.
  /// @param x The exponent.
  /// @return An enclosure of e^x.
  /// @throws OutOfRange if the result is unbounded or its midpoint exceeds 2^30.
  /// @throws TooWide if the radius of `x` has overflowed.
  friend FixedBall exp(const FixedBall& x);

 private:
  static constexpr std::size_t max_limb_count = max_precision_bits / 64 + 1;
  using Limbs = std::array<mp_limb_t, max_limb_count>;

  /// Tags the constructor that copies the limb count of `prototype` and leaves the limbs unset.
  struct Uninitialised {};
  FixedBall(const FixedBall& prototype, Uninitialised /*tag*/)
      : fraction_limb_count_(prototype.fraction_limb_count_) {}

  FixedBall& set_product(const FixedBall& a, const FixedBall& b);
  /// Returns the number of fraction limbs plus the integer limb.
  mp_size_t limb_count() const { return static_cast<mp_size_t>(fraction_limb_count_ + 1); }
  long integer_part() const { return static_cast<long>(limbs_[fraction_limb_count_]); }
  bool is_negative() const { return integer_part() < 0; }
  /// Returns the unit in the last place (ulp) of the midpoint.
  double ulp() const;
  /// Returns an upper bound on |midpoint|, up to two float64 roundings.
  double bound_magnitude() const;
  /// Returns an upper bound on |midpoint| / ulp().
  double bound_magnitude_in_ulps() const;
  /// Returns the limbs of |midpoint|. They are written to `buffer` if the midpoint is negative.
  const mp_limb_t* get_magnitude_limbs(Limbs& buffer) const;
  void set_magnitude(const mp_limb_t* magnitude, bool negate);
  void require_range() const;

  /// The midpoint in two's complement, least significant limb first. Limbs above the integer limb
  /// are never read.
  Limbs limbs_;
  /// The radius in ulps.
  double radius_ = 0;
  std::size_t fraction_limb_count_;
};

}  // namespace nashcert
