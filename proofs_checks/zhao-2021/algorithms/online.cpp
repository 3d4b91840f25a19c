#include "nashcert/zhao/online.hpp"

#include "nashcert/population/concentrability.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/zhao/sampling.hpp"

namespace nashcert {

Policy OnlineSetting::average_policies(const std::vector<Policy>& policies) {
  return tabulate(policies[0].size(), [&](size_t s) {
    Vector probability_sums(policies[0][s].size());
    for (const Policy& policy : policies) probability_sums = probability_sums + policy[s];
    return ratio(1, policies.size()) * probability_sums;
  });
}

OnlineSetting::OnlineSetting(const Game& game, const Parameters& parameters, const Errata& errata)
    : game_(game),
      parameters_(parameters),
      errata_(errata),
      features_{{game, Player::max}, {game, Player::min}},
      least_squares_{NormConstrainedLeastSquares(features_.max),
                     NormConstrainedLeastSquares(features_.min)},
      constants_(game, features_, parameters) {
  require_positive_sigma(game);
}

OnlineSetting::DirectionFunction OnlineSetting::make_direction_function(
    const Vector& previous_value) const {
  return [this, A = q_values(game_, previous_value), sigma = game_.sigma()](
             const PerPlayer<Policy>& policies, Player player) {
    return find_minimiser(player, greedy_regression(A, sigma, policies, player));
  };
}

OnlineSetting::DirectionFunction OnlineSetting::make_greedy_direction_function(
    const PerPlayer<Policy>* previous_policies) const {
  return make_direction_function(
      previous_policies == nullptr
          ? Vector(game_.states())
          : policy_value(game_, previous_policies->max, previous_policies->min));
}

Vector OnlineSetting::compute_iteration_direction(const PerPlayer<Policy>& policies) const {
  return find_minimiser(
      Player::min,
      IterationProblem(game_, policies.max, policies.min, errata_).estimator_regression);
}

std::vector<OnlineStep<Policy>> OnlineSetting::run_outer_steps(std::uint64_t seed,
                                                               bool records_iterates) const {
  if (!parameters_.samples) {
    Random random(seed);
    return run_outer_loop<Policy>(*this, random, records_iterates);
  }
  GameSimulator simulator(game_);
  OnlineSampler sampler(simulator, parameters_.with_values({{"seed", seed}}), errata_);
  const auto enclose_policies = [&](const auto& policies) {
    return convert_to_enclosed_policies(policies, game_);
  };
  return map_elements(run_outer_loop<SampledPolicy>(sampler, sampler.random(), records_iterates),
                      [&](const OnlineStep<SampledPolicy>& step) {
                        return OnlineStep<Policy>{
                            records_iterates ? enclose_policies(step.output)
                                             : convert_to_exact_policies(step.output, game_),
                            map_elements(step.greedy_iterates, enclose_policies),
                            map_elements(step.min_iterates, enclose_policies)};
                      });
}

std::vector<OuterStep> OnlineSetting::run_algorithm_3(std::uint64_t seed) const {
  return map_elements(run_outer_steps(seed, false), [&](const OnlineStep<Policy>& step) {
    const auto& [x, f] = step.output;
    return OuterStep{x, f, policy_value(game_, x, f)};
  });
}

}  // namespace nashcert
