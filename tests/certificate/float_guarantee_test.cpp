#include "certificate/float_guarantee.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(FloatGuarantee, EnclosesGuaranteeForArbitraryValues) {
  expect_property([] {
    const Game game = *make_game_generator();
    const Player player = *rc::gen::element(Player::max, Player::min);
    const Policy policy = *testing::policies(game, player);
    const Vector expected_guarantee = guarantee(game, player, policy);
    const double shift = *rc::gen::element(0.0, 1e-9, -1e-9, 0.5, -0.5);
    std::vector<double> v =
        map_elements(expected_guarantee, [&](const Real& x) { return x.estimate() + shift; });
    v.back() += *rc::gen::element(0.0, 0.0, 1.0, -1.0);
    const Game mdp = build_float_induced_mdp(game, player, make_input_policy(game, player, policy));
    const Real max_radius = Integer::power_of_ten(100);
    const Vector enclosures =
        certify_float_guarantee(mdp, player, v, max_radius).value_or(FloatGuarantee()).value;
    RC_ASSERT(enclosures.size() == expected_guarantee.size());
    for (size_t s = 0; s < expected_guarantee.size(); ++s) {
      RC_ASSERT(surely_at_most(enclosures[s].lower(), expected_guarantee[s]) &&
                surely_at_most(expected_guarantee[s], enclosures[s].upper()));
    }
  });
}

TEST(FloatGuarantee, RejectsNanValues) {
  const Game game = generate("big-match");
  const InputPolicy policy =
      make_input_policy(game, Player::max, make_uniform_policy(game, Player::max));
  const std::vector<double> v{5, std::nan(""), 0};
  EXPECT_FALSE(certify_float_guarantee(build_float_induced_mdp(game, Player::max, policy),
                                       Player::max, v, Integer::power_of_ten(100)));
}

}  // namespace
}  // namespace nashcert
