// The report of `run` for algorithms that are compared on one game.

#include <fmt/format.h>

#include "findings.hpp"

namespace nashcert {
namespace {

void write_method_run(JsonWriter& json, const Game& game, const MethodRun& run) {
  const Method& method = *run.named_method.method;
  json.write_member("algorithm", run.named_method.id);
  json.write_member("description", method.description);
  json.write_member("one_sided", method.is_one_sided);
  json.write_member("rounded_run", method.is_rounded);
  write_parameter_values(json.write_key("parameters"), run.parameters);
  write_object_array(json, "iterations", run.steps, [&](const MethodRun::Step& step) {
    json.write_member("t", step.t);
    json.write_member("gap", step.gap);
    json.write_member("duality_gap", step.duality_gap);
    json.write_member("response_gap", step.response_gap);
  });
  json.write_key("max_policy").write_state_table(game, run.last_iterate.policies.max);
  json.write_key("min_policy").write_state_table(game, run.last_iterate.policies.min);
  if (!run.last_iterate.value.empty())
    json.write_key("value").write_state_table(game, run.last_iterate.value);
}

Plot make_comparison_plot(const AlgorithmComparison& comparison) {
  Plot plot{"gaps",
            "The optimality gap of each algorithm's max policy x at each iteration: the value V* "
            "of the game "
            "minus the value Vˣ that x guarantees, averaged over ρ.",
            "iteration t", "optimality gap V* − Vˣ", false};
  bool has_one_sided_run = false;
  for (const MethodRun& run : comparison.runs) {
    const bool is_one_sided = run.named_method.method->is_one_sided;
    has_one_sided_run = has_one_sided_run || is_one_sided;
    Series& series = plot.series.emplace_back(
        Series{run.named_method.id + (is_one_sided ? " (fixed min policy)" : "")});
    for (const MethodRun::Step& step : run.steps)
      series.points.emplace_back(step.t, is_one_sided ? step.response_gap : step.gap);
  }
  if (has_one_sided_run) {
    plot.y_label = "gap of the max policy x";
    plot.title +=
        " Where the min policy is fixed, the curve shows how much less x earns against that policy "
        "than a best response does.";
  }
  return plot;
}

/// Formats `gap` to 3 significant digits, or as an upper bound if `digits` places cannot show
/// those.
std::string format_final_gap(const Real& gap, int digits) {
  return surely_less(gap, negative_power_of_ten(digits - 3)) && !gap.is_zero()
             ? fmt::format("below 1e-{}", digits - 3)
             : format_certified_digits(gap, 3);
}

ReportTable make_final_gap_table(const AlgorithmComparison& comparison, int digits) {
  ReportTable table{{"algorithm", "optimality gap", "duality gap"}};
  for (const MethodRun& run : comparison.runs) {
    const Method& method = *run.named_method.method;
    const MethodRun::Step& last_step = run.steps.back();
    table.rows.push_back({run.named_method.id, format_final_gap(last_step.gap, digits),
                          format_final_gap(last_step.duality_gap, digits)});
    std::string& remark =
        table.remarks.emplace_back("The run used " + format_options(run.parameters) + ".");
    if (method.is_rounded)
      remark += " The run rounds its iterates, so the gaps are those of the rounded policies.";
    if (method.is_one_sided) {
      remark +=
          " The min policy is fixed. Against that policy, the value of a best response minus the "
          "value of the last max policy is " +
          format_final_gap(last_step.response_gap, digits) + ".";
    }
  }
  return table;
}

}  // namespace

Report make_algorithm_comparison_report(const Game& game, AlgorithmComparison comparison,
                                        int digits) {
  Report report = make_game_report(game, "race", digits, comparison.notes);
  const auto shared_comparison = std::make_shared<const AlgorithmComparison>(std::move(comparison));
  report.write_members = [=](JsonWriter& json) {
    write_object_array(json, "runs", shared_comparison->runs,
                       [&](const MethodRun& run) { write_method_run(json, game, run); });
  };
  report.fill_page = [=](Page& page, bool include_figures) {
    page.title = "nashcert run";
    append_game_title(page, game);
    page.is_conclusion_first = true;
    page.conclusion = fmt::format(
        "The table gives the proved gaps of the last iterate of {}, on {}.",
        format_count(shared_comparison->runs.size(), "algorithm"), describe_checked_game(game));
    if (shared_comparison->runs.size() > 1)
      page.conclusion +=
          " The cost of one iteration differs between algorithms, so the gaps do not rank their "
          "speed.";
    page.add_block(make_final_gap_table(*shared_comparison, digits));
    page.add_block(Heading{"Legend"});
    page.add_block(DefinitionList{{{"optimality gap",
                                    {"The optimality gap is the value of the game minus the value "
                                     "that the max player's policy "
                                     "guarantees against a best response. Both gaps average the "
                                     "values over the state distribution rho."}},
                                   {"duality gap",
                                    {"The duality gap is the value of a best response to the min "
                                     "player's policy minus the value that the max "
                                     "player's policy guarantees. It is 0 at an equilibrium."}}}});
    if (include_figures) page.add_block(make_comparison_plot(*shared_comparison));
  };
  return report;
}

}  // namespace nashcert
