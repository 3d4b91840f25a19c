#pragma once

// Games and serialisers that the tests of several file formats share.

#include "support/helpers.hpp"

namespace nashcert {

/// Returns the JSON text of `game` with only its discount, state names, rewards and transitions.
inline std::string serialise_entries(const Game& game) {
  GameDraft draft = to_draft(game);
  draft.setting = {.discount = game.gamma()};
  for (DraftState& state : draft.states) state.details = {};
  return to_json_text({{build_game(draft)}});
}

inline std::string serialise_game(void (*write_format)(Output&, const Game&), const Game& game) {
  return write_to_string([&](Output& out) { write_format(out, game); });
}

/// Generates a game whose first state and its max actions have names with CSV, JSON or non-ASCII
/// special characters. The discount is divided by 1 or 3, so float64 may not represent it.
inline Game generate_game_with_special_names() {
  GameDraft draft = to_draft(*make_game_generator());
  draft.setting.discount /= *rc::gen::element(1, 3);
  const std::string special_name = *rc::gen::element<std::string>(
      "=1+1", "-1", "état", "a, b: c", "'quoted", "#x", "say \"x\"", "a;b");
  draft.states[0].name = special_name;
  draft.states[0].details.max.labels = tabulate(draft.states[0].entries.row_count(), [&](size_t a) {
    return special_name + std::to_string(a);
  });
  return build_game(draft);
}

inline Game to_normal_form_game(const Game& game) {
  GameDraft draft{{}, {to_draft(game).states[0]}};
  draft.states[0].name = "s0";
  draft.for_each_entry(
      [](StateActionEntry& entry) { entry.successors = {{termination_state, 1}}; });
  return build_game(draft);
}

inline constexpr std::string_view valid_game_text =
    R"({"format": "nashcert-game/1", "discount": "9/10", "rho": {"play": 1}, "states": [
  {"name": "play", "max_actions": ["up", "down"], "reward": [[1, 0], [0, "1/2"]],
   "next": [[{"play": 0.5, "rest": 0.5}, {}], [{"rest": 1}, {"play": "1/3", "$end": "2/3"}]]},
  {"next": [[{"play": 1}]], "reward": [[0]], "min_features": [[1, 2]], "name": "rest"}]})";

}  // namespace nashcert
