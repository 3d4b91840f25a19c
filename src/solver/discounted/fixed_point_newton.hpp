#pragma once

#include "discount_continuation.hpp"
#include "float_newton.hpp"
#include "solver/fixed_point_scale.hpp"

namespace nashcert {

/// Refines `candidate` in fixed-point arithmetic, one SCC at a time, and returns true if every
/// residual reaches scale.tolerance. `is_strictly_complementary` is empty, or the result of
/// find_strictly_complementary_states(). If Newton's method fails on an SCC, a positive
/// `continuation_attempt_count` selects discount continuation with that many attempts and no limit
/// on steps. With 0, the fallbacks are domain decomposition and a continuation of at most 1000
/// steps, and an MDP has no fallback.
bool refine_fixed_point_candidate(const Game& game, const SccDecomposition& sccs,
                                  const FixedPointScale& scale,
                                  std::span<const char> is_strictly_complementary,
                                  int continuation_attempt_count, Candidate& candidate,
                                  SolverContext& context);

/// Refines `candidate` by discount continuation on all states together, and returns true on
/// convergence. The continuation path is smooth only if the values of all SCCs follow it.
bool run_global_continuation(const Game& game, const FixedPointScale& scale,
                             const ContinuationSettings& settings, Candidate& candidate,
                             SolverContext& context);

/// Runs solve_float64_game() at a discount of approximately 1 - 2^-log2_effective_horizon.
FloatIterate solve_game_at_reduced_discount(const Game& game, const SccDecomposition& sccs,
                                            double log2_effective_horizon, SolverContext& context);

}  // namespace nashcert
