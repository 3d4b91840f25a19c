#include "nashcert/equilibrium/backups.hpp"

#include "certificate/soft_stage.hpp"
#include "nashcert/equilibrium/best_response.hpp"
#include "nashcert/equilibrium/regularised.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/population/values.hpp"

namespace nashcert {
namespace {

/// Applies backup() with the rows of the fixed `policies` that belong to `step`.
Vector apply_step_backup(const Game& game, const PerPlayer<Policy>& policies, size_t step,
                         RealSpan v, const Temperatures& tau) {
  return parallel_tabulate(game.states(), 8, [&](size_t s) {
    const auto get_strategy = [&](Player player) -> const Vector& {
      return policies[player][(step * game.states() + s) % policies[player].size()];
    };
    const Matrix<Real> Q = q_matrix(game, s, v, game.gamma());
    if (policies.max.empty() && policies.min.empty()) return saddle_value(Q, tau);
    if (policies.min.empty())
      return compute_soft_guarantee(Q, Player::max, get_strategy(Player::max), tau);
    if (policies.max.empty())
      return compute_soft_guarantee(Q, Player::min, get_strategy(Player::min), tau);
    return expectation(get_strategy(Player::max), Q * get_strategy(Player::min)) +
           compute_entropy_bonus(Player::max, get_strategy(Player::max), tau.max) +
           compute_entropy_bonus(Player::min, get_strategy(Player::min), tau.min);
  });
}

}  // namespace

Vector backup(const Game& game, const PerPlayer<Policy>& fixed_policies, RealSpan v,
              const Temperatures& tau) {
  return apply_step_backup(game, fixed_policies, 0, v, tau);
}

Table backed_up_values(const Game& game, const PerPlayer<Policy>& fixed_policies,
                       const Temperatures& tau, Exactness exactness) {
  require_regularisable_objective(game);
  if (game.is_discounted()) {
    const Player player = fixed_policies.max.empty() ? Player::max : Player::min;
    const Mdp mdp = build_regularised_mdp(game, player, fixed_policies[get_opponent(player)], tau);
    Table values(1);
    values[0] = fixed_policies[player].empty()
                    ? soft_best_response(mdp, tau[player], exactness).value
                    : soft_value(mdp, fixed_policies[player], tau[player], exactness);
    return values;
  }
  Table values(game.steps());
  Vector v = game.terminal_values();
  for (size_t h = game.steps(); h-- > 0;)
    values[h] = v = map_elements(apply_step_backup(game.at_step(h), fixed_policies, h, v, tau),
                                 enclose_if_oversized);
  return values;
}

PerPlayer<Policy> make_one_sided_profile(Player player, Policy policy) {
  PerPlayer<Policy> fixed_policies;
  fixed_policies[player] = std::move(policy);
  return fixed_policies;
}

PerPlayer<Policy> greedy_pair(const Game& game, RealSpan v, const Temperatures& tau) {
  PerPlayer<Policy> policies;
  for (const Matrix<Real>& A : q_values(game, v)) {
    MatrixGameSolution stage = saddle_point(A, tau);
    policies.max.push_back(std::move(stage.x));
    policies.min.push_back(std::move(stage.f));
  }
  return policies;
}

Real matrix_gap(const Matrix<Real>& A, const Vector& x, const Vector& f, const Temperatures& tau) {
  return clip_to_nonnegative_range(compute_soft_guarantee(A, Player::min, f, tau) -
                                   compute_soft_guarantee(A, Player::max, x, tau));
}

Vector compute_matrix_gaps(const JointTable& Q, const PerPlayer<Policy>& policies,
                           const Temperatures& tau) {
  return tabulate(
      Q.size(), [&](size_t s) { return matrix_gap(Q[s], policies.max[s], policies.min[s], tau); });
}

}  // namespace nashcert
