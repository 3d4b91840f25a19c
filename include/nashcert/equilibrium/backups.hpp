/// @file
/// Bellman backups for either player, on exact or enclosed numbers, with or without entropy.
///
/// x and f are the policies of the max and min players, a and b are their actions, and gamma is the
/// discount. The subscripts and superscripts of the Bellman operator T name the fixed policies.

#pragma once

#include "nashcert/game/policy.hpp"
#include "nashcert/game/temperatures.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {

/// Applies one Bellman backup.
/// @param game The game. With a finite horizon, pass `game.at_step(h)`.
/// @param fixed_policies The policies. A player whose policy is empty optimises.
/// @param v One value per state.
/// @param tau The entropy weights.
/// @return T_{x,f} v if both policies are fixed, T_x v or T^f v if only x or only f is fixed, and
/// T v if neither is.
Vector backup(const Game& game, const PerPlayer<Policy>& fixed_policies, RealSpan v,
              const Temperatures& tau = {});

/// Computes the fixed point of `backup`, at the working precision.
/// @param game A game that require_regularisable_objective accepts.
/// @param fixed_policies The policies, of which at least one is non-empty. A player whose policy is
/// empty optimises. With a finite horizon, a policy may have a row for each step and state, ordered
/// by step.
/// @param tau The entropy weights.
/// @param exactness Whether exact arithmetic is required, in a discounted game with no entropy.
/// @return One row of values per step, or a single row for a discounted game.
/// @throws InputError If require_regularisable_objective rejects `game`.
Table backed_up_values(const Game& game, const PerPlayer<Policy>& fixed_policies,
                       const Temperatures& tau = {}, Exactness exactness = {});

/// Builds a `fixed_policies` argument for backup() or backed_up_values() that fixes one player.
/// @param player The player whose policy is fixed.
/// @param policy The policy of `player`.
/// @return A pair in which the opponent's policy is empty.
PerPlayer<Policy> make_one_sided_profile(Player player, Policy policy);

/// Computes the policies that are greedy for a value vector.
/// @param game The game.
/// @param v One value per state.
/// @param tau The entropy weights.
/// @return At each state, the saddle_point of r + gamma P v.
/// @throws UnresolvedTie If an enclosed stage game has a tie.
/// @throws InputError If exactly one entropy weight is 0.
PerPlayer<Policy> greedy_pair(const Game& game, RealSpan v, const Temperatures& tau = {});

/// Computes the duality gap of a pair of strategies in a matrix game.
/// @param A The payoff matrix.
/// @param x The max player's strategy.
/// @param f The min player's strategy.
/// @param tau The entropy weights.
/// @return max_a (A f)_a - min_b (x'A)_b, or the regularised gap if `tau` is not 0.
Real matrix_gap(const Matrix<Real>& A, const Vector& x, const Vector& f,
                const Temperatures& tau = {});

/// Applies matrix_gap at every state.
/// @param Q The stage matrices.
/// @param policies Both players' policies.
/// @param tau The entropy weights.
/// @return One gap per state.
Vector compute_matrix_gaps(const JointTable& Q, const PerPlayer<Policy>& policies,
                           const Temperatures& tau = {});

}  // namespace nashcert
