#pragma once

#include <algorithm>
#include <cmath>

#include "certificate/float_q.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/number/scalar.hpp"

/// Uncertified solver for the saddle point of F(x, f) = x'Af + tau.max H(x) - tau.min H(f). The
/// scalar type T is double, or Real with only the midpoints used.
namespace nashcert {

/// Returns an estimate of log2 |x|.
inline double log2_abs(double x) { return std::log2(std::abs(x)); }
inline double log2_abs(const Real& x) { return x.estimate_log2(); }

/// Returns the midpoint of `x`, which discards the accumulated radius.
inline double to_midpoint(double x) { return x; }
inline Real to_midpoint(const Real& x) { return x.to_ball().midpoint(); }

/// Returns true if the midpoint of `a` is less than that of `b`.
inline bool is_midpoint_less(double a, double b) { return a < b; }
inline bool is_midpoint_less(const Real& a, const Real& b) {
  return surely_less(a.midpoint(), b.midpoint());
}

/// Returns the significand precision of T in bits.
template <class T>
double get_precision_bits() {
  return std::same_as<T, double> ? 53 : static_cast<double>(working_bits());
}

/// Converts `x` to the scalar type T.
template <class T>
T from_float64(double x) {
  if constexpr (std::same_as<T, double>) {
    return x;
  } else {
    return Real::from_double(x).to_ball();
  }
}

/// Returns approximately 2^exponent.
template <class T>
T compute_exp2(double exponent) {
  using std::exp;
  return to_midpoint(exp(from_float64<T>(exponent * std::log(2.0))));
}

/// Returns max(numbers) - min(numbers).
template <class T>
T span_seminorm(std::span<const T> numbers) {
  T min_entry = numbers[0];
  T max_entry = min_entry;
  for (const T& x : numbers) {
    min_entry = is_midpoint_less(x, min_entry) ? x : min_entry;
    max_entry = is_midpoint_less(max_entry, x) ? x : max_entry;
  }
  return max_entry - min_entry;
}

/// Newton's method on the logits theta, for the condition that tau theta - payoffs is constant
/// over each player's actions. If it fails from the initial `logits`, the solver uses continuation
/// from a high temperature down to tau.
template <class T>
class SoftSaddleSolver {
 public:
  using VectorPair = PerPlayer<std::vector<T>>;

  Matrix<T> A;
  VectorPair logits;

  /// Updates `logits` until the residual is at most 2^log2_tolerance, or at the noise floor of T.
  /// Returns false if it does not converge.
  bool find_saddle_point(const PerPlayer<T>& tau, double log2_tolerance) {
    log2_span_ = log2_abs(span_seminorm(A.entries()) + tau.max + tau.min);
    log2_noise_floor_ = log2_span_ - get_precision_bits<T>() + 10;
    log2_tolerance = std::max(log2_tolerance, log2_noise_floor_ - 8);
    if (run_damped_newton(tau, log2_tolerance, std::same_as<T, Real>)) return true;
    for (const Player player : both_players) std::ranges::fill(logits[player], T());
    const double log2_target_temperature = std::min(log2_abs(tau.max), log2_abs(tau.min));
    for (double log2_temperature = log2_span_, step_size = 2; step_size > 0x1p-16;) {
      check_interrupt();
      const bool is_last_step = log2_temperature - step_size <= log2_target_temperature;
      const T min_temperature = is_last_step ? T() : compute_exp2<T>(log2_temperature - step_size);
      const auto clamp_temperature = [&](const T& temperature) {
        return is_midpoint_less(temperature, min_temperature) ? min_temperature : temperature;
      };
      continuation_point_ = logits;
      const auto try_continuation_step = [&](bool is_linear_in_probability) {
        logits = continuation_point_;
        return run_damped_newton({clamp_temperature(tau.max), clamp_temperature(tau.min)},
                                 is_last_step ? log2_tolerance : log2_temperature - step_size - 8,
                                 is_linear_in_probability);
      };
      if (try_continuation_step(true) || (step_size < 1 && try_continuation_step(false))) {
        if (is_last_step) return true;
        log2_temperature -= step_size;
        step_size *= 1.5;
      } else {
        logits = continuation_point_;
        step_size = std::min(step_size, log2_temperature - log2_target_temperature) / 2;
      }
    }
    compute_log2_residual(tau);
    return false;
  }

