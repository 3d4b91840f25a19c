// Writes a Page as terminal text. Paragraphs, definitions and remarks are wrapped at 100 columns.

#include <algorithm>
#include <array>

#include "markup.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

constexpr size_t terminal_width = 100;

/// Replaces by underscores the spaces at which a line must not break: those around "=", and those
/// between an option and its numeric value.
std::string protect_inner_spaces(std::string text) {
  for (size_t word_begin = 0, i = 0; i + 1 < text.size(); ++i) {
    if (text[i] != ' ') continue;
    const std::string_view word = std::string_view(text).substr(word_begin, i - word_begin);
    const bool precedes_number = text[i + 1] >= '0' && text[i + 1] <= '9';
    if (word == "=" || text[i + 1] == '=' || (word.starts_with("--") && precedes_number))
      text[i] = '_';
    word_begin = i + 1;
  }
  return text;
}

/// Returns the width of each column of `rows`. If `may_narrow` is set and the table would exceed
/// terminal_width, the first column is narrowed, but not below the width of its title.
std::vector<size_t> compute_column_widths(const std::vector<std::vector<std::string>>& rows,
                                          size_t column_count, bool may_narrow) {
  std::vector<size_t> widths(column_count);
  for (const std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], count_code_points(row[i]));
  }
  if (!may_narrow || rows[0].empty()) return widths;
  size_t free_width = terminal_width;
  for (size_t i = 1; i < column_count; ++i) free_width -= std::min(free_width, widths[i] + 2);
  widths[0] = std::clamp(free_width, count_code_points(rows[0][0]), widths[0]);
  return widths;
}

const char* get_ansi_style(Severity severity) {
  constexpr std::array ansi_styles{"", "32", "33", "1;31"};
  return ansi_styles.at(static_cast<size_t>(severity));
}

class TerminalWriter {
 public:
  TerminalWriter(Output& out, bool use_colour) : out_(out), use_colour_(use_colour) {}

  void operator()(const Heading& heading) {
    write_styled_text("1", escape_controls(heading.text)) << "\n";
  }

  void operator()(const Paragraph& paragraph) {
    std::string text = escape_controls(paragraph.text);
    if (paragraph.has_math) std::erase(text, '`');
    write_wrapped_text(0, text);
  }

  void operator()(const CodeListing& listing) {
    for (std::string_view remaining_text = listing.text; !remaining_text.empty();) {
      const size_t line_length = std::min(remaining_text.find('\n'), remaining_text.size() - 1) + 1;
      out_ << "  "
           << escape_controls(remaining_text.substr(
                  0, remaining_text[line_length - 1] == '\n' ? line_length - 1 : line_length))
           << "\n";
      remaining_text.remove_prefix(line_length);
    }
    out_ << "\n";
  }

  void operator()(const ReportTable& table) {
    if (!table.collapsed_summary.empty()) {
      (*this)(Paragraph{table.collapsed_summary});
      out_ << "\n";
      return;
    }
    std::vector<std::vector<std::string>> rows{map_elements(table.header, escape_controls)};
    for (const std::vector<std::string>& row : table.rows)
      rows.push_back(map_elements(row, escape_controls));
    for (std::vector<std::string>& row : rows) {
      while (!row.empty() && row.back().empty()) row.pop_back();
    }
    const std::vector<size_t> column_widths =
        compute_column_widths(rows, table.header.size(), !table.remarks.empty());
    for (const std::vector<std::string>& row : rows) {
      for (size_t i = 0; i < row.size(); ++i) {
        const char* style = i == table.verdict_column ? get_ansi_style(get_severity(row[i])) : "";
        write_styled_text(&row == rows.data() ? "1" : style, row[i]);
        if (i + 1 == row.size()) break;
        // A cell that exceeds its column gets a line of its own.
        const size_t cell_width = count_code_points(row[i]);
        const bool is_too_wide = cell_width > column_widths[i];
        out_ << (is_too_wide ? "\n" : "")
             << std::string(column_widths[i] + 2 - (is_too_wide ? 0 : cell_width), ' ');
      }
      out_ << "\n";
      const auto row_index = static_cast<size_t>(&row - rows.data());
      if (row_index > 0 && row_index <= table.remarks.size() &&
          !table.remarks[row_index - 1].empty()) {
        constexpr size_t remark_indent = 4;
        out_ << std::string(remark_indent, ' ');
        write_wrapped_text(remark_indent, escape_controls(table.remarks[row_index - 1]));
      }
    }
    out_ << "\n";
  }

  void operator()(const DefinitionList& list) {
    size_t indent = 0;
    for (const DefinitionList::Entry& entry : list.entries)
      indent = std::max(indent, count_code_points(escape_controls(entry.term)) + 2);
    for (const DefinitionList::Entry& entry : list.entries) {
      std::string term = escape_controls(entry.term);
      for (const std::string& paragraph : entry.paragraphs) {
        write_styled_text(term.empty() ? "" : get_ansi_style(entry.severity), term)
            << std::string(indent - count_code_points(term), ' ');
        write_wrapped_text(indent, escape_controls(paragraph));
        term.clear();
      }
    }
    out_ << "\n";
  }

  void operator()(const Plot& /*plot*/) {}
  void operator()(const ClaimCard& /*card*/) {}

 private:
  /// Writes text from column `indent`, where the cursor must be, and indents each further line.
  void write_wrapped_text(size_t indent, std::string_view text) {
    const std::string protected_text = protect_inner_spaces(std::string(text));
    std::string line_prefix;
    for (const std::string_view line :
         wrap_text(protected_text, terminal_width - std::min(indent, terminal_width / 2))) {
      out_ << line_prefix
           << text.substr(static_cast<size_t>(line.data() - protected_text.data()), line.size())
           << "\n";
      line_prefix.assign(indent, ' ');
    }
  }

  Output& write_styled_text(std::string_view style, const std::string& text) {
    if (!use_colour_ || style.empty()) return out_ << text;
    return out_ << "\x1b[" << style << "m" << text << "\x1b[0m";
  }

  Output& out_;
  bool use_colour_;
};

}  // namespace

Severity get_severity(std::string_view verdict) {
  verdict = verdict.substr(0, verdict.find(" ("));
  if (verdict == "holds" || verdict == "passed") return Severity::success;
  if (verdict == "agrees" || verdict == "consistent" || verdict == "undecided" ||
      verdict == "vacuous")
    return Severity::warning;
  return verdict == "not-applicable" || verdict == "unsupported" ? Severity::neutral
                                                                 : Severity::failure;
}

void write_terminal(Output& out, const Page& page, bool use_colour) {
  TerminalWriter writer(out, use_colour);
  const bool has_conclusion = !page.conclusion.empty();
  if (has_conclusion && page.is_conclusion_first) writer(Paragraph{page.conclusion});
  for (const PageBlock& block : page.blocks) {
    // Tables, lists and listings end with a blank line, but a paragraph does not.
    const bool follows_paragraph =
        &block != page.blocks.data() && std::holds_alternative<Paragraph>(*(&block - 1));
    if (follows_paragraph &&
        (std::holds_alternative<DefinitionList>(block) || std::holds_alternative<Heading>(block)))
      out << "\n";
    std::visit(writer, block);
  }
  if (has_conclusion && !page.is_conclusion_first) writer(Paragraph{page.conclusion});
}

}  // namespace nashcert
