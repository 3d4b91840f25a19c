#include "limit_policies.hpp"

#include <algorithm>

#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {
namespace {

/// Returns `weights` / `scale` with the weights up to `weight_threshold` set to zero and their sum
/// added to the largest weight. If the simplest rationals within 10^(-2 discount_exponent / 3) of
/// these probabilities sum to 1 and have denominators of at most 10^(discount_exponent / 5), it
/// returns those instead.
std::vector<Fraction> prune_distribution(std::span<const Integer> weights, const Integer& scale,
                                         const Integer& weight_threshold, int discount_exponent) {
  std::vector<Fraction> pruned_distribution = map_elements(weights, [&](const Integer& w) {
    return w > weight_threshold ? Fraction{w, scale} : Fraction();
  });
  Integer remainder = scale;
  for (const Fraction& p : pruned_distribution) remainder -= p.numerator;
  std::ranges::max_element(pruned_distribution, {}, &Fraction::numerator)->numerator += remainder;
  const Real radius = negative_power_of_ten(2 * discount_exponent / 3);
  const Vector simplified_distribution = map_elements(pruned_distribution, [&](const Fraction& p) {
    const bool is_zero_or_one = p.numerator.is_zero() || p.numerator == scale;
    return is_zero_or_one ? Real(p) : find_simplest_rational(Real(p) - radius, Real(p) + radius);
  });
  const Integer max_denominator = Integer::power_of_ten(discount_exponent / 5);
  const bool has_small_denominators =
      surely_equal(sum(simplified_distribution), 1) &&
      std::ranges::all_of(simplified_distribution, [&](const Real& p) {
        return p.to_fraction().denominator <= max_denominator;
      });
  return has_small_denominators
             ? map_elements(simplified_distribution, std::mem_fn(&Real::to_fraction))
             : pruned_distribution;
}

}  // namespace

std::vector<std::vector<Fraction>> propose_limit_policies(const Game& game, Player player,
                                                          const Candidate& candidate,
                                                          const PrecisionSchedule& schedule) {
  const std::vector<Integer>& weights = candidate.weights[player];
  const std::vector<Fraction> unpruned_policy =
      map_elements(weights, [&](const Integer& w) { return Fraction{w, candidate.policy_scale}; });
  if (candidate.policy_scale == 1) return {unpruned_policy};
  const Real probability_threshold =
      negative_power_of_ten(std::min(schedule.discount_exponent / 3, schedule.digits + 3));
  const Integer weight_threshold = probability_threshold.floor_scaled(candidate.policy_scale);
  const Integer value_threshold = probability_threshold.floor_scaled(candidate.value_scale);
  std::vector<Fraction> pruned_policy = unpruned_policy;
  std::vector<Fraction> partly_pruned_policy = unpruned_policy;
  parallel_for(game.states(), 64, [&](size_t s) {
    const std::vector<Fraction> pruned_distribution =
        prune_distribution(get_state_slice(game, player, s, weights), candidate.policy_scale,
                           weight_threshold, schedule.discount_exponent);
    std::ranges::copy(pruned_distribution, get_state_slice(game, player, s, pruned_policy).begin());
    const bool is_favourable =
        (player == Player::max ? candidate.v[s] : -candidate.v[s]) > value_threshold;
    if (!is_favourable)
      std::ranges::copy(pruned_distribution,
                        get_state_slice(game, player, s, partly_pruned_policy).begin());
  });
  std::vector<std::vector<Fraction>> policies{std::move(pruned_policy),
                                              std::move(partly_pruned_policy), unpruned_policy};
  const auto are_equal_policies = [](const std::vector<Fraction>& p,
                                     const std::vector<Fraction>& q) {
    return std::ranges::equal(p, q, [](const Fraction& a, const Fraction& b) {
      return a.numerator * b.denominator == b.numerator * a.denominator;
    });
  };
  policies.erase(std::ranges::unique(policies, are_equal_policies).begin(), policies.end());
  return policies;
}

}  // namespace nashcert
