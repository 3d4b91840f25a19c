#pragma once

#include <vector>

#include "nashcert/support/monitor.hpp"
#include "nashcert/zhao/parameters.hpp"

/// @file
/// The loops of Algorithms 3 and 4, shared by the sampled float64 runs and their enclosed
/// infinite-sample limits. The template parameter Backend must have these members:
///
///     make_zero_theta(player)                   theta = 0
///     update_theta(theta, rate, w)              theta + rate w
///     make_policy(player, theta)                the log-linear policy
///     average_policies(policies)                the mean of the probabilities at each state
///     make_greedy_direction_function(previous)  a function (policies, player) -> w_hat, where
///                                               V_{k-1} is the value of the policies `*previous`
///     compute_iteration_direction(policies)     w_hat for the min player
///     parameters(), errata(), constants()

namespace nashcert {

/// One outer step of Algorithm 3. The two lists are empty unless `records_iterates` is true.
template <class PolicyType>
struct OnlineStep {
  PerPlayer<PolicyType> output;                        ///< (x^k, f^k).
  std::vector<PerPlayer<PolicyType>> greedy_iterates;  ///< Algorithm 4's (x^t, f^t), t = 1 .. T'.
  std::vector<PolicyType> min_iterates;                ///< The iteration step's f^t, t < T.
};

/// Runs Algorithm 4 from theta = 0.
/// @param backend An OnlineSampler for finite samples, or an OnlineSetting for their limit.
/// @param compute_direction Maps (policy pair, player) to that player's direction w_hat.
/// @return (x^t, f^t) for t = 1 .. T'.
template <class Backend, class Direction>
auto run_greedy_loop(Backend& backend, const Direction& compute_direction) {
  PerPlayer<decltype(backend.make_zero_theta(Player::max))> theta{
      backend.make_zero_theta(Player::max), backend.make_zero_theta(Player::min)};
  std::vector<PerPlayer<decltype(backend.make_policy(Player::max, theta.max))>> iterates;
  for (;;) {
    report_progress("Algorithm 4", iterates.size(), backend.parameters().greedy_steps);
    iterates.push_back(
        {backend.make_policy(Player::max, theta.max), backend.make_policy(Player::min, theta.min)});
    if (iterates.size() == backend.parameters().greedy_steps) return iterates;
    const Real& eta = backend.constants().greedy_eta;
    theta.min =
        backend.update_theta(theta.min, -eta, compute_direction(iterates.back(), Player::min));
    theta.max =
        backend.update_theta(theta.max, eta, compute_direction(iterates.back(), Player::max));
  }
}

/// Returns the max policy that Algorithm 4 outputs.
/// @param backend An OnlineSampler for finite samples, or an OnlineSetting for their limit.
/// @param iterates The result of run_greedy_loop.
/// @return The average of the x^t, or x^{T'} if the erratum `online_last_iterate` is set.
template <class Backend, class PolicyType>
PolicyType compute_greedy_output(const Backend& backend,
                                 const std::vector<PerPlayer<PolicyType>>& iterates) {
  if (backend.errata().online_last_iterate) return iterates.back().max;
  return backend.average_policies(
      map_elements(iterates, [](const PerPlayer<PolicyType>& policies) { return policies.max; }));
}

/// Runs Algorithm 3's iteration step from theta = 0.
/// @param backend An OnlineSampler for finite samples, or an OnlineSetting for their limit.
/// @param x The max player's fixed policy.
/// @param step_count The number of natural gradient steps.
/// @param visit_step Called with (x, f^t) and the direction w_hat^t, for t = 0 .. step_count - 1.
/// @return (x, f^t) for t = step_count.
template <class Backend, class PolicyType, class Visitor>
PerPlayer<PolicyType> run_iteration_loop(Backend& backend, PolicyType x, size_t step_count,
                                         const Visitor& visit_step) {
  auto theta = backend.make_zero_theta(Player::min);
  PerPlayer<PolicyType> policies{std::move(x), backend.make_policy(Player::min, theta)};
  for (size_t t = 0; t < step_count; ++t) {
    check_interrupt();
    const auto direction = backend.compute_iteration_direction(policies);
    visit_step(policies, direction);
    theta = backend.update_theta(theta, -backend.constants().eta, direction);
    policies.min = backend.make_policy(Player::min, theta);
  }
  return policies;
}

/// Runs Algorithm 3's iteration step and stores the min player's iterates.
/// @param backend An OnlineSampler for finite samples, or an OnlineSetting for their limit.
/// @param x The max player's fixed policy.
/// @param iterate_count The number of iterates, at least 1.
/// @return f^t for t = 0 .. iterate_count - 1.
template <class Backend, class PolicyType>
std::vector<PolicyType> collect_min_iterates(Backend& backend, PolicyType x, size_t iterate_count) {
  std::vector<PolicyType> iterates;
  const auto record_iterate = [&](const PerPlayer<PolicyType>& policies, const auto&) {
    iterates.push_back(policies.min);
  };
  PolicyType last_iterate =
      run_iteration_loop(backend, std::move(x), iterate_count - 1, record_iterate).min;
  iterates.push_back(std::move(last_iterate));
  return iterates;
}

/// Runs Algorithm 3 from V_0 = 0. Each f^k is the iterate f^t for t uniform on 0 .. T - 1.
/// @param backend An OnlineSampler for finite samples, or an OnlineSetting for their limit.
/// @param random The generator that draws each t.
/// @param records_iterates Whether to store the iterates of both inner loops. If false, the steps
/// after t are skipped, since they do not affect f^k.
/// @return The outer steps k = 1 .. K.
template <class PolicyType, class Backend>
std::vector<OnlineStep<PolicyType>> run_outer_loop(Backend& backend, Random& random,
                                                   bool records_iterates) {
  const size_t T = backend.parameters().steps;
  std::vector<OnlineStep<PolicyType>> steps;
  while (steps.size() < backend.parameters().outer) {
    auto greedy_iterates = run_greedy_loop(
        backend,
        backend.make_greedy_direction_function(steps.empty() ? nullptr : &steps.back().output));
    PolicyType x = compute_greedy_output(backend, greedy_iterates);
    const size_t t = random.draw_index(T);
    if (records_iterates) {
      std::vector<PolicyType> min_iterates = collect_min_iterates(backend, x, T);
      steps.push_back(
          {{std::move(x), min_iterates[t]}, std::move(greedy_iterates), std::move(min_iterates)});
    } else {
      steps.push_back(
          {run_iteration_loop(backend, std::move(x), t, [](const auto&...) {}), {}, {}});
    }
  }
  return steps;
}

}  // namespace nashcert
