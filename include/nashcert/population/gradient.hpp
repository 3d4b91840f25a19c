/// @file
/// Gradients of the value for a tabular softmax policy.
///
/// V(sigma) is the expected value from the start distribution sigma. Qbar, Abar and d_sigma are the
/// results of mean_q_values(), mean_advantages() and visitation(). If the regularised advantage
/// from soft_mean_advantages() is passed as `Abar`, the gradients are those of the regularised
/// value V_tau.

#pragma once

#include "nashcert/population/mdp.hpp"

namespace nashcert {

/// Computes the score function of one action.
/// @param f The distribution at a state s.
/// @param b The action index.
/// @return psi(s, b) = grad ln f(b | s), restricted to the parameters of s.
Vector score(RealSpan f, size_t b);

/// Computes the gradient of V(start) in the probabilities (the direct parametrisation).
/// @param mdp The induced MDP.
/// @param f The policy of `mdp.player`.
/// @param start The start distribution.
/// @return d_start(s) Qbar(s, b) / (1 - gamma), for each state and action.
Table direct_gradient(const Mdp& mdp, const Policy& f, const Vector& start);

/// Computes the gradient of V(sigma) in the softmax parameters (Zhao et al. 2021, Eq. 14 and 15).
/// @param mdp The induced MDP.
/// @param f The policy of `mdp.player`.
/// @param d The visitation d_sigma.
/// @param weight The Q-values Qbar or the advantages Abar, with the shape of `f`.
/// @return sum_s d(s) sum_b f(b | s) psi(s, b) weight(s, b) / (1 - gamma).
Table policy_gradient(const Mdp& mdp, const Policy& f, RealSpan d, const Table& weight);

/// Computes one diagonal block of the block-diagonal Fisher matrix.
/// @param d The visitation d_sigma(s).
/// @param f The distribution at s.
/// @return The block of s in F_sigma = E_{s ~ d} E_{b ~ f} psi psi'.
Matrix<Real> fisher_block(const Real& d, RealSpan f);

/// Computes one diagonal block of the pseudo-inverse of the Fisher matrix.
/// @param d The visitation d_sigma(s).
/// @param f The distribution at s, which must be exact.
/// @return The pseudo-inverse of fisher_block(d, f).
Matrix<Real> fisher_block_inverse(const Real& d, RealSpan f);

/// Computes the natural gradient F^+ grad V(sigma).
/// @param mdp The induced MDP.
/// @param f The policy of `mdp.player`.
/// @param d The visitation d_sigma.
/// @param Abar The mean advantages.
/// @return (Abar - mean Abar) / (1 - gamma), with the mean over the support of `f`. An entry is 0
/// where d(s) or f(b | s) is 0.
Table natural_gradient(const Mdp& mdp, const Policy& f, RealSpan d, const Table& Abar);

}  // namespace nashcert
