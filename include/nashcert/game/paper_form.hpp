/// @file
/// Transformation of a game to the assumptions of zhao-2021.

#pragma once

#include <string>
#include <vector>

#include "nashcert/game/policy.hpp"

namespace nashcert {

/// A game transformed to the assumptions of zhao-2021: no termination, and rewards in [0, 1].
///
/// Termination becomes an extra absorbing state with reward 0 and the last index. Its weight is
/// 0 in rho and 1 / (n + 1) in sigma, for n original states. If any reward then lies outside
/// [0, 1], each reward r becomes (r - offset) / scale.
struct PaperForm {
  /// Transforms a game.
  /// @param input_game The game to transform.
  /// @throws NotApplicable unless the game is discounted or has a discounted equivalent.
  explicit PaperForm(const Game& input_game);

  /// Maps a value function of `game` to `original`.
  /// @param v One value per state of `game`.
  /// @return The values at the original states, in the original units.
  Vector to_original_values(const Vector& v) const;
  /// Maps a value function of `original` to `game`.
  /// @param v One value per state of `original`.
  /// @return The values at the states of `game`, in its units.
  Vector from_original_values(Vector v) const;
  /// Maps a policy of `original` to `game`.
  /// @param policy One distribution per state of `original`.
  /// @return The policy with a row for the absorbing state, if one was added.
  Policy extend_policy(Policy policy) const;
  /// Returns one report sentence for each transformation that was applied: the discounted
  /// equivalent, the absorbing state, and the affine reward map.
  std::vector<std::string> format_notes() const;

  /// The input game, or its discounted equivalent.
  Game original;
  /// The transformed game.
  Game game;
  /// True if `original` is the discounted equivalent of a game with discount 1.
  bool is_discounted_equivalent;
  /// The original reward that is mapped to 0.
  Real offset = 0;
  /// The length of the original reward range that is mapped to [0, 1].
  Real scale = 1;
};

/// Clips values to the range that a value function has if the rewards are in [0, 1].
/// @param game A discounted game with effective horizon L.
/// @param v The values.
/// @return Each value clipped to [0, L].
/// @throws NotApplicable unless the game is discounted.
Vector clip_values(const Game& game, const Vector& v);

}  // namespace nashcert
