// The reference certificate checker. It shares no arithmetic and no formula with the solver.

#include "nashcert/equilibrium/verify.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/number/format.hpp"
#include "nashcert/number/rational.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

using Rationals = std::vector<Rational>;

void require_size(const char* field_name, size_t size, size_t expected_size) {
  if (size == expected_size) return;
  throw InputError(fmt::format(
      "the solution does not have the shape of the game: {} has {} entries; expected {}",
      field_name, size, expected_size));
}

/// Converts `fractions`, which start at `first_index` of the solution's field `field_name`. Throws
/// InputError unless they are `expected_size` finite numbers.
Rationals to_rationals(const char* field_name, std::span<const Fraction> fractions,
                       size_t expected_size, size_t first_index = 0) {
  require_size(field_name, fractions.size(), expected_size);
  if (const auto entry = std::ranges::find_if(fractions, &Fraction::is_infinite);
      entry != fractions.end()) {
    throw InputError(
        fmt::format("entry {} of the solution's {} is infinite; expected a finite number",
                    first_index + static_cast<size_t>(entry - fractions.begin()), field_name));
  }
  return parallel_tabulate(expected_size, 4096,
                           [&](size_t i) { return to_rational(fractions[i]); });
}

std::string format_rational(const Rational& x) {
  Fraction fraction;
  fmpz_set_mpz(fraction.numerator.raw(), mpq_numref(x.backend().data()));
  fmpz_set_mpz(fraction.denominator.raw(), mpq_denref(x.backend().data()));
  return format_certified_digits(Real(fraction));
}

bool is_distribution(const Rationals& p) {
  Rational total;
  for (const Rational& entry : p) {
    if (entry < 0) return false;
    total += entry;
  }
  return total == 1;
}

/// One action of the opponent at state `s`, played against a fixed policy.
struct OpponentAction {
  const GameData& data;
  size_t s;
  /// The index of each joint action that can occur, with its probability.
  std::vector<std::pair<size_t, const Rational*>> weighted_entries;

  /// Returns r, averaged over the policy.
  Rational compute_reward() const {
    Rational sum;
    for (const auto& [entry_index, p] : weighted_entries)
      sum += *p * to_rational(data.exact().reward[entry_index]);
    return sum;
  }

  /// Returns (P v)(s), averaged over the policy.
  Rational compute_expectation(const Rationals& v) const {
    Rational sum;
    for (const auto& [entry_index, p] : weighted_entries) {
      for (size_t i = data.transition_offsets[entry_index];
           i < data.transition_offsets[entry_index + 1]; ++i) {
        if (v[data.next_state[i]] == 0) continue;
        sum += *p * to_rational(data.exact().weight[i], data.exact().total_weight[entry_index]) *
               v[data.next_state[i]];
      }
    }
    return sum;
  }
};

/// Returns the first state and opponent action at which the policy of `player` violates its bound,
/// or the first state at which it is not a distribution. `compute_residual(action)` has the sign of
/// the action's Q-value minus the bound, and is called `residual_name` in the reason. It must be
/// at least 0 against the max player, and at most 0 against the min player.
template <class ComputeResidual>
std::optional<Violation> find_violation(const Game& game, Player player,
                                        const std::vector<Fraction>& probabilities,
                                        const char* residual_name,
                                        const ComputeResidual& compute_residual) {
  const bool is_max = player == Player::max;
  const char* policy_name = is_max ? "max_policy" : "min_policy";
  const std::vector<size_t>& action_offsets = game.data().action_offsets[player];
  require_size(policy_name, probabilities.size(), action_offsets.back());
  const Player opponent = get_opponent(player);
  const auto check_state = [&](size_t s) -> std::optional<Violation> {
    const Rationals x = to_rationals(policy_name, get_state_slice(game, player, s, probabilities),
                                     game.action_count(player, s), action_offsets[s]);
    if (!is_distribution(x)) {
      return Violation{
          s, player, std::nullopt,
          fmt::format("{} is not a probability distribution: its minimum is {} and its sum minus 1 "
                      "is {}; expected a minimum of at least 0 and a sum of 1",
                      policy_name, format_rational(std::ranges::min(x)),
                      format_rational(std::ranges::fold_left(x, Rational(-1), std::plus())))};
    }
    OpponentAction action{game.data(), s, {}};
    for (size_t action_index = 0; action_index < game.action_count(opponent, s); ++action_index) {
      action.weighted_entries.clear();
      for (size_t i = 0; i < x.size(); ++i) {
        const size_t entry_index = is_max ? game.state_action_index(s, i, action_index)
                                          : game.state_action_index(s, action_index, i);
        if (x[i] != 0) action.weighted_entries.emplace_back(entry_index, &x[i]);
      }
      const Rational residual = compute_residual(action);
      const auto make_violation = [&](const char* expected_range) {
        return Violation{s, opponent, action_index,
                         fmt::format("the action has {} {} against {}; expected {}", residual_name,
                                     format_rational(residual), policy_name, expected_range)};
      };
      const int sign = residual.sign();
      if (is_max && sign < 0) return make_violation("at least 0 for the lower bound");
      if (!is_max && sign > 0) return make_violation("at most 0 for the upper bound");
    }
    return std::nullopt;
  };
  const auto is_violated = parallel_tabulate(
      game.states(), 16, [&](size_t s) -> char { return check_state(s) ? 1 : 0; });
  const auto violating_state =
      static_cast<size_t>(std::ranges::find(is_violated, 1) - is_violated.begin());
  return violating_state < game.states() ? check_state(violating_state) : std::nullopt;
}

