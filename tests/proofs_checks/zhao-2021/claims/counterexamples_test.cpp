// Certifies both sides of each counterexample to the paper's uncorrected statements. The expected
// values come from an independent computation with 70 digits.

#include "nashcert/population/entropy.hpp"
#include "nashcert/zhao/online.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

Instance read_erratum_example(const std::string& claim_id) {
  return read_replay(NASHCERT_ROOT "/examples/errata/" + claim_id + ".json").instance;
}

Comparison compare_sides(const std::string& claim_id, const Instance& instance, bool as_printed) {
  return check(claim_named(claim_id), instance, {as_printed, 15})
      .reported_comparison.value_or(Comparison());
}

Instance read_lock_in_instance() {
  return read_replay(NASHCERT_ROOT "/tests/proofs_checks/zhao-2021/lock-in.json").instance;
}

Policy make_uniform_max_policy(const Game& game) { return make_uniform_policy(game, Player::max); }

Comparison compare_printed_form(const std::string& claim_id) {
  return compare_sides(claim_id, read_erratum_example(claim_id), true);
}
Comparison compare_corrected_form(const std::string& claim_id) {
  return compare_sides(claim_id, read_erratum_example(claim_id), false);
}

Game replace_all_rewards(const Game& game, const Real& reward) {
  GameDraft draft = to_draft(game);
  draft.for_each_entry([&](StateActionEntry& entry) { entry.reward = reward; });
  return build_game(draft);
}

TEST(Counterexample, MissingDiscountInEq6LeavesLargeGap) {
  const Game game = read_erratum_example("eq-6").game;
  const auto compute_final_gap = [&](const Errata& errata) {
    return run_algorithm(game, Algorithm::population, {.outer = 3, .greedy_steps = 2000}, errata)
        .iterations.back()
        .gap;
  };
  EXPECT_THAT(compute_final_gap({.missing_discount = true}), RoundsTo("0.330034755"));
  EXPECT_THAT(compute_final_gap({}), RoundsTo("0.008625837"));
  EXPECT_THAT(solve(game, 10).value()[0], IsExactly(make_real("2/3")));
  EXPECT_THAT(guarantee(game, Player::max, {{0, 1}, {1, 0}})[0], IsExactly(make_real("1/3")));
}

TEST(Counterexample, PrintedRangesAndPointwiseContractionAreViolated) {
  EXPECT_THAT(compare_printed_form("eq-6-range").lhs, IsExactly(3));
  EXPECT_THAT(compare_printed_form("eq-6-range").rhs, IsExactly(2));
  EXPECT_THAT(compare_printed_form("lemma-1-pointwise").lhs, IsExactly(make_real("1/2")));
  EXPECT_THAT(compare_printed_form("lemma-1-pointwise").rhs, IsExactly(0));
  const Real ln2 = log(Real(2));
  EXPECT_THAT(compare_printed_form("eq-9-range").lhs, IsNear(2 * ln2, 14));
  EXPECT_THAT(compare_printed_form("eq-9-range").rhs, IsNear(ln2, 14));
  for (const int r : {0, 1}) {
    const Mdp mdp(replace_all_rewards(read_erratum_example("eq-9-range").game, r), Player::min,
                  {{1, 0}});
    EXPECT_THAT(soft_value(mdp, {make_uniform_distribution(2)}, make_real("1/4"))[0],
                IsNear(2 * r - ln2 / 2, 30));
  }
}

TEST(Counterexample, PrintedAlgorithm2ViolatesRegretBounds) {
  EXPECT_THAT(compare_printed_form("alg-2-sign").lhs, RoundsTo("601.5924576"));
  const Comparison regret_comparison =
      compare_sides("lemma-5", read_erratum_example("alg-2-sign"), true);
  EXPECT_THAT(regret_comparison.lhs, RoundsTo("601.5924576"));
  EXPECT_THAT(regret_comparison.rhs, RoundsTo("600.8041649"));
  EXPECT_THAT(compare_corrected_form("alg-2-sign").lhs, RoundsTo("7.407542381"));
  const Comparison last_iterate_comparison = compare_printed_form("alg-2-output");
  EXPECT_THAT(last_iterate_comparison.lhs, RoundsTo("0.3299711071"));
  EXPECT_THAT(last_iterate_comparison.rhs, RoundsTo("0.2470240517"));
  EXPECT_THAT(compare_corrected_form("alg-2-output").lhs, RoundsTo("0.0006368963"));
}

TEST(Counterexample, UnvisitedStateIsNotUpdatedAndPrintedEq59Fails) {
  const Game game = read_erratum_example("lemma-6").game;
  const Mdp mdp(game, Player::min, make_uniform_max_policy(game));
  NaturalPolicyGradient npg(mdp, game.sigma(), 1, 0);
  npg.step();
  EXPECT_THAT(npg.policy()[1][0], IsExactly(make_real("1/2")));
  EXPECT_THAT(npg.policy()[0][0], RoundsTo("0.7310585786"));
  EXPECT_THAT(compare_printed_form("eq-59").lhs, IsNear(0, 14));
  EXPECT_THAT(compare_printed_form("eq-59").rhs, RoundsTo("0.120114507"));
}

