#include "nashcert/oracle/discrepancy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "nashcert/equilibrium/policy_values.hpp"
#include "nashcert/number/format.hpp"

namespace nashcert {
namespace {

/// Returns the indices of the largest `errors`, at most Discrepancy::max_listed_entries of them, in
/// decreasing order of error. Ties are ordered by index.
std::vector<size_t> find_largest_errors(const Vector& errors) {
  std::vector<std::pair<double, size_t>> keys =
      tabulate(errors.size(), [&](size_t i) { return std::pair(-errors[i].estimate(), i); });
  const size_t count = std::min(keys.size(), Discrepancy::max_listed_entries);
  std::ranges::partial_sort(keys, keys.begin() + static_cast<std::ptrdiff_t>(count));
  return tabulate(count, [&](size_t i) { return keys[i].second; });
}

}  // namespace

Real ComparedEntry::compute_difference() const {
  return subtract_extended(Vector(1, received), Vector(1, expected))[0];
}

void Discrepancy::select_entries(
    const Vector& row_errors, const std::function<std::pair<RealSpan, RealSpan>(size_t)>& get_rows,
    size_t first_row) {
  entry_count = 0;
  for (size_t row = 0; row < row_errors.size(); ++row) entry_count += get_rows(row).first.size();
  // The n largest entries lie in the n rows with the largest errors.
  std::vector<size_t> rows = find_largest_errors(row_errors);
  std::ranges::sort(rows);
  entries.clear();
  for (const size_t row : rows) {
    const auto [expected_row, received_row] = get_rows(row);
    for (size_t i = 0; i < expected_row.size(); ++i)
      entries.push_back({first_row + row, i, expected_row[i], received_row[i]});
  }
  if (entry_count <= max_listed_entries) return;
  const Vector errors = map_elements(
      entries, [](const ComparedEntry& entry) { return abs(entry.compute_difference()); });
  entries = map_elements(find_largest_errors(errors), [&](size_t i) { return entries[i]; });
}

Discrepancy compute_max_difference(Quantity quantity, const Table& actual_table,
                                   const Table& expected_table) {
  const Vector errors = parallel_tabulate(expected_table.size(), 512, [&](size_t s) {
    return max_of(map_elements(subtract_extended(actual_table.at(s), expected_table[s]),
                               [](const Real& x) { return abs(x); }));
  });
  Discrepancy discrepancy{quantity, max_of(errors), argmax(errors)};
  discrepancy.select_entries(errors, [&](size_t row) {
    return std::pair(RealSpan(expected_table[row]), RealSpan(actual_table[row]));
  });
  return discrepancy;
}

Real compute_max_error(const std::vector<Discrepancy>& discrepancies) {
  Real max_error;
  for (const Discrepancy& discrepancy : discrepancies)
    max_error = max(max_error, discrepancy.error);
  return max_error;
}

std::string format_plain_decimal(const Real& x, int digit_count) {
  std::string text = format_certified_digits(x, digit_count);
  if (text.contains('/')) {
    return fmt::format("{:.{}g}", to_nearest_double(x),
                       std::min(digit_count, std::numeric_limits<double>::digits10));
  }
  if (!text.contains('.') || text.starts_with('[')) return text;
  const size_t mantissa_end = std::min(text.find('e'), text.size());
  const size_t last_kept = text.find_last_not_of('0', mantissa_end - 1);
  const size_t erase_begin = text[last_kept] == '.' ? last_kept : last_kept + 1;
  return text.erase(erase_begin, mantissa_end - erase_begin);
}

}  // namespace nashcert
