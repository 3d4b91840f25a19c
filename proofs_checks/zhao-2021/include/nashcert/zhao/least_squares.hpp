#pragma once

#include "nashcert/game/features.hpp"

/// @file
/// The regression losses of the online algorithms, and their certified minimisation on a ball.

namespace nashcert {

/// A least-squares loss on policy scores.
///
/// It is `E (w . psi(s, b) - target)^2`, where psi is one player's score function (Eq. 10).
struct ScoreRegression {
  Policy policy;  ///< The policy at which the scores psi are evaluated.
  Table weight;   ///< The probability of each (s, b).
  Table moment;   ///< For each (s, b), its probability times `E[target | s, b]`.
  /// The second moment E target^2.
  Real second_moment;

  /// Evaluates the loss.
  /// @param features The features that define the scores.
  /// @param w The regression coefficients, of length `features.dimension()`.
  /// @return Loss(w).
  Real compute_loss(const Features& features, const Vector& w) const;
};

/// Minimises a ScoreRegression subject to `||w|| <= W`.
class NormConstrainedLeastSquares {
 public:
  /// Computes an orthogonal basis of the span of the scores.
  /// @param features One player's features. They must outlive this object.
  explicit NormConstrainedLeastSquares(const Features& features);

  /// Encloses the minimum-norm minimiser, to which projected SGD converges from w = 0.
  /// @param regression The loss. Every entry of `regression.weight` must be positive.
  /// @param W The radius of the ball.
  /// @return The minimiser w.
  /// @throws TooWide If the working precision cannot bracket the Lagrange multiplier.
  Vector find_minimiser(const ScoreRegression& regression, const Real& W) const;

  /// Encloses the approximation error of Definition 2.
  /// @param regression The loss. Every entry of `regression.weight` must be positive.
  /// @param W The radius of the ball.
  /// @return The minimum of the loss over `||w|| <= W`.
  /// @throws TooWide If the working precision cannot bracket the Lagrange multiplier.
  Real compute_approximation_error(const ScoreRegression& regression, const Real& W) const;

 private:
  const Features& features_;
  // The columns of basis_ are orthogonal and span the scores, and metric_ holds their squared
  // norms. The loss is strictly convex in that basis, but may not be in the feature coordinates.
  SparseMatrix<Real> basis_;
  Vector metric_;
  std::vector<LocalFeatures<Real>> reduced_features_;
};

}  // namespace nashcert
