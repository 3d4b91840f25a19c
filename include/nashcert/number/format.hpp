/// @file
/// Conversion of exact numbers and enclosures to text.

#pragma once

#include <string>

#include "nashcert/number/real.hpp"

namespace nashcert {

/// Formats a fraction without loss.
/// @param x The fraction, which may be infinite.
/// @return A decimal if the denominator is a power of ten, "inf" or "-inf" if it is zero, and
///   "p/q" otherwise.
std::string format_exact_fraction(const Fraction& x);

/// The endpoints of an enclosure as text.
struct EnclosureText {
  /// The lower endpoint.
  std::string lower;
  /// The upper endpoint.
  std::string upper;
};

/// Formats both endpoints of an enclosure.
/// @param x The number.
/// @param digits The requested accuracy. The endpoints have up to digits + 2 decimal places.
/// @return The endpoints rounded outward, or the exact text twice if `x` is exact or infinite.
EnclosureText format_enclosure(const Real& x, int digits);

/// Formats a number for display, with certified decimal places only.
/// @param x The number.
/// @param decimal_places The maximum number of decimal places.
/// @return The exact text if `x` is infinite, an exact integer, or exact with at most
///   max(decimal_places, 12) characters. Otherwise `x` correctly rounded to as many places as its
///   enclosure determines, or "[lower, upper]" if it determines none.
std::string proved_places(const Real& x, int decimal_places);

/// Formats a number for display, with certified significant digits only.
/// @param x The number.
/// @param digit_count The maximum number of significant digits.
/// @return The exact text if it has at most digit_count + 2 characters. Otherwise the certified
///   digits, in scientific notation if |x| < 1e-4 or they end before the units digit. If no digit
///   is certified, the result of proved_places().
std::string format_certified_digits(const Real& x, int digit_count = 6);

/// Formats an exact number in fixed-point notation.
/// @param x The exact number.
/// @param decimal_places The number of decimal places, including trailing zeros.
/// @return `x` rounded to nearest.
std::string format_decimal_places(const Real& x, int decimal_places);

/// Formats an upper bound.
/// @param x The number to bound.
/// @param digit_count The maximum number of significant digits.
/// @return The text of a number that is at least every point of `x`.
std::string format_upper_bound(const Real& x, int digit_count = 6);

/// Formats an input parameter without loss.
/// @param x An exact or infinite number.
/// @return All digits of `x`, in scientific notation if its decimal exponent is outside [-6, 9]. If
///   `x` has more than 20 significant digits, the result of format_exact_fraction().
std::string format_lossless_number(const Real& x);

}  // namespace nashcert
