// Compares the scaled representation of ProjectedSgd with the dense recursion.

#include <cmath>

#include "nashcert/zhao/projected_sgd.hpp"
#include "proofs_checks/zhao-2021/helpers.hpp"

namespace nashcert {
namespace {

TEST(ProjectedSgd, MatchesDenseRecursion) {
  ProjectedSgd sgd(3, 0.5, 0.4);
  std::vector<double> w(3);
  std::vector<double> expected_average(3);
  Random random(1);
  for (int n = 0; n < 500; ++n) {
    const auto i = static_cast<Index>(random.draw_index(3));
    const double psi = random.draw_uniform();
    const double g = 4 * random.draw_uniform() - 1;
    sgd.take_step({&i, 1}, {&psi, 1}, {&g, 1});
    w[i] -= 0.8 * (w[i] * psi * psi - g);
    const double projection_factor = std::min(1.0, 0.5 / std::hypot(w[0], w[1], w[2]));
    for (size_t j = 0; j < 3; ++j) expected_average[j] += (w[j] *= projection_factor) / 500;
  }
  EXPECT_TRUE(
      are_near(convert_to_reals(sgd.compute_average()), convert_to_reals(expected_average), 10));
}

}  // namespace
}  // namespace nashcert
