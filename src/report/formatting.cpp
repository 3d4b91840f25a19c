#include "nashcert/report/formatting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "nashcert/game/builder.hpp"
#include "nashcert/game/draft.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {
namespace {

std::string format_state_action_entry(const Game& game, const StateActionEntry& entry) {
  std::vector<std::string> outcomes;
  for (const auto& [t, p] : entry.successors) {
    const std::string successor_name = t == termination_state ? "(terminal)" : game.state_name(t);
    outcomes.push_back(entry.successors.size() == 1
                           ? successor_name
                           : format_certified_digits(p) + " " + successor_name);
  }
  return fmt::format("{} -> {}", format_certified_digits(entry.reward), fmt::join(outcomes, " + "));
}

/// Returns a sentence with the number of actions of each player, and whether they have labels.
std::string describe_actions(const Game& game) {
  const GameData& data = game.data();
  const size_t row_count = game.most_actions(Player::max);
  const size_t column_count = game.most_actions(Player::min);
  const bool is_rectangular = data.state_action_count() == game.states() * row_count * column_count;
  const auto is_labelled = [&](Player player) {
    return std::ranges::any_of(
        data.details, [&](const auto& entry) { return !entry.second[player].labels.empty(); });
  };
  const bool has_max_labels = is_labelled(Player::max);
  const bool has_min_labels = is_labelled(Player::min);
  const char* label_text = has_max_labels && has_min_labels ? "with labels"
                           : has_max_labels                 ? "with labels for the max player only"
                           : has_min_labels                 ? "with labels for the min player only"
                                                            : "without labels";
  return fmt::format("{} state has {}{}x{} actions (max player by min player), {}.",
                     game.states() == 1 ? "The" : "Each", is_rectangular ? "" : "at most ",
                     row_count, column_count, label_text);
}

/// Returns a space and a sentence on the time dependence or the termination of `game`. Returns an
/// empty string if only the horizon terminates a stationary game.
std::string describe_dynamics(const Game& game) {
  const GameData& data = game.data();
  if (game.is_time_dependent()) return " Each time step has its own rewards and transitions.";
  if (!data.can_terminate) return game.setting().horizon ? "" : " The game never terminates.";
  size_t terminating_count = 0;
  for (size_t i = 0; i < data.state_action_count(); ++i)
    terminating_count += game.can_terminate(i) ? 1 : 0;
  if (terminating_count == data.state_action_count())
    return " Every joint action can terminate the game.";
  return fmt::format(" {} of the {} joint actions{} can terminate the game.", terminating_count,
                     data.state_action_count(),
                     game.states() == 1 ? "" : ", counted over all states,");
}

/// Returns sentences with the objective, start distributions, parameters and variables of
/// `instance`.
std::string describe_instance_setting(const Instance& instance) {
  const Game& game = instance.game;
  std::string text =
      fmt::format("The game has {} and {}.", format_count(game.states(), "state"),
                  game.is_discounted() ? "the discount " + format_certified_digits(game.gamma())
                                       : describe_objective(game));
  if (!game.data().terminal_values.empty())
    text +=
        " The terminal values of the states are " + format_short_list(game.terminal_values()) + ".";
  if (!game.setting().rho.empty())
    text += " The start distribution rho is " + format_short_list(game.rho()) + ".";
  if (!game.setting().sigma.empty())
    text += " The start distribution sigma is " + format_short_list(game.sigma()) + ".";
  if (!instance.choices.empty()) text += " Parameters: " + format_choices(instance.choices) + ".";
  if (!instance.variables.empty())
    text += " Variables of the claim: " + format_variables(instance.variables) + ".";
  return text;
}

}  // namespace

Report make_game_report(const Game& game, std::string kind, int digits,
                        std::vector<std::string> notes) {
  notes.insert(notes.begin(), game.setting().notes.begin(), game.setting().notes.end());
  if (!game.data().terminal_values.empty() && !game.setting().horizon)
    notes.emplace_back(
        "The game's terminal values have no effect, because they are paid at the horizon and the "
        "game has no horizon.");
  return {.kind = std::move(kind),
          .digits = digits,
          .notes = std::move(notes),
          .input_paths = game.setting().input_files,
          .compute_game_rounding = [game] { return game.rounding(); }};
}

void append_game_title(Page& page, const Game& game) {
  if (!game.setting().title.empty()) page.title += ": " + game.setting().title;
}

void add_state_table(Page& page, const Game& game, std::vector<std::string> header,
                     const std::function<std::vector<std::string>(size_t)>& make_row) {
  constexpr size_t max_row_count = 1000;
  header.insert(header.begin(), "state");
  ReportTable table{std::move(header)};
  for (size_t s = 0; s < std::min(game.states(), max_row_count); ++s) {
    std::vector<std::string>& row = table.rows.emplace_back(make_row(s));
    row.insert(row.begin(), game.state_name(s));
  }
  page.add_block(std::move(table));
  if (game.states() > max_row_count)
    page.add_paragraph(fmt::format(
        "The table shows the first {} of the {} states. The JSON output (--json) has all states.",
        max_row_count, game.states()));
}

