#include "policy_guarantee.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "nashcert/game/fixed_policy.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/population/values.hpp"

namespace nashcert {
namespace {

/// Returns Q(`left_index`) - Q(`right_index`) for the values `v`. The transition probabilities are
/// subtracted first, so their common part cancels exactly even if `v` is enclosed.
Real compute_q_difference(const Game& game, size_t left_index, size_t right_index,
                          const Vector& v) {
  std::map<Index, Real> probability_difference;
  game.for_each_successor(left_index,
                          [&](Index t, const Real& p) { probability_difference[t] += p; });
  game.for_each_successor(right_index,
                          [&](Index t, const Real& p) { probability_difference[t] -= p; });
  Real value_difference;
  for (const auto& [t, p] : probability_difference) value_difference += p * v[t];
  return game.reward(left_index) - game.reward(right_index) + game.gamma() * value_difference;
}

}  // namespace

bool improve_policy(const Mdp& mdp, const Vector& v, const Real& margin, Policy& policy) {
  const Table Q = mean_q_values(mdp, v);
  bool has_changed = false;
  for (size_t s = 0; s < mdp.state_count(); ++s) {
    const size_t best_action = mdp.player == Player::min ? argmin(Q[s]) : argmax(Q[s]);
    const size_t current_action = argmax(policy[s]);
    if (best_action != current_action &&
        surely_less(margin, abs(Q[s][best_action] - Q[s][current_action]).midpoint())) {
      std::swap(policy[s][best_action], policy[s][current_action]);
      has_changed = true;
    }
  }
  return has_changed;
}

Vector certify_exact_optimal_value(const Mdp& mdp, Policy& policy) {
  for (;;) {
    Vector v = policy_value(mdp, policy, Exactness::insisted);
    if (!improve_policy(mdp, v, 0, policy)) return v;
  }
}

Vector enclose_optimal_value(const Mdp& mdp, const Vector& v, const Real& tau) {
  return enclose_fixed_point(v, compute_soft_optima(mdp.player, mean_q_values(mdp, v), tau),
                             mdp.gamma);
}

bool certify_greedy_response(const Game& game, Player responder, const Policy& fixed_policy,
                             const Vector& value, Policy& response) {
  for (size_t s = 0; s < game.states(); ++s) {
    // The responder's expected loss from playing `action` instead of `reference_action`.
    const auto compute_loss = [&](size_t action, size_t reference_action) {
      if (responder == Player::max) std::swap(action, reference_action);
      return dot(fixed_policy[s], tabulate(fixed_policy[s].size(), [&](size_t i) {
                   return compute_q_difference(
                       game, get_entry_index(game, s, responder, action, i),
                       get_entry_index(game, s, responder, reference_action, i), value);
                 }));
    };
    const size_t action_count = game.action_count(responder, s);
    size_t best_action = argmax(response[s]);
    for (size_t b = 0; b < action_count; ++b) {
      if (surely_less(compute_loss(b, best_action), 0)) best_action = b;
    }
    for (size_t b = 0; b < action_count; ++b) {
      if (!surely_at_most(0, compute_loss(b, best_action))) return false;
    }
    response[s] = make_unit_vector(action_count, best_action);
  }
  return true;
}

// If two policies differ by d in the l1 norm, their expected Q-values at one step differ by at most
// d max |Q|. These errors accumulate over the steps.
RoundedPolicy round_input_policy(const Game& game, const InputPolicy& input_policy, int digits) {
  if (Policy policy = input_policy.to_policy(); std::ranges::all_of(policy, are_all_exact))
    return {std::move(policy), 0};
  if (!game.is_discounted() && !game.setting().horizon) {
    throw InputError(fmt::format(
        "logits need a discount or a horizon; got the objective {}, expected discounted "
        "or finite. Pass the policy as probabilities instead",
        to_name(game.objective())));
  }
  const Real effective_step_count =
      game.is_discounted() ? game.effective_horizon() : Real(game.steps());
  Real max_abs_reward = sup_norm(game.terminal_values());
  for (size_t h = 0; h < (game.is_time_dependent() ? game.steps() : 1); ++h) {
    for (const Fraction& r : game.at_step(h).data().exact().reward)
      max_abs_reward = max(max_abs_reward, abs(Real(r)));
  }
  const Real lipschitz_constant =
      effective_step_count * (effective_step_count + 1) * max_abs_reward;
  const int decimal_places = digits + estimate_integer_digits(lipschitz_constant) + 8;
  const PrecisionScope scope(compute_initial_precision(decimal_places));
  const Policy enclosure = input_policy.to_policy();
  Policy policy = map_elements(
      enclosure, [&](const Vector& p) { return decimal_distribution(p, decimal_places); });
  const Real distance =
      max_of(tabulate(policy.size(), [&](size_t s) { return l1_norm(policy[s] - enclosure[s]); }));
  return {std::move(policy), (lipschitz_constant * distance).upper()};
}

}  // namespace nashcert
