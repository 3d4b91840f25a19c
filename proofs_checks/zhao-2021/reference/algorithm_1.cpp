// Algorithm 1: Population Two-Player NPG. The paper's pi_1 is x, and its pi_2 is f.

#include "nashcert/population/values.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/zhao/reference.hpp"

namespace nashcert::reference {

std::vector<Policy> run_iteration_step(const Game& game, const Policy& x, const Real& eta,
                                       const Real& tau, size_t T) {
  // Fix x, and initialise theta = 0.
  const Mdp mdp(game, Player::min, x);
  const FeatureMap phi = make_one_hot_features(game, Player::min);
  Vector theta(phi[0].column_count());
  std::vector<Policy> f{compute_policy(phi, theta)};
  for (size_t t = 0; t < T; ++t) {
    // theta^{t+1} = theta^t - eta F_sigma(theta^t)^+ grad V^{x,f^t}(sigma).
    const Vector d = visitation(mdp, f[t], game.sigma());
    const Matrix<Real> F = compute_fisher_matrix(phi, f[t], d);
    const Vector gradient = compute_value_gradient(mdp, phi, f[t], d, tau);
    theta = theta - eta * (compute_fisher_pseudo_inverse(F, f[t], d) * gradient);
    f.push_back(compute_policy(phi, theta));
  }
  return f;
}

std::vector<OuterStep> run_algorithm_1(const Game& game, Algorithm algorithm,
                                       const Parameters& parameters, const Errata& errata) {
  const auto [eta, tau] = IterationStepParameters(game, algorithm, parameters);
  const size_t K = parameters.outer;
  const size_t T = parameters.steps;
  const size_t T_prime = parameters.greedy_steps;
  std::vector<OuterStep> outer_steps;
  // Input: V_0 = 0.
  Vector V(game.states());
  for (size_t k = 1; k <= K; ++k) {
    report_progress("Algorithm 1", k - 1, K);
    // Greedy step: run Algorithm 2 at every state, on A_s = r + gamma P V_{k-1} (Eq. 6).
    const Policy x = tabulate(game.states(), [&](size_t s) {
      const Matrix<Real> A_s = q_matrix(game, s, V, errata.missing_discount ? 1 : game.gamma());
      return run_algorithm_2(A_s, T_prime, game.effective_horizon(), errata).output;
    });
    // Iteration step, and V_k = V^{x,f^T}.
    const Policy f = run_iteration_step(game, x, eta, tau, T).back();
    V = policy_value(game, x, f);
    outer_steps.push_back({x, f, V});
  }
  return outer_steps;
}

}  // namespace nashcert::reference
