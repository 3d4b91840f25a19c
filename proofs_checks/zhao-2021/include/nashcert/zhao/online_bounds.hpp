#pragma once

#include "nashcert/zhao/counts.hpp"
#include "nashcert/zhao/online.hpp"

/// @file
/// The error terms of Theorem 3. The counts are a separate argument from the OnlineSetting, so that
/// a bound can be evaluated for counts that are too large to run.

namespace nashcert {

/// Upper bounds on the quantities that Theorem 3 assumes to be bounded.
struct OnlineTerms {
  Real approximation;         ///< approx, the minimum of Algorithm 3's loss over `||w|| <= W`.
  Real greedy_approximation;  ///< approx', the minimum of Algorithm 4's losses over `||w|| <= W`.
  /// iota^2, which bounds the probability ratios `x* / x^t` and `f* / f^t` of the best responses
  /// `x*` and `f*` to the iterates of Algorithm 4.
  Real squared_iota;

  /// Combines two sets of upper bounds into one that is valid for both.
  /// @param lhs The terms of one run.
  /// @param rhs The terms of another run.
  /// @return The fieldwise maximum of `lhs` and `rhs`.
  friend OnlineTerms max(const OnlineTerms& lhs, const OnlineTerms& rhs);
};

/// Measures approx' and iota^2 on one run of Algorithm 4.
/// @param online_setting The game and its features.
/// @param previous_value V_{k-1}, the value of each state after the previous outer step.
/// @param iterates (x^t, f^t) for t = 1 .. T'.
/// @return approx', the larger of the players' mean minimum losses, and iota^2, the largest
/// probability ratio of a best response in hindsight to an iterate. `approximation` is 0.
OnlineTerms measure_greedy_terms(const OnlineSetting& online_setting, const Vector& previous_value,
                                 const std::vector<PerPlayer<Policy>>& iterates);

/// The values and the approximation error along one iteration step of Algorithm 3.
struct IterationStepMeasurement {
  /// Evaluates each iterate.
  /// @param online_setting The game and its features.
  /// @param x The max player's fixed policy.
  /// @param min_iterates The min player's iterates f^t.
  IterationStepMeasurement(const OnlineSetting& online_setting, const Policy& x,
                           const std::vector<Policy>& min_iterates);

  Table values;       ///< V^{x,f^t} for each t.
  OnlineTerms terms;  ///< `approximation` is the mean over t of the minimum loss; the others are 0.
};

/// Returns the bound of Eq. 96 on the expected greedy error.
/// @param online_setting Supplies the smoothness beta, the radius W, the larger action count n and
/// the sample count N'. stat is OnlineConstants::statistical_error.
/// @param counts Supplies T', the number of rounds of Algorithm 4.
/// @param terms Supplies the approximation error approx' and the probability ratio bound iota^2.
/// @return e' = 2 sqrt(2 beta W^2 ln n / T') + 2 iota sqrt(approx' + stat(N')).
Real compute_eq_96_bound(const OnlineSetting& online_setting, const IterationCounts& counts,
                         const OnlineTerms& terms);

/// Returns Lemma 16's factor kappa: the number of actions or joint actions that the initial
/// distribution nu_0 samples uniformly.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param errata Only `uniform_start` is read.
/// @return nA nB if `errata.uniform_start` is set, and nB otherwise.
size_t compute_start_mismatch(const Game& game, const Errata& errata);

/// Returns the corrected bound of Lemma 16 on the expected iteration error.
/// @param online_setting Supplies the effective horizon L, the smoothness beta, the radius W, the
/// min player's action count nB, the sample count N, and kappa (see compute_start_mismatch).
/// @param counts Supplies T, the number of natural gradient steps.
/// @param c_prime The concentrability coefficient C'_{sigma,sigma}.
/// @param terms Supplies the approximation error approx.
/// @return e = L sqrt(2 beta W^2 ln nB / T) + L^2 sqrt(kappa C' (approx + stat(N))).
Real compute_lemma_16_bound(const OnlineSetting& online_setting, const IterationCounts& counts,
                            const Real& c_prime, const OnlineTerms& terms);

/// Returns the bound of Lemma 16 as the paper prints it.
/// @param online_setting The source of the constants. Its errata must have `uniform_start` set.
/// @param counts Supplies T, the number of natural gradient steps.
/// @param c_prime The concentrability coefficient C'_{sigma,sigma}.
/// @param terms Supplies the approximation error approx.
/// @return sqrt(2 beta W^2 ln nB / T) + L^2 sqrt(nA nB C' (approx + G W / sqrt N)).
Real compute_printed_lemma_16_bound(const OnlineSetting& online_setting,
                                    const IterationCounts& counts, const Real& c_prime,
                                    const OnlineTerms& terms);

}  // namespace nashcert
