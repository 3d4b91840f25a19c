#include "nashcert/linalg/float_linear_solver.hpp"

#include <Eigen/Core>
#include <Eigen/IterativeLinearSolvers>
#include <algorithm>
#include <bit>
#include <cmath>

#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

struct DiscountedOperator;

}  // namespace
}  // namespace nashcert

// Eigen's manual ("Matrix-free solvers") requires an operator to inherit a matrix type's traits.
namespace Eigen::internal {

template <>
struct traits<nashcert::DiscountedOperator> : traits<SparseMatrix<double>> {};

}  // namespace Eigen::internal

namespace nashcert {
namespace {

/// The matrix-free operator I - gamma P for Eigen's iterative solvers.
struct DiscountedOperator : Eigen::EigenBase<DiscountedOperator> {
  using Scalar = double;
  using RealScalar = double;
  using StorageIndex = int;
  static constexpr int ColsAtCompileTime = Eigen::Dynamic;
  static constexpr int MaxColsAtCompileTime = Eigen::Dynamic;

  const SparseMatrix<double>& P;
  double gamma;
  /// Whether each row lists every column, in order.
  bool is_dense;
  bool is_transposed;

  Eigen::Index rows() const { return static_cast<Eigen::Index>(P.row_count()); }
  Eigen::Index cols() const { return rows(); }

  Eigen::VectorXd operator*(const Eigen::Ref<const Eigen::VectorXd>& v) const {
    check_interrupt();
    if (v.isZero(0)) return v;
    Eigen::VectorXd product(cols());
    const double* const input = v.data();
    double* const output = product.data();
    const size_t n = P.row_count();
    if (is_transposed) {
      product.setZero();
      for (size_t s = 0; s < n; ++s) {
        if (is_dense) {
          add_scaled_row({output, n}, input[s], &P.values[s * n]);
        } else {
          P.for_each_in_row(
              s, [output, mass = input[s]](Index t, double p) { output[t] += p * mass; });
        }
      }
      return v - gamma * product;
    }
    if (is_dense) {
      parallel_for_ranges(n, 1 + 100'000 / n, [&](size_t row_begin, size_t row_end) {
        multiply_rows(&P.values[row_begin * n], {input, n},
                      {output + row_begin, row_end - row_begin});
      });
      return v - gamma * product;
    }
    const size_t grain_size = 1 + 20'000 * n / (P.column_indices.size() + 1);
    parallel_for(n, grain_size, [&](size_t s) {
      double even_sum = 0;
      double odd_sum = 0;
      size_t i = P.row_offsets[s];
      for (const size_t end = P.row_offsets[s + 1]; i + 1 < end; i += 2) {
        even_sum += P.values[i] * input[P.column_indices[i]];
        odd_sum += P.values[i + 1] * input[P.column_indices[i + 1]];
      }
      if (i < P.row_offsets[s + 1]) even_sum += P.values[i] * input[P.column_indices[i]];
      output[s] = input[s] - gamma * (even_sum + odd_sum);
    });
    return product;
  }
};

/// Applies the LU factors of an earlier system if `factors` is set. Otherwise it applies a
/// coarse correction along the constant vector, the only slowly converging mode of a rapidly
/// mixing chain.
struct Preconditioner : Eigen::IdentityPreconditioner {
  const SparseLU<double>* factors = nullptr;
  double coarse_correction_gain = 0;

  Eigen::VectorXd solve(const Eigen::VectorXd& r) const {
    if (factors == nullptr) return r.array() + coarse_correction_gain * r.mean();
    const std::vector<double> v = factors->solve({r.begin(), r.end()});
    return Eigen::Map<const Eigen::VectorXd>(v.data(), r.size());
  }
};

}  // namespace

void FloatLinearSolver::set_system(SparseMatrix<double> P, double gamma) {
  P_ = std::move(P);
  borrowed_matrix_ = nullptr;
  is_transposed_ = false;
  prepare_system(gamma);
}

void FloatLinearSolver::set_borrowed_system(const SparseMatrix<double>& P, double gamma,
                                            bool is_transposed) {
  borrowed_matrix_ = &P;
  is_transposed_ = is_transposed;
  prepare_system(gamma);
}

void FloatLinearSolver::prepare_system(double gamma) {
  gamma_ = gamma;
  factors_are_current_ = false;
  const size_t n = matrix().row_count();
  const Index* const column_indices = matrix().column_indices.data();
  is_dense_ = matrix().column_indices.size() == n * n &&
              std::is_sorted(column_indices, column_indices + n) &&
              std::equal(column_indices + n, column_indices + n * n, column_indices);
  const Eigen::Map<const Eigen::VectorXd> entries(
      matrix().values.data(), static_cast<Eigen::Index>(matrix().values.size()));
  mean_row_sum_ = 1 - gamma * entries.sum() / static_cast<double>(n);
}

