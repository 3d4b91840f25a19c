// Lemma 16 (Eq. 99): the expected error of Algorithm 3's iteration step. If N is infinite or T = 1,
// the expectation is a finite mean over the iterates, so the verdict is certified.

#include "nashcert/zhao/online_checks.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

bool has_sampled_steps(const Parameters& parameters) {
  return parameters.samples && parameters.steps > 1;
}

const OnlineSetting& select_iteration_setting(Experiment& experiment, Evidence& evidence,
                                              const Errata& errata) {
  const Real c_prime = experiment.concentrability_from_sigma().c_prime();
  return select_online_setting(
      experiment, evidence, errata, {"steps"},
      [&](const OnlineSetting& setting, const IterationCounts& counts, const OnlineTerms& terms) {
        return compute_lemma_16_bound(setting, counts, c_prime, terms);
      },
      [](const IterationCounts& counts) { return counts.steps; });
}

void check_iteration_error(Experiment& experiment, Evidence& evidence,
                           const OnlineSetting& online_setting, const auto& compute_lemma_bound) {
  const Game& game = experiment.game();
  const Parameters& parameters = online_setting.parameters();
  const Opponent& x = experiment.opponents().back();
  const Real best_response_value = dot(game.sigma(), x.response().value);
  const Real c_prime = experiment.concentrability_from_sigma().c_prime();
  const auto compute_bound = [&](const OnlineTerms& terms) {
    return compute_lemma_bound(online_setting, get_iteration_counts(parameters), c_prime, terms);
  };
  const auto measure_iterates = [&](const std::vector<Policy>& iterates) {
    const IterationStepMeasurement measurement(online_setting, x.x, iterates);
    const Vector mean_values =
        map_elements(measurement.values, [&](const Vector& V) { return dot(game.sigma(), V); });
    return MeasuredRun{mean(mean_values) - best_response_value, measurement.terms};
  };
  if (!has_sampled_steps(parameters)) {
    const MeasuredRun run =
        measure_iterates(online_setting.run_iteration_step_limit(x.x, parameters.steps));
    return evidence.at(x.label).at_most(run.error, compute_bound(run.terms),
                                        game.effective_horizon());
  }
  const auto measure_run = [&](size_t stream_index) {
    return measure_iterates(
        sample_from_stream(online_setting, stream_index, [&](OnlineSampler& sampler) {
          return map_elements(
              collect_min_iterates(sampler, sampler.make_policy(Player::max, x.x),
                                   parameters.steps),
              [&](const SampledPolicy& f) { return convert_to_enclosed_policies(f, game); });
        }));
  };
  test_expected_error(experiment, evidence, x.label, measure_run, compute_bound);
}

void check_lemma_16(Experiment& experiment, Evidence& evidence) {
  const Errata errata =
      get_active_errata(experiment, {.biased_estimator = true, .uniform_start = true});
  check_iteration_error(
      experiment, evidence, select_iteration_setting(experiment, evidence, errata),
      experiment.as_printed() ? compute_printed_lemma_16_bound : compute_lemma_16_bound);
}

/// Tests Lemma 15 at every step of sampled runs. The lemma bounds each step's excess loss in
/// expectation conditional on the earlier steps, so each step is a valid sample.
void check_excess_loss_along_runs(Experiment& experiment, Evidence& evidence,
                                  const OnlineSetting& online_setting) {
  const Game& game = experiment.game();
  const Parameters& parameters = online_setting.parameters();
  const Opponent& x = experiment.opponents().back();
  const size_t run_count =
      (4 * get_repetition_count(experiment) + parameters.steps - 1) / parameters.steps;
  const Table excess_losses = parallel_tabulate(run_count, 1, [&](size_t stream_index) {
    return sample_from_stream(online_setting, stream_index, [&](OnlineSampler& sampler) {
      Vector run_excess_losses;
      run_iteration_loop(
          sampler, sampler.make_policy(Player::max, x.x), parameters.steps,
          [&](const SampledPolicyPair& policies, const std::vector<double>& w) {
            const ScoreRegression loss =
                IterationProblem(game, x.x, convert_to_enclosed_policies(policies.min, game),
                                 online_setting.errata())
                    .regression;
            const Real min_loss = online_setting.approximation_error(Player::min, loss);
            run_excess_losses.push_back(
                compute_excess_loss(online_setting, Player::min, loss, min_loss, w));
          });
      return run_excess_losses;
    });
  });
  const OnlineConstants& constants = online_setting.constants();
  test_expected_excess_loss(evidence, "excess loss of each NPG step against " + x.label,
                            flatten_table(excess_losses),
                            square(constants.B * constants.W + constants.L),
                            constants.statistical_error(parameters.samples));
}

