#include "nashcert/report/samples_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "discrepancies.hpp"
#include "nashcert/io/answer.hpp"
#include "nashcert/report/formatting.hpp"

namespace nashcert {
namespace {

/// Returns the index of the parameter and, for a tabular policy, the action that it belongs to.
std::string format_parameter(const Game& game, const SampleComparison& result, size_t index) {
  if (!result.is_tabular) return std::to_string(index);
  const std::vector<size_t>& offsets = game.data().action_offsets[result.options.player];
  const size_t i = index % offsets.back();
  const auto s = static_cast<size_t>(std::ranges::upper_bound(offsets, i) - offsets.begin() - 1);
  const std::string step = result.mean.size() > offsets.back()
                               ? fmt::format("time step {}, ", index / offsets.back())
                               : "";
  return fmt::format("{} ({}state {}, action {})", index, step, game.state_name(s),
                     game.action_name(result.options.player, s, i - offsets[s]));
}

void add_sample_table(Page& page, const Game& game, const SampleComparison& result) {
  constexpr size_t max_row_count = 10;
  std::vector<size_t> indices = tabulate(result.mean.size(), std::identity());
  std::string selection;
  if (indices.size() > max_row_count) {
    std::ranges::stable_sort(indices, std::greater(), [&](size_t j) {
      const double deviation = std::abs(result.mean[j] - result.expected[j]);
      return deviation == 0 ? 0 : deviation / result.margins[j];
    });
    selection = fmt::format(", for the {} of {} parameters that deviate most", max_row_count,
                            indices.size());
    indices.resize(max_row_count);
  }
  page.add_paragraph(fmt::format(
      "The {} player's true gradient (expected) and the mean of {} samples{}. The margin is the "
      "largest difference that passes.",
      to_name(result.options.player), result.sample_count, selection));
  ReportTable table{{"parameter", "expected", "mean", "mean - expected", "margin"}};
  for (const size_t j : indices) {
    table.rows.push_back({format_parameter(game, result, j),
                          fmt::format("{:.4g}", result.expected[j]),
                          fmt::format("{:.4g}", result.mean[j]),
                          fmt::format("{:.3g}", result.mean[j] - result.expected[j]),
                          fmt::format("{:.3g}", result.margins[j])});
  }
  page.add_block(std::move(table));
}

void add_test_properties(Page& page, const SampleComparison& result) {
  page.add_paragraph(describe_start_distribution(*result.options.start));
  page.add_paragraph(fmt::format(
      "The test rejects an estimator whose bias is at most {:.3g} in every parameter with a "
      "probability of at most {} (the level). It assumes that the samples are independent and "
      "identically distributed, and that no sample can lie much further from the mean than those "
      "received or than one score times one return.",
      *result.options.tolerance, result.options.level));
  std::string power = fmt::format(
      "With a probability of about {} or more, the test detects a bias of {:.3g} in any one "
      "parameter",
      detection_power, std::ranges::max(result.detectable_biases));
  if (const std::optional<double> error = result.detectable_scale_error) {
    power += fmt::format(", or an error of {:.1f}% in the scale of the gradient", 100 * *error);
    if (*error >= 1 && result.has_passed())
      power += ". An estimator with the expectation 0 could therefore pass too; draw more samples";
  }
  page.add_paragraph(power + ".");
}

void add_cause_fits(Page& page, const SampleComparison& result) {
  if (result.fits.empty())
    return page.add_paragraph("No known bug was identified as the cause of the bias.");
  if (result.get_likely_cause() == nullptr)
    page.add_paragraph(
        "The numbers match those of a solver with any one of the following known bugs. "
        "The samples do not distinguish between these known bugs on this game:");
  for (const auto& [cause, variant, is_simplest] : result.fits) {
    if (!is_simplest) {
      page.add_paragraph(
          fmt::format("A bug with more fitted parameters also fits ({}): {}.", cause->id, variant));
      continue;
    }
    page.add_paragraph(
        fmt::format("{} The variant that fits: {}.",
                    cause == result.get_likely_cause()
                        ? describe_likely_cause(*cause)
                        : fmt::format("Possible cause ({}): {}", cause->id, cause->explanation),
                    variant));
  }
}

void add_sample_comparison(Page& page, const Game& game, const SampleComparison& result) {
  add_sample_table(page, game, result);
  add_test_properties(page, result);
  if (result.has_passed()) {
    page.conclusion = fmt::format(
        "Statistical, not proved: the samples pass. No bias was detected at the level {}.",
        result.options.level);
    return;
  }
  if (result.options.diagnoses_failure) add_cause_fits(page, result);
  page.conclusion = fmt::format(
      "Statistical, not proved: the estimator is biased, at the level {}. The mean of a parameter, "
      "or of a linear combination of parameters, deviates by {:.3g} times its margin.",
      result.options.level, result.statistic);
}

void write_sample_test(JsonWriter& json, const SampleComparison& result) {
  json.write_member("count", result.sample_count);
  json.write_member("player", to_name(result.options.player));
  json.write_member("level", result.options.level);
  json.write_member("power", detection_power);
  json.write_member("statistic", result.statistic);
  json.write_member("detectable_bias", std::ranges::max(result.detectable_biases));
  json.write_member("detectable_scale_error", result.detectable_scale_error);
  json.write_member("expected", result.expected);
  json.write_member("mean", result.mean);
  json.write_member("margins", result.margins);
  json.write_member("detectable_biases", result.detectable_biases);
  json.write_key("fits").write_object([&] {
    for (const CauseFit& fit : result.fits) json.write_member(fit.cause->id, fit.variant);
  });
}

void write_sample_comparison(JsonWriter& json, const Game& game, const SampleComparison& result) {
  double error = 0;
  for (const auto& [mean, expected] : std::views::zip(result.mean, result.expected))
    error = std::max(error, std::abs(mean - expected));
  std::vector<std::string> cause_ids;
  for (const CauseFit& fit : result.fits) {
    if (fit.is_simplest) cause_ids.emplace_back(fit.cause->id);
  }
  json.write_member("passed", result.has_passed());
  json.write_member("evidence", "statistical");
  json.write_member("error", Real::from_double(error));
  json.write_key("worst_state").write_null();
  json.write_member("target", "policies");
  json.write_member("likely_cause",
                    cause_ids.size() == 1 ? std::optional(cause_ids[0]) : std::nullopt);
  if (cause_ids.size() > 1) json.write_member("tied_causes", cause_ids);
  write_start(json, game, *result.options.start);
  json.write_member("tolerance", Real::from_double(*result.options.tolerance));
  json.write_key("parts").write_object([] {});
  json.write_key("samples").write_object([&] { write_sample_test(json, result); });
}

}  // namespace

Report make_samples_report(const Game& game, SampleComparison result) {
  Report report = make_game_report(game, "compare", default_digits);
  if (!result.has_passed()) report.status = Status::refuted;
  const auto shared_result = std::make_shared<const SampleComparison>(std::move(result));
  report.write_members = [=](JsonWriter& json) {
    write_sample_comparison(json, game, *shared_result);
  };
  report.fill_page = [=](Page& page, bool) { add_sample_comparison(page, game, *shared_result); };
  return report;
}

}  // namespace nashcert
