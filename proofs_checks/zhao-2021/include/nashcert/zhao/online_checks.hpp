#pragma once

#include <memory>

#include "nashcert/zhao/online_bounds.hpp"
#include "nashcert/zhao/sampling.hpp"
#include "nashcert/zhao/setting.hpp"

/// @file
/// Parameter selection and statistical tests for the claims about Algorithms 3 and 4.

namespace nashcert {

/// Returns the cached OnlineSetting of an experiment's game.
/// @param experiment The source of the game, and the owner of the cache.
/// @param parameters The parameters of the setting.
/// @param errata Selects the steps that run in their printed, uncorrected form.
/// @return A reference into the cache of `experiment`.
/// @throws InputError If sigma has a zero entry.
inline const OnlineSetting& get_online_setting(Experiment& experiment, const Parameters& parameters,
                                               const Errata& errata = {}) {
  return *experiment.cached(make_cache_key(errata) + format_choices(parameters.to_values()), [&] {
    return std::make_shared<OnlineSetting>(experiment.game(), parameters, errata);
  });
}

/// Returns the cached OnlineSetting with get_online_parameters(experiment) and no errata.
/// @param experiment The source of the game and of the parameter values, and the owner of the
/// cache.
/// @return A reference into the cache of `experiment`.
/// @throws InputError If a parameter value is out of range, or sigma has a zero entry.
inline const OnlineSetting& get_online_setting(Experiment& experiment) {
  return get_online_setting(experiment, get_online_parameters(experiment));
}

/// A claim's bound as a function of the setting, the iteration counts and the measured terms.
using OnlineBound =
    std::function<Real(const OnlineSetting&, const IterationCounts&, const OnlineTerms&)>;

/// Selects the setting in which to check a claim. If the work budget allows, the unspecified counts
/// and radius are set so that the bound is non-vacuous when the approximation error is 0. An
/// unspecified sample count N becomes infinite.
/// @param experiment The source of the game and of the user's parameter values.
/// @param evidence Receives the selected values, or the reason why the bound stays vacuous.
/// @param errata Selects the steps that run in their printed, uncorrected form.
/// @param count_names The names of the counts on which the bound depends.
/// @param compute_bound Evaluates the claim's bound.
/// @param count_steps Returns the number of steps of Algorithms 3 and 4 that the check executes.
/// @param requires_sampling Returns whether the check is statistical even for infinite N. An empty
/// function is treated as returning false.
/// @return A reference into the cache of `experiment`.
const OnlineSetting& select_online_setting(
    Experiment& experiment, Evidence& evidence, const Errata& errata,
    const std::vector<std::string>& count_names, const OnlineBound& compute_bound,
    const std::function<double(const IterationCounts&)>& count_steps,
    const std::function<bool(const IterationCounts&)>& requires_sampling = {});

/// Returns the sample size of a statistical test.
/// @param experiment The source of the game's size.
/// @return 24 for a small game, decreasing to 4 for a large one.
inline size_t get_repetition_count(const Experiment& experiment) {
  return std::max<size_t>(experiment.scale_count_to_game_size(24), 4);
}

/// Calls a function with a new OnlineSampler.
/// @param online_setting The source of the game, the parameters and the base seed.
/// @param stream_index The index of the random stream. Distinct indices give independent samples.
/// @param draw_samples A function of an OnlineSampler&.
/// @return The result of `draw_samples`.
template <class DrawSamples>
auto sample_from_stream(const OnlineSetting& online_setting, size_t stream_index,
                        const DrawSamples& draw_samples) {
  Parameters parameters = online_setting.parameters();
  parameters.seed = Random::derive_seed(parameters.seed, stream_index);
  GameSimulator simulator(online_setting.game());
  OnlineSampler sampler(simulator, parameters, online_setting.errata());
  return draw_samples(sampler);
}

/// Converts a probe's policies to float64.
/// @param sampler The owner of the feature caches.
/// @param probe The source of x and f.
/// @return The pair (x, f), for use with `sampler`.
inline SampledPolicyPair make_sampled_policy_pair(const OnlineSampler& sampler,
                                                  const Probe& probe) {
  return {sampler.make_policy(Player::max, probe.x), sampler.make_policy(Player::min, probe.f)};
}

/// The measurements of one run.
struct MeasuredRun {
  Real error;         ///< The left side of the claim, in [0, L].
  OnlineTerms terms;  ///< approx, approx' and iota^2 on this run.
};

/// The number of additional runs from which test_expected_error estimates approx and iota.
inline constexpr size_t pilot_run_count = 2;

/// Tests the hypothesis E[error] <= compute_bound(terms) on independent runs.
///
/// The paper assumes upper bounds on approx and iota^2. They are set to twice the maxima over the
/// pilot runs, and a run that exceeds them contributes the error 0. This is sound because the
/// proofs bound each run's error by that run's terms before they take expectations.
/// @param experiment The source of L and of the sample size.
/// @param evidence Receives the comparison.
/// @param label The prefix of the comparison's label.
/// @param measure_run Executes the run with the stream index 0, 1, 2, ... It is called in parallel.
/// @param compute_bound Evaluates the claim's bound for the assumed terms.
void test_expected_error(const Experiment& experiment, Evidence& evidence, const std::string& label,
                         const std::function<MeasuredRun(size_t)>& measure_run,
                         const std::function<Real(const OnlineTerms&)>& compute_bound);

/// Tests the hypothesis E[excess loss] <= `stat`. Each sample is clipped at 4 `stat`. Clipping
/// cannot increase the mean, and the smaller range increases the power of the test.
/// @param evidence Receives the comparison.
/// @param label The comparison's label.
/// @param excess_losses Samples of Loss(w_hat) - min Loss.
/// @param max_excess_loss A deterministic upper bound on each sample.
/// @param stat The claimed bound on the expected excess loss, such as the result of
/// OnlineConstants::statistical_error.
void test_expected_excess_loss(Evidence& evidence, const std::string& label,
                               const Vector& excess_losses, const Real& max_excess_loss,
                               const Real& stat);

/// Computes the excess loss of a direction that SGD returned.
/// @param online_setting The source of the features.
/// @param player The player whose features define the scores.
/// @param loss The loss.
/// @param min_loss The minimum of `loss` over `||w|| <= W`.
/// @param w The direction.
/// @return max(0, Loss(w) - min_loss).
Real compute_excess_loss(const OnlineSetting& online_setting, Player player,
                         const ScoreRegression& loss, const Real& min_loss,
                         const std::vector<double>& w);

}  // namespace nashcert
