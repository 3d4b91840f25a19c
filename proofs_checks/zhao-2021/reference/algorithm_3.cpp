// Algorithm 3: Online Two-Player NPG. The paper's pi_1 is x, and its pi_2 is f.

#include "nashcert/population/values.hpp"
#include "nashcert/support/monitor.hpp"
#include "sampling.hpp"

namespace nashcert::reference {

std::vector<OuterStep> run_algorithm_3(const Game& game, const Parameters& parameters,
                                       const Errata& errata) {
  const size_t K = parameters.outer;
  const size_t T = parameters.steps;
  const std::uint64_t N = require_finite_count(parameters.samples, "samples");
  const OnlineConstants constants = compute_online_constants(game, parameters);
  const Real alpha = constants.sgd_step(N);
  const FeatureMap phi = make_game_features(game, Player::min);
  Random random(parameters.seed);
  SamplingOracle oracle(game, random);
  std::vector<OuterStep> outer_steps;
  for (size_t k = 1; k <= K; ++k) {
    report_progress("Algorithm 3", k - 1, K);
    // Greedy step: run Algorithm 4 with V_{k-1}, where V_0 = 0.
    const OuterStep* previous_step = k == 1 ? nullptr : &outer_steps.back();
    const Policy x = run_algorithm_4(game, previous_step, parameters, random, errata).output;
    // Iteration step: fix x, and initialise theta = 0. The output is f^t for a uniformly random
    // t < T. That index is drawn first, because the steps after it cannot change the output.
    const size_t output_index = random.draw_index(T);
    Vector theta(phi[0].column_count());
    Policy f = compute_policy(phi, theta);
    for (size_t t = 0; t < output_index; ++t) {
      Vector w(theta.size());
      Vector w_hat(theta.size());
      for (std::uint64_t n = 0; n < N; ++n) {
        // Sample (s, a, b) ~ nu^t from (s_0, a_0, b_0) ~ nu_0, and estimate Qhat(s, a, b). a_0 is
        // uniform if `errata.uniform_start` is set, as in the paper, and a_0 ~ x otherwise.
        const size_t s_0 = oracle.sample_initial_state();
        const size_t a_0 =
            errata.uniform_start ? random.draw_index(x[s_0].size()) : oracle.sample_index(x[s_0]);
        const size_t b_0 = random.draw_index(f[s_0].size());
        const auto [s, a, b] = oracle.sample_visitation({s_0, a_0, b_0}, x, f);
        const Real Q_hat = oracle.estimate_q_value({s, a, b}, x, f);
        const Vector psi = compute_score(phi, f, s, b);
        // g_n = (Qhat - Vhat) psi(b), where Vhat is a second rollout from s with new actions.
        // With `errata.biased_estimator`, g_n = Qhat (psi(b) - psi(b')) for b' ~ f^t.
        const Vector g =
            errata.biased_estimator
                ? Q_hat * (psi - compute_score(phi, f, s, oracle.sample_index(f[s])))
                : (Q_hat - oracle.estimate_q_value(oracle.sample_actions(s, x, f), x, f)) * psi;
        w = take_sgd_step(w, psi, g, alpha, constants.W);
        w_hat = w_hat + ratio(1, N) * w;
      }
      // theta^{t+1} = theta^t - eta w_hat^t.
      theta = theta - constants.eta * w_hat;
      f = compute_policy(phi, theta);
    }
    // V_k = V^{x,f}.
    outer_steps.push_back({x, f, policy_value(game, x, f)});
  }
  return outer_steps;
}

}  // namespace nashcert::reference
