// Checks Lemma 2 on the outer steps that another program recorded.

#include "nashcert/game/paper_form.hpp"
#include "nashcert/proofs_checks/check.hpp"
#include "nashcert/zhao/setting.hpp"

namespace nashcert {

OuterLoopMeasurement measure_outer_steps(const Game& game, const std::vector<Policy>& policies,
                                         const Table& values, int digits) {
  require_positive_sigma(game);
  const PaperForm paper_form(game);
  const auto compute_norm_in_input_units = [&](Vector error) {
    error.resize(game.states());
    return paper_form.scale * dot(game.sigma(), map_elements(error, abs));
  };
  OuterLoopMeasurement measurement;
  const auto measure_steps = [&](Experiment& experiment, Evidence& evidence) {
    measurement = {.theorem = lemma_2.name()};
    const std::vector<StepErrors> errors =
        measure_errors(paper_form.game, tabulate(values.size(), [&](size_t i) {
                         return OuterStep{paper_form.extend_policy(policies[i]),
                                          {},
                                          paper_form.from_original_values(values[i])};
                       }));
    const std::vector<ErrorLevels> levels = compute_error_levels(errors, paper_form.game.sigma());
    for (size_t k = 1; k <= errors.size(); ++k) {
      const StepErrors& step = errors[k - 1];
      const Bound<Real> bound =
          lemma_2({paper_form.game, &experiment.concentrability(), k, levels[k - 1]},
                  {experiment.optimal_value(), step.guarantee});
      const Real rhs = bound.rhs.value_or(0);
      evidence.obeys(bound);
      measurement.steps.push_back(
          {paper_form.scale * bound.lhs, compute_norm_in_input_units(step.greedy),
           compute_norm_in_input_units(step.iteration), paper_form.scale * rhs});
      if (!measurement.first_violation_index && surely_less(rhs, bound.lhs))
        measurement.first_violation_index = k;
    }
  };
  const Finding finding = check({.check = measure_steps, .paper = get_zhao_paper().id},
                                {game, {{"outer", values.size()}}, {}, {}},
                                {.digits = digits + estimate_integer_digits(paper_form.scale)});
  if (finding.verdict == Verdict::undecided) {
    throw LimitError("cannot decide Lemma 2 for " + std::to_string(values.size()) +
                     " outer iterations to " + std::to_string(digits) + " digits: " + finding.note);
  }
  measurement.verdict = finding.verdict;
  return measurement;
}

}  // namespace nashcert
