#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/discount.hpp"
#include "io/labelled_state_builder.hpp"
#include "io/row_player.hpp"
#include "nashcert/game/arrays.hpp"
#include "nashcert/io/state_index.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/text.hpp"
#include "table_format.hpp"

namespace nashcert {
namespace {

/// Returns `cell` in lower case, with spaces replaced by underscores.
std::string to_column_key(std::string_view cell) {
  std::string key = to_lower_case(cell);
  std::ranges::replace(key, ' ', '_');
  return key;
}

struct TableColumns {
  TableColumns(const CsvRow& header, const ReadOptions& options)
      : keys(map_elements(header.cells, to_column_key)) {
    std::vector<size_t> action_columns;
    size_t payoff_column_count = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (keys[i].starts_with("a_")) action_columns.push_back(i);
      if (keys[i].starts_with("u_")) ++payoff_column_count;
      if (keys[i].starts_with("phi_"))
        phi.emplace_back(i, unescape_formula(header.cells[i].substr(4)));
    }
    if (action_columns.size() != 2 || payoff_column_count != 2) {
      throw InputError(
          fmt::format("the header has {} a_ columns and {} u_ columns; expected two of each",
                      action_columns.size(), payoff_column_count));
    }
    const std::string& first_key = keys[action_columns[0]];
    const std::string& second_key = keys[action_columns[1]];
    if (!options.row_player && first_key.ends_with('2') &&
        second_key == first_key.substr(0, first_key.size() - 1) + "1") {
      throw InputError(fmt::format(
          "the column {} precedes {}, so the player who maximises is ambiguous; expected "
          "--row-player max if it is the player of the first column, or --row-player min otherwise",
          quote_text(first_key), quote_text(second_key)));
    }
    const PlayerRoles roles(header.cells[action_columns[0]].substr(2),
                            header.cells[action_columns[1]].substr(2), options);
    player_note = roles.note;
    payoff = {get_required_column("u" + first_key.substr(1)),
              get_required_column("u" + second_key.substr(1))};
    if (roles.uses_second_payoff) std::swap(payoff.max, payoff.min);
    action = {action_columns[0], action_columns[1]};
    if (roles.reverses_order) std::swap(action.max, action.min);
    state = get_required_column("state");
    to_state = find_column("to_state");
    if (to_state.has_value() == !phi.empty())
      throw InputError(fmt::format("expected either a to_state column or phi_ columns; got {}",
                                   to_state ? "both" : "neither"));
    exact_payoff = find_column("exact_u");
    exact_to_state = find_column("exact_to_state");
    format = find_column("format");
  }

  /// Returns the quoted names of the columns that the reader ignores, such as a user's notes.
  std::vector<std::string> list_unused_columns() const {
    std::vector<std::string> unused_keys;
    for (const std::string& key : keys) {
      const auto known_keys = {"", "state", "to_state", "exact_u", "exact_to_state", "format"};
      const bool has_prefix =
          key.starts_with("a_") || key.starts_with("u_") || key.starts_with("phi_");
      if (!has_prefix && !std::ranges::contains(known_keys, key))
        unused_keys.push_back(quote_text(key));
    }
    return unused_keys;
  }

  std::optional<size_t> find_column(const std::string& key) const {
    if (const auto count = std::ranges::count(keys, key); count > 1) {
      throw InputError(fmt::format("the column {} is repeated: it occurs {} times; expected once",
                                   quote_text(key), count));
    }
    const size_t index = std::ranges::find(keys, key) - keys.begin();
    return index < keys.size() ? std::optional(index) : std::nullopt;
  }

  size_t get_required_column(const std::string& key) const {
    if (const auto column = find_column(key)) return *column;
    throw InputError(fmt::format("the column {} is missing; expected it in the header {}",
                                 quote_text(key),
                                 quote_text(fmt::format("{}", fmt::join(keys, ",")))));
  }

  std::vector<std::string> keys;
  size_t state = 0;
  PerPlayer<size_t> action;
  PerPlayer<size_t> payoff;
  std::optional<size_t> to_state;
  std::vector<std::pair<size_t, std::string>> phi;
  std::optional<size_t> exact_payoff;
  std::optional<size_t> exact_to_state;
  std::optional<size_t> format;
  std::optional<std::string> player_note;
};

std::string format_row_location(const CsvRow& row) { return fmt::format("row {}", row.number); }

std::string_view strip_apostrophe(std::string_view cell) {
  return cell.substr(cell.starts_with('\'') ? 1 : 0);
}

bool have_same_nearest_double(const Literal& a, const Literal& b) {
  return to_nearest_double(Real(a.value)) == to_nearest_double(Real(b.value));
}

class TableReader {
 public:
  TableReader(const CsvDocument& document, TableColumns columns, const ReadOptions& options)
      : options_(options),
        number_parser_(document, options.decimal_mark),
        has_decimal_commas_(options.decimal_mark ? options.decimal_mark == ','
                                                 : document.separator() != ','),
        columns_(std::move(columns)),
        body_(std::ranges::find_if(document.rows(), is_table_header) + 1, document.rows().end()),
        format_(read_format_version()),
        state_names_(collect_state_names()),
        state_index_(state_names_) {}

