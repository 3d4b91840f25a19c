#pragma once

#include <string>

#include "nashcert/support/error.hpp"
#include "solver/context.hpp"

namespace nashcert {

/// Implements solve() when at least one temperature is nonzero.
Solution solve_regularised_game(const Game& game, const Temperatures& tau, int digits,
                                SolverContext& context);

/// Returns true if exactly one temperature is 0.
bool is_one_sided(const Temperatures& tau);

/// Replaces each zero temperature by `epsilon`, because Newton's method needs positive ones.
Temperatures replace_zero_temperatures(const Temperatures& tau, const Real& epsilon);

/// Estimates the decimal digits that a Newton step loses on payoffs of size `payoff_magnitude`.
int estimate_lost_digits(const Real& payoff_magnitude, const Temperatures& tau);

/// Formats both temperatures for an error message.
std::string format_temperature_pair(const Temperatures& tau);

/// Returns the error for a request for exact values with the nonzero temperatures `tau`.
LimitError make_exact_entropy_error(const Temperatures& tau);

}  // namespace nashcert
