// Algorithm 2: optimistic mirror descent in the matrix game of one state.

#include "nashcert/support/monitor.hpp"
#include "nashcert/zhao/reference.hpp"

namespace nashcert::reference {
namespace {

/// Returns the distribution that is proportional to p(i) exp(-eta loss(i)).
Vector apply_exponential_weights(const Vector& p, const Real& eta, const Vector& loss) {
  const Vector weights = tabulate(p.size(), [&](size_t i) { return p[i] * exp(-eta * loss[i]); });
  return p.size() == 1 ? p : 1 / sum(weights) * weights;
}

/// Lemma 5: eta_t = min(ln(n T'^2) / (sqrt Z_{t-1} + sqrt Z_{t-2}), 1 / (1 + 10 L^2)) for n
/// actions, where Z_t is the sum of ||loss_i - loss_{i-1}||^2 over i <= t. `Z` ends with Z_{t-2}
/// and Z_{t-1}.
Real compute_step_size(const Vector& Z, size_t n, size_t T_prime, const Real& L) {
  Real max_step_size = 1 / (1 + 10 * square(L));
  const Real numerator = log(n * square(T_prime));
  const Real denominator = sqrt(clip_to_nonnegative_range(Z[Z.size() - 1])) +
                           sqrt(clip_to_nonnegative_range(Z[Z.size() - 2]));
  if (denominator.is_zero()) return max_step_size;
  // This equals the minimum, and is also defined if the denominator's enclosure contains zero.
  return numerator / max(denominator, numerator / max_step_size);
}

/// One player's state, named with the min player's symbols. For the max player, the paper writes x
/// for `f` and y' for `g_prime`.
struct PlayerState {
  Vector f;
  Vector g_prime = f;
  Vector Z{0, 0};
  Vector previous_loss;
};

/// Runs one player's three updates of round t, given the loss that the player has observed.
void update_player(PlayerState& player, const Vector& loss, size_t T_prime, const Real& L) {
  auto& [f, g_prime, Z, previous_loss] = player;
  const size_t n = f.size();
  const Real beta = 1 / square(T_prime);
  // g_t ~ g'_{t-1} exp(-eta_t loss).
  const Vector g = apply_exponential_weights(g_prime, compute_step_size(Z, n, T_prime, L), loss);
  // g'_t = (1 - beta) g_t + beta / n.
  g_prime = (1 - beta) * g + beta * make_uniform_distribution(n);
  // f_{t+1} ~ g'_t exp(-eta_{t+1} loss). Z_1 = 0, because x_1 = x_0 and f_1 = f_0.
  Z.push_back(previous_loss.empty() ? 0 : Z.back() + square(sup_norm(loss - previous_loss)));
  previous_loss = loss;
  f = apply_exponential_weights(g_prime, compute_step_size(Z, n, T_prime, L), loss);
}

}  // namespace

GreedyStepResult<Vector> run_algorithm_2(const Matrix<Real>& A, size_t T_prime, const Real& L,
                                         const Errata& errata) {
  // Input: x_0, y'_0, f_0 and g'_0 are uniform.
  PlayerState max_player{make_uniform_distribution(A.row_count())};
  PlayerState min_player{make_uniform_distribution(A.column_count())};
  std::vector<PerPlayer<Vector>> iterates;
  Vector x_average(A.row_count());
  for (size_t t = 1; t <= T_prime; ++t) {
    check_interrupt();
    const auto& [x, f] = iterates.emplace_back(max_player.f, min_player.f);
    x_average = x_average + ratio(1, T_prime) * x;
    // The min player's loss is A' x_t. The max player's is -A f_t, or +A f_t as the paper prints
    // it.
    update_player(min_player, x * A, T_prime, L);
    update_player(max_player, (errata.descending_max_player ? 1 : -1) * (A * f), T_prime, L);
  }
  return {iterates, errata.last_iterate ? iterates.back().max : x_average};
}

}  // namespace nashcert::reference
