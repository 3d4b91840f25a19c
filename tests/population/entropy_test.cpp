#include "nashcert/population/entropy.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(SoftValue, EnclosesValueNearSoftOptimum) {
  const Mdp mdp(make_garnet_game(3), Player::min,
                make_uniform_policy(make_garnet_game(3), Player::max));
  const Real tau = ratio(1, 2);
  Policy enclosed_policy = soft_best_response(mdp, tau).policy;
  const Policy exact_policy = round_policy(enclosed_policy, 14);
  for (Vector& f : enclosed_policy) {
    for (Real& p : f) p = p.with_error(negative_power_of_ten(4));
  }
  const Real enclosed_value = soft_value(mdp, enclosed_policy, tau)[0];
  EXPECT_EQ(is_equal(enclosed_value, soft_value(mdp, exact_policy, tau)[0]), Truth::unknown);
  EXPECT_TRUE(has_digits(enclosed_value, 4));
}

}  // namespace
}  // namespace nashcert
