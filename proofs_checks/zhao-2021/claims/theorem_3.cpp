// Theorem 3: Lemma 2 in expectation, with the errors of Lemma 16 and Eq. 96. If N is infinite, only
// the choice of each f^k among the T iterates is random. A path is one sequence of those choices.
// If there are at most 64 paths, they are enumerated instead of sampled.

#include <cmath>

#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/zhao/online_checks.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

constexpr double max_path_count = 64;

double count_paths(const IterationCounts& counts) {
  return std::pow(counts.steps, counts.outer - 1);
}

Real compute_final_gap(const Game& game, const Vector& V_star, const Policy& x) {
  return gap(game, V_star, guarantee(game, Player::max, x));
}

/// Returns the mean final gap, and the maxima of approx, approx' and iota^2, over all paths that
/// continue from outer step `k` with V_{k-1} = `V`.
MeasuredRun measure_all_paths(const OnlineSetting& online_setting, const Vector& V_star, size_t k,
                              const Vector& V) {
  const auto iterates = online_setting.run_greedy_step_limit(V);
  const Policy x = compute_greedy_output(online_setting, iterates);
  OnlineTerms terms = measure_greedy_terms(online_setting, V, iterates);
  if (k == online_setting.parameters().outer)
    return {compute_final_gap(online_setting.game(), V_star, x), terms};
  const IterationStepMeasurement measurement(
      online_setting, x,
      online_setting.run_iteration_step_limit(x, online_setting.parameters().steps));
  const auto paths = parallel_tabulate(measurement.values.size(), 1, [&](size_t t) {
    return measure_all_paths(online_setting, V_star, k + 1, measurement.values[t]);
  });
  for (const MeasuredRun& path : paths) terms = max(terms, path.terms);
  return {mean(map_elements(paths, std::mem_fn(&MeasuredRun::error))),
          max(terms, measurement.terms)};
}

MeasuredRun measure_sampled_path(const OnlineSetting& online_setting, const Vector& V_star,
                                 size_t stream_index) {
  const Game& game = online_setting.game();
  const auto steps = online_setting.run_outer_steps(
      Random::derive_seed(online_setting.parameters().seed, stream_index), true);
  OnlineTerms terms;
  Vector V(game.states());
  for (const auto& [output, greedy_iterates, min_iterates] : steps) {
    terms = max(terms, measure_greedy_terms(online_setting, V, greedy_iterates));
    if (&min_iterates == &steps.back().min_iterates) break;  // f^K does not affect x^K.
    terms = max(terms, IterationStepMeasurement(online_setting, output.max, min_iterates).terms);
    V = policy_value(game, output.max, output.min);
  }
  return {compute_final_gap(game, V_star, steps.back().output.max), terms};
}

void check_theorem_3(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Concentrability& c = experiment.concentrability();
  const Real c_prime = experiment.concentrability_from_sigma().c_prime();
  const auto compute_bound = [&](const OnlineSetting& setting, const IterationCounts& counts,
                                 const OnlineTerms& terms) {
    const ErrorLevels levels{compute_lemma_16_bound(setting, counts, c_prime, terms),
                             compute_eq_96_bound(setting, counts, terms)};
    return lemma_2.compute_bound({game, &c, static_cast<size_t>(counts.outer), levels}).value_or(0);
  };
  const auto run_count = static_cast<double>(get_repetition_count(experiment) + pilot_run_count);
  const OnlineSetting& online_setting = select_online_setting(
      experiment, evidence, {}, {"outer", "steps", "greedy_steps"}, compute_bound,
      [&](const IterationCounts& counts) {
        const double path_count = count_paths(counts);
        return path_count <= max_path_count
                   ? 2 * (path_count + counts.outer - 1) * counts.greedy_steps
                   : run_count * counts.outer * (counts.steps + 2 * counts.greedy_steps);
      },
      [](const IterationCounts& counts) { return count_paths(counts) > max_path_count; });
  const IterationCounts counts = get_iteration_counts(online_setting.parameters());
  const Vector& V_star = experiment.optimal_value();
  const std::string label =
      "outer iteration K = " + std::to_string(online_setting.parameters().outer);
  if (!online_setting.parameters().samples && count_paths(counts) <= max_path_count) {
    const MeasuredRun path_summary =
        measure_all_paths(online_setting, V_star, 1, Vector(game.states()));
    return evidence.at(label + ", exact expectation")
        .at_most(path_summary.error, compute_bound(online_setting, counts, path_summary.terms),
                 game.effective_horizon());
  }
  test_expected_error(
      experiment, evidence, label,
      [&](size_t stream_index) {
        return measure_sampled_path(online_setting, V_star, stream_index);
      },
      [&](const OnlineTerms& terms) { return compute_bound(online_setting, counts, terms); });
}

}  // namespace

Claims theorem_3_claims() {
  SearchSpace space = make_online_search_space();
  space.max_state_count = 2;
  space.effective_horizon = 2;
  space.cases_per_budget = 10;
  space.unset_parameters = {"outer", "steps", "greedy_steps", "eta", "radius", "samples"};
  return {
      {.id = "theorem-3",
       .title = "Expected gap of the sample-based Algorithm 3",
       .algorithm = "online",
       .aliases = {"eq-98"},
       .reference = "Theorem 3, Section 5",
       .statement = append_notation(
           "Run Algorithms 3 and 4 with the unbiased estimator of lemma-14, the start distribution "
           "of alg-3-start and the averaged output of alg-4-output. Then the expected optimality "
           "gap of the output is `E gap(x^K) <= 2 S(1,K) e + S(0,K) e' + 2 S(K,K+1)`. Here `e` is "
           "the bound of the claim lemma-16 on the expected error of the min player's approximate "
           "best response, and `e'` is the bound of the claim eq-96 on the expected error of the "
           "max player's greedy step.",
           {"`K` is the number of outer iterations, and `x^K` is the max policy of the last one.",
            notation::gap, notation::S, notation::concentrability, notation::sigma}),
       .erratum =
           "The printed proof uses Lemmas 14 to 16, which are false for the printed Algorithm 3 "
           "because its gradient estimator is biased (see lemma-14). The printed theorem is "
           "therefore unproved, but we do not know it to be false. The bias can trap the min "
           "player in a suboptimal policy (see alg-3-lock-in), yet that has given no "
           "counterexample to the theorem, for this reason. The output is a max policy, so the min "
           "player's error affects the output only through a state where the max player's actions "
           "have different consequences. At such a state, the printed regression loss has a "
           "positive approximation error, and the printed bound grows with that error. The "
           "correction is to use an unbiased estimator and the corrected Lemma 16. Eq. 98 also "
           "prints the concentrability coefficient `C^{k,k+1,0}` as `C^{k+1,0}`.",
       .fault = Fault::gap_in_proof,
       .needs_positive_sigma = true,
       .space = space,
       .check = check_theorem_3}};
}

}  // namespace nashcert
