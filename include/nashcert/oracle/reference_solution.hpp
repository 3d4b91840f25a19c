/// @file
/// The tasks that the oracle checks, and their certified reference solutions.

#pragma once

#include <optional>

#include "nashcert/algorithms/self_play.hpp"
#include "nashcert/certificate/solution.hpp"
#include "nashcert/evaluation/pair_evaluation.hpp"
#include "nashcert/oracle/discrepancy.hpp"

namespace nashcert {

/// A computation that a solver can be tested on; docs/oracle.md specifies each.
enum class Task {
  /// The value and optimal strategies of a matrix game.
  matrix_game,
  /// The values and the state visitation of a given pair of policies.
  policy_evaluation,
  /// The min player's best response to a given max policy, and its value.
  best_response,
  /// The value and equilibrium policies of a discounted game.
  nash_value,
  /// The policy gradient and natural gradient in softmax parameters, at a given pair of policies.
  gradient,
  /// The min player's policy after one natural policy gradient (NPG) step.
  npg_step,
  /// The min player's policy after one entropy-regularised NPG step.
  entropy_npg_step,
  /// The average strategies of optimistic mirror descent on a matrix game.
  optimistic_mirror_descent,
  /// The values and equilibrium policies of each step of a finite-horizon game.
  finite_horizon,
  /// The value and optimal policies for the undiscounted total reward.
  total_reward,
  /// The value and optimal policies for the long-run average reward.
  average_reward,
  /// The value and equilibrium policies of an entropy-regularised game.
  regularised_equilibrium,
  /// The expectation of the generalised advantage estimate with a given critic.
  gae,
  /// The surrogate objective of TRPO or PPO for a given new policy.
  surrogate,
  /// The mean Kullback-Leibler divergence of a given new policy from the evaluated policy.
  kl,
  /// The weights to which linear TD(lambda) converges with given features.
  td_fixed_point
};

/// The tasks that are tested if none are selected. All have the discounted objective.
inline constexpr std::array default_tasks{Task::matrix_game,      Task::policy_evaluation,
                                          Task::best_response,    Task::nash_value,
                                          Task::gradient,         Task::npg_step,
                                          Task::entropy_npg_step, Task::optimistic_mirror_descent};

/// Returns the name of a task in requests and options, such as "nash-value".
/// @param task The task to name.
const char* get_name(Task task);

/// Parses a task.
/// @param name A name that get_name returns.
/// @return The task.
/// @throws InputError If `name` is unknown.
Task parse_task(std::string_view name);

/// Applies the default to a selection of tasks.
/// @param tasks The tasks that the user selected, possibly none.
/// @return `tasks`, or default_tasks if it is empty.
inline std::vector<Task> get_tasks_or_default(const std::vector<Task>& tasks) {
  return tasks.empty() ? std::vector(default_tasks.begin(), default_tasks.end()) : tasks;
}

/// Returns the objective that a task's games must have.
/// @param task The task to look up.
Objective get_objective(Task task);

/// Tests whether a task asks for an optimal value or policy.
/// @param task The task to classify.
/// @return False if `task` asks for an evaluation of given policies or for an algorithm's iterate,
/// and true otherwise.
bool is_optimisation_task(Task task);

/// Returns whether a task concerns a single matrix game, with no transitions.
/// @param task The task to classify.
inline bool is_matrix_task(Task task) {
  return task == Task::matrix_game || task == Task::optimistic_mirror_descent;
}

/// Returns whether the request of a task has EstimatorInputs.
/// @param task The task to classify.
inline bool is_estimator_task(Task task) { return task >= Task::gae; }

/// Returns the quantities that a solver is asked to compute.
/// @param task The task of the request.
/// @param player The player of Task::gae.
std::vector<Quantity> get_requested_quantities(Task task, Player player = Player::min);
/// Returns the quantities that are checked if a response contains them.
/// @param task The task of the request.
/// @param player The player of Task::gae.
/// @return The result of get_requested_quantities() and, for Task::gradient, the max player's
/// gradient and natural gradient.
std::vector<Quantity> get_checked_quantities(Task task, Player player = Player::min);

/// A task with its inputs other than the game.
struct OracleRequest {
  /// The computation that is requested.
  Task task = Task::nash_value;
  /// The fixed policies: those of both players, or only the max player's for Task::best_response.
  PerPlayer<Policy> policies;
  /// The step size of a natural policy gradient step.
  Real eta;
  /// The min player's entropy weight.
  Real tau;
  /// The number of rounds of optimistic mirror descent on each state's reward matrix.
  size_t round_count = 0;
  /// The bugs to inject into optimistic mirror descent. Only the fault models of Diagnosis set
  /// them.
  SelfPlayVariant self_play_variant;
  /// The max player's entropy weight, as in EvaluateOptions. If it is unset, guarantees and gaps
  /// are unregularised, except in an optimisation task.
  std::optional<Real> max_tau;
  /// The start distribution of visitations and gradients. If it is empty, Game::sigma() is used.
  Vector start;
  /// The inputs of the quantities that satisfy is_estimator_target().
  EstimatorInputs estimator;

