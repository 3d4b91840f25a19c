#include "symptoms.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "certificate/bellman_residual.hpp"
#include "nashcert/support/monitor.hpp"
#include "solver/discounted/newton.hpp"

namespace nashcert {
namespace {

FloatVector add_scaled_vector(FloatVector v, double t, const FloatVector& direction) {
  add_scaled_row(v, t, direction.data());
  return v;
}

double compute_dot_product(const FloatVector& u, const FloatVector& v) {
  return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
}

/// Extrapolates value iteration from `v`. If `step` is a multiple of `previous_step`, all later
/// iterates lie on a line, and the result is whether one is within `threshold` of `target`.
/// Otherwise the result is nullopt.
std::optional<bool> extrapolate_to_target(const FloatVector& v, const FloatVector& step,
                                          const FloatVector& previous_step,
                                          const FloatVector& target, double threshold) {
  const double contraction_rate =
      compute_dot_product(step, previous_step) / compute_dot_product(previous_step, previous_step);
  if (!(float_sup_norm(add_scaled_vector(step, -contraction_rate, previous_step)) <
        threshold / 1000))
    return std::nullopt;
  const double target_offset =
      compute_dot_product(add_scaled_vector(target, -1, v), step) / compute_dot_product(step, step);
  double t = 0;
  for (long iteration = 0;
       iteration < 1'000'000 &&
       std::abs(contraction_rate * (t + 1) - target_offset) < std::abs(t - target_offset);
       ++iteration) {
    t = contraction_rate * (t + 1);
  }
  return sup_distance(add_scaled_vector(v, t, step), target) <= threshold;
}

}  // namespace

bool is_value_iterate(const RequestOperator& T, double gamma, const FloatVector& target,
                      double threshold) {
  const Game& game = T.game();
  const size_t max_sweep_count = std::clamp<size_t>(
      20'000'000 / (game.transition_count() + 30 * game.data().state_action_count()), 200, 20'000);
  const auto is_target_reached = [&](bool in_place) {
    FloatVector v(game.states());
    FloatVector step;
    for (size_t sweep = 0; sweep < max_sweep_count; ++sweep) {
      check_interrupt();
      const FloatVector previous_v = v;
      v = in_place ? T.apply_gauss_seidel(previous_v) : T(previous_v);
      if (sup_distance(v, target) <= threshold) return true;
      const FloatVector previous_step = std::exchange(step, add_scaled_vector(v, -1, previous_v));
      if (float_sup_norm(step) <= threshold * (1 - gamma) / 2) break;
      if (sweep == 0 || game.nonzero_count() <= 2'000) continue;
      if (const auto is_reached = extrapolate_to_target(v, step, previous_step, target, threshold))
        return *is_reached;
    }
    return false;
  };
  return is_target_reached(false) || is_target_reached(true);
}

double compute_one_step_loss(const Game& game, Player player, const FloatVector& policy,
                             const FloatVector& v) {
  const Player opponent = get_opponent(player);
  PerPlayer<FloatVector> policies;
  policies[player] = policy;
  policies[opponent].resize(game.data().action_offsets[opponent].back());
  const auto [min_residual, max_residual] =
      std::ranges::minmax(compute_action_residuals(game, v, policies)[opponent]);
  return player == Player::max ? -min_residual : max_residual;
}

bool has_exploration(const Game& game, Player player, const FloatVector& policy,
                     const FloatVector& v) {
  double max_epsilon = 1;
  for (size_t s = 0; s < game.states(); ++s) {
    const auto p = get_state_slice(game, player, s, policy);
    max_epsilon = std::min(max_epsilon, static_cast<double>(p.size()) * std::ranges::min(p));
  }
  const double loss = compute_one_step_loss(game, player, policy, v);
  return std::ranges::any_of(
      std::array{max_epsilon, 0.001, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.5},
      [&](double epsilon) {
        if (epsilon < 1e-5 || epsilon > std::min(max_epsilon + 1e-6, 0.6)) return false;
        FloatVector greedy_policy = policy;
        for (size_t s = 0; s < game.states(); ++s) {
          const auto p = get_state_slice(game, player, s, greedy_policy);
          for (double& x : p) x = (x - epsilon / static_cast<double>(p.size())) / (1 - epsilon);
        }
        return compute_one_step_loss(game, player, greedy_policy, v) < loss / 1000;
      });
}

bool is_argmax_policy(const Game& game, Player player, const FloatVector& policy,
                      const FloatVector& optimal_policy) {
  for (size_t s = 0; s < game.states(); ++s) {
    const auto p = get_state_slice(game, player, s, policy);
    const auto optimal_row = get_state_slice(game, player, s, optimal_policy);
    const auto action_index = static_cast<size_t>(std::ranges::find(p, 1) - p.begin());
    if (action_index == p.size() ||
        optimal_row[action_index] < std::ranges::max(optimal_row) - 1e-9)
      return false;
  }
  return sup_distance(policy, optimal_policy) > 1e-9;
}

double compute_transposed_residual(const Game& game, const OracleRequest& request,
                                   Quantity quantity, const FloatVector& actual_values) {
  const SccDecomposition single_component = make_single_component(game);
  SparseMatrix<double> P = Scc{game, single_component, 0}.build_float_kernel(
      {flatten_to_floats(request.policies.max), flatten_to_floats(request.policies.min)});
  const double gamma = game.gamma().estimate();
  // The correct equations use P for values and its transpose for a visitation.
  const bool is_value = quantity == Quantity::value;
  if (is_value) P = P.transpose();
  FloatVector image = is_value ? RequestOperator(game, request, 0)(actual_values)
                               : flatten_to_floats({(1 - game.gamma()) * request.get_start(game)});
  for (size_t s = 0; s < image.size(); ++s)
    P.for_each_in_row(s, [&](Index t, double p) { image[s] += gamma * p * actual_values[t]; });
  return sup_distance(image, actual_values);
}

}  // namespace nashcert
