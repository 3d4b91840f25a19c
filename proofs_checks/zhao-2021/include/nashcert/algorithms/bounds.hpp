#pragma once

#include "nashcert/population/concentrability.hpp"
#include "nashcert/proofs_checks/theorem.hpp"
#include "nashcert/zhao/errors.hpp"

/// @file
/// The error bounds of Algorithms 1 and 2 with explicit constants, for a non-terminating game with
/// rewards in [0, 1] (see PaperForm). L denotes the effective horizon 1 / (1 - gamma).

namespace nashcert {

/// The quantities that determine Lemma 2's bound after k outer steps.
struct PropagationSetting {
  const Game& game;  ///< A game that PaperForm has normalised.
  /// The concentrability coefficients. May be null if sigma has a zero entry.
  const Concentrability* c;
  size_t k;            ///< The number of outer steps.
  ErrorLevels levels;  ///< The bounds e and e' on the errors of the first k outer steps.
};

/// The parameters that determine the bound of Theorem 1 or 2. T and T' are arbitrary-precision
/// integers, so that a bound can be evaluated for counts that are too large to run.
struct Schedule {
  const Game& game;  ///< A game that PaperForm has normalised.
  /// The concentrability coefficients. May be null if sigma has a zero entry, or for
  /// sup_norm_theorem_1, which does not read them.
  const Concentrability* c;
  size_t K;              ///< The number of outer steps.
  Integer T;             ///< The number of natural gradient steps per outer step.
  Integer greedy_steps;  ///< T', the number of rounds per greedy step.
  Real eta;              ///< The step size of natural gradient.
  Real tau;              ///< The entropy weight, which only Theorem 2 uses.
  Errata errata;         ///< The steps that run in their printed, uncorrected form.

