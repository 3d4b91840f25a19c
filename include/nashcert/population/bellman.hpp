/// @file
/// The Bellman operators for one or two fixed policies (Zhao et al. 2021, Section 3.1).
///
/// x and f are the policies of the max and min players, a and b are their actions, and gamma is the
/// discount. The operator T, in which both players optimise, is bellman_optimal() in shapley.hpp.

#pragma once

#include "nashcert/population/mdp.hpp"

namespace nashcert {

/// Applies the Bellman operator of a pair of policies.
/// @param mdp The MDP that one policy induces.
/// @param policy The policy of `mdp.player`.
/// @param v One value per state.
/// @return T_{x,f} v = r_{x,f} + gamma P_{x,f} v.
Vector bellman_pair(const Mdp& mdp, const Policy& policy, RealSpan v);

/// Applies the Bellman optimality operator of an induced MDP.
/// @param mdp The MDP that one policy induces.
/// @param v One value per state.
/// @return T_x v = inf_f T_{x,f} v for the min player's MDP, and T^f v = sup_x T_{x,f} v for the
/// max player's.
Vector bellman_best(const Mdp& mdp, RealSpan v);

}  // namespace nashcert
