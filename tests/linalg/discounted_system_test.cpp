#include "nashcert/linalg/discounted_system.hpp"

#include "chain_helpers.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

// The games exercise direct LU, refinement with BiCGSTAB, refinement with LU factors, and an
// effective horizon above max_float_effective_horizon.
TEST(DiscountedSystem, EnclosuresContainTheExactSolutionAndAreTight) {
  for (const Game& game :
       {make_garnet_game(5), make_garnet_game(90),
        generate("torus", {{{"width", 150}, {"height", 1}}, make_real("0.99999")}),
        make_garnet_game(30, "0.999999999999999")}) {
    const MarkovChain chain = make_uniform_chain(game);
    const SparseMatrix<Real> P_enclosed =
        chain.P.map_values([](const Real& p) { return p.to_ball(); });
    const Vector value = solve_discounted_system(P_enclosed, game.gamma(), chain.r);
    const Vector flow = solve_discounted_flow(P_enclosed, game.gamma(), game.sigma());
    EXPECT_TRUE(are_tight_enclosures(
        value, solve_discounted_system(chain.P, game.gamma(), chain.r, Exactness::insisted), 20));
    EXPECT_TRUE(are_tight_enclosures(
        flow, solve_discounted_flow(chain.P, game.gamma(), game.sigma(), Exactness::insisted), 20));
  }
}

TEST(DiscountedSystem, EnclosesFixedPointFromInaccuratePoint) {
  // The map v -> 1 + 9 v / 10 has the fixed point 10.
  const Real enclosure = enclose_fixed_point({0}, {1}, make_real("9/10"))[0];
  EXPECT_EQ(is_equal(enclosure, 10), Truth::unknown);
  EXPECT_EQ(is_equal(enclosure, make_real("10.1")), Truth::no);
}

TEST(DiscountedSystem, FlowEnclosureCoversIntervalInput) {
  const SparseMatrix<Real> P{2, {0, 1, 2}, {1, 1}, {1, 1}};
  const Vector d =
      solve_discounted_flow(P, make_real("9/10"), {Real::hull(0, 1), Real::hull(0, 1)});
  EXPECT_EQ(is_equal(d[1], 19), Truth::unknown);
  EXPECT_EQ(is_equal(d[1], 0), Truth::unknown);
}

}  // namespace
}  // namespace nashcert
