// Eq. 6 (also Eq. 72): A_s is the matrix game of the Bellman operator at s, with entries in [0, L].

#include "nashcert/population/bellman.hpp"
#include "nashcert/zhao/population.hpp"
#include "nashcert/zhao/setting.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

JointTable build_stage_matrices(Experiment& experiment, const Vector& v) {
  const Errata errata = get_active_errata(experiment, {.missing_discount = true});
  return tabulate(v.size(),
                  [&](size_t s) { return build_stage_matrix(experiment.game(), s, v, errata); });
}

void check_eq_6(Experiment& experiment, Evidence& evidence) {
  for (const auto& [label, v] : experiment.values()) {
    const JointTable A = build_stage_matrices(experiment, v);
    for (const Probe& probe : experiment.probes()) {
      evidence.at(label + ", " + probe.label)
          .equal(tabulate(A.size(), [&](size_t s) { return dot(probe.x[s], A[s] * probe.f[s]); }),
                 bellman_pair(probe.mdp, probe.f, v));
    }
  }
}

void check_eq_6_range(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Vector zero_vector(game.states());
  const Vector L(game.states(), game.effective_horizon());
  for (const Probe& probe : experiment.probes()) {
    const Vector& V = probe.value();
    const JointTable A = build_stage_matrices(experiment, V);
    evidence.at(probe.label)
        .at_most(map_elements(A, [](const auto& A_s) { return max_of(A_s.entries()); }), L);
    evidence.aside([&] {
      evidence.at_most(zero_vector,
                       map_elements(A, [](const auto& A_s) { return min_of(A_s.entries()); }));
      evidence.at_most(zero_vector, V);
      evidence.at_most(V, L);
    });
  }
}

}  // namespace

Claims eq_6_claims() {
  return {
      {.id = "eq-6",
       .title = "Payoff matrix of the stage game",
       .aliases = {"eq-72"},
       .reference = "Eq. 6, Section 4; Eq. 72, Appendix C",
       .statement =
           append_notation("For a value function `V`, the stage game at state `s` has the payoff "
                           "matrix `A_s(a,b) = r(s,a,b) + gamma sum_{s'} P(s'|s,a,b) V(s')`. All "
                           "policies satisfy `x'A_s f = (T_{x,f} V)(s)`.",
                           {"`r` is the reward, `P` is the transition probability, and `T_{x,f}` "
                            "is the Bellman operator of the policy pair `(x, f)`.",
                            notation::transpose}),
       .erratum = "Eq. 6 and Eq. 72 define the stage game's payoff as the reward plus the expected "
                  "value of the next state, without the discount factor `gamma`. With that payoff, "
                  "Algorithm 1 can converge to a suboptimal policy. The correction multiplies the "
                  "expected value by `gamma`, as Algorithm 4 and Eq. 76 do.",
       .has_printed_form = true,
       .check = check_eq_6},
      {.id = "eq-6-range",
       .title = "Range of values and stage game payoffs",
       .reference = "after Assumption 1, Section 4",
       .statement = append_notation(
           "If the rewards lie in `[0, 1]`, then every value `V^{x,f}(s)` lies in `[0, L]`. Every "
           "entry of the matrix `A_s` for that value function also lies in `[0, L]`.",
           {notation::pair_value, notation::stage_matrix, notation::L}),
       .erratum =
           "The paper says that every value is strictly less than `L = 1/(1 - gamma)`, and that "
           "every stage game payoff is at most `L`. A value equals `L` when every reward is 1. "
           "Without the factor `gamma` that Eq. 6 omits, a stage game payoff then equals `1 + L`. "
           "The correction includes `L` in the range of values, and restores `gamma`.",
       .fault = Fault::false_as_stated,
       .has_printed_form = true,
       .check = check_eq_6_range}};
}

}  // namespace nashcert
