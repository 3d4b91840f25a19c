#include "nashcert/zhao/plan.hpp"

#include "nashcert/algorithms/bounds.hpp"
#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/game/paper_form.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/zhao/counts.hpp"

namespace nashcert {
namespace {

size_t require_outer_step_count(const Integer& count) {
  if (count.bit_count() > 60) {
    throw LimitError("the search for Theorem 1's number of outer iterations reached K = " +
                     count.to_string() + "; expected K < 2^60, so increase gap or reduce discount");
  }
  return fmpz_get_ui(count.raw());
}

void compute_theoretical_counts(const Game& game, const Real& target_gap, int digits, Plan& plan) {
  const Real L = game.effective_horizon();
  const Real target_per_term = target_gap / 3;
  const Real max_c = 1 / min_of(game.sigma());
  const size_t max_outer_count = require_outer_step_count(find_min_count([&](const Integer& K) {
    return surely_at_most(2 * max_c * L * pow(game.gamma(), require_outer_step_count(K)),
                          target_per_term);
  }));
  const Concentrability c(
      game, game.rho(), game.sigma(),
      {digits + 2 * estimate_integer_digits(L / target_gap), 0, max_outer_count + 1});
  const auto compute_terms = [&](size_t K, const Integer& count) {
    return PropagatedErrors(c, K, compute_theorem_1_error_levels(game, count, count));
  };
  const size_t K = require_outer_step_count(find_min_count([&](const Integer& count) {
    return count >= max_outer_count ||
           surely_at_most(compute_terms(require_outer_step_count(count), 1).initialisation,
                          target_per_term);
  }));
  const auto find_count_for_term = [&](Real PropagatedErrors::* term) {
    return find_min_count([&](const Integer& count) {
      return surely_at_most(compute_terms(K, count).*term, target_per_term);
    });
  };
  const Integer T = find_count_for_term(&PropagatedErrors::iteration);
  const Integer greedy_steps = find_count_for_term(&PropagatedErrors::greedy);
  plan.theoretical_counts = {K, T, greedy_steps};
  const Schedule schedule{game, &c, K, T, greedy_steps, step_size(game, {})};
  plan.bound = theorem_1.compute_bound(schedule).value_or(Real::infinity());
}

/// Runs Algorithm 1 with increasing counts until its gap is at most `target_gap`, and then halves
/// T' and T while that remains true. If the work budget is exceeded first, `plan` keeps the counts
/// with the smallest gap.
void find_empirical_counts(const Game& game, const Real& target_gap, int digits, Plan& plan) {
  const Vector V_star = solve(game, digits + 2).value();
  // Runs Algorithm 1 and returns whether an outer step has a gap of at most `target_gap`. If so,
  // sets `parameters.outer` to the first such step. Records the best trial in `plan`.
  const auto run_trial = [&](Parameters& parameters) {
    bool is_rounded = false;
    const EnclosureBudget budget(
        game, parameters, estimate_inner_loop_work(game, get_iteration_counts(parameters)), false);
    const Vector gaps = run_with_float_fallback(budget, digits, [&](Arithmetic arithmetic) {
      is_rounded = arithmetic == Arithmetic::rounded;
      const auto steps =
          run_population_npg(game, Algorithm::population, parameters, {}, arithmetic);
      Vector step_gaps = map_elements(steps, [&](const OuterStep& step) {
        return gap(game, V_star, guarantee(game, Player::max, step.x));
      });
      require_digits(step_gaps, digits);
      return step_gaps;
    });
    const auto first_within_target =
        std::ranges::find_if(gaps, [&](const Real& x) { return surely_at_most(x, target_gap); });
    const bool is_target_reached = first_within_target != gaps.end();
    const size_t i =
        is_target_reached ? static_cast<size_t>(first_within_target - gaps.begin()) : argmin(gaps);
    if (is_target_reached || (!plan.is_target_reached && surely_less(gaps[i], plan.gap))) {
      plan.empirical_counts = {i + 1, parameters.steps, parameters.greedy_steps};
      plan.gap = gaps[i];
      plan.is_target_reached = is_target_reached;
      plan.is_rounded = is_rounded;
    }
    if (is_target_reached) parameters.outer = i + 1;
    return is_target_reached;
  };
  Parameters parameters{.outer = 2, .steps = 2, .greedy_steps = 2};
  plan.gap = 2 * game.effective_horizon();
  while (!run_trial(parameters)) {
    parameters.outer += 2;
    parameters.steps *= 2;
    parameters.greedy_steps *= 4;
    if (estimate_population_work(game, get_iteration_counts(parameters)) >
        get_work_budget(parameters) / (is_float64_sufficient(game) ? 1 : 50))
      return;
  }
  for (const auto count_member : {&Parameters::greedy_steps, &Parameters::steps}) {
    for (Parameters halved_parameters = parameters;
         (halved_parameters.*count_member /= 2) > 0 && run_trial(halved_parameters);)
      parameters = halved_parameters;
  }
}

}  // namespace

Plan plan_step_counts(const Game& game, const Real& target, int digits) {
  const DefaultFloatScope float_scope;
  if (!surely_less(0, target))
    throw InputError("the gap must be positive; got " + format_certified_digits(target));
  require_positive_sigma(game);
  const PaperForm paper_form(game);
  const int inner_digits = digits + estimate_integer_digits(paper_form.scale) + 1;
  const PrecisionScope scope(compute_initial_precision(
      inner_digits + 4 * estimate_integer_digits(paper_form.game.effective_horizon() *
                                                 paper_form.scale / target)));
  Plan plan{target, paper_form.format_notes()};
  compute_theoretical_counts(paper_form.game, target / paper_form.scale, inner_digits, plan);
  find_empirical_counts(paper_form.game, target / paper_form.scale, inner_digits, plan);
  plan.bound *= paper_form.scale;
  plan.gap *= paper_form.scale;
  return plan;
}

}  // namespace nashcert
