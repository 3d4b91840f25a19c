/// @file
/// Functions that wrap the result of each `nashcert` command in a Report, without further
/// computation.

#pragma once

#include <memory>

#include "nashcert/equilibrium/evaluate.hpp"
#include "nashcert/equilibrium/exploitability.hpp"
#include "nashcert/io/solution_file.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/oracle/compare.hpp"
#include "nashcert/oracle/conform.hpp"
#include "nashcert/proofs_checks/race.hpp"
#include "nashcert/proofs_checks/tighten.hpp"
#include "nashcert/report/report.hpp"

namespace nashcert {

/// Creates the report of `solve`.
/// @param game The solved game.
/// @param solution Its certified solution.
/// @param digits The requested number of decimal places.
/// @param print_exact Whether the text prints exact numbers without rounding.
/// @return The report, with Status::undecided if `digits` was not reached.
Report make_solve_report(const Game& game, std::shared_ptr<const SolutionData> solution, int digits,
                         bool print_exact = false);

/// Creates the report of `verify`.
/// @param game The game that the solution was verified against.
/// @param violation The violated constraint, or std::nullopt if the certificate is valid.
/// @param tau The temperatures of the solution.
/// @param solution_options The reader options for `game` that were taken from the solution file.
/// @return The report, with Status::refuted if there is a violation.
Report make_verify_report(const Game& game, const std::optional<Violation>& violation,
                          const Temperatures& tau = {},
                          const std::map<std::string, std::string>& solution_options = {});

/// Creates the report of `eval`.
/// @param game The game on which the policies were evaluated.
/// @param evaluation The result of the evaluation.
/// @param policy_rounding The renormalisation that was applied to the input policies.
/// @return The report, with Status::undecided if the requested digits were not reached.
Report make_eval_report(const Game& game, const std::shared_ptr<const Evaluation>& evaluation,
                        const RoundingSummary& policy_rounding);

/// Creates the report of `exploitability`.
/// @param game The game on which the policies were evaluated.
/// @param result The guarantees, best responses and duality gap.
/// @param policies The input policies, whose renormalisation is reported.
/// @param digits The requested number of decimal places.
/// @return The report, with Status::undecided if `digits` was not reached.
Report make_exploitability_report(const Game& game, std::shared_ptr<const Exploitability> result,
                                  InputPolicies policies, int digits);

/// Creates the report of `claims`.
/// @param claims The claims to list.
/// @param show_statements Whether the page lists full statements instead of a summary table. A page
/// with figures always lists them.
/// @return The report.
Report make_claims_report(const Claims& claims, bool show_statements);

/// Renders the manual page that lists the claims of a paper.
/// @param paper The paper.
/// @return The page, in Markdown.
std::string render_claims_markdown(const Paper& paper);

/// Renders the manual page that lists the errata of a paper.
/// @param paper The paper.
/// @return The page in Markdown, or an empty string if the paper has no errata.
std::string render_errata_markdown(const Paper& paper);

/// Creates the report of `check`.
/// @param result The findings on one instance.
/// @return The report, with Status::refuted if a claim is refuted, otherwise Status::undecided if a
/// claim is undecided or all are discarded.
Report make_check_report(CheckResult result);

/// Creates the report of `falsify`.
/// @param searches The search result of each claim.
/// @param options The options of the searches.
/// @return The report, with Status::refuted if a claim is refuted, otherwise Status::undecided if a
/// claim is undecided or was never tested.
Report falsify_report(std::vector<SearchResult> searches, const SearchOptions& options);

/// Creates the report of `tighten`.
/// @param results The worst case found for each claim.
/// @param options The options of the searches.
/// @return The report, with the status that falsify_report gives for the same verdicts.
Report make_tighten_report(std::vector<TighteningResult> results, const SearchOptions& options);

/// Creates the report of `run` for algorithms that are compared on one game.
/// @param game The game.
/// @param comparison The iterates and gaps of each algorithm.
/// @param digits The number of decimal places in JSON output.
/// @return The report.
Report make_algorithm_comparison_report(const Game& game, AlgorithmComparison comparison,
                                        int digits);

/// Creates the report of `compare`.
/// @param game The game that the answer refers to.
/// @param result The comparison of the answer with the reference solution.
/// @param digits The number of decimal places in JSON output.
/// @return The report, with Status::refuted if the answer is proved to fail, or Status::undecided
/// if neither passing nor failing is proved.
Report make_compare_report(const Game& game, ComparisonResult result, int digits);

/// Creates the report of `conform`.
/// @param results The result of each task.
/// @param options The options of the conformance run.
/// @return The report, with Status::refuted if a task failed or none is supported, or
/// Status::undecided if no task failed and one is undecided.
Report make_conform_report(std::vector<TaskResult> results, const ConformOptions& options);

/// Writes conformance results as JUnit XML, with one test case per task.
/// @param out The destination.
/// @param results The result of each task.
/// @throws OutputError If `out` cannot be written.
void write_junit(Output& out, const std::vector<TaskResult>& results);

/// Creates the report of a command that wrote a game to a file.
/// @param game The game that was written.
/// @param path The path of the output file.
/// @param notes Notes from the writer, such as data that the format cannot store.
/// @return The report.
Report make_game_written_report(const Game& game, const std::string& path,
                                std::vector<std::string> notes);

}  // namespace nashcert
