/// @file
/// Conformance tests of a solver on generated problems, with shrinking of failures.

#pragma once

#include <functional>
#include <set>
#include <stdexcept>

#include "nashcert/oracle/diagnosis.hpp"
#include "nashcert/oracle/protocol.hpp"

namespace nashcert {

/// Thrown when the program under test crashes or does not respond in time.
struct ProgramFailure : std::runtime_error {
  /// Creates the exception.
  /// @param message The description of the failure, which `what()` returns.
  /// @param has_timed_out True if the program exceeded its timeout, and false if it crashed.
  ProgramFailure(const std::string& message, bool has_timed_out)
      : std::runtime_error(message), is_timeout(has_timed_out) {}
  /// True if the program exceeded its timeout.
  bool is_timeout;
};

/// The solver under test, as a function from one JSON request line to its response line. It may
/// throw ProgramFailure.
using RequestHandler = std::function<std::string(const std::string& request)>;

/// The options of run_conformance_tests.
struct ConformOptions {
  /// The tasks to test. If empty, default_tasks are tested.
  std::vector<Task> tasks;
  /// An error passes if it is at most `tolerance * max(1, scale)`, where `scale` is the result of
  /// ReferenceSolution::compute_scale.
  Real tolerance = negative_power_of_ten(6);
  /// The seed of the generated problems.
  std::uint64_t seed = 0;
  /// The number of generated problems for each task.
  size_t case_count = 40;
  /// The constraints on the generated games.
  GameRanges ranges;
  /// Additional games, which follow the generated ones in each task that they are valid for.
  std::vector<Game> games;
  /// The maximum number of solver calls for shrinking the failure of one task. With 0, a failure is
  /// not shrunk.
  size_t max_shrink_calls = 200;
  /// Receives a line with the task, the phase, the case and the number of solver calls, before each
  /// solver call and before the diagnosis. If it is empty, the line goes to report_progress().
  std::function<void(const std::string& status)> on_progress;
};

/// The result of testing one task.
struct TaskResult {
  /// The possible outcomes. Those declared after `unsupported` are failures.
  enum class Outcome {
    /// Every response was within the tolerance.
    passed,
    /// No response failed, but at least one could not be proved to pass.
    undecided,
    /// The program reported every problem as unsupported.
    unsupported,
    /// The error of a response exceeded the tolerance.
    wrong_answer,
    /// A response was not a valid answer to its problem.
    invalid_response,
    /// The program failed before it responded, for a reason other than a timeout.
    crashed,
    /// The program did not respond within the timeout.
    timed_out
  };

  /// The task that was tested.
  Task task = Task::nash_value;
  /// The outcome over all problems of the task.
  Outcome outcome = Outcome::passed;
  /// The number of problems that the program did not report as unsupported.
  size_t case_count = 0;
  /// The description of the failure.
  std::string message;
  /// The failing problem after shrinking.
  std::optional<Problem> problem;
  /// The program's response to `problem`.
  std::string response;
  /// The largest failing error in `response`. It is set only if `outcome` is wrong_answer.
  std::optional<Real> error;
  /// The unique cause that explains the most failures, or null if none explains at least half.
  const Cause* likely_cause = nullptr;
  /// The response keys that the task does not request, and that were therefore not checked.
  std::set<std::string> unchecked_keys;
  /// The failing problem before shrinking.
  std::optional<Problem> original_problem;
  /// The value of `error` for `original_problem`.
  std::optional<Real> original_error;
  /// The expected and received entries of the quantity that has the error `error`.
  Discrepancy discrepancy;
  /// The number of solver calls that shrinking made.
  size_t shrink_call_count = 0;
  /// Whether ConformOptions::max_shrink_calls stopped the shrinking before its last candidate.
  bool has_reached_shrink_limit = false;

  /// Returns whether `outcome` is a failure.
  bool has_failed() const { return outcome > Outcome::unsupported; }
};

/// Returns the name of an outcome in reports.
/// @param outcome The outcome of a task.
/// @return "passed", "undecided", "unsupported", "wrong-answer", "bad-reply", "crashed" or "hung".
const char* get_name(TaskResult::Outcome outcome);

/// Tests a solver on each task, and shrinks and diagnoses its failures.
/// @param handle_request The solver under test.
/// @param options The tasks, games and tolerance.
/// @return One result for each task.
/// @throws InputError If `options` is invalid, or its ranges admit no game for a task.
std::vector<TaskResult> run_conformance_tests(const RequestHandler& handle_request,
                                              const ConformOptions& options);

/// Tests whether a solver passed a conformance run.
/// @param results The result of run_conformance_tests().
/// @return True if every supported task passed, and at least one task is supported.
bool is_conformant(const std::vector<TaskResult>& results);

}  // namespace nashcert
