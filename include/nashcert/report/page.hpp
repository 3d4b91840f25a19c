/// @file
/// A format-independent document model, and its writers for terminals, HTML and LaTeX.

#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "nashcert/io/files.hpp"
#include "nashcert/number/vector.hpp"
#include "nashcert/proofs_checks/plot.hpp"

namespace nashcert {

/// The class of a verdict, which selects its colour.
enum class Severity { neutral, success, warning, failure };

/// A section heading.
struct Heading {
  std::string text;  ///< Plain text.
};

/// A paragraph of prose.
struct Paragraph {
  std::string text;       ///< Plain text, unless `has_math` is set.
  bool has_math = false;  ///< Whether backticks in `text` delimit formulas.
};

/// Preformatted text, such as a shell command.
struct CodeListing {
  std::string text;  ///< Lines separated by newline characters.
};

/// A table of plain-text cells.
struct ReportTable {
  std::vector<std::string> header;             ///< The column titles.
  std::vector<std::vector<std::string>> rows;  ///< The cells, by row and then by column.
  /// The index of a column of verdicts, which are coloured by get_severity().
  std::optional<size_t> verdict_column;
  /// For each row, the sentences to print below it. The vector may be empty.
  std::vector<std::string> remarks;
  /// For each row, the ClaimCard::id that its first cell links to. The vector may be empty.
  std::vector<std::string> links;
  /// If not empty, the table is collapsed: a terminal prints only this line, HTML makes it an
  /// expandable summary, and LaTeX omits the table.
  std::string collapsed_summary;
};

/// A list of terms, each with the text that explains it, such as a legend.
struct DefinitionList {
  /// One term and its text.
  struct Entry {
    std::string term;                       ///< Plain text.
    std::vector<std::string> paragraphs;    ///< Plain text. Each paragraph starts a new line.
    Severity severity = Severity::neutral;  ///< Selects the colour of `term`.
  };

  std::vector<Entry> entries;  ///< The entries, in display order.
};

/// The statement and result of one claim. Only the HTML writer renders it.
struct ClaimCard {
  std::string id;                     ///< The claim id, used as the link target.
  std::string title;                  ///< The heading of the card.
  std::string verdict;                ///< The name of the verdict.
  std::string reference;              ///< The location of the claim in its paper.
  std::vector<Paragraph> paragraphs;  ///< The checked statement, and remarks on the result.
  std::vector<std::pair<std::string, std::string>> fields;  ///< Name-value pairs.
  /// The form of the statement that `verdict` does not cover, which is shown in a separate box.
  std::vector<Paragraph> unchecked_form;
};

/// One element of a page. Only the HTML writer renders Plot and ClaimCard.
using PageBlock =
    std::variant<Heading, Paragraph, CodeListing, ReportTable, DefinitionList, Plot, ClaimCard>;

/// The human-readable form of a result. The writers escape every string.
struct Page {
  std::string title;              ///< The HTML title.
  std::vector<PageBlock> blocks;  ///< The content, in order.
  std::string conclusion;         ///< A summary of what was proved.
  /// Whether the target is LaTeX, where reports print games inline and omit replay commands.
  bool is_for_print = false;
  /// Whether terminal and LaTeX output print `conclusion` before `blocks` instead of after them.
  /// HTML always prints `conclusion` first.
  bool is_conclusion_first = false;

  /// Appends a paragraph to `blocks`.
  /// @param text Plain text, in which backticks do not delimit formulas.
  void add_paragraph(std::string text) { blocks.emplace_back(Paragraph{std::move(text)}); }
  /// Appends an element to `blocks`.
  /// @param block The heading, paragraph, listing, table, definition list, plot or claim card.
  void add_block(PageBlock block) { blocks.push_back(std::move(block)); }
};

/// Classifies a claim verdict or a conformance outcome.
/// @param verdict The printed name, such as "holds" or "unsupported". A suffix in parentheses,
/// as in "holds (corrected form)", is ignored.
/// @return Its severity, which is Severity::failure for an unrecognised name.
Severity get_severity(std::string_view verdict);

/// Writes a page as terminal text, with control characters escaped.
/// @param out The destination.
/// @param page The page to write.
/// @param use_colour Whether to emit ANSI colour codes.
/// @throws OutputError If `out` cannot be written.
void write_terminal(Output& out, const Page& page, bool use_colour);

/// Writes a page as a self-contained HTML document that loads no external resources.
/// @param out The destination.
/// @param page The page to write.
/// @throws OutputError If `out` cannot be written.
void write_html(Output& out, const Page& page);

/// Writes a page as an HTML `style` and `div` element, for embedding in a notebook.
/// @param out The destination.
/// @param page The page to write.
/// @throws OutputError If `out` cannot be written.
void write_html_fragment(Output& out, const Page& page);

/// Writes a page, without its plots and claim cards, as a LaTeX fragment that requires no packages.
/// @param out The destination.
/// @param page The page to write.
/// @throws OutputError If `out` cannot be written.
void write_latex(Output& out, const Page& page);

/// Writes a plot as CSV, with one row per point: the series name, x, and the bounds of y.
/// @param out The destination.
/// @param plot The plot to write.
/// @throws OutputError If `out` cannot be written.
void write_plot_csv(Output& out, const Plot& plot);

}  // namespace nashcert
