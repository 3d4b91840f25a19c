#include "nashcert/zhao/counts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace nashcert {
namespace {

struct CountField {
  const char* name;
  double IterationCounts::* member;
  /// The largest count that a run accepts.
  double max_count;
  /// The finite value that replaces an infinite count when a bound is evaluated.
  double unbounded_count;
};

constexpr std::array<CountField, 3> count_fields{
    {{"outer", &IterationCounts::outer, limits::steps, unbounded_counts.outer},
     {"steps", &IterationCounts::steps, limits::steps, unbounded_counts.steps},
     {"greedy_steps", &IterationCounts::greedy_steps, limits::rounds,
      unbounded_counts.greedy_steps}}};

/// Returns entry `index` of the grid 0, 1, ..., 99, 100, 110, ... (two significant digits).
double get_grid_value(size_t index) {
  if (index < 100) return static_cast<double>(index);
  const size_t decade = (index - 10) / 90;
  return static_cast<double>(10 + (index - 10) % 90) * std::pow(10.0, static_cast<double>(decade));
}

double round_down_to_grid(double value) {
  return get_grid_value(to_count(
      find_min_count([&](const Integer& i) { return get_grid_value(to_count(i) + 1) > value; })));
}

bool contains_name(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::contains(names, name);
}

Choices convert_to_parameter_values(const IterationCounts& counts,
                                    const std::vector<std::string>& count_names) {
  Choices values;
  for (const CountField& field : count_fields) {
    if (contains_name(count_names, field.name))
      values.set(field.name, round_to_integer(counts.*field.member));
  }
  return values;
}

/// Starts with every free count unbounded, and sets count i in turn to the smallest grid value that
/// increases the bound by at most `slack_fractions[i] * (target_bound - current_bound)`. The
/// fraction is 1 for the last free count. Returns nullopt if the bound exceeds `target_bound`.
std::optional<IterationCounts> fit_counts(const CountSelectionProblem& problem,
                                          IterationCounts counts, double target_bound,
                                          const std::array<double, 3>& slack_fractions) {
  const auto estimate_bound = [&] { return problem.bound(counts).upper().estimate(); };
  for (const CountField& field : count_fields) {
    if (contains_name(problem.free_counts, field.name))
      counts.*field.member = field.unbounded_count;
  }
  for (size_t i = 0; i < count_fields.size(); ++i) {
    const CountField& field = count_fields.at(i);
    if (!contains_name(problem.free_counts, field.name)) continue;
    const double current_bound = estimate_bound();
    if (!(current_bound < target_bound)) return std::nullopt;
    const bool is_last = field.name == problem.free_counts.back();
    const double allowed_bound =
        current_bound + (is_last ? 1 : slack_fractions.at(i)) * (target_bound - current_bound);
    double& count = counts.*field.member;
    const Integer index = find_min_count([&](const Integer& grid_index) {
      count = get_grid_value(to_count(grid_index));
      return count >= field.unbounded_count || estimate_bound() <= allowed_bound;
    });
    count = std::min(get_grid_value(to_count(index)), field.unbounded_count);
  }
  return estimate_bound() <= target_bound ? std::optional(counts) : std::nullopt;
}

/// Calls fit_counts with three fixed arrays of slack fractions, and returns the result with the
/// minimum work. Returns nullopt if none of the three reaches `target_bound`.
std::optional<IterationCounts> find_cheapest_counts(const CountSelectionProblem& problem,
                                                    const Parameters& parameters,
                                                    double target_bound) {
  std::optional<IterationCounts> best_counts;
  for (const auto& slack_fractions :
       {std::array{0.3, 0.1, 1.0}, {0.3, 0.5, 1.0}, {0.9, 0.5, 1.0}}) {
    const auto candidate_counts =
        fit_counts(problem, get_iteration_counts(parameters), target_bound, slack_fractions);
    if (candidate_counts &&
        (!best_counts || problem.work(*candidate_counts) < problem.work(*best_counts)))
      best_counts = candidate_counts;
  }
  return best_counts;
}

/// Returns the largest power of ten tau <= min(1/10, T^-3), so that the entropy bias tau L ln nB
/// decreases with T.
Real select_tau(double T) {
  return negative_power_of_ten(std::max(1, static_cast<int>(std::ceil(3 * std::log10(T)))));
}

}  // namespace

