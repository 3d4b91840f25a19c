// The reports of `check` and `falsify`.

#include <fmt/format.h>

#include <algorithm>

#include "findings.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

/// Appends the verdict table. If `check_result.collapses_details` is set, the claims with
/// `is_detail` that are neither refuted nor undecided go into a second, collapsed table.
void add_check_tables(Page& page, const CheckResult& check_result) {
  const bool as_printed = check_result.options.as_printed;
  ClaimResults expanded_results;
  ClaimResults collapsed_results;
  for (const ClaimResult& result : check_result.claims) {
    const bool is_collapsed = check_result.collapses_details && result.claim.is_detail &&
                              result.finding.verdict < Verdict::undecided;
    (is_collapsed ? collapsed_results : expanded_results).push_back(result);
  }
  if (!expanded_results.empty()) page.add_block(make_verdict_table(expanded_results, as_printed));
  if (collapsed_results.empty()) return;
  ReportTable details_table = make_verdict_table(collapsed_results, as_printed);
  details_table.collapsed_summary = fmt::format(
      "The table omits {} about single equations, proof steps or variants. No omitted claim was "
      "refuted or undecided. The option --all lists them.",
      format_count(collapsed_results.size(), "claim"));
  page.add_block(std::move(details_table));
}

/// Returns the sentences that say what `check` ran on, and what its verdicts do not prove.
std::string describe_check_scope(const CheckResult& check_result) {
  const std::string& parameters = check_result.parameters.description;
  return fmt::format(
      "{} The check made {} of a left side with a right side, on {}. "
      "{}{}A claim that holds here is not proved for other games or parameters.",
      describe_claim_sources(check_result.claims), format_comparison_count(check_result.claims),
      describe_checked_game(check_result.instance.game), parameters, parameters.empty() ? "" : " ");
}

void fill_check_page(Page& page, const CheckResult& check_result, bool include_figures) {
  const Instance& instance = check_result.instance;
  const ClaimResults& results = check_result.claims;
  const bool as_printed = check_result.options.as_printed;
  const bool has_refutation = get_exit_status(results) == Status::refuted;
  append_game_title(page, instance.game);
  add_verdict_summary(page, results, check_result.options, describe_check_scope(check_result));
  add_check_tables(page, check_result);
  if (include_figures && has_refutation)
    page.add_block(Heading{"Statements of the refuted claims"});
  for (const ClaimResult& result : results) {
    if (is_refutation(result.finding.verdict))
      add_refutation(page, result, as_printed, include_figures);
  }
  constexpr size_t max_printed_state_actions = 40;
  if ((include_figures || page.is_for_print) && has_refutation &&
      instance.game.data().state_action_count() <= max_printed_state_actions) {
    page.add_block(Heading{"The game that was checked"});
    add_instance(page, instance);
  }
  add_legend(page, results, include_figures);
  if (!include_figures) return;
  for (const auto& [heading, plots] : check_result.make_figures()) {
    if (!plots.empty()) page.add_block(Heading{heading});
    for (const Plot& plot : plots) page.add_block(plot);
  }
  add_unrefuted_cards(page, results, as_printed);
}

/// Returns sentences that count the cases of `search` that tested the claim or were discarded.
std::string describe_case_counts(const SearchResult& search) {
  const std::string cases = format_count(search.case_count, "case");
  std::string text =
      search.finding.comparison_count == 0 && search.finding.verdict == Verdict::not_applicable
          ? "The claim applied to no case, so nothing was tested."
          : fmt::format("The claim was tested non-vacuously in {} of {}.",
                        search.non_vacuous_case_count, cases);
  for (const auto& [assumption, count] : search.discard_counts)
    text += fmt::format(" The assumption that {} discarded {} of {}.", assumption, count, cases);
  return text;
}

