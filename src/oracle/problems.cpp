// Generates the conformance problems that protocol.hpp declares.

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/oracle/protocol.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {
namespace {

/// Returns whether the padding of dense arrays is unusable for `task`: a duplicated action or an
/// added absorbing state would change a gradient or an entropy.
bool requires_rectangular_game(Task task) {
  return task == Task::gradient || task == Task::npg_step || task == Task::entropy_npg_step ||
         task == Task::regularised_equilibrium;
}

/// Generates a game with no symmetry that could mask a bug. Its stage games are 2x2 if `case_index`
/// is 0, and otherwise 2x3. Unless `is_rectangular` is set, the action counts of case 2 vary by
/// state, and case 3 can terminate.
GameDraft generate_asymmetric_game(Random& random, size_t case_index, bool is_rectangular) {
  constexpr Index state_count = 3;
  GameDraft draft{{.discount = ratio(9, 10)}, {}};
  for (Index s = 0; s < state_count; ++s) {
    const bool is_ragged = case_index == 2 && !is_rectangular;
    const size_t row_count = is_ragged ? 1 + s : 2;
    const size_t column_count = case_index == 0 ? 2 : 3 - (is_ragged ? s : 0);
    const auto sample_entry = [&](size_t a, size_t b) {
      // Rewards favour mixed strategies, and their sign varies by state.
      StateActionEntry entry{
          ratio(random.draw_integer(0, 40) + (a == b ? 80 : 0) + (s == 0 ? -200 : 30), 100), {}};
      const Real first_probability = ratio(random.draw_integer(1, 9), 10);
      entry.successors[static_cast<Index>(random.draw_index(state_count))] += first_probability;
      entry.successors[case_index == 3 && !is_rectangular
                           ? termination_state
                           : static_cast<Index>(random.draw_index(state_count))] +=
          1 - first_probability;
      return entry;
    };
    draft.states.push_back({"s" + std::to_string(s), {row_count, column_count, sample_entry}, {}});
  }
  return draft;
}

/// Returns whether the exponentials of `task` would overflow on large rewards.
bool requires_small_rewards(Task task) {
  return requires_rectangular_game(task) || task == Task::optimistic_mirror_descent;
}

/// Generates the game of `case_index`. If `is_first_attempt` is false, a random game replaces an
/// asymmetric or adversarial one, which may have violated `ranges`.
GameDraft generate_discounted_game(Random& random, Task task, size_t case_index,
                                   const GameRanges& ranges, bool is_first_attempt) {
  constexpr size_t shape_count = 4;
  constexpr size_t easy_case_count = 4 * shape_count;
  if (case_index < 2 * shape_count && is_first_attempt) {
    return generate_asymmetric_game(random, case_index % shape_count,
                                    requires_rectangular_game(task) || is_matrix_task(task));
  }
  if (case_index < easy_case_count || requires_small_rewards(task)) {
    const size_t size_limit = case_index < easy_case_count ? 4 : SIZE_MAX;
    return generate_game_draft(
        random, {.max_state_count = std::min(ranges.max_states.value_or(4), size_limit),
                 .max_action_count = std::min(ranges.max_actions.value_or(4), size_limit),
                 .effective_horizon = 100,
                 .beyond_paper_form = true});
  }
  static const std::vector<GameDraft> adversarial_games = make_adversarial_games();
  if (case_index - easy_case_count < adversarial_games.size() && is_first_attempt)
    return adversarial_games[case_index - easy_case_count];
  return generate_stress_game(random, ranges, case_index);
}

GameDraft generate_task_game(Random& random, Task task, size_t case_index, const GameRanges& ranges,
                             bool is_first_attempt) {
  const bool is_mirror_descent = task == Task::optimistic_mirror_descent;
  GameDraft draft = generate_discounted_game(random, task, case_index, ranges, is_first_attempt);
  ranges.apply_to_draft(random, draft);
  const Real discount = draft.setting.discount;
  draft.setting.rho.clear();
  if (task != Task::gradient && task != Task::policy_evaluation) draft.setting.sigma.clear();
  assign_objective(random, get_objective(task), draft);
  if (task == Task::finite_horizon && !ranges.discounts.empty()) draft.setting.discount = discount;
  if (!is_matrix_task(task)) return draft;
  draft.states.resize(1);
  draft.setting = {};
  draft.for_each_entry([&](StateActionEntry& entry) {
    entry = {is_mirror_descent ? ratio(random.draw_integer(0, 20), 20) : entry.reward,
             {{termination_state, 1}}};
  });
  return draft;
}

/// Generates features with independent columns: their first rows form a unit triangular matrix.
Matrix<Real> generate_state_features(Random& random, size_t state_count) {
  return {state_count, std::clamp<size_t>(state_count - 1, 1, 3), [&](size_t s, size_t k) {
            return s > k ? ratio(random.draw_integer(-4, 4), 4) : Real(s == k ? 1 : 0);
          }};
}

/// Generates the inputs of `task`. They depend only on the arguments, so a shrunk game gets inputs
/// of its own shape. The player alternates with `seed`, and one surrogate in three has no clipping.
EstimatorInputs generate_estimator_inputs(Task task, const Game& game, std::uint64_t seed) {
  Random random(seed);
  const Real lambda = ratio(random.draw_element({0L, 10L, 10L, 15L, 15L, 19L, 19L, 20L}), 20);
  if (task == Task::td_fixed_point)
    return {.features = generate_state_features(random, game.states()), .td_lambda = lambda};
  const Player player = seed % 2 == 0 ? Player::max : Player::min;
  if (task == Task::gae) {
    return {player, lambda, tabulate(game.states(), [&](size_t) {
              return ratio(random.draw_integer(-20, 20), 4);
            })};
  }
  EstimatorInputs inputs{.player = player,
                         .new_policy = generate_policy(random, game, player, true)};
  if (task == Task::surrogate && seed % 3 != 0) inputs.clip = ratio(1, 5);
  return inputs;
}

}  // namespace

const ParameterList& get_task_parameters() {
  constexpr auto positive_kind = Parameter::Kind::positive_number;
  static const ParameterList parameters{
      {.name = "rounds", .max_value = limits::steps},
      {.name = "eta", .kind = positive_kind},
      {.name = "tau", .kind = positive_kind, .shrink_targets = {1, ratio(1, 4)}},
      {.name = "max_tau", .kind = positive_kind, .shrink_targets = {1, ratio(1, 4)}}};
  return parameters;
}

bool is_valid_for_task(Task task, const Game& game) {
  if (game.objective() != get_objective(task) || game.is_time_dependent()) return false;
  if (task == Task::total_reward || task == Task::average_reward) {
    const SolutionData solution = solve(game, default_digits).data();
    return solution.shortfall.empty() &&
           std::ranges::none_of(solution.lower, &Fraction::is_infinite);
  }
  // If every state is visited, independent features have a unique TD fixed point.
  if (task == Task::td_fixed_point) return surely_less(0, min_of(game.sigma()));
  if (is_matrix_task(task)) {
    const auto is_in_unit_interval = [](double r) { return r >= 0 && r <= 1; };
    return game.states() == 1 && game.transition_count() == 0 &&
           (task == Task::matrix_game ||
            std::ranges::all_of(game.data().float_reward, is_in_unit_interval));
  }
  const size_t rectangular_entry_count =
      game.states() * game.most_actions(Player::max) * game.most_actions(Player::min);
  return !requires_rectangular_game(task) ||
         (!game.data().can_terminate &&
          game.data().state_action_count() == rectangular_entry_count);
}

Problem generate_conformance_problem(Task task, std::uint64_t seed, size_t case_index,
                                     const GameRanges& ranges) {
  Random random(
      Random::derive_seed(Random::derive_seed(seed, static_cast<size_t>(task)), case_index));
  for (size_t attempt = 0; attempt < 1000; ++attempt) {
    // Some kinds of game cannot satisfy some ranges, so the kind changes every 20 attempts.
    const size_t game_index = case_index + attempt / 20;
    const bool is_first_attempt = attempt == 0 || (case_index < 8 && !ranges.has_constraints());
    const Game game =
        build_game(generate_task_game(random, task, game_index, ranges, is_first_attempt));
    if (ranges.contains_game(game) && is_valid_for_task(task, game))
      return make_problem(task, game, random, case_index);
  }
  throw InputError(
      fmt::format("none of 1000 games generated for case {} of the task {} satisfies the ranges; "
                  "expected at least one, so widen rewards, max_states, max_actions or discounts",
                  case_index, get_name(task)));
}

Problem make_problem(Task task, const Game& game, Random& random, size_t case_index) {
  Instance instance{game, {}, {}, {}};
  if (task == Task::optimistic_mirror_descent) {
    instance.choices.set("rounds", 2 + random.draw_index(60));
  } else if (task == Task::best_response || !is_optimisation_task(task)) {
    instance.policies.max = generate_policy(random, game, Player::max, case_index < 8);
    if (task != Task::best_response)
      instance.policies.min = generate_policy(random, game, Player::min, true);
  }
  if (is_estimator_task(task))
    instance.choices.set("seed", 6 * random.draw_index(1000) + case_index % 6);
  if (task == Task::npg_step || task == Task::entropy_npg_step)
    instance.choices.set("eta", (1 - game.gamma()) * ratio(random.draw_integer(1, 4), 4));
  if (task == Task::entropy_npg_step || task == Task::regularised_equilibrium) {
    const Real tau = ratio(random.draw_integer(1, 4), 4);
    instance.choices.set("tau", tau);
    // The two entropy weights are equal in even-numbered problems.
    if (task == Task::regularised_equilibrium)
      instance.choices.set("max_tau",
                           case_index % 2 == 0 ? tau : ratio(random.draw_integer(1, 8), 4));
  }
  return {task, instance};
}

OracleRequest Problem::to_request() const {
  const Choices& choices = instance.choices;
  return {task,
          instance.policies,
          choices.find("eta").value_or(1 - instance.game.gamma()),
          choices.find("tau").value_or(0),
          to_count(choices.find("rounds").value_or(0)),
          {},
          choices.find("max_tau"),
          {},
          is_estimator_task(task)
              ? generate_estimator_inputs(task, instance.game,
                                          to_count(choices.find("seed").value_or(0)))
              : EstimatorInputs()};
}

}  // namespace nashcert