IterationCounts select_fallback_counts(const Game& game, const Parameters& parameters,
                                       const std::vector<std::string>& free_counts) {
  const double L = game.effective_horizon().estimate();
  const double work_limit = get_work_budget(parameters) / 4;
  const IterationCounts min_counts = get_iteration_counts(parameters);
  IterationCounts counts = min_counts;
  if (contains_name(free_counts, "greedy_steps"))
    counts.greedy_steps = std::clamp(200 * L * L, 1000.0, 1e7);
  IterationCounts extended_counts = counts;
  extended_counts.outer = std::max(min_counts.outer, std::min(std::round(3 * L), 30.0));
  if (contains_name(free_counts, "outer") &&
      estimate_population_work(game, extended_counts) <= work_limit)
    counts = extended_counts;
  if (contains_name(free_counts, "greedy_steps")) {
    const double other_work = estimate_population_work(game, {counts.outer, counts.steps, 0});
    const double max_round_count =
        (work_limit - other_work) / (counts.outer * estimate_round_work(game) + 1);
    counts.greedy_steps =
        std::max(min_counts.greedy_steps,
                 round_down_to_grid(std::min(max_round_count, 1.001 * counts.greedy_steps)));
  }
  return is_float64_sufficient(game) ? counts : min_counts;
}

Integer find_min_count(const std::function<bool(const Integer&)>& predicate) {
  Integer high = 1;
  while (!predicate(high)) high *= 2;
  for (Integer low = floor_quotient(high, 2); high - low > 1;) {
    const Integer middle = floor_quotient(low + high, 2);
    (predicate(middle) ? high : low) = middle;
  }
  return high;
}

Integer round_to_integer(double count) {
  const int exponent = count < 1e15 ? 0 : static_cast<int>(std::log10(count)) - 2;
  return std::llround(count / std::pow(10.0, exponent)) * Integer::power_of_ten(exponent);
}

std::vector<std::string> get_unset_names(std::vector<std::string> parameter_names,
                                         const Choices& user_values) {
  std::erase_if(parameter_names,
                [&](const auto& name) { return user_values.find(name).has_value(); });
  return parameter_names;
}

SelectedParameters select_counts(const CountSelectionProblem& problem,
                                 const Parameters& parameters) {
  const PrecisionScope precision_scope(128);
  const double work_limit = problem.budget_fraction * get_work_budget(parameters);
  const auto is_within_limits = [&](const IterationCounts& counts) {
    return std::ranges::all_of(count_fields, [&](const CountField& field) {
      return counts.*field.member <= field.max_count;
    });
  };
  const auto is_within_budget = [&](const std::optional<IterationCounts>& counts) {
    return counts && is_within_limits(*counts) && problem.work(*counts) <= work_limit;
  };
  auto best_counts = find_cheapest_counts(problem, parameters, problem.vacuity_threshold);
  if (!best_counts) return {parameters};
  if (!is_within_budget(best_counts)) {
    Choices required_parameters = convert_to_parameter_values(*best_counts, problem.free_counts);
    const double budget_multiplier =
        problem.work(*best_counts) / (problem.budget_fraction * get_work_budget({}));
    if (is_within_limits(*best_counts) && budget_multiplier < 1e6)
      required_parameters.set("budget", round_to_integer(std::ceil(budget_multiplier)));
    return {parameters, {}, false, required_parameters};
  }
  double feasible_bound = problem.vacuity_threshold;
  double infeasible_bound = problem.target_bound;
  constexpr int bisection_count = 6;
  for (int i = 0; i <= bisection_count && feasible_bound > problem.target_bound; ++i) {
    const double target =
        i == 0 ? problem.target_bound : std::sqrt(feasible_bound * infeasible_bound);
    const auto candidate_counts = find_cheapest_counts(problem, parameters, target);
    if (is_within_budget(candidate_counts)) best_counts = candidate_counts;
    (is_within_budget(candidate_counts) ? feasible_bound : infeasible_bound) = target;
  }
  const Choices selected_values =
      convert_to_parameter_values(best_counts.value_or(IterationCounts()), problem.free_counts);
  return {parameters.with_values(selected_values), selected_values, true};
}

