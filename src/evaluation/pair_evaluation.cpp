#include "nashcert/evaluation/pair_evaluation.hpp"

#include <fmt/format.h>

#include "cascade.hpp"
#include "estimator_formulas.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/number/format.hpp"

namespace nashcert {
namespace {

using evaluation::PairSolution;
using evaluation::Sensitivity;

/// Throws InputError unless `size` is `step_size`, or `step_size` for each step of `game`.
void require_step_table_size(const Game& game, std::string_view name, size_t size,
                             size_t step_size) {
  if (size == step_size || size == step_size * game.steps()) return;
  throw InputError(fmt::format(
      "{} has {} entries; expected {}{}", name, size, step_size,
      game.steps() > 1 ? fmt::format(", or {} for all steps", step_size * game.steps()) : ""));
}

void require_policy_size(const Game& game, Player player, std::string_view name,
                         const InputPolicy& policy) {
  require_step_table_size(game, name, policy.float_probabilities.size(),
                          game.data().action_offsets[player].back());
}

void require_unit_interval(std::string_view name, const Real& x) {
  if (!surely_at_most(0, x) || !surely_at_most(x, 1))
    throw InputError(
        fmt::format("{} is {}; expected a number in [0, 1]", name, format_certified_digits(x)));
}

void require_objective(const Game& game, bool is_supported, std::string_view quantity,
                       std::string_view expected_objective) {
  if (is_supported) return;
  throw NotApplicable(fmt::format("{} is undefined for {}; expected {}", quantity,
                                  describe_objective(game), expected_objective));
}

}  // namespace

PairEvaluation::PairEvaluation(Game game, PerPlayer<InputPolicy> policies, PairOptions options) {
  compute_initial_precision(options.digits);  // Rejects an invalid number of digits.
  for (const Player player : both_players)
    require_policy_size(game, player, fmt::format("{}_policy", to_name(player)), policies[player]);
  if (!options.start.empty()) require_state_distribution("start", options.start, game.states());
  if (is_regularised(TemperatureOptions{{}, options.tau.min, options.tau.max}.to_temperatures()))
    require_regularisable_objective(game);
  if (game.steps() > limits::step_entries / game.states()) {
    throw LimitError(fmt::format("the horizon {} times the {} states is above the limit of {}",
                                 game.steps(), game.states(), limits::step_entries));
  }
  cascade_ = std::make_shared<evaluation::Cascade>(std::move(game), std::move(policies),
                                                   std::move(options));
}

const Game& PairEvaluation::game() const { return cascade_->game(); }

const PerPlayer<InputPolicy>& PairEvaluation::policies() const { return cascade_->policies(); }

LazyArray PairEvaluation::value() const {
  return cascade_->make_array({Sensitivity::value, [](auto& pair) {
                                 return pair.game().setting().average ? pair.get_gain()
                                                                      : pair.get_values(0);
                               }});
}

LazyArray PairEvaluation::step_values() const {
  require_objective(game(), game().objective() == Objective::finite, "step_values", "a horizon");
  return cascade_->make_array({Sensitivity::value, [](auto& pair) {
                                 auto values = pair.get_values(0);
                                 for (size_t h = 1; h < pair.game().steps(); ++h)
                                   values.append_range(pair.get_values(h));
                                 return values;
                               }});
}

LazyArray PairEvaluation::differential_value() const {
  require_objective(game(), game().setting().average, "differential_value", "the average");
  return cascade_->make_array({Sensitivity::value, [](auto& pair) { return pair.get_values(0); }});
}

LazyArray PairEvaluation::q() const {
  return cascade_->make_array({Sensitivity::value, [](auto& pair) { return compute_q(pair, 0); }});
}

LazyArray PairEvaluation::advantage() const {
  return cascade_->make_array(
      {Sensitivity::difference, [](auto& pair) { return compute_joint_advantage(pair); }});
}

LazyArray PairEvaluation::occupancy() const {
  return cascade_->make_array(
      {Sensitivity::difference, [](auto& pair) { return compute_total_occupancy(pair); }});
}

LazyArray PairEvaluation::visitation() const {
  return cascade_->make_array(
      {Sensitivity::difference, [](auto& pair) { return compute_visitation(pair); }});
}

LazyArray PairEvaluation::gradient(Player player) const {
  return cascade_->make_array({Sensitivity::difference, [player](auto& pair) {
                                 return compute_logit_gradient(pair, player);
                               }});
}

LazyArray PairEvaluation::natural_gradient(Player player) const {
  return cascade_->make_array({Sensitivity::difference, [player](auto& pair) {
                                 return compute_logit_natural_gradient(pair, player);
                               }});
}

LazyArray PairEvaluation::compute_gae(Player player, const Real& lambda, Vector critic) const {
  require_unit_interval("gae_lambda", lambda);
  if (critic.empty()) {
    return cascade_->make_array({Sensitivity::difference, [player](auto& pair) {
                                   return compute_step_advantages(pair, player);
                                 }});
  }
  require_objective(game(), game().is_discounted() || game().setting().horizon, "GAE with a critic",
                    "a discount below 1 or a horizon");
  require_step_table_size(game(), "critic", critic.size(), game().states());
  return cascade_->make_array(
      {Sensitivity::difference, [player, lambda, critic = std::move(critic)](auto& pair) {
         return evaluation::compute_gae(pair, player, lambda, critic);
       }});
}

Real PairEvaluation::compute_surrogate(Player player, const InputPolicy& new_policy,
                                       const std::optional<Real>& clip) const {
  require_policy_size(game(), player, "new_policy", new_policy);
  if (clip && !surely_at_most(0, *clip))
    throw InputError(
        fmt::format("clip is {}; expected a non-negative number", format_certified_digits(*clip)));
  const auto compute = [&]<class T>(PairSolution<T>& pair) {
    return std::vector<T>{evaluation::compute_surrogate(
        pair, player, evaluation::enclose_policy<T>(new_policy), clip)};
  };
  return cascade_->make_array({Sensitivity::sum, compute}).to_enclosures()[0];
}

Real PairEvaluation::compute_kl(Player player, const InputPolicy& new_policy) const {
  require_policy_size(game(), player, "new_policy", new_policy);
  const auto compute = [&]<class T>(PairSolution<T>& pair) {
    return std::vector<T>{compute_mean_kl(pair, player, evaluation::enclose_policy<T>(new_policy))};
  };
  return cascade_->make_array({Sensitivity::sum, compute}).to_enclosures()[0];
}

LazyArray PairEvaluation::compute_td_fixed_point(const Matrix<Real>& features, const Real& lambda,
                                                 Vector state_weights) const {
  require_objective(game(), game().is_discounted(), "the TD fixed point",
                    "a discount below 1 and no horizon");
  require_unit_interval("td_lambda", lambda);
  if (features.row_count() != game().states() || features.column_count() == 0) {
    throw InputError(fmt::format(
        "features is {} x {}; expected {} rows, one for each state, and at least one column",
        features.row_count(), features.column_count(), game().states()));
  }
  if (features.column_count() > limits::inverted_parameters) {
    throw LimitError(fmt::format("features has {} columns; the limit is {}",
                                 features.column_count(), limits::inverted_parameters));
  }
  if (!state_weights.empty())
    require_state_distribution("state_weights", state_weights, game().states());
  return cascade_->make_array(
      {Sensitivity::sum,
       [lambda, columns = features.transpose(), weights = std::move(state_weights)](auto& pair) {
         return evaluation::compute_td_fixed_point(pair, columns, lambda, weights);
       },
       "features: the TD system is not proved to be invertible, so its fixed point may not be "
       "unique; expected columns that are linearly independent on the states of positive weight"});
}

}  // namespace nashcert
