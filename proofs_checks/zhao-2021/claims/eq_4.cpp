// Eq. 4 (also Eq. 19): for the averages xbar and fbar of any two strategy sequences,
// min_b (xbar'A)_b <= val(A) <= max_a (A fbar)_a. The bounds differ by the sum of the mean regrets.

#include "nashcert/proofs_checks/claim.hpp"
#include "nashcert/stage/matrix_game.hpp"
#include "nashcert/zhao/population.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

void check_eq_4(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const std::deque<Probe>& probes = experiment.probes();
  const Real weight = ratio(1, probes.size());
  for (const auto& [label, v] : experiment.values()) {
    Vector lower_bounds;
    Vector game_values;
    Vector upper_bounds;
    Vector regrets;
    for (size_t s = 0; s < game.states(); ++s) {
      const Matrix<Real> A = build_stage_matrix(game, s, v, {});
      PerPlayer<Vector> average{Vector(A.row_count()), Vector(A.column_count())};
      PerPlayer<Vector> regret = average;
      for (const Probe& probe : probes) {
        const Real payoff = dot(probe.x[s], A * probe.f[s]);
        average = {average.max + weight * probe.x[s], average.min + weight * probe.f[s]};
        regret.max = regret.max + A * probe.f[s] - Vector(A.row_count(), payoff);
        regret.min = regret.min + Vector(A.column_count(), payoff) - probe.x[s] * A;
      }
      lower_bounds.push_back(min_of(average.max * A));
      game_values.push_back(solve_matrix_game(A).value);
      upper_bounds.push_back(max_of(A * average.min));
      regrets.push_back(weight * (max_of(regret.max) + max_of(regret.min)));
    }
    evidence.at(label).at_most(lower_bounds, game_values);
    evidence.at_most(game_values, upper_bounds);
    evidence.aside([&] { evidence.equal(upper_bounds - lower_bounds, regrets); });
  }
}

}  // namespace

Claims eq_4_claims() {
  return {{.id = "eq-4",
           .title = "Average strategies bound a matrix game's value",
           .aliases = {"eq-19"},
           .reference = "Eq. 4, Section 3.3; Eq. 19, Appendix B",
           .statement = append_notation(
               "Let `xbar` and `fbar` be the averages of any two sequences of strategies in a "
               "matrix game with the payoff matrix `A` and the value `val(A)`. Then `min_b "
               "(xbar'A)_b <= val(A) <= max_a (A fbar)_a`. The upper bound exceeds the lower bound "
               "by the sum of the two players' average regrets.",
               {notation::transpose}),
           .check = check_eq_4}};
}

}  // namespace nashcert
