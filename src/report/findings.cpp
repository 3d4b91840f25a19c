#include "findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "nashcert/io/game_file.hpp"

namespace nashcert {
namespace {

template <class Predicate>
size_t count_findings_if(const ClaimResults& results, const Predicate& predicate) {
  return static_cast<size_t>(std::ranges::count_if(results, predicate, &ClaimResult::finding));
}

bool contains_verdict(const ClaimResults& results, Verdict verdict) {
  return count_findings_if(results,
                           [&](const Finding& finding) { return finding.verdict == verdict; }) > 0;
}

/// Returns the formatted left side, right side and ratio of the reported comparison. All three are
/// empty if there is no comparison, and the ratio is empty unless the right side is proved
/// positive.
std::vector<std::string> format_sides(const Finding& finding) {
  const std::optional<Comparison>& comparison = finding.reported_comparison;
  if (!comparison) return {"", "", ""};
  const std::optional<Real> ratio = comparison->compute_ratio();
  // A ratio in (1, 1.01) gets extra digits, so that it is not printed as 1.00.
  const int extra_digits =
      ratio && surely_less(1, *ratio) && surely_less(*ratio, nashcert::ratio(101, 100))
          ? std::min(estimate_integer_digits(1 / (*ratio - 1)) - 1, 9)
          : 0;
  return {format_certified_digits(comparison->lhs), format_certified_digits(comparison->rhs),
          ratio ? format_certified_digits(*ratio, 3 + extra_digits) : ""};
}

/// Returns a sentence that states which comparison the numbers of a row belong to.
std::string describe_comparison(const Comparison& comparison) {
  const std::string& label = comparison.label;
  const bool starts_with_number = !label.empty() && label[0] >= '0' && label[0] <= '9';
  return fmt::format("The row tests left {} right{}{}.", comparison.is_identity ? "=" : "<=",
                     label.empty()        ? ""
                     : starts_with_number ? " at the label "
                                          : " for ",
                     label);
}

/// Returns `finding.note`, which is a clause, as a sentence.
std::string format_note_sentence(const Finding& finding) {
  const char* prefix = "Note: ";
  if (finding.is_discarded) {
    prefix = "The claim does not apply, because it assumes that ";
  } else if (finding.verdict == Verdict::not_applicable) {
    prefix = "The claim does not apply: ";
  } else if (finding.verdict == Verdict::undecided) {
    prefix = "The claim is undecided: ";
  }
  return prefix + finding.note + (finding.note.ends_with('.') ? "" : ".");
}

/// Returns the sentences that qualify the verdict and the numbers of `result`.
std::vector<std::string> collect_remarks(const ClaimResult& result) {
  const Finding& finding = result.finding;
  const std::optional<Comparison>& comparison = finding.reported_comparison;
  std::vector<std::string> remarks;
  if (comparison && comparison->sample_count > 0)
    remarks.push_back("The left side is the mean of " +
                      format_count(comparison->sample_count, "sample") + ".");
  if (comparison && finding.verdict == Verdict::fails &&
      are_close_when_printed(comparison->lhs, comparison->rhs))
    remarks.push_back("The left side minus the right side is " +
                      format_difference(comparison->lhs, comparison->rhs) + ".");
  if (!finding.parameters.empty())
    remarks.push_back("The run used " + format_options(finding.parameters) + ".");
  if (finding.is_rounded)
    remarks.emplace_back("The verdict covers the output of a float64 run, not the exact iterates.");
  for (const auto& [name, value] : result.parameter_overrides) {
    remarks.push_back(fmt::format("The claim uses {} = {} instead of the given value.", name,
                                  format_certified_digits(value)));
  }
  if (!finding.required_parameters.empty()) {
    std::string& sentence =
        remarks.emplace_back(format_required_parameters(finding.required_parameters) + ".");
    sentence[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(sentence[0])));
  }
  if (!finding.variables.empty() && result.shows_variables) {
    constexpr size_t max_text_length = 150;
    const std::string text = format_variables(finding.variables);
    remarks.push_back(text.size() <= max_text_length
                          ? "The claim's variables are " + text + "."
                          : "The JSON output lists the claim's variables.");
  }
  if (!finding.note.empty()) remarks.push_back(format_note_sentence(finding));
  return remarks;
}

/// Returns the verdict of `result`, with the form that it covers if the claim has two forms.
std::string format_verdict_with_form(const ClaimResult& result, bool as_printed) {
  std::string verdict(get_displayed_verdict(result.finding));
  const Form form = get_checked_form(result.claim, as_printed);
  if (form == Form::same || result.finding.verdict == Verdict::not_applicable) return verdict;
  return verdict + (form == Form::corrected ? " (corrected form)" : " (as printed)");
}

/// Returns `results` stably sorted into the verdicts fails, rejected, undecided and all others.
ClaimResults sort_by_severity(ClaimResults results) {
  std::ranges::stable_sort(results, std::greater(), [](const ClaimResult& result) {
    return std::max(result.finding.verdict, Verdict::consistent);
  });
  return results;
}

ClaimCard make_claim_card(const ClaimResult& result, bool as_printed) {
  const Claim& claim = result.claim;
  const Finding& finding = result.finding;
  const Form form = get_checked_form(claim, as_printed);
  ClaimCard card{claim.id, format_claim_heading(claim),
                 format_verdict_with_form(result, as_printed), claim.reference};
  if (form == Form::printed) {
    card.paragraphs = {make_erratum_paragraph(claim)};
    card.unchecked_form = {{"The verdict does not cover the corrected statement."},
                           make_statement_paragraph(claim)};
  } else {
    card.paragraphs = {make_statement_paragraph(claim)};
    if (!claim.erratum.empty())
      card.unchecked_form = {{"The verdict does not cover the text that the paper prints."},
                             make_erratum_paragraph(claim)};
  }
  if (const std::vector<std::string> remarks = collect_remarks(result); !remarks.empty())
    card.paragraphs.push_back({fmt::format("{}", fmt::join(remarks, " "))});
  const std::vector<std::string> sides = format_sides(finding);
  card.fields = {
      {"left side", sides[0]},
      {"right side", sides[1]},
      {"ratio", sides[2]},
      {"comparison shown", finding.reported_comparison ? finding.reported_comparison->label : ""},
      {"comparisons made", std::to_string(finding.comparison_count)}};
  std::erase_if(card.fields, [](const auto& field) { return field.second.empty(); });
  return card;
}

}  // namespace

