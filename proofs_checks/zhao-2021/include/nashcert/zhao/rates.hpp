#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "nashcert/number/precision.hpp"
#include "nashcert/proofs_checks/theorem.hpp"
#include "nashcert/zhao/parameters.hpp"

/// @file
/// The command `rates`: measured convergence rates, compared with those that the paper proves.

namespace nashcert {

/// The error and its bound at one value of the swept parameter.
struct RatePoint {
  Real parameter;                          ///< The value of the swept parameter.
  Real error;                              ///< The measured error.
  std::optional<Real> bound;               ///< The paper's bound. Empty if it does not apply.
  ViolatedHypothesis violated_hypothesis;  ///< The hypothesis of the bound that fails, if any.
  /// If nonzero, `error` is a sample mean over this number of runs.
  size_t sample_count = 0;
  /// Whether `error` was measured on the output of a float64 run, instead of an enclosed run.
  bool is_rounded = false;
  /// Whether a float64 run exceeded the bound. `bound` is then empty, as it applies to exact runs.
  bool rounded_run_exceeds_bound = false;
};

/// An uncertified fit of the error as a function of n, where n is the swept count, or 1 / tau in a
/// sweep of tau.
struct DecayFit {
  /// Set if the error is approximately proportional to ratio^n at the points above `floor`.
  std::optional<double> ratio;
  /// Set if the error is approximately proportional to parameter^exponent at those points.
  std::optional<double> exponent;
  /// The constant to which the error converges, if the last points show one. It is 0 if the last
  /// error cannot be distinguished from 0.
  std::optional<double> floor;
};

/// Fits geometric or polynomial decay by least squares on the logarithms of the errors.
/// @param points The measurements, in any order.
/// @param is_tau Whether the swept parameter is tau, so that n = 1 / tau.
/// @param expects_geometric Whether to fit geometric decay if only two points are available.
/// @param remaining_decay The decaying term of the paper's bound at the largest n. A constant tail
/// sets `floor` only if an earlier error is at least twice as large, or if the tail's error exceeds
/// 100 times `remaining_decay`.
/// @return The fit. Neither `ratio` nor `exponent` is set if the error does not decrease.
DecayFit fit_decay(const std::vector<RatePoint>& points, bool is_tau, bool expects_geometric,
                   double remaining_decay = std::numeric_limits<double>::infinity());

/// A sweep of one parameter, with the errors of the game whose rewards are rescaled to [0, 1].
struct Rate {
  std::string parameter;   ///< "steps", "greedy-steps", "outer", "samples" or "tau".
  std::string error_name;  ///< The measured quantity, such as "iteration error".
  std::string bound_name;  ///< The result that bounds it, such as "Lemma 7".
  std::string paper_rate;  ///< The paper's rate as text, such as "1/T".
  /// True if the paper's rate is ratio^parameter, and false if it is parameter^exponent.
  bool is_geometric = false;
  double theoretical_rate = 0;    ///< The paper's ratio or exponent.
  DecayFit fit;                   ///< The rate that is fitted to `points`.
  std::vector<RatePoint> points;  ///< One measurement per parameter value.
};

/// The options of the command `rates`.
struct RatesOptions {
  /// The algorithm's name. If empty, the first algorithm that has the parameter `sweep` is used.
  std::string algorithm;
  /// The parameter to sweep. If empty, every parameter of the algorithm is swept.
  std::string sweep;
  Vector values;                ///< The values of `sweep`. If empty, a geometric grid is used.
  Choices parameter_values;     ///< The values of the other parameters.
  int digits = default_digits;  ///< The number of decimal places to certify.
};

/// The result of measure_rates.
struct Rates {
  Algorithm algorithm = Algorithm::population;  ///< The algorithm that was measured.
  std::vector<std::string> notes;               ///< Sentences that the report prints as notes.
  std::vector<Rate> sweeps;                     ///< One entry per swept parameter.
};

/// Measures how an algorithm's errors decrease as its parameters vary.
/// @param game A discounted game whose sigma is positive at every state.
/// @param options The algorithm, the swept parameter and its values.
/// @return The measurements, bounds and fitted rates.
/// @throws InputError If sigma has a zero entry, the algorithm has no such sweep, `options.values`
/// is set without `options.sweep`, or a parameter is unused or out of range.
/// @throws LimitError If a point cannot be measured within the limits of precision and work.
Rates measure_rates(const Game& game, const RatesOptions& options);

}  // namespace nashcert
