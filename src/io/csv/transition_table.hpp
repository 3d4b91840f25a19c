#pragma once

#include "nashcert/io/csv.hpp"
#include "nashcert/io/game_file.hpp"

/// A transition table has one row per transition: state, actions, next state, probability, reward.
namespace nashcert {

/// The column indices of a transition table.
struct TransitionColumns {
  /// Finds the index of each role in `column_names`. Throws InputError if a required column is
  /// missing, or two columns have the same role.
  explicit TransitionColumns(const std::vector<std::string>& column_names);

  size_t state = 0;
  PerPlayer<std::optional<size_t>> action;
  size_t next_state = 0;
  size_t probability = 0;
  size_t reward = 0;
  std::optional<size_t> done;
  /// The indices of the columns that have no recognised role, except a column of row indices.
  std::vector<size_t> unused_columns;
  /// True if the state column is named idstatefrom, as in the MDP library CRAAM. In that format, a
  /// state with no rows is terminal.
  bool is_craam = false;
};

/// Returns true if `column_name` is a name for the acting player, such as "player" or "turn".
/// Transition tables do not support such a column.
bool is_player_column(std::string_view column_name);

/// Reads the rows that follow document.rows()[header_index]. Throws InputError if one is malformed.
Game read_transition_table(const CsvDocument& document, size_t header_index,
                           const ReadOptions& options);

}  // namespace nashcert
