#include "nashcert/oracle/conform.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "nashcert/equilibrium/policy_values.hpp"
#include "nashcert/game/builder.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/support/text.hpp"
#include "problem_shrinking.hpp"

namespace nashcert {
namespace {

using TaskOutcome = TaskResult::Outcome;

constexpr int conform_digits = 20;

/// The response of the program to one problem, and its evaluation.
struct Attempt {
  TaskResult result;
  Answer answer;
  Real allowed_error;
  size_t case_index = 0;

  std::vector<const Cause*> find_best_causes() const {
    if (!result.problem || !result.error) return {};
    return Diagnosis(result.problem->instance.game, result.problem->to_request())
        .find_best_causes(answer, *result.error, allowed_error);
  }

  bool is_explained_by(const Cause& cause) const {
    return result.problem && result.error &&
           Diagnosis(result.problem->instance.game, result.problem->to_request())
               .is_explained_by(cause, answer, *result.error, allowed_error);
  }
};

/// Returns the discrepancy at the state that maximises |error| / max(1, |expected value|), and that
/// state's |expected value|. Returns nullopt unless a transition probability is at most 1e-7; only
/// then can a rarely reached large value inflate the tolerance of the other states.
std::optional<std::pair<Discrepancy, Real>> find_worst_relative_error(
    const Answer& answer, ReferenceSolution& reference) {
  const std::vector<double>& probabilities = reference.game().data().float_probability;
  if (probabilities.empty() || std::ranges::min(probabilities) > 1e-7) return std::nullopt;
  const Table& expected_table = reference.get_table(Quantity::value);
  const Table& received_table = answer.tables.at(Quantity::value);
  const Vector expected_values = flatten_table(expected_table);
  const Vector errors = subtract_extended(flatten_table(received_table), expected_values);
  const Vector relative_errors = tabulate(expected_values.size(), [&](size_t i) {
    return abs(errors[i]) / max(1, abs(expected_values[i]));
  });
  const size_t s = argmax(relative_errors);
  Discrepancy discrepancy{Quantity::value, abs(errors[s]), s};
  discrepancy.select_entries(relative_errors, [&](size_t row) {
    return std::pair(RealSpan(expected_table[row]), RealSpan(received_table[row]));
  });
  return std::pair(std::move(discrepancy), abs(expected_values[s]));
}

std::string format_discrepancy(const Game& game, const Discrepancy& discrepancy) {
  const size_t s = discrepancy.worst_state;
  std::string location = " at " + format_state_location(game.state_name(s));
  if (game.state_name(s) != "s" + std::to_string(s))
    location += fmt::format(" (index {} in the arrays)", s);
  if (has_single_row(discrepancy.quantity)) location.clear();
  return fmt::format("the received {} {} {}{}", get_quantity_name(discrepancy.quantity),
                     discrepancy.is_exploitability ? "has an exploitability of" : "has an error of",
                     format_plain_decimal(discrepancy.error), location);
}

/// Compares `attempt.answer` with a reference of `digits` decimal places, and records the largest
/// failing error in `attempt`. Returns false if the outcome is undecided at that precision.
bool try_check_answer(int digits, const Problem& problem, const Real& tolerance, Attempt& attempt) {
  const PrecisionScope scope(compute_initial_precision(digits));
  const Game& game = problem.instance.game;
  ReferenceSolution reference(game, problem.to_request(), digits);
  bool is_passing = true;
  std::string value_message;
  for (Discrepancy discrepancy : reference.compute_discrepancies(attempt.answer)) {
    Real scale = reference.compute_scale(discrepancy.quantity);
    if (discrepancy.quantity == Quantity::value && game.is_discounted()) {
      if (auto worst_entry = find_worst_relative_error(attempt.answer, reference))
        std::tie(discrepancy, scale) = *worst_entry;
    }
    const Real allowed_error = tolerance * max(1, scale);
    is_passing = is_passing && surely_at_most(discrepancy.error, allowed_error);
    if (discrepancy.quantity == Quantity::value && surely_less(allowed_error, discrepancy.error))
      value_message = format_discrepancy(game, discrepancy);
    if (!surely_less(allowed_error, discrepancy.error) ||
        surely_less(discrepancy.error, attempt.result.error.value_or(0)))
      continue;
    attempt.allowed_error = allowed_error;
    attempt.result.outcome = TaskOutcome::wrong_answer;
    attempt.result.error = discrepancy.error;
    attempt.result.message = format_discrepancy(game, discrepancy);
    attempt.result.discrepancy = std::move(discrepancy);
  }
  // A wrong value is reported even if another quantity has a larger error.
  if (!value_message.empty() && attempt.result.discrepancy.quantity != Quantity::value)
    attempt.result.message += ", and " + value_message;
  return is_passing || attempt.result.has_failed();
}

std::string format_request(const Problem& problem) {
  return write_to_string([&](Output& out) {
    JsonWriter json(out, conform_digits, 0);
    json.write_object([&] { write_request(json, problem); });
  });
}

Attempt run_attempt(const RequestHandler& handle_request, const Problem& problem,
                    const std::string& request, const Real& tolerance) {
  Attempt attempt{{.task = problem.task, .problem = problem}, {}, {}};
  TaskResult& result = attempt.result;
  try {
    result.response = trim_whitespace(call_user_code([&] { return handle_request(request); }));
  } catch (const ProgramFailure& failure) {
    result.outcome = failure.is_timeout ? TaskOutcome::timed_out : TaskOutcome::crashed;
    result.message = failure.what();
    return attempt;
  }
  try {
    std::optional<Answer> answer = parse_response(problem, result.response, &result.unchecked_keys);
    if (!answer) result.outcome = TaskOutcome::unsupported;
    attempt.answer = std::move(answer).value_or(Answer());
  } catch (const InputError& error) {
    result.outcome = TaskOutcome::invalid_response;
    result.message =
        fmt::format("invalid response {}: {}", quote_text(result.response), error.what());
  }
  const int digits =
      conform_digits + estimate_integer_digits(1 / max(tolerance, negative_power_of_ten(100)));
  if (!try_check_answer(digits, problem, tolerance, attempt) &&
      !try_check_answer(4 * digits, problem, tolerance, attempt))
    result.outcome = TaskOutcome::undecided;
  return attempt;
}

/// Returns the unique cause that explains the most failures, if it explains at least half of them,
/// and otherwise null. It runs before shrinking, since a small game may fit several causes.
const Cause* find_common_cause(const std::vector<Attempt>& failures) {
  std::map<const Cause*, size_t> failure_counts;
  for (const Attempt& attempt : failures) {
    for (const Cause* cause : attempt.find_best_causes()) ++failure_counts[cause];
  }
  const auto count_values = std::views::values(failure_counts);
  const auto max_count = std::ranges::max_element(count_values);
  if (failure_counts.empty() || 2 * *max_count < failures.size() ||
      std::ranges::count(count_values, *max_count) > 1)
    return nullptr;
  return max_count.base()->first;
}

/// Returns `game` with each state named "s" followed by its index in the arrays.
Game rename_states_by_index(const Game& game) {
  GameDraft draft = to_draft(game);
  for (size_t s = 0; s < draft.states.size(); ++s) draft.states[s].name = "s" + std::to_string(s);
  return build_game(draft);
}

void validate_conform_options(const ConformOptions& options, const std::vector<Task>& tasks) {
  if (surely_less(options.tolerance, 0))
    throw InputError("tolerance must not be negative; got " +
                     format_certified_digits(options.tolerance));
  options.ranges.validate_ranges();
  const auto format_task_names = [&] {
    return fmt::format(
        "{}", fmt::join(map_elements(tasks, [](Task task) { return get_name(task); }), ", "));
  };
  const auto has_discount = [](Task task) {
    return !is_matrix_task(task) && task != Task::total_reward && task != Task::average_reward;
  };
  if (!options.ranges.discounts.empty() && std::ranges::none_of(tasks, has_discount))
    throw InputError(fmt::format(
        "discounts is [{}], but none of the tasks ({}) has a discount; omit discounts "
        "or add a discounted task",
        fmt::join(map_elements(options.ranges.discounts,
                               [](const Real& discount) { return format_plain_decimal(discount); }),
                  ", "),
        format_task_names()));
  for (size_t i = 0; i < options.games.size(); ++i) {
    const Game& game = options.games[i];
    if (std::ranges::none_of(tasks, [&](Task task) { return is_valid_for_task(task, game); }))
      throw InputError(fmt::format(
          "games[{}] has {}{}; expected a game that is valid for one of the tasks ({})", i,
          describe_objective(game), game.is_time_dependent() ? " and time-dependent tables" : "",
          format_task_names()));
  }
}

/// Runs the tasks of one conformance test, and counts their solver calls.
class ConformanceRunner {
 public:
  ConformanceRunner(const RequestHandler& handle_request, const ConformOptions& options)
      : handle_request_(handle_request), options_(options) {}

