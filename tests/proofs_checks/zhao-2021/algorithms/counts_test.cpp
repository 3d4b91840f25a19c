// Tests the automatic selection of K, T and T'.

#include "nashcert/zhao/counts.hpp"
#include "proofs_checks/zhao-2021/helpers.hpp"

namespace nashcert {
namespace {

TEST(CountSelection, MakesTheoremBoundsNonVacuous) {
  for (const char* id : {"theorem-1", "theorem-2"}) {
    const Finding finding =
        check_claim(id, make_three_state_game(2), {{"budget", make_real("1/20")}});
    EXPECT_TRUE(finding.verdict == Verdict::holds && !finding.is_vacuous() && finding.is_rounded);
    const Comparison comparison = finding.reported_comparison.value();
    EXPECT_THAT(comparison.rhs, IsAtMost(make_real("3/2")));
    EXPECT_EQ(
        comparison.label,
        "outer iteration K = " + format_lossless_number(finding.parameters.find("outer").value()));
  }
}

TEST(CountSelection, PreservesUserValuesAndRespectsBudget) {
  const Game game = make_three_state_game(1);
  const Concentrability c(game, game.rho(), game.sigma(), {});
  const auto select_parameters = [&](const Choices& user_values) {
    return select_theorem_parameters(theorem_1, game, &c, Algorithm::population, user_values);
  };
  EXPECT_EQ(select_parameters({{"outer", 9}}).parameters.outer, 9);
  EXPECT_FALSE(select_parameters({{"outer", 9}}).selected_values.find("outer"));
  EXPECT_FALSE(select_parameters({{"outer", 1}}).is_non_vacuous);
  const SelectedParameters small_budget_selection =
      select_parameters({{"budget", make_real("1/50")}});
  EXPECT_TRUE(small_budget_selection.is_non_vacuous);
  EXPECT_LE(estimate_population_work(game, get_iteration_counts(small_budget_selection.parameters)),
            get_work_budget(small_budget_selection.parameters));
  EXPECT_LT(small_budget_selection.parameters.greedy_steps,
            select_parameters({}).parameters.greedy_steps);
  EXPECT_LT(select_parameters({}).parameters.greedy_steps,
            select_parameters({{"budget", 3}}).parameters.greedy_steps);
}

TEST(CountSelection, ReportsParametersRequiredForNonVacuousBound) {
  const Game game = read_test_game("big-match");
  const Concentrability c(game, game.rho(), game.sigma(), {});
  const auto compute_bound = [&](const Choices& parameter_values) {
    const Parameters parameters =
        select_theorem_parameters(theorem_1, game, &c, Algorithm::population, parameter_values)
            .parameters;
    return theorem_1
        .compute_bound(Schedule::from_parameters(game, &c, Algorithm::population, parameters,
                                                 parameters.outer))
        .value();
  };
  const Choices required_parameters =
      select_theorem_parameters(theorem_1, game, &c, Algorithm::population, {}).required_parameters;
  EXPECT_THAT(Real(10), IsAtMost(compute_bound({})));
  EXPECT_THAT(compute_bound(required_parameters), IsAtMost(make_real("9.5")));
  EXPECT_THAT(compute_bound({{"budget", required_parameters.find("budget").value()}}),
              IsAtMost(make_real("9.5")));
  EXPECT_THAT(compute_bound({{"budget", 20}}), IsAtMost(4));
}

TEST(CountSelection, TrajectoryUsesDefaultCounts) {
  Experiment experiment(get_zhao_paper(), {make_three_state_game(1), {}, {}, {}}, false, 10);
  EXPECT_EQ(trajectory_of(experiment).steps.size(), 5);
  EXPECT_EQ(parameters_of(experiment).greedy_steps, 1000);
}

}  // namespace
}  // namespace nashcert