TEST(Counterexample, PrintedTheorem2IterationBoundIsViolated) {
  EXPECT_THAT(compare_printed_form("theorem-2-inner").lhs, RoundsTo("1.722759287"));
  EXPECT_THAT(compare_printed_form("theorem-2-inner").rhs, RoundsTo("1.069314718"));
  const Instance high_discount_instance{parse_test_game(R"({"discount": 0.99, "states": [
      {"name": "0", "reward": [[0, 1]], "next": [[{"1": 1}, {"0": 1}]]},
      {"name": "1", "reward": [[0.5, 0.5]], "next": [[{"1": 1}, {"0": 1}]]}]})"),
                                        {{"steps", 1}, {"tau", make_real("1/100")}},
                                        {{{1}, {1}}, {}},
                                        {}};
  const Comparison comparison = compare_sides("eq-67", high_discount_instance, false);
  EXPECT_THAT(comparison.lhs, RoundsTo("8.277591973"));
  const Real ln2 = log(Real(2));
  EXPECT_THAT(ln2 + make_real("0.99") * (1 + ln2 / 100), RoundsTo("1.690009338"));
  EXPECT_EQ(compare_sides("theorem-2-inner", high_discount_instance, true).verdict, Verdict::fails);
}

TEST(Counterexample, LastIterateOfAlgorithm4ViolatesEq96) {
  const Comparison last_iterate_comparison = compare_printed_form("alg-4-output");
  EXPECT_THAT(last_iterate_comparison.lhs, RoundsTo("0.1989826602"));
  EXPECT_THAT(last_iterate_comparison.rhs, RoundsTo("0.0832554611"));
  EXPECT_THAT(compare_corrected_form("alg-4-output").lhs, RoundsTo("0.0067203832"));
}

