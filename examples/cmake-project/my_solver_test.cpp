#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <limits>
#include <nashcert/game/arrays.hpp>
#include <nashcert/testing/matchers.hpp>
#include <vector>

namespace {

// The solver under test: value iteration for an MDP, in which only the max player chooses.
std::vector<double> solve_mdp(const nashcert::Game& game) {
  const nashcert::DenseGame arrays(game);
  const size_t state_count = arrays.state_count;
  const double discount = game.gamma().estimate();
  std::vector<double> value(state_count, 0.0);
  for (int sweep = 0; sweep < 400; ++sweep) {
    const std::vector<double> previous_value = value;
    for (size_t s = 0; s < state_count; ++s) {
      value[s] = -std::numeric_limits<double>::infinity();
      for (size_t a = 0; a < game.action_count(nashcert::Player::max, s); ++a) {
        const size_t index = s * arrays.action_counts.max + a;
        double q = arrays.reward[index];
        for (size_t t = 0; t < state_count; ++t)
          q += discount * arrays.transition[index * state_count + t] * previous_value[t];
        value[s] = std::max(value[s], q);
      }
    }
  }
  return value;
}

RC_GTEST_PROP(MySolver, FindsTheOptimalValue, ()) {
  // The discount is at most 1 - 1/10, and the min player has one action.
  const nashcert::SearchSpace space{.effective_horizon = 10, .min_player_action_limit = 1};
  const nashcert::Game game = *nashcert::testing::games(space);
  NASHCERT_RC_ASSERT_THAT(solve_mdp(game), nashcert::testing::IsValueOf(game, 1e-9));
}

}  // namespace
