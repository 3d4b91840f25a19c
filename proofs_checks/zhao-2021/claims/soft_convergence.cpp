// Eq. 63, 64 and 67, and Theorem 2's iteration error: the suboptimality D_t = V_tau^t - V*_tau
// converges linearly under a stationary distribution mu of (x, f_tau).

#include <fmt/format.h>

#include "nashcert/algorithms/bounds.hpp"
#include "nashcert/population/stationary.hpp"
#include "soft_helpers.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// T regularised natural gradient steps against one x, starting from the uniform policy.
struct SoftRun {
  /// The distribution mismatch coefficient ||sigma / mu||.
  Real mismatch;
  /// D_t(sigma) and D_t(mu) for t = 0 .. T, or up to the first t at which D_t(sigma) is inexact and
  /// not certainly positive.
  Vector D_sigma;
  Vector D_mu;
  const Opponent* opponent = nullptr;
};

/// Runs with ||sigma / mu|| > 10^60 are skipped, because their bounds are vacuous and have too many
/// digits to format efficiently.
constexpr int max_mismatch_exponent = 60;

std::optional<SoftRun> compute_soft_run(Experiment& experiment, const Opponent& x) {
  const Vector sigma = experiment.game().sigma();
  const BestResponse& soft_response = get_soft_best_response(experiment, x);
  const auto mu =
      positive_stationary_distribution(MarkovChain(x.mdp, soft_response.policy).P, sigma);
  if (!mu) return std::nullopt;
  SoftRun run{largest_ratio(sigma, *mu), {}, {}, &x};
  if (surely_less(1, run.mismatch * negative_power_of_ten(max_mismatch_exponent)))
    return std::nullopt;
  const Parameters parameters = parameters_of(experiment);
  NaturalPolicyGradient npg(x.mdp, sigma, get_soft_step_size(experiment), parameters.tau);
  for (size_t t = 0; t <= parameters.steps; ++t) {
    if (t > 0) npg.step();
    require_digits(npg.value(), experiment.digits());
    run.D_sigma.push_back(dot(sigma, npg.value() - soft_response.value));
    run.D_mu.push_back(dot(*mu, npg.value() - soft_response.value));
    if (!surely_less(0, run.D_sigma.back()) && !run.D_sigma.back().is_exact()) break;
  }
  return run;
}

auto make_soft_run_check(void (*check_run)(Experiment&, Evidence&, const SoftRun&)) {
  return [check_run](Experiment& experiment, Evidence& evidence) {
    evidence.not_applicable(fmt::format(
        "the claim requires a stationary state distribution mu with sigma(s)/mu(s) <= 1e{} at "
        "every state s, but each tested max policy gives a transient state or a larger ratio",
        max_mismatch_exponent));
    for (const Opponent& x : experiment.opponents("entropy")) {
      const auto& run = experiment.cached(x.label, [&] { return compute_soft_run(experiment, x); });
      if (run) check_run(experiment, evidence.at(x.label), *run);
    }
  };
}

void check_eq_63(Experiment& /*experiment*/, Evidence& evidence, const SoftRun& run) {
  for (size_t t = 0; t < run.D_mu.size(); ++t) {
    evidence.at_most(run.D_sigma[t], run.mismatch * run.D_mu[t]);
  }
}

void check_eq_64(Experiment& experiment, Evidence& evidence, const SoftRun& run) {
  for (size_t t = 1; t < run.D_mu.size(); ++t) {
    evidence.at_most(run.D_mu[t], pow(experiment.game().gamma(), t) * run.D_mu[0]);
  }
}

/// Checks that the error of f^T under sigma is at most tau L ln nB + ||sigma / mu|| gamma^T
/// `D_0_bound`, where `D_0_bound` is an upper bound on D_0(mu).
void check_final_error(Experiment& experiment, Evidence& evidence, const SoftRun& run,
                       const Real& D_0_bound) {
  const Game& game = experiment.game();
  const Parameters parameters = parameters_of(experiment);
  const Opponent& x = *run.opponent;
  const Real& final_error = experiment.cached(x.label, [&] {
    const Policy f = run_natural_gradient(x.mdp, game.sigma(), get_soft_step_size(experiment),
                                          parameters.tau, parameters.steps, Arithmetic::enclosed);
    Real error = dot(game.sigma(), policy_value(x.mdp, f) - x.response().value);
    require_digits(error, experiment.digits());
    return error;
  });
  evidence.at_most(final_error,
                   compute_entropy_bias(game, parameters.tau) +
                       run.mismatch * pow(game.gamma(), parameters.steps) * D_0_bound,
                   game.effective_horizon());
}

