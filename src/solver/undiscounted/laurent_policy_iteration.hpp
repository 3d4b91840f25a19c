#pragma once

#include <optional>
#include <vector>

#include "nashcert/certificate/solution.hpp"

namespace nashcert {

/// Computes the first three Laurent coefficients of the optimal value of `mdp`, in which the min
/// player chooses, by the policy iteration of Miller and Veinott (1969). `actions` is the initial
/// action of each state. Returns nullopt after approximately `budget` bit operations.
std::optional<LaurentExpansion> compute_exact_expansion(const Game& mdp,
                                                        std::vector<size_t> actions, double budget);

}  // namespace nashcert
