// Certifies a regularised candidate by one Bellman backup in float64, or in balls if that fails.

#include <algorithm>

#include "bellman_residual.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/support/float_environment.hpp"
#include "soft_stage.hpp"

namespace nashcert {
namespace {

SoftResidualBounds bound_soft_residual_in_balls(const Game& game, const Candidate& candidate,
                                                const Candidate& next_step,
                                                const Temperatures& tau) {
  const auto to_balls = [](std::span<const Integer> numerators, const Integer& scale) {
    return map_elements(numerators, [&](const Integer& x) { return Real(x).to_ball() / scale; });
  };
  const Vector w = to_balls(next_step.v, next_step.value_scale);
  const auto state_bounds = parallel_tabulate(game.states(), 16, [&](size_t s) {
    const auto get_strategy = [&](Player player) {
      return to_balls(get_state_slice(game, player, s, candidate.weights[player]),
                      candidate.policy_scale);
    };
    const Vector x = get_strategy(Player::max);
    const Vector f = get_strategy(Player::min);
    const Matrix<Real> Q = q_matrix(game, s, w, game.gamma());
    const PerPlayer<Real> regrets = compute_soft_regrets(Q, x, f, tau);
    const Real lower_bound = compute_soft_guarantee(Q, Player::max, x, tau);
    const Real v = ratio(candidate.v[s], candidate.value_scale);
    return SoftResidualBounds{max(v - lower_bound, lower_bound + regrets.max + regrets.min - v),
                              regrets};
  });
  SoftResidualBounds max_bounds;
  for (const SoftResidualBounds& bounds : state_bounds) {
    max_bounds.residual = max(max_bounds.residual, bounds.residual.upper());
    for (const Player player : both_players)
      max_bounds.regrets[player] = max(max_bounds.regrets[player], bounds.regrets[player].upper());
  }
  return max_bounds;
}

}  // namespace

// The radii are computed as in certify and certify_finite_horizon, since the regularised T is also
// monotone and non-expansive. Adding 1 / scale to each residual leaves a margin for the widths of
// the enclosures that `verify` computes.
std::optional<Solution> certify_regularised(const Game& game, std::vector<Candidate> steps,
                                            const Temperatures& tau, int digits) {
  const DefaultFloatScope float_scope;
  require_valid_regularisation(game, tau);
  if (steps.size() != game.steps()) return std::nullopt;
  const Integer scale = steps[0].value_scale;
  const bool has_horizon = game.setting().horizon.has_value();
  const Real residual_factor = game.is_discounted() ? game.effective_horizon() : 1;
  if (has_horizon) steps.push_back(make_terminal_candidate(game, scale));
  std::vector<Integer> radii(game.steps() + 1);
  radii.back() = 1;
  for (size_t h = game.steps(); h-- > 0;) {
    const Game step_game = game.at_step(h);
    const Candidate& next_step = steps[has_horizon ? h + 1 : h];
    if (steps[h].value_scale != scale || !is_well_formed(step_game, steps[h])) return std::nullopt;
    const auto try_certify_step = [&](const std::optional<SoftResidualBounds>& bounds) {
      if (!bounds) return false;
      radii[h] =
          residual_factor.ceil_scaled(bounds->residual.ceil_scaled(scale) + 1) + radii[h + 1];
      const Real payoff_error_span =
          ratio(2 * radii[has_horizon ? h + 1 : h] + 2, scale) + bounds->payoff_error_span;
      return surely_at_most(ratio(2 * radii[h], scale), negative_power_of_ten(digits)) &&
             surely_at_most(bound_equilibrium_distance(bounds->regrets, payoff_error_span, tau),
                            ratio(99, 100) * negative_power_of_ten(digits));
    };
    if (!try_certify_step(bound_soft_bellman_residual(step_game, steps[h], next_step, tau)) &&
        !try_certify_step(bound_soft_residual_in_balls(step_game, steps[h], next_step, tau))) {
      return std::nullopt;
    }
  }
  SolutionData data = make_multistep_solution_data(game, std::move(steps), std::move(radii));
  data.temperatures = tau;
  data.policy_error = negative_power_of_ten(digits);
  return Solution(std::move(data));
}

}  // namespace nashcert
