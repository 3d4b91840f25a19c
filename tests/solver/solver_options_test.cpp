// Tests that SolverOptions selects the expected methods, and that each selection gives a certified
// value.

#include "solver/test_games.hpp"

namespace nashcert {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsSupersetOf;

using MethodCounts = std::vector<std::pair<std::string, size_t>>;

MethodCounts get_method_counts(const Solution& solution) {
  return map_elements(solution.methods, [](const MethodCount& method) {
    return std::pair(method.name, method.count);
  });
}

/// Solves `game` with `options` and returns the names of the methods that ran. Expects a valid
/// certificate whose value matches that of a more precise solve with the default options.
std::vector<std::string> solve_and_list_methods(const Game& game, int digits,
                                                const SolverOptions& options = {},
                                                const Temperatures& tau = {}) {
  const Solution solution = solve(game, tau, digits, false, options);
  EXPECT_TRUE(is_certified(game, solution, digits));
  EXPECT_TRUE(are_near(solution.value(), solve(game, tau, digits + 5).value(), digits - 1));
  return map_elements(solution.methods, std::mem_fn(&MethodCount::name));
}

/// Returns `options` with rational reconstruction disabled, so that a game is solved only once.
SolverOptions disable_reconstruction(SolverOptions options = {}) {
  options.reconstruction_max_nonzero_count = 0;
  options.low_precision_reconstruction_max_nonzero_count = 0;
  return options;
}

Game make_finite_horizon_game() {
  return make_garnet_game(4).with_setting({.discount = 1, .horizon = 3});
}

TEST(MethodSelection, OneStepGameUsesExactSimplex) {
  const Game game = make_one_step_game(make_3x4_matrix());
  EXPECT_THAT(solve_and_list_methods(game, 30), ElementsAre("exact_simplex"));
  EXPECT_EQ(get_method_counts(solve_exactly(game)), (MethodCounts{{"exact_simplex", 1}}));
}

TEST(MethodSelection, LowPrecisionUsesOnlyFloat64Newton) {
  EXPECT_THAT(solve_and_list_methods(make_garnet_game(20), 6, disable_reconstruction()),
              ElementsAre("newton_float64"));
}

TEST(MethodSelection, PolishThresholdsSelectIterativeRefinement) {
  const Game game = make_garnet_game(20);
  EXPECT_THAT(solve_and_list_methods(game, 30,
                                     disable_reconstruction({.polish_nonzero_count_threshold = 0})),
              ElementsAre("newton_float64", "iterative_refinement"));
  EXPECT_THAT(
      solve_and_list_methods(game, 30,
                             disable_reconstruction({.polish_nonzero_count_threshold = 0,
                                                     .polish_mean_scc_size_threshold = 20})),
      ElementsAre("newton_float64", "newton_fixed_point"));
}

// The support sizes of these games exercise the three dense solvers of iterative refinement: the
// closed-form inverse, LU with stack storage, and LU with heap storage.
TEST(MethodSelection, IterativeRefinementSucceedsOnSmallAndLargeSupports) {
  for (const int action_count : {5, 12, 48}) {
    const Game game = generate("garnet", {{{"states", 8}, {"actions", action_count}}});
    const auto methods = solve_and_list_methods(
        game, 30, disable_reconstruction({.polish_nonzero_count_threshold = 0}));
    EXPECT_THAT(methods, Contains("iterative_refinement")) << action_count;
    EXPECT_THAT(methods, Not(Contains("newton_fixed_point"))) << action_count;
  }
}

TEST(MethodSelection, LargeGameIsPolishedByDefault) {
  EXPECT_THAT(solve_and_list_methods(make_garnet_game(2000), 30),
              ElementsAre("newton_float64", "iterative_refinement"));
}

TEST(MethodSelection, StateLimitSelectsBallLinearSolve) {
  EXPECT_THAT(solve_and_list_methods(make_garnet_game(20), 30,
                                     disable_reconstruction({.ball_solve_max_state_count = 20})),
              ElementsAre("newton_float64", "newton_fixed_point", "ball_linear_solve"));
}

TEST(MethodSelection, HorizonLimitsSelectReducedDiscount) {
  EXPECT_THAT(
      solve_and_list_methods(make_garnet_game(20, "0.9999"), 20,
                             disable_reconstruction({.float64_max_log2_effective_horizon = 12})),
      ElementsAre("reduced_discount", "newton_float64", "newton_fixed_point"));
  EXPECT_THAT(solve_and_list_methods(
                  make_random_walk_mdp(20), 20,
                  disable_reconstruction({.turn_based_float64_max_log2_effective_horizon = 0})),
              ElementsAre("reduced_discount", "newton_float64", "newton_fixed_point"));
}

TEST(MethodSelection, StateThresholdSelectsInexactNewton) {
  const Game game = make_garnet_game(20, "0.999999999999999");
  EXPECT_THAT(solve_and_list_methods(game, 20), Not(Contains("inexact_newton")));
  EXPECT_THAT(solve_and_list_methods(game, 20, {.inexact_newton_state_count_threshold = 0}),
              Contains("inexact_newton"));
}

TEST(MethodSelection, StateThresholdSelectsGaussSeidel) {
  const Game game = make_random_walk_mdp(100);
  EXPECT_THAT(solve_and_list_methods(game, 6, disable_reconstruction()),
              ElementsAre("newton_float64"));
  EXPECT_THAT(solve_and_list_methods(game, 6,
                                     disable_reconstruction({.gauss_seidel_min_state_count = 100})),
              ElementsAre("gauss_seidel", "newton_float64"));
}

TEST(MethodSelection, CyclingNewtonRestartsFromHoffmanKarp) {
  const Game game = read_test_game("van-der-wal");
  EXPECT_THAT(solve_and_list_methods(game, 6, disable_reconstruction()),
              ElementsAre("newton_float64", "hoffman_karp"));
  EXPECT_THAT(solve_and_list_methods(game, 6, disable_reconstruction({.newton_attempt_count = 1})),
              Contains("discount_continuation"));
}

TEST(MethodSelection, LargeSccFallsBackToDampedIterationAndDomainDecomposition) {
  EXPECT_THAT(solve_and_list_methods(make_ring_game(60, 2, 1), 6,
                                     disable_reconstruction({.newton_attempt_count = 0})),
              IsSupersetOf({"damped_policy_iteration", "domain_decomposition"}));
}

TEST(MethodSelection, SmallSccFallsBackToDiscountContinuation) {
  EXPECT_THAT(solve_and_list_methods(make_garnet_game(20), 6,
                                     disable_reconstruction({.newton_attempt_count = 0,
                                                             .large_scc_min_state_count = 21})),
              ElementsAre("newton_float64", "discount_continuation"));
}

TEST(MethodSelection, FailedRefinementFallsBackToGlobalContinuation) {
  EXPECT_THAT(solve_and_list_methods(make_random_walk_mdp(20), 30,
                                     disable_reconstruction({.newton_attempt_count = 0})),
              IsSupersetOf({"newton_fixed_point", "global_continuation"}));
}

TEST(MethodSelection, SizeLimitSelectsRationalReconstruction) {
  const Game game = make_random_walk_mdp(5);
  EXPECT_THAT(solve_and_list_methods(game, 20), Contains("rational_reconstruction"));
  EXPECT_TRUE(are_all_exact(solve(game, 20).value()));
  EXPECT_THAT(solve_and_list_methods(game, 20, disable_reconstruction()),
              Not(Contains("rational_reconstruction")));
  EXPECT_FALSE(are_all_exact(solve(game, 20, disable_reconstruction()).value()));
}

// The denominator of V*(b) = 1 / (2 - 1e-200) is too large for rational reconstruction from the
// bounds, so V*(b) comes from its stage game, and V*(a) is computed from V*(b).
TEST(MethodSelection, BitLimitStopsPropagationOfExactValues) {
  const Game game = parse_test_game(R"({"discount": 0.5, "states": [
      {"name": "a", "reward": [[0]], "next": [[{"b": 1}]]},
      {"name": "b", "reward": [[1, "1e-200"], [0, 1]], "next": [[{}, {}], [{}, {}]]}]})");
  EXPECT_TRUE(solve(game, 20).is_exact(0));
  EXPECT_FALSE(solve(game, 20, {.reconstruction_max_value_bits = 100}).is_exact(0));
}

