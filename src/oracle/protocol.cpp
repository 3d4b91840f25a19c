#include "nashcert/oracle/protocol.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "nashcert/game/arrays.hpp"
#include "nashcert/game/draft.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"

namespace nashcert {
namespace {

/// The shape of dense arrays with the same values as the game. A state with fewer actions repeats
/// its last action, and termination is an additional absorbing state with zero reward.
struct DenseShape {
  DenseShape(const Game& game, Task task)
      : state_count(game.states() + (game.data().can_terminate && !is_matrix_task(task) ? 1 : 0)),
        action_counts{game.most_actions(Player::max), game.most_actions(Player::min)} {}

  size_t state_count;
  PerPlayer<size_t> action_counts;
};

void write_float_array(JsonWriter& json, Vector numbers, size_t length) {
  numbers.resize(length);
  json.write_value(map_elements(numbers, to_nearest_double));
}

void write_dense_arrays(JsonWriter& json, const Game& game, const DenseShape& shape) {
  GameDraft draft = to_draft(game);
  draft.states.push_back(make_absorbing_state("", termination_state, 0));
  const auto write_entry_array = [&](const char* key, const auto& write_entry) {
    json.write_key(key).write_array(shape.state_count, [&](size_t s) {
      const Matrix<StateActionEntry>& entries = draft.states[s].entries;
      json.write_array(shape.action_counts.max, [&](size_t a) {
        json.write_array(shape.action_counts.min, [&](size_t b) {
          write_entry(entries(std::min(a, entries.row_count() - 1),
                              std::min(b, entries.column_count() - 1)));
        });
      });
    });
  };
  write_entry_array("reward", [&](const StateActionEntry& entry) {
    json.write_value(to_nearest_double(entry.reward));
  });
  write_entry_array("transition", [&](const StateActionEntry& entry) {
    Vector p(shape.state_count);
    for (const auto& [t, probability] : entry.successors)
      p[std::min<size_t>(t, shape.state_count - 1)] = probability;
    write_float_array(json, p, shape.state_count);
  });
}

void write_dense_policy(JsonWriter& json, const char* key, Player player, Policy policy,
                        const DenseShape& shape) {
  if (policy.empty()) return;
  policy.resize(shape.state_count, {1});
  json.write_key(key).write_array(
      policy, [&](const Vector& p) { write_float_array(json, p, shape.action_counts[player]); });
}

/// Converts `table` from the dense `shape` to the shape of `game`. It removes the absorbing state
/// and the repeated actions, and in a policy adds their probabilities to that of the last real
/// action. A table of any other shape is unchanged.
void fold_dense_table(const Game& game, const DenseShape& shape, Quantity quantity, Json& table) {
  if (has_single_row(quantity) || !table.is_array() || table.items.size() < game.states() ||
      table.items.size() > shape.state_count)
    return;
  table.items.resize(game.states());
  for (size_t s = 0; s < game.states(); ++s) {
    std::vector<Json>& row = table.items[s].items;
    // If only the min player has several actions, q may be a flat list over those actions.
    const bool has_max_rows = shape.action_counts.max > 1 || row.size() == 1;
    const Player player = quantity != Quantity::q ? get_quantity_player(quantity)
                          : has_max_rows          ? Player::max
                                                  : Player::min;
    if (Json& action_index = table.items[s];
        is_policy(quantity) && action_index.kind == Json::Kind::number) {
      const bool is_padding_action =
          surely_at_most(game.action_count(player, s), action_index.as_real()) &&
          surely_less(action_index.as_real(), shape.action_counts[player]);
      if (is_padding_action) action_index.text = std::to_string(game.action_count(player, s) - 1);
    }
    if (!table.items[s].is_array() || row.size() != shape.action_counts[player]) continue;
    for (; row.size() > game.action_count(player, s); row.pop_back()) {
      if (!is_policy(quantity)) continue;
      const Fraction previous_probability = row[row.size() - 2].as_literal().value;
      const Fraction last_probability = row.back().as_literal().value;
      const Integer denominator =
          lcm(previous_probability.denominator, last_probability.denominator);
      row[row.size() - 2].text = format_exact_fraction(
          {(Real(previous_probability) + Real(last_probability)).floor_scaled(denominator),
           denominator});
    }
    for (Json& q_row : row) {
      if (quantity == Quantity::q && q_row.items.size() == shape.action_counts.min)
        q_row.items.resize(game.column_count(s));
    }
  }
}

Json fold_dense_steps(const Game& game, Json steps) {
  for (Json& step : steps.items) {
    step.require_known_keys({"value", "q", "max_policy", "min_policy"});
    for (size_t i = 0; i < step.keys.size(); ++i) {
      for (const Quantity quantity : all_quantities) {
        if (step.keys[i] == get_quantity_name(quantity))
          fold_dense_table(game, {game, Task::finite_horizon}, quantity, step.items[i]);
      }
    }
  }
  return steps;
}

/// Wraps `table` in a list if the response to a matrix task omits the state axis.
void wrap_single_state(Quantity quantity, Json& table) {
  const bool is_unwrapped =
      quantity == Quantity::value
          ? !table.is_array() && !table.is_object()
          : table.is_array() && !table.items.empty() && !table.items[0].is_array();
  if (is_unwrapped) table = {Json::Kind::array, {}, {table}, {}};
}

/// Parses a response. If it is invalid JSON and has a non-finite number, as printed by Python or
/// printf, the error names that number.
Json parse_response_json(std::string_view line) {
  try {
    return Json::parse(line);
  } catch (const InputError&) {
    for (const auto token : std::views::split(line, ',')) {
      std::string_view text(token);
      text = text.substr(0, text.find_last_not_of("]} ") + 1);
      text = text.substr(text.find_last_of("[: -") + 1);
      const bool is_nan = text == "NaN" || text == "nan";
      if (is_nan || text == "Infinity" || text == "inf") {
        throw InputError(fmt::format("the response contains {}; expected only finite numbers",
                                     is_nan ? "NaN" : "an infinity"));
      }
    }
    throw;
  }
}

}  // namespace

void write_estimator_inputs(JsonWriter& json, const Problem& problem) {
  const EstimatorInputs inputs = problem.to_request().estimator;
  const DenseShape shape(problem.instance.game, problem.task);
  if (inputs.player) {
    json.write_member("player", to_name(*inputs.player));
    write_dense_policy(json, "new_policy", *inputs.player, inputs.new_policy, shape);
  }
  for (const auto& [key, number] :
       {std::pair("gae_lambda", inputs.gae_lambda), std::pair("clip", inputs.clip),
        std::pair("td_lambda", inputs.td_lambda)}) {
    if (number) json.write_member(key, to_nearest_double(*number));
  }
  if (!inputs.critic.empty())
    write_float_array(json.write_key("critic"), inputs.critic, shape.state_count);
  const Matrix<Real>& Phi = inputs.features;
  if (Phi.row_count() == 0) return;
  json.write_member("features",
                    Matrix<double>(shape.state_count, Phi.column_count(), [&](size_t s, size_t k) {
                      return s < Phi.row_count() ? to_nearest_double(Phi(s, k)) : 0.0;
                    }));
}

void write_request(JsonWriter& json, const Problem& problem) {
  const Game& game = problem.instance.game;
  const OracleRequest request = problem.to_request();
  const DenseShape shape(game, problem.task);
  json.write_member("task", get_name(problem.task));
  write_json_game(json.write_key("game"), game);
  json.write_member("discount", to_nearest_double(game.gamma()));
  write_dense_arrays(json, game, shape);
  if (game.setting().horizon) {
    json.write_member("horizon", game.steps());
    write_float_array(json.write_key("terminal"), game.terminal_values(), shape.state_count);
  }
  if (is_matrix_task(problem.task)) {
    json.write_member(
        "matrix",
        Matrix<double>(shape.action_counts.max, shape.action_counts.min, [&](size_t a, size_t b) {
          return to_nearest_double(game.reward(game.state_action_index(0, a, b)));
        }));
  }
  for (const Player player : both_players)
    write_dense_policy(json, get_quantity_name(get_policy_quantity(player)), player,
                       request.policies[player], shape);
  if (!request.policies.min.empty())
    write_float_array(json.write_key("sigma"), game.sigma(), shape.state_count);
  if (problem.task == Task::npg_step || problem.task == Task::entropy_npg_step) {
    json.write_member("eta", to_nearest_double(request.eta));
    json.write_member("tau", to_nearest_double(request.tau));
  }
  if (request.max_tau) {
    json.write_member("tau", to_nearest_double(request.tau));
    json.write_member("max_tau", to_nearest_double(*request.max_tau));
  }
  if (request.round_count > 0) json.write_member("rounds", request.round_count);
  write_estimator_inputs(json, problem);
}

std::optional<Answer> parse_response(const Problem& problem, std::string_view line,
                                     std::set<std::string>* unchecked_keys) {
  const Game& game = problem.instance.game;
  const Json response = parse_response_json(line);
  if (const Json* unsupported = response.find("unsupported");
      unsupported != nullptr && unsupported->text == "true")
    return std::nullopt;
  if (const Json* error = response.find("error"))
    throw InputError("the response reports an error instead of an answer: " + error->text);
  Answer answer{.estimator = problem.to_request().estimator};
  const std::vector<Quantity> checked_quantities =
      get_checked_quantities(problem.task, answer.estimator.player.value_or(Player::min));
  const auto checked_keys = map_elements(checked_quantities, get_quantity_name);
  for (const Quantity quantity : checked_quantities) {
    const Json* member = response.find(get_quantity_name(quantity));
    if (member == nullptr) continue;
    Json table = *member;
    if (is_matrix_task(problem.task)) wrap_single_state(quantity, table);
    fold_dense_table(game, {game, problem.task}, quantity, table);
    read_quantity(game, table, quantity, answer);
  }
  const Json* steps = problem.task == Task::finite_horizon ? response.find("steps") : nullptr;
  if (steps != nullptr) read_steps(game, fold_dense_steps(game, *steps), answer);
  for (const std::string& key : response.keys) {
    if (steps != nullptr && key == "steps") continue;
    if (unchecked_keys != nullptr && key != "unsupported" &&
        !std::ranges::contains(checked_keys, key))
      unchecked_keys->insert(key);
  }
  if (answer.tables.empty())
    throw InputError(
        fmt::format("the response has none of the keys {}; expected at least one, got the keys {}",
                    fmt::join(checked_keys, ", "),
                    quote_text(fmt::format("{}", fmt::join(response.keys, ", ")))));
  return answer;
}

}  // namespace nashcert