  Game read_game(std::vector<std::string> notes) {
    if (columns_.player_note) notes.push_back(*columns_.player_note);
    match_phi_columns();
    for (const std::string& name : state_names_) {
      if (name.contains(':')) names_with_colons_.insert(name);
    }
    std::optional<Real> discount;
    std::vector<LabelledStateBuilder> state_builders(state_names_.size());
    for (const CsvRow& row : body_) {
      with_error_context(
          [&] { return format_row_location(row); },
          [&] {
            if (row.cells.size() > columns_.keys.size()) {
              throw InputError(
                  fmt::format("the row has more cells ({0}) than the header ({1}); expected at "
                              "most {1}, so quote a cell that has commas",
                              row.cells.size(), columns_.keys.size()));
            }
            if (!is_discount_row(row))
              return read_entry(row, state_builders[state_index_.get_index(read_state_name(row))]);
            if (discount) {
              throw InputError("this is a second delta row, after one with the discount " +
                               format_lossless_number(*discount) + "; expected at most one");
            }
            if (columns_.to_state && !row.cell(columns_.action.max).empty() &&
                std::ranges::contains(state_names_, row.cell(*columns_.to_state))) {
              throw InputError(fmt::format(
                  "the state name delta is reserved for the row of discounts, but this row has the "
                  "action {}; expected empty action cells, or another state name",
                  quote_text(row.cell(columns_.action.max))));
            }
            discount = Real(read_payoff(row, 1, "the two players' discounts differ"));
          });
    }
    GameBuilder builder;
    for (size_t s = 0; s < state_builders.size(); ++s)
      state_builders[s].build_state(state_names_[s], builder);
    if (const auto unused_columns = columns_.list_unused_columns(); !unused_columns.empty())
      notes.push_back(fmt::format(
          "The {} {} of the table {} ignored.", unused_columns.size() == 1 ? "column" : "columns",
          fmt::join(unused_columns, ", "), unused_columns.size() == 1 ? "was" : "were"));
    if (first_terminating_row_) {
      notes.push_back(fmt::format(
          "The transition probabilities in row {} sum to less than 1. In every such row, the "
          "missing probability was read as the probability that the game terminates.",
          *first_terminating_row_));
    }
    return std::move(builder).build_game(
        {.discount = resolve_discount(options_, discount), .notes = std::move(notes)});
  }

 private:
  /// Returns the first cell of the format column that starts with "nashcert-", or an empty string
  /// if there is none. Throws InputError if that format is not supported.
  std::string read_format_version() const {
    for (const CsvRow& row : body_) {
      if (!columns_.format || !row.cell(*columns_.format).starts_with("nashcert-")) continue;
      const std::string& format = row.cell(*columns_.format);
      if (format != table_format_v1) require_format(format, table_format);
      return format;
    }
    return {};
  }

  std::string read_label(std::string_view cell) const {
    std::string label = unescape_formula(cell);
    if (format_ != table_format || !label.contains('%')) return label;
    // The leading space prevents the removal of an initial U+FEFF as a byte-order mark.
    return to_utf8_text(" " + unescape_table_label(label)).substr(1);
  }

  std::string read_state_name(const CsvRow& row) const {
    return read_label(row.cell(columns_.state));
  }

  /// Unless the table has a to_state column, resolves each phi_ column to a state name, ignoring
  /// case if exactly one state matches. Throws InputError if a state has no phi_ column.
  void match_phi_columns() {
    if (columns_.to_state) return;
    std::multimap<std::string, const std::string*> names_by_key;
    for (const std::string& name : state_names_) names_by_key.emplace(to_lower_case(name), &name);
    std::set<std::string_view> phi_names;
    for (auto& [column, name] : columns_.phi) {
      if (names_by_key.count(to_lower_case(name)) == 1)
        name = *names_by_key.find(to_lower_case(name))->second;
      phi_names.insert(name);
    }
    for (const std::string& name : state_names_) {
      if (phi_names.contains(name)) continue;
      throw InputError("the column " + quote_text("phi_" + name) +
                       " is missing; expected a phi_ column for each state, even if all its "
                       "probabilities are 0");
    }
  }

