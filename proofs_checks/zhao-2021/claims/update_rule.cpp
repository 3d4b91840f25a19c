// Lemmas 6 and 9: the closed form of the natural gradient step, without and with entropy. It is
// compared with the pseudo-inverse of the Fisher matrix applied to the gradient.

#include "nashcert/population/entropy.hpp"
#include "nashcert/population/gradient.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/zhao/setting.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// Returns F^+ grad V(sigma), where `d` is the visitation d_sigma.
Table apply_fisher_pseudo_inverse(const Probe& probe, const Vector& d, const Table& Abar) {
  const Table gradient = policy_gradient(probe.mdp, probe.f, d, Abar);
  return parallel_tabulate(
      d.size(), 8, [&](size_t s) { return fisher_block_inverse(d[s], probe.f[s]) * gradient[s]; });
}

/// Returns state weights that are positive exactly at the states to update: `d`, or the uniform
/// distribution if `experiment.as_printed()`, because the printed rule updates every state.
Vector get_update_weights(const Experiment& experiment, const Vector& d) {
  return experiment.as_printed() ? make_uniform_distribution(d.size()) : d;
}

void check_lemma_6(Experiment& experiment, Evidence& evidence) {
  for (const Probe& probe : experiment.probes()) {
    const Vector& d = probe.visitation();
    evidence.at(probe.label)
        .equal(apply_fisher_pseudo_inverse(probe, d, probe.advantage()),
               natural_gradient(probe.mdp, probe.f, get_update_weights(experiment, d),
                                probe.advantage()));
  }
}

void check_lemma_9(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Real tau = parameters_of(experiment).tau;
  const Real eta = get_entropy_step_size(game, parameters_of(experiment));
  for (const Probe& probe : experiment.probes("entropy")) {
    NaturalPolicyGradient npg(probe.mdp, get_update_weights(experiment, game.sigma()), eta, tau,
                              probe.f);
    const Table direction =
        apply_fisher_pseudo_inverse(probe, visitation(probe.mdp, probe.f, game.sigma()),
                                    soft_mean_advantages(probe.mdp, probe.f, tau, npg.value()));
    const Policy expected_policy = tabulate(game.states(), [&](size_t s) {
      return softmax(map_elements(probe.f[s], [](const Real& p) { return log(p); }) -
                     eta * direction[s]);
    });
    npg.step();
    evidence.at(probe.label).equal(expected_policy, npg.policy());
  }
}

}  // namespace

Claims update_rule_claims() {
  const std::string unvisited_state_erratum =
      "The paper states the closed-form update for every state. The update is false at a state "
      "that is never visited from the start distribution `sigma`, because the pseudo-inverse of "
      "the Fisher matrix leaves the policy at such a state unchanged. The correction restricts the "
      "update to the visited states. The published version assumes that `sigma` is positive at "
      "every state, which also suffices.";
  return {{.id = "lemma-6",
           .title = "Closed form of the NPG update",
           .reference = "Lemma 6, Appendix B",
           .statement = append_notation(
               "For a tabular softmax policy `f` and a state with `d_sigma(s) > 0`, the natural "
               "gradient is `(F^+ grad V^{x,f}(sigma))(s,b) = L (Abar(s,b) - mean_{b'} "
               "Abar(s,b'))`. A natural policy gradient (NPG) step of size `eta` therefore gives "
               "`f^{t+1} ~ f^t exp(-eta L Abar)` at that state. At a state with `d_sigma(s) = 0`, "
               "the natural gradient is 0.",
               {notation::mean_advantage, notation::fisher, notation::visitation,
                notation::pair_value, notation::sigma_mean, notation::proportional, notation::L}),
           .erratum = unvisited_state_erratum,
           .fault = Fault::fixed_in_published_version,
           .has_printed_form = true,
           .check = check_lemma_6},
          {.id = "lemma-9",
           .title = "Closed form of the regularised NPG update",
           .algorithm = "entropy",
           .aliases = {"eq-34"},
           .reference = "Lemma 9 (Eq. 34), Appendix B.1",
           .statement = append_notation(
               "Update the min player's tabular softmax parameters `theta` to `theta - eta F^+ "
               "grad V_tau(sigma)`, where `eta` is the step size. At every state with `d_sigma(s) "
               "> 0`, this step turns the policy `f^t` into `f^{t+1} ~ (f^t)^{1 - eta tau L} "
               "exp(-eta L Qbar_tau)`.",
               {notation::soft_value, notation::soft_q, notation::fisher, notation::visitation,
                notation::sigma_mean, notation::proportional, notation::L}),
           .erratum = unvisited_state_erratum,
           .fault = Fault::fixed_in_published_version,
           .has_printed_form = true,
           .takes_any_parameters = true,
           .check = check_lemma_9}};
}

}  // namespace nashcert
