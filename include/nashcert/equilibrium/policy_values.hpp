/// @file
/// The values of fixed exact policies under any objective, and the quantities derived from them.
#pragma once

#include "nashcert/certificate/solution.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {

/// Solves the game in which one or both players follow a fixed policy.
/// @param game A game with any objective.
/// @param fixed_policies Exact policies, as for fix_player_policy. A player whose policy is empty
/// plays a best response.
/// @param digits The bounds are at most 10^-digits apart, unless `shortfall` is set.
/// @param tau The entropy weights.
/// @param exactness With Exactness::insisted and no entropy, the result is exact.
/// @return Bounds on V^{x,f} if both policies are fixed, and otherwise on the guarantee of the
/// fixed policy. The result includes the policies only if both entropy weights are 0.
/// @throws InputError If both policies are empty, or fix_player_policy rejects one.
/// @throws LimitError If the solver reaches a limit.
SolutionData solve_fixed_policies(const Game& game, const PerPlayer<Policy>& fixed_policies,
                                  int digits, const Temperatures& tau = {},
                                  Exactness exactness = {});

/// Returns the values before a step.
/// @param game The game.
/// @param solution The bounds on its values.
/// @param step The step index, at most `game.steps()`. It is ignored if there is no horizon.
/// @return One value per state. At `game.steps()` they are the terminal values.
Vector get_step_values(const Game& game, const SolutionData& solution, size_t step);

/// Tests whether Q = r + gamma P V is defined.
/// @param game The game.
/// @param solution The bounds on its values.
/// @return False for the average reward, or if a bound is infinite.
bool has_q_values(const Game& game, const SolutionData& solution);

/// Computes the stage matrices of one step.
/// @param game The game.
/// @param solution The bounds on its values.
/// @param step The step index.
/// @return Q = r + gamma P V, with the values V of the next step.
/// @throws InputError If has_q_values is false.
JointTable compute_step_q_values(const Game& game, const SolutionData& solution, size_t step);

/// Computes the advantages of one step.
/// @param game The game.
/// @param solution The bounds on its values.
/// @param step The step index.
/// @param policies The policies, stationary or by step. They are read only with entropy.
/// @param tau The entropy weights.
/// @return Q - V, with the logarithmic terms of soft_advantages.
/// @throws InputError If has_q_values is false.
JointTable compute_step_advantages(const Game& game, const SolutionData& solution, size_t step,
                                   const PerPlayer<Policy>& policies, const Temperatures& tau);

/// Subtracts vectors of extended reals.
/// @param u The minuend.
/// @param v The subtrahend, of the same length.
/// @return u - v, in which the difference of two equal infinities is 0.
Vector subtract_extended(const Vector& u, const Vector& v);

/// Computes the expectation of a loss under the start distribution rho.
/// @param game The game, whose start distribution is rho.
/// @param loss One non-negative, possibly infinite, number per state.
/// @return The expectation, which ignores the states where rho is 0.
Real compute_expected_loss(const Game& game, const Vector& loss);

}  // namespace nashcert
