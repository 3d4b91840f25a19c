/// @file
/// The checkers that convert a solver's unverified result to a certified Solution.
#pragma once

#include <expected>
#include <limits>
#include <optional>
#include <vector>

#include "nashcert/certificate/solution.hpp"
#include "nashcert/equilibrium/verify.hpp"

namespace nashcert {

/// The unverified values and policies that a solver returns, in fixed point.
struct Candidate {
  Integer value_scale = 1;   ///< The denominator of the entries of `v`.
  Integer policy_scale = 1;  ///< The denominator of the entries of `weights`.
  std::vector<Integer> v;    ///< The scaled value of each state.
  /// Each player's scaled probabilities, concatenated over the states.
  PerPlayer<std::vector<Integer>> weights;
};

/// Computes Q(s, a, b) = r + gamma E v(s'), scaled by `candidate.value_scale` and rounded down.
/// @param data The rewards and transitions.
/// @param entry_index The index of (s, a, b).
/// @param gamma The discount.
/// @param candidate The values v.
/// @param[out] q The result. Its storage is reused.
void compute_scaled_q(const GameData& data, size_t entry_index, const Fraction& gamma,
                      const Candidate& candidate, Integer& q);

/// Converts the terminal values of a game to fixed point.
/// @param game A game with a finite horizon.
/// @param value_scale The denominator of the result.
/// @return A candidate with the terminal values rounded down, and no policies.
Candidate make_terminal_candidate(const Game& game, const Integer& value_scale);

/// Certifies a candidate for a discounted game.
///
/// It proves a Bellman residual delta such that `T_x v >= v - delta` and `T^y v <= v + delta`.
/// SolutionData defines these Bellman operators.
/// @param game A discounted game.
/// @param candidate The proposed values v, max policy x and min policy y.
/// @param digits The bounds must be at most 10^-digits apart.
/// @return The solution with the bounds `v - delta / (1 - gamma)` and `v + delta / (1 - gamma)`, or
/// nullopt if they are too far apart or the policies are not distributions of the right shape.
/// @throws NotApplicable If `game` is not discounted.
std::optional<Solution> certify(const Game& game, const Candidate& candidate, int digits);

/// Certifies a candidate for a discounted game in fixed-width integers, for `digits` up to
/// about 50.
/// @param verifier The game in fixed width. If its is_representable() is false, the result is
/// nullopt.
/// @param candidate The proposed values and policies.
/// @param digits The bounds must be at most 10^-digits apart.
/// @return The solution, or nullopt if `candidate` is malformed, an action outside the active set
/// of `verifier` may be optimal, or the bounds are too far apart. If `verifier` has a fixed policy,
/// the bounds enclose that policy's value against a best response, and that player's probabilities
/// are empty.
std::optional<Solution> certify(const FixedWidthVerifier& verifier,
                                const FixedWidthCandidate& candidate, int digits);

/// Certifies arbitrary data, such as the contents of a solution file, with `verify`.
/// @param game A game with any objective.
/// @param data The claimed bounds and policies.
/// @return The solution, or the first violated constraint.
/// @throws InputError If `data` does not have the shape of `game`, or has a negative temperature.
std::expected<Solution, Violation> certify(const Game& game, SolutionData data);

/// Certifies candidates for a game with a finite horizon. The error radius of a step is the sum of
/// its Bellman residual, those of all later steps, and 1 / `value_scale` for the terminal values.
/// @param game A game with a finite horizon.
/// @param steps One candidate per step, all with the same `value_scale`.
/// @param digits The bounds must be at most 10^-digits apart.
/// @return The solution, or nullopt if the bounds are too far apart or a candidate is malformed.
std::optional<Solution> certify_finite_horizon(const Game& game, std::vector<Candidate> steps,
                                               int digits);

/// Certifies candidates for an entropy-regularised game, in ball arithmetic at the working
/// precision.
/// @param game A game that is discounted or has a finite horizon.
/// @param steps One candidate per step, or a single candidate for a discounted game.
/// @param tau The entropy weights.
/// @param digits The bounds must be at most 10^-digits apart, and each regularised player's policy
/// must be within 10^-digits of the equilibrium.
/// @return The solution, or nullopt if either condition is unproved or a candidate is malformed.
/// @throws InputError If require_regularisable_objective rejects `game`, or a weight in `tau` is
/// negative.
std::optional<Solution> certify_regularised(const Game& game, std::vector<Candidate> steps,
                                            const Temperatures& tau, int digits);

/// Runs exact backward induction, and certifies the strategies proposed for each stage game.
/// @param game A game with a finite horizon, or a discounted game that has gamma = 0 or no
/// transitions.
/// @param propose_strategies The untrusted solver for the stage games.
/// @param max_value_bits The maximum size in bits of a value at a step after the first.
/// @return The exact solution, or nullopt if a value exceeds `max_value_bits` or `game` meets none
/// of the conditions above.
/// @throws std::logic_error If the proposed strategies are not optimal.
std::optional<Solution> certify_backward_induction(
    const Game& game, StrategySolver propose_strategies,
    long max_value_bits = std::numeric_limits<long>::max());

/// Checks a lower bound on the value of an undiscounted MDP in integer arithmetic.
///
/// For the Bellman operator T at discount `1 - lambda` and the Laurent expansion w, it checks that
/// `T w >= w` up to `O(lambda^2)`. It is faster than `verify` if the coefficients have a small
/// common denominator.
/// @param mdp The result of build_induced_mdp.
/// @param lower_bound The claimed lower bound on the value of `mdp`.
/// @return True if `lower_bound` has one finite entry per state in each coefficient, and the
/// inequality holds for every action.
bool certify_expansion(const Game& mdp, const LaurentExpansion& lower_bound);

}  // namespace nashcert
