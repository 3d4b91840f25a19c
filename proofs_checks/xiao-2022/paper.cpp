// Policy mirror descent in an MDP, restated for maximisation.

#include <nashcert/proofs_checks/notation.hpp>
#include <nashcert/toolbox.hpp>

namespace nashcert {
namespace xiao_2022 {
namespace {

/// Policy mirror ascent with the Euclidean distance: p <- Proj(p + eta Q^p) at each state.
struct ProjectedQAscent {
  Mdp mdp;
  Real eta;
  Policy p;
  Policy f;

  Iterate iterate() const {
    return {{p, f}, map_elements(policy_value(mdp, p), enclose_if_oversized)};
  }
  void step() { p = projected_step(p, eta, mean_q_values(mdp, iterate().value)); }
};

/// Returns a generator of the iterates. If `is_euclidean` is false, the divergence is KL, and the
/// update equals natural policy gradient with the step size eta / L.
std::function<Iterate()> make_mirror_ascent(const Experiment& experiment, bool is_euclidean,
                                            const Real& eta, const Policy& initial_policy) {
  const Policy f = experiment.get_input_policy(Player::min);
  const Mdp mdp(experiment.game(), Player::max, f);
  if (is_euclidean) return make_iterate_generator(ProjectedQAscent{mdp, eta, initial_policy, f});
  return make_iterate_generator(
      OneSidedNpg{{mdp, eta / mdp.effective_horizon(), 0, initial_policy}, f});
}

void check_theorem_8(bool is_euclidean, Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Policy f = experiment.get_input_policy(Player::min);
  const Real eta = experiment.real("eta", ratio(1, 100), 1000);
  const BestResponse optimum = proved_best_response(game, Player::min, f);
  const Policy initial_policy = make_uniform_policy(game, Player::max);
  const Real D_0 = dot(visitation({game, Player::max, f}, optimum.policy, game.rho()),
                       tabulate(initial_policy.size(), [&](size_t s) {
                         return is_euclidean
                                    ? squared_norm(optimum.policy[s] - initial_policy[s]) / 2
                                    : kl_divergence(optimum.policy[s], initial_policy[s]);
                       }));
  const Real L = game.effective_horizon();
  const auto compute_next_iterate =
      make_mirror_ascent(experiment, is_euclidean, eta, initial_policy);
  for (size_t k = 0; k <= get_iteration_count(experiment, 12); ++k) {
    evidence.at("iteration k = " + std::to_string(k))
        .at_most(dot(game.rho(), optimum.value - compute_next_iterate().value),
                 (L * D_0 / eta + square(L)) / (k + 1), L);
  }
}

Claim make_theorem_8_claim(bool is_euclidean) {
  return {.id = is_euclidean ? "theorem-8-euclidean" : "theorem-8-kl",
          .title = is_euclidean ? "Convergence of projected Q-ascent"
                                : "Convergence of policy mirror ascent",
          .reference = "our restatement of Theorem 8",
          .statement = append_notation(
              std::string("Let the divergence `D` be ") +
                  (is_euclidean ? "half the squared Euclidean distance"
                                : "the Kullback-Leibler divergence") +
                  ". Then every iteration `k` satisfies `V^*(rho) - V^{p_k}(rho) <= (L D_0/eta + "
                  "L^2)/(k + 1)`.",
              {"The max policy `p_0` is uniform. At each state, `p_{k+1}` is the distribution `q` "
               "that maximises `eta q'Q^{p_k} - D(q, p_k)`, where `eta` is the step size.",
               "`V^p` and `Q^p` are the value and the Q-function of `p` in the MDP that a fixed "
               "min policy induces, and `p^*` is an optimal policy with the value `V^*`.",
               "`D_0` is the mean of `D(p^*, p_0)` under the discounted state visitation "
               "distribution of `p^*` from `rho`.",
               notation::rho_mean, notation::L}),
          .space = {.max_state_count = 4, .effective_horizon = 100, .min_player_action_limit = 1},
          .check = std::bind_front(check_theorem_8, is_euclidean)};
}

Method make_ascent_method(bool is_euclidean) {
  return {
      .name = is_euclidean ? "projected-q-ascent" : "mirror-ascent",
      .description =
          std::string("Policy mirror ascent with ") +
          (is_euclidean ? "the Euclidean distance" : "the Kullback-Leibler divergence") +
          ", for the max player against a fixed min policy. The default step size is `eta = 1`.",
      .start =
          [=](Experiment& experiment) {
            return make_mirror_ascent(experiment, is_euclidean,
                                      experiment.get_parameter_or("eta", 1),
                                      experiment.get_input_policy(Player::max));
          },
      .is_one_sided = true};
}

}  // namespace
}  // namespace xiao_2022

Paper xiao_2022_paper() {
  using namespace xiao_2022;
  return {
      .id = "xiao-2022",
      .introduction =
          "This page states results of Xiao, \"On the Convergence Rates of Policy Gradient "
          "Methods\" (arXiv 2201.07443). The statements below are our restatements for maximising "
          "a reward, and we record no errata for this paper. The paper concerns single-agent MDPs. "
          "On a game, the agent is the max player, and the min player follows the given policy, or "
          "the uniform policy if none is given. The rewards are rescaled to [0, 1].",
      .parameters = {make_step_size_parameter(), make_iterations_parameter()},
      .claims = {make_theorem_8_claim(false), make_theorem_8_claim(true)},
      .methods = {make_ascent_method(false), make_ascent_method(true)},
      .recast = recast_to_unit_rewards};
}

}  // namespace nashcert
