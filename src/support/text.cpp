#include "nashcert/support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

namespace nashcert {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

/// Returns the first code point of the non-empty `text` and its length in bytes, or U+FFFD and 1 if
/// `text` does not start with a valid UTF-8 sequence.
std::pair<char32_t, std::size_t> decode_first_character(std::string_view text) {
  const auto lead_byte = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead_byte));
  if (length == 0) return {lead_byte, 1};
  if (lead_byte < 0xC2 || lead_byte > 0xF4 || length > text.size())
    return {replacement_character, 1};
  char32_t code_point = lead_byte & (0xFFU >> (length + 1));
  for (const char byte : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80U) return {replacement_character, 1};
    code_point = (code_point << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  // Overlong forms and surrogates are not UTF-8.
  constexpr std::array<char32_t, 5> min_code_point{0, 0, 0x80, 0x800, 0x10000};
  if (code_point < min_code_point.at(length) || (code_point >= 0xD800 && code_point < 0xE000) ||
      code_point > 0x10FFFF)
    return {replacement_character, 1};
  return {code_point, length};
}

/// Returns true for C0 and C1 controls, bidirectional formatting characters, and U+FFFD to
/// U+FFFF, which mark invalid input or are forbidden in XML.
bool is_control(char32_t code_point) {
  return code_point < 0x20 || (code_point >= 0x7F && code_point < 0xA0) ||
         (code_point >= 0x202A && code_point <= 0x202E) ||
         (code_point >= 0x2066 && code_point <= 0x2069) ||
         (code_point >= replacement_character && code_point <= 0xFFFF);
}

std::string format_unicode_escape(char32_t code_point) {
  return fmt::format("\\u{:04x}", static_cast<unsigned>(code_point));
}

}  // namespace

std::string escape_text(std::string_view text, std::string_view special_characters,
                        std::string (*escape_character)(char32_t)) {
  std::string result;
  while (!text.empty()) {
    const auto [code_point, length] = decode_first_character(text);
    if (is_control(code_point) || std::ranges::contains(special_characters, text[0])) {
      result += escape_character(code_point);
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return result;
}

std::string escape_controls(std::string_view text) {
  return escape_text(text, "", format_unicode_escape);
}

std::string escape_markup(std::string_view text) {
  return escape_text(text, "<>&\"'", [](char32_t code_point) {
    return is_control(code_point) && code_point != '\n'
               ? format_unicode_escape(code_point)
               : fmt::format("&#{};", static_cast<unsigned>(code_point));
  });
}

std::string quote_shell_argument(std::string_view text) {
  constexpr std::string_view safe_characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
  if (!text.empty() && text.find_first_not_of(safe_characters) == std::string_view::npos)
    return std::string(text);
  std::string quoted_argument = "'";
  for (const char character : text)
    quoted_argument += character == '\'' ? std::string("'\\''") : std::string(1, character);
  return quoted_argument + "'";
}

std::string_view trim_whitespace(std::string_view text) {
  for (std::size_t previous_size = 0; previous_size != text.size();) {
    previous_size = text.size();
    for (const std::string_view whitespace : {" ", "\t", "\r", "\n", "\xC2\xA0"}) {
      while (text.starts_with(whitespace)) text.remove_prefix(whitespace.size());
      while (text.ends_with(whitespace)) text.remove_suffix(whitespace.size());
    }
  }
  return text;
}

std::vector<std::string_view> split_text(std::string_view text, char separator) {
  std::vector<std::string_view> tokens;
  for (const auto field : std::views::split(text, separator)) {
    const std::string_view token = trim_whitespace(std::string_view(field));
    if (!token.empty()) tokens.push_back(token);
  }
  return tokens;
}

std::string to_lower_case(std::string_view text) {
  std::string result(text);
  for (char& character : result) {
    if (character >= 'A' && character <= 'Z') character += 'a' - 'A';
  }
  return result;
}

std::string format_count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string_view> wrap_text(std::string_view text, std::size_t width) {
  std::vector<std::string_view> lines;
  while (text.size() > width) {
    std::size_t break_index = text.rfind(' ', width);
    if (break_index == std::string_view::npos) break_index = text.find(' ');
    if (break_index == std::string_view::npos) break;
    lines.push_back(text.substr(0, break_index));
    text.remove_prefix(break_index + 1);
  }
  lines.push_back(text);
  return lines;
}

}  // namespace nashcert
