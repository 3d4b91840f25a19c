#pragma once

#include "solver/context.hpp"
#include "solver/fixed_point_scale.hpp"

namespace nashcert {

/// Approximates the regularised equilibrium, with one candidate for each step. Both temperatures
/// must be positive. It solves in float64, unless the rewards or the effective horizon are too
/// large for that type, and then at the working precision if `use_ball_arithmetic` is true.
std::vector<Candidate> compute_regularised_candidates(const Game& game, const Temperatures& tau,
                                                      const FixedPointScale& scale,
                                                      bool use_ball_arithmetic,
                                                      SolverContext& context);

/// Returns exact strategies near the regularised saddle point of the midpoints of `A`.
PerPlayer<Vector> approximate_soft_saddle_point(const Matrix<Real>& A, const Temperatures& tau);

}  // namespace nashcert
