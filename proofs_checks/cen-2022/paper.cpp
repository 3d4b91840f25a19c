// Natural policy gradient with entropy converges linearly in an MDP.

#include <nashcert/proofs_checks/notation.hpp>
#include <nashcert/toolbox.hpp>

namespace nashcert {
namespace cen_2022 {
namespace {

enum class ErrorMetric { q, log_policy, value };

Real compute_sup_distance(const Table& lhs, const Table& rhs) {
  return sup_norm(flatten_table(lhs) - flatten_table(rhs));
}

Table compute_log_policy(const Policy& p) {
  return map_elements(
      p, [](const Vector& row) { return map_elements(row, [](const Real& x) { return log(x); }); });
}

void check_theorem_1(ErrorMetric metric, Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Mdp mdp(game, Player::max, experiment.get_input_policy(Player::min));
  const Real tau = experiment.real("tau", ratio(1, 100), 4);
  const Real max_eta = (1 - game.gamma()) / tau;
  const Real eta = experiment.real("eta", max_eta / 1000, max_eta);
  Experiment::assume(is_at_most(eta, max_eta), "eta <= (1 - gamma)/tau");
  const BestResponse optimum = soft_best_response(mdp, tau);
  const Table Q_star = mean_q_values(mdp, optimum.value);
  SoftmaxLearner npg(mdp, eta, tau);
  const auto compute_q_error = [&] {
    return compute_sup_distance(Q_star, mean_q_values(mdp, npg.value()));
  };
  const auto compute_log_policy_error = [&] {
    return compute_sup_distance(compute_log_policy(optimum.policy),
                                compute_log_policy(npg.policy()));
  };
  const Real C = compute_q_error() + 2 * tau * (1 - eta / max_eta) * compute_log_policy_error();
  for (size_t t = 0; t < get_iteration_count(experiment, 8); ++t) {
    npg.step();
    const Real bound = C * pow(1 - eta * tau, t);
    evidence.at(format_step_label(t));
    if (metric == ErrorMetric::q) evidence.at_most(compute_q_error(), game.gamma() * bound);
    if (metric == ErrorMetric::log_policy)
      evidence.at_most(compute_log_policy_error(), 2 * bound / tau);
    if (metric == ErrorMetric::value)
      evidence.at_most(sup_norm(optimum.value - npg.value()), 3 * bound);
  }
}

// The search excludes gamma = 0, where Q^0 = Q* and the bounds hold trivially.
Claim make_theorem_1_claim(ErrorMetric metric, const char* id, const char* title,
                           const char* statement) {
  return {.id = id,
          .title = title,
          .reference = "our restatement of Theorem 1",
          .statement = append_notation(
              statement,
              {"Natural policy gradient (NPG) maximises the value of the max player's MDP for the "
               "reward `r - tau ln p`, where `p` is the policy and `tau` is the entropy weight. "
               "With a step size `0 < eta <= (1 - gamma)/tau`, the policy `p_{t+1}` is "
               "proportional to `p_t^{1 - eta tau L} exp(eta L Q^t)`, and `p_0` is uniform.",
               "`Q^t` and `V^t` are the regularised Q-function and value of `p_t`, and `p^*`, "
               "`Q^*` and `V^*` are those of the regularised optimum.",
               "`C = ||Q^* - Q^0|| + 2 tau (1 - eta tau L) ||ln p^* - ln p_0||`.",
               notation::sup_norm, notation::L}),
          .space = {.discount_bounds = std::pair(ratio(1, 100), ratio(99, 100)),
                    .min_player_action_limit = 1},
          .check = std::bind_front(check_theorem_1, metric)};
}

std::function<Iterate()> start_npg(Experiment& experiment) {
  const Game& game = experiment.game();
  const Policy f = experiment.get_input_policy(Player::min);
  const Real tau = experiment.get_parameter_or("tau", ratio(1, 10));
  const Real eta = experiment.get_parameter_or("eta", (1 - game.gamma()) / tau);
  return make_iterate_generator(
      OneSidedNpg{{{game, Player::max, f}, eta, tau, experiment.get_input_policy(Player::max)}, f});
}

}  // namespace
}  // namespace cen_2022

Paper cen_2022_paper() {
  using namespace cen_2022;
  return {
      .id = "cen-2022",
      .introduction =
          "This page states results of Cen, Cheng, Chen, Wei and Chi, \"Fast Global Convergence of "
          "Natural Policy Gradient Methods with Entropy Regularization\" (arXiv 2007.06558). The "
          "statements below are our restatements, and we record no errata for this paper. The "
          "paper concerns single-agent MDPs. On a game, the agent is the max player, and the min "
          "player follows the given policy, or the uniform policy if none is given. The rewards "
          "are rescaled to [0, 1].",
      .parameters = {make_step_size_parameter(), make_entropy_parameter(),
                     make_iterations_parameter()},
      .claims =
          {make_theorem_1_claim(
               ErrorMetric::q, "theorem-1-q", "Linear convergence of the Q-function",
               "Every iteration `t` satisfies `||Q^* - Q^{t+1}|| <= C gamma (1 - eta tau)^t`."),
           make_theorem_1_claim(ErrorMetric::log_policy, "theorem-1-policy",
                                "Linear convergence of the log-policy",
                                "Every iteration `t` satisfies `||ln p^* - ln p_{t+1}|| <= 2 C (1 "
                                "- eta tau)^t / tau`."),
           make_theorem_1_claim(
               ErrorMetric::value, "theorem-1-value", "Linear convergence of the value",
               "Every iteration `t` satisfies `||V^* - V^{t+1}|| <= 3 C (1 - eta tau)^t`.")},
      .methods = {{.name = "npg",
                   .description = "Entropy-regularised natural policy gradient for the max player "
                                  "against a fixed min policy. The default entropy weight is `tau "
                                  "= 1/10`, and the default step size is `eta = (1 - gamma)/tau`.",
                   .start = start_npg,
                   .is_one_sided = true}},
      .recast = recast_to_unit_rewards};
}

}  // namespace nashcert
