// Natural policy gradient in the max player's MDP, which a fixed min policy f induces.

#include <nashcert/proofs_checks/notation.hpp>
#include <nashcert/toolbox.hpp>

namespace nashcert {
namespace agarwal_2021 {
namespace {

/// Defines the values of the MDP.
constexpr std::string_view mdp_values =
    "`V^p` is the value of the max policy `p` in the MDP that a fixed min policy induces, and "
    "`V^*` is the optimal value of that MDP.";

/// Defines the iterates of natural policy gradient.
constexpr std::string_view npg_iterates =
    "Natural policy gradient (NPG) with the step size `eta` starts from the uniform policy `p_0` "
    "and sets `p_{t+1} = p_t exp(eta L A^t)/Z_t`, where `A^t` is the advantage function of `p_t` "
    "and `Z_t(s)` normalises the probabilities at state `s`.";

Mdp build_max_player_mdp(const Experiment& experiment) {
  return {experiment.game(), Player::max, experiment.get_input_policy(Player::min)};
}

void check_npg_rate(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Mdp mdp = build_max_player_mdp(experiment);
  const Real eta = experiment.real("eta", ratio(1, 100), 1000);
  const Vector V_star = best_response(mdp).value;
  SoftmaxLearner npg(mdp, eta, 0);
  for (size_t T = 1; T <= get_iteration_count(experiment, 12); ++T) {
    npg.step();
    evidence.at(format_step_label(T))
        .at_most(dot(game.rho(), V_star - npg.value()),
                 (log(game.most_actions(Player::max)) / eta + square(game.effective_horizon())) / T,
                 game.effective_horizon());
  }
}

void check_step_improvement(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Mdp mdp = build_max_player_mdp(experiment);
  const Real eta = experiment.real("eta", ratio(1, 100), 100);
  SoftmaxLearner npg(mdp, eta, 0);
  for (size_t t = 0; t < get_iteration_count(experiment, 4); ++t) {
    const Vector V = npg.value();
    const Table A = mean_advantages(mdp, V);
    const Vector log_Z = tabulate(V.size(), [&](size_t s) {
      return log(expectation(npg.policy()[s], map_elements(eta * game.effective_horizon() * A[s],
                                                           [](const Real& x) { return exp(x); })));
    });
    const Real improvement_bound = (1 - game.gamma()) / eta * dot(game.sigma(), log_Z);
    npg.step();
    evidence.at(format_step_label(t))
        .at_most(improvement_bound, dot(game.sigma(), npg.value() - V));
    evidence.aside([&] { evidence.at_most(0, improvement_bound); });
  }
}

void check_performance_difference(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Mdp mdp = build_max_player_mdp(experiment);
  const Policy p = experiment.get_policy_pair().max;
  const Vector V_q = policy_value(mdp, experiment.policy("q", Player::max));
  evidence.equal(
      dot(game.rho(), policy_value(mdp, p) - V_q),
      game.effective_horizon() *
          dot(visitation(mdp, p, game.rho()), compute_expectations(p, mean_advantages(mdp, V_q))));
}

void check_gradient_domination(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Mdp mdp = build_max_player_mdp(experiment);
  const Policy p = experiment.get_policy_pair().max;
  const BestResponse optimum =
      proved_best_response(game, Player::min, experiment.get_input_policy(Player::min));
  const Table gradient = direct_gradient(mdp, p, game.sigma());
  const Real max_directional_derivative =
      sum(map_elements(gradient, max_of) - compute_expectations(p, gradient));
  evidence.at_most(
      dot(game.rho(), optimum.value - policy_value(mdp, p)),
      largest_ratio(visitation(mdp, optimum.policy, game.rho()), visitation(mdp, p, game.sigma())) *
          max_directional_derivative,
      game.effective_horizon());
}

std::function<Iterate()> start_npg(Experiment& experiment) {
  return make_iterate_generator(
      OneSidedNpg{{build_max_player_mdp(experiment), experiment.get_parameter_or("eta", 1), 0,
                   experiment.get_input_policy(Player::max)},
                  experiment.get_input_policy(Player::min)});
}

}  // namespace
}  // namespace agarwal_2021

Paper agarwal_2021_paper() {
  using namespace agarwal_2021;
  const SearchSpace mdp_space{
      .max_state_count = 4, .effective_horizon = 100, .min_player_action_limit = 1};
  const std::string reference = "our restatement of Agarwal et al.";
  return {
      .id = "agarwal-2021",
      .introduction =
          "This page states results of Agarwal, Kakade, Lee and Mahajan, \"On the Theory of Policy "
          "Gradient Methods\" (arXiv 1908.00261). The statements below are our restatements, and "
          "we record no errata for this paper. The paper concerns single-agent MDPs. On a game, "
          "the agent is the max player, and the min player follows the given policy, or the "
          "uniform policy if none is given. The rewards are rescaled to [0, 1].",
      .parameters = {make_step_size_parameter(), make_iterations_parameter()},
      .claims =
          {{.id = "npg-rate",
            .title = "Convergence of NPG at the rate 1/T",
            .reference = reference,
            .statement = append_notation(
                "For every `eta > 0`, the policy after `T` steps has `V^*(rho) - V^{p_T}(rho) <= "
                "ln(n)/(eta T) + L^2/T`, where `n` is the largest number of actions at a state.",
                {npg_iterates, mdp_values, notation::rho_mean, notation::L}),
            .space = {.max_state_count = 6,
                      .max_action_count = 2,
                      .effective_horizon = 100,
                      .min_player_action_limit = 1},
            .check = check_npg_rate},
           {.id = "improvement",
            .title = "Monotonic improvement of NPG",
            .reference = reference,
            .statement =
                append_notation("Every step improves the value: `0 <= (1 - gamma)/eta E_{s ~ "
                                "sigma} ln Z_t(s) <= V^{p_{t+1}}(sigma) - V^{p_t}(sigma)`.",
                                {npg_iterates, mdp_values, notation::sigma_mean, notation::L}),
            .space = mdp_space,
            .check = check_step_improvement},
           {.id = "performance-difference",
            .title = "Performance difference lemma",
            .reference = reference,
            .statement =
                append_notation("All policies `p` and `q` satisfy `V^p(rho) - V^q(rho) = L E_{s ~ "
                                "d_rho^p, a ~ p} A^q(s,a)`.",
                                {mdp_values,
                                 "`A^q` is the advantage function of `q`, and `d_rho^p` is the "
                                 "discounted state visitation distribution of `p` from `rho`.",
                                 notation::rho_mean, notation::L}),
            .space = mdp_space,
            .check = check_performance_difference},
           {.id = "gradient-domination",
            .title = "Gradient domination in an MDP",
            .reference = reference,
            .statement = append_notation(
                "Every policy `p` satisfies `V^*(rho) - V^p(rho) <= ||d_rho^* / d_sigma^p|| max_q "
                "(q - p)'grad V^p(sigma)`. The maximum is over all policies `q`, and the gradient "
                "is with respect to the action probabilities.",
                {mdp_values,
                 "`d_rho^*` is the discounted state visitation distribution of an optimal policy "
                 "from `rho`, and `d_sigma^p` is that of `p` from `sigma`.",
                 notation::rho_mean, notation::sigma_mean, notation::largest_ratio}),
            .needs_positive_sigma = true,
            .space = mdp_space,
            .check = check_gradient_domination}},
      .methods = {{.name = "npg",
                   .description = "Natural policy gradient for the max player against a fixed min "
                                  "policy. The default step size is `eta = 1`.",
                   .start = start_npg,
                   .is_one_sided = true}},
      .recast = recast_to_unit_rewards};
}

}  // namespace nashcert
