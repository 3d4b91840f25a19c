/// @file
/// The initial state distribution for visitations and gradients.

#pragma once

#include <string>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// The distribution of the first state, for visitations and gradients.
struct StartDistribution {
  /// "rho", "sigma" or "uniform" if `probabilities` equals that distribution, and "given"
  /// otherwise.
  std::string name;
  /// The probability of each state.
  Vector probabilities;
};

/// Selects the default start distribution.
/// @param game The game.
/// @return The game's sigma if it is set, otherwise its rho if that is set, and otherwise
///   uniform.
StartDistribution get_default_start_distribution(const Game& game);

/// Validates and names a start distribution.
/// @param game The game.
/// @param probabilities The probability of each state.
/// @return The distribution, with its name as described in StartDistribution::name.
/// @throws InputError unless `probabilities` is an exact distribution over the game's states.
StartDistribution make_start_distribution(const Game& game, Vector probabilities);

/// Returns a sentence for reports that says where the visitation and the gradients start from.
/// @param start The start distribution. Only its name is used.
std::string describe_start_distribution(const StartDistribution& start);

}  // namespace nashcert
