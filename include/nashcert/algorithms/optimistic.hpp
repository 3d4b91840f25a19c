/// @file
/// Optimistic mirror descent with adaptive step sizes.

#pragma once

#include <optional>

#include "nashcert/game/policy.hpp"
#include "nashcert/number/scalar.hpp"

namespace nashcert {

/// Computes the upper bound on the step size.
/// @param effective_horizon L = 1 / (1 - gamma).
/// @return max_eta = 1 / (1 + 10 L^2).
Real compute_max_step_size(const Real& effective_horizon);

/// The adaptive step size of optimistic mirror descent.
///
/// For n actions, T' rounds and loss vectors l_i, the step size is
/// eta_t = min(ln(n T'^2) / (sqrt Z_{t-1} + sqrt Z_{t-2}), max_eta), where the
/// variation Z_t is the sum of ||l_i - l_{i-1}||^2 over i <= t, in the sup norm.
class AdaptiveStepSize {
 public:
  /// Initialises eta to max_eta.
  /// @param action_count The number of actions n.
  /// @param round_count The number of rounds T'.
  /// @param effective_horizon L = 1 / (1 - gamma).
  AdaptiveStepSize(size_t action_count, size_t round_count, const Real& effective_horizon);

  /// Returns the step size of the next round.
  const Real& eta() const { return eta_; }
  /// Tests whether the step size stays at its upper bound max_eta for every variation up to `Z`.
  /// @param Z An upper bound on the variation Z_t.
  /// @return True if Z <= (ln(n T'^2) / (2 max_eta))^2 is proved.
  bool is_capped(const Real& Z) const { return surely_at_most(Z, variation_threshold_); }
  /// Advances from eta_t to eta_{t+1}.
  /// @param loss The loss vector l_t.
  /// @return False if eta provably remains max_eta, and true if it was recomputed.
  bool observe_loss(Vector loss);

 private:
  Real max_eta_;
  Real log_term_;
  Real variation_threshold_;
  Real eta_;
  Real Z_;
  Vector last_loss_;
};

/// One player's optimistic mirror descent. With losses l_t, beta = 1 / T'^2 and n actions:
///
///     g_t ~ g'_{t-1} exp(-eta_t l_t),  g'_t = (1 - beta) g_t + beta / n,
///     f_{t+1} ~ g'_t exp(-eta_{t+1} l_t).
///
/// Here `~` means "is proportional to", f is the strategy played, g is the secondary iterate, g' is
/// its mixture with the uniform distribution, and eta is given by AdaptiveStepSize.
/// @tparam T The scalar type.
template <class T>
class OptimisticMirrorDescent {
 public:
  /// A vector with one entry per action.
  using ScalarVector = std::vector<T>;

  /// Initialises the strategy to the uniform distribution.
  /// @param action_count The number of actions n.
  /// @param round_count The number of rounds T'.
  /// @param effective_horizon L = 1 / (1 - gamma).
  /// @param max_variation An upper bound on Z_{T'}. If it implies a constant step size, Z_t is not
  /// accumulated.
  OptimisticMirrorDescent(size_t action_count, size_t round_count, const Real& effective_horizon,
                          const std::optional<Real>& max_variation = {})
      : step_size_(action_count, round_count, effective_horizon),
        is_adaptive_(!max_variation || !step_size_.is_capped(*max_variation)),
        eta_(to_scalar<T>(step_size_.eta())),
        one_minus_beta_(to_scalar<T>(1 - 1 / square(round_count))),
        uniform_weight_(to_scalar<T>(1 / (action_count * square(round_count)))),
        g_(action_count, T{1}),
        mixed_weights_(g_),
        factors_(g_),
        f_(g_) {
    scale_to_unit_sum(f_);
  }

  /// Returns f_t, the strategy of the next round.
  const ScalarVector& strategy() const { return f_; }
  /// Returns eta_t, the step size of the next round.
  const Real& step_size() const { return step_size_.eta(); }
  /// Returns the secondary iterate g_t of the last completed round.
  ScalarVector get_secondary_iterate() const { return to_probabilities(g_); }
  /// Returns the mixture g' of the last secondary iterate with the uniform distribution.
  ScalarVector get_mixed_iterate() const { return to_probabilities(mixed_weights_); }

