#include "row_player.hpp"

#include <fmt/format.h>

#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

bool has_role_name(const std::string& name, Player player) {
  const std::string key = to_lower_case(name);
  const std::string role = to_name(player);
  return key == role || key == role + "imizer" || key == role + "imiser";
}

}  // namespace

Game apply_row_player(const Game& game, const ReadOptions& options) {
  if (options.row_player != Player::min) return game;
  GameSetting setting = game.setting();
  setting.notes.emplace_back(
      "The file's first player was read as the min player, and its second player as the max "
      "player.");
  return swap_players(game.with_setting(std::move(setting)));
}

Replay apply_row_player(Replay replay, const ReadOptions& options) {
  if (options.row_player == Player::min && replay.is_counterexample()) {
    throw InputError(
        "--row-player min does not apply to a counterexample; expected a game file without the key "
        "\"replay\"");
  }
  replay.instance.game = apply_row_player(replay.instance.game, options);
  return replay;
}

std::string describe_players(std::string_view first_name, std::string_view second_name,
                             const ReadOptions& options) {
  if (options.row_player == Player::min) std::swap(first_name, second_name);
  return fmt::format("The max player is {}, and the min player is {}.", quote_text(first_name),
                     quote_text(second_name));
}

PlayerRoles::PlayerRoles(const std::string& first_name, const std::string& second_name,
                         const ReadOptions& options) {
  const bool names_imply_min_first =
      has_role_name(first_name, Player::min) || has_role_name(second_name, Player::max);
  const bool names_imply_max_first =
      has_role_name(first_name, Player::max) || has_role_name(second_name, Player::min);
  if (names_imply_min_first && options.row_player == Player::max) {
    throw InputError(
        fmt::format("--row-player max contradicts the players' names {} and {}, which "
                    "imply that the first player minimises; expected --row-player min "
                    "or no option",
                    quote_text(first_name), quote_text(second_name)));
  }
  const bool first_minimises = options.row_player == Player::min;
  reverses_order = names_imply_min_first && !first_minimises;
  uses_second_payoff = names_imply_min_first || (first_minimises && !names_imply_max_first);
  if (!names_imply_min_first && !names_imply_max_first) {
    note = describe_players(first_name, second_name, options) +
           " The reported values are the max player's payoffs.";
  }
}

}  // namespace nashcert
