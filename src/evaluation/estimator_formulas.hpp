// The expectations of the estimators in actor-critic, TRPO and PPO methods.
#pragma once

#include "nashcert/linalg/dense_inverse.hpp"
#include "tabular_formulas.hpp"

namespace nashcert::evaluation {

/// Returns E[sum_l (gamma lambda)^l delta_{t+l} | s_t, action] for each step, where
/// delta = r + gamma c(s') - c(s) (Schulman et al. 2016). `critic` has c for one or for all steps.
///
/// The sum equals Qbar_z(s, action) - c(s), where Qbar_z backs up the lambda-return
/// z = (1 - lambda) c + lambda (r + gamma P z).
template <class T>
std::vector<T> compute_gae(PairSolution<T>& pair, Player player, const Real& lambda,
                           const Vector& critic) {
  const Game& game = pair.game();
  const size_t n = game.states();
  const auto& return_weight = static_cast<T>(lambda);
  const T critic_weight(1 - lambda);
  const size_t action_count = game.data().action_offsets[player].back();
  std::vector<T> expectations(game.steps() * action_count);
  std::vector<T> z = enclose_entries<T>(game.terminal_values());
  for (size_t h = game.steps(); h-- > 0;) {
    const std::vector<T> c = enclose_entries<T>(RealSpan(critic).subspan(h * n % critic.size(), n));
    const std::vector<T> r = pair.compute_rewards(h);
    const std::vector<T> b =
        compute_entries(n, [&](size_t s) { return critic_weight * c[s] + return_weight * r[s]; });
    if (game.is_discounted()) z = pair.make_solver(game.gamma() * lambda, Operand::values).solve(b);
    std::ranges::move(
        subtract_state_values(
            game, game.data().action_offsets[player],
            average_over_opponent(pair, player, h, pair.get_dynamics(h).compute_q(z)), c),
        std::span(expectations).subspan(h * action_count).begin());
    if (h > 0) z = pair.apply_step(h, b, game.gamma() * lambda, z, Operand::values);
  }
  return expectations;
}

/// Returns the sum over the visited states of occupancy(s) sum_action get_term(old, new, index) at
/// `step`, over the support of the old policy. `index` is that of the action in one step's table.
template <class T, class GetTerm>
T sum_over_support(PairSolution<T>& pair, Player player, size_t step,
                   const std::vector<T>& new_policy, const GetTerm& get_term) {
  const std::vector<size_t>& offsets = pair.game().data().action_offsets[player];
  const std::vector<T>& mu = pair.get_occupancy(step);
  std::vector<T> state_sums(mu.size());
  for_each_state<T>(pair.game(), [&](size_t s) {
    if (!pair.is_visited(step, s)) return;
    const std::span<const T> old_policy = pair.get_distribution(player, step, s);
    for (size_t i = offsets[s]; i < offsets[s + 1]; ++i) {
      const T& p = old_policy[i - offsets[s]];
      if (!is_exact_zero(p))
        state_sums[s] +=
            get_term(p, new_policy[(step * offsets.back() + i) % new_policy.size()], i);
    }
  });
  return compute_dot(mu, state_sums);
}

/// Returns E_{s ~ d, action ~ old} ratio Abar, where ratio = new / old (Schulman et al. 2015). With
/// `clip`, each term is the worse one for `player` of that and clamp(ratio, 1 -+ clip) Abar
/// (Schulman et al. 2017).
template <class T>
T compute_surrogate(PairSolution<T>& pair, Player player, const std::vector<T>& new_policy,
                    const std::optional<Real>& clip) {
  const T normaliser = pair.compute_normaliser();
  const T epsilon(clip.value_or(0));
  T sum = 0;
  for (size_t h = 0; h < pair.game().steps(); ++h) {
    const std::vector<T> Abar = compute_action_advantage(pair, player, h);
    sum += sum_over_support(pair, player, h, new_policy, [&](const T& p, const T& new_p, size_t i) {
      T term = new_p * Abar[i];
      if (!clip) return term;
      const T clipped_term = min(max(new_p, (1 - epsilon) * p), (1 + epsilon) * p) * Abar[i];
      return player == Player::max ? min(term, clipped_term) : max(term, clipped_term);
    });
  }
  return sum / normaliser;
}

/// Returns E_{s ~ d} KL(old(. | s) || new(. | s)), which may be infinite.
template <class T>
T compute_mean_kl(PairSolution<T>& pair, Player player, const std::vector<T>& new_policy) {
  const T normaliser = pair.compute_normaliser();
  std::atomic<bool> is_infinite = false;
  T sum = 0;
  for (size_t h = 0; h < pair.game().steps(); ++h) {
    sum += sum_over_support(pair, player, h, new_policy, [&](const T& p, const T& new_p, size_t) {
      if (!is_exact_zero(new_p)) return p * log(p / new_p);
      is_infinite = true;
      return T(0);
    });
  }
  return is_infinite ? make_infinity<T>(1) : sum / normaliser;
}

/// Returns the w with A w = b, where A = Phi' D (I - gamma lambda P)^-1 (I - gamma P) Phi and
/// b = Phi' D (I - gamma lambda P)^-1 r (Tsitsiklis and Van Roy 1997). Row k of `features` is
/// column k of Phi. The diagonal of D is `weights`, or the visitation if that is empty.
template <class T>
std::vector<T> compute_td_fixed_point(PairSolution<T>& pair, const Matrix<Real>& features,
                                      const Real& lambda, const Vector& weights) {
  const Real& gamma = pair.game().gamma();
  const ChainSolver<T> trace_solver = pair.make_solver(gamma * lambda, Operand::values);
  const ChainSolver<T> value_solver = pair.make_solver(gamma, Operand::values);
  const std::vector<T> d = weights.empty() ? compute_visitation(pair) : enclose_entries<T>(weights);
  const size_t m = features.row_count();
  const auto phi = tabulate(m, [&](size_t k) { return enclose_entries<T>(features.row(k)); });
  const auto project = [&](const std::vector<T>& v) {
    const std::vector<T> traces = trace_solver.solve(v);
    const std::vector<T> weighted_traces =
        compute_entries(d.size(), [&](size_t s) { return d[s] * traces[s]; });
    return parallel_tabulate(m, 1 + task_size<T> / d.size(), [&](size_t k) -> Real {
      return as_real(compute_dot(phi[k], weighted_traces));
    });
  };
  const std::vector<Vector> columns =
      tabulate(m, [&](size_t k) { return project(value_solver.apply_operator(phi[k])); });
  const Matrix<Real> A(m, m, [&](size_t i, size_t k) { return columns[k][i]; });
  return enclose_entries<T>(invert_matrix(A) * project(pair.compute_rewards(0)));
}

}  // namespace nashcert::evaluation
