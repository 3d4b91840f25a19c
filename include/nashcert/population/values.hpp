/// @file
/// Value functions, Q-values, advantages and visitation distributions (Zhao et al. 2021, Section
/// 3.1).
///
/// x and f are the policies of the max and min players, a and b are their actions, and gamma is the
/// discount.
///
/// A linear system is solved exactly if its entries are exact and either should_solve_exactly()
/// selects rationals or Exactness::insisted is passed. Otherwise its solution is enclosed.

#pragma once

#include "nashcert/population/mdp.hpp"

namespace nashcert {

/// Evaluates a policy in an induced MDP.
/// @param mdp The MDP that one policy induces.
/// @param policy The policy of `mdp.player`.
/// @param exactness Whether exact arithmetic is required.
/// @return V^{x,f}, the fixed point of T_{x,f}.
Vector policy_value(const Mdp& mdp, const Policy& policy, Exactness exactness = {});

/// Evaluates a pair of policies.
/// @param game A discounted game.
/// @param x The max player's policy.
/// @param f The min player's policy.
/// @param exactness Whether exact arithmetic is required.
/// @return V^{x,f}, the fixed point of T_{x,f}.
/// @throws NotApplicable If `game` is not discounted.
Vector policy_value(const Game& game, const Policy& x, const Policy& f, Exactness exactness = {});

/// Computes the stage matrix of one state.
/// @param game The game.
/// @param s The state index.
/// @param v One value per state.
/// @param gamma The discount to apply.
/// @return Q(s, a, b) = r(s, a, b) + gamma E v(s'), with one row per action a.
Matrix<Real> q_matrix(const Game& game, size_t s, RealSpan v, const Real& gamma);

/// Computes the stage matrices of all states, at the game's discount.
/// @param game The game.
/// @param v One value per state.
/// @return The q_matrix of each state.
JointTable q_values(const Game& game, RealSpan v);

/// Computes the advantage of each joint action.
/// @param game The game.
/// @param V One value per state.
/// @return A(s, a, b) = Q(s, a, b) - V(s).
JointTable advantages(const Game& game, RealSpan V);

/// Computes the payoff of each action to the player who takes it.
/// @param Q The stage matrices.
/// @param player The player whose actions are evaluated.
/// @param opponent_policy The other player's policy.
/// @return For each state, Q f for the max player, or -x'Q for the min player.
Table compute_action_payoffs(const JointTable& Q, Player player, const Policy& opponent_policy);

/// Computes the Q-values of an induced MDP.
/// @param mdp The induced MDP.
/// @param v One value per state.
/// @return For the min player, Qbar(s, b) = sum_a x(a | s) Q(s, a, b).
Table mean_q_values(const Mdp& mdp, RealSpan v);

/// Computes the advantages of an induced MDP.
/// @param mdp The induced MDP.
/// @param V One value per state.
/// @return Abar(s, b) = Qbar(s, b) - V(s).
Table mean_advantages(const Mdp& mdp, RealSpan V);

/// Computes the discounted state visitation distribution.
/// @param mdp The induced MDP.
/// @param policy The policy of `mdp.player`.
/// @param sigma The distribution of s_0.
/// @param exactness Whether exact arithmetic is required.
/// @return d_sigma(s) = (1 - gamma) sum_t gamma^t Pr(s_t = s).
Vector visitation(const Mdp& mdp, const Policy& policy, const Vector& sigma,
                  Exactness exactness = {});

/// Computes the discounted state-action visitation distribution.
/// @param game A discounted game.
/// @param x The max player's policy from step 1 on.
/// @param f The min player's policy from step 1 on.
/// @param nu_0 The distribution of (s_0, a_0, b_0).
/// @return nu(s, a, b) = (1 - gamma) sum_t gamma^t Pr(s_t = s, a_t = a, b_t = b).
/// @throws NotApplicable If `game` is not discounted.
JointTable joint_visitation(const Game& game, const Policy& x, const Policy& f,
                            const JointTable& nu_0);

}  // namespace nashcert
