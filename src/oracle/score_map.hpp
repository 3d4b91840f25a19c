// The float64 map from tables by action to the parameters of one player's softmax policy.

#pragma once

#include "float_game.hpp"
#include "nashcert/evaluation/policy_gradient.hpp"

namespace nashcert {

/// The score is psi(s, a) = J(s, a) - E_{b ~ pi} J(s, b). A row is a state, or a step and a state.
class ScoreMap {
 public:
  /// The arguments must outlive this object. Without `jacobian`, J is the identity.
  ScoreMap(const PairEvaluation& evaluation, Player player,
           const std::optional<Jacobian>& jacobian);

  /// Returns the number of rows: the number of states times Game::steps().
  size_t row_count() const { return offsets_.size() - 1; }
  /// Returns the indices of the actions of `row` in a table by action.
  auto get_action_indices(size_t row) const {
    return std::views::iota(offsets_[row], offsets_[row + 1]);
  }
  /// Returns pi(a | s) for an index of get_action_indices().
  double get_probability(size_t index) const { return pi_[index % pi_.size()]; }

  /// Returns E_{a ~ pi} q(s, a) for each row.
  FloatVector average_actions(const FloatVector& q) const;
  /// Returns J' `logit_gradient`.
  FloatVector to_parameters(const FloatVector& logit_gradient) const;
  /// Returns the sum over the rows of E_{a ~ pi} psi(s, a) `weighted_q`(s, a).
  FloatVector sum_scores(const FloatVector& weighted_q) const;
  /// Returns an upper bound on |psi(s, a)| for each parameter.
  FloatVector bound_scores() const;
  /// Returns an upper bound on |psi(s, a) . `direction`|.
  double bound_score(const FloatVector& direction) const;

 private:
  const FloatVector& pi_;
  const SparseMatrix<double>* J_;
  std::vector<size_t> offsets_{0};
  /// The number of rows that have their own logits.
  size_t policy_row_count_;
};

}  // namespace nashcert
