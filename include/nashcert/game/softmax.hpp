/// @file
/// Softmax distributions under multiplicative updates, with slowly growing enclosures.

#pragma once

#include "nashcert/game/policy.hpp"
#include "nashcert/number/scalar.hpp"

namespace nashcert {

/// The parameters theta of one softmax distribution, pi(a) = exp theta(a) / sum exp theta.
///
/// They are stored relative to a pivot action, whose parameter is exactly zero. Enclosures of
/// unshifted parameters or of probabilities would lose several bits of accuracy at every update.
template <class T>
class Logits {
 public:
  /// Constructs logits for no actions.
  Logits() = default;
  /// Constructs the uniform distribution.
  /// @param action_count The number of actions.
  explicit Logits(size_t action_count) : theta_(action_count) {}
  /// Constructs the distribution proportional to `exp(theta)`.
  /// @param theta One logit per action. The action with the largest logit becomes the pivot.
  explicit Logits(const std::vector<T>& theta);

  /// Replaces theta by `decay_factor * theta + step_size * direction`.
  /// @param step_size The step size.
  /// @param direction One value per action.
  /// @param decay_factor The factor applied to the current parameters.
  void update(const T& step_size, std::span<const T> direction, const T& decay_factor = 1);

  /// Computes the distribution.
  /// @param pi Receives the probability of each action.
  /// @throws TooWide if the enclosure of a parameter is too wide.
  void write_probabilities(std::vector<T>& pi) const;

  /// Returns the sum of `exp(theta(a) - theta(pivot_action()))` over the actions a.
  T compute_partition_function() const;

  /// Returns the index of the action whose stored parameter is zero.
  size_t pivot_action() const { return pivot_action_; }

 private:
  void write_weights(std::vector<T>& weights) const;

  std::vector<T> theta_;
  size_t pivot_action_ = 0;
};

extern template class Logits<Real>;
extern template class Logits<FixedBall>;
extern template class Logits<double>;

/// Computes the softmax function.
/// @param theta The logits.
/// @return The distribution proportional to exp(theta).
/// @throws TooWide if the enclosure of a logit is too wide.
Vector softmax(const Vector& theta);

/// Computes logits for an initial distribution.
/// @param p A positive distribution.
/// @return theta(a) = ln(p(a) / p(0)).
/// @throws InputError if an entry of `p` is zero.
Vector compute_start_logits(const Vector& p);

/// A policy under multiplicative updates. It stores Logits, which keep the enclosures narrow.
class SoftmaxPolicy {
 public:
  /// Starts from a policy.
  /// @param initial_policy A policy with positive probabilities.
  /// @throws InputError if a probability is zero.
  explicit SoftmaxPolicy(const Policy& initial_policy);

  /// Applies one multiplicative update to a copy of this policy p.
  /// @param step_size The step size.
  /// @param direction One value per state and action.
  /// @param decay_factor The exponent applied to the current probabilities.
  /// @return The policy proportional to `p^decay_factor * exp(step_size * direction)`.
  /// @throws TooWide if the enclosure of a logit is too wide.
  SoftmaxPolicy with_update(const Real& step_size, const Table& direction,
                            const Real& decay_factor = 1) const;
  /// Returns the current probabilities.
  const Policy& policy() const { return policy_; }

 private:
  std::vector<Logits<Real>> theta_;
  Policy policy_;
};

/// Computes the log-sum-exp function.
/// @param theta The logits.
/// @return `ln sum_a exp(theta[a])`.
/// @throws TooWide if the enclosure of a logit is too wide.
Real log_sum_exp(const Vector& theta);

}  // namespace nashcert
