#include "nashcert/linalg/exact_linear.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(PseudoInverse, SatisfiesPenroseConditions) {
  expect_property([] {
    const auto draw_dimension = [] { return *rc::gen::inRange<size_t>(1, 5); };
    const auto draw_entry = [](size_t, size_t) { return *rc::gen::inRange(-1, 2); };
    const size_t rank = draw_dimension();
    const Matrix<Real> A = Matrix<Real>(draw_dimension(), rank, draw_entry) *
                           Matrix<Real>(rank, draw_dimension(), draw_entry);
    const Matrix<Real> X = compute_pseudo_inverse(A);
    const auto are_matrices_equal = [](const Matrix<Real>& a, const Matrix<Real>& b) {
      return are_equal({a.begin(), a.end()}, {b.begin(), b.end()});
    };
    RC_ASSERT(are_matrices_equal(A * X * A, A) && are_matrices_equal(X * A * X, X));
    RC_ASSERT(are_matrices_equal((A * X).transpose(), A * X) &&
              are_matrices_equal((X * A).transpose(), X * A));
  });
}

}  // namespace
}  // namespace nashcert
