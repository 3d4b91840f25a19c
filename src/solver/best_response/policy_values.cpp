#include "nashcert/equilibrium/policy_values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/equilibrium/backups.hpp"
#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/game/fixed_policy.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/population/values.hpp"

namespace nashcert {

SolutionData solve_fixed_policies(const Game& game, const PerPlayer<Policy>& fixed_policies,
                                  int digits, const Temperatures& tau, Exactness exactness) {
  if (fixed_policies.max.empty() && fixed_policies.min.empty())
    throw InputError(
        "fixed_policies: max_policy and min_policy are both empty; expected at least one policy "
        "with one distribution per state");
  if (!is_regularised(tau)) {
    Game induced_game = game;
    for (const Player player : both_players) {
      if (!fixed_policies[player].empty())
        induced_game = fix_player_policy(induced_game, player, fixed_policies[player]);
    }
    return exactness == Exactness::insisted ? solve_exactly(induced_game).data()
                                            : solve(induced_game, digits).data();
  }
  const Integer scale = Integer::power_of_ten(digits + 2);
  const auto round_bounds_outward = [&](const Vector& v) {
    require_digits(v, digits + 1);
    return SolutionData{
        map_elements(v, [&](const Real& x) { return Fraction{x.floor_scaled(scale), scale}; }),
        map_elements(v, [&](const Real& x) { return Fraction{x.ceil_scaled(scale), scale}; })};
  };
  return with_rising_precision(digits, [&] {
    return SolutionData::from_steps(
        map_elements(backed_up_values(game, fixed_policies, tau), round_bounds_outward));
  });
}

Vector get_step_values(const Game& game, const SolutionData& solution, size_t step) {
  if (step == 0 || !game.setting().horizon) return solution.value();
  return step == game.steps() ? game.terminal_values() : solution.at_step(step).value();
}

bool has_q_values(const Game& game, const SolutionData& solution) {
  return !game.setting().average && std::ranges::none_of(solution.lower, &Fraction::is_infinite) &&
         std::ranges::none_of(solution.upper, &Fraction::is_infinite);
}

JointTable compute_step_q_values(const Game& game, const SolutionData& solution, size_t step) {
  if (game.setting().average)
    throw NotApplicable(
        "the values do not determine q and advantage for average = true; expected average = false");
  if (!has_q_values(game, solution)) {
    size_t s = 0;
    while (!solution.lower[s].is_infinite() && !solution.upper[s].is_infinite()) ++s;
    throw NotApplicable(fmt::format(
        "q and advantage are undefined: the value of state {} has an infinite bound; expected "
        "finite values",
        quote_text(game.state_name(s))));
  }
  return q_values(game.at_step(step), get_step_values(game, solution, step + 1));
}

JointTable compute_step_advantages(const Game& game, const SolutionData& solution, size_t step,
                                   const PerPlayer<Policy>& policies, const Temperatures& tau) {
  PerPlayer<Policy> step_policies;
  for (const Player player : both_players) {
    const Policy& policy = policies[player];
    step_policies[player] = tabulate(policy.empty() ? 0 : game.states(), [&](size_t s) {
      return policy[(step * game.states() + s) % policy.size()];
    });
  }
  return soft_advantages(compute_step_q_values(game, solution, step),
                         get_step_values(game, solution, step), step_policies, tau);
}

Vector subtract_extended(const Vector& u, const Vector& v) {
  return parallel_tabulate(u.size(), 1024, [&](size_t s) -> Real {
    if (!u[s].is_infinite()) return v[s].is_infinite() ? -v[s] : u[s] - v[s];
    return v[s].is_infinite() && u[s].estimate() == v[s].estimate() ? 0 : u[s];
  });
}

Real compute_expected_loss(const Game& game, const Vector& loss) {
  const Vector rho = game.rho();
  for (size_t s = 0; s < rho.size(); ++s) {
    if (!rho[s].is_zero() && loss[s].is_infinite()) return loss[s];
  }
  return clip_to_nonnegative_range(
      dot(rho, map_elements(loss, [](const Real& x) { return x.is_infinite() ? 0 : x; })));
}

}  // namespace nashcert
