#include "nashcert/game/softmax.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/number/precision.hpp"

namespace nashcert {
namespace {

size_t find_max_index(const Vector& v) { return argmax(v); }
template <class T>
size_t find_max_index(const std::vector<T>& v) {
  const auto get_estimate = [](const T& x) { return to_estimate(x); };
  return static_cast<size_t>(std::ranges::max_element(v, {}, get_estimate) - v.begin());
}

/// Converts an exact Real that exceeds the accumulator size limit to a ball. Other types are
/// unchanged.
void limit_exact_size(const auto& /*x*/) {}
void limit_exact_size(Real& x) {
  if (x.is_exact()) x = x.to_compact();
}

}  // namespace

template <class T>
Logits<T>::Logits(const std::vector<T>& theta)
    : theta_(theta.size()), pivot_action_(find_max_index(theta)) {
  update(1, theta);
}

template <class T>
void Logits<T>::update(const T& step_size, std::span<const T> direction, const T& decay_factor) {
  bool should_change_pivot = false;
  for (size_t a = 0; a < theta_.size(); ++a) {
    if (a == pivot_action_) continue;
    limit_exact_size((theta_[a] *= decay_factor) +=
                     step_size * (direction[a] - direction[pivot_action_]));
    // A pivot change adds the new pivot's error to every other logit, so it happens only when a
    // logit exceeds the pivot's by more than 1.
    should_change_pivot |= to_estimate(theta_[a]) > 1;
  }
  if (!should_change_pivot) return;
  pivot_action_ = find_max_index(theta_);
  const T pivot_logit = std::exchange(theta_[pivot_action_], 0);
  for (size_t a = 0; a < theta_.size(); ++a) {
    if (a != pivot_action_) theta_[a] -= pivot_logit;
  }
}

template <class T>
void Logits<T>::write_weights(std::vector<T>& weights) const {
  using std::exp;
  weights.resize(theta_.size());
  for (size_t a = 0; a < theta_.size(); ++a) {
    require_narrow_enclosure(theta_[a]);
    weights[a] = a == pivot_action_ ? 1 : exp(theta_[a]);
  }
}

template <class T>
void Logits<T>::write_probabilities(std::vector<T>& pi) const {
  write_weights(pi);
  scale_to_unit_sum(pi);
}

template <class T>
T Logits<T>::compute_partition_function() const {
  std::vector<T> weights;
  write_weights(weights);
  return sum_entries(weights);
}

template class Logits<Real>;
template class Logits<FixedBall>;
template class Logits<double>;

Vector softmax(const Vector& theta) {
  Vector pi;
  Logits(theta).write_probabilities(pi);
  return pi;
}

Vector compute_start_logits(const Vector& p) {
  if (const auto zero_entry = std::ranges::find_if(p, &Real::is_zero); zero_entry != p.end()) {
    throw InputError(
        fmt::format("a multiplicative update needs a strictly positive policy as its initial "
                    "value; action {} has probability 0",
                    zero_entry - p.begin()));
  }
  return map_elements(p, [&](const Real& entry) { return log(entry / p[0]); });
}

SoftmaxPolicy::SoftmaxPolicy(const Policy& initial_policy) : policy_(initial_policy) {
  for (const Vector& p : initial_policy) theta_.emplace_back(compute_start_logits(p));
}

SoftmaxPolicy SoftmaxPolicy::with_update(const Real& step_size, const Table& direction,
                                         const Real& decay_factor) const {
  SoftmaxPolicy result = *this;
  parallel_for(theta_.size(), 32, [&](size_t s) {
    result.theta_[s].update(step_size, direction[s], decay_factor);
    result.theta_[s].write_probabilities(result.policy_[s]);
  });
  return result;
}

Real log_sum_exp(const Vector& theta) {
  const Logits logits(theta);
  return theta[logits.pivot_action()] + log(logits.compute_partition_function());
}

}  // namespace nashcert
