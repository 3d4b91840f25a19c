#include "certificate/bellman_residual.hpp"
#include "certificate/soft_stage.hpp"
#include "nashcert/toolbox.hpp"
#include "solver/test_games.hpp"

namespace nashcert {
namespace {

TEST(RegularisedCertificate, RejectsForgedSolutions) {
  const Game game = make_garnet_game(3);
  SolutionData valid_solution = solve(game, make_equal_temperatures("0.5"), 12).data();
  const std::optional<Real> policy_error = std::exchange(valid_solution.policy_error, std::nullopt);
  const auto get_violation_reason = [&](const auto& apply_forgery) {
    SolutionData forged_solution = valid_solution;
    apply_forgery(forged_solution);
    return verify(game, forged_solution).value_or(Violation()).reason;
  };
  const auto perturb_fraction = [](Fraction& x, const char* offset) {
    x = (Real(x) + make_real(offset)).to_fraction();
  };
  EXPECT_EQ(get_violation_reason([](SolutionData&) {}), "");
  EXPECT_THAT(get_violation_reason(
                  [&](SolutionData& solution) { perturb_fraction(solution.lower[1], "1e-11"); }),
              HasSubstr("does not guarantee"));
  EXPECT_THAT(get_violation_reason(
                  [&](SolutionData& solution) { perturb_fraction(solution.upper[2], "-1e-11"); }),
              HasSubstr("does not guarantee"));
  EXPECT_THAT(get_violation_reason(
                  [](SolutionData& solution) { solution.temperatures.min = make_real("0.51"); }),
              HasSubstr("does not guarantee"));
  EXPECT_THAT(get_violation_reason([&](SolutionData& solution) {
                perturb_fraction(solution.probabilities.max[0], "1e-40");
              }),
              HasSubstr("not a probability"));
  // The perturbed policies still satisfy the bounds, because their loss is quadratic in their
  // error.
  valid_solution.policy_error = policy_error;
  for (const Player player : both_players) {
    EXPECT_THAT(get_violation_reason([&](SolutionData& solution) {
                  perturb_fraction(solution.probabilities[player][0], "3e-12");
                  perturb_fraction(solution.probabilities[player][1], "-3e-12");
                }),
                HasSubstr("policy_error"));
  }
}

// With tau.min = -1 the value is 0, but the formulas for a positive weight give ln 2.
TEST(RegularisedCertificate, RejectsNegativeTemperature) {
  const Game game = make_one_step_game(Matrix<Real>(1, 2));
  SolutionData forged_solution{{{69, 100}}, {{70, 100}}, {{{1}}, {{1, 2}, {1, 2}}}};
  forged_solution.temperatures = {0, -1};
  EXPECT_THAT(capture_error_message([&] { verify(game, forged_solution); }),
              HasSubstr("tau must not be negative; got tau.max = 0 and tau.min = -1"));
  EXPECT_THROW(certify_regularised(game, {Candidate()}, forged_solution.temperatures, 0),
               InputError);
}

TEST(RegularisedCertificate, DistanceBoundCoversPolicyAndMatrixErrors) {
  const Temperatures tau{make_real("0.5"), 2};
  const Matrix<Real> A(2, 2);
  const Vector uniform_strategy = make_uniform_distribution(2);
  const Vector perturbed_strategy{make_real("0.51"), make_real("0.49")};
  EXPECT_THAT(make_real("0.01"),
              IsAtMost(bound_equilibrium_distance(
                  compute_soft_regrets(A, perturbed_strategy, uniform_strategy, tau), 0, tau)));
  EXPECT_THAT(make_real("0.01"),
              IsAtMost(bound_equilibrium_distance(
                  compute_soft_regrets(A, uniform_strategy, perturbed_strategy, tau), 0, tau)));
  const Matrix<Real> perturbed_matrix(
      2, 2, [](size_t a, size_t) { return a == 0 ? make_real("0.01") : 0; });
  EXPECT_THAT(saddle_point(perturbed_matrix, tau).x[0] - ratio(1, 2),
              IsAtMost(bound_equilibrium_distance({}, make_real("0.01"), tau)));
}

TEST(RegularisedCertificate, RejectsInaccurateCandidate) {
  const Game game = make_one_step_game(Matrix<Real>(2, 1));
  const Temperatures tau = make_equal_temperatures("1");
  const auto is_accepted = [&](long scale_digits, const char* value_error,
                               const char* policy_error) {
    const Integer scale = Integer::power_of_ten(scale_digits);
    const Integer first_weight = (ratio(1, 2) + make_real(policy_error)).floor_scaled(scale);
    const Candidate candidate{scale,
                              scale,
                              {(log(2) + make_real(value_error)).floor_scaled(scale)},
                              {{first_weight, scale - first_weight}, {scale}}};
    return certify_regularised(game, {candidate}, tau, 6).has_value();
  };
  // The check runs in float64 at 14 digits, and in ball arithmetic at 40.
  for (const long scale_digits : {14, 40}) {
    EXPECT_TRUE(is_accepted(scale_digits, "0", "0"));
    EXPECT_FALSE(is_accepted(scale_digits, "1e-6", "0"));
    EXPECT_FALSE(is_accepted(scale_digits, "-1e-6", "0"));
    EXPECT_FALSE(is_accepted(scale_digits, "0", "2e-6"));
  }
}

TEST(RegularisedCertificate, FloatResidualBoundsCoverBallResiduals) {
  const Integer scale = Integer::power_of_ten(18);
  const Temperatures tau{make_real("0.3"), make_real("0.02")};
  for (const char* shift : {"0", "1e7"}) {
    Matrix<Real> A = make_3x4_matrix();
    for (Real& entry : A) entry += make_real(shift);
    const MatrixGameSolution equilibrium = saddle_point(A, tau);
    for (const PerPlayer<Vector>& strategies : {PerPlayer<Vector>{equilibrium.x, equilibrium.f},
                                                {make_uniform_distribution(3), equilibrium.f},
                                                {equilibrium.x, make_uniform_distribution(4)}}) {
      const PerPlayer<Vector> exact_strategies{decimal_distribution(strategies.max, 18),
                                               decimal_distribution(strategies.min, 18)};
      const auto to_fixed_point = [&](const Vector& p) {
        return map_elements(p, [&](const Real& x) { return x.floor_scaled(scale); });
      };
      const Candidate candidate{
          scale,
          scale,
          to_fixed_point({equilibrium.value}),
          {to_fixed_point(exact_strategies.max), to_fixed_point(exact_strategies.min)}};
      const SoftResidualBounds bounds =
          bound_soft_bellman_residual(make_one_step_game(A), candidate, candidate, tau).value();
      const Real v = ratio(candidate.v[0], scale);
      EXPECT_THAT(v - compute_soft_guarantee(A, Player::max, exact_strategies.max, tau),
                  IsAtMost(bounds.residual));
      EXPECT_THAT(compute_soft_guarantee(A, Player::min, exact_strategies.min, tau) - v,
                  IsAtMost(bounds.residual));
      EXPECT_THAT(max(make_real(shift), 1) * ratio(16, Integer::from_scaled_double(1, 53)),
                  IsAtMost(min(bounds.payoff_error_span, bounds.residual)));
      const PerPlayer<Real> regrets =
          compute_soft_regrets(A, exact_strategies.max, exact_strategies.min, tau);
      for (const Player player : both_players)
        EXPECT_THAT(regrets[player], IsAtMost(bounds.regrets[player] + bounds.payoff_error_span));
    }
  }
}

}  // namespace
}  // namespace nashcert
