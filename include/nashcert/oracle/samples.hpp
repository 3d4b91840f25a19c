/// @file
/// A statistical test of whether a sampled estimator of the policy gradient is unbiased.
///
/// docs/sampled-estimators.md defines the test and states its assumptions. Every number in the
/// result is a float64 statistic, not an enclosure.

#pragma once

#include "nashcert/evaluation/policy_gradient.hpp"
#include "nashcert/oracle/diagnosis.hpp"

namespace nashcert {

/// The probability with which compare_samples() rejects a bias of the reported detectable size.
inline constexpr double detection_power = 0.9;

/// The options of compare_samples().
struct SampleOptions {
  /// The player whose gradient the samples estimate.
  Player player = Player::max;
  /// The derivatives of that player's logits. Without it, the parameters are the logits.
  std::optional<Jacobian> jacobian;
  /// The start distribution. The default is that of get_default_start_distribution().
  std::optional<StartDistribution> start;
  /// The significance level: the largest accepted probability of rejecting an unbiased estimator.
  double level = 1e-6;
  /// The bias of one parameter that counts as none. The default is 1e-6 times the largest score
  /// times the largest return, which covers float32 rounding.
  std::optional<double> tolerance;
  /// A bias also counts as none if it is at most this number times the largest magnitude in the
  /// gradient. The default is 0 if `tolerance` is set, and otherwise 1e-3.
  std::optional<double> relative_tolerance;
  /// The number of time steps after which each rollout was truncated. Only the diagnosis uses it.
  std::optional<size_t> rollout_length;
  /// Whether to search for the cause of a bias.
  bool diagnoses_failure = true;
};

/// A known bug whose expectation the samples do not reject.
struct CauseFit {
  /// An element of get_causes().
  const Cause* cause = nullptr;
  /// The variant of the bug and its fitted parameters, as a phrase.
  std::string variant;
  /// Whether no other bug that fits has fewer fitted parameters.
  bool is_simplest = false;
};

/// The result of compare_samples(). Each vector of numbers has one entry for each parameter.
struct SampleComparison {
  /// The options, without the Jacobian, and with the start distribution and tolerance that applied.
  SampleOptions options;
  /// Whether the parameters are the logits.
  bool is_tabular = false;
  /// The number of samples.
  size_t sample_count = 0;
  /// The true gradient.
  std::vector<double> expected;
  /// The mean of the samples.
  std::vector<double> mean;
  /// The largest distance between `mean` and `expected` that passes.
  std::vector<double> margins;
  /// The smallest bias that is rejected with the probability `detection_power`.
  std::vector<double> detectable_biases;
  /// The smallest c for which an expectation of `(1 + c) * expected` is rejected with the
  /// probability `detection_power`. It is empty if the gradient is 0.
  std::optional<double> detectable_scale_error;
  /// The largest ratio of a deviation to its margin, over the parameters and two projections.
  double statistic = 0;
  /// The bugs that fit rejected samples, the simplest ones first.
  std::vector<CauseFit> fits;

  /// Returns whether the test did not reject the estimator.
  bool has_passed() const { return statistic <= 1; }
  /// Returns the cause of the only simplest fit, or null if there is none or a tie.
  const Cause* get_likely_cause() const;
};

/// Tests whether the expectation of independent samples is the gradient of V(start).
/// @param game A game with any objective.
/// @param policies The policies with which the samples were drawn.
/// @param samples A row-major matrix with one estimate of the gradient in each row.
/// @param column_count The number of columns of `samples`.
/// @param options The player, parametrisation, level and tolerances.
/// @return The verdict, the detectable bias and, after a rejection, the known bugs that fit.
/// @throws InputError If there are too few samples, an entry is not finite, `column_count` is not
///   the number of parameters, or an option is invalid.
SampleComparison compare_samples(const Game& game, const PerPlayer<InputPolicy>& policies,
                                 std::span<const double> samples, size_t column_count,
                                 SampleOptions options = {});

}  // namespace nashcert
