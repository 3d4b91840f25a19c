// Tests the fit of convergence rates on error sequences with known rates.

#include "nashcert/zhao/rates.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

DecayFit fit_error_function(const std::function<Real(unsigned long)>& compute_error,
                            bool is_tau = false) {
  return fit_decay(tabulate(9,
                            [&](size_t i) {
                              const unsigned long n = 1UL << i;
                              return RatePoint{is_tau ? ratio(1, n) : n, compute_error(n)};
                            }),
                   is_tau, false);
}

TEST(DecayFit, DistinguishesGeometricPolynomialAndFloor) {
  const DecayFit geometric_fit = fit_error_function([](auto n) { return pow(ratio(4, 5), n); });
  EXPECT_NEAR(geometric_fit.ratio.value(), 0.8, 1e-9);
  EXPECT_FALSE(geometric_fit.exponent || geometric_fit.floor);
  const DecayFit polynomial_fit = fit_error_function([](auto n) { return ratio(3, n); });
  EXPECT_NEAR(polynomial_fit.exponent.value(), -1, 1e-9);
  EXPECT_FALSE(polynomial_fit.ratio || polynomial_fit.floor);
  EXPECT_NEAR(fit_error_function([](auto n) { return ratio(3, n); }, true).exponent.value(), 1,
              1e-9);
  const DecayFit floor_fit =
      fit_error_function([](auto n) { return pow(ratio(1, 2), n) + negative_power_of_ten(7); });
  EXPECT_NEAR(floor_fit.floor.value(), 1e-7, 1e-12);
  EXPECT_NEAR(floor_fit.ratio.value(), 0.5, 0.01);
  const DecayFit constant_fit = fit_error_function([](auto) { return ratio(7, 5); });
  EXPECT_FALSE(constant_fit.floor || constant_fit.ratio || constant_fit.exponent)
      << "expected no floor, ratio or exponent for a constant error";
  EXPECT_EQ(fit_error_function([](auto n) { return ratio(n < 9 ? 1 : 0, n); }).floor, 0);
}

}  // namespace
}  // namespace nashcert
