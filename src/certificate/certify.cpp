#include "nashcert/certificate/certify.hpp"

#include <algorithm>

#include "bellman_residual.hpp"
#include "nashcert/support/float_environment.hpp"

namespace nashcert {
namespace {

bool has_distributions(const Game& game, const Candidate& candidate, Player player) {
  const std::vector<Integer>& weights = candidate.weights[player];
  if (weights.size() != game.data().action_offsets[player].back()) return false;
  for (size_t s = 0; s < game.states(); ++s) {
    Integer total;
    for (const Integer& weight : get_state_slice(game, player, s, weights)) {
      if (weight < 0) return false;
      total += weight;
    }
    if (total != candidate.policy_scale) return false;
  }
  return true;
}

/// Bounds v - T_x w and T^y w - v at every state in integer arithmetic, where w is `next_step.v`.
/// Both candidates and the result are in units of 1 / `value_scale`.
Integer bound_integer_residual(const Game& game, const Candidate& candidate,
                               const Candidate& next_step) {
  const Fraction gamma = game.gamma().to_fraction();
  const auto residuals = parallel_tabulate(game.states(), 16, [&](size_t s) {
    thread_local Matrix<Integer> Q;
    Q.reshape(game.row_count(s), game.column_count(s));
    const auto x = get_state_slice(game, Player::max, s, candidate.weights.max);
    const auto y = get_state_slice(game, Player::min, s, candidate.weights.min);
    for (size_t a = 0; a < Q.row_count(); ++a) {
      for (size_t b = 0; b < Q.column_count(); ++b) {
        if (x[a].is_zero() && y[b].is_zero()) continue;  // Neither guarantee reads Q(a, b).
        compute_scaled_q(game.data(), game.state_action_index(s, a, b), gamma, next_step, Q(a, b));
      }
    }
    const Integer lower_bound = floor_quotient(compute_row_guarantee(Q, x), candidate.policy_scale);
    const Integer upper_bound =
        ceil_quotient(compute_column_guarantee(Q, y), candidate.policy_scale) + 1;
    return std::max(candidate.v[s] - lower_bound, upper_bound - candidate.v[s]);
  });
  return std::max(Integer(), std::ranges::max(residuals));
}

}  // namespace

SolutionData make_solution_data(Candidate candidate, const Integer& radius) {
  const auto to_fractions = [](std::vector<Integer> numerators, const Integer& shift,
                               const Integer& scale) {
    return parallel_tabulate(numerators.size(), 4096, [&](size_t i) {
      if (numerators[i].is_zero() && shift.is_zero()) return Fraction();
      return Fraction{std::move(numerators[i] += shift), scale};
    });
  };
  return {to_fractions(candidate.v, -radius, candidate.value_scale),
          to_fractions(std::move(candidate.v), radius, candidate.value_scale),
          {to_fractions(std::move(candidate.weights.max), 0, candidate.policy_scale),
           to_fractions(std::move(candidate.weights.min), 0, candidate.policy_scale)}};
}

bool is_well_formed(const Game& game, const Candidate& candidate) {
  return candidate.v.size() == game.states() && candidate.value_scale >= 1 &&
         candidate.policy_scale >= 1 && has_distributions(game, candidate, Player::max) &&
         has_distributions(game, candidate, Player::min);
}

SolutionData make_multistep_solution_data(const Game& game, std::vector<Candidate> steps,
                                          std::vector<Integer> radii) {
  SolutionData data = make_solution_data(steps[0], radii[0]);
  data.step_count = game.steps();
  if (!game.setting().horizon) return data;
  const auto shared_steps = std::make_shared<std::vector<Candidate>>(std::move(steps));
  data.make_later_step = [shared_steps, radii = std::move(radii)](size_t h) {
    return make_solution_data(shared_steps->at(h), radii.at(h));
  };
  return data;
}

void compute_scaled_q(const GameData& data, size_t entry_index, const Fraction& gamma,
                      const Candidate& candidate, Integer& q) {
  const size_t first_transition = data.transition_offsets[entry_index];
  const size_t end_transition = data.transition_offsets[entry_index + 1];
  const Fraction& reward = data.exact().reward[entry_index];
  if (first_transition == end_transition) q = 0;
  for (size_t i = first_transition; i < end_transition; ++i) {
    const Integer& v = candidate.v[data.next_state[i]];
    i == first_transition ? q.set_product(v, data.exact().weight[i])
                          : q.add_product(v, data.exact().weight[i]);
  }
  const Integer denominator = gamma.denominator * data.exact().total_weight[entry_index];
  q *= gamma.numerator * reward.denominator;
  q.add_product(candidate.value_scale, reward.numerator * denominator);
  q.floor_divide(denominator * reward.denominator);
}

// The rows of P sum to at most 1, so for a residual delta and a constant c >= 0,
// T_x (v - c) >= T_x v - gamma c >= v - delta - gamma c. That is at least v - c if
// c >= delta / (1 - gamma). The upper bound is symmetric.
std::optional<Integer> compute_error_radius(const Game& game, const Integer& residual,
                                            const Integer& value_scale, int digits) {
  Integer radius = game.effective_horizon().ceil_scaled(residual);
  if (2 * radius * Integer::power_of_ten(digits) > value_scale) return std::nullopt;
  return radius;
}

std::optional<Solution> certify(const Game& game, const Candidate& candidate, int digits) {
  const DefaultFloatScope float_scope;
  if (!is_well_formed(game, candidate)) return std::nullopt;
  const auto make_solution = [&](const Integer& residual) -> std::optional<Solution> {
    const std::optional<Integer> radius =
        compute_error_radius(game, residual, candidate.value_scale, digits);
    if (!radius) return std::nullopt;
    return Solution(make_solution_data(candidate, *radius));
  };
  if (const std::optional<Integer> residual = bound_bellman_residual(game, candidate, candidate)) {
    if (std::optional<Solution> solution = make_solution(*residual)) return solution;
  }
  return make_solution(bound_integer_residual(game, candidate, candidate));
}

std::expected<Solution, Violation> certify(const Game& game, SolutionData data) {
  // The later steps are copied, since `data.make_later_step` could return other data after
  // verification. at_step(0) drops their `make_later_step`, `temperatures` and `policy_error`,
  // which `verify` does not read.
  std::vector<SolutionData> later_steps;
  for (size_t h = 1; h < std::min(data.step_count, game.steps()); ++h)
    later_steps.push_back(data.at_step(h).at_step(0));
  const auto shared_steps = std::make_shared<std::vector<SolutionData>>(std::move(later_steps));
  data.make_later_step = [shared_steps](size_t h) { return shared_steps->at(h - 1); };
  if (const std::optional<Violation> violation = verify(game, data))
    return std::unexpected(*violation);
  return Solution(std::move(data));
}

Candidate make_terminal_candidate(const Game& game, const Integer& value_scale) {
  return {value_scale, 1, map_elements(game.terminal_values(), [&](const Real& v) {
            return v.floor_scaled(value_scale);
          })};
}

// If the next step's bounds are w -+ c, then T_x (w - c) >= T_x w - c >= v - delta - c, where delta
// is this step's residual.
std::optional<Solution> certify_finite_horizon(const Game& game, std::vector<Candidate> steps,
                                               int digits) {
  const DefaultFloatScope float_scope;
  if (!game.setting().horizon || steps.size() != game.steps()) return std::nullopt;
  const Integer scale = steps[0].value_scale;
  const Integer max_radius = floor_quotient(scale, 2 * Integer::power_of_ten(digits));
  std::vector<Integer> radii(steps.size() + 1);
  radii.back() = 1;
  steps.push_back(make_terminal_candidate(game, scale));
  const auto is_step_valid = parallel_tabulate(game.steps(), 1, [&](size_t h) -> char {
    return steps[h].value_scale == scale && is_well_formed(game.at_step(h), steps[h]) ? 1 : 0;
  });
  if (std::ranges::contains(is_step_valid, 0)) return std::nullopt;
  const auto residuals = parallel_tabulate(game.steps(), 1, [&](size_t h) {
    const Game step_game = game.at_step(h);
    const std::optional<Integer> residual =
        bound_bellman_residual(step_game, steps[h], steps[h + 1]);
    if (residual && *residual * game.steps() <= max_radius) return *residual;
    return bound_integer_residual(step_game, steps[h], steps[h + 1]);
  });
  for (size_t h = game.steps(); h-- > 0;) {
    radii[h] = residuals[h] + radii[h + 1];
    if (radii[h] > max_radius) return std::nullopt;
  }
  return Solution(make_multistep_solution_data(game, std::move(steps), std::move(radii)));
}

}  // namespace nashcert
