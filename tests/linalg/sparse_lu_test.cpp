#include "nashcert/linalg/sparse_lu.hpp"

#include "chain_helpers.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

// The 48 x 48 grid is large enough for multi-pivot fronts, padded supernodes and parallel
// subtrees.
TEST(SparseLU, SolvesGridInFloat64AndEnclosesExactSolution) {
  const auto make_grid_chain = [](size_t side_length) {
    return make_uniform_chain(
        generate("torus", {{{"width", side_length}, {"actions", 2}}, make_real("0.999")}));
  };
  const SparseMatrix<double> P =
      make_grid_chain(48).P.map_values([](const Real& p) { return p.estimate(); });
  const auto b = tabulate(P.row_count(), [](size_t s) { return static_cast<double>(s % 7); });
  const std::vector<double> v = SparseLU(build_shifted_matrix(1.0, -0.999, P)).factorise().solve(b);
  for (size_t s = 0; s < P.row_count(); ++s) {
    double image = b[s];
    P.for_each_in_row(s, [&](Index t, double p) { image += 0.999 * p * v[t]; });
    ASSERT_NEAR(v[s], image, 1e-9);
  }
  const MarkovChain small_chain = make_grid_chain(6);
  const SparseMatrix<Real> A =
      build_shifted_matrix<Real>(1, -make_real("0.999").to_ball(), small_chain.P);
  EXPECT_TRUE(are_tight_enclosures(SparseLU(A).factorise().solve(small_chain.r),
                                   solve_discounted_system(small_chain.P, make_real("0.999"),
                                                           small_chain.r, Exactness::insisted),
                                   20));
}

}  // namespace
}  // namespace nashcert
