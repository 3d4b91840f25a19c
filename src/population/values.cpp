#include "nashcert/population/values.hpp"

namespace nashcert {

Vector policy_value(const Mdp& mdp, const Policy& policy, Exactness exactness) {
  const MarkovChain chain(mdp, policy);
  if (mdp.gamma.is_zero() || should_solve_exactly(chain.P, chain.r, exactness)) {
    return solve_discounted_system(chain.P, mdp.gamma, chain.r, exactness);
  }
  // The residual is computed with compute_expectations, so that an error in `policy` is multiplied
  // by differences of Q-values, not by the values themselves.
  const Vector v = approximate_discounted_solution(chain.P, mdp.gamma, chain.r);
  return enclose_fixed_point(v, compute_expectations(policy, mean_q_values(mdp, v)), mdp.gamma);
}

Vector policy_value(const Game& game, const Policy& x, const Policy& f, Exactness exactness) {
  return policy_value(Mdp(game, Player::min, x), f, exactness);
}

Matrix<Real> q_matrix(const Game& game, size_t s, RealSpan v, const Real& gamma) {
  return {game.row_count(s), game.column_count(s), [&](size_t a, size_t b) {
            const size_t entry_index = game.state_action_index(s, a, b);
            return game.reward(entry_index) + gamma * game.expected_next(entry_index, v);
          }};
}

JointTable q_values(const Game& game, RealSpan v) {
  return parallel_tabulate(game.states(), 16,
                           [&](size_t s) { return q_matrix(game, s, v, game.gamma()); });
}

JointTable advantages(const Game& game, RealSpan V) {
  JointTable A = q_values(game, V);
  parallel_for(A.size(), 16, [&](size_t s) {
    for (Real& entry : A[s]) entry -= V[s];
  });
  return A;
}

Table compute_action_payoffs(const JointTable& Q, Player player, const Policy& opponent_policy) {
  return parallel_tabulate(Q.size(), 32, [&](size_t s) {
    const Matrix<Real> A = player == Player::max ? Q[s] : Q[s].transpose();
    const Vector payoffs = tabulate(
        A.row_count(), [&](size_t i) { return expectation(opponent_policy[s], A.row(i)); });
    return player == Player::max ? payoffs : -1 * payoffs;
  });
}

Table mean_q_values(const Mdp& mdp, RealSpan v) {
  const Real gamma = are_all_exact(v) ? mdp.gamma : mdp.gamma.to_ball();
  return parallel_tabulate(mdp.state_count(), 32, [&](size_t s) {
    return tabulate(mdp.action_count(s), [&](size_t i) {
      const size_t row = mdp.action_offsets[s] + i;
      return gamma * dot_row(mdp.P, row, v) + mdp.r[row];
    });
  });
}

Table mean_advantages(const Mdp& mdp, RealSpan V) {
  Table Abar = mean_q_values(mdp, V);
  parallel_for(Abar.size(), 32, [&](size_t s) {
    for (Real& entry : Abar[s]) entry -= V[s];
  });
  return Abar;
}

Vector visitation(const Mdp& mdp, const Policy& policy, const Vector& sigma, Exactness exactness) {
  return solve_discounted_flow(MarkovChain(mdp, policy).P, mdp.gamma, (1 - mdp.gamma) * sigma,
                               exactness);
}

// Step 0 has the distribution `nu_0`. Later steps follow (x, f) from its successor distribution.
JointTable joint_visitation(const Game& game, const Policy& x, const Policy& f,
                            const JointTable& nu_0) {
  Vector successor_distribution(game.states());
  for (size_t s = 0; s < game.states(); ++s) {
    size_t entry_index = game.state_action_index(s, 0, 0);
    for (const Real& weight : nu_0[s]) {
      game.for_each_successor(entry_index++, [&](Index successor, const Real& p) {
        successor_distribution[successor] += weight * p;
      });
    }
  }
  const Vector tail_visitation =
      game.gamma() * visitation(Mdp(game, Player::min, x), f, successor_distribution);
  return parallel_tabulate(game.states(), 16, [&](size_t s) {
    return Matrix<Real>(x[s].size(), f[s].size(), [&](size_t a, size_t b) {
      return (1 - game.gamma()) * nu_0[s](a, b) + tail_visitation[s] * (x[s][a] * f[s][b]);
    });
  });
}

}  // namespace nashcert
