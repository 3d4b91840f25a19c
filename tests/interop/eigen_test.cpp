#include "nashcert/interop/eigen.hpp"

#include <xmmintrin.h>

#include <Eigen/LU>

#include "support/helpers.hpp"

namespace nashcert {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Returns a game whose first state has 2 x 3 actions and whose second state has one.
Game make_ragged_game(const MatrixXd& first_state_transitions) {
  return from_eigen({MatrixXd{{1, 0, 0.5}, {0, 1, 0.7}}, MatrixXd{{0.1}}},
                    {first_state_transitions, MatrixXd{{0, 1}}}, {.discount = ratio(9, 10)});
}

MatrixXd make_ragged_transitions() {
  return MatrixXd{{1, 0}, {0.1, 0.9}, {0.2, 0.8}, {0.3, 0.7}, {0, 1}, {0.5, 0.5}};
}

TEST(FromEigen, BuildsTheSameGameAsTheJsonReader) {
  const Game expected = parse_test_game(R"({"discount": 0.9, "states": [
      {"name": "s0", "reward": [[1, 0, 0.5], [0, 1, 0.7]],
       "next": [[{"s0": 1}, {"s0": 0.1, "s1": 0.9}, {"s0": 0.2, "s1": 0.8}],
                [{"s0": 0.3, "s1": 0.7}, {"s1": 1}, {"s0": 0.5, "s1": 0.5}]]},
      {"name": "s1", "reward": [[0.1]], "next": [[{"s1": 1}]]}]})");
  EXPECT_EQ(to_json_text({{make_ragged_game(make_ragged_transitions())}}),
            to_json_text({{expected}}));
}

TEST(FromEigen, ValueOfAnMdpSolvesTheLinearSystemOfItsBestAction) {
  const MatrixXd rewards{{0, 1}, {0.5, 2}, {-1, 3}};
  const MatrixXd P{{0.5, 0.5, 0}, {0, 0.25, 0.75}, {1, 0, 0}};
  const VectorXd expected = (MatrixXd::Identity(3, 3) - 0.5 * P).lu().solve(rewards.col(1));
  const GameSetting setting{.discount = ratio(1, 2)};
  const std::vector<Eigen::SparseMatrix<double>> sparse_transitions(2, P.sparseView());
  for (const Game& game : {mdp_from_eigen(rewards, {P, P}, setting),
                           mdp_from_eigen(rewards, sparse_transitions, setting)}) {
    const Solution solution = solve(game, 20);
    EXPECT_TRUE(to_eigen(solution.value()).isApprox(expected, 1e-14));
    EXPECT_EQ(to_eigen(solution.policy(game, Player::max)), (MatrixXd{{0, 1}, {0, 1}, {0, 1}}));
  }
}

TEST(FromEigen, RejectsWrongShapesAndProbabilities) {
  EXPECT_THAT(capture_error_message([] { make_ragged_game(MatrixXd::Zero(2, 6)); }),
              HasSubstr("transitions[0] is 2 x 6; expected 6 x 2"));
  EXPECT_THAT(capture_error_message([] { from_eigen({MatrixXd{{1}}}, {}, {}); }),
              HasSubstr("transitions has 0 matrices; expected 1"));
  EXPECT_THROW(from_eigen({}, {}, {}), InputError);
  for (const double probability : {0.5, -0.1, std::nan("")}) {
    MatrixXd transitions = make_ragged_transitions();
    transitions(0, 1) = probability;
    EXPECT_THAT(capture_error_message([&] { make_ragged_game(transitions); }), HasSubstr("s0"));
  }
}

TEST(ToPolicy, RoundTripsAPaddedMatrixAndRejectsInvalidRows) {
  const Game game = make_ragged_game(make_ragged_transitions());
  const MatrixXd probabilities{{0.1, 0.2, 0.7}, {1, 0, 0}};
  const Policy f = to_policy(game, Player::min, probabilities);
  EXPECT_TRUE(are_equal(flatten_table(f), {ratio(1, 10), ratio(1, 5), ratio(7, 10), 1}));
  EXPECT_EQ(to_eigen(f), probabilities);
  EXPECT_THAT(capture_error_message([&] { to_policy(game, Player::max, probabilities); }),
              HasSubstr("is 2 x 3; expected 2 x 2"));
  for (const MatrixXd& invalid_probabilities :
       {MatrixXd{{1, 0}, {0.5, 0.5}}, MatrixXd{{1, 0}, {0.9, 0}}, MatrixXd{{1, 0}, {2, -1}},
        MatrixXd{{1, 0}, {std::nan(""), 0}}}) {
    EXPECT_THAT(capture_error_message([&] { to_policy(game, Player::max, invalid_probabilities); }),
                HasSubstr("row 1 of probabilities"));
  }
}

TEST(ToMatrix, KeepsTheOrderOfRowsAndColumns) {
  const MatrixXd A{{1, 0.1, 3}, {4, 5, 6}};
  EXPECT_THAT(to_matrix(A)(0, 1), IsExactly(ratio(1, 10)));
  EXPECT_EQ(to_eigen(to_matrix(A)), A);
}

TEST(ToEigen, DirectedRoundingBoundsTheEnclosure) {
  const PrecisionScope scope(128);
  const Real overflowing_value = Integer::power_of_ten(400);
  const Vector v{ratio(1, 10), sqrt(Real(2)), -ratio(1, 3), 1 / overflowing_value, ratio(1, 2)};
  const VectorXd lower_bounds = to_eigen(v, RoundingDirection::downward);
  const VectorXd upper_bounds = to_eigen(v, RoundingDirection::upward);
  for (Eigen::Index i = 0; i < lower_bounds.size(); ++i) {
    EXPECT_THAT(Real::from_double(lower_bounds[i]), IsAtMost(v[i]));
    EXPECT_THAT(v[i], IsAtMost(Real::from_double(upper_bounds[i])));
    EXPECT_EQ(upper_bounds[i], i == 4 ? lower_bounds[i] : std::nextafter(lower_bounds[i], 2));
  }
  using Limits = std::numeric_limits<double>;
  EXPECT_EQ(to_eigen(Vector{overflowing_value, -overflowing_value, -Real::infinity()},
                     RoundingDirection::upward),
            (VectorXd{{Limits::infinity(), Limits::lowest(), -Limits::infinity()}}));
}

TEST(ToEigen, LowerBoundOfANegativeSubnormalHoldsUnderFlushToZero) {
  const Real x = -Real::from_double(std::numeric_limits<double>::denorm_min());
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  const double lower_bound = round_to_double(x, RoundingDirection::downward);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
  EXPECT_EQ(lower_bound, -std::numeric_limits<double>::denorm_min());
}

}  // namespace
}  // namespace nashcert
