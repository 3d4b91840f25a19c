#include "nashcert/io/solution_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/game/objective.hpp"
#include "nashcert/io/answer.hpp"
#include "nashcert/number/format.hpp"

namespace nashcert {
namespace {

constexpr PerPlayer<const char*> bound_names{"lower", "upper"};

bool uses_laurent_expansions(const Game& game) {
  return !game.is_discounted() && !game.setting().horizon;
}

bool is_objective_option(std::string_view option) {
  return option == "discount" || option == "horizon" || option == "average";
}

void write_step(JsonWriter& json, const Game& game, const SolutionData& step_solution) {
  json.write_key("value").write_state_object(
      game, [&](size_t s) { json.write_value(step_solution.lower[s], step_solution.upper[s]); });
  for (const Player player : both_players) {
    json.write_key(get_quantity_name(get_policy_quantity(player)))
        .write_state_object(game, [&](size_t s) {
          json.write_array(get_state_slice(game, player, s, step_solution.probabilities[player]),
                           [&](const Fraction& p) { json.write_value(p); });
        });
  }
}

const Json& get_required_entry(const Json* entry) {
  if (entry == nullptr) throw InputError("the entry is missing; expected one for each state");
  return *entry;
}

SolutionData read_step(const Game& game, const Json& document) {
  SolutionData step_solution;
  for_each_state_entry(game, "value", document.at("value"), [&](size_t, const Json* entry) {
    const Json& value = get_required_entry(entry);
    if (value.is_object()) value.require_known_keys({"lower", "upper"});
    const auto read_bound = [&](const char* name) {
      const Json& number = value.is_object() ? value.at(name) : value;
      const std::optional<Literal> infinity = parse_infinity(number.text);
      return (infinity && uses_laurent_expansions(game) ? *infinity : number.as_literal()).value;
    };
    step_solution.lower.push_back(read_bound("lower"));
    step_solution.upper.push_back(read_bound("upper"));
  });
  for (const Player player : both_players) {
    step_solution.probabilities[player] = read_probabilities(
        game, player, document.at(get_quantity_name(get_policy_quantity(player))));
  }
  return step_solution;
}

LaurentExpansion read_expansion(const Game& game, Player player, const Json& expansions) {
  expansions.require_known_keys({"lower", "upper"});
  LaurentExpansion expansion;
  const char* key = bound_names[player];
  for_each_state_entry(game, key, expansions.at(key), [&](size_t, const Json* entry) {
    const std::vector<Json>& terms = get_required_entry(entry).as_array();
    if (terms.size() != 3)
      throw_unexpected_value("three numbers: the gain, the bias and the second bias", *entry);
    expansion.gain.push_back(terms[0].as_literal().value);
    expansion.bias.push_back(terms[1].as_literal().value);
    expansion.second_bias.push_back(terms[2].as_literal().value);
  });
  return expansion;
}

/// Builds the expansion for a solution file that has none. An infinite entry of `value_bounds`
/// becomes a gain with its sign. A finite entry becomes the gain under the average-reward objective
/// and the bias otherwise. All other terms are 0.
LaurentExpansion make_default_expansion(const Game& game,
                                        const std::vector<Fraction>& value_bounds) {
  const std::vector<Fraction> zeros(value_bounds.size());
  LaurentExpansion expansion{zeros, zeros, zeros};
  for (size_t s = 0; s < value_bounds.size(); ++s) {
    const bool is_infinite = value_bounds[s].is_infinite();
    (is_infinite || game.setting().average ? expansion.gain : expansion.bias)[s] =
        is_infinite ? Fraction{value_bounds[s].numerator} : value_bounds[s];
  }
  return expansion;
}

SolutionData read_listed_steps(const Game& game, const Json& steps) {
  if (steps.as_array().size() != game.steps()) {
    throw InputError(
        fmt::format("the solution has {} steps, and the horizon is {}; expected equal counts",
                    steps.items.size(), game.steps()));
  }
  return SolutionData::from_steps(tabulate(game.steps(), [&](size_t h) {
    return with_error_context(fmt::format("step {}", h), [&] {
      steps.items[h].require_known_keys({"value", "max_policy", "min_policy"});
      return read_step(game, steps.items[h]);
    });
  }));
}

}  // namespace

void write_objective(JsonWriter& json, const Game& game) {
  json.write_key("objective").write_object([&] {
    json.write_member("kind", to_name(game.objective()));
    json.write_member("discount", game.gamma().to_fraction());
    if (game.setting().horizon) json.write_member("horizon", game.steps());
  });
}

void write_solution(JsonWriter& json, const Game& game, const SolutionData& solution) {
  write_objective(json, game);
  json.write_member("digest", compute_digest(game));
  if (const auto& options = game.setting().reader_options; !options.empty()) {
    json.write_key("options").write_object([&] {
      for (const auto& [name, text] : options) json.write_member(name, text);
    });
  }
  if (is_regularised(solution.temperatures)) {
    json.write_member("max_tau", solution.temperatures.max.to_fraction());
    json.write_member("tau", solution.temperatures.min.to_fraction());
    if (solution.policy_error)
      json.write_member("policy_error", solution.policy_error->to_fraction());
  }
  write_step(json, game, solution);
  if (game.setting().horizon) {
    json.write_key("steps").write_array(game.steps(), [&](size_t h) {
      json.write_object([&] { write_step(json, game, solution.at_step(h)); });
    });
  }
  if (!uses_laurent_expansions(game) || is_regularised(solution.temperatures)) return;
  json.write_key("expansions").write_object([&] {
    for (const Player player : both_players) {
      const LaurentExpansion& expansion = solution.expansions[player];
      json.write_key(bound_names[player]).write_state_object(game, [&](size_t s) {
        json.write_value(
            std::vector{expansion.gain[s], expansion.bias[s], expansion.second_bias[s]});
      });
    }
  });
  if (!solution.shortfall.empty()) json.write_member("shortfall", solution.shortfall);
}

SolutionData read_solution(const Game& game, const Json& document) {
  if (const Json* format = document.find("format"))
    require_format(format->as_string(), "nashcert-solution/3");
  document.require_known_keys({"value", "max_policy", "min_policy", "format", "notes", "rounding",
                               "objective", "digest", "options", "steps", "expansions", "shortfall",
                               "temperature", "tau", "max_tau", "policy_error"});
  SolutionData solution = read_step(game, document);
  solution.temperatures = read_temperatures(document).to_temperatures();
  if (const Json* policy_error = document.find("policy_error")) {
    if (!is_regularised(solution.temperatures))
      throw InputError("policy_error requires tau > 0 or max_tau > 0; got tau = max_tau = 0");
    solution.policy_error =
        with_error_context("policy_error", [&] { return policy_error->as_real(); });
  }
  const Json* expansions = document.find("expansions");
  const bool has_invalid_expansions = expansions != nullptr && !uses_laurent_expansions(game);
  if (has_invalid_expansions || (document.find("steps") != nullptr && !game.setting().horizon)) {
    throw InputError(fmt::format(
        "the solution has the key \"{}\", which does not apply to {}; expected it only for {}",
        has_invalid_expansions ? "expansions" : "steps", describe_objective(game),
        has_invalid_expansions ? "the total or average reward" : "a finite horizon"));
  }
  if (game.steps() > 1 || document.find("steps") != nullptr) {
    SolutionData step_solution = read_listed_steps(game, document.at("steps"));
    solution.step_count = step_solution.step_count;
    solution.make_later_step = std::move(step_solution.make_later_step);
  }
  if (!uses_laurent_expansions(game)) return solution;
  for (const Player player : both_players) {
    solution.expansions[player] =
        expansions == nullptr
            ? make_default_expansion(game, player == Player::max ? solution.lower : solution.upper)
            : with_error_context("expansions",
                                 [&] { return read_expansion(game, player, *expansions); });
  }
  if (const Json* shortfall = document.find("shortfall"))
    solution.shortfall = shortfall->as_string();
  return solution;
}

Provenance::Provenance(const Game& game)
    : objective(describe_objective(game)),
      digest(compute_digest(game)),
      options(game.setting().reader_options) {}

Provenance::Provenance(const Json& document) {
  if (const Json* member = document.find("objective")) {
    objective = with_error_context("objective", [&] {
      member->require_known_keys({"kind", "discount", "horizon"});
      const Objective kind = parse_objective(member->at("kind").as_string());
      GameSetting setting{.discount = member->at("discount").as_real(),
                          .average = kind == Objective::average};
      if (const Json* horizon = member->find("horizon"))
        setting.horizon = parse_count(horizon->text);
      if (setting.objective() != kind)
        throw InputError(
            fmt::format("kind is {}, but the other keys specify {}; expected the same objective",
                        quote_text(member->at("kind").text), describe_objective(setting)));
      return describe_objective(setting);
    });
  }
  if (const Json* member = document.find("digest"))
    digest = with_error_context("digest", [&] { return member->as_string(); });
  if (const Json* member = document.find("options")) {
    with_error_context("options", [&] { member->require_object(); });
    for (size_t i = 0; i < member->keys.size(); ++i)
      options[member->keys[i]] = member->items[i].text;
  }
}

void Provenance::add_recorded_options(ReadOptions& read_options,
                                      const std::string& extension) const {
  GameSetting requested_setting;
  read_options.apply_objective(requested_setting);
  const auto recorded_extension = options.find("extension");
  const bool is_same_format =
      recorded_extension != options.end() && recorded_extension->second == extension;
  for (const auto& [name, text] : options) {
    if (name == "extension" || requested_setting.reader_options.contains(name) ||
        read_options.format_options.contains(name))
      continue;
    if (!is_objective_option(name) && !is_same_format) continue;
    // A recorded average conflicts with a requested discount or horizon, and vice versa.
    if (is_objective_option(name) &&
        (name == "average" ? !requested_setting.reader_options.empty() : read_options.average))
      continue;
    with_error_context("the solution's option " + quote_text(name), [&] {
      if (digest.empty()) {
        throw InputError(
            "the value " + quote_text(text) +
            " changes the game, but the solution has no digest to identify that game; expected "
            "the key \"digest\". Delete the key \"options\", and pass the option explicitly");
      }
      read_options.set_option(name, text);
    });
    read_options.solution_options.emplace(name, text);
  }
}

ReadOptions Provenance::get_objective_options(const Game& game) const {
  ReadOptions read_options;
  for (const auto& [name, text] : game.setting().reader_options) {
    if (is_objective_option(name)) read_options.set_option(name, text);
  }
  add_recorded_options(read_options, "none");
  read_options.discount.reset();
  read_options.solution_options.erase("discount");
  return read_options;
}

std::optional<Violation> Provenance::find_mismatch(const Game& game) const {
  if (!objective.empty() && objective != describe_objective(game)) {
    return Violation{.reason = fmt::format("the solution is for {}, and the game has {}", objective,
                                           describe_objective(game)),
                     .is_mismatch = true};
  }
  if (digest.empty()) return std::nullopt;
  const std::string game_digest = compute_digest(game);
  if (digest == game_digest) return std::nullopt;
  return Violation{
      .reason = fmt::format("the solution is for another game: it has the digest {}, and "
                            "this game has {}",
                            quote_text(digest), quote_text(game_digest)),
      .is_mismatch = true};
}

std::vector<std::string> make_objective_notes(const Game& game, const Json& document) {
  const std::string recorded_objective = Provenance(document).objective;
  if (recorded_objective.empty() || recorded_objective == describe_objective(game)) return {};
  return {fmt::format(
      "The file was computed for a game with {}, but it is evaluated here on a game with {}.",
      recorded_objective, describe_objective(game))};
}

std::optional<Violation> verify(const Game& game, const Json& document) {
  if (std::optional<Violation> mismatch = Provenance(document).find_mismatch(game)) return mismatch;
  const SolutionData solution = read_solution(game, document);
  std::optional<Violation> violation = verify(game, solution);
  const Json* steps = document.find("steps");
  if (violation || steps == nullptr) return violation;
  // Step 0 is stored both at the top level and in `steps`. The top-level copy was verified above,
  // so the copy in `steps` is verified only if it differs.
  const auto is_same_at_step_zero = [&](const char* key) {
    return !steps->as_array().empty() && steps->items[0].at(key) == document.at(key);
  };
  if (is_same_at_step_zero("value") && is_same_at_step_zero("max_policy") &&
      is_same_at_step_zero("min_policy"))
    return violation;
  SolutionData step_solution = read_listed_steps(game, *steps);
  step_solution.temperatures = solution.temperatures;
  step_solution.policy_error = solution.policy_error;
  return verify(game, step_solution);
}

}  // namespace nashcert
