#pragma once

#include "nashcert/game/draft.hpp"
#include "nashcert/game/instance.hpp"

namespace nashcert {

/// Converts a distribution to the successors of a draft entry. An entry of `p` at index
/// `state_count` is the probability of termination.
std::map<Index, Real> to_successors(const Vector& p, size_t state_count);

/// A mutable copy of an instance. Its variables are normalised to [0, 1], so that they stay in
/// range when the game changes.
struct InstanceEditor {
  explicit InstanceEditor(const Instance& instance);

  /// Removes a state, and turns the transitions into it into self-loops.
  void remove_state(Index removed_state);
  /// Removes an action, and renormalises the policies at state `s`.
  void remove_action(Player player, size_t s, size_t action);
  /// Appends a copy of state `s` that has no incoming transitions.
  void copy_state(Index s);
  /// Appends a copy of an action, which receives 1/10 of its probability in each policy.
  void copy_action(Player player, size_t s, size_t action);

  /// Shifts each state's rewards so that its matrix game has the value 1/2, which makes V*
  /// constant. All rewards are then scaled by a common factor to fit [0, 1].
  void equalise_stage_values();
  /// Returns whether every state's reward matrix has the value 1/2.
  bool has_equal_stage_values() const;

  /// Returns `inputs.value` - V*, or nullopt unless the game is discounted with gamma > 2/3, its
  /// rewards are in [0, 1] and that difference has a sup norm of at most 1. Error propagation
  /// bounds are tight in this regime, where an edit to the game changes V* by far more than the
  /// difference.
  std::optional<Vector> compute_value_errors() const;
  /// Sets `inputs.value` to approximately V* + `errors`, clipped to [0, 1 / (1 - gamma)]. Does
  /// nothing if the game violates the conditions of compute_value_errors.
  void set_value_errors(const Vector& errors);

  /// Builds the game from `draft`, and returns the edited instance.
  Instance build_instance() &&;

  GameDraft draft;
  /// The parameters, policies, value and variables. Its game is stale until build_instance().
  Instance inputs;
};

}  // namespace nashcert
