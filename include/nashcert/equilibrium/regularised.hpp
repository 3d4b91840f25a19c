/// @file
/// Saddle points of entropy-regularised matrix games.
///
/// The payoff is x'Af + tau.max H(x) - tau.min H(f), where x and f are the strategies of the max
/// and min players, H is the Shannon entropy, and the temperatures tau are its weights.

#pragma once

#include "nashcert/certificate/matrix_value.hpp"
#include "nashcert/equilibrium/solve.hpp"

namespace nashcert {

/// Computes the saddle value of a regularised matrix game.
/// @param A The payoff matrix. The row player maximises.
/// @param tau The players' non-negative temperatures.
/// @return The value, which is exact if `A` is exact and both temperatures are 0, and otherwise an
/// enclosure.
Real saddle_value(const Matrix<Real>& A, const Temperatures& tau = {});

/// Computes the saddle value and a saddle point of a regularised matrix game.
/// @param A The payoff matrix. The row player maximises.
/// @param tau The players' temperatures: both positive or both 0.
/// @return The strategies and the value, each exact or enclosed. With positive temperatures the
/// saddle point is unique; otherwise it is one pair of optimal strategies.
/// @throws InputError If exactly one temperature is 0.
/// @throws UnresolvedTie If both temperatures are 0 and the enclosures in `A` do not determine the
/// optimal supports.
MatrixGameSolution saddle_point(const Matrix<Real>& A, const Temperatures& tau = {});

}  // namespace nashcert
