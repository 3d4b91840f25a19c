#include "nashcert/game/features.hpp"

#include <algorithm>

#include "nashcert/game/softmax.hpp"

namespace nashcert {
namespace {

LocalFeatures<Real> remove_zero_columns(const Matrix<Real>& phi) {
  const Matrix<Real> phi_transposed = phi.transpose();
  std::vector<Index> nonzero_columns;
  for (Index i = 0; i < phi_transposed.row_count(); ++i) {
    if (!std::ranges::all_of(phi_transposed.row(i), &Real::is_zero)) nonzero_columns.push_back(i);
  }
  return {nonzero_columns, {phi.row_count(), nonzero_columns.size(), [&](size_t a, size_t i) {
                              return phi(a, nonzero_columns[i]);
                            }}};
}

LocalFeatures<Real> make_one_hot_features(size_t action_count, size_t first_coordinate) {
  return {
      tabulate(action_count, [&](size_t a) { return static_cast<Index>(first_coordinate + a); }),
      {action_count, action_count, [](size_t a, size_t i) { return a == i ? 1 : 0; }}};
}

}  // namespace

Features::Features(const Game& game, Player player) {
  for (const auto& [s, details] : game.data().details) {
    dimension_ = std::max(dimension_, details[player].features.column_count());
  }
  for (size_t s = 0; s < game.states(); ++s) {
    const Matrix<Real>& explicit_features = game.details(player, s).features;
    const size_t action_count = game.action_count(player, s);
    if (explicit_features.row_count() == 0) {
      local_features_.push_back(make_one_hot_features(action_count, dimension_));
      dimension_ += action_count;
    } else {
      local_features_.push_back(remove_zero_columns(explicit_features));
      is_tabular_ = false;
    }
    for (size_t a = 0; a < action_count; ++a)
      beta_ = max(beta_, squared_norm(local_features_[s].phi.row(a)));
  }
  // The step sizes divide by beta, and any positive constant is valid if all features are zero.
  if (beta_.is_zero()) beta_ = 1;
}

Table Features::compute_logits(const Vector& w) const {
  return parallel_tabulate(state_count(), 64, [&](size_t s) {
    return at(s).phi * map_elements(at(s).coordinates, [&](Index i) { return w[i]; });
  });
}

Policy Features::compute_policy(const Vector& theta) const {
  const Table logits = compute_logits(theta);
  return parallel_tabulate(state_count(), 32, [&](size_t s) { return softmax(logits[s]); });
}

Table Features::compute_score_products(const Policy& pi, const Vector& w) const {
  const Table logits = compute_logits(w);
  return tabulate(state_count(), [&](size_t s) {
    return logits[s] - Vector(logits[s].size(), expectation(pi[s], logits[s]));
  });
}

Vector Features::sum_weighted_scores(const Policy& pi, const Table& weight) const {
  const Table state_sums = parallel_tabulate(
      state_count(), 32, [&](size_t s) { return weight[s] * compute_scores(at(s).phi, pi[s]); });
  Vector total(dimension_);
  for (size_t s = 0; s < state_count(); ++s) {
    for (size_t i = 0; i < state_sums[s].size(); ++i)
      total[at(s).coordinates[i]] += state_sums[s][i];
  }
  return total;
}

// Centring the features at the most probable action avoids cancellation in that action's score,
// which is close to zero.
Matrix<Real> compute_scores(const Matrix<Real>& phi, RealSpan pi) {
  const size_t pivot_action = argmax(pi);
  Matrix<Real> psi(phi.row_count(), phi.column_count(),
                   [&](size_t a, size_t i) { return phi(a, i) - phi(pivot_action, i); });
  const Vector mean_features = Vector(pi.begin(), pi.end()) * psi;
  for (size_t a = 0; a < psi.row_count(); ++a) {
    for (size_t i = 0; i < psi.column_count(); ++i) psi(a, i) -= mean_features[i];
  }
  return psi;
}

}  // namespace nashcert
