// Tests of a paper that is registered at run time, as a user's program would register it.

#include "nashcert/report/reports.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

/// Returns a paper that is registered on first use. Its only claim is weight * copies <= 5, which
/// fails for copies >= 3 at weight 2.
const Paper& get_test_paper() {
  const auto check_weighted_copies = [](Experiment& experiment, Evidence& evidence) {
    evidence.at_most(experiment.parameter("weight") * experiment.get_count_parameter("copies"), 5);
  };
  static const Paper& paper = register_paper(
      {.id = "toy-2000",
       .parameters = {{.name = "copies", .min_value = 2, .max_value = 9, .usual = 2},
                      {.name = "weight",
                       .kind = Parameter::Kind::positive_number,
                       .max_value = 2,
                       .usual = 2}},
       .claims = {{.id = "few", .aliases = {"eq-1"}, .check = check_weighted_copies}}});
  return paper;
}

TEST(Paper, PrefixesClaimIdsWithPaperId) {
  EXPECT_EQ(get_test_paper().claims[0].id, "toy-2000/few");
  EXPECT_EQ(claim_named("TOY-2000/eq-1").id, "toy-2000/few");
  EXPECT_EQ(claim_named("few", "toy-2000").id, "toy-2000/few");
  EXPECT_EQ(claim_named("zhao-2021/eq-1").id, claim_named("eq-1").id);
  EXPECT_THAT(capture_error_message([] { claim_named("few"); }), HasSubstr("no claim has the id"));
  EXPECT_THAT(capture_error_message([] { claim_named("toy-2000/few", "zhao-2021"); }),
              HasSubstr("omit --paper"));
  EXPECT_THAT(capture_error_message([] { get_paper_claims("toy"); }),
              HasSubstr("choose from zhao-2021"));
}

TEST(Paper, DeclaredParameterIsSearchedShrunkSavedAndReplayed) {
  const SearchResult result = falsify(get_test_paper().claims[0], {});
  ASSERT_EQ(result.finding.verdict, Verdict::fails);
  EXPECT_EQ(format_choices(result.instance.choices), "copies 3, seed 0");
  const Replay replay = parse_json_game(to_json_text(result.to_replay()));
  EXPECT_EQ(check_claims(replay, {}).claims.at(0).finding.verdict, Verdict::fails);
  const CheckResult overridden_result =
      check_claims(replay, {.parameter_values = {{"weight", 1}, {"outer", 2}}});
  EXPECT_EQ(overridden_result.claims.at(0).finding.verdict, Verdict::holds);
  EXPECT_THAT(overridden_result.notes,
              ::testing::ElementsAre("No selected claim uses the parameter outer."));
  EXPECT_THAT(
      write_to_string([&](Output& out) { make_check_report(overridden_result).write_json(out); }),
      HasSubstr(R"("weight": "1")"));
}

TEST(Paper, RejectsParameterOutOfRange) {
  const auto get_error_message = [](const char* name, const Real& value) {
    return capture_error_message([&] {
      check_claims({{read_test_game("big-match")}},
                   {.paper = get_test_paper().id, .parameter_values = {{name, value}}});
    });
  };
  EXPECT_EQ(get_error_message("copies", 1), "copies must be between 2 and 9, not 1");
  EXPECT_EQ(get_error_message("copies", 10), "copies must be between 2 and 9, not 10");
  EXPECT_EQ(get_error_message("copies", ratio(5, 2)), "copies must be an integer, not 2.5");
  EXPECT_EQ(get_error_message("weight", 0), "weight must be positive, not 0");
  EXPECT_EQ(get_error_message("weight", 3), "weight must be at most 2, not 3");
  EXPECT_EQ(get_error_message("weight", Real::infinity()), "weight must be finite, not inf");
  EXPECT_THAT(get_error_message("weigth", 1), HasSubstr("no parameter is called"));
}

TEST(Paper, RejectsDuplicateOrReservedIdAndMissingCheck) {
  const Claim claim{.id = "a", .check = [](Experiment&, Evidence&) {}};
  EXPECT_THROW(register_paper({.id = get_test_paper().id}), InputError);
  EXPECT_THROW(register_paper({.id = "all"}), InputError);
  EXPECT_THROW(register_paper({.id = "twice", .claims = {claim, claim}}), InputError);
  EXPECT_THROW(register_paper({.id = "empty", .claims = {{.id = "a"}}}), InputError);
}

}  // namespace
}  // namespace nashcert
