/// @file
/// Validation and normalisation of user-supplied probability distributions.

#pragma once

#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "nashcert/linalg/sparse_matrix.hpp"
#include "nashcert/number/parse.hpp"
#include "nashcert/number/vector.hpp"

namespace nashcert {

/// The successor index that denotes termination of play.
inline constexpr Index termination_state = std::numeric_limits<Index>::max();

/// One entry of a sparse probability distribution.
struct Outcome {
  /// The index of the state, or termination_state.
  Index state = 0;
  /// The probability as it was written in the input.
  Literal probability;
};

/// A summary of the corrections applied to rounded input distributions.
struct RoundingSummary {
  /// The number of distributions that were divided by their sum.
  size_t normalised_count = 0;
  /// The maximum of `|sum - 1|` over those distributions.
  Fraction max_sum_error;
  /// The number of negative entries that were set to zero before normalisation.
  size_t clipped_count = 0;

  /// Adds the counts of another summary, and keeps the larger `max_sum_error`.
  /// @param other The summary of further distributions.
  void merge(const RoundingSummary& other);
  /// Returns one report sentence if entries were clipped, and one if distributions were normalised.
  std::vector<std::string> format_notes() const;
};

/// A function that returns true if `sum_error`, the distance of a sum of probabilities from 1, can
/// be attributed to rounding.
using SumErrorPredicate = std::function<bool(const Real& sum_error)>;

/// Validates a user-supplied distribution and converts it to integer weights.
///
/// The probabilities must sum to 1. If all are decimals and the sum is within 1e-5 of 1, or
/// `accepts_sum_error` accepts it, they are divided by their sum.
/// @param outcomes The distribution.
/// @param weights Receives one integer weight per outcome.
/// @param rounding Records a division by the sum.
/// @param accepts_sum_error An optional predicate that accepts larger errors.
/// @return The sum of the weights, so that probability i is weights[i] / sum.
/// @throws InputError if a probability is negative or the sum is not accepted.
Integer to_weights(std::span<const Outcome> outcomes, std::vector<Integer>& weights,
                   RoundingSummary& rounding, const SumErrorPredicate& accepts_sum_error = {});

/// Validates a distribution as to_weights() does, and converts it to a dense vector.
/// @param outcomes The distribution, with indices below `size`.
/// @param size The length of the result.
/// @param rounding Records a division by the sum.
/// @param accepts_sum_error An optional predicate that accepts larger errors.
/// @return The exact probabilities.
/// @throws InputError as to_weights() does.
Vector to_distribution(std::span<const Outcome> outcomes, size_t size, RoundingSummary& rounding,
                       const SumErrorPredicate& accepts_sum_error = {});

/// Requires an exact distribution over states.
/// @param name The parameter name for the error message.
/// @param p The probabilities.
/// @param state_count The required length.
/// @throws InputError unless `p` has `state_count` exact non-negative entries that sum to 1.
void require_state_distribution(const char* name, const Vector& p, size_t state_count);

/// Averages a successor-dependent reward.
/// @param outcomes The distribution, which is normalised as in to_weights().
/// @param get_reward Returns the reward for an index into `outcomes`.
/// @return The expected reward.
/// @throws InputError as to_weights() does.
Real compute_expected_reward(std::span<const Outcome> outcomes,
                             const std::function<Real(size_t)>& get_reward);

/// Computes the probability mass that a distribution lacks.
/// @param outcomes The outcomes.
/// @return 1 minus the sum of their probabilities.
Real compute_missing_mass(std::span<const Outcome> outcomes);

/// Tests whether decimal rounding explains the error in a distribution's sum.
/// @param outcomes The outcomes.
/// @param sum_error The absolute difference between the sum of their probabilities and 1.
/// @return True if the probabilities could be a distribution rounded to two or more decimal
///   places.
bool is_decimal_rounding_error(std::span<const Outcome> outcomes, const Real& sum_error);

}  // namespace nashcert
