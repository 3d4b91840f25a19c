#pragma once

#include <vector>

#include "nashcert/certificate/certify.hpp"
#include "vanishing_discount.hpp"

namespace nashcert {

/// Derives policies of `player` for the undiscounted game from `candidate`, which is optimal at a
/// discount near 1. They are distinct, and ordered by increasing support.
///
/// Probabilities that tend to 0 with 1 - gamma can be necessary to leave a state whose value is
/// favourable to `player` (positive for max, negative for min). At other states the opponent can
/// delay, at no cost, until such an action is played. The results therefore prune these
/// probabilities at all states, at the unfavourable states only, or at none.
std::vector<std::vector<Fraction>> propose_limit_policies(const Game& game, Player player,
                                                          const Candidate& candidate,
                                                          const PrecisionSchedule& schedule);

}  // namespace nashcert
