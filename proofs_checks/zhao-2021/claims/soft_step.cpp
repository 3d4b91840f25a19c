// Lemmas 10 to 12: the improvement of one regularised step, the suboptimality D_t = V_tau^t -
// V*_tau, and the resulting contraction of D_t.

#include "nashcert/game/builder.hpp"
#include "soft_helpers.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// One regularised natural gradient step from f^t = `probe.f`.
struct SoftStep {
  SoftStep(Experiment& experiment, const Probe& initial_probe, Real step_size)
      : probe(initial_probe), sigma(experiment.game().sigma()), eta(std::move(step_size)) {
    NaturalPolicyGradient npg(probe.mdp, sigma, eta, parameters_of(experiment).tau, probe.f);
    V_before = npg.value();
    npg.step();
    f_next = npg.policy();
    V_after = npg.value();
    const BestResponse& soft_response = get_soft_best_response(experiment, probe.opponent);
    D_before = V_before - soft_response.value;
    D_after = V_after - soft_response.value;
    f_tau = soft_response.policy;
  }

  /// Returns d^{t+1}, the visitation of f^{t+1} from the initial distribution `d_0`.
  Vector compute_next_visitation(const Vector& d_0) const {
    return visitation(probe.mdp, f_next, d_0);
  }
  /// Returns d^*, the visitation of f_tau from the initial distribution `d_0`.
  Vector compute_optimal_visitation(const Vector& d_0) const {
    return visitation(probe.mdp, f_tau, d_0);
  }

  /// Returns KL(f^t || f^{t+1}) at each state.
  Vector compute_kl_to_next_policy() const {
    return tabulate(f_next.size(), [&](size_t s) { return kl_divergence(probe.f[s], f_next[s]); });
  }

  const Probe& probe;
  Vector sigma;
  Real eta;
  Policy f_next;
  Vector V_before;
  Vector V_after;
  Vector D_before;
  Vector D_after;
  Policy f_tau;
};

const std::vector<SoftStep>& get_soft_steps(Experiment& experiment) {
  return experiment.cached([&] {
    return map_elements(experiment.probes("entropy"), [&](const Probe& probe) {
      return SoftStep(experiment, probe, get_soft_step_size(experiment));
    });
  });
}

void check_lemma_10(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Real eta = parameters_of(experiment).eta.value_or(get_soft_step_size(experiment) / 2);
  for (const Probe& probe : experiment.probes("entropy")) {
    const SoftStep step(experiment, probe, eta);
    const Vector reverse_kl = tabulate(
        game.states(), [&](size_t s) { return kl_divergence(step.f_next[s], probe.f[s]); });
    const Real reverse_kl_weight =
        1 / eta - parameters_of(experiment).tau * game.effective_horizon();
    evidence.at(probe.label)
        .equal(dot(step.sigma, step.V_before - step.V_after),
               dot(step.compute_next_visitation(step.sigma),
                   reverse_kl_weight * reverse_kl + (1 / eta) * step.compute_kl_to_next_policy()));
  }
}

void check_lemma_11(Experiment& experiment, Evidence& evidence) {
  const Real tau = parameters_of(experiment).tau;
  for (const SoftStep& step : get_soft_steps(experiment)) {
    const Mdp& mdp = step.probe.mdp;
    const Vector one_step_backup =
        compute_expectations(step.f_tau, mean_q_values(mdp, step.V_before)) +
        tau * map_elements(step.f_tau, negative_entropy);
    const Vector d_star = step.compute_optimal_visitation(step.sigma);
    const Real D = dot(step.sigma, step.D_before);
    evidence.at(step.probe.label)
        .equal(D, mdp.effective_horizon() * dot(d_star, step.V_before - one_step_backup));
    evidence.at_most(D, dot(d_star, step.compute_kl_to_next_policy()) / step.eta);
  }
}

/// Returns the initial distribution d_0 of Eq. 59 to 61: rho if `experiment.as_printed()`, and
/// sigma otherwise.
Vector get_initial_distribution(const Experiment& experiment) {
  return experiment.as_printed() ? experiment.game().rho() : experiment.game().sigma();
}