double FloatLinearSolver::run_bicgstab(const std::vector<double>& r, double tolerance,
                                       double max_iterations, std::vector<double>& v) const {
  const auto n = static_cast<Eigen::Index>(r.size());
  const Eigen::Map<const Eigen::VectorXd> b(r.data(), n);
  Eigen::Map<Eigen::VectorXd> solution(v.data(), n);
  // Eigen 3 interprets the tolerance relative to |b|, and Eigen 5.0 as an absolute bound. b is
  // normalised to |b| = 1, where the two interpretations agree.
  const double b_norm = b.stableNorm();
  if (b_norm == 0) return 0;
  const DiscountedOperator A{{}, matrix(), gamma_, is_dense_, is_transposed_};
  Eigen::BiCGSTAB<DiscountedOperator, Preconditioner> bicgstab(A);
  if (factors_) {
    bicgstab.preconditioner().factors = &*factors_;
  } else {
    bicgstab.preconditioner().coarse_correction_gain = 1 / std::max(mean_row_sum_, 1 - gamma_) - 1;
  }
  bicgstab.setTolerance(tolerance).setMaxIterations(static_cast<Eigen::Index>(max_iterations));
  const Eigen::VectorXd unit_b = b / b_norm;
  Eigen::VectorXd x = bicgstab.solveWithGuess(unit_b, solution / b_norm);
  // BiCGSTAB can break down if the initial residual is a left eigenvector of A, as the constant
  // vector is if P is a transposed stochastic matrix. A non-constant perturbation of the guess
  // changes that residual.
  if (!x.allFinite()) {
    const auto dimension = static_cast<double>(n);
    const Eigen::VectorXd perturbation = Eigen::VectorXd::LinSpaced(n, 0, 1 / std::sqrt(dimension));
    x = bicgstab.solveWithGuess(unit_b, solution / b_norm + perturbation);
  }
  if (!x.allFinite()) return 1;
  if (bicgstab.error() < 1) solution = b_norm * x;
  return bicgstab.error();
}

SparseLU<double> FloatLinearSolver::analyse_pattern() {
  SparseMatrix<double> A = build_shifted_matrix(1.0, -gamma_, matrix());
  if (is_transposed_) A = A.transpose();
  if (!elimination_order_.empty()) {
    const double ordering_cost = 250.0 * static_cast<double>(A.column_indices.size());
    if (SparseLU<double> symbolic_lu(A, elimination_order_);
        symbolic_lu.factorisation_cost() <= 1.2 * factorisation_cost_ + ordering_cost)
      return symbolic_lu;
  }
  elimination_order_ = compute_fill_reducing_order(A);
  SparseLU<double> symbolic_lu(A, elimination_order_);
  factorisation_cost_ = symbolic_lu.factorisation_cost();
  return symbolic_lu;
}

std::vector<double> FloatLinearSolver::solve(const std::vector<double>& r, double tolerance) {
  if (factors_are_current_ && factors_) return factors_->solve(r);
  // For a transposed chain, this constant makes the residual orthogonal to the slowest mode.
  const auto state_count = static_cast<double>(r.size());
  std::vector<double> v(r.size(), is_transposed_ && mean_row_sum_ > 0
                                      ? summarise_row(r).sum / (state_count * mean_row_sum_)
                                      : 0);
  constexpr size_t max_direct_dimension = 40;
  constexpr double initial_iteration_budget = 80;
  constexpr double iteration_limit = 5'000;
  // Returns the number of BiCGSTAB iterations that cost as much as one factorisation, including
  // the cost of applying any reused factors.
  const auto compute_break_even_count = [&] {
    const auto iteration_cost =
        static_cast<double>(2 * matrix().values.size() + 12 * matrix().row_count());
    return factorisation_cost_ /
           (factors_ ? iteration_cost + 6 * factors_->nonzero_count() : iteration_cost);
  };
  // After the reused factors fail as a preconditioner, BiCGSTAB is retried with exponential
  // backoff: only when failure_count_ is 8, 16, 32, ...
  if (matrix().row_count() > max_direct_dimension &&
      (failure_count_ == 0 || (failure_count_ >= 8 && std::has_single_bit(failure_count_)))) {
    const unsigned previous_failure_count = std::exchange(failure_count_, 0);
    const double iteration_budget =
        factors_ ? compute_break_even_count() + 3
                 : std::max(compute_break_even_count(), initial_iteration_budget);
    // Above min_trial_dimension states, a trial with a quarter of the iteration budget predicts
    // whether the full budget can reach `tolerance`.
    constexpr size_t min_trial_dimension = 5'000;
    const bool should_run_trial =
        matrix().row_count() > min_trial_dimension && iteration_budget < iteration_limit;
    const double trial_residual =
        should_run_trial ? run_bicgstab(r, tolerance, iteration_budget / 4, v) : 1;
    if (trial_residual <= tolerance) return v;
    if ((!should_run_trial ||
         trial_residual < std::max(std::pow(tolerance, 0.25), factors_ ? 0 : 0.1)) &&
        run_bicgstab(r, tolerance, std::min(iteration_budget, iteration_limit), v) <= tolerance) {
      return v;
    }
    failure_count_ = previous_failure_count;
  }
  failure_count_ += factors_ ? 1 : 0;
  const bool was_cost_known = !elimination_order_.empty();
  // A factorisation that costs more than 4 * iteration_limit iterations is assumed not to fit in
  // memory, so the unconverged `v` is returned.
  if (!factors_ && compute_break_even_count() > 4 * iteration_limit) return v;
  SparseLU<double> symbolic_lu = analyse_pattern();
  if (!was_cost_known && matrix().row_count() > max_direct_dimension &&
      compute_break_even_count() > 2 * initial_iteration_budget &&
      (run_bicgstab(r, tolerance, std::min(compute_break_even_count(), iteration_limit), v) <=
           tolerance ||
       compute_break_even_count() > 4 * iteration_limit)) {
    return v;
  }
  factors_ = std::move(symbolic_lu);
  factors_are_current_ = true;
  return factors_->factorise().solve(r);
}

}  // namespace nashcert
