#include "score_map.hpp"

#include <algorithm>

namespace nashcert {

ScoreMap::ScoreMap(const PairEvaluation& evaluation, Player player,
                   const std::optional<Jacobian>& jacobian)
    : pi_(evaluation.policies()[player].float_probabilities),
      J_(jacobian ? &jacobian->entries : nullptr) {
  const Game& game = evaluation.game();
  for (size_t row = 0; row < game.steps() * game.states(); ++row)
    offsets_.push_back(offsets_.back() + game.action_count(player, row % game.states()));
  policy_row_count_ = pi_.size() == offsets_.back() ? row_count() : game.states();
}

FloatVector ScoreMap::average_actions(const FloatVector& q) const {
  return tabulate(row_count(), [&](size_t row) {
    double mean = 0;
    for (const size_t i : get_action_indices(row)) mean += get_probability(i) * q[i];
    return mean;
  });
}

FloatVector ScoreMap::to_parameters(const FloatVector& logit_gradient) const {
  if (J_ == nullptr) return logit_gradient;
  FloatVector gradient(J_->column_count);
  for (size_t i = 0; i < pi_.size(); ++i)
    J_->for_each_in_row(i, [&](Index k, double x) { gradient[k] += x * logit_gradient[i]; });
  return gradient;
}

FloatVector ScoreMap::sum_scores(const FloatVector& weighted_q) const {
  const FloatVector means = average_actions(weighted_q);
  FloatVector logit_gradient(pi_.size());
  for (size_t row = 0; row < row_count(); ++row) {
    for (const size_t i : get_action_indices(row))
      logit_gradient[i % pi_.size()] += get_probability(i) * (weighted_q[i] - means[row]);
  }
  return to_parameters(logit_gradient);
}

// |psi(s, a)| is at most the range of J(s, .), in which an entry that is not stored is 0.
FloatVector ScoreMap::bound_scores() const {
  FloatVector bounds(J_ == nullptr ? pi_.size() : J_->column_count, J_ == nullptr ? 1 : 0);
  if (J_ == nullptr) return bounds;
  struct Range {
    double low = 0;
    double high = 0;
    size_t entry_count = 0;
  };
  std::vector<Range> ranges(bounds.size());
  for (size_t row = 0; row < policy_row_count_; ++row) {
    const auto actions = get_action_indices(row);
    for (const size_t i : actions) {
      J_->for_each_in_row(i, [&](Index k, double x) {
        const auto [low, high, count] = ranges[k];
        ranges[k] =
            count == 0 ? Range{x, x, 1} : Range{std::min(low, x), std::max(high, x), count + 1};
      });
    }
    for (const size_t i : actions) {
      J_->for_each_in_row(i, [&](Index k, double) {
        const auto [low, high, count] = std::exchange(ranges[k], {});
        const double range =
            count < actions.size() ? std::max(high, 0.0) - std::min(low, 0.0) : high - low;
        bounds[k] = std::max(bounds[k], range);
      });
    }
  }
  return bounds;
}

double ScoreMap::bound_score(const FloatVector& direction) const {
  const auto compute_logit_change = [&](size_t i) {
    if (J_ == nullptr) return direction[i];
    double change = 0;
    J_->for_each_in_row(i, [&](Index k, double x) { change += x * direction[k]; });
    return change;
  };
  double bound = 0;
  for (size_t row = 0; row < policy_row_count_; ++row) {
    const auto [low, high] =
        std::ranges::minmax(get_action_indices(row) | std::views::transform(compute_logit_change));
    bound = std::max(bound, high - low);
  }
  return bound;
}

}  // namespace nashcert
