#pragma once

#include <numeric>

#include "nashcert/certificate/certify.hpp"
#include "support/helpers.hpp"

namespace nashcert {

/// Returns the solution of `game` as a candidate, with values rounded down to `decimal_places`.
inline Candidate make_rounded_candidate(const Game& game, int decimal_places) {
  const SolutionData solution = solve(game, decimal_places + 5).data();
  const Integer scale = Integer::power_of_ten(decimal_places);
  Candidate candidate{
      scale,
      1000 * scale,
      map_elements(solution.lower, [&](const Fraction& v) { return Real(v).floor_scaled(scale); }),
      {}};
  for (const Player player : both_players) {
    for (const Vector& p : solution.policy(game, player)) {
      std::vector<Integer> weights =
          map_elements(p, [&](const Real& x) { return x.floor_scaled(candidate.policy_scale); });
      weights[argmax(p)] +=
          candidate.policy_scale - std::accumulate(weights.begin(), weights.end(), Integer());
      candidate.weights[player].insert(candidate.weights[player].end(), weights.begin(),
                                       weights.end());
    }
  }
  return candidate;
}

}  // namespace nashcert
