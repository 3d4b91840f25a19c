/// @file
/// Multifrontal sparse LU factorisation without pivoting, for floats and for balls.

#pragma once

#include <vector>

#include "nashcert/linalg/sparse_matrix.hpp"
#include "nashcert/number/real.hpp"

namespace nashcert {

/// Computes a fill-reducing elimination order by approximate minimum degree.
/// @param A A square matrix.
/// @return The row indices in elimination order, which is the natural order for at most 24 rows.
/// @throws LimitError if `A` has too many entries for 32-bit indices.
template <class T>
std::vector<Index> compute_fill_reducing_order(const SparseMatrix<T>& A);

/// The LU factors of a matrix that needs no pivoting: diagonally dominant or positive definite.
/// @tparam T double or Real. With Real, solve() encloses the solution.
template <class T>
class SparseLU {
 public:
  /// Runs the symbolic factorisation, which is much cheaper than factorise().
  /// @param A The square matrix.
  /// @param elimination_order A permutation of its row indices.
  SparseLU(const SparseMatrix<T>& A, std::vector<Index> elimination_order);
  /// Runs the symbolic factorisation in the order from compute_fill_reducing_order().
  /// @param A The square matrix.
  /// @throws LimitError if `A` has too many entries for 32-bit indices.
  explicit SparseLU(const SparseMatrix<T>& A) : SparseLU(A, compute_fill_reducing_order(A)) {}

  /// Returns the number of multiplications that factorise() needs.
  double factorisation_cost() const { return factorisation_cost_; }
  /// Returns the number of off-diagonal entries in each factor.
  double nonzero_count() const { return static_cast<double>(offsets_.back()); }
  /// Runs the numeric factorisation.
  /// @return This object.
  /// @throws TooWide if T is Real and a pivot's enclosure contains zero.
  SparseLU& factorise();
  /// Solves A x = b. Call factorise() first.
  /// @param b The right-hand side.
  /// @return The solution x.
  std::vector<T> solve(const std::vector<T>& b) const;

 private:
  struct Front;

  void eliminate_front(std::vector<Front>& fronts, Index front_index);
  template <class Visit>
  void for_each_lower_neighbour(Index k, const Visit& visit) const;

  std::vector<Index> elimination_order_;
  SparseMatrix<T> permuted_;  // A with its rows and columns in elimination order.
  SparseMatrix<T> permuted_transpose_;
  std::vector<Index> parent_;
  /// For each node of the elimination tree, the child in the same supernode, or no_parent if there
  /// is none. That child's sparsity pattern is the node's pattern plus the node itself.
  std::vector<Index> supernode_child_;
  double factorisation_cost_ = 0;
  // Column i of L and row i of U share one sparsity pattern, at offset offsets_[i].
  std::vector<size_t> offsets_;
  std::vector<Index> indices_;
  std::vector<T> lower_;
  std::vector<T> upper_;
  std::vector<T> inverse_pivot_;
};

/// Scales a square matrix and shifts its diagonal.
/// @param diagonal The value added to each diagonal entry.
/// @param factor The scale factor.
/// @param P The matrix.
/// @return diagonal * I + factor * P.
template <class T>
SparseMatrix<T> build_shifted_matrix(const T& diagonal, const T& factor, const SparseMatrix<T>& P) {
  return build_sparse_matrix<T>(
      P.row_count(), P.row_count(), [&](size_t s) { return P.row_length(s) + 1; },
      [&](size_t s, auto& add_entry) {
        add_entry(static_cast<Index>(s), diagonal);
        P.for_each_in_row(s, [&](Index t, const T& p) { add_entry(t, factor * p); });
      });
}

extern template class SparseLU<double>;
extern template class SparseLU<Real>;

}  // namespace nashcert
