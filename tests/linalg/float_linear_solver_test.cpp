#include "nashcert/linalg/float_linear_solver.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(FloatLinearSolver, ConvergesAtAnyRightHandSideScale) {
  constexpr Index n = 200;
  SparseMatrix<double> P{n};
  for (Index s = 0; s < n; P.end_row(), ++s) {
    P.column_indices.insert(P.column_indices.end(), {(2 * s) % n, (2 * s + 1) % n});
    P.values.insert(P.values.end(), {0.25, 0.75});
  }
  for (const double scale : {1e-200, 1e-30, 1.0, 1e200}) {
    FloatLinearSolver solver;
    solver.set_system(P, 0.5);
    const auto r = tabulate(n, [&](size_t s) { return scale * static_cast<double>(s % 7); });
    const std::vector<double> v = solver.solve(r, 1e-10);
    for (Index s = 0; s < n; ++s) {
      double image = r[s];
      P.for_each_in_row(s, [&](Index t, double p) { image += 0.5 * p * v[t]; });
      ASSERT_NEAR(v[s] / scale, image / scale, 1e-8) << scale;
    }
  }
}

}  // namespace
}  // namespace nashcert
