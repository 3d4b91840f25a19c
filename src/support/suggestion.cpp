#include "nashcert/support/suggestion.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

constexpr std::size_t max_misspelt_name_length = 64;
constexpr std::size_t infinite_distance = std::numeric_limits<std::size_t>::max();

std::string normalise_spelling(std::string_view name) {
  std::string result = to_lower_case(name);
  std::ranges::replace(result, '_', '-');
  return result;
}

/// Returns the optimal string alignment distance between `name` and `known_name`, or
/// infinite_distance if it exceeds a third of the longer length. `name` must have at most
/// max_misspelt_name_length bytes.
std::size_t compute_edit_distance(std::string_view name, std::string_view known_name) {
  const std::size_t longer_length = std::max(name.size(), known_name.size());
  const std::size_t max_distance = longer_length / 3;
  if (longer_length - std::min(name.size(), known_name.size()) > max_distance)
    return infinite_distance;
  // rows[i % 3][j] is the distance between the first i bytes of known_name and the first j of name.
  std::array<std::array<std::size_t, max_misspelt_name_length + 1>, 3> rows{};
  for (std::size_t i = 0; i <= known_name.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& previous_row = rows[(i + 2) % 3];
    for (std::size_t j = 0; j <= name.size(); ++j) {
      if (i == 0 || j == 0) {
        row[j] = i + j;
        continue;
      }
      const std::size_t substitution_cost = known_name[i - 1] == name[j - 1] ? 0 : 1;
      row[j] =
          std::min({previous_row[j] + 1, row[j - 1] + 1, previous_row[j - 1] + substitution_cost});
      if (i > 1 && j > 1 && known_name[i - 1] == name[j - 2] && known_name[i - 2] == name[j - 1])
        row[j] = std::min(row[j], rows[(i + 1) % 3][j - 2] + 1);
    }
  }
  const std::size_t distance = rows[known_name.size() % 3][name.size()];
  return distance <= max_distance ? distance : infinite_distance;
}

}  // namespace

std::optional<std::string_view> find_nearest_name(
    std::string_view name, const std::vector<std::string_view>& known_names) {
  if (name.size() > max_misspelt_name_length) return std::nullopt;
  const std::string spelling = normalise_spelling(name);
  std::optional<std::string_view> nearest_name;
  std::size_t min_distance = infinite_distance;
  for (const std::string_view known_name : known_names) {
    const std::string known_spelling = normalise_spelling(known_name);
    std::size_t distance = compute_edit_distance(spelling, known_spelling);
    if (const std::size_t slash_index = known_name.find('/'); slash_index != std::string::npos) {
      distance = std::min(distance,
                          compute_edit_distance(spelling, known_spelling.substr(slash_index + 1)));
    }
    const bool is_first_prefix_match =
        !nearest_name && spelling.size() >= 3 && known_spelling.starts_with(spelling);
    if (distance >= min_distance && !is_first_prefix_match) continue;
    min_distance = distance;
    nearest_name = known_name;
  }
  return nearest_name;
}

std::string quote_unknown_name(std::string_view name,
                               const std::vector<std::string_view>& known_names) {
  const std::optional<std::string_view> nearest_name = find_nearest_name(name, known_names);
  if (!nearest_name || nearest_name == name) return quote_text(name);
  return quote_text(name) + " (did you mean " + quote_text(*nearest_name) + "?)";
}

}  // namespace nashcert
