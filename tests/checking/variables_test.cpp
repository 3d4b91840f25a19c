#include "nashcert/report/reports.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

Claim make_user_claim(std::function<void(Experiment&, Evidence&)> check_function,
                      SearchSpace space = {}) {
  return {.id = "own", .space = std::move(space), .check = std::move(check_function)};
}

TEST(Variables, AreSearchedShrunkSavedAndReplayed) {
  const Claim claim = make_user_claim([](Experiment& experiment, Evidence& evidence) {
    const Real eta = experiment.real("eta", 0, 1 / (1 - experiment.game().gamma()));
    const Vector noise = experiment.vector("noise", experiment.game().states(), -1, 1);
    const Policy p = experiment.policy("p", Player::min, true);
    evidence.at_most(eta * sum(noise) * experiment.integer("k", 1, 9) * max_of(p[0]), ratio(5, 2));
  });
  const SearchResult result = falsify(claim, {});
  ASSERT_EQ(result.finding.verdict, Verdict::fails);
  EXPECT_EQ(result.instance.game.data().state_action_count(), 1);
  EXPECT_THAT(format_variables(result.instance.variables), HasSubstr("; noise 1; p 1; k "));
  Instance replayed_instance = parse_json_game(to_json_text(result.to_replay())).instance;
  EXPECT_THAT(check(claim, replayed_instance).reported_comparison.value().lhs,
              IsExactly(result.finding.reported_comparison.value().lhs));
  replayed_instance.variables[0].rows = {{-1}};
  EXPECT_THAT(check(claim, replayed_instance).note, HasSubstr("\"eta\" is in its range"));
}

TEST(Assumptions, CountsDiscardedCasesAndIsUndecidedIfAllAreDiscarded) {
  const auto run_search = [](long min_k) {
    const SearchOptions options{.case_count = 40, .local_search_step_count = 0};
    const SearchResult result =
        falsify(make_user_claim([=](Experiment& experiment, Evidence& evidence) {
                  Experiment::assume(experiment.integer("k", 0, 3) >= min_k, "k is large");
                  evidence.at_most(0, 1);
                }),
                options);
    return std::pair(result.discard_counts.at("k is large"),
                     falsify_report({result}, options).status);
  };
  EXPECT_THAT(run_search(2), ::testing::Pair(::testing::AllOf(::testing::Gt(8), ::testing::Lt(32)),
                                             Status::success));
  EXPECT_EQ(run_search(4), std::pair(size_t{40}, Status::undecided));
}

TEST(Claims, DomainErrorReportsInstanceUnlessVariableIsOnBoundary) {
  const auto make_reciprocal_claim = [](const Real& pole) {
    return make_user_claim([=](Experiment& experiment, Evidence& evidence) {
      evidence.at_most(0, abs(1 / (experiment.real("x", 0, 1) - pole)));
    });
  };
  const auto make_instance = [](const Real& x) {
    return Instance{.game = make_garnet_game(2), .variables = {{"x", Variable::Kind::real, {{x}}}}};
  };
  EXPECT_TRUE(check(make_reciprocal_claim(0), make_instance(0)).is_discarded);
  try {
    check(make_reciprocal_claim(ratio(1, 2)), make_instance(ratio(1, 2)));
    FAIL();
  } catch (const ClaimError& claim_error) {
    EXPECT_EQ(format_variables(claim_error.instance.variables), "x 1/2");
  }
}

}  // namespace
}  // namespace nashcert
