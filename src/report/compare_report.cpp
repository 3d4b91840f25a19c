#include <fmt/format.h>

#include <algorithm>

#include "discrepancies.hpp"
#include "nashcert/game/builder.hpp"
#include "nashcert/report/formatting.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

std::optional<std::string> get_cause_id(const Cause* cause) {
  return cause != nullptr ? std::optional<std::string>(cause->id) : std::nullopt;
}

void write_trace(JsonWriter& json, const TraceResult& trace) {
  json.write_member("algorithm", trace.algorithm);
  json.write_member("passed", trace.has_passed());
  json.write_member("steps", trace.step_count);
  json.write_member("first_departure", trace.first_mismatch_index);
  json.write_member("error", trace.error);
  const OuterLoopMeasurement& outer_loop = trace.outer_loop;
  if (outer_loop.steps.empty()) return;
  std::string theorem_key = to_lower_case(outer_loop.theorem);
  std::ranges::replace(theorem_key, ' ', '_');
  json.write_member(theorem_key, get_name(outer_loop.verdict));
  write_object_array(json, "iterations", outer_loop.steps.size(), [&](size_t i) {
    json.write_member("k", i + 1);
    json.write_member("gap", outer_loop.steps[i].gap);
    json.write_member("greedy_error", outer_loop.steps[i].greedy_error);
    json.write_member("iteration_error", outer_loop.steps[i].iteration_error);
    json.write_member("bound", outer_loop.steps[i].bound);
  });
}

std::optional<std::string> get_worst_state_name(const Game& game, const Discrepancy& discrepancy) {
  return has_single_row(discrepancy.quantity)
             ? std::nullopt
             : std::optional(game.state_name(discrepancy.worst_state));
}

std::optional<std::string> get_best_deviation_name(const Game& game,
                                                   const Discrepancy& discrepancy) {
  if (!discrepancy.best_deviation) return std::nullopt;
  return game.action_name(get_opponent(get_quantity_player(discrepancy.quantity)),
                          discrepancy.worst_state, *discrepancy.best_deviation);
}

void add_outer_loop_table(Page& page, const OuterLoopMeasurement& outer_loop) {
  ReportTable table{{"outer iteration k", "optimality gap", "greedy error", "iteration error",
                     "bound of " + outer_loop.theorem}};
  for (const auto& [gap, greedy_error, iteration_error, bound] : outer_loop.steps) {
    table.rows.push_back({std::to_string(table.rows.size() + 1), format_plain_decimal(gap),
                          format_plain_decimal(greedy_error), format_plain_decimal(iteration_error),
                          format_upper_bound(bound)});
  }
  page.add_block(std::move(table));
  page.add_paragraph(fmt::format(
      "{} bounds the optimality gap in terms of the greedy and iteration errors. Its verdict on "
      "this trace: {}.",
      outer_loop.theorem, get_name(outer_loop.verdict)));
}

void add_trace(Page& page, const Game& game, const TraceResult& trace) {
  if (trace.first_mismatch_index) {
    page.add_paragraph(fmt::format("The trace of the algorithm \"{}\" first fails at step {}.",
                                   trace.algorithm, *trace.first_mismatch_index));
    add_compared_entries(page, game, trace.mismatch);
  } else if (trace.outer_loop.steps.empty()) {
    page.add_paragraph(
        fmt::format("The trace of {} matches the algorithm \"{}\" within the tolerance.",
                    format_count(trace.step_count, "step"), trace.algorithm));
  }
  if (!trace.outer_loop.steps.empty()) add_outer_loop_table(page, trace.outer_loop);
}

std::string format_pass_conclusion(const ComparisonResult& result) {
  if (result.discrepancies.empty() && !result.trace->outer_loop.steps.empty()) {
    return "Proved: the trace passes, and its policies and values have the gaps and errors in the "
           "table. A trace can pass even if its optimality gap is large.";
  }
  const std::string tolerance = format_lossless_number(result.tolerance);
  if (are_close_when_printed(result.error, result.tolerance))
    return fmt::format("Proved: the answer passes. Its error is just within the tolerance {}.",
                       tolerance);
  return fmt::format("Proved: the answer passes. Its error is {}, within the tolerance {}.",
                     format_plain_decimal(result.error), tolerance);
}

std::string format_failure_conclusion(const Game& game, const ComparisonResult& result) {
  const Real& error = result.error;
  const Real& tolerance = result.tolerance;
  if (result.trace && !surely_less(tolerance, error))
    return "Proved: the trace violates the bound of " + result.trace->outer_loop.theorem + ".";
  return fmt::format(
      "Proved: the answer is wrong. Its error is {}{}, above the tolerance {}{}.",
      format_plain_decimal(error),
      result.has_worst_state ? " at " + format_state_location(game.state_name(result.worst_state))
                             : "",
      format_lossless_number(tolerance),
      are_close_when_printed(error, tolerance) ? " by " + format_difference(error, tolerance) : "");
}

