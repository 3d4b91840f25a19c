#pragma once

#include "nashcert/zhao/population.hpp"

/// @file
/// The greedy and iteration errors of the outer steps, which Lemma 2 propagates.

namespace nashcert {

/// The errors of outer step k at each state (Eq. 12 and 13, with m infinite). T is Shapley's
/// operator, and T_x is the Bellman operator in which the min player responds best to x.
struct StepErrors {
  /// The greedy error `eps'_k = T V_{k-1} - T_{x^k} V_{k-1}`.
  Vector greedy;
  /// The iteration error eps_k = V_k - V^{x^k}.
  Vector iteration;
  /// V^{x^k}, the value of x^k against a best response.
  Vector guarantee;
};

/// Checks the precision of every entry of `errors`.
/// @param errors The enclosures to check.
/// @param digits The required number of decimal places.
/// @throws TooWide If an enclosure has fewer certified decimal places.
inline void require_digits(const StepErrors& errors, int digits) {
  for (const Vector* values : {&errors.greedy, &errors.iteration, &errors.guarantee})
    require_digits(*values, digits);
}

/// Computes the greedy error of a max policy at each state.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param x The max player's policy.
/// @param v The value function for which `x` should be greedy.
/// @return eps' = T v - T_x v, with the operators that StepErrors defines.
Vector compute_greedy_errors(const Game& game, const Policy& x, const Vector& v);

/// Computes the errors of a sequence of outer steps that starts from V_0 = 0.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param steps The steps k = 1 .. K, from any algorithm. Only `x` and `value` are read.
/// @return The errors of each step.
std::vector<StepErrors> measure_errors(const Game& game, const std::vector<OuterStep>& steps);

/// Lemma 2's bounds on the errors under sigma.
struct ErrorLevels {
  Real iteration;  ///< e, the bound on the iteration errors.
  Real greedy;     ///< e', the bound on the greedy errors.
};

/// Computes the smallest e and e' that Lemma 2 allows after each outer step.
/// @param errors The errors of the steps k = 1 .. K.
/// @param sigma The weights of the L1 norm.
/// @return For each k, e is the largest sigma-weighted L1 norm of the iteration errors of the
/// steps before k (0 at k = 1), and e' is that of the greedy errors of the steps up to k.
std::vector<ErrorLevels> compute_error_levels(const std::vector<StepErrors>& errors,
                                              const Vector& sigma);

}  // namespace nashcert
