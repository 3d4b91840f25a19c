/// @file
/// Entropy regularisation (Zhao et al. 2021, Section 4.1 and Appendix B.1).
///
/// x and f are the policies of the max and min players, a and b are their actions, and gamma is the
/// discount. H is the Shannon entropy, and tau is its weight, also called the temperature.
///
/// The formulas are those of the min player. In the max player's MDP, f is that player's policy and
/// -tau replaces tau. V_tau is the regularised value, and Q_tau and Qbar_tau are the results of
/// q_values() and mean_q_values() for V_tau.

#pragma once

#include "nashcert/game/temperatures.hpp"
#include "nashcert/population/mdp.hpp"

namespace nashcert {

/// Computes the negative entropy of a distribution.
/// @param f The probabilities.
/// @return sum_b f(b) ln f(b), with 0 ln 0 = 0.
Real negative_entropy(RealSpan f);

/// Computes the term that a player's entropy adds to the max player's reward.
/// @param player The player whose distribution is `p`.
/// @param p The probabilities.
/// @param tau That player's entropy weight.
/// @return tau H(p) for the max player, and -tau H(p) for the min player.
Real compute_entropy_bonus(Player player, RealSpan p, const Real& tau);

/// Builds an induced MDP whose rewards include the entropy bonus of the fixed policy.
/// @param game A discounted game.
/// @param responder The player who acts in the MDP.
/// @param opponent_policy The other player's fixed policy.
/// @param tau The entropy weights, of which only the opponent's is used.
/// @return The MDP of `responder`.
/// @throws NotApplicable If `game` is not discounted.
Mdp build_regularised_mdp(const Game& game, Player responder, const Policy& opponent_policy,
                          const Temperatures& tau);

/// Computes the discounted entropy of a policy from each state.
/// @param mdp The induced MDP.
/// @param f The policy of `mdp.player`.
/// @return H(s, f) = E_{s' ~ d_s} E_{b ~ f} ln(1 / f(b | s')) / (1 - gamma).
Vector discounted_entropy(const Mdp& mdp, const Policy& f);

/// Computes the regularised value of a policy (Zhao et al. 2021, Eq. 24).
/// @param mdp The induced MDP.
/// @param f The policy of `mdp.player`.
/// @param tau The entropy weight.
/// @param exactness Whether exact arithmetic is required if the entropy term is zero.
/// @return V_tau, the value for the reward r + tau ln f.
Vector soft_value(const Mdp& mdp, const Policy& f, const Real& tau, Exactness exactness = {});

/// Computes the regularised advantage (Zhao et al. 2021, Eq. 23), averaged over the actions of
/// the fixed opponent policy.
/// @param mdp The induced MDP.
/// @param f The policy of `mdp.player`.
/// @param tau The entropy weight.
/// @param V_tau The result of soft_value.
/// @return Abar_tau = Qbar_tau + tau ln f - V_tau. The logarithm is omitted where f is 0, since
/// those entries are always multiplied by 0.
Table soft_mean_advantages(const Mdp& mdp, const Policy& f, const Real& tau, RealSpan V_tau);

/// Computes the regularised advantage of each joint action (Zhao et al. 2021, Eq. 23).
/// @param Q_tau The regularised Q-values.
/// @param V_tau The regularised values.
/// @param policies The policies x and f.
/// @param tau The entropy weights.
/// @return A_tau = Q_tau + tau.min ln f - tau.max ln x - V_tau. An entry is infinite if a
/// regularised player's action has probability 0, and is -inf if both do.
JointTable soft_advantages(JointTable Q_tau, RealSpan V_tau, const PerPlayer<Policy>& policies,
                           const Temperatures& tau);

/// Computes the distribution f that optimises E_f (q + tau ln f).
/// @param player The player who responds.
/// @param q The Q-value of each action.
/// @param tau The entropy weight, which must be positive.
/// @return The distribution proportional to exp(-q / tau) for the min player, or exp(q / tau) for
/// the max player.
Vector compute_soft_response(Player player, const Vector& q, const Real& tau);

/// Computes the optimum over f of E_f (q + tau ln f) (Zhao et al. 2021, Eq. 56).
/// @param player The player who responds.
/// @param q The Q-value of each action.
/// @param tau The entropy weight.
/// @return For the min player, -tau ln sum_b exp(-q(b) / tau), or min q if `tau` is 0. For the max
/// player, tau ln sum_a exp(q(a) / tau), or max q if `tau` is 0.
Real compute_soft_optimum(Player player, const Vector& q, const Real& tau);

/// Applies compute_soft_optimum at every state.
/// @param player The player who responds.
/// @param Qbar One row of Q-values per state.
/// @param tau The entropy weight.
/// @return One optimum per state.
Vector compute_soft_optima(Player player, const Table& Qbar, const Real& tau);

/// Applies compute_soft_response at every state.
/// @param Qbar One row of Q-values per state.
/// @param tau The entropy weight, which must be positive.
/// @param player The player who responds.
/// @return One distribution per state.
Policy compute_soft_greedy_policy(const Table& Qbar, const Real& tau, Player player = Player::min);

}  // namespace nashcert
