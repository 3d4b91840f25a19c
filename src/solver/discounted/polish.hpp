#pragma once

#include <generator>

#include "certificate/fixed_width_verifier.hpp"
#include "solver/context.hpp"
#include "solver/fixed_point_scale.hpp"

namespace nashcert {

/// The arguments for the fixed-width certificate check. Both are valid until polish_iterate()
/// resumes.
struct PolishedCandidate {
  const FixedWidthVerifier& verifier;
  const FixedWidthCandidate& candidate;
};

/// Applies mixed-precision iterative refinement to a converged float64 iterate, with its supports
/// fixed: residuals are computed in three limbs, and corrections in float64. Yields each candidate
/// that is expected to meet scale.tolerance. The sequence ends when a step reduces the residual by
/// less than a factor of 1000. It is empty if `iterate` has not converged or the numbers exceed the
/// fixed width. `fixed_policy` may be null.
std::generator<PolishedCandidate> polish_iterate(const Game& game, FloatIterate iterate,
                                                 const FixedPointScale& scale,
                                                 const FixedPolicy* fixed_policy,
                                                 SolverContext& context);

}  // namespace nashcert