std::string describe_game(const Game& game) {
  const std::string states_text = "The game has " + format_count(game.states(), "state");
  if (!game.is_time_dependent() && game.transition_count() == 0 && !game.setting().average)
    return states_text + " and terminates after one time step. " + describe_actions(game);
  return fmt::format("{} and {}. {}{}", states_text, describe_objective(game),
                     describe_actions(game), describe_dynamics(game));
}

std::string format_exact_or_rounded(const Real& x, int decimal_places, bool print_exact) {
  return print_exact && x.is_exact() ? format_exact_fraction(x.to_fraction())
                                     : proved_places(x, decimal_places);
}

bool are_close_when_printed(const Real& a, const Real& b) {
  return !a.is_infinite() && !surely_equal(a, b) &&
         !surely_less(max(abs(a), abs(b)), 10'000 * abs(a - b));
}

std::string format_difference(const Real& a, const Real& b) {
  const PrecisionScope scope(limits::precision_bits);
  return format_certified_digits(a - b, 3);
}

std::string format_short_list(RealSpan numbers) {
  const auto formatted_numbers =
      map_elements(numbers, [](const Real& x) { return format_certified_digits(x); });
  return fmt::format("{}", fmt::join(formatted_numbers, " "));
}

std::string format_option(std::string name, const std::string& value) {
  std::ranges::replace(name, '_', '-');
  return "--" + name + (value.empty() ? "" : " " + value);
}

std::string format_options(const Choices& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters.to_text_pairs())
    text += (text.empty() ? "" : " ") + format_option(name, value);
  return text;
}

std::string format_required_parameters(const Choices& required_parameters) {
  Choices counts = required_parameters;
  counts.erase("budget");
  const std::optional<Real> budget = required_parameters.find("budget");
  return fmt::format("the bound would be non-vacuous with {}, {}", format_options(counts),
                     budget ? "which requires " + format_options({{"budget", *budget}})
                            : "but such a run exceeds the limits on work");
}

void write_parameter_values(JsonWriter& json, const Choices& parameters) {
  json.write_object([&] {
    for (const auto& [name, value] : parameters.to_text_pairs()) json.write_member(name, value);
  });
}

void add_instance(Page& page, const Instance& instance) {
  const Game& game = instance.game;
  page.add_paragraph(describe_instance_setting(instance));
  page.add_paragraph(
      "Each state has a table, with a row for each action a of the max player and a column for "
      "each action b of the min player. An entry reads \"reward -> next state\". If the next state "
      "is random, each possible next state follows its probability.");
  const GameDraft draft = to_draft(game);
  for (size_t s = 0; s < game.states(); ++s) {
    ReportTable table{{format_state_location(game.state_name(s))}, {}, {}};
    for (size_t b = 0; b < game.column_count(s); ++b)
      table.header.push_back("b = " + game.action_name(Player::min, s, b));
    for (size_t a = 0; a < game.row_count(s); ++a) {
      table.rows.push_back({"a = " + game.action_name(Player::max, s, a)});
      for (const StateActionEntry& entry : draft.states[s].entries.row(a))
        table.rows.back().push_back(format_state_action_entry(game, entry));
    }
    page.add_block(std::move(table));
  }
  const auto& [x, f] = instance.policies;
  const Vector& V = instance.value;
  if (x.empty() && f.empty() && V.empty()) return;
  add_state_table(page, game,
                  {x.empty() ? "" : "max policy x", f.empty() ? "" : "min policy f",
                   V.empty() ? "" : "value function V"},
                  [&](size_t s) -> std::vector<std::string> {
                    return {x.empty() ? "" : format_short_list(x[s]),
                            f.empty() ? "" : format_short_list(f[s]),
                            V.empty() ? "" : format_certified_digits(V[s])};
                  });
}

Report make_game_written_report(const Game& game, const std::string& path,
                                std::vector<std::string> notes) {
  Report report = make_game_report(game, "written", 0, std::move(notes));
  report.write_members = [=](JsonWriter& json) {
    json.write_member("path", path);
    json.write_member("states", game.states());
    json.write_member("transitions", game.transition_count());
  };
  report.fill_page = [=](Page& page, bool) {
    page.conclusion =
        fmt::format("Wrote a game with {} and {} to {}.", format_count(game.states(), "state"),
                    format_count(game.transition_count(), "transition"), path);
  };
  return report;
}

}  // namespace nashcert