void fill_falsify_page(Page& page, const std::vector<SearchResult>& searches,
                       const ClaimResults& results, const SearchOptions& options,
                       bool include_figures) {
  const bool as_printed = options.check.as_printed;
  size_t case_count = 0;
  for (const SearchResult& search : searches) case_count += search.case_count;
  add_verdict_summary(
      page, results, options.check,
      fmt::format(
          "{} The search checked {} from the seed {}, and made {} of a left side with a right "
          "side. "
          "A case is a game with the claim's other inputs, drawn at random or found by local "
          "search. {}{}",
          describe_claim_sources(results), format_count(case_count, "case"), options.seed,
          format_comparison_count(results), describe_search_space(results),
          std::ranges::all_of(
              results,
              [](const ClaimResult& result) { return is_refutation(result.finding.verdict); })
              ? ""
              : " A claim that holds in these cases is not proved for other games or parameters."));
  page.add_block(make_verdict_table(results, as_printed, [&](const ClaimResult& result) {
    return describe_case_counts(*std::ranges::find(
        searches, result.claim.id, [](const SearchResult& search) { return search.claim.id; }));
  }));
  for (size_t i = 0; i < results.size(); ++i) {
    const SearchResult& search = searches[i];
    const Verdict verdict = search.finding.verdict;
    if (is_refutation(verdict)) {
      add_refutation(page, results[i], as_printed, include_figures);
      page.add_block(Heading{"The counterexample to " + search.claim.id});
    } else if (results.size() == 1 && search.finding.reported_comparison) {
      page.add_block(Heading{std::string("The tightest case found") +
                             (verdict == Verdict::holds ? "" : " that has this verdict")});
    } else {
      continue;
    }
    add_search_instance(page, search);
  }
  add_legend(page, results, include_figures);
  if (include_figures) add_unrefuted_cards(page, results, as_printed);
}

}  // namespace

void add_search_instance(Page& page, const SearchResult& search) {
  add_instance(page, search.instance);
  if (search.path.empty() || page.is_for_print) return;
  page.add_paragraph("This case is saved in a file. To check it again, run:");
  if (!search.claim.paper.empty())
    return page.add_block(CodeListing{"nashcert check " + quote_shell_argument(search.path)});
  // The executable contains only the built-in papers, so a custom claim needs a Python call.
  const std::string path_literal =
      write_to_string([&](Output& out) { JsonWriter(out).write_value(search.path); });
  page.add_block(CodeListing{fmt::format("check({}, your_claim)", path_literal)});
}

Report make_check_report(CheckResult result) {
  const auto shared_result = std::make_shared<const CheckResult>(std::move(result));
  const CheckOptions options = shared_result->options;
  Report report =
      make_game_report(shared_result->instance.game, "check", options.digits, shared_result->notes);
  report.status = get_exit_status(shared_result->claims);
  report.sides = map_elements(shared_result->claims, [](const ClaimResult& claim_result) {
    return std::vector{claim_result.finding.sides};
  });
  report.write_members = [=](JsonWriter& json) {
    write_object_array(json, "claims", shared_result->claims, [&](const ClaimResult& claim_result) {
      write_finding(json, claim_result, options.as_printed);
    });
    json.write_member("as_printed", options.as_printed);
    for (const auto& [key, parameters] : shared_result->parameters.groups)
      write_parameter_values(json.write_key(key), parameters);
  };
  report.fill_page = [=](Page& page, bool include_figures) {
    fill_check_page(page, *shared_result, include_figures);
  };
  return report;
}

Report falsify_report(std::vector<SearchResult> searches, const SearchOptions& options) {
  const ClaimResults results = map_elements(searches, [](const SearchResult& search) {
    return ClaimResult{search.claim, search.finding, search.parameter_overrides, false};
  });
  const auto shared_searches =
      std::make_shared<const std::vector<SearchResult>>(std::move(searches));
  const bool as_printed = options.check.as_printed;
  Report report{
      .kind = "falsify", .digits = options.check.digits, .status = get_search_status(results)};
  for (const SearchResult& search : *shared_searches)
    report.sides.push_back({search.finding.sides, search.case_sides});
  if (as_printed)
    report.notes = get_printed_versions(map_elements(results, std::mem_fn(&ClaimResult::claim)));
  if (!surely_equal(options.budget, 1) &&
      std::ranges::all_of(results, [](const ClaimResult& result) {
        return result.claim.space.unset_parameters.empty();
      })) {
    report.notes.emplace_back("No selected claim uses the parameter budget.");
  }
  report.write_members = [=](JsonWriter& json) {
    write_object_array(json, "claims", results.size(), [&](size_t i) {
      const SearchResult& search = (*shared_searches)[i];
      write_finding(json, results[i], as_printed);
      json.write_member("cases", search.case_count);
      json.write_member("undecided_cases", search.undecided_case_count);
      json.write_member("non_vacuous_cases", search.non_vacuous_case_count);
      json.write_key("discarded").write_object([&] {
        for (const auto& [assumption, count] : search.discard_counts)
          json.write_member(assumption, count);
      });
      json.write_member("counterexample",
                        search.path.empty() ? std::nullopt : std::optional(search.path));
      write_json_game(json.write_key("instance"), search.to_replay());
    });
    json.write_member("as_printed", as_printed);
    json.write_member("seed", options.seed);
  };
  report.fill_page = [=](Page& page, bool include_figures) {
    fill_falsify_page(page, *shared_searches, results, options, include_figures);
  };
  return report;
}

}  // namespace nashcert
