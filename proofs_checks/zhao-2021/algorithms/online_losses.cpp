#include "nashcert/zhao/online_losses.hpp"

#include "nashcert/population/values.hpp"

namespace nashcert {
namespace {

/// Returns sum_a get_entry(a, b) for each b, where a and b index the rows and columns of
/// `shape_matrix`. The entries of `shape_matrix` are not read.
Vector sum_columns(const Matrix<Real>& shape_matrix, const auto& get_entry) {
  return Vector(shape_matrix.row_count(), 1) *
         Matrix<Real>(shape_matrix.row_count(), shape_matrix.column_count(), get_entry);
}

/// Returns the coefficient of each score psi(s, b) in the mean of the gradient estimator g_n, at
/// one state s. The rollout estimate Qhat is unbiased, so it is replaced by `Q`.
///
/// The corrected estimator is g_n = (Qhat(s, a, b) - Qhat(s, a', b')) psi(b), with independent
/// a' ~ x and b' ~ f. The printed estimator is g_n = Qhat(s, a, b) (psi(b) - psi(b')).
Vector compute_iteration_estimator_mean(const Matrix<Real>& nu, const Matrix<Real>& Q,
                                        const Vector& x, const Vector& f, const Errata& errata) {
  const Real baseline = errata.biased_estimator ? 0 : expectation(f, x * Q);
  Vector score_coefficients =
      sum_columns(nu, [&](size_t a, size_t b) { return nu(a, b) * (Q(a, b) - baseline); });
  return errata.biased_estimator ? score_coefficients - sum(score_coefficients) * f
                                 : score_coefficients;
}

}  // namespace

JointTable start_distribution(const Game& game, const Policy& x, const Errata& errata) {
  const Vector sigma = game.sigma();
  return tabulate(game.states(), [&](size_t s) {
    const Vector initial_x =
        errata.uniform_start ? make_uniform_distribution(game.row_count(s)) : x[s];
    return Matrix<Real>(initial_x.size(), game.column_count(s), [&](size_t a, size_t) {
      return sigma[s] * initial_x[a] / game.column_count(s);
    });
  });
}

IterationProblem::IterationProblem(const Game& game, const Policy& x, const Policy& f,
                                   const Errata& errata)
    : V(policy_value(game, x, f)),
      Q(q_values(game, V)),
      nu(joint_visitation(game, x, f, start_distribution(game, x, errata))),
      regression{f, Table(f.size()), Table(f.size()), 0} {
  Vector second_moments(f.size());
  Table estimator_mean(f.size());
  parallel_for(f.size(), 16, [&](size_t s) {
    const Vector Qbar = x[s] * Q[s];
    const auto compute_target = [&](size_t a, size_t b) {
      return (errata.uniform_start ? Q[s](a, b) : Qbar[b]) - V[s];
    };
    const auto compute_target_moments = [&](unsigned long power) {
      return sum_columns(nu[s], [&](size_t a, size_t b) {
        return nu[s](a, b) * pow(compute_target(a, b), power);
      });
    };
    regression.weight[s] = compute_target_moments(0);
    regression.moment[s] = compute_target_moments(1);
    second_moments[s] = sum(compute_target_moments(2));
    estimator_mean[s] = compute_iteration_estimator_mean(nu[s], Q[s], x[s], f[s], errata);
  });
  regression.second_moment = sum(second_moments);
  estimator_regression = regression;
  estimator_regression.moment = std::move(estimator_mean);
}

ScoreRegression greedy_regression(const JointTable& A, const Vector& sigma,
                                  const PerPlayer<Policy>& policies, Player player) {
  ScoreRegression regression{policies[player], {}, {}, 0};
  for (size_t s = 0; s < A.size(); ++s) {
    const Vector& pi = policies[player][s];
    const Vector action_payoffs =
        player == Player::max ? A[s] * policies.min[s] : policies.max[s] * A[s];
    const Vector advantage = action_payoffs - Vector(pi.size(), expectation(pi, action_payoffs));
    const Vector& weight = regression.weight.emplace_back(sigma[s] * pi);
    regression.moment.push_back(
        tabulate(pi.size(), [&](size_t i) { return weight[i] * advantage[i]; }));
    regression.second_moment += dot(regression.moment.back(), advantage);
  }
  return regression;
}

Table compute_greedy_estimator_mean(const Game& game, const Vector& previous_value,
                                    const PerPlayer<Policy>& policies, Player player) {
  const Vector sigma = game.sigma();
  return parallel_tabulate(game.states(), 16, [&](size_t s) {
    const Vector& pi = policies[player][s];
    Vector score_coefficients(pi.size());
    for (size_t a = 0; a < game.row_count(s); ++a) {
      for (size_t b = 0; b < game.column_count(s); ++b) {
        const Real probability = sigma[s] * policies.max[s][a] * policies.min[s][b];
        const size_t state_action_index = game.state_action_index(s, a, b);
        game.for_each_successor(state_action_index, [&](Index next_state, const Real& p) {
          score_coefficients[player == Player::max ? a : b] +=
              probability * p *
              (game.reward(state_action_index) + game.gamma() * previous_value[next_state]);
        });
      }
    }
    return score_coefficients - sum(score_coefficients) * pi;
  });
}

}  // namespace nashcert
