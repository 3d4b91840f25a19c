#include "nashcert/zhao/sampling.hpp"

#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/zhao/projected_sgd.hpp"

namespace nashcert {
namespace {

/// One sample of g_n = payoff (psi(s, action) - psi(s, baseline_action)). The second score is
/// omitted if `baseline_action` is empty.
struct Observation {
  size_t s;
  size_t action;
  double payoff;
  std::optional<size_t> baseline_action;
};

std::uint64_t require_finite_samples(const Samples& samples, const std::string& parameter_name) {
  if (!samples)
    throw InputError(parameter_name + ": expected a finite count for a simulator; got inf");
  return *samples;
}

}  // namespace

OnlineSampler::OnlineSampler(Simulator& simulator, const Parameters& parameters,
                             const Errata& errata)
    : simulator_(simulator),
      description_(simulator.get_description()),
      parameters_(parameters),
      errata_(errata),
      constants_(parameters, description_.smoothness, description_.squared_score_bound,
                 1 / (1 - description_.discount), description_.max_action_count),
      gamma_(description_.discount.estimate()),
      random_(parameters.seed),
      features_{std::make_shared<FeatureCache>(simulator, Player::max),
                std::make_shared<FeatureCache>(simulator, Player::min)} {
  if (surely_less(limits::steps, constants_.L)) {
    throw LimitError("discount: the expected rollout length 1/(1 - discount) is " +
                     format_upper_bound(constants_.L) + ", but sampling allows at most " +
                     std::to_string(limits::steps) + " steps");
  }
}

OnlineSampler::StateAction OnlineSampler::sample_actions(size_t s, SampledPolicyPair& policies) {
  return {s, policies.max.sample_action(s, random_), policies.min.sample_action(s, random_)};
}

/// Simulates from `state_action`, and stops with probability 1 - gamma before each transition. The
/// result is distributed as the discounted state-action visitation.
OnlineSampler::StateAction OnlineSampler::sample_visitation(StateAction state_action,
                                                            SampledPolicyPair& policies) {
  while (random_.draw_uniform() < gamma_) {
    const auto [s, a, b] = state_action;
    state_action =
        sample_actions(simulator_.sample_transition(s, a, b, random_).next_state, policies);
  }
  return state_action;
}

/// Returns Qhat = L r, where r is the reward at the result of sample_visitation. Qhat lies in [0,
/// L] and is an unbiased estimate of Q(s, a, b).
double OnlineSampler::estimate_q_value(const StateAction& state_action,
                                       SampledPolicyPair& policies) {
  const auto [s, a, b] = sample_visitation(state_action, policies);
  return simulator_.sample_transition(s, a, b, random_).reward / (1 - gamma_);
}

template <class DrawObservation>
OnlineSampler::Theta OnlineSampler::run_sgd(SampledPolicy& policy, Player player,
                                            std::uint64_t sample_count,
                                            const DrawObservation& draw_observation) {
  ProjectedSgd sgd(description_.dimension[player], constants_.W.estimate(),
                   constants_.sgd_step(sample_count).estimate());
  std::vector<double> psi;
  std::vector<double> g;
  for (std::uint64_t n = 0; n < sample_count; ++n) {
    if (n % 256 == 0) check_interrupt();
    const Observation observation = draw_observation();
    policy.compute_score(observation.s, observation.action, psi);
    if (observation.baseline_action) {
      policy.compute_score(observation.s, *observation.baseline_action, g);
    } else {
      g.assign(psi.size(), 0);
    }
    for (size_t i = 0; i < g.size(); ++i) g[i] = observation.payoff * (psi[i] - g[i]);
    sgd.take_step(policy.features().at(observation.s).coordinates, psi, g);
  }
  return sgd.compute_average();
}

OnlineSampler::Theta OnlineSampler::compute_greedy_direction(SampledPolicyPair& current_policies,
                                                             Player player,
                                                             SampledPolicyPair* previous_policies) {
  const std::uint64_t sample_count =
      require_finite_samples(parameters_.greedy_samples, "greedy_samples");
  return run_sgd(current_policies[player], player, sample_count, [&] {
    const auto [s, a, b] =
        sample_actions(simulator_.sample_initial_state(random_), current_policies);
    auto [payoff, next_state] = simulator_.sample_transition(s, a, b, random_);
    if (previous_policies != nullptr)
      payoff += gamma_ * estimate_q_value(sample_actions(next_state, *previous_policies),
                                          *previous_policies);
    return Observation{s, player == Player::max ? a : b, payoff,
                       current_policies[player].sample_action(s, random_)};
  });
}

OnlineSampler::Theta OnlineSampler::compute_iteration_direction(
    SampledPolicyPair& current_policies) {
  const std::uint64_t sample_count = require_finite_samples(parameters_.samples, "samples");
  return run_sgd(current_policies.min, Player::min, sample_count, [&] {
    const size_t initial_state = simulator_.sample_initial_state(random_);
    const size_t a =
        errata_.uniform_start
            ? random_.draw_index(current_policies.max.get_probabilities(initial_state).size())
            : current_policies.max.sample_action(initial_state, random_);
    const size_t b =
        random_.draw_index(current_policies.min.get_probabilities(initial_state).size());
    const StateAction visited_triple = sample_visitation({initial_state, a, b}, current_policies);
    const double Q = estimate_q_value(visited_triple, current_policies);
    if (errata_.biased_estimator)
      return Observation{visited_triple.s, visited_triple.b, Q,
                         current_policies.min.sample_action(visited_triple.s, random_)};
    return Observation{
        visited_triple.s, visited_triple.b,
        Q - estimate_q_value(sample_actions(visited_triple.s, current_policies), current_policies),
        std::nullopt};
  });
}

OnlineSampler::Theta OnlineSampler::update_theta(Theta theta, const Real& rate, const Theta& w) {
  const double step_size = rate.estimate();
  for (size_t i = 0; i < theta.size(); ++i) theta[i] += step_size * w[i];
  return theta;
}

}  // namespace nashcert
