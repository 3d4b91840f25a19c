#include "nashcert/zhao/projected_sgd.hpp"

#include <cmath>

namespace nashcert {

void ProjectedSgd::take_step(std::span<const Index> coordinates, std::span<const double> psi,
                             std::span<const double> g) {
  double prediction = 0;
  for (std::size_t i = 0; i < psi.size(); ++i) prediction += direction_[coordinates[i]] * psi[i];
  prediction *= scale_;
  const double rate = -2 * alpha_ / scale_;
  for (std::size_t i = 0; i < psi.size(); ++i) {
    const double increment = rate * (prediction * psi[i] - g[i]);
    double& entry = direction_[coordinates[i]];
    squared_norm_ += increment * (2 * entry + increment);
    entry += increment;
    sum_[coordinates[i]] -= scale_sum_ * increment;
  }
  if (scale_ * scale_ * squared_norm_ > radius_ * radius_) {
    scale_ = radius_ / std::sqrt(squared_norm_);
  }
  scale_sum_ += scale_;
  ++step_count_;
  if (scale_ < 1e-3) absorb_scale();
}

void ProjectedSgd::absorb_scale() {
  squared_norm_ = 0;
  for (std::size_t i = 0; i < direction_.size(); ++i) {
    sum_[i] += scale_sum_ * direction_[i];
    direction_[i] *= scale_;
    squared_norm_ += direction_[i] * direction_[i];
  }
  scale_ = 1;
  scale_sum_ = 0;
}

std::vector<double> ProjectedSgd::compute_average() {
  absorb_scale();
  std::vector<double> mean = sum_;
  for (double& entry : mean) entry /= static_cast<double>(step_count_);
  return mean;
}

}  // namespace nashcert
