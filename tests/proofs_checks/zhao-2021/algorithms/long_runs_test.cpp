// Tests that LongRun repeats a float64 run with enclosures before it reports a violation.

#include "nashcert/zhao/long_runs.hpp"
#include "proofs_checks/zhao-2021/helpers.hpp"

namespace nashcert {
namespace {

/// Checks the claim `outcome <= 1` on a LongRun that costs `float_work` in float64. The run returns
/// `rounded_outcome` for Arithmetic::rounded, and `enclosed_outcome` otherwise.
Finding check_long_run(int rounded_outcome, int enclosed_outcome, double float_work) {
  const auto check_run = [&](Experiment& experiment, Evidence& evidence) {
    const auto run = [&](Arithmetic arithmetic) {
      return arithmetic == Arithmetic::rounded ? rounded_outcome : enclosed_outcome;
    };
    LongRun<int>(experiment, "", EnclosureBudget(experiment.game(), {}, float_work, false), run)
        .check_outcome(evidence, [](int outcome, Evidence& run_evidence) {
          run_evidence.at_most(outcome, 1);
        });
  };
  return check({.check = check_run}, {make_three_state_game(1), {}, {}, {}});
}

TEST(LongRun, RefutesOnlyWithEnclosedRun) {
  constexpr double expensive_work = 2e8;
  EXPECT_FALSE(check_long_run(0, 0, 1).is_rounded);
  EXPECT_TRUE(check_long_run(0, 2, expensive_work).is_rounded);
  const Finding unconfirmed_violation = check_long_run(2, 0, expensive_work);
  EXPECT_TRUE(unconfirmed_violation.verdict == Verdict::holds && !unconfirmed_violation.is_rounded);
  const Finding confirmed_violation = check_long_run(2, 2, expensive_work);
  EXPECT_TRUE(confirmed_violation.verdict == Verdict::fails && !confirmed_violation.is_rounded);
  EXPECT_EQ(check_long_run(2, 2, 1e12).verdict, Verdict::undecided);
}

}  // namespace
}  // namespace nashcert
