#include "nashcert/zhao/sampled_policy.hpp"

#include <algorithm>
#include <cmath>

#include "nashcert/support/error.hpp"

namespace nashcert {

const LocalFeatures<double>& FeatureCache::at(size_t s) {
  if (s >= states_.size()) states_.resize(s + 1);
  if (states_[s].phi.row_count() == 0) states_[s] = simulator_.get_features(player_, s);
  return states_[s];
}

SampledPolicy::SampledPolicy(std::shared_ptr<FeatureCache> features, const Policy& probabilities)
    : features_(std::move(features)) {
  for (const Vector& row : probabilities) {
    row_ranges_.push_back({table_.size(), row.size()});
    for (const Real& p : row) table_.push_back(p.estimate());
  }
}

void SampledPolicy::compute_probabilities(size_t s) {
  const auto& [coordinates, phi] = features_->at(s);
  if (s >= row_ranges_.size()) row_ranges_.resize(s + 1);
  row_ranges_[s] = {table_.size(), phi.row_count()};
  table_.resize(table_.size() + phi.row_count());
  std::vector<double> weights(phi.row_count());
  for (const Theta& theta : thetas_) {
    for (size_t a = 0; a < phi.row_count(); ++a) {
      weights[a] = 0;
      for (size_t i = 0; i < coordinates.size(); ++i)
        weights[a] += theta[coordinates[i]] * phi(a, i);
    }
    const double max_logit = std::ranges::max(weights);
    double normaliser = 0;
    for (double& weight : weights) normaliser += weight = std::exp(weight - max_logit);
    if (!std::isfinite(normaliser)) {
      throw LimitError(
          "the logits theta . phi at state " + std::to_string(s) +
          " overflow float64: their softmax normaliser is " + std::to_string(normaliser) +
          "; expected a finite sum, so reduce eta, radius or the norm of the features");
    }
    normaliser *= static_cast<double>(thetas_.size());
    for (size_t a = 0; a < phi.row_count(); ++a)
      table_[row_ranges_[s].offset + a] += weights[a] / normaliser;
  }
}

void SampledPolicy::compute_score(size_t s, size_t a, std::vector<double>& psi) {
  const std::span<const double> p = get_probabilities(s);
  const Matrix<double>& phi = features_->at(s).phi;
  psi.assign(phi.row(a).begin(), phi.row(a).end());
  for (size_t b = 0; b < p.size(); ++b) {
    for (size_t i = 0; i < psi.size(); ++i) psi[i] -= p[b] * phi(b, i);
  }
}

Policy SampledPolicy::to_exact_policy(size_t state_count) {
  constexpr long probability_bits = 48;
  return tabulate(state_count, [&](size_t s) {
    return round_distribution(map_elements(get_probabilities(s), Real::from_double),
                              probability_bits);
  });
}

}  // namespace nashcert
