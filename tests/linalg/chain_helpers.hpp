#pragma once

#include "nashcert/linalg/discounted_system.hpp"
#include "support/helpers.hpp"

namespace nashcert {

/// Returns the Markov chain of `game` when both players play uniformly.
inline MarkovChain make_uniform_chain(const Game& game) {
  return {Mdp(game, Player::min, make_uniform_policy(game, Player::max)),
          make_uniform_policy(game, Player::min)};
}

/// Returns true if each entry of `exact_values` is exact, and the corresponding entry of
/// `enclosures` overlaps it and has `digits` certified decimal places.
inline bool are_tight_enclosures(const Vector& enclosures, const Vector& exact_values, int digits) {
  for (size_t s = 0; s < exact_values.size(); ++s) {
    if (!exact_values[s].is_exact() || surely_not(is_equal(enclosures[s], exact_values[s])) ||
        !has_digits(enclosures[s], digits))
      return false;
  }
  return true;
}

}  // namespace nashcert
