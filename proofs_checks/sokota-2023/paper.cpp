// Magnetic mirror descent, with the uniform policy as the reference policy (the "magnet").

#include <nashcert/proofs_checks/notation.hpp>
#include <nashcert/toolbox.hpp>

namespace nashcert {
namespace sokota_2023 {
namespace {

struct MagneticMirrorDescent {
  PerPlayer<SoftmaxPolicy> z;
  Real eta;
  Real tau;

  PerPlayer<Policy> policies() const { return {z.max.policy(), z.min.policy()}; }

  void step(const JointTable& A) {
    const Real shrink_factor = 1 / (1 + eta * tau);
    const auto update_policy = [&](Player player) {
      return z[player].with_update(
          eta * shrink_factor, compute_action_payoffs(A, player, z[get_opponent(player)].policy()),
          shrink_factor);
    };
    z = {update_policy(Player::max), update_policy(Player::min)};
  }
};

MagneticMirrorDescent make_mirror_descent(const PerPlayer<Policy>& initial_policies,
                                          const Real& eta, const Real& tau) {
  return {{SoftmaxPolicy(initial_policies.max), SoftmaxPolicy(initial_policies.min)}, eta, tau};
}

void check_theorem_3_4(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const JointTable A = make_reward_matrices(game);
  const Real a = compute_max_abs_entry(A);
  Experiment::assume(!a.is_zero(), "some reward is nonzero");
  const Real tau = experiment.real("tau", ratio(1, 100), 10);
  const Real max_eta = tau / square(a);
  const Real eta = experiment.real("eta", max_eta / 1000, max_eta);
  Experiment::assume(is_at_most(eta, max_eta), "eta <= tau/a^2");
  const PerPlayer<Policy> z_star =
      greedy_pair(game.with_infinite_horizon(0), Vector(game.states()), {tau, tau});
  auto method = make_mirror_descent(make_uniform_policies(game), eta, tau);
  const Vector initial_kl = compute_kl_divergences(z_star, method.policies());
  for (size_t t = 1; t <= get_iteration_count(experiment, 12); ++t) {
    method.step(A);
    evidence.at(format_step_label(t))
        .at_most(compute_kl_divergences(z_star, method.policies()),
                 (1 / pow(1 + eta * tau, t)) * initial_kl);
  }
}

std::function<Iterate()> start_mirror_descent(Experiment& experiment) {
  const Real tau = experiment.get_parameter_or("tau", ratio(1, 10));
  const Real eta =
      experiment.get_parameter_or("eta", tau / square(compute_reward_scale(experiment.game())));
  return make_iterate_generator(
      StagewiseMethod{experiment.game(),
                      {tau, tau},
                      make_mirror_descent(get_input_policies(experiment), eta, tau)});
}

}  // namespace
}  // namespace sokota_2023

Paper sokota_2023_paper() {
  using namespace sokota_2023;
  return {
      .id = "sokota-2023",
      .introduction =
          "This page states a result of Sokota et al., \"A Unified Approach to Reinforcement "
          "Learning, Quantal Response Equilibria, and Two-Player Zero-Sum Games\" (2023). The "
          "statement below is our restatement for matrix games, with the uniform policy as the "
          "reference policy, which the paper calls the magnet. The claim is checked on the reward "
          "matrix of each state.",
      .parameters = {make_step_size_parameter(), make_entropy_parameter(),
                     make_iterations_parameter()},
      .claims = {{.id = "theorem-3-4",
                  .title = "Linear convergence of magnetic mirror descent",
                  .reference = "our restatement of Theorem 3.4",
                  .statement = append_notation(
                      "If the step size satisfies `eta <= tau/a^2`, then every iteration `t` "
                      "satisfies `KL(z^* || z_{t+1}) <= (1 + eta tau)^{-t} KL(z^* || z_1)`.",
                      {"`A` is a state's reward matrix, `a` is its largest absolute entry, and "
                       "`z^*` is its quantal response equilibrium for the entropy weight `tau`.",
                       "`z_t = (x_t, f_t)` is the strategy pair at iteration `t`, and `z_1` is "
                       "uniform. Magnetic mirror descent makes `x_{t+1}` proportional to `(x_t "
                       "exp(eta A f_t))^{1/(1 + eta tau)}`, and `f_{t+1}` proportional to `(f_t "
                       "exp(-eta A'x_t))^{1/(1 + eta tau)}`.",
                       "`KL` is the Kullback-Leibler divergence summed over both players."}),
                  .space = {.max_state_count = 1, .beyond_paper_form = true},
                  .check = check_theorem_3_4}},
      .methods = {{.name = "mmd",
                   .description =
                       "Magnetic mirror descent. The default entropy weight is `tau = 1/10`, "
                       "and the default step size `eta` is the largest that Theorem 3.4 allows. "
                       "We extend the algorithm to Markov games: each iteration updates both "
                       "policies in the stage games of a value estimate, and then sets the "
                       "estimate to the regularised payoff of the new policies.",
                   .start = start_mirror_descent}}};
}

}  // namespace nashcert
