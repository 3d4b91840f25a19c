// Eq. 9: the regularised value, its range, and the sandwich bound that relates it to V^{x,f}.

#include "nashcert/algorithms/bounds.hpp"
#include "soft_helpers.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

void check_eq_9(Experiment& experiment, Evidence& evidence) {
  const Real tau = parameters_of(experiment).tau;
  for (const Probe& probe : experiment.probes("entropy")) {
    evidence.at(probe.label)
        .equal(soft_value(probe.mdp, probe.f, tau),
               policy_value(probe.mdp, probe.f) - tau * discounted_entropy(probe.mdp, probe.f));
  }
}

void check_eq_9_range(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Real tau = parameters_of(experiment).tau;
  const Real L = experiment.as_printed() ? 1 : game.effective_horizon();
  const Vector max_entropy(game.states(), L * log(game.most_actions(Player::min)));
  for (const Probe& probe : experiment.probes("entropy")) {
    const Vector H = discounted_entropy(probe.mdp, probe.f);
    const Vector V_tau = soft_value(probe.mdp, probe.f, tau);
    evidence.at("discounted entropy, " + probe.label).at_most(H, max_entropy);
    evidence.aside([&] { evidence.at_most(Vector(H.size()), H); });
    evidence.at("lower bound on the regularised value, " + probe.label)
        .at_most(-1 * V_tau, tau * max_entropy);
    evidence.at("upper bound on the regularised value, " + probe.label)
        .at_most(V_tau, Vector(H.size(), L));
  }
}

void check_sandwich_bound(Experiment& experiment, Evidence& evidence) {
  const Real tau = parameters_of(experiment).tau;
  for (const Opponent& x : experiment.opponents("entropy")) {
    const BestResponse& soft_response = get_soft_best_response(experiment, x);
    const Vector V_of_f_tau = policy_value(x.mdp, soft_response.policy);
    const Vector V_tau_of_f_star = soft_value(x.mdp, x.response().policy, tau);
    evidence.at(x.label).at_most(
        V_of_f_tau - soft_response.value,
        Vector(soft_response.value.size(), compute_entropy_bias(experiment.game(), tau)));
    evidence.aside([&] {
      evidence.at_most(x.response().value, V_of_f_tau);
      evidence.at_most(V_tau_of_f_star, x.response().value);
      evidence.at_most(soft_response.value, V_tau_of_f_star);
    });
  }
}

}  // namespace

Claims eq_9_claims() {
  return {
      {.id = "eq-9",
       .title = "Entropy-regularised value",
       .algorithm = "entropy",
       .aliases = {"eq-24"},
       .reference = "Eq. 9, Section 4.1; Eq. 24, Appendix B.1",
       .statement =
           append_notation("The regularised value is `V_tau = V^{x,f} - tau H` at every state.",
                           {notation::soft_value, notation::pair_value,
                            "`H(s) = L E_{s' ~ d_s} E_{b ~ f} ln(1/f(b|s'))` is the discounted "
                            "entropy of `f`, where `d_s` is the discounted state visitation "
                            "distribution of `(x, f)` from state `s`.",
                            notation::L}),
       .check = check_eq_9},
      {.id = "eq-9-range",
       .title = "Range of the entropy-regularised value",
       .algorithm = "entropy",
       .reference = "around Eq. 9, Section 4.1",
       .statement = append_notation("If the rewards lie in `[0, 1]`, then `0 <= H <= L ln nB` and "
                                    "`-tau L ln nB <= V_tau <= L` at every state.",
                                    {notation::soft_value,
                                     "`H(s) = L E_{s' ~ d_s} E_{b ~ f} ln(1/f(b|s'))` is the "
                                     "discounted entropy of `f`, where `d_s` is the discounted "
                                     "state visitation distribution of `(x, f)` from state `s`.",
                                     notation::nB, notation::L}),
       .erratum =
           "The paper gives the range `[0, ln nB]` for the discounted entropy and the range `[-tau "
           "ln nB, 1]` for the regularised value, for `nB` actions and the entropy weight `tau`. "
           "Those are the ranges of a single time step, and the discounted sums can leave them. "
           "The correction multiplies both ranges by `L = 1/(1 - gamma)`.",
       .fault = Fault::false_as_stated,
       .has_printed_form = true,
       .check = check_eq_9_range},
      {.id = "sandwich",
       .title = "Bias of entropy regularisation",
       .algorithm = "entropy",
       .reference = "the sandwich bound, Section 4.1",
       .statement = append_notation(
           "For every max policy `x`, `V^{x,f_tau} >= V^{x,f^*} >= V_tau^{x,f^*} >= V_tau^* >= "
           "V^{x,f_tau} - tau L ln nB` at every state.",
           {notation::pair_value, "`f^*` is a best response to `x`.", notation::soft_value,
            notation::soft_optimum, notation::nB, notation::L}),
       .erratum = "The paper prints one symbol for two different policies: the min player's best "
                  "response, and its best response under entropy regularisation. The correction "
                  "calls them `f^*` and `f_tau`.",
       .check = check_sandwich_bound}};
}

}  // namespace nashcert
