#include "nashcert/equilibrium/regularised.hpp"
#include "solver/test_games.hpp"

namespace nashcert {
namespace {

TEST(SaddlePoint, RejectsOneSidedTemperatures) {
  EXPECT_THAT(capture_error_message([] { saddle_point(make_3x4_matrix(), {1, 0}); }),
              HasSubstr("for both players or for neither; got tau.max = 1 and tau.min = 0"));
}

TEST(SaddlePoint, EnclosesStrategiesAndThrowsOnTies) {
  Matrix<Real> A = make_3x4_matrix();
  A(0, 1) = ratio(1, 7);
  const MatrixGameSolution exact_solution = saddle_point(A);
  for (Real& entry : A) entry *= sqrt(2);
  const MatrixGameSolution enclosed_solution = saddle_point(A);
  EXPECT_TRUE(are_near(flatten_table({enclosed_solution.x, enclosed_solution.f}),
                       flatten_table({exact_solution.x, exact_solution.f}), 30));
  const Matrix<Real> tied_matrix(2, 2, [](size_t, size_t) { return sqrt(2); });
  EXPECT_THROW(saddle_point(tied_matrix), UnresolvedTie);
}

}  // namespace
}  // namespace nashcert
