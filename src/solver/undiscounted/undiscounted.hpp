#pragma once

#include "solver/context.hpp"

namespace nashcert {

/// Implements solve() for the total or the average reward.
Solution solve_undiscounted_game(const Game& game, int digits, SolverContext& context);

/// Implements solve_exactly() for the total or the average reward.
Solution solve_undiscounted_game_exactly(const Game& game, SolverContext& context);

}  // namespace nashcert
