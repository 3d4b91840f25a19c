#include "pair_solution.hpp"

#include <fmt/format.h>

#include "nashcert/game/builder.hpp"

namespace nashcert::evaluation {

void require_zero_reward(const Game& game, size_t s, size_t entry_index) {
  const GameData& data = game.data();
  if (data.is_from_floats ? data.float_reward[entry_index] == 0
                          : game.reward(entry_index).is_zero())
    return;
  throw NotApplicable(fmt::format(
      "the total reward is not a convergent sum: the policies return forever to {}, where they "
      "earn the reward {}; expected zero rewards at such states, or use a discount or the average",
      format_state_location(game.state_name(s)), data.float_reward[entry_index]));
}

}  // namespace nashcert::evaluation
