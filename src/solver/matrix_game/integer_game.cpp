#include "integer_game.hpp"

#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/number/parallel.hpp"

namespace nashcert {
namespace {

/// Solves `kernel` y = 1 and returns y normalised to sum to 1, so that all entries of `kernel` y
/// are equal. Returns nullopt if `kernel` is singular or y has a negative entry.
std::optional<Vector> compute_equalising_strategy(const Matrix<Real>& kernel) {
  const auto y =
      solve_exact_system(kernel, {kernel.row_count(), 1, [](size_t, size_t) { return 1; }});
  if (!y || !surely_at_most(0, min_of(y->entries()))) return std::nullopt;
  return (1 / sum(y->entries())) * Vector(y->begin(), y->end());
}

/// Finds the Shapley-Snow kernel of `A` with the float64 simplex method and solves it exactly.
/// Returns nullopt if that yields no strategies, or strategies that are not optimal in `A`.
std::optional<Strategies<Integer>> solve_shapley_snow_kernel(const Matrix<Integer>& A) {
  const Integer min_entry = std::ranges::min(A);
  const long range_bits = (std::ranges::max(A) - min_entry).bit_count();
  Simplex<double> float_simplex;
  float_simplex.solve_game({A.row_count(), A.column_count(), [&](size_t a, size_t b) {
                              return (A(a, b) - min_entry).to_double(-range_bits);
                            }});
  const std::vector<size_t>& row_indices = float_simplex.kernel_rows();
  const std::vector<size_t>& column_indices = float_simplex.kernel_columns();
  if (row_indices.empty()) return std::nullopt;
  const Matrix<Real> kernel(row_indices.size(), column_indices.size(), [&](size_t i, size_t j) {
    return A(row_indices[i], column_indices[j]) - min_entry + 1;
  });
  const auto distributions =
      parallel_tabulate(2, row_indices.size() > 30 ? 1 : 2, [&](size_t player_index) {
        return compute_equalising_strategy(player_index == 0 ? kernel.transpose() : kernel);
      });
  Vector probabilities;
  for (const std::optional<Vector>& distribution : distributions) {
    if (!distribution) return std::nullopt;
    probabilities.append_range(*distribution);
  }
  const CommonDenominator weights(probabilities);
  Strategies<Integer> strategies{std::vector<Integer>(A.row_count()),
                                 std::vector<Integer>(A.column_count()), weights.denominator};
  for (size_t i = 0; i < row_indices.size(); ++i) {
    strategies.x[row_indices[i]] = weights.numerators[i];
    strategies.y[column_indices[i]] = weights.numerators[row_indices.size() + i];
  }
  if (compute_row_guarantee(A, strategies.x) != compute_column_guarantee(A, strategies.y))
    return std::nullopt;
  return strategies;
}

}  // namespace

Strategies<Integer> solve_integer_game(const Matrix<Integer>& A) {
  constexpr size_t max_direct_dimension = 7;
  if (std::min(A.row_count(), A.column_count()) > max_direct_dimension) {
    if (auto strategies = solve_shapley_snow_kernel(A)) return std::move(*strategies);
  }
  thread_local Simplex<Integer> simplex;
  return simplex.solve_game(A);
}

PerPlayer<std::vector<Integer>> propose_strategies(const Matrix<Integer>& A) {
  Strategies<Integer> strategies = solve_integer_game(A);
  return {std::move(strategies.x), std::move(strategies.y)};
}

}  // namespace nashcert
