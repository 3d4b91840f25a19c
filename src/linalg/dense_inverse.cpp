#include "nashcert/linalg/dense_inverse.hpp"

#if __FLINT_RELEASE >= 30000
#include <flint/arb_mat.h>
#else
#include <arb_mat.h>
#endif

#include <fmt/format.h>
#include <memory>

#include "number/real_access.hpp"

namespace nashcert {

Matrix<Real> invert_matrix(const Matrix<Real>& A) {
  const auto n = static_cast<slong>(A.row_count());
  arb_mat_struct storage;
  arb_mat_init(&storage, n, n);
  const std::unique_ptr<arb_mat_struct, decltype(&arb_mat_clear)> inverse(&storage, arb_mat_clear);
  for (slong i = 0; i < n; ++i) {
    for (slong j = 0; j < n; ++j) arb_set(arb_mat_entry(inverse, i, j), BallView(A(i, j)).get());
  }
  if (arb_mat_inv(inverse.get(), inverse.get(), working_bits()) == 0) {
    throw TooWide(
        fmt::format("the {0} x {0} matrix is not proved to be invertible at {1} bits; expected an "
                    "enclosure that contains no singular matrix",
                    n, working_bits()));
  }
  return {A.row_count(), A.row_count(), [&](size_t i, size_t j) {
            Real entry;
            arb_swap(RealAccess::convert_to_ball(entry), arb_mat_entry(inverse, i, j));
            return entry;
          }};
}

}  // namespace nashcert
