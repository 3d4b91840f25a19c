// Iterative refinement: an unproved solver proposes corrections, and the residual is enclosed.
#pragma once

#include <limits>

#include "dynamics.hpp"

namespace nashcert::evaluation {

/// An approximate solution, whose entries have radius zero, and an enclosure of its residual.
template <class T>
struct Approximation {
  std::vector<T> solution;
  std::vector<T> residual;
};

/// Improves `approximation` until the norm of its residual is below 2^`log2_target`, is dominated
/// by its radius, or stops decreasing.
template <class T, class ComputeResidual, class ComputeNorm>
Approximation<T> refine_solution(Approximation<T> approximation, double log2_target,
                                 const ApproximateSolver<T>& solve_approximately,
                                 const ComputeResidual& compute_residual,
                                 const ComputeNorm& compute_norm) {
  auto& [v, residual] = approximation;
  for (double previous_log2_norm = std::numeric_limits<double>::infinity();;) {
    check_interrupt();
    const Real norm = as_real(compute_norm(residual));
    const double log2_norm = norm.estimate_log2();
    if (!(log2_norm > std::max(log2_target, norm.width().estimate_log2()) &&
          log2_norm < previous_log2_norm - 2))
      return approximation;
    previous_log2_norm = log2_norm;
    // The solver measures the residual in the 2-norm, so it is asked for one more bit.
    const std::vector<T> correction = solve_approximately(residual, log2_target - log2_norm - 1);
    v = compute_entries(v.size(), [&](size_t i) { return remove_radius(v[i] + correction[i]); });
    residual = compute_residual(v);
  }
}

}  // namespace nashcert::evaluation
