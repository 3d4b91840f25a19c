// Optimistic gradient descent-ascent (OGDA), with a critic V that is updated at the rate alpha_t.

#include <nashcert/proofs_checks/notation.hpp>
#include <nashcert/toolbox.hpp>

namespace nashcert {
namespace wei_2021 {
namespace {

void check_gap_lemma(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const PerPlayer<Policy> z = experiment.get_policy_pair();
  evidence.at_most(
      max_of(guarantee(game, Player::min, z.min) - guarantee(game, Player::max, z.max)),
      2 * game.effective_horizon() *
          max_of(compute_matrix_gaps(q_values(game, experiment.optimal_value()), z)));
}

struct OptimisticGradient {
  Game game;
  Real eta;
  PerPlayer<Policy> z;
  PerPlayer<Policy> z_hat = z;
  Vector V = Vector(game.states());
  size_t t = 0;

  Iterate iterate() const { return {z, V}; }

  void step() {
    const Real h = 2 * game.effective_horizon();
    const Real alpha = (h + 1) / (h + ++t);
    const JointTable Q = q_values(game, V);
    const PerPlayer<Table> payoffs{compute_action_payoffs(Q, Player::max, z.min),
                                   compute_action_payoffs(Q, Player::min, z.max)};
    V = map_elements((1 - alpha) * V + alpha * compute_expectations(z.max, payoffs.max),
                     enclose_if_oversized);
    for (const Player player : both_players) {
      z_hat[player] = projected_step(z_hat[player], eta, payoffs[player]);
      z[player] = projected_step(z_hat[player], eta, payoffs[player]);
    }
  }
};

std::function<Iterate()> start_ogda(Experiment& experiment) {
  const Real eta =
      experiment.get_parameter_or("eta", 1 / (4 * compute_reward_scale(experiment.game())));
  return make_iterate_generator(
      OptimisticGradient{experiment.game(), eta, get_input_policies(experiment)});
}

}  // namespace
}  // namespace wei_2021

Paper wei_2021_paper() {
  using namespace wei_2021;
  return {
      .id = "wei-2021",
      .introduction =
          "This page states a result of Wei, Lee, Zhang and Luo, \"Last-iterate Convergence of "
          "Decentralized Optimistic Gradient Descent/Ascent in Infinite-horizon Competitive Markov "
          "Games\" (2021). The statement below is our restatement, and we record no errata for "
          "this paper.",
      .parameters = {make_step_size_parameter()},
      .claims = {{.id = "gap-lemma",
                  .title = "Duality gap bounded by stage game gaps",
                  .reference = "our restatement of Wei et al.",
                  .statement = append_notation(
                      "All policies `x` and `f` satisfy `max_s (max_{x'} V^{x',f}(s) - min_{f'} "
                      "V^{x,f'}(s)) <= 2 L max_s g(s)`.",
                      {"`g(s) = max_a (A f)_a - min_b (x'A)_b` is the duality gap of `(x, f)` in "
                       "the stage game of `V^*` at state `s`, whose payoff matrix is `A`.",
                       notation::stage_game, notation::pair_value, notation::L}),
                  .check = check_gap_lemma}},
      .methods = {{.name = "ogda",
                   .description =
                       "Optimistic gradient descent-ascent with a value estimate `V`. Let `Q` be "
                       "the payoff matrix of a state's stage game for `V`, and let `eta` be the "
                       "step size. Iteration `t` sets the max player's auxiliary strategy `y` to "
                       "the projection of `y + eta Q f` onto the probability simplex, and then "
                       "sets `x` to the projection of `y + eta Q f` with the new `y`. The min "
                       "player descends in the same way. The estimate `V` moves towards `x'Q f` by "
                       "the fraction `(2 L + 1)/(2 L + t)`, where `L = 1/(1 - gamma)`.",
                   .start = start_ogda}}};
}

}  // namespace nashcert
