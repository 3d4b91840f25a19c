// Reads the JSON game format in two passes: the first finds each state's name and source text, and
// the second parses the states in parallel.

#include <fmt/ranges.h>

#include "io/discount.hpp"
#include "io/normal_form_game.hpp"
#include "io/row_player.hpp"
#include "nashcert/io/answer.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"
#include "state_reader.hpp"

namespace nashcert {
namespace {

struct StateTexts {
  std::vector<std::string> names;
  std::vector<std::string_view> state_texts;
};

struct DocumentOutline {
  StateTexts states;
  std::vector<StateTexts> later_steps;
  /// The top-level members other than `states` and `later_steps`.
  Json other_members{.kind = Json::Kind::object};
};

StateTexts scan_states(ondemand::value list) {
  StateTexts states;
  if (list.type() != ondemand::json_type::array)
    throw_unexpected_value("states to be a list", read_json_tree(list));
  for (auto item : list.get_array()) {
    const size_t s = states.names.size();
    if (item.type() != ondemand::json_type::object) {
      throw_unexpected_value(fmt::format("the state at index {} to be an object", s),
                             read_json_tree(item.value()));
    }
    ondemand::object state = item.get_object();
    auto name_field = state.find_field("name");
    std::string_view name;
    const simdjson::error_code code = name_field.get(name);
    if (code == simdjson::NO_SUCH_FIELD) {
      throw InputError(fmt::format(
          "the state at index {} has no key \"name\"; expected a name for each state", s));
    }
    if (code == simdjson::INCORRECT_TYPE) {
      throw_unexpected_value(fmt::format("the name of the state at index {} to be a string", s),
                             read_json_tree(name_field.value()));
    }
    if (code != simdjson::SUCCESS) throw simdjson::simdjson_error(code);
    states.names.emplace_back(name);
    state.reset().value();
    states.state_texts.push_back(state.raw_json());
  }
  return states;
}

std::string format_step_location(size_t step) { return fmt::format("later_steps, step {}", step); }

std::vector<StateTexts> scan_steps(ondemand::value list) {
  if (list.type() != ondemand::json_type::array)
    throw_unexpected_value("later_steps to be a list", read_json_tree(list));
  std::vector<StateTexts> steps;
  for (auto states : list.get_array()) {
    steps.push_back(with_error_context([&] { return format_step_location(steps.size() + 1); },
                                       [&] { return scan_states(states.value()); }));
  }
  return steps;
}

DocumentOutline scan_document(std::string& text) {
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  ondemand::parser parser;
  ondemand::document document = parser.iterate(text.data(), text.size(), text.capacity());
  DocumentOutline outline;
  Json& members = outline.other_members;
  std::vector<std::string_view> seen_keys;
  for (auto field : document.get_object()) {
    const std::string_view key = field.unescaped_key();
    record_unique_key(seen_keys, key);
    if (key == "states") {
      outline.states = scan_states(field.value().value());
    } else if (key == "later_steps") {
      outline.later_steps = scan_steps(field.value().value());
    } else {
      members.keys.emplace_back(key);
      members.items.push_back(with_error_context(
          quote_text(key), [&] { return read_json_tree(field.value().value()); }));
      if (key == "format") require_format(members.items.back().as_string(), "nashcert-game/3");
      members.require_known_keys({"format", "title", "source", "discount", "horizon", "average",
                                  "rho", "sigma", "states", "later_steps", "replay"});
    }
  }
  // For trailing text, parse_json_game replaces this error by a message with the line and column.
  if (document.current_location().error() != simdjson::OUT_OF_BOUNDS)
    throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
  if (!std::ranges::contains(seen_keys, "states")) {
    throw InputError(
        fmt::format("the key \"states\" is missing; expected a list of states, but the document "
                    "has only the keys [{}]",
                    fmt::join(seen_keys, ", ")));
  }
  return outline;
}

/// Calls read_member(member) if `object` has `key`, and prefixes any error message with `key`.
void read_optional_member(const Json& object, const char* key, const auto& read_member) {
  if (const Json* member = object.find(key)) with_error_context(key, [&] { read_member(*member); });
}

GameSetting read_setting(const DocumentOutline& outline, const StateIndex& state_index,
                         const ReadOptions& options) {
  const Json& members = outline.other_members;
  GameSetting setting;
  std::optional<Real> discount;
  read_optional_member(members, "discount", [&](const Json& value) { discount = value.as_real(); });
  if (!outline.later_steps.empty()) setting.horizon = outline.later_steps.size() + 1;
  read_optional_member(members, "horizon", [&](const Json& value) {
    setting.horizon = parse_count(format_exact_fraction(value.as_literal().value), 1);
  });
  read_optional_member(members, "average",
                       [&](const Json& value) { setting.average = value.as_bool(); });
  if (setting.horizon || setting.average) discount = discount.value_or(1);
  setting.discount = resolve_discount(options, discount);
  options.apply_objective(setting);
  read_optional_member(members, "title",
                       [&](const Json& value) { setting.title = value.as_string(); });
  read_optional_member(members, "source",
                       [&](const Json& value) { setting.source = value.as_string(); });
  read_optional_member(members, "rho", [&](const Json& probabilities) {
    setting.rho = state_index.read_distribution(probabilities, setting.rounding);
  });
  read_optional_member(members, "sigma", [&](const Json& probabilities) {
    setting.sigma = state_index.read_distribution(probabilities, setting.rounding);
  });
  return setting;
}

void read_replay_member(const Json& member, Replay& replay) {
  member.require_known_keys(
      {"claim", "as_printed", "parameters", "max_policy", "min_policy", "value", "variables"});
  Instance& instance = replay.instance;
  read_optional_member(member, "claim", [&](const Json& id) { replay.claim = id.as_string(); });
  read_optional_member(member, "as_printed",
                       [&](const Json& flag) { replay.as_printed = flag.as_bool(); });
  read_optional_member(member, "parameters", [&](const Json& parameters) {
    parameters.require_object();
    for (size_t i = 0; i < parameters.keys.size(); ++i)
      instance.choices.set_from_text(parameters.keys[i], parameters.items[i].text);
  });
  read_optional_member(member, "variables",
                       [&](const Json& object) { instance.variables = read_variables(object); });
  Answer answer;
  for (const Quantity quantity : {Quantity::max_policy, Quantity::min_policy, Quantity::value}) {
    if (const Json* table = member.find(get_quantity_name(quantity)))
      read_quantity(instance.game, *table, quantity, answer);
  }
  instance.policies = {answer.tables[Quantity::max_policy], answer.tables[Quantity::min_policy]};
  instance.value = flatten_table(answer.tables[Quantity::value]);
  GameSetting setting = instance.game.setting();
  setting.rounding.merge(answer.rounding);
  instance.game = instance.game.with_setting(std::move(setting));
}

Game read_states(const StateTexts& states, const StateIndex& state_index, GameSetting setting) {
  constexpr size_t bytes_per_chunk = 1U << 18U;
  std::vector<size_t> chunk_offsets;
  size_t byte_count = bytes_per_chunk;
  for (size_t s = 0; s < states.names.size(); byte_count += states.state_texts[s++].size()) {
    if (byte_count < bytes_per_chunk) continue;
    chunk_offsets.push_back(s);
    byte_count = 0;
  }
  chunk_offsets.push_back(states.names.size());
  const auto read_chunk = [&](size_t chunk_index, GameBuilder& builder) {
    JsonStateReader reader(state_index);
    for (size_t s = chunk_offsets[chunk_index]; s < chunk_offsets[chunk_index + 1]; ++s)
      reader.read_state(states.state_texts[s], states.names[s], builder);
  };
  return build_game_in_chunks(chunk_offsets.size() - 1, std::move(setting), read_chunk);
}

Replay read_game_document(const DocumentOutline& outline, const ReadOptions& options) {
  const StateIndex state_index(outline.states.names);
  std::vector steps{
      read_states(outline.states, state_index, read_setting(outline, state_index, options))};
  for (const StateTexts& states : outline.later_steps) {
    steps.push_back(with_error_context([&] { return format_step_location(steps.size()); },
                                       [&] { return read_states(states, state_index, {}); }));
  }
  Replay replay{{steps.size() > 1 ? make_time_dependent_game(steps) : steps[0]}};
  read_optional_member(outline.other_members, "replay",
                       [&](const Json& member) { read_replay_member(member, replay); });
  return replay;
}

Game read_json_matrix(const Json& list, const ReadOptions& options) {
  const std::vector<Json>& rows = list.items;
  if (rows.empty())
    throw InputError("the document is an empty list; expected a payoff matrix as a list of rows");
  if (const auto row = std::ranges::find_if_not(rows, &Json::is_array); row != rows.end()) {
    throw_unexpected_value(
        fmt::format(
            "a game object, or a payoff matrix as a list of rows, in which item {} is a list",
            row - rows.begin()),
        *row);
  }
  const size_t column_count = rows[0].items.size();
  for (size_t a = 0; a < rows.size(); ++a) {
    if (rows[a].items.size() == column_count) continue;
    throw InputError(fmt::format("row {} has {} entries, but row 0 has {}; expected equal lengths",
                                 a, rows[a].items.size(), column_count));
  }
  const auto read_payoff = [&](size_t a, size_t b) {
    return with_error_context([&] { return fmt::format("row {}, column {}", a, b); },
                              [&] { return rows[a].items[b].as_literal().value; });
  };
  return make_normal_form_game({rows.size(), column_count, read_payoff}, {}, {}, options);
}

}  // namespace

Variables read_variables(const Json& object) {
  object.require_object();
  const auto read_row = [](const Json& list) {
    return map_elements(list.as_array(), std::mem_fn(&Json::as_real));
  };
  return tabulate(object.keys.size(), [&](size_t i) {
    const std::string& name = object.keys[i];
    const Json& value = object.items[i];
    return with_error_context(quote_text(name), [&]() -> Variable {
      if (!value.is_array()) return {name, Variable::Kind::real, {{value.as_real()}}};
      if (value.items.empty() || !value.items[0].is_array())
        return {name, Variable::Kind::vector, {read_row(value)}};
      return {name, Variable::Kind::policy, map_elements(value.items, read_row)};
    });
  });
}

Replay parse_json_game(std::string text, const ReadOptions& options) {
  if (trim_whitespace(text).starts_with('['))
    return {{read_json_matrix(Json::parse(text), options)}};
  try {
    return apply_row_player(read_game_document(scan_document(text), options), options);
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
    require_valid_json(text);
    throw InputError("the document " + quote_text(trim_whitespace(text)) +
                     " is not a game; expected a JSON object with the keys discount and states");
  }
}

}  // namespace nashcert
