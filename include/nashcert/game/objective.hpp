/// @file
/// Descriptions of objectives, and reductions between them.

#pragma once

#include <optional>
#include <string>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// Describes an objective for a report or an error message.
/// @param setting The game's setting.
/// @return Text such as "the discount 0.9", "a horizon of 5 moves" or "the average reward".
std::string describe_objective(const GameSetting& setting);
/// Describes a game's objective for a report or an error message.
/// @param game The game whose setting is described.
/// @return The text that the overload for a GameSetting returns.
inline std::string describe_objective(const Game& game) {
  return describe_objective(game.setting());
}

/// Reduces a reachability objective to rewards.
/// @param game The game, whose rewards are discarded.
/// @param target_states The indices of the target states.
/// @return The game that pays 1 and terminates at a target or on a transition into one, and pays
///   0 otherwise.
/// @throws std::out_of_range if a target is not a state index.
Game make_reachability_game(const Game& game, const std::vector<size_t>& target_states);

/// Finds a discounted game in which every pair of policies has the same values.
///
/// A total-reward game has one if every joint action can terminate play. The minimum termination
/// probability then becomes 1 - gamma.
/// @param game The game.
/// @return `game` if it is discounted, the equivalent game if there is one, and std::nullopt
///   otherwise.
std::optional<Game> find_discounted_equivalent(const Game& game);

/// Formats the report note that a total-reward game was replaced by a discounted one.
/// @param equivalent_game The result of find_discounted_equivalent().
/// @return One sentence that states the equivalent discount.
std::string format_equivalence_note(const Game& equivalent_game);

}  // namespace nashcert