const std::vector<Fraction>& get_bound(const SolutionData& solution, Player player) {
  return player == Player::max ? solution.lower : solution.upper;
}

const char* get_bound_name(Player player) {
  return player == Player::max ? "lower bound" : "upper bound";
}

/// Checks `step.lower` <= T_x `next_step.lower` and `step.upper` >= T^y `next_step.upper`.
std::optional<Violation> verify_step(const Game& game, const SolutionData& step,
                                     const SolutionData& next_step) {
  const Rational gamma = to_rational(game.gamma().to_fraction());
  for (const Player player : both_players) {
    const Rationals v =
        to_rationals(get_bound_name(player), get_bound(step, player), game.states());
    const Rationals next_bound =
        &next_step == &step
            ? Rationals()
            : to_rationals(get_bound_name(player), get_bound(next_step, player), v.size());
    const Rationals& w = &next_step == &step ? v : next_bound;
    const auto compute_residual = [&](const OpponentAction& action) {
      return (action.compute_reward() + gamma * action.compute_expectation(w)) - v[action.s];
    };
    if (auto violation = find_violation(game, player, step.probabilities[player],
                                        "Bellman residual", compute_residual))
      return violation;
  }
  return std::nullopt;
}

std::optional<Violation> verify_finite_horizon_bounds(const Game& game,
                                                      const SolutionData& solution) {
  require_size("steps", solution.step_count, game.steps());
  SolutionData next_step{map_elements(game.terminal_values(), std::mem_fn(&Real::to_fraction))};
  next_step.upper = next_step.lower;
  for (size_t h = game.steps(); h-- > 0;) {
    report_progress("verifying the certificate", game.steps() - h, game.steps());
    SolutionData step = solution.at_step(h);
    if (std::optional<Violation> violation = verify_step(game.at_step(h), step, next_step)) {
      violation->step = h;
      return violation;
    }
    next_step = std::move(step);
  }
  return std::nullopt;
}

/// Returns true if `a` < `b` in the extended reals.
bool is_less_extended(const Fraction& a, const Fraction& b) {
  if (!a.is_infinite() && !b.is_infinite()) return to_rational(a) < to_rational(b);
  const auto get_infinity_sign = [](const Fraction& x) {
    return x.is_infinite() ? x.numerator.sign() : 0;
  };
  return get_infinity_sign(a) < get_infinity_sign(b);
}

std::optional<Violation> verify_undiscounted_bounds(const Game& game,
                                                    const SolutionData& solution) {
  for (const Player player : both_players) {
    const LaurentExpansion& expansion = solution.expansions[player];
    if (auto violation = verify(game, player, solution.probabilities[player], expansion))
      return violation;
    const std::vector<Fraction>& stated_bound = get_bound(solution, player);
    require_size(get_bound_name(player), stated_bound.size(), game.states());
    for (size_t s = 0; s < game.states(); ++s) {
      const Fraction proved_bound = expansion.get_limit(s, game.objective());
      if (player == Player::max ? is_less_extended(proved_bound, stated_bound[s])
                                : is_less_extended(stated_bound[s], proved_bound)) {
        return Violation{
            s, player, std::nullopt,
            fmt::format("the {} {} is tighter than its expansion proves; expected {} {}",
                        get_bound_name(player),
                        format_certified_digits(to_extended_real(stated_bound[s]), default_digits),
                        player == Player::max ? "at most" : "at least",
                        format_certified_digits(to_extended_real(proved_bound), default_digits))};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

// At the discount 1 - lambda, with w = g / lambda + v + lambda u,
//   T w - w = (Pg - g) / lambda + (r + Pv - Pg - v) + lambda (Pu - Pv - u) - lambda^2 Pu.
// If, for every opponent action, the first nonzero one of the three leading coefficients is
// positive, then T_x w >= w - C lambda^2 for all small lambda, and so V^x >= w - C lambda.
std::optional<Violation> verify(const Game& game, Player player,
                                const std::vector<Fraction>& probabilities,
                                const LaurentExpansion& expansion) {
  const Rationals g = to_rationals("gain", expansion.gain, game.states());
  const Rationals v = to_rationals("bias", expansion.bias, game.states());
  const Rationals u = to_rationals("second bias", expansion.second_bias, game.states());
  const auto compute_residual_sign = [&](const OpponentAction& action) {
    const Rational Pg = action.compute_expectation(g);
    if (Pg != g[action.s]) return (Pg - g[action.s]).sign();
    const Rational Pv = action.compute_expectation(v);
    if (const int sign = (action.compute_reward() + Pv - Pg - v[action.s]).sign(); sign != 0)
      return sign;
    return (action.compute_expectation(u) - Pv - u[action.s]).sign();
  };
  return find_violation(game, player, probabilities, "Bellman residual sign",
                        compute_residual_sign);
}

std::optional<Violation> verify(const Game& game, const SolutionData& solution) {
  if (is_regularised(solution.temperatures)) return verify_regularised_solution(game, solution);
  if (game.objective() == Objective::finite) return verify_finite_horizon_bounds(game, solution);
  require_size("steps", solution.step_count, 1);
  return game.is_discounted() ? verify_step(game, solution, solution)
                              : verify_undiscounted_bounds(game, solution);
}

}  // namespace nashcert
