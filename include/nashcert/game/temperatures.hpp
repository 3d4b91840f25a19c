/// @file
/// The entropy weights of a regularised game.

#pragma once

#include <optional>
#include <string>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// The weight tau of each player's entropy H. With payoff matrix Q, max strategy x and min strategy
/// f, a regularised stage game pays `x^T Q f + tau.max H(x) - tau.min H(f)`.
using Temperatures = PerPlayer<Real>;

/// Returns true if either entropy weight is nonzero.
/// @param tau The non-negative entropy weights of both players.
inline bool is_regularised(const Temperatures& tau) {
  return !tau.max.is_zero() || !tau.min.is_zero();
}

/// Returns the smaller nonzero entropy weight, or 0 if both are zero.
/// @param tau The non-negative entropy weights of both players.
inline Real get_min_nonzero_temperature(const Temperatures& tau) {
  return tau.max.is_zero() || tau.min.is_zero() ? tau.max + tau.min : min(tau.max, tau.min);
}

/// The user's options for the entropy weights. `temperature` excludes `tau` and `max_tau`.
struct TemperatureOptions {
  /// The weight for both players.
  std::optional<Real> temperature;
  /// The min player's weight.
  std::optional<Real> tau;
  /// The max player's weight.
  std::optional<Real> max_tau;

  /// Resolves the options.
  /// @return Both players' weights. An unset weight is 0.
  /// @throws InputError if a weight is negative, or `temperature` is combined with another option.
  Temperatures to_temperatures() const;
  /// Returns true if `temperature` or `max_tau` is set. With `tau` alone, the commands `eval` and
  /// `compare` regularise only the min player's induced MDP, as in zhao-2021, Section 4.1.
  bool specifies_both_players() const { return temperature || max_tau; }
};

/// Describes entropy weights for a report.
/// @param tau The weights.
/// @return Text such as "the temperature 0.1" or "max_tau 0 and tau 0.1".
std::string describe_temperatures(const Temperatures& tau);

/// Requires an objective for which entropy regularisation is defined.
/// @param game The game.
/// @throws InputError unless the game is discounted, has a finite horizon, or terminates after
///   one step.
void require_regularisable_objective(const Game& game);

}  // namespace nashcert
