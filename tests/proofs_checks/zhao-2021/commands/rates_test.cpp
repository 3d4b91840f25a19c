#include "nashcert/zhao/rates.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Rates, ErrorsSatisfyBoundsAndConvergeAtPredictedRate) {
  const Game game = read_test_game("value-on-threshold");
  for (const char* algorithm : {"population", "entropy", "online"}) {
    for (const Rate& rate :
         measure_rates(game, {.algorithm = algorithm,
                              .parameter_values = {{"steps", 8}, {"greedy_steps", 30}},
                              .digits = 10})
             .sweeps) {
      for (const RatePoint& point : rate.points)
        EXPECT_THAT(point.error, IsAtMost(point.bound.value_or(-1)));
    }
  }
  const Game dominated_game = read_game(NASHCERT_ROOT "/examples/errata/alg-2-sign.json");
  EXPECT_NEAR(measure_rates(dominated_game, {.sweep = "greedy-steps", .values = {500, 1000, 2000}})
                  .sweeps[0]
                  .fit.exponent.value_or(0),
              -1, 0.05);
  EXPECT_THAT(capture_error_message([&] { measure_rates(game, {.sweep = "radius"}); }),
              HasSubstr("no sweep"));
}

}  // namespace
}  // namespace nashcert
