/// @file
/// String escaping, trimming and splitting.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nashcert {

/// Escapes the control characters and selected ASCII characters of UTF-8 text.
/// @param text The input. A byte that is not valid UTF-8 is escaped as U+FFFD.
/// @param special_characters The ASCII characters to escape in addition to control characters.
/// @param escape_character Returns the replacement for a code point.
/// @return The escaped text.
std::string escape_text(std::string_view text, std::string_view special_characters,
                        std::string (*escape_character)(char32_t));

/// Escapes text for output to a terminal.
/// @param text The UTF-8 input.
/// @return The text with each control character replaced by its hexadecimal Unicode escape.
std::string escape_controls(std::string_view text);

/// Escapes text for HTML or XML content and attribute values.
/// @param text The UTF-8 input.
/// @return The text with markup characters and control characters escaped.
std::string escape_markup(std::string_view text);

/// Quotes one argument of a POSIX shell command.
/// @param text The argument.
/// @return The text in single quotes, or unchanged if it needs no quoting.
std::string quote_shell_argument(std::string_view text);

/// Removes leading and trailing spaces, tabs, line breaks and no-break spaces.
/// @param text The UTF-8 input.
/// @return A view into `text`.
std::string_view trim_whitespace(std::string_view text);

/// Splits text into trimmed tokens.
/// @param text The input.
/// @param separator The character between tokens.
/// @return The non-empty tokens, as views into `text`.
std::vector<std::string_view> split_text(std::string_view text, char separator);

/// Converts ASCII letters to lower case.
/// @param text The input. Bytes other than A to Z are unchanged.
/// @return The converted copy.
std::string to_lower_case(std::string_view text);

/// Formats a count and a noun, as in "1 state" or "3 states".
/// @param count The number of items.
/// @param noun The singular noun, whose plural is formed by appending "s".
/// @return The formatted phrase.
std::string format_count(std::size_t count, std::string_view noun);

/// Breaks text into lines at spaces.
/// @param text The input, without line breaks.
/// @param width The maximum length of a line in bytes. A longer word gets a line of its own.
/// @return At least one line. The lines are views into `text`.
std::vector<std::string_view> wrap_text(std::string_view text, std::size_t width);

}  // namespace nashcert