  /// Updates the probabilities and payoffs from `logits`, and returns the base-2 logarithm of the
  /// sum of the players' residuals in the span seminorm.
  double compute_log2_residual(const PerPlayer<T>& tau) {
    for (const Player player : both_players) update_probabilities(player);
    compute_player_payoffs<T>(A, p_.max, p_.min, payoffs_);
    T residual_norm{};
    logit_residual_ = T();
    for (const Player player : both_players) {
      std::vector<T>& residual = residuals_[player];
      residual.resize(p_[player].size());
      for (size_t i = 0; i < residual.size(); ++i)
        residual[i] = tau[player] * logits[player][i] - payoffs_[player][i];
      const T residual_span = span_seminorm<T>(residual);
      residual_norm += residual_span;
      logit_residual_ += residual_span / tau[player];
    }
    return log2_abs(residual_norm);
  }

  /// Sets the min player's logits to the soft best response. Call compute_log2_residual() first.
  void set_min_best_response(const PerPlayer<T>& tau) {
    for (size_t b = 0; b < logits.min.size(); ++b) logits.min[b] = payoffs_.min[b] / tau.min;
    compute_log2_residual(tau);
  }

  const VectorPair& probabilities() const { return p_; }

  /// Returns x'Af + tau.max H(x) - tau.min H(f) at the current strategies.
  T compute_payoff(const PerPlayer<T>& tau) const {
    using std::log;
    const auto compute_entropy = [&](Player player) {
      return log(normaliser_[player]) - compute_expectation(player, logits[player]);
    };
    return compute_expectation(Player::max, payoffs_.max) + tau.max * compute_entropy(Player::max) -
           tau.min * compute_entropy(Player::min);
  }

 private:
  T compute_expectation(Player player, const std::vector<T>& action_values) const {
    T expected_value{};
    for (size_t i = 0; i < action_values.size(); ++i)
      expected_value += p_[player][i] * action_values[i];
    return expected_value;
  }

  void update_probabilities(Player player) {
    using std::exp;
    std::vector<T>& theta = logits[player];
    const T max_logit =
        std::ranges::max(theta, [](const T& a, const T& b) { return is_midpoint_less(a, b); });
    const double min_logit = -get_precision_bits<T>();
    std::vector<T>& p = p_[player];
    p.resize(theta.size());
    for (size_t i = 0; i < p.size(); ++i) {
      theta[i] = to_midpoint(theta[i] - max_logit);
      const double logit = to_estimate(theta[i]);
      p[i] =
          logit < min_logit ? T() : (std::same_as<T, double> && logit == 0 ? T(1) : exp(theta[i]));
    }
    normaliser_[player] = sum_entries(p);
    const T inverse_normaliser = T(1) / normaliser_[player];
    for (T& entry : p) entry = to_midpoint(entry * inverse_normaliser);
  }

  /// Sets `logits` to `line_search_origin_` plus `step_size` times the Newton step. For a logit
  /// above `logit_threshold` the step is linear in the probability instead of the logit, which
  /// preserves the linear indifference constraints of a degenerate game. If that would remove 99%
  /// of the probability or more, the logit decreases by at least 5 instead. A logit at or below the
  /// threshold rises to at most `logit_threshold` + 1.
  void apply_step(const T& step_size, double logit_threshold) {
    using std::log;
    for (const Player player : both_players) {
      for (size_t i = 0; i < logits[player].size(); ++i) {
        const T change = to_midpoint(step_size * step_[player][i]);
        const double initial_logit = to_estimate(line_search_origin_[player][i]);
        const double logit_change = to_estimate(change);
        T& theta = logits[player][i] = line_search_origin_[player][i];
        if (initial_logit > logit_threshold && logit_change > -0.99) {
          theta += log(1 + change);
        } else if (initial_logit <= logit_threshold &&
                   initial_logit + logit_change > logit_threshold + 1) {
          theta = from_float64<T>(logit_threshold + 1);
        } else {
          theta += initial_logit > logit_threshold && logit_change > -5 ? T(-5) : change;
        }
      }
    }
  }

  bool run_damped_newton(const PerPlayer<T>& tau, double log2_tolerance,
                         bool is_linear_in_probability) {
    const double logit_threshold =
        is_linear_in_probability
            ? (log2_abs(tau.max) + log2_abs(tau.min) - 2 * log2_span_) * std::log(2.0) - 3
            : std::numeric_limits<double>::infinity();
    double log2_residual = compute_log2_residual(tau);
    for (int iteration = 0; !(log2_residual <= log2_tolerance); ++iteration) {
      if (iteration == 60 || !std::isfinite(log2_residual)) return false;
      compute_newton_step(tau);
      line_search_origin_ = logits;
      const double previous_log2_residual = log2_residual;
      const T target_logit_residual = logit_residual_ * T(9) / T(10);
      for (int halving_count = 0; !(log2_residual < previous_log2_residual - 0.1) &&
                                  (previous_log2_residual <= log2_noise_floor_ ||
                                   !is_midpoint_less(logit_residual_, target_logit_residual));
           ++halving_count) {
        if (halving_count == 3 ||
            (halving_count == 1 && previous_log2_residual <= log2_noise_floor_)) {
          logits = line_search_origin_;
          return compute_log2_residual(tau) <= log2_noise_floor_;
        }
        apply_step(T(1) / T(1 << halving_count), logit_threshold);
        log2_residual = compute_log2_residual(tau);
      }
    }
    return true;
  }

