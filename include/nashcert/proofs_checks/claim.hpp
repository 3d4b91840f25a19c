/// @file
/// The description of a claim, and the lookup of registered claims.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "nashcert/proofs_checks/evidence.hpp"
#include "nashcert/proofs_checks/experiment.hpp"
#include "nashcert/proofs_checks/search_space.hpp"

namespace nashcert {

/// The category of an erratum in a paper's printed text.
enum class Fault { false_as_stated, gap_in_proof, notation_error, fixed_in_published_version };
/// Returns the description of an erratum category that reports print.
/// @param fault The category.
/// @return A static string, such as "false as stated".
const char* get_name(Fault fault);

/// A statement and the function that checks it. Text fields put mathematics between backticks.
struct Claim {
  /// A lower-case identifier. register_paper prefixes it with the paper's id and a slash, except
  /// for the first registered paper.
  std::string id;
  /// A short description for the claim's row in reports.
  std::string title;
  /// The algorithm that the claim concerns. If empty, registration sets it to the first entry of
  /// Paper::algorithms, if there is one.
  std::string algorithm;
  /// Alternative ids.
  std::vector<std::string> aliases;
  /// The location of the statement in the paper.
  std::string reference;
  /// The corrected statement.
  std::string statement;
  /// How the printed text differs from `statement`, or empty if it does not.
  std::string erratum;
  /// The category of `erratum`.
  Fault fault = Fault::notation_error;
  /// Whether `check` reads Experiment::as_printed, and so can check the uncorrected statement.
  bool has_printed_form = false;
  /// Whether the claim applies only if the start distribution Game::sigma is positive at every
  /// state.
  bool needs_positive_sigma = false;
  /// Whether the claim is exempt from Paper::get_parameter_overrides.
  bool takes_any_parameters = false;
  /// The ranges from which the counterexample search samples instances.
  SearchSpace space;
  /// Evaluates both sides of the statement on the Experiment, and records the comparisons in the
  /// Evidence.
  std::function<void(Experiment&, Evidence&)> check;
  /// Whether the claim is a proof step or a variant. Reports collapse its row unless it is refuted,
  /// undecided or requested.
  bool is_detail = false;
  /// The paper's id, set by registration. If empty, the claim uses the first paper's setting.
  std::string paper;
};

/// A list of claims.
using Claims = std::vector<Claim>;

/// Scales the bounds of a claim, to test that it can fail.
/// @param claim The original claim.
/// @param factor The multiplier of each positive bound.
/// @return An unregistered copy, with "-tightened" appended to its id.
Claim tightened(Claim claim, const Real& factor);

/// The version of a statement that is checked. `same` means that it needs no correction.
enum class Form { same, corrected, printed };
/// Returns the name of a statement's version that reports print.
/// @param form The version.
/// @return The static string "same", "corrected" or "printed".
const char* get_name(Form form);

/// Determines which version of a claim is checked.
/// @param claim The claim.
/// @param as_printed Whether the printed version was requested.
/// @return `printed` if `as_printed` and `claim.has_printed_form` are both set, `same` if the claim
/// has neither a printed form nor an erratum, and `corrected` otherwise.
Form get_checked_form(const Claim& claim, bool as_printed);

/// Lists the claims of a paper.
/// @param paper_id A paper's id, "all" for every paper, or empty for the first paper.
/// @return The claims, in registration order.
/// @throws InputError If `paper_id` is unknown.
Claims get_paper_claims(std::string_view paper_id = {});

/// Looks up a registered claim.
/// @param id The claim's id or alias in any letter case, optionally prefixed with a paper's id and
/// a slash.
/// @param paper_id The paper to search if `id` has no prefix. "all" searches each paper in order.
/// @return The claim, or null if there is none.
const Claim* find_claim(std::string_view id, std::string_view paper_id = {});

/// Looks up a registered claim that must exist.
/// @param id The claim's id or alias in any letter case, optionally prefixed with a paper's id and
/// a slash.
/// @param paper_id The paper to search if `id` has no prefix. "all" searches each paper in order.
/// @return The claim.
/// @throws InputError If there is no such claim, or if it does not belong to `paper_id`.
const Claim& claim_named(std::string_view id, std::string_view paper_id = {});

/// Looks up several registered claims.
/// @param ids The ids, as in claim_named. If empty, all claims of `paper_id` are returned.
/// @param paper_id The paper to search for ids without a prefix. "all" searches each paper in
/// order.
/// @return The claims, in the order of `ids`.
/// @throws InputError If claim_named rejects an id.
Claims get_claims(const std::vector<std::string>& ids, std::string_view paper_id = {});

/// Converts a claim's text to plain text.
/// @param text Text with mathematics between backticks, such as Claim::statement.
/// @return `text` with every backtick removed.
std::string strip_backticks(std::string text);

}  // namespace nashcert
