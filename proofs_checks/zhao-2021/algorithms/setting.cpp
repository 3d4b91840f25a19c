#include "nashcert/zhao/setting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "nashcert/game/paper_form.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/zhao/work.hpp"

namespace nashcert {
namespace {

/// Returns up to `max_count` evenly spaced indices below `total_count`, including the last index.
std::vector<size_t> select_evenly_spaced_indices(size_t total_count, size_t max_count) {
  max_count = std::min(max_count, total_count);
  return tabulate(max_count, [&](size_t i) { return (i + 1) * total_count / max_count - 1; });
}

long get_rounding_bits(const Game& game) {
  if (game.states() <= 12) return 24;
  return game.states() <= 100 ? 10 : 3;
}

}  // namespace

Parameters parameters_of(const Experiment& experiment) {
  return Parameters::make_defaults(experiment.game(), Algorithm::population)
      .with_values(experiment.instance().choices);
}

Parameters get_online_parameters(const Experiment& experiment) {
  // A rollout has about L transitions, so for L > 200 the infinite-sample limit is cheaper.
  const Samples samples = surely_less(200, experiment.game().effective_horizon()) ? Samples() : 64;
  const Parameters defaults{
      .outer = 2, .steps = 8, .greedy_steps = 8, .samples = samples, .greedy_samples = samples};
  Parameters parameters = defaults.with_values(experiment.instance().choices);
  parameters.eta.reset();
  return parameters;
}

std::string make_cache_key(const Errata& errata) {
  return fmt::format("{} {}", errata.get_applicable_ids(Algorithm::population),
                     errata.get_applicable_ids(Algorithm::online));
}

const Trajectory& trajectory_of(Experiment& experiment, Algorithm algorithm,
                                Arithmetic greedy_arithmetic) {
  const Game& game = experiment.game();
  if (!is_float64_sufficient(game)) greedy_arithmetic = Arithmetic::enclosed;
  return experiment.cached(
      fmt::format("{} {}", get_name(algorithm), static_cast<int>(greedy_arithmetic)), [&] {
        Parameters parameters = parameters_of(experiment);
        // The entropy claims require the default eta = (1 - gamma) / tau.
        if (algorithm == Algorithm::entropy) parameters.eta.reset();
        const auto [eta, tau] = IterationStepParameters(game, algorithm, parameters);
        Trajectory trajectory;
        trajectory.steps = run_population_npg(
            game, algorithm, parameters, {}, greedy_arithmetic, [&](const Mdp& mdp) {
              NaturalPolicyGradient npg(mdp, game.sigma(), eta, tau);
              std::vector<Vector>& values = trajectory.inner_values.emplace_back();
              std::map<size_t, Policy>& policies = trajectory.inner_policies.emplace_back();
              for (size_t t = 0; t <= parameters.steps; ++t) {
                if (t > 0) npg.step();
                require_digits(values.emplace_back(npg.value()), experiment.digits());
                if (t == 0 || t == parameters.steps || std::has_single_bit(t))
                  policies[t] = npg.policy();
              }
              return npg.policy();
            });
        trajectory.errors = measure_errors(game, trajectory.steps);
        require_digits(trajectory.errors, experiment.digits());
        return trajectory;
      });
}

std::vector<ProbePolicies> make_probe_policies(Experiment& experiment,
                                               const std::string& algorithm) {
  const Trajectory& trajectory = trajectory_of(
      experiment, algorithm.empty() ? Algorithm::population : parse_algorithm(algorithm),
      Arithmetic::rounded);
  const long rounding_bits = get_rounding_bits(experiment.game());
  const size_t probe_count = experiment.scale_count_to_game_size(40);
  const std::vector<size_t> outer_indices =
      select_evenly_spaced_indices(trajectory.steps.size(), (probe_count + 3) / 4);
  return map_elements(outer_indices, [&](size_t i) {
    const std::vector<std::pair<size_t, Policy>> stored_iterates(
        trajectory.inner_policies[i].begin(), trajectory.inner_policies[i].end());
    const auto make_min_policy = [&](size_t j) {
      return ProbePolicies::LabelledPolicy{
          fmt::format("Algorithm 1's policies of outer iteration k = {}, NPG step t = {}, rounded "
                      "to fractions",
                      i + 1, stored_iterates[j].first),
          round_policy(stored_iterates[j].second, rounding_bits)};
    };
    return ProbePolicies{
        {fmt::format("Algorithm 1's max policy of outer iteration k = {}, rounded to fractions",
                     i + 1),
         round_policy(trajectory.steps[i].x, rounding_bits)},
        map_elements(
            select_evenly_spaced_indices(stored_iterates.size(),
                                         std::max<size_t>(probe_count / outer_indices.size(), 1)),
            make_min_policy)};
  });
}

std::vector<ProbeValue> make_probe_values(Experiment& experiment) {
  const Integer scale = Integer::from_scaled_double(1, 24);
  const auto round_value = [&](const Real& v) {
    return ratio((v.midpoint() + ratio(1, 2 * scale)).floor_scaled(scale), scale);
  };
  const std::vector<OuterStep>& steps =
      trajectory_of(experiment, Algorithm::population, Arithmetic::rounded).steps;
  return map_elements(
      select_evenly_spaced_indices(steps.size(), experiment.scale_count_to_game_size(5)),
      [&](size_t i) {
        return ProbeValue{
            fmt::format("Algorithm 1's value of outer iteration k = {}, rounded to fractions",
                        i + 1),
            clip_values(experiment.game(), map_elements(steps[i].value, round_value))};
      });
}

}  // namespace nashcert
