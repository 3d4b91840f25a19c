/// @file
/// Runs the papers' algorithms on one game and measures the same gaps for each.

#pragma once

#include "nashcert/proofs_checks/paper.hpp"

namespace nashcert {

/// The default of the parameter `iterations`.
inline constexpr size_t default_iteration_count = 100;

/// A registered algorithm with its paper and qualified id.
struct NamedMethod {
  /// The id, in the form `PAPER/NAME`: Paper::id, a slash and Method::name.
  std::string id;
  /// The registered paper that defines the algorithm. It is not owned.
  const Paper* paper;
  /// The algorithm's entry in `paper->methods`. It is not owned.
  const Method* method;
};

/// Lists registered algorithms.
/// @param paper_id A paper's id, "all" for every paper, or empty for the first paper.
/// @return The algorithms, in registration order.
/// @throws InputError If `paper_id` is unknown.
std::vector<NamedMethod> get_methods(std::string_view paper_id);

/// Looks up an algorithm.
/// @param id Paper::id, a slash and Method::name, in any letter case.
/// @return The registered algorithm.
/// @throws InputError If `id` is unknown.
NamedMethod get_method(std::string_view id);

/// Runs an algorithm at the current working precision.
/// @param named_method The algorithm.
/// @param instance The game, initial policies and parameter values.
/// @param iteration_count The index of the last iterate.
/// @param visit_iterate Called as visit_iterate(t, iterate) for t = 0, 1, ... It returns false to
/// stop the run.
/// @return The parameter values that the algorithm read.
/// @throws NotApplicable If the algorithm does not support the game's objective.
Choices run_method(const NamedMethod& named_method, const Instance& instance,
                   size_t iteration_count,
                   const std::function<bool(size_t, const Iterate&)>& visit_iterate);

/// Rejects parameters that would be silently ignored.
/// @param specified_values The values that the user specified.
/// @param used_values The values that the algorithms read.
/// @throws InputError If a specified parameter is not in `used_values`.
void require_parameters_used(const Choices& specified_values, const Choices& used_values);

/// The measurements of one algorithm's run.
struct MethodRun {
  /// The gaps of iterate `t`, with max policy x and min policy f, averaged over Game::rho. V^x and
  /// V^f are the values of x and f against a best response.
  struct Step {
    /// The index of the iterate, starting at 0.
    size_t t;
    /// The optimality gap of x, `V* - V^x`, where `V*` is the value of the game.
    Real gap;
    /// The duality gap of the pair, V^f - V^x.
    Real duality_gap;
    /// The suboptimality of x against f, V^f - V^{x,f}, which a one-sided algorithm drives to zero.
    Real response_gap;
  };

  /// The algorithm that ran.
  NamedMethod named_method;
  /// The parameter values that the algorithm read.
  Choices parameters;
  /// The gaps of iterates 0 to 100, of later iterates at an increasing stride, and of the last
  /// iterate.
  std::vector<Step> steps;
  /// The policies and value estimate at the end of the run.
  Iterate last_iterate;
};

/// The runs of several algorithms on one game, with notes on how the game was transformed.
struct AlgorithmComparison {
  /// One run for each algorithm.
  std::vector<MethodRun> runs;
  /// Sentences that the report prints as notes.
  std::vector<std::string> notes;
};

/// Runs algorithms in parallel on one game, and encloses the gaps of their iterates.
/// @param instance The game, initial policies and parameter values.
/// @param ids The algorithms to run. If empty, the algorithms of `paper` are run. If `paper` is
/// then "all", those that do not support the game are skipped.
/// @param paper The paper of unqualified ids, as in get_methods.
/// @param choices Parameter values that override the instance's.
/// @param digits The number of certified decimal places.
/// @return One run for each algorithm.
/// @throws InputError If an id is unknown, no algorithm is selected, or a parameter is unused.
/// @throws NotApplicable If an algorithm does not support the game's objective.
AlgorithmComparison compare_algorithms(const Instance& instance,
                                       const std::vector<std::string>& ids, std::string_view paper,
                                       const Choices& choices, int digits);

}  // namespace nashcert
