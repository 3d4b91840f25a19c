// Guarantees, regrets and equilibrium distance bounds of the entropy-regularised stage game
// F(x, f) = x'Af + tau.max H(x) - tau.min H(f).
#pragma once

#include "nashcert/game/temperatures.hpp"

namespace nashcert {

/// Throws InputError if require_regularisable_objective rejects `game` or a weight in `tau` may be
/// negative. The bounds below require F to be concave in x and convex in f.
void require_valid_regularisation(const Game& game, const Temperatures& tau);

/// Returns the guarantee of `strategy`: min_f F(x, f) for the max player, and max_x F(x, f) for the
/// min player.
Real compute_soft_guarantee(const Matrix<Real>& A, Player player, const Vector& strategy,
                            const Temperatures& tau);

/// Returns each player's gain in F from switching to a best response against (`x`, `f`).
PerPlayer<Real> compute_soft_regrets(const Matrix<Real>& A, const Vector& x, const Vector& f,
                                     const Temperatures& tau);

/// Bounds the distance of every probability from the equilibrium of A + E, given upper bounds
/// `regrets` for A and any E with max E - min E <= `payoff_error_span`. A player whose entropy
/// weight is zero is excluded, since that player's equilibrium strategy need not be unique.
Real bound_equilibrium_distance(const PerPlayer<Real>& regrets, const Real& payoff_error_span,
                                const Temperatures& tau);

}  // namespace nashcert
