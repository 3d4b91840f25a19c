// Lemma 13: the regret of natural policy gradient with arbitrary bounded directions w^t. The claim
// lemma-16-err bounds the error term err_t, as the first step of the proof of Lemma 16.

#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/zhao/online_checks.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// Returns err = E_{s ~ d*, b ~ f*} [Abar(s, b) - w . psi(s, b)] at the policy `f` with value `V`.
Real compute_error_term(const Opponent& x, const Vector& d_star, const Features& features,
                        const Policy& f, const Vector& V, const Vector& w) {
  const Policy& f_star = x.response().policy;
  return dot(d_star, compute_expectations(f_star, mean_advantages(x.mdp, V)) -
                         compute_expectations(f_star, features.compute_score_products(f, w)));
}

void check_lemma_13(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Vector sigma = game.sigma();
  const PerPlayer<Features> features{{game, Player::max}, {game, Player::min}};
  const Parameters parameters = get_online_parameters(experiment);
  const OnlineConstants constants(game, features, parameters);
  const Real eta =
      parameters_of(experiment).eta.value_or(constants.eta.is_zero() ? 1 : constants.eta);
  Random random = experiment.make_random_generator();
  for (const Opponent& x : experiment.opponents()) {
    const Vector d_star = visitation(x.mdp, x.response().policy, sigma);
    const bool has_constant_direction = random.draw_one_in(2);
    Vector theta(features.min.dimension());
    Vector w;
    Real total_gap;
    Real total_error;
    for (size_t t = 0; t < parameters.steps; ++t) {
      const Policy f = features.min.compute_policy(theta);
      const Vector V = policy_value(x.mdp, f);
      if (t == 0 || !has_constant_direction) w = generate_vector(random, theta.size(), constants.W);
      total_gap += dot(sigma, V - x.response().value);
      total_error += compute_error_term(x, d_star, features.min, f, V, w);
      theta = theta - eta * w;
    }
    const Real optimisation_error = log(game.most_actions(Player::min)) / (eta * parameters.steps) +
                                    eta * constants.beta * square(constants.W) / 2;
    evidence.at(x.label).at_most(
        total_gap / parameters.steps,
        constants.L * (optimisation_error - total_error / parameters.steps), constants.L);
  }
}

void check_lemma_16_err(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Vector sigma = game.sigma();
  const OnlineSetting& online_setting = get_online_setting(experiment);
  const Features& features = online_setting.features(Player::min);
  Random random = experiment.make_random_generator();
  for (const Probe& probe : experiment.probes()) {
    const Vector d_star = visitation(probe.mdp, probe.opponent.response().policy, sigma);
    const Vector w = generate_vector(random, features.dimension(),
                                     online_setting.constants().W * random.draw_integer(0, 2));
    for (const Errata& errata : {Errata(), Errata{.uniform_start = true}}) {
      const IterationProblem problem(game, probe.x, probe.f, errata);
      evidence.at(probe.label + (errata.uniform_start ? ", uniform first actions" : ""))
          .at_most(
              square(compute_error_term(probe.opponent, d_star, features, probe.f, problem.V, w)),
              compute_start_mismatch(game, errata) * game.effective_horizon() *
                  largest_ratio(d_star, sigma) * problem.regression.compute_loss(features, w));
    }
  }
}

}  // namespace

Claims lemma_13_claims() {
  const SearchSpace space{.effective_horizon = 100, .has_features = true};
  return {
      {.id = "lemma-13",
       .title = "Regret of NPG with function approximation",
       .algorithm = "online",
       .aliases = {"lemma-13-stars"},
       .reference = "Lemma 13, Appendix C",
       .statement = append_notation(
           "Fix `x`. Start the parameters of a log-linear min policy at 0, and take `T` steps "
           "`theta^{t+1} = theta^t - eta w^t` of size `eta` in any directions with `||w^t|| <= W`. "
           "Then the policies `f^t` satisfy `mean_t (V^{x,f^t}(sigma) - V^x(sigma)) <= L "
           "(ln(nB)/(eta T) + eta beta W^2/2 - mean_t err_t)`.",
           {notation::error_term, notation::optimal_visitation, notation::mean_advantage,
            notation::score, notation::radius, notation::smoothness, notation::guarantee,
            notation::sigma_mean, notation::nB, notation::L}),
       .erratum = "The lemma prints the best response `pi_2^*` where it means the iterate "
                  "`pi_2^t`, both on its left side and in the error term `err_t`. Read literally, "
                  "the left side and `err_t` are both 0. The left side is also evaluated at a "
                  "state `s`, and should be averaged over the start distribution `sigma`.",
       .takes_any_parameters = true,
       .space = space,
       .check = check_lemma_13},
      {.id = "lemma-16-err",
       .title = "NPG error term bounded by the regression loss",
       .algorithm = "online",
       .reference = "first display of Lemma 16, Appendix C",
       .statement = append_notation(
           "For every direction `w`, `err_t^2 <= kappa L ||d^*/sigma|| Loss(w)`. The factor is "
           "`kappa = nB` if a rollout draws the max player's first action from `x`, and `kappa = "
           "nA nB` if it draws that action uniformly, as in the paper.",
           {notation::error_term, notation::loss, notation::optimal_visitation,
            notation::mean_advantage, notation::score, notation::sigma, notation::largest_ratio,
            notation::action_counts, notation::L}),
       .needs_positive_sigma = true,
       .space = space,
       .check = check_lemma_16_err}};
}

}  // namespace nashcert
