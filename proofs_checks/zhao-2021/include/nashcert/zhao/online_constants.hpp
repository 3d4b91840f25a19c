#pragma once

#include "nashcert/game/features.hpp"
#include "nashcert/zhao/parameters.hpp"

/// @file
/// The constants and step sizes of Algorithms 3 and 4.

namespace nashcert {

/// The constants and step sizes of Theorem 3.
struct OnlineConstants {
  /// Computes the constants from bounds on the policy class.
  /// @param parameters The source of W, T, T' and an optional eta.
  /// @param smoothness beta, the smoothness constant of ln pi.
  /// @param squared_score_bound B^2, an upper bound on `||psi||^2`.
  /// @param effective_horizon L = 1 / (1 - gamma).
  /// @param action_counts nA and nB, the players' maximum action counts over the states.
  OnlineConstants(const Parameters& parameters, Real smoothness, const Real& squared_score_bound,
                  Real effective_horizon, PerPlayer<size_t> action_counts);

  /// Computes the constants of a known game.
  /// @param game The source of L, nA and nB.
  /// @param features Both players' features. beta and B^2 are the maxima over the players.
  /// @param parameters The source of W, T, T' and an optional eta.
  OnlineConstants(const Game& game, const PerPlayer<Features>& features,
                  const Parameters& parameters);

  /// Returns the step size of SGD.
  /// @param sample_count N, the positive number of SGD samples.
  /// @return alpha = W / (G sqrt N).
  Real sgd_step(std::uint64_t sample_count) const;

  /// Returns the corrected Lemma 15's bound on the expected excess loss of SGD.
  /// @param samples N, the number of SGD samples, or an empty value for infinity.
  /// @return stat(N) = (1 + 1 / (2 N)) G W / sqrt N, which is 0 for infinite N.
  Real statistical_error(const Samples& samples) const;

  /// Returns the optimisation error term of natural gradient.
  /// @param action_count n, the maximum number of actions at a state.
  /// @param step_count T, the positive number of natural gradient steps.
  /// @return sqrt(2 beta W^2 ln n / T).
  Real compute_optimisation_error(size_t action_count, const Real& step_count) const;

  Real L;     ///< The effective horizon, 1 / (1 - gamma).
  Real W;     ///< The radius of the ball that contains w.
  Real beta;  ///< The smoothness constant of ln pi.
  Real B;     ///< The upper bound on the norm of a score psi.
  Real G;     ///< 2 B (B W + 2 L), the upper bound on the norm of an SGD gradient.
  /// Algorithm 3's step size: `parameters.eta` if it is set, else sqrt(2 ln nB / (beta W^2 T)).
  Real eta;
  /// Algorithm 4's step size, eta' = sqrt(2 ln n / (beta W^2 T')).
  Real greedy_eta;
};

}  // namespace nashcert
