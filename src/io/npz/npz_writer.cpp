// Writes a game as NumPy arrays in an .npz archive. Since float64 cannot represent every rational,
// the archive also contains the game's JSON text as an exact sidecar.

#include <algorithm>

#include "nashcert/io/game_file.hpp"
#include "nashcert/support/error.hpp"
#include "npy.hpp"
#include "zip_archive.hpp"

namespace nashcert {
namespace {

std::string serialise_array(const char* dtype, const std::vector<size_t>& shape,
                            const auto& entries) {
  return serialise_npy(dtype, shape, std::as_bytes(std::span(entries)));
}

std::string serialise_text(const std::string& text) {
  return serialise_array(("|S" + std::to_string(text.size())).c_str(), {}, text);
}

/// Returns true if the dense transition array, whose size is quadratic in the state count, would
/// have more than 2e7 entries and a density below 1/4.
bool should_write_sparse(const Game& game) {
  const auto state_count = static_cast<double>(game.states());
  const auto joint_action_count = game.most_actions(Player::max) * game.most_actions(Player::min);
  const double dense_entry_count =
      state_count * state_count * static_cast<double>(joint_action_count);
  return dense_entry_count > std::max(2e7, 4 * static_cast<double>(game.transition_count()));
}

}  // namespace

void write_npz_replay(Output& out, const Replay& replay) {
  const Game& game = replay.instance.game;
  if (game.is_time_dependent()) {
    throw InputError(
        "an .npz file cannot represent tables that differ by step, and the game has separate "
        "tables for " +
        std::to_string(game.steps()) + " steps; write the game as .json");
  }
  const bool is_sparse = should_write_sparse(game);
  const DenseGame dense_game(game, is_sparse);
  const std::vector<size_t> reward_shape{dense_game.state_count, dense_game.action_counts.max,
                                         dense_game.action_counts.min};
  std::map<std::string, std::string> members{
      {"axes.npy", serialise_text("sabt")},
      {"discount.npy", serialise_array("<f8", {}, std::array{to_nearest_double(game.gamma())})},
      {"reward.npy", serialise_array("<f8", reward_shape, dense_game.reward)},
      {"nashcert_game.npy", serialise_text(to_json_text(replay))}};
  if (is_sparse) {
    members["transition_data.npy"] =
        serialise_array("<f8", {dense_game.column_indices.size()}, dense_game.transition);
    members["transition_indices.npy"] =
        serialise_array("<i8", {dense_game.column_indices.size()}, dense_game.column_indices);
    members["transition_indptr.npy"] =
        serialise_array("<i8", {dense_game.row_offsets.size()}, dense_game.row_offsets);
  } else {
    members["transition.npy"] =
        serialise_array("<f8", {reward_shape[0], reward_shape[1], reward_shape[2], reward_shape[0]},
                        dense_game.transition);
  }
  if (game.data().can_terminate)
    members["ending.npy"] = serialise_array("<f8", reward_shape, dense_game.ending);
  const auto add_integer_member = [&](const char* name, size_t count) {
    members[name] = serialise_array("<i8", {}, std::array{static_cast<std::int64_t>(count)});
  };
  if (game.setting().horizon) add_integer_member("horizon.npy", game.steps());
  if (game.setting().average) add_integer_member("average.npy", 1);
  if (!game.data().terminal_values.empty())
    members["terminal_value.npy"] =
        serialise_array("<f8", {dense_game.state_count}, dense_game.terminal);
  for (const Player player : both_players) {
    if (!std::ranges::contains(dense_game.mask[player], 0)) continue;
    members[std::string(to_name(player)) + "_mask.npy"] = serialise_array(
        "<i8", {dense_game.state_count, dense_game.action_counts[player]}, dense_game.mask[player]);
  }
  out << serialise_zip(members);
}

}  // namespace nashcert
