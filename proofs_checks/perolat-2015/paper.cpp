// The error propagation bound of approximate generalised policy iteration.

#include <nashcert/proofs_checks/notation.hpp>
#include <nashcert/toolbox.hpp>

namespace nashcert {
namespace perolat_2015 {
namespace {

/// Returns (T_x)^m v, where m = 0 denotes infinity.
Vector apply_policy_operator(const Game& game, const Policy& x, size_t m, Vector v) {
  if (m == 0) return guarantee(game, Player::max, x);
  for (size_t i = 0; i < m; ++i) v = backup(game, make_one_sided_profile(Player::max, x), v);
  return v;
}

/// Rounds the inexact or oversized entries of `v` to 30 decimal places. The rounding error is
/// included in Theorem 1's evaluation error e_k.
Vector round_inexact_entries(const Vector& v) {
  return map_elements(
      v, [](const Real& x) { return x.to_compact().is_exact() ? x : rounded_to(x, 30); });
}

/// Returns (gamma^l - gamma^k) L^2 (C^{l,k,0})^(1/p), in a form that avoids 0 / 0.
Real compute_error_weight(Experiment& experiment, size_t l, size_t k, const Real& p) {
  const Game& game = experiment.game();
  Real sup_norm_weight =
      (pow(game.gamma(), l) - pow(game.gamma(), k)) * square(game.effective_horizon());
  if (p.is_infinite() || sup_norm_weight.is_zero()) return sup_norm_weight;
  return power(sup_norm_weight, 1 - 1 / p) * power(experiment.concentrability().S(l, k), 1 / p);
}

void check_theorem_1(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Vector& V_star = experiment.optimal_value();
  const size_t iteration_count = get_iteration_count(experiment, 4);
  const auto m = static_cast<size_t>(experiment.integer("m", 0, 3));
  const long norm_order = experiment.integer("p", 0, 2);
  const Real p = norm_order == 0 ? Real::infinity() : norm_order;
  const Real mixing_weight = experiment.real("slip", 0, 1);
  const Real noise_scale = experiment.real("size", 0, 1) * game.effective_horizon();
  const Policy perturbation_policy = experiment.get_policy_pair().max;
  const auto compute_norm = [&](const Vector& e) { return weighted_norm(e, p, game.sigma()); };
  Vector v = experiment.values().back().v;
  Real initial_error = compute_norm(V_star - v);
  Real evaluation_error;
  Real greedy_error;
  for (size_t k = 1; k <= iteration_count; ++k) {
    Policy x = greedy_pair(game, v).max;
    for (size_t s = 0; s < x.size(); ++s)
      x[s] = (1 - mixing_weight) * x[s] + mixing_weight * perturbation_policy[s];
    const Vector T_x_v = backup(game, make_one_sided_profile(Player::max, x), v);
    greedy_error = max(greedy_error, compute_norm(bellman_optimal(game, v) - T_x_v));
    if (k == 1) initial_error = min(initial_error, compute_norm(v - T_x_v));
    evidence.at("iteration k = " + std::to_string(k))
        .at_most(weighted_norm(V_star - guarantee(game, Player::max, x), p, game.rho()),
                 2 * compute_error_weight(experiment, 1, k, p) * evaluation_error +
                     compute_error_weight(experiment, 0, k, p) * greedy_error +
                     2 * compute_error_weight(experiment, k, k + 1, p) * initial_error,
                 game.effective_horizon());
    if (k == iteration_count) break;
    const Vector exact_update = apply_policy_operator(game, x, m, v);
    v = round_inexact_entries(
        exact_update + noise_scale * experiment.vector("e" + std::to_string(k), v.size(), -1, 1));
    evaluation_error = max(evaluation_error, compute_norm(v - exact_update));
  }
}

/// Generalised policy iteration in which rounding is the only error.
struct ModifiedPolicyIteration {
  Game game;
  size_t m;
  Vector v;

  Iterate iterate() const { return {greedy_pair(game, v), v}; }
  void step() {
    v = round_inexact_entries(apply_policy_operator(game, greedy_pair(game, v).max, m, v));
  }
};

std::function<Iterate()> start_policy_iteration(Experiment& experiment) {
  return make_iterate_generator(
      ModifiedPolicyIteration{experiment.game(), to_count(experiment.get_parameter_or("sweeps", 4)),
                              Vector(experiment.game().states())});
}

}  // namespace
}  // namespace perolat_2015

Paper perolat_2015_paper() {
  using namespace perolat_2015;
  return {.id = "perolat-2015",
          .introduction =
              "This page states a result of Perolat, Scherrer, Piot and Pietquin, \"Approximate "
              "Dynamic Programming for Two-Player Zero-Sum Markov Games\" (2015). The statement "
              "below is our restatement of the version in Appendix A of Zhao et al. (2021). Its "
              "concentrability coefficients include the factor `gamma^j` of [Definition "
              "1](../../docs/claims.md#def-1) of Zhao et al. We record no errata for this paper.",
          .parameters = {make_iterations_parameter(),
                         {.name = "sweeps",
                          .help = "The number of Bellman updates in a claim or in one iteration of "
                                  "an algorithm (default 4)",
                          .max_value = 100'000,
                          .is_variable = true}},
          .claims =
              {{.id = "theorem-1",
                .title = "Error propagation in policy iteration",
                .reference = "our restatement of Theorem 1",
                .statement = append_notation(
                    "Let iteration `k` of approximate policy iteration choose a max policy `x_k` "
                    "with the greedy error `e'_k`, so that `T v_{k-1} <= T_{x_k} v_{k-1} + e'_k`. "
                    "Let it then compute `v_k = T_{x_k}^m v_{k-1} + e_k`, which is `m` Bellman "
                    "updates with the evaluation error `e_k`. Then `||V^* - V^{x_k}||_{p,rho} <= 2 "
                    "(gamma - gamma^k) L^2 (C^{1,k,0})^{1/p} max_{j<k} n(e_j) + (1 - gamma^k) L^2 "
                    "(C^{0,k,0})^{1/p} max_{j<=k} n(e'_j) + 2 gamma^k L (C^{k,k+1,0})^{1/p} "
                    "min(n(V^* - v_0), n(v_0 - T_{x_1} v_0))`. In the reported variables `m` and "
                    "`p`, the value 0 stands for infinity.",
                    {"`||v||_{p,rho}` is the norm of order `p` weighted by the state distribution "
                     "`rho`, and `n(v)` is that norm weighted by the start distribution `sigma`.",
                     notation::stage_game, notation::shapley_operator,
                     "`(T_x v)(s)` is the payoff that `x` guarantees in that stage game.",
                     notation::guarantee,
                     "`C^{l,k,0} = (1 - gamma)^2/(gamma^l - gamma^k) sum_{i=l}^{k-1} sum_{j >= i} "
                     "gamma^j c(j)`.",
                     notation::concentrability, notation::L}),
                .needs_positive_sigma = true,
                .space = {.effective_horizon = 100},
                .check = check_theorem_1}},
          .methods = {{.name = "policy-iteration",
                       .description =
                           "Modified policy iteration from the value estimate 0. Each iteration "
                           "takes a max policy that is optimal in the stage games of the estimate, "
                           "and applies that policy's Bellman operator `sweeps` times (default 4).",
                       .start = start_policy_iteration,
                       .is_rounded = true}},
          .recast = recast_to_unit_rewards,
          .get_concentrability_depth = [](Experiment& experiment) {
            return to_count(experiment.instance().choices.find("iterations").value_or(4)) + 1;
          }};
}

}  // namespace nashcert
