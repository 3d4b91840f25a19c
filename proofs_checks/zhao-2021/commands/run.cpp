#include "nashcert/algorithms/run.hpp"

#include <fmt/format.h>

#include "nashcert/algorithms/bounds.hpp"
#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/game/paper_form.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/paper.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/zhao/counts.hpp"
#include "nashcert/zhao/online.hpp"
#include "nashcert/zhao/reference.hpp"

namespace nashcert {
namespace {

/// V* and the concentrability coefficients, with which the iterates are measured. They are computed
/// once, and do not depend on the working precision of the run.
struct BaselineValues {
  BaselineValues(const Game& game, int requested_digits)
      : form(game),
        digits(requested_digits),
        inner_digits(digits + estimate_integer_digits(form.scale) + 2) {
    const PrecisionScope scope(compute_initial_precision(inner_digits));
    const Game& paper_game = form.game;
    V_star = solve(paper_game, inner_digits).value();
    if (lemma_2.check_hypotheses({paper_game, nullptr, 1, {}})) return;
    concentrability.emplace(
        paper_game, paper_game.rho(), paper_game.sigma(),
        ConcentrabilityOptions{inner_digits +
                               2 * estimate_integer_digits(paper_game.effective_horizon()) + 4});
  }

  PaperForm form;
  int digits;
  int inner_digits;
  Vector V_star;
  std::optional<Concentrability> concentrability;

