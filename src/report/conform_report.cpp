#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "discrepancies.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/report/formatting.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

/// Describes the shrinking of a failure. `call_limit` is the maximum number of solver calls, if
/// known.
std::string describe_shrinking(const TaskResult& result, std::optional<size_t> call_limit) {
  const std::string calls = format_count(result.shrink_call_count, "solver call");
  std::string text = "The failing game was not shrunk.";
  if (result.has_reached_shrink_limit) {
    text = fmt::format(
        "Shrinking stopped at its limit of {}, so a simpler failing game may exist. To raise the "
        "limit, use --max-shrink-calls (max_shrink_calls in Python).",
        calls);
  } else if (result.shrink_call_count > 0) {
    text =
        call_limit
            ? fmt::format("Shrinking the failing game used {} of at most {}.",
                          result.shrink_call_count, format_count(*call_limit, "solver call"))
            : fmt::format("Shrinking the failing game used {}, which is within the limit.", calls);
  }
  if (result.shrink_call_count == 0 || !result.original_problem || !result.original_error)
    return text;
  return fmt::format("{} Before shrinking, the game had {} and the error was {}.", text,
                     format_count(result.original_problem->instance.game.states(), "state"),
                     format_plain_decimal(*result.original_error));
}

void add_failure(Page& page, const TaskResult& result, std::optional<size_t> shrink_call_limit) {
  page.add_block(Heading{fmt::format("{}: {}", get_name(result.task), result.message)});
  if (!result.problem) return;
  const Instance& instance = result.problem->instance;
  add_compared_entries(page, instance.game, result.discrepancy);
  if (const Cause* cause = result.likely_cause)
    page.add_paragraph(describe_likely_cause(*cause));
  else if (result.outcome == TaskResult::Outcome::wrong_answer)
    page.add_paragraph(
        "No likely cause is named, because nashcert could not attribute the wrong answers to one "
        "of its known bugs.");
  page.add_paragraph(describe_shrinking(result, shrink_call_limit));
  constexpr size_t max_printed_state_actions = 400;
  if (instance.game.data().state_action_count() > max_printed_state_actions) {
    return page.add_paragraph(
        "The failing game is too large to print. The JSON output has it under the key \"game\".");
  }
  page.add_paragraph("The simplest failing game that was found:");
  add_instance(page, instance);
  if (is_estimator_task(result.task)) {
    page.add_block(CodeListing{"The request's other inputs: " + write_to_string([&](Output& out) {
                                 JsonWriter json(out, default_digits, 0);
                                 json.write_object(
                                     [&] { write_estimator_inputs(json, *result.problem); });
                               })});
  }
  if (result.outcome == TaskResult::Outcome::wrong_answer)
    page.add_block(CodeListing{"The solver's response: " + result.response.substr(0, 2000)});
}

bool has_no_verdict(const TaskResult& result) {
  return !result.has_failed() && result.outcome != TaskResult::Outcome::passed;
}

