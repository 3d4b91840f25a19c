// Definition 1: the computed c(j) equals its defining supremum over policy sequences, and c(j), C'
// and C^{l,k,d} are at least 1.

#include <fmt/format.h>

#include <cmath>

#include "nashcert/zhao/setting.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// Returns the maximum of ||p P_1 ... P_j / sigma|| for j = `step_count`, over all sequences of
/// pure policy pairs. The recursion enumerates the joint actions of the states from `s` on;
/// `next_distribution` accumulates the probability mass that leaves the states before `s`.
Real maximise_ratio_by_enumeration(const Game& game, const Vector& p, size_t step_count, size_t s,
                                   const Vector& next_distribution) {
  if (step_count == 0) return largest_ratio(p, game.sigma());
  if (s == game.states())
    return maximise_ratio_by_enumeration(game, next_distribution, step_count - 1, 0, Vector(s));
  Real max_ratio;
  for (size_t i = game.state_action_index(s, 0, 0); i < game.data().state_action_offsets[s + 1];
       ++i) {
    Vector distribution = next_distribution;
    game.for_each_successor(i, [&](Index next_state, const Real& probability) {
      distribution[next_state] += p[s] * probability;
    });
    max_ratio =
        max(max_ratio, maximise_ratio_by_enumeration(game, p, step_count, s + 1, distribution));
  }
  return max_ratio;
}

void check_def_1(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Concentrability& c = experiment.concentrability();
  const std::deque<Probe>& probes = experiment.probes();
  double pure_pair_count = 1;
  for (size_t s = 0; s < game.states(); ++s) {
    pure_pair_count *= static_cast<double>(game.row_count(s) * game.column_count(s));
  }
  Vector p = game.rho();
  for (size_t j = 0; j <= 3; ++j) {
    evidence.at(fmt::format("time step j = {}", j)).at_most(largest_ratio(p, game.sigma()), c.c(j));
    if (game.states() <= 50 && std::pow(pure_pair_count, j) <= 1000) {
      evidence.equal(maximise_ratio_by_enumeration(game, game.rho(), j, 0, Vector(game.states())),
                     c.c(j));
    }
    const Probe& probe = probes[j % probes.size()];
    const SparseMatrix<Real> P_transpose = MarkovChain(probe.mdp, probe.f).P.transpose();
    p = tabulate(game.states(), [&](size_t s) { return dot_row(P_transpose, s, p); });
    evidence.aside([&] { evidence.at_most(1, c.c(j)); });
  }
  evidence.aside([&] {
    evidence.at("coefficient C'").at_most(1, c.c_prime());
    evidence.at("coefficient C^{0,K,0}").at_most(1, c.C(0, parameters_of(experiment).outer, 0));
  });
}

}  // namespace

Claims def_1_claims() {
  return {
      {.id = "def-1",
       .title = "Concentrability coefficients",
       .reference = "Definition 1, Section 3.2",
       .statement = append_notation(
           "Let `sigma` be positive at every state. The computed coefficient `c(j)` satisfies "
           "`||rho P_1 ... P_j / sigma|| <= c(j)` for the transition matrices `P_1 ... P_j` of any "
           "`j` policy pairs, with equality for some pairs. The coefficient `c(j)` is at least 1, "
           "and so are its discounted averages `C'` and `C^{l,k,d}`.",
           {"`rho` is the distribution under which the optimality gap is measured.",
            notation::sigma, notation::largest_ratio}),
       .erratum =
           "Definition 1 requires the start distribution `sigma` only to be non-negative. The "
           "coefficients divide by `sigma`, so a zero entry can make them infinite. The correction "
           "requires `sigma` to be positive, as the published version does. Appendix A also "
           "restates the coefficient `C^{l,k,d}` without the factor `gamma^j` in its inner sum.",
       .fault = Fault::fixed_in_published_version,
       .needs_positive_sigma = true,
       .check = check_def_1}};
}

}  // namespace nashcert
