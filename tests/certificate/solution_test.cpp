// Only the checkers in src/certificate can construct a Solution, and no code can modify its bounds.

#include "nashcert/certificate/solution.hpp"

#include <type_traits>

#include "certificate/undiscounted_certifier.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

template <class T>
concept HasWritableBounds =
    requires(T& x) { x.lower.clear(); } || requires(T& x) { x.upper.clear(); };
template <class T>
concept HasWritablePolicies = requires(T& x) {
  x.probabilities.max.clear();
} || requires(T& x, const Game& game) { x.set_policy(game, Player::max, 0, Vector()); };
template <class T>
concept HasWritableSteps = requires(T& x) { x.make_later_step = nullptr; };

static_assert(HasWritableBounds<SolutionData> && !HasWritableBounds<Solution>);
static_assert(HasWritablePolicies<SolutionData> && !HasWritablePolicies<Solution>);
static_assert(HasWritableSteps<SolutionData> && !HasWritableSteps<Solution>);
static_assert(std::is_same_v<decltype(std::declval<Solution&>().data()), const SolutionData&>);
static_assert(!std::is_convertible_v<Solution&, SolutionData&>);
static_assert(!std::is_default_constructible_v<Solution> && !std::is_aggregate_v<Solution>);
static_assert(!std::is_constructible_v<Solution, SolutionData>);
static_assert(!std::is_assignable_v<Solution&, SolutionData>);
static_assert(std::copyable<Solution>);

TEST(Solution, CertifyAcceptsOnlyValidData) {
  const Game game = read_test_game("big-match");
  SolutionData data = solve(game, 10).data();
  const auto solution = certify(game, data);
  ASSERT_TRUE(solution);
  EXPECT_THAT(solution->value()[0], IsExactly(5));
  data.lower[0] = {6};
  const auto rejection = certify(game, data);
  ASSERT_FALSE(rejection);
  EXPECT_EQ(rejection.error().state, 0);
}

TEST(Solution, CertifyCopiesLaterSteps) {
  const Game game = read_test_game("undiscounted/stock-horizon");
  SolutionData source_data = solve(game, 30).data();
  SolutionData data = source_data;
  data.make_later_step = [&](size_t h) { return source_data.at_step(h); };
  const auto solution = certify(game, data);
  ASSERT_TRUE(solution);
  const Vector expected_values = source_data.at_step(1).value();
  source_data.make_later_step = [](size_t) { return SolutionData(); };
  EXPECT_TRUE(are_equal(solution->at_step(1).value(), expected_values));
}

TEST(Solution, CertifyDropsUnverifiedFieldsOfLaterSteps) {
  const Game game = read_test_game("undiscounted/stock-horizon");
  const SolutionData source_data = solve(game, 30).data();
  auto steps = tabulate(game.steps(), [&](size_t h) { return source_data.at_step(h); });
  steps[1].policy_error = Real(0);
  steps[1].make_later_step = [](size_t) { return SolutionData(); };
  const auto solution = certify(game, SolutionData::from_steps(steps));
  ASSERT_TRUE(solution);
  EXPECT_FALSE(solution->at_step(1).data().policy_error);
  EXPECT_FALSE(solution->at_step(1).data().make_later_step);
}

TEST(Solution, BackwardInductionRejectsInvalidStrategies) {
  using Weights = PerPlayer<std::vector<Integer>>;
  const Game game = parse_test_game(
      R"({"discount": 0, "states": [{"name": "s", "reward": [[1, 2]], "next": [[{}, {}]]}]})");
  const auto propose_optimal_weights = [](const Matrix<Integer>&) { return Weights{{1}, {1, 0}}; };
  const auto propose_suboptimal_weights = [](const Matrix<Integer>&) {
    return Weights{{1}, {0, 1}};
  };
  const auto propose_negative_weights = [](const Matrix<Integer>&) {
    return Weights{{1}, {2, -1}};
  };
  const auto propose_truncated_weights = [](const Matrix<Integer>&) { return Weights{{1}, {1}}; };
  EXPECT_TRUE(certify_backward_induction(game, propose_optimal_weights));
  EXPECT_THROW(certify_backward_induction(game, propose_suboptimal_weights), std::logic_error);
  EXPECT_THROW(certify_backward_induction(game, propose_negative_weights), std::logic_error);
  EXPECT_THROW(certify_backward_induction(game, propose_truncated_weights), std::logic_error);
  EXPECT_FALSE(certify_backward_induction(read_test_game("big-match"), propose_optimal_weights));
}

TEST(Solution, UndiscountedCertifierRejectsInvalidExpansion) {
  const Game game = read_test_game("undiscounted/idle-loop");
  UndiscountedCertifier certifier(game);
  const auto propose_bias = [&](long bias, bool is_exact) {
    certifier.update_bound(Player::max, {{1}, {0}}, [&](const Game&) {
      return ProposedExpansion{{{{0}}, {{bias}}, {{0}}}, is_exact};
    });
  };
  propose_bias(0, false);
  propose_bias(5, false);
  EXPECT_THROW(propose_bias(5, true), std::logic_error);
  const Solution solution = certifier.make_solution(6);
  EXPECT_THAT(Real(solution.data().lower[0]), IsExactly(0));
  EXPECT_FALSE(verify(game, solution));
}

TEST(Solution, CheckersRejectOtherObjectives) {
  const Game discounted_game = read_test_game("big-match");
  EXPECT_THROW(UndiscountedCertifier{discounted_game}, std::logic_error);
  EXPECT_THROW(
      certify_regularised(discounted_game.with_infinite_horizon(1), {Candidate()}, {1, 1}, 0),
      InputError);
}

}  // namespace
}  // namespace nashcert
