/// @file
/// Seeded random instances that favour edge cases: discounts of 0 and near 1, single actions, ties,
/// deterministic and absorbing states, and skewed distributions.

#pragma once

#include "nashcert/game/draft.hpp"
#include "nashcert/proofs_checks/parameter.hpp"

namespace nashcert {

/// Samples a discount from a fixed list between 0 and 0.999.
/// @param random The random number generator.
/// @param max_effective_horizon The maximum of 1 / (1 - gamma), at least 1.
/// @return An exact discount.
Real generate_discount(Random& random, long max_effective_horizon);

/// Samples a distribution from integer weights up to 4, one of which is multiplied by 1, 10 or
/// 1000.
/// @param random The random number generator.
/// @param size The number of entries.
/// @param is_positive Whether every entry must be positive.
/// @return An exact probability vector.
Vector generate_distribution(Random& random, size_t size, bool is_positive);

/// Samples a policy, using generate_distribution at each state.
/// @param random The random number generator.
/// @param game The game.
/// @param player The policy's player.
/// @param is_positive Whether every probability must be positive.
/// @return An exact policy.
Policy generate_policy(Random& random, const Game& game, Player player, bool is_positive);

/// Samples a vector with integer entries in [-4, 4], and scales it to a norm of at most `radius`.
/// @param random The random number generator.
/// @param size The number of entries.
/// @param radius The maximum Euclidean norm.
/// @return The scaled vector.
Vector generate_vector(Random& random, size_t size, const Real& radius);

/// Samples a value function.
/// @param random The random number generator.
/// @param game The game.
/// @return One value for each state in [H min(r_min, 0), H max(r_max, 1)], where [r_min, r_max] is
/// the reward range and H is the effective horizon, or game.steps() if the game is not discounted.
Vector generate_values(Random& random, const Game& game);

/// Samples a game.
/// @param random The random number generator.
/// @param space The size limits and objective.
/// @return The game as a draft.
GameDraft generate_game_draft(Random& random, const SearchSpace& space);

/// Converts a discounted game to another objective. A finite horizon has 1 to 6 steps, and terminal
/// values with probability 2/3. For the total reward, with probability 3/4, only the entries that
/// can terminate keep a nonzero reward.
/// @param random The random number generator.
/// @param objective The new objective.
/// @param[in,out] draft The game to convert.
void assign_objective(Random& random, Objective objective, GameDraft& draft);

/// Converts a discounted game to the objective of a search space.
/// @param random The random number generator.
/// @param space Supplies `objective` and `is_episodic`.
/// @param[in,out] draft The game to convert.
void assign_objective(Random& random, const SearchSpace& space, GameDraft& draft);

/// Samples a discount from a fixed list between 0.25 and 0.99, clamped to the range of `space`, or
/// with probability 1/5 returns the maximum of that range.
/// @param random The random number generator.
/// @param space Supplies the range of discounts.
/// @return A discount in that range.
Real generate_positive_discount(Random& random, const SearchSpace& space);

/// Samples a game and parameter values. Policies and a value function are added with probability
/// 2/3, or always if a count limit exceeds 4 times Parameter::max_search_value.
/// @param random The random number generator.
/// @param space The size limits and objective.
/// @param parameters The parameters to sample.
/// @return The instance.
/// @throws InputError If `space.count_limits` is invalid.
Instance generate_instance(Random& random, const SearchSpace& space,
                           const ParameterList& parameters);

/// Samples an instance on which bounds tend to be tight. If `space` allows, it has a positive
/// discount and at least 2 states. The distribution favours chains, games whose states other than
/// the first are absorbing, and games with constant `V*`.
/// @param random The random number generator.
/// @param space The size limits and objective.
/// @param parameters The parameters to sample.
/// @return The instance.
/// @throws InputError If `space.count_limits` is invalid.
Instance generate_extremal_instance(Random& random, const SearchSpace& space,
                                    const ParameterList& parameters);

}  // namespace nashcert
