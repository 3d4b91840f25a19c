#include "nashcert/certificate/certify.hpp"

#include "candidates.hpp"

namespace nashcert {
namespace {

// The float64 check runs at up to 18 decimal places, and the integer check at 40. With digits = 0,
// certify accepts any bounds at most 1 apart, and verify must then agree.
TEST(Certify, AcceptedPerturbedCandidatesPassVerify) {
  expect_property([] {
    const Game game = *make_game_generator();
    for (const int decimal_places : {6, 14, 18, 40}) {
      Candidate candidate = make_rounded_candidate(game, decimal_places);
      Random random(*rc::gen::arbitrary<std::uint64_t>());
      for (int iteration = 0; iteration < 4; ++iteration) {
        const std::optional<Solution> solution = certify(game, candidate, 0);
        RC_ASSERT((solution ? !verify(game, *solution) : iteration > 0));
        const Integer shift = Integer::power_of_ten(random.draw_integer(0, decimal_places - 3)) *
                              random.draw_integer(-3, 3);
        std::vector<Integer>& weights =
            candidate.weights[random.draw_element({Player::max, Player::min})];
        if (iteration % 2 == 0) {
          candidate.v[random.draw_index(game.states())] += shift;
        } else if (weights.size() > 1) {
          weights[0] += shift;
          weights[1] -= shift;
        }
      }
    }
  });
}

TEST(Certify, RejectsWideBoundsAndInvalidPolicies) {
  const Game game = read_test_game("big-match");
  const Candidate valid_candidate = make_rounded_candidate(game, 30);
  EXPECT_TRUE(certify(game, valid_candidate, 27));
  EXPECT_FALSE(certify(game, valid_candidate, 29));
  Candidate unnormalised_candidate = valid_candidate;
  unnormalised_candidate.weights.min.back() -= 1;
  EXPECT_FALSE(certify(game, unnormalised_candidate, 5));
  // The two columns are equal, so a negative weight changes no payoff.
  const Game duplicate_column_game = parse_test_game(
      R"({"discount": 0.5, "states": [{"name": "s", "reward": [[1, 1]], "next": [[{}, {}]]}]})");
  EXPECT_TRUE(certify(duplicate_column_game, {1000, 1, {1000}, {{1}, {1, 0}}}, 1));
  EXPECT_FALSE(certify(duplicate_column_game, {1000, 1, {1000}, {{1}, {2, -1}}}, 1));
  EXPECT_TRUE(verify(duplicate_column_game, {{{1}}, {{1}}, {{{1}}, {{2}, {-1}}}}));
}

}  // namespace
}  // namespace nashcert