void write_task(JsonWriter& json, const TaskResult& result) {
  json.write_member("task", get_name(result.task));
  json.write_member("passed",
                    has_no_verdict(result) ? std::nullopt : std::optional(!result.has_failed()));
  json.write_member("outcome", get_name(result.outcome));
  json.write_member("cases", result.case_count);
  json.write_key("likely_cause");
  result.likely_cause != nullptr ? json.write_value(result.likely_cause->id) : json.write_null();
  json.write_key("game");
  result.problem ? write_json_game(json, result.problem->instance.game) : json.write_null();
  if (!result.has_failed()) return;
  json.write_member("message", result.message);
  json.write_member("error", result.error);
  json.write_member("reply", result.response.substr(0, 100'000));
  if (result.problem)
    json.write_key("request").write_object([&] { write_request(json, *result.problem); });
  json.write_member("shrink_calls", result.shrink_call_count);
  json.write_member("shrink_limit_reached", result.has_reached_shrink_limit);
  json.write_member("first_error", result.original_error);
  if (result.original_problem)
    json.write_key("first_request").write_object([&] {
      write_request(json, *result.original_problem);
    });
}

size_t count_outcomes(const std::vector<TaskResult>& results, TaskResult::Outcome outcome) {
  return static_cast<size_t>(std::ranges::count(results, outcome, &TaskResult::outcome));
}

}  // namespace

Report make_conform_report(std::vector<TaskResult> results, const ConformOptions& options) {
  Report report{.kind = "conform",
                .digits = 12,
                .status = is_conformant(results) ? Status::success : Status::refuted};
  const size_t undecided_count = count_outcomes(results, TaskResult::Outcome::undecided);
  if (undecided_count > 0 && std::ranges::none_of(results, &TaskResult::has_failed))
    report.status = Status::undecided;
  for (const TaskResult& result : results) {
    if (result.unchecked_keys.empty()) continue;
    const std::vector keys(result.unchecked_keys.begin(), result.unchecked_keys.end());
    report.notes.push_back(
        fmt::format("These keys of the responses were not checked, because the task {} does not "
                    "request them: {}.",
                    get_name(result.task), fmt::join(map_elements(keys, quote_text), ", ")));
  }
  const auto shared_results = std::make_shared<const std::vector<TaskResult>>(std::move(results));
  report.write_members = [shared_results, seed = options.seed](JsonWriter& json) {
    json.write_member("passed", is_conformant(*shared_results));
    write_object_array(json, "tasks", *shared_results,
                       [&](const TaskResult& result) { write_task(json, result); });
    json.write_member("seed", seed);
  };
  report.fill_page = [shared_results, undecided_count, tolerance = options.tolerance,
                      shrink_call_limit = options.max_shrink_calls](Page& page, bool) {
    std::vector<TaskResult> sorted_results = *shared_results;
    const auto failure_count = static_cast<size_t>(
        std::ranges::stable_partition(sorted_results, &TaskResult::has_failed).begin() -
        sorted_results.begin());
    ReportTable table{{"task", "outcome", "cases", "likely cause"}, {}, 1};
    for (const TaskResult& result : sorted_results)
      table.rows.push_back({get_name(result.task), get_name(result.outcome),
                            std::to_string(result.case_count),
                            result.likely_cause != nullptr ? result.likely_cause->id : ""});
    page.add_block(std::move(table));
    if (failure_count > 0)
      page.add_paragraph(
          "The column \"cases\" counts all tested games, including any after the first failure.");
    for (size_t i = 0; i < failure_count; ++i)
      add_failure(page, sorted_results[i], shrink_call_limit);
    const size_t passed_count = count_outcomes(sorted_results, TaskResult::Outcome::passed);
    if (failure_count > 0) {
      page.conclusion =
          fmt::format("The solver failed {} and passed {}.", format_count(failure_count, "task"),
                      format_count(passed_count, "task"));
    } else if (undecided_count > 0) {
      page.conclusion =
          "Undecided: the error of a response is not known precisely enough to tell whether it "
          "exceeds the tolerance. Try a different tolerance.";
    } else if (passed_count == 0) {
      page.conclusion = "The solver reported every request as unsupported, so nothing was checked.";
    } else {
      page.conclusion = fmt::format(
          "Proved: the solver passed {}. On every game that was tested, each checked error is at "
          "most {} * max(1, scale), where the scale is the magnitude of the expected numbers.",
          format_count(passed_count, "task"), format_lossless_number(tolerance));
    }
  };
  return report;
}

void write_junit(Output& out, const std::vector<TaskResult>& results) {
  out << fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "<testsuite name=\"nashcert conform\" tests=\"{}\" failures=\"{}\" errors=\"0\" "
      "skipped=\"{}\">\n"
      "<properties><property name=\"nashcert\" value=\"" NASHCERT_VERSION "\"/></properties>\n",
      results.size(), std::ranges::count_if(results, &TaskResult::has_failed),
      std::ranges::count_if(results, has_no_verdict));
  for (const TaskResult& result : results) {
    out << fmt::format(R"(<testcase classname="nashcert.conform" name="{}">)",
                       get_name(result.task));
    if (has_no_verdict(result)) out << "<skipped/>";
    if (result.has_failed()) {
      Page page;
      add_failure(page, result, std::nullopt);
      out << fmt::format(R"(<failure type="{}" message="{}">{}</failure>)",
                         get_name(result.outcome), escape_markup(result.message),
                         escape_markup(write_to_string([&](Output& failure_output) {
                           write_terminal(failure_output, page, false);
                         })));
    }
    out << "</testcase>\n";
  }
  out << "</testsuite>\n</testsuites>\n";
}

}  // namespace nashcert
