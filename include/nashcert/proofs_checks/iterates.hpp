/// @file
/// Adapters and helpers that the papers' algorithms share.

#pragma once

#include <string>

#include "nashcert/algorithms/npg.hpp"
#include "nashcert/equilibrium/backups.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/paper.hpp"

namespace nashcert {

/// Adapts an algorithm object to the generator that Method::start returns.
/// @param algorithm An object with the members iterate() and step().
/// @return A function that returns iterate 0, 1, 2, ... on successive calls.
template <class Algorithm>
std::function<Iterate()> make_iterate_generator(Algorithm algorithm) {
  return [algorithm = std::move(algorithm), has_started = false]() mutable {
    if (std::exchange(has_started, true)) algorithm.step();
    return algorithm.iterate();
  };
}

/// Natural policy gradient for the max player, against a fixed min policy `f`.
struct OneSidedNpg {
  /// The max player's softmax policy and its update rule.
  SoftmaxLearner learner;
  /// The min player's fixed policy.
  Policy f;

  /// Returns the current policies and their value.
  Iterate iterate() { return {{learner.policy(), f}, learner.value()}; }
  /// Performs one update of the max policy.
  void step() { learner.step(); }
};

/// Applies a matrix game algorithm to every stage game of a Markov game. `MatrixMethod` must have
/// the members policies() and step(q_matrices).
template <class MatrixMethod>
struct StagewiseMethod {
  /// Starts from the value estimate v = 0.
  /// @param markov_game The game.
  /// @param temperatures The entropy weights in the backup of v.
  /// @param initial_method The matrix game algorithm in its initial state.
  StagewiseMethod(Game markov_game, Temperatures temperatures, MatrixMethod initial_method)
      : game(std::move(markov_game)),
        tau(std::move(temperatures)),
        method(std::move(initial_method)),
        v(game.states()) {}

  /// Returns the current policies and value estimate.
  Iterate iterate() const { return {method.policies(), v}; }
  /// Updates the policies on Q = r + gamma P v, and then applies one backup to v with them.
  void step() {
    method.step(q_values(game, v));
    v = map_elements(backup(game, method.policies(), v, tau), enclose_if_oversized);
  }

  /// The Markov game.
  Game game;
  /// The players' entropy weights in the Bellman backup of `v`.
  Temperatures tau;
  /// The state of the matrix game algorithm, which holds the current policies.
  MatrixMethod method;
  /// The current value estimate, with one entry for each state.
  Vector v;
};

/// Computes the scale of a default step size.
/// @param game The game.
/// @return The largest absolute reward, or 1 if all rewards are zero.
inline Real compute_reward_scale(const Game& game) {
  const Real scale = compute_max_abs_entry(make_reward_matrices(game));
  return scale.is_zero() ? 1 : scale;
}

/// Returns both players' input policies.
/// @param experiment The experiment whose instance supplies the policies.
/// @return The instance's policy for each player, or the uniform policy where it has none.
inline PerPlayer<Policy> get_input_policies(const Experiment& experiment) {
  return {experiment.get_input_policy(Player::max), experiment.get_input_policy(Player::min)};
}

/// Requests the integer variable `iterations`.
/// @param experiment The experiment that records the variable.
/// @param max_count The largest value that a search samples.
/// @return The specified or sampled count.
inline size_t get_iteration_count(Experiment& experiment, long max_count) {
  return static_cast<size_t>(experiment.integer("iterations", 1, max_count));
}

/// Formats the label of a comparison, for Evidence::at.
/// @param t The iteration index.
/// @return A label such as "iteration t = 3".
inline std::string format_step_label(size_t t) { return "iteration t = " + std::to_string(t); }

}  // namespace nashcert
