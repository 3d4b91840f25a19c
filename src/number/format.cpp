#include "nashcert/number/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <optional>

#include "nashcert/number/compare.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {
namespace {

/// Formats significand / 10^decimal_places, including trailing zeros.
std::string format_scaled_integer(const Integer& significand, long decimal_places) {
  std::string text = significand.to_string();
  if (decimal_places == 0) return text;
  const long sign_length = significand.sign() < 0 ? 1 : 0;
  const long padding = decimal_places + 1 + sign_length - std::ssize(text);
  if (padding > 0) text.insert(sign_length, padding, '0');
  return text.insert(text.size() - decimal_places, 1, '.');
}

std::string format_without_trailing_zeros(const Integer& significand, long decimal_places) {
  std::string text = format_scaled_integer(significand, decimal_places);
  if (decimal_places == 0) return text;
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

/// Returns the integer nearest to x * 10^decimal_places, or std::nullopt if the endpoints of `x`
/// round to different integers.
std::optional<Integer> round_to_significand(const Real& x, long decimal_places) {
  const Integer scale = Integer::power_of_ten(std::abs(decimal_places));
  const Integer doubled_scale = 2 * (decimal_places >= 0 ? scale : 1);
  const Integer divisor = decimal_places >= 0 ? 1 : scale;
  const auto round_endpoint = [&](const Real& endpoint) {
    return floor_quotient(floor_quotient(endpoint.floor_scaled(doubled_scale), divisor) + 1, 2);
  };
  Integer significand = round_endpoint(x.lower());
  if (significand != round_endpoint(x.upper())) return std::nullopt;
  return significand;
}

std::string format_infinity(const Real& x) { return surely_less(x, 0) ? "-inf" : "inf"; }

/// Returns the exact text of `x` if `x` is infinite, or exact with a text of at most `max_length`
/// characters. Returns std::nullopt otherwise.
std::optional<std::string> try_format_exact_value(const Real& x, long max_length) {
  if (x.is_infinite()) return format_infinity(x);
  if (!x.is_exact() || x.size_in_bits() > 4 * max_length) return std::nullopt;
  std::string text = format_exact_fraction(x.to_fraction());
  if (std::ssize(text) > max_length) return std::nullopt;
  return text;
}

/// Returns a precision in bits that resolves the endpoints of `x` to `decimal_places` places.
long compute_print_precision(const Real& x, int decimal_places) {
  const double integer_bits = std::clamp(x.estimate_log2(), 0.0, 1e7);
  return 4L * decimal_places + static_cast<long>(integer_bits) + 64;
}

/// Returns an estimate of floor(log10 |x|).
double estimate_decimal_exponent(const Real& x) {
  return std::floor(x.estimate_log2() * std::log10(2.0));
}

/// Formats significand / 10^decimal_places, in scientific notation if `decimal_places` is
/// negative or `decimal_exponent` is below -4.
std::string format_significand(const Integer& significand, long decimal_places,
                               double decimal_exponent) {
  if (decimal_places >= 0 && decimal_exponent >= -4)
    return format_scaled_integer(significand, decimal_places);
  const long fraction_digit_count = std::ssize(abs(significand).to_string()) - 1;
  return fmt::format("{}e{}", format_scaled_integer(significand, fraction_digit_count),
                     fraction_digit_count - decimal_places);
}

Real scale_by_power_of_ten(const Real& x, long exponent) {
  const Integer scale = Integer::power_of_ten(std::abs(exponent));
  return exponent >= 0 ? x * scale : x / scale;
}

}  // namespace

std::string format_exact_fraction(const Fraction& x) {
  if (x.is_infinite()) return format_infinity(to_extended_real(x));
  const std::string denominator_text = x.denominator.to_string();
  if (denominator_text[0] == '1' &&
      denominator_text.find_first_not_of('0', 1) == std::string::npos) {
    return format_without_trailing_zeros(x.numerator, std::ssize(denominator_text) - 1);
  }
  return x.numerator.to_string() + '/' + denominator_text;
}

EnclosureText format_enclosure(const Real& x, int digits) {
  if (x.is_exact() || x.is_infinite()) {
    const std::string text =
        x.is_exact() ? format_exact_fraction(x.to_fraction()) : format_infinity(x);
    return {text, text};
  }
  const int decimal_places = digits + 2;
  const Integer scale = Integer::power_of_ten(decimal_places);
  return {format_without_trailing_zeros(x.floor_scaled(scale), decimal_places),
          format_without_trailing_zeros(x.ceil_scaled(scale), decimal_places)};
}

std::string proved_places(const Real& x, int decimal_places) {
  if (auto text = try_format_exact_value(x, std::max(decimal_places, 12))) return *text;
  if (x.is_exact() && x.to_fraction().denominator == 1)
    return format_exact_fraction(x.to_fraction());
  const PrecisionScope scope(compute_print_precision(x, decimal_places));
  const double determined_places = std::max(-x.width().estimate_log2() * std::log10(2.0), -1.0) + 1;
  for (auto shown_places = static_cast<long>(std::min<double>(decimal_places, determined_places));
       shown_places >= std::min(decimal_places, 1); --shown_places) {
    if (auto significand = round_to_significand(x, shown_places))
      return format_scaled_integer(*significand, shown_places);
  }
  const auto [lower, upper] = format_enclosure(x, 0);
  return fmt::format("[{}, {}]", lower, upper);
}

std::string format_certified_digits(const Real& x, int digit_count) {
  if (auto text = try_format_exact_value(x, digit_count + 2)) return *text;
  const double decimal_exponent = estimate_decimal_exponent(x);
  if (!surely_not(is_equal(x, 0)) || std::abs(decimal_exponent) > 1e5)
    return proved_places(x, digit_count);
  const PrecisionScope scope(4L * digit_count + 64);
  for (int shown_digits = digit_count; shown_digits >= 1; --shown_digits) {
    const long decimal_places = shown_digits - 1 - static_cast<long>(decimal_exponent);
    if (const auto significand = round_to_significand(x, decimal_places))
      return format_significand(*significand, decimal_places, decimal_exponent);
  }
  return proved_places(x, digit_count);
}

std::string format_decimal_places(const Real& x, int decimal_places) {
  return format_scaled_integer(round_to_significand(x, decimal_places).value(), decimal_places);
}

std::string format_upper_bound(const Real& x, int digit_count) {
  if (auto text = try_format_exact_value(x, digit_count + 2)) return *text;
  const PrecisionScope scope(4L * digit_count + 64);
  const Real upper_bound = x.upper();
  const double decimal_exponent = std::clamp(estimate_decimal_exponent(upper_bound), -1e5, 1e5);
  const long decimal_places = digit_count - 1 - static_cast<long>(decimal_exponent);
  const Integer significand = scale_by_power_of_ten(upper_bound, decimal_places).ceil_scaled(1);
  return significand.is_zero() ? "0"
                               : format_significand(significand, decimal_places, decimal_exponent);
}

std::string format_lossless_number(const Real& x) {
  if (x.is_infinite()) return format_certified_digits(x);
  if (x.is_zero()) return "0";
  const double decimal_exponent = estimate_decimal_exponent(x);
  const bool is_fixed_notation = decimal_exponent >= -6 && decimal_exponent <= 9;
  constexpr long max_digit_count = 20;
  for (long digit_count = 0; digit_count <= max_digit_count; ++digit_count) {
    const long decimal_places = std::max(digit_count - 1 - static_cast<long>(decimal_exponent),
                                         is_fixed_notation ? 0 : LONG_MIN);
    const Fraction significand = scale_by_power_of_ten(x, decimal_places).to_fraction();
    if (significand.denominator == 1)
      return format_significand(significand.numerator, decimal_places,
                                is_fixed_notation ? 0 : decimal_exponent);
  }
  return format_exact_fraction(x.to_fraction());
}

}  // namespace nashcert
