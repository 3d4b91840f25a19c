// Certification of best responses and of the guarantee of a policy.
#pragma once

#include "nashcert/game/input_policy.hpp"
#include "nashcert/population/mdp.hpp"

namespace nashcert {

/// Switches the pure `policy` to the greedy action for `v` at each state where that improves Q by
/// more than `margin`. Returns true if any action changed. With exact inputs and `margin` = 0,
/// false must imply that `policy` is greedy, since certify_exact_optimal_value takes that as its
/// proof.
bool improve_policy(const Mdp& mdp, const Vector& v, const Real& margin, Policy& policy);

/// Runs exact policy iteration on an exact `mdp`, starting from the pure `policy`, which it
/// updates. Returns the optimal value: that of a policy which no action improves.
Vector certify_exact_optimal_value(const Mdp& mdp, Policy& policy);

/// Encloses the optimal value of `mdp` with entropy weight `tau`, from the Bellman residual of the
/// arbitrary point `v`.
Vector enclose_optimal_value(const Mdp& mdp, const Vector& v, const Real& tau);

/// Makes the pure `response` greedy for `value`, an enclosure of the guarantee of `fixed_policy`,
/// and therefore optimal. Returns false if at some state no action is proved to be greedy.
bool certify_greedy_response(const Game& game, Player responder, const Policy& fixed_policy,
                             const Vector& value, Policy& response);

/// An exact policy, and a bound on the distance between its guarantee and that of the input policy.
struct RoundedPolicy {
  Policy policy;
  Real guarantee_error;
};

/// Rounds an enclosed `input_policy` to `digits` + 8 decimal places, plus the integer digits of the
/// Lipschitz constant of its guarantee. An exact policy is returned unchanged. Throws InputError if
/// the policy is enclosed and `game` has neither a discount nor a horizon.
RoundedPolicy round_input_policy(const Game& game, const InputPolicy& input_policy, int digits);

}  // namespace nashcert