  bool is_discount_row(const CsvRow& row) const {
    const std::string& name = row.cell(columns_.state);
    return name == "delta" ||
           (to_lower_case(name) == "delta" && row.cell(columns_.action.max).empty());
  }

  std::vector<std::string> collect_state_names() const {
    std::vector<std::string> state_names;
    std::set<std::string> seen_names;
    for (const CsvRow& row : body_) {
      if (row.cell(columns_.state).empty())
        throw InputError(format_row_location(row) + ": the state is empty; expected a state name");
      if (!is_discount_row(row) && seen_names.insert(read_state_name(row)).second)
        state_names.push_back(read_state_name(row));
    }
    return state_names;
  }

  Literal read_cell_number(const CsvRow& row, size_t column_index) const {
    return with_error_context([&] { return "column " + quote_text(columns_.keys[column_index]); },
                              [&] { return number_parser_.parse_cell(row.cell(column_index)); });
  }

  /// Returns the max player's payoff in `row`, taken from exact_u if both round to the same float64
  /// value. Throws InputError with `mismatch_message` unless the min player's payoff is `sign`
  /// (1 or -1) times the max player's.
  Fraction read_payoff(const CsvRow& row, int sign, const char* mismatch_message) const {
    const Literal max_payoff = read_cell_number(row, columns_.payoff.max);
    const Real min_payoff(read_cell_number(row, columns_.payoff.min).value);
    if (!surely_equal(Real(max_payoff.value), sign * min_payoff)) {
      throw InputError(fmt::format(
          "{}: {} and {}; expected {}", mismatch_message, quote_text(row.cell(columns_.payoff.max)),
          quote_text(row.cell(columns_.payoff.min)), sign > 0 ? "equal values" : "a sum of 0"));
    }
    if (!columns_.exact_payoff || row.cell(*columns_.exact_payoff).empty()) return max_payoff.value;
    const Literal exact_payoff = parse_literal(strip_apostrophe(row.cell(*columns_.exact_payoff)));
    return have_same_nearest_double(exact_payoff, max_payoff) ? exact_payoff.value
                                                              : max_payoff.value;
  }

  /// Parses a to_state cell, which is empty, a label, or "label: p, label: p".
  std::vector<Outcome> parse_outcome_list(std::string_view text) const {
    if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
    const auto find_state = [&](std::string_view label) {
      label = trim_whitespace(label);
      if (label.size() >= 2 && label.starts_with('"') && label.ends_with('"'))
        label = label.substr(1, label.size() - 2);
      return state_index_.get_index(read_label(label));
    };
    if (format_.empty() && names_with_colons_.contains(text)) {
      throw InputError("the to_state cell " + quote_text(text) +
                       " could be a state name, or a name and a probability; expected an explicit "
                       "probability after a name with a colon, so append \": 1\"");
    }
    const std::vector<std::string_view> items = split_text(text, ',');
    if (!items.empty() && !text.contains(':')) return {{find_state(text), {{1, 1}, true}}};
    std::vector<Outcome> outcomes;
    for (size_t i = 0; i < items.size(); ++i) {
      const size_t colon_offset = items[i].rfind(':');
      if (colon_offset == std::string_view::npos)
        throw InputError("expected next states of the form \"label: p, label: p\"; got " +
                         quote_text(text));
      const Index state = find_state(items[i].substr(0, colon_offset));
      std::string probability_text(items[i].substr(colon_offset + 1));
      if (has_decimal_commas_ && i + 1 < items.size() && !items[i + 1].contains(':'))
        probability_text.append(".").append(items[++i]);
      outcomes.push_back({state, parse_literal(probability_text)});
    }
    return outcomes;
  }

  std::vector<Outcome> read_outcomes(const CsvRow& row) const {
    std::vector<Outcome> outcomes;
    if (columns_.to_state) outcomes = parse_outcome_list(row.cell(*columns_.to_state));
    for (const auto& [column, name] : columns_.phi) {
      Literal p = read_cell_number(row, column);
      if (!p.value.numerator.is_zero())
        outcomes.push_back({state_index_.get_index(name), std::move(p)});
    }
    if (!columns_.exact_to_state) return outcomes;
    const std::vector<Outcome> exact_outcomes =
        map_elements(split_text(strip_apostrophe(row.cell(*columns_.exact_to_state)), ' '),
                     [](std::string_view p) { return Outcome{0, {parse_literal(p).value}}; });
    const auto have_same_float_probability = [](const Outcome& a, const Outcome& b) {
      return have_same_nearest_double(a.probability, b.probability);
    };
    if (!std::ranges::equal(outcomes, exact_outcomes, have_same_float_probability)) return outcomes;
    for (size_t i = 0; i < outcomes.size(); ++i)
      outcomes[i].probability = exact_outcomes[i].probability;
    return outcomes;
  }

