#pragma once

#include <map>

#include "nashcert/algorithms/bounds.hpp"
#include "nashcert/proofs_checks/paper.hpp"

/// @file
/// The parameters and cached runs that the claims of zhao-2021 obtain from an Experiment.

namespace nashcert {

/// Returns the registered paper "zhao-2021".
inline const Paper& get_zhao_paper() { return get_paper("zhao-2021"); }

/// Returns the parameters of Algorithm 1.
/// @param experiment The source of the game and of the user's parameter values.
/// @return Parameters::make_defaults, overridden by the instance's values.
/// @throws InputError If a value is out of range.
Parameters parameters_of(const Experiment& experiment);

/// Returns the parameters of the online claims. The default counts are smaller than those of
/// Algorithm 1, because each claim needs many runs.
/// @param experiment The source of the game and of the user's parameter values.
/// @return The defaults, overridden by the instance's values other than eta.
/// @throws InputError If a value is out of range.
Parameters get_online_parameters(const Experiment& experiment);

/// Selects the Errata flags for the form of the claim that is being checked.
/// @param experiment Its as_printed() selects the printed or the corrected form.
/// @param printed_errata The flags with which the algorithm runs as the paper prints it.
/// @return `printed_errata` if `experiment.as_printed()`, and all flags false otherwise.
inline Errata get_active_errata(const Experiment& experiment, const Errata& printed_errata) {
  return experiment.as_printed() ? printed_errata : Errata();
}

/// Encodes errata flags as a key for Experiment::cached.
/// @param errata The flags with which the cached quantity is computed.
/// @return A string that is distinct for each combination of flags.
std::string make_cache_key(const Errata& errata);

/// The outer steps, errors and inner iterates of a run of Algorithm 1.
struct Trajectory {
  std::vector<OuterStep> steps;    ///< The outer steps k = 1 .. K.
  std::vector<StepErrors> errors;  ///< The errors of each outer step.
  /// The values V_tau^{x^k,f^t} for each k and t = 0 .. T; tau = 0 for Algorithm::population.
  std::vector<std::vector<Vector>> inner_values;
  /// The policies f^t for each k, keyed by t = 0, 1, 2, 4, ... and T.
  std::vector<std::map<size_t, Policy>> inner_policies;
};

/// Returns the cached run of Algorithm 1 with parameters_of(experiment).
/// @param experiment The source of the game, and the owner of the cache.
/// @param algorithm Algorithm::population, or Algorithm::entropy with eta = (1 - gamma) / tau.
/// @param greedy_arithmetic The arithmetic of the greedy steps. Arithmetic::rounded is faster, and
/// suffices for a claim that holds for every x. It is ignored unless is_float64_sufficient(game).
/// @return A reference into the cache of `experiment`.
/// @throws InputError If `algorithm` is Algorithm::online.
/// @throws TooWide If the working precision does not give `experiment.digits()` places.
const Trajectory& trajectory_of(Experiment& experiment, Algorithm algorithm = Algorithm::population,
                                Arithmetic greedy_arithmetic = Arithmetic::enclosed);

/// Returns the search space of the online claims. It limits the expected length of a rollout, 1 /
/// (1 - gamma), to 10.
inline SearchSpace make_online_search_space() {
  return {.count_limits = {{"outer", 2}, {"steps", 4}, {"greedy_steps", 6}},
          .effective_horizon = 10,
          .has_features = true};
}

/// Implements Paper::propose_policies, with iterates of Algorithm 1 rounded to rationals.
/// @param experiment The source of the trajectory.
/// @param algorithm The algorithm's name, or an empty string for "population".
/// @return The policies x^k at evenly spaced k, each with a subset of the min player's iterates
/// f^t.
std::vector<ProbePolicies> make_probe_policies(Experiment& experiment,
                                               const std::string& algorithm);

/// Implements Paper::propose_values.
/// @param experiment The source of the trajectory.
/// @return Evenly spaced values V_k of Algorithm 1, rounded to multiples of 2^-24.
std::vector<ProbeValue> make_probe_values(Experiment& experiment);

/// Implements Paper::make_figures.
/// @param experiment The source of the game and of the parameters.
/// @return Plots of the optimality gap, the bounds of Lemmas 7 and 5, and the concentrability
/// coefficients c(j); none if sigma has a zero entry.
Figures make_algorithm_1_figures(Experiment& experiment);

/// Implements Paper::measure_outer_loop: checks Lemma 2 on the outer steps of another program.
/// @param game The input game.
/// @param policies x^k for k = 1 .. K.
/// @param values V_k for k = 1 .. K, in the units of `game`.
/// @param digits The number of decimal places to certify.
/// @return The gap, errors and bound of each step, and the verdict.
/// @throws InputError If sigma has a zero entry.
/// @throws LimitError If the verdict is undecided at the limits of precision and work.
OuterLoopMeasurement measure_outer_steps(const Game& game, const std::vector<Policy>& policies,
                                         const Table& values, int digits);

}  // namespace nashcert
