// The guarantee of a policy in a discounted game, certified in float64.
#pragma once

#include <optional>

#include "nashcert/game/input_policy.hpp"

namespace nashcert {

/// Builds the MDP that the `policy` of `player` induces for the opponent. The result has float64
/// data and `float_rounding_count` but no exact data, and a row may list a successor more than
/// once.
Game build_float_induced_mdp(const Game& game, Player player, const InputPolicy& policy);

/// The guarantee of a policy, with a near-optimal pure response.
struct FloatGuarantee {
  /// For each state, an enclosure of both the guarantee and the value of `response`.
  Vector value;
  /// The opponent's action at each state.
  std::vector<Index> response;
};

/// Encloses the value of `mdp`, a result of build_float_induced_mdp for `player`, around the
/// arbitrary point `v`. Returns nullopt if bound_action_residual_error(mdp, v) is infinite, or if
/// 1.01 times the radius may exceed `max_radius`.
std::optional<FloatGuarantee> certify_float_guarantee(const Game& mdp, Player player,
                                                      std::span<const double> v,
                                                      const Real& max_radius);

}  // namespace nashcert
