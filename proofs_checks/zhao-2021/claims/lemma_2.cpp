// Lemma 2 (Eq. 11): errors propagate through the outer steps by the concentrability coefficients.
// The lemma holds for arbitrary policies, so e and e' are set to the measured errors of a run.

#include <fmt/format.h>

#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/zhao/long_runs.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// Returns the errors of K outer steps. If the instance specifies a max policy, the first K - 1
/// steps have random policies and the last has the instance's. Otherwise the steps are Algorithm
/// 1's.
std::vector<StepErrors> generate_step_errors(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  std::vector<OuterStep> steps;
  const auto add_step = [&](const Policy& x, const Policy& f) {
    steps.push_back({x, f, policy_value(game, x, f)});
  };
  if (!experiment.instance().policies.max.empty()) {
    Random random = experiment.make_random_generator();
    for (size_t k = 1; k < parameters_of(experiment).outer; ++k) {
      const Policy x = generate_policy(random, game, Player::max, false);
      add_step(x, generate_policy(random, game, Player::min, false));
    }
    add_step(experiment.probes()[0].x, experiment.probes()[0].f);
  } else if (game.gamma().is_zero()) {
    // At gamma = 0 the bound can hold with equality, which only exact policies can certify.
    for (const OuterStep& step :
         trajectory_of(experiment, Algorithm::population, Arithmetic::rounded).steps) {
      add_step(step.x, round_policy(step.f, 64));
    }
  } else {
    evidence.set_parameters(
        get_selected_parameters(experiment, Algorithm::population).selected_values);
    return make_selected_run(experiment, Algorithm::population).get_outcome();
  }
  return measure_errors(game, steps);
}

auto make_propagation_check(const Theorem<PropagationSetting, OptimalityGapInputs>& lemma) {
  return [&lemma](Experiment& experiment, Evidence& evidence) {
    const Game& game = experiment.game();
    const std::vector<StepErrors> errors = generate_step_errors(experiment, evidence);
    const std::vector<ErrorLevels> levels = compute_error_levels(errors, game.sigma());
    for (size_t k = 1; k <= errors.size(); ++k) {
      evidence.at(fmt::format("outer iteration k = {}", k))
          .obeys(lemma({game, &experiment.concentrability(), k, levels[k - 1]},
                       {experiment.optimal_value(), errors[k - 1].guarantee}));
    }
  };
}

}  // namespace

Claims lemma_2_claims() {
  return {{.id = "lemma-2",
           .title = "Error propagation over outer iterations",
           .aliases = {"eq-11", "eq-70"},
           .reference = "Lemma 2 (Eq. 11), Appendix A",
           .statement = append_notation(
               lemma_2.statement(),
               {notation::gap, notation::S, notation::concentrability, notation::sigma,
                notation::iteration_error, notation::greedy_error}),
           .erratum = "The left side of Eq. 11 prints the max policy as `pi_1`, and should have "
                      "`pi_1^k`, the max policy of outer iteration `k`. The paper also writes the "
                      "bound with the normalised concentrability coefficients `C^{l,k,0}`, whose "
                      "definition gives 0/0 at `k = 1` and at `gamma = 0`. The corrected form uses "
                      "the unnormalised sums `S(l,k)`, which are always defined.",
           .needs_positive_sigma = true,
           .space = {.count_limits = {{"outer", 6}}},
           .check = make_propagation_check(lemma_2)},
          {.id = "lemma-2-sharp",
           .title = "Error propagation with smaller constants",
           .reference = "a sharper form of Lemma 2, not in the paper",
           .statement = append_notation(
               sharp_lemma_2.statement(),
               {notation::gap, notation::S, notation::concentrability, notation::sigma,
                notation::iteration_error, notation::greedy_error, notation::L}),
           .needs_positive_sigma = true,
           .space = {.count_limits = {{"outer", 6}}},
           .check = make_propagation_check(sharp_lemma_2)}};
}

}  // namespace nashcert
