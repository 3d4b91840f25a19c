// One player's view of a policy pair in float64, for the expectations of faulty estimators.

#pragma once

#include "score_map.hpp"

namespace nashcert {

/// The MDP that the player faces when the opponent's policy is fixed. With a finite horizon, the
/// rows of ScoreMap are its states, and the last step terminates.
class RolloutModel {
 public:
  /// `scores` must outlive this object.
  RolloutModel(const PairEvaluation& evaluation, Player player, const ScoreMap& scores);

  /// Returns the largest number of steps that a diagnosis simulates on `game`.
  static size_t compute_step_limit(const Game& game);

  /// Returns E[r | s, a]. The last step includes the discounted terminal value.
  const FloatVector& get_rewards() const { return rewards_; }
  /// Returns E[v(s') | s, a].
  FloatVector expect_next(const FloatVector& v) const;
  /// Returns (I - `decay` P)^-1 `b`, as far as Gauss-Seidel sweeps within the step limit reach it.
  FloatVector sum_series(const FloatVector& b, double decay) const;
  /// Adds `factor` P' `source` to `target`, in the order of the rows. If both are one vector, the
  /// distribution of step 0 of a finite horizon becomes the occupancy of every step.
  void propagate_distribution(const FloatVector& source, double factor, FloatVector& target) const;
  /// Adds `factor` `d`(s) `q`(s, a) to `sums`(s, a).
  void add_weighted_values(double factor, const FloatVector& d, const FloatVector& q,
                           FloatVector& sums) const;
  /// Returns sum_s `d`(s) E_{a ~ pi} psi(s, a) `q`(s, a).
  FloatVector compute_expectation(const FloatVector& d, const FloatVector& q) const;

 private:
  double expect_next(size_t action_index, const FloatVector& v) const;

  const ScoreMap& scores_;
  size_t sweep_limit_;
  FloatVector rewards_;
  /// A row for each action. A column may occur more than once in a row.
  SparseMatrix<double> successors_;
};

}  // namespace nashcert
