/// @file
/// User-supplied policies, stored in float64 and converted to exact numbers on demand.

#pragma once

#include <functional>
#include <optional>

#include "nashcert/game/policy.hpp"

namespace nashcert {

/// One player's policy in float64, with a function that computes it exactly. With a finite
/// horizon, the rows of later steps may follow those of step 0.
struct InputPolicy {
  /// The concatenated rows. Each entry is within fewer than `rounding_count` roundings of its
  /// exact value, or is zero where that value is below 1e-40.
  std::vector<double> float_probabilities;
  /// A strict upper bound on the number of roundings in each float.
  size_t rounding_count = 6;
  /// Computes the rows, and adds any corrections to its argument. The rows are enclosures for a
  /// policy from logits, and exact otherwise.
  std::function<Policy(RoundingSummary&)> compute_rows;
  /// True if some zero in `float_probabilities` stands for a positive probability.
  bool has_underflow = false;
  /// If it is set, computes the result of to_enclosures() faster than `compute_rows` would.
  std::function<Vector()> compute_enclosures;

  /// Returns the concatenated rows as balls at the working precision. A zero stays exact.
  Vector to_enclosures() const;

  /// Returns the result of `compute_rows`, and discards the summary of corrections.
  Policy to_policy() const {
    RoundingSummary ignored_rounding;
    return compute_rows(ignored_rounding);
  }
};

/// Validates an exact policy.
/// @param game The game.
/// @param player The player who uses the policy.
/// @param policy One distribution per state, or per step and state.
/// @param rounding The corrections already applied to `policy`.
/// @return The policy with its float64 approximation.
/// @throws InputError unless each row is an exact distribution over the state's actions.
InputPolicy make_input_policy(const Game& game, Player player, Policy policy,
                              RoundingSummary rounding = {});

/// Tests whether floats form a distribution, apart from rounding errors in their sum.
/// @param p The probabilities.
/// @param sum_tolerance The accepted |sum - 1|, if larger than the default of 0.99e-5.
/// @return True if every entry is finite and non-negative, and the sum is accepted.
bool is_float_distribution(std::span<const double> p, double sum_tolerance = 0);

/// Interprets floats as a policy: each row's shortest decimals, divided by their sum.
/// @param game The game.
/// @param player The player who uses the policy.
/// @param probabilities The concatenated rows.
/// @param sum_tolerance The accepted |row sum - 1|, if larger than the default of 0.99e-5.
/// @return The policy, or std::nullopt if an entry is negative or not finite, or a sum is
///   rejected.
/// @throws InputError if the number of entries is wrong.
std::optional<InputPolicy> make_policy_from_floats(const Game& game, Player player,
                                                   std::vector<double> probabilities,
                                                   double sum_tolerance = 0);

/// Interprets floats as logits: each row is the softmax of their shortest decimals.
/// @param game The game.
/// @param player The player who uses the policy.
/// @param logits The concatenated rows. A logit of -inf gives probability 0.
/// @return The policy.
/// @throws InputError if the number of entries is wrong, or a row has NaN, +inf or only -inf.
InputPolicy make_policy_from_logits(const Game& game, Player player, std::vector<double> logits);

}  // namespace nashcert
