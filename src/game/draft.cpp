#include "nashcert/game/draft.hpp"

#include "nashcert/game/builder.hpp"

namespace nashcert {

Game build_game(const GameDraft& draft) {
  GameBuilder builder;
  std::vector<Outcome> outcomes;
  for (const DraftState& state : draft.states) {
    builder.add_state(state.name, state.entries.row_count(), state.entries.column_count(),
                      state.details);
    builder.set_terminal_value(state.terminal_value);
    for (const StateActionEntry& entry : state.entries) {
      outcomes.clear();
      for (const auto& [next_state, p] : entry.successors)
        outcomes.push_back({next_state, {p.to_fraction()}});
      builder.add_entry(entry.reward.to_fraction(), outcomes);
    }
  }
  return std::move(builder).build_game(draft.setting);
}

GameDraft to_draft(const Game& game) {
  const auto make_entry = [&](size_t entry_index) {
    StateActionEntry entry{game.reward(entry_index), {}};
    game.for_each_successor(
        entry_index, [&](Index next_state, const Real& p) { entry.successors[next_state] += p; });
    if (game.can_terminate(entry_index))
      entry.successors[termination_state] = game.termination_probability(entry_index);
    return entry;
  };
  const Vector terminal_values = game.terminal_values();
  const auto make_state = [&](size_t s) {
    return DraftState{
        game.state_name(s),
        {game.row_count(s), game.column_count(s),
         [&](size_t a, size_t b) { return make_entry(game.state_action_index(s, a, b)); }},
        {game.details(Player::max, s), game.details(Player::min, s)},
        terminal_values[s]};
  };
  GameDraft draft{game.setting(), tabulate(game.states(), make_state)};
  draft.setting.rounding.merge(game.data().exact().rounding);
  return draft;
}

DraftState make_absorbing_state(std::string name, Index successor, const Real& reward) {
  return {std::move(name),
          {1, 1, [&](size_t, size_t) { return StateActionEntry{reward, {{successor, 1}}}; }},
          {}};
}

}  // namespace nashcert
