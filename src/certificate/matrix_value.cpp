#include "nashcert/certificate/matrix_value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "nashcert/number/precision.hpp"

namespace nashcert {
namespace {

Integer sum_weights(const std::vector<Integer>& weights) {
  return std::ranges::fold_left(weights, Integer(), std::plus());
}

Vector normalise_weights(const std::vector<Integer>& weights, size_t action_count, Player player) {
  if (weights.size() != action_count) {
    throw std::logic_error(
        fmt::format("propose_strategies returned {} weights for the {} player; expected {}",
                    weights.size(), to_name(player), action_count));
  }
  if (const auto weight = std::ranges::find(weights, -1, &Integer::sign); weight != weights.end()) {
    throw std::logic_error(fmt::format(
        "propose_strategies returned weight {} for action {} of the {} player; expected at least 0",
        weight->to_double(), weight - weights.begin(), to_name(player)));
  }
  const Integer total_weight = sum_weights(weights);
  return map_elements(weights, [&](const Integer& weight) { return ratio(weight, total_weight); });
}

/// Returns the minimum (`sign` = 1) or maximum (`sign` = -1) over the opponent's actions j of
/// sum_i weights[i] get_payoff(i, j).
template <class GetPayoff>
Integer compute_worst_payoff(size_t opponent_action_count, std::span<const Integer> weights,
                             int sign, const GetPayoff& get_payoff) {
  Integer worst_payoff;
  Integer payoff;
  for (size_t j = 0; j < opponent_action_count; ++j) {
    bool is_first = true;
    for (size_t i = 0; i < weights.size(); ++i) {
      if (weights[i].is_zero()) continue;
      std::exchange(is_first, false) ? payoff.set_product(weights[i], get_payoff(i, j))
                                     : payoff.add_product(weights[i], get_payoff(i, j));
    }
    if (j == 0 || (sign > 0 ? payoff < worst_payoff : payoff > worst_payoff))
      std::swap(worst_payoff, payoff);
  }
  return worst_payoff;
}

}  // namespace

Integer compute_row_guarantee(const Matrix<Integer>& A, std::span<const Integer> x) {
  return compute_worst_payoff(A.column_count(), x, 1,
                              [&](size_t a, size_t b) -> const Integer& { return A(a, b); });
}

Integer compute_column_guarantee(const Matrix<Integer>& A, std::span<const Integer> y) {
  return compute_worst_payoff(A.row_count(), y, -1,
                              [&](size_t b, size_t a) -> const Integer& { return A(a, b); });
}

MatrixGameSolution certify_matrix_game(const Matrix<Real>& A, StrategySolver propose_strategies) {
  const bool is_exact = are_all_exact(A.entries());
  Matrix<Integer> numerators(A.row_count(), A.column_count());
  Integer denominator;
  if (is_exact) {
    CommonDenominator scaled_entries(A.entries());
    std::ranges::move(scaled_entries.numerators, numerators.begin());
    denominator = std::move(scaled_entries.denominator);
  } else {
    denominator = Integer::from_scaled_double(1, working_bits());
    std::ranges::transform(A, numerators.begin(), [&](const Real& entry) {
      return entry.midpoint().floor_scaled(denominator);
    });
  }
  const auto [x, y] = propose_strategies(numerators);
  MatrixGameSolution solution{normalise_weights(x, A.row_count(), Player::max),
                              normalise_weights(y, A.column_count(), Player::min),
                              {}};
  solution.value =
      is_exact
          ? Real::hull(ratio(compute_row_guarantee(numerators, x), denominator * sum_weights(x)),
                       ratio(compute_column_guarantee(numerators, y), denominator * sum_weights(y)))
          : Real::hull(min_of(solution.x * A), max_of(A * solution.f));
  return solution;
}

}  // namespace nashcert
