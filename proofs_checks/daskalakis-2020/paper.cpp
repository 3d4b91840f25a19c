// Independent policy gradient with the direct parameterisation: the parameters are probabilities.

#include <nashcert/proofs_checks/notation.hpp>
#include <nashcert/toolbox.hpp>

namespace nashcert {
namespace daskalakis_2020 {
namespace {

/// Returns zeta = min over (s, a, b) of 1 - gamma (1 - p_end(s, a, b)), where p_end is the
/// termination probability.
Real compute_min_termination_probability(const Game& game) {
  return min_of(tabulate(game.data().state_action_count(), [&](size_t state_action_index) {
    return 1 - game.gamma() * (1 - game.termination_probability(state_action_index));
  }));
}

void check_lemma_1(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Vector sigma = game.sigma();
  const auto [x, f] = experiment.get_policy_pair();
  const Mdp mdp(game, Player::min, x);
  const BestResponse response = proved_best_response(game, x);
  const Vector response_visitation = visitation(mdp, response.policy, sigma);
  const Table gradient = direct_gradient(mdp, f, sigma);
  const Real max_directional_derivative =
      sum(compute_expectations(f, gradient) - map_elements(gradient, min_of));
  evidence.at_most(dot(sigma, policy_value(mdp, f) - response.value),
                   largest_ratio(response_visitation, sigma) / sum(response_visitation) *
                       max_directional_derivative / compute_min_termination_probability(game));
}

struct ProjectedGradientMethod {
  Game game;
  Real eta;
  bool is_extragradient;
  PerPlayer<Policy> z;

  /// Returns the projected step from `z`, with the gradients evaluated at `gradient_point`.
  PerPlayer<Policy> compute_next_policies(const PerPlayer<Policy>& gradient_point) const {
    const auto update_policy = [&](Player player, const Real& signed_step_size) {
      return projected_step(z[player], signed_step_size,
                            direct_gradient({game, player, gradient_point[get_opponent(player)]},
                                            gradient_point[player], game.rho()));
    };
    return {update_policy(Player::max, eta), update_policy(Player::min, -eta)};
  }

  Iterate iterate() const { return {z}; }
  void step() { z = compute_next_policies(is_extragradient ? compute_next_policies(z) : z); }
};

Method make_gradient_method(bool is_extragradient) {
  return {.name = is_extragradient ? "extragradient" : "gda",
          .description = std::string(is_extragradient ? "Projected extragradient"
                                                      : "Projected gradient descent-ascent") +
                         " on both players' action probabilities, for the mean value under the "
                         "start distribution `rho`. The default step size is `eta = 1/100`.",
          .start = [=](Experiment& experiment) {
            return make_iterate_generator(ProjectedGradientMethod{
                experiment.game(), experiment.get_parameter_or("eta", ratio(1, 100)),
                is_extragradient, get_input_policies(experiment)});
          }};
}

}  // namespace
}  // namespace daskalakis_2020

Paper daskalakis_2020_paper() {
  using namespace daskalakis_2020;
  return {
      .id = "daskalakis-2020",
      .introduction =
          "This page states a result of Daskalakis, Foster and Golowich, \"Independent Policy "
          "Gradient Methods for Competitive Reinforcement Learning\" (arXiv 2101.04233). The "
          "statement below is our restatement, and we record no errata for this paper. The paper "
          "assumes that every joint action terminates the game with a positive probability. A "
          "discount `gamma` counts as termination with the probability `1 - gamma` at each time "
          "step.",
      .parameters = {make_step_size_parameter()},
      .claims =
          {{.id = "lemma-1",
            .title = "Gradient dominance for the min player",
            .reference = "our restatement of Lemma 1",
            .statement = append_notation(
                "All policies `x` and `f` satisfy `V^{x,f}(sigma) - V^x(sigma) <= ||d^*/sigma|| "
                "max_q (f - q)'grad_f V^{x,f}(sigma) / zeta`. The maximum is over all min policies "
                "`q`, and the gradient is with respect to the min player's action probabilities.",
                {"`zeta` is the smallest probability with which a joint action terminates the "
                 "game, where the discount counts as termination with the probability `1 - "
                 "gamma`.",
                 "`d^*` is the state visitation of `x` and a best response from `sigma`, scaled to "
                 "sum to 1.",
                 notation::guarantee, notation::sigma_mean, notation::largest_ratio}),
            .needs_positive_sigma = true,
            .space = {.beyond_paper_form = true},
            .check = check_lemma_1}},
      .methods = {make_gradient_method(false), make_gradient_method(true)}};
}

}  // namespace nashcert
