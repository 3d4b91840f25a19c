// Reads a payoff matrix from a CSV document, with optional labels and an optional title.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/normal_form_game.hpp"
#include "matrix_layout.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

/// Removes the comment rows of `document`, and returns the notes of drop_comments. A row such as
/// "# 1,3,0" is retained as data if the rows have labels, it does not end in a label, and it has
/// the cell count of the last non-comment row (if that row ends in a number).
std::vector<std::string> drop_matrix_comments(CsvDocument& document,
                                              std::optional<LabelledAxes> labelled_axes) {
  const std::vector<CsvRow>& rows = document.rows();
  const auto last_row = std::ranges::find_if_not(rows.rbegin(), rows.rend(), has_comment_prefix);
  const bool has_reference_row = last_row != rows.rend() && !is_label(last_row->cells.back());
  const size_t cell_count = has_reference_row ? last_row->cells.size() : 0;
  bool has_row_labels = labelled_axes == LabelledAxes::rows || labelled_axes == LabelledAxes::both;
  if (!labelled_axes) {
    has_row_labels =
        !has_reference_row || is_label(last_row->cells[0]) ||
        std::ranges::any_of(rows, [](const CsvRow& row) { return row.cells[0].empty(); });
  }
  return document.drop_comments([&](const CsvRow& row) {
    return has_row_labels && row.cells.size() > 1 && !is_label(row.cells.back()) &&
           (!has_reference_row || row.cells.size() == cell_count);
  });
}

/// Rejects cells that are ambiguous if commas or spaces separate cells: "3,1" could be two payoffs,
/// and "000" could be the last digit group of 1,000 or 1 000.
void require_single_payoff(const CsvDocument& document, std::string_view cell) {
  if (document.separator() != ',' && document.separator() != ' ') return;
  if (cell.contains(',') && is_numeric(cell)) {
    throw InputError(quote_text(cell) +
                     " could be a pair of payoffs or one number; expected only the row player's "
                     "payoff, or the option --decimal comma or --decimal point");
  }
  if (cell.size() >= 3 && cell[0] == '0' && cell.find_first_not_of("0123456789") >= 3) {
    throw InputError(quote_text(cell) +
                     " could be a digit group of a number that was split at its thousands "
                     "separator; expected numbers without that separator, or --decimal point");
  }
}

/// Throws InputError if there are at least two distinct payoff cells, and all have the form "a,b"
/// with the same sum a + b. That indicates constant-sum payoff pairs rather than decimal commas.
void require_no_payoff_pairs(const MatrixLayout& layout) {
  std::set<std::string_view> distinct_cells;
  std::set<Integer> pair_sums;
  for (const CsvRow& row : layout.body) {
    for (const std::string& cell : std::span(row.cells).subspan(layout.first_column)) {
      const std::vector<std::string_view> parts = split_text(cell, ',');
      if (parts.size() != 2 || cell.find_first_not_of("0123456789,") != std::string::npos) return;
      distinct_cells.insert(cell);
      pair_sums.insert((parse_real(parts[0]) + parse_real(parts[1])).to_fraction().numerator);
    }
  }
  if (distinct_cells.size() < 2 || pair_sums.size() > 1) return;
  throw InputError(
      fmt::format("{} and the other cells could be pairs of payoffs with the constant sum {}; "
                  "expected only the row player's payoffs, or --decimal comma",
                  quote_text(*distinct_cells.begin()), pair_sums.begin()->to_string()));
}

}  // namespace

Game read_csv_matrix(CsvDocument& document, const ReadOptions& options) {
  std::vector<std::string> notes = drop_matrix_comments(document, options.labels);
  const MatrixLayout layout(document.rows(), options.labels);
  const CsvNumberParser number_parser(document, options.decimal_mark);
  Matrix<Fraction> payoffs(layout.body.size(), layout.column_count(), [&](size_t a, size_t b) {
    const CsvRow& row = layout.body[a];
    const std::string& cell = row.cells[layout.first_column + b];
    const auto format_location = [&] {
      const bool may_be_label =
          !options.labels && !is_numeric(cell) && !layout.has_row_labels && b == 0;
      return fmt::format("row {}, column {}{}", row.number, layout.first_column + b + 1,
                         may_be_label ? " (if that column holds labels, pass --labels)" : "");
    };
    return with_error_context(format_location, [&] {
      if (!options.decimal_mark) require_single_payoff(document, cell);
      return number_parser.parse_cell(cell).value;
    });
  });
  if (!options.decimal_mark) require_no_payoff_pairs(layout);
  PerPlayer<ActionDetails> details{{layout.get_row_labels(), {}}, {layout.get_column_labels(), {}}};
  require_unambiguous_layout(layout, payoffs, details, options.labels.has_value());
  return make_normal_form_game(std::move(payoffs), std::move(details), {.notes = std::move(notes)},
                               options);
}

}  // namespace nashcert
