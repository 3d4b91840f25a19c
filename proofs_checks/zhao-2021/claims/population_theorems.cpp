// Theorems 1 and 2: Lemma 2 with the errors that Lemmas 5, 7 and 12 guarantee. A run with K outer
// steps contains every shorter run as a prefix, so the bound is checked at each k <= K.

#include <fmt/format.h>

#include "nashcert/game/builder.hpp"
#include "nashcert/zhao/long_runs.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

constexpr Errata printed_algorithm_1{.missing_discount = true, .descending_max_player = true};

/// Returns the violated hypothesis unless gamma > 0 and each state is n x n or 1 x 1, where n is
/// most_actions(game). The printed theorems require one common action set, and C^{l,k,0} is 0/0 at
/// gamma = 0. A 1 x 1 state is equivalent to a state with n copies of each action.
std::optional<std::string> find_printed_setting_violation(const Game& game) {
  if (game.gamma().is_zero()) return "the printed theorem requires a positive discount; got 0";
  const size_t n = most_actions(game);
  for (size_t s = 0; s < game.states(); ++s) {
    const size_t joint_action_count = game.row_count(s) * game.column_count(s);
    if (joint_action_count == n * n || joint_action_count == 1) continue;
    return fmt::format(
        "the printed theorem requires equal action counts (in each state, {} actions for "
        "both players or 1 for both), but at {} the max player has {} and the min player has {}",
        n, format_state_location(game.state_name(s)), game.row_count(s), game.column_count(s));
  }
  return std::nullopt;
}

/// Returns the check of `theorem`. `printed_errata` applies to the run but not to the Schedule,
/// because check_hypotheses reports a violation, and so gives no bound, if a Schedule has errata.
auto make_gap_check(const Theorem<Schedule, OptimalityGapInputs>& theorem, Algorithm algorithm,
                    const Errata& printed_errata) {
  return [&theorem, algorithm, printed_errata](Experiment& experiment, Evidence& evidence) {
    const Game& game = experiment.game();
    const Errata errata = get_active_errata(experiment, printed_errata);
    if (errata != Errata()) {
      if (const auto violation = find_printed_setting_violation(game))
        return evidence.not_applicable(*violation);
    }
    const SelectedParameters& selection = get_selected_parameters(experiment, algorithm);
    const bool is_sup_norm = &theorem == &sup_norm_theorem_1;
    const Concentrability* c = is_sup_norm ? nullptr : &experiment.concentrability();
    const auto make_schedule = [&](size_t K) {
      return Schedule::from_parameters(game, c, algorithm, selection.parameters, K);
    };
    if (const ViolatedHypothesis violation = theorem.check_hypotheses(make_schedule(1)))
      return evidence.not_applicable(*violation);
    evidence.set_parameters(selection.selected_values,
                            is_sup_norm ? Choices() : selection.required_parameters);
    make_selected_run(experiment, algorithm, errata)
        .check_outcome(
            evidence, [&](const std::vector<StepErrors>& errors, Evidence& run_evidence) {
              const auto compare_gap = [&](size_t K) {
                run_evidence.at(fmt::format("outer iteration K = {}", K))
                    .obeys(theorem(make_schedule(K),
                                   {experiment.optimal_value(), errors[K - 1].guarantee}));
              };
              for (size_t K = 1; K < errors.size(); ++K) compare_gap(K);
              run_evidence.mark_primary([&] { compare_gap(errors.size()); });
            });
  };
}

}  // namespace

Claims population_theorems_claims() {
  const SearchSpace long_run_space{
      .max_state_count = 2,
      .count_limits = {{"steps", 32}, {"greedy_steps", 1500}},
      .effective_horizon = 10,
      .unset_parameters = {"outer", "steps", "greedy_steps", "eta", "tau"}};
  return {
      {.id = "theorem-1",
       .title = "Optimality gap of Algorithm 1",
       .reference = "Theorem 1, Section 4",
       .statement =
           append_notation(theorem_1.statement(),
                           {notation::counts, notation::gap, notation::S, notation::concentrability,
                            notation::sigma, notation::regret_bound, notation::nB, notation::L}),
       .erratum = "The paper states the theorem for the printed Algorithm 1, whose stage games "
                  "omit `gamma` (see eq-6) and whose max player updates with the wrong sign (see "
                  "alg-2-sign). The theorem is false for that algorithm. A counterexample has one "
                  "state, the reward matrix ((1, 1), (0, 0)) and `gamma = 1/2`. With the printed "
                  "sign, the max player never plays its optimal first action with a probability "
                  "above 1/2, so the optimality gap is at least 1 after any number of steps. The "
                  "printed bound tends to 0 as the numbers of steps grow, whatever constant its O "
                  "notation hides. The correction is to restore both `gamma` and the sign.",
       .fault = Fault::false_as_stated,
       .has_printed_form = true,
       .needs_positive_sigma = true,
       .space = long_run_space,
       .check = make_gap_check(theorem_1, Algorithm::population, printed_algorithm_1)},
      {.id = "theorem-1-sup",
       .title = "Gap of Algorithm 1 at every state",
       .reference = "Theorem 1 without concentrability, not in the paper",
       .statement = append_notation(sup_norm_theorem_1.statement(),
                                    {notation::counts, notation::guarantee, notation::regret_bound,
                                     notation::nB, notation::L}),
       .needs_positive_sigma = true,
       .space = long_run_space,
       .check = make_gap_check(sup_norm_theorem_1, Algorithm::population, {})},
      {.id = "theorem-2",
       .title = "Optimality gap with entropy regularisation",
       .algorithm = "entropy",
       .reference = "Theorem 2, Section 4.1",
       .statement =
           append_notation(theorem_2.statement(),
                           {notation::counts, notation::gap, notation::S, notation::concentrability,
                            notation::sigma, notation::regret_bound, notation::nB, notation::L}),
       .erratum =
           "The paper states the theorem for the printed Algorithm 1, whose stage games omit "
           "`gamma` (see eq-6) and whose max player updates with the wrong sign (see alg-2-sign). "
           "The theorem is false for that algorithm. In the one-state counterexample of theorem-1, "
           "the optimality gap stays at least 1, while the printed bound tends to 0 as the numbers "
           "of steps grow and the entropy weight `tau` tends to 0. The correction is to restore "
           "both `gamma` and the sign. The proof then still lacks a factor `L = 1/(1 - gamma)` "
           "(see theorem-2-inner), and we do not know whether the bound is false without that "
           "factor. The printed bound also has the distribution mismatch factor `||sigma/mu||`, "
           "which is 1 in the counterexample and which eq-64-sup shows to be unnecessary. The "
           "printed theorem omits the step size `eta = (1 - gamma)/tau`, which the published "
           "version states.",
       .fault = Fault::false_as_stated,
       .has_printed_form = true,
       .needs_positive_sigma = true,
       .space = long_run_space,
       .check = make_gap_check(theorem_2, Algorithm::entropy, printed_algorithm_1)}};
}

}  // namespace nashcert
