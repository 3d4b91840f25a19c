#include "float_guarantee.hpp"

#include <cmath>

#include "bellman_residual.hpp"
#include "float_q.hpp"
#include "nashcert/game/fixed_policy.hpp"

namespace nashcert {
namespace {

/// Adds `weight` times the transition probabilities of `entry_index` to the last entry of
/// `mdp_data`.
void add_weighted_transitions(const GameData& data, size_t entry_index, double weight,
                              GameData& mdp_data) {
  const size_t first_transition = data.transition_offsets[entry_index];
  const size_t successor_count = data.transition_offsets[entry_index + 1] - first_transition;
  const size_t old_size = mdp_data.next_state.size();
  // All rows of a dense game have the same successors, so only the first row appends them.
  if (data.is_dense && old_size != mdp_data.transition_offsets.back()) {
    add_scaled_row(std::span(mdp_data.float_probability).last(successor_count), weight,
                   &data.float_probability[first_transition]);
    return;
  }
  mdp_data.next_state.resize(old_size + successor_count);
  mdp_data.float_probability.resize(old_size + successor_count);
  for (size_t i = 0; i < successor_count; ++i) {
    mdp_data.next_state[old_size + i] = data.next_state[first_transition + i];
    mdp_data.float_probability[old_size + i] =
        weight * data.float_probability[first_transition + i];
  }
}

}  // namespace

// Each reward and transition probability is the mean under `policy` of those of `game`. The reward
// errors are proportional to the `max_abs_reward` of `game`, so `mdp_data` copies that field.
Game build_float_induced_mdp(const Game& game, Player player, const InputPolicy& policy) {
  const GameData& data = game.data();
  const Player responder = get_opponent(player);
  auto mdp_data = std::make_shared<GameData>();
  mdp_data->state_names.resize(game.states());
  mdp_data->state_action_offsets = mdp_data->action_offsets[responder] =
      data.action_offsets[responder];
  mdp_data->action_offsets[player] = tabulate(game.states() + 1, std::identity());
  mdp_data->action_count_bound[responder] = game.most_actions(responder);
  mdp_data->action_count_bound[player] = 1;
  mdp_data->can_terminate = data.can_terminate;
  mdp_data->is_dense = data.is_dense;
  mdp_data->max_abs_reward = data.max_abs_reward;
  mdp_data->float_rounding_count =
      data.float_rounding_count + policy.rounding_count + game.most_actions(player) + 1;
  const size_t capacity = data.is_dense ? mdp_data->state_action_offsets.back() * game.states()
                                        : data.next_state.size();
  mdp_data->next_state.reserve(capacity);
  mdp_data->float_probability.reserve(capacity);
  for (size_t s = 0; s < game.states(); ++s) {
    const std::span<const double> p = get_state_slice(game, player, s, policy.float_probabilities);
    for (size_t action = 0; action < game.action_count(responder, s); ++action) {
      double reward = 0;
      for (size_t i = 0; i < p.size(); ++i) {
        if (p[i] == 0) continue;
        const size_t entry_index = get_entry_index(game, s, player, i, action);
        reward += p[i] * data.float_reward[entry_index];
        add_weighted_transitions(data, entry_index, p[i], *mdp_data);
      }
      mdp_data->float_reward.push_back(reward);
      mdp_data->max_successor_count =
          std::max(mdp_data->max_successor_count,
                   mdp_data->next_state.size() - mdp_data->transition_offsets.back());
      mdp_data->transition_offsets.push_back(mdp_data->next_state.size());
    }
  }
  return {std::move(mdp_data), {.discount = game.gamma()}};
}

// The optimality operator of `mdp` and the operator of the greedy `response` are gamma-contractions
// that agree at `v`. Both fixed points are therefore within ||T v - v|| / (1 - gamma) of `v`.
std::optional<FloatGuarantee> certify_float_guarantee(const Game& mdp, Player player,
                                                      std::span<const double> v,
                                                      const Real& max_radius) {
  const double rounding_error = bound_action_residual_error(mdp, v);
  if (!std::isfinite(rounding_error)) return std::nullopt;
  const double gamma = mdp.gamma().estimate();
  std::vector<Index> response(v.size());
  const auto residuals = parallel_tabulate(v.size(), get_state_grain_size(mdp), [&](size_t s) {
    thread_local Matrix<double> Q;
    compute_float_q_matrix(mdp, s, gamma, v, Q);
    const double* best_q =
        player == Player::max ? std::ranges::min_element(Q) : std::ranges::max_element(Q);
    response[s] = static_cast<Index>(best_q - Q.begin());
    return std::abs(*best_q - v[s]);
  });
  const Real radius =
      (Real::from_double(std::ranges::max(residuals)) + Real::from_double(rounding_error)) *
      mdp.effective_horizon();
  if (!surely_at_most(radius * ratio(101, 100), max_radius)) return std::nullopt;
  const Real radius_ball = radius.to_ball();
  return FloatGuarantee{
      map_elements(v, [&](double x) { return Real::from_midpoint_radius(x, radius_ball); }),
      std::move(response)};
}

}  // namespace nashcert