void check_eq_59(Experiment& experiment, Evidence& evidence) {
  for (const SoftStep& step : get_soft_steps(experiment)) {
    const Vector d = step.compute_next_visitation(get_initial_distribution(experiment));
    evidence.at(step.probe.label)
        .equal(
            dot(step.sigma, step.D_after),
            dot(step.sigma, step.D_before) - dot(d, step.compute_kl_to_next_policy()) / step.eta);
  }
}

void check_contraction(Experiment& experiment, Evidence& evidence,
                       const auto& compute_contraction_factor) {
  for (const SoftStep& step : get_soft_steps(experiment)) {
    evidence.at(step.probe.label)
        .at_most(dot(step.sigma, step.D_after),
                 compute_contraction_factor(step) * dot(step.sigma, step.D_before));
  }
}

void check_eq_60(Experiment& experiment, Evidence& evidence) {
  const Vector d_0 = get_initial_distribution(experiment);
  check_contraction(experiment, evidence, [&](const SoftStep& step) {
    return 1 - 1 / largest_ratio(step.compute_optimal_visitation(d_0),
                                 step.compute_next_visitation(d_0));
  });
}

void check_eq_61(Experiment& experiment, Evidence& evidence) {
  const Vector d_0 = get_initial_distribution(experiment);
  if (min_of(d_0).is_zero()) {
    return evidence.not_applicable(
        std::string(experiment.as_printed() ? "rho" : "sigma") +
        " must be positive at every state; got 0 at " +
        format_state_location(experiment.game().state_name(argmin(d_0))));
  }
  check_contraction(experiment, evidence, [&](const SoftStep& step) {
    return 1 -
           (1 - step.probe.mdp.gamma) / largest_ratio(step.compute_optimal_visitation(d_0), d_0);
  });
}

void check_lemma_12(Experiment& experiment, Evidence& evidence) {
  check_eq_59(experiment, evidence);
  check_eq_60(experiment, evidence);
  check_eq_61(experiment, evidence);
}

void check_eq_64_sup(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  for (const SoftStep& step : get_soft_steps(experiment)) {
    evidence.at(step.probe.label)
        .at_most(sup_norm(step.D_after), game.gamma() * sup_norm(step.D_before));
  }
  const Policy f_0 = make_uniform_policy(game, Player::min);
  for (const Opponent& x : experiment.opponents("entropy")) {
    const Vector D_0 = soft_value(x.mdp, f_0, parameters_of(experiment).tau) -
                       get_soft_best_response(experiment, x).value;
    evidence.at("initial suboptimality, " + x.label)
        .at_most(sup_norm(D_0), game.effective_horizon());
  }
}

Claims make_step_identity_claims() {
  return {{.id = "lemma-10",
           .title = "Improvement by one regularised NPG step",
           .algorithm = "entropy",
           .aliases = {"eq-40"},
           .reference = "Lemma 10 (Eq. 40), Appendix B.1",
           .statement = append_notation(
               "For every step size `eta > 0`, one step lowers the regularised value "
               "by exactly `V_tau^t(sigma) - V_tau^{t+1}(sigma) = E_{s ~ d^{t+1}} "
               "[(1/eta - tau L) KL(f^{t+1}||f^t) + KL(f^t||f^{t+1})/eta]`.",
               {notation::soft_value, notation::soft_iterates,
                "`V_tau^t` is the regularised value of `f^t`, and `d^t` is the "
                "discounted state visitation distribution of `(x, f^t)` from `sigma`.",
                notation::sigma_mean, notation::kl, notation::L}),
           .takes_any_parameters = true,
           .check = check_lemma_10},
          {.id = "lemma-11",
           .title = "Suboptimality of a regularised iterate",
           .algorithm = "entropy",
           .aliases = {"eq-56"},
           .reference = "Lemma 11 (Eq. 48 to 56), Appendix B.1",
           .statement = append_notation(
               "The regularised suboptimality is `D_t(sigma) = L E_{s ~ d^*} [V_tau(s) "
               "- E_{b ~ f_tau} (Qbar_tau(s,b) + tau ln f_tau(b|s))]`, where `V_tau` "
               "and `Qbar_tau` are those of `f^t`. If `eta = (1 - gamma)/tau`, then "
               "`D_t(sigma) <= E_{s ~ d^*} KL(f^t||f^{t+1})/eta`.",
               {notation::soft_value, notation::soft_iterates, notation::soft_optimum,
                notation::soft_gap, notation::soft_q, notation::soft_visitations,
                notation::sigma_mean, notation::kl, notation::L}),
           .check = check_lemma_11}};
}

