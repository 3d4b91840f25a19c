// Builds a game from the rows of a transition table.

#include "transition_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "io/discount.hpp"
#include "io/labelled_state_builder.hpp"
#include "io/row_player.hpp"
#include "nashcert/game/arrays.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

/// Returns the integer value of `label`, or std::nullopt if it is not an integer. Floating-point
/// notation is accepted, so 3, 3.0 and 3.000e+00 all yield 3.
std::optional<Integer> parse_integer_label(std::string_view label) {
  if (!is_numeric(label) || label.find_first_of(",/% ") != std::string_view::npos)
    return std::nullopt;
  try {
    Fraction value = parse_real(label).to_fraction();
    return value.denominator == 1 ? std::optional(std::move(value.numerator)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string read_label(const std::string& cell) {
  const bool may_be_float = cell.find_first_of(".eE") != std::string::npos;
  const std::optional<Integer> integer = may_be_float ? parse_integer_label(cell) : std::nullopt;
  return integer ? integer->to_string() : unescape_formula(cell);
}

bool parse_done_flag(const std::string& cell) {
  const std::string text = to_lower_case(read_label(cell));
  if (text == "1" || text == "true" || text == "yes") return true;
  if (text == "0" || text == "false" || text == "no" || text.empty()) return false;
  throw InputError(quote_text(cell) + " is not a truth value; expected 0, 1, false or true");
}

/// The distinct labels of the states, or of one player's actions.
class LabelIndex {
 public:
  void insert(const std::string& label) {
    if (indices_.try_emplace(label, labels_.size()).second) labels_.push_back(label);
  }

  /// Sorts the labels numerically if all are integers, and otherwise preserves the insertion order.
  void sort_labels() {
    const auto values = map_elements(labels_, parse_integer_label);
    if (!std::ranges::all_of(values, [](const auto& value) { return value.has_value(); })) return;
    std::ranges::stable_sort(labels_, {}, [&](const std::string& label) -> const Integer& {
      return *values[indices_.at(label)];
    });
    for (size_t i = 0; i < labels_.size(); ++i) indices_[labels_[i]] = static_cast<Index>(i);
  }

  bool contains(const std::string& label) const { return indices_.contains(label); }
  Index get_index(const std::string& label) const { return indices_.at(label); }
  const std::vector<std::string>& get_labels() const { return labels_; }

 private:
  std::unordered_map<std::string, Index> indices_;
  std::vector<std::string> labels_;
};

class TransitionTableReader {
 public:
  TransitionTableReader(const CsvDocument& document, size_t header_index,
                        const ReadOptions& options)
      : options_(options),
        number_parser_(document, options.decimal_mark),
        column_names_(document.rows()[header_index].cells),
        columns_(column_names_) {
    // With --row-player min, the action column that comes first in the file becomes the row
    // player's. read_game then swaps the players through apply_row_player.
    auto& [max_column, min_column] = columns_.action;
    if (options.row_player == Player::min && min_column && (!max_column || min_column < max_column))
      std::swap(max_column, min_column);
    for (const CsvRow& row : std::span(document.rows()).first(header_index)) {
      if (!has_numeric_probability_and_reward(row) || row.cells[0].starts_with('#')) continue;
      throw InputError(fmt::format(
          "row {} has a transition but is above the header; expected data rows below it",
          row.number));
    }
    for (const CsvRow& row : std::span(document.rows()).subspan(header_index + 1)) {
      if (has_numeric_probability_and_reward(row) || !has_comment_prefix(row))
        rows_.push_back(&row);
    }
    if (rows_.empty()) {
      throw InputError(fmt::format(
          "the table has no row after its header in row {}; expected at least one transition",
          document.rows()[header_index].number));
    }
  }

  Game read_game() {
    GameSetting setting;
    check_unused_columns(setting.notes);
    index_labels();
    auto keys = map_elements(rows_, [&](const CsvRow* row) { return make_state_action_key(*row); });
    std::ranges::stable_sort(keys, {}, &StateActionKey::indices);
    auto groups = keys | std::views::chunk_by([](const StateActionKey& a, const StateActionKey& b) {
                    return a.indices == b.indices;
                  });
    auto group = groups.begin();
    GameBuilder builder;
    size_t terminal_state_count = 0;
    for (Index s = 0; s < states_.get_labels().size(); ++s) {
      LabelledStateBuilder state_builder;
      if (group == groups.end() || (*group).front().indices[0] != s) {
        state_builder.add_entry({"0", "0"}) = {{}, {{termination_state, {{1, 1}}}}};
        ++terminal_state_count;
      }
      for (; group != groups.end() && (*group).front().indices[0] == s; ++group)
        add_state_action(*group, state_builder);
      state_builder.build_state(states_.get_labels()[s], builder);
    }
    if (terminal_state_count > 0) {
      setting.notes.push_back(
          fmt::format("The table names {} without any outgoing transition, so the game terminates "
                      "on reaching {}.",
                      format_count(terminal_state_count, "next state"),
                      terminal_state_count == 1 ? "that state" : "one of those states"));
    }
    setting.discount = resolve_discount(options_, std::nullopt);
    options_.apply_objective(setting);
    return apply_row_player(std::move(builder).build_game(std::move(setting)), options_);
  }

 private:
  struct StateActionKey {
    /// The indices of the state, the row player's action and the column player's action.
    std::array<Index, 3> indices;
    const CsvRow* row;
  };

  bool has_numeric_probability_and_reward(const CsvRow& row) const {
    return is_numeric(row.cell(columns_.probability)) && is_numeric(row.cell(columns_.reward));
  }

  auto parse_cell(const CsvRow& row, size_t column_index, const auto& parse_text) const {
    const auto format_location = [&] {
      return fmt::format("row {}, column {}", row.number, quote_text(column_names_[column_index]));
    };
    return with_error_context(format_location, [&] { return parse_text(row.cell(column_index)); });
  }

  std::string read_state(const CsvRow& row, size_t column_index) const {
    return parse_cell(row, column_index, [](const std::string& cell) {
      if (cell.empty()) throw InputError("the cell is empty; expected a state name");
      if (!cell.starts_with('#')) return read_label(cell);
      throw InputError(quote_text(cell) +
                       " could start a comment or name a state; delete the row, or put an "
                       "apostrophe before the #");
    });
  }

  std::string read_action(const CsvRow& row, Player player) const {
    const std::optional<size_t>& column_index = columns_.action[player];
    return column_index && !row.cell(*column_index).empty() ? read_label(row.cell(*column_index))
                                                            : "0";
  }

  Literal read_number(const CsvRow& row, size_t column_index) const {
    return parse_cell(row, column_index,
                      [&](const std::string& cell) { return number_parser_.parse_cell(cell); });
  }

  bool is_done(const CsvRow& row) const {
    return columns_.done && parse_cell(row, *columns_.done, parse_done_flag);
  }

  /// Appends a note for each unused column that contains text, and skips empty columns. Throws
  /// InputError for a player column, or for a column without text, which could be a step, a cost or
  /// another player's reward.
  void check_unused_columns(std::vector<std::string>& notes) const {
    for (const size_t column_index : columns_.unused_columns) {
      const auto is_text = [&](const CsvRow* row) { return is_label(row->cell(column_index)); };
      const auto is_empty = [&](const CsvRow* row) { return row->cell(column_index).empty(); };
      if (std::ranges::all_of(rows_, is_empty)) continue;
      if (is_player_column(column_names_[column_index]) || std::ranges::none_of(rows_, is_text)) {
        throw InputError(fmt::format(
            "the column {} could change the model, but is not supported; expected only state, "
            "action, max_action, min_action, next_state, probability, reward and done. Rename or "
            "delete it",
            quote_text(column_names_[column_index])));
      }
      notes.push_back("The column " + quote_text(column_names_[column_index]) +
                      " of the table was ignored.");
    }
  }

  void index_labels() {
    for (const CsvRow* row : rows_) {
      if (row->cells.size() > column_names_.size()) {
        throw InputError(
            fmt::format("row {0} has {1} cells, but the header has {2}; expected at "
                        "most {2}",
                        row->number, row->cells.size(), column_names_.size()));
      }
      if (row->cell(0).starts_with('#')) read_state(*row, 0);
      states_.insert(read_state(*row, columns_.state));
      for (const Player player : both_players) actions_[player].insert(read_action(*row, player));
    }
    for (const CsvRow* row : rows_) register_terminal_successor(*row);
    for (const std::string& name : terminal_states_.get_labels()) states_.insert(name);
    states_.sort_labels();
    for (const Player player : both_players) actions_[player].sort_labels();
  }

  /// Adds the next state of `row` to terminal_states_ in two cases. If `done` is set, the cell may
  /// be a placeholder, so it is added only if it is a non-negative integer, which avoids gaps in
  /// the state indices. Otherwise it is added if it has no rows, which throws InputError unless the
  /// table has CRAAM's format or --ending missing is set.
  void register_terminal_successor(const CsvRow& row) {
    if (is_done(row)) {
      const std::string name = read_label(row.cell(columns_.next_state));
      if (parse_integer_label(name).value_or(-1) >= 0) terminal_states_.insert(name);
    } else if (const std::string name = read_state(row, columns_.next_state);
               !states_.contains(name)) {
      if (!columns_.is_craam && !options_.missing_mass_terminates) {
        throw InputError(
            fmt::format("row {}: the next state {} has no rows; expected at least one row for it, "
                        "or --ending missing if it is a terminal state",
                        row.number, quote_text(name)));
      }
      terminal_states_.insert(name);
    }
  }

  StateActionKey make_state_action_key(const CsvRow& row) const {
    return {{states_.get_index(read_state(row, columns_.state)),
             actions_.max.get_index(read_action(row, Player::max)),
             actions_.min.get_index(read_action(row, Player::min))},
            &row};
  }

  void add_state_action(std::span<const StateActionKey> keys,
                        LabelledStateBuilder& state_builder) const {
    check_interrupt();
    auto transitions = map_elements(keys, [&](const StateActionKey& key) {
      const CsvRow& row = *key.row;
      const Index next_state = is_done(row)
                                   ? termination_state
                                   : states_.get_index(read_state(row, columns_.next_state));
      return RewardedTransition{{next_state, read_number(row, columns_.probability)},
                                Real(read_number(row, columns_.reward).value)};
    });
    const CsvRow& first_row = *keys[0].row;
    const PerPlayer<std::string> actions{read_action(first_row, Player::max),
                                         read_action(first_row, Player::min)};
    const auto format_location = [&] {
      return fmt::format("row {}: {}, actions ({}, {})", first_row.number,
                         format_state_location(first_row.cell(columns_.state)),
                         quote_text(actions.max), quote_text(actions.min));
    };
    state_builder.add_entry(actions) = with_error_context(format_location, [&] {
      const Real missing_mass = compute_missing_mass(
          map_elements(transitions, std::mem_fn(&RewardedTransition::outcome)));
      if (options_.missing_mass_terminates && surely_less(0, missing_mass)) {
        transitions.push_back({{termination_state, {missing_mass.to_fraction()}}, 0});
      } else if (surely_less(negative_power_of_ten(5), missing_mass)) {
        throw_probability_deficit(missing_mass);
      }
      return merge_transitions(std::move(transitions));
    });
  }

  const ReadOptions& options_;
  CsvNumberParser number_parser_;
  const std::vector<std::string>& column_names_;
  TransitionColumns columns_;
  std::vector<const CsvRow*> rows_;
  LabelIndex states_;
  LabelIndex terminal_states_;
  PerPlayer<LabelIndex> actions_;
};

}  // namespace

Game read_transition_table(const CsvDocument& document, size_t header_index,
                           const ReadOptions& options) {
  return TransitionTableReader(document, header_index, options).read_game();
}

Game build_game_from_transitions(const std::vector<std::string>& column_names,
                                 std::vector<std::vector<std::string>> columns,
                                 const ReadOptions& options) {
  if (column_names.empty() || columns.size() != column_names.size())
    throw InputError(
        fmt::format("the table has {} columns and {} names; expected equal, nonzero counts",
                    columns.size(), column_names.size()));
  const size_t row_count = columns[0].size();
  std::vector<CsvRow> rows(row_count + 1);
  rows[0].cells = column_names;
  for (size_t column = 0; column < columns.size(); ++column) {
    if (columns[column].size() != row_count) {
      throw InputError(
          fmt::format("the column {} has {} rows, but {} has {}; expected equal counts",
                      quote_text(column_names[column]), columns[column].size(),
                      quote_text(column_names[0]), row_count));
    }
    for (size_t i = 0; i < row_count; ++i) {
      std::string& cell = columns[column][i];
      // In-memory cells have no comment or escape syntax, so a leading # or ' is escaped here to
      // make the reader treat it as literal text.
      rows[i + 1].cells.push_back(cell.find_first_of("#'") == 0 ? escape_formula(cell)
                                                                : std::move(cell));
      rows[i + 1].number = i;
    }
  }
  return read_transition_table(CsvDocument(std::move(rows)), 0, options);
}

}  // namespace nashcert
