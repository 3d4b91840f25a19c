#include "nashcert/oracle/reference_solution.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "nashcert/algorithms/npg.hpp"
#include "nashcert/equilibrium/backups.hpp"
#include "nashcert/equilibrium/best_response.hpp"
#include "nashcert/equilibrium/exploitability.hpp"
#include "nashcert/equilibrium/policy_values.hpp"
#include "nashcert/equilibrium/regularised.hpp"
#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/game/draft.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/support/suggestion.hpp"
#include "pair_tables.hpp"

namespace nashcert {
namespace {

constexpr std::array task_names{"matrix-game",
                                "policy-evaluation",
                                "best-response",
                                "nash-value",
                                "gradient",
                                "npg-step",
                                "entropy-npg-step",
                                "optimistic-mirror-descent",
                                "finite-horizon",
                                "total-reward",
                                "average-reward",
                                "regularised-equilibrium",
                                "gae",
                                "surrogate",
                                "kl",
                                "td-fixed-point"};

Table to_column_table(const Vector& v) {
  return map_elements(v, [](const Real& x) { return Vector{x}; });
}

Table flatten_matrices(const JointTable& table) {
  return map_elements(table, [](const Matrix<Real>& A) { return Vector(A.begin(), A.end()); });
}

/// Records in `discrepancy` the optimal values and the policy's values of one time step.
void select_exploitability_entries(Discrepancy& discrepancy, const Vector& loss,
                                   RealSpan optimal_values, RealSpan policy_values, size_t step) {
  discrepancy.is_exploitability = true;
  discrepancy.select_entries(
      loss,
      [&](size_t s) {
        return std::pair(optimal_values.subspan(s, 1), policy_values.subspan(s, 1));
      },
      step * loss.size());
}

/// Replaces each fraction of over 16 bits by an enclosure if `policy` has over 8 states, since an
/// exact solve would then be slow.
Policy enclose_long_fractions(const Policy& policy) {
  const bool is_small = policy.size() <= 8;
  return map_elements(policy, [&](const Vector& p) {
    return map_elements(
        p, [&](const Real& x) { return is_small || x.size_in_bits() <= 16 ? x : x.to_ball(); });
  });
}

/// Computes the value of `policy` against a best response, to `digits` decimal places. A game with
/// at most 2,000 nonzeros is solved with Real arithmetic, which preserves short exact fractions.
Guarantee compute_discounted_guarantee(const Game& game, Player player, const Policy& policy,
                                       int digits) {
  if (game.nonzero_count() > 2'000)
    return compute_guarantee(game, player, make_input_policy(game, player, policy), digits);
  return with_rising_precision(digits, [&] {
    const BestResponse response =
        best_response(Mdp(game, get_opponent(player), enclose_long_fractions(policy)));
    require_digits(response.value, digits);
    return Guarantee{response.value,
                     map_elements(response.policy,
                                  [](const Vector& p) { return static_cast<Index>(argmax(p)); }),
                     {}};
  });
}

}  // namespace

const char* get_name(Task task) { return task_names.at(static_cast<size_t>(task)); }

Task parse_task(std::string_view name) {
  for (size_t i = 0; i < task_names.size(); ++i) {
    if (name == task_names.at(i)) return static_cast<Task>(i);
  }
  throw InputError(fmt::format("unknown task {}; choose from {}",
                               quote_unknown_name(name, task_names), fmt::join(task_names, ", ")));
}

Objective get_objective(Task task) {
  if (task == Task::finite_horizon) return Objective::finite;
  if (task == Task::total_reward) return Objective::total;
  return task == Task::average_reward ? Objective::average : Objective::discounted;
}

bool is_optimisation_task(Task task) {
  return (task >= Task::finite_horizon && !is_estimator_task(task)) || task == Task::matrix_game ||
         task == Task::best_response || task == Task::nash_value;
}

ReferenceSolution::ReferenceSolution(const Game& game, const OracleRequest& request, int digits)
    : game_(request.task == Task::best_response
                ? fix_player_policy(game, Player::max, request.policies.max)
                : game),
      request_(request),
      digits_(digits) {}

std::vector<Quantity> get_requested_quantities(Task task, Player player) {
  using enum Quantity;
  switch (task) {
    case Task::policy_evaluation:
      return {value, q, visitation};
    case Task::best_response:
      return {value, min_policy};
    case Task::gradient:
      return {gradient, natural_gradient};
    case Task::npg_step:
    case Task::entropy_npg_step:
      return {min_policy};
    case Task::optimistic_mirror_descent:
      return {max_policy, min_policy};
    case Task::finite_horizon:
      return {value};
    case Task::total_reward:
    case Task::average_reward:
      return {value, max_policy, min_policy};
    case Task::gae:
      return {player == Player::max ? max_gae : min_gae};
    case Task::surrogate:
      return {surrogate};
    case Task::kl:
      return {kl};
    case Task::td_fixed_point:
      return {td_fixed_point};
    default:
      return {value, q, max_policy, min_policy};
  }
}

std::vector<Quantity> get_checked_quantities(Task task, Player player) {
  std::vector<Quantity> quantities = get_requested_quantities(task, player);
  if (task == Task::gradient)
    quantities.insert(quantities.end(), {Quantity::max_gradient, Quantity::max_natural_gradient});
  return quantities;
}

// Gradients, advantages and gaps are differences of values, so they inherit the rounding errors of
// the values even when they are zero. Values inherit those of the rewards, which may cancel.
Real ReferenceSolution::compute_scale(Quantity quantity) {
  const auto compute_magnitude = [&](Quantity measured_quantity) {
    Real max_magnitude;
    for (const Real& x : flatten_table(get_table(measured_quantity)))
      max_magnitude = x.is_infinite() ? max_magnitude : max(max_magnitude, abs(x));
    return max_magnitude;
  };
  if (quantity == Quantity::visitation || quantity == Quantity::kl)
    return compute_magnitude(quantity);
  if (is_policy(quantity) &&
      (!is_optimisation_task(request_.task) ||
       !request_.get_temperatures()[get_quantity_player(quantity)].is_zero())) {
    return 1;
  }
  const Real reward_scale(to_shortest_decimal(std::min(game_.data().max_abs_reward, 1e300)).value);
  const Real value_scale = max(compute_magnitude(Quantity::value), reward_scale / 10);
  return is_policy(quantity) || is_guarantee_or_gap(quantity)
             ? value_scale
             : max(value_scale, compute_magnitude(quantity));
}

const Vector& ReferenceSolution::get_optimal_value() {
  if (V_star_.empty()) {
    equilibrium_solution_ = solve(game_, request_.get_gap_temperatures(), digits_ + 2).data();
    V_star_ = equilibrium_solution_.value();
  }
  return V_star_;
}

const PairEvaluation& ReferenceSolution::get_evaluation() {
  if (!evaluation_) evaluation_ = make_pair_evaluation(game_, request_, digits_ + 2);
  return *evaluation_;
}

Table ReferenceSolution::compute_step_tables(Quantity quantity, size_t step_count) {
  if (!is_optimisation_task(request_.task))
    return compute_pair_step_tables(get_evaluation(), quantity, step_count);
  get_optimal_value();
  const SolutionData& solution = equilibrium_solution_;
  const auto add_policy_error = [&](const Real& p) {
    return p.with_error(solution.policy_error.value_or(0));
  };
  Table table;
  for (size_t h = 0; h < step_count; ++h) {
    Table rows;
    if (is_policy(quantity)) {
      rows = map_elements(solution.at_step(h).policy(game_, get_quantity_player(quantity)),
                          [&](const Vector& row) { return map_elements(row, add_policy_error); });
    } else if (quantity == Quantity::value) {
      rows = to_column_table(get_step_values(game_, solution, h));
    } else if (quantity == Quantity::q) {
      rows = flatten_matrices(compute_step_q_values(game_, solution, h));
    } else {
      rows = flatten_matrices(compute_step_advantages(game_, solution, h, request_.policies, {}));
    }
    std::ranges::move(rows, std::back_inserter(table));
  }
  return table;
}

Table ReferenceSolution::compute_table(Quantity quantity) {
  if (is_guarantee_or_gap(quantity)) return compute_guarantee_table(quantity, {});
  const Player player = get_quantity_player(quantity);
  if (is_optimisation_task(request_.task)) {
    const bool is_action_value = quantity == Quantity::q || quantity == Quantity::advantage;
    if (is_action_value && !game_.setting().average) return compute_step_tables(quantity, 1);
    if (!is_policy(quantity)) {
      throw InputError(
          fmt::format("{} is not unique at an equilibrium; expected the target \"policies\", with "
                      "the policies to evaluate",
                      get_quantity_name(quantity)));
    }
    return equilibrium_solution_.policy(game_, player);
  }
  if (request_.task == Task::optimistic_mirror_descent) {
    return tabulate(game_.states(), [&](size_t s) {
      const SelfPlayResult result = run_optimistic_self_play(
          q_matrix(game_, s, Vector(game_.states()), 0), request_.round_count,
          game_.effective_horizon(), request_.self_play_variant);
      return player == Player::max ? result.output : result.average.min;
    });
  }
  if (!is_policy(quantity))
    return compute_pair_table(get_evaluation(), request_, quantity, digits_ + 2);
  const Mdp mdp =
      build_regularised_mdp(game_, Player::min, enclose_long_fractions(request_.policies.max),
                            request_.get_temperatures());
  NaturalPolicyGradient npg(mdp, game_.sigma(), request_.eta, request_.tau,
                            enclose_long_fractions(request_.policies.min));
  npg.step();
  return npg.policy();
}

const Table& ReferenceSolution::get_table(Quantity quantity) {
  if (is_optimisation_task(request_.task) && !tables_.contains(Quantity::value))
    tables_[Quantity::value] = to_column_table(get_optimal_value());
  if (!tables_.contains(quantity)) {
    tables_[quantity] = with_rising_precision(digits_, [&] {
      Table table = compute_table(quantity);
      if (game_.is_discounted()) require_digits(table, digits_);
      return table;
    });
  }
  return tables_[quantity];
}

Discrepancy ReferenceSolution::compute_exploitability_by_solving(Player player,
                                                                 const Policy& policy) {
  const SolutionData response = solve_fixed_policies(game_, make_one_sided_profile(player, policy),
                                                     digits_ + 2, request_.get_gap_temperatures());
  Discrepancy discrepancy{get_policy_quantity(player)};
  Real max_loss;
  get_optimal_value();
  for (size_t h = 0; h < game_.steps(); ++h) {
    const Vector optimal_values = get_step_values(game_, equilibrium_solution_, h);
    const Vector policy_values = get_step_values(game_, response, h);
    const Vector loss = player == Player::max ? subtract_extended(optimal_values, policy_values)
                                              : subtract_extended(policy_values, optimal_values);
    const size_t s = argmax(loss);
    discrepancy.error = max(discrepancy.error, max_of(loss));
    if (h > 0 && !surely_less(max_loss, loss[s])) continue;
    max_loss = loss[s];
    select_exploitability_entries(discrepancy, loss, optimal_values, policy_values, h);
    const Player opponent = get_opponent(player);
    const SolutionData step_response = response.at_step(h);
    discrepancy.worst_state = h * game_.states() + s;
    if (step_response.probabilities[opponent].empty()) continue;
    discrepancy.best_deviation = argmax(
        map_elements(get_state_slice(game_, opponent, s, step_response.probabilities[opponent]),
                     to_extended_real));
  }
  return discrepancy;
}

Discrepancy ReferenceSolution::compute_exploitability(Player player, const Policy& policy) {
  if (!game_.is_discounted() || is_regularised(request_.get_gap_temperatures()))
    return compute_exploitability_by_solving(player, policy);
  const Vector& V_star = get_optimal_value();
  const Guarantee guarantee = compute_discounted_guarantee(game_, player, policy, digits_ + 1);
  const Vector loss = player == Player::max ? V_star - guarantee.value : guarantee.value - V_star;
  const size_t worst_state = argmax(loss);
  Discrepancy discrepancy{get_policy_quantity(player), max(0, max_of(loss)), worst_state,
                          guarantee.response[worst_state]};
  select_exploitability_entries(discrepancy, loss, V_star, guarantee.value, 0);
  return discrepancy;
}

Discrepancy ReferenceSolution::compute_discrepancy(Quantity quantity, const Table& actual) {
  const PrecisionScope scope(compute_comparison_bits(game_, digits_));
  if (is_optimisation_task(request_.task) && is_policy(quantity)) {
    if (request_.get_temperatures()[get_quantity_player(quantity)].is_zero())
      return compute_exploitability(get_quantity_player(quantity), actual);
    // With entropy the equilibrium policy is unique. A stationary policy is compared at every step.
    const Table expected_policy = compute_step_tables(quantity, game_.steps());
    return compute_max_difference(
        quantity,
        tabulate(expected_policy.size(), [&](size_t row) { return actual[row % actual.size()]; }),
        expected_policy);
  }
  const size_t step_count = actual.size() / game_.states();
  if (step_count > 1 && quantity <= Quantity::q)
    return compute_max_difference(quantity, actual, compute_step_tables(quantity, step_count));
  const Table& expected = get_table(quantity);
  if (is_gae(quantity) && actual.size() < expected.size())
    return compute_max_difference(quantity, actual,
                                  Table(std::from_range, std::span(expected).first(actual.size())));
  if (actual.size() != expected.size()) {
    throw InputError(fmt::format("{} has {} rows; expected {}{}", get_quantity_name(quantity),
                                 actual.size(), expected.size(),
                                 is_gradient(quantity) ? ", as in that player's policy" : ""));
  }
  return compute_max_difference(quantity, actual, expected);
}

Vector ReferenceSolution::compute_guarantee(Player player, const Answer& answer) {
  const Quantity quantity = get_policy_quantity(player);
  const Policy& policy =
      answer.has(quantity) ? answer.tables.at(quantity) : request_.policies[player];
  if (policy.empty()) return get_optimal_value();
  if (const Temperatures tau = request_.get_gap_temperatures();
      !game_.is_discounted() || is_regularised(tau)) {
    return solve_fixed_policies(game_, make_one_sided_profile(player, policy), digits_ + 2, tau)
        .value();
  }
  return compute_discounted_guarantee(game_, player, policy, digits_ + 1).value;
}

Table ReferenceSolution::compute_guarantee_table(Quantity quantity, const Answer& answer) {
  if (quantity == Quantity::min_guarantee)
    return to_column_table(compute_guarantee(Player::min, answer));
  const Vector max_guarantee = compute_guarantee(Player::max, answer);
  if (quantity == Quantity::max_guarantee) return to_column_table(max_guarantee);
  return {{quantity == Quantity::gap
               ? gap(game_, get_optimal_value(), max_guarantee)
               : duality_gap(game_, max_guarantee, compute_guarantee(Player::min, answer))}};
}

Discrepancy ReferenceSolution::compute_answer_discrepancy(const Answer& answer, Quantity quantity) {
  const PrecisionScope scope(compute_comparison_bits(game_, digits_));
  const Table& actual = answer.tables.at(quantity);
  if (is_guarantee_or_gap(quantity))
    return compute_max_difference(quantity, actual, compute_guarantee_table(quantity, answer));
  const bool is_input_policy = is_policy(quantity) && request_.task == Task::policy_evaluation;
  Discrepancy discrepancy =
      is_input_policy ? Discrepancy{quantity} : compute_discrepancy(quantity, actual);
  const Answer::MaxRepair repair = answer.get_max_repair(quantity);
  if (surely_less(discrepancy.error, repair.magnitude))
    discrepancy = {quantity, discrepancy.error, repair.state};
  discrepancy.error += repair.magnitude;
  discrepancy.worst_step = discrepancy.worst_state / game_.states();
  discrepancy.worst_state %= game_.states();
  return discrepancy;
}

std::vector<Discrepancy> ReferenceSolution::compute_discrepancies(const Answer& answer) {
  std::vector<Discrepancy> discrepancies;
  discrepancies.reserve(answer.tables.size());
  for (const auto& entry : answer.tables)
    discrepancies.push_back(compute_answer_discrepancy(answer, entry.first));
  return discrepancies;
}

long compute_comparison_bits(const Game& game, int digits) {
  return compute_initial_precision(
      digits + (game.is_discounted() ? estimate_integer_digits(game.effective_horizon()) : 2));
}

}  // namespace nashcert
