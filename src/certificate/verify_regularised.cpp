// The reference checker for regularised solutions. It compares enclosures, since the entropy terms
// are irrational.

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/equilibrium/verify.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/population/values.hpp"
#include "soft_stage.hpp"

namespace nashcert {
namespace {

/// One step of a solution, converted to Real.
struct SoftStep {
  PerPlayer<Vector> bound;
  PerPlayer<Policy> policy;
};

SoftStep to_soft_step(const Game& game, const SolutionData& data) {
  SoftStep step{
      {map_elements(data.lower, to_extended_real), map_elements(data.upper, to_extended_real)}};
  for (const Player player : both_players) {
    const auto require_count = [&](const char* item_name, size_t count, size_t expected_count) {
      if (count == expected_count) return;
      throw InputError(fmt::format(
          "the solution does not have the shape of the game: the {} player has {} {}; expected {}",
          to_name(player), count, item_name, expected_count));
    };
    const Vector& bounds = step.bound[player];
    require_count("bounds", bounds.size(), game.states());
    require_count("probabilities", data.probabilities[player].size(),
                  game.data().action_offsets[player].back());
    if (const auto bound = std::ranges::find_if_not(bounds, &Real::is_exact);
        bound != bounds.end()) {
      throw InputError(
          fmt::format("the {} player's bound at state {} is {}; expected a finite number",
                      to_name(player), bound - bounds.begin(), format_certified_digits(*bound)));
    }
    step.policy[player] = data.policy(game, player);
  }
  return step;
}

/// Returns whether `a` <= `b`. If that is undecided, throws TooWide for with_rising_precision to
/// retry.
bool is_proved_at_most(const Real& a, const Real& b) {
  const Truth truth = is_at_most(a, b);
  if (truth == Truth::unknown) throw TooWide();
  return surely(truth);
}

/// Checks lower <= T_x `next_bounds.max`, upper >= T^y `next_bounds.min`, and that the policies are
/// within `solution.policy_error` of the equilibrium.
std::optional<Violation> verify_soft_step(const Game& game, const SoftStep& step,
                                          const PerPlayer<Vector>& next_bounds,
                                          const SolutionData& solution) {
  const Temperatures& tau = solution.temperatures;
  const auto to_balls = [](const Vector& v) {
    return map_elements(v, std::mem_fn(&Real::to_compact));
  };
  const PerPlayer<Vector> next_balls{to_balls(next_bounds.max), to_balls(next_bounds.min)};
  const Vector next_midpoints = to_balls(ratio(1, 2) * (next_bounds.max + next_bounds.min));
  const Real payoff_error_span = sup_norm(next_bounds.min - next_bounds.max);
  const auto violations =
      parallel_tabulate(game.states(), 16, [&](size_t s) -> std::optional<Violation> {
        for (const Player player : both_players) {
          const Vector& p = step.policy[player][s];
          if (surely_less(min_of(p), 0) || !surely_equal(sum(p), 1)) {
            return Violation{
                s, player, std::nullopt,
                fmt::format(
                    "{}_policy is not a probability distribution: its minimum is {} and its "
                    "sum minus 1 is {}; expected a minimum of at least 0 and a sum of 1",
                    to_name(player), format_certified_digits(min_of(p)),
                    format_certified_digits(sum(p) - 1))};
          }
          const Real guaranteed_value = compute_soft_guarantee(
              q_matrix(game, s, next_balls[player], game.gamma()), player, p, tau);
          const Real& bound = step.bound[player][s];
          if (!(player == Player::max ? is_proved_at_most(bound, guaranteed_value)
                                      : is_proved_at_most(guaranteed_value, bound))) {
            return Violation{
                s, player, std::nullopt,
                fmt::format("{}_policy does not guarantee its bound: its Bellman residual is {}; "
                            "expected {} 0",
                            to_name(player), format_certified_digits(guaranteed_value - bound),
                            player == Player::max ? "at least" : "at most")};
          }
        }
        const PerPlayer<Real> regrets =
            compute_soft_regrets(q_matrix(game, s, next_midpoints, game.gamma()),
                                 step.policy.max[s], step.policy.min[s], tau);
        if (!solution.policy_error ||
            surely_at_most(bound_equilibrium_distance(regrets, payoff_error_span, tau),
                           *solution.policy_error)) {
          return std::nullopt;
        }
        return Violation{
            s, surely_less(regrets.max, regrets.min) ? Player::min : Player::max, std::nullopt,
            fmt::format(
                "the policies' distance from the equilibrium is only proved to be at most {}; "
                "expected at most policy_error = {}",
                format_upper_bound(bound_equilibrium_distance(regrets, payoff_error_span, tau)),
                format_certified_digits(*solution.policy_error))};
      });
  const auto first_violation =
      std::ranges::find_if(violations, [](const auto& violation) { return violation.has_value(); });
  return first_violation == violations.end() ? std::nullopt : *first_violation;
}

}  // namespace

std::optional<Violation> verify_regularised_solution(const Game& game,
                                                     const SolutionData& solution) {
  require_valid_regularisation(game, solution.temperatures);
  if (solution.step_count != game.steps()) {
    throw InputError(
        fmt::format("the solution has {} steps; expected {}", solution.step_count, game.steps()));
  }
  // The policy distance is the square root of a regret, so the regrets need twice its digits.
  const Real policy_error = solution.policy_error.value_or(1);
  const int digits =
      2 * (surely_less(0, policy_error) ? estimate_integer_digits(1 / policy_error) : 0) +
      estimate_integer_digits(1 / get_min_nonzero_temperature(solution.temperatures)) +
      default_digits;
  PerPlayer<Vector> next_bounds{game.terminal_values(), game.terminal_values()};
  for (size_t h = game.steps(); h-- > 0;) {
    const SoftStep step = to_soft_step(game, solution.at_step(h));
    if (!game.setting().horizon) next_bounds = step.bound;
    std::optional<Violation> violation = with_rising_precision(
        digits + estimate_integer_digits(sup_norm(next_bounds.max)),
        [&] { return verify_soft_step(game.at_step(h), step, next_bounds, solution); });
    if (violation) {
      violation->step = h;
      return violation;
    }
    next_bounds = step.bound;
  }
  return std::nullopt;
}

}  // namespace nashcert
