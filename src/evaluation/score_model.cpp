#include "score_model.hpp"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/QR>

#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/number/parse.hpp"

namespace nashcert::evaluation {
namespace {

using ActionPairs = std::vector<std::pair<size_t, size_t>>;
using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Index to_eigen_index(size_t index) { return static_cast<Eigen::Index>(index); }

/// Returns a row J(j) - J(i) for each pair (i, j), where `get_entry` reads a stored entry of `J`.
template <class T, class GetEntry>
Matrix<T> subtract_paired_rows(const SparseMatrix<double>& J, const ActionPairs& pairs,
                               const GetEntry& get_entry) {
  Matrix<T> differences(pairs.size(), J.column_count);
  parallel_for(pairs.size(), 64, [&](size_t row) {
    const auto [i, j] = pairs[row];
    for (size_t index = J.row_offsets[j]; index < J.row_offsets[j + 1]; ++index)
      differences(row, J.column_indices[index]) += get_entry(index);
    for (size_t index = J.row_offsets[i]; index < J.row_offsets[i + 1]; ++index)
      differences(row, J.column_indices[index]) -= get_entry(index);
  });
  return differences;
}

/// Estimates the rank of the differences of the paired rows of `J`, without the directions that its
/// rounding errors could produce.
size_t estimate_stable_rank(const Jacobian& J, const ActionPairs& pairs) {
  const Matrix<double> differences =
      subtract_paired_rows<double>(J.entries, pairs, [&](size_t i) { return J.entries.values[i]; });
  Eigen::MatrixXd D = Eigen::Map<const RowMajorMatrix>(
      differences.begin(), to_eigen_index(pairs.size()), to_eigen_index(J.entries.column_count));
  // The rounding errors of a column are proportional to its entries before the subtraction.
  Eigen::ArrayXd squared_norms = Eigen::ArrayXd::Constant(D.cols(), 1e-300);
  for (const auto& [i, j] : pairs) {
    for (const size_t row : {i, j})
      J.entries.for_each_in_row(row, [&](Index k, double x) { squared_norms[k] += x * x; });
  }
  D.array().rowwise() /= squared_norms.sqrt().transpose();
  const Eigen::ColPivHouseholderQR<Eigen::MatrixXd> qr(D);
  const double threshold = 64 * std::max(J.rounding_unit, 0x1p-50);
  return static_cast<size_t>((qr.matrixQR().diagonal().array().abs() > threshold).count());
}

/// Returns the midpoints of `A`, and the 2-norms of the midpoints and the radii of each column.
std::tuple<Eigen::MatrixXd, Eigen::VectorXd, Eigen::VectorXd> split_columns(
    const Matrix<FloatBall>& A) {
  Eigen::MatrixXd midpoints(A.row_count(), A.column_count());
  Eigen::MatrixXd radii(A.row_count(), A.column_count());
  for (Eigen::Index i = 0; i < midpoints.rows(); ++i) {
    for (Eigen::Index k = 0; k < midpoints.cols(); ++k) {
      const FloatBall& x = A(static_cast<size_t>(i), static_cast<size_t>(k));
      midpoints(i, k) = x.midpoint;
      radii(i, k) = x.radius;
    }
  }
  // 1e-150 covers the squares that underflow.
  return {midpoints, midpoints.colwise().norm().array() + 1e-150,
          radii.colwise().norm().array() + 1e-150};
}

}  // namespace

Real ScoreModel::get_exact_entry(size_t index) const {
  return J.exact_values.empty() ? Real(to_shortest_decimal(J.entries.values[index]).value)
                                : J.exact_values[index];
}

const Vector& ScoreModel::get_enclosed_entries() {
  if (enclosed_bits_ != working_bits()) {
    enclosed_entries_ = compute_entries(J.entries.values.size(),
                                        [&](size_t i) { return get_exact_entry(i).to_ball(); });
    enclosed_bits_ = working_bits();
  }
  return enclosed_entries_;
}

// The estimate of the rank proves nothing. The caller's inversion proves that the rows of the basis
// are independent, and they span the range by construction.
const std::optional<Matrix<Real>>& ScoreModel::get_range_basis(
    const std::function<ActionPairs()>& find_action_pairs) {
  if (has_range_basis_) return range_basis_;
  require_invertible_size(parameter_count());
  const ActionPairs pairs = find_action_pairs();
  if (constexpr size_t max_entry_count = 100'000'000;
      pairs.size() * parameter_count() > max_entry_count) {
    throw LimitError(
        fmt::format("the rank of the Fisher matrix needs a matrix of {} x {} entries, and the "
                    "limit is {}; pass a positive damping",
                    pairs.size(), parameter_count(), max_entry_count));
  }
  const size_t stable_rank = pairs.empty() ? 0 : estimate_stable_rank(J, pairs);
  if (stable_rank < parameter_count()) {
    Matrix<Real> basis =
        subtract_paired_rows<Real>(J.entries, pairs, [&](size_t i) { return get_exact_entry(i); });
    if (stable_rank < pairs.size()) basis = compute_row_basis(basis);
    if (basis.row_count() > stable_rank && J.rounding_unit > 0) {
      throw InputError(
          fmt::format("the Fisher matrix is rank-deficient, and its rank cannot be established: it "
                      "is {} of {} for "
                      "the numbers in jacobian, but {} if their rounding errors are ignored; "
                      "expected a positive "
                      "damping, such as 1e-3, or a jacobian of exact numbers",
                      basis.row_count(), parameter_count(), stable_rank));
    }
    range_basis_ = std::move(basis);
  }
  has_range_basis_ = true;
  return range_basis_;
}

void require_invertible_size(size_t parameter_count) {
  if (parameter_count <= limits::inverted_parameters) return;
  throw LimitError(
      fmt::format("the Fisher matrix of {} parameters is above the limit of {} for inversion; pass "
                  "a larger damping",
                  parameter_count, limits::inverted_parameters));
}

// By the Cauchy-Schwarz inequality, the norms of two columns bound the error of their product. A
// sum of n products in any order has a relative error of at most 1.01 n 2^-53.
Matrix<FloatBall> multiply_transposed(const Matrix<FloatBall>& U, const Matrix<FloatBall>& V) {
  const auto [u, u_norms, u_radii] = split_columns(U);
  const auto [v, v_norms, v_radii] = split_columns(V);
  const Eigen::MatrixXd product = u.transpose() * v;
  const double relative_error = static_cast<double>(U.row_count()) * 0x1p-53;
  return {U.column_count(), V.column_count(), [&](size_t row, size_t column) {
            const Eigen::Index j = to_eigen_index(row);
            const Eigen::Index k = to_eigen_index(column);
            return FloatBall(product(j, k),
                             1.02 * (u_norms[j] * (relative_error * v_norms[k] + v_radii[k]) +
                                     u_radii[j] * (v_norms[k] + v_radii[k])));
          }};
}

Matrix<Real> multiply_transposed(const Matrix<Real>& U, const Matrix<Real>& V) {
  return U.transpose() * V;
}

// A small system is factorised. A large one is the normal equation of [Psi; sqrt(damping) I] w =
// [0; b / sqrt(damping)], which conjugate gradients solve without forming Psi' Psi.
std::function<std::vector<double>(const std::vector<double>&, double)> make_damped_solver(
    const SparseMatrix<double>& Psi, double damping) {
  const Eigen::Index n = to_eigen_index(Psi.column_count);
  const Eigen::Index row_count = to_eigen_index(Psi.row_count());
  constexpr Eigen::Index max_factorised_count = 1024;
  if (n <= max_factorised_count && 4 * Psi.values.size() > Psi.row_count() * Psi.column_count) {
    RowMajorMatrix A = RowMajorMatrix::Zero(row_count, n);
    for (size_t i = 0; i < Psi.row_count(); ++i)
      Psi.for_each_in_row(i, [&](Index k, double x) { A(to_eigen_index(i), k) = x; });
    Eigen::MatrixXd F = damping * Eigen::MatrixXd::Identity(n, n);
    F.selfadjointView<Eigen::Lower>().rankUpdate(A.transpose());
    return [factors = Eigen::LLT<Eigen::MatrixXd>(F), n](std::vector<double> b, double) {
      Eigen::Map<Eigen::VectorXd> solution(b.data(), n);
      solution = factors.solve(solution).eval();
      return b;
    };
  }
  using StackedMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>;
  const auto A = std::make_shared<StackedMatrix>(row_count + n, n);
  A->reserve(to_eigen_index(Psi.values.size()) + n);
  for (Eigen::Index i = 0; i < A->rows(); ++i) {
    A->startVec(i);
    if (i >= row_count) A->insertBack(i, i - row_count) = std::sqrt(damping);
    if (i < row_count)
      Psi.for_each_in_row(static_cast<size_t>(i),
                          [&](Index k, double x) { A->insertBack(i, k) = x; });
  }
  A->finalize();
  return [A, n, damping](std::vector<double> b, double tolerance) {
    Eigen::Map<Eigen::VectorXd> solution(b.data(), n);
    Eigen::VectorXd stacked_b = Eigen::VectorXd::Zero(A->rows());
    stacked_b.tail(n) = solution / std::sqrt(damping);
    Eigen::LeastSquaresConjugateGradient<StackedMatrix> solver(*A);
    constexpr Eigen::Index max_iteration_count = 5'000;
    solution =
        solver.setTolerance(tolerance).setMaxIterations(max_iteration_count).solve(stacked_b);
    return b;
  };
}

}  // namespace nashcert::evaluation
