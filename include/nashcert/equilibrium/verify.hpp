/// @file
/// The independent checker for solutions, which shares no code with the solver.
#pragma once

#include <optional>
#include <string>

#include "nashcert/certificate/solution.hpp"

namespace nashcert {

/// The first constraint that a certificate violates.
struct Violation {
  /// The index of the state at which the constraint is violated.
  size_t state = 0;
  /// The player whose action violates the bound, or whose policy is not a distribution.
  Player player = Player::max;
  /// The index of the action of `player` that violates the bound, or nullopt if no single one does.
  std::optional<size_t> action;
  /// A description of the violated constraint.
  std::string reason;
  /// With a finite horizon, the step index.
  size_t step = 0;
  /// True if the solution is for another game or objective. Only `reason` is then meaningful.
  bool is_mismatch = false;
};

/// Checks a certificate in plain rational arithmetic, or in enclosures if it has entropy. It trusts
/// only `game`.
/// @param game A game with any objective.
/// @param solution The claimed bounds and policies.
/// @return The first violated constraint, or nullopt if the certificate is valid.
/// @throws InputError If `solution` does not have the shape of `game`, or has an infinite number
/// where a finite one is required.
std::optional<Violation> verify(const Game& game, const SolutionData& solution);

/// Checks a certified solution again, independently of the checker that constructed it.
/// @param game A game with any objective.
/// @param solution The solution to check.
/// @return The first violated constraint, or nullopt if the certificate is valid.
/// @throws InputError If `solution` does not have the shape of `game`.
inline std::optional<Violation> verify(const Game& game, const Solution& solution) {
  return verify(game, solution.data());
}

/// Checks a certificate with entropy, in enclosures.
/// @param game A game that is discounted or has a finite horizon.
/// @param solution The claimed bounds, policies, entropy weights and policy error.
/// @return The first violated constraint, or nullopt if the certificate is valid.
/// @throws InputError If `solution` does not have the shape of `game`.
std::optional<Violation> verify_regularised_solution(const Game& game,
                                                     const SolutionData& solution);

/// Checks that one player's policy guarantees a Laurent expansion.
/// @param game A game at discount 1 with no horizon.
/// @param player The player whose policy is checked.
/// @param probabilities The policy, concatenated over the states.
/// @param expansion A lower bound for the max player, or an upper bound for the min player.
/// @return The first violated constraint, or nullopt if the policy guarantees `expansion`.
/// @throws InputError If an argument does not have the shape of `game`, or has an infinite entry.
std::optional<Violation> verify(const Game& game, Player player,
                                const std::vector<Fraction>& probabilities,
                                const LaurentExpansion& expansion);

}  // namespace nashcert
