/// @file
/// Arithmetic, norms and reductions on vectors and matrices of Real.

#pragma once

#include <span>
#include <vector>

#include "nashcert/number/compare.hpp"
#include "nashcert/number/matrix.hpp"
#include "nashcert/number/real.hpp"
#include "nashcert/support/tabulate.hpp"

namespace nashcert {

/// A dense vector of Real.
using Vector = std::vector<Real>;
/// A read-only view of contiguous Real values.
using RealSpan = std::span<const Real>;

/// Adds two vectors.
/// @param u The first addend.
/// @param v The second addend, of the same size as `u`.
/// @return The entrywise sum.
Vector operator+(const Vector& u, const Vector& v);
/// Subtracts two vectors.
/// @param u The minuend.
/// @param v The subtrahend, of the same size as `u`.
/// @return The entrywise difference.
Vector operator-(const Vector& u, const Vector& v);
/// Scales a vector.
/// @param factor The scale factor.
/// @param v The vector to scale.
/// @return A copy of `v` with each entry multiplied by `factor`.
Vector operator*(const Real& factor, const Vector& v);
/// Multiplies a matrix by a column vector.
/// @param A An m x n matrix.
/// @param f A vector of n entries.
/// @return The product A f, with m entries.
Vector operator*(const Matrix<Real>& A, const Vector& f);
/// Multiplies a row vector by a matrix.
/// @param x A vector of m entries.
/// @param A An m x n matrix.
/// @return The product x'A, with n entries.
Vector operator*(const Vector& x, const Matrix<Real>& A);
/// Multiplies two matrices.
/// @param A An m x k matrix.
/// @param B A k x n matrix.
/// @return The m x n product A B.
Matrix<Real> operator*(const Matrix<Real>& A, const Matrix<Real>& B);

/// Returns true if every entry of `v` is an exact rational rather than a ball.
/// @param v The numbers to test. An empty vector gives true.
bool are_all_exact(RealSpan v);
/// Returns the sum of the entries of `v`.
/// @param v The terms. An empty vector gives 0.
Real sum(RealSpan v);
/// Returns the arithmetic mean of `v`.
/// @param v A non-empty vector.
/// @throws std::domain_error if `v` is empty.
Real mean(RealSpan v);
/// Returns the inner product of `u` and `v`.
/// @param u The first vector.
/// @param v The second vector, of the same size as `u`.
Real dot(RealSpan u, RealSpan v);
/// Computes the minimum entry, even if enclosures overlap.
/// @param v A non-empty vector.
/// @return The minimum or an enclosure of it. It is exact if every entry is exact.
Real min_of(RealSpan v);
/// Computes the maximum entry, even if enclosures overlap.
/// @param v A non-empty vector.
/// @return The maximum or an enclosure of it. It is exact if every entry is exact.
Real max_of(RealSpan v);
/// Returns the sup norm `max_i |v(i)|`.
/// @param v The vector. An empty vector gives 0.
Real sup_norm(RealSpan v);
/// Returns the L1 norm `sum_i |v(i)|`.
/// @param v The vector. An empty vector gives 0.
Real l1_norm(RealSpan v);
/// Returns the squared Euclidean norm `sum_i v(i)^2`. An enclosure contains no negative number.
/// @param v The vector. An empty vector gives 0.
Real squared_norm(RealSpan v);
/// Returns the Euclidean norm of `v`.
/// @param v The vector. An empty vector gives 0.
Real l2_norm(RealSpan v);
/// Finds the index of a minimum entry. Overlapping enclosures are compared by their midpoints, so
/// the choice between them is not certified.
/// @param v A non-empty vector.
/// @return The first index with the minimum midpoint.
size_t argmin(RealSpan v);
/// Finds the index of a maximum entry. Overlapping enclosures are compared by their midpoints, so
/// the choice between them is not certified.
/// @param v A non-empty vector.
/// @return The first index with the maximum midpoint.
size_t argmax(RealSpan v);
/// Replaces each entry by its midpoint. The result need not enclose the input.
/// @param v The numbers. Rationals are first rounded to the working precision.
/// @return One ball of radius zero per entry. An exact zero stays exact.
Vector to_midpoints(RealSpan v);
/// Builds a uniform distribution.
/// @param size The number of entries, which must be positive.
/// @return The vector with every entry equal to 1 / size.
Vector make_uniform_distribution(size_t size);
/// Builds a standard basis vector.
/// @param size The number of entries.
/// @param index The index of the entry that is 1.
/// @return The vector, whose other entries are 0.
Vector make_unit_vector(size_t size, size_t index);

/// Exact numbers as integers over their least common denominator.
struct CommonDenominator {
  /// Converts a vector of rationals.
  /// @param values The exact numbers.
  /// @throws std::logic_error if a number is not exact.
  explicit CommonDenominator(RealSpan values);
  /// The numerator of each number.
  std::vector<Integer> numerators;
  /// The least common denominator.
  Integer denominator = 1;
};

}  // namespace nashcert
