// Shapley's operator T, and the policy iteration methods that are based on it.
// This file includes only public headers, as a paper outside this repository would.

#include <nashcert/proofs_checks/notation.hpp>
#include <nashcert/toolbox.hpp>

namespace nashcert {
namespace shapley_1953 {
namespace {

/// Returns T v. The bit length of exact iterates is unbounded, so oversized entries are converted
/// to balls.
Vector apply_shapley_operator(const Game& game, const Vector& v) {
  return map_elements(bellman_optimal(game, v), [](const Real& x) { return x.to_compact(); });
}

/// Returns the Bellman residual psi(v) = ||T v - v||.
Real compute_residual_norm(const Game& game, const Vector& v) {
  return sup_norm(bellman_optimal(game, v) - v);
}

/// Returns V^{x,f} for the greedy pair (x, f) of `v`: the step of Pollatschek and Avi-Itzhak.
Vector take_newton_step(const Game& game, const Vector& v) {
  const PerPlayer<Policy> greedy_policies = greedy_pair(game, v);
  return policy_value(game, greedy_policies.max, greedy_policies.min);
}

Vector take_hoffman_karp_step(const Game& game, const Vector& v) {
  return guarantee(game, Player::max, greedy_pair(game, v).max);
}

void check_contraction(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Vector& V_star = experiment.optimal_value();
  for (const auto& [label, initial_v] : experiment.values()) {
    Vector v = initial_v;
    for (size_t k = 1; k <= experiment.get_count_parameter("sweeps"); ++k) {
      v = apply_shapley_operator(game, v);
      evidence.at(label + ", iteration k = " + std::to_string(k))
          .at_most(sup_norm(v - V_star), pow(game.gamma(), k) * sup_norm(initial_v - V_star));
    }
  }
}

void check_stopping_rule(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  for (const auto& [label, v] : experiment.values()) {
    const Vector Tv = bellman_optimal(game, v);
    evidence.at(label).at_most(sup_norm(Tv - experiment.optimal_value()),
                               game.gamma() * game.effective_horizon() * sup_norm(Tv - v));
  }
}

void check_greedy_policy(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Vector& V_star = experiment.optimal_value();
  for (const auto& [label, v] : experiment.values()) {
    evidence.at(label).at_most(
        max_of(V_star - guarantee(game, Player::max, greedy_pair(game, v).max)),
        2 * game.gamma() * game.effective_horizon() * sup_norm(v - V_star));
  }
}

void check_hoffman_karp_rate(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Vector& V_star = experiment.optimal_value();
  evidence.not_applicable(
      "the claim requires the exact value of a max policy against a best response, but only "
      "enclosures of such values were computed");
  for (const Opponent& x : experiment.opponents()) {
    const Vector& v = x.response().value;
    if (!are_all_exact(v)) continue;
    const Vector Tv = bellman_optimal(game, v);
    const Vector next_v = take_hoffman_karp_step(game, v);
    evidence.at(x.label).at_most(sup_norm(V_star - next_v), game.gamma() * sup_norm(V_star - v));
    evidence.aside([&] {
      evidence.at_most(v, Tv);
      evidence.at_most(Tv, next_v);
      evidence.at_most(next_v, V_star);
    });
  }
}

void check_newton_step(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  for (const auto& [label, v] : experiment.values()) {
    evidence.at(label).at_most(sup_norm(take_newton_step(game, v) - v),
                               game.effective_horizon() * compute_residual_norm(game, v));
  }
}

// If the enclosures cannot decide which branch RCPI takes, both branches are checked.
void check_rcpi_step(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const size_t m = experiment.get_count_parameter("sweeps");
  for (const auto& [label, v] : experiment.values()) {
    const Real initial_residual = compute_residual_norm(game, v);
    const Real target_residual = game.gamma() * initial_residual;
    Vector u = take_newton_step(game, v);
    const Truth accepts_u =
        is_at_most(pow(game.gamma(), m - 1) * compute_residual_norm(game, u), initial_residual);
    if (!surely(accepts_u))
      evidence.at(label + ", Newton step rejected")
          .at_most(compute_residual_norm(game, bellman_optimal(game, v)), target_residual);
    if (surely_not(accepts_u)) continue;
    for (size_t j = 0; j < m && !surely_at_most(compute_residual_norm(game, u), target_residual);
         ++j)
      u = apply_shapley_operator(game, u);
    evidence.at(label + ", Newton step accepted")
        .at_most(compute_residual_norm(game, u), target_residual);
  }
}

Vector round_entries_to_30_places(const Vector& v) {
  return map_elements(v, [](const Real& x) { return rounded_to(x, 30); });
}

/// Backtracks along the Newton direction until ||T v - v||_2^2 decreases. Returns `v` if none of 40
/// halvings decreases it.
Vector take_filar_tolwinski_step(const Game& game, const Vector& v) {
  const auto compute_squared_residual = [&](const Vector& u) {
    return squared_norm(bellman_optimal(game, u) - u);
  };
  const Vector direction = round_entries_to_30_places(take_newton_step(game, v)) - v;
  const Real initial_squared_residual = compute_squared_residual(v);
  for (unsigned long halving_count = 0; halving_count < 40 && !sup_norm(direction).is_zero();
       ++halving_count) {
    if (Vector u = v + pow(ratio(1, 2), halving_count) * direction;
        surely_less(compute_squared_residual(u), initial_squared_residual))
      return u;
  }
  return v;
}

Vector take_rcpi_step(const Game& game, const Vector& v, size_t m) {
  const Real initial_residual = compute_residual_norm(game, v);
  Vector u = round_entries_to_30_places(take_newton_step(game, v));
  if (surely_less(initial_residual, pow(game.gamma(), m - 1) * compute_residual_norm(game, u)))
    return apply_shapley_operator(game, v);
  for (size_t j = 0;
       j < m && surely_less(game.gamma() * initial_residual, compute_residual_norm(game, u)); ++j)
    u = round_entries_to_30_places(apply_shapley_operator(game, u));
  return u;
}

/// Returns a method that iterates `take_step` from v = 0 and reports the greedy policies. The
/// values are rounded to 30 decimal places, so that the greedy policies are exact.
Method make_iterative_method(const char* name, const char* description,
                             const std::function<Vector(Experiment&, const Vector&)>& take_step) {
  const auto start_iteration = [=](Experiment& experiment) {
    return [take_step, &experiment, v = Vector()]() mutable {
      v = v.empty() ? Vector(experiment.game().states())
                    : round_entries_to_30_places(take_step(experiment, v));
      return Iterate{greedy_pair(experiment.game(), v), v};
    };
  };
  return {.name = name, .description = description, .start = start_iteration, .is_rounded = true};
}

std::vector<Method> make_methods() {
  const auto adapt_step = [](Vector (*take_step)(const Game&, const Vector&)) {
    return [=](Experiment& experiment, const Vector& v) { return take_step(experiment.game(), v); };
  };
  return {
      make_iterative_method("value-iteration",
                            "Value iteration from the estimate 0. Each iteration replaces the "
                            "estimate at a state by the value of that state's stage game.",
                            adapt_step(apply_shapley_operator)),
      make_iterative_method("hoffman-karp",
                            "Hoffman and Karp's policy iteration. Each iteration takes a max "
                            "policy that is optimal in the stage games of the value estimate, and "
                            "replaces the estimate by that policy's value against a best response.",
                            adapt_step(take_hoffman_karp_step)),
      make_iterative_method("pollatschek-avi-itzhak",
                            "Newton's method. Each iteration takes a policy pair that is optimal "
                            "in the stage games of the value estimate, and replaces the estimate "
                            "by that pair's value. The method can cycle.",
                            adapt_step(take_newton_step)),
      make_iterative_method(
          "filar-tolwinski",
          "Newton's method with backtracking. Each iteration halves the Pollatschek-Avi-Itzhak "
          "step until the Euclidean norm of the Bellman residual decreases. The method can stall.",
          adapt_step(take_filar_tolwinski_step)),
      make_iterative_method("rcpi",
                            "Newton's method with value iteration as a safeguard. Each iteration "
                            "takes the step that the claim rcpi defines.",
                            [](Experiment& experiment, const Vector& v) {
                              return take_rcpi_step(experiment.game(), v,
                                                    to_count(experiment.get_parameter_or(
                                                        "sweeps", experiment.parameter("sweeps"))));
                            })};
}

Claims make_claims() {
  const SearchSpace unrestricted_space{.beyond_paper_form = true};
  const std::string greedy_hypothesis =
      "Let the policies `x` and `f` be optimal in the stage games of a value function `v`. ";
  return {
      {.id = "contraction",
       .title = "Contraction of Shapley's operator",
       .reference = "our restatement of Shapley (1953)",
       .statement = append_notation(
           "For every value function `v`, `k` steps of value iteration give `||T^k v - V^*|| "
           "<= gamma^k ||v - V^*||`.",
           {notation::stage_game, notation::shapley_operator, notation::sup_norm}),
       .space = unrestricted_space,
       .check = check_contraction},
      {.id = "stopping-rule",
       .title = "Stopping rule for value iteration",
       .reference = "our restatement of a consequence of Shapley (1953)",
       .statement = append_notation(
           "For every value function `v`, the Bellman residual bounds the "
           "error: `||T v - V^*|| <= gamma L ||T v - v||`.",
           {notation::stage_game, notation::shapley_operator, notation::sup_norm, notation::L}),
       .space = unrestricted_space,
       .check = check_stopping_rule},
      {.id = "greedy-policy",
       .title = "Suboptimality of a greedy policy",
       .reference = "our restatement of a consequence of Shapley (1953)",
       .statement = append_notation(
           greedy_hypothesis + "Then `V^* - V^x <= 2 gamma L ||v - V^*||` at every state.",
           {notation::stage_game, notation::guarantee, notation::sup_norm, notation::L}),
       .space = unrestricted_space,
       .check = check_greedy_policy},
      {.id = "hoffman-karp",
       .title = "Convergence rate of the Hoffman-Karp method",
       .reference = "our restatement of Hoffman and Karp's method",
       .statement = append_notation(
           greedy_hypothesis + "If `v` is the value of some max policy against a best "
                               "response, then `v <= T v <= V^x <= V^*` at every state, and "
                               "therefore `||V^* - V^x|| <= gamma ||V^* - v||`.",
           {notation::stage_game, notation::shapley_operator, notation::guarantee,
            notation::sup_norm}),
       .space = unrestricted_space,
       .check = check_hoffman_karp_rate},
      {.id = "pollatschek-avi-itzhak",
       .title = "Length of a Pollatschek-Avi-Itzhak step",
       .reference = "our restatement of Pollatschek and Avi-Itzhak's step",
       .statement = append_notation(
           greedy_hypothesis +
               "The Newton step of Pollatschek and Avi-Itzhak replaces `v` by `V^{x,f}`, and "
               "its length is `||V^{x,f} - v|| <= L ||T v - v||`. This bounds a single step, "
               "and repeated steps can cycle.",
           {notation::stage_game, notation::shapley_operator, notation::pair_value,
            notation::sup_norm, notation::L}),
       .space = unrestricted_space,
       .check = check_newton_step},
      {.id = "rcpi",
       .title = "Residual decrease of a safeguarded Newton step",
       .reference = "our restatement of Badger, Huang and Petrik (2026), Algorithm 2 and Lemma 5.3",
       .statement = append_notation(
           greedy_hypothesis +
               "Let `u = V^{x,f}` be the Newton step, and let `psi(v) = ||T v - v||` be the "
               "Bellman residual. If `gamma^{m-1} psi(u) > psi(v)`, reject `u` and take `w = "
               "T v`. Otherwise, obtain `w` by applying `T` to `u` until the residual is at "
               "most `gamma psi(v)`, but at most `m` times. In both cases, `psi(w) <= gamma "
               "psi(v)`. The number `m` is the parameter sweeps.",
           {notation::stage_game, notation::shapley_operator, notation::pair_value,
            notation::sup_norm}),
       .space = unrestricted_space,
       .check = check_rcpi_step}};
}

}  // namespace
}  // namespace shapley_1953

Paper shapley_1953_paper() {
  using namespace shapley_1953;
  return {
      .id = "shapley-1953",
      .introduction =
          "This page states results of Shapley, \"Stochastic Games\" (1953), and of the policy "
          "iteration methods that followed it. The statements below are our restatements. We have "
          "not compared them with the papers, and we record no errata. The claims apply to games "
          "with any rewards, including games that can terminate. In every claim, `x` is the max "
          "player's policy, `f` is the min player's policy, `gamma` is the discount, and `V^*` is "
          "the value of the game. [Notation](../../docs/notation.md) maps the symbols to names in "
          "the output and in C++.",
      .parameters =
          {{.name = "sweeps",
            .help = "The number of Bellman updates in a claim or in one iteration of an algorithm",
            .max_value = 100'000,
            .usual = 4,
            .max_search_value = 6}},
      .claims = make_claims(),
      .methods = make_methods()};
}

}  // namespace nashcert
