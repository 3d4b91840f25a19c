#include "nashcert/zhao/simulator.hpp"

#include <algorithm>
#include <numeric>

namespace nashcert {

GameSimulator::GameSimulator(const Game& game)
    : game_(game),
      features_{{game, Player::max}, {game, Player::min}},
      cumulative_sigma_(map_elements(game.sigma(), [](const Real& p) { return p.estimate(); })) {
  std::partial_sum(cumulative_sigma_.begin(), cumulative_sigma_.end(), cumulative_sigma_.begin());
}

Simulator::Description GameSimulator::get_description() const {
  return {game_.gamma(),
          {game_.most_actions(Player::max), game_.most_actions(Player::min)},
          {features_.max.dimension(), features_.min.dimension()},
          max(features_.max.smoothness(), features_.min.smoothness()),
          max(features_.max.squared_score_bound(), features_.min.squared_score_bound())};
}

size_t GameSimulator::sample_initial_state(Random& random) {
  const auto position = std::upper_bound(cumulative_sigma_.begin(), cumulative_sigma_.end() - 1,
                                         random.draw_uniform());
  return static_cast<size_t>(position - cumulative_sigma_.begin());
}

Simulator::Transition GameSimulator::sample_transition(size_t s, size_t a, size_t b,
                                                       Random& random) {
  const GameData& data = game_.data();
  const size_t state_action_index = game_.state_action_index(s, a, b);
  size_t i = data.transition_offsets[state_action_index];
  const size_t last_index = data.transition_offsets[state_action_index + 1] - 1;
  if (i < last_index)
    i += random.draw_categorical(std::span(data.float_probability).subspan(i, last_index - i));
  return {data.float_reward[state_action_index], data.next_state[i]};
}

LocalFeatures<double> GameSimulator::get_features(Player player, size_t s) {
  const auto& [coordinates, phi] = features_[player].at(s);
  return {coordinates, {phi.row_count(), phi.column_count(), [&](size_t a, size_t i) {
                          return phi(a, i).estimate();
                        }}};
}

}  // namespace nashcert
