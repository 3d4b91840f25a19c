// Writes a Page as a LaTeX fragment.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "nashcert/report/page.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

/// The LaTeX command for each code point from U+03B1 (alpha) to U+03C9 (omega). LaTeX has no
/// omicron, so its entry is "circ".
constexpr std::array greek_letters{
    "alpha", "beta",   "gamma",   "delta", "epsilon", "zeta", "eta",  "theta", "iota",
    "kappa", "lambda", "mu",      "nu",    "xi",      "circ", "pi",   "rho",   "varsigma",
    "sigma", "tau",    "upsilon", "phi",   "chi",     "psi",  "omega"};

/// Converts one valid UTF-8 character to LaTeX. An unsupported character becomes "[U+XXXX]".
std::string escape_latex_character(std::string_view bytes) {
  const auto get_byte = [&](size_t i) { return static_cast<unsigned char>(bytes[i]); };
  char32_t code_point = bytes.size() == 1 ? get_byte(0) : get_byte(0) & (0x7FU >> bytes.size());
  for (size_t i = 1; i < bytes.size(); ++i) code_point = code_point << 6U | (get_byte(i) & 0x3FU);
  std::string character(bytes);
  const auto is_one_of = [&](std::u32string_view characters) {
    return characters.contains(code_point);
  };
  if (is_one_of(U"#$%&_{}")) return "\\" + character;
  if (is_one_of(U"<>|")) return "$" + character + "$";
  if (is_one_of(U"\\^~\""))
    return fmt::format("\\texttt{{\\char{}}}", static_cast<unsigned>(code_point));
  // Braces prevent ligatures, and stop a preceding line break from parsing an optional argument.
  if (is_one_of(U"[]*`")) return "{" + character + "}";
  if (code_point < 0x80 || (code_point >= 0xC0 && code_point <= 0xFF && !is_one_of(U"ÐÞðþ")))
    return character;
  if (code_point >= U'α' && code_point <= U'ω')
    return fmt::format("$\\{}$", greek_letters.at(code_point - U'α'));
  if (is_one_of(U"≤≥")) return code_point == U'≤' ? "$\\le$" : "$\\ge$";
  return fmt::format("{{[}}U+{:04X}{{]}}", static_cast<unsigned>(code_point));
}

std::string escape_latex(const std::string& raw_text) {
  const std::string text = escape_controls(raw_text);
  std::string latex;
  for (std::string_view remaining_text = text; !remaining_text.empty();) {
    size_t consumed_length = 1;
    const auto try_replace_prefix = [&](std::string_view pattern, const char* replacement) {
      if (!remaining_text.starts_with(pattern)) return false;
      latex += replacement;
      consumed_length = pattern.size();
      return true;
    };
    const bool is_word_start =
        remaining_text.size() == text.size() || *(remaining_text.data() - 1) == ' ';
    if (!try_replace_prefix("->", "$\\to$") && !try_replace_prefix("--", "-{}-{}") &&
        !(is_word_start && try_replace_prefix("-", "$-$")) && !try_replace_prefix("<=", "$\\le$") &&
        !try_replace_prefix(">=", "$\\ge$") && !try_replace_prefix("||", "$\\|$")) {
      while (consumed_length < remaining_text.size() &&
             (static_cast<unsigned char>(remaining_text[consumed_length]) & 0xC0U) == 0x80U)
        ++consumed_length;
      latex += escape_latex_character(remaining_text.substr(0, consumed_length));
    }
    remaining_text.remove_prefix(consumed_length);
  }
  return latex;
}

/// Returns a numeric cell in math mode, and any other cell as escaped text.
std::string format_latex_cell(const std::string& text) {
  if (text.empty() || text.find_first_not_of("0123456789-./e") != std::string::npos ||
      text.find_first_of("0123456789") > 1) {
    return escape_latex(text);
  }
  const size_t exponent_index = text.find('e');
  if (exponent_index == std::string::npos) return "$" + text + "$";
  return fmt::format("${} \\cdot 10^{{{}}}$", text.substr(0, exponent_index),
                     text.substr(exponent_index + 1));
}

struct LatexWriter {
  Output& out;

  void operator()(const Heading& heading) {
    out << R"(\medskip\noindent\textbf{)" << escape_latex(heading.text) << "}\n\n";
  }

  void operator()(const Paragraph& paragraph) {
    std::string text = paragraph.text;
    if (paragraph.has_math) std::erase(text, '`');
    if (!text.empty()) out << "\\noindent " << escape_latex(text) << "\n\n";
  }

  void operator()(const CodeListing& listing) {
    out << "\\noindent\\texttt{" << escape_latex(listing.text) << "}\n\n";
  }

  void operator()(const ReportTable& table) {
    if (!table.collapsed_summary.empty()) return;
    std::vector<size_t> visible_columns;
    for (size_t i = 0; i < table.header.size(); ++i) {
      const auto has_content = [&](const std::vector<std::string>& row) {
        return i < row.size() && !row[i].empty();
      };
      if (i == 0 || std::ranges::any_of(table.rows, has_content)) visible_columns.push_back(i);
    }
    const auto write_row = [&](const std::vector<std::string>& row) {
      for (const size_t i : visible_columns)
        out << (i > 0 ? " & " : "") << (i < row.size() ? format_latex_cell(row[i]) : "");
      out << " \\\\\n";
    };
    const auto begin_tabular = [&] {
      out << "\\begin{center}\\small\n\\begin{tabular}{" << std::string(visible_columns.size(), 'l')
          << "}\n\\hline\n";
      write_row(table.header);
      out << "\\hline\n";
    };
    constexpr std::string_view tabular_end = "\\hline\n\\end{tabular}\n\\end{center}\n\n";
    // A tabular cannot span pages, so a table whose rows have remarks is split.
    constexpr size_t max_remarked_row_count = 10;
    begin_tabular();
    for (size_t i = 0; i < table.rows.size(); ++i) {
      if (i > 0 && i % max_remarked_row_count == 0 && !table.remarks.empty()) {
        out << tabular_end;
        begin_tabular();
      }
      write_row(table.rows[i]);
      if (i >= table.remarks.size() || table.remarks[i].empty()) continue;
      out << fmt::format(
          "\\multicolumn{{{}}}{{p{{0.9\\linewidth}}}}{{\\footnotesize {}}} \\\\[2pt]\n",
          visible_columns.size(), escape_latex(table.remarks[i]));
    }
    out << tabular_end;
  }

  void operator()(const DefinitionList& list) {
    if (list.entries.empty()) return;
    out << "\\begin{description}\n";
    for (const DefinitionList::Entry& entry : list.entries) {
      out << "\\item[{" << escape_latex(entry.term) << "}]";
      for (const std::string& paragraph : entry.paragraphs) out << " " << escape_latex(paragraph);
      out << "\n";
    }
    out << "\\end{description}\n\n";
  }

  void operator()(const Plot& /*plot*/) {}
  void operator()(const ClaimCard& /*card*/) {}
};

}  // namespace

void write_latex(Output& out, const Page& page) {
  LatexWriter writer{out};
  if (page.is_conclusion_first) writer(Paragraph{page.conclusion});
  for (const PageBlock& block : page.blocks) std::visit(writer, block);
  if (!page.is_conclusion_first) writer(Paragraph{page.conclusion});
}

}  // namespace nashcert
