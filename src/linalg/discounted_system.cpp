#include "nashcert/linalg/discounted_system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/linalg/float_linear_solver.hpp"
#include "nashcert/linalg/sparse_lu.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

std::vector<Vector> solve_system_exactly(const SparseMatrix<Real>& P, const Real& gamma,
                                         const std::vector<Vector>& right_hand_sides) {
  const size_t n = P.row_count();
  Matrix<Real> A(n, n);
  for (size_t s = 0; s < n; ++s) {
    A(s, s) = 1;
    P.for_each_in_row(s, [&](Index t, const Real& p) { A(s, t) -= gamma * p; });
  }
  check_interrupt();
  auto X = solve_exact_system(A, Matrix<Real>(n, right_hand_sides.size(), [&](size_t s, size_t k) {
                                return right_hand_sides[k][s];
                              }));
  if (!X)
    throw std::logic_error(fmt::format(
        "I - gamma P is singular for gamma = {}; expected a substochastic P and gamma < 1",
        gamma.estimate()));
  return tabulate(right_hand_sides.size(), [&](size_t k) {
    return tabulate(n, [&](size_t s) { return std::move((*X)(s, k)); });
  });
}

Vector solve_system_by_sparse_lu(const SparseMatrix<Real>& P, const Real& gamma, RealSpan r) {
  SparseLU<Real> factors(build_shifted_matrix<Real>(1, (-gamma).to_ball(), P));
  constexpr double max_factorisation_cost = 2e10;
  if (factors.factorisation_cost() > max_factorisation_cost) {
    throw LimitError(fmt::format(
        "iterative refinement is not applicable or does not converge for gamma = {}, and the LU "
        "factorisation of {} states needs {:.1e} multiplications; the limit is {:.0e}",
        gamma.estimate(), P.row_count(), factors.factorisation_cost(), max_factorisation_cost));
  }
  return to_midpoints(factors.factorise().solve({r.begin(), r.end()}));
}

/// Runs mixed-precision iterative refinement, with residuals at the working precision and
/// corrections in float64. Returns std::nullopt if a correction is not finite, or a step does not
/// reduce the residual norm by more than a factor of 4.
std::optional<Vector> solve_system_by_refinement(const SparseMatrix<Real>& P, const Real& gamma,
                                                 RealSpan r) {
  const SparseMatrix<Real> P_midpoint =
      P.map_values([](const Real& p) { return p.to_ball().midpoint(); });
  const Real gamma_midpoint = gamma.to_ball().midpoint();
  const Vector r_midpoint = to_midpoints(r);
  FloatLinearSolver solver;
  solver.set_system(P.map_values([](const Real& p) { return p.estimate(); }), gamma.estimate());
  Vector v(r.size());
  Vector residual = r_midpoint;
  constexpr double rounding_error_bits = 12;
  for (double previous_log2_norm = std::numeric_limits<double>::infinity();;) {
    const Real residual_norm = sup_norm(residual).midpoint();
    const double log2_norm = residual_norm.estimate_log2();
    const auto precision_bits = static_cast<double>(working_bits());
    if (log2_norm <= sup_norm(v).estimate_log2() - precision_bits + rounding_error_bits) return v;
    if (!(log2_norm < previous_log2_norm - 2)) return std::nullopt;
    previous_log2_norm = log2_norm;
    const Real inverse_norm = 1 / residual_norm;
    const std::vector<double> correction = solver.solve(
        map_elements(residual,
                     [&](const Real& entry) { return (entry * inverse_norm).estimate(); }),
        1e-13);
    if (!std::ranges::all_of(correction, [](double d) { return std::isfinite(d); }))
      return std::nullopt;
    for (size_t s = 0; s < v.size(); ++s) {
      v[s] = (v[s] + residual_norm * Real::from_double(correction[s])).midpoint();
    }
    residual =
        to_midpoints(apply_discounted_operator(P_midpoint, gamma_midpoint, r_midpoint, v) - v);
  }
}

}  // namespace

Real dot_row(const SparseMatrix<Real>& P, size_t row_index, RealSpan v) {
  ProductSum accumulator;
  P.for_each_in_row(row_index, [&](Index t, const Real& p) { accumulator.add(p, v[t]); });
  return accumulator.total();
}

Vector apply_discounted_operator(const SparseMatrix<Real>& P, const Real& gamma, RealSpan r,
                                 RealSpan v) {
  return parallel_tabulate(P.row_count(), 128,
                           [&](size_t s) { return gamma * dot_row(P, s, v) + r[s]; });
}

