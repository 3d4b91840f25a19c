#include "nashcert/population/entropy.hpp"

#include <algorithm>

#include "nashcert/game/softmax.hpp"
#include "nashcert/population/values.hpp"

namespace nashcert {
namespace {

Real compute_log_or_zero(const Real& p) { return p.is_zero() ? 0 : log(p); }

Real get_signed_weight(Player player, const Real& tau) {
  return player == Player::min ? tau : -tau;
}

/// Tightens an `enclosure` of E_f (Qbar + tau ln f), using the soft greedy policy g. It is
/// unchanged if `f` is exact, has one entry or a zero entry, or the bound on tau KL below is not
/// narrower.
///
/// The expectation is the soft minimum plus tau KL(f || g), and KL(f || g) <= span(ln f - ln g)^2 /
/// 8 by Hoeffding's lemma. That is second order in the error of `f`, so the enclosures of
/// converging iterates stay tight.
Real tighten_soft_backup(const Real& enclosure, Player player, RealSpan f, const Vector& Qbar,
                         const Real& tau) {
  if (f.size() == 1 || are_all_exact(f) || std::ranges::any_of(f, &Real::is_zero)) return enclosure;
  const Vector log_ratio =
      (1 / get_signed_weight(player, tau)) * Qbar + map_elements(f, compute_log_or_zero);
  const Real divergence_bound = (tau * square(max_of(log_ratio) - min_of(log_ratio)) / 8).upper();
  if (!surely_less(divergence_bound, enclosure.width())) return enclosure;
  return compute_soft_optimum(player, Qbar, tau) +
         Real::hull(0, get_signed_weight(player, divergence_bound));
}

}  // namespace

// If the enclosure of p may contain 0, the term is enclosed by -sqrt(p) <= p ln p <= 0.
Real negative_entropy(RealSpan f) {
  return sum(map_elements(f, [](const Real& p) {
    if (p.is_exact() || surely_less(0, p)) return p * compute_log_or_zero(p);
    return -Real::hull(0, sqrt(max(p.upper(), 0)));
  }));
}

Real compute_entropy_bonus(Player player, RealSpan p, const Real& tau) {
  return tau.is_zero() ? 0 : get_signed_weight(player, tau) * negative_entropy(p);
}

Mdp build_regularised_mdp(const Game& game, Player responder, const Policy& opponent_policy,
                          const Temperatures& tau) {
  Mdp mdp(game, responder, opponent_policy);
  const Player opponent = get_opponent(responder);
  parallel_for(tau[opponent].is_zero() ? 0 : game.states(), 32, [&](size_t s) {
    const Real bonus = compute_entropy_bonus(opponent, opponent_policy[s], tau[opponent]);
    for (Real& r : get_state_slice(game, responder, s, mdp.r)) r += bonus;
  });
  return mdp;
}

Vector discounted_entropy(const Mdp& mdp, const Policy& f) {
  return solve_discounted_system(MarkovChain(mdp, f).P, mdp.gamma,
                                 -1 * map_elements(f, negative_entropy));
}

Vector soft_value(const Mdp& mdp, const Policy& f, const Real& tau, Exactness exactness) {
  if (tau.is_zero()) return policy_value(mdp, f, exactness);
  const Vector bonus = parallel_tabulate(
      f.size(), 32, [&](size_t s) { return compute_entropy_bonus(mdp.player, f[s], tau); });
  if (std::ranges::all_of(bonus, &Real::is_zero)) return policy_value(mdp, f, exactness);
  const MarkovChain chain(mdp, f);
  const Vector v = approximate_discounted_solution(chain.P, mdp.gamma, chain.r + bonus);
  const Table Qbar = mean_q_values(mdp, v);
  const Vector backed_up_v = parallel_tabulate(f.size(), 32, [&](size_t s) {
    return tighten_soft_backup(expectation(f[s], Qbar[s]) + bonus[s], mdp.player, f[s], Qbar[s],
                               tau);
  });
  return enclose_fixed_point(v, backed_up_v, mdp.gamma);
}

Table soft_mean_advantages(const Mdp& mdp, const Policy& f, const Real& tau, RealSpan V_tau) {
  Table Abar = mean_advantages(mdp, V_tau);
  if (tau.is_zero()) return Abar;
  return tabulate(f.size(), [&](size_t s) {
    return Abar[s] + get_signed_weight(mdp.player, tau) * map_elements(f[s], compute_log_or_zero);
  });
}

JointTable soft_advantages(JointTable Q_tau, RealSpan V_tau, const PerPlayer<Policy>& policies,
                           const Temperatures& tau) {
  parallel_for(Q_tau.size(), 16, [&](size_t s) {
    Matrix<Real>& A = Q_tau[s];
    for (Real& entry : A) entry -= V_tau[s];
    if (!is_regularised(tau)) return;
    const auto compute_log_terms = [&](Player player) {
      if (tau[player].is_zero())
        return Vector(player == Player::max ? A.row_count() : A.column_count());
      return map_elements(policies[player][s], [&](const Real& p) {
        return get_signed_weight(player, p.is_zero() ? -Real::infinity() : tau[player] * log(p));
      });
    };
    const Vector row_terms = compute_log_terms(Player::max);
    const Vector column_terms = compute_log_terms(Player::min);
    for (size_t a = 0; a < row_terms.size(); ++a) {
      for (size_t b = 0; b < column_terms.size(); ++b)
        A(a, b) += column_terms[b].is_infinite() ? column_terms[b] : row_terms[a] + column_terms[b];
    }
  });
  return Q_tau;
}

Vector compute_soft_response(Player player, const Vector& q, const Real& tau) {
  return softmax((-1 / get_signed_weight(player, tau)) * q);
}

Real compute_soft_optimum(Player player, const Vector& q, const Real& tau) {
  if (tau.is_zero()) return player == Player::min ? min_of(q) : max_of(q);
  const Real weight = get_signed_weight(player, tau);
  return -weight * log_sum_exp((-1 / weight) * q);
}

Vector compute_soft_optima(Player player, const Table& Qbar, const Real& tau) {
  return parallel_tabulate(Qbar.size(), 32,
                           [&](size_t s) { return compute_soft_optimum(player, Qbar[s], tau); });
}

Policy compute_soft_greedy_policy(const Table& Qbar, const Real& tau, Player player) {
  return parallel_tabulate(Qbar.size(), 32,
                           [&](size_t s) { return compute_soft_response(player, Qbar[s], tau); });
}

}  // namespace nashcert
