// Q-values and stage game payoffs in float64, for the solver and the checkers. Any change to their
// operations must be reflected in count_roundings_per_term in bellman_residual.cpp.
#pragma once

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>

#include "nashcert/game/game.hpp"
#include "nashcert/linalg/float_kernels.hpp"

namespace nashcert {

/// Returns the sum over s' of P(s' | s, a, b) v(s'), where `entry_index` is the index of (s, a, b).
inline double compute_float_expectation(const GameData& data, size_t entry_index,
                                        std::span<const double> v) {
  const double* const p = data.float_probability.data();
  const Index* const successors = data.next_state.data();
  double expectation = 0;
  size_t i = data.transition_offsets[entry_index];
  if (data.is_dense) {
    multiply_rows(p + i, v, {&expectation, 1});
    return expectation;
  }
  for (const size_t end = data.transition_offsets[entry_index + 1]; i < end; ++i)
    expectation += p[i] * v[successors[i]];
  return expectation;
}

/// Stores the stage matrix r + gamma P v of state `s` in `Q`.
inline void compute_float_q_matrix(const Game& game, size_t s, double gamma,
                                   std::span<const double> v, Matrix<double>& Q) {
  const GameData& data = game.data();
  Q.reshape(game.row_count(s), game.column_count(s));
  size_t entry_index = data.state_action_offsets[s];
  if (data.is_dense) {
    multiply_rows(&data.float_probability[entry_index * v.size()], v, {Q.begin(), Q.size()});
    for (double& q : Q) q = data.float_reward[entry_index++] + gamma * q;
    return;
  }
  for (double& q : Q) {
    q = data.float_reward[entry_index] + gamma * compute_float_expectation(data, entry_index, v);
    ++entry_index;
  }
}

/// Returns min_b (x'Q)_b and max_a (Q y)_a.
inline std::pair<double, double> compute_float_guarantees(const Matrix<double>& Q,
                                                          std::span<const double> x,
                                                          std::span<const double> y) {
  double max_player_guarantee = std::numeric_limits<double>::infinity();
  double min_player_guarantee = -max_player_guarantee;
  for (size_t b = 0; b < Q.column_count(); ++b) {
    double payoff = 0;
    for (size_t a = 0; a < Q.row_count(); ++a) payoff += x[a] * Q(a, b);
    max_player_guarantee = std::min(max_player_guarantee, payoff);
  }
  for (size_t a = 0; a < Q.row_count(); ++a) {
    min_player_guarantee = std::max(min_player_guarantee,
                                    std::inner_product(y.begin(), y.end(), Q.row(a).begin(), 0.0));
  }
  return {max_player_guarantee, min_player_guarantee};
}

/// Stores Q y and -x'Q in `payoffs`: the payoff of each action to the player who takes it.
template <class T>
void compute_player_payoffs(const Matrix<T>& Q, std::span<const T> x, std::span<const T> y,
                            PerPlayer<std::vector<T>>& payoffs) {
  payoffs.max.assign(x.size(), T());
  payoffs.min.assign(y.size(), T());
  for (size_t a = 0; a < x.size(); ++a) {
    for (size_t b = 0; b < y.size(); ++b) {
      payoffs.max[a] += Q(a, b) * y[b];
      payoffs.min[b] -= x[a] * Q(a, b);
    }
  }
}

/// Returns the number of states per parallel task that amortises the scheduling overhead.
inline size_t get_state_grain_size(const Game& game) {
  const size_t product_count = game.transition_count() / (game.data().is_dense ? 6 : 1);
  return 1 + 20'000 * game.states() / (product_count + 20 * game.data().state_action_count());
}

}  // namespace nashcert
