#pragma once

#include <string>
#include <vector>

#include "nashcert/game/game.hpp"
#include "nashcert/number/precision.hpp"

/// @file
/// The command `plan`: the iteration counts with which Algorithm 1 reaches a target gap.

namespace nashcert {

/// The iteration counts of Algorithm 1, as exact integers.
struct StepCounts {
  Integer outer;         ///< K, the number of outer steps.
  Integer steps;         ///< T, the number of natural gradient steps per outer step.
  Integer greedy_steps;  ///< T', the number of rounds per greedy step.
};

/// The result of plan_step_counts, in the units of the input game.
struct Plan {
  Real target;                     ///< The target optimality gap.
  std::vector<std::string> notes;  ///< Sentences that the report prints as notes.
  /// The smallest counts for which each of Theorem 1's three terms is at most `target` / 3.
  StepCounts theoretical_counts;
  Real bound;  ///< Theorem 1's bound with `theoretical_counts`.
  /// The counts that trial runs found by doubling and halving.
  StepCounts empirical_counts;
  Real gap;  ///< The optimality gap with `empirical_counts`.
  /// False if the trials reached the work limit before the target. `empirical_counts` is then the
  /// trial with the smallest gap.
  bool is_target_reached = false;
  /// Whether `gap` was measured on the output of a float64 run, instead of an enclosed run.
  bool is_rounded = false;
};

/// Finds counts that reach a target optimality gap, both from Theorem 1 and from trial runs.
/// @param game A discounted game whose sigma is positive at every state.
/// @param target The target gap, in the units of `game`.
/// @param digits The number of decimal places to certify.
/// @return Both sets of counts, with the bound and the measured gap.
/// @throws InputError If `target` is not positive, or sigma has a zero entry.
/// @throws LimitError If Theorem 1 requires more than 2^60 outer steps.
Plan plan_step_counts(const Game& game, const Real& target, int digits = default_digits);

}  // namespace nashcert