Claims make_step_contraction_claims() {
  const std::string step_hypothesis = "If `eta = (1 - gamma)/tau`, then ";
  const std::string eq_59 = "`D_{t+1}(sigma) = D_t(sigma) - E_{s ~ d^{t+1}} KL(f^t||f^{t+1})/eta`";
  const std::string eq_60 = "`D_{t+1}(sigma) <= (1 - 1/||d^*/d^{t+1}||) D_t(sigma)`";
  const std::string eq_61 = "`D_{t+1}(sigma) <= (1 - (1 - gamma)/||d^*/sigma||) D_t(sigma)`";
  const std::string start_distribution_erratum =
      "Eq. 59 to 61 print state visitation distributions that start from `rho`, the distribution "
      "under which the optimality gap is measured. The values in those equations are averaged over "
      "the start distribution `sigma`, so the equations can fail when `rho` differs from `sigma`. "
      "The correction is to replace `rho` by `sigma`.";
  return {
      {.id = "lemma-12",
       .title = "Contraction of regularised NPG",
       .algorithm = "entropy",
       .reference = "Lemma 12 (Eq. 59 to 61), Appendix B.1",
       .statement =
           append_notation(step_hypothesis + "each step satisfies three relations. Eq. 59 is " +
                               eq_59 + ". Eq. 60 is " + eq_60 + ". Eq. 61 is " + eq_61 + ".",
                           {notation::soft_value, notation::soft_iterates, notation::soft_optimum,
                            notation::soft_gap, notation::soft_visitations, notation::sigma_mean,
                            notation::largest_ratio, notation::kl}),
       .erratum = start_distribution_erratum,
       .has_printed_form = true,
       .check = check_lemma_12},
      {.id = "eq-59",
       .title = "Exact decrease of regularised suboptimality",
       .algorithm = "entropy",
       .reference = "Eq. 59, Appendix B.1",
       .statement = append_notation(
           step_hypothesis + eq_59 + ".",
           {notation::soft_value, notation::soft_iterates, notation::soft_optimum,
            notation::soft_gap, notation::soft_visitations, notation::sigma_mean, notation::kl}),
       .erratum = start_distribution_erratum,
       .has_printed_form = true,
       .check = check_eq_59},
      {.id = "eq-60",
       .title = "Contraction factor from visitation ratios",
       .algorithm = "entropy",
       .reference = "Eq. 60, Appendix B.1",
       .statement =
           append_notation(step_hypothesis + eq_60 + ".",
                           {notation::soft_value, notation::soft_iterates, notation::soft_optimum,
                            notation::soft_gap, notation::soft_visitations, notation::sigma_mean,
                            notation::largest_ratio}),
       .erratum = start_distribution_erratum,
       .has_printed_form = true,
       .check = check_eq_60},
      {.id = "eq-61",
       .title = "Contraction factor from distribution mismatch",
       .algorithm = "entropy",
       .reference = "Eq. 61, Appendix B.1",
       .statement =
           append_notation(step_hypothesis + eq_61 + ".",
                           {notation::soft_value, notation::soft_iterates, notation::soft_optimum,
                            notation::soft_gap, notation::soft_visitations, notation::sigma_mean,
                            notation::largest_ratio}),
       .erratum = start_distribution_erratum,
       .has_printed_form = true,
       .needs_positive_sigma = true,
       .check = check_eq_61},
      {.id = "eq-64-sup",
       .title = "Linear convergence in the sup norm",
       .algorithm = "entropy",
       .reference = "Eq. 64 without a stationary distribution, not in the paper",
       .statement =
           append_notation(step_hypothesis + "`||D_{t+1}|| <= gamma ||D_t||`. If `f^0` is the "
                                             "uniform policy, then `||D_0|| <= L`.",
                           {notation::soft_value, notation::soft_iterates, notation::soft_optimum,
                            notation::soft_gap, notation::sup_norm, notation::L}),
       .needs_positive_sigma = true,
       .check = check_eq_64_sup}};
}

}  // namespace

Claims soft_step_claims() {
  Claims claims = make_step_identity_claims();
  claims.append_range(make_step_contraction_claims());
  return claims;
}

}  // namespace nashcert