  TaskResult run_task(Task task) {
    constexpr size_t max_failure_count = 6;
    std::vector<Attempt> failures;
    size_t case_count = 0;
    TaskOutcome default_outcome = TaskOutcome::passed;
    std::set<std::string> unchecked_keys;
    std::vector<Game> user_games = options_.games;
    std::erase_if(user_games, [&](const Game& game) { return !is_valid_for_task(task, game); });
    const size_t problem_count = options_.case_count + user_games.size();
    Random random(options_.seed);
    for (size_t case_index = 0; case_index < problem_count && failures.size() < max_failure_count;
         ++case_index) {
      report_phase(task, fmt::format("testing case {} of {}", case_index + 1, problem_count));
      const Problem problem =
          case_index < options_.case_count
              ? generate_conformance_problem(task, options_.seed, case_index, options_.ranges)
              : make_problem(task, user_games[case_index - options_.case_count], random, 0);
      Attempt attempt = call_solver(problem, format_request(problem));
      attempt.case_index = case_index;
      const TaskOutcome outcome = attempt.result.outcome;
      if (outcome != TaskOutcome::unsupported) ++case_count;
      if (outcome == TaskOutcome::undecided) default_outcome = outcome;
      unchecked_keys.merge(attempt.result.unchecked_keys);
      if (attempt.result.has_failed() && (failures.empty() || outcome == TaskOutcome::wrong_answer))
        failures.push_back(std::move(attempt));
      if (outcome > TaskOutcome::wrong_answer) break;
    }
    if (case_count == 0) default_outcome = TaskOutcome::unsupported;
    TaskResult result =
        failures.empty() ? TaskResult{task, default_outcome} : diagnose_and_shrink(failures);
    result.case_count = case_count;
    result.unchecked_keys = std::move(unchecked_keys);
    return result;
  }

