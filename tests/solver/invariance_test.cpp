// Transformations of a game whose effect on solve() and evaluate() is known.

#include <functional>

#include "support/helpers.hpp"

namespace nashcert {
namespace {

/// A game and a policy pair, with the expected V* and V^{x,f}.
struct InvarianceCase {
  explicit InvarianceCase(const Game& game)
      : draft(to_draft(game)),
        policies{*testing::policies(game, Player::max), *testing::policies(game, Player::min)},
        expected_values(compute_values()) {}

  Table compute_values() const {
    const Game game = build_game(draft);
    const Evaluation evaluation = evaluate(game, policies, {.digits = 20});
    return {solve(game, 20).value(), evaluation.value};
  }

  void transform_expected_values(const std::function<void(Vector&)>& transform) {
    std::ranges::for_each(expected_values, transform);
  }

  GameDraft draft;
  PerPlayer<Policy> policies;
  Table expected_values;
};

void expect_invariance(const std::function<void(InvarianceCase&)>& transform) {
  expect_property([&] {
    InvarianceCase test_case(*make_game_generator());
    test_case.draft.setting.rho = test_case.draft.setting.sigma = {};
    for (DraftState& state : test_case.draft.states) state.details = {};
    transform(test_case);
    RC_ASSERT(are_near(flatten_table(test_case.compute_values()),
                       flatten_table(test_case.expected_values), 17));
  });
}

TEST(Invariance, ScalingRewardsScalesValues) {
  expect_invariance([](InvarianceCase& test_case) {
    test_case.draft.for_each_entry([](StateActionEntry& entry) { entry.reward *= ratio(7, 3); });
    test_case.transform_expected_values([](Vector& v) { v = ratio(7, 3) * v; });
  });
}

// The rewards are shifted by -5 (1 - gamma). A terminating transition also gets -5 gamma, which is
// the discounted shift of all the steps that it omits.
TEST(Invariance, ShiftingRewardsShiftsValues) {
  expect_invariance([](InvarianceCase& test_case) {
    const Real gamma = test_case.draft.setting.discount;
    test_case.draft.for_each_entry([&](StateActionEntry& entry) {
      entry.reward -= 5 * (1 - gamma + gamma * entry.successors[termination_state]);
    });
    test_case.transform_expected_values([](Vector& v) { v = v - Vector(v.size(), 5); });
  });
}

TEST(Invariance, SwappingPlayersNegatesValues) {
  expect_invariance([](InvarianceCase& test_case) {
    for (DraftState& state : test_case.draft.states) state.entries = state.entries.transpose();
    test_case.draft.for_each_entry([](StateActionEntry& entry) { entry.reward *= -1; });
    std::swap(test_case.policies.max, test_case.policies.min);
    test_case.transform_expected_values([](Vector& v) { v = -1 * v; });
  });
}

TEST(Invariance, RelabellingStatesAndActionsPermutesValues) {
  expect_invariance([](InvarianceCase& test_case) {
    const auto last_index = static_cast<Index>(test_case.draft.states.size() - 1);
    std::ranges::reverse(test_case.draft.states);
    for (DraftState& state : test_case.draft.states) std::ranges::reverse(state.entries);
    test_case.draft.for_each_entry([&](StateActionEntry& entry) {
      for (const auto& [t, p] : std::exchange(entry.successors, {}))
        entry.successors[t == termination_state ? t : last_index - t] = p;
    });
    for (const Player player : both_players) {
      std::ranges::reverse(test_case.policies[player]);
      for (Vector& p : test_case.policies[player]) std::ranges::reverse(p);
    }
    test_case.transform_expected_values([](Vector& v) { std::ranges::reverse(v); });
  });
}

TEST(Invariance, DuplicateAndDominatedActionsPreserveValues) {
  for (const int penalty : {0, 1}) {
    expect_invariance([&](InvarianceCase& test_case) {
      const Matrix<StateActionEntry> original_entries = test_case.draft.states[0].entries;
      test_case.draft.states[0].entries = {
          original_entries.row_count() + 1, original_entries.column_count() + 1,
          [&](size_t a, size_t b) {
            StateActionEntry entry = original_entries(a % original_entries.row_count(),
                                                      b % original_entries.column_count());
            entry.reward += penalty * (Real(b / original_entries.column_count()) -
                                       a / original_entries.row_count());
            return entry;
          }};
      for (const Player player : both_players) test_case.policies[player][0].emplace_back(0);
    });
  }
}

TEST(Invariance, SplittingStatePreservesValues) {
  expect_invariance([](InvarianceCase& test_case) {
    const auto copy_index = static_cast<Index>(test_case.draft.states.size());
    test_case.draft.states.push_back({"copy", test_case.draft.states[0].entries, {}});
    test_case.draft.for_each_entry([&](StateActionEntry& entry) {
      entry.successors[0] -= entry.successors[copy_index] = entry.successors[0] / 3;
    });
    for (const Player player : both_players)
      test_case.policies[player].push_back(test_case.policies[player][0]);
    test_case.transform_expected_values([](Vector& v) { v.push_back(v[0]); });
  });
}

TEST(Invariance, ZeroProbabilityTransitionsPreserveValues) {
  expect_invariance([](InvarianceCase& test_case) {
    test_case.draft.for_each_entry([&](StateActionEntry& entry) {
      for (Index t = 0; t < test_case.draft.states.size(); ++t) entry.successors.try_emplace(t, 0);
    });
  });
}

}  // namespace
}  // namespace nashcert
