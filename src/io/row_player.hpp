#pragma once

#include "nashcert/io/game_file.hpp"

/// Determines which player of a file maximises. A reader builds the game with the file's first
/// player as the row player, and then calls apply_row_player.
namespace nashcert {

/// Returns `replay`, with the players swapped if options.row_player is min. In that case it throws
/// InputError if `replay` is a counterexample.
Replay apply_row_player(Replay replay, const ReadOptions& options);
/// Returns `game`, with the players swapped and a note added if options.row_player is min.
Game apply_row_player(const Game& game, const ReadOptions& options);

/// Returns a note that assigns the roles max and min to two players, named in file order.
std::string describe_players(std::string_view first_name, std::string_view second_name,
                             const ReadOptions& options);

/// The assignment of the roles max and min to a file's two players, derived from their names and
/// from options.row_player.
struct PlayerRoles {
  /// Throws InputError if options.row_player is max but the names imply that the first player
  /// minimises, as "min" for `first_name` or "max" for `second_name` does.
  PlayerRoles(const std::string& first_name, const std::string& second_name,
              const ReadOptions& options);

  /// True if the reader must use the second player as the row player.
  bool reverses_order = false;
  /// True if the rewards are the second player's payoffs, in a file that lists both.
  bool uses_second_payoff = false;
  /// The note that identifies the max player. It is unset if the names identify the roles.
  std::optional<std::string> note;
};

}  // namespace nashcert
