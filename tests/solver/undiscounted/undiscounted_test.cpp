#include "nashcert/equilibrium/policy_values.hpp"
#include "nashcert/game/objective.hpp"
#include "solver/test_games.hpp"

namespace nashcert {
namespace {

Game make_seeded_game(std::uint64_t seed, Objective objective, size_t max_state_count = 5,
                      size_t max_action_count = 3) {
  Random random(seed);
  return build_game(generate_game_draft(random, {.max_state_count = max_state_count,
                                                 .max_action_count = max_action_count,
                                                 .beyond_paper_form = true,
                                                 .objective = objective}));
}

/// Returns a copy of `game` in which only actions that can terminate have rewards.
Game make_recursive_game(const Game& game) {
  GameDraft draft = to_draft(game);
  draft.for_each_entry([](StateActionEntry& entry) {
    if (!entry.successors.contains(termination_state)) entry.reward = 0;
  });
  return build_game(draft);
}

TEST(Undiscounted, EnclosesKnownValues) {
  const std::string case_directory = NASHCERT_ROOT "/tests/cases/undiscounted/";
  const Json expected_cases = Json::parse(read_bytes(case_directory + "expected.json"));
  ASSERT_EQ(expected_cases.keys.size(), 12);
  for (const std::string& case_name : expected_cases.keys) {
    const Game game = read_game(case_directory + case_name + ".json");
    const SolutionData solution = solve(game, 30).data();
    EXPECT_TRUE(reaches_precision(game, 30)) << case_name;
    const bool has_no_optimal_policy = case_name == "gate-reach" || case_name == "purgatory-3";
    for (size_t s = 0; s < game.states(); ++s) {
      const Json* expected_json = expected_cases.at(case_name).find(game.state_name(s));
      if (expected_json == nullptr) continue;
      const Real expected_value =
          expected_json->text == "inf" ? Real::infinity() : expected_json->as_real();
      EXPECT_TRUE(surely_at_most(to_extended_real(solution.lower[s]), expected_value)) << case_name;
      EXPECT_TRUE(surely_at_most(expected_value, to_extended_real(solution.upper[s]))) << case_name;
      EXPECT_NE(solution.is_exact(s), has_no_optimal_policy) << case_name;
    }
  }
}

TEST(Undiscounted, ReachesPrecisionOnRecursiveGames) {
  for (std::uint64_t seed = 0; seed < 1000; ++seed)
    EXPECT_TRUE(reaches_precision(make_recursive_game(make_seeded_game(seed, Objective::total)), 9))
        << seed;
}

TEST(Undiscounted, ReachesPrecisionOn95PercentOfRandomGames) {
  int total_success_count = 0;
  int average_success_count = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const Game game = make_seeded_game(seed, Objective::average);
    average_success_count += reaches_precision(game, 9) ? 1 : 0;
    total_success_count += reaches_precision(game.with_infinite_horizon(1), 9) ? 1 : 0;
  }
  EXPECT_GE(total_success_count, 190);
  EXPECT_GE(average_success_count, 190);
}

TEST(Undiscounted, DiscountedValuesConvergeToTotalAndAverageRewards) {
  const Real discount_complement = negative_power_of_ten(60);
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Game game = make_seeded_game(seed, Objective::total, 3);
    const Vector discounted_values =
        solve(game.with_infinite_horizon(1 - discount_complement), 9).value();
    const SolutionData total_solution = solve(game, 9).data();
    const SolutionData average_solution = solve(with_average_reward(game), 9).data();
    const auto is_within_bounds = [](const SolutionData& solution, size_t s, const Real& v) {
      return surely_at_most(min(to_extended_real(solution.lower[s]), 1'000'000),
                            v + negative_power_of_ten(5)) &&
             surely_at_most(v - negative_power_of_ten(5),
                            max(to_extended_real(solution.upper[s]), -1'000'000));
    };
    for (size_t s = 0; s < game.states(); ++s) {
      EXPECT_TRUE(is_within_bounds(total_solution, s, discounted_values[s])) << seed;
      EXPECT_TRUE(is_within_bounds(average_solution, s, discount_complement * discounted_values[s]))
          << seed;
    }
  }
}

TEST(Undiscounted, DiscountEqualsTerminationProbability) {
  expect_property([] {
    const Game game = *make_game_generator();
    GameDraft draft = to_draft(game);
    draft.setting.discount = 1;
    draft.for_each_entry([&](StateActionEntry& entry) {
      for (auto& successor : entry.successors) successor.second *= game.gamma();
      entry.successors[termination_state] += 1 - game.gamma();
    });
    const Game terminating_game = build_game(draft);
    const Vector V = solve(game, 30).value();
    RC_ASSERT(are_near(solve(terminating_game, 30).value(), V, 28));
    RC_ASSERT(are_near(
        solve(find_discounted_equivalent(terminating_game).value_or(terminating_game), 30).value(),
        V, 28));
  });
}

/// Returns the disjoint union of `games`.
Game make_disjoint_union(const std::vector<Game>& games) {
  GameDraft draft{{.discount = 1, .average = games[0].setting().average}, {}};
  for (const Game& game : games) {
    const auto state_offset = static_cast<Index>(draft.states.size());
    for (DraftState state : to_draft(game).states) {
      state.name = std::to_string(draft.states.size());
      for (StateActionEntry& entry : state.entries) {
        for (const auto& [t, p] : std::exchange(entry.successors, {}))
          entry.successors[t == termination_state ? t : state_offset + t] = p;
      }
      draft.states.push_back(state);
    }
  }
  return build_game(draft);
}

TEST(Undiscounted, RewardPerturbationMatchesExactValues) {
  for (const Objective objective : {Objective::total, Objective::average}) {
    std::vector<Game> games;
    Vector expected_values;
    for (std::uint64_t seed = 0; expected_values.size() < 4'000; ++seed) {
      const Game game = make_seeded_game(seed, objective);
      games.push_back(fix_player_policy(game, Player::min, make_uniform_policy(game, Player::min)));
      std::ranges::move(solve(games.back(), 30).value(), std::back_inserter(expected_values));
    }
    const Game game = make_disjoint_union(games);
    ASSERT_TRUE(reaches_precision(game, 8));
    EXPECT_THAT(sup_norm(subtract_extended(solve(game, 8).value(), expected_values)),
                IsAtMost(negative_power_of_ten(7)));
  }
}

TEST(Undiscounted, AverageRewardMatchesDiscountedLimitOnErgodicGame) {
  const Game game = make_garnet_game(300, "0.999999");
  const Vector average_values = solve(with_average_reward(game), 20).value();
  EXPECT_TRUE(reaches_precision(with_average_reward(game), 20));
  EXPECT_TRUE(are_near(average_values, negative_power_of_ten(6) * solve(game, 3).value(), 5));
}

TEST(Undiscounted, BigMatchReturnsCertifiedBoundsAndShortfall) {
  const Game game = with_average_reward(read_test_game("big-match"));
  const SolutionData solution = solve(game, 9).data();
  EXPECT_FALSE(verify(game, solution));
  EXPECT_THAT(solution.shortfall, HasSubstr("No stationary policies"));
  EXPECT_THAT(Real(solution.lower[0]), IsExactly(0));
  EXPECT_THAT(Real(solution.upper[0]), IsExactly(ratio(1, 2)));
}

}  // namespace
}  // namespace nashcert
