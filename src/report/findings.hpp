#pragma once

#include "nashcert/report/formatting.hpp"

// Formatting of claim results, shared by the reports of check, falsify and tighten.
namespace nashcert {

/// The result of each checked claim.
using ClaimResults = std::vector<ClaimResult>;

/// Returns `refuted` if any claim is refuted, otherwise `undecided` if any claim is undecided or
/// all are discarded, otherwise `success`.
Status get_exit_status(const ClaimResults& results);

/// Returns get_exit_status(results), but `undecided` instead of `success` if any verdict is
/// Verdict::not_applicable, which means that the search never tested that claim.
Status get_search_status(const ClaimResults& results);

/// Returns the id of `claim`, followed by its title if it has one.
std::string format_claim_heading(const Claim& claim);

/// Returns the statement of `claim`, marked as corrected if the claim has an erratum. The text is
/// empty if the claim has no statement.
Paragraph make_statement_paragraph(const Claim& claim);

/// Returns true if `finding` is vacuous and its verdict is neither undecided nor a refutation.
bool is_vacuous_pass(const Finding& finding);

/// Returns the verdict that pages print: "vacuous" if is_vacuous_pass(finding), and otherwise the
/// name of `finding.verdict`.
std::string_view get_displayed_verdict(const Finding& finding);

/// Returns a table with one row per claim, refutations first. If `describe_search` is set, the
/// sentences that it returns for a claim end the remark under that claim's row.
ReportTable make_verdict_table(
    const ClaimResults& results, bool as_printed,
    const std::function<std::string(const ClaimResult&)>& describe_search = {});

/// Appends a refuted claim: a ClaimCard if `include_figures` is set, and otherwise a heading with
/// its statement, or with its erratum if the printed form was checked.
void add_refutation(Page& page, const ClaimResult& result, bool as_printed, bool include_figures);

/// Appends a ClaimCard for each claim that was not refuted.
void add_unrefuted_cards(Page& page, const ClaimResults& results, bool as_printed);

/// Returns a sentence that states the origin of the claims: their papers, or the user.
std::string describe_claim_sources(const ClaimResults& results);

/// Returns a noun phrase that gives the title, size and objective of `game`.
std::string describe_checked_game(const Game& game);

/// Returns the total number of comparisons in `results`, as in "12 comparisons".
std::string format_comparison_count(const ClaimResults& results);

/// Returns a sentence that gives the size limits of the random games of a search.
std::string describe_search_space(const ClaimResults& results);

/// Starts `page` with its conclusion: the number of claims with each outcome, the paragraph `scope`
/// that says what they were checked on, and their ids by outcome.
void add_verdict_summary(Page& page, const ClaimResults& results, const CheckOptions& options,
                         std::string scope);

/// Adds a legend of the columns, verdicts, options and symbols that the page uses so far. The
/// legend follows the verdict tables if `include_figures` is set, and otherwise ends the page.
void add_legend(Page& page, const ClaimResults& results, bool include_figures);

/// Appends the instance of `search`. If it was saved and `page.is_for_print` is false, also appends
/// the shell command, or for a custom claim the Python call, that replays it.
void add_search_instance(Page& page, const SearchResult& search);

/// Writes the JSON members that describe one claim result.
void write_finding(JsonWriter& json, const ClaimResult& result, bool as_printed);

}  // namespace nashcert
