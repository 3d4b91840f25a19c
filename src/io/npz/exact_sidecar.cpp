#include "exact_sidecar.hpp"

#include <algorithm>

#include "nashcert/game/draft.hpp"

namespace nashcert {
namespace {

/// Returns true if `array` is in row-major order and contains exactly `entries`.
template <class T>
bool has_same_entries(const NumberArray& array, const std::vector<T>& entries) {
  const auto type =
      std::is_same_v<T, double> ? NumberArray::Type::float64 : NumberArray::Type::int64;
  size_t entry_count = 1;
  for (size_t axis = array.shape.size(); axis-- > 0; entry_count *= array.shape[axis]) {
    if (array.strides[axis] != entry_count) return false;
  }
  return array.type == type &&
         std::ranges::equal(std::span(static_cast<const T*>(array.data), entry_count), entries);
}

/// Returns true if `arrays` has the state count, action counts and axis order that write_npz uses
/// for `sidecar`.
bool has_sidecar_shape(const ArrayGame& arrays, const Game& sidecar) {
  std::vector shape{sidecar.states(), sidecar.most_actions(Player::max),
                    sidecar.most_actions(Player::min)};
  const bool has_reward_shape = arrays.reward.shape == shape;
  shape.push_back(sidecar.states());
  return arrays.axes == "sabt" && arrays.reward_axes.value_or("sab") == "sab" &&
         (arrays.sparse ? has_reward_shape : arrays.transition.shape == shape);
}

/// Records which groups of arrays equal those that write_npz produces for the sidecar.
struct UneditedArrays {
  UneditedArrays(const ArrayGame& arrays, const Game& sidecar) {
    const DenseGame sidecar_arrays(sidecar, arrays.sparse.has_value());
    rewards = has_same_entries(arrays.reward, sidecar_arrays.reward) &&
              (arrays.terminal ? has_same_entries(*arrays.terminal, sidecar_arrays.terminal)
                               : sidecar.data().terminal_values.empty());
    transitions =
        has_same_entries(arrays.transition, sidecar_arrays.transition) &&
        (arrays.ending ? has_same_entries(*arrays.ending, sidecar_arrays.ending)
                       : !sidecar.data().can_terminate) &&
        (!arrays.sparse ||
         (std::ranges::equal(arrays.sparse->row_offsets, sidecar_arrays.row_offsets) &&
          std::ranges::equal(arrays.sparse->column_indices, sidecar_arrays.column_indices)));
    masks = std::ranges::all_of(both_players, [&](Player player) {
      return arrays.mask[player]
                 ? has_same_entries(*arrays.mask[player], sidecar_arrays.mask[player])
                 : !std::ranges::contains(sidecar_arrays.mask[player], 0);
    });
  }

  bool rewards;
  bool transitions;
  bool masks;
};

std::vector<size_t> list_unmasked_actions(const ArrayGame& arrays, const Game& sidecar,
                                          Player player, size_t s) {
  const std::optional<NumberArray>& mask = arrays.mask[player];
  std::vector<size_t> actions;
  for (size_t i = 0; i < sidecar.most_actions(player); ++i) {
    if (!mask || !mask->is_zero(s * mask->strides[0] + i * mask->strides[1])) actions.push_back(i);
  }
  return actions;
}

/// Copies the labels, features, and unedited terminal value and rewards of `sidecar_state` to
/// `state`, and its transitions if `has_same_transitions` is true. `action_indices` maps each
/// action of `state` to its index in `sidecar_state`; if one is out of range, only the terminal
/// value is restored.
void restore_state(DraftState& state, const DraftState& sidecar_state,
                   const PerPlayer<std::vector<size_t>>& action_indices,
                   bool has_same_transitions) {
  if (to_nearest_double(state.terminal_value) == to_nearest_double(sidecar_state.terminal_value))
    state.terminal_value = sidecar_state.terminal_value;
  if (action_indices.max.back() >= sidecar_state.entries.row_count() ||
      action_indices.min.back() >= sidecar_state.entries.column_count())
    return;
  for (const Player player : both_players) {
    const ActionDetails& exact_details = sidecar_state.details[player];
    if (!exact_details.labels.empty()) {
      state.details[player].labels =
          map_elements(action_indices[player], [&](size_t i) { return exact_details.labels[i]; });
    }
    if (exact_details.features.row_count() == 0) continue;
    state.details[player].features = {
        action_indices[player].size(), exact_details.features.column_count(),
        [&](size_t i, size_t j) { return exact_details.features(action_indices[player][i], j); }};
  }
  for (size_t a = 0; a < action_indices.max.size(); ++a) {
    for (size_t b = 0; b < action_indices.min.size(); ++b) {
      StateActionEntry& entry = state.entries(a, b);
      const StateActionEntry& exact_entry =
          sidecar_state.entries(action_indices.max[a], action_indices.min[b]);
      if (to_nearest_double(entry.reward) == to_nearest_double(exact_entry.reward))
        entry.reward = exact_entry.reward;
      if (has_same_transitions) entry.successors = exact_entry.successors;
    }
  }
}

}  // namespace

Replay merge_exact_sidecar(ArrayGame arrays, GameSetting setting, Replay sidecar) {
  const Game exact_game = sidecar.instance.game;
  if (!has_sidecar_shape(arrays, exact_game)) {
    setting.notes.emplace_back(
        "The arrays in the .npz file differ in shape from the exact JSON copy of the game that the "
        "file stores as nashcert_game. The names, labels, features, start distributions and exact "
        "numbers of that copy were ignored.");
    return {{from_arrays(arrays, std::move(setting))}};
  }
  if (setting.rho.empty()) setting.rho = exact_game.setting().rho;
  if (setting.sigma.empty()) setting.sigma = exact_game.setting().sigma;
  setting.title = exact_game.setting().title;
  setting.source = exact_game.setting().source;
  const UneditedArrays unedited_arrays(arrays, exact_game);
  if (unedited_arrays.rewards && unedited_arrays.transitions && unedited_arrays.masks &&
      arrays.state_names.empty()) {
    sidecar.instance.game = exact_game.with_setting(std::move(setting));
    return sidecar;
  }

  setting.notes.emplace_back(
      "The .npz file was edited after nashcert wrote it. The game was read from the arrays. Data "
      "that the arrays lack was taken from the exact JSON copy of the game that the file stores as "
      "nashcert_game.");
  if (!unedited_arrays.masks && sidecar.is_counterexample()) {
    setting.notes.emplace_back(
        "The settings that replay the counterexample were ignored, because the action masks in the "
        ".npz file have changed.");
    sidecar = {{exact_game}};
  }
  if (arrays.state_names.empty()) arrays.state_names = exact_game.data().state_names;
  GameDraft draft = to_draft(from_arrays(arrays, setting));
  if (unedited_arrays.transitions) draft.setting.rounding = setting.rounding;
  const GameDraft exact_draft = to_draft(exact_game);
  for (size_t s = 0; s < exact_game.states(); ++s) {
    restore_state(draft.states[s], exact_draft.states[s],
                  {list_unmasked_actions(arrays, exact_game, Player::max, s),
                   list_unmasked_actions(arrays, exact_game, Player::min, s)},
                  unedited_arrays.transitions);
  }
  sidecar.instance.game = build_game(draft);
  return sidecar;
}

}  // namespace nashcert
