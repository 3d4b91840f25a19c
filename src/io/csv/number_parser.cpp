// Distinguishes numeric cells from labels, and decimal marks from thousands separators.

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/io/csv.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// Returns true if `mark` occurs exactly at the thousands positions, as in 1,234 and 1.234.567.
bool has_thousands_grouping(std::string_view number_text, char mark) {
  if (number_text.ends_with('%'))
    number_text = trim_whitespace(number_text.substr(0, number_text.size() - 1));
  number_text.remove_prefix(
      std::min(number_text.find_first_of(decimal_digits), number_text.size()));
  const std::size_t mark_offset = number_text.find(mark);
  if (mark_offset < 1 || mark_offset > 3 || number_text[0] == '0' ||
      (number_text.size() - mark_offset) % 4 != 0)
    return false;
  for (std::size_t i = 0; i < number_text.size(); ++i) {
    const bool is_digit = decimal_digits.contains(number_text[i]);
    if (i >= mark_offset && (i - mark_offset) % 4 == 0 ? number_text[i] != mark : !is_digit)
      return false;
  }
  return true;
}

/// Describes how the numeric cells of a document use one mark: a point or a comma.
struct MarkUsage {
  bool is_used = false;
  bool is_certainly_decimal = false;
  bool has_trailing_zero = false;
  bool has_number_without_mark = false;

  MarkUsage(const CsvDocument& document, char mark) {
    for (const CsvRow& row : document.rows()) {
      for (const std::string& cell : row.cells) {
        if (!is_numeric(cell)) continue;
        const bool has_mark = cell.contains(mark);
        is_used |= has_mark;
        has_number_without_mark |= !has_mark;
        is_certainly_decimal |= has_mark && !has_thousands_grouping(cell, mark);
        has_trailing_zero |= has_mark && cell.back() == '0';
      }
    }
  }

  /// Returns true if the mark could be a thousands separator in every cell that has it, and either
  /// it is not the default decimal mark or the document has numbers such as both 1.000 and 500.
  /// The latter mix is implausible for decimals, which have a fixed length or no trailing zeros.
  bool is_ambiguous(bool is_default_mark) const {
    return !is_certainly_decimal &&
           (!is_default_mark || (has_trailing_zero && has_number_without_mark));
  }
};

std::string remove_thousands_separators(std::string text, char decimal_mark) {
  const char thousands_separator = decimal_mark == '.' ? ',' : '.';
  if (!text.contains(thousands_separator)) return text;
  const std::size_t integer_part_length = std::min(text.find(decimal_mark), text.size());
  if (!has_thousands_grouping(text.substr(0, integer_part_length), thousands_separator) ||
      text.rfind(thousands_separator) > integer_part_length) {
    throw InputError(fmt::format(
        "{} is not a number with the decimal mark \"{}\"; expected \"{}\" only between groups of "
        "three digits in the integer part",
        quote_text(text), decimal_mark, thousands_separator));
  }
  std::erase(text, thousands_separator);
  return text;
}

}  // namespace

CsvNumberParser::CsvNumberParser(const CsvDocument& document, std::optional<char> decimal_mark)
    : decimal_mark_(decimal_mark) {
  const MarkUsage point_usage(document, '.');
  const bool has_semicolons = document.separator() == ';';
  has_point_ = point_usage.is_used;
  if (document.separator() != ',' && point_usage.is_ambiguous(!has_semicolons))
    ambiguous_marks_ += '.';
  if (MarkUsage(document, ',').is_ambiguous(has_semicolons)) ambiguous_marks_ += ',';
}

Literal CsvNumberParser::parse_cell(std::string_view cell) const {
  if (cell.empty()) throw InputError("the cell is empty; expected a number");
  if (cell.size() > 1 && cell.ends_with('%') && std::ranges::count(cell, '%') == 1) {
    Literal percentage = parse_cell(trim_whitespace(cell.substr(0, cell.size() - 1)));
    percentage.value.denominator *= 100;
    return percentage;
  }
  std::string text(cell);
  constexpr std::string_view minus_sign = "\u2212";
  if (text.starts_with(minus_sign)) text.replace(0, minus_sign.size(), "-");
  if (decimal_mark_) {
    text = remove_thousands_separators(std::move(text), *decimal_mark_);
  } else if (is_numeric(text) && (text.find_first_of(ambiguous_marks_) != std::string::npos ||
                                  (has_point_ && text.contains(',')))) {
    throw InputError(
        fmt::format("the {} in {} could mark decimals or thousands; specify the file's decimal "
                    "mark with --decimal point or --decimal comma",
                    text.contains(',') ? "comma" : "point", quote_text(cell)));
  }
  if (std::ranges::count(text, ',') == 1 && is_numeric(text)) text[text.find(',')] = '.';
  return parse_literal(text);
}

bool is_numeric(std::string_view cell) {
  return cell.find_first_of(decimal_digits) != std::string_view::npos &&
         cell.find_first_not_of("0123456789+-.,/eE% ") == std::string_view::npos &&
         cell[0] != 'e' && cell[0] != 'E';
}

bool is_label(std::string_view cell) {
  const std::string lower_case_text = to_lower_case(cell.substr(cell.starts_with('-') ? 1 : 0));
  if (cell.empty() || is_numeric(cell) || lower_case_text == "nan" || lower_case_text == "inf" ||
      lower_case_text == "na" || lower_case_text == "#n/a")
    return false;
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_non_ascii = [](char c) { return static_cast<unsigned char>(c) >= 0x80; };
  // A cell of digits and symbols, such as a currency sign or U+2212, is a malformed number and not
  // a label. The UTF-8 encodings of those symbols start with the byte 0xE2 or 0xC2.
  const bool starts_with_symbol = cell.starts_with("\xE2") || cell.starts_with("\xC2");
  const bool has_digit = cell.find_first_of(decimal_digits) != std::string_view::npos;
  return cell.starts_with('\'') || std::ranges::any_of(lower_case_text, is_letter) || !has_digit ||
         (is_non_ascii(cell[0]) && !starts_with_symbol);
}

}  // namespace nashcert
