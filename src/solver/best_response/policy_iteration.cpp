#include "nashcert/equilibrium/best_response.hpp"

#include <fmt/format.h>

#include <cmath>

#include "certificate/policy_guarantee.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/population/bellman.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// Returns the threshold below which a difference of approximate values is attributed to rounding:
/// (||v|| + ||r||) / (1 - gamma), times 2^(16 - working_bits()).
Real estimate_rounding_noise(const Mdp& mdp, const Vector& v) {
  const Real magnitude = (sup_norm(v) + sup_norm(mdp.r)) * mdp.effective_horizon();
  return (magnitude / Integer::from_scaled_double(1, working_bits() - 16)).upper();
}

size_t get_policy_iteration_limit(const Mdp& mdp) { return 100 + 10 * mdp.r.size(); }

/// Runs policy iteration on approximate values, updating `policy`. Returns the last values.
Vector run_approximate_policy_iteration(const Mdp& mdp, Policy& policy) {
  for (size_t iteration = 0;; ++iteration) {
    check_interrupt();
    const MarkovChain chain(mdp, policy);
    Vector v = approximate_discounted_solution(chain.P, mdp.gamma, chain.r);
    if (iteration > get_policy_iteration_limit(mdp) ||
        !improve_policy(mdp, v, estimate_rounding_noise(mdp, v), policy)) {
      return v;
    }
  }
}

}  // namespace

BestResponse best_response(const Mdp& mdp, Exactness exactness) {
  const Vector zeros(mdp.state_count());
  Policy policy = tabulate(mdp.state_count(),
                           [&](size_t s) { return make_unit_vector(mdp.action_count(s), 0); });
  improve_policy(mdp, zeros, 0, policy);
  constexpr size_t warm_start_state_threshold = 12;
  if (mdp.state_count() > warm_start_state_threshold) {
    const PrecisionScope scope(64 + 2 * std::lround(mdp.effective_horizon().estimate_log2()));
    run_approximate_policy_iteration(mdp, policy);
  }
  if (mdp.gamma.is_zero()) return {bellman_best(mdp, zeros), std::move(policy)};
  const bool is_exact = should_solve_exactly(MarkovChain(mdp, policy).P, mdp.r, exactness) &&
                        are_all_exact(mdp.P.values);
  Vector value = is_exact
                     ? certify_exact_optimal_value(mdp, policy)
                     : enclose_optimal_value(mdp, run_approximate_policy_iteration(mdp, policy), 0);
  return {std::move(value), std::move(policy)};
}

BestResponse proved_best_response(const Game& game, Player player, const Policy& policy,
                                  Exactness exactness) {
  const Mdp mdp(game, get_opponent(player), policy);
  BestResponse response = best_response(mdp, exactness);
  const bool is_policy_exact = std::ranges::all_of(policy, are_all_exact);
  if ((is_policy_exact && are_all_exact(response.value)) ||
      certify_greedy_response(game, mdp.player, policy, response.value, response.policy)) {
    return response;
  }
  if (is_policy_exact) return best_response(mdp, Exactness::insisted);
  throw TooWide(
      fmt::format("{}_policy: its enclosure at {} bits of precision is too wide to certify a best "
                  "response; expected an exact policy or a higher precision",
                  to_name(player), working_bits()));
}

// Soft policy iteration is Newton's method on the soft Bellman equation.
BestResponse soft_best_response(const Mdp& mdp, const Real& tau, Exactness exactness) {
  if (tau.is_zero()) return best_response(mdp, exactness);
  Vector v(mdp.state_count());
  for (size_t iteration = 0; iteration < get_policy_iteration_limit(mdp); ++iteration) {
    check_interrupt();
    const Table Qbar = map_elements(mean_q_values(mdp, v), to_midpoints);
    const Vector residual = to_midpoints(compute_soft_optima(mdp.player, Qbar, tau) - v);
    if (surely_at_most(sup_norm(residual), estimate_rounding_noise(mdp, v + Vector(v.size(), tau))))
      break;
    const MarkovChain chain(mdp, compute_soft_greedy_policy(Qbar, tau, mdp.player));
    v = to_midpoints(v + approximate_discounted_solution(chain.P, mdp.gamma, residual));
  }
  Vector value = enclose_optimal_value(mdp, v, tau);
  Policy policy = compute_soft_greedy_policy(mean_q_values(mdp, value), tau, mdp.player);
  return {std::move(value), std::move(policy)};
}

}  // namespace nashcert
