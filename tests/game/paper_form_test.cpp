#include "nashcert/game/paper_form.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(PaperForm, PreservesValuesUpToAffineMap) {
  expect_property([] {
    const PaperForm form(*make_game_generator());
    RC_ASSERT(!form.game.data().can_terminate);
    RC_ASSERT(std::ranges::all_of(form.game.data().float_reward,
                                  [](double r) { return r >= 0 && r <= 1; }));
    const Vector transformed_value = solve(form.game, 25).value();
    RC_ASSERT(
        are_near(form.to_original_values(transformed_value), solve(form.original, 25).value(), 20));
    RC_ASSERT(are_near(form.from_original_values(form.to_original_values(transformed_value)),
                       transformed_value, 20));
  });
}

}  // namespace
}  // namespace nashcert
