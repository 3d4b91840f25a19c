// The legend of a verdict table. It defines only the terms that occur in the report.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "findings.hpp"

namespace nashcert {
namespace {

using TermDefinition = std::pair<const char*, const char*>;

constexpr auto verdict_definitions = std::to_array<TermDefinition>(
    {{"fails", "The claim is proved false in the comparison that the row shows."},
     {"rejected", "The claim bounds an expectation, and the samples contradict the bound."},
     {"undecided", "The intervals that enclose the two sides were too wide to compare."},
     {"holds", "Every comparison is proved, by exact or interval arithmetic."},
     {"consistent",
      "The claim bounds an expectation, and the samples do not contradict the bound."},
     {"agrees", "The two sides match to many digits, but interval arithmetic cannot prove a tie."},
     {"vacuous",
      "The bound is no better than a trivial bound that holds without the claim, or the samples "
      "are too few to contradict it."},
     {"not-applicable", "The claim was not tested, because one of its hypotheses is not met."}});

/// The symbols and terms that the claims of all papers share.
constexpr auto symbol_definitions = std::to_array<TermDefinition>(
    {{"x", "x is the max player's policy."},
     {"f", "f is the min player's policy."},
     {"V", "V is a value function."},
     {"V*", "V* is the value of the game."},
     {"gamma", "gamma is the discount."},
     {"L", "L is the effective horizon 1/(1 - discount)."},
     {"rho", "rho is the state distribution under which the optimality gap is measured."},
     {"sigma", "sigma is the start distribution that the algorithms optimise."},
     {"NPG", "NPG is natural policy gradient."},
     {"SGD", "SGD is stochastic gradient descent."},
     {"Optimality gap",
      "The optimality gap is the value of the game minus the value that the max player's policy "
      "guarantees."},
     {"rounded",
      "A rounded policy or value is an iterate of a run, rounded to rational numbers and then used "
      "as an exact input."}});

/// Returns whether `word` occurs in `text` other than as a part of a longer name.
bool contains_whole_word(std::string_view text, std::string_view word) {
  const auto is_name_character = [&](size_t index) {
    return index < text.size() && (std::isalnum(static_cast<unsigned char>(text[index])) != 0 ||
                                   text[index] == '*' || text[index] == '-');
  };
  for (size_t index = text.find(word); index != std::string_view::npos;
       index = text.find(word, index + 1)) {
    if (!is_name_character(index - 1) && !is_name_character(index + word.size())) return true;
  }
  return false;
}

/// Returns the table of `block` if it is a verdict table, and otherwise null.
const ReportTable* find_verdict_table(const PageBlock& block) {
  const auto* table = std::get_if<ReportTable>(&block);
  return table != nullptr && table->verdict_column ? table : nullptr;
}

void add_column_definitions(DefinitionList& legend, bool has_ratio) {
  legend.entries.push_back(
      {"left, right",
       {"A claim asserts left <= right or left = right. A comparison tests that assertion once, "
        "for "
        "example at one state or iteration. A row shows one comparison, usually the tightest."}});
  if (has_ratio)
    legend.entries.push_back(
        {"ratio",
         {"The ratio is left / right. An inequality is tight at 1 and violated above 1."}});
}

/// Defines each option in `remarks` by the first sentence of its help.
void add_option_definitions(DefinitionList& legend, const ClaimResults& results,
                            std::string_view remarks) {
  for (const ClaimResult& result : results) {
    for (const Parameter& parameter : get_paper(result.claim.paper).parameters) {
      std::string option = format_option(parameter.name, "");
      if (!contains_whole_word(remarks, option) ||
          std::ranges::contains(legend.entries, option, &DefinitionList::Entry::term))
        continue;
      std::string help =
          parameter.help.substr(0, std::min(parameter.help.find(". "), parameter.help.find(" (")));
      if (!help.ends_with('.')) help += '.';
      legend.entries.push_back({std::move(option), {std::move(help)}});
    }
  }
}

void add_symbol_definitions(DefinitionList& legend, std::string_view remarks) {
  std::vector<std::string> sentences;
  for (const auto& [symbol, definition] : symbol_definitions) {
    if (contains_whole_word(remarks, symbol)) sentences.emplace_back(definition);
  }
  if (!sentences.empty())
    legend.entries.push_back({"notation", {fmt::format("{}", fmt::join(sentences, " "))}});
}

}  // namespace

void add_legend(Page& page, const ClaimResults& results, bool include_figures) {
  std::string verdict_cells;
  std::string remarks;
  bool has_sides = false;
  bool has_ratio = false;
  auto table_end = page.blocks.end();
  for (auto block = page.blocks.begin(); block != page.blocks.end(); ++block) {
    const ReportTable* table = find_verdict_table(*block);
    if (table == nullptr) continue;
    table_end = block + 1;
    if (!table->collapsed_summary.empty() && !include_figures) continue;
    for (const std::vector<std::string>& row : table->rows) {
      verdict_cells += row[1] + " ";
      has_sides = has_sides || !row[2].empty();
      has_ratio = has_ratio || !row.back().empty();
    }
    remarks += fmt::format("{} ", fmt::join(table->remarks, " "));
  }
  DefinitionList legend;
  if (has_sides) add_column_definitions(legend, has_ratio);
  for (const auto& [verdict, definition] : verdict_definitions) {
    if (contains_whole_word(verdict_cells, verdict))
      legend.entries.push_back({verdict, {definition}, get_severity(verdict)});
  }
  if (verdict_cells.contains("(corrected form)"))
    legend.entries.push_back(
        {"corrected form",
         {"The verdict covers a corrected statement, not the text that the paper prints."}});
  if (verdict_cells.contains("(as printed)"))
    legend.entries.push_back(
        {"as printed",
         {"The verdict covers the statement that the paper prints, without corrections."}});
  add_option_definitions(legend, results, remarks);
  // A user-defined claim may use the symbols with other meanings.
  if (std::ranges::none_of(results,
                           [](const ClaimResult& result) { return result.claim.paper.empty(); }))
    add_symbol_definitions(legend, remarks);
  if (legend.entries.empty()) return;
  page.blocks.insert(include_figures ? table_end : page.blocks.end(),
                     {Heading{"Legend"}, std::move(legend)});
}

}  // namespace nashcert