TEST(MethodSelection, WorkLimitSelectsExactBackwardInduction) {
  EXPECT_THAT(solve_and_list_methods(make_finite_horizon_game(), 30),
              ElementsAre("exact_backward_induction"));
  EXPECT_THAT(
      solve_and_list_methods(make_finite_horizon_game(), 30, {.exact_induction_max_work = 0}),
      ElementsAre("backward_induction_fixed_point"));
  EXPECT_THAT(
      solve_and_list_methods(make_finite_horizon_game(), 30, {.exact_induction_max_value_bits = 1}),
      ElementsAre("exact_backward_induction", "backward_induction_fixed_point"));
}

TEST(MethodSelection, ScaleLimitSelectsFloat64BackwardInduction) {
  const Game game = make_finite_horizon_game();
  SolverOptions options{.low_precision_exact_induction_max_work = 0};
  EXPECT_THAT(solve_and_list_methods(game, 6, options), ElementsAre("backward_induction_float64"));
  EXPECT_EQ(get_method_counts(solve(game, 6, options)),
            (MethodCounts{{"backward_induction_float64", 3}}));
  options.float64_induction_max_scale_bits = 0;
  EXPECT_THAT(solve_and_list_methods(game, 6, options),
              ElementsAre("backward_induction_fixed_point"));
}

