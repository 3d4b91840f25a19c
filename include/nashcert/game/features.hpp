/// @file
/// Feature vectors and scores of log-linear policies.

#pragma once

#include <vector>

#include "nashcert/game/policy.hpp"

namespace nashcert {

/// The feature vectors of one state's actions, restricted to the coordinates that they use.
template <class T>
struct LocalFeatures {
  /// The global index of each coordinate that is nonzero for some action.
  std::vector<Index> coordinates;
  /// A row for each action, and a column for each coordinate.
  Matrix<T> phi;
};

/// The feature vectors phi of one player's log-linear policies, in which `pi_theta(a | s)` is
/// proportional to `exp(dot(theta, phi(s, a)))` (zhao-2021, Section 5). A state without explicit
/// features gets one-hot coordinates, whose indices follow those of the explicit features.
class Features {
 public:
  /// Collects a player's features.
  /// @param game The game.
  /// @param player The player.
  Features(const Game& game, Player player);

  /// Returns the length of the parameter vector theta.
  size_t dimension() const { return dimension_; }
  /// Returns the feature vectors of one state's actions.
  /// @param s The state index, less than state_count().
  const LocalFeatures<Real>& at(size_t s) const { return local_features_[s]; }
  /// Returns the number of states.
  size_t state_count() const { return local_features_.size(); }

  /// Returns the smoothness constant beta of zhao-2021, Assumption 2: the maximum squared Euclidean
  /// norm of a feature vector, or 1 if every feature is zero.
  const Real& smoothness() const { return beta_; }
  /// Returns a bound on the squared norm of a score, the gradient of `ln pi(a | s)`. It is 2 if no
  /// state has explicit features, and `4 * smoothness()` otherwise.
  Real squared_score_bound() const { return is_tabular_ ? 2 : 4 * beta_; }

  /// Computes the inner product of a vector with every feature vector.
  /// @param w A vector of length dimension().
  /// @return `dot(w, phi(s, a))` for each state and action.
  Table compute_logits(const Vector& w) const;
  /// Computes a log-linear policy.
  /// @param theta The parameters, of length dimension().
  /// @return The policy `pi_theta`, with one distribution per state.
  /// @throws TooWide if the enclosures of the logits are too wide.
  Policy compute_policy(const Vector& theta) const;

  /// Computes the inner product of a vector with every score `psi = grad ln pi = phi - E_pi phi`.
  /// @param pi The policy.
  /// @param w A vector of length dimension().
  /// @return `dot(w, psi(s, a))` for each state and action.
  Table compute_score_products(const Policy& pi, const Vector& w) const;
  /// Computes a weighted sum of scores.
  /// @param pi The policy.
  /// @param weight A weight for each state and action.
  /// @return The sum of `weight(s, a) * psi(s, a)` over all states and actions, of length
  /// dimension().
  Vector sum_weighted_scores(const Policy& pi, const Table& weight) const;

 private:
  std::vector<LocalFeatures<Real>> local_features_;
  size_t dimension_ = 0;
  Real beta_;
  bool is_tabular_ = true;
};

/// Computes the scores at one state.
/// @param phi The features, with one row per action.
/// @param pi The probability of each action.
/// @return The matrix whose row a is the score `phi(a) - E_pi phi`.
Matrix<Real> compute_scores(const Matrix<Real>& phi, RealSpan pi);

}  // namespace nashcert