  // Let p be the player with more actions and q the opponent. With B the centred payoffs of p, P
  // and Q the diagonal matrices of their strategies, and r_p and r_q their residuals, the step
  // solves (tau_p tau_q I + B'PBQ) step_q = B'P r_p - tau_p r_q, and then
  // step_p = (BQ step_q - r_p) / tau_p.
  void compute_newton_step(const PerPlayer<T>& tau) {
    const Player p = A.row_count() >= A.column_count() ? Player::max : Player::min;
    const Player q = get_opponent(p);
    const size_t m = p_[p].size();
    const size_t n = p_[q].size();
    for (const Player player : both_players) {
      const T mean_residual = compute_expectation(player, residuals_[player]);
      for (T& residual : residuals_[player]) residual -= mean_residual;
    }
    const T mean_payoff = compute_expectation(p, payoffs_[p]);
    system_.reshape(n, n + 1);
    B_.reshape(n + 1, m);
    for (size_t j = 0; j < n; ++j) {
      const T centring_shift = payoffs_[q][j] + mean_payoff;
      for (size_t i = 0; i < m; ++i)
        B_(j, i) = (p == Player::max ? A(i, j) : -A(j, i)) - payoffs_[p][i] + centring_shift;
    }
    std::ranges::copy(residuals_[p], B_.row(n).begin());
    weighted_row_.resize(m);
    for (size_t j = 0; j < n; ++j) {
      for (size_t i = 0; i < m; ++i) weighted_row_[i] = p_[p][i] * B_(j, i);
      for (size_t k = j; k <= n; ++k) {
        const T sum =
            std::inner_product(weighted_row_.begin(), weighted_row_.end(), &B_(k, 0), T());
        system_(j, k) = k < n ? sum * p_[q][k] : sum - tau[p] * residuals_[q][j];
        if (k < n) system_(k, j) = sum * p_[q][j];
      }
      system_(j, j) += tau.max * tau.min;
    }
    solve_newton_system(step_[q]);
    step_[p].resize(m);
    const T inverse_temperature = T(1) / tau[p];
    for (size_t i = 0; i < m; ++i) {
      T change = -residuals_[p][i];
      for (size_t j = 0; j < n; ++j) change += B_(j, i) * p_[q][j] * step_[q][j];
      step_[p][i] = change * inverse_temperature;
    }
  }

  /// Solves the augmented matrix `system_` by Gaussian elimination. Its square part is positive
  /// definite up to column scaling, so it needs no pivoting.
  void solve_newton_system(std::vector<T>& solution) {
    const size_t n = system_.row_count();
    for (size_t j = 0; j < n; ++j) {
      const std::span<T> pivot_row = system_.row(j);
      const T pivot = to_midpoint(pivot_row[j]);
      const T inverse_pivot = is_midpoint_less(T(), pivot) ? T(1) / pivot : T();
      for (size_t k = j + 1; k <= n; ++k) pivot_row[k] = to_midpoint(pivot_row[k] * inverse_pivot);
      for (size_t i = j + 1; i < n; ++i) {
        const std::span<T> row = system_.row(i);
        const T& factor = row[j];
        for (size_t k = j + 1; k <= n; ++k) row[k] -= factor * pivot_row[k];
      }
    }
    solution.resize(n);
    for (size_t j = n; j-- > 0;) {
      solution[j] = system_(j, n);
      for (size_t k = j + 1; k < n; ++k) solution[j] -= system_(j, k) * solution[k];
    }
  }

  double log2_span_ = 0;
  double log2_noise_floor_ = 0;
  /// The sum over the players of the residual's span divided by the temperature.
  T logit_residual_{};
  VectorPair p_;
  PerPlayer<T> normaliser_;
  VectorPair payoffs_;
  VectorPair residuals_;
  VectorPair step_;
  VectorPair line_search_origin_;
  VectorPair continuation_point_;
  /// The transpose of B, with the residual r_p as an extra last row.
  Matrix<T> B_;
  std::vector<T> weighted_row_;
  Matrix<T> system_;
};

}  // namespace nashcert
