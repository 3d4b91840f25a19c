/// @file
/// Looks up states by name, and reads JSON tables that have one entry per state.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nashcert/game/game.hpp"
#include "nashcert/io/json.hpp"

namespace nashcert {

/// A hash map from state names to state indices.
class StateIndex {
 public:
  /// Builds the map.
  /// @param state_names The name of each state. The vector must outlive this object.
  /// @throws InputError If a name is repeated.
  explicit StateIndex(const std::vector<std::string>& state_names);
  StateIndex(const StateIndex&) = delete;
  StateIndex& operator=(const StateIndex&) = delete;
  /// Releases the map.
  ~StateIndex();

  /// Returns the state names in index order.
  const std::vector<std::string>& names() const { return names_; }

  /// Looks up a state.
  /// @param name The state name.
  /// @return The state index.
  /// @throws InputError If no state has that name.
  Index get_index(std::string_view name) const;

  /// Orders the entries of a table by state.
  /// @param table An object keyed by state name, or a list in state order.
  /// @return A pointer into `table` for each state, or null for a state that `table` omits.
  /// @throws InputError If `table` has the wrong type or length, or an unknown or repeated name.
  std::vector<const Json*> get_entries(const Json& table) const;

  /// Reads a distribution over states.
  /// @param table The probabilities, in a form that get_entries accepts. An omitted entry is 0.
  /// @param[in,out] rounding Records any normalisation of the probabilities.
  /// @return One probability for each state.
  /// @throws InputError If `table` is malformed or is not a distribution.
  Vector read_distribution(const Json& table, RoundingSummary& rounding) const;

 private:
  struct Map;
  const std::vector<std::string>& names_;
  std::unique_ptr<Map> map_;
};

/// Tests whether a game's state names could be mistaken for different state indices.
/// @param game The game whose n state names are tested.
/// @return True if the names are an unsorted permutation of the integers 0 to n - 1, or 1 to n.
bool has_permuted_numeric_names(const Game& game);

/// Checks that a per-state list has the same meaning in state order and in numeric name order.
/// @param game The game that defines the state names.
/// @param table A per-state table. Only a list with one entry per state is checked.
/// @throws InputError If has_permuted_numeric_names(game) is true and the two orders assign
/// different entries to a state.
void require_unambiguous_order(const Game& game, const Json& table);

}  // namespace nashcert
