#include "bellman_residual.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <limits>

#include "float_q.hpp"
#include "nashcert/number/float_functions.hpp"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
#error "The error bounds require IEEE 754 arithmetic; remove -ffast-math and the flags it implies."
#elif FLT_EVAL_METHOD != 0
#error "The error bounds require IEEE 754 arithmetic; FLT_EVAL_METHOD is nonzero, expected 0."
#endif

namespace nashcert {
namespace {

static_assert(std::numeric_limits<double>::is_iec559);

std::vector<double> approximate_quotients(const std::vector<Integer>& numerators,
                                          const Integer& scale) {
  return parallel_tabulate(numerators.size(), 8192,
                           [&](size_t i) { return approximate_quotient(numerators[i], scale); });
}

size_t get_max_action_count(const Game& game) {
  return std::max(game.most_actions(Player::max), game.most_actions(Player::min));
}

/// Returns the maximum number of roundings in one term of x'Q - v. A term is a product of at most
/// four inputs: x, gamma, p and v. The game's input has `float_rounding_count` roundings, and each
/// other input fewer than 6 (approximate_quotient). The term then passes through three
/// multiplications, the sums over successors and over actions, and two more additions.
size_t count_roundings_per_term(const Game& game) {
  const GameData& data = game.data();
  const size_t action_count = get_max_action_count(game);
  const size_t addition_count =
      data.is_dense ? bound_summation_depth(data.max_successor_count) : data.max_successor_count;
  return 3UZ * 6 + data.float_rounding_count + 3 + addition_count + action_count + 2;
}

/// A candidate converted to float64, within the range where the rounding error bounds apply.
struct FloatCandidate {
  std::vector<double> v;
  /// The next step's values.
  std::vector<double> w;
  PerPlayer<std::vector<double>> policies;
  /// max |r| + max(max |v|, max |w|).
  double magnitude;
};

/// Returns true if `magnitude`, the bound on max |r| + max |v|, is below 1e100. Then no float64
/// operation overflows, and any underflow error is far below 1 / value_scale.
bool is_error_bound_valid(double magnitude) { return magnitude < 1e100; }

std::optional<FloatCandidate> to_float_candidate(const Game& game, const Candidate& candidate,
                                                 const Candidate& next_step) {
  constexpr long max_scale_bits = 70;
  if (candidate.value_scale.bit_count() > max_scale_bits) return std::nullopt;
  std::vector<double> v = approximate_quotients(candidate.v, candidate.value_scale);
  std::vector<double> w =
      &next_step == &candidate ? v : approximate_quotients(next_step.v, next_step.value_scale);
  const double magnitude =
      std::max(compute_magnitude_bound(game, v), compute_magnitude_bound(game, w));
  if (!is_error_bound_valid(magnitude)) return std::nullopt;
  return FloatCandidate{std::move(v),
                        std::move(w),
                        {approximate_quotients(candidate.weights.max, candidate.policy_scale),
                         approximate_quotients(candidate.weights.min, candidate.policy_scale)},
                        magnitude};
}

/// Returns 1.01 k u `magnitude`, with k = `rounding_count` and u = 2^-53, which bounds the error of
/// k roundings. The 1% covers the factor 1 / (1 - k u) and the error in `magnitude` itself.
Real bound_rounding_error(double magnitude, size_t rounding_count) {
  return Real::from_double(magnitude) *
         ratio(101 * rounding_count, 100 * Integer::from_scaled_double(1, 53));
}

/// One player's terms in a regularised stage game, computed from the payoffs that it maximises.
struct SoftPlayerTerms {
  /// tau ln sum exp(payoff / tau).
  double optimum;
  /// tau H(p).
  double entropy_bonus;
  /// tau chi^2(p || best response), which bounds tau KL up to the rounding error of its own sum.
  double regret;
};

// Overwrites `payoffs` with the softmax weights, clamped below at e^-100. The clamping is
// negligible in their sum. It only increases the chi-squared term of an action with p[i] = 0, and
// if p[i] > 0 the divergence is set to 1e100. For n actions, a response probability has an error of
// fewer than 610 + n roundings, and an entry of `p` of 6 roundings; `relative_error` covers both.
SoftPlayerTerms compute_soft_player_terms(std::vector<double>& payoffs, std::span<const double> p,
                                          double tau) {
  const double max_payoff = std::ranges::max(payoffs);
  const double relative_error = static_cast<double>(700 + 2 * p.size()) * 0x1p-53;
  double partition_sum = 0;
  double divergence = 0;
  for (size_t i = 0; i < p.size(); ++i) {
    const double exponent = (payoffs[i] - max_payoff) / tau;
    if (exponent < -100 && p[i] > 0) divergence = 1e100;
    partition_sum += payoffs[i] = bounded_exp(std::max(exponent, -100.0));
  }
  double entropy = 0;
  for (size_t i = 0; i < p.size(); ++i) {
    const double response_probability = payoffs[i] / partition_sum;
    const double deviation = std::abs(p[i] - response_probability) +
                             relative_error * std::max(p[i], response_probability);
    divergence += deviation * deviation / response_probability;
    if (p[i] > 0) entropy -= p[i] * bounded_log(p[i]);
  }
  return {max_payoff + tau * bounded_log(partition_sum), tau * entropy, tau * divergence};
}

}  // namespace

// A sum of products with at most k roundings per term has an error of at most k u / (1 - k u) times
// the sum of the terms' magnitudes, with u = 2^-53 (Higham, Accuracy and Stability of Numerical
// Algorithms, Lemma 3.1). The magnitudes of the terms of x'Q sum to at most max |r| + max |v|, and
// the term v has only 7 roundings.
std::optional<Integer> bound_bellman_residual(const Game& game, const Candidate& candidate,
                                              const Candidate& next_step) {
  const std::optional<FloatCandidate> float_candidate =
      to_float_candidate(game, candidate, next_step);
  if (!float_candidate) return std::nullopt;
  const double gamma = game.gamma().estimate();
  const auto residuals =
      parallel_tabulate(game.states(), get_state_grain_size(game), [&](size_t s) {
        thread_local Matrix<double> Q;
        compute_float_q_matrix(game, s, gamma, float_candidate->w, Q);
        const auto [lower_bound, upper_bound] = compute_float_guarantees(
            Q, get_state_slice(game, Player::max, s, float_candidate->policies.max),
            get_state_slice(game, Player::min, s, float_candidate->policies.min));
        return std::max(
            {0.0, float_candidate->v[s] - lower_bound, upper_bound - float_candidate->v[s]});
      });
  const Real rounding_error =
      bound_rounding_error(float_candidate->magnitude, count_roundings_per_term(game) + 7);
  return (Real::from_double(std::ranges::max(residuals)) + rounding_error)
             .ceil_scaled(candidate.value_scale) +
         1;
}

double compute_magnitude_bound(const Game& game, std::span<const double> v) {
  double max_abs_value = 0;
  for (const double value : v) {
    if (std::isnan(value)) return std::numeric_limits<double>::infinity();
    max_abs_value = std::max(max_abs_value, std::abs(value));
  }
  return game.data().max_abs_reward + max_abs_value;
}

PerPlayer<std::vector<double>> compute_action_residuals(
    const Game& game, std::span<const double> v, const PerPlayer<std::vector<double>>& policies) {
  const double gamma = game.gamma().estimate();
  PerPlayer<std::vector<double>> residuals = policies;
  parallel_for(game.states(), get_state_grain_size(game), [&](size_t s) {
    thread_local Matrix<double> Q;
    thread_local PerPlayer<std::vector<double>> payoffs;
    compute_float_q_matrix(game, s, gamma, v, Q);
    compute_player_payoffs(Q, get_state_slice(game, Player::max, s, policies.max),
                           get_state_slice(game, Player::min, s, policies.min), payoffs);
    std::ranges::transform(payoffs.max,
                           get_state_slice(game, Player::max, s, residuals.max).begin(),
                           [&](double payoff) { return payoff - v[s]; });
    std::ranges::transform(payoffs.min,
                           get_state_slice(game, Player::min, s, residuals.min).begin(),
                           [&](double payoff) { return -payoff - v[s]; });
  });
  return residuals;
}

// This is the bound of bound_bellman_residual, plus 1% for its own evaluation in float64 and an
// absolute term for underflow.
double bound_action_residual_error(const Game& game, std::span<const double> v) {
  const double magnitude = compute_magnitude_bound(game, v);
  const auto rounding_count = static_cast<double>(count_roundings_per_term(game) + 7);
  if (!is_error_bound_valid(magnitude) || rounding_count > 1e12)
    return std::numeric_limits<double>::infinity();
  return 1.02 * rounding_count * 0x1p-53 * magnitude + 1e-200;
}

// Each payoff has the rounding error of bound_bellman_residual. Subtracting the maximum and
// dividing by tau is exact for payoffs perturbed by 16 more roundings of `magnitude`, and a soft
// optimum is 1-Lipschitz in the payoffs. For n actions, the log-sum and the entropy are at most ln
// n, and each has an error of fewer than (340 + n)(1 + ln n) roundings. Twelve more roundings cover
// their products with tau and the final additions.
std::optional<SoftResidualBounds> bound_soft_bellman_residual(const Game& game,
                                                              const Candidate& candidate,
                                                              const Candidate& next_step,
                                                              const Temperatures& temperatures) {
  const PerPlayer<double> tau{temperatures.max.estimate(), temperatures.min.estimate()};
  const bool is_in_range = std::min(tau.max, tau.min) > 1e-50 && tau.max + tau.min < 1e50 &&
                           candidate.policy_scale.bit_count() < 200;
  const std::optional<FloatCandidate> float_candidate =
      is_in_range ? to_float_candidate(game, candidate, next_step) : std::nullopt;
  if (!float_candidate) return std::nullopt;
  const double gamma = game.gamma().estimate();
  const auto state_bounds =
      parallel_tabulate(game.states(), get_state_grain_size(game), [&](size_t s) {
        thread_local Matrix<double> Q;
        thread_local PerPlayer<std::vector<double>> payoffs;
        compute_float_q_matrix(game, s, gamma, float_candidate->w, Q);
        const auto x = get_state_slice(game, Player::max, s, float_candidate->policies.max);
        const auto y = get_state_slice(game, Player::min, s, float_candidate->policies.min);
        compute_player_payoffs(Q, x, y, payoffs);
        const SoftPlayerTerms max_terms = compute_soft_player_terms(payoffs.max, x, tau.max);
        const SoftPlayerTerms min_terms = compute_soft_player_terms(payoffs.min, y, tau.min);
        const double lower_bound = max_terms.entropy_bonus - min_terms.optimum;
        const double upper_bound = max_terms.optimum - min_terms.entropy_bonus;
        return std::array{std::max({0.0, float_candidate->v[s] - lower_bound,
                                    upper_bound - float_candidate->v[s]}),
                          max_terms.regret, min_terms.regret};
      });
  const auto get_max_over_states = [&](size_t bound_index) {
    return Real::from_double(std::ranges::max(
        state_bounds, {}, [&](const auto& bounds) { return bounds[bound_index]; })[bound_index]);
  };
  const size_t action_count = get_max_action_count(game);
  const Real payoff_error =
      bound_rounding_error(float_candidate->magnitude, count_roundings_per_term(game) + 30);
  const Real entropy_error = bound_rounding_error(
      tau.max + tau.min, (352 + action_count) * (1 + std::bit_width(action_count)));
  const Real safety_factor = ratio(101, 100);
  return SoftResidualBounds{
      get_max_over_states(0) + payoff_error + entropy_error + negative_power_of_ten(200),
      {safety_factor * get_max_over_states(1), safety_factor * get_max_over_states(2)},
      2 * payoff_error + negative_power_of_ten(200)};
}

}  // namespace nashcert
