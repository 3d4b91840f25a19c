#include "nashcert/zhao/online_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "nashcert/number/format.hpp"
#include "nashcert/number/parse.hpp"
#include "nashcert/population/values.hpp"

namespace nashcert {
namespace {

/// Returns the radius W = max(1, ceil(2.99 m) / 2), where m is the maximum norm of the
/// unconstrained loss minimisers at the uniform policies.
Real select_radius(Experiment& experiment, const Errata& errata) {
  const Game& game = experiment.game();
  const OnlineSetting& unconstrained_setting =
      get_online_setting(experiment, {.radius = 1'000'000 * game.effective_horizon()});
  const PerPlayer<Policy> uniform_policies = make_uniform_policies(game);
  const IterationProblem problem(game, uniform_policies.max, uniform_policies.min, errata);
  Real max_norm = l2_norm(unconstrained_setting.find_minimiser(Player::min, problem.regression));
  for (const Player player : both_players) {
    const ScoreRegression loss =
        greedy_regression(problem.Q, game.sigma(), uniform_policies, player);
    max_norm = max(max_norm, l2_norm(unconstrained_setting.find_minimiser(player, loss)));
  }
  return max(1, ratio(round_to_integer(std::ceil(2.99 * max_norm.estimate())), 2));
}

bool has_features(const Game& game) {
  return std::ranges::any_of(game.data().details, [](const auto& entry) {
    return entry.second.max.features.row_count() + entry.second.min.features.row_count() > 0;
  });
}

/// Returns a sentence that names the inputs that can lower the approximation error, or an empty
/// string if `errata.uniform_start` causes an approximation error even for one-hot features.
std::string suggest_approximation_remedy(const Game& game, const Errata& errata, bool has_radius) {
  if (errata.uniform_start) return {};
  if (!has_features(game)) return " To lower the approximation error, increase --radius.";
  return fmt::format(
      " To lower the approximation error, use features that predict the advantages better{}.",
      has_radius ? ", or try a larger --radius" : "");
}

/// Returns a note with the bound's limit for infinite counts, which is due to the approximation
/// error at the uniform policies. The note is empty if that limit is at most 1e-6 L, or if the game
/// declares no features and the instance specifies no radius.
std::string describe_approximation_error(Experiment& experiment, const Errata& errata,
                                         const OnlineBound& compute_bound) {
  const Game& game = experiment.game();
  const std::optional<Real> radius = experiment.instance().choices.find("radius");
  if (!has_features(game) && !radius) return {};
  const Choices limit_values{{"radius", radius ? *radius : select_radius(experiment, errata)},
                             {"samples", Real::infinity()}};
  const OnlineSetting& online_setting =
      get_online_setting(experiment, Parameters().with_values(limit_values), errata);
  const PerPlayer<Policy> uniform_policies = make_uniform_policies(game);
  const IterationStepMeasurement measurement(online_setting, uniform_policies.max,
                                             {uniform_policies.min});
  const OnlineTerms terms =
      max(measurement.terms,
          measure_greedy_terms(online_setting, measurement.values[0], {uniform_policies}));
  const Real min_bound = compute_bound(online_setting, unbounded_counts, terms);
  if (!surely_less(negative_power_of_ten(6) * game.effective_horizon(), min_bound)) return {};
  const std::string error_term = format_certified_digits(min_bound.to_ball(), 3);
  const std::string trivial_bound = format_certified_digits(game.effective_horizon(), 3);
  if (!surely_less(game.effective_horizon(), min_bound)) {
    return fmt::format(
        "at the uniform policies, the approximation error contributes {} to the bound, and the "
        "trivial bound is {}. The other terms decrease with more steps and samples, so set larger "
        "--steps and --greedy-steps, with --samples inf. The approximation error may grow during "
        "a longer run, so no counts are predicted.",
        error_term, trivial_bound);
  }
  return fmt::format(
      "the approximation error keeps the bound vacuous: at the uniform policies, the approximation "
      "error alone makes the bound {}, and the trivial bound is {}. The right side also includes "
      "terms that decrease with more steps or samples.{}",
      error_term, trivial_bound, suggest_approximation_remedy(game, errata, radius.has_value()));
}

/// Returns max(2 `pilot_maximum`, 1e-20), rounded up to two significant digits.
Real compute_assumed_bound(const Real& pilot_maximum) {
  return parse_real(
      format_upper_bound(max(2 * pilot_maximum.upper(), negative_power_of_ten(20)), 2));
}

}  // namespace

const OnlineSetting& select_online_setting(
    Experiment& experiment, Evidence& evidence, const Errata& errata,
    const std::vector<std::string>& count_names, const OnlineBound& compute_bound,
    const std::function<double(const IterationCounts&)>& count_steps,
    const std::function<bool(const IterationCounts&)>& requires_sampling) {
  const Game& game = experiment.game();
  const Choices& user_values = experiment.instance().choices;
  const Parameters base_parameters = get_online_parameters(experiment);
  const std::vector<std::string> free_counts = get_unset_names(count_names, user_values);
  const std::string vacuity_reason =
      evidence.is_low_precision() ? ""
                                  : describe_approximation_error(experiment, errata, compute_bound);
  evidence.set_vacuity_reason(vacuity_reason);
  if (free_counts.empty() || user_values.find("eta"))
    return get_online_setting(experiment, base_parameters, errata);
  Choices selected_values;
  if (!user_values.find("radius")) selected_values.set("radius", select_radius(experiment, errata));
  if (!user_values.find("samples") && !user_values.find("greedy_samples"))
    selected_values.set("samples", Real::infinity());
  const OnlineSetting& candidate_setting =
      get_online_setting(experiment, base_parameters.with_values(selected_values), errata);
  const double step_work = estimate_online_step_work(game, candidate_setting.parameters().samples);
  const double L = game.effective_horizon().estimate();
  const auto select_counts_for_threshold = [&](double threshold) {
    return select_counts(
        {[&](const IterationCounts& counts) {
           return compute_bound(candidate_setting, counts, {0, 0, most_actions(game)});
         },
         [&](const IterationCounts& counts) { return step_work * count_steps(counts); },
         free_counts, threshold, threshold / 2, 0.25},
        candidate_setting.parameters());
  };
  SelectedParameters selection = select_counts_for_threshold(0.9 * L);
  // A statistical test has power only against a bound below about L / 2, so it uses that threshold.
  const bool is_deterministic =
      !candidate_setting.parameters().samples &&
      (!requires_sampling || (selection.is_non_vacuous &&
                              !requires_sampling(get_iteration_counts(selection.parameters))));
  if (!is_deterministic) selection = select_counts_for_threshold(0.5 * L);
  if (!selection.is_non_vacuous) {
    if (!selection.required_parameters.empty())
      selection.required_parameters.update(selected_values);
    evidence.set_parameters({}, vacuity_reason.empty() ? selection.required_parameters : Choices());
    return get_online_setting(experiment, base_parameters, errata);
  }
  selection.selected_values.update(selected_values);
  evidence.set_parameters(selection.selected_values);
  return get_online_setting(experiment, selection.parameters, errata);
}

void test_expected_error(const Experiment& experiment, Evidence& evidence, const std::string& label,
                         const std::function<MeasuredRun(size_t)>& measure_run,
                         const std::function<Real(const OnlineTerms&)>& compute_bound) {
  const size_t run_count = get_repetition_count(experiment);
  const std::vector<MeasuredRun> runs =
      parallel_tabulate(run_count + pilot_run_count, 1, measure_run);
  OnlineTerms pilot_terms;
  for (const MeasuredRun& pilot_run : std::span(runs).last(pilot_run_count))
    pilot_terms = max(pilot_terms, pilot_run.terms);
  require_digits(Vector{pilot_terms.approximation, pilot_terms.greedy_approximation}, 22);
  const OnlineTerms assumed_terms{compute_assumed_bound(pilot_terms.approximation),
                                  compute_assumed_bound(pilot_terms.greedy_approximation),
                                  compute_assumed_bound(pilot_terms.squared_iota)};
  size_t within_bounds_count = 0;
  const Vector errors = tabulate(run_count, [&](size_t i) {
    const OnlineTerms& terms = runs[i].terms;
    const bool is_within_bounds =
        surely_at_most(terms.approximation, assumed_terms.approximation) &&
        surely_at_most(terms.greedy_approximation, assumed_terms.greedy_approximation) &&
        surely_at_most(terms.squared_iota, assumed_terms.squared_iota);
    within_bounds_count += is_within_bounds ? 1 : 0;
    return is_within_bounds ? runs[i].error : 0;
  });
  evidence
      .at(fmt::format(
          "{}, where {} of {} sampled runs met the assumptions (approximation error at most {})",
          label, within_bounds_count, run_count,
          format_lossless_number(
              max(assumed_terms.approximation, assumed_terms.greedy_approximation))))
      .in_expectation(errors, experiment.game().effective_horizon(), compute_bound(assumed_terms));
}

void test_expected_excess_loss(Evidence& evidence, const std::string& label,
                               const Vector& excess_losses, const Real& max_excess_loss,
                               const Real& stat) {
  const Real clip_level = min(max_excess_loss, 4 * stat);
  evidence.at(label).in_expectation(
      map_elements(excess_losses, [&](const Real& x) { return min(x, clip_level); }), clip_level,
      stat);
}

Real compute_excess_loss(const OnlineSetting& online_setting, Player player,
                         const ScoreRegression& loss, const Real& min_loss,
                         const std::vector<double>& w) {
  return max(0, loss.compute_loss(online_setting.features(player),
                                  to_midpoints(map_elements(w, Real::from_double))) -
                    min_loss);
}

}  // namespace nashcert
