// Lemma 1: T_x has the fixed point V^x, and T_x and T contract by gamma in the sup norm.

#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/population/bellman.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/claim.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

/// Returns V^x as the statewise minimum of the values of all pure policies, or nullopt if there are
/// more than 64. Unlike best_response, it does not rely on T_x V^x = V^x, the equation under test.
std::optional<Vector> compute_min_pure_value(const Mdp& mdp) {
  constexpr size_t max_policy_count = 64;
  size_t policy_count = 1;
  for (size_t s = 0; s < mdp.state_count(); ++s) {
    if ((policy_count *= mdp.action_count(s)) > max_policy_count) return std::nullopt;
  }
  Vector min_value;
  for (size_t policy_index = 0; policy_index < policy_count; ++policy_index) {
    size_t remaining_digits = policy_index;
    const Vector V = policy_value(
        mdp, tabulate(mdp.state_count(), [&](size_t s) {
          const size_t n = mdp.action_count(s);
          return make_unit_vector(n, std::exchange(remaining_digits, remaining_digits / n) % n);
        }));
    min_value = tabulate(
        V.size(), [&](size_t s) { return policy_index == 0 ? V[s] : min(V[s], min_value[s]); });
  }
  return min_value;
}

void check_lemma_1(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  Vector u(game.states());
  for (const auto& [label, v] : experiment.values()) {
    const Real bound = game.gamma() * sup_norm(u - v);
    evidence.at("Shapley's operator, " + label)
        .at_most(sup_norm(bellman_optimal(game, u) - bellman_optimal(game, v)), bound);
    for (const Opponent& x : experiment.opponents()) {
      evidence.at("the Bellman operator of x, " + label + ", " + x.label)
          .at_most(sup_norm(bellman_best(x.mdp, u) - bellman_best(x.mdp, v)), bound);
    }
    u = v;
  }
  for (const Opponent& x : experiment.opponents()) {
    if (const std::optional<Vector> V_x = compute_min_pure_value(x.mdp)) {
      evidence.aside([&] { evidence.at(x.label).equal(bellman_best(x.mdp, *V_x), *V_x); });
    }
  }
}

void check_lemma_1_pointwise(Experiment& experiment, Evidence& evidence) {
  for (const Opponent& x : experiment.opponents()) {
    const Vector& V_x = x.response().value;
    for (const auto& [label, v] : experiment.values()) {
      const Vector distance = experiment.as_printed() ? map_elements(v - V_x, abs)
                                                      : Vector(v.size(), sup_norm(v - V_x));
      evidence.at(label + ", " + x.label)
          .at_most(map_elements(bellman_best(x.mdp, v) - V_x, abs), x.mdp.gamma * distance);
    }
  }
}

}  // namespace

Claims lemma_1_claims() {
  return {
      {.id = "lemma-1",
       .title = "Contraction of the Bellman operators",
       .reference = "Lemma 1, Appendix A",
       .statement = append_notation(
           "For all value functions `u` and `v`, `||T_x u - T_x v|| <= gamma ||u - v||` and `||T u "
           "- T v|| <= gamma ||u - v||`. The operator `T_x` has the fixed point `V^x`. The fixed "
           "point is checked only if the min player has at most 64 deterministic policies.",
           {notation::stage_game, notation::shapley_operator,
            "`(T_x v)(s)` is the payoff that `x` guarantees in that stage game.",
            notation::guarantee, notation::sup_norm}),
       .check = check_lemma_1},
      {.id = "lemma-1-pointwise",
       .title = "Contraction at a single state",
       .reference = "proof of Lemma 1, Appendix A",
       .statement = append_notation(
           "For every value function `v` and state `s`, `|T_x v(s) - V^x(s)| <= gamma ||v - "
           "V^x||`.",
           {"`T_x` is the Bellman operator for the fixed max policy `x` and a minimising opponent.",
            notation::guarantee, notation::sup_norm}),
       .erratum =
           "The proof of Lemma 1 bounds the error at a state `s` after one Bellman update by "
           "`gamma |v(s) - V^x(s)|`, which is `gamma` times the previous error at the same state. "
           "That step is false, because the update at `s` depends on the errors at the successors "
           "of `s`. The correction is to use the largest error over all states.",
       .fault = Fault::gap_in_proof,
       .has_printed_form = true,
       .check = check_lemma_1_pointwise}};
}

}  // namespace nashcert
