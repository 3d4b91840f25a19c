/// @file
/// Policies and operations on probability distributions: rounding, projection and divergences.

#pragma once

#include <vector>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// A number for each state and each action of one player.
using Table = std::vector<Vector>;

/// A stochastic policy: `policy[s][a]` is the probability of action a at state s.
using Policy = Table;

/// A number for each state and pair of actions.
using JointTable = std::vector<Matrix<Real>>;

/// Builds a uniform policy.
/// @param game The game.
/// @param player The player.
/// @return The uniform distribution over the player's actions at each state.
Policy make_uniform_policy(const Game& game, Player player);

/// Returns the result of make_uniform_policy() for both players.
/// @param game The game that defines the action counts.
PerPlayer<Policy> make_uniform_policies(const Game& game);

/// Collects the exact rewards.
/// @param game The game.
/// @return The matrix r(s, ., .) for each state s.
JointTable make_reward_matrices(const Game& game);
/// Returns the maximum absolute value over all entries of a table.
/// @param table One matrix per state. It must not be empty.
Real compute_max_abs_entry(const JointTable& table);

/// Rounds a distribution to exact positive probabilities, so that inequalities between rational
/// functions of them can be decided exactly.
/// @param p The distribution, which may be enclosed.
/// @param bits The binary precision.
/// @return Positive multiples of `2^-bits / p.size()` that are close to `p` and sum to 1, or the
/// uniform distribution if `bits` is too small to keep every entry positive.
Vector round_distribution(RealSpan p, long bits);
/// Rounds each row of a policy with round_distribution().
/// @param policy The policy.
/// @param bits The binary precision.
/// @return The exact positive policy.
Policy round_policy(const Policy& policy, long bits);

/// Rounds a distribution to decimals. A probability that is proved positive stays positive.
/// @param p The distribution, which may be enclosed.
/// @param decimal_places The number of decimal places.
/// @return Multiples of 10^-decimal_places that are close to `p` and sum to 1.
/// @throws InputError if `decimal_places` is too small for the number of positive entries.
Vector decimal_distribution(RealSpan p, int decimal_places);

/// Rounds a number to a decimal.
/// @param x The number.
/// @param decimal_places The number of decimal places.
/// @return The multiple of 10^-decimal_places nearest to the midpoint of `x`.
Real rounded_to(const Real& x, int decimal_places);

/// Computes the Euclidean projection onto the probability simplex. It does not need to order
/// overlapping enclosures, so ties are allowed.
/// @param y The point to project.
/// @return The distribution nearest to `y`.
/// @throws TooWide if the result is not enclosed to one decimal place.
Vector project_on_simplex(const Vector& y);

/// Takes one projected gradient step at each state.
/// @param p The current policy.
/// @param step_size The step size.
/// @param direction The ascent direction for each state and action.
/// @return The projection of `p + step_size * direction` onto the simplex at each state.
/// @throws TooWide as project_on_simplex() does.
Policy projected_step(const Policy& p, const Real& step_size, const Table& direction);

/// Converts the weights that a float64 algorithm computed to an exact distribution.
/// @param weights Non-negative weights.
/// @return Positive probabilities proportional to `weights`, to about 12 decimal places.
/// @throws LimitError if the sum of the weights is not finite.
Vector to_exact_distribution(const std::vector<double>& weights);

/// Computes an expectation. If `p` is not exact, `g` is centred at the most probable index, so the
/// effect of an error in `p` is proportional to the range of `g`.
/// @param p A probability distribution.
/// @param g One value per index.
/// @return The expectation of `g[i]` for an index i with distribution `p`.
Real expectation(RealSpan p, RealSpan g);

/// Computes an expectation over actions at each state.
/// @param policy The action distributions.
/// @param table One value per state and action.
/// @return expectation(policy[s], table[s]) for each state s.
Vector compute_expectations(const Policy& policy, const Table& table);

/// Computes the Kullback-Leibler divergence, with 0 ln 0 = 0.
/// @param p A distribution.
/// @param q A distribution that is positive wherever `p` is nonzero.
/// @return `KL(p || q)`, in nats.
Real kl_divergence(RealSpan p, RealSpan q);

/// Computes the divergence between two policy pairs at each state.
/// @param p The first pair.
/// @param q The second pair.
/// @return `KL(p.max[s] || q.max[s]) + KL(p.min[s] || q.min[s])` for each state s.
Vector compute_kl_divergences(const PerPlayer<Policy>& p, const PerPlayer<Policy>& q);

/// Computes the distribution mismatch coefficient, the sup norm of the entrywise ratio `p / q`.
/// @param p A distribution.
/// @param q A distribution that is positive wherever `p` is nonzero.
/// @return The maximum of p(i) / q(i) over the support of `p`.
Real largest_ratio(RealSpan p, RealSpan q);

/// Computes a weighted p-norm.
/// @param v The vector.
/// @param p The order, at least 1 and possibly infinite.
/// @param weights One non-negative weight per entry.
/// @return `(sum_i weights[i] |v[i]|^p)^(1/p)`, or for infinite `p` the maximum of `|v[i]|` over
/// the entries with nonzero weight.
Real weighted_norm(RealSpan v, const Real& p, RealSpan weights);

/// Returns the concatenation of a table's rows, in order.
/// @param table The rows, which may differ in length.
Vector flatten_table(const Table& table);

}  // namespace nashcert
