/// @file
/// The games on which `nashcert conform` tests a solver.

#pragma once

#include <optional>

#include "nashcert/game/draft.hpp"
#include "nashcert/support/random.hpp"

namespace nashcert {

/// Constraints on generated test games. An unset field uses the widest range on which a correct
/// float64 solver meets the tolerance.
struct GameRanges {
  /// The minimum and maximum reward.
  std::optional<std::pair<Real, Real>> rewards;
  /// The maximum state count. Termination counts as one state, as it does in dense arrays.
  std::optional<size_t> max_states;
  /// The maximum number of actions of each player in a state.
  std::optional<size_t> max_actions;
  /// The allowed discounts.
  Vector discounts;
  /// If set, the games are MDPs in which only this player has more than one action.
  std::optional<Player> mdp_player;

  /// Returns whether any field is set.
  bool has_constraints() const {
    return rewards || max_states || max_actions || !discounts.empty() || mdp_player;
  }
  /// Validates the fields.
  /// @throws InputError If the reward range is empty, a discount is outside [0, 1), `max_states` is
  /// outside [1, 1000] or `max_actions` is outside [1, 100].
  void validate_ranges() const;
  /// Returns whether a game satisfies every constraint that is set.
  /// @param game The game to test. `discounts` is ignored if it has no transitions or has the total
  /// or average objective, and a zero reward is always allowed under the total objective.
  bool contains_game(const Game& game) const;
  /// Applies the constraints on rewards, discounts and players.
  /// @param random The random number generator.
  /// @param[in,out] draft A discounted game.
  void apply_to_draft(Random& random, GameDraft& draft) const;
};

/// Returns small non-terminating discounted games on which well-known methods and heuristics fail.
std::vector<GameDraft> make_adversarial_games();

/// Generates a discounted game that stresses a solver's numerics.
/// @param random The random number generator.
/// @param ranges Supplies the size limits.
/// @param case_index Modulo 7, selects the kind of game: large rewards, tiny rewards, negative
/// rewards, a discount near 1, rare transitions, many states, or a large reward offset.
/// @return The game as a draft.
GameDraft generate_stress_game(Random& random, const GameRanges& ranges, size_t case_index);

}  // namespace nashcert
