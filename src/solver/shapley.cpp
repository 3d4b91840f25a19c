#include "nashcert/equilibrium/shapley.hpp"

#include "nashcert/equilibrium/backups.hpp"
#include "nashcert/equilibrium/policy_values.hpp"

namespace nashcert {

Vector bellman_optimal(const Game& game, RealSpan v) { return backup(game, {}, v); }

Vector guarantee(const Game& game, Player player, const Policy& policy, Exactness exactness) {
  const PerPlayer<Policy> fixed_policies = make_one_sided_profile(player, policy);
  if (game.is_discounted())
    return std::move(backed_up_values(game, fixed_policies, {}, exactness)[0]);
  const auto digits = static_cast<int>(working_bits() / 4);
  return solve_fixed_policies(game, fixed_policies, digits, {}, exactness).value();
}

Real gap(const Game& game, const Vector& V_star, const Vector& max_guarantee) {
  return compute_expected_loss(game, subtract_extended(V_star, max_guarantee));
}

Real duality_gap(const Game& game, const Vector& max_guarantee, const Vector& min_guarantee) {
  return compute_expected_loss(game, subtract_extended(min_guarantee, max_guarantee));
}

}  // namespace nashcert
