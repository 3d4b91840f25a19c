#include "nashcert/linalg/exact_linear.hpp"

#include <fmt/format.h>

#include "number/real_access.hpp"

namespace nashcert {
namespace {

/// Owns a FLINT rational matrix.
class FlintMatrix {
 public:
  FlintMatrix(size_t row_count, size_t column_count) : column_count_(column_count) {
    fmpq_mat_init(&matrix_, static_cast<slong>(row_count), static_cast<slong>(column_count));
  }
  explicit FlintMatrix(const Matrix<Real>& A) : FlintMatrix(A.row_count(), A.column_count()) {
    for (size_t i = 0; i < A.row_count(); ++i) {
      for (size_t j = 0; j < column_count_; ++j) {
        if (!A(i, j).is_exact())
          throw std::logic_error(
              fmt::format("matrix entry ({}, {}) is the enclosure {}; expected an exact number", i,
                          j, describe_ball(A(i, j))));
        if (!A(i, j).is_zero()) fmpq_set(entry(i, j), RealAccess::rational(A(i, j)));
      }
    }
  }
  FlintMatrix(const FlintMatrix&) = delete;
  FlintMatrix& operator=(const FlintMatrix&) = delete;
  ~FlintMatrix() { fmpq_mat_clear(&matrix_); }

  fmpq_mat_struct* raw() { return &matrix_; }

  /// Moves the first `row_count` rows into a Matrix.
  Matrix<Real> extract_rows(size_t row_count) {
    return {row_count, column_count_, [&](size_t i, size_t j) {
              Real result;
              fmpq_swap(RealAccess::rational(result), entry(i, j));
              return result;
            }};
  }

 private:
  fmpq* entry(size_t i, size_t j) {
    return fmpq_mat_entry(&matrix_, static_cast<slong>(i), static_cast<slong>(j));
  }

  size_t column_count_;
  fmpq_mat_struct matrix_{};
};

}  // namespace

Matrix<Real> compute_row_basis(const Matrix<Real>& A) {
  FlintMatrix echelon_form(A.row_count(), A.column_count());
  return echelon_form.extract_rows(
      static_cast<size_t>(fmpq_mat_rref(echelon_form.raw(), FlintMatrix(A).raw())));
}

std::optional<Matrix<Real>> solve_exact_system(const Matrix<Real>& A, const Matrix<Real>& B) {
  FlintMatrix X(B.row_count(), B.column_count());
  if (fmpq_mat_solve(X.raw(), FlintMatrix(A).raw(), FlintMatrix(B).raw()) == 0) return std::nullopt;
  return X.extract_rows(B.row_count());
}

// If the columns of R are a basis of A's row space and the rows of C are a basis of its column
// space, then A^+ = R (C A R)^-1 C.
Matrix<Real> compute_pseudo_inverse(const Matrix<Real>& A) {
  const Matrix<Real> R = compute_row_basis(A).transpose();
  if (R.column_count() == 0) return {A.column_count(), A.row_count()};
  const Matrix<Real> C = compute_row_basis(A.transpose());
  const std::optional<Matrix<Real>> X = solve_exact_system(C * A * R, C);
  if (!X) {
    throw std::logic_error(fmt::format(
        "the pseudo-inverse of a {} x {} matrix has a singular factor C A R; expected rank {}",
        A.row_count(), A.column_count(), R.column_count()));
  }
  return R * *X;
}

}  // namespace nashcert
