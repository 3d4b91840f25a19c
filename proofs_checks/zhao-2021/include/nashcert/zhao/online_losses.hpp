#pragma once

#include "nashcert/zhao/least_squares.hpp"
#include "nashcert/zhao/parameters.hpp"

/// @file
/// The losses that Algorithms 3 and 4 minimise, and the expectations of their gradient estimators.

namespace nashcert {

/// Returns the initial state-action distribution of Algorithm 3's samples.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param x The max player's policy.
/// @param errata Only `uniform_start` is read.
/// @return `nu_0(s, a, b) = sigma(s) x(a | s) / nB`, or `sigma(s) / (nA nB)` with `uniform_start`.
/// nA and nB are the action counts of the max and min player.
JointTable start_distribution(const Game& game, const Policy& x, const Errata& errata);

/// The exact values and losses of one iteration step of Algorithm 3, at the policies (x, f).
struct IterationProblem {
  /// Computes all fields.
  /// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
  /// @param x The max player's policy.
  /// @param f The min player's policy.
  /// @param errata `uniform_start` and `biased_estimator` are read.
  IterationProblem(const Game& game, const Policy& x, const Policy& f, const Errata& errata);

  Vector V;       ///< V^{x,f}, the value of the pair at each state.
  JointTable Q;   ///< Q^{x,f}, its action value at each (s, a, b).
  JointTable nu;  ///< The discounted state-action visitation from nu_0.
  /// The loss of Eq. 10. Its target is Abar(s, b), or A(s, a, b) with `uniform_start`.
  ScoreRegression regression;
  /// The loss that SGD minimises: `regression` with E[target psi] replaced by the estimator's mean
  /// E g_n. It has a different minimiser only if `biased_estimator` is set.
  ScoreRegression estimator_regression;
};

/// Returns Algorithm 4's loss for one player. The state is drawn from sigma and the action from the
/// player's policy, and the target is that action's advantage in the matrix game A_s.
/// @param A The matrix game A_s of each state.
/// @param sigma The state distribution.
/// @param policies The current iterate (x^t, f^t).
/// @param player The player whose loss is returned.
/// @return Loss'(w) = E (w . psi(s, action) - advantage)^2.
ScoreRegression greedy_regression(const JointTable& A, const Vector& sigma,
                                  const PerPlayer<Policy>& policies, Player player);

/// Computes the expectation of Algorithm 4's gradient estimator g_n (Eq. 76), by enumerating every
/// sample (s, a, b, s') and every independent second action.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param previous_value V_{k-1}, the value of each state after the previous outer step.
/// @param policies The current iterate (x^t, f^t).
/// @param player The player whose estimator is evaluated.
/// @return The coefficient of each of the player's scores psi(s, action) in E g_n.
Table compute_greedy_estimator_mean(const Game& game, const Vector& previous_value,
                                    const PerPlayer<Policy>& policies, Player player);

}  // namespace nashcert