  const Concentrability* get_concentrability() const {
    return concentrability ? &*concentrability : nullptr;
  }
  Schedule make_schedule(const Run& run, size_t K) const {
    return Schedule::from_parameters(form.game, get_concentrability(), run.algorithm,
                                     run.parameters, K, run.errata);
  }
};

std::vector<Iteration> measure_iterations(const BaselineValues& baseline, const Run& run,
                                          const std::vector<OuterStep>& steps) {
  const PaperForm& form = baseline.form;
  const std::vector<StepErrors> errors = measure_errors(form.game, steps);
  const Vector scaled_sigma = form.scale * form.original.sigma();
  const std::vector<ErrorLevels> levels = compute_error_levels(errors, form.game.sigma());
  return tabulate(steps.size(), [&](size_t i) {
    const Bound<Real> lemma_bound =
        lemma_2({form.game, baseline.get_concentrability(), i + 1, levels[i]},
                {baseline.V_star, errors[i].guarantee});
    Iteration iteration{steps[i].x, form.to_original_values(steps[i].value),
                        form.scale * lemma_bound.lhs, dot(scaled_sigma, errors[i].greedy),
                        dot(scaled_sigma, errors[i].iteration)};
    iteration.max_policy.resize(scaled_sigma.size());
    if (lemma_bound.rhs) iteration.bound = form.scale * *lemma_bound.rhs;
    if (run.algorithm == Algorithm::online) return iteration;
    if (const auto bound = get_convergence_theorem(run.algorithm)
                               .compute_bound(baseline.make_schedule(run, i + 1))) {
      iteration.theorem_bound = form.scale * *bound;
    }
    return iteration;
  });
}

void run_online_algorithm(const BaselineValues& baseline, bool uses_reference, Run& run) {
  const Game& game = baseline.form.game;
  const OnlineSetting online_setting(game, run.parameters, run.errata);
  const std::vector<OuterStep> steps =
      uses_reference ? reference::run_algorithm_3(game, run.parameters, run.errata)
                     : online_setting.run_algorithm_3(run.parameters.seed);
  run.iterations = measure_iterations(baseline, run, steps);
  Vector previous_value(game.states());
  for (size_t i = 0; i < steps.size(); previous_value = steps[i++].value) {
    const auto& [x, f, value] = steps[i];
    run.iterations[i].approximation_error = online_setting.approximation_error(
        Player::min, IterationProblem(game, x, f, run.errata).regression);
    run.iterations[i].greedy_approximation_error = online_setting.approximation_error(
        Player::max,
        greedy_regression(q_values(game, previous_value), game.sigma(), {x, f}, Player::max));
  }
  const OnlineConstants& constants = online_setting.constants();
  run.constants = {{"eta", constants.eta},
                   {"greedy_eta", constants.greedy_eta},
                   {"B", constants.B},
                   {"beta", constants.beta},
                   {"G", constants.G}};
}

void require_run_digits(const Run& run, bool includes_bounds, int digits) {
  for (const Iteration& iteration : run.iterations) {
    require_digits(iteration.max_policy, digits);
    require_digits(iteration.value, digits);
    require_digits(Vector{iteration.gap, iteration.greedy_error, iteration.iteration_error,
                          iteration.approximation_error.value_or(0),
                          iteration.greedy_approximation_error.value_or(0)},
                   digits);
    if (includes_bounds)
      require_digits(Vector{iteration.bound.value_or(0), iteration.theorem_bound.value_or(0)},
                     digits);
  }
}

Run measure_algorithm(const BaselineValues& baseline, Algorithm algorithm,
                      const SelectedParameters& selection, const Errata& errata,
                      bool uses_reference = false) {
  const Game& paper_game = baseline.form.game;
  const Parameters& parameters = selection.parameters;
  Run run{.algorithm = algorithm,
          .parameters = parameters,
          .errata = errata,
          .notes = baseline.form.format_notes(),
          .trivial_bound = baseline.form.scale * paper_game.effective_horizon(),
          .required_parameters = selection.required_parameters};
  if (errata != Errata::make_all_enabled()) {
    for (const std::string& id : errata.get_inapplicable_ids(algorithm))
      run.notes.push_back(
          "The erratum " + id +
          " has no effect, because it concerns a step that this algorithm does not have.");
  }
  if (const ViolatedHypothesis violation = lemma_2.check_hypotheses({paper_game, nullptr, 1, {}})) {
    run.notes.push_back("Lemma 2 gives no bound, because " + *violation + ".");
  }
  const bool has_converged_bounds =
      baseline.concentrability && baseline.concentrability->has_converged();
  if (baseline.concentrability && !has_converged_bounds) {
    run.notes.emplace_back(
        "The bounds are valid but may be loose, because the computation of the concentrability "
        "coefficients reached its work limit.");
  }
  if (uses_reference)
    run.notes.emplace_back(
        "The reference implementation, which follows the paper's pseudocode line by line, computed "
        "the iterates.");
  if (algorithm == Algorithm::online) {
    if (parameters.samples && !uses_reference) run.arithmetic = Arithmetic::rounded;
    return with_rising_precision(baseline.inner_digits, [&] {
      run_online_algorithm(baseline, uses_reference, run);
      require_run_digits(run, has_converged_bounds, baseline.digits);
      return run;
    });
  }
  const auto run_population_algorithm = [&](Arithmetic arithmetic) {
    const auto steps =
        uses_reference ? reference::run_algorithm_1(paper_game, algorithm, parameters, errata)
                       : run_population_npg(paper_game, algorithm, parameters, errata, arithmetic);
    const Schedule schedule = baseline.make_schedule(run, 1);
    run.arithmetic = arithmetic;
    run.iterations = measure_iterations(baseline, run, steps);
    run.constants = {{"eta", schedule.eta}};
    require_run_digits(run, has_converged_bounds, baseline.digits);
    if (const auto violation = get_convergence_theorem(algorithm).check_hypotheses(schedule))
      run.notes.push_back("The theorem gives no bound, because " + *violation + ".");
    return run;
  };
  if (uses_reference) {
    return with_rising_precision(baseline.inner_digits,
                                 [&] { return run_population_algorithm(Arithmetic::enclosed); });
  }
  return run_with_float_fallback(make_enclosure_budget(paper_game, selection),
                                 baseline.inner_digits, run_population_algorithm);
}

/// Returns the parameters of a reference run. Its default counts are small and fixed.
Parameters select_reference_parameters(const Choices& parameter_values) {
  const Parameters defaults{
      .outer = 3, .steps = 10, .greedy_steps = 20, .samples = 50, .greedy_samples = 50};
  Parameters parameters = defaults.with_values(parameter_values);
  if (parameters.budget) {
    throw InputError(
        fmt::format("budget is {}, but a reference run takes no budget; set outer, steps and "
                    "greedy_steps instead",
                    format_lossless_number(*parameters.budget)));
  }
  return parameters;
}

}  // namespace

Run run_algorithm(const Game& game, Algorithm algorithm, const Parameters& parameters,
                  const Errata& errata, int digits) {
  const DefaultFloatScope float_scope;
  parameters.with_values(parameters.to_values());  // Validates the range of each parameter.
  return measure_algorithm({game, digits}, algorithm, {parameters}, errata);
}

Run run_algorithm(const Instance& instance, const RunRequest& request) {
  const DefaultFloatScope float_scope;
  const Algorithm algorithm = parse_algorithm(request.algorithm);
  require_algorithm_parameters(algorithm, request.parameter_values);
  with_error_context("replay: parameters", [&] { require_declared_parameters(instance.choices); });
  Choices parameter_values = instance.choices;
  parameter_values.update(request.parameter_values);
  Parameters().with_values(parameter_values);  // Validates the range of each parameter.
  const Errata errata = Errata::from_ids(request.as_printed, request.errata);
  const BaselineValues baseline(instance.game, request.digits);
  if (request.uses_reference) {
    return measure_algorithm(baseline, algorithm, {select_reference_parameters(parameter_values)},
                             errata, true);
  }
  const Game& game = baseline.form.game;
  const SelectedParameters selection =
      algorithm == Algorithm::online
          ? SelectedParameters{select_online_run_parameters(game, parameter_values)}
          : select_theorem_parameters(get_convergence_theorem(algorithm), game,
                                      baseline.get_concentrability(), algorithm, parameter_values);
  return measure_algorithm(baseline, algorithm, selection, errata);
}

}  // namespace nashcert
