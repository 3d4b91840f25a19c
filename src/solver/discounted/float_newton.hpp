#pragma once

#include <vector>

#include "scc.hpp"
#include "solver/context.hpp"
#include "solver/float_iterate.hpp"

namespace nashcert {

/// Approximates V* and optimal policies in float64, one SCC at a time, aiming at a Bellman residual
/// of `tolerance`; the flags of the result report whether it converged. It starts from
/// `initial_values`, or from zero if that is empty, and returns the starting point if a reward
/// exceeds 1e100 in magnitude or the effective horizon exceeds max_float_effective_horizon.
FloatIterate solve_float64_game(const Game& game, const SccDecomposition& sccs, double tolerance,
                                SolverContext& context, std::vector<double> initial_values = {});

/// Marks the states at which every action outside the supports of `iterate`, which must have
/// converged, is suboptimal by a margin above the float64 error.
std::vector<char> find_strictly_complementary_states(const Game& game, const FloatIterate& iterate);

}  // namespace nashcert
