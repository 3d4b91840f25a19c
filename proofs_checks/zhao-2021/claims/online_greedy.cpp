// Eq. 88 and 96: Algorithm 4's regret in one step, and its greedy error after T' steps.

#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/zhao/online_checks.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

void check_eq_88(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const OnlineSetting& online_setting = get_online_setting(experiment);
  const Features& features = online_setting.features(Player::max);
  const OnlineConstants& constants = online_setting.constants();
  if (constants.greedy_eta.is_zero())
    return evidence.not_applicable(
        "the step size eta' must be positive; got 0, because radius is 0 or each player has one "
        "action");
  const Vector sigma = game.sigma();
  const JointTable A = q_values(game, experiment.values().back().v);
  Random random = experiment.make_random_generator();
  for (const Probe& probe : experiment.probes()) {
    const Vector xi = generate_vector(random, features.dimension(), random.draw_integer(0, 4));
    const Policy x = features.compute_policy(xi);
    const ScoreRegression loss = greedy_regression(A, sigma, {x, probe.f}, Player::max);
    const Policy comparator_policy = generate_policy(random, game, Player::max, false);
    for (const Vector& w : {online_setting.find_minimiser(Player::max, loss),
                            generate_vector(random, features.dimension(), constants.W)}) {
      const Policy next_x = features.compute_policy(xi + constants.greedy_eta * w);
      Real regret;
      Real kl_decrease;
      for (size_t s = 0; s < game.states(); ++s) {
        regret += sigma[s] * dot(comparator_policy[s] - x[s], A[s] * probe.f[s]);
        kl_decrease += sigma[s] * (kl_divergence(comparator_policy[s], x[s]) -
                                   kl_divergence(comparator_policy[s], next_x[s]));
      }
      const Real mismatch = largest_ratio(flatten_table(comparator_policy), flatten_table(x));
      evidence.at(probe.label)
          .at_most(regret,
                   kl_decrease / constants.greedy_eta +
                       sqrt(clip_to_nonnegative_range(mismatch * loss.compute_loss(features, w))) +
                       constants.beta * constants.greedy_eta * square(constants.W) / 2,
                   constants.L);
    }
  }
}

/// Returns the T' iterates of Algorithm 4 on the random stream `stream_index`, where V_{k-1} is the
/// value of `previous_probe`. They are rationals for Exactness::insisted, and balls otherwise.
std::vector<PerPlayer<Policy>> sample_greedy_iterates(const OnlineSetting& online_setting,
                                                      const Probe& previous_probe,
                                                      size_t stream_index, Exactness exactness) {
  return sample_from_stream(online_setting, stream_index, [&](OnlineSampler& sampler) {
    SampledPolicyPair previous_policies = make_sampled_policy_pair(sampler, previous_probe);
    return map_elements(
        run_greedy_loop(sampler, sampler.make_greedy_direction_function(&previous_policies)),
        [&](const SampledPolicyPair& policies) {
          return exactness == Exactness::insisted
                     ? convert_to_exact_policies(policies, online_setting.game())
                     : convert_to_enclosed_policies(policies, online_setting.game());
        });
  });
}

bool has_sampled_rounds(const Parameters& parameters) {
  return parameters.greedy_samples && parameters.greedy_steps > 1;
}

void check_greedy_error(const Errata& errata, Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const OnlineSetting& online_setting =
      select_online_setting(experiment, evidence, errata, {"greedy_steps"}, compute_eq_96_bound,
                            [](const IterationCounts& counts) { return 2 * counts.greedy_steps; });
  const auto compute_bound = [&](const OnlineTerms& terms) {
    return compute_eq_96_bound(online_setting, get_iteration_counts(online_setting.parameters()),
                               terms);
  };
  const auto measure_iterates = [&](const Vector& V,
                                    const std::vector<PerPlayer<Policy>>& iterates) {
    return MeasuredRun{
        dot(game.sigma(),
            compute_greedy_errors(game, compute_greedy_output(online_setting, iterates), V)),
        measure_greedy_terms(online_setting, V, iterates)};
  };
  if (!has_sampled_rounds(online_setting.parameters())) {
    const auto& [label, V] = experiment.values().back();
    const MeasuredRun run = measure_iterates(V, online_setting.run_greedy_step_limit(V));
    return evidence.at(label).at_most(run.error, compute_bound(run.terms),
                                      game.effective_horizon());
  }
  const Probe& previous_probe = experiment.probes().back();
  const Vector V = policy_value(previous_probe.mdp, previous_probe.f);
  test_expected_error(
      experiment, evidence, previous_probe.label,
      [&](size_t stream_index) {
        return measure_iterates(
            V, sample_greedy_iterates(online_setting, previous_probe, stream_index, {}));
      },
      compute_bound);
}

