#include "nashcert/population/concentrability.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "nashcert/game/builder.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// The maximum probabilities of being at one target state z after j steps.
struct Target {
  Real weight;               // 1 / sigma(z)
  Vector h;                  // h_j(., z)
  Vector checkpoint_h;       // h at the last step index that was a power of two
  Real rho_ratio;            // rho'h / sigma(z)
  Real min_ratio;            // min h / sigma(z)
  Real max_ratio;            // max h / sigma(z)
  Real checkpoint_distance;  // ||h - checkpoint_h|| / sigma(z)

  void update_ratios(const Vector& rho) {
    rho_ratio = weight * dot(rho, h);
    min_ratio = weight * min_of(h);
    max_ratio = weight * max_of(h);
    checkpoint_distance = weight * sup_norm(h - checkpoint_h);
  }
};

Real get_max_over_targets(const std::vector<Target>& targets, Real Target::* field) {
  return max_of(map_elements(targets, [&](const Target& target) { return target.*field; }));
}

/// Removes each target whose `max_ratio` is at most another's `min_ratio`, and returns true if any
/// was removed. Each step averages h, so min h never decreases and max h never increases; such a
/// target therefore never attains the maximum in c(j) again.
bool remove_dominated_targets(std::vector<Target>& targets) {
  std::swap(targets[0], targets[argmax(map_elements(
                            targets, [](const Target& target) { return target.min_ratio; }))]);
  const auto is_dominated = [&](const Target& target) {
    return surely_at_most(target.max_ratio, targets[0].min_ratio);
  };
  const size_t old_count = targets.size();
  targets.erase(std::remove_if(targets.begin() + 1, targets.end(), is_dominated), targets.end());
  return targets.size() < old_count;
}

void advance_targets(const Game& game, const Vector& rho, bool keep_exact, Exactness exactness,
                     std::vector<Target>& targets) {
  // One step can multiply the denominators of all successors of a joint action.
  const auto max_exact_bits =
      static_cast<long>((1U << 15) / std::max<size_t>(2, game.data().max_successor_count));
  parallel_for(targets.size(), 1 + 2000 / (game.transition_count() + 1), [&](size_t z) {
    Target& target = targets[z];
    target.h = step_max_reachability(game, target.h);
    for (Real& entry : target.h) {
      const bool is_within_size_limit =
          exactness == Exactness::insisted || entry.size_in_bits() <= max_exact_bits;
      if (!keep_exact || !is_within_size_limit) entry = entry.to_compact();
    }
    target.update_ratios(rho);
  });
}

struct CoefficientSequence {
  NearlyPeriodicSequence c;
  bool has_converged;
};

/// Computes c(0), c(1), ... until one of two enclosures of the tail meets `options.digits`. First,
/// every later c(j) lies between the targets' largest `min_ratio` and largest `max_ratio`. Second,
/// if h is within `checkpoint_distance` of its value p steps earlier, every later period of length
/// p has at most that error, since a step is non-expansive. At `max_operation_count` or
/// limits::steps, it returns the first enclosure even if that is too wide.
CoefficientSequence compute_coefficients(const Game& game, const Vector& rho, const Vector& sigma,
                                         const ConcentrabilityOptions& options) {
  const size_t state_count = game.states();
  std::vector<Target> targets = parallel_tabulate(state_count, 64, [&](size_t z) {
    Target target{.weight = 1 / sigma[z],
                  .h = make_unit_vector(state_count, z),
                  .checkpoint_h = make_unit_vector(state_count, z)};
    target.update_ratios(rho);
    return target;
  });
  // These base-2 logarithms only decide when to stop. The enclosure is valid at any stopping step.
  const double log2_effective_horizon = game.effective_horizon().estimate_log2();
  const double log2_gamma = std::log1p(-std::exp2(-log2_effective_horizon)) / std::log(2.0);
  const double log2_tolerance = -options.digits * std::log2(10.0) - 2 * log2_effective_horizon - 8;
  constexpr double max_operation_count = 2e9;
  double operation_count = 0;
  Vector c;
  bool has_same_targets = false;  // True if no target was removed since the last checkpoint.
  for (size_t j = 0;; ++j) {
    const Real tail_enclosure = Real::hull(get_max_over_targets(targets, &Target::min_ratio),
                                           get_max_over_targets(targets, &Target::max_ratio));
    const Real checkpoint_distance = get_max_over_targets(targets, &Target::checkpoint_distance);
    const size_t period_start = j < 2 ? 0 : std::bit_floor(j - 1);
    const double log2_length = std::log2(static_cast<double>(j + options.max_index + 2));
    const double log2_discount =
        j > options.max_index ? log2_gamma * static_cast<double>(j - options.max_index) : 0;
    const auto is_within_tolerance = [&](const Real& error, double log2_growth) {
      return error.is_zero() ||
             (j > options.exact_step_count &&
              error.upper().estimate_log2() + log2_growth + log2_length <= log2_tolerance);
    };
    if (has_same_targets &&
        is_within_tolerance(checkpoint_distance, log2_effective_horizon + log2_length))
      return {{std::move(c), period_start, checkpoint_distance}, true};
    const bool is_tail_accurate = is_within_tolerance(tail_enclosure.width(), log2_discount);
    operation_count +=
        static_cast<double>(targets.size() * (game.transition_count() + 8 * state_count));
    if (is_tail_accurate || operation_count > max_operation_count || j == limits::steps) {
      c.push_back(tail_enclosure);
      return {{std::move(c), j, 0}, is_tail_accurate};
    }
    c.push_back(get_max_over_targets(targets, &Target::rho_ratio));
    if (remove_dominated_targets(targets)) has_same_targets = false;
    if (j == 0 || std::has_single_bit(j)) {
      has_same_targets = true;
      for (Target& target : targets) target.checkpoint_h = target.h;
    }
    report_progress("concentrability", j, 0);
    advance_targets(game, rho, j < options.exact_step_count, options.exactness, targets);
  }
}

}  // namespace

