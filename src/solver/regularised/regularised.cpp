#include "regularised.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "nashcert/number/format.hpp"
#include "nashcert/number/precision.hpp"
#include "soft_newton.hpp"
#include "solver/finite_horizon/backward_induction.hpp"

namespace nashcert {

bool is_one_sided(const Temperatures& tau) { return tau.max.is_zero() != tau.min.is_zero(); }

Temperatures replace_zero_temperatures(const Temperatures& tau, const Real& epsilon) {
  return {tau.max.is_zero() ? epsilon : tau.max, tau.min.is_zero() ? epsilon : tau.min};
}

int estimate_lost_digits(const Real& payoff_magnitude, const Temperatures& tau) {
  return estimate_integer_digits(payoff_magnitude / tau.max) +
         estimate_integer_digits(payoff_magnitude / tau.min) +
         estimate_integer_digits(payoff_magnitude);
}

std::string format_temperature_pair(const Temperatures& tau) {
  return fmt::format("tau.max = {} and tau.min = {}", format_certified_digits(tau.max),
                     format_certified_digits(tau.min));
}

LimitError make_exact_entropy_error(const Temperatures& tau) {
  return LimitError{
      "exact: values with entropy are not rational; expected temperatures of 0, got " +
      format_temperature_pair(tau) + "; omit --exact to get an enclosure"};
}

Solution solve_regularised_game(const Game& game, const Temperatures& tau, int digits,
                                SolverContext& context) {
  require_regularisable_objective(game);
  if (!are_all_exact(Vector{tau.max, tau.min}))
    throw InputError("tau must be exact, not an enclosure; got " + format_temperature_pair(tau));
  if (surely_less(min(tau.max, tau.min), 0))
    throw InputError("tau must be non-negative; got " + format_temperature_pair(tau));
  if (game.setting().horizon) check_step_entry_limit(game);
  // An error e in V changes the policies by about e / tau, or by the square root of that if one
  // temperature is 0.
  const Real min_tau = get_min_nonzero_temperature(tau);
  const Real max_tau = max(tau.max, tau.min);
  const int policy_digits = 2 * digits + 2 + estimate_integer_digits(max_tau / min_tau);
  FixedPointScale scale(
      game, (is_one_sided(tau) ? 2 * digits + 1 : digits) + estimate_integer_digits(1 / min_tau));
  scale.policy_scale =
      std::max(scale.policy_scale * Integer::power_of_ten(estimate_integer_digits(max_tau)),
               Integer::power_of_ten(policy_digits));
  const size_t max_action_count =
      std::max(game.most_actions(Player::max), game.most_actions(Player::min));
  const Temperatures positive_tau = replace_zero_temperatures(
      tau, ratio(scale.tolerance, 8 * std::bit_width(max_action_count) * scale.value_scale));
  const Real payoff_magnitude = ratio(scale.policy_scale, scale.value_scale);
  const long initial_precision_bits =
      compute_initial_precision(estimate_integer_digits(scale.policy_scale) +
                                estimate_lost_digits(payoff_magnitude, positive_tau));
  const auto try_certified_solve = [&](bool use_ball_arithmetic, long precision_bits) {
    const PrecisionScope scope(precision_bits);
    return certify_regularised(
        game,
        compute_regularised_candidates(game, positive_tau, scale, use_ball_arithmetic, context),
        tau, digits);
  };
  if (scale.value_scale.bit_count() <= context.options().regularised_float64_max_scale_bits &&
      !is_one_sided(tau)) {
    if (auto solution = try_certified_solve(false, initial_precision_bits))
      return std::move(*solution);
  }
  for (const long precision_bits : {initial_precision_bits, 3 * initial_precision_bits}) {
    if (auto solution = try_certified_solve(true, precision_bits)) return std::move(*solution);
  }
  throw LimitError(
      fmt::format("digits: cannot certify the regularised equilibrium for {} to the requested {} "
                  "digits at a working precision of {} bits",
                  format_temperature_pair(tau), digits, 3 * initial_precision_bits));
}

}  // namespace nashcert
