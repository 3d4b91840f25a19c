#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "nashcert/support/random.hpp"

namespace nashcert {

/// Samples the Irwin-Hall approximation of a standard normal, identically on every platform.
inline double sample_approximate_normal(Random& random) {
  return std::numbers::sqrt3 * (random.draw_uniform() + random.draw_uniform() +
                                random.draw_uniform() + random.draw_uniform() - 2);
}

/// The (1+1) evolution strategy with covariance adaptation (Igel, Suttorp and Hansen, 2006). The
/// covariance is a diagonal matrix plus a term of rank at most 3 from the most recent evolution
/// paths, since a short run has too few samples for a full matrix.
class EvolutionStrategy {
 public:
  explicit EvolutionStrategy(size_t dimension) : path_(dimension) {}

  /// Samples a mutation, whose isotropic part is scaled by `weights` in each coordinate.
  std::vector<double> sample_step(Random& random, const std::vector<double>& weights) const {
    std::vector<double> step(path_.size());
    const double scale = sigma_ / std::sqrt(std::inner_product(weights.begin(), weights.end(),
                                                               weights.begin(), 1e-9));
    for (size_t i = 0; i < step.size(); ++i)
      step[i] = scale * weights[i] * sample_approximate_normal(random);
    for (const std::vector<double>& direction : directions_) {
      const double coefficient = sigma_ * sample_approximate_normal(random) / 2;
      for (size_t i = 0; i < step.size(); ++i) step[i] += coefficient * direction[i];
    }
    return step;
  }

  /// Multiplies the step size by 1.8 after a success and by 0.86 after a failure, which is the
  /// one-fifth success rule, and clamps it to [0.001, 1.5].
  void adapt_step_size(bool is_improvement) {
    sigma_ = std::clamp(sigma_ * (is_improvement ? 1.8 : 0.86), 1e-3, 1.5);
  }

  /// Adds an improving `step` of any mutation operator to the evolution path and the covariance.
  void update_covariance(const std::vector<double>& step) {
    for (size_t i = 0; i < step.size(); ++i) path_[i] = 0.75 * path_[i] + step[i];
    const double path_norm =
        std::sqrt(std::inner_product(path_.begin(), path_.end(), path_.begin(), 1e-18));
    if (directions_.size() == 3) directions_.erase(directions_.begin());
    for (double& entry : directions_.emplace_back(path_)) entry /= path_norm;
  }

  /// Returns the exponentially weighted sum of the improving steps.
  const std::vector<double>& evolution_path() const { return path_; }

 private:
  double sigma_ = 0.4;
  std::vector<double> path_;
  std::vector<std::vector<double>> directions_;
};

}  // namespace nashcert
