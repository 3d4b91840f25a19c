#include "nashcert/number/parse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "nashcert/support/error.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {
namespace {

/// Returns the fraction significand * 10^exponent, negated if `is_negative`.
Fraction make_decimal(Integer significand, long exponent, bool is_negative) {
  if (exponent > 0) significand *= Integer::power_of_ten(exponent);
  if (is_negative) significand *= -1;
  return {std::move(significand), Integer::power_of_ten(std::max(-exponent, 0L))};
}

/// A recursive-descent parser for one numeric literal.
class LiteralParser {
 public:
  explicit LiteralParser(std::string_view text) : text_(text), remaining_(text) {}

  Literal parse() {
    if (text_.size() > limits::number_length) {
      throw InputError(
          fmt::format("the number {} has {} characters; expected at most the limit of {}",
                      quote_text(text_), text_.size(), limits::number_length));
    }
    Literal literal{parse_decimal(), true};
    if (consume_character('/')) {
      const Fraction divisor = parse_decimal();
      if (divisor.numerator.is_zero())
        throw InputError(quote_text(text_) + " divides by zero; expected a nonzero denominator");
      literal.is_decimal = false;
      if (divisor.denominator != 1) literal.value.numerator *= divisor.denominator;
      if (divisor.numerator.sign() < 0) literal.value.numerator *= -1;
      literal.value.denominator *= abs(divisor.numerator);
    }
    if (!remaining_.empty()) throw_syntax_error();
    return literal;
  }

 private:
  [[noreturn]] void throw_syntax_error() const {
    throw InputError(quote_text(text_) +
                     " is not a number; expected a decimal or a fraction, such as 3, -0.25, 1e-9 "
                     "or 1/3");
  }

  bool consume_character(char expected_character) {
    if (!remaining_.starts_with(expected_character)) return false;
    remaining_.remove_prefix(1);
    return true;
  }

  void skip_whitespace() {
    while (consume_character(' ') || consume_character('\t') || consume_character('\n') ||
           consume_character('\r')) {
    }
  }

  /// Consumes an optional sign, and returns true if it is a minus sign.
  bool consume_sign() { return !consume_character('+') && consume_character('-'); }

  std::string_view consume_digits() {
    size_t digit_count = 0;
    while (digit_count < remaining_.size() && remaining_[digit_count] >= '0' &&
           remaining_[digit_count] <= '9')
      ++digit_count;
    const std::string_view digit_sequence = remaining_.substr(0, digit_count);
    remaining_.remove_prefix(digit_count);
    return digit_sequence;
  }

  long parse_exponent() {
    if (!consume_character('e') && !consume_character('E')) return 0;
    const bool is_negative = consume_sign();
    const std::string_view digit_sequence = consume_digits();
    if (digit_sequence.empty()) throw_syntax_error();
    long magnitude = 0;
    for (const char digit : digit_sequence) {
      magnitude = 10 * magnitude + (digit - '0');
      if (magnitude > limits::exponent) {
        throw InputError(fmt::format("the exponent of {0} exceeds the limit; expected -{1} to {1}",
                                     quote_text(text_), limits::exponent));
      }
    }
    return is_negative ? -magnitude : magnitude;
  }

  static Integer concatenate_digits(std::string_view integer_digits,
                                    std::string_view fraction_digits) {
    long word_value = 0;
    bool fits_in_word = true;
    for (const std::string_view digit_sequence : {integer_digits, fraction_digits}) {
      for (const char digit : digit_sequence) {
        fits_in_word = fits_in_word && word_value < 100'000'000'000'000'000;
        if (fits_in_word) word_value = 10 * word_value + (digit - '0');
      }
    }
    Integer result = word_value;
    if (!fits_in_word)
      fmpz_set_str(result.raw(), std::string(integer_digits).append(fraction_digits).c_str(), 10);
    return result;
  }

  Fraction parse_decimal() {
    skip_whitespace();
    const bool is_negative = consume_sign();
    const std::string_view integer_digits = consume_digits();
    const std::string_view fraction_digits =
        consume_character('.') ? consume_digits() : std::string_view();
    if (integer_digits.empty() && fraction_digits.empty()) throw_syntax_error();
    const long exponent = parse_exponent() - static_cast<long>(fraction_digits.size());
    skip_whitespace();
    return make_decimal(concatenate_digits(integer_digits, fraction_digits), exponent, is_negative);
  }

  std::string_view text_;
  std::string_view remaining_;
};

// Calls fmt's Dragonbox implementation, which has no public interface. A test compares its
// results with std::to_chars.
template <class Float>
Decimal compute_shortest_digits(Float value) {
  const auto decimal = fmt::detail::dragonbox::to_decimal(std::abs(value));
  return {decimal.significand, decimal.exponent};
}

template <class Float>
Literal compute_shortest_decimal(Float value) {
  if (!std::isfinite(value))
    throw InputError(
        fmt::format("{} is not a finite number; expected neither NaN nor infinity", value));
  const auto [significand, exponent] = compute_shortest_digits(value);
  return {make_decimal(significand, exponent, std::signbit(value)), true};
}

}  // namespace

Literal parse_literal(std::string_view text) { return LiteralParser(text).parse(); }

std::uint64_t parse_count(std::string_view text, std::uint64_t min_value) {
  const Fraction count = parse_real(text).to_fraction();
  if (count.denominator != 1 || count.numerator < min_value || count.numerator.bit_count() > 64) {
    throw InputError(
        fmt::format("{} is not an integer from {} to 2^64 - 1", quote_text(text), min_value));
  }
  return fmpz_get_ui(count.numerator.raw());
}

Literal to_shortest_decimal(double value) { return compute_shortest_decimal(value); }

Literal to_shortest_decimal(float value) { return compute_shortest_decimal(value); }

Decimal to_shortest_digits(double value) { return compute_shortest_digits(value); }

// A decimal of at most 15 digits is the shortest decimal of its nearest float64. For an exponent in
// [-18, 0], dividing two exactly represented integers gives that float64; otherwise std::from_chars
// computes it.
double widen_preserving_decimal(float value) {
  const DefaultFloatScope float_scope;
  if (!std::isfinite(value)) return value;
  const auto [significand, exponent] = compute_shortest_digits(value);
  double magnitude = 0;
  if (exponent <= 0 && exponent >= -18) {
    magnitude = static_cast<double>(significand) / Integer::power_of_ten(-exponent).to_double();
  } else {
    const std::string text = fmt::format("{}e{}", significand, exponent);
    std::from_chars(text.data(), text.data() + text.size(), magnitude);
  }
  return value < 0 ? -magnitude : magnitude;
}

}  // namespace nashcert
