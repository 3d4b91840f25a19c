#include "nashcert/game/temperatures.hpp"

#include <fmt/format.h>

#include "nashcert/game/objective.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"

namespace nashcert {

Temperatures TemperatureOptions::to_temperatures() const {
  if (temperature && (tau || max_tau)) {
    throw InputError(fmt::format(
        "temperature ({}) and {} ({}) are mutually exclusive, since temperature sets both tau and "
        "max_tau; expected only one of the two",
        format_certified_digits(*temperature), tau ? "tau" : "max_tau",
        format_certified_digits(tau ? *tau : *max_tau)));
  }
  for (const auto& [name, weight] :
       {std::pair("temperature", temperature), {"tau", tau}, {"max_tau", max_tau}}) {
    if (weight && surely_less(*weight, 0))
      throw InputError(
          fmt::format("{} must not be negative; got {}", name, format_certified_digits(*weight)));
  }
  return {temperature.value_or(max_tau.value_or(0)), temperature.value_or(tau.value_or(0))};
}

std::string describe_temperatures(const Temperatures& tau) {
  if (surely_equal(tau.max, tau.min)) return "the temperature " + format_lossless_number(tau.max);
  return "the temperatures max_tau = " + format_lossless_number(tau.max) +
         " (max player) and tau = " + format_lossless_number(tau.min) + " (min player)";
}

void require_regularisable_objective(const Game& game) {
  const bool is_single_step = game.transition_count() == 0 && !game.setting().average;
  if (game.is_discounted() || game.setting().horizon || is_single_step) return;
  throw InputError(
      "entropy regularisation needs a discount below 1 or a horizon, and the game has " +
      describe_objective(game));
}

}  // namespace nashcert
