#include "nashcert/population/gradient.hpp"

#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/population/values.hpp"

namespace nashcert {

Vector score(RealSpan f, size_t b) {
  return tabulate(f.size(), [&](size_t i) { return (i == b ? 1 : 0) - f[i]; });
}

Table direct_gradient(const Mdp& mdp, const Policy& f, const Vector& start) {
  const Vector d = visitation(mdp, f, start);
  const Table Qbar = mean_q_values(mdp, policy_value(mdp, f));
  return tabulate(d.size(), [&](size_t s) { return mdp.effective_horizon() * d[s] * Qbar[s]; });
}

// With psi(b) = e_b - f, the inner sum at coordinate b equals f(b) (weight(b) - E_f weight).
Table policy_gradient(const Mdp& mdp, const Policy& f, RealSpan d, const Table& weight) {
  const Real effective_horizon = mdp.effective_horizon();
  return parallel_tabulate(mdp.state_count(), 32, [&](size_t s) {
    const Real baseline = dot(f[s], weight[s]);
    return tabulate(f[s].size(), [&](size_t b) {
      return effective_horizon * f[s][b] * d[s] * (weight[s][b] - baseline);
    });
  });
}

Matrix<Real> fisher_block(const Real& d, RealSpan f) {
  const Matrix<Real> psi(f.size(), f.size(),
                         [&](size_t b, size_t i) { return (i == b ? 1 : 0) - f[i]; });
  const Matrix<Real> weighted_scores(f.size(), f.size(),
                                     [&](size_t i, size_t b) { return d * f[b] * psi(b, i); });
  return weighted_scores * psi;
}

Matrix<Real> fisher_block_inverse(const Real& d, RealSpan f) {
  if (d.is_zero()) return {f.size(), f.size()};
  Matrix<Real> inverse = compute_pseudo_inverse(fisher_block(1, f));
  for (Real& entry : inverse) entry /= d;
  return inverse;
}

Table natural_gradient(const Mdp& mdp, const Policy& f, RealSpan d, const Table& Abar) {
  const Real effective_horizon = mdp.effective_horizon();
  return parallel_tabulate(mdp.state_count(), 32, [&](size_t s) {
    Vector support_advantages;
    for (size_t b = 0; b < f[s].size(); ++b) {
      if (!f[s][b].is_zero()) support_advantages.push_back(Abar[s][b]);
    }
    const Real mean_advantage = mean(support_advantages);
    return tabulate(f[s].size(), [&](size_t b) {
      return d[s].is_zero() || f[s][b].is_zero()
                 ? 0
                 : effective_horizon * (Abar[s][b] - mean_advantage);
    });
  });
}

}  // namespace nashcert
