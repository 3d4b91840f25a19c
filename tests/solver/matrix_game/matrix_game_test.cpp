#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(MatrixGame, ExactSolutionsAreSaddlePoints) {
  expect_property([] {
    const auto draw_dimension = [] {
      return *rc::gen::resize(100, rc::gen::inRange<size_t>(1, 14));
    };
    Random random(*rc::gen::arbitrary<std::uint64_t>());
    const long max_numerator = random.draw_element({1L, 3L, 1000L});
    const Matrix<Real> A(draw_dimension(), draw_dimension(), [&](size_t, size_t) {
      return ratio(random.draw_integer(-max_numerator, max_numerator), 3);
    });
    const auto [x, f, value] = solve_matrix_game(A);
    RC_ASSERT(surely_equal(min_of(x * A), value) && surely_equal(max_of(A * f), value));
    RC_ASSERT(surely_equal(sum(x), 1) && surely_equal(sum(f), 1) &&
              surely_at_most(0, min(min_of(x), min_of(f))));
  });
}

TEST(MatrixGame, EnclosedEntriesWidenTheValue) {
  const Real value =
      solve_matrix_game({2, 2, [](size_t a, size_t b) { return a == b ? Real::hull(1, 3) : 0; }})
          .value;
  EXPECT_EQ(is_equal(value, make_real("1/2")), Truth::unknown);
  EXPECT_EQ(is_equal(value, make_real("3/2")), Truth::unknown);
}

}  // namespace
}  // namespace nashcert
