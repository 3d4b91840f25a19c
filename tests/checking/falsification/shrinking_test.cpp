#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Shrinking, ReturnsMinimalFailingInstance) {
  expect_property([] {
    const auto has_several_min_actions = [](const Instance& instance) {
      return instance.game.most_actions(Player::min) > 1;
    };
    const Instance shrunk_instance = shrink_instance(
        *rc::gen::suchThat(testing::instances(make_online_search_space()), has_several_min_actions),
        get_declared_parameters(), has_several_min_actions);
    RC_ASSERT(shrunk_instance.game.data().float_reward == std::vector<double>(2) &&
              shrunk_instance.game.gamma().is_zero());
    RC_ASSERT(surely_equal(shrunk_instance.choices.find("steps").value_or(0), 1));
  });
}

}  // namespace
}  // namespace nashcert
