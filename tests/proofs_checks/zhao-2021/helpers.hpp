#pragma once

#include "support/helpers.hpp"

/// Helper functions for the tests of zhao-2021.
namespace nashcert {

/// Returns a Garnet game with three states, two actions and the discount 1/2.
inline Game make_three_state_game(std::uint64_t seed) {
  return generate("garnet", {{{"states", 3}, {"actions", 2}}, make_real("1/2"), seed});
}

/// Checks the claim `id` on `game` to 15 digits.
inline Finding check_claim(const char* id, const Game& game, const Choices& parameter_values = {},
                           bool as_printed = false) {
  return check(claim_named(id), {game, parameter_values, {}, {}}, {as_printed, 15});
}

/// Converts each entry of `w` to a Real.
inline Vector convert_to_reals(const std::vector<double>& w) {
  return map_elements(w, Real::from_double);
}

}  // namespace nashcert
