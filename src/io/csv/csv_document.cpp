#include "nashcert/io/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/spirit/home/x3.hpp>
#include <ranges>
#include <span>

#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

struct ParsedRows {
  std::vector<CsvRow> rows;
  bool has_multiline_cell = false;
};

/// Removes the first cell from `text`, up to its separator or line end, and stores it in `cell`.
/// Returns false for a malformed quote if `is_strict` is set. Otherwise a quote that cannot close a
/// cell is literal text, and the end of `text` closes an open quote.
bool read_cell(std::string_view& text, char separator, bool is_strict, std::string& cell) {
  namespace x3 = boost::spirit::x3;
  const auto whitespace = x3::omit[*((x3::lit(' ') | '\t') - separator)];
  const auto cell_end = x3::lit(separator) | x3::eol | x3::eoi;
  const auto if_lenient = x3::eps(!is_strict);
  const auto closing_quote = '"' >> whitespace >> &cell_end;
  const auto quoted_character =
      x3::lit("\"\"") | ~x3::char_('"') | (if_lenient >> !closing_quote >> '"');
  bool is_quoted = false;
  const auto store_cell = [&](const auto& context) {
    cell.assign(x3::_attr(context).begin(), x3::_attr(context).end());
  };
  const auto mark_quoted = [&](const auto&) { is_quoted = true; };
  const auto quoted_cell = x3::lit('"')[mark_quoted] >> x3::raw[*quoted_character][store_cell] >>
                           (closing_quote | (if_lenient >> x3::eoi));
  const auto unquoted_cell =
      x3::raw[*(!cell_end >> (~x3::char_('"') | (if_lenient >> '"')))][store_cell] >> &cell_end;
  const char* position = text.data();
  if (!x3::parse(position, text.data() + text.size(), whitespace >> (quoted_cell | unquoted_cell)))
    return false;
  text.remove_prefix(static_cast<std::size_t>(position - text.data()));
  if (is_quoted) boost::replace_all(cell, "\"\"", "\"");
  return true;
}

ParsedRows parse_rows(std::string_view text, char separator, bool is_strict = false) {
  ParsedRows parsed_rows;
  CsvRow row{1, {}};
  for (std::string cell; !text.empty() || !row.cells.empty();) {
    if (!read_cell(text, separator, is_strict, cell)) {
      throw InputError(
          fmt::format("row {}, column {}: a quote in {} violates CSV syntax; expected quotes "
                      "around the whole cell, with each inner quote doubled",
                      row.number, row.cells.size() + 1,
                      quote_text(text.substr(0, text.find_first_of("\r\n")))));
    }
    parsed_rows.has_multiline_cell |= cell.find_first_of("\r\n") != std::string::npos;
    row.cells.emplace_back(trim_whitespace(cell));
    const bool has_next_cell = text.starts_with(separator);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    if (has_next_cell) continue;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) parsed_rows.rows.push_back(row);
    row.cells.clear();
    ++row.number;
  }
  return parsed_rows;
}

/// Returns true if a row with several cells ends in a number or a missing value. Since a title may
/// contain any separator, either two rows or the last row must also have several cells. Comment
/// rows that do not end in a number are ignored, unless all rows are comments.
bool has_separated_numbers(const std::vector<CsvRow>& rows) {
  const bool has_non_comment_rows = !std::ranges::all_of(rows, has_comment_prefix);
  std::size_t split_row_count = 0;
  bool is_last_split = false;
  bool has_number = false;
  for (const CsvRow& row : rows) {
    if (has_non_comment_rows && has_comment_prefix(row) && !is_numeric(row.cells.back())) continue;
    is_last_split = row.cells.size() > 1;
    split_row_count += is_last_split ? 1 : 0;
    has_number = has_number || (is_last_split && !is_label(row.cells.back()));
  }
  return has_number && (split_row_count > 1 || is_last_split);
}

