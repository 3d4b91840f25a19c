// Q-values, advantages, visitations and tabular softmax gradients, for any objective.
// population/values.hpp and population/gradient.hpp define them for a discount.
#pragma once

#include "nashcert/game/fixed_policy.hpp"
#include "pair_solution.hpp"

namespace nashcert::evaluation {

/// Subtracts `v`(s) from each entry of state s in `table`, whose rows start at `offsets`.
template <class T>
std::vector<T> subtract_state_values(const Game& game, const std::vector<size_t>& offsets,
                                     std::vector<T> table, const std::vector<T>& v) {
  for_each_state<T>(game, [&](size_t s) {
    for (size_t i = offsets[s]; i < offsets[s + 1]; ++i) table[i] = std::move(table[i]) - v[s];
  });
  return table;
}

/// Returns Q(s, a, b) = r + gamma E V(s') at `step`. For the average, it is r - gain(s) + E h(s'),
/// where h is the differential value.
template <class T>
std::vector<T> compute_q(PairSolution<T>& pair, size_t step) {
  const std::vector<T>& next_values = pair.get_values(step + 1);
  std::vector<T> Q = pair.get_dynamics(step).compute_q(next_values);
  if (!pair.game().setting().average) return Q;
  return subtract_state_values(pair.game(), pair.game().data().state_action_offsets, std::move(Q),
                               pair.get_gain());
}

/// Returns A(s, a, b) = Q + tau ln f - max_tau ln x - V at step 0 (Zhao et al. 2021, Eq. 23).
template <class T>
std::vector<T> compute_joint_advantage(PairSolution<T>& pair) {
  const Game& game = pair.game();
  std::vector<T> Q = compute_q(pair, 0);
  std::vector<T> A = subtract_state_values(game, game.data().state_action_offsets, std::move(Q),
                                           pair.get_values(0));
  for (const Player player : both_players) {
    if (pair.tau()[player].is_zero()) continue;
    for_each_state<T>(game, [&](size_t s) {
      for (const auto& [action, p] : std::views::enumerate(pair.get_distribution(player, 0, s))) {
        const T term = is_exact_zero(p) ? make_infinity<T>(player == Player::max ? 1 : -1)
                                        : pair.compute_entropy_term(player, p);
        for (size_t i = 0; i < game.action_count(get_opponent(player), s); ++i) {
          T& entry = A[get_entry_index(game, s, player, static_cast<size_t>(action), i)];
          entry = is_exact_zero(p) ? term : entry + term;
        }
      }
    });
  }
  return A;
}

/// Returns the expectation over the opponent's action of `Q`, with both entropy terms. That of
/// `player` is omitted for an action of probability 0.
template <class T>
std::vector<T> average_over_opponent(const PairSolution<T>& pair, Player player, size_t step,
                                     const std::vector<T>& Q) {
  const Game& game = pair.game();
  const Player opponent = get_opponent(player);
  std::vector<T> Qbar(game.data().action_offsets[player].back());
  for_each_state<T>(game, [&](size_t s) {
    const std::span<const T> own_policy = pair.get_distribution(player, step, s);
    const std::span<const T> opponent_policy = pair.get_distribution(opponent, step, s);
    const std::span<T> row = get_state_slice(game, player, s, Qbar);
    const T* const stage_matrix = &Q[game.data().state_action_offsets[s]];
    const size_t own_stride = player == Player::max ? opponent_policy.size() : 1;
    const size_t opponent_stride = player == Player::max ? 1 : row.size();
    const T bonus = pair.compute_entropy_bonus(opponent, step, s);
    for (size_t action = 0; action < row.size(); ++action) {
      row[action] = sum_products(
          opponent_policy.size(), [&](size_t i) -> const T& { return opponent_policy[i]; },
          [&](size_t i) -> const T& {
            return stage_matrix[action * own_stride + i * opponent_stride];
          });
      if (!is_exact_zero(bonus)) row[action] += bonus;
      if (!pair.tau()[player].is_zero() && !is_exact_zero(own_policy[action]))
        row[action] += pair.compute_entropy_term(player, own_policy[action]);
    }
  });
  return Qbar;
}

/// Returns Abar(s, action) = Qbar(s, action) - V(s) for the actions of `player` at `step`.
template <class T>
std::vector<T> compute_action_advantage(PairSolution<T>& pair, Player player, size_t step) {
  std::vector<T> Qbar = average_over_opponent(pair, player, step, compute_q(pair, step));
  return subtract_state_values(pair.game(), pair.game().data().action_offsets[player],
                               std::move(Qbar), pair.get_values(step));
}

/// Returns the results of compute_action_advantage for all steps.
template <class T>
std::vector<T> compute_step_advantages(PairSolution<T>& pair, Player player) {
  std::vector<T> Abar = compute_action_advantage(pair, player, 0);
  for (size_t h = 1; h < pair.game().steps(); ++h)
    Abar.append_range(compute_action_advantage(pair, player, h) | std::views::as_rvalue);
  return Abar;
}

/// Returns the sum of the occupancies of all steps.
template <class T>
std::vector<T> compute_total_occupancy(PairSolution<T>& pair) {
  std::vector<T> total = pair.get_occupancy(0);
  for (size_t h = 1; h < pair.game().steps(); ++h) {
    for (size_t s = 0; s < total.size(); ++s) total[s] += pair.get_occupancy(h)[s];
  }
  return total;
}

/// Returns the visitation distribution d(s) = (1 - gamma) sum_h gamma^h Pr(s_h = s), or its
/// analogue for a horizon or the average.
template <class T>
std::vector<T> compute_visitation(PairSolution<T>& pair) {
  const T factor = T(1) / pair.compute_normaliser();
  const std::vector<T> mu = compute_total_occupancy(pair);
  return compute_entries(mu.size(), [&](size_t s) { return factor * mu[s]; });
}

/// One player's distributions, each of which has its own logits. There is one for each state, and
/// for each step too unless the policy is stationary.
template <class T>
class PolicyRows {
 public:
  PolicyRows(PairSolution<T>& pair, Player player)
      : pair_(pair),
        player_(player),
        occupancy_((pair.is_stationary(player) ? 1 : pair.game().steps()) * pair.game().states()),
        is_visited_(occupancy_.size()) {
    const size_t state_count = pair.game().states();
    for (size_t h = 0; h < pair.game().steps(); ++h) {
      for (size_t s = 0; s < state_count; ++s) {
        if (!pair.is_visited(h, s)) continue;
        const size_t row = (h * state_count + s) % size();
        occupancy_[row] += pair.get_occupancy(h)[s];
        is_visited_[row] = true;
      }
    }
  }