Status get_exit_status(const ClaimResults& results) {
  if (count_findings_if(results,
                        [](const Finding& finding) { return is_refutation(finding.verdict); }) > 0)
    return Status::refuted;
  const bool are_all_discarded =
      !results.empty() &&
      count_findings_if(results, std::mem_fn(&Finding::is_discarded)) == results.size();
  return contains_verdict(results, Verdict::undecided) || are_all_discarded ? Status::undecided
                                                                            : Status::success;
}

Status get_search_status(const ClaimResults& results) {
  const Status status = get_exit_status(results);
  const bool has_untested_claim = contains_verdict(results, Verdict::not_applicable);
  return status == Status::success && has_untested_claim ? Status::undecided : status;
}

bool is_vacuous_pass(const Finding& finding) {
  return finding.is_vacuous() && finding.verdict < Verdict::undecided;
}

std::string_view get_displayed_verdict(const Finding& finding) {
  return is_vacuous_pass(finding) ? "vacuous" : get_name(finding.verdict);
}

ReportTable make_verdict_table(
    const ClaimResults& results, bool as_printed,
    const std::function<std::string(const ClaimResult&)>& describe_search) {
  ReportTable table{{"claim", "verdict", "left side", "right side", "ratio"}, {}, 1};
  for (const ClaimResult& result : sort_by_severity(results)) {
    std::vector<std::string>& row = table.rows.emplace_back(format_sides(result.finding));
    row.insert(row.begin(), {result.claim.id, format_verdict_with_form(result, as_printed)});
    std::vector<std::string> sentences;
    if (!result.claim.title.empty()) sentences.push_back(result.claim.title + ".");
    if (result.finding.reported_comparison)
      sentences.push_back(describe_comparison(*result.finding.reported_comparison));
    sentences.append_range(collect_remarks(result));
    if (describe_search) sentences.push_back(describe_search(result));
    table.remarks.push_back(fmt::format("{}", fmt::join(sentences, " ")));
    table.links.push_back(result.claim.id);
  }
  return table;
}

void add_refutation(Page& page, const ClaimResult& result, bool as_printed, bool include_figures) {
  if (include_figures) return page.add_block(make_claim_card(result, as_printed));
  const Claim& claim = result.claim;
  page.add_block(Heading{"Refuted: " + claim.id});
  const Paragraph paragraph = get_checked_form(claim, as_printed) == Form::printed
                                  ? make_erratum_paragraph(claim)
                                  : make_statement_paragraph(claim);
  if (!paragraph.text.empty()) page.add_block(paragraph);
}

void add_unrefuted_cards(Page& page, const ClaimResults& results, bool as_printed) {
  if (std::ranges::all_of(
          results, [](const ClaimResult& result) { return is_refutation(result.finding.verdict); }))
    return;
  page.add_block(Heading{"Statements of the claims that were not refuted"});
  for (const ClaimResult& result : sort_by_severity(results)) {
    if (!is_refutation(result.finding.verdict)) page.add_block(make_claim_card(result, as_printed));
  }
}

void write_finding(JsonWriter& json, const ClaimResult& result, bool as_printed) {
  const Finding& finding = result.finding;
  const std::optional<Comparison>& comparison = finding.reported_comparison;
  json.write_member("id", result.claim.id);
  json.write_member("title", result.claim.title);
  json.write_member("verdict", get_name(finding.verdict));
  json.write_member("form", get_name(get_checked_form(result.claim, as_printed)));
  json.write_member("lhs", comparison ? std::optional(comparison->lhs) : std::nullopt);
  json.write_member("rhs", comparison ? std::optional(comparison->rhs) : std::nullopt);
  json.write_member("instances", finding.comparison_count);
  json.write_member("vacuous", finding.is_vacuous());
  json.write_member("non_vacuous", finding.non_vacuous_count);
  if (comparison) {
    json.write_member("relation", comparison->is_identity ? "=" : "<=");
    json.write_member("ratio_estimate", comparison->estimate_ratio());
    json.write_member("place", comparison->label);
  }
  if (finding.tightest_comparison && !finding.tightest_comparison->is_identity)
    json.write_member("tightest_ratio_estimate", finding.tightest_comparison->estimate_ratio());
  for (const auto& [name, value] : result.parameter_overrides) json.write_member(name, value);
  if (finding.sample_count > 0) {
    json.write_member("confidence", (1 - negative_power_of_ten(significance_digits)).estimate());
    json.write_member("samples", finding.sample_count);
    json.write_member("sides_are_estimates", comparison && comparison->sample_count > 0);
  }
  json.write_member("rounded_run", finding.is_rounded);
  if (!finding.parameters.empty())
    write_parameter_values(json.write_key("parameters"), finding.parameters);
  if (!finding.variables.empty()) write_variables(json.write_key("variables"), finding.variables);
  if (!finding.required_parameters.empty())
    write_parameter_values(json.write_key("needs"), finding.required_parameters);
  if (!finding.note.empty()) json.write_member("note", finding.note);
}

}  // namespace nashcert