void add_causes(Page& page, const ComparisonResult& result) {
  if (const Cause* cause = result.likely_cause)
    return page.add_paragraph(describe_likely_cause(*cause));
  if (result.tied_causes.empty())
    return page.add_paragraph("No known bug was identified as the cause of the error.");
  page.add_paragraph(
      "The numbers match those of a solver with any one of the following known bugs. "
      "Each of these known bugs reproduces the answer equally well on this game:");
  for (const Cause* cause : result.tied_causes)
    page.add_paragraph(fmt::format("Possible cause ({}): {}", cause->id, cause->explanation));
}

void add_error_table(Page& page, const Game& game, const std::vector<Discrepancy>& discrepancies) {
  if (discrepancies.empty()) return;
  ReportTable table{{"quantity", "largest error", "worst state"}};
  const bool has_exploitability = std::ranges::any_of(
      discrepancies, [](const Discrepancy& discrepancy) { return discrepancy.is_exploitability; });
  if (has_exploitability) table.header.emplace_back("opponent's best response");
  for (const Discrepancy& discrepancy : discrepancies) {
    table.rows.push_back(
        {get_quantity_name(discrepancy.quantity), format_plain_decimal(discrepancy.error),
         get_worst_state_name(game, discrepancy).value_or("") +
             (discrepancy.worst_step > 0 ? fmt::format(", time step {}", discrepancy.worst_step)
                                         : "")});
    if (!has_exploitability) continue;
    const std::optional<std::string> action = get_best_deviation_name(game, discrepancy);
    const Player opponent = get_opponent(get_quantity_player(discrepancy.quantity));
    table.rows.back().push_back(action ? fmt::format("{} plays {}", to_name(opponent), *action)
                                       : "");
  }
  page.add_block(std::move(table));
  if (has_exploitability) {
    page.add_paragraph(
        "The error of an unregularised policy is its exploitability: how much it loses against the "
        "opponent's best response, compared with the optimal value.");
  }
}

void add_comparison_result(Page& page, const Game& game, const ComparisonResult& result) {
  add_error_table(page, game, result.discrepancies);
  for (const Discrepancy& discrepancy : result.discrepancies)
    add_compared_entries(page, game, discrepancy);
  if (result.trace) add_trace(page, game, *result.trace);
  if (result.target == Target::policies)
    page.add_paragraph(
        "The expected numbers come from evaluating the answer's policies, not from the "
        "equilibrium of the game.");
  if (result.start) page.add_paragraph(describe_start_distribution(*result.start));
  if (result.passed == Truth::yes) {
    page.conclusion = format_pass_conclusion(result);
  } else if (result.passed == Truth::unknown) {
    page.conclusion = fmt::format(
        "Undecided: the answer's error is not known precisely enough to tell whether it exceeds "
        "the tolerance {}. Try a different tolerance.",
        format_lossless_number(result.tolerance));
  } else {
    add_causes(page, result);
    page.conclusion = format_failure_conclusion(game, result);
  }
}

void write_comparison_result(JsonWriter& json, const Game& game, const ComparisonResult& result) {
  json.write_member("passed", surely(result.passed));
  json.write_member("error", result.error);
  json.write_key("worst_state");
  result.has_worst_state ? json.write_value(game.state_name(result.worst_state))
                         : json.write_null();
  json.write_member("target", result.target == Target::policies ? "policies" : "equilibrium");
  json.write_member("likely_cause", get_cause_id(result.likely_cause));
  if (!result.tied_causes.empty())
    json.write_member("tied_causes", map_elements(result.tied_causes, get_cause_id));
  if (result.start) write_start(json, game, *result.start);
  json.write_member("tolerance", result.tolerance);
  json.write_key("parts").write_object([&] {
    for (const Discrepancy& discrepancy : result.discrepancies) {
      json.write_key(get_quantity_name(discrepancy.quantity)).write_object([&] {
        json.write_member("error", discrepancy.error);
        json.write_member("worst_state", get_worst_state_name(game, discrepancy));
        if (game.setting().horizon) json.write_member("worst_step", discrepancy.worst_step);
        json.write_member("best_deviation", discrepancy.best_deviation);
        json.write_member("best_action", get_best_deviation_name(game, discrepancy));
      });
    }
  });
  if (result.trace) json.write_key("trace").write_object([&] { write_trace(json, *result.trace); });
}

}  // namespace

Report make_compare_report(const Game& game, ComparisonResult result, int digits) {
  Report report = make_game_report(game, "compare", digits, result.notes);
  report.rounding.merge(result.rounding);
  if (result.passed != Truth::yes)
    report.status = result.passed == Truth::no ? Status::refuted : Status::undecided;
  const auto shared_result = std::make_shared<const ComparisonResult>(std::move(result));
  report.write_members = [=](JsonWriter& json) {
    write_comparison_result(json, game, *shared_result);
  };
  report.fill_page = [=](Page& page, bool) { add_comparison_result(page, game, *shared_result); };
  return report;
}

}  // namespace nashcert
