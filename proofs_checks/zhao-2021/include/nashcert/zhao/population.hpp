#pragma once

#include <functional>

#include "nashcert/algorithms/npg.hpp"
#include "nashcert/algorithms/self_play.hpp"
#include "nashcert/zhao/parameters.hpp"

/// @file
/// Algorithm 1 on a game that PaperForm has normalised. With Arithmetic::enclosed, the results
/// enclose the exact iterates. With Arithmetic::rounded, the inner loops run in float64, and the
/// results are their output policies as exact numbers, with certified values.

namespace nashcert {

/// The result of outer step k.
struct OuterStep {
  Policy x;  ///< x^k, the output of the greedy step.
  Policy f;  ///< f^k, the output of the iteration step.
  /// The unregularised value V_k = V^{x,f}.
  Vector value;
};

/// Builds the matrix game of one state (Eq. 6).
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param s The state index.
/// @param previous_value V_{k-1}, the value of each state after the previous outer step.
/// @param errata If `missing_discount` is set, the factor gamma is omitted.
/// @return A_s(a, b) = r(s, a, b) + gamma E V_{k-1}(s'), where s' is the successor of (s, a, b).
Matrix<Real> build_stage_matrix(const Game& game, size_t s, RealSpan previous_value,
                                const Errata& errata);

/// Runs Algorithm 2 on the matrix game of every state.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param previous_value V_{k-1}, the value of each state after the previous outer step.
/// @param round_count T', the number of self-play rounds at each state.
/// @param errata Selects the steps that run in their printed, uncorrected form.
/// @param arithmetic Whether to enclose the iterates or to round them to float64.
/// @return x^k, the max player's approximately greedy policy for `previous_value`.
Policy run_greedy_step(const Game& game, const Vector& previous_value, size_t round_count,
                       const Errata& errata, Arithmetic arithmetic = Arithmetic::enclosed);

/// The step size and entropy weight of Algorithm 1's iteration step.
struct IterationStepParameters {
  /// Resolves the defaults of eta and tau.
  /// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
  /// @param algorithm Algorithm::population or Algorithm::entropy.
  /// @param parameters The source of tau and of an explicit eta.
  /// @throws InputError If `algorithm` is Algorithm::online.
  IterationStepParameters(const Game& game, Algorithm algorithm, const Parameters& parameters);

  Real eta;  ///< The step size.
  Real tau;  ///< The entropy weight; 0 for Algorithm::population.
};

/// Maps the min player's MDP, which x^k induces, to the policy f^T.
using IterationMethod = std::function<Policy(const Mdp&)>;

/// Runs Algorithm 1 from V_0 = 0.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param algorithm Algorithm::population or Algorithm::entropy.
/// @param parameters The source of K, T, T', eta and tau.
/// @param errata Selects the steps that run in their printed, uncorrected form.
/// @param arithmetic Whether to enclose the iterates or to round them to float64.
/// @param iteration_method If set, replaces the iteration step, so that a caller can record f^t.
/// @return The outer steps k = 1 .. K.
/// @throws InputError If `algorithm` is Algorithm::online.
std::vector<OuterStep> run_population_npg(const Game& game, Algorithm algorithm,
                                          const Parameters& parameters, const Errata& errata,
                                          Arithmetic arithmetic = Arithmetic::enclosed,
                                          const IterationMethod& iteration_method = {});

}  // namespace nashcert
