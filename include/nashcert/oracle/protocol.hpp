/// @file
/// The JSON lines that `nashcert conform` exchanges with the program under test. They are specified
/// in docs/oracle.md.

#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "nashcert/io/json_writer.hpp"
#include "nashcert/oracle/reference_solution.hpp"
#include "nashcert/oracle/test_games.hpp"
#include "nashcert/proofs_checks/parameter.hpp"

namespace nashcert {

/// Returns the declarations of a problem's parameters: rounds, eta, tau and max_tau.
const ParameterList& get_task_parameters();

/// One conformance test case: a task and its inputs.
struct Problem {
  /// The computation that the solver must perform.
  Task task;
  /// The game, with the policies and parameter values that `task` requires.
  Instance instance;

  /// Returns the task with the instance's policies and parameter values. Any EstimatorInputs are
  /// generated from the parameter `seed`.
  OracleRequest to_request() const;
};

/// Generates a conformance problem. Cases 0 to 7 are asymmetric games, and cases 8 to 15 are small
/// random games. Later cases come from make_adversarial_games and generate_stress_game, except in
/// tasks that require small rewards, which continue with random games.
/// @param task The task.
/// @param seed The seed of the test run.
/// @param case_index The index of the problem within the task.
/// @param ranges The constraints on the game.
/// @return The problem, which depends only on the arguments.
/// @throws InputError If `ranges` admits no game for `task`.
Problem generate_conformance_problem(Task task, std::uint64_t seed, size_t case_index,
                                     const GameRanges& ranges = {});

/// Creates a problem for a game, sampling the policies and parameters that the task requires.
/// @param task The task.
/// @param game A game that is valid for `task`.
/// @param random The random number generator.
/// @param case_index The index of the problem within the task. If it is below 8, a policy sampled
/// for the max player gives every action a positive probability.
/// @return The problem.
Problem make_problem(Task task, const Game& game, Random& random, size_t case_index);

/// Tests whether a game can be used in a task. Shrinking is restricted to such games.
/// @param task The task that sets the requirements.
/// @param game The candidate game. For the total or average reward, this function solves it.
/// @return True if `game` is not time-dependent, has the objective and shape that `task` requires
/// and, for the total or average reward, has a finite certified value.
bool is_valid_for_task(Task task, const Game& game);

/// Writes the members of a request.
/// @param json A writer that is inside an object.
/// @param problem The problem to encode.
void write_request(JsonWriter& json, const Problem& problem);

/// Writes the members of a request that hold its EstimatorInputs, if it has any.
/// @param json A writer that is inside an object.
/// @param problem The problem to encode.
void write_estimator_inputs(JsonWriter& json, const Problem& problem);

/// Parses a response, whose tables have the shape of either the game or its dense arrays.
/// @param problem The problem that was sent.
/// @param line The response.
/// @param[out] unchecked_keys If not null, it receives the keys that the task does not request.
/// @return The answer, or nullopt if the response has "unsupported": true.
/// @throws InputError If `line` is not a valid answer to `problem`.
std::optional<Answer> parse_response(const Problem& problem, std::string_view line,
                                     std::set<std::string>* unchecked_keys = nullptr);

/// Writes a JSON document of requests, each with its certified answer.
/// @param out The destination.
/// @param tasks The tasks.
/// @param seed The seed of the problems.
/// @param case_count The number of problems for each task.
/// @param digits The number of certified decimal places.
void write_test_vectors(Output& out, const std::vector<Task>& tasks, std::uint64_t seed,
                        size_t case_count, int digits);

}  // namespace nashcert
