// Tests the convergence of Algorithm 3 with exact and with misspecified features.

#include "nashcert/zhao/online.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

/// Returns a four-state cycle whose only feature is phi(a) = a. The max player's optimal action is
/// 1 at every state, except that it is 0 at the last state if `is_misspecified`.
Game make_shared_feature_game(bool is_misspecified) {
  GameDraft draft{{.discount = ratio(1, 4)}, {}};
  for (Index s = 0; s < 4; ++s) {
    const size_t optimal_action = is_misspecified && s == 3 ? 0 : 1;
    const ActionDetails feature{{}, {2, 1, [](size_t a, size_t) { return a; }}};
    const auto make_entry = [&](size_t a, size_t b) {
      return StateActionEntry{ratio((a == optimal_action ? 3 : 1) - static_cast<int>(b), 3),
                              {{(s + 1) % 4, 1}}};
    };
    draft.states.push_back({"s" + std::to_string(s), {2, 2, make_entry}, {feature, feature}});
  }
  return build_game(draft);
}

TEST(OnlineAlgorithm, GapDecreasesToApproximationErrorFloor) {
  for (const bool is_misspecified : {false, true}) {
    const auto compute_last_iteration = [&](size_t steps, Samples samples) {
      return run_algorithm(make_shared_feature_game(is_misspecified), Algorithm::online,
                           {.outer = 2,
                            .steps = steps,
                            .greedy_steps = steps,
                            .samples = samples,
                            .greedy_samples = samples},
                           {}, 8)
          .iterations.back();
    };
    const Iteration infinite_sample_result = compute_last_iteration(1024, std::nullopt);
    const Vector gaps{compute_last_iteration(16, 4).gap, compute_last_iteration(128, 4).gap,
                      compute_last_iteration(128, 1024).gap,
                      compute_last_iteration(1024, 1024).gap};
    for (size_t i = 1; i < gaps.size(); ++i) EXPECT_THAT(gaps[i], IsAtMost(gaps[i - 1]));
    // The misspecified state, one of four, loses a reward of 2/3, so the gap is at least
    // (1/4) (2/3) L = 2/9 for L = 4/3.
    const Real error_floor = is_misspecified ? make_real("2/9") : 0;
    EXPECT_THAT(error_floor, IsAtMost(infinite_sample_result.gap));
    EXPECT_THAT(max(infinite_sample_result.gap, gaps[3]) - error_floor,
                IsAtMost((gaps[2] - error_floor) * ratio(2, 3)));
    EXPECT_EQ(surely_less(negative_power_of_ten(4),
                          infinite_sample_result.greedy_approximation_error.value_or(0)),
              is_misspecified);
  }
}

}  // namespace
}  // namespace nashcert
