// The conclusion that starts the reports of `check`, `falsify` and `tighten`.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "findings.hpp"
#include "nashcert/game/objective.hpp"

namespace nashcert {
namespace {

/// The claims with one displayed verdict. `predicate` follows "3 claims were".
struct VerdictGroup {
  std::string_view verdict;
  std::string predicate;
};

/// Verdict groups that the conclusion counts together.
struct VerdictCategory {
  const char* term;
  /// The predicate in the first sentence, for one claim and for several claims.
  std::array<const char*, 2> predicates;
  Severity severity;
  std::vector<VerdictGroup> groups;
};

/// Returns the categories in display order. `digits` is the accuracy of the verdict `agrees`.
std::vector<VerdictCategory> make_verdict_categories(int digits) {
  const std::string by_test =
      fmt::format("by a statistical test at the significance level 1e-{}", significance_digits);
  return {
      {"Refuted",
       {"was refuted", "were refuted"},
       Severity::failure,
       {{"fails", "proved false"}, {"rejected", "rejected " + by_test}}},
      {"Held", {"held", "held"}, Severity::success, {{"holds", "proved true in every comparison"}}},
      {"Not rejected",
       {"passed a statistical test", "passed a statistical test"},
       Severity::warning,
       {{"consistent", "not rejected " + by_test + ", which is no proof"}}},
      {"Inconclusive",
       {"was inconclusive", "were inconclusive"},
       Severity::warning,
       {{"undecided", "undecided at the limit on precision or work"},
        {"vacuous", "vacuous, and so could not have been refuted"},
        {"agrees",
         fmt::format(
             "neither proved nor refuted (the verdict `agrees`), because the two sides match to "
             "at least {} digits",
             digits)},
        {"not-applicable", "not applicable, because a hypothesis is not met"}}}};
}

/// Joins `items` as in "a, b and c".
std::string join_as_english_list(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

/// Lists the first of `ids`, up to about `max_length` characters, and counts the others.
std::string format_bounded_id_list(const std::vector<std::string>& ids, size_t max_length) {
  std::vector<std::string> items;
  for (size_t length = 0;
       items.size() < ids.size() && (length < max_length || items.size() + 1 == ids.size());)
    length += items.emplace_back(ids[items.size()]).size() + 2;
  if (items.size() < ids.size()) items.push_back(fmt::format("{} more", ids.size() - items.size()));
  return join_as_english_list(items);
}

/// Appends to `entry` the sentences about the claims of `group`, and returns their number.
size_t describe_verdict_group(DefinitionList::Entry& entry, const VerdictGroup& group,
                              const ClaimResults& results, bool as_printed) {
  std::vector<std::string> ids;
  size_t rounded_count = 0;
  size_t corrected_count = 0;
  for (const ClaimResult& result : results) {
    if (get_displayed_verdict(result.finding) != group.verdict) continue;
    ids.push_back(result.claim.id);
    rounded_count += result.finding.is_rounded ? 1 : 0;
    corrected_count += get_checked_form(result.claim, as_printed) == Form::corrected ? 1 : 0;
  }
  if (ids.empty()) return 0;
  std::string& text = entry.paragraphs.emplace_back(
      fmt::format("{} {} {}: {}.", format_count(ids.size(), "claim"),
                  ids.size() == 1 ? "was" : "were", group.predicate,
                  format_bounded_id_list(ids, entry.severity == Severity::failure   ? 400
                                              : entry.severity == Severity::success ? 150
                                                                                    : 60)));
  if (group.verdict == "agrees") text += " A true equality often gets this verdict.";
  if (entry.severity != Severity::success) return ids.size();
  const auto add_qualification = [&](size_t count, const char* proved_subject) {
    if (count == 0) return;
    text += fmt::format(" For {}, the proof covers {}.",
                        ids.size() == 1 ? "this claim" : fmt::format("{} of these claims", count),
                        proved_subject);
  };
  add_qualification(corrected_count, "a corrected form");
  add_qualification(rounded_count, "the output of a float64 run, not the exact iterates");
  return ids.size();
}

/// Returns sentences that count the claims checked in corrected form and point to the errata, or an
/// empty string if there are none.
std::string describe_corrections(const ClaimResults& results, bool as_printed) {
  size_t corrected_count = 0;
  std::string errata_page;
  for (const ClaimResult& result : results) {
    if (get_checked_form(result.claim, as_printed) != Form::corrected) continue;
    ++corrected_count;
    if (errata_page.empty()) errata_page = get_paper(result.claim.paper).errata_page;
  }
  if (corrected_count == 0) return {};
  return fmt::format(
      "{} {} checked in a corrected form, not as printed in the paper. For both forms of a claim, "
      "{}run `nashcert claims ID`.{}",
      format_count(corrected_count, "claim"), corrected_count == 1 ? "was" : "were",
      errata_page.empty() ? "" : "read " + errata_page + " or ",
      as_printed ? " The option --as-printed does not affect a claim for which nashcert can check "
                   "only the corrected form."
                 : "");
}

/// Returns the subject of a sentence about `claim`, which names the form that was checked.
std::string name_single_claim(const Claim& claim, bool as_printed) {
  const Form form = get_checked_form(claim, as_printed);
  return form == Form::same ? "The claim " + claim.id
                            : fmt::format("The {} form of the claim {}", get_name(form), claim.id);
}

}  // namespace

std::string describe_claim_sources(const ClaimResults& results) {
  std::vector<std::string> paper_ids;
  for (const ClaimResult& result : results) {
    if (!std::ranges::contains(paper_ids, result.claim.paper))
      paper_ids.push_back(result.claim.paper);
  }
  const bool has_custom_claim = std::erase(paper_ids, "") > 0;
  std::string sources = has_custom_claim ? "user-defined" : "";
  if (!paper_ids.empty()) {
    sources += fmt::format("{}from the paper{} {}", has_custom_claim ? " or " : "",
                           paper_ids.size() == 1 ? "" : "s", join_as_english_list(paper_ids));
  }
  return fmt::format("The {} {}.", results.size() == 1 ? "claim is" : "claims are", sources);
}

std::string describe_checked_game(const Game& game) {
  const std::string& title = game.setting().title;
  return fmt::format("{} with {}, up to {}x{} actions per state and {}",
                     title.empty() ? "one game" : "the game " + quote_text(title),
                     format_count(game.states(), "state"), game.most_actions(Player::max),
                     game.most_actions(Player::min), describe_objective(game));
}

std::string format_comparison_count(const ClaimResults& results) {
  size_t comparison_count = 0;
  for (const ClaimResult& result : results) comparison_count += result.finding.comparison_count;
  return format_count(comparison_count, "comparison");
}

std::string describe_search_space(const ClaimResults& results) {
  size_t state_count = 0;
  size_t action_count = 0;
  for (const ClaimResult& result : results) {
    const SearchSpace& space = result.claim.space;
    state_count = std::max(state_count, space.max_state_count);
    action_count = std::max(
        {action_count, space.get_action_limit(Player::max), space.get_action_limit(Player::min)});
  }
  return fmt::format("The random games have up to {} and up to {} per player.",
                     format_count(state_count, "state"), format_count(action_count, "action"));
}

void add_verdict_summary(Page& page, const ClaimResults& results, const CheckOptions& options,
                         std::string scope) {
  DefinitionList summary;
  std::vector<std::string> clauses;
  for (const VerdictCategory& category : make_verdict_categories(options.digits)) {
    DefinitionList::Entry entry{category.term, {}, category.severity};
    size_t count = 0;
    for (const VerdictGroup& group : category.groups)
      count += describe_verdict_group(entry, group, results, options.as_printed);
    if (count == 0) {
      if (category.severity == Severity::failure && results.size() != 1)
        clauses.emplace_back("none was refuted");
      continue;
    }
    clauses.push_back((results.size() == 1 ? "" : std::to_string(count) + " ") +
                      category.predicates.at(count == 1 ? 0 : 1));
    summary.entries.push_back(std::move(entry));
  }
  page.is_conclusion_first = true;
  page.conclusion =
      results.size() == 1
          ? fmt::format("{} {}.", name_single_claim(results[0].claim, options.as_printed),
                        clauses[0])
          : fmt::format("Of {} claims, {}.", results.size(), join_as_english_list(clauses));
  if (std::string corrections = describe_corrections(results, options.as_printed);
      !corrections.empty())
    summary.entries.push_back({"Corrected", {std::move(corrections)}});
  page.add_paragraph(std::move(scope));
  page.add_block(std::move(summary));
}

}  // namespace nashcert
