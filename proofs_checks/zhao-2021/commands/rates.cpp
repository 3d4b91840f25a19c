#include "nashcert/zhao/rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/check.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/support/suggestion.hpp"
#include "nashcert/zhao/long_runs.hpp"

namespace nashcert {
namespace {

/// The inputs that are constant during a sweep. `x` is the experiment's last opponent policy, and
/// `V` its last value function; both are rounded iterates of Algorithm 1.
struct SweepContext {
  Experiment& experiment;
  Game game;
  Policy x;
  Vector V;
  int digits;
  /// Whether the user specified the values of the swept parameter.
  bool has_user_values;
};

Parameters get_population_parameters(const SweepContext& context, const Choices& parameter_values) {
  return Parameters::make_defaults(context.game, Algorithm::population)
      .with_values(parameter_values);
}

/// Returns measure_point(arithmetic), with enclosures if the budget allows it for a run that costs
/// `float_work` in float64, and rounded otherwise. Clears the bound if a rounded run may exceed it.
RatePoint measure_point_within_budget(const SweepContext& context, const Choices& parameter_values,
                                      double float_work, const auto& measure_point) {
  const EnclosureBudget budget(context.game, get_population_parameters(context, parameter_values),
                               float_work, context.has_user_values);
  return run_with_float_fallback(budget, context.digits, [&](Arithmetic arithmetic) {
    RatePoint point = measure_point(arithmetic);
    require_digits(point.error, context.digits);
    point.is_rounded = arithmetic == Arithmetic::rounded;
    point.rounded_run_exceeds_bound =
        point.is_rounded && point.bound && !surely_at_most(point.error, *point.bound);
    if (point.rounded_run_exceeds_bound) point.bound.reset();
    return point;
  });
}

/// Runs natural policy gradient against `context.x`, and returns the mean under sigma of the error
/// in evaluate_bound(induced MDP, f^T), together with its bound.
RatePoint measure_npg_output(const SweepContext& context, const Choices& parameter_values,
                             const NpgSetting& setting, const auto& evaluate_bound) {
  const double float_work = static_cast<double>(setting.T) * estimate_npg_step_work(context.game);
  return measure_point_within_budget(
      context, parameter_values, float_work, [&](Arithmetic arithmetic) {
        const Mdp mdp(context.game, Player::min, context.x);
        const Bound<Vector> bound =
            evaluate_bound(mdp, run_natural_gradient(mdp, context.game.sigma(), setting.eta,
                                                     setting.tau, setting.T, arithmetic));
        // The bound holds at every state, and so for the mean under sigma.
        return RatePoint{
            {}, dot(context.game.sigma(), bound.lhs), bound.rhs, bound.violated_hypothesis};
      });
}

NpgSetting make_soft_npg_setting(const SweepContext& context, const Choices& parameter_values) {
  const Parameters parameters = get_population_parameters(context, parameter_values);
  return {context.game, get_entropy_step_size(context.game, parameters), parameters.steps,
          parameters.tau};
}

RatePoint measure_iteration_error(const SweepContext& context, const Choices& parameter_values) {
  const Parameters parameters = get_population_parameters(context, parameter_values);
  const NpgSetting setting{context.game, step_size(context.game, parameters), parameters.steps};
  return measure_npg_output(
      context, parameter_values, setting, [&](const Mdp& mdp, const Policy& f) {
        return lemma_7(setting, {policy_value(mdp, f), best_response(mdp).value});
      });
}

// The greedy error at a state is at most its saddle gap, which Lemma 5 bounds by R(T') / T'.
RatePoint measure_greedy_error(const SweepContext& context, const Choices& parameter_values) {
  const Game& game = context.game;
  const size_t round_count = get_population_parameters(context, parameter_values).greedy_steps;
  const double float_work = static_cast<double>(round_count) * estimate_round_work(game);
  return measure_point_within_budget(
      context, parameter_values, float_work, [&](Arithmetic arithmetic) {
        const Policy x = run_greedy_step(game, context.V, round_count, {}, arithmetic);
        const auto max_regret =
            lemma_5.compute_bound({most_actions(game), round_count, game.effective_horizon()});
        return RatePoint{{},
                         dot(game.sigma(), compute_greedy_errors(game, x, context.V)),
                         max_regret ? std::optional(*max_regret / round_count) : std::nullopt};
      });
}

RatePoint measure_final_gap(const SweepContext& context, const Choices& parameter_values) {
  const Game& game = context.game;
  Parameters parameters = get_population_parameters(context, parameter_values);
  const IterationCounts counts =
      select_fallback_counts(game, parameters.with_values({{"outer", 16}}),
                             get_unset_names({"greedy_steps"}, parameter_values));
  parameters.greedy_steps = static_cast<size_t>(counts.greedy_steps);
  const Schedule schedule =
      Schedule::from_parameters(game, &context.experiment.concentrability(), Algorithm::population,
                                parameters, parameters.outer);
  const double float_work = estimate_inner_loop_work(game, get_iteration_counts(parameters));
  return measure_point_within_budget(
      context, parameters.to_values(), float_work, [&](Arithmetic arithmetic) {
        const auto steps =
            run_population_npg(game, Algorithm::population, parameters, {}, arithmetic);
        const Vector V_x = guarantee(game, Player::max, steps.back().x);
        const Bound<Real> bound = theorem_1(schedule, {context.experiment.optimal_value(), V_x});
        return RatePoint{{}, bound.lhs, bound.rhs, bound.violated_hypothesis};
      });
}

RatePoint measure_regularised_distance(const SweepContext& context,
                                       const Choices& parameter_values) {
  const NpgSetting setting = make_soft_npg_setting(context, parameter_values);
  return measure_npg_output(
      context, parameter_values, setting, [&](const Mdp& mdp, const Policy& f) {
        return soft_distance(
            setting, {soft_value(mdp, f, setting.tau), soft_best_response(mdp, setting.tau).value});
      });
}

RatePoint measure_regularised_error(const SweepContext& context, const Choices& parameter_values) {
  const NpgSetting setting = make_soft_npg_setting(context, parameter_values);
  return measure_npg_output(
      context, parameter_values, setting, [&](const Mdp& mdp, const Policy& f) {
        return soft_iteration_error(setting, {policy_value(mdp, f), best_response(mdp).value});
      });
}

RatePoint measure_online_error(const SweepContext& context, const Choices& overrides) {
  Choices parameter_values{{"samples", Real::infinity()}, {"steps", 64}};
  parameter_values.update(overrides);
  const Finding finding =
      check(claim_named("zhao-2021/lemma-16"),
            {context.game, parameter_values, {context.x, {}}, {}}, {false, context.digits});
  if (!finding.reported_comparison) {
    throw LimitError("cannot measure Lemma 16's error with " + format_choices(parameter_values) +
                     ": " + finding.note);
  }
  const Comparison& comparison = *finding.reported_comparison;
  return {{}, comparison.lhs, comparison.rhs, {}, comparison.sample_count};
}

struct Sweep {
  /// The default values are first_value * growth_factor^i for i = 0 .. value_count - 1.
  struct Grid {
    Real first_value;
    Real growth_factor;
    size_t value_count;
  };

