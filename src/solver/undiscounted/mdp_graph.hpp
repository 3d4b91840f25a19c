#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "nashcert/game/game.hpp"

/// Graph algorithms on an MDP: a game in which only the min player has several actions. An
/// `action_index` is a state-action index of that game.
namespace nashcert {

/// Disjoint classes of states, numbered from 0. A state may belong to no class.
struct StatePartition {
  static constexpr Index no_class = termination_state;

  std::vector<Index> class_of;
  Index class_count = 0;

  /// Returns true if state `s` belongs to a class.
  bool has_class(size_t s) const { return class_of[s] != no_class; }
  /// Returns the partition with a singleton class for each selected state.
  static StatePartition from_singletons(const std::vector<char>& is_selected);
  /// Adds a singleton class for each selected state that has no class.
  StatePartition& add_singletons(const std::vector<char>& is_selected);
  /// Returns true if state `s` has a class, and its action with the state-action index
  /// `action_index` leads to a state of that class with probability 1.
  bool is_internal_action(const Game& mdp, size_t s, size_t action_index) const;
};

/// Selects actions by their state-action index.
using ActionPredicate = std::function<bool(size_t action_index)>;

/// Returns the maximal end components (MECs) of `mdp`, using only the enabled actions.
StatePartition compute_mecs(const Game& mdp, const ActionPredicate& is_enabled);

/// Marks the states from which some policy reaches `targets` with positive probability.
std::vector<char> find_backward_reachable_states(const Game& mdp, std::vector<char> targets);

/// Marks the states from which some policy almost surely terminates or reaches `targets`, without
/// leaving the states that `is_allowed` marks.
std::vector<char> find_almost_sure_states(const Game& mdp, std::vector<char> is_allowed,
                                          const std::vector<char>& targets);

/// Builds the quotient MDP, which has one state for each class of `partition`. An action is
/// included if `get_reward` returns a reward for it, and a transition to a state with no class
/// terminates. If `get_stopping_reward` returns a reward for a class, that class has one more
/// action, which terminates with that reward. Throws LimitError if a class has no action, or more
/// than limits::actions.
Game build_quotient_mdp(
    const Game& mdp, const StatePartition& partition,
    const std::function<std::optional<Fraction>(size_t s, size_t action_index)>& get_reward,
    const std::function<std::optional<Fraction>(Index class_index)>& get_stopping_reward);

/// Calls visit(s, action_index) for each action of each state s.
template <class Visit>
void for_each_action(const Game& mdp, const Visit& visit) {
  const std::vector<size_t>& offsets = mdp.data().state_action_offsets;
  for (Index s = 0; s < mdp.states(); ++s) {
    for (size_t action_index = offsets[s]; action_index < offsets[s + 1]; ++action_index)
      visit(s, action_index);
  }
}

}  // namespace nashcert
