/// @file
/// Certified equilibrium values and policies of a zero-sum Markov game.

#pragma once

#include "nashcert/certificate/solution.hpp"
#include "nashcert/equilibrium/solver_options.hpp"

namespace nashcert {

/// Computes certified bounds on the equilibrium value `V*`, with policies that prove them.
/// @param game The game, with any objective.
/// @param digits The bounds are at most 10^-digits apart.
/// @param options The thresholds that select the methods.
/// @return The solution, which includes exact values if they are found within the limits of
/// `options`. At discount 1 with no horizon the bounds may be wider than requested, and
/// Solution::shortfall then gives the reason.
/// @throws InputError If `digits` is negative.
/// @throws LimitError If a limit on precision or size is reached before a certificate is found.
Solution solve(const Game& game, int digits, const SolverOptions& options = {});

/// Computes the equilibrium value `V*` exactly, with optimal policies.
/// @param game The game, with any objective.
/// @param options The thresholds that select the methods.
/// @return A solution whose lower and upper bounds are equal.
/// @throws LimitError If no rational value is found within the limit on digits.
Solution solve_exactly(const Game& game, const SolverOptions& options = {});

/// Computes the entropy-regularised equilibrium, in which V(s) is the saddle value of
/// x'Qf + tau.max H(x) - tau.min H(f). If both temperatures are 0, it solves the unregularised
/// game.
/// @param game The game. A positive temperature requires a discount below 1 or a horizon.
/// @param tau The players' temperatures, which must be exact and non-negative.
/// @param digits The bounds are at most 10^-digits apart. The policy of each player with a positive
/// temperature is also within 10^-digits of that player's unique equilibrium policy.
/// @param exact If true, ignores `digits` and behaves as solve_exactly().
/// @param options The thresholds that select the methods.
/// @return The certified solution.
/// @throws InputError If `tau`, `digits` or the objective of `game` is invalid.
/// @throws LimitError If `exact` is combined with a positive temperature, or if no certificate is
/// found within the limits.
Solution solve(const Game& game, const Temperatures& tau, int digits, bool exact = false,
               const SolverOptions& options = {});

}  // namespace nashcert
