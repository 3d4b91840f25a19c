#include "soft_stage.hpp"

#include <fmt/format.h>

#include "nashcert/population/entropy.hpp"

namespace nashcert {

void require_valid_regularisation(const Game& game, const Temperatures& tau) {
  require_regularisable_objective(game);
  if (surely_at_most(0, tau.max) && surely_at_most(0, tau.min)) return;
  throw InputError(fmt::format("tau must not be negative; got tau.max = {} and tau.min = {}",
                               tau.max.estimate(), tau.min.estimate()));
}

Real compute_soft_guarantee(const Matrix<Real>& A, Player player, const Vector& strategy,
                            const Temperatures& tau) {
  const Player opponent = get_opponent(player);
  return compute_soft_optimum(opponent, player == Player::max ? strategy * A : A * strategy,
                              tau[opponent]) +
         compute_entropy_bonus(player, strategy, tau[player]);
}

PerPlayer<Real> compute_soft_regrets(const Matrix<Real>& A, const Vector& x, const Vector& f,
                                     const Temperatures& tau) {
  const Vector Af = A * f;
  const Real xAf = dot(x, Af);
  return {compute_soft_optimum(Player::max, Af, tau.max) - xAf -
              compute_entropy_bonus(Player::max, x, tau.max),
          xAf + compute_entropy_bonus(Player::min, f, tau.min) -
              compute_soft_optimum(Player::min, x * A, tau.min)};
}

// A regret equals tau KL(p || best response). The perturbation E increases it by at most
// `payoff_error_span`, and its square root by at most `payoff_error_span` / sqrt(8 tau), by
// Hoeffding's lemma and Pinsker's inequality. The two regrets sum to at least
// F(x*, f) - F(x, f*) >= tau KL(p || p*), and |p(a) - p*(a)| <= sqrt(KL / 2).
Real bound_equilibrium_distance(const PerPlayer<Real>& regrets, const Real& payoff_error_span,
                                const Temperatures& tau) {
  Real regret_sum;
  for (const Player player : both_players) {
    const Real regret = max(regrets[player].upper(), 0);
    Real perturbed_regret = regret + payoff_error_span;
    if (!tau[player].is_zero())
      perturbed_regret =
          min(perturbed_regret, square(sqrt(regret) + payoff_error_span / sqrt(8 * tau[player])));
    regret_sum += perturbed_regret;
  }
  return sqrt((regret_sum / (2 * get_min_nonzero_temperature(tau))).upper()).upper();
}

}  // namespace nashcert
