/// @file
/// Conversions between Real and Boost.Multiprecision's integers, rationals and floats.

#pragma once

#include <format>
#include <limits>

#include "nashcert/number/compare.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/number/parse.hpp"
#include "nashcert/number/rational.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {
namespace detail {

/// Whether the Boost number type `Number` is a floating-point type.
template <class Number>
inline constexpr bool is_multiprecision_float =
    boost::multiprecision::number_category<Number>::value ==
    boost::multiprecision::number_kind_floating_point;

/// Returns the exact value of a finite binary float, by extracting 32 bits at a time.
template <class Number>
Real convert_binary_float(const Number& x) {
  if (x != 0 && !(abs(x) < ldexp(Number(1), limits::binary_exponent) &&
                  abs(x) > ldexp(Number(1), -limits::binary_exponent))) {
    throw LimitError(
        std::format("from_multiprecision: x is {}; its binary exponent must be "
                    "smaller than {} in absolute value",
                    x.str(6), limits::binary_exponent));
  }
  int exponent = 0;
  Number remainder = frexp(x, &exponent);
  Integer significand;
  for (; remainder != 0; exponent -= 32) {
    remainder = ldexp(remainder, 32);
    const auto leading_bits = static_cast<long>(Number(trunc(remainder)));
    significand = significand * (1L << 32) + leading_bits;
    remainder -= leading_bits;
  }
  const Integer scale = Integer::from_scaled_double(1, std::abs(exponent));
  return exponent < 0 ? ratio(significand, scale) : Real(significand * scale);
}

}  // namespace detail

/// Converts a Boost number to the Real of exactly the same value.
/// @param x An integer, rational or float of any backend, such as cpp_rational or mpfr_float.
/// @return The exact number, or an infinity.
/// @throws InputError if `x` is NaN, or is not a binary float and its text exceeds the limit on a
///   literal's length or exponent.
/// @throws LimitError if `x` is a binary float whose exponent is too large for an exact fraction.
template <class Backend, boost::multiprecision::expression_template_option Option>
Real from_multiprecision(const boost::multiprecision::number<Backend, Option>& x) {
  using Number = boost::multiprecision::number<Backend, Option>;
  if constexpr (detail::is_multiprecision_float<Number>) {
    if (boost::multiprecision::isnan(x)) {
      throw InputError("from_multiprecision: x is NaN; expected a number");
    }
    if (boost::multiprecision::isinf(x)) return x > 0 ? Real::infinity() : -Real::infinity();
    if constexpr (std::numeric_limits<Number>::radix != 10) return detail::convert_binary_float(x);
  }
  return parse_real(x.str());
}

/// Converts a Real to a Boost rational or float. To convert an enclosure to rationals, convert
/// `x.lower()` and `x.upper()`.
/// @tparam Number A rational or floating-point type, such as cpp_rational or cpp_bin_float_50.
/// @param x The number.
/// @return For a rational type, exactly `x`. For a float type, the midpoint of `x` to within a few
///   units in the last place, which is not a proved bound.
/// @throws InputError for a rational type, if `x` is infinite or has a positive width.
/// @throws LimitError as to_midpoint_fraction() does.
template <class Number>
Number to_multiprecision(const Real& x) {
  using Limits = std::numeric_limits<Number>;
  static_assert(!Limits::is_integer, "Number must be a rational or a float");
  constexpr bool is_float = detail::is_multiprecision_float<Number>;
  if constexpr (is_float && Limits::has_infinity) {
    const Number infinity = Limits::infinity();
    if (x.is_infinite()) return surely_less(0, x) ? infinity : Number(-infinity);
  }
  if (x.is_infinite()) {
    throw InputError(std::format("to_multiprecision: x is {}; expected a finite number",
                                 format_certified_digits(x)));
  }
  if (!is_float && !surely_equal(x, x)) {
    throw InputError(
        std::format("to_multiprecision: x is an enclosure of {} with positive width; expected a "
                    "point, such as x.lower(), for a rational type",
                    format_certified_digits(x)));
  }
  auto [numerator, denominator] = to_midpoint_fraction(x);
  if constexpr (is_float && Limits::radix == 2 && Limits::max_exponent > 0 &&
                Limits::max_exponent < (1 << 24)) {
    // The numerator and the denominator can overflow Number even if their quotient does not.
    const auto remove_low_bits = [](Integer& value) {
      const long shift = std::max(value.bit_count() - Limits::max_exponent / 2, 0L);
      value.floor_divide(Integer::from_scaled_double(1, shift));
      return static_cast<int>(shift);
    };
    const int exponent = remove_low_bits(numerator) - remove_low_bits(denominator);
    return ldexp(Number(numerator.to_string()) / Number(denominator.to_string()), exponent);
  }
  return Number(numerator.to_string()) / Number(denominator.to_string());
}

}  // namespace nashcert
