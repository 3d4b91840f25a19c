// The report of `tighten`.

#include <fmt/format.h>

#include "findings.hpp"
#include "nashcert/io/game_file.hpp"

namespace nashcert {
namespace {

ClaimResult to_claim_result(const WorstCase& worst_case) {
  return {worst_case.search.claim, worst_case.search.finding, {}, false};
}

void write_worst_case(JsonWriter& json, const WorstCase& worst_case) {
  write_finding(json, to_claim_result(worst_case), worst_case.search.as_printed);
  json.write_member("ratio", worst_case.ratio);
  if (!worst_case.search.path.empty()) json.write_member("file", worst_case.search.path);
  write_json_game(json.write_key("instance"), worst_case.search.to_replay());
}

void write_tightening_result(JsonWriter& json, const TighteningResult& result) {
  write_worst_case(json, result.worst_case);
  if (result.profile_variable.empty()) return;
  json.write_member("over", result.profile_variable);
  json.write_member("exponent_estimate", result.exponent);
  write_object_array(json, "profile", result.profile, [&](const auto& point) {
    json.write_member("at", point.first.to_fraction());
    write_worst_case(json, point.second);
  });
}

/// Formats `x` as a decimal and never as a fraction, so that a column of ratios is easy to compare.
std::string format_decimal_ratio(const Real& x) {
  const std::string ratio_text = format_certified_digits(x, 4);
  return !ratio_text.contains('/') ? ratio_text : proved_places(x, 4);
}

void add_profile(Page& page, const TighteningResult& result, bool include_figures) {
  const bool is_discount = result.profile_variable == "discount";
  const std::string& claim_id = result.worst_case.search.claim.id;
  const std::string variable_name =
      is_discount ? "the effective horizon 1/(1 - gamma)" : result.profile_variable;
  page.add_block(
      Heading{fmt::format("The largest ratio found for {} at each value of {}", claim_id,
                          is_discount ? "the discount gamma" : result.profile_variable)});
  ReportTable table{{result.profile_variable, "ratio"}};
  Series series{claim_id};
  for (const auto& [profile_value, worst_case] : result.profile) {
    table.rows.push_back({format_lossless_number(profile_value),
                          worst_case.ratio ? format_decimal_ratio(*worst_case.ratio) : ""});
    if (worst_case.ratio && !worst_case.ratio->is_infinite())
      series.points.emplace_back(is_discount ? 1 / (1 - profile_value) : profile_value,
                                 *worst_case.ratio);
  }
  page.add_block(std::move(table));
  if (result.exponent) {
    page.add_paragraph(fmt::format(
        "The ratio of {} is roughly proportional to {} to the power {:.2f}. This exponent is an "
        "estimate, not a proof.",
        claim_id, variable_name, std::abs(*result.exponent) < 0.005 ? 0 : *result.exponent));
  } else if (result.profile.size() > 1 && !result.is_interrupted) {
    page.add_paragraph(
        "No power law fits these ratios. If they rise and fall, the search may have missed some "
        "worst cases, and more --cases may help.");
  }
  if (!include_figures) return;
  std::string plot_id = claim_id;
  std::ranges::replace(plot_id, '/', '-');
  page.add_block(Plot{
      plot_id,
      fmt::format(
          "The largest ratio of left side to right side that the search found for the claim {}, "
          "against {}. The bound is tight at the ratio 1.",
          claim_id, variable_name),
      is_discount ? "effective horizon 1/(1 − γ)" : result.profile_variable,
      "ratio, left side / right side",
      true,
      {series}});
}

void fill_tighten_page(Page& page, const std::vector<TighteningResult>& results,
                       const ClaimResults& claim_results, const SearchOptions& options,
                       bool include_figures) {
  add_verdict_summary(page, claim_results, options.check,
                      fmt::format("{} The search maximised the ratio of a claim's left side to its "
                                  "right side, by local search from random games "
                                  "with the seed {}. {} Each verdict covers only the worst case "
                                  "that the search found for that claim. "
                                  "The ratio is proved for that case, unless the left side is a "
                                  "mean of samples. Another game may have a larger ratio.",
                                  describe_claim_sources(claim_results), options.seed,
                                  describe_search_space(claim_results)));
  if (results.size() == 1 && results[0].worst_case.ratio) {
    page.conclusion +=
        fmt::format(" The largest ratio of left side to right side that was found is {}.",
                    format_decimal_ratio(*results[0].worst_case.ratio));
  }
  page.add_block(make_verdict_table(claim_results, options.check.as_printed));
  for (const TighteningResult& result : results) {
    const SearchResult& search = result.worst_case.search;
    if (!result.profile_variable.empty()) add_profile(page, result, include_figures);
    if (!result.worst_case.ratio || (results.size() > 1 && !include_figures && !page.is_for_print))
      continue;
    page.add_block(Heading{"The worst case found for " + search.claim.id});
    add_search_instance(page, search);
  }
  add_legend(page, claim_results, include_figures);
  if (!include_figures) return;
  for (const ClaimResult& result : claim_results) {
    if (is_refutation(result.finding.verdict))
      add_refutation(page, result, options.check.as_printed, true);
  }
  add_unrefuted_cards(page, claim_results, options.check.as_printed);
}

}  // namespace

Report make_tighten_report(std::vector<TighteningResult> results, const SearchOptions& options) {
  const auto shared_results =
      std::make_shared<const std::vector<TighteningResult>>(std::move(results));
  const ClaimResults claim_results = map_elements(
      *shared_results,
      [](const TighteningResult& result) { return to_claim_result(result.worst_case); });
  const bool as_printed = options.check.as_printed;
  Report report{.kind = "tighten",
                .digits = options.check.digits,
                .status = get_search_status(claim_results)};
  for (const ClaimResult& claim_result : claim_results)
    report.sides.push_back({claim_result.finding.sides});
  report.write_members = [=](JsonWriter& json) {
    write_object_array(json, "claims", *shared_results, [&](const TighteningResult& result) {
      write_tightening_result(json, result);
    });
    json.write_member("as_printed", as_printed);
    json.write_member("seed", options.seed);
  };
  report.fill_page = [=](Page& page, bool include_figures) {
    fill_tighten_page(page, *shared_results, claim_results, options, include_figures);
  };
  return report;
}

}  // namespace nashcert
