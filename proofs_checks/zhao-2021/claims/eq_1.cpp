// Eq. 1: V^{x,f*} <= V* <= V^{x*,f} for all policies, at every state.

#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/proofs_checks/claim.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

void check_eq_1(Experiment& experiment, Evidence& evidence) {
  const Vector& V_star = experiment.optimal_value();
  for (const Probe& probe : experiment.probes()) {
    const Vector& lower_bound = probe.opponent.response().value;
    const Vector upper_bound = guarantee(experiment.game(), Player::min, probe.f);
    evidence.at(probe.label).at_most(lower_bound, V_star);
    evidence.at_most(V_star, upper_bound);
    evidence.aside([&] {
      evidence.at_most(lower_bound, probe.value());
      evidence.at_most(probe.value(), upper_bound);
    });
  }
}

}  // namespace

Claims eq_1_claims() {
  return {{.id = "eq-1",
           .title = "Best-response values bound the game's value",
           .reference = "Eq. 1, Section 3.1",
           .statement = append_notation("For all policies `x` and `f`, `min_{f'} V^{x,f'} <= V^* "
                                        "<= max_{x'} V^{x',f}` at every state.",
                                        {notation::pair_value}),
           .check = check_eq_1}};
}

}  // namespace nashcert
