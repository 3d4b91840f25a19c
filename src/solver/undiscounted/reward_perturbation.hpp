#pragma once

#include <vector>

#include "vanishing_discount.hpp"

namespace nashcert {

/// Computes a Laurent expansion that bounds the value of `mdp`, in which the min player chooses,
/// from below.
/// It subtracts an epsilon from each reward, so that the Bellman inequalities are strict and still
/// hold after rounding. Zero-reward end components are collapsed first, because their perturbed
/// total would diverge: their states share one value, at most 0, and their inequalities are exact.
/// `initial_values` approximates the discounted values. Throws LimitError if a solve fails.
LaurentExpansion compute_strict_expansion(const Game& mdp, Objective objective,
                                          const PrecisionSchedule& schedule,
                                          const std::vector<double>& initial_values,
                                          SolverContext& context);

}  // namespace nashcert
