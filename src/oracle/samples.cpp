#include "nashcert/oracle/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "mean_intervals.hpp"
#include "nashcert/support/error.hpp"
#include "rollout_faults.hpp"
#include "rollout_model.hpp"

namespace nashcert {
namespace {

/// The level at which the samples reject the expectation of a known bug.
constexpr double fault_rejection_level = 1e-3;
/// The deviance by which the closest variant of the same flexibility excludes a variant. It is a
/// likelihood ratio of 100.
constexpr double same_flexibility_deviance = 9.2;
/// The deviance by which the closest of all variants excludes a variant. It is larger, since
/// fitted parameters also fit noise.
constexpr double any_flexibility_deviance = 16;

void validate_sample_options(const Game& game, const SampleOptions& options) {
  if (!(options.level > 0 && options.level < 1))
    throw InputError(fmt::format("level is {}; expected a number in (0, 1)", options.level));
  for (const auto& [name, x] : {std::pair{"tolerance", options.tolerance},
                                std::pair{"relative_tolerance", options.relative_tolerance}}) {
    if (x && !(*x >= 0 && *x < 1e100))
      throw InputError(fmt::format("{} is {}; expected a number in [0, 1e100)", name, *x));
  }
  if (!options.rollout_length) return;
  const size_t length = *options.rollout_length;
  if (game.setting().horizon || game.setting().average) {
    throw InputError(fmt::format(
        "rollout_length is {}, but the objective is \"{}\"; expected a discounted or total reward",
        length, to_name(game.objective())));
  }
  if (const size_t limit = RolloutModel::compute_step_limit(game); length == 0 || length > limit) {
    throw InputError(fmt::format(
        "rollout_length is {}; expected 1 to {} for a game of this size, or none", length, limit));
  }
}

void validate_samples(std::span<const double> samples, size_t column_count, size_t parameter_count,
                      double level) {
  if (column_count != parameter_count || samples.size() % parameter_count != 0) {
    throw InputError(fmt::format(
        "samples has {} entries in {} columns; expected whole rows of {} columns, one for each "
        "parameter",
        samples.size(), column_count, parameter_count));
  }
  const size_t min_count = MeanTest::compute_min_sample_count(parameter_count, level);
  if (samples.size() / column_count < min_count) {
    throw InputError(
        fmt::format("samples has {} rows; expected at least {} for {} parameters at level={}",
                    samples.size() / column_count, min_count, parameter_count, level));
  }
  for (size_t i = 0; i < samples.size(); ++i) {
    if (std::abs(samples[i]) < 1e100) continue;
    throw InputError(fmt::format(
        "samples has the entry {} in row {} for parameter {}; expected a magnitude below 1e100",
        samples[i], i / column_count, i % column_count));
  }
}

double find_max_abs_reward(const Game& game) {
  double reward = std::max(game.data().max_abs_reward,
                           float_sup_norm(flatten_to_floats({game.terminal_values()})));
  for (const auto& data : game.setting().later_step_data)
    reward = std::max(reward, data->max_abs_reward);
  return reward;
}

/// Returns the number of decimal places that gives about 8 digits relative to `max_reward`.
int choose_gradient_digits(double max_reward) {
  return max_reward == 0 ? 8 : std::max(8 - static_cast<int>(std::log10(max_reward)), 1);
}

FloatVector compute_row_values(const PairEvaluation& evaluation) {
  const GameSetting& setting = evaluation.game().setting();
  if (setting.average) return evaluation.differential_value().to_floats();
  return (setting.horizon ? evaluation.step_values() : evaluation.value()).to_floats();
}

/// A variant of a bug whose free factor is fitted, with its squared distance from the sample mean.
struct FittedFault {
  EstimatorFault fault;
  double distance = std::numeric_limits<double>::infinity();
};

/// Fits by least squares, with each parameter in units of its noise.
FittedFault fit_estimator_fault(EstimatorFault fault, const MeanTest& test) {
  const FloatVector mean =
      map_elements(test.get_intervals(), [](const MeanInterval& x) { return x.mean; });
  FloatVector residual = test.standardise_vector(add_multiple(mean, -1, fault.expectation));
  if (!fault.slope.empty()) {
    const FloatVector slope = test.standardise_vector(fault.slope);
    const double norm = compute_float_dot(slope, slope);
    double c = norm > 0 ? compute_float_dot(slope, residual) / norm : 0;
    if (fault.is_fraction) c = std::clamp(c, 0.0, 1.0);
    residual = add_multiple(std::move(residual), -c, slope);
    fault.expectation = add_multiple(std::move(fault.expectation), c, fault.slope);
    fault.variant += fmt::format(", with c = {:.3g}", c);
  }
  return {std::move(fault), compute_float_dot(residual, residual)};
}

/// Tests the closest variant of each bug and flexibility against the samples and the closer ones.
std::vector<CauseFit> find_fitting_causes(const EstimatorProblem& problem, const MeanTest& test) {
  std::map<std::pair<Cause::Flexibility, std::string_view>, FittedFault> closest_variants;
  std::map<Cause::Flexibility, FittedFault> closest_by_flexibility;
  FittedFault closest_variant{{.expectation = problem.gradient}};
  for_each_estimator_fault(problem, [&](EstimatorFault fault) {
    // A bug that has no effect on this game explains no bias.
    if (fault.slope.empty() &&
        sup_distance(fault.expectation, problem.gradient) <= *problem.options.tolerance)
      return;
    const std::pair key{fault.flexibility, fault.cause_id};
    FittedFault fit = fit_estimator_fault(std::move(fault), test);
    if (!std::isfinite(fit.distance)) return;
    for (FittedFault* entry :
         {&closest_variant, &closest_by_flexibility[key.first], &closest_variants[key]}) {
      if (fit.distance < entry->distance) *entry = fit;
    }
  });
  const auto is_excluded = [&](const EstimatorFault& fault) {
    const FloatVector& closest = closest_variant.fault.expectation;
    const FloatVector& peer = closest_by_flexibility[fault.flexibility].fault.expectation;
    return test.compute_deviance(fault.expectation, closest) > any_flexibility_deviance ||
           test.compute_deviance(fault.expectation, peer) > same_flexibility_deviance ||
           test.compute_statistic(fault.expectation, closest) > 1;
  };
  std::vector<CauseFit> fits;
  auto simplest_flexibility = Cause::Flexibility::affine;
  for (const auto& [fault, distance] : closest_variants | std::views::values) {
    const Cause* cause = &*std::ranges::find(get_causes(), fault.cause_id, &Cause::id);
    if (std::ranges::contains(fits, cause, &CauseFit::cause) || is_excluded(fault)) continue;
    simplest_flexibility = std::min(simplest_flexibility, fault.flexibility);
    fits.push_back({cause, fault.variant, fault.flexibility == simplest_flexibility});
  }
  return fits;
}

SampleComparison test_gradient_samples(const MeanTest& test, const FloatVector& g) {
  SampleComparison result{.expected = g,
                          .statistic = test.compute_statistic(g, FloatVector(g.size()))};
  double relative_bias = std::numeric_limits<double>::infinity();
  for (const auto& [interval, expected] : std::views::zip(test.get_intervals(), g)) {
    result.mean.push_back(interval.mean);
    result.margins.push_back(interval.margin);
    result.detectable_biases.push_back(interval.compute_detectable_bias());
    if (expected != 0)
      relative_bias = std::min(relative_bias, result.detectable_biases.back() / std::abs(expected));
  }
  if (std::isfinite(relative_bias)) {
    const FloatVector u = scale_floats(1 / float_sup_norm(g), g);
    result.detectable_scale_error =
        std::min(relative_bias, test.compute_projected_interval(u).compute_detectable_bias() /
                                    compute_float_dot(g, u));
  }
  return result;
}

}  // namespace

const Cause* SampleComparison::get_likely_cause() const {
  return std::ranges::count_if(fits, &CauseFit::is_simplest) == 1 ? fits[0].cause : nullptr;
}

SampleComparison compare_samples(const Game& game, const PerPlayer<InputPolicy>& policies,
                                 std::span<const double> samples, size_t column_count,
                                 SampleOptions options) {
  const DefaultFloatScope float_scope;
  validate_sample_options(game, options);
  if (!options.start) options.start = get_default_start_distribution(game);
  const double max_reward = find_max_abs_reward(game);
  const int digits = choose_gradient_digits(max_reward);
  const PairEvaluation evaluation(game, policies,
                                  {.digits = digits, .start = options.start->probabilities});
  const PolicyGradient gradient(evaluation, options.player, options.jacobian);
  validate_samples(samples, column_count, gradient.parameter_count(), options.level);

  const ScoreMap scores(evaluation, options.player, options.jacobian);
  const EstimatorProblem problem{evaluation,
                                 options,
                                 scores,
                                 digits,
                                 compute_row_values(evaluation),
                                 gradient.gradient().to_floats()};
  const double return_bound = max_reward + float_sup_norm(problem.values);
  options.relative_tolerance = options.relative_tolerance.value_or(options.tolerance ? 0 : 1e-3);
  options.tolerance = std::max(
      options.tolerance.value_or(1e-6 * return_bound * float_sup_norm(scores.bound_scores())),
      *options.relative_tolerance * float_sup_norm(problem.gradient));
  const auto make_test = [&](double level) {
    return MeanTest(samples, scores, return_bound, level, *options.tolerance);
  };
  SampleComparison result = test_gradient_samples(make_test(options.level), problem.gradient);
  if (!result.has_passed() && options.diagnoses_failure) {
    result.fits =
        find_fitting_causes(problem, make_test(std::max(options.level, fault_rejection_level)));
  }
  result.sample_count = samples.size() / column_count;
  result.is_tabular = !options.jacobian;
  options.jacobian.reset();
  result.options = std::move(options);
  return result;
}

}  // namespace nashcert
