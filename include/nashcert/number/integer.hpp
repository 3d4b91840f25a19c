/// @file
/// Arbitrary-precision integers and unreduced fractions.

#pragma once

#include <compare>
#include <concepts>
#include <string>
#include <utility>

#include "nashcert/number/flint.hpp"
#include "nashcert/number/memory.hpp"

namespace nashcert {

/// An arbitrary-precision integer. Values of up to 62 bits use one machine word and no
/// allocation.
class Integer {
 public:
  /// Constructs zero.
  Integer() = default;
  /// Converts a built-in signed integer.
  /// @param value The value, which must fit in a signed machine word.
  template <std::signed_integral T>
  Integer(T value) {
    fmpz_init_set_si(&value_, value);
  }
  /// Converts a built-in unsigned integer.
  /// @param value The value, which must fit in an unsigned machine word.
  template <std::unsigned_integral T>
  Integer(T value) {
    fmpz_init_set_ui(&value_, value);
  }
  /// Copies a FLINT integer.
  /// @param value A non-null pointer to an initialised `fmpz`. The caller keeps ownership.
  explicit Integer(const fmpz* value) {
    if (COEFF_IS_MPZ(*value)) require_memory();
    fmpz_init_set(&value_, value);
  }
  /// Copies an integer.
  /// @param other The integer to copy.
  Integer(const Integer& other) : Integer(other.raw()) {}
  /// Moves an integer without allocating.
  /// @param other The source, which becomes zero.
  Integer(Integer&& other) noexcept : value_(std::exchange(other.value_, 0)) {}
  /// Assigns a copy of an integer.
  /// @param other The integer to copy.
  /// @return A reference to this object.
  Integer& operator=(const Integer& other) {
    if (this != &other) fmpz_set(&value_, other.raw());
    return *this;
  }
  /// Move-assigns an integer by swapping.
  /// @param other The source, which receives the previous value of this integer.
  /// @return A reference to this object.
  Integer& operator=(Integer&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  /// Releases the storage of a value that exceeds 62 bits.
  ~Integer() { fmpz_clear(&value_); }

  /// Computes a power of ten.
  /// @param exponent The exponent, which must not be negative.
  /// @return 10^exponent.
  static Integer power_of_ten(long exponent);
  /// Converts a float scaled by a power of two.
  /// @param value The float.
  /// @param exponent The binary exponent of the scale factor.
  /// @return value * 2^exponent truncated towards zero, or zero if `value` is not finite.
  static Integer from_scaled_double(double value, long exponent = 0);

  /// Returns a mutable pointer to the underlying FLINT integer, which this object owns.
  fmpz* raw() { return &value_; }
  /// Returns a read-only pointer to the underlying FLINT integer, which this object owns.
  const fmpz* raw() const { return &value_; }
  /// Returns true if the value is zero.
  bool is_zero() const { return value_ == 0; }
  /// Returns -1, 0 or 1.
  int sign() const { return fmpz_sgn(&value_); }
  /// Returns the number of bits in the absolute value.
  long bit_count() const { return static_cast<long>(fmpz_bits(&value_)); }
  /// Converts to float64, with scaling.
  /// @param exponent The binary exponent of the scale factor.
  /// @return This integer times 2^exponent, within one unit in the last place.
  double to_double(long exponent = 0) const {
    return exponent == 0 && !is_large() ? static_cast<double>(value_) : to_scaled_double(exponent);
  }
  /// Returns the decimal representation.
  std::string to_string() const;

  // Values stored inline are below 2^62 in magnitude, so their sum and difference fit in one word.

  /// Adds `other` in place.
  /// @param other The addend.
  /// @return A reference to this object.
  Integer& operator+=(const Integer& other) {
    return is_large() || other.is_large() ? apply_in_place(fmpz_add, other)
                                          : assign_word(value_ + other.value_);
  }
  /// Subtracts `other` in place.
  /// @param other The subtrahend.
  /// @return A reference to this object.
  Integer& operator-=(const Integer& other) {
    return is_large() || other.is_large() ? apply_in_place(fmpz_sub, other)
                                          : assign_word(value_ - other.value_);
  }
  /// Multiplies by `other` in place.
  /// @param other The factor.
  /// @return A reference to this object.
  Integer& operator*=(const Integer& other) { return apply_in_place(fmpz_mul, other); }
  /// Divides by `divisor` in place, rounding towards minus infinity.
  /// @param divisor The divisor, which must not be zero.
  /// @return A reference to this object.
  Integer& floor_divide(const Integer& divisor) { return apply_in_place(fmpz_fdiv_q, divisor); }
  /// Divides by `divisor` in place, when the remainder is known to be zero.
  /// @param divisor A nonzero divisor of this integer. Divisibility is not checked.
  /// @return A reference to this object.
  Integer& divide_exactly(const Integer& divisor) { return apply_in_place(fmpz_divexact, divisor); }
  /// Assigns the product of two integers to this integer.
  /// @param a The first factor.
  /// @param b The second factor.
  void set_product(const Integer& a, const Integer& b) { fmpz_mul(&value_, a.raw(), b.raw()); }
  /// Adds the product of two integers in place.
  /// @param a The first factor.
  /// @param b The second factor.
  void add_product(const Integer& a, const Integer& b) { fmpz_addmul(&value_, a.raw(), b.raw()); }
  /// Subtracts the product of two integers in place.
  /// @param a The first factor.
  /// @param b The second factor.
  void subtract_product(const Integer& a, const Integer& b) {
    fmpz_submul(&value_, a.raw(), b.raw());
  }

  /// Returns a + b.
  /// @param a The first addend.
  /// @param b The second addend.
  friend Integer operator+(Integer a, const Integer& b) { return std::move(a += b); }
  /// Returns a - b.
  /// @param a The minuend.
  /// @param b The subtrahend.
  friend Integer operator-(Integer a, const Integer& b) { return std::move(a -= b); }
  /// Returns a * b.
  /// @param a The first factor.
  /// @param b The second factor.
  friend Integer operator*(const Integer& a, const Integer& b) {
    slong product = 0;
    if (a.is_large() || b.is_large() || __builtin_mul_overflow(a.value_, b.value_, &product))
      return apply_operation(fmpz_mul, a, b);
    return product;
  }
  /// Returns -a.
  /// @param a The integer to negate.
  friend Integer operator-(const Integer& a) { return 0 - a; }
  /// Returns the absolute value of `a`.
  /// @param a An integer of either sign.
  friend Integer abs(const Integer& a) { return a.sign() < 0 ? -a : a; }
  /// Returns a / b rounded towards minus infinity.
  /// @param a The dividend.
  /// @param b The divisor, which must not be zero.
  friend Integer floor_quotient(const Integer& a, const Integer& b) {
    return apply_operation(fmpz_fdiv_q, a, b);
  }
  /// Returns a / b rounded towards plus infinity.
  /// @param a The dividend.
  /// @param b The divisor, which must not be zero.
  friend Integer ceil_quotient(const Integer& a, const Integer& b) {
    return apply_operation(fmpz_cdiv_q, a, b);
  }
  /// Computes the least common multiple.
  /// @param a The first integer.
  /// @param b The second integer.
  /// @return The non-negative least common multiple, except that equal arguments return `a` with
  ///   its sign.
  friend Integer lcm(const Integer& a, const Integer& b) {
    return a == b ? a : apply_operation(fmpz_lcm, a, b);
  }
  /// Tests for equality.
  /// @param a The left operand.
  /// @param b The right operand.
  /// @return True if the values are equal.
  friend bool operator==(const Integer& a, const Integer& b) {
    return a.value_ == b.value_ || (a.is_large() && fmpz_equal(a.raw(), b.raw()) != 0);
  }
  /// Compares two integers by value.
  /// @param a The left operand.
  /// @param b The right operand.
  /// @return The ordering of `a` relative to `b`.
  friend std::strong_ordering operator<=>(const Integer& a, const Integer& b) {
    if (!a.is_large() && !b.is_large()) return a.value_ <=> b.value_;
    return fmpz_cmp(a.raw(), b.raw()) <=> 0;
  }

 private:
  using Operation = void (*)(fmpz*, const fmpz*, const fmpz*);

  bool is_large() const { return COEFF_IS_MPZ(value_); }
  double to_scaled_double(long exponent) const;
  /// Assigns `value`. This integer must not own an allocation, which would leak.
  Integer& assign_word(slong value) {
    fmpz_init_set_si(&value_, value);
    return *this;
  }
  Integer& apply_in_place(Operation operation, const Integer& other) {
    operation(&value_, &value_, other.raw());
    return *this;
  }
  static Integer apply_operation(Operation operation, const Integer& a, const Integer& b) {
    require_memory();
    Integer result;
    operation(result.raw(), a.raw(), b.raw());
    return result;
  }

  fmpz value_ = 0;
};

/// A fraction with a positive denominator, not necessarily in lowest terms. Where a bound or a
/// result may be infinite, 1/0 and -1/0 represent the infinities.
struct Fraction {
  /// The numerator, which carries the sign.
  Integer numerator;
  /// The denominator.
  Integer denominator = 1;

  /// Returns true if the denominator is zero.
  bool is_infinite() const { return denominator.is_zero(); }
};

/// Divides two integers in float64.
/// @param numerator The dividend.
/// @param denominator The divisor.
/// @return The quotient, with a relative error below 6 * 2^-53 unless it underflows or
///   overflows.
inline double approximate_quotient(const Integer& numerator, const Integer& denominator) {
  // Both operands are scaled by 2^-bit_count(denominator) if either exceeds 62 bits, so that
  // neither overflows float64 unless the quotient does.
  const bool is_large = COEFF_IS_MPZ(*numerator.raw()) || COEFF_IS_MPZ(*denominator.raw());
  const long shift = is_large ? -denominator.bit_count() : 0;
  return numerator.to_double(shift) / denominator.to_double(shift);
}

}  // namespace nashcert