Vector step_max_reachability(const Game& game, const Vector& h) {
  const std::vector<size_t>& offsets = game.data().state_action_offsets;
  return tabulate(game.states(), [&](size_t s) {
    Real max_probability = game.expected_next(offsets[s], h);
    for (size_t entry_index = offsets[s] + 1; entry_index < offsets[s + 1]; ++entry_index) {
      const Real probability = game.expected_next(entry_index, h);
      if (!probability.is_zero() && !surely_at_most(probability, max_probability))
        max_probability = max(probability, max_probability);
    }
    return max_probability;
  });
}

void require_positive_sigma(const Game& game) {
  const Vector sigma = game.sigma();
  const size_t s = argmin(sigma);
  if (sigma[s].is_zero()) {
    throw InputError(
        fmt::format("sigma is 0 at {}; Definition 1 requires it to be positive at every state",
                    format_state_location(game.state_name(s))));
  }
}

Concentrability::Concentrability(const Game& game, const Vector& rho, const Vector& sigma,
                                 const ConcentrabilityOptions& options)
    : gamma_(game.gamma()) {
  const Real max_coefficient = 1 / min_of(sigma);
  precision_bits_ =
      std::max(working_bits(), compute_initial_precision(options.digits) +
                                   std::lround(4 * game.effective_horizon().estimate_log2() +
                                               max_coefficient.estimate_log2()));
  const PrecisionScope scope(precision_bits_);
  if (game.states() <= limits::concentrability_states) {
    CoefficientSequence sequence = compute_coefficients(game, rho, sigma, options);
    c_ = std::move(sequence.c);
    has_converged_ = sequence.has_converged;
  } else {
    c_.terms = {Real::hull(1, max_coefficient)};
  }
  double_sums_ = c_.compute_discounted_sums(gamma_, options.exactness)
                     .compute_discounted_sums(gamma_, options.exactness);
}

Real Concentrability::c(size_t j) const { return c_.at(j); }

Real Concentrability::c_prime() const { return square(1 - gamma_) * double_sums_.at(0); }

Real Concentrability::compute_shifted_sum(size_t l, size_t k, size_t d) const {
  const PrecisionScope scope(precision_bits_);
  return double_sums_.at(l + d) - pow(gamma_, k - l) * double_sums_.at(k + d);
}

Real Concentrability::S(size_t l, size_t k) const {
  return l >= k ? 0 : pow(gamma_, l) * compute_shifted_sum(l, k, 0);
}

Real Concentrability::C(size_t l, size_t k, size_t d) const {
  if (l >= k)
    throw InputError(fmt::format(
        "C^{{l,k,d}}: l ({}) must be less than k ({}); at l = k the coefficient is 0/0", l, k));
  if (gamma_.is_zero() && l > 0)
    throw InputError(fmt::format(
        "C^{{l,k,d}}: l ({}) must be 0 at discount 0; otherwise the coefficient is 0/0", l));
  const PrecisionScope scope(precision_bits_);
  return square(1 - gamma_) * compute_shifted_sum(l, k, d) / (1 - pow(gamma_, k - l));
}

}  // namespace nashcert
