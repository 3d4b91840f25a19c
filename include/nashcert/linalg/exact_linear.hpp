/// @file
/// Dense linear algebra in exact rational arithmetic, computed by FLINT.

#pragma once

#include <optional>

#include "nashcert/number/vector.hpp"

namespace nashcert {

/// Solves A X = B exactly.
/// @param A A square matrix of exact numbers.
/// @param B The exact right-hand sides, one per column.
/// @return X, or std::nullopt if `A` is singular.
/// @throws std::logic_error if an entry is not exact.
std::optional<Matrix<Real>> solve_exact_system(const Matrix<Real>& A, const Matrix<Real>& B);

/// Computes a basis of the row space exactly.
/// @param A A matrix of exact numbers.
/// @return The nonzero rows of the reduced row echelon form of `A`.
Matrix<Real> compute_row_basis(const Matrix<Real>& A);

/// Computes the Moore-Penrose pseudo-inverse exactly.
/// @param A A matrix of exact numbers.
/// @return The pseudo-inverse of `A`.
/// @throws std::logic_error if an entry is not exact.
Matrix<Real> compute_pseudo_inverse(const Matrix<Real>& A);

}  // namespace nashcert
