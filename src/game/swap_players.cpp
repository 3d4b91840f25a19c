#include "nashcert/game/builder.hpp"

namespace nashcert {
namespace {

/// Returns the stationary `game` with each stage matrix transposed, and with `setting`.
Game transpose_step(const Game& game, GameSetting setting) {
  const GameData& data = game.data();
  const ExactEntries& exact_entries = data.exact();
  const Vector terminal_values = game.terminal_values();
  GameBuilder builder;
  GameBuilder::Weights weights;
  for (size_t s = 0; s < game.states(); ++s) {
    builder.add_state(game.state_name(s), game.column_count(s), game.row_count(s),
                      {game.details(Player::min, s), game.details(Player::max, s)});
    builder.set_terminal_value(terminal_values[s]);
    for (size_t b = 0; b < game.column_count(s); ++b) {
      for (size_t a = 0; a < game.row_count(s); ++a) {
        const size_t entry_index = game.state_action_index(s, a, b);
        for (const size_t i : data.transition_indices(entry_index))
          weights.emplace_back(data.next_state[i], exact_entries.weight[i]);
        builder.add_weighted_entry(exact_entries.reward[entry_index], weights,
                                   exact_entries.total_weight[entry_index]);
      }
    }
  }
  setting.rounding.merge(exact_entries.rounding);
  return std::move(builder).build_game(std::move(setting));
}

}  // namespace

Game swap_players(const Game& game) {
  GameSetting setting = game.setting();
  setting.later_step_data.clear();
  if (!game.is_time_dependent()) return transpose_step(game, std::move(setting));
  return make_time_dependent_game(tabulate(game.steps(), [&](size_t h) {
    return transpose_step(game.at_step(h), h == 0 ? setting : GameSetting());
  }));
}

}  // namespace nashcert
