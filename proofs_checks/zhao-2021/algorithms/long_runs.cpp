#include "nashcert/zhao/long_runs.hpp"

namespace nashcert {

const SelectedParameters& get_selected_parameters(Experiment& experiment, Algorithm algorithm) {
  return experiment.cached(get_name(algorithm), [&] {
    Choices user_values = experiment.instance().choices;
    // Theorem 2 requires eta = (1 - gamma) / tau, so a specified eta is removed. tau is set
    // explicitly, which prevents its automatic selection.
    if (algorithm == Algorithm::entropy && user_values.find("eta")) {
      user_values.erase("eta");
      user_values.set("tau", parameters_of(experiment).tau);
    }
    return select_theorem_parameters(
        get_convergence_theorem(algorithm), experiment.game(),
        experiment.has_positive_sigma() ? &experiment.concentrability() : nullptr, algorithm,
        user_values);
  });
}

LongRun<std::vector<StepErrors>> make_selected_run(Experiment& experiment, Algorithm algorithm,
                                                   const Errata& errata) {
  const Game& game = experiment.game();
  const SelectedParameters& selection = get_selected_parameters(experiment, algorithm);
  return {experiment, get_name(algorithm) + make_cache_key(errata),
          make_enclosure_budget(game, selection), [&, algorithm, errata](Arithmetic arithmetic) {
            std::vector<StepErrors> errors = measure_errors(
                game,
                run_population_npg(game, algorithm, selection.parameters, errata, arithmetic));
            require_digits(errors, experiment.digits());
            return errors;
          }};
}

SelectedParameters select_round_count(const Experiment& experiment, double work_per_round) {
  const Game& game = experiment.game();
  const double L = game.effective_horizon().estimate();
  const auto compute_bound = [&](const IterationCounts& counts) {
    const Real round_count = round_to_integer(counts.greedy_steps);
    return lemma_5.compute_bound({most_actions(game), round_count, game.effective_horizon()})
               .value_or(0) /
           round_count;
  };
  return select_counts(
      {compute_bound,
       [&](const IterationCounts& counts) { return counts.greedy_steps * work_per_round; },
       get_unset_names({"greedy_steps"}, experiment.instance().choices), 0.95 * L, L / 10, 0.125},
      parameters_of(experiment));
}

}  // namespace nashcert
