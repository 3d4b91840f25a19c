// Enclosures of the optimal strategies of a matrix game with enclosed entries.

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/certificate/matrix_value.hpp"
#include "nashcert/linalg/dense_inverse.hpp"
#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {
namespace {

using Support = std::vector<size_t>;

Support get_support(const Vector& p) {
  Support support;
  for (size_t i = 0; i < p.size(); ++i) {
    if (!p[i].is_zero()) support.push_back(i);
  }
  return support;
}

/// Returns the first column of the inverse of `M`, or throws TooWide if `M` may be singular. An
/// exact `M` gives an exact result, which can prove a tie between exact payoffs.
Matrix<Real> solve_for_first_unit_vector(const Matrix<Real>& M) {
  const Matrix<Real> unit_vector(M.row_count(), 1, [](size_t i, size_t) { return i == 0 ? 1 : 0; });
  if (!are_all_exact(M.entries())) return invert_matrix(M) * unit_vector;
  if (auto solution = solve_exact_system(M, unit_vector)) return std::move(*solution);
  throw TooWide();
}

/// Returns the strategy on `columns` that gives all `rows` the same payoff. Throws TooWide, which
/// enclose_optimal_strategies replaces by UnresolvedTie, unless the strategy is proved non-negative
/// and no row outside `rows` can have a higher payoff against it.
Vector certify_equaliser(const Matrix<Real>& A, const Support& rows, const Support& columns) {
  const size_t support_size = rows.size();
  // Equation 0 is sum f = 1, and equation i > 0 equates the payoffs of rows[i] and rows[0].
  const Matrix<Real> probabilities = solve_for_first_unit_vector(
      {support_size, support_size, [&](size_t i, size_t j) {
         return i == 0 ? 1 : A(rows[i], columns[j]) - A(rows[0], columns[j]);
       }});
  Vector f(A.column_count());
  for (size_t j = 0; j < support_size; ++j) f[columns[j]] = probabilities(j, 0);
  const Vector Af = A * f;
  for (size_t a = 0; a < A.row_count(); ++a) {
    if (!std::ranges::contains(rows, a) && !surely_at_most(Af[a], Af[rows[0]])) throw TooWide();
  }
  if (!surely_at_most(0, min_of(f))) throw TooWide();
  return f;
}

}  // namespace

MatrixGameSolution enclose_optimal_strategies(const Matrix<Real>& A, MatrixGameSolution solution) {
  if (are_all_exact(A.entries())) return solution;
  const Support rows = get_support(solution.x);
  const Support columns = get_support(solution.f);
  try {
    if (rows.size() != columns.size()) throw TooWide();
    const Matrix<Real> negated_transpose(A.column_count(), A.row_count(),
                                         [&](size_t b, size_t a) { return -A(a, b); });
    return {certify_equaliser(negated_transpose, columns, rows),
            certify_equaliser(A, rows, columns), solution.value};
  } catch (const TooWide&) {
    throw UnresolvedTie(
        fmt::format("cannot certify the optimal supports of the {}x{} enclosed matrix at {} bits: "
                    "the game may have a tie; expected unique optimal strategies or exact entries, "
                    "so round its entries first",
                    A.row_count(), A.column_count(), working_bits()));
  }
}

}  // namespace nashcert
