/// @file
/// Self-play of two optimistic mirror descent learners in a matrix game.

#pragma once

#include <functional>

#include "nashcert/algorithms/optimistic.hpp"

namespace nashcert {

/// Options that reproduce two errors in the algorithm: a wrong update sign and a wrong output.
struct SelfPlayVariant {
  /// If true, the max player's update uses the min player's sign.
  bool max_player_descends = false;
  /// If true, the output is the last iterate x_{T'} instead of the average.
  bool returns_last_iterate = false;
};

/// The strategies that self-play returns.
struct SelfPlayResult {
  /// Each player's strategy, averaged over the rounds.
  PerPlayer<Vector> average;
  /// The max player's average strategy, or its last iterate with
  /// SelfPlayVariant::returns_last_iterate.
  Vector output;
};

/// Runs self-play from the uniform strategies.
/// @param A The max player's payoff matrix.
/// @param round_count The number of rounds T', at least 1.
/// @param effective_horizon L = 1 / (1 - gamma), which bounds the step size.
/// @param variant The deviations from the correct algorithm.
/// @param arithmetic Selects enclosures or float64 iterates.
/// @return The average strategies and the max player's output.
/// @throws TooWide If the working precision is insufficient.
SelfPlayResult run_optimistic_self_play(const Matrix<Real>& A, size_t round_count,
                                        const Real& effective_horizon,
                                        const SelfPlayVariant& variant = {},
                                        Arithmetic arithmetic = Arithmetic::enclosed);

/// Runs self-play with enclosures, and passes the state of every round to `observer`.
/// @param A The max player's payoff matrix.
/// @param round_count The number of rounds T'.
/// @param effective_horizon L = 1 / (1 - gamma), which bounds the step size.
/// @param variant The deviations from the correct algorithm.
/// @param observer Called with both learners before each round and after the last one. Self-play
/// stops if it returns false.
/// @throws TooWide If the working precision is insufficient.
void observe_self_play(const Matrix<Real>& A, size_t round_count, const Real& effective_horizon,
                       const SelfPlayVariant& variant,
                       const std::function<bool(const PerPlayer<OptimisticLearner>&)>& observer);

/// Computes the duality gap of a strategy pair in a matrix game.
/// @param A The max player's payoff matrix.
/// @param strategies The strategies x and f.
/// @return max_a (A f)_a - min_b (x'A)_b. For average strategies, T' times this gap is the sum of
/// both players' regrets.
Real compute_saddle_gap(const Matrix<Real>& A, const PerPlayer<Vector>& strategies);

}  // namespace nashcert
