#pragma once

#include "support/helpers.hpp"

namespace nashcert {

/// Returns a slowly mixing 3x3 game on a cycle, with discount 1 - 10^-discount_exponent.
inline Game make_ring_game(Index state_count, int discount_exponent, std::uint64_t seed) {
  Random random(seed);
  GameDraft draft{{.discount = 1 - negative_power_of_ten(discount_exponent)}, {}};
  for (Index s = 0; s < state_count; ++s) {
    const auto make_entry = [&](size_t, size_t) {
      const auto successor =
          static_cast<Index>((s + state_count - 2 + random.draw_index(5)) % state_count);
      return StateActionEntry{random.draw_index(10), {{successor, 1}}};
    };
    draft.states.push_back({std::to_string(s), {3, 3, make_entry}, {}});
  }
  return build_game(draft);
}

/// Returns an MDP on a cycle, in which the actions bias a random walk and only state 0 has a
/// reward.
inline Game make_random_walk_mdp(Index state_count) {
  GameDraft draft{{.discount = make_real("0.9999")}, {}};
  for (Index s = 0; s < state_count; ++s) {
    const auto make_entry = [&](size_t a, size_t) {
      StateActionEntry entry{s == 0 ? 1 : 0, {{(s + 1) % state_count, ratio(1 + 2 * a, 4)}}};
      entry.successors[(s + state_count - 1) % state_count] = ratio(3 - 2 * a, 4);
      return entry;
    };
    draft.states.push_back({std::to_string(s), {2, 1, make_entry}, {}});
  }
  return build_game(draft);
}

/// Returns a 3x4 payoff matrix with no pure saddle point.
inline Matrix<Real> make_3x4_matrix() {
  const Table rows{{3, 0, -1, 2}, {1, 2, 0, -2}, {-1, 1, 3, 0}};
  return {3, 4, [&](size_t a, size_t b) { return rows[a][b]; }};
}

/// Returns the one-state game that pays `A` and then terminates.
inline Game make_one_step_game(const Matrix<Real>& A) {
  const auto make_entry = [&](size_t a, size_t b) {
    return StateActionEntry{A(a, b), {{termination_state, 1}}};
  };
  return build_game({{.discount = 0}, {{"s", {A.row_count(), A.column_count(), make_entry}}}});
}

/// Returns a copy of `game` with the average-reward objective.
inline Game with_average_reward(const Game& game) {
  return game.with_setting({.discount = 1, .average = true});
}

/// Returns the temperature `tau` for both players.
inline Temperatures make_equal_temperatures(const char* tau) {
  return {make_real(tau), make_real(tau)};
}

/// Returns true if `solution` passes verify() and its bounds are at most 10^-digits apart.
inline bool is_certified(const Game& game, const Solution& solution, int digits) {
  const SolutionData& data = solution.data();
  for (size_t s = 0; s < game.states(); ++s) {
    if (!data.is_exact(s) &&
        !surely_at_most(Real(data.upper[s]) - Real(data.lower[s]), negative_power_of_ten(digits)))
      return false;
  }
  return !verify(game, solution);
}

/// Solves `game`, expects a valid certificate, and returns false if the solver reports a shortfall.
inline bool reaches_precision(const Game& game, int digits) {
  const Solution solution = solve(game, digits);
  if (!solution.shortfall.empty()) {
    EXPECT_FALSE(verify(game, solution));
    return false;
  }
  EXPECT_TRUE(is_certified(game, solution, digits));
  return true;
}

}  // namespace nashcert
