/// @file
/// Support for Real in std::format and std::print.

#pragma once

#include <algorithm>
#include <charconv>
#include <format>

#include "nashcert/number/real.hpp"

namespace nashcert::detail {

/// Formats `x` with `precision` decimal places if `is_fixed`, and with `precision` significant
/// digits otherwise. Throws std::format_error if `precision` exceeds limits::digits.
std::string format_real(const Real& x, std::size_t precision, bool is_fixed);

}  // namespace nashcert::detail

/// @namespace std
/// Holds the specialisation of `std::formatter` for nashcert::Real.

/// Formats a Real with the specification `[[fill]align][width][.precision][f|g]`.
///
/// `f` counts decimal places, and `g`, the default, counts significant digits. The default
/// precision is 20. Only digits that the enclosure determines are printed, so the text may have
/// fewer than `precision`. With `g`, a short exact number is printed in full, as in `1/3`. The
/// width and the precision may be nested arguments, as in `{:.{}f}`.
template <>
struct std::formatter<nashcert::Real> {
  /// Parses the format specification `[[fill]align][width][.precision][f|g]`.
  /// @param context The parse context, which starts at the specification.
  /// @return An iterator past the end of the specification.
  /// @throws std::format_error if the specification has any other syntax.
  constexpr auto parse(std::format_parse_context& context) {
    std::string_view text(context.begin(), context.end());
    const auto is_alignment = [&](std::size_t index) {
      return index < text.size() && std::string_view("<^>").contains(text[index]);
    };
    if (is_alignment(1) && text[0] != '}') fill_ = pop_character(text);
    if (is_alignment(0)) alignment_ = pop_character(text);
    if (!text.starts_with('0')) parse_count(text, context, width_);
    if (skip_character(text, '.') && !parse_count(text, context, precision_)) {
      throw_syntax_error(text, "a precision after '.'");
    }
    is_fixed_ = skip_character(text, 'f');
    if (!is_fixed_) skip_character(text, 'g');
    if (!text.empty() && text[0] != '}') {
      throw_syntax_error(text, "[[fill]align][width][.precision][f|g]");
    }
    return context.end() - text.size();
  }

  /// Writes a number with the parsed specification.
  /// @param x The number to format.
  /// @param context The format context, which supplies the output iterator and any nested
  ///   arguments.
  /// @return The output iterator past the written text.
  /// @throws std::format_error if a nested width or precision is not a non-negative integer, or the
  ///   precision exceeds nashcert::limits::digits.
  template <class Context>
  auto format(const nashcert::Real& x, Context& context) const {
    std::string text =
        nashcert::detail::format_real(x, resolve_count(precision_, context), is_fixed_);
    const std::size_t padding = std::max(resolve_count(width_, context), text.size()) - text.size();
    const std::size_t left_padding = alignment_ == '>'   ? padding
                                     : alignment_ == '^' ? padding / 2
                                                         : 0;
    text.insert(0, left_padding, fill_).append(padding - left_padding, fill_);
    return std::ranges::copy(text, context.out()).out;
  }

 private:
  /// A width or a precision: a literal value, or the index of the argument that holds it.
  struct Count {
    std::size_t value = 0;
    bool is_argument_index = false;
  };

  [[noreturn]] static void throw_syntax_error(std::string_view remaining_text,
                                              const char* expected_syntax) {
    throw std::format_error("the format specification of a Real is invalid at \"" +
                            std::string(remaining_text) + "\"; expected " + expected_syntax);
  }

  static constexpr char pop_character(std::string_view& text) {
    const char character = text[0];
    text.remove_prefix(1);
    return character;
  }

  static constexpr bool skip_character(std::string_view& text, char expected) {
    return text.starts_with(expected) && pop_character(text) == expected;
  }

  /// Consumes an integer or a nested argument into `count`. Returns false if there is neither.
  static constexpr bool parse_count(std::string_view& text, std::format_parse_context& context,
                                    Count& count) {
    const bool is_nested = skip_character(text, '{');
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool has_digits = error == std::errc();
    if (has_digits) text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    if (is_nested) {
      if (!skip_character(text, '}')) throw_syntax_error(text, "'}' after a nested argument");
      if (has_digits) context.check_arg_id(value);
      count = {has_digits ? value : context.next_arg_id(), true};
    } else if (has_digits) {
      count = {value, false};
    }
    return is_nested || has_digits;
  }

  template <class Context>
  static std::size_t resolve_count(const Count& count, Context& context) {
    if (!count.is_argument_index) return count.value;
    const auto convert_argument = [&]<class T>(const T& argument) -> std::size_t {
      std::string description = "not an integer";
      if constexpr (std::integral<T>) {
        if (argument >= T{0}) return static_cast<std::size_t>(argument);
        description = std::to_string(static_cast<long long>(argument));
      }
      throw std::format_error("format argument " + std::to_string(count.value) + " is " +
                              description +
                              "; expected a non-negative integer as a Real's width or precision");
    };
    return std::visit_format_arg(convert_argument, context.arg(count.value));
  }

  char fill_ = ' ';
  char alignment_ = '>';
  Count width_;
  Count precision_{20};
  bool is_fixed_ = false;
};
