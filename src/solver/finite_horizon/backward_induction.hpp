#pragma once

#include "solver/context.hpp"

namespace nashcert {

/// Throws LimitError if the values and policies of all steps exceed limits::step_entries.
void check_step_entry_limit(const Game& game);

/// Implements solve() for a game with a horizon. It tries backward induction in exact arithmetic,
/// in float64 and in fixed point, in that order. The thresholds in context.options() can skip the
/// first two.
Solution solve_finite_horizon_game(const Game& game, int digits, SolverContext& context);

/// Implements solve_exactly() for a game with a horizon.
Solution solve_finite_horizon_game_exactly(const Game& game, SolverContext& context);

}  // namespace nashcert
