/// @file
/// Bounds on the value of a matrix game that follow from an untrusted pair of strategies.
#pragma once

#include <span>
#include <vector>

#include "nashcert/game/game.hpp"
#include "nashcert/number/vector.hpp"

namespace nashcert {

/// The strategies and the value of a matrix game A.
struct MatrixGameSolution {
  Vector x;  ///< The max player's distribution over the rows.
  Vector f;  ///< The min player's distribution over the columns.
  /// The value `max_x min_f x^T A f`, which lies between the smallest entry of `x^T A` and the
  /// largest entry of `A f`.
  Real value;
};

/// An untrusted solver that returns unnormalised strategies for an integer matrix game.
using StrategySolver = PerPlayer<std::vector<Integer>> (*)(const Matrix<Integer>&);

/// Computes the payoff that a row strategy guarantees.
/// @param A The payoff matrix.
/// @param x One weight per row.
/// @return The smallest entry of `x^T A`.
Integer compute_row_guarantee(const Matrix<Integer>& A, std::span<const Integer> x);

/// Computes the payoff that a column strategy guarantees.
/// @param A The payoff matrix.
/// @param y One weight per column.
/// @return The largest entry of `A y`.
Integer compute_column_guarantee(const Matrix<Integer>& A, std::span<const Integer> y);

/// Encloses the value of a matrix game between the guarantees of two proposed strategies.
/// @param A The payoff matrix, exact or enclosed.
/// @param propose_strategies The solver, which receives `A` scaled to integers. If `A` is enclosed,
/// its midpoints are rounded to the working precision.
/// @return The normalised strategies and the value, which is exact if `A` is exact and both
/// strategies are optimal.
/// @throws std::logic_error If a proposed strategy has the wrong length or a negative weight.
MatrixGameSolution certify_matrix_game(const Matrix<Real>& A, StrategySolver propose_strategies);

/// Encloses a pair of optimal strategies of a matrix game whose entries may be enclosed.
/// @param A The payoff matrix.
/// @param solution The result of solve_matrix_game(A), which gives the supports.
/// @return `solution` if `A` is exact, and otherwise its value with enclosed strategies.
/// @throws UnresolvedTie If the supports cannot be proved optimal, as in a degenerate game.
MatrixGameSolution enclose_optimal_strategies(const Matrix<Real>& A, MatrixGameSolution solution);

}  // namespace nashcert
