// Lemma 5 (Eq. 22): Algorithm 2's regrets sum to at most R(T'), so its averages are nearly optimal.

#include "nashcert/stage/matrix_game.hpp"
#include "nashcert/zhao/long_runs.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// Algorithm 2's results at every state, for one value function.
struct GreedyResults {
  std::string label;
  /// Both sides of Lemma 5 at each state.
  std::vector<Bound<Real>> regret_inequalities;
  /// val(A) - min_b (x'A)_b at each state, where x is the output policy.
  Vector greedy_errors;

  Vector get_regret_bounds() const {
    return map_elements(regret_inequalities,
                        [](const Bound<Real>& bound) { return bound.rhs.value_or(0); });
  }
};

GreedyResults compute_greedy_results(const Experiment& experiment, const ProbeValue& probe_value,
                                     size_t round_count, const Errata& errata,
                                     Arithmetic arithmetic) {
  const Game& game = experiment.game();
  GreedyResults results{probe_value.label, std::vector<Bound<Real>>(game.states()),
                        Vector(game.states())};
  parallel_for(game.states(), 1, [&](size_t s) {
    const Matrix<Real> A = build_stage_matrix(game, s, probe_value.v, errata);
    const SelfPlayResult self_play = run_optimistic_self_play(
        A, round_count, game.effective_horizon(), errata.to_self_play_variant(), arithmetic);
    results.regret_inequalities[s] =
        lemma_5({std::max(A.row_count(), A.column_count()), round_count, game.effective_horizon()},
                compute_saddle_gap(A, self_play.average));
    results.greedy_errors[s] = solve_matrix_game(A).value - min_of(self_play.output * A);
    require_digits(Vector{results.regret_inequalities[s].lhs, results.greedy_errors[s]},
                   experiment.digits());
  });
  return results;
}

/// Runs Algorithm 2 at every state for each value function in `experiment.values()`, and calls
/// compare_results(results, T', evidence) once for each value function.
void check_greedy_results(Experiment& experiment, Evidence& evidence, const Errata& printed_errata,
                          const auto& compare_results) {
  using Results = std::vector<GreedyResults>;
  const Errata errata = get_active_errata(experiment, printed_errata);
  const std::vector<ProbeValue>& values = experiment.values();
  const double work_per_round =
      estimate_round_work(experiment.game()) * static_cast<double>(values.size());
  const SelectedParameters selection = select_round_count(experiment, work_per_round);
  const size_t round_count = selection.parameters.greedy_steps;
  evidence.set_parameters(selection.selected_values, selection.required_parameters);
  const EnclosureBudget budget(experiment.game(), selection.parameters,
                               work_per_round * static_cast<double>(round_count),
                               experiment.instance().choices.find("greedy_steps").has_value());
  LongRun<Results>(experiment, make_cache_key(errata), budget, [&](Arithmetic arithmetic) {
    return map_elements(values, [&](const ProbeValue& probe_value) {
      return compute_greedy_results(experiment, probe_value, round_count, errata, arithmetic);
    });
  }).check_outcome(evidence, [&](const Results& all_results, Evidence& run_evidence) {
    for (const GreedyResults& results : all_results)
      compare_results(results, round_count, run_evidence.at(results.label));
  });
}

void check_lemma_5(Experiment& experiment, Evidence& evidence) {
  check_greedy_results(
      experiment, evidence, {.missing_discount = true, .descending_max_player = true},
      [](const GreedyResults& results, size_t, Evidence& run_evidence) {
        run_evidence.at_most(
            map_elements(results.regret_inequalities, std::mem_fn(&Bound<Real>::lhs)),
            results.get_regret_bounds(), results.regret_inequalities[0].trivial);
      });
}

void check_alg_2_output(Experiment& experiment, Evidence& evidence) {
  check_greedy_results(
      experiment, evidence, {.last_iterate = true},
      [&](const GreedyResults& results, size_t round_count, Evidence& run_evidence) {
        run_evidence.at_most(results.greedy_errors,
                             ratio(1, round_count) * results.get_regret_bounds(),
                             experiment.game().effective_horizon());
      });
}

}  // namespace

Claims lemma_5_claims() {
  // R(T') is below the trivial bound T' L only for T' above about 600, or more for larger L.
  const SearchSpace long_run_space{.max_state_count = 1,
                                   .count_limits = {{"greedy_steps", 4000}},
                                   .effective_horizon = 4,
                                   .unset_parameters = {"greedy_steps"}};
  return {{.id = "lemma-5",
           .title = "Regret of self-play in Algorithm 2",
           .aliases = {"eq-22"},
           .reference = "Lemma 5 (Eq. 22), Appendix B",
           .statement = append_notation(lemma_5.statement(),
                                        {notation::regret_bound, notation::transpose, notation::L}),
           .erratum =
               "The paper states the lemma for the printed Algorithm 2, whose max player updates "
               "with the wrong sign (see alg-2-sign) and whose payoff matrix omits `gamma` (see "
               "eq-6). The lemma is false for that algorithm. On the payoff matrix ((1, 1), (0, "
               "0)), the max player never plays its optimal first action with a probability above "
               "1/2, so the duality gap of the average strategies is at least 1/2 after any number "
               "of steps. The correction is to restore both the sign and `gamma`.",
           .fault = Fault::false_as_stated,
           .has_printed_form = true,
           .space = long_run_space,
           .check = check_lemma_5},
          {.id = "alg-2-output",
           .title = "Greedy error of Algorithm 2's output",
           .reference = "Algorithm 2, Section 4",
           .statement = append_notation(
               "After `T'` self-play steps on a payoff matrix `A`, Algorithm 2 returns the max "
               "player's average strategy `xbar`. That strategy guarantees nearly the value "
               "`val(A)` of the matrix game: `val(A) - min_b (xbar'A)_b <= R(T')/T'`.",
               {notation::regret_bound, notation::transpose, notation::L}),
           .erratum =
               "Algorithm 2 is printed as returning the max player's last iterate `x_{T'}`. The "
               "error bound is false for the last iterate, because the regret bound applies to the "
               "average of the iterates. The correction is to return the average, as the published "
               "version does. The transcription may have lost the bar that denotes the average.",
           .fault = Fault::fixed_in_published_version,
           .has_printed_form = true,
           .space = long_run_space,
           .check = check_alg_2_output}};
}

}  // namespace nashcert
