// Reads a CSV file as a table if it has a recognised header row, and otherwise as a payoff matrix.

#include <algorithm>

#include "matrix_layout.hpp"
#include "table_format.hpp"
#include "transition_table.hpp"

namespace nashcert {

Game parse_csv_game(std::string_view text, const ReadOptions& options) {
  // --labels declares a payoff matrix, whose labels may equal a transition table's column names.
  const auto is_transition_table_header = [&](const CsvRow& row) {
    return !options.labels && is_transition_header(row.cells);
  };
  const auto is_header = [&](const CsvRow& row) {
    return is_table_header(row) || is_transition_table_header(row);
  };
  CsvDocument document(text, options.separator, is_header);
  const std::vector<CsvRow>& rows = document.rows();
  const auto find_header = [&](bool is_comment) {
    return std::ranges::find_if(rows, [&](const CsvRow& row) {
      return row.cells[0].starts_with('#') == is_comment && is_header(row);
    });
  };
  auto header = find_header(false);
  // numpy.savetxt prefixes the header with "#", so rows with that prefix are searched second.
  if (header == rows.end()) header = find_header(true);
  if (header == rows.end()) return read_csv_matrix(document, options);
  if (is_table_header(*header)) return read_csv_table(document, options);
  return read_transition_table(document, static_cast<size_t>(header - rows.begin()), options);
}

}  // namespace nashcert
