#include "rollout_model.hpp"

#include <algorithm>

#include "nashcert/game/fixed_policy.hpp"

namespace nashcert {

RolloutModel::RolloutModel(const PairEvaluation& evaluation, Player player, const ScoreMap& scores)
    : scores_(scores),
      sweep_limit_(std::min(compute_step_limit(evaluation.game()), 10'000UZ)),
      successors_{scores.row_count()} {
  const Game& game = evaluation.game();
  const Player opponent = get_opponent(player);
  const FloatVector& opponent_policy = evaluation.policies()[opponent].float_probabilities;
  const std::vector<size_t>& offsets = game.data().action_offsets[opponent];
  const FloatVector terminal_values = flatten_to_floats({game.gamma() * game.terminal_values()});
  for (size_t h = 0; h < game.steps(); ++h) {
    const GameData& data =
        h > 0 && game.is_time_dependent() ? *game.setting().later_step_data[h - 1] : game.data();
    const size_t first_next_row = game.setting().horizon ? (h + 1) * game.states() : 0;
    const auto add_entry = [&](size_t entry, double weight) {
      rewards_.back() += weight * data.float_reward[entry];
      for (const size_t i : data.transition_indices(entry)) {
        const double p = weight * data.float_probability[i];
        if (first_next_row == scores.row_count()) {
          rewards_.back() += p * terminal_values[data.next_state[i]];
        } else {
          successors_.column_indices.push_back(
              static_cast<Index>(first_next_row + data.next_state[i]));
          successors_.values.push_back(p);
        }
      }
    };
    for (size_t s = 0; s < game.states(); ++s) {
      const size_t offset = (h * offsets.back() + offsets[s]) % opponent_policy.size();
      for (size_t a = 0; a < game.action_count(player, s); ++a, successors_.end_row()) {
        rewards_.push_back(0);
        for (size_t b = 0; b < game.action_count(opponent, s); ++b)
          add_entry(get_entry_index(game, s, player, a, b), opponent_policy[offset + b]);
      }
    }
  }
}

size_t RolloutModel::compute_step_limit(const Game& game) {
  return 30'000'000 / game.nonzero_count();
}

double RolloutModel::expect_next(size_t action_index, const FloatVector& v) const {
  double sum = 0;
  successors_.for_each_in_row(action_index, [&](Index row, double p) { sum += p * v[row]; });
  return sum;
}

FloatVector RolloutModel::expect_next(const FloatVector& v) const {
  return tabulate(rewards_.size(), [&](size_t i) { return expect_next(i, v); });
}

FloatVector RolloutModel::sum_series(const FloatVector& b, double decay) const {
  FloatVector z = b;
  for (size_t sweep = 0; sweep < sweep_limit_; ++sweep) {
    const FloatVector previous = z;
    for (size_t row = z.size(); row-- > 0;) {
      double next = 0;
      for (const size_t i : scores_.get_action_indices(row))
        next += scores_.get_probability(i) * expect_next(i, z);
      z[row] = b[row] + decay * next;
    }
    if (sup_distance(z, previous) <= 1e-8 * float_sup_norm(z)) break;
  }
  return z;
}

void RolloutModel::propagate_distribution(const FloatVector& source, double factor,
                                          FloatVector& target) const {
  for (size_t row = 0; row < source.size(); ++row) {
    for (const size_t i : scores_.get_action_indices(row)) {
      const double weight = factor * source[row] * scores_.get_probability(i);
      successors_.for_each_in_row(i, [&](Index next, double p) { target[next] += weight * p; });
    }
  }
}

void RolloutModel::add_weighted_values(double factor, const FloatVector& d, const FloatVector& q,
                                       FloatVector& sums) const {
  for (size_t row = 0; row < d.size(); ++row) {
    for (const size_t i : scores_.get_action_indices(row)) sums[i] += factor * d[row] * q[i];
  }
}

FloatVector RolloutModel::compute_expectation(const FloatVector& d, const FloatVector& q) const {
  FloatVector sums(q.size());
  add_weighted_values(1, d, q, sums);
  return scores_.sum_scores(sums);
}

}  // namespace nashcert
