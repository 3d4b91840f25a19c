#include "nashcert/game/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nashcert/support/error.hpp"

namespace nashcert {

namespace {

/// Returns the t with sum_i max(y(i) - t, 0) = 1, which is the maximum over k of (sum of the k
/// largest entries - 1) / k. The entries of `y` must have radius zero.
Real compute_simplex_threshold(Vector y) {
  std::ranges::sort(y, [](const Real& a, const Real& b) { return surely_less(b, a); });
  Real partial_sum_minus_one = y[0] - 1;
  Real threshold = partial_sum_minus_one;
  for (size_t k = 2; k <= y.size(); ++k)
    threshold = max(threshold, (partial_sum_minus_one += y[k - 1]) / k);
  return threshold;
}

}  // namespace

// Entry i of the projection increases with y(i) and decreases with every other entry of y, so two
// corners of the box that encloses an inexact y bound it. If y has more than 16 entries, they share
// one enclosure of the threshold, computed from the box's lower and upper corners.
Vector project_on_simplex(const Vector& y) {
  const auto clip_probability = [](const Real& p) { return min(max(p, 0), 1); };
  if (are_all_exact(y)) {
    const Real threshold = compute_simplex_threshold(y);
    return map_elements(y, [&](const Real& entry) { return clip_probability(entry - threshold); });
  }
  const Vector lower_corner = map_elements(y, [](const Real& x) { return x.to_ball().lower(); });
  const Vector upper_corner = map_elements(y, [](const Real& x) { return x.to_ball().upper(); });
  const auto project_corner = [](Vector corner, size_t i, const Real& coordinate) {
    corner[i] = coordinate;
    return coordinate - compute_simplex_threshold(std::move(corner));
  };
  const Real shared_threshold = y.size() > 16 ? Real::hull(compute_simplex_threshold(lower_corner),
                                                           compute_simplex_threshold(upper_corner))
                                              : 0;
  Vector p = tabulate(y.size(), [&](size_t i) {
    if (y.size() > 16) return clip_probability(y[i] - shared_threshold);
    return clip_probability(Real::hull(project_corner(upper_corner, i, lower_corner[i]),
                                       project_corner(lower_corner, i, upper_corner[i])));
  });
  require_digits(p, 1);
  if (std::ranges::count_if(p, &Real::is_zero) + 1 == std::ssize(p)) p[argmax(p)] = 1;
  return p;
}

Policy projected_step(const Policy& p, const Real& step_size, const Table& direction) {
  return parallel_tabulate(p.size(), 32, [&](size_t s) {
    return map_elements(project_on_simplex(p[s] + step_size * direction[s]), enclose_if_oversized);
  });
}

Real rounded_to(const Real& x, int decimal_places) {
  const Integer scale = Integer::power_of_ten(decimal_places);
  return ratio(floor_quotient(x.midpoint().floor_scaled(2 * scale) + 1, 2), scale);
}

Vector decimal_distribution(RealSpan p, int decimal_places) {
  Vector rounded_probabilities = map_elements(p, [&](const Real& entry) {
    return max(rounded_to(entry, decimal_places),
               surely_less(0, entry) ? negative_power_of_ten(decimal_places) : 0);
  });
  const Real excess_mass = sum(rounded_probabilities) - 1;
  Real& max_probability = rounded_probabilities[argmax(rounded_probabilities)];
  if (!surely_less(excess_mass, max_probability)) {
    throw InputError(
        fmt::format("places = {} cannot represent a distribution on {} actions with the same "
                    "support; expected more decimal places",
                    decimal_places, p.size()));
  }
  max_probability -= excess_mass;
  return rounded_probabilities;
}

Real weighted_norm(RealSpan v, const Real& p, RealSpan weights) {
  const Vector terms = tabulate(v.size(), [&](size_t i) {
    if (weights[i].is_zero()) return Real();
    return p.is_infinite() ? abs(v[i]) : weights[i] * power(abs(v[i]), p);
  });
  return p.is_infinite() ? max_of(terms) : power(clip_to_nonnegative_range(sum(terms)), 1 / p);
}

Policy make_uniform_policy(const Game& game, Player player) {
  return tabulate(game.states(), [&](size_t s) {
    return make_uniform_distribution(game.action_count(player, s));
  });
}

PerPlayer<Policy> make_uniform_policies(const Game& game) {
  return {make_uniform_policy(game, Player::max), make_uniform_policy(game, Player::min)};
}

JointTable make_reward_matrices(const Game& game) {
  return tabulate(game.states(), [&](size_t s) {
    return Matrix<Real>(game.row_count(s), game.column_count(s), [&](size_t a, size_t b) {
      return game.reward(game.state_action_index(s, a, b));
    });
  });
}

Real compute_max_abs_entry(const JointTable& table) {
  return max_of(map_elements(table, [](const Matrix<Real>& A) { return sup_norm(A.entries()); }));
}

Vector round_distribution(RealSpan p, long bits) {
  const Integer scale = Integer::from_scaled_double(static_cast<double>(p.size()), bits);
  std::vector<Integer> numerators = map_elements(p, [&](const Real& entry) {
    return std::max<Integer>(entry.midpoint().floor_scaled(scale), 1);
  });
  Integer& max_numerator = numerators[argmax(p)];
  max_numerator += scale - std::ranges::fold_left(numerators, Integer(), std::plus());
  if (max_numerator.sign() <= 0) return make_uniform_distribution(p.size());
  return map_elements(numerators, [&](const Integer& n) { return ratio(n, scale); });
}

Policy round_policy(const Policy& policy, long bits) {
  return map_elements(policy, [&](const Vector& p) { return round_distribution(p, bits); });
}

Vector to_exact_distribution(const std::vector<double>& weights) {
  constexpr int bits = 40;
  const double weight_sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!std::isfinite(weight_sum))
    throw LimitError(
        fmt::format("the step sizes overflow float64: the weights sum to {}; expected a finite sum",
                    weight_sum));
  const double half_spacing = std::ldexp(0.5 / static_cast<double>(weights.size()), -bits);
  return round_distribution(
      map_elements(weights,
                   [&](double w) { return Real::from_double(w / weight_sum + half_spacing); }),
      bits);
}

Real expectation(RealSpan p, RealSpan g) {
  if (are_all_exact(p)) return dot(p, g);
  const size_t pivot_index = argmax(p);
  Real total = g[pivot_index];
  for (size_t i = 0; i < p.size(); ++i) {
    if (i != pivot_index) total += p[i] * (g[i] - g[pivot_index]);
  }
  return total;
}

Vector compute_expectations(const Policy& policy, const Table& table) {
  return parallel_tabulate(policy.size(), 64,
                           [&](size_t s) { return expectation(policy[s], table[s]); });
}

Real kl_divergence(RealSpan p, RealSpan q) {
  Real total;
  for (size_t i = 0; i < p.size(); ++i) {
    if (!p[i].is_zero()) total += p[i] * log(p[i] / q[i]);
  }
  return total;
}

Vector compute_kl_divergences(const PerPlayer<Policy>& p, const PerPlayer<Policy>& q) {
  return tabulate(p.max.size(), [&](size_t s) {
    return kl_divergence(p.max[s], q.max[s]) + kl_divergence(p.min[s], q.min[s]);
  });
}

Real largest_ratio(RealSpan p, RealSpan q) {
  return max_of(tabulate(p.size(), [&](size_t i) { return p[i].is_zero() ? 0 : p[i] / q[i]; }));
}

Vector flatten_table(const Table& table) {
  Vector entries;
  for (const Vector& row : table) entries.append_range(row);
  return entries;
}

}  // namespace nashcert