TEST(Counterexample, PrintedAlgorithm1KeepsPositiveGapAsBoundDecreases) {
  for (const char* id : {"theorem-1", "theorem-2"}) {
    Instance instance = read_erratum_example(id);
    EXPECT_THAT(instance.game.gamma(), IsExactly(make_real("1/2")));
    const Real initial_bound = compare_printed_form(id).rhs;
    instance.choices.update({{"outer", 6}, {"steps", 300}, {"greedy_steps", 40'000}});
    const Comparison long_run_comparison = compare_sides(id, instance, true);
    EXPECT_THAT(make_real("1.99"), IsAtMost(long_run_comparison.lhs));
    EXPECT_THAT(long_run_comparison.rhs, IsAtMost(initial_bound / 2));
    // Discount 0 is outside the paper's setting, so the printed theorem is not applicable.
    instance.game = instance.game.with_setting({.discount = 0});
    EXPECT_EQ(check(claim_named(id), instance, {true}).verdict, Verdict::not_applicable);
  }
}

TEST(Counterexample, PrintedLemma16IsViolated) {
  EXPECT_THAT(compare_printed_form("lemma-16").lhs, IsExactly(2));
  EXPECT_THAT(compare_printed_form("lemma-16").rhs, RoundsTo("1.699583126"));
}

TEST(Counterexample, BiasedEstimatorShiftsSgdLimit) {
  const auto [game, choices, policies, value, variables] = read_erratum_example("lemma-14");
  const IterationProblem problem(game, make_uniform_max_policy(game), policies.min,
                                 Errata::make_all_enabled());
  const OnlineSetting online_setting(game, {}, {});
  const Features& features = online_setting.features(Player::min);
  EXPECT_TRUE(
      are_equal(features.sum_weighted_scores(policies.min, problem.estimator_regression.moment),
                {make_real("-1/4"), make_real("1/4")}));
  EXPECT_TRUE(
      are_equal(features.sum_weighted_scores(policies.min, problem.regression.moment), {0, 0}));
  EXPECT_TRUE(are_near(online_setting.find_minimiser(Player::min, problem.estimator_regression),
                       {make_real("-2/5"), make_real("2/5")}, 30));
  EXPECT_THAT(
      compare_sides("lemma-15", {game, {{"samples", Real::infinity()}}, policies, {}}, true).lhs,
      IsNear(make_real("1/5"), 14));
}

TEST(Counterexample, UniformStartConvergesToSuboptimalPolicy) {
  const auto [game, choices, policies, value, variables] =
      read_replay(NASHCERT_ROOT "/tests/proofs_checks/zhao-2021/uniform-start.json").instance;
  const IterationProblem problem(game, policies.max, policies.min, {.uniform_start = true});
  EXPECT_TRUE(are_equal(Features(game, Player::min)
                            .sum_weighted_scores(policies.min, problem.estimator_regression.moment),
                        {0, 0}));
  EXPECT_THAT(problem.V[0] - guarantee(game, Player::max, policies.max)[0],
              IsExactly(make_real("1/8")));
  const Parameters infinite_sample_parameters{
      .steps = 200, .eta = ratio(1, 2), .samples = {}, .greedy_samples = {}};
  const auto compute_final_probability = [&](const Game& target_game, const Errata& errata) {
    return with_rising_precision(5, [&] {
      return OnlineSetting(target_game, infinite_sample_parameters, errata)
          .run_iteration_step_limit({{1, 0}}, 200)
          .back()[0][0];
    });
  };
  EXPECT_THAT(compute_final_probability(game, {.uniform_start = true}), RoundsTo("0.75"));
  EXPECT_THAT(compute_final_probability(game, {}), RoundsTo("1.00"));
}

/// Returns f^T of Algorithm 3's iteration step against `x`, for T = 1000, infinite N and the
/// erratum `uniform_start`. `is_biased` sets the erratum `biased_estimator`.
Policy compute_final_policy(const Game& game, const Policy& x, bool is_biased) {
  return with_rising_precision(10, [&] {
    const OnlineSetting online_setting(game, {.steps = 1000, .samples = {}, .greedy_samples = {}},
                                       {.biased_estimator = is_biased, .uniform_start = true});
    Policy f = online_setting.run_iteration_step_limit(x, 1001).back();
    require_digits(f, 10);
    return f;
  });
}

TEST(Counterexample, PrintedLemma9FailsAtUnvisitedStateForZeroDiscount) {
  const Instance instance =
      read_replay(NASHCERT_ROOT "/tests/proofs_checks/zhao-2021/unvisited-at-discount-0.json")
          .instance;
  EXPECT_EQ(check(claim_named("lemma-9"), instance, {true, 15}).verdict, Verdict::fails);
  EXPECT_EQ(check(claim_named("lemma-9"), instance, {false, 15}).verdict, Verdict::agrees);
}

TEST(Counterexample, BiasedEstimatorConvergesToSuboptimalPolicy) {
  const Comparison biased_result = compare_sides("alg-3-lock-in", read_lock_in_instance(), true);
  EXPECT_THAT(biased_result.lhs, RoundsTo("0.2835350600"));
  EXPECT_THAT(biased_result.rhs, RoundsTo("0.1489318964"));
  EXPECT_THAT(compare_sides("alg-3-lock-in", read_lock_in_instance(), false).lhs,
              RoundsTo("0.0752419080"));
  const Game game = read_lock_in_instance().game;
  const Policy x = make_uniform_max_policy(game);
  const Policy biased_policy = compute_final_policy(game, x, true);
  EXPECT_THAT(biased_policy[0][0], RoundsTo("1.0000"));
  EXPECT_THAT(policy_value(game, x, biased_policy)[0], RoundsTo("1.5000"));
  const Policy unbiased_policy = compute_final_policy(game, x, false);
  EXPECT_THAT(unbiased_policy[0][0], RoundsTo("0.0096"));
  EXPECT_THAT(policy_value(game, x, unbiased_policy)[0], RoundsTo("1.0012"));
}

TEST(Counterexample, SampledRunRejectsBiasedEstimator) {
  Instance instance = read_erratum_example("alg-3-lock-in");
  instance.choices.update({{"steps", 150}, {"samples", 100'000}});
  EXPECT_EQ(compare_sides("alg-3-lock-in", instance, true).verdict, Verdict::rejected);
  instance.choices.set("samples", 10'000);
  const Comparison unbiased_comparison = compare_sides("alg-3-lock-in", instance, false);
  EXPECT_TRUE(unbiased_comparison.verdict == Verdict::consistent &&
              !unbiased_comparison.is_vacuous);
}

TEST(Counterexample, BiasedEstimatorMakesNextGreedyPolicySuboptimal) {
  GameDraft draft = to_draft(read_lock_in_instance().game);
  draft.states.push_back(
      {"s2", {2, 2, [](size_t a, size_t) { return StateActionEntry{a, {{a, 1}}}; }}, {}});
  const Game game = build_game(draft);
  EXPECT_TRUE(are_equal(solve(game, 10).value(), {1, 0, 1}));
  const auto compute_exact_greedy_policy = [&](const Vector& V) {
    return tabulate(
        3, [&](size_t s) { return solve_matrix_game(q_matrix(game, s, V, game.gamma())).x; });
  };
  const Policy x_1 = compute_exact_greedy_policy(Vector(3));
  for (const bool is_biased : {true, false}) {
    const Policy x_2 = compute_exact_greedy_policy(
        policy_value(game, x_1, compute_final_policy(game, x_1, is_biased)));
    EXPECT_THAT(1 - guarantee(game, Player::max, x_2)[2],
                IsExactly(is_biased ? make_real("1/4") : 0));
  }
}

}  // namespace
}  // namespace nashcert
