#include "support/helpers.hpp"

namespace nashcert {
namespace {

Finding check_assertions(const std::function<void(Evidence&)>& run_assertions) {
  return check(
      {.id = "test", .check = [&](Experiment&, Evidence& evidence) { run_assertions(evidence); }},
      {read_test_game("big-match"), {}, {}, {}});
}

TEST(Evidence, AssignsOnlyProvedVerdicts) {
  const auto get_verdict = [](const std::function<void(Evidence&)>& run_assertions) {
    return check_assertions(run_assertions).verdict;
  };
  EXPECT_EQ(get_verdict([](Evidence& evidence) { evidence.at_most(1, 1); }), Verdict::holds);
  EXPECT_EQ(
      get_verdict([](Evidence& evidence) { evidence.at_most(1 + negative_power_of_ten(500), 1); }),
      Verdict::fails);
  EXPECT_EQ(
      get_verdict([](Evidence& evidence) { evidence.equal(1, 1 + negative_power_of_ten(500)); }),
      Verdict::fails);
  EXPECT_EQ(get_verdict([](Evidence& evidence) { evidence.equal(log(exp(Real(2))), 2); }),
            Verdict::agrees);
  EXPECT_EQ(get_verdict([](Evidence& evidence) {
              evidence.equal(log(exp(Real(2))), 2 + negative_power_of_ten(29));
            }),
            Verdict::fails);
  EXPECT_EQ(get_verdict([](Evidence& evidence) { evidence.at_most(Real::hull(0, 2), 1); }),
            Verdict::undecided);
  EXPECT_EQ(
      get_verdict([](Evidence& evidence) { evidence.aside([&] { evidence.at_most(2, 1); }); }),
      Verdict::fails);
  EXPECT_EQ(get_verdict(
                [](Evidence& evidence) { evidence.equal(Table{{1}, {1, 2}}, Table{{1}, {1, 3}}); }),
            Verdict::fails);
  EXPECT_EQ(get_verdict([](Evidence&) {}), Verdict::not_applicable);
}

TEST(Evidence, PrecisionRisesUntilTheSidesSeparate) {
  const auto assert_with_cancellation = [](Evidence& evidence) {
    evidence.at_most((exp(negative_power_of_ten(300)) - 1) * Integer::power_of_ten(300), 2);
  };
  EXPECT_EQ(check_assertions(assert_with_cancellation).verdict, Verdict::holds);
}

/// Returns an enclosure of `x` with a radius of about 2^-working_bits(), whatever its magnitude.
Real add_rounding_error(const Real& x) { return (log(Real(2)) + x) - log(Real(2)); }

TEST(Evidence, SeparatesTinyAndNearlyEqualSides) {
  for (const int digits : {50, 300, 900}) {
    const Real epsilon = negative_power_of_ten(digits);
    const auto get_verdict = [&](const Real& base, int lhs_multiple, int rhs_multiple) {
      return check_assertions([&](Evidence& evidence) {
               evidence.at_most(add_rounding_error(base + lhs_multiple * epsilon),
                                add_rounding_error(base + rhs_multiple * epsilon));
             })
          .verdict;
    };
    for (const int base : {0, 1}) {
      EXPECT_EQ(get_verdict(base, 2, 1), Verdict::fails) << digits;
      EXPECT_EQ(get_verdict(base, 1, 2), Verdict::holds) << digits;
    }
    EXPECT_EQ(check_assertions([&](Evidence& evidence) {
                evidence.equal(add_rounding_error(epsilon), add_rounding_error(2 * epsilon));
              }).verdict,
              Verdict::fails);
  }
  // An identity between tiny sides is decided relative to their magnitude.
  for (int exponent = 40; exponent < 200; exponent += 10) {
    const Real side = negative_power_of_ten(exponent);
    const auto assert_near_identity = [&](Evidence& evidence) {
      evidence.equal(add_rounding_error(side),
                     add_rounding_error(side * (1 + negative_power_of_ten(25))));
    };
    EXPECT_EQ(check_assertions(assert_near_identity).verdict, Verdict::fails) << exponent;
  }
  // A certainly nonzero side is refined to its leading digits, even if that needs more digits than
  // compute_tie_digits returns.
  const Real epsilon = negative_power_of_ten(5000);
  const Finding finding = check_assertions(
      [&](Evidence& evidence) { evidence.at_most(add_rounding_error(epsilon), square(epsilon)); });
  EXPECT_EQ(finding.verdict, Verdict::fails);
  EXPECT_EQ(
      format_certified_digits(finding.reported_comparison.value().lhs / epsilon, 3).substr(0, 4),
      "1.00");
}

TEST(Evidence, TieDigitsExceedLengthOfGameNumbers) {
  const Game game = parse_test_game(
      R"({"discount": 0.5, "states": [{"name": "s", "reward": [["1e-3000"]], "next": [[{"s": 1}]]}]})");
  const auto assert_halved_value = [](Experiment& experiment, Evidence& evidence) {
    const Real V = add_rounding_error(experiment.optimal_value()[0]);
    evidence.at_most(V, V / 2);
  };
  EXPECT_EQ(check({.id = "test", .check = assert_halved_value}, {game, {}, {}, {}}).verdict,
            Verdict::fails);
}

TEST(Evidence, ReportsTieBeforeProvedComparison) {
  for (const bool is_side_condition : {false, true}) {
    const Finding finding = check_assertions([&](Evidence& evidence) {
      evidence.at("tight").at_most(1, 1);
      const auto assert_tie = [&] { evidence.at("tie").at_most(add_rounding_error(0), 0); };
      is_side_condition ? evidence.aside(assert_tie) : assert_tie();
    });
    EXPECT_EQ(finding.verdict, Verdict::agrees);
    EXPECT_EQ(finding.reported_comparison.value().label, "tie");
    EXPECT_EQ(finding.tightest_comparison.value().label, "tight");
  }
}

TEST(Evidence, UndefinedQuantityNeverHolds) {
  const Finding finding = check_assertions(
      [](Evidence& evidence) { evidence.at_most(0 * (1 / add_rounding_error(0)), 1); });
  EXPECT_EQ(finding.verdict, Verdict::undecided);
  EXPECT_THAT(finding.note, HasSubstr("divisor"));
  EXPECT_THROW(check_assertions([](Evidence& evidence) {
                 evidence.at_most(sqrt(add_rounding_error(-negative_power_of_ten(90))), 1);
               }),
               std::domain_error);
}

TEST(Evidence, ComparesEveryEntryAndRejectsLengthMismatch) {
  const Finding finding =
      check_assertions([](Evidence& evidence) { evidence.at_most({0, 0, 0, 0, 2}, Vector(5, 1)); });
  EXPECT_EQ(finding.reported_comparison.value().label, "entry 4");
  EXPECT_THROW(check_assertions([](Evidence& evidence) { evidence.at_most(Vector(2), Vector(3)); }),
               InputError);
  EXPECT_THROW(
      check_assertions([](Evidence& evidence) { evidence.equal(Table{{1}}, Table{{1, 2}}); }),
      InputError);
}

TEST(Evidence, TooFewSamplesAreVacuous) {
  const auto check_samples = [](size_t sample_count, int sample) {
    return check_assertions(
        [&](Evidence& evidence) { evidence.in_expectation(Vector(sample_count, sample), 2, 1); });
  };
  EXPECT_TRUE(check_samples(19, 0).is_vacuous());
  EXPECT_FALSE(check_samples(20, 0).is_vacuous());
  EXPECT_THAT(check_samples(20, 0).reported_comparison.value().rhs, IsExactly(1));
  EXPECT_EQ(
      check_assertions([](Evidence& evidence) { evidence.in_expectation({0}, 0, -1); }).verdict,
      Verdict::rejected);
  for (const int invalid_sample : {-1, 3})
    EXPECT_THROW(check_samples(20, invalid_sample), InputError);
}

TEST(Evidence, RejectsOnlyAtSignificanceLevel) {
  // n samples of 1 have the probability 2^-n if the mean is 1/2, and 2^-20 < 1e-6 < 2^-19.
  const auto check_samples = [](size_t sample_count) {
    return check_assertions([&](Evidence& evidence) {
      evidence.in_expectation(Vector(sample_count, 3), 3, ratio(3, 2));
    });
  };
  EXPECT_EQ(check_samples(19).verdict, Verdict::consistent);
  EXPECT_EQ(check_samples(20).verdict, Verdict::rejected);
  EXPECT_EQ(check_samples(20).sample_count, 20);
}

TEST(Evidence, ReportsTightestNonVacuousComparison) {
  const Finding finding = check_assertions([](Evidence& evidence) {
    evidence.at("here").at_most(Vector{1, 4, 10}, Vector{5, 5, 10}, 10);
  });
  EXPECT_EQ(finding.reported_comparison.value_or(Comparison()).label, "here, state \"one\"");
  EXPECT_EQ(finding.non_vacuous_count, 2);
  EXPECT_TRUE(
      check_assertions([](Evidence& evidence) { evidence.at_most(1, 10, 10); }).is_vacuous());
}

}  // namespace
}  // namespace nashcert
