#include <set>

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Generators, CoverEdgeCases) {
  std::set<std::string> reached_edge_cases;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Game game = build_game(generate_game_draft(random, {}));
    const auto record_edge_case = [&](const char* edge_case, bool is_reached) {
      if (is_reached) reached_edge_cases.insert(edge_case);
    };
    record_edge_case("gamma 0", game.gamma().is_zero());
    record_edge_case("gamma near 1", surely_at_most(1000, game.effective_horizon()));
    record_edge_case("one action", game.most_actions(Player::min) == 1);
    record_edge_case("ties", game.data().state_action_count() > 1 &&
                                 surely_equal(game.reward(0), game.reward(1)));
    record_edge_case("deterministic", game.states() > 1 && game.transition_count() ==
                                                               game.data().state_action_count());
    record_edge_case("absorbing", game.states() > 1 && std::ranges::max(game.successors(0)) == 0);
    record_edge_case("skewed sigma",
                     surely_less(0, min_of(game.sigma())) &&
                         surely_less(min_of(game.sigma()), negative_power_of_ten(3)));
  }
  EXPECT_EQ(reached_edge_cases.size(), 7);
}

TEST(Search, MostCasesHaveNontrivialGames) {
  size_t nontrivial_count = 0;
  for (size_t case_index = 0; case_index < 300; ++case_index) {
    const Game game = generate_search_case(claim_named("wei-2021/gap-lemma"), 0, case_index).game;
    nontrivial_count +=
        !game.gamma().is_zero() && game.states() > 1 && !game.is_turn_based() ? 1 : 0;
  }
  EXPECT_GE(nontrivial_count, 170);
}

}  // namespace
}  // namespace nashcert
