#include "nashcert/linalg/dense_inverse.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(InvertMatrix, EnclosesTheInverseOfTheHilbertMatrix) {
  const PrecisionScope scope(128);
  const Matrix<Real> inverse =
      invert_matrix({3, 3, [](size_t i, size_t j) { return ratio(1, i + j + 1); }});
  EXPECT_TRUE(
      are_near({inverse.begin(), inverse.end()}, {9, -36, 30, -36, 192, -180, 30, -180, 180}, 28));
}

TEST(InvertMatrix, RejectsEnclosuresThatContainASingularMatrix) {
  const Matrix<Real> A(2, 2, [](size_t i, size_t j) {
    return i + j == 0 ? ratio(11, 10).with_error(ratio(1, 5)) : Real(1);
  });
  EXPECT_THAT(capture_error_message<TooWide>([&] { invert_matrix(A); }),
              HasSubstr("2 x 2 matrix is not proved to be invertible"));
}

}  // namespace
}  // namespace nashcert