SelectedParameters select_theorem_parameters(const Theorem<Schedule, OptimalityGapInputs>& theorem,
                                             const Game& game, const Concentrability* c,
                                             Algorithm algorithm, const Choices& user_values) {
  const Parameters base_parameters =
      Parameters::make_defaults(game, algorithm).with_values(user_values);
  const std::vector<std::string> free_counts =
      get_unset_names({"outer", "steps", "greedy_steps"}, user_values);
  const bool selects_tau = algorithm == Algorithm::entropy && contains_name(free_counts, "steps") &&
                           !user_values.find("tau") && !base_parameters.eta;
  const Schedule initial_schedule =
      Schedule::from_parameters(game, c, algorithm, base_parameters, 1);
  const auto compute_bound = [&](const IterationCounts& counts) {
    const Real tau = selects_tau ? select_tau(counts.steps) : initial_schedule.tau;
    const Real eta = selects_tau ? (1 - game.gamma()) / tau : initial_schedule.eta;
    return theorem
        .compute_bound({game, c, static_cast<size_t>(counts.outer), round_to_integer(counts.steps),
                        round_to_integer(counts.greedy_steps), eta, tau})
        .value_or(Real::infinity());
  };
  const double L = game.effective_horizon().estimate();
  SelectedParameters selection{base_parameters};
  if (!theorem.check_hypotheses(initial_schedule)) {
    const double budget = std::max(base_parameters.budget.value_or(1).estimate(), 1.0);
    selection =
        select_counts({compute_bound, std::bind_front(estimate_population_work, std::cref(game)),
                       free_counts, 0.95 * L, L / (5 * budget)},
                      base_parameters);
  }
  if (!selection.is_non_vacuous)
    selection.selected_values = convert_to_parameter_values(
        select_fallback_counts(game, base_parameters, free_counts), free_counts);
  if (selects_tau) {
    for (Choices* values : {&selection.selected_values, &selection.required_parameters}) {
      if (const std::optional<Real> T = values->find("steps"))
        values->set("tau", select_tau(T->estimate()));
    }
  }
  selection.parameters = base_parameters.with_values(selection.selected_values);
  return selection;
}

Parameters select_online_run_parameters(const Game& game, const Choices& user_values) {
  Parameters parameters =
      Parameters::make_defaults(game, Algorithm::online).with_values(user_values);
  if (user_values.find("samples") || user_values.find("greedy_samples")) return parameters;
  const IterationCounts counts = get_iteration_counts(parameters);
  const double max_sample_count =
      get_work_budget(parameters) /
      (counts.outer * (counts.steps / 2 + counts.greedy_steps) * estimate_sample_work(game));
  constexpr double min_sample_count = 30;
  if (max_sample_count >= static_cast<double>(parameters.samples.value_or(0))) return parameters;
  if (max_sample_count >= min_sample_count)
    return parameters.with_values(
        {{"samples", round_to_integer(round_down_to_grid(max_sample_count))}});
  // In the infinite-sample limit the enclosures widen at each step, so T and T' are capped at 10.
  const size_t step_count = std::min<size_t>(parameters.steps, 10);
  Choices limit_values{
      {"samples", Real::infinity()}, {"steps", step_count}, {"greedy_steps", step_count}};
  limit_values.update(user_values);
  return parameters.with_values(limit_values);
}

}  // namespace nashcert