  /// Handles a positive missing mass m = 1 - sum(outcomes). Appends m as the termination
  /// probability with --ending missing, or if the table has a nashcert format and m is not a
  /// rounding error. Otherwise throws InputError unless m is a decimal rounding error <= 1e-5.
  void resolve_missing_mass(const CsvRow& row, std::vector<Outcome>& outcomes) {
    const Real missing_mass = compute_missing_mass(outcomes);
    if (!surely_less(0, missing_mass)) return;
    const auto is_decimal = [](const Outcome& outcome) { return outcome.probability.is_decimal; };
    const bool is_normalisable = surely_at_most(missing_mass, negative_power_of_ten(5)) &&
                                 std::ranges::all_of(outcomes, is_decimal);
    const bool is_rounding_error = format_ == table_format_v1
                                       ? is_normalisable
                                       : may_be_rounding_error(outcomes, missing_mass);
    if (options_.missing_mass_terminates || (!format_.empty() && !is_rounding_error)) {
      append_termination_outcome(outcomes);
      if (!first_terminating_row_) first_terminating_row_ = row.number;
    } else if (!is_rounding_error || !is_normalisable) {
      throw_probability_deficit(missing_mass);
    }
  }

  void read_entry(const CsvRow& row, LabelledStateBuilder& state_builder) {
    const PerPlayer<std::string> actions{read_label(row.cell(columns_.action.max)),
                                         read_label(row.cell(columns_.action.min))};
    LabelledStateBuilder::Entry& entry = state_builder.add_entry(actions);
    const auto format_location = [&] {
      return fmt::format("{}, actions ({}, {})", format_state_location(read_state_name(row)),
                         quote_text(actions.max), quote_text(actions.min));
    };
    with_error_context(format_location, [&] {
      entry = {read_payoff(row, -1, "the game is not zero-sum; the payoffs are"),
               read_outcomes(row)};
      resolve_missing_mass(row, entry.outcomes);
    });
  }

  const ReadOptions& options_;
  CsvNumberParser number_parser_;
  bool has_decimal_commas_;
  TableColumns columns_;
  std::span<const CsvRow> body_;
  std::string format_;
  std::vector<std::string> state_names_;
  std::set<std::string_view> names_with_colons_;
  StateIndex state_index_;
  std::optional<size_t> first_terminating_row_;
};

}  // namespace

bool is_table_header(const CsvRow& row) {
  const auto keys = map_elements(row.cells, to_column_key);
  const auto has_prefix = [&](std::string_view prefix) {
    return std::ranges::any_of(keys,
                               [&](const std::string& key) { return key.starts_with(prefix); });
  };
  return !has_comment_prefix(row) && std::ranges::contains(keys, "state") &&
         (has_prefix("u_") || (has_prefix("a_") && !is_transition_header(row.cells)));
}

Game read_csv_table(CsvDocument& document, const ReadOptions& options) {
  if (options.labels) {
    throw InputError(fmt::format(
        "--labels is for a payoff matrix, but row {} is the header of a table; omit the option",
        std::ranges::find_if(document.rows(), is_table_header)->number));
  }
  const CsvRow header = *std::ranges::find_if(document.rows(), is_table_header);
  TableColumns columns = with_error_context(format_row_location(header),
                                            [&] { return TableColumns(header, options); });
  for (const CsvRow& row : document.rows()) {
    if (row.number >= header.number) break;
    if (has_comment_prefix(row) || !is_numeric(row.cell(columns.payoff.max)) ||
        !is_numeric(row.cell(columns.payoff.min)))
      continue;
    throw InputError(format_row_location(row) +
                     " has payoffs but is above the header; expected data rows below it");
  }
  // A first cell "# s" is ambiguous if a state s exists: it is either a state name that starts
  // with "#", or a row of state s that was commented out.
  std::set<std::string> first_cells;
  for (const CsvRow& row : document.rows()) first_cells.insert(row.cells[0]);
  std::vector<std::string> notes = document.drop_comments([&](const CsvRow& row) {
    if (row.number < header.number || !is_numeric(row.cell(columns.payoff.max))) return false;
    if (columns.state == 0 &&
        first_cells.contains(std::string(trim_whitespace(row.cells[0].substr(1))))) {
      throw InputError(fmt::format(
          "row {} could be a comment or a data row, because it starts with {}; delete the row if "
          "it is a comment, or put an apostrophe before the #",
          row.number, quote_text(row.cells[0])));
    }
    return true;
  });
  return apply_row_player(
      TableReader(document, std::move(columns), options).read_game(std::move(notes)), options);
}

}  // namespace nashcert