bool should_solve_exactly(const SparseMatrix<Real>& P, RealSpan r, Exactness exactness) {
  if (!are_all_exact(P.values) || !are_all_exact(r)) return false;
  if (exactness == Exactness::insisted) {
    if (P.row_count() <= limits::exact_states) return true;
    throw LimitError(fmt::format("exact linear algebra is limited to {} states; got {}",
                                 limits::exact_states, P.row_count()));
  }
  const auto get_max_bit_count = [](RealSpan numbers) {
    long max_bits = 16;
    for (const Real& x : numbers) max_bits = std::max(max_bits, x.size_in_bits());
    return static_cast<double>(max_bits);
  };
  const auto n = static_cast<double>(P.row_count());
  const double column_bits = n * get_max_bit_count(P.values);
  // An entry of the solution can have as many bits as a column of P and all of r together, and long
  // entries slow all later arithmetic. n^2 * column_bits estimates the cost of the solve.
  constexpr double max_solve_cost = 5e7;
  return !exceeds_exact_size_limit(column_bits + n * get_max_bit_count(r),
                                   ExactUse::linear_solution) &&
         n * n * column_bits <= max_solve_cost;
}

Vector approximate_discounted_solution(const SparseMatrix<Real>& P, const Real& gamma, RealSpan r) {
  const DefaultFloatScope float_scope;
  const auto n = static_cast<long>(P.row_count());
  // At the discount 1, the conditioning depends on P alone, so refinement is tried.
  const bool should_refine_in_float64 =
      n > 16 + working_bits() / 64 &&
      ((1 - gamma).estimate() * max_float_effective_horizon > 1 || surely_equal(gamma, 1));
  if (should_refine_in_float64) {
    if (std::optional<Vector> v = solve_system_by_refinement(P, gamma, r)) return std::move(*v);
  }
  return solve_system_by_sparse_lu(P, gamma, r);
}

Vector enclose_fixed_point(const Vector& point, const Vector& image, const Real& gamma) {
  const Vector residual = image - point;
  const PrecisionScope low_precision_scope(64);
  const Real error = sup_norm(residual) / (1 - gamma);
  return map_elements(point, [&](const Real& entry) { return entry.with_error(error); });
}

std::vector<Vector> solve_discounted_system(const SparseMatrix<Real>& P, const Real& gamma,
                                            const std::vector<Vector>& right_hand_sides,
                                            Exactness exactness) {
  if (gamma.is_zero()) return right_hand_sides;
  if (std::ranges::all_of(right_hand_sides,
                          [&](const Vector& r) { return should_solve_exactly(P, r, exactness); })) {
    return solve_system_exactly(P, gamma, right_hand_sides);
  }
  return map_elements(right_hand_sides, [&](const Vector& r) {
    const Vector v = approximate_discounted_solution(P, gamma, r);
    return enclose_fixed_point(v, apply_discounted_operator(P, gamma, r, v), gamma);
  });
}

Vector solve_discounted_system(const SparseMatrix<Real>& P, const Real& gamma, const Vector& r,
                               Exactness exactness) {
  return std::move(solve_discounted_system(P, gamma, std::vector<Vector>{r}, exactness)[0]);
}

Vector solve_discounted_flow(const SparseMatrix<Real>& P, const Real& gamma, const Vector& r,
                             Exactness exactness) {
  if (gamma.is_zero()) return r;
  const SparseMatrix<Real> P_transposed = P.transpose();
  if (should_solve_exactly(P_transposed, r, exactness))
    return std::move(solve_system_exactly(P_transposed, gamma, {r})[0]);
  // The transposed operator is a gamma-contraction in the l1 norm.
  const Vector d = approximate_discounted_solution(P_transposed, gamma, r);
  const Real error =
      l1_norm(apply_discounted_operator(P_transposed, gamma, r, d) - d) / (1 - gamma);
  const std::vector<bool> is_reachable = find_reachable_states(P, gamma, r);
  return tabulate(d.size(), [&](size_t s) { return is_reachable[s] ? d[s].with_error(error) : 0; });
}

template <class T>
std::vector<bool> find_reachable_states(const SparseMatrix<T>& P, const Real& gamma,
                                        RealSpan start_weights) {
  std::vector<bool> is_reachable(P.row_count());
  std::vector<Index> pending_states;
  const auto mark_reachable = [&](Index s) {
    if (is_reachable[s]) return;
    is_reachable[s] = true;
    pending_states.push_back(s);
  };
  for (Index s = 0; s < P.row_count(); ++s) {
    if (!start_weights[s].is_zero()) mark_reachable(s);
  }
  if (pending_states.size() == P.row_count()) return is_reachable;
  while (!gamma.is_zero() && !pending_states.empty()) {
    const Index s = pending_states.back();
    pending_states.pop_back();
    P.for_each_in_row(s, [&](Index t, const T&) { mark_reachable(t); });
  }
  return is_reachable;
}

template std::vector<bool> find_reachable_states(const SparseMatrix<Real>&, const Real&, RealSpan);
template std::vector<bool> find_reachable_states(const SparseMatrix<double>&, const Real&,
                                                 RealSpan);

}  // namespace nashcert
