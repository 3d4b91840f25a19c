/// @file
/// An uncertified float64 solver for discounted linear systems.

#pragma once

#include <optional>
#include <vector>

#include "nashcert/linalg/sparse_lu.hpp"
#include "nashcert/linalg/sparse_matrix.hpp"

namespace nashcert {

/// The effective horizon 1 / (1 - gamma) above which I - gamma P is numerically singular in
/// float64.
inline constexpr double max_float_effective_horizon = 1e12;

/// Solves v = r + gamma P v approximately in float64. Its results are not certified.
///
/// A system of at most 40 states is solved by LU factorisation. A larger one is solved by BiCGSTAB,
/// which converges quickly on rapidly mixing chains. If that costs more than an LU factorisation,
/// the solver factorises the matrix, and reuses the factors to precondition later systems.
class FloatLinearSolver {
 public:
  /// Replaces the system, and keeps any LU factors as a preconditioner.
  /// @param P The substochastic transition matrix, with the same dimension as in earlier calls.
  /// @param gamma The discount.
  void set_system(SparseMatrix<double> P, double gamma);
  /// Replaces the system by one whose matrix is not copied, and keeps any LU factors.
  /// @param P The substochastic transition matrix, which must outlive the calls of solve().
  /// @param gamma The discount.
  /// @param is_transposed Whether the system has the transpose of `P`, which is then not formed
  ///   unless it must be factorised.
  void set_borrowed_system(const SparseMatrix<double>& P, double gamma, bool is_transposed);
  /// Moves the matrix out of the solver, so that the caller can reuse its storage.
  SparseMatrix<double> release_system() { return std::exchange(P_, {}); }

  /// Returns true if the current system or an earlier one has been factorised.
  bool has_factors() const { return factors_.has_value(); }

  /// Solves the current system.
  /// @param r The right-hand side.
  /// @param tolerance The target for the residual norm divided by the norm of `r`.
  /// @return The approximate solution, whose relative residual may exceed `tolerance`.
  std::vector<double> solve(const std::vector<double>& r, double tolerance);

 private:
  const SparseMatrix<double>& matrix() const {
    return borrowed_matrix_ != nullptr ? *borrowed_matrix_ : P_;
  }
  void prepare_system(double gamma);
  /// Runs BiCGSTAB from the initial guess `v`, and returns the residual norm relative to the norm
  /// of `r`, or 1 after a breakdown. It updates `v` only if `r` is nonzero and that result is
  /// below 1.
  double run_bicgstab(const std::vector<double>& r, double tolerance, double max_iterations,
                      std::vector<double>& v) const;
  /// Returns the symbolic factorisation of I - gamma P. It reuses the previous elimination order if
  /// that order's cost is at most 1.2 times its original cost plus the cost of reordering.
  SparseLU<double> analyse_pattern();

  SparseMatrix<double> P_;
  const SparseMatrix<double>* borrowed_matrix_ = nullptr;
  bool is_transposed_ = false;
  double gamma_ = 0;
  bool is_dense_ = false;
  /// The mean row sum of I - gamma P.
  double mean_row_sum_ = 0;
  std::optional<SparseLU<double>> factors_;
  bool factors_are_current_ = false;
  std::vector<Index> elimination_order_;
  double factorisation_cost_ = 0;
  /// The number of consecutive systems that were refactorised although earlier factors existed.
  unsigned failure_count_ = 0;
};

}  // namespace nashcert
