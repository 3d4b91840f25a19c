#include "nashcert/equilibrium/regularised.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(OptimalStrategies, AreExactIfOnlyDominatedEntriesAreEnclosed) {
  const Table rows{{2, 0}, {0, 1}, {-sqrt(2), -sqrt(3)}};
  const MatrixGameSolution solution =
      saddle_point(Matrix<Real>(3, 2, [&](size_t a, size_t b) { return rows[a][b]; }));
  EXPECT_THAT(solution.x[0], IsExactly(ratio(1, 3)));
  EXPECT_THAT(solution.f[0], IsExactly(ratio(1, 3)));
}

}  // namespace
}  // namespace nashcert
