/// @file
/// Uncertified float64 value iteration, as a baseline for testing other solvers.

#pragma once

#include <vector>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// Applies the Shapley operator once in float64: v <- T v. The result is not certified.
/// @param game The game that defines T.
/// @param gamma The discount factor, which replaces that of `game`.
/// @param in_place If true, each state reads the updated values of the preceding states
/// (Gauss-Seidel); otherwise every state reads the input values (Jacobi).
/// @param v One value for each state; overwritten with the result.
void value_iteration_sweep(const Game& game, double gamma, bool in_place, std::vector<double>& v);

}  // namespace nashcert
