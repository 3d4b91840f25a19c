// With interval inputs, the results must enclose the results for the corners of those intervals.

#include "algorithms/mean_value_enclosure.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

Vector get_final_state(const SelfPlayState<FixedBall>& state) {
  std::vector<FixedBall> entries = state.get_ratios({0, 0});
  entries.insert(entries.end(), {state.strategy_sums.max[0], state.strategy_sums.min[1]});
  return map_elements(entries, std::mem_fn(&FixedBall::to_real));
}

TEST(MeanValueEnclosure, TightlyEnclosesRunsFromEveryCorner) {
  const PrecisionScope scope(256);
  constexpr size_t round_count = 1500;
  const Vector payoffs{make_real("0.9"), 0, make_real("0.1"), make_real("0.7")};
  const SelfPlaySetup setup({2, 2, [&](size_t a, size_t b) { return payoffs[2 * a + b]; }},
                            round_count, 1, {});
  const Vector centre{make_real("1.3"), make_real("1.2"), make_real("0.7"), make_real("0.8")};
  const Real radius = negative_power_of_ten(30);
  const auto make_state = [&](const std::function<Real(size_t)>& get_ratio) {
    SelfPlayState<FixedBall> state(setup);
    state.set_ratios(tabulate(4, [&](size_t i) { return FixedBall(get_ratio(i)); }), {0, 0});
    return state;
  };
  SelfPlayState<FixedBall> box_state =
      make_state([&](size_t i) { return centre[i].with_error(radius); });
  for (size_t remaining_count = round_count; remaining_count > 0;)
    remaining_count = run_mean_value_blocks(box_state, remaining_count, 300);
  const Vector enclosure = get_final_state(box_state);
  Vector corner_hull;
  for (unsigned corner_index = 0; corner_index < 16; ++corner_index) {
    SelfPlayState<FixedBall> corner_state = make_state(
        [&](size_t i) { return centre[i] + ((corner_index >> i & 1U) != 0 ? radius : -radius); });
    corner_state.run_rounds(round_count);
    const Vector corner_result = get_final_state(corner_state);
    if (corner_index == 0) corner_hull = corner_result;
    for (size_t i = 0; i < corner_result.size(); ++i) {
      EXPECT_TRUE(is_enclosure_of(enclosure[i], corner_result[i])) << i << " at " << corner_index;
      corner_hull[i] = Real::hull(corner_hull[i], corner_result[i]);
    }
  }
  for (size_t i = 0; i < corner_hull.size(); ++i)
    EXPECT_THAT(enclosure[i].width(), IsAtMost(16 * corner_hull[i].width())) << i;
}

}  // namespace
}  // namespace nashcert
