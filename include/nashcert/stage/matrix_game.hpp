/// @file
/// Solver for two-player zero-sum matrix games.

#pragma once

#include "nashcert/certificate/matrix_value.hpp"

namespace nashcert {

/// Solves the matrix game max_x min_f x'A f by the simplex method.
/// @param A The non-empty payoff matrix. The row player maximises.
/// @return Exact strategies and the value that they certify. If every entry of `A` is exact, the
/// strategies are optimal and the value is exact; otherwise the value is an enclosure.
/// @throws Interrupted If the monitor requests cancellation.
MatrixGameSolution solve_matrix_game(const Matrix<Real>& A);

}  // namespace nashcert
