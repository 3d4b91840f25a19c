// Tests that the online claims measure the approximation error, and reject a bound that is too
// small.

#include "proofs_checks/zhao-2021/helpers.hpp"

namespace nashcert {
namespace {

Game make_one_state_game(const char* rewards_json) {
  return parse_test_game(std::string(R"({"discount": 0, "states": [{"name": "s", "reward": )") +
                         rewards_json +
                         R"(, "next": [[{"s": 1}, {"s": 1}], [{"s": 1}, {"s": 1}]]}]})");
}

TEST(OnlineChecks, BoundUsesMeasuredApproximationError) {
  const Game game = make_one_state_game("[[1, 0.9], [0.6, 0.5]]");
  const Choices parameter_values{{"outer", 1},
                                 {"steps", 3},
                                 {"greedy_steps", 3},
                                 {"samples", 30'000},
                                 {"radius", make_real("3/10")}};
  for (const char* id : {"lemma-16", "eq-96"}) {
    const Finding finding = check_claim(id, game, parameter_values);
    EXPECT_EQ(finding.verdict, Verdict::consistent) << id;
    EXPECT_THAT(
        finding.reported_comparison.value().label,
        HasSubstr("24 of 24 sampled runs met the assumptions (approximation error at most 1e-20)"))
        << id;
  }
  EXPECT_FALSE(check_claim("lemma-16", game, parameter_values).is_vacuous());
  // If the radius excludes the unconstrained minimiser, the bound includes approx > 0.
  Choices small_radius_values = parameter_values;
  small_radius_values.update({{"radius", make_real("1/100")}, {"samples", 100}});
  EXPECT_THAT(check_claim("lemma-16", game, small_radius_values).reported_comparison.value().label,
              HasSubstr("approximation error at most 0.00"));
}

TEST(OnlineChecks, RejectsScaledDownBound) {
  const Instance instance{make_one_state_game("[[1, 0], [1, 0]]"),
                          {{"outer", 1}, {"steps", 2}, {"greedy_steps", 2}, {"samples", 4}},
                          {},
                          {}};
  EXPECT_EQ(check(tightened(claim_named("lemma-16"), make_real("1/200")), instance).verdict,
            Verdict::rejected);
  const Instance uniform_x_instance{
      instance.game, instance.choices, {{make_uniform_distribution(2)}, {}}, {}};
  EXPECT_EQ(
      check(tightened(claim_named("lemma-15"), make_real("1e-15")), uniform_x_instance).verdict,
      Verdict::rejected);
  const Instance dominant_row_instance{
      make_one_state_game("[[1, 1], [0, 0]]"), instance.choices, {}, {}};
  for (const char* id : {"eq-96", "theorem-3"}) {
    EXPECT_EQ(check(claim_named(id), dominant_row_instance).verdict, Verdict::consistent) << id;
    EXPECT_EQ(check(tightened(claim_named(id), make_real("1/500")), dominant_row_instance).verdict,
              Verdict::rejected);
  }
}

}  // namespace
}  // namespace nashcert
