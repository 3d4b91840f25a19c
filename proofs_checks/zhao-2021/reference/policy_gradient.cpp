// The parametrised policies, their scores, the Fisher matrix and the policy gradient.

#include <fmt/format.h>

#include "nashcert/game/features.hpp"
#include "nashcert/linalg/dense_inverse.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/zhao/reference.hpp"

namespace nashcert::reference {
namespace {

FeatureMap make_zero_features(const Game& game, Player player, size_t dimension) {
  if (dimension > max_parameter_count) {
    throw LimitError(fmt::format(
        "the {} player's policy has {} parameters; the reference algorithms take at most {}",
        to_name(player), dimension, max_parameter_count));
  }
  return tabulate(game.states(),
                  [&](size_t s) { return Matrix<Real>(game.action_count(player, s), dimension); });
}

}  // namespace

FeatureMap make_one_hot_features(const Game& game, Player player) {
  const std::vector<size_t>& offsets = game.data().action_offsets[player];
  FeatureMap phi = make_zero_features(game, player, offsets.back());
  for (size_t s = 0; s < phi.size(); ++s) {
    for (size_t a = 0; a < phi[s].row_count(); ++a) phi[s](a, offsets[s] + a) = 1;
  }
  return phi;
}

FeatureMap make_game_features(const Game& game, Player player) {
  const Features features(game, player);
  FeatureMap phi = make_zero_features(game, player, features.dimension());
  for (size_t s = 0; s < phi.size(); ++s) {
    const auto& [coordinates, local_phi] = features.at(s);
    for (size_t a = 0; a < phi[s].row_count(); ++a) {
      for (size_t i = 0; i < coordinates.size(); ++i) phi[s](a, coordinates[i]) = local_phi(a, i);
    }
  }
  return phi;
}

Policy compute_policy(const FeatureMap& phi, const Vector& theta) {
  return tabulate(phi.size(), [&](size_t s) { return softmax(phi[s] * theta); });
}

Vector compute_score(const FeatureMap& phi, const Policy& pi, size_t s, size_t a) {
  return make_unit_vector(pi[s].size(), a) * phi[s] - pi[s] * phi[s];
}

Matrix<Real> compute_fisher_matrix(const FeatureMap& phi, const Policy& f, const Vector& d) {
  const size_t dimension = phi[0].column_count();
  Matrix<Real> F(dimension, dimension);
  for (size_t s = 0; s < f.size(); ++s) {
    for (size_t b = 0; b < f[s].size(); ++b) {
      check_interrupt();
      const Vector psi = compute_score(phi, f, s, b);
      for (size_t i = 0; i < dimension; ++i) {
        if (psi[i].is_zero()) continue;
        for (size_t j = 0; j < dimension; ++j) F(i, j) += d[s] * f[s][b] * psi[i] * psi[j];
      }
    }
  }
  return F;
}

// The rank of F cannot be computed from an enclosure, but its null space is known: the vectors that
// are constant at each state with d(s) > 0, and arbitrary at the other states. With N the
// orthogonal projector onto that space, F + N is invertible and F^+ = (F + N)^-1 - N.
Matrix<Real> compute_fisher_pseudo_inverse(const Matrix<Real>& F, const Policy& f,
                                           const Vector& d) {
  const size_t dimension = F.row_count();
  Matrix<Real> N(dimension, dimension);
  for (size_t s = 0, offset = 0; s < f.size(); offset += f[s++].size()) {
    for (size_t i = offset; i < offset + f[s].size(); ++i) {
      for (size_t j = offset; j < offset + f[s].size(); ++j) {
        N(i, j) = d[s].is_zero() ? Real(i == j ? 1 : 0) : ratio(1, f[s].size());
      }
    }
  }
  const Matrix<Real> inverse =
      invert_matrix({dimension, dimension, [&](size_t i, size_t j) { return F(i, j) + N(i, j); }});
  return {dimension, dimension, [&](size_t i, size_t j) { return inverse(i, j) - N(i, j); }};
}

Vector compute_value_gradient(const Mdp& mdp, const FeatureMap& phi, const Policy& f,
                              const Vector& d, const Real& tau) {
  const Real L = mdp.effective_horizon();
  const Table Qbar = mean_q_values(mdp, soft_value(mdp, f, tau));
  Vector gradient(phi[0].column_count());
  for (size_t s = 0; s < f.size(); ++s) {
    for (size_t b = 0; b < f[s].size(); ++b) {
      const Real weight = L * d[s] * f[s][b] * (Qbar[s][b] + tau * log(f[s][b]));
      gradient = gradient + weight * compute_score(phi, f, s, b);
    }
  }
  return gradient;
}

}  // namespace nashcert::reference
