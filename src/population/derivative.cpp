#include "nashcert/population/derivative.hpp"

#include <algorithm>

#include "nashcert/number/dual.hpp"
#include "nashcert/population/entropy.hpp"

namespace nashcert {
namespace {

/// Returns the softmax of ln f + epsilon u, in dual numbers.
std::vector<Dual> compute_perturbed_softmax(RealSpan f, RealSpan u) {
  const auto weights =
      tabulate(f.size(), [&](size_t b) { return Dual{f[b], 0} * exp(Dual{0, u[b]}); });
  Dual total_weight;
  for (const Dual& weight : weights) total_weight = total_weight + weight;
  return map_elements(weights, [&](const Dual& weight) { return weight / total_weight; });
}

}  // namespace

// V + epsilon V' = T(V + epsilon V') splits into V = T V and V' = D + gamma P V', where D is the
// derivative of T V in the policy, with V fixed.
Vector compute_directional_derivatives(const Mdp& mdp, const Policy& policy, const Real& tau,
                                       const Vector& sigma, const std::vector<Table>& directions,
                                       Exactness exactness) {
  const Vector q_values =
      apply_discounted_operator(mdp.P, mdp.gamma, mdp.r, soft_value(mdp, policy, tau, exactness));
  const auto differentiate_backup = [&](size_t s, const Vector& u) -> Real {
    if (std::ranges::all_of(u, &Real::is_zero)) return 0;
    Dual backed_up_value;
    size_t row = mdp.action_offsets[s];
    for (const Dual& f : compute_perturbed_softmax(policy[s], u)) {
      backed_up_value = backed_up_value + f * (Dual{q_values[row++], 0} + Dual{tau, 0} * log(f));
    }
    return backed_up_value.derivative;
  };
  const std::vector<Vector> backup_derivatives = map_elements(directions, [&](const Table& u) {
    return parallel_tabulate(mdp.state_count(), 64,
                             [&](size_t s) { return differentiate_backup(s, u[s]); });
  });
  return map_elements(
      solve_discounted_system(MarkovChain(mdp, policy).P, mdp.gamma, backup_derivatives, exactness),
      [&](const Vector& derivative) { return dot(sigma, derivative); });
}

}  // namespace nashcert
