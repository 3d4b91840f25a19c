#include "matrix_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/support/error.hpp"

namespace nashcert {
namespace {

size_t find_first_nonempty_cell(const CsvRow& row) {
  return static_cast<size_t>(std::ranges::find_if_not(row.cells, &std::string::empty) -
                             row.cells.begin());
}

bool has_only_labels(const CsvRow& row) {
  return std::ranges::all_of(
      row.cells, [](const std::string& cell) { return cell.empty() || is_label(cell); });
}

/// Returns true if rows[0] is a title that contains a number, such as "Payoffs, 2027". An empty row
/// must follow it, and rows[1] must either start with a non-label or consist only of labels.
bool has_numbered_title(std::span<const CsvRow> rows) {
  return rows.size() > 1 && is_label(rows[0].cells[0]) && rows[0].number + 1 < rows[1].number &&
         (!is_label(rows[1].cells[0]) || has_only_labels(rows[1])) && !has_only_labels(rows[0]);
}

/// Throws InputError if `header` may be a data row whose payoffs are all missing or non-numeric:
/// it has a row label, and `previous_row` is adjacent and has the cell count of `first_data_row`.
void require_unique_header(const CsvRow& previous_row, const CsvRow& header,
                           const CsvRow& first_data_row) {
  const size_t corner_index = find_first_nonempty_cell(first_data_row);
  const bool is_header = previous_row.cells.size() == first_data_row.cells.size() &&
                         previous_row.cells.size() > corner_index + 2 &&
                         !previous_row.cell(corner_index + 1).empty() &&
                         previous_row.number + 1 == header.number;
  if (!is_header || header.cell(corner_index).empty()) return;
  throw InputError(
      fmt::format("row {} has no payoffs, but it has the label {} and follows the header in row "
                  "{}; expected a number for each column. Add the payoffs, or delete one of the "
                  "two rows",
                  header.number, quote_text(header.cell(corner_index)), previous_row.number));
}

}  // namespace

MatrixLayout::MatrixLayout(std::span<const CsvRow> rows,
                           std::optional<LabelledAxes> labelled_axes) {
  if (has_numbered_title(rows)) rows = rows.subspan(1);
  const auto body_begin = std::ranges::find_if_not(rows, has_only_labels);
  if (body_begin == rows.end()) {
    throw InputError(fmt::format(
        "the file has no row of numbers among its {} rows; expected a payoff matrix or a table "
        "header",
        rows.size()));
  }
  body = {body_begin, rows.end()};
  for (const CsvRow& row : body)
    first_column = std::min(first_column, find_first_nonempty_cell(row));
  if (body_begin != rows.begin()) header = &*(body_begin - 1);

  const bool expects_row_labels =
      labelled_axes == LabelledAxes::rows || labelled_axes == LabelledAxes::both;
  const bool expects_column_labels =
      labelled_axes == LabelledAxes::columns || labelled_axes == LabelledAxes::both;
  const size_t payoff_column_count =
      body.back().cells.size() - first_column - (expects_row_labels ? 1 : 0);
  const bool has_text_header =
      header != nullptr &&
      header->cells.size() - find_first_nonempty_cell(*header) >= payoff_column_count;
  if (labelled_axes && !expects_column_labels && has_text_header && payoff_column_count > 1) {
    throw InputError(fmt::format(
        "row {} has column labels, but --labels is {}; expected --labels columns or --labels both",
        header->number, expects_row_labels ? "rows" : "none"));
  }
  if (header != nullptr && header != rows.data())
    require_unique_header(*(header - 1), *header, body[0]);
  if (labelled_axes ? expects_column_labels && !has_text_header : has_numbered_header()) {
    if (body.size() == 1) {
      throw InputError(fmt::format(
          "the file has no payoffs below the column labels in row {}; expected at least one row",
          body[0].number));
    }
    header = body.data();
    body = body.subspan(1);
  }

  const bool has_empty_corner = header != nullptr && header->cell(first_column).empty() &&
                                header->cells.size() == body[0].cells.size();
  const auto has_leading_label = [&](const CsvRow& row) {
    return is_label(row.cell(first_column));
  };
  has_row_labels = labelled_axes ? expects_row_labels
                                 : has_empty_corner || std::ranges::all_of(body, has_leading_label);
  if (has_row_labels) ++first_column;
  for (const CsvRow& row : body) {
    if (row.cells.size() == body[0].cells.size()) continue;
    throw InputError(fmt::format("row {} has {} cells, but row {} has {}; expected equal counts",
                                 row.number, row.cells.size(), body[0].number,
                                 body[0].cells.size()));
  }
  if (first_column >= body[0].cells.size()) {
    throw InputError(
        fmt::format("the file has no payoffs to the right of the row labels in column {}; "
                    "expected at least one column of numbers",
                    first_column));
  }
}

/// Returns true if body[0] is a row of numeric column labels, as pandas writes it: only that row
/// has an empty first cell, and either its cells increase or body[1] starts with a text label.
bool MatrixLayout::has_numbered_header() const {
  const auto has_first_cell = [&](const CsvRow& row) { return !row.cell(first_column).empty(); };
  if (body.size() < 2 || has_first_cell(body[0]) ||
      !std::ranges::all_of(body.subspan(1), has_first_cell)) {
    return false;
  }
  const auto column_labels = std::span(body[0].cells).subspan(find_first_nonempty_cell(body[0]));
  const auto is_non_increasing = [](const std::string& a, const std::string& b) {
    return std::pair(a.size(), a) >= std::pair(b.size(), b);
  };
  return std::ranges::adjacent_find(column_labels, is_non_increasing) == column_labels.end() ||
         is_label(body[1].cell(first_column));
}

std::vector<std::string> MatrixLayout::get_row_labels() const {
  if (!has_row_labels) return {};
  return map_elements(
      body, [&](const CsvRow& row) { return unescape_formula(row.cells[first_column - 1]); });
}

std::vector<std::string> MatrixLayout::get_column_labels() const {
  if (header == nullptr) return {};
  const size_t label_count = header->cells.size() - find_first_nonempty_cell(*header);
  // A single cell above several payoff columns is a title.
  if (label_count == 1 && column_count() > 1) return {};
  const bool has_corner = has_row_labels && label_count == column_count() + 1;
  if (label_count != column_count() && !has_corner) {
    const bool is_followed_by_empty_row = header->number + 1 < body[0].number;
    if (first_column + column_count() > header->cells.size() && is_followed_by_empty_row) return {};
    throw InputError(fmt::format(
        "row {} has {} labels for {} columns of payoffs; expected one label per column. Specify "
        "the labelled axes with --labels",
        header->number, label_count, column_count()));
  }
  return map_elements(std::span(header->cells).last(column_count()), unescape_formula);
}

}  // namespace nashcert