  size_t size() const { return occupancy_.size(); }
  /// Returns the index of the first action of `row` in a table by action.
  size_t get_offset(size_t row) const {
    return pair_.get_action_offset(player_, row / pair_.game().states(),
                                   row % pair_.game().states());
  }
  std::span<const T> get_distribution(size_t row) const {
    return pair_.get_distribution(player_, row / pair_.game().states(),
                                  row % pair_.game().states());
  }
  /// Returns the expected discounted number of times that `row` is used.
  const T& get_occupancy(size_t row) const { return occupancy_[row]; }
  bool is_visited(size_t row) const { return is_visited_[row]; }

  /// Calls visit(row, distribution, offset) in parallel for each visited row.
  template <class Visit>
  void for_each_visited_row(const Visit& visit) const {
    parallel_for(size(), 1 + task_size<T> / 8, [&](size_t row) {
      if (is_visited_[row]) visit(row, get_distribution(row), get_offset(row));
    });
  }

 private:
  const PairSolution<T>& pair_;
  Player player_;
  std::vector<T> occupancy_;
  std::vector<bool> is_visited_;
};

/// Returns sum_h occupancy_h(s) Abar_h(s, action), over the steps that use each row of the policy.
template <class T>
std::vector<T> sum_weighted_advantages(PairSolution<T>& pair, Player player) {
  const Game& game = pair.game();
  pair.solve_values_and_occupancy();
  std::vector<T> sums(pair.policy(player).size());
  for (size_t h = 0; h < game.steps(); ++h) {
    const std::vector<T> Abar = compute_action_advantage(pair, player, h);
    const std::vector<T>& mu = pair.get_occupancy(h);
    for_each_state<T>(game, [&](size_t s) {
      T* sum = &sums[pair.get_action_offset(player, h, s)];
      for (const T& advantage : get_state_slice(game, player, s, Abar)) *sum++ += mu[s] * advantage;
    });
  }
  return sums;
}

/// Returns (start' H)(s) (E[gain(s') | s, action] - gain(s)). The gradient of the average has this
/// second term where an action changes the probability of entering a recurrent class.
template <class T>
std::vector<T> compute_class_selection_term(PairSolution<T>& pair, Player player) {
  const Game& game = pair.game();
  std::vector<T> next_gains = pair.get_dynamics(0).compute_q(pair.get_gain());
  const std::vector<T> r = pair.get_dynamics(0).compute_q(std::vector<T>(game.states()));
  for (size_t i = 0; i < r.size(); ++i) next_gains[i] = next_gains[i] - r[i];
  std::vector<T> terms = average_over_opponent(pair, player, 0, next_gains);
  const std::vector<T> deviation = pair.compute_start_deviation();
  for (size_t s = 0; s < game.states(); ++s) {
    for (T& term : get_state_slice(game, player, s, terms))
      term = deviation[s] * (term - pair.get_gain()[s]);
  }
  return terms;
}

/// Returns the gradient of V(start) in the logits of `player`: for a discount, it is
/// d(s) pi(action | s) Abar(s, action) / (1 - gamma) (Zhao et al. 2021, Eq. 14 and 15).
template <class T>
std::vector<T> compute_logit_gradient(PairSolution<T>& pair, Player player) {
  std::vector<T> weights = sum_weighted_advantages(pair, player);
  if (pair.game().setting().average) {
    const std::vector<T> terms = compute_class_selection_term(pair, player);
    for (size_t i = 0; i < terms.size(); ++i) weights[i] += terms[i];
  }
  const std::vector<T>& pi = pair.policy(player);
  return compute_entries(pi.size(), [&](size_t i) { return pi[i] * weights[i]; });
}

/// Returns Abar for each row of the policy. For a stationary policy with a horizon, it is the mean
/// over the steps under the occupancy, and 0 at a state that is never visited.
template <class T>
std::vector<T> compute_row_advantages(PairSolution<T>& pair, Player player,
                                      const PolicyRows<T>& rows) {
  if (rows.size() == pair.game().steps() * pair.game().states())
    return compute_step_advantages(pair, player);
  std::vector<T> Abar = sum_weighted_advantages(pair, player);
  rows.for_each_visited_row([&](size_t row, std::span<const T> pi, size_t offset) {
    for (T& entry : std::span(Abar).subspan(offset, pi.size()))
      entry = entry / rows.get_occupancy(row);
  });
  return Abar;
}

/// Returns F^+ grad V(start) in the logits: for a discount, (Abar - mean Abar) / (1 - gamma), with
/// the mean over the support. An entry is 0 where the visitation or the probability is 0.
template <class T>
std::vector<T> compute_logit_natural_gradient(PairSolution<T>& pair, Player player) {
  const T normaliser = pair.compute_normaliser();
  const PolicyRows<T> rows(pair, player);
  const std::vector<T> Abar = compute_row_advantages(pair, player, rows);
  std::vector<T> direction(Abar.size());
  rows.for_each_visited_row([&](size_t, std::span<const T> pi, size_t offset) {
    auto support = std::views::iota(offset, offset + pi.size()) |
                   std::views::filter([&](size_t i) { return !is_exact_zero(pi[i - offset]); });
    const auto support_size = static_cast<int>(std::ranges::distance(support));
    if (support_size == 1) return;
    T sum = 0;
    for (const size_t i : support) sum += Abar[i];
    const T mean = sum / support_size;
    for (const size_t i : support) direction[i] = normaliser * (Abar[i] - mean);
  });
  return direction;
}

}  // namespace nashcert::evaluation
