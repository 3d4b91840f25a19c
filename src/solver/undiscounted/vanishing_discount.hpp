#pragma once

#include <vector>

#include "nashcert/certificate/certify.hpp"
#include "solver/context.hpp"

namespace nashcert {

/// The precision of one iteration of the vanishing-discount method.
struct PrecisionSchedule {
  /// The discount is 1 - 10^-discount_exponent.
  int discount_exponent = 0;
  /// The decimal places to which the discounted game is solved.
  int solver_digits = 0;
  /// The decimal places requested for the undiscounted value.
  int digits = 0;
};

/// Approximates the values and policies at the discount 1 - 10^-discount_exponent to `digits`
/// places, without a certificate. `initial_values` may be empty. Throws LimitError if the solver
/// does not converge.
Candidate solve_game_at_vanishing_discount(const Game& game, int discount_exponent, int digits,
                                           SolverContext& context,
                                           std::vector<double> initial_values = {});

/// Returns the values of `candidate` in float64.
std::vector<double> to_float_values(const Candidate& candidate);

}  // namespace nashcert
