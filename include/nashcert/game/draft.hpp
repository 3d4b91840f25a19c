/// @file
/// An editable representation of a game.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "nashcert/game/fixed_policy.hpp"

namespace nashcert {

/// The reward and the successor distribution of one triple (s, a, b).
struct StateActionEntry {
  /// The reward that the min player pays to the max player.
  Real reward;
  /// The probability of each successor, including termination_state. They sum to 1.
  std::map<Index, Real> successors;
};

/// One state of a GameDraft.
struct DraftState {
  /// The state's unique name.
  std::string name;
  /// One row per action of the max player, and one column per action of the min player.
  Matrix<StateActionEntry> entries;
  /// Optional action labels and features.
  PerPlayer<ActionDetails> details;
  /// The payoff if a finite horizon is reached at this state.
  Real terminal_value;
};

/// An editable game that has not been validated.
struct GameDraft {
  /// The objective, start distributions and metadata.
  GameSetting setting;
  /// The states, in index order.
  std::vector<DraftState> states;

  /// Iterates over the entries of all states.
  /// @param visit Called with a mutable reference to each StateActionEntry.
  template <class Visit>
  void for_each_entry(const Visit& visit) {
    for (DraftState& state : states) {
      for (StateActionEntry& entry : state.entries) visit(entry);
    }
  }
};

/// Validates a draft and builds its game.
/// @param draft The draft, whose numbers must be exact.
/// @return The game.
/// @throws InputError if the draft is invalid.
Game build_game(const GameDraft& draft);

/// Converts a game to a draft.
/// @param game The game. If it is time-dependent, only the entries of step 0 become editable.
/// @return The draft.
GameDraft to_draft(const Game& game);

/// Creates an absorbing state with one joint action.
/// @param name The state's name.
/// @param successor The state's own index, or termination_state to pay the reward only once.
/// @param reward The reward of the joint action.
/// @return The state.
DraftState make_absorbing_state(std::string name, Index successor, const Real& reward);

}  // namespace nashcert
