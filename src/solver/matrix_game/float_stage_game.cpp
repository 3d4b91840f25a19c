#include "float_stage_game.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "certificate/float_q.hpp"
#include "simplex.hpp"

namespace nashcert {
namespace {

void set_distribution(std::span<double> p, const std::vector<double>& weights) {
  const double inverse_total_weight = 1 / std::accumulate(weights.begin(), weights.end(), 0.0);
  for (size_t i = 0; i < p.size(); ++i) p[i] = weights[i] * inverse_total_weight;
}

/// Returns max_a (Q y)_a - min_b (x'Q)_b for strategies that sum to 1.
double compute_float_duality_gap(const Matrix<double>& Q, const Strategies<double>& strategies) {
  const auto [lower, upper] = compute_float_guarantees(Q, strategies.x, strategies.y);
  return upper - lower;
}

/// Solves a stage game in which only one player has several actions, and returns its value. The
/// current action is retained if it is within `tolerance` of the optimum.
double solve_single_player_stage(const Matrix<double>& Q, double tolerance, std::span<double> x,
                                 std::span<double> y) {
  const bool is_max_player_choosing = y.size() == 1;
  const std::span<double> p = is_max_player_choosing ? x : y;
  const double* optimal_entry =
      is_max_player_choosing ? std::ranges::max_element(Q) : std::ranges::min_element(Q);
  const double* current_entry = Q.begin() + (std::ranges::find(p, 1) - p.begin());
  if (current_entry != Q.end() && std::abs(*current_entry - *optimal_entry) <= tolerance)
    optimal_entry = current_entry;
  x[0] = y[0] = 1;
  std::ranges::fill(p, 0);
  p[static_cast<size_t>(optimal_entry - Q.begin())] = 1;
  return *optimal_entry;
}

}  // namespace

double solve_float_stage_game(const Game& game, size_t s, double gamma, std::span<const double> v,
                              double q_magnitude, PolicyUpdateMode mode,
                              PerPlayer<std::vector<double>>& probabilities) {
  struct Workspace {
    Matrix<double> Q;
    Simplex<double> simplex;
    std::vector<double> column_payoffs;
  };
  thread_local Workspace workspace;
  auto& [Q, simplex, column_payoffs] = workspace;
  compute_float_q_matrix(game, s, gamma, v, Q);
  const std::span<double> x = get_state_slice(game, Player::max, s, probabilities.max);
  const std::span<double> y = get_state_slice(game, Player::min, s, probabilities.min);
  if (mode == PolicyUpdateMode::both) {
    if (x.size() == 1 || y.size() == 1)
      return solve_single_player_stage(Q, q_magnitude * 1e-15, x, y);
    const bool is_warm_start_optimal =
        simplex.equalise_payoffs(Q, x, y) &&
        compute_float_duality_gap(Q, simplex.strategies()) <= q_magnitude * 1e-15;
    const Strategies<double>& strategies =
        is_warm_start_optimal ? simplex.strategies() : simplex.solve_game(Q);
    set_distribution(x, strategies.x);
    set_distribution(y, strategies.y);
    if (is_warm_start_optimal) return simplex.equalised_payoff();
  }
  column_payoffs.assign(y.size(), 0);
  for (size_t a = 0; a < x.size(); ++a) {
    for (size_t b = 0; b < y.size(); ++b) column_payoffs[b] += x[a] * Q(a, b);
  }
  if (mode == PolicyUpdateMode::min_only) {
    std::ranges::fill(y, 0);
    y[static_cast<size_t>(std::ranges::min_element(column_payoffs) - column_payoffs.begin())] = 1;
  }
  return std::inner_product(y.begin(), y.end(), column_payoffs.begin(), 0.0);
}

double estimate_q_magnitude(const Game& game, std::span<const double> v) {
  const auto [min_value, max_value] = std::ranges::minmax(v);
  return game.data().max_abs_reward + std::max(-min_value, max_value);
}

}  // namespace nashcert