  Algorithm algorithm;
  RatePoint (*measure)(const SweepContext&, const Choices&);
  Grid grid;
  Rate rate;
};

std::vector<Sweep> make_sweeps(double gamma) {
  using enum Algorithm;
  using Grid = Sweep::Grid;
  return {{population, measure_iteration_error, Grid{1, 2, 9},
           Rate{"steps", "iteration error", "Lemma 7", "1/T", false, -1}},
          {population, measure_greedy_error, Grid{4, 4, 8},
           Rate{"greedy-steps", "greedy error", "Lemma 5", "log T'/T'", false, -1}},
          {population, measure_final_gap, Grid{1, 2, 5},
           Rate{"outer", "gap", "Theorem 1", "gamma^K", true, gamma}},
          {entropy, measure_regularised_distance, Grid{1, 2, 4},
           Rate{"steps", "regularised distance", "eq-64-sup", "gamma^T", true, gamma}},
          {entropy, measure_regularised_error, Grid{1, ratio(1, 2), 8},
           Rate{"tau", "iteration error", "Theorem 2", "tau", false, 1}},
          {online, measure_online_error, Grid{2, 2, 8},
           Rate{"steps", "mean iteration error", "Lemma 16", "1/sqrt T", false, -0.5}},
          {online, measure_online_error, Grid{4, 4, 6},
           Rate{"samples", "mean iteration error", "Lemma 16", "N^-1/4", false, -0.25}}};
}

std::string get_parameter_name(const Rate& rate) {
  return rate.parameter == "greedy-steps" ? "greedy_steps" : rate.parameter;
}

Rate run_sweep(const Sweep& sweep, const SweepContext& context, const Vector& swept_values,
               Choices parameter_values) {
  Rate rate = sweep.rate;
  for (const Real& value : swept_values) {
    report_progress("sweeping " + rate.parameter, rate.points.size(), swept_values.size());
    parameter_values.set(get_parameter_name(rate), value);
    rate.points.push_back(sweep.measure(context, parameter_values));
    rate.points.back().parameter = value;
  }
  double remaining_decay = std::numeric_limits<double>::infinity();
  for (const Real& K : rate.parameter == "outer" ? swept_values : Vector()) {
    const double initialisation_term = std::pow(context.game.gamma().estimate(), K.estimate()) *
                                       context.game.effective_horizon().estimate();
    remaining_decay = std::min(remaining_decay, initialisation_term);
  }
  rate.fit = fit_decay(rate.points, rate.parameter == "tau", rate.is_geometric, remaining_decay);
  return rate;
}

void validate_sweep_parameters(const Choices& parameter_values, Algorithm algorithm) {
  require_algorithm_parameters(algorithm, parameter_values);
  if (const auto eta = parameter_values.find("eta"); eta && algorithm != Algorithm::population) {
    throw InputError(fmt::format(
        "eta: the bounds of the {} sweeps require the default step size; got {}, so omit eta",
        get_name(algorithm), format_certified_digits(*eta)));
  }
  if (const auto sample_count = parameter_values.find("greedy_samples")) {
    throw InputError(
        fmt::format("greedy-samples: expected no value, because no sweep runs Algorithm 4; got {}",
                    format_certified_digits(*sample_count)));
  }
}

void add_sweep_notes(const Rate& rate, const Experiment& experiment,
                     std::vector<std::string>& notes) {
  for (const auto& [name, value] : experiment.instance().choices.to_text_pairs()) {
    if (name != get_parameter_name(rate)) continue;
    notes.push_back(
        fmt::format("The sweep of {0} ignores --{0} {1}, because it varies that parameter.",
                    rate.parameter, value));
  }
  if (const ViolatedHypothesis& violation = rate.points[0].violated_hypothesis)
    notes.push_back(rate.bound_name + " gives no bound, because " + *violation + ".");
}

}  // namespace

Rates measure_rates(const Game& game, const RatesOptions& options) {
  const DefaultFloatScope float_scope;
  require_positive_sigma(game);
  if (options.sweep.empty() && !options.values.empty()) {
    throw InputError(fmt::format(
        "values has {} entries, but sweep is empty; expected the name of a parameter to sweep",
        options.values.size()));
  }
  std::vector<Sweep> sweeps = make_sweeps(game.gamma().estimate());
  std::erase_if(sweeps, [&](const Sweep& sweep) {
    return (!options.sweep.empty() && sweep.rate.parameter != options.sweep) ||
           (!options.algorithm.empty() && sweep.algorithm != parse_algorithm(options.algorithm));
  });
  if (sweeps.empty()) {
    throw InputError(fmt::format(
        "sweep: there is no sweep {} for {}; expected steps, greedy-steps or outer for population, "
        "steps or tau for entropy, and steps or samples for online",
        quote_unknown_name(
            options.sweep,
            map_elements(make_sweeps(0), [](const Sweep& sweep) { return sweep.rate.parameter; })),
        options.algorithm.empty() ? "any algorithm" : "the algorithm " + options.algorithm));
  }
  validate_sweep_parameters(options.parameter_values, sweeps[0].algorithm);
  Experiment experiment(get_zhao_paper(), {game, options.parameter_values, {}, {}}, false,
                        options.digits);
  const SweepContext context{experiment,
                             experiment.game(),
                             experiment.opponents().back().x,
                             experiment.values().back().v,
                             options.digits,
                             !options.values.empty()};
  Rates rates{sweeps[0].algorithm, experiment.notes(), {}};
  for (const Sweep& sweep : sweeps) {
    if (sweep.algorithm != rates.algorithm) continue;
    const Sweep::Grid& grid = sweep.grid;
    const size_t value_count = experiment.scale_count_to_game_size(20) > 1
                                   ? grid.value_count
                                   : std::max<size_t>(grid.value_count - 3, 3);
    const Vector default_values = tabulate(
        value_count, [&](size_t i) { return grid.first_value * pow(grid.growth_factor, i); });
    rates.sweeps.push_back(run_sweep(sweep, context,
                                     options.values.empty() ? default_values : options.values,
                                     options.parameter_values));
    add_sweep_notes(rates.sweeps.back(), experiment, rates.notes);
  }
  return rates;
}

}  // namespace nashcert
