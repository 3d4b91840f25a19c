#include "support/float_arrays.hpp"

namespace nashcert {
namespace {

using enum NumberArray::Type;

TEST(Arrays, BuildsGameFromSparseRowsAndMasks) {
  const std::vector<std::int64_t> reward{1, 2, 3, 4};
  const std::vector<std::int64_t> row_offsets{0, 2, 3, 4, 4};
  const std::vector<std::int64_t> column_indices{0, 1, 1, 0};
  const std::vector<float> probabilities{0.1F, 0.9F, 1, 0.5F};
  const std::vector<std::int64_t> mask{1, 1, 0, 1};
  ArrayGame arrays{.reward = make_array_view(int64, reward, {2, 1, 2}),
                   .transition = make_array_view(float32, probabilities, {4}),
                   .sparse = SparseRows{row_offsets, column_indices},
                   .mask = {std::nullopt, make_array_view(int64, mask, {2, 2})}};
  EXPECT_THAT(capture_error_message([&] { from_arrays(arrays, {}); }),
              HasSubstr("state \"s1\", actions (0, \"1\"): the probabilities sum to 0"));
  arrays.missing_mass_terminates = true;
  const Game game = from_arrays(arrays, {.discount = ratio(1, 2)});
  EXPECT_THAT(game.expected_next(0, Vector{10, 0}), IsExactly(1));
  EXPECT_THAT(game.reward(game.state_action_index(1, 0, 0)), IsExactly(4));
  EXPECT_THAT(game.termination_probability(game.state_action_index(1, 0, 0)), IsExactly(1));
  arrays.sparse->row_offsets = std::span(row_offsets).first(3);
  EXPECT_THAT(capture_error_message([&] { from_arrays(arrays, {}); }),
              HasSubstr("one row for each"));
}

TEST(Arrays, StridesDefaultToRowMajor) {
  const std::vector<double> reward{1, 0, 2, 0};
  const std::vector<double> transition{1, 0, 0, 1, 0, 1, 1, 0};
  ArrayGame arrays{
      "sat", {float64, reward.data(), {2, 2}, {}}, {float64, transition.data(), {2, 2, 2}, {}}};
  const Game game = from_arrays(arrays, {.discount = ratio(9, 10)});
  EXPECT_THAT(game.reward(game.state_action_index(1, 0, 0)), IsExactly(2));
  EXPECT_THAT(game.expected_next(game.state_action_index(0, 1, 0), Vector{0, 7}), IsExactly(7));
  arrays.reward.strides = {1};
  EXPECT_THAT(capture_error_message([&] { from_arrays(arrays, {}); }),
              HasSubstr("1 strides for 2 axes"));
  arrays.reward = {float64, nullptr, {2, 2}, {}};
  EXPECT_THAT(capture_error_message([&] { from_arrays(arrays, {}); }),
              HasSubstr("reward: data is null"));
}

TEST(Arrays, RewardsByNextStateAreAveraged) {
  const std::vector<double> reward{4, 0, 8, 0};
  const std::vector<double> transition{0.25, 0, 0.75, 1};
  ArrayGame arrays{"tabs", make_array_view(float64, reward, {2, 1, 1, 2}),
                   make_array_view(float64, transition, {2, 1, 1, 2})};
  EXPECT_THAT(from_arrays(arrays, {}).reward(0), IsExactly(7));
  arrays.axes = "sbta";
  EXPECT_THAT(capture_error_message([&] { from_arrays(arrays, {}); }),
              HasSubstr("axis t should have length 2"));
  arrays.axes = "sab";
  EXPECT_THAT(capture_error_message([&] { from_arrays(arrays, {}); }),
              HasSubstr("each of s, a, b and t"));
}

TEST(Arrays, InterpretsFloatsAsNormalisedShortestDecimals) {
  Random random(5);
  for (const double max_sum_error : {0.0, 3e-15, 1e-7}) {
    const FloatArrays arrays(random, 20, 5, max_sum_error);
    const Game game = arrays.to_game(ratio(1, 2));
    solve(game, 6);
    EXPECT_FALSE(game.data().exact_cache->is_computed);
    const Real relative_error_bound =
        ratio(game.data().float_rounding_count, Integer::from_scaled_double(1, 53));
    const auto to_exact_decimal = [](double x) { return Real(to_shortest_decimal(x).value); };
    for (size_t entry_index = 0; entry_index < game.data().state_action_count(); entry_index += 7) {
      const Vector row = map_elements(std::span(arrays.transition).subspan(20 * entry_index, 20),
                                      to_exact_decimal);
      const Real last_probability =
          game.expected_next(entry_index, tabulate(20, [](size_t t) { return Real(t / 19); }));
      EXPECT_THAT(last_probability, IsExactly(row[19] / sum(row)));
      EXPECT_THAT(abs(Real::from_double(game.data().float_probability[20 * entry_index + 19]) /
                          last_probability -
                      1),
                  IsAtMost(relative_error_bound));
      EXPECT_THAT(game.reward(entry_index),
                  IsExactly(to_exact_decimal(arrays.reward[entry_index])));
    }
    EXPECT_GT(game.rounding().normalised_count, 40);
  }
}

}  // namespace
}  // namespace nashcert
