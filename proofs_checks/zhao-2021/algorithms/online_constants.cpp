#include "nashcert/zhao/online_constants.hpp"

#include <algorithm>

namespace nashcert {

OnlineConstants::OnlineConstants(const Parameters& parameters, Real smoothness,
                                 const Real& squared_score_bound, Real effective_horizon,
                                 PerPlayer<size_t> action_counts)
    : L(std::move(effective_horizon)),
      W(parameters.radius),
      beta(std::move(smoothness)),
      B(sqrt(squared_score_bound)),
      G(2 * B * (B * W + 2 * L)) {
  const auto compute_step_size = [&](size_t n, size_t T) {
    return W.is_zero() ? 0 : sqrt(2 * log(n) / (beta * square(W) * T));
  };
  eta = parameters.eta.value_or(compute_step_size(action_counts.min, parameters.steps));
  greedy_eta =
      compute_step_size(std::max(action_counts.max, action_counts.min), parameters.greedy_steps);
}

OnlineConstants::OnlineConstants(const Game& game, const PerPlayer<Features>& features,
                                 const Parameters& parameters)
    : OnlineConstants(parameters, max(features.max.smoothness(), features.min.smoothness()),
                      max(features.max.squared_score_bound(), features.min.squared_score_bound()),
                      game.effective_horizon(),
                      {game.most_actions(Player::max), game.most_actions(Player::min)}) {}

Real OnlineConstants::sgd_step(std::uint64_t sample_count) const {
  return W / (G * sqrt(sample_count));
}

Real OnlineConstants::statistical_error(const Samples& samples) const {
  return samples ? (1 + ratio(1, 2 * *samples)) * G * W / sqrt(*samples) : 0;
}

Real OnlineConstants::compute_optimisation_error(size_t action_count,
                                                 const Real& step_count) const {
  return sqrt(2 * beta * square(W) * log(action_count) / step_count);
}

}  // namespace nashcert
