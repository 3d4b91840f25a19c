#pragma once

#include "float_iterate.hpp"
#include "nashcert/certificate/certify.hpp"

namespace nashcert {

/// The fixed-point denominators and the residual tolerance that suffice for `digits` decimal places
/// of V*, in a game with a discount below 1 or a horizon.
struct FixedPointScale {
  FixedPointScale(const Game& game, int digits);

  Integer value_scale;
  Integer policy_scale;
  /// The tolerance on the Bellman residual, in units of 1 / value_scale.
  Integer tolerance;
};

/// Adjusts the largest of the rounded `weights` so that they sum to `scale`.
void correct_rounded_sum(std::span<Integer> weights, const Integer& scale);

/// Rounds a float64 iterate to fixed point. Each policy sums exactly to policy_scale.
Candidate to_candidate(const Game& game, const FloatIterate& iterate, const FixedPointScale& scale);
/// Rounds values and flattened policies to fixed point.
Candidate to_candidate(const Game& game, const Vector& v, const PerPlayer<Vector>& probabilities,
                       const FixedPointScale& scale);
/// Rounds a candidate to another scale.
Candidate to_candidate(const Game& game, const Candidate& source, const FixedPointScale& scale);

}  // namespace nashcert
