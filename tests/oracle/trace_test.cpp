#include "compare_answer.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Trace, ChecksReportedMeasurementsOfOuterStep) {
  const auto compare_trace_with_member = [](const std::string& member_text) {
    return compare_answer(
        read_test_game("ratio-game"),
        R"({"trace": [{"max_policy": [[1, 0]], "value": [-9], )" + member_text + "}]}");
  };
  EXPECT_EQ(compare_trace_with_member(R"("gap": "10/3")").passed, Truth::yes);
  EXPECT_EQ(compare_trace_with_member(R"("gap": 0)").passed, Truth::no);
  EXPECT_THAT(compare_trace_with_member(R"("theorem_bound": 0)").notes.at(0),
              HasSubstr("were not checked"));
  EXPECT_THROW(compare_trace_with_member(R"("min_policy": [[1, 0]])"), InputError);
}

TEST(Trace, LemmaTwoHoldsOnAnyOuterLoop) {
  const ComparisonResult result = compare_answer(
      read_test_game("ratio-game"), R"({"trace": [{"max_policy": [[1, 0]], "value": [-9]},
                                                                            {"max_policy": [[0, 1]], "value": [0]}]})");
  const TraceResult trace = result.trace.value_or(TraceResult());
  EXPECT_EQ(trace.outer_loop.verdict, Verdict::holds);
  EXPECT_THAT(trace.outer_loop.steps.at(0).gap, IsExactly(make_real("10/3")));
  EXPECT_THAT(trace.outer_loop.steps.at(0).iteration_error, IsExactly(make_real("17/3")));
  EXPECT_THAT(trace.outer_loop.steps.at(1).gap, IsExactly(0));
}

TEST(Trace, ReportsFirstMismatchedStep) {
  const Game game = parse_test_game(
      R"({"discount": 0, "states": [{"name": "s", "reward": [[0, 1], [1, 1]], "next": [[{}, {}], [{}, {}]]}]})");
  const auto check_trace_text = [&](const std::string& trace_text) {
    return compare_answer(game, R"({"trace": )" + trace_text + "}").trace.value_or(TraceResult());
  };
  // 1 / (1 + e^-1) = 0.7310586, and 1 / (1 + e^-2) = 0.8807971.
  const std::string npg_prefix =
      R"({"algorithm": "npg", "eta": 1, "max_policy": [[1, 0]], "iterates": [[[0.5, 0.5]], [[0.7310586, 0.2689414]], )";
  EXPECT_TRUE(check_trace_text(npg_prefix + "[[0.8807971, 0.1192029]]]}").has_passed());
  const TraceResult npg_result = check_trace_text(npg_prefix + "[[0.5, 0.5]]]}");
  EXPECT_EQ(npg_result.first_mismatch_index, 2);
  EXPECT_THAT(npg_result.mismatch.entries.at(0).expected, RoundsTo("0.88080"));
  EXPECT_THAT(npg_result.mismatch.entries.at(0).received, IsExactly(ratio(1, 2)));
  EXPECT_STREQ(npg_result.likely_cause->id, "sign-flipped");
  // The mixing weight beta is near 0, the losses differ by 1/2 and eta = 1/11, so the larger
  // probability in round 2 is 1 / (1 + e^(-1/11)) = 0.5227116.
  const std::string omd_prefix =
      R"({"algorithm": "omd", "rounds": 100000, "iterates": [{"max_policy": [0.5, 0.5], "min_policy": [0.5, 0.5]},
                              {"min_policy": [0.5227116, 0.4772884], "max_policy": )";
  EXPECT_TRUE(check_trace_text(omd_prefix + "[0.4772884, 0.5227116]}]}").has_passed());
  const TraceResult omd_result = check_trace_text(omd_prefix + "[0.5227116, 0.4772884]}]}");
  EXPECT_EQ(omd_result.first_mismatch_index, 2);
  EXPECT_EQ(omd_result.mismatch.quantity, Quantity::max_policy);
  EXPECT_THAT(omd_result.mismatch.entries.at(0).expected, RoundsTo("0.47729"));
  EXPECT_STREQ(omd_result.likely_cause->id, "max-player-descends");
}

TEST(Trace, ComparesIteratesOfAnotherPapersAlgorithm) {
  const Game game = parse_test_game(
      R"({"discount": 0.5, "states": [{"name": "s", "reward": [[1]], "next": [[{"s": 1}]]}]})");
  const auto check_last_iterate = [&](const std::string& iterate_text) {
    return compare_answer(game, R"({"trace": {"algorithm": "shapley-1953/value-iteration",
        "iterates": [{"value": [0]}, {"value": [1]}, )" +
                                    iterate_text + "]}}")
        .trace.value_or(TraceResult());
  };
  const TraceResult result = check_last_iterate(R"({"value": [1.5], "max_policy": [[1]]})");
  EXPECT_TRUE(result.has_passed());
  EXPECT_EQ(result.step_count, 2);
  EXPECT_TRUE(result.unchecked_keys.contains("policies"));
  EXPECT_EQ(check_last_iterate(R"({"value": [2]})").first_mismatch_index, 2);
  EXPECT_THAT(check_last_iterate(R"({"value": [2]})").mismatch.entries.at(0).expected,
              RoundsTo("1.500000"));
  EXPECT_THAT(capture_error_message([&] { check_last_iterate(R"({"max_policy": [[1]]})"); }),
              HasSubstr("no quantity that can be checked"));
}

}  // namespace
}  // namespace nashcert
