#include "nashcert/game/action_indices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/game/builder.hpp"
#include "nashcert/support/error.hpp"

namespace nashcert {

std::vector<size_t> resolve_action_indices(const Game& game, Player player,
                                           std::span<const std::optional<std::int64_t>> indices) {
  if (indices.size() != game.states()) {
    throw InputError(fmt::format(
        "the {} player's policy has {} action indices; expected one for each of {} states",
        to_name(player), indices.size(), game.states()));
  }
  constexpr size_t no_action = SIZE_MAX;
  std::vector<size_t> actions_by_index = tabulate(indices.size(), [&](size_t s) {
    const auto action_index = static_cast<size_t>(indices[s].value_or(0));
    return action_index < game.action_count(player, s) ? action_index : no_action;
  });
  std::vector<size_t> actions_by_label = tabulate(indices.size(), [&](size_t s) {
    const std::vector<std::string>& labels = game.details(player, s).labels;
    if (labels.empty() || !indices[s]) return actions_by_index[s];
    const auto match = std::ranges::find(labels, std::to_string(*indices[s]));
    return match == labels.end() ? no_action : static_cast<size_t>(match - labels.begin());
  });
  const auto first_invalid_action = std::ranges::find(actions_by_index, no_action);
  const bool are_labels_valid = !std::ranges::contains(actions_by_label, no_action);
  if (first_invalid_action != actions_by_index.end()) {
    if (are_labels_valid) return actions_by_label;
    const auto s = static_cast<size_t>(first_invalid_action - actions_by_index.begin());
    throw InputError(fmt::format("{}: the action index is {}; expected 0 to {} for the {} player",
                                 format_state_location(game.state_name(s)), *indices[s],
                                 game.action_count(player, s) - 1, to_name(player)));
  }
  if (!are_labels_valid || actions_by_label == actions_by_index) return actions_by_index;
  const auto s = static_cast<size_t>(std::ranges::mismatch(actions_by_index, actions_by_label).in1 -
                                     actions_by_index.begin());
  throw InputError(
      fmt::format("{0}: the {2} player's action {1} is ambiguous: the label \"{1}\" and the index "
                  "{1} select different actions; expected labels as strings, or rows of "
                  "probabilities",
                  format_state_location(game.state_name(s)), *indices[s], to_name(player)));
}

}  // namespace nashcert
