/// @file
/// Exact conversion of text and floats to rational numbers.

#pragma once

#include <cstdint>
#include <string_view>

#include "nashcert/number/real.hpp"

namespace nashcert {

/// A numeric literal from user input.
struct Literal {
  /// The exact value.
  Fraction value;
  /// True if the literal is a decimal rather than a fraction, and so may have been rounded.
  bool is_decimal = false;
};

/// Parses a numeric literal exactly.
/// @param text A number such as "3", "-0.25", "1e-9" or "1/3".
/// @return The value and its notation.
/// @throws InputError if `text` is malformed, divides by zero, or exceeds a limit on length or
///   exponent.
Literal parse_literal(std::string_view text);

/// Parses a number exactly.
/// @param text A literal that parse_literal() accepts.
/// @return The exact value.
/// @throws InputError as parse_literal() does.
inline Real parse_real(std::string_view text) { return Real(parse_literal(text).value); }

/// Parses a non-negative integer.
/// @param text A literal that parse_literal() accepts.
/// @param min_value The minimum accepted value.
/// @return The integer.
/// @throws InputError unless the value is an integer in [min_value, 2^64 - 1].
std::uint64_t parse_count(std::string_view text, std::uint64_t min_value = 0);

/// Converts a float64 to its shortest round-trip decimal.
/// @param value The float64.
/// @return The shortest decimal that rounds to `value` in float64.
/// @throws InputError if `value` is not finite.
Literal to_shortest_decimal(double value);
/// Converts a float32 to its shortest round-trip decimal.
/// @param value The float32.
/// @return The shortest decimal that rounds to `value` in float32, such as 0.1 for `0.1F`.
/// @throws InputError if `value` is not finite.
Literal to_shortest_decimal(float value);

/// The non-negative decimal significand * 10^exponent.
struct Decimal {
  /// The decimal digits as an integer.
  std::uint64_t significand;
  /// The power of ten.
  int exponent;
};

/// Computes the digits of a float's shortest round-trip decimal.
/// @param value A finite float.
/// @return The decimal for |value|.
Decimal to_shortest_digits(double value);

/// Converts float32 to float64 by way of the shortest round-trip decimal.
/// @param value The float32.
/// @return The float64 with the same shortest decimal, such as 0.1 for 0.1F.
double widen_preserving_decimal(float value);

}  // namespace nashcert
