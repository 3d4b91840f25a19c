/// @file
/// Interpretation of integer actions in a user's deterministic policy.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// Resolves one integer action per state to an index into that state's actions.
///
/// The integers are interpreted either all as zero-based indices or all as numeric action
/// labels.
/// @param game The game.
/// @param player The player who chooses the actions.
/// @param indices One integer per state. An empty entry selects action 0.
/// @return The zero-based action index at each state.
/// @throws InputError if the length is wrong, if neither interpretation is valid at every state,
///   or if both are valid and select different actions.
std::vector<size_t> resolve_action_indices(const Game& game, Player player,
                                           std::span<const std::optional<std::int64_t>> indices);

}  // namespace nashcert
