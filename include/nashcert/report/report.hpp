/// @file
/// The result of a command, in a form that can be written as JSON or rendered as a Page.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "nashcert/io/json_writer.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/proofs_checks/evidence.hpp"
#include "nashcert/report/page.hpp"

namespace nashcert {

/// The exit status of the `nashcert` command.
enum class Status {
  success = 0,    ///< The operation finished, and nothing was refuted.
  refuted = 1,    ///< A claim, an answer or a certificate was refuted.
  bad_input = 2,  ///< The arguments or the input files are invalid.
  undecided = 3   ///< A limit was reached before the result was decided.
};

/// A completed result, with callbacks that format it on demand.
struct Report {
  /// The KIND in the JSON format identifier nashcert-KIND/VERSION.
  std::string kind;
  /// The number of decimal places of enclosures in JSON output.
  int digits = default_digits;
  /// The exit status that corresponds to the result.
  Status status = Status::success;
  /// Remarks on how the input was interpreted.
  std::vector<std::string> notes;
  /// The renormalisation of inputs other than the game, such as policies.
  RoundingSummary rounding;
  /// The paths of the input files, which no output may overwrite.
  std::vector<std::filesystem::path> input_paths;
  /// Writes the JSON members that are specific to `kind`.
  std::function<void(JsonWriter&)> write_members;
  /// Adds the content to a page. It builds plots and claim cards only if `include_figures` is set.
  std::function<void(Page&, bool include_figures)> fill_page;

  /// The VERSION in the format identifier. A solution or an evaluation has version 3 if it is
  /// regularised, otherwise version 2 if its game is undiscounted.
  int version = 1;

  /// For each claim, the left and right sides of its comparisons. In a `falsify` report, a second
  /// element holds one pair of sides per random case.
  std::vector<std::vector<SideEstimates>> sides;

  /// Computes the renormalisation of the game. It is deferred because it can be expensive.
  std::function<RoundingSummary()> compute_game_rounding;

  /// Returns `rounding` merged with the result of `compute_game_rounding`.
  RoundingSummary collect_rounding() const;
  /// Returns `notes`, followed by the notes on renormalisation.
  std::vector<std::string> collect_notes() const;
  /// Writes the report as a JSON document.
  /// @param out The destination.
  /// @throws OutputError If `out` cannot be written.
  void write_json(Output& out) const;
  /// Renders the report as a page.
  /// @param include_figures Whether to build plots and claim cards, which can be expensive.
  /// @param is_for_print Whether the page will be written as LaTeX.
  /// @return The page. The notes follow its opening paragraphs if Page::is_conclusion_first is set,
  /// and are otherwise its last paragraphs.
  Page page(bool include_figures, bool is_for_print = false) const;
};

}  // namespace nashcert