char detect_separator(std::string_view text, const CsvDocument::RowPredicate& is_header) {
  constexpr std::string_view separators = "\t;|,";
  const std::string_view text_prefix = text.substr(0, 1U << 16U);
  for (const char separator : separators) {
    if (is_header && std::ranges::any_of(parse_rows(text_prefix, separator).rows, is_header))
      return separator;
  }
  for (const char separator : separators.substr(0, 3)) {
    if (!text.contains(separator)) continue;
    if (has_separated_numbers(parse_rows(text, separator).rows)) return separator;
  }
  return ',';
}

CsvRow split_at_spaces(CsvRow row) {
  if (row.cells.size() > 1) return row;
  const std::string text = row.cells[0];
  row.cells = std::ranges::to<std::vector<std::string>>(split_text(text, ' '));
  if (row.cells.size() > 1 && row.cells[0] == "#") {
    row.cells.erase(row.cells.begin());
    row.cells[0].insert(0, "# ");
  }
  return row;
}

/// Returns true if splitting at spaces yields a header followed by a row with the same cell count.
/// The search stops after 100 rows, or at the first row that already has several cells.
bool has_space_separated_header(std::span<const CsvRow> rows,
                                const CsvDocument::RowPredicate& is_header) {
  constexpr std::size_t row_limit = 100;
  for (std::size_t i = 1; is_header && i < std::min(rows.size(), row_limit); ++i) {
    if (rows[i - 1].cells.size() > 1) return false;
    const CsvRow header = split_at_spaces(rows[i - 1]);
    if (is_header(header) && header.cells.size() == split_at_spaces(rows[i]).cells.size())
      return true;
  }
  return false;
}

}  // namespace

const std::string& CsvRow::cell(std::size_t column_index) const {
  static const std::string empty_cell;
  return column_index < cells.size() ? cells[column_index] : empty_cell;
}

CsvDocument::CsvDocument(std::string_view text, std::optional<char> separator,
                         const RowPredicate& is_header)
    : separator_(separator ? *separator : detect_separator(text, is_header)) {
  // Titles and notes often contain unescaped quotes. They are accepted unless a quoted cell spans
  // several lines, in which case the file must be strict CSV.
  ParsedRows parsed_rows = parse_rows(text, separator_);
  if (parsed_rows.has_multiline_cell) parsed_rows = parse_rows(text, separator_, true);
  rows_ = std::move(parsed_rows.rows);
  if (separator || has_separated_numbers(rows_)) return;
  const bool is_table = has_space_separated_header(rows_, is_header);
  for (CsvRow& row : rows_) {
    if (is_table ||
        (is_numeric(row.cells[0]) && !row.cells[0].contains(" /") && !row.cells[0].contains(" %")))
      row = split_at_spaces(std::move(row));
  }
  if (is_table || has_separated_numbers(rows_)) separator_ = ' ';
}

std::vector<std::string> CsvDocument::drop_comments(const RowPredicate& is_data) {
  std::erase_if(rows_, [&](const CsvRow& row) { return has_comment_prefix(row) && !is_data(row); });
  const auto retained_row = std::ranges::find_if(rows_, has_comment_prefix);
  if (retained_row == rows_.end()) return {};
  return {
      fmt::format("Row {} starts with # but contains payoffs. Every such row was read as data, not "
                  "as a comment.",
                  retained_row->number)};
}

bool has_comment_prefix(const CsvRow& row) {
  return row.cells[0].starts_with('#') && (row.cells.size() == 1 || row.cells[0].starts_with("# "));
}

std::string escape_formula(std::string_view text) {
  const bool needs_escape = text.find_first_of("=+-@'#\t\r") == 0;
  return (needs_escape ? "'" : "") + std::string(text);
}

std::string unescape_formula(std::string_view text) {
  return std::string(
      text.starts_with('\'') && escape_formula(text.substr(1)) == text ? text.substr(1) : text);
}

void write_csv_row(Output& out, const std::vector<std::string>& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::string cell = cells[i];
    if (cell.find_first_of(",;|\t\"\r\n") != std::string::npos)
      cell = fmt::format("\"{}\"", boost::replace_all_copy(cell, "\"", "\"\""));
    out << (i == 0 ? "" : ",") << cell;
  }
  out << "\n";
}

}  // namespace nashcert
