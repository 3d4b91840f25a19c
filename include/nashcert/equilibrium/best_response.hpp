/// @file
/// Best responses to a fixed policy in a discounted game.
#pragma once

#include "nashcert/population/mdp.hpp"

namespace nashcert {

/// The optimal value of an induced MDP, with a policy for it.
struct BestResponse {
  /// V^x = min_f V^{x,f} if the min player responds, and max_x V^{x,f} otherwise.
  Vector value;
  /// The responding player's policy. It attains `value` if `value` is exact, and is otherwise
  /// optimal to within the width of `value`.
  Policy policy;
};

/// Solves an induced MDP by policy iteration.
/// @param mdp The induced MDP.
/// @param exactness Whether exact arithmetic is required.
/// @return The optimal value and a pure policy. The value is exact if `mdp` is exact and either
/// `exactness` requires it or should_solve_exactly accepts the cost; otherwise it is an enclosure.
BestResponse best_response(const Mdp& mdp, Exactness exactness = {});

/// Computes a pure best response that is proved to be optimal.
/// @param game A discounted game.
/// @param player The player whose policy is fixed.
/// @param policy The policy of `player`, exact or enclosed.
/// @param exactness Whether exact arithmetic is required.
/// @return The value of `policy` against a best response, and an opponent policy that attains it.
/// @throws TooWide If the enclosure of `policy` is too wide to identify an optimal action.
/// @throws NotApplicable If `game` is not discounted.
BestResponse proved_best_response(const Game& game, Player player, const Policy& policy,
                                  Exactness exactness = {});

/// Computes a pure best response of the min player that is proved to be optimal.
/// @param game A discounted game.
/// @param x The max player's policy, exact or enclosed.
/// @param exactness Whether exact arithmetic is required.
/// @return The value of `x` against a best response, and a min player's policy that attains it.
/// @throws TooWide If the enclosure of `x` is too wide to identify an optimal action.
/// @throws NotApplicable If `game` is not discounted.
inline BestResponse proved_best_response(const Game& game, const Policy& x,
                                         Exactness exactness = {}) {
  return proved_best_response(game, Player::max, x, exactness);
}

/// Solves an entropy-regularised MDP by soft policy iteration.
/// @param mdp The induced MDP.
/// @param tau The entropy weight of `mdp.player`. If it is 0, the result is that of best_response.
/// @param exactness Whether exact arithmetic is required if `tau` is 0.
/// @return Enclosures of the regularised optimal value `V*_tau` and of its softmax policy f_tau
/// (Zhao et al. 2021, Section 4.1).
BestResponse soft_best_response(const Mdp& mdp, const Real& tau, Exactness exactness = {});

}  // namespace nashcert
