#include "discrepancies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace nashcert {
namespace {

/// Returns the number of significant digits, from 6 to 40, that shows about 3 digits of the
/// largest difference in `entries`.
int count_distinguishing_digits(const std::vector<ComparedEntry>& entries) {
  const Vector errors = map_elements(
      entries, [](const ComparedEntry& entry) { return abs(entry.compute_difference()); });
  const size_t worst_index = argmax(errors);
  if (errors[worst_index].is_infinite()) return 6;
  const double shared_digits =
      (entries[worst_index].expected.estimate_log2() - errors[worst_index].estimate_log2()) *
      std::log10(2.0);
  return shared_digits > 3 ? static_cast<int>(std::ceil(std::min(shared_digits, 37.0))) + 3 : 6;
}

/// Returns the column titles and cells that locate `entry`: its step, state and actions.
std::vector<std::pair<std::string, std::string>> locate_compared_entry(
    const Game& game, const Discrepancy& discrepancy, const ComparedEntry& entry, bool has_steps) {
  const Quantity quantity = discrepancy.quantity;
  std::vector<std::pair<std::string, std::string>> cells;
  if (quantity == Quantity::td_fixed_point)
    cells.emplace_back("feature", std::to_string(entry.column));
  if (has_single_row(quantity)) return cells;
  const size_t s = entry.row % game.states();
  if (has_steps) cells.emplace_back("time step", std::to_string(entry.row / game.states()));
  cells.emplace_back("state", game.state_name(s));
  const auto add_action = [&](Player player, size_t action_index) {
    cells.emplace_back(fmt::format("{} player's action", to_name(player)),
                       game.action_name(player, s, action_index));
  };
  if (quantity == Quantity::q || quantity == Quantity::advantage) {
    add_action(Player::max, entry.column / game.column_count(s));
    add_action(Player::min, entry.column % game.column_count(s));
  } else if (is_gradient(quantity) || is_gae(quantity) ||
             (is_policy(quantity) && !discrepancy.is_exploitability)) {
    add_action(get_quantity_player(quantity), entry.column);
  }
  return cells;
}

std::string describe_compared_entries(const Discrepancy& discrepancy) {
  const char* name = get_quantity_name(discrepancy.quantity);
  const std::string selection =
      discrepancy.entries.size() < discrepancy.entry_count
          ? fmt::format(" (the {} largest errors among {} entries)", discrepancy.entries.size(),
                        discrepancy.entry_count)
          : "";
  if (!discrepancy.is_exploitability)
    return fmt::format("Expected and received {}{}:", name, selection);
  return fmt::format(
      "The optimal value (expected), and the value of the received {} against the opponent's best "
      "response (received){}:",
      name, selection);
}

}  // namespace

void add_compared_entries(Page& page, const Game& game, const Discrepancy& discrepancy) {
  if (discrepancy.entries.empty()) return;
  const int digit_count = count_distinguishing_digits(discrepancy.entries);
  const bool has_steps = std::ranges::any_of(
      discrepancy.entries, [&](const ComparedEntry& entry) { return entry.row >= game.states(); });
  ReportTable table;
  for (const ComparedEntry& entry : discrepancy.entries) {
    auto cells = locate_compared_entry(game, discrepancy, entry, has_steps);
    cells.emplace_back("expected", format_plain_decimal(entry.expected, digit_count));
    cells.emplace_back("received", format_plain_decimal(entry.received, digit_count));
    cells.emplace_back("received - expected", format_plain_decimal(entry.compute_difference()));
    table.header = map_elements(cells, [](const auto& cell) { return cell.first; });
    table.rows.push_back(map_elements(cells, [](const auto& cell) { return cell.second; }));
  }
  page.add_paragraph(describe_compared_entries(discrepancy));
  page.add_block(std::move(table));
}

std::string describe_likely_cause(const Cause& cause) {
  return fmt::format(
      "Likely cause ({}): The numbers match those of a solver with the following known bug, "
      "but a different bug could produce them too. \"{}\"",
      cause.id, cause.explanation);
}

}  // namespace nashcert
