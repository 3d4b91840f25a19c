// Lemma 15 and Eq. 90: the expected excess loss of projected SGD is at most stat(N), and G bounds
// the norm of its gradients.

#include <cmath>

#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/zhao/online_checks.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// Checks that the limit point of SGD (N infinite) minimises `loss` over ||w|| <= W. If
/// `biased_estimator` is set, its loss is compared with the minimum of `loss`. Otherwise it is
/// compared with the losses of four random feasible points at decreasing distances.
void check_sgd_limit(Experiment& experiment, Evidence& evidence,
                     const OnlineSetting& online_setting, Player player,
                     const ScoreRegression& loss, const ScoreRegression& estimator_loss) {
  const Features& features = online_setting.features(player);
  const Vector limit_point = online_setting.find_minimiser(player, estimator_loss);
  const Real limit_loss = loss.compute_loss(features, limit_point);
  if (online_setting.errata().biased_estimator) {
    return evidence.at_most(limit_loss - online_setting.approximation_error(player, loss), 0);
  }
  Random random = experiment.make_random_generator();
  for (const long distance_divisor : {1, 10, 100, 10'000}) {
    const Vector random_point =
        generate_vector(random, limit_point.size(), online_setting.constants().W);
    const Vector comparison_point =
        limit_point + ratio(1, distance_divisor) * (random_point - limit_point);
    evidence.at_most(limit_loss, loss.compute_loss(features, comparison_point));
  }
}

/// Tests E Loss(w_hat) - min Loss <= stat(N) if N = `samples` is finite, and calls check_sgd_limit
/// if N is infinite or the estimator is biased. `estimator_loss` is the loss whose gradient equals
/// the mean of the gradient estimator.
void check_excess_loss(Experiment& experiment, Evidence& evidence,
                       const OnlineSetting& online_setting, Player player,
                       const ScoreRegression& loss, const ScoreRegression& estimator_loss,
                       const Samples& samples, const std::string& label,
                       const auto& sample_direction) {
  if (!samples || online_setting.errata().biased_estimator) {
    check_sgd_limit(
        experiment,
        evidence.at(label +
                    ", at the limit point of SGD, which does not depend on the sample count"),
        online_setting, player, loss, estimator_loss);
  }
  if (!samples) return;
  // On the ball, Loss(w) <= B^2 W^2 + 2 W ||E target psi|| + Loss(0).
  const OnlineConstants& constants = online_setting.constants();
  const Real min_loss = online_setting.approximation_error(player, loss);
  const Real moment_norm =
      l2_norm(online_setting.features(player).sum_weighted_scores(loss.policy, loss.moment));
  const Real max_excess_loss = square(constants.B * constants.W) + 2 * constants.W * moment_norm +
                               loss.second_moment - min_loss;
  const Vector excess_losses =
      parallel_tabulate(get_repetition_count(experiment), 1, [&](size_t stream_index) {
        return compute_excess_loss(
            online_setting, player, loss, min_loss,
            sample_from_stream(online_setting, stream_index, sample_direction));
      });
  test_expected_excess_loss(evidence, label, excess_losses, max_excess_loss,
                            constants.statistical_error(samples));
}

/// Returns the setting for the SGD claims. If N and N' are unspecified and default to a finite
/// value, N is the largest power of two that is within the work budget and at most (8 G / max(B^2
/// W, 1))^2, but at least 64.
const OnlineSetting& select_sgd_setting(Experiment& experiment, Evidence& evidence,
                                        const Errata& errata) {
  const Choices& user_values = experiment.instance().choices;
  const Parameters base_parameters = get_online_parameters(experiment);
  const Game& game = experiment.game();
  if (!base_parameters.samples || user_values.find("samples") ||
      user_values.find("greedy_samples")) {
    return get_online_setting(experiment, base_parameters, errata);
  }
  const OnlineConstants& constants = get_online_setting(experiment).constants();
  const double target_sample_count =
      square(8 * constants.G / max(constants.B * constants.B * constants.W, 1)).estimate();
  const double work_per_run =
      get_work_budget(base_parameters) / 8 / static_cast<double>(get_repetition_count(experiment));
  const double N = std::min(target_sample_count, work_per_run / estimate_sample_work(game));
  const Choices selected_values{
      {"samples", round_to_integer(std::exp2(std::floor(std::log2(std::max(N, 64.0)))))}};
  evidence.set_parameters(selected_values);
  return get_online_setting(experiment, base_parameters.with_values(selected_values), errata);
}

void check_lemma_15(Experiment& experiment, Evidence& evidence) {
  const Errata errata =
      get_active_errata(experiment, {.biased_estimator = true, .uniform_start = true});
  const Probe& probe = experiment.probes().back();
  const IterationProblem problem(experiment.game(), probe.x, probe.f, errata);
  const OnlineSetting& online_setting = select_sgd_setting(experiment, evidence, errata);
  check_excess_loss(experiment, evidence, online_setting, Player::min, problem.regression,
                    problem.estimator_regression, online_setting.parameters().samples, probe.label,
                    [&](OnlineSampler& sampler) {
                      SampledPolicyPair policies = make_sampled_policy_pair(sampler, probe);
                      return sampler.compute_iteration_direction(policies);
                    });
}

void check_eq_90(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const OnlineSetting& online_setting = select_sgd_setting(experiment, evidence, {});
  const Probe& previous_probe = experiment.probes().back();
  const PerPlayer<Policy> policies{round_policy(previous_probe.x, 8), previous_probe.f};
  const Vector V = policy_value(previous_probe.mdp, previous_probe.f);
  for (const Player player : both_players) {
    const ScoreRegression loss =
        greedy_regression(q_values(game, V), game.sigma(), policies, player);
    ScoreRegression estimator_loss = loss;
    estimator_loss.moment = compute_greedy_estimator_mean(game, V, policies, player);
    const std::string label =
        "the " + std::string(to_name(player)) + " player, " + previous_probe.label;
    check_excess_loss(
        experiment, evidence, online_setting, player, loss, estimator_loss,
        online_setting.parameters().greedy_samples, label, [&](OnlineSampler& sampler) {
          SampledPolicyPair previous_policies = make_sampled_policy_pair(sampler, previous_probe);
          SampledPolicyPair current_policies{sampler.make_policy(Player::max, policies.max),
                                             previous_policies.min};
          return sampler.compute_greedy_direction(current_policies, player, &previous_policies);
        });
  }
}

/// Returns the maximum of ||2 ((w . psi) psi - g_n)||^2 at one state, over the actions, the extreme
/// rollout values, both estimators, and w = +-W psi / ||psi||.
Real compute_max_squared_gradient(const Matrix<Real>& psi, const Real& W, const Real& L) {
  const auto get_score = [&](size_t b) { return Vector(psi.row(b).begin(), psi.row(b).end()); };
  Real max_squared_norm;
  for (size_t b = 0; b < psi.row_count(); ++b) {
    const Vector psi_b = get_score(b);
    // The unbiased g_n is extreme at Qhat - Vhat = L. The case -L equals this one with w negated.
    Table gradient_estimates{L * psi_b};
    for (size_t b_prime = 0; b_prime < psi.row_count(); ++b_prime)
      gradient_estimates.push_back(L * (psi_b - get_score(b_prime)));
    for (const Real& prediction : {W * l2_norm(psi_b), -W * l2_norm(psi_b)}) {
      for (const Vector& g : gradient_estimates)
        max_squared_norm = max(max_squared_norm, 4 * squared_norm(prediction * psi_b - g));
    }
  }
  return max_squared_norm;
}

void check_lemma_15_g(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Features features(game, Player::min);
  const Real W = get_online_parameters(experiment).radius;
  const Real B = sqrt(features.squared_score_bound());
  const Real G = 2 * B * (B * W + game.effective_horizon());
  for (const Probe& probe : experiment.probes()) {
    const Vector gradient_norms = parallel_tabulate(game.states(), 8, [&](size_t s) {
      return sqrt(compute_max_squared_gradient(compute_scores(features.at(s).phi, probe.f[s]), W,
                                               game.effective_horizon()));
    });
    evidence.at(probe.label).at_most(gradient_norms, Vector(game.states(), G));
  }
}

}  // namespace

