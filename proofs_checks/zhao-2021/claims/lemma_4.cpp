// Lemma 4: the distribution mismatch of a best response is bounded by concentrability.

#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/claim.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

void check_lemma_4(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Vector sigma = game.sigma();
  const Real bound = game.effective_horizon() * experiment.concentrability_from_sigma().c_prime();
  for (const Opponent& x : experiment.opponents()) {
    evidence.at(x.label).at_most(
        largest_ratio(visitation(x.mdp, x.response().policy, sigma), sigma), bound,
        1 / min_of(sigma));
  }
}

}  // namespace

Claims lemma_4_claims() {
  return {{.id = "lemma-4",
           .title = "Distribution mismatch of a best response",
           .reference = "Lemma 4, Appendix A",
           .statement =
               append_notation("For every max policy `x`, `||d^*/sigma|| <= L C'_{sigma,sigma}`.",
                               {notation::optimal_visitation, notation::sigma,
                                notation::largest_ratio, notation::c_prime, notation::L}),
           .erratum = "The second line of the proof prints the factor `gamma^m` twice, and should "
                      "have it once. The lemma's statement needs no correction.",
           .needs_positive_sigma = true,
           .check = check_lemma_4}};
}

}  // namespace nashcert
