#include "nashcert/io/answer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "nashcert/game/action_indices.hpp"
#include "nashcert/game/builder.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/io/state_index.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/suggestion.hpp"

namespace nashcert {
namespace {

/// Reads a number, an infinity, or the midpoint of an enclosure.
Literal read_point_value(const Json& entry) {
  if (const std::optional<Literal> infinity = parse_infinity(entry.text)) return *infinity;
  if (!entry.is_object()) return entry.as_literal();
  entry.require_known_keys({"lower", "upper"});
  const Json& lower = entry.at("lower");
  const Json& upper = entry.at("upper");
  if (parse_infinity(lower.text) && lower.text == upper.text) return read_point_value(lower);
  if (surely_less(upper.as_real(), lower.as_real())) {
    throw InputError(fmt::format("lower ({}) must not exceed upper ({})", quote_text(lower.text),
                                 quote_text(upper.text)));
  }
  return {((lower.as_real() + upper.as_real()) / 2).to_fraction(), true};
}

bool is_matrix(Quantity quantity) {
  return quantity == Quantity::q || quantity == Quantity::advantage;
}

bool has_scalar_rows(Quantity quantity) {
  return quantity == Quantity::value || quantity == Quantity::visitation ||
         quantity == Quantity::differential_value || is_guarantee_or_gap(quantity) ||
         quantity == Quantity::surrogate || quantity == Quantity::kl;
}

[[noreturn]] void throw_missing_input(std::string_view key, std::string_view input_name) {
  throw InputError(
      fmt::format("the answer has {0}, but no {1}; expected {1} too", key, input_name));
}

void require_finite(const std::vector<Literal>& row) {
  for (const Literal& x : row) {
    if (x.value.is_infinite())
      throw InputError("the entry " + format_exact_fraction(x.value) +
                       " is infinite; expected a finite number");
  }
}

void require_length(size_t length, size_t expected_length) {
  if (length != expected_length)
    throw InputError(fmt::format("the row has {} entries; expected {}", length, expected_length));
}

std::vector<Literal> read_labelled_row(const Game& game, Player player, size_t s,
                                       const Json& entry) {
  const auto action_names = tabulate(game.action_count(player, s),
                                     [&](size_t i) { return game.action_name(player, s, i); });
  std::vector<Literal> row(action_names.size(), {{0, 1}, true});
  for (size_t i = 0; i < entry.keys.size(); ++i) {
    const auto name_iterator = std::ranges::find(action_names, entry.keys[i]);
    if (name_iterator == action_names.end()) {
      throw InputError(fmt::format("unknown action {}; expected a label of this state, such as {}",
                                   quote_unknown_name(entry.keys[i], action_names),
                                   quote_text(action_names[0])));
    }
    row[static_cast<size_t>(name_iterator - action_names.begin())] =
        read_point_value(entry.items[i]);
  }
  return row;
}

std::vector<Literal> read_row(const Game& game, Quantity quantity, size_t s, const Json* entry) {
  if (entry == nullptr) {
    if (is_policy(quantity) && count_state_entries(game, quantity, s) == 1) return {{{1, 1}}};
    throw InputError("the entry is missing; expected one for each state");
  }
  if (has_scalar_rows(quantity)) return {read_point_value(*entry)};
  if (!is_matrix(quantity)) {
    return entry->is_object() ? read_labelled_row(game, get_quantity_player(quantity), s, *entry)
                              : map_elements(entry->as_array(), read_point_value);
  }
  // If a player has one action, as in an MDP, the matrix may be a flat list.
  const bool is_flat = std::ranges::none_of(entry->as_array(), &Json::is_array);
  if (is_flat && (game.row_count(s) == 1 || game.column_count(s) == 1))
    return map_elements(entry->items, read_point_value);
  std::vector<Literal> entries;
  for (const Json& row : entry->as_array()) {
    require_length(row.as_array().size(), game.column_count(s));
    for (const Json& item : row.items) entries.push_back(read_point_value(item));
  }
  return entries;
}

/// Returns each state's 0-based action index for a policy `table` with numeric entries. Returns an
/// empty vector if `quantity` is not a policy or `table` has no numeric entry.
std::vector<size_t> read_action_indices(const Game& game, const char* key, Quantity quantity,
                                        const Json& table) {
  const auto is_index = [](const Json& entry) { return entry.kind == Json::Kind::number; };
  if (!is_policy(quantity) || std::ranges::none_of(table.items, is_index)) return {};
  std::vector<std::optional<std::int64_t>> action_indices(game.states());
  for_each_state_entry(game, key, table, [&](size_t s, const Json* entry) {
    if (entry == nullptr || !is_index(*entry)) return;
    const char* end = entry->text.data() + entry->text.size();
    const auto [parse_end, error] =
        std::from_chars(entry->text.data(), end, action_indices[s].emplace());
    // An index from a floating-point array is serialised as 1.0, so a zero fraction is accepted.
    const bool is_integer =
        std::string_view(parse_end, end).find_first_not_of(".0") == std::string_view::npos;
    if (!is_integer || error != std::errc()) {
      throw InputError("the entry is " + quote_text(entry->text) +
                       "; expected a list of probabilities, or an action's index or label");
    }
  });
  return with_error_context(key, [&] {
    return resolve_action_indices(game, get_quantity_player(quantity), action_indices);
  });
}

/// Returns the policy row that assigns probability 1 to the action `label`.
std::vector<Literal> make_pure_row(const Game& game, Player player, size_t s, std::string label) {
  const Json probability_one{.kind = Json::Kind::number, .text = "1"};
  return read_labelled_row(game, player, s,
                           {Json::Kind::object, {}, {probability_one}, {std::move(label)}});
}

/// Implements read_quantity for the member `key`, which has the format of `quantity`.
void read_named_table(const Game& game, const char* key, const Json& table, Quantity quantity,
                      Answer& answer) {
  if (has_single_row(quantity)) {
    return with_error_context(key, [&] {
      answer.add_row(game, quantity,
                     has_scalar_rows(quantity) ? std::vector{read_point_value(table)}
                                               : map_elements(table.as_array(), read_point_value));
    });
  }
  const std::vector<size_t> action_indices = read_action_indices(game, key, quantity, table);
  for_each_state_entry(game, key, table, [&](size_t s, const Json* entry) {
    const Json::Kind kind =
        entry != nullptr && is_policy(quantity) ? entry->kind : Json::Kind::null;
    if (kind != Json::Kind::number && kind != Json::Kind::string)
      return answer.add_row(game, quantity, read_row(game, quantity, s, entry));
    const Player player = get_quantity_player(quantity);
    const std::string label =
        kind == Json::Kind::number ? game.action_name(player, s, action_indices[s]) : entry->text;
    answer.add_row(game, quantity, make_pure_row(game, player, s, label));
  });
}

Vector read_state_distribution(const Game& game, const char* key, const Json& table,
                               RoundingSummary& rounding) {
  return with_error_context(key, [&] {
    require_unambiguous_order(game, table);
    return StateIndex(game.data().state_names).read_distribution(table, rounding);
  });
}

/// Reads the member `start`. If it is absent, returns sigma for `eval` output, because version
/// 0.2.0 evaluates from sigma and omits the member, and std::nullopt for any other document.
std::optional<StartDistribution> read_start(const Game& game, const Json& document,
                                            Answer& answer) {
  const Json* start = document.find("start");
  if (start == nullptr)
    return answer.is_evaluation ? std::optional(make_start_distribution(game, game.sigma()))
                                : std::nullopt;
  if (start->kind == Json::Kind::string) return parse_start(game, start->text, answer.rounding);
  return make_start_distribution(game,
                                 read_state_distribution(game, "start", *start, answer.rounding));
}

std::optional<Real> read_optional_real(const Json& document, const char* key) {
  const Json* member = document.find(key);
  if (member == nullptr) return std::nullopt;
  return with_error_context(key, [&] { return member->as_real(); });
}

Matrix<Real> read_state_features(const Game& game, const Json& table) {
  with_error_context("features", [&] { require_unambiguous_order(game, table); });
  Table rows;
  for_each_state_entry(game, "features", table, [&](size_t, const Json* entry) {
    if (entry == nullptr) throw InputError("the entry is missing; expected one for each state");
    rows.push_back(map_elements(entry->as_array(), read_number));
    require_length(rows.back().size(), rows[0].size());
  });
  return {rows.size(), rows[0].size(), [&](size_t s, size_t k) { return rows[s][k]; }};
}

/// Returns the member `key` of `document`, or else that of each element of its member `steps`.
std::vector<const Json*> find_step_members(const Game& game, const Json& document,
                                           const char* key) {
  std::vector<const Json*> members;
  if (const Json* steps = document.find("steps")) {
    for (const Json& step : steps->items) {
      if (const Json* member = step.find(key)) members.push_back(member);
    }
  }
  const Json* top_level_member = document.find(key);
  if (members.empty() && top_level_member != nullptr) return {top_level_member};
  if (members.empty() || (members.size() == game.steps() && top_level_member == nullptr))
    return members;
  throw InputError(fmt::format(
      "{} occurs in {} of the {} steps{}; expected it either at the top level or at every step",
      key, members.size(), game.steps(),
      top_level_member != nullptr ? " and at the top level" : ""));
}

EstimatorInputs read_estimator_inputs(const Game& game, const Json& document,
                                      RoundingSummary& rounding) {
  EstimatorInputs inputs{.gae_lambda = read_optional_real(document, "gae_lambda"),
                         .clip = read_optional_real(document, "clip"),
                         .td_lambda = read_optional_real(document, "td_lambda")};
  if (const Json* player = document.find("player"))
    inputs.player = with_error_context("player", [&] { return parse_player(player->as_string()); });
  const auto read_input_table = [&](const char* key, Quantity format) {
    Answer input;
    for (const Json* table : find_step_members(game, document, key)) {
      with_error_context(key, [&] { require_unambiguous_order(game, *table); });
      read_named_table(game, key, *table, format, input);
    }
    rounding.merge(input.rounding);
    return std::move(input.tables[format]);
  };
  inputs.critic = flatten_table(read_input_table("critic", Quantity::value));
  if (!find_step_members(game, document, "new_policy").empty())
    inputs.new_policy =
        read_input_table("new_policy", get_policy_quantity(inputs.get_player("new_policy")));
  if (const Json* features = document.find("features"))
    inputs.features = read_state_features(game, *features);
  if (const Json* weights = document.find("state_weights"))
    inputs.state_weights = read_state_distribution(game, "state_weights", *weights, rounding);
  return inputs;
}

void read_tables(const Game& game, const Json& document, bool checks_order, Answer& answer) {
  for (const Quantity quantity : all_quantities) {
    const char* key = get_quantity_name(quantity);
    const Json* table = document.find(key);
    if (table == nullptr || !answer.estimator.selects_quantity(quantity)) continue;
    if (checks_order && !has_single_row(quantity))
      with_error_context(key, [&] { require_unambiguous_order(game, *table); });
    read_quantity(game, *table, quantity, answer);
  }
}

}  // namespace

void read_steps(const Game& game, const Json& steps, Answer& answer, bool checks_order) {
  if (!game.setting().horizon) {
    throw InputError("the key \"steps\" requires a finite horizon, but the game has " +
                     describe_objective(game));
  }
  if (!steps.is_array() || steps.items.size() != game.steps()) {
    throw_unexpected_value(
        fmt::format("steps to be a list of length {}, which is the horizon", game.steps()), steps);
  }
  Answer step_answer{.estimator = {answer.estimator.player}};
  for (size_t h = 0; h < game.steps(); ++h) {
    with_error_context(fmt::format("step {}", h), [&] {
      steps.items[h].require_known_keys({"value", "q", "max_policy", "min_policy", "gradient",
                                         "natural_gradient", "max_gradient", "max_natural_gradient",
                                         "gae", "critic", "new_policy"});
      read_tables(game, steps.items[h], checks_order, step_answer);
      for (const auto& [quantity, table] : step_answer.tables) {
        if (table.size() == (h + 1) * game.states()) continue;
        throw InputError(
            fmt::format("{} occurs in {} of the first {} steps; expected a table at every step",
                        get_quantity_name(quantity), table.size() / game.states(), h + 1));
      }
    });
  }
  for (const auto& [quantity, table] : step_answer.tables) {
    const auto are_rows_equal = [](const Vector& a, const Vector& b) {
      return sup_norm(a - b).is_zero();
    };
    if (answer.has(quantity) &&
        !std::ranges::equal(answer.tables[quantity], std::span(table).first(game.states()),
                            are_rows_equal)) {
      const auto row = std::ranges::mismatch(answer.tables[quantity], table, are_rows_equal).in2;
      throw InputError(fmt::format(
          "{} at step 0 differs from the top level at state index {}; expected equal tables",
          get_quantity_name(quantity), row - table.begin()));
    }
    answer.tables[quantity] = table;
    answer.max_repairs[quantity] = step_answer.get_max_repair(quantity);
  }
  answer.rounding.merge(step_answer.rounding);
}

void for_each_state_entry(const Game& game, const char* key, const Json& table,
                          const std::function<void(size_t, const Json*)>& read_entry) {
  with_error_context(key, [&] {
    const auto entries = StateIndex(game.data().state_names).get_entries(table);
    for (size_t s = 0; s < game.states(); ++s) {
      with_error_context([&] { return format_state_location(game.state_name(s)); },
                         [&] { read_entry(s, entries[s]); });
    }
  });
}

std::optional<Literal> parse_infinity(std::string_view text) {
  if (text != "inf" && text != "-inf") return std::nullopt;
  return Literal{{text == "inf" ? 1 : -1, 0}};
}

bool may_be_infinite(const Game& game, Quantity quantity) {
  return quantity == Quantity::advantage || quantity == Quantity::kl ||
         (game.objective() == Objective::total && !is_policy(quantity));
}

const char* get_quantity_name(Quantity quantity) {
  constexpr std::array names{"value",
                             "q",
                             "max_policy",
                             "min_policy",
                             "visitation",
                             "gradient",
                             "natural_gradient",
                             "max_gradient",
                             "max_natural_gradient",
                             "advantage",
                             "max_guarantee",
                             "min_guarantee",
                             "gap",
                             "duality_gap",
                             "differential_value",
                             "gae",
                             "gae",
                             "surrogate",
                             "kl",
                             "td_fixed_point"};
  return names.at(static_cast<size_t>(quantity));
}

size_t count_state_entries(const Game& game, Quantity quantity, size_t s) {
  if (has_scalar_rows(quantity)) return 1;
  if (is_matrix(quantity)) return game.row_count(s) * game.column_count(s);
  return game.action_count(get_quantity_player(quantity), s);
}

Player EstimatorInputs::get_player(std::string_view key) const {
  if (!player) throw_missing_input(key, "player");
  return *player;
}

bool EstimatorInputs::selects_quantity(Quantity quantity) const {
  return !is_gae(quantity) || get_quantity_player(quantity) == get_player("gae");
}

void Answer::validate_estimator_inputs() const {
  struct Rule {
    const char* input_name;
    bool is_given;
    bool is_required;
    std::vector<Quantity> quantities;
  };
  using enum Quantity;
  const Quantity gae = has(max_gae) ? max_gae : min_gae;
  for (const Rule& rule :
       {Rule{"player", estimator.player.has_value(), true, {gae, surrogate, kl}},
        Rule{"gae_lambda", estimator.gae_lambda.has_value(), true, {gae}},
        Rule{"critic", !estimator.critic.empty(), false, {gae}},
        Rule{"new_policy", !estimator.new_policy.empty(), true, {surrogate, kl}},
        Rule{"clip", estimator.clip.has_value(), false, {surrogate}},
        Rule{"features", estimator.features.row_count() > 0, true, {td_fixed_point}},
        Rule{"td_lambda", estimator.td_lambda.has_value(), false, {td_fixed_point}},
        Rule{"state_weights", !estimator.state_weights.empty(), false, {td_fixed_point}}}) {
    const auto consumer =
        std::ranges::find_if(rule.quantities, [&](Quantity quantity) { return has(quantity); });
    const bool is_used = consumer != rule.quantities.end();
    if (is_used && rule.is_required && !rule.is_given)
      throw_missing_input(get_quantity_name(*consumer), rule.input_name);
    if (!is_used && rule.is_given) {
      throw InputError(
          fmt::format("{0} has no effect, since the answer has no {1}; omit {0}", rule.input_name,
                      fmt::join(map_elements(rule.quantities, get_quantity_name), " or ")));
    }
  }
}

size_t Answer::count_row_entries(const Game& game, Quantity quantity, size_t row) const {
  if (quantity != Quantity::td_fixed_point)
    return count_state_entries(game, quantity, row % game.states());
  if (estimator.features.column_count() == 0) throw_missing_input("td_fixed_point", "features");
  return estimator.features.column_count();
}

Policy Answer::get_policy(const Game& game, Player player) const {
  const Quantity quantity = get_policy_quantity(player);
  return has(quantity) ? tables.at(quantity) : make_uniform_policy(game, player);
}

Answer::MaxRepair Answer::get_max_repair(Quantity quantity) const {
  const auto repair = max_repairs.find(quantity);
  return repair == max_repairs.end() ? MaxRepair() : repair->second;
}

void Answer::add_row(const Game& game, Quantity quantity, std::vector<Literal> row,
                     const Real& sum_tolerance) {
  Table& table = tables[quantity];
  require_length(row.size(), count_row_entries(game, quantity, table.size()));
  if (!may_be_infinite(game, quantity)) require_finite(row);
  Vector values = map_elements(row, [](const Literal& x) { return to_extended_real(x.value); });
  if (!is_policy(quantity)) {
    table.push_back(std::move(values));
    return;
  }
  const auto outcomes = tabulate(row.size(), [&](size_t i) {
    Fraction& p = row[i].value;
    if (row[i].is_decimal && p.numerator < 0 && p.numerator * -10'000'000 <= p.denominator) {
      p = {};
      ++rounding.clipped_count;
    }
    return Outcome{static_cast<Index>(i), std::move(row[i])};
  });
  Vector repaired_row =
      to_distribution(outcomes, outcomes.size(), rounding, [&](const Real& sum_error) {
        return surely_at_most(sum_error, sum_tolerance) ||
               is_decimal_rounding_error(outcomes, sum_error);
      });
  if (Real magnitude = sup_norm(values - repaired_row);
      surely_less(get_max_repair(quantity).magnitude, magnitude)) {
    max_repairs[quantity] = {std::move(magnitude), table.size()};
  }
  table.push_back(std::move(repaired_row));
}

Real read_number(const Json& entry) {
  const Literal number = read_point_value(entry);
  require_finite({number});
  return Real(number.value);
}

void read_quantity(const Game& game, const Json& table, Quantity quantity, Answer& answer) {
  read_named_table(game, get_quantity_name(quantity), table, quantity, answer);
}

TemperatureOptions read_temperatures(const Json& document) {
  const TemperatureOptions temperatures{read_optional_real(document, "temperature"),
                                        read_optional_real(document, "tau"),
                                        read_optional_real(document, "max_tau")};
  temperatures.to_temperatures();
  return temperatures;
}

TemperatureOptions Answer::resolve_temperatures(const TemperatureOptions& options) const {
  const Temperatures option_weights = options.to_temperatures();
  const auto merge_weight = [&](const char* name, const std::optional<Real>& answer_weight,
                                bool has_option, const Real& option_weight) {
    if (answer_weight && has_option && !surely_equal(*answer_weight, option_weight)) {
      throw InputError(fmt::format("the answer's {} ({}) must equal that of the option ({})", name,
                                   format_lossless_number(*answer_weight),
                                   format_lossless_number(option_weight)));
    }
    return has_option ? option_weight : answer_weight;
  };
  return {{},
          merge_weight("tau", tau, options.temperature || options.tau, option_weights.min),
          merge_weight("max_tau", max_tau, options.specifies_both_players(), option_weights.max)};
}

Answer read_answer(const Game& game, const Json& document) {
  std::vector<std::string_view> known_keys{
      "tau",        "max_tau",   "temperature", "policy_error", "trace",        "format",
      "notes",      "rounding",  "steps",       "objective",    "digest",       "options",
      "expansions", "shortfall", "start",       "player",       "gae_lambda",   "critic",
      "new_policy", "clip",      "features",    "td_lambda",    "state_weights"};
  known_keys.insert_range(known_keys.begin(), map_elements(all_quantities, get_quantity_name));
  known_keys.erase(std::ranges::unique(known_keys).begin(), known_keys.end());
  document.require_known_keys(known_keys);
  Answer answer;
  if (const Json* format = document.find("format")) {
    answer.is_evaluation = format->as_string().starts_with("nashcert-eval/");
    require_format(format->text, answer.is_evaluation ? "nashcert-eval/3" : "nashcert-solution/3");
  }
  const TemperatureOptions weights = read_temperatures(document);
  answer.tau = weights.temperature ? weights.temperature : weights.tau;
  answer.max_tau = weights.temperature ? weights.temperature : weights.max_tau;
  answer.start = read_start(game, document, answer);
  answer.estimator = read_estimator_inputs(game, document, answer.rounding);
  read_tables(game, document, true, answer);
  if (const Json* steps = document.find("steps")) read_steps(game, *steps, answer, true);
  return answer;
}

bool is_eval_without_policies(const Json& document) {
  const Json* format = document.find("format");
  return format != nullptr && format->text == "nashcert-eval/1" &&
         document.find("max_policy") == nullptr && document.find("min_policy") == nullptr;
}

Answer read_policies(const Game& game, const Json& document) {
  Answer answer = read_answer(game, document);
  if (document.find("trace") != nullptr)
    throw InputError(
        "the file has the key \"trace\"; expected policies. Use `compare` for a trace");
  if (!answer.tables.empty() && !answer.has(Quantity::max_policy) &&
      !answer.has(Quantity::min_policy)) {
    throw InputError(
        fmt::format("the file has {}, but no max_policy or min_policy; expected at least one "
                    "policy. Use `compare` for other quantities",
                    get_quantity_name(answer.tables.begin()->first)));
  }
  return answer;
}

std::vector<Fraction> read_probabilities(const Game& game, Player player, const Json& table) {
  std::vector<Fraction> probabilities;
  const Quantity quantity = get_policy_quantity(player);
  for_each_state_entry(game, get_quantity_name(quantity), table, [&](size_t s, const Json* entry) {
    std::vector<Literal> row = read_row(game, quantity, s, entry);
    require_length(row.size(), game.action_count(player, s));
    require_finite(row);
    for (Literal& p : row) probabilities.push_back(std::move(p.value));
  });
  return probabilities;
}

void write_start(JsonWriter& json, const Game& game, const StartDistribution& start) {
  if (start.name != "given" && !std::ranges::contains(game.data().state_names, start.name))
    return json.write_member("start", start.name);
  json.write_key("start").write_state_object(
      game, [&](size_t s) { json.write_value(start.probabilities[s].to_fraction()); });
}

}  // namespace nashcert
