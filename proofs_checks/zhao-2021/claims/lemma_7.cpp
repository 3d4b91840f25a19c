// Lemma 7: natural policy gradient converges at the rate 1 / T at every state, and its value is
// non-increasing in t.

#include <fmt/format.h>

#include "nashcert/zhao/setting.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

void check_lemma_7(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Real eta = step_size(game, parameters_of(experiment));
  const Trajectory& trajectory =
      trajectory_of(experiment, Algorithm::population, Arithmetic::rounded);
  for (size_t T = 1; T < trajectory.inner_values[0].size(); ++T) {
    for (size_t i = 0; i < trajectory.steps.size(); ++i) {
      evidence.at(fmt::format("outer iteration k = {}, NPG step t = {}", i + 1, T))
          .obeys(lemma_7({game, eta, T},
                         {trajectory.inner_values[i][T], trajectory.errors[i].guarantee}));
    }
  }
  // With V = V^{x,f} and f' the next iterate, T_{x,f'} V <= V implies V^{x,f'} <= V by
  // monotonicity. The check compares T_{x,f'} V - V with 0, which is decidable when all advantages
  // are zero.
  for (const Probe& probe : experiment.probes()) {
    NaturalPolicyGradient npg(probe.mdp, game.sigma(), eta, 0, probe.f);
    npg.step();
    evidence.aside([&] {
      evidence.at("one NPG step from " + probe.label)
          .at_most(compute_expectations(npg.policy(), probe.advantage()), Vector(game.states()));
    });
  }
}

}  // namespace

Claims lemma_7_claims() {
  return {{.id = "lemma-7",
           .title = "Convergence of NPG at the rate 1/T",
           .reference = "Lemma 7, Appendix B",
           .statement = append_notation(lemma_7.statement(),
                                        {notation::guarantee, notation::nB, notation::L}),
           .erratum = "The proof of Theorem 1, which applies this lemma, says that the iteration "
                      "error `epsilon_k(s)` is strictly positive. That error is 0 when the min "
                      "policy is a best response, so the inequality should be `epsilon_k(s) >= 0`. "
                      "The lemma's statement needs no correction.",
           .needs_positive_sigma = true,
           .space = {.count_limits = {{"outer", 2}, {"steps", 64}}},
           .check = check_lemma_7}};
}

}  // namespace nashcert
