#pragma once

#include <map>

#include "nashcert/game/builder.hpp"

namespace nashcert {

/// Collects one state's entries in any order, keyed by the labels of their joint actions.
class LabelledStateBuilder {
 public:
  /// The reward and the successor distribution of one joint action.
  struct Entry {
    Fraction reward;
    std::vector<Outcome> outcomes;
  };

  /// Returns a new entry for `actions`. Throws InputError if that joint action already has one.
  Entry& add_entry(const PerPlayer<std::string>& actions);

  /// Adds the state `state_name` to `builder`, and clears the entries. Throws InputError if a joint
  /// action has no entry, or an entry has a repeated next state.
  void build_state(const std::string& state_name, GameBuilder& builder);

 private:
  PerPlayer<ActionDetails> details_;
  PerPlayer<std::map<std::string, size_t>> action_indices_;
  std::map<std::pair<size_t, size_t>, Entry> entries_;
};

/// One successor of a joint action, with the reward of that transition.
struct RewardedTransition {
  Outcome outcome;
  Real reward;
};

/// Returns the entry with the expected reward of `transitions`, in which transitions to the same
/// state are merged. Throws InputError unless the probabilities are a distribution.
LabelledStateBuilder::Entry merge_transitions(std::vector<RewardedTransition> transitions);

/// Throws InputError for probabilities that sum to 1 - `missing_mass`.
[[noreturn]] void throw_probability_deficit(const Real& missing_mass);

}  // namespace nashcert