void check_eq_67(Experiment& experiment, Evidence& evidence, const SoftRun& run) {
  check_final_error(experiment, evidence, run, run.D_mu[0]);
}

void check_theorem_2_inner(Experiment& experiment, Evidence& evidence, const SoftRun& run) {
  const Game& game = experiment.game();
  const Real D_0_bound = experiment.as_printed() ? 1 + parameters_of(experiment).tau *
                                                           log(game.most_actions(Player::min))
                                                 : game.effective_horizon();
  check_final_error(experiment, evidence, run, D_0_bound);
  evidence.at("initial suboptimality, " + run.opponent->label).at_most(run.D_mu[0], D_0_bound);
}

}  // namespace

Claims soft_convergence_claims() {
  const std::string hypotheses =
      "If `eta = (1 - gamma)/tau` and `f^0` is the uniform policy, then ";
  return {
      {.id = "eq-63",
       .title = "Change to the stationary distribution",
       .algorithm = "entropy",
       .reference = "Eq. 63, Appendix B.1",
       .statement =
           append_notation(hypotheses + "`D_t(sigma) <= ||sigma/mu|| D_t(mu)`.",
                           {notation::soft_value, notation::soft_iterates, notation::soft_optimum,
                            notation::soft_gap, notation::stationary, notation::sigma_mean,
                            notation::largest_ratio}),
       .needs_positive_sigma = true,
       .check = make_soft_run_check(check_eq_63)},
      {.id = "eq-64",
       .title = "Linear rate under the stationary distribution",
       .algorithm = "entropy",
       .reference = "Eq. 64, Appendix B.1",
       .statement =
           append_notation(hypotheses + "`D_t(mu) <= gamma^t D_0(mu)`.",
                           {notation::soft_value, notation::soft_iterates, notation::soft_optimum,
                            notation::soft_gap, notation::stationary}),
       .needs_positive_sigma = true,
       .check = make_soft_run_check(check_eq_64)},
      {.id = "eq-67",
       .title = "Iteration error of regularised NPG",
       .algorithm = "entropy",
       .reference = "Eq. 67, Appendix B.1",
       .statement = append_notation(
           hypotheses + "the unregularised error after `T` steps is `V^{x,f^T}(sigma) - V^x(sigma) "
                        "<= tau L ln nB + ||sigma/mu|| gamma^T D_0(mu)`.",
           {notation::soft_value, notation::soft_iterates, notation::soft_optimum,
            notation::soft_gap, notation::stationary, notation::guarantee, notation::sigma_mean,
            notation::largest_ratio, notation::nB, notation::L}),
       .needs_positive_sigma = true,
       .check = make_soft_run_check(check_eq_67)},
      {.id = "theorem-2-inner",
       .title = "Iteration error term of Theorem 2",
       .algorithm = "entropy",
       .reference = "the first bracket of Theorem 2, Section 4.1",
       .statement = append_notation(
           hypotheses + "`D_0(mu) <= L`. The unregularised error after `T` steps is therefore "
                        "`V^{x,f^T}(sigma) - V^x(sigma) <= L (tau ln nB + ||sigma/mu|| gamma^T)`.",
           {notation::soft_value, notation::soft_iterates, notation::soft_optimum,
            notation::soft_gap, notation::stationary, notation::guarantee, notation::sigma_mean,
            notation::largest_ratio, notation::nB, notation::L}),
       .erratum =
           "Theorem 2 bounds the initial regularised suboptimality `D_0(mu)` by `1 + tau ln nB`, "
           "for the entropy weight `tau` and `nB` actions. That bound follows from the printed "
           "range of the regularised value, which is too narrow (see eq-9-range), and the "
           "suboptimality can exceed it. The correction is to use the bound `L = 1/(1 - gamma)`.",
       .fault = Fault::gap_in_proof,
       .has_printed_form = true,
       .needs_positive_sigma = true,
       .check = make_soft_run_check(check_theorem_2_inner)}};
}

}  // namespace nashcert
