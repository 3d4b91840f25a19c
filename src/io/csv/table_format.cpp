#include "table_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

bool has_escape_prefix(std::string_view text) {
  const auto is_hex_digit = [](char c) {
    return std::isxdigit(static_cast<unsigned char>(c)) != 0;
  };
  return text.size() >= 3 && text[0] == '%' && is_hex_digit(text[1]) && is_hex_digit(text[2]);
}

}  // namespace

std::string escape_table_label(std::string_view name, bool is_state) {
  const std::string_view trimmed_name = trim_whitespace(name);
  const size_t trimmed_offset =
      trimmed_name.empty() ? name.size() : static_cast<size_t>(trimmed_name.data() - name.data());
  const std::string_view reserved_characters = is_state ? ",:\"{}" : "";
  std::string text;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool is_escaped = i < trimmed_offset || i >= trimmed_offset + trimmed_name.size() ||
                            name[i] == '\0' || reserved_characters.contains(name[i]) ||
                            has_escape_prefix(name.substr(i)) ||
                            (i == 0 && is_state && to_lower_case(name) == "delta");
    text += is_escaped ? fmt::format("%{:02X}", static_cast<unsigned char>(name[i]))
                       : std::string(1, name[i]);
  }
  return escape_formula(text);
}

std::string unescape_table_label(std::string_view text) {
  std::string name;
  while (!text.empty()) {
    const bool is_escape = has_escape_prefix(text);
    name += is_escape ? static_cast<char>(std::stoi(std::string(text.substr(1, 2)), nullptr, 16))
                      : text[0];
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return name;
}

bool may_be_rounding_error(std::span<const Outcome> outcomes, const Real& missing_mass) {
  if (outcomes.size() < 2) return false;
  const auto has_seven_decimals = [](const Outcome& outcome) {
    return outcome.probability.value.denominator >= Integer::power_of_ten(7);
  };
  const auto is_decimal = [](const Outcome& outcome) { return outcome.probability.is_decimal; };
  // Decimals with 7 or more places may come from float32 arithmetic, whose last digits are inexact.
  return is_decimal_rounding_error(outcomes, missing_mass) ||
         (surely_at_most(missing_mass, negative_power_of_ten(6)) &&
          std::ranges::any_of(outcomes, has_seven_decimals) &&
          std::ranges::all_of(outcomes, is_decimal));
}

}  // namespace nashcert