Claims sgd_claims() {
  return {
      {.id = "lemma-15",
       .title = "Excess loss of SGD in Algorithm 3",
       .algorithm = "online",
       .reference = "Lemma 15, Appendix C",
       .statement = append_notation(
           "Run `N` steps of projected SGD with the unbiased estimator of lemma-14 and the step "
           "size `alpha = W/(G sqrt(N))`. Then the average `wbar` of the iterates has `E "
           "Loss(wbar) - min_w Loss(w) <= stat(N)`.",
           {notation::stat, notation::loss, notation::score, notation::radius, notation::L}),
       .erratum = "The lemma says that the excess regression loss of stochastic gradient descent "
                  "(SGD) in Algorithm 3 tends to 0 as the number of samples grows. That is false "
                  "for the printed algorithm, whose gradient estimator is biased (see lemma-14), "
                  "so that SGD can converge to a point that does not minimise the loss. The "
                  "correction is to use the unbiased estimator.",
       .fault = Fault::false_as_stated,
       .has_printed_form = true,
       .needs_positive_sigma = true,
       .space = make_online_search_space(),
       .check = check_lemma_15},
      {.id = "lemma-15-g",
       .title = "Norm of the stochastic gradients",
       .algorithm = "online",
       .reference = "proof of Lemma 15, Appendix C",
       .statement = append_notation(
           "Suppose that every score has `||psi|| <= B`, and that every rollout estimate lies in "
           "`[0, L]`. Then every stochastic gradient of Algorithm 3 has `||2 ((w'psi) psi - g_n)|| "
           "<= 2 B (B W + L)` in the Euclidean norm. The sampled term `g_n` may be the printed or "
           "the unbiased estimator of lemma-14.",
           {notation::score, notation::radius, notation::transpose, notation::L}),
       .erratum = "The proof of Lemma 15 bounds every stochastic gradient by `2 B (B W + L)`, for "
                  "scores of norm at most `B`, directions of norm at most `W` and `L = 1/(1 - "
                  "gamma)`. The paper does not say how a rollout estimates the Q-value. The bound "
                  "is right for estimates in `[0, L]`, such as those of nashcert, but the standard "
                  "estimate, a sum of rewards over a random number of time steps, is unbounded. "
                  "For that estimate, Theorem 3's constant `G = 2 B (B W + 2 L)` bounds the root "
                  "mean square of the gradient norm, which is enough for the proof.",
       .fault = Fault::gap_in_proof,
       .space = make_online_search_space(),
       .check = check_lemma_15_g},
      {.id = "eq-90",
       .title = "Excess loss of SGD in Algorithm 4",
       .algorithm = "online",
       .reference = "Eq. 90, Appendix C",
       .statement = append_notation(
           "After `N'` steps of projected SGD in Algorithm 4, the average `wbar` of the iterates "
           "has `E Loss'(wbar) - min_w Loss'(w) <= stat(N')`.",
           {notation::stat, notation::greedy_loss, notation::score, notation::radius, notation::L}),
       .erratum =
           "Eq. 90 bounds the excess loss of stochastic gradient descent by `G W/sqrt(N')`, for "
           "`N'` samples, gradients of norm at most `G` and iterates of norm at most `W`. The "
           "cited result gives that bound for the average of the iterates `w_0 ... w_{N'-1}`, but "
           "the paper's algorithms average `w_1 ... w_{N'}`. The correction multiplies the bound "
           "by `1 + 1/(2 N')`. No counterexample to the printed bound is known.",
       .fault = Fault::gap_in_proof,
       .needs_positive_sigma = true,
       .space = make_online_search_space(),
       .check = check_eq_90}};
}

}  // namespace nashcert
