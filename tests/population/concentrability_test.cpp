#include "nashcert/population/concentrability.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

/// Computes c(`step_count`) from the distribution `p` by enumerating every sequence of pure policy
/// pairs.
Real enumerate_coefficient(const Game& game, const Vector& p, size_t step_count) {
  if (step_count == 0) return largest_ratio(p, game.sigma());
  size_t pair_count = 1;
  for (size_t s = 0; s < game.states(); ++s) pair_count *= game.row_count(s) * game.column_count(s);
  return max_of(tabulate(pair_count, [&](size_t pair_index) {
    Vector next_distribution(p.size());
    for (size_t s = 0; s < game.states(); ++s) {
      const size_t joint_action_count = game.row_count(s) * game.column_count(s);
      game.for_each_successor(
          game.state_action_index(s, 0, 0) + pair_index % joint_action_count,
          [&](Index t, const Real& probability) { next_distribution[t] += p[s] * probability; });
      pair_index /= joint_action_count;
    }
    return enumerate_coefficient(game, next_distribution, step_count - 1);
  }));
}

Game draw_game_with_positive_sigma(const SearchSpace& space) {
  return *rc::gen::suchThat(testing::games(space),
                            [](const Game& game) { return !min_of(game.sigma()).is_zero(); });
}

TEST(Concentrability, EqualsBruteForceOnTinyGames) {
  expect_property([] {
    const Game game = draw_game_with_positive_sigma({.max_action_count = 2});
    const size_t max_step = game.states() < 3 ? 3 : 2;
    const Concentrability coefficients(game, game.rho(), game.sigma(), {10, max_step, 0});
    for (size_t j = 0; j <= max_step; ++j)
      RC_ASSERT(surely_equal(coefficients.c(j), enumerate_coefficient(game, game.rho(), j)));
  });
}

// For gamma <= 1/2, the terms after the first 150 sum to less than 1e-35.
TEST(Concentrability, InfiniteSumsMatchTruncatedSums) {
  expect_property([] {
    const Game game = draw_game_with_positive_sigma(
        {.max_state_count = 4, .max_action_count = 2, .effective_horizon = 2});
    RC_PRE(!game.gamma().is_zero());
    const Real& gamma = game.gamma();
    Vector c(160);
    for (size_t z = 0; z < game.states(); ++z) {
      Vector h = to_midpoints(make_unit_vector(game.states(), z));
      for (size_t j = 0; j < c.size(); ++j, h = step_max_reachability(game, h))
        c[j] = max(c[j], dot(game.rho(), h) / game.sigma()[z]);
    }
    Real c_prime_sum;
    Real double_sum;
    for (size_t j = 0; j < 150; ++j) {
      c_prime_sum += square(1 - gamma) * (j + 1) * pow(gamma, j) * c[j];
      double_sum += (j < 2 ? 0 : std::min<size_t>(j - 1, 3)) * pow(gamma, j) * c[j + 1];
    }
    for (const int digits : {1, 25}) {
      const Concentrability coefficients(game, game.rho(), game.sigma(), {digits, 0, 6});
      const Vector sums{coefficients.c_prime(), coefficients.C(2, 5, 1)};
      const Vector finite_sums{c_prime_sum,
                               double_sum * square(1 - gamma) / (pow(gamma, 2) - pow(gamma, 5))};
      for (size_t i = 0; i < 2; ++i) {
        RC_ASSERT(
            has_digits(sums[i], digits) &&
            !surely_not(is_equal(sums[i], finite_sums[i].with_error(negative_power_of_ten(30)))));
      }
      for (size_t j = 0; j < c.size(); ++j)
        RC_ASSERT(!surely_not(is_equal(coefficients.c(j), c[j])));
    }
  });
}

TEST(Concentrability, PeriodicGamesAreExactAtAnyDiscount) {
  const Game game = parse_test_game(
      R"({"discount": "0.999999999999", "rho": [1, 0], "sigma": ["1/4", "3/4"], "states": [
      {"name": "a", "reward": [[0]], "next": [[{"b": 1}]]}, {"name": "b", "reward": [[0]], "next": [[{"a": 1}]]}]})");
  const Concentrability coefficients(game, game.rho(), game.sigma(), {});
  const Real& gamma = game.gamma();
  EXPECT_THAT(coefficients.c(1001), IsExactly(make_real("4/3")));
  EXPECT_THAT(coefficients.S(0, 1),
              IsExactly((4 + gamma * make_real("4/3")) / (1 - square(gamma))));
  EXPECT_THAT(coefficients.S(3, 3), IsExactly(0));
  EXPECT_THAT(capture_error_message([&] { coefficients.C(2, 2, 0); }), HasSubstr("0/0"));
}

}  // namespace
}  // namespace nashcert