  /// Returns the schedule of the first `K` outer steps of a run.
  /// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
  /// @param c The concentrability coefficients, or null.
  /// @param algorithm Algorithm::population or Algorithm::entropy; it determines the default eta.
  /// @param parameters The source of T, T', eta and tau.
  /// @param K The number of outer steps.
  /// @param errata Selects the steps that run in their printed, uncorrected form.
  /// @return A schedule that refers to `game` and `c`.
  /// @throws InputError If `algorithm` is Algorithm::online.
  static Schedule from_parameters(const Game& game, const Concentrability* c, Algorithm algorithm,
                                  const Parameters& parameters, size_t K,
                                  const Errata& errata = {});
};

/// The two value functions whose difference is the optimality gap of a max policy x.
struct OptimalityGapInputs {
  const Vector& V_star;     ///< `V*`, the value of the game.
  const Vector& guarantee;  ///< V^x, the value of x against a best response.
};

/// Lemma 2 (Eq. 11): gap(x^k) <= 2 S(1, k) e + S(0, k) e' + 2 S(k, k + 1). S is Concentrability::S,
/// and e and e' are the fields of ErrorLevels.
extern const Theorem<PropagationSetting, OptimalityGapInputs> lemma_2;
/// A tighter Lemma 2, not in the paper: gap(x^k) <= S(1, k) e + S(0, k) e' + gamma^k L.
extern const Theorem<PropagationSetting, OptimalityGapInputs> sharp_lemma_2;
/// Theorem 1: Algorithm 1 satisfies Lemma 2's bound with e = 2 L^2 / T and e' = R(T') / T', where R
/// is regret_bound.
extern const Theorem<Schedule, OptimalityGapInputs> theorem_1;
/// Theorem 1 in the sup norm, which needs no concentrability. It is not in the paper.
extern const Theorem<Schedule, OptimalityGapInputs> sup_norm_theorem_1;
/// Theorem 2: with entropy regularisation, Theorem 1 holds with e = L (tau ln nB + gamma^T).
extern const Theorem<Schedule, OptimalityGapInputs> theorem_2;

/// Returns the theorem that bounds the optimality gap of a form of Algorithm 1.
/// @param algorithm The form of Algorithm 1.
/// @return Theorem 2 for Algorithm::entropy, and Theorem 1 otherwise.
inline const Theorem<Schedule, OptimalityGapInputs>& get_convergence_theorem(Algorithm algorithm) {
  return algorithm == Algorithm::entropy ? theorem_2 : theorem_1;
}

/// The quantities that determine Lemma 5's bound for one run of Algorithm 2.
struct SelfPlaySetting {
  size_t n;          ///< The larger of the two players' action counts.
  Real round_count;  ///< T', the number of rounds.
  Real L;            ///< The matrix entries lie in [0, L].
};
/// Lemma 5 (Eq. 22): T' times the saddle gap of Algorithm 2's average strategies is at most R(T').
extern const Theorem<SelfPlaySetting, Real> lemma_5;

/// A run of natural policy gradient that starts from the uniform policy.
struct NpgSetting {
  const Game& game;  ///< A game that PaperForm has normalised.
  Real eta;          ///< The step size.
  size_t T;          ///< The number of steps.
  Real tau;          ///< The entropy weight; 0 without regularisation.
};
/// The two value functions whose difference is the iteration error.
struct IterationErrorInputs {
  const Vector& value;      ///< V^{x,f^T}, or its regularised form.
  const Vector& guarantee;  ///< V^x, or its regularised form.
};
/// Lemma 7: V^{x,f^T}(s) - V^x(s) <= ln(nB) / (eta T) + L^2 / T at every state s.
extern const Theorem<NpgSetting, IterationErrorInputs, Vector> lemma_7;
/// The claim eq-64-sup: the regularised value V_tau^{x,f^T} exceeds its minimum over the min
/// player's policies by at most L gamma^T at every state.
extern const Theorem<NpgSetting, IterationErrorInputs, Vector> soft_distance;
/// Theorem 2's iteration error: V^{x,f^T} - V^x <= L (tau ln nB + gamma^T) at every state.
extern const Theorem<NpgSetting, IterationErrorInputs, Vector> soft_iteration_error;

/// Returns the maximum action count over both players and all states.
/// @param game Any game.
/// @return n = max(nA, nB).
size_t most_actions(const Game& game);

/// Returns Lemma 5's bound on the sum of both players' regrets (Eq. 22).
/// @param action_count n, the larger of the two players' action counts.
/// @param round_count T', the number of rounds of Algorithm 2.
/// @param L The upper bound on the matrix entries.
/// @return R(T') = 6 + (4 + 40 L^2) ln(n T'^2) + 40 L^2 / T'.
Real regret_bound(size_t action_count, const Real& round_count, const Real& L);

/// The three terms of Lemma 2's bound (Eq. 11). S is Concentrability::S.
struct PropagatedErrors {
  /// Evaluates the terms.
  /// @param c The concentrability coefficients.
  /// @param k The number of outer steps.
  /// @param levels The error bounds e and e'.
  PropagatedErrors(const Concentrability& c, size_t k, const ErrorLevels& levels);

  Real iteration;       ///< 2 S(1, k) e.
  Real greedy;          ///< S(0, k) e'.
  Real initialisation;  ///< 2 S(k, k + 1), the contribution of the error in V_0.
};

/// Returns the minimum step size eta that Theorem 1 allows.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @return (1 - gamma)^2 ln nB.
Real compute_theorem_1_min_step_size(const Game& game);

/// Returns the error bounds that Theorem 1 substitutes into Lemma 2.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param T The number of natural gradient steps.
/// @param greedy_steps T', the number of rounds of Algorithm 2.
/// @return e = 2 L^2 / T and e' = R(T') / T'.
ErrorLevels compute_theorem_1_error_levels(const Game& game, const Real& T,
                                           const Real& greedy_steps);

/// Returns the bound on the bias that entropy regularisation adds to a value.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param tau The entropy weight.
/// @return tau L ln nB.
Real compute_entropy_bias(const Game& game, const Real& tau);

/// Returns the error bounds that the corrected Theorem 2 substitutes into Lemma 2.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param tau The entropy weight.
/// @param T The number of natural gradient steps.
/// @param greedy_steps T', the number of rounds of Algorithm 2.
/// @return e = L (tau ln nB + gamma^T) and e' = R(T') / T'.
ErrorLevels compute_theorem_2_error_levels(const Game& game, const Real& tau, size_t T,
                                           const Real& greedy_steps);

}  // namespace nashcert
