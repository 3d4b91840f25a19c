#include "oracle/float_game.hpp"

#include <cmath>

#include "nashcert/proofs_checks/generators.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(RequestOperator, MatchesExactBackupForEachTask) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const Game game = build_game(generate_game_draft(random, {.beyond_paper_form = true}));
    const Vector v = generate_values(random, game);
    const Policy x = generate_policy(random, game, Player::max, false);
    const Policy f = generate_policy(random, game, Player::min, false);
    for (const OracleRequest& request :
         {OracleRequest{Task::nash_value}, OracleRequest{Task::best_response, {x, {}}},
          OracleRequest{Task::policy_evaluation, {x, f}}}) {
      const RequestOperator T(game, request, game.gamma().estimate());
      const FloatVector expected_values = flatten_to_floats({backup(game, request.policies, v)});
      EXPECT_LE(sup_distance(T(flatten_to_floats({v})), expected_values), 1e-9)
          << get_name(request.task) << ", seed " << seed;
    }
  }
}

TEST(RequestOperator, GaussSeidelSweepUsesUpdatedValues) {
  const Game game = parse_test_game(
      R"({"discount": 0.5, "states": [{"name": "a", "reward": [[1]], "next": [[{}]]},
                                      {"name": "b", "reward": [[0]], "next": [[{"a": 1}]]}]})");
  const RequestOperator T(game, {}, 0.5);
  EXPECT_THAT(T({0, 0}), ::testing::ElementsAre(1, 0));
  EXPECT_THAT(T.apply_gauss_seidel({0, 0}), ::testing::ElementsAre(1, 0.5));
  EXPECT_THAT(T.compute_q_values({4, 0}), ::testing::ElementsAre(1, 2));
}

TEST(RequestOperator, ReturnsNanForNonFiniteValueOrDiscount) {
  const Game game = read_test_game("big-match");
  EXPECT_TRUE(std::isnan(RequestOperator(game, {}, 0.9)({0, INFINITY, 0})[0]));
  EXPECT_TRUE(std::isnan(RequestOperator(game, {}, NAN).apply_gauss_seidel({0, 0, 0})[0]));
}

}  // namespace
}  // namespace nashcert
