#include "certificate/bellman_residual.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

/// Builds a game of identical states with one column. Row a has the reward `rewards[a]`, and a
/// uniform successor among the first `reachable_count` states.
Game make_single_column_game(const Vector& rewards, const Real& gamma, size_t reachable_count = 1,
                             size_t unreachable_count = 0) {
  GameDraft draft{{.discount = gamma}, {}};
  for (size_t s = 0; s < reachable_count + unreachable_count; ++s) {
    draft.states.push_back({"s" + std::to_string(s), {rewards.size(), 1, [&](size_t a, size_t) {
                                                        StateActionEntry entry{rewards[a], {}};
                                                        for (Index t = 0; t < reachable_count; ++t)
                                                          entry.successors[t] =
                                                              ratio(1, reachable_count);
                                                        return entry;
                                                      }}});
  }
  return build_game(draft);
}

/// Returns bound_bellman_residual of `v` under uniform policies, unscaled, or -1 for nullopt.
Real compute_residual_bound(const Game& game, const Vector& v, long decimal_places = 20) {
  const Integer scale = Integer::power_of_ten(decimal_places);
  const size_t row_count = game.row_count(0);
  const Candidate candidate{
      scale,
      row_count,
      map_elements(v, [&](const Real& x) { return x.floor_scaled(scale); }),
      {std::vector<Integer>(v.size() * row_count, 1), std::vector<Integer>(v.size(), row_count)}};
  const std::optional<Integer> scaled_bound = bound_bellman_residual(game, candidate, candidate);
  return scaled_bound ? ratio(*scaled_bound, scale) : -1;
}

const Real unit_roundoff = ratio(1, Integer::from_scaled_double(1, 53));

TEST(BellmanResidual, IsMaximumOverStatesAndSigns) {
  const Game game = make_single_column_game({1}, ratio(1, 2), 2);
  EXPECT_THAT(compute_residual_bound(game, {2, 2}), IsNear(0, 13));
  EXPECT_THAT(compute_residual_bound(game, {2, 6}), IsNear(3, 13));
  EXPECT_THAT(compute_residual_bound(game, {-2, 2}), IsNear(3, 13));
}

TEST(BellmanResidual, IncludesFloatRepresentationError) {
  const Real large_value = Integer::power_of_ten(9);
  const Real epsilon = negative_power_of_ten(9);
  // The cases are a reward that float64 cannot represent, and large values of either sign.
  EXPECT_THAT(epsilon / 2,
              IsAtMost(compute_residual_bound(
                           make_single_column_game({large_value + epsilon, -large_value}, 0), {0}) -
                       large_value));
  for (const int sign : {1, -1}) {
    const Game game = make_single_column_game({sign}, 1 - epsilon);
    EXPECT_THAT(large_value * unit_roundoff,
                IsAtMost(compute_residual_bound(game, {sign * large_value})));
  }
  EXPECT_THAT(negative_power_of_ten(400),
              IsAtMost(compute_residual_bound(
                  make_single_column_game({negative_power_of_ten(400)}, 0), {0})));
}

TEST(BellmanResidual, CountsOneRoundingPerSummand) {
  // These sums are exact in float64, but the bound must cover any sum of `term_count` terms.
  constexpr size_t term_count = 256;
  const Real min_error = term_count * unit_roundoff;
  EXPECT_THAT(
      min_error,
      IsAtMost(compute_residual_bound(make_single_column_game(Vector(term_count, 1), 0), {1}) / 2));
  const Game sparse_game = make_single_column_game({1}, ratio(1, 2), term_count, 1);
  EXPECT_THAT(min_error,
              IsAtMost(compute_residual_bound(sparse_game, Vector(term_count + 1, 2)) / 3));
  // Dense rows are summed in sixteen lanes, and each term has 37 other roundings.
  const Game dense_game = make_single_column_game({1}, ratio(1, 2), term_count);
  EXPECT_THAT(min_error / 16 + 37 * unit_roundoff,
              IsAtMost(compute_residual_bound(dense_game, Vector(term_count, 2)) / 3));
}

TEST(BellmanResidual, ReturnsNulloptOnPossibleUnderflowOrOverflow) {
  EXPECT_THAT(compute_residual_bound(make_single_column_game({1}, 0), {1}, 40), IsExactly(-1));
  const Real out_of_range_value = Integer::power_of_ten(200);
  EXPECT_THAT(compute_residual_bound(make_single_column_game({out_of_range_value}, 0),
                                     {out_of_range_value}),
              IsExactly(-1));
}

}  // namespace
}  // namespace nashcert
