#include <fmt/format.h>

#include <cmath>

#include "nashcert/game/arrays.hpp"
#include "nashcert/game/builder.hpp"
#include "nashcert/game/draft.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "table_format.hpp"

namespace nashcert {
namespace {

std::string format_float_cell(const Real& x) {
  const double nearest_double = to_nearest_double(x);
  if (!std::isfinite(nearest_double) || (nearest_double == 0 && !x.is_zero())) {
    throw InputError("a table stores float64 numbers, and " + format_certified_digits(x) +
                     " is outside their range; expected 0 or a magnitude from 5e-324 to 1.8e308. "
                     "Write the game as .json");
  }
  return fmt::format("{}", nearest_double);
}

bool is_exact_as_float(const Real& x) { return surely_equal(parse_real(format_float_cell(x)), x); }

/// Returns true if the float cells of `entry` would be read as different probabilities, or its
/// termination probability would be read as a rounding error.
bool needs_exact_outcomes(const StateActionEntry& entry) {
  std::vector<Outcome> float_outcomes;
  for (const auto& [t, p] : entry.successors) {
    if (t == termination_state) continue;
    if (!is_exact_as_float(p)) return true;
    float_outcomes.push_back({t, parse_literal(format_float_cell(p))});
  }
  return entry.successors.contains(termination_state) &&
         may_be_rounding_error(float_outcomes, entry.successors.at(termination_state));
}

class TableWriter {
 public:
  explicit TableWriter(const Game& game) : game_(game), draft_(to_draft(game)) {
    for (const std::string& name : game.data().state_names) {
      if (name.empty()) {
        throw InputError(
            fmt::format("the state at index {} has an empty name; a table requires non-empty names",
                        escaped_state_names_.size()));
      }
      escaped_state_names_.push_back(escape_table_label(name, true));
    }
    has_exact_columns_ = !is_exact_as_float(game.gamma());
    draft_.for_each_entry([&](const StateActionEntry& entry) {
      has_exact_columns_ =
          has_exact_columns_ || !is_exact_as_float(entry.reward) || needs_exact_outcomes(entry);
    });
  }

  void write_rows(Output& out) const {
    std::vector<std::string> header{"state", "a_max", "a_min", "u_max", "u_min", "to_state"};
    if (has_exact_columns_) header.insert(header.end(), {"exact_u", "exact_to_state"});
    header.emplace_back("format");
    write_csv_row(out, header);
    const std::string discount_cell = format_float_cell(game_.gamma());
    std::vector<std::string> discount_row{"delta", "", "", discount_cell, discount_cell};
    discount_row.resize(header.size());
    if (has_exact_columns_) discount_row[header.size() - 3] = format_exact_cell(game_.gamma());
    discount_row.back() = table_format;
    write_csv_row(out, discount_row);
    for (size_t s = 0; s < game_.states(); ++s) {
      for (size_t a = 0; a < game_.row_count(s); ++a) {
        for (size_t b = 0; b < game_.column_count(s); ++b) write_csv_row(out, make_row(s, a, b));
      }
    }
  }

 private:
  /// Returns an empty cell if the float cell of `x` is exact, and otherwise the exact value after
  /// an apostrophe, which prevents a spreadsheet program from converting a fraction to a date.
  static std::string format_exact_cell(const Real& x) {
    return is_exact_as_float(x) ? "" : "'" + format_exact_fraction(x.to_fraction());
  }

  std::vector<std::string> make_row(size_t s, size_t a, size_t b) const {
    const StateActionEntry& entry = draft_.states[s].entries(a, b);
    std::vector<std::string> cells{escaped_state_names_[s],
                                   escape_table_label(game_.action_name(Player::max, s, a), false),
                                   escape_table_label(game_.action_name(Player::min, s, b), false),
                                   format_float_cell(entry.reward),
                                   format_float_cell(-entry.reward),
                                   ""};
    std::string& to_state_cell = cells.back();
    std::string exact_to_state_cell = "'";
    for (const auto& [t, p] : entry.successors) {
      if (t == termination_state) continue;
      to_state_cell += fmt::format("{}{}: {}", to_state_cell.empty() ? "" : ", ",
                                   escaped_state_names_[t], format_float_cell(p));
      exact_to_state_cell +=
          (exact_to_state_cell.size() > 1 ? " " : "") + format_exact_fraction(p.to_fraction());
    }
    if (has_exact_columns_)
      cells.insert(cells.end(), {format_exact_cell(entry.reward),
                                 needs_exact_outcomes(entry) ? exact_to_state_cell : ""});
    cells.emplace_back();
    return cells;
  }

  const Game& game_;
  GameDraft draft_;
  std::vector<std::string> escaped_state_names_;
  bool has_exact_columns_ = false;
};

}  // namespace

void write_csv_table(Output& out, const Game& game) { TableWriter(game).write_rows(out); }

}  // namespace nashcert
