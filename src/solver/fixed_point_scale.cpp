#include "fixed_point_scale.hpp"

#include <algorithm>
#include <cmath>

#include "nashcert/number/parallel.hpp"

namespace nashcert {
namespace {

long to_decimal_digits(double log2_magnitude) {
  return static_cast<long>(std::ceil(std::max(log2_magnitude, 0.0) * std::log10(2.0)));
}

/// Estimates the base-2 logarithm of max(1, the largest |reward|).
double estimate_log2_reward_magnitude(const GameData& data) {
  if (std::isfinite(data.max_abs_reward)) return std::log2(std::max(data.max_abs_reward, 1.0));
  long max_reward_bits = 0;
  for (const Fraction& r : data.exact().reward) {
    max_reward_bits =
        std::max(max_reward_bits, r.numerator.bit_count() - r.denominator.bit_count() + 1);
  }
  return static_cast<double>(max_reward_bits);
}

double estimate_log2_payoff_magnitude(const Game& game) {
  double log2_magnitude = estimate_log2_reward_magnitude(game.data());
  for (const auto& step_data : game.setting().later_step_data)
    log2_magnitude = std::max(log2_magnitude, estimate_log2_reward_magnitude(*step_data));
  for (const auto& [s, value] : game.data().terminal_values)
    log2_magnitude = std::max(log2_magnitude, value.estimate_log2());
  return log2_magnitude;
}

template <class GetValue, class GetWeight>
Candidate build_candidate(const Game& game, const FixedPointScale& scale, const GetValue& get_value,
                          const GetWeight& get_weight) {
  Candidate candidate{
      scale.value_scale, scale.policy_scale, parallel_tabulate(game.states(), 4096, get_value), {}};
  for (const Player player : both_players) {
    std::vector<Integer>& weights = candidate.weights[player];
    weights.resize(game.data().action_offsets[player].back());
    parallel_for(game.states(), 1024, [&](size_t s) {
      size_t k = game.data().action_offsets[player][s];
      const std::span<Integer> state_weights = get_state_slice(game, player, s, weights);
      for (Integer& entry : state_weights) entry = get_weight(player, k++);
      correct_rounded_sum(state_weights, scale.policy_scale);
    });
  }
  return candidate;
}

}  // namespace

void correct_rounded_sum(std::span<Integer> weights, const Integer& scale) {
  Integer remainder = scale;
  for (const Integer& weight : weights) remainder -= weight;
  *std::ranges::max_element(weights) += remainder;
}

FixedPointScale::FixedPointScale(const Game& game, int digits) {
  // The error of one step accumulates over at most this many steps.
  const Real step_count = game.is_discounted() ? game.effective_horizon() : Real(game.steps() + 1);
  const double log2_step_count = step_count.estimate_log2();
  const auto max_action_count =
      std::max(game.most_actions(Player::max), game.most_actions(Player::min));
  const long value_digits = digits + to_decimal_digits(log2_step_count) + 2;
  value_scale = Integer::power_of_ten(value_digits);
  policy_scale = Integer::power_of_ten(
      value_digits + to_decimal_digits(log2_step_count + estimate_log2_payoff_magnitude(game) +
                                       std::log2(static_cast<double>(max_action_count))));
  // The tolerance is 10^-digits / (5 step_count). That is at least 20 units of 1 / value_scale,
  // which leaves a margin for rounding errors.
  tolerance = (1 / (5 * step_count)).floor_scaled(Integer::power_of_ten(value_digits - digits));
}

Candidate to_candidate(const Game& game, const FloatIterate& iterate,
                       const FixedPointScale& scale) {
  const auto make_converter = [](const Integer& denominator) {
    const long denominator_bits = denominator.bit_count();
    return [denominator_bits, mantissa = denominator.to_double(-denominator_bits),
            float_denominator = denominator.to_double()](double x) {
      const double product = x * float_denominator;
      return std::abs(product) < 0x1p60
                 ? Integer(static_cast<long>(product))
                 : Integer::from_scaled_double(x * mantissa, denominator_bits);
    };
  };
  const auto convert_value = make_converter(scale.value_scale);
  const auto convert_weight = make_converter(scale.policy_scale);
  return build_candidate(
      game, scale, [&](size_t s) { return convert_value(iterate.v[s]); },
      [&](Player player, size_t k) { return convert_weight(iterate.probabilities[player][k]); });
}

Candidate to_candidate(const Game& game, const Vector& v, const PerPlayer<Vector>& probabilities,
                       const FixedPointScale& scale) {
  return build_candidate(
      game, scale, [&](size_t s) { return v[s].floor_scaled(scale.value_scale); },
      [&](Player player, size_t k) {
        return probabilities[player][k].floor_scaled(scale.policy_scale);
      });
}

Candidate to_candidate(const Game& game, const Candidate& source, const FixedPointScale& scale) {
  return build_candidate(
      game, scale,
      [&](size_t s) { return floor_quotient(source.v[s] * scale.value_scale, source.value_scale); },
      [&](Player player, size_t k) {
        return floor_quotient(source.weights[player][k] * scale.policy_scale, source.policy_scale);
      });
}

}  // namespace nashcert
