#pragma once

#include <span>
#include <vector>

#include "nashcert/linalg/sparse_matrix.hpp"

/// @file
/// The projected stochastic gradient descent in the inner loops of Algorithms 3 and 4.

namespace nashcert {

/// Projected stochastic gradient descent on a least-squares loss.
///
/// It iterates `w_{n+1} = Proj[w_n - 2 alpha ((w_n . psi) psi - g_n)]` from w_0 = 0, where Proj is
/// the projection onto the ball `||w|| <= W`.
///
/// w is stored as a scalar times a vector, and the projection changes only the scalar. The cost of
/// a step is therefore proportional to the number of nonzero coordinates of psi.
class ProjectedSgd {
 public:
  /// Initialises w_0 = 0.
  /// @param dimension The length of w.
  /// @param radius W, the maximum Euclidean norm of w.
  /// @param alpha The step size.
  ProjectedSgd(std::size_t dimension, double radius, double alpha)
      : radius_(radius), alpha_(alpha), direction_(dimension), sum_(dimension) {}

  /// Computes w_{n+1} from one sample.
  /// @param coordinates The indices outside which `psi` and `g` are zero.
  /// @param psi The entries of the score at `coordinates`.
  /// @param g The entries at `coordinates` of g_n, the sampled estimate of the regression target
  /// times the score.
  void take_step(std::span<const Index> coordinates, std::span<const double> psi,
                 std::span<const double> g);

  /// Returns the mean of the iterates w_1 to w_N. At least one step must have been taken.
  std::vector<double> compute_average();

 private:
  /// Multiplies `direction_` by `scale_` and resets `scale_` to 1, without changing w or its sum.
  void absorb_scale();

  double radius_;
  double alpha_;
  // Invariants: w_n = scale_ * direction_, and w_1 + ... + w_n = sum_ + scale_sum_ * direction_.
  std::vector<double> direction_;
  std::vector<double> sum_;
  double scale_ = 1;
  double scale_sum_ = 0;
  double squared_norm_ = 0;
  std::size_t step_count_ = 0;
};

}  // namespace nashcert
