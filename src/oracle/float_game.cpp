#include "float_game.hpp"

#include <algorithm>
#include <cmath>

#include "certificate/float_q.hpp"
#include "nashcert/equilibrium/regularised.hpp"
#include "nashcert/game/builder.hpp"

namespace nashcert {

void FloatEntry::load_from_game(const Game& game, size_t state_action_index) {
  const GameData& data = game.data();
  reward = data.float_reward[state_action_index];
  const std::span<const Index> next_states = game.next_states(state_action_index);
  const double* const first_probability =
      data.float_probability.data() + data.transition_offsets[state_action_index];
  successors.assign(next_states.begin(), next_states.end());
  probabilities.assign(first_probability, first_probability + next_states.size());
  termination_probability = 0;
  if (data.can_terminate)
    termination_probability = data.is_from_floats
                                  ? data.input_termination[state_action_index]
                                  : game.termination_probability(state_action_index).estimate();
}

void FloatEntry::add_transition(Index state, double probability) {
  const auto index = static_cast<size_t>(std::ranges::find(successors, state) - successors.begin());
  if (index == successors.size()) successors.push_back(state);
  probabilities.resize(successors.size());
  probabilities[index] += probability;
}

std::optional<Game> rebuild_game(
    const Game& game, bool is_padded, const Real& terminal_factor,
    const std::function<void(size_t, size_t, size_t, FloatEntry&)>& fill_entry) {
  GameBuilder builder;
  const Vector terminal_values = game.terminal_values();
  FloatEntry entry;
  for (size_t s = 0; s < game.states(); ++s) {
    const size_t row_count = is_padded ? game.most_actions(Player::max) : game.row_count(s);
    const size_t column_count = is_padded ? game.most_actions(Player::min) : game.column_count(s);
    builder.add_state(game.state_name(s), row_count, column_count);
    builder.set_terminal_value(terminal_factor * terminal_values[s]);
    for (size_t i = 0; i < row_count * column_count; ++i) {
      entry.successors.clear();
      entry.probabilities.clear();
      entry.reward = entry.termination_probability = 0;
      fill_entry(s, i / column_count, i % column_count, entry);
      if (!builder.try_add_float_entry(entry.reward, entry.successors, entry.probabilities,
                                       entry.termination_probability))
        return std::nullopt;
    }
    if (s == 0) builder.reserve(game.data().state_action_count(), game.transition_count());
  }
  return std::move(builder).build_game(game.setting());
}

FloatVector flatten_to_floats(const Table& table) {
  FloatVector entries;
  for (const Vector& row : table)
    std::ranges::transform(row, std::back_inserter(entries), &Real::estimate);
  return entries;
}

double sup_distance(const FloatVector& u, const FloatVector& v) {
  double max_distance = 0;
  for (size_t i = 0; i < std::min(u.size(), v.size()); ++i) {
    if (std::isnan(u[i] - v[i])) return std::numeric_limits<double>::infinity();
    max_distance = std::max(max_distance, std::abs(u[i] - v[i]));
  }
  return max_distance;
}

double float_sup_norm(const FloatVector& u) { return sup_distance(u, FloatVector(u.size())); }

RequestOperator::RequestOperator(Game game, const OracleRequest& request, double gamma,
                                 bool uses_pure_strategies)
    : game_(std::move(game)),
      update_mode_(request.task == Task::best_response  ? PolicyUpdateMode::min_only
                   : is_optimisation_task(request.task) ? PolicyUpdateMode::both
                                                        : PolicyUpdateMode::none),
      tau_(request.get_temperatures()),
      gamma_(gamma),
      uses_pure_strategies_(uses_pure_strategies) {
  for (const Player player : both_players) {
    policies_[player] = flatten_to_floats(request.policies[player]);
    policies_[player].resize(game_.data().action_offsets[player].back());
  }
}

bool RequestOperator::has_finite_q_values(const FloatVector& v) const {
  // With gamma <= 1, a Gauss-Seidel sweep accumulates at most one reward for each state.
  return std::isfinite(static_cast<double>(v.size()) * game_.data().max_abs_reward +
                       std::abs(gamma_) * float_sup_norm(v));
}

double RequestOperator::apply_at_state(size_t s, const FloatVector& v,
                                       PerPlayer<FloatVector>& policies) const {
  if (update_mode_ != PolicyUpdateMode::both || !(uses_pure_strategies_ || is_regularised(tau_)))
    return solve_float_stage_game(game_, s, gamma_, v, 0, update_mode_, policies);
  Matrix<double> Q;
  compute_float_q_matrix(game_, s, gamma_, v, Q);
  if (uses_pure_strategies_) {
    return std::ranges::max(
        tabulate(Q.row_count(), [&](size_t a) { return std::ranges::min(Q.row(a)); }));
  }
  const Matrix<Real> A(Q.row_count(), Q.column_count(),
                       [&](size_t a, size_t b) { return Real::from_double(Q(a, b)); });
  return saddle_value(A, tau_).estimate();
}

FloatVector RequestOperator::operator()(const FloatVector& v) const {
  if (!has_finite_q_values(v)) return map_elements(v, [](double) { return std::nan(""); });
  PerPlayer<FloatVector> policies = policies_;
  return parallel_tabulate(v.size(), get_state_grain_size(game_),
                           [&](size_t s) { return apply_at_state(s, v, policies); });
}

FloatVector RequestOperator::apply_gauss_seidel(FloatVector v) const {
  if (!has_finite_q_values(v)) return map_elements(v, [](double) { return std::nan(""); });
  PerPlayer<FloatVector> policies = policies_;
  for (size_t s = 0; s < v.size(); ++s) v[s] = apply_at_state(s, v, policies);
  return v;
}

FloatVector RequestOperator::compute_q_values(const FloatVector& v) const {
  FloatVector q_values;
  Matrix<double> Q;
  for (size_t s = 0; s < game_.states(); ++s) {
    compute_float_q_matrix(game_, s, gamma_, v, Q);
    q_values.insert(q_values.end(), Q.begin(), Q.end());
  }
  return q_values;
}

}  // namespace nashcert
