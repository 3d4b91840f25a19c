#pragma once

#include <span>
#include <vector>

#include "nashcert/game/game.hpp"
#include "policy_update_mode.hpp"

namespace nashcert {

/// Makes the policies that `mode` selects greedy at state `s` for the values `v`, and returns
/// x'Q y in float64. `q_magnitude` estimates the largest |Q(a, b)|, and scales the tolerances.
double solve_float_stage_game(const Game& game, size_t s, double gamma, std::span<const double> v,
                              double q_magnitude, PolicyUpdateMode mode,
                              PerPlayer<std::vector<double>>& probabilities);

/// Returns an estimate of the largest |Q(s, a, b)| for the values `v`.
double estimate_q_magnitude(const Game& game, std::span<const double> v);

}  // namespace nashcert
