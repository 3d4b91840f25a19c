/// @file
/// Checks claims on one instance.

#pragma once

#include "nashcert/io/game_file.hpp"
#include "nashcert/proofs_checks/paper.hpp"

namespace nashcert {

/// The options of a check.
struct CheckOptions {
  /// Whether to check each claim as the paper prints it, instead of in its corrected form.
  bool as_printed = false;
  /// The number of certified decimal places in the reported left and right sides.
  int digits = default_digits;
  /// If true, sides with overlapping enclosures are compared to only `digits` digits, and the
  /// precision is doubled at most 5 times, which speeds up a search. A refutation is still proved.
  bool is_low_precision = false;
};

/// An error in a claim's code, with the instance that triggers it.
struct ClaimError : std::domain_error {
  /// Creates the error.
  /// @param message The text that what() returns.
  /// @param failing_instance The instance on which the claim's code threw an exception.
  ClaimError(const std::string& message, Instance failing_instance)
      : std::domain_error(message), instance(std::move(failing_instance)) {}

  /// The instance on which the claim's code threw an exception.
  Instance instance;
};

/// Checks one claim, raising the precision until the verdict is decided or a limit is reached.
/// @param claim The claim.
/// @param experiment The instance after Paper::recast, with a cache that several claims may share.
/// @param digits The number of certified decimal places in the reported sides.
/// @param is_low_precision Whether to limit the precision; see CheckOptions::is_low_precision.
/// @return The verdict and its supporting comparisons.
/// @throws ClaimError If the claim's code throws std::logic_error.
Finding check(const Claim& claim, Experiment& experiment, int digits,
              bool is_low_precision = false);

/// Checks one claim on a new Experiment.
/// @param claim The claim.
/// @param instance The instance, to which this function applies Paper::recast.
/// @param options Selects the printed or corrected form of the claim, and the precision.
/// @return The verdict and its supporting comparisons.
/// @throws InputError If a parameter value is out of range.
/// @throws ClaimError If the claim's code throws std::logic_error.
Finding check(const Claim& claim, const Instance& instance, const CheckOptions& options = {});

/// A claim with the result of checking it.
struct ClaimResult {
  /// The claim that was checked.
  Claim claim;
  /// The verdict and its supporting comparisons.
  Finding finding;
  /// The result of get_parameter_overrides for the claim. The values may be enclosures.
  Choices parameter_overrides;
  /// Whether the claim's row in a report lists Finding::variables. It is false in a search report,
  /// which lists them with the game.
  bool shows_variables = true;
};

/// Determines the parameter values that a claim uses instead of the user-specified ones.
/// @param claim The claim.
/// @param experiment The experiment on which it is checked.
/// @return The result of Paper::get_parameter_overrides. It is empty if that function is null, the
/// game is not discounted, or `claim.takes_any_parameters` is set.
Choices get_parameter_overrides(const Claim& claim, Experiment& experiment);

/// The selection of claims and the inputs of check_claims.
struct CheckRequest {
  /// The claims to check. If empty, `paper` and `algorithm` select the claims. If those are empty
  /// too, Replay::claim is checked if it is set, and otherwise all claims of the first registered
  /// paper.
  Claims claims;
  /// A paper's id, "all" for every paper, or empty for the first registered paper.
  std::string paper;
  /// If not empty, only the claims about this algorithm are selected.
  std::string algorithm;
  /// Parameter values that override the replay file's.
  Choices parameter_values;
  /// Selects the printed or corrected form of the claims, and the precision.
  CheckOptions options;
  /// Whether the report expands the rows of claims with Claim::is_detail. It always does if
  /// `claims` is not empty.
  bool lists_details = false;
  /// Variables that override the replay file's. check_claims rejects one that no claim requests,
  /// unless a claim is not applicable.
  Variables variables;
};

/// The result of check_claims.
struct CheckResult {
  /// The instance with the request's overrides, before Paper::recast is applied.
  Instance instance;
  /// The options with which the claims were checked.
  CheckOptions options;
  /// One result for each selected claim.
  std::vector<ClaimResult> claims;
  /// Sentences that the report prints as notes, such as how the game was transformed.
  std::vector<std::string> notes;
  /// The parameter values with which the claims were checked.
  ParameterSummary parameters;
  /// Creates the papers' figures on demand, since they are expensive.
  std::function<std::vector<Figures>()> make_figures;
  /// Whether reports collapse the rows of claims with Claim::is_detail, unless they are refuted or
  /// undecided.
  bool collapses_details = false;
};

/// Checks several claims, as the command `check` does. Claims with the same paper and objective
/// share an Experiment.
/// @param replay The instance, and optionally the claim that it refutes.
/// @param request The selection of claims, overrides and options.
/// @return One result for each claim, with notes and a parameter summary.
/// @throws InputError If no claim is selected, or a parameter or variable is invalid.
/// @throws ClaimError If a claim's code throws std::logic_error.
CheckResult check_claims(const Replay& replay, const CheckRequest& request);

/// Lists the editions of the papers that the printed forms of claims refer to.
/// @param claims The claims whose papers are looked up by Claim::paper.
/// @return The distinct non-empty Paper::printed_version texts, in order of first occurrence.
/// @throws InputError If a claim's paper is not registered.
std::vector<std::string> get_printed_versions(const Claims& claims);

}  // namespace nashcert
