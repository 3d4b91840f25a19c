#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(SolverGames, GamesAndShrinkCandidatesSatisfyRanges) {
  const GameRanges ranges{{{2, 50}}, 3, 2, {make_real("0.999")}};
  expect_property([&] {
    const rc::Shrinkable<Game> shrinkable =
        testing::solver_games(ranges)(rc::Random(*rc::gen::arbitrary<std::uint64_t>()));
    const auto is_in_range = [](const Game& game) {
      const auto [min_reward, max_reward] = std::ranges::minmax(game.data().float_reward);
      return game.states() <= 3 && min_reward >= 2 && max_reward <= 50;
    };
    RC_ASSERT(is_in_range(shrinkable.value()) &&
              surely_equal(shrinkable.value().gamma(), make_real("0.999")));
    rc::seq::forEach(shrinkable.shrinks(),
                     [&](const auto& candidate) { RC_ASSERT(is_in_range(candidate.value())); });
  });
  EXPECT_THROW(testing::solver_games({.discounts = {1}}), InputError);
}

}  // namespace
}  // namespace nashcert