/// Checks that the greedy error of Algorithm 4's average policy is at most the sum of the mean
/// regrets. If `experiment.as_printed()`, checks Eq. 96 for the last iterate instead.
void check_alg_4_output(Experiment& experiment, Evidence& evidence) {
  if (experiment.as_printed())
    return check_greedy_error({.online_last_iterate = true}, experiment, evidence);
  const Game& game = experiment.game();
  const OnlineSetting& online_setting = get_online_setting(experiment);
  const Probe& previous_probe = experiment.probes().back();
  const bool is_sampled_run = has_sampled_rounds(online_setting.parameters());
  const Vector& V = is_sampled_run ? previous_probe.value() : experiment.values().back().v;
  const auto iterates = is_sampled_run ? sample_greedy_iterates(online_setting, previous_probe, 0,
                                                                Exactness::insisted)
                                       : online_setting.run_greedy_step_limit(V);
  const JointTable A = q_values(game, V);
  const Vector regrets = tabulate(game.states(), [&](size_t s) {
    PerPlayer<Vector> payoffs{Vector(A[s].row_count()), Vector(A[s].column_count())};
    for (const auto& [x, f] : iterates)
      payoffs = {payoffs.max + A[s] * f[s], payoffs.min + x[s] * A[s]};
    return (max_of(payoffs.max) - min_of(payoffs.min)) / iterates.size();
  });
  evidence
      .at(is_sampled_run ? "one sampled run that starts from " + previous_probe.label
                         : experiment.values().back().label)
      .at_most(dot(game.sigma(),
                   compute_greedy_errors(game, compute_greedy_output(online_setting, iterates), V)),
               dot(game.sigma(), regrets), game.effective_horizon());
}

}  // namespace

Claims online_greedy_claims() {
  return {
      {.id = "eq-88",
       .title = "Regret of one step of Algorithm 4",
       .algorithm = "online",
       .reference = "Eq. 88, Appendix C",
       .statement = append_notation(
           "Let a step of size `eta'` in the direction `w` turn the max policy `x^t` into "
           "`x^{t+1}`, while the min policy is `f^t`. Then every max policy `x^*` satisfies `E_{s "
           "~ sigma} (x^* - x^t)'A_s f^t <= E_{s ~ sigma} [KL(x^*||x^t) - KL(x^*||x^{t+1})]/eta' + "
           "sqrt(||x^*/x^t|| Loss'(w)) + beta eta' W^2/2`.",
           {notation::stage_matrix, notation::greedy_loss, notation::score, notation::radius,
            notation::smoothness, notation::sigma, notation::largest_ratio, notation::kl,
            notation::transpose}),
       .needs_positive_sigma = true,
       .space = make_online_search_space(),
       .check = check_eq_88},
      {.id = "eq-96",
       .title = "Expected greedy error of Algorithm 4",
       .algorithm = "online",
       .aliases = {"eq-100"},
       .reference = "Eq. 96 and 100, Appendix C",
       .statement = append_notation(
           "Run `T'` self-play steps of Algorithm 4 with `N'` samples each. Then the expected "
           "greedy error of the average max policy, averaged over `sigma`, is at most `e' = 2 "
           "sqrt(2 beta W^2 ln(n)/T') + 2 iota sqrt(approx' + stat(N'))`.",
           {notation::greedy_error,
            "`n` is the largest number of actions that a player has at a state.",
            "`iota^2` bounds the ratio of an action's probability under a best response to its "
            "probability under any iterate.",
            "`approx'` bounds the approximation error: the least regression loss that a direction "
            "`w` can reach with a player's features.",
            notation::radius, notation::stat, notation::smoothness, notation::sigma, notation::L}),
       .erratum =
           "Theorem 3 quotes this bound with `N`, the number of samples per step of Algorithm 3. "
           "The bound needs `N'`, the number of samples per step of Algorithm 4, as Eq. 96 has it.",
       .needs_positive_sigma = true,
       .space = make_online_search_space(),
       .check = std::bind_front(check_greedy_error, Errata())},
      {.id = "alg-4-output",
       .title = "Greedy error of Algorithm 4's output",
       .algorithm = "online",
       .reference = "Algorithm 4, Section 5",
       .statement = append_notation(
           "Algorithm 4 returns the average of the max player's action probabilities over its "
           "self-play steps. The greedy error of that average policy is at most the sum of the two "
           "players' average regrets, when both sides are averaged over `sigma`. The claim eq-96 "
           "bounds that sum.",
           {notation::greedy_error, notation::sigma}),
       .erratum = "Algorithm 4 is printed as returning the max player's last iterate `x_{T'}`. The "
                  "error bound of Eq. 96 is false for the last iterate, because it is derived for "
                  "the average of the iterates. The correction is to return the average, as the "
                  "published version does.",
       .fault = Fault::fixed_in_published_version,
       .has_printed_form = true,
       .needs_positive_sigma = true,
       .space = {.max_state_count = 1,
                 .max_action_count = 2,
                 .count_limits = {{"greedy_steps", 100}},
                 .effective_horizon = 2,
                 .has_features = true},
       .check = check_alg_4_output}};
}

}  // namespace nashcert
