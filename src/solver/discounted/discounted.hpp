#pragma once

#include <optional>

#include "certificate/fixed_width_verifier.hpp"
#include "float_newton.hpp"
#include "solver/fixed_point_scale.hpp"

namespace nashcert {

/// Implements solve() for a game with a discount in (0, 1) and no horizon.
Solution solve_discounted_game(const Game& game, int digits, SolverContext& context);

/// Implements solve_exactly() for a game with a discount in (0, 1) and no horizon.
Solution solve_discounted_game_exactly(const Game& game, SolverContext& context);

/// Returns the first candidate of polish_iterate() that is certified to `digits` places, or
/// nullopt. With a `fixed_policy`, the bounds are on the value that this policy guarantees.
std::optional<Solution> polish_and_certify_iterate(const Game& game, FloatIterate iterate,
                                                   const FixedPointScale& scale, int digits,
                                                   SolverContext& context,
                                                   const FixedPolicy* fixed_policy = nullptr);

}  // namespace nashcert
