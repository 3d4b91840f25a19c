// Binds the quantities that a claim computes. An empty policy is optimised over.

#include <fmt/format.h>

#include "case.hpp"
#include "nashcert/equilibrium/policy_values.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/toolbox.hpp"
#include "nashcert/zhao/setting.hpp"

namespace nashcert::python {
namespace {

/// Returns the pair (x, f). Throws InputError if a non-empty one is certainly not a policy of
/// `game`. If `allows_step_axis`, a policy may have a row for each step and state.
PerPlayer<Policy> validate_policy_pair(const Game& game, const Policy& x, const Policy& f,
                                       bool allows_step_axis = false) {
  PerPlayer<Policy> policies{x, f};
  const size_t state_count = game.states();
  for (const Player player : both_players) {
    const Policy& policy = policies[player];
    const auto make_error = [&](const std::string& reason) {
      return InputError(
          fmt::format("invalid policy of the {} player: {}", to_name(player), reason));
    };
    const bool has_step_axis = allows_step_axis && policy.size() == state_count * game.steps();
    if (!policy.empty() && policy.size() != state_count && !has_step_axis)
      throw make_error(fmt::format(
          "it has {} rows; expected {}, one for each state{}", policy.size(), state_count,
          allows_step_axis && game.steps() > 1
              ? fmt::format(", or {}, one for each step and state", state_count * game.steps())
              : ""));
    for (size_t s = 0; s < policy.size(); ++s) {
      const size_t action_count = game.action_count(player, s % state_count);
      if (policy[s].size() != action_count || !may_be_distribution(policy[s])) {
        throw make_error(fmt::format("row {} is {}; expected a distribution over {} actions", s,
                                     format_entries(policy[s]), action_count));
      }
    }
  }
  return policies;
}

Vector validate_state_vector(const Game& game, Vector v, std::string_view parameter_name) {
  if (v.size() != game.states()) {
    throw InputError(fmt::format("{} has {} entries; expected {}, one for each state",
                                 parameter_name, v.size(), game.states()));
  }
  return v;
}

Game get_step_game(const Case& claim_case, size_t step) {
  if (step >= claim_case.game().steps()) {
    throw InputError(fmt::format("the game has no step {}; expected 0 <= step < {}", step,
                                 claim_case.game().steps()));
  }
  return claim_case.game().at_step(step);
}

Vector validate_finite_values(Vector v) {
  if (const auto infinite_entry = std::ranges::find_if(v, &Real::is_infinite);
      infinite_entry != v.end()) {
    throw NotApplicable(
        fmt::format("the value is infinite ({}) at state index {}; expected finite values",
                    format_certified_digits(*infinite_entry), infinite_entry - v.begin()));
  }
  return enclose_oversized_entries(std::move(v));
}

/// Returns the value at the start of `step`: V^{x,f}, or V^x, V^f or V* if policies are empty.
Vector compute_case_value(const Case& claim_case, const Policy& x, const Policy& f,
                          const TemperatureOptions& entropy_weights, size_t step) {
  const Game& game = claim_case.game();
  const Temperatures tau = entropy_weights.to_temperatures();
  const PerPlayer<Policy> policies = validate_policy_pair(game, x, f, true);
  const int digits = claim_case.experiment().digits();
  if (game.setting().horizon && step == game.steps()) return game.terminal_values();
  get_step_game(claim_case, step);  // Throws if `step` is out of range.
  if (x.empty() && f.empty()) {
    if (!is_regularised(tau) && step == 0)
      return validate_finite_values(claim_case.experiment().optimal_value());
    return get_step_values(game, solve(game, tau, digits).data(), step);
  }
  if (game.is_discounted() || game.setting().horizon || is_regularised(tau))
    return validate_finite_values(backed_up_values(game, policies, tau)[step]);
  return validate_finite_values(solve_fixed_policies(game, policies, digits).value());
}

Policy compute_case_best_response(const Case& claim_case, const Policy& x, const Policy& f,
                                  const TemperatureOptions& entropy_weights) {
  const Player fixed_player = to_player(f.empty());
  const Player responder = get_opponent(fixed_player);
  const Policy fixed_policy = validate_policy_pair(claim_case.game(), x, f)[fixed_player];
  const Temperatures tau = entropy_weights.to_temperatures();
  if (!tau[responder].is_zero())
    return soft_best_response(
               build_regularised_mdp(claim_case.game(), responder, fixed_policy, tau),
               tau[responder])
        .policy;
  if (!tau[fixed_player].is_zero()) {
    throw InputError(fmt::format(
        "best_response: the responding {} player's entropy weight is 0 and the opponent's is {}; "
        "expected a positive weight for the responder, or 0 for both",
        to_name(responder), format_certified_digits(tau[fixed_player])));
  }
  return proved_best_response(claim_case.game(), fixed_player, fixed_policy).policy;
}

/// Returns the gradient of V(start) with respect to one player's probabilities or logits.
Table compute_case_gradient(const Case& claim_case, const Policy& x, const Policy& f, bool is_max,
                            bool in_logits, const Vector& start,
                            const TemperatureOptions& entropy_weights) {
  const Game& game = claim_case.game();
  const Player player = to_player(is_max);
  const PerPlayer<Policy> policies = validate_policy_pair(game, x, f);
  const Temperatures tau = entropy_weights.to_temperatures();
  const Mdp mdp = build_regularised_mdp(game, player, policies[get_opponent(player)], tau);
  const Policy& policy = policies[player];
  validate_state_vector(game, start, "start");
  if (!in_logits) return enclose_oversized_entries(direct_gradient(mdp, policy, start));
  return enclose_oversized_entries(policy_gradient(
      mdp, policy, visitation(mdp, policy, start),
      soft_mean_advantages(mdp, policy, tau[player], soft_value(mdp, policy, tau[player]))));
}

std::vector<Policy> compute_npg_iterates(const Case& claim_case, const Policy& x, const Policy& f,
                                         size_t step_count, const Real& eta, const Real& tau) {
  const Player fixed_player = to_player(f.empty());
  const Mdp mdp = Mdp(claim_case.game(), get_opponent(fixed_player),
                      validate_policy_pair(claim_case.game(), x, f)[fixed_player])
                      .to_minimisation();
  NaturalPolicyGradient npg(mdp, claim_case.game().sigma(), eta,
                            TemperatureOptions{.tau = tau}.to_temperatures().min);
  return tabulate(step_count + 1, [&](size_t t) {
    if (t > 0) npg.step();
    return npg.policy();
  });
}

/// Returns the rows of the matrix r + gamma P v of each state.
std::vector<Table> compute_q_rows(const Case& claim_case, const Vector& v, size_t step) {
  return map_elements(
      q_values(get_step_game(claim_case, step), validate_state_vector(claim_case.game(), v, "v")),
      [](const Matrix<Real>& Q) {
        return tabulate(Q.row_count(), [&](size_t a) {
          return enclose_oversized_entries(Vector(Q.row(a).begin(), Q.row(a).end()));
        });
      });
}

/// Returns P(. | s, a, b) at state `s`, with a row for each (a, b).
Table get_transition_rows(const Case& claim_case, size_t s, size_t step) {
  const Game game = get_step_game(claim_case, step);
  if (s >= game.states())
    throw InputError(fmt::format("the game has no state {}; expected s < {}", s, game.states()));
  return tabulate(game.row_count(s) * game.column_count(s), [&](size_t i) {
    Vector p(game.states());
    game.for_each_successor(game.state_action_index(s, 0, 0) + i,
                            [&](Index t, const Real& probability) { p[t] += probability; });
    return p;
  });
}

const Concentrability& get_case_concentrability(const Case& claim_case) {
  claim_case.game().require_discount();
  require_positive_sigma(claim_case.game());
  return claim_case.experiment().concentrability();
}

}  // namespace

void bind_case_quantities(Class<Case>& case_class) {
  case_class.def("compute_value", compute_case_value)
      .def("compute_q_values", compute_q_rows)
      .def("get_transition_rows", get_transition_rows)
      .def("compute_visitation",
           [](const Case& claim_case, const Policy& x, const Policy& f, const Vector& start) {
             const Game& game = claim_case.game();
             validate_policy_pair(game, x, f);
             return enclose_oversized_entries(visitation(
                 {game, Player::min, x}, f, validate_state_vector(game, start, "start")));
           })
      .def("compute_best_response", compute_case_best_response)
      .def("apply_bellman_operator",
           [](const Case& claim_case, const Vector& v, const Policy& x, const Policy& f,
              const TemperatureOptions& entropy_weights, size_t step) {
             const Game& game = claim_case.game();
             return enclose_oversized_entries(
                 backup(get_step_game(claim_case, step), validate_policy_pair(game, x, f),
                        validate_state_vector(game, v, "v"), entropy_weights.to_temperatures()));
           })
      .def("compute_gradient", compute_case_gradient)
      .def("run_npg", compute_npg_iterates)
      .def("get_outer_steps",
           [](const Case& claim_case) {
             claim_case.game().require_discount();
             claim_case.accessed_inputs().parameters = true;
             return map_elements(
                 trajectory_of(claim_case.experiment()).steps,
                 [](const OuterStep& step) { return std::tuple(step.x, step.f, step.value); });
           })
      .def("c", [](const Case& claim_case,
                   size_t j) { return get_case_concentrability(claim_case).c(j); })
      .def("c_prime",
           [](const Case& claim_case) { return get_case_concentrability(claim_case).c_prime(); })
      .def("s_sum", [](const Case& claim_case, size_t l, size_t k) {
        return get_case_concentrability(claim_case).S(l, k);
      });
}

}  // namespace nashcert::python