  /// Completes round t by computing the iterates g and g' and the next strategy `f_{t+1}`.
  /// @param loss The loss vector l_t.
  /// @throws TooWide If the enclosure of the total weight is too wide.
  void observe_loss(const ScalarVector& loss) {
    if (f_.size() == 1) return;
    if (++completed_round_count_ % 16 == 0) update_pivot();
    update_factors(loss);
    for_each_non_pivot([&](size_t i) { (g_[i] = mixed_weights_[i]) *= factors_[i]; });
    const T total_weight = sum_entries(g_);
    require_narrow_enclosure(total_weight);
    // Uniform mixing maps each g[i] to g[i] + mixing_fraction (1 - g[i]), as the pivot's entry
    // is 1.
    const T mixing_mass = uniform_weight_ * total_weight;
    const T mixing_fraction = mixing_mass / (mixing_mass + one_minus_beta_);
    for_each_non_pivot(
        [&](size_t i) { mixed_weights_[i] = mixing_fraction * (T{1} - g_[i]) + g_[i]; });
    if (is_adaptive_ &&
        step_size_.observe_loss(map_elements(loss, [](const T& l) { return to_real(l); }))) {
      eta_ = to_scalar<T>(step_size_.eta());
      update_factors(loss);
    }
    for_each_non_pivot([&](size_t i) { (f_[i] = mixed_weights_[i]) *= factors_[i]; });
    f_[pivot_] = T{1};
    scale_to_unit_sum(f_);
  }

  /// Returns the index of the reference action. The weights g and g' are stored as ratios to their
  /// entries at this index.
  size_t pivot() const { return pivot_; }
  /// Exports the state that determines all later rounds if the step size is constant.
  /// @param pivot_index The reference action, for which pivot() is a well-conditioned choice.
  /// @return g' followed by f, each divided by its entry at `pivot_index` and without that entry.
  ScalarVector get_ratios(size_t pivot_index) const {
    ScalarVector ratios;
    for (const ScalarVector* iterate : {&mixed_weights_, &f_}) {
      for (size_t i = 0; i < f_.size(); ++i) {
        if (i != pivot_index) ratios.push_back((*iterate)[i] / (*iterate)[pivot_index]);
      }
    }
    return ratios;
  }
  /// Restores a state that get_ratios exported.
  /// @param ratios The 2 (n - 1) ratios.
  /// @param pivot_index The reference action of `ratios`.
  void set_ratios(std::span<const T> ratios, size_t pivot_index) {
    pivot_ = pivot_index;
    auto next_ratio = ratios.begin();
    for (ScalarVector* iterate : {&mixed_weights_, &f_}) {
      for (size_t i = 0; i < f_.size(); ++i)
        (*iterate)[i] = i == pivot_index ? T{1} : *next_ratio++;
    }
    g_ = mixed_weights_;
    scale_to_unit_sum(f_);
  }

 private:
  static ScalarVector to_probabilities(ScalarVector weights) {
    scale_to_unit_sum(weights);
    return weights;
  }

  template <class Visitor>
  void for_each_non_pivot(const Visitor& visit_action) const {
    for (size_t i = 0; i < f_.size(); ++i) {
      if (i != pivot_) visit_action(i);
    }
  }

  /// Sets factors_[i] to exp(-eta (loss[i] - loss[pivot_])) for each action i other than the pivot.
  void update_factors(const ScalarVector& loss) {
    using std::exp;
    for_each_non_pivot([&](size_t i) { factors_[i] = exp(eta_ * (loss[pivot_] - loss[i])); });
  }

  /// Moves the pivot to the largest entry of g' if that exceeds 2. Every pivot gives a valid
  /// enclosure, but a high-probability pivot gives a narrower one.
  void update_pivot() {
    const auto get_estimate = [](const T& x) { return to_estimate(x); };
    const auto max_entry = std::ranges::max_element(mixed_weights_, {}, get_estimate);
    if (get_estimate(*max_entry) <= 2) return;
    const T inverse_max_entry = T{1} / *max_entry;
    for (T& entry : mixed_weights_) entry *= inverse_max_entry;
    pivot_ = static_cast<size_t>(max_entry - mixed_weights_.begin());
    g_[pivot_] = mixed_weights_[pivot_] = T{1};
  }

  AdaptiveStepSize step_size_;
  bool is_adaptive_;
  T eta_;
  T one_minus_beta_;
  /// beta / n.
  T uniform_weight_;
  size_t completed_round_count_ = 0;
  // g, g' and the factors are divided by their entries at the pivot. Normalising them to sum to 1
  // would lose one bit of precision per round.
  size_t pivot_ = 0;
  ScalarVector g_;
  ScalarVector mixed_weights_;
  ScalarVector factors_;
  ScalarVector f_;
};

/// Optimistic mirror descent in exact or ball arithmetic.
using OptimisticLearner = OptimisticMirrorDescent<Real>;

}  // namespace nashcert
