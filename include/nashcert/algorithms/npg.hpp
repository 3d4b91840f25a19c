/// @file
/// Natural policy gradient (NPG) for tabular softmax policies in an MDP.

#pragma once

#include <memory>

#include "nashcert/game/softmax.hpp"
#include "nashcert/population/evaluator.hpp"

namespace nashcert {

/// Natural policy gradient, theta <- theta - eta F_sigma^+ grad V_tau(sigma), for the min player's
/// tabular softmax policy. In closed form that is
///
///     f^{t+1} ~ (f^t)^(1 - eta tau L) exp(-eta L Qbar_tau^t)
///
/// at each state that is reachable from sigma; other states do not change. Here `~` means
/// "is proportional to", L = 1 / (1 - gamma), F_sigma^+ is the pseudo-inverse of the Fisher matrix,
/// and V_tau and Qbar_tau are the regularised values and Q-values. With tau = 0 the method is
/// unregularised.
/// @tparam T The scalar type: Real, FixedBall or double.
template <class T>
class NaturalGradient {
 public:
  /// Initialises the method at t = 0.
  /// @param mdp The min player's MDP, which must outlive this object.
  /// @param sigma The start distribution.
  /// @param eta The step size.
  /// @param tau The entropy weight.
  /// @param start A strictly positive initial policy, or empty for theta = 0 (the uniform policy).
  NaturalGradient(const Mdp& mdp, const Vector& sigma, const Real& eta, const Real& tau,
                  const Policy& start = {});

  /// Advances the policy from f^t to f^{t + step_count}.
  /// @param step_count The number of updates to apply.
  /// @throws Interrupted If the monitor requests cancellation.
  void step(size_t step_count = 1);

  /// Returns the current policy f^t.
  const std::vector<std::vector<T>>& policy() const { return f_; }
  /// Returns the regularised value of the current policy at each state. It is computed on first use
  /// after each update.
  const std::vector<T>& value();

 private:
  PolicyEvaluator<T> evaluator_;
  bool is_evaluated_ = false;
  /// -eta L, the coefficient of Qbar_tau^t in the update of the logits.
  T q_coefficient_;
  /// 1 - eta tau L, the coefficient of the current logits.
  T logit_decay_;
  std::vector<bool> is_reachable_;
  std::vector<Logits<T>> theta_;
  std::vector<std::vector<T>> f_;
};

extern template class NaturalGradient<Real>;

/// NPG in exact or ball arithmetic.
using NaturalPolicyGradient = NaturalGradient<Real>;

/// NPG for either player that updates every state and stores a copy of the MDP.
class SoftmaxLearner {
 public:
  /// Initialises the method at t = 0.
  /// @param mdp The MDP of the learning player, who may maximise or minimise.
  /// @param eta The step size.
  /// @param tau The entropy weight.
  /// @param start A strictly positive initial policy, or empty for the uniform policy.
  SoftmaxLearner(const Mdp& mdp, const Real& eta, const Real& tau, const Policy& start = {})
      : sign_(mdp.player == Player::max ? -1 : 1),
        minimisation_mdp_(std::make_shared<Mdp>(mdp.to_minimisation())),
        npg_(*minimisation_mdp_, make_uniform_distribution(mdp.state_count()), eta, tau, start) {}

  /// Applies one update.
  void step() { npg_.step(); }
  /// Returns the current policy.
  const Policy& policy() const { return npg_.policy(); }
  /// Returns the regularised value of the current policy, as the max player's payoff.
  Vector value() { return sign_ * npg_.value(); }

 private:
  Real sign_;
  std::shared_ptr<const Mdp> minimisation_mdp_;
  NaturalPolicyGradient npg_;
};

/// Runs NPG from the uniform policy.
/// @param mdp The min player's MDP.
/// @param sigma The start distribution.
/// @param eta The step size.
/// @param tau The entropy weight.
/// @param step_count The number of updates T.
/// @param arithmetic Selects enclosures or float64 iterates.
/// @return The last iterate f^T.
Policy run_natural_gradient(const Mdp& mdp, const Vector& sigma, const Real& eta, const Real& tau,
                            size_t step_count, Arithmetic arithmetic);

}  // namespace nashcert
