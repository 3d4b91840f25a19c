/// @file
/// The inverse of a dense matrix of enclosures.

#pragma once

#include "nashcert/number/vector.hpp"

namespace nashcert {

/// Inverts a matrix in ball arithmetic, at the working precision.
/// @param A A square matrix.
/// @return A matrix that encloses the inverse of every matrix that `A` encloses.
/// @throws TooWide unless every such matrix is proved to be invertible.
Matrix<Real> invert_matrix(const Matrix<Real>& A);

}  // namespace nashcert
