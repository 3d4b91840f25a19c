// Implements the rules in docs/formats.md that reject an ambiguous payoff matrix. Each rule takes a
// MatrixLines view, and is applied once to the rows and once to the columns.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "matrix_layout.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

/// A view of the payoff matrix as a sequence of rows, or of columns.
struct MatrixLines {
  const Matrix<Fraction>& payoffs;
  bool are_rows;
  size_t line_count = are_rows ? payoffs.row_count() : payoffs.column_count();
  size_t length = are_rows ? payoffs.column_count() : payoffs.row_count();

  Real at(size_t line_index, size_t i) const {
    return Real(are_rows ? payoffs(line_index, i) : payoffs(i, line_index));
  }
};

/// Returns true if `predicate` holds for each index below `index_count`.
bool all_indices_satisfy(size_t index_count, const auto& predicate) {
  return std::ranges::all_of(std::views::iota(0UZ, index_count), predicate);
}

bool contains_keyword(const std::string& label, std::string_view keywords) {
  std::string text = to_lower_case(label);
  std::ranges::replace_if(text, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  const std::vector<std::string_view> label_tokens = split_text(text, ' ');
  return std::ranges::find_first_of(label_tokens, split_text(keywords, ' ')) != label_tokens.end();
}

/// Returns true if line 0 is an increasing arithmetic progression that is probably an index or a
/// range of years. Returns false if every line has the same step, or if the matrix is square and
/// either |A| is symmetric or line 1 is a cyclic shift of line 0, since payoffs have such patterns.
bool has_leading_index_line(const MatrixLines& lines, bool has_other_labels) {
  const size_t n = lines.length;
  if (n < 2 || lines.line_count < (n > 2 ? 2U : 3U)) return false;
  const Real first_entry = lines.at(0, 0);
  const Real step = lines.at(0, 1) - first_entry;
  const auto is_progression = [&](size_t line_index) {
    return all_indices_satisfy(n, [&](size_t i) {
      return surely_equal(lines.at(line_index, i), lines.at(line_index, 0) + i * step);
    });
  };
  if (!surely_less(0, step) || !is_progression(0) ||
      all_indices_satisfy(lines.line_count, is_progression))
    return false;
  const auto is_symmetric_in_magnitude = [&](size_t k) {
    return surely_equal(abs(lines.at(k / n, k % n)), abs(lines.at(k % n, k / n)));
  };
  const auto is_cyclic = [&](size_t i) {
    return surely_equal(lines.at(1, (i + 1) % n), lines.at(0, i));
  };
  if (lines.line_count == n &&
      (all_indices_satisfy(n * n, is_symmetric_in_magnitude) || all_indices_satisfy(n, is_cyclic)))
    return false;
  const bool has_unit_step = surely_equal(step, 1) && surely_at_most(0, first_entry);
  const bool starts_at_origin = first_entry.is_zero() || surely_equal(first_entry, step);
  if (has_other_labels)
    return n > 2 ? has_unit_step || starts_at_origin : has_unit_step && starts_at_origin;
  constexpr int earliest_year = 1900;
  return has_unit_step &&
         (n > 3 || (n == 3 && first_entry.is_zero()) || surely_at_most(earliest_year, first_entry));
}

/// Returns true if labels[0] contains a backslash or a keyword such as "player", as the top-left
/// cell of a table does, and labels[1] exists and contains neither.
bool has_leading_corner_label(const std::vector<std::string>& labels) {
  const auto is_corner_label = [](const std::string& label) {
    return label.contains('\\') ||
           contains_keyword(label,
                            "unnamed index row rows player action actions strategy payoff payoffs");
  };
  return labels.size() > 1 && is_corner_label(labels[0]) && !is_corner_label(labels[1]);
}

void require_no_summary_line(const MatrixLines& lines, const std::vector<std::string>& labels,
                             bool has_explicit_labels) {
  if (labels.size() < 2) return;
  const size_t last_index = lines.line_count - 1;
  const auto is_summary = [&](const auto& compute_statistic, const Real& tolerance) {
    return last_index > 1 && all_indices_satisfy(lines.length, [&](size_t i) {
             const Vector other_entries =
                 tabulate(last_index, [&](size_t line_index) { return lines.at(line_index, i); });
             return surely_at_most(abs(compute_statistic(other_entries) - lines.at(last_index, i)),
                                   tolerance);
           });
  };
  const auto is_total_label = [](const std::string& label) {
    return contains_keyword(label, "total totals sum");
  };
  const std::string& last_label = labels[last_index];
  const auto is_shorter_than_last_label = [&](size_t i) {
    return labels[i].size() < last_label.size();
  };
  const bool has_statistic_label =
      (!last_label.contains(' ') || contains_keyword(last_label, "row column col")) &&
      contains_keyword(
          last_label, "all mean average avg min minimum minima max maximum maxima maximin minimax");
  const bool is_sum = is_summary(sum, 0);
  // The tolerance for the mean is 0.01, because spreadsheet programs export it rounded.
  const bool is_certain_summary = (is_total_label(last_label) || has_statistic_label) &&
                                  (is_sum || is_summary(min_of, 0) || is_summary(max_of, 0) ||
                                   is_summary(mean, negative_power_of_ten(2)));
  const auto total_label = std::ranges::find_if(labels, is_total_label);
  const bool is_likely_summary =
      total_label != labels.end() ||
      (is_sum && lines.length > 1 && all_indices_satisfy(last_index, is_shorter_than_last_label));
  if (!is_certain_summary && (has_explicit_labels || !is_likely_summary)) return;
  throw InputError(fmt::format(
      "the {0} {1} appears to be a total or another statistic of the other {0}s; expected only "
      "actions. Delete it, or if it is an action, {2}",
      lines.are_rows ? "row" : "column",
      quote_text(is_certain_summary || total_label == labels.end() ? last_label : *total_label),
      is_certain_summary ? "rename it and pass --labels"
                         : "specify the labelled axes with --labels"));
}

}  // namespace

void require_unambiguous_layout(const MatrixLayout& layout, const Matrix<Fraction>& payoffs,
                                const PerPlayer<ActionDetails>& details, bool has_explicit_labels) {
  for (const bool are_rows : {true, false}) {
    // If `are_rows` is true, tests whether the last row is a summary and whether the first row
    // contains column labels. Otherwise tests the last and first columns in the same way.
    const std::vector<std::string>& axis_labels = (are_rows ? details.max : details.min).labels;
    require_no_summary_line({payoffs, are_rows}, axis_labels, has_explicit_labels);
    if (has_explicit_labels || !(are_rows ? details.min : details.max).labels.empty()) continue;
    if (!has_leading_corner_label(axis_labels) &&
        !has_leading_index_line({payoffs, are_rows}, !axis_labels.empty()))
      continue;
    const char* axis_name = are_rows ? "rows" : "columns";
    const char* other_axis_name = are_rows ? "columns" : "rows";
    throw InputError(fmt::format(
        "{} {} could be labels or payoffs, so the layout is ambiguous; expected --labels {} if it "
        "contains labels, or --labels {} if it contains payoffs",
        are_rows ? "row" : "column", are_rows ? layout.body[0].number : layout.first_column + 1,
        axis_labels.empty() ? other_axis_name : "both", axis_labels.empty() ? "none" : axis_name));
  }
}

}  // namespace nashcert
