#pragma once

#include "nashcert/proofs_checks/notation.hpp"

/// Sentences that define the symbols of zhao-2021, for append_notation.
namespace nashcert::notation {

// Symbols of all algorithms.

inline constexpr std::string_view nB =
    "`nB` is the largest number of actions that the min player has at a state.";
inline constexpr std::string_view gap =
    "`gap(x)` is the optimality gap: `V^*` minus the value of `x` against a best response, "
    "averaged over the state distribution `rho`.";
inline constexpr std::string_view S = "`S(l,k) = sum_{i=l}^{k-1} sum_{j >= i} gamma^j c(j)`.";
inline constexpr std::string_view c_prime =
    "`C'_{sigma,sigma} = (1 - gamma)^2 sum_{j >= 0} (j + 1) gamma^j c(j)`, where `c(j)` is the "
    "largest ratio, over all states and policies, of a state's probability after `j` time steps "
    "from `sigma` to its probability under `sigma`.";
inline constexpr std::string_view counts =
    "`K` is the number of outer iterations, and `x^K` is the max policy of the last one. Each "
    "outer iteration has `T'` self-play steps and `T` natural policy gradient (NPG) steps of size "
    "`eta`.";
inline constexpr std::string_view regret_bound =
    "`R(T') = 6 + (4 + 40 L^2) ln(n T'^2) + 40 L^2/T'` is Lemma 5's regret bound for at most `n` "
    "actions per player.";
inline constexpr std::string_view greedy_error =
    "The greedy error of `x` at a state is the value of the stage game minus the payoff that `x` "
    "guarantees in that stage game.";
inline constexpr std::string_view iteration_error =
    "The iteration error of `f` against `x` is the value of the pair `(x, f)` minus the value of "
    "`x` against a best response.";
inline constexpr std::string_view stage_matrix =
    "`A_s` is the payoff matrix of the stage game at state `s`: the reward plus `gamma` times the "
    "expected value of the next state.";
inline constexpr std::string_view transpose =
    "A prime between two factors, as in `x'A`, is a transpose.";
inline constexpr std::string_view proportional =
    "`p ~ g` for two vectors means that `p` is `g` scaled to sum to 1.";
inline constexpr std::string_view visitation =
    "`d_sigma` is the discounted state visitation distribution of `(x, f)` from `sigma`.";
inline constexpr std::string_view optimal_visitation =
    "`f^*` is a best response to `x`, and `d^*` is the discounted state visitation distribution of "
    "`(x, f^*)` from `sigma`.";
inline constexpr std::string_view mean_advantage =
    "`Abar(s,b)` is the advantage of the min player's action `b` at state `s`, averaged over the "
    "max player's action under `x`.";
inline constexpr std::string_view score =
    "The score `psi(s,b)` is the gradient of the log-probability of action `b` at state `s` with "
    "respect to the policy's parameters.";
inline constexpr std::string_view fisher =
    "`F^+` is the pseudo-inverse of the Fisher matrix of `f` under `d_sigma`.";

// Symbols of entropy regularisation.

inline constexpr std::string_view soft_value =
    "`V_tau` is the regularised value: the value of `(x, f)` for the reward `r + tau ln f`, where "
    "`tau` is the entropy weight.";
inline constexpr std::string_view soft_optimum =
    "`f_tau` is the min policy that minimises `V_tau` against `x`, and `V_tau^*` is that minimum.";
inline constexpr std::string_view soft_q =
    "`Qbar_tau(s,b)` is the reward of the min player's action `b` at state `s` plus `gamma` times "
    "the expected `V_tau` of the next state, averaged over the max player's action under `x`.";
inline constexpr std::string_view soft_iterates =
    "`f^t` is the min policy after `t` natural policy gradient (NPG) steps of size `eta` on "
    "`V_tau` against a fixed `x`.";
inline constexpr std::string_view soft_gap =
    "`D_t` is the regularised suboptimality: `V_tau` of `f^t` minus `V_tau^*`.";
inline constexpr std::string_view soft_visitations =
    "`d^t` and `d^*` are the discounted state visitation distributions of `(x, f^t)` and `(x, "
    "f_tau)` from `sigma`.";
inline constexpr std::string_view stationary =
    "`mu` is a positive stationary state distribution of `(x, f_tau)`, and `D_t(mu)` is the mean "
    "of `D_t` under `mu`.";

// Symbols of the online algorithms.

inline constexpr std::string_view radius =
    "`W` is the bound on the Euclidean norm of an update direction `w`.";
inline constexpr std::string_view smoothness =
    "`beta` is the smoothness constant of a policy's log-probabilities as functions of its "
    "parameters.";
inline constexpr std::string_view loss =
    "`Loss(w)` is Algorithm 3's regression loss: the mean squared error of `w'psi` as a prediction "
    "of the advantage.";
inline constexpr std::string_view greedy_loss =
    "`Loss'(w)` is Algorithm 4's regression loss: the mean squared error of `w'psi` as a "
    "prediction of an action's advantage in the stage game.";
inline constexpr std::string_view stat =
    "`stat(N) = (1 + 1/(2 N)) G W/sqrt(N)` is the statistical error of stochastic gradient descent "
    "(SGD) with `N` samples, where `G = 2 B (B W + 2 L)` and `B` bounds the norm of every score.";
inline constexpr std::string_view error_term =
    "`err_t = E_{s ~ d^*, b ~ f^*} [Abar(s,b) - w'psi(s,b)]` is the error with which the direction "
    "`w` of step `t` predicts the advantage of the policy `f^t`.";

}  // namespace nashcert::notation
