#include "nashcert/io/state_index.hpp"

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <charconv>

#include "nashcert/support/error.hpp"
#include "nashcert/support/suggestion.hpp"

namespace nashcert {

struct StateIndex::Map : tsl::robin_map<std::string_view, Index> {};

StateIndex::StateIndex(const std::vector<std::string>& state_names)
    : names_(state_names), map_(std::make_unique<Map>()) {
  map_->reserve(state_names.size());
  for (Index s = 0; s < state_names.size(); ++s) {
    const auto [entry, is_new] = map_->emplace(state_names[s], s);
    if (is_new) continue;
    throw InputError(
        fmt::format("two states have the name {}, at indices {} and {}; expected "
                    "unique names",
                    quote_text(state_names[s]), entry->second, s));
  }
}

StateIndex::~StateIndex() = default;

Index StateIndex::get_index(std::string_view name) const {
  const auto entry = map_->find(name);
  if (entry == map_->end()) {
    throw InputError(fmt::format("no state has the name {}; expected one of the {} state names{}",
                                 quote_unknown_name(name, names_), names_.size(),
                                 names_.empty() ? "" : ", such as " + quote_text(names_[0])));
  }
  return entry->second;
}

std::vector<const Json*> StateIndex::get_entries(const Json& table) const {
  if (!table.is_object() && !table.is_array())
    throw_unexpected_value("an object keyed by state name, or a list in state order", table);
  if (table.is_array() && table.items.size() != names_.size()) {
    throw InputError(fmt::format("the list has {} entries for {} states; expected one per state",
                                 table.items.size(), names_.size()));
  }
  std::vector<const Json*> entries(names_.size());
  for (size_t i = 0; i < table.items.size(); ++i) {
    const Json*& entry = entries[table.is_array() ? i : get_index(table.keys[i])];
    if (entry != nullptr)
      throw InputError("the state " + quote_text(table.keys[i]) +
                       " is given twice; expected one entry");
    entry = &table.items[i];
  }
  return entries;
}

Vector StateIndex::read_distribution(const Json& table, RoundingSummary& rounding) const {
  const std::vector<const Json*> entries = get_entries(table);
  std::vector<Outcome> outcomes;
  for (Index s = 0; s < entries.size(); ++s) {
    if (entries[s] != nullptr) outcomes.push_back({s, entries[s]->as_literal()});
  }
  return to_distribution(outcomes, entries.size(), rounding);
}

bool has_permuted_numeric_names(const Game& game) {
  std::vector<size_t> name_numbers;
  for (const std::string& name : game.data().state_names) {
    size_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (std::to_string(number) != name) return false;
    name_numbers.push_back(number);
  }
  const auto [min_number, max_number] = std::ranges::minmax(name_numbers);
  return min_number <= 1 && max_number - min_number + 1 == name_numbers.size() &&
         !std::ranges::is_sorted(name_numbers);
}

void require_unambiguous_order(const Game& game, const Json& table) {
  if (!table.is_array() || table.items.size() != game.states() || !has_permuted_numeric_names(game))
    return;
  const size_t first_number = std::ranges::contains(game.data().state_names, "0") ? 0 : 1;
  for (size_t s = 0; s < game.states(); ++s) {
    if (table.items[s] == table.items[parse_count(game.state_name(s)) - first_number]) continue;
    throw InputError(
        fmt::format("the list is ambiguous: it could be in the game's state order, where state {} "
                    "is named {}, or in numeric order of the names; pass a dictionary by state",
                    s, quote_text(game.state_name(s))));
  }
}

}  // namespace nashcert
