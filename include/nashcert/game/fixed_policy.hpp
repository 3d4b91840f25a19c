/// @file
/// The games that result from fixing one player's exact policy. For a policy whose probabilities
/// are enclosures, see Mdp.
#pragma once

#include "nashcert/game/policy.hpp"

namespace nashcert {

/// Returns the index of a joint action, given in the order (player, opponent).
/// @param game The game.
/// @param s The state index.
/// @param player The player who takes `action`.
/// @param action The index of that player's action.
/// @param opponent_action The index of the opponent's action.
/// @return The index of (s, a, b), as from Game::state_action_index.
inline size_t get_entry_index(const Game& game, size_t s, Player player, size_t action,
                              size_t opponent_action) {
  return player == Player::max ? game.state_action_index(s, action, opponent_action)
                               : game.state_action_index(s, opponent_action, action);
}

/// Builds the game in which one player follows a fixed policy.
/// @param game A game with any objective.
/// @param player The player whose policy is fixed.
/// @param policy One exact distribution per state. With a finite horizon, it may instead have a row
/// for each step and state, ordered by step.
/// @return A game with the same setting, in which `player` has one action at each state.
/// @throws InputError If `policy` has the wrong shape, or a row is not an exact distribution.
Game fix_player_policy(const Game& game, Player player, const Policy& policy);

/// Builds the MDP that a fixed policy induces for the opponent, as a minimisation at discount 1.
/// @param game The game.
/// @param player The player whose policy is fixed.
/// @param probabilities The policy, concatenated over the states.
/// @return A game in which the opponent is the min player and the max player has one action. If
/// `player` is the min player, the rewards are negated.
/// @throws InputError If `probabilities` has the wrong length, or a row is not a distribution.
Game build_induced_mdp(const Game& game, Player player, std::span<const Fraction> probabilities);

}  // namespace nashcert