TEST(MethodSelection, BudgetSelectsLaurentPolicyIterationOrRewardPerturbation) {
  const Game game = with_average_reward(make_garnet_game(5));
  const auto default_methods = solve_and_list_methods(game, 9);
  EXPECT_THAT(default_methods, IsSupersetOf({"vanishing_discount", "laurent_policy_iteration"}));
  EXPECT_THAT(default_methods, Not(Contains("reward_perturbation")));
  const auto forced_methods = solve_and_list_methods(game, 9, {.laurent_tiny_game_budget = 0});
  EXPECT_THAT(forced_methods, IsSupersetOf({"vanishing_discount", "reward_perturbation"}));
  EXPECT_THAT(forced_methods, Not(Contains("laurent_policy_iteration")));
}

TEST(MethodSelection, ScaleLimitSelectsRegularisedArithmetic) {
  const Temperatures tau = make_equal_temperatures("0.5");
  const SolverOptions ball_options{.regularised_float64_max_scale_bits = 0};
  const Game game = make_garnet_game(20);
  EXPECT_THAT(solve_and_list_methods(game, 4, {}, tau), ElementsAre("newton_float64"));
  EXPECT_THAT(solve_and_list_methods(game, 20, {}, tau),
              ElementsAre("newton_float64", "newton_ball"));
  EXPECT_THAT(
      solve_and_list_methods(game, 20, {.regularised_ball_solve_min_effective_horizon = 1}, tau),
      ElementsAre("newton_float64", "newton_ball", "ball_linear_solve"));
  EXPECT_THAT(solve_and_list_methods(make_finite_horizon_game(), 4, {}, tau),
              ElementsAre("backward_induction_float64"));
  EXPECT_THAT(solve_and_list_methods(make_finite_horizon_game(), 4, ball_options, tau),
              ElementsAre("backward_induction_float64", "backward_induction_ball"));
}

TEST(MethodSummary, IsIndependentOfThreadCount) {
  // The last game is large enough for the two players' bounds to be computed concurrently.
  for (const Game& game : {make_random_walk_mdp(4'200), make_ring_game(300, 4, 1),
                           with_average_reward(make_garnet_game(1'000))}) {
    set_thread_count(1);
    const MethodCounts serial_counts = get_method_counts(solve(game, 8));
    set_thread_count(0);
    EXPECT_EQ(get_method_counts(solve(game, 8)), serial_counts);
  }
}

}  // namespace
}  // namespace nashcert
