/// @file
/// Dual numbers for forward-mode automatic differentiation.

#pragma once

#include "nashcert/number/real.hpp"

namespace nashcert {

/// The dual number value + derivative * epsilon, with epsilon^2 = 0.
template <class T>
struct DualNumber {
  /// The value of the function.
  T value;
  /// Its directional derivative.
  T derivative;

  /// Adds two dual numbers.
  /// @param a The first addend.
  /// @param b The second addend.
  /// @return The sum of the values, with the sum of the derivatives.
  friend DualNumber operator+(const DualNumber& a, const DualNumber& b) {
    return {a.value + b.value, a.derivative + b.derivative};
  }
  /// Subtracts two dual numbers.
  /// @param a The minuend.
  /// @param b The subtrahend.
  /// @return The difference of the values, with the difference of the derivatives.
  friend DualNumber operator-(const DualNumber& a, const DualNumber& b) {
    return {a.value - b.value, a.derivative - b.derivative};
  }
  /// Multiplies two dual numbers.
  /// @param a The first factor.
  /// @param b The second factor.
  /// @return The product of the values, with its derivative by the product rule.
  friend DualNumber operator*(const DualNumber& a, const DualNumber& b) {
    return {a.value * b.value, a.derivative * b.value + a.value * b.derivative};
  }
  /// Divides two dual numbers.
  /// @param a The dividend.
  /// @param b The divisor, whose value must not be zero.
  /// @return The quotient of the values, with its derivative by the quotient rule.
  friend DualNumber operator/(const DualNumber& a, const DualNumber& b) {
    const T quotient = a.value / b.value;
    return {quotient, (a.derivative - quotient * b.derivative) / b.value};
  }
  /// Adds `other` in place.
  /// @param other The addend.
  /// @return A reference to this object.
  DualNumber& operator+=(const DualNumber& other) { return *this = *this + other; }
  /// Multiplies by `other` in place.
  /// @param other The factor.
  /// @return A reference to this object.
  DualNumber& operator*=(const DualNumber& other) { return *this = *this * other; }
};

/// Computes the exponential of a dual number.
/// @param x The exponent.
/// @return e^x, with its derivative by the chain rule.
template <class T>
DualNumber<T> exp(const DualNumber<T>& x) {
  const T exponential = exp(x.value);
  return {exponential, exponential * x.derivative};
}

/// Computes the natural logarithm of a dual number.
/// @param x A dual number whose value is positive.
/// @return ln x, with its derivative by the chain rule.
template <class T>
DualNumber<T> log(const DualNumber<T>& x) {
  return {log(x.value), x.derivative / x.value};
}

/// A dual number over Real.
using Dual = DualNumber<Real>;

}  // namespace nashcert
