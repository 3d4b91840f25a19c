/// @file
/// Shapley's operator, and the guarantees and gaps of policies.
///
/// The guarantee of a policy is its value against a best response. x and f are the policies of the
/// max and min players, `V*` is the equilibrium value, and V(rho) is the expectation of V under the
/// start distribution rho.

#pragma once

#include "nashcert/game/policy.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {

/// Applies Shapley's operator.
/// @param game The game.
/// @param v One value per state.
/// @return T v = sup_x inf_f T_{x,f} v, the value of each state's stage game.
Vector bellman_optimal(const Game& game, RealSpan v);

/// Computes the value of a policy against a best response, at the working precision.
/// @param game A game with any objective.
/// @param player The player whose policy is fixed.
/// @param policy The policy of `player`. It must be exact unless `game` is discounted.
/// @param exactness Whether exact arithmetic is required.
/// @return V^x = min_f V^{x,f} for the max player, or max_x V^{x,f} for the min player.
/// @throws InputError If `game` is not discounted and fix_player_policy rejects `policy`.
/// @throws LimitError If the solver reaches a limit.
Vector guarantee(const Game& game, Player player, const Policy& policy, Exactness exactness = {});

/// Computes the optimality gap of the max player's policy.
/// @param game The game, whose start distribution is rho.
/// @param V_star The optimal value.
/// @param max_guarantee The guarantee V^x.
/// @return `V*(rho) - V^x(rho)`.
Real gap(const Game& game, const Vector& V_star, const Vector& max_guarantee);

/// Computes the duality gap of a pair of policies from their guarantees.
/// @param game The game, whose start distribution is rho.
/// @param max_guarantee The guarantee of the max player's policy.
/// @param min_guarantee The guarantee of the min player's policy.
/// @return max_x V^{x,f}(rho) - min_f V^{x,f}(rho).
Real duality_gap(const Game& game, const Vector& max_guarantee, const Vector& min_guarantee);

}  // namespace nashcert