void check_alg_3_lock_in(Experiment& experiment, Evidence& evidence) {
  const OnlineSetting& online_setting = select_iteration_setting(
      experiment, evidence, {.biased_estimator = experiment.as_printed(), .uniform_start = true});
  if (has_sampled_steps(online_setting.parameters())) {
    return check_excess_loss_along_runs(experiment, evidence, online_setting);
  }
  check_iteration_error(experiment, evidence, online_setting, compute_lemma_16_bound);
}

}  // namespace

Claims lemma_16_claims() {
  return {{.id = "lemma-16",
           .title = "Expected iteration error of Algorithm 3",
           .algorithm = "online",
           .aliases = {"eq-99"},
           .reference = "Lemma 16 and Eq. 99, Appendix C",
           .statement = append_notation(
               "Fix `x`, and run `T` natural policy gradient steps of Algorithm 3 with `N` samples "
               "each, the unbiased estimator of lemma-14 and the start distribution of "
               "alg-3-start. Then the expected iteration error of the returned min policy, "
               "averaged over `sigma`, is at most `e = L sqrt(2 beta W^2 ln(nB)/T) + L^2 sqrt(nB "
               "C'_{sigma,sigma} (approx + stat(N)))`.",
               {notation::iteration_error,
                "`approx` bounds the approximation error: the least regression loss that a "
                "direction `w` can reach with the min player's features.",
                notation::radius, notation::stat, notation::smoothness, notation::c_prime,
                notation::sigma, notation::nB, notation::L}),
           .erratum =
               "The first term of the printed bound is `sqrt(2 beta W^2 ln(nB)/T)`, the "
               "optimisation error after `T` natural policy gradient steps. That term comes from "
               "Lemma 13, which multiplies it by `L = 1/(1 - gamma)`. The printed bound omits the "
               "factor `L`, and the error can exceed it. The correction restores the factor.",
           .fault = Fault::false_as_stated,
           .has_printed_form = true,
           .needs_positive_sigma = true,
           .space = make_online_search_space(),
           .check = check_lemma_16},
          {.id = "alg-3-lock-in",
           .title = "Algorithm 3's error with uniform first actions",
           .algorithm = "online",
           .aliases = {"alg-3-wrong-output"},
           .reference = "Lemma 16 and its proof, Appendix C",
           .statement = append_notation(
               "Run Algorithm 3 with the unbiased estimator of lemma-14 and the paper's start "
               "distribution, which draws both players' first actions uniformly. Then the "
               "direction `wbar` of each step has `E Loss(wbar) - min_w Loss(w) <= stat(N)`. The "
               "iteration error therefore obeys the bound of lemma-16, with `nA nB` in place of "
               "`nB` in its second term. Runs with finitely many samples test the excess loss, and "
               "runs with `N = inf` test the iteration error.",
               {notation::loss, notation::score, notation::stat, notation::radius,
                notation::iteration_error, notation::action_counts, notation::L}),
           .erratum =
               "Lemma 16 bounds the excess regression loss and the iteration error of the printed "
               "Algorithm 3, whose gradient estimator is biased (see lemma-14). Its bounds are "
               "smaller than the corrected ones. The bias favours the action that already has the "
               "higher probability, so the min player can converge to a suboptimal policy and stay "
               "there. Restoring the factor `L = 1/(1 - gamma)` that Lemma 16 omits is therefore "
               "not enough. The correction is to use the unbiased estimator as well.",
           .fault = Fault::false_as_stated,
           .has_printed_form = true,
           .needs_positive_sigma = true,
           .space = make_online_search_space(),
           .check = check_alg_3_lock_in}};
}

}  // namespace nashcert
