/// @file
/// Parses and writes CSV text, including the dialects that spreadsheet programs export.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nashcert/io/files.hpp"
#include "nashcert/number/parse.hpp"

namespace nashcert {

/// One non-empty row of a CSV file.
struct CsvRow {
  /// The 1-based row number in the file, counting empty rows.
  std::size_t number = 0;
  /// The cells with whitespace trimmed, without trailing empty cells.
  std::vector<std::string> cells;

  /// Returns the text of a cell, or an empty string if the row is too short.
  /// @param column_index The zero-based column index.
  const std::string& cell(std::size_t column_index) const;
};

/// The cells of a CSV file.
class CsvDocument {
 public:
  /// A function that classifies a row, for example as a header or as data.
  using RowPredicate = std::function<bool(const CsvRow&)>;

  /// Parses CSV text.
  /// @param text The contents of the file.
  /// @param separator The cell separator. By default it is the first of tab, semicolon, bar and
  /// comma that yields a header row, or else the first that yields numeric cells, or else comma.
  /// If the detected separator yields no numeric cells, numeric and table rows are split at spaces.
  /// @param is_header Recognises a header row, for separator detection.
  /// @throws InputError If a quoted cell spans several lines and a quote in `text` is malformed.
  explicit CsvDocument(std::string_view text, std::optional<char> separator = {},
                       const RowPredicate& is_header = {});
  /// Creates a document from rows that are already split into cells.
  /// @param rows The rows in file order, each with at least one cell.
  explicit CsvDocument(std::vector<CsvRow> rows) : rows_(std::move(rows)) {}

  /// Returns the specified or detected separator.
  char separator() const { return separator_; }
  /// Returns the non-empty rows.
  const std::vector<CsvRow>& rows() const { return rows_; }
  /// Removes the rows that satisfy has_comment_prefix, except those that contain data.
  /// @param is_data Returns true for a row that must be retained.
  /// @return One note if a row with a comment prefix was retained, otherwise no notes.
  std::vector<std::string> drop_comments(const RowPredicate& is_data);

 private:
  char separator_ = ',';
  std::vector<CsvRow> rows_;
};

/// Tests whether a row has the syntax of a comment.
/// @param row A row with at least one cell.
/// @return True if `row` starts with `#` and a space, or is a single cell that starts with `#`.
bool has_comment_prefix(const CsvRow& row);

/// Parses numeric cells, which may have a decimal point or a decimal comma, and a percent sign.
class CsvNumberParser {
 public:
  /// Determines which decimal marks are ambiguous in a document.
  /// @param document The document whose cells will be parsed.
  /// @param decimal_mark '.' or ',', or unset to detect it. If it is set, the other mark is
  /// accepted as a thousands separator.
  CsvNumberParser(const CsvDocument& document, std::optional<char> decimal_mark);

  /// Parses one cell.
  /// @param cell The trimmed text of the cell.
  /// @return The exact value.
  /// @throws InputError If `cell` is not a number, or its decimal mark is ambiguous.
  Literal parse_cell(std::string_view cell) const;

 private:
  std::optional<char> decimal_mark_;
  /// The marks that could be either a decimal mark or a thousands separator in this document.
  std::string ambiguous_marks_;
  bool has_point_ = false;
};

/// Tests whether a cell resembles a number, without parsing it.
/// @param cell The trimmed text of the cell.
/// @return True if `cell` contains a digit, consists only of digits, spaces and the characters
/// `+-.,/eE%`, and does not start with e or E.
bool is_numeric(std::string_view cell);

/// Tests whether a cell can be a row or column label.
/// @param cell The trimmed text of the cell.
/// @return False if `cell` is empty, a number (even a malformed one) or a missing value such as NA,
/// and true otherwise.
bool is_label(std::string_view cell);

/// Escapes text that a spreadsheet program would evaluate as a formula.
/// @param text The unescaped text.
/// @return `text`, with an apostrophe prepended if it starts with an apostrophe, a tab, a carriage
/// return or one of the characters `=+-@#`.
std::string escape_formula(std::string_view text);
/// Reverses escape_formula.
/// @param text The text of a cell.
/// @return `text` without the apostrophe that escape_formula would have prepended.
std::string unescape_formula(std::string_view text);

/// Writes one comma-separated row, quoting cells where necessary.
/// @param out The destination.
/// @param cells The cells. The caller applies escape_formula to those that contain text.
/// @throws OutputError If the write fails.
void write_csv_row(Output& out, const std::vector<std::string>& cells);

}  // namespace nashcert
