// Algorithm 4: the online greedy step with function approximation.

#include "sampling.hpp"

namespace nashcert::reference {

GreedyStepResult<Policy> run_algorithm_4(const Game& game, const OuterStep* previous_step,
                                         const Parameters& parameters, Random& random,
                                         const Errata& errata) {
  const size_t T_prime = parameters.greedy_steps;
  const std::uint64_t N_prime = require_finite_count(parameters.greedy_samples, "greedy_samples");
  const OnlineConstants constants = compute_online_constants(game, parameters);
  const Real alpha_prime = constants.sgd_step(N_prime);
  const PerPlayer<FeatureMap> phi{make_game_features(game, Player::max),
                                  make_game_features(game, Player::min)};
  SamplingOracle oracle(game, random);

  // Returns an unbiased rollout estimate of V_{k-1}(s), or V_0(s) = 0 if `previous_step` is null.
  const auto estimate_previous_value = [&](size_t s) -> Real {
    if (previous_step == nullptr) return 0;
    const auto& [x, f, V] = *previous_step;
    return oracle.estimate_q_value(oracle.sample_actions(s, x, f), x, f);
  };

  // Runs N' projected SGD steps for `player`, and returns the mean iterate w_hat^t.
  const auto estimate_direction = [&](Player player, const PerPlayer<Policy>& pi) {
    Vector w(phi[player][0].column_count());
    Vector w_hat(w.size());
    for (std::uint64_t n = 0; n < N_prime; ++n) {
      // Sample s ~ sigma, a ~ x^t, b ~ f^t and s' ~ P, and a second action of the player.
      const auto [s, a, b] = oracle.sample_actions(oracle.sample_initial_state(), pi.max, pi.min);
      const auto [r, s_prime] = oracle.sample_transition({s, a, b});
      const Real payoff = r + game.gamma() * estimate_previous_value(s_prime);
      const size_t second_action = oracle.sample_index(pi[player][s]);
      // g_n = (r + gamma V_{k-1}(s')) (psi(b) - psi(b')), with a and a' for the max player.
      const Vector psi = compute_score(phi[player], pi[player], s, player == Player::max ? a : b);
      const Vector g = payoff * (psi - compute_score(phi[player], pi[player], s, second_action));
      w = take_sgd_step(w, psi, g, alpha_prime, constants.W);
      w_hat = w_hat + ratio(1, N_prime) * w;
    }
    return w_hat;
  };

  // Input: theta_1 = xi_1 = 0.
  Vector theta(phi.min[0].column_count());
  Vector xi(phi.max[0].column_count());
  std::vector<PerPlayer<Policy>> iterates;
  Policy x_average = tabulate(game.states(), [&](size_t s) { return Vector(game.row_count(s)); });
  for (size_t t = 1; t <= T_prime; ++t) {
    const auto& pi =
        iterates.emplace_back(compute_policy(phi.max, xi), compute_policy(phi.min, theta));
    for (size_t s = 0; s < game.states(); ++s) {
      x_average[s] = x_average[s] + ratio(1, T_prime) * pi.max[s];
    }
    // The update of round T' does not affect the output, so it is skipped.
    if (t == T_prime) break;
    theta = theta - constants.greedy_eta * estimate_direction(Player::min, pi);
    xi = xi + constants.greedy_eta * estimate_direction(Player::max, pi);
  }
  return {iterates, errata.online_last_iterate ? iterates.back().max : x_average};
}

}  // namespace nashcert::reference
