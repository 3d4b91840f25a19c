// Recasts an instance so that its rewards lie in [0, 1] and its game never terminates.

#include <fmt/format.h>

#include "nashcert/game/paper_form.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/proofs_checks/paper.hpp"

namespace nashcert {

RecastInstance recast_to_unit_rewards(const Instance& instance) {
  const PaperForm form(instance.game);
  RecastInstance recast{{form.game, instance.choices, {}, clip_values(form.game, instance.value)},
                        form.format_notes()};
  if (!recast.notes.empty())
    recast.notes.emplace_back(
        "The numbers in this report are those of the transformed game, not of the original game.");
  if (const Real clipping_error = sup_norm(instance.value - recast.instance.value);
      !clipping_error.is_zero()) {
    recast.notes.push_back(fmt::format(
        "The given value function was clipped to the range [0, {}], which changed each entry by at "
        "most {}.",
        format_lossless_number(form.game.effective_horizon()), format_upper_bound(clipping_error)));
  }
  if (!instance.value.empty()) recast.instance.value.resize(form.game.states());
  for (const Player player : both_players) {
    if (!instance.policies[player].empty())
      recast.instance.policies[player] = form.extend_policy(instance.policies[player]);
  }
  return recast;
}

}  // namespace nashcert