 private:
  void report_phase(Task task, const std::string& phase) const {
    const std::string status =
        fmt::format("{}: {}; solver calls so far: {}", get_name(task), phase, call_count_);
    if (!options_.on_progress) return report_progress(status, 0, 0);
    check_interrupt();
    call_user_code([&] { options_.on_progress(status); });
  }

  Attempt call_solver(const Problem& problem, const std::string& request) {
    ++call_count_;
    return run_attempt(handle_request_, problem, request, options_.tolerance);
  }

  TaskResult diagnose_and_shrink(const std::vector<Attempt>& failures) {
    report_phase(failures[0].result.task,
                 fmt::format("diagnosing case {}", failures[0].case_index + 1));
    const Cause* cause = find_common_cause(failures);
    const auto matches_cause = [&](const Attempt& attempt) {
      return cause == nullptr || attempt.is_explained_by(*cause);
    };
    const Attempt& original = *std::ranges::find_if(failures, matches_cause);
    if (original.result.outcome == TaskOutcome::timed_out) return original.result;
    TaskResult result = shrink_failure(original, matches_cause);
    result.likely_cause = cause;
    result.original_problem = original.result.problem;
    result.original_error = original.result.error;
    return result;
  }

  /// Returns the simplest failure that it finds with the outcome of `original` and the same cause.
  TaskResult shrink_failure(const Attempt& original,
                            const std::function<bool(const Attempt&)>& matches_cause) {
    constexpr size_t max_shrink_nonzero_count = 5'000;
    TaskResult result = original.result;
    if (!result.problem || result.problem->instance.game.nonzero_count() > max_shrink_nonzero_count)
      return result;
    const Instance instance = result.problem->instance;
    const bool is_user_game = original.case_index >= options_.case_count;
    // The solver is called at most once for each distinct request.
    std::set<size_t> request_hashes;
    bool has_reached_limit = false;
    shrink_problem(instance, [&](Instance& candidate) {
      check_interrupt();
      if (!is_user_game && !options_.ranges.contains_game(candidate.game))
        return ShrinkDecision::reject;
      if (!is_valid_for_task(result.task, candidate.game)) return ShrinkDecision::reject;
      if (!is_user_game) candidate.game = rename_states_by_index(candidate.game);
      const Problem problem{result.task, candidate};
      const std::string request = format_request(problem);
      const size_t request_hash = std::hash<std::string>()(request);
      if (request_hashes.contains(request_hash)) return ShrinkDecision::reject;
      has_reached_limit = request_hashes.size() == options_.max_shrink_calls;
      if (has_reached_limit) return ShrinkDecision::stop;
      request_hashes.insert(request_hash);
      report_phase(result.task,
                   fmt::format("shrinking case {} (call {} of at most {})", original.case_index + 1,
                               request_hashes.size(), options_.max_shrink_calls));
      const Attempt attempt = call_solver(problem, request);
      if (attempt.result.outcome == TaskOutcome::timed_out) return ShrinkDecision::stop;
      if (attempt.result.outcome != result.outcome || !matches_cause(attempt))
        return ShrinkDecision::reject;
      result = attempt.result;
      return ShrinkDecision::accept;
    });
    result.shrink_call_count = request_hashes.size();
    result.has_reached_shrink_limit = has_reached_limit;
    return result;
  }