  /// Returns `start`, or `game.sigma()` if `start` is empty.
  /// @param game The game of the request, which supplies the default distribution.
  Vector get_start(const Game& game) const { return start.empty() ? game.sigma() : start; }
  /// Returns the entropy weights of the values.
  Temperatures get_temperatures() const { return {max_tau.value_or(0), tau}; }
  /// Returns the entropy weights of guarantees and gaps.
  Temperatures get_gap_temperatures() const {
    return max_tau || is_optimisation_task(task) ? get_temperatures() : Temperatures();
  }
};

/// The certified answer to a request. Each quantity is computed on first use, and cached.
class ReferenceSolution {
 public:
  /// Stores the inputs without solving.
  /// @param game The game.
  /// @param request The task and its inputs.
  /// @param digits The number of certified decimal places.
  ReferenceSolution(const Game& game, const OracleRequest& request, int digits);

  /// Returns the game. For Task::best_response, it is the MDP that the request's max policy
  /// induces.
  const Game& game() const { return game_; }

  /// Returns the reason why the enclosure of the optimal value is wider than requested, or an empty
  /// string if it is not wider or has not been computed.
  const std::string& termination_message() const { return equilibrium_solution_.shortfall; }

  /// Computes a quantity at consecutive steps of a finite-horizon game.
  /// @param quantity The value or q. In an optimisation task, it may also be the advantage or a
  /// policy.
  /// @param step_count The number of steps, starting at step 0.
  /// @return One row for each step and state, ordered by step.
  Table compute_step_tables(Quantity quantity, size_t step_count);

  /// Returns the reference values of a quantity.
  /// @param quantity The quantity.
  /// @return One row of enclosures for each state, or a single row if has_single_row() is true.
  /// With a finite horizon, a GAE has the rows of every step, and a gradient has the shape of its
  /// policy.
  /// @throws InputError If the request does not determine `quantity`.
  const Table& get_table(Quantity quantity);

  /// Computes the scale of relative tolerances.
  /// @param quantity The quantity.
  /// @return The magnitude that the rounding errors of `quantity` are proportional to.
  Real compute_scale(Quantity quantity);

  /// Computes the error of one table.
  /// @param quantity The quantity that the table holds.
  /// @param actual The table to test.
  /// @return The error and the index of the row that attains it.
  /// @throws InputError If the request does not determine `quantity`.
  Discrepancy compute_discrepancy(Quantity quantity, const Table& actual);

  /// Computes the error of each table of an answer. The reference of a guarantee or gap is computed
  /// for the answer's policy if it has one, or else for the request's policy, or else from the
  /// optimal value.
  /// @param answer The answer to test.
  /// @return One discrepancy for each table.
  /// @throws InputError If the request does not determine one of the quantities.
  std::vector<Discrepancy> compute_discrepancies(const Answer& answer);

 private:
  const Vector& get_optimal_value();
  Vector compute_guarantee(Player player, const Answer& answer);
  Table compute_guarantee_table(Quantity quantity, const Answer& answer);
  Discrepancy compute_answer_discrepancy(const Answer& answer, Quantity quantity);
  Table compute_table(Quantity quantity);
  Discrepancy compute_exploitability(Player player, const Policy& policy);
  Discrepancy compute_exploitability_by_solving(Player player, const Policy& policy);
  const PairEvaluation& get_evaluation();

  Game game_;
  OracleRequest request_;
  int digits_;
  SolutionData equilibrium_solution_;
  std::optional<PairEvaluation> evaluation_;
  Vector V_star_;
  std::map<Quantity, Table> tables_;
};

/// Computes the working precision for comparing an answer with its reference.
/// @param game The game. A longer effective horizon adds guard digits.
/// @param digits The number of certified decimal places.
/// @return The precision in bits.
long compute_comparison_bits(const Game& game, int digits);

}  // namespace nashcert
