#include "nashcert/equilibrium/policy_values.hpp"
#include "solver/test_games.hpp"

namespace nashcert {
namespace {

/// Returns an equivalent game with a copy of the states for each step, and a final copy that pays
/// the terminal values.
Game unroll_horizon(const Game& game) {
  const auto state_count = static_cast<Index>(game.states());
  GameDraft draft{{.discount = game.gamma()}, {}};
  for (Index h = 0; h <= game.steps(); ++h) {
    for (DraftState state : to_draft(game.at_step(h % game.steps())).states) {
      state.name += " at " + std::to_string(h);
      for (StateActionEntry& entry : state.entries) {
        StateActionEntry unrolled_entry{h < game.steps() ? entry.reward : state.terminal_value, {}};
        for (const auto& [t, p] : entry.successors)
          unrolled_entry.successors[t == termination_state || h == game.steps()
                                        ? termination_state
                                        : t + (h + 1) * state_count] += p;
        entry = unrolled_entry;
      }
      draft.states.push_back(state);
    }
  }
  return build_game(draft);
}

TEST(FiniteHorizon, MatchesUnrolledGame) {
  expect_property([] {
    const Game game = *testing::games(
        {.max_state_count = 4, .beyond_paper_form = true, .objective = Objective::finite});
    const SolutionData solution = solve(game, 30).data();
    RC_ASSERT(!verify(game, solution));
    Table step_values =
        tabulate(game.steps() + 1, [&](size_t h) { return get_step_values(game, solution, h); });
    RC_ASSERT(are_near(flatten_table(step_values), solve(unroll_horizon(game), 30).value(), 28));
  });
}

TEST(FiniteHorizon, CertifiesInFloat64AndFixedPoint) {
  const auto make_step_game = [](std::uint64_t seed) {
    GameDraft draft = to_draft(make_garnet_game(30, "1", seed));
    if (seed == 0) draft.states[3].terminal_value = ratio(100, 3);
    return build_game(draft);
  };
  const Game game = make_time_dependent_game(tabulate(12, make_step_game));
  Vector expected_values = solve(unroll_horizon(game), 25).value();
  expected_values.resize(game.states());
  for (const int digits : {6, 20}) {
    EXPECT_TRUE(reaches_precision(game, digits));
    EXPECT_TRUE(are_near(solve(game, digits).value(), expected_values, digits - 1));
  }
}

TEST(FiniteHorizon, DiscountedOnlyFunctionsRejectFiniteHorizon) {
  const Game game = make_garnet_game(3).with_setting({.discount = ratio(1, 2), .horizon = 2});
  const Policy x = make_uniform_policy(game, Player::max);
  EXPECT_THAT(capture_error_message<NotApplicable>([&] { policy_value(game, x, x); }),
              HasSubstr("a horizon of 2 time steps"));
  EXPECT_EQ(check(claim_named("lemma-1"), {game}).verdict, Verdict::not_applicable);
}

}  // namespace
}  // namespace nashcert
