// Assumption 2: ln pi_theta is D^2-smooth for log-linear policies with ||phi|| <= D, since its
// Hessian is minus the covariance of phi. Scores have norm at most B.

#include "nashcert/game/features.hpp"
#include "nashcert/number/dual.hpp"
#include "nashcert/proofs_checks/claim.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// Returns -u'H u for the Hessian H of ln pi in theta. It equals the derivative of E_pi (u . phi)
/// along u, and is computed by forward-mode differentiation. `u_phi[a]` is u . phi(a).
Real compute_curvature(const Vector& pi, const Vector& u_phi) {
  Dual weight_sum;
  Dual weighted_sum;
  for (size_t a = 0; a < pi.size(); ++a) {
    const Dual weight = Dual{pi[a], 0} * exp(Dual{0, u_phi[a]});
    weight_sum = weight_sum + weight;
    weighted_sum = weighted_sum + weight * Dual{u_phi[a], 0};
  }
  return (weighted_sum / weight_sum).derivative;
}

void check_assumption_2(Experiment& experiment, Evidence& evidence) {
  Random random = experiment.make_random_generator();
  for (const Player player : both_players) {
    const Features features(experiment.game(), player);
    for (const Probe& probe : experiment.probes()) {
      const Policy& pi = player == Player::max ? probe.x : probe.f;
      Vector curvatures;
      Vector variances;
      Vector bounds;
      Vector max_squared_score_norms;
      for (size_t s = 0; s < pi.size(); ++s) {
        const Matrix<Real>& phi = features.at(s).phi;
        const Matrix<Real> psi = compute_scores(phi, pi[s]);
        const Vector u = generate_vector(random, phi.column_count(), 1);
        curvatures.push_back(compute_curvature(pi[s], phi * u));
        variances.push_back(dot(pi[s], map_elements(psi * u, square)));
        bounds.push_back(features.smoothness() * squared_norm(u));
        max_squared_score_norms.push_back(
            max_of(tabulate(psi.row_count(), [&](size_t a) { return squared_norm(psi.row(a)); })));
      }
      evidence.at(probe.label).at_most(curvatures, bounds);
      evidence.aside([&] {
        evidence.equal(curvatures, variances);
        evidence.at_most(max_squared_score_norms,
                         Vector(pi.size(), features.squared_score_bound()));
      });
    }
  }
}

}  // namespace

Claims assumption_2_claims() {
  return {{.id = "assumption-2",
           .title = "Smoothness of log-linear policies",
           .algorithm = "online",
           .reference = "Assumption 2, Section 5",
           .statement = append_notation(
               "Let a log-linear policy `pi` have feature vectors `phi` with `||phi|| <= D`. Then "
               "`ln pi` is `D^2`-smooth in the parameters: its Hessian `H` satisfies `-u'H u = "
               "Var_pi(u'phi) <= D^2 ||u||^2` for every vector `u`. Every score has `||psi|| <= "
               "B`, where `B = 2 D` in general and `B^2 = 2` for one-hot features. All norms are "
               "Euclidean.",
               {"`Var_pi` is the variance over the actions at a state.", notation::score,
                notation::transpose}),
           .space = {.has_features = true},
           .check = check_assumption_2}};
}

}  // namespace nashcert
