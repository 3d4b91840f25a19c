// Writes the JSON game format. Every rational number is written exactly, as a string.

#include "nashcert/io/game_file.hpp"

namespace nashcert {
namespace {

void write_exact_row(JsonWriter& json, RealSpan row) {
  json.write_array(row, [&](const Real& x) { json.write_value(x.to_fraction()); });
}

void write_outcomes(JsonWriter& json, const Game& game, size_t entry_index) {
  const GameData& data = game.data();
  const size_t begin = data.transition_offsets[entry_index];
  const size_t end = data.transition_offsets[entry_index + 1];
  const Integer& total_weight = data.exact().total_weight[entry_index];
  json.write_object([&] {
    Integer termination_weight = total_weight;
    for (size_t i = begin; i < end; ++i) {
      const Integer& weight = data.exact().weight[i];
      json.write_member(game.state_name(data.next_state[i]), Fraction{weight, total_weight});
      termination_weight -= weight;
    }
    if (begin < end && !termination_weight.is_zero())
      json.write_member("$end", Fraction{termination_weight, total_weight});
  });
}

void write_state(JsonWriter& json, const Game& game, size_t s) {
  const auto write_matrix = [&](const char* key, const auto& write_entry) {
    json.write_key(key).write_array(game.row_count(s), [&](size_t a) {
      json.write_array(game.column_count(s),
                       [&](size_t b) { write_entry(game.state_action_index(s, a, b)); });
    });
  };
  json.write_member("name", game.state_name(s));
  for (const Player player : both_players) {
    const auto& [labels, features] = game.details(player, s);
    const std::string prefix = to_name(player);
    if (!labels.empty()) json.write_member(prefix + "_actions", labels);
    if (features.row_count() == 0) continue;
    json.write_key(prefix + "_features").write_array(features.row_count(), [&](size_t a) {
      write_exact_row(json, features.row(a));
    });
  }
  write_matrix("reward", [&](size_t entry_index) {
    json.write_value(game.data().exact().reward[entry_index]);
  });
  write_matrix("next", [&](size_t entry_index) { write_outcomes(json, game, entry_index); });
  if (const auto& values = game.data().terminal_values; values.contains(s))
    json.write_member("terminal", values.at(s).to_fraction());
}

void write_states(JsonWriter& json, const Game& game) {
  json.write_array(game.states(),
                   [&](size_t s) { json.write_object([&] { write_state(json, game, s); }); });
}

void write_state_vector(JsonWriter& json, const Game& game, const char* key,
                        const Vector& state_values) {
  if (!state_values.empty())
    json.write_key(key).write_state_object(
        game, [&](size_t s) { json.write_value(state_values[s].to_fraction()); });
}

void write_replay_member(JsonWriter& json, const Replay& replay) {
  const Instance& instance = replay.instance;
  if (!replay.claim.empty()) json.write_member("claim", replay.claim);
  json.write_member("as_printed", replay.as_printed);
  json.write_key("parameters").write_object([&] {
    for (const auto& [name, value] : instance.choices.to_text_pairs())
      json.write_member(name, value);
  });
  for (const Player player : both_players) {
    if (instance.policies[player].empty()) continue;
    json.write_key(std::string(to_name(player)) + "_policy")
        .write_state_object(instance.game,
                            [&](size_t s) { write_exact_row(json, instance.policies[player][s]); });
  }
  write_state_vector(json, instance.game, "value", instance.value);
  if (!instance.variables.empty()) write_variables(json.write_key("variables"), instance.variables);
}

const char* select_format_version(const Replay& replay) {
  const Game& game = replay.instance.game;
  if (!replay.instance.variables.empty()) return "nashcert-game/3";
  return game.is_discounted() && game.data().terminal_values.empty() ? "nashcert-game/1"
                                                                     : "nashcert-game/2";
}

}  // namespace

void write_variables(JsonWriter& json, const Variables& variables) {
  json.write_object([&] {
    for (const Variable& variable : variables) {
      json.write_key(variable.name);
      if (variable.kind == Variable::Kind::policy) {
        json.write_array(variable.rows, [&](const Vector& row) { write_exact_row(json, row); });
      } else if (variable.kind == Variable::Kind::vector) {
        write_exact_row(json, variable.rows[0]);
      } else {
        json.write_value(variable.rows[0][0].to_fraction());
      }
    }
  });
}

void write_json_game(JsonWriter& json, const Replay& replay) {
  const Game& game = replay.instance.game;
  const GameSetting& setting = game.setting();
  json.write_object([&] {
    json.write_member("format", select_format_version(replay));
    if (!setting.title.empty()) json.write_member("title", setting.title);
    if (!setting.source.empty()) json.write_member("source", setting.source);
    json.write_member("discount", setting.discount.to_fraction());
    if (setting.horizon) json.write_member("horizon", *setting.horizon);
    if (setting.average) json.write_member("average", true);
    write_state_vector(json, game, "rho", setting.rho);
    write_state_vector(json, game, "sigma", setting.sigma);
    write_states(json.write_key("states"), game);
    if (game.is_time_dependent()) {
      json.write_key("later_steps").write_array(game.steps() - 1, [&](size_t i) {
        write_states(json, game.at_step(i + 1));
      });
    }
    if (replay.is_counterexample())
      json.write_key("replay").write_object([&] { write_replay_member(json, replay); });
  });
}

void write_json_game(JsonWriter& json, const Game& game) { write_json_game(json, Replay{{game}}); }

std::string to_json_text(const Replay& replay) {
  return write_to_string([&](Output& out) {
    JsonWriter json(out);
    write_json_game(json, replay);
  });
}

}  // namespace nashcert