  const RequestHandler& handle_request_;
  const ConformOptions& options_;
  size_t call_count_ = 0;
};

}  // namespace

const char* get_name(TaskResult::Outcome outcome) {
  constexpr std::array names{"passed",    "undecided", "unsupported", "wrong-answer",
                             "bad-reply", "crashed",   "hung"};
  return names.at(static_cast<size_t>(outcome));
}

std::vector<TaskResult> run_conformance_tests(const RequestHandler& handle_request,
                                              const ConformOptions& options) {
  const DefaultFloatScope float_scope;
  const std::vector<Task> tasks = get_tasks_or_default(options.tasks);
  validate_conform_options(options, tasks);
  ConformanceRunner runner(handle_request, options);
  std::vector<TaskResult> results;
  for (const Task task : tasks) {
    // If the first request timed out, the remaining tasks would time out too.
    if (!results.empty() && results[0].outcome == TaskOutcome::timed_out &&
        results[0].case_count == 1) {
      results.push_back(
          {task, TaskOutcome::timed_out, 0,
           fmt::format("this task was skipped, because the first request of the task {} timed out",
                       get_name(results[0].task))});
    } else {
      results.push_back(runner.run_task(task));
    }
  }
  return results;
}

bool is_conformant(const std::vector<TaskResult>& results) {
  return std::ranges::none_of(results, &TaskResult::has_failed) &&
         !std::ranges::contains(results, TaskOutcome::undecided, &TaskResult::outcome) &&
         std::ranges::contains(results, TaskOutcome::passed, &TaskResult::outcome);
}

}  // namespace nashcert
