#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nashcert/game/policy.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/number/scalar.hpp"
#include "nashcert/zhao/parameters.hpp"

/// @file
/// Runs the algorithms of zhao-2021 on a game, and compares each outer step with its bounds.

namespace nashcert {

/// The measurements of outer step k, in the units of the input game.
struct Iteration {
  Policy max_policy;  ///< x^k, the max player's policy.
  Vector value;       ///< V_k, the value of both players' policies at each state.
  Real gap;           ///< The optimality gap of x^k (Eq. 2).
  /// The mean under sigma of StepErrors::greedy, T V_{k-1} - T_{x^k} V_{k-1}.
  Real greedy_error;
  Real iteration_error;  ///< The mean of V_k - V^{x^k} under sigma.
  /// Lemma 2's bound with the measured errors. Empty unless sigma is positive at every state.
  std::optional<Real> bound;
  /// The bound of Theorem 1 or 2. Empty for an online run, or if a hypothesis is violated.
  std::optional<Real> theorem_bound;
  /// Online runs only: the minimum of the iteration step's regression loss at (x^k, f^k). It is a
  /// squared error of the game with rewards rescaled to [0, 1].
  std::optional<Real> approximation_error;
  /// Online runs only: the minimum of the max player's greedy loss, in the same units.
  std::optional<Real> greedy_approximation_error;
};

/// The result of run_algorithm.
struct Run {
  Algorithm algorithm = Algorithm::population;  ///< The algorithm that ran.
  Parameters parameters;                        ///< Its parameters, including selected counts.
  Errata errata;                                ///< The steps that ran in their printed form.
  std::vector<std::string> notes;               ///< Sentences that the report prints as notes.
  /// The step sizes and constants, as (name, value) pairs.
  std::vector<std::pair<std::string, Real>> constants;
  Real trivial_bound;                 ///< An upper bound on the gap of any policy.
  std::vector<Iteration> iterations;  ///< The outer steps k = 1 .. K.
  /// Whether the iterates were enclosed or rounded to float64. With finite N they are rounded,
  /// unless the reference implementation computed them.
  Arithmetic arithmetic = Arithmetic::enclosed;
  /// Parameter values with which the theorem's bound would be below `trivial_bound`. Empty if it is
  /// below already, if no such values exist, or if the counts were not selected automatically.
  Choices required_parameters;
};

/// Runs an algorithm with explicit parameters. The iterates are enclosed if `parameters.budget`
/// allows it, and rounded to float64 otherwise.
/// @param game Any discounted game. PaperForm normalises it internally.
/// @param algorithm The algorithm to run.
/// @param parameters The iteration counts, step size and other parameters.
/// @param errata Selects the steps that run in their printed, uncorrected form.
/// @param digits The number of decimal places to certify in each measurement.
/// @return The measurements of every outer step.
/// @throws InputError If a parameter is out of range.
/// @throws LimitError If `digits` cannot be reached within the precision limit.
Run run_algorithm(const Game& game, Algorithm algorithm, const Parameters& parameters,
                  const Errata& errata = {}, int digits = default_digits);

/// The options of the command `run`.
struct RunRequest {
  std::string algorithm = "population";  ///< "population", "entropy" or "online".
  Choices parameter_values;              ///< Values that override those of the instance.
  bool as_printed = false;               ///< Whether to set every flag of Errata.
  std::vector<std::string> errata;       ///< The claim ids of the Errata flags to set.
  int digits = default_digits;           ///< The number of decimal places to certify.
  bool uses_reference = false;           ///< Whether to run the algorithms of zhao/reference.hpp.
};

/// Implements the command `run`: selects the unspecified iteration counts and runs the algorithm.
/// @param instance The game and its stored parameter values.
/// @param request The algorithm, overrides, errata and precision.
/// @return The measurements of every outer step.
/// @throws InputError If the algorithm, an erratum id or a parameter is unknown or out of range.
/// @throws LimitError If `request.digits` cannot be reached within the precision limit.
Run run_algorithm(const Instance& instance, const RunRequest& request);

}  // namespace nashcert
