/// @file
/// Conversions between Eigen's matrices and games, policies and results.
///
/// An input double represents its shortest round-trip decimal, so 0.1 is 1/10. The functions are
/// inline, so that Eigen allocates with the caller's alignment options.

#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <cmath>
#include <format>
#include <limits>

#include "nashcert/game/arrays.hpp"
#include "nashcert/game/input_policy.hpp"
#include "nashcert/number/parse.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/float_environment.hpp"

namespace nashcert {
namespace detail {

using EigenSparseRows = Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>;

/// Converts each of `matrices` to CSR format. Throws InputError unless there are `matrix_count` of
/// them, and matrix i has the shape get_row_count(i) x state_count.
template <class EigenMatrix, class GetRowCount>
std::vector<EigenSparseRows> to_sparse_transitions(const std::vector<EigenMatrix>& matrices,
                                                   size_t matrix_count, Eigen::Index state_count,
                                                   const GetRowCount& get_row_count) {
  if (matrices.size() != matrix_count) {
    throw InputError(
        std::format("transitions has {} matrices; expected {}", matrices.size(), matrix_count));
  }
  return tabulate(matrix_count, [&](size_t i) -> EigenSparseRows {
    const EigenMatrix& P = matrices[i];
    if (P.rows() != get_row_count(i) || P.cols() != state_count) {
      throw InputError(std::format("transitions[{}] is {} x {}; expected {} x {}", i, P.rows(),
                                   P.cols(), get_row_count(i), state_count));
    }
    if constexpr (requires { P.sparseView(); }) {
      return P.sparseView();
    } else {
      return P;
    }
  });
}

/// Builds the game with the stage rewards `rewards`, in which get_row(s, a, b) iterates over the
/// successors of (s, a, b).
template <class GetRow>
Game build_eigen_game(const std::vector<Eigen::MatrixXd>& rewards, const GetRow& get_row,
                      GameSetting setting) {
  Eigen::Index max_row_count = 0;
  Eigen::Index max_column_count = 0;
  for (const Eigen::MatrixXd& r : rewards) {
    max_row_count = std::max(max_row_count, r.rows());
    max_column_count = std::max(max_column_count, r.cols());
  }
  std::vector<double> padded_rewards;
  std::vector<double> probabilities;
  std::vector<std::int64_t> row_offsets{0};
  std::vector<std::int64_t> column_indices;
  PerPlayer<std::vector<std::int64_t>> masks;
  for (size_t s = 0; s < rewards.size(); ++s) {
    const Eigen::MatrixXd& r = rewards[s];
    for (Eigen::Index a = 0; a < max_row_count; ++a) masks.max.push_back(a < r.rows() ? 1 : 0);
    for (Eigen::Index b = 0; b < max_column_count; ++b) masks.min.push_back(b < r.cols() ? 1 : 0);
    for (Eigen::Index a = 0; a < max_row_count; ++a) {
      for (Eigen::Index b = 0; b < max_column_count; ++b) {
        const bool is_available = a < r.rows() && b < r.cols();
        padded_rewards.push_back(is_available ? r(a, b) : 0);
        if (is_available) {
          for (EigenSparseRows::InnerIterator entry = get_row(s, a, b); entry; ++entry) {
            column_indices.push_back(entry.col());
            probabilities.push_back(entry.value());
          }
        }
        row_offsets.push_back(std::ssize(probabilities));
      }
    }
  }
  using enum NumberArray::Type;
  const size_t state_count = rewards.size();
  const PerPlayer<size_t> action_counts{static_cast<size_t>(max_row_count),
                                        static_cast<size_t>(max_column_count)};
  return from_arrays(
      {.reward = {float64,
                  padded_rewards.data(),
                  {state_count, action_counts.max, action_counts.min}},
       .transition = {float64, probabilities.data(), {probabilities.size()}},
       .sparse = SparseRows{row_offsets, column_indices},
       .mask = {NumberArray{int64, masks.max.data(), {state_count, action_counts.max}},
                NumberArray{int64, masks.min.data(), {state_count, action_counts.min}}}},
      std::move(setting));
}

}  // namespace detail

/// Builds a Markov game with S states. The states may have different numbers of actions.
/// @tparam EigenMatrix A dense or sparse Eigen matrix of doubles.
/// @param rewards For each state, the A x B matrix r(s, a, b). The max player selects the row.
///   Infinite entries forbid actions, as in ArrayGame::reward.
/// @param transitions For each state, the (A B) x S matrix whose row a B + b is P(. | s, a, b).
/// @param setting The discount, and optionally the objective and the start distributions.
/// @return The validated game.
/// @throws InputError if the shapes do not agree, or a row is not a probability distribution.
template <class EigenMatrix = Eigen::MatrixXd>
Game from_eigen(const std::vector<Eigen::MatrixXd>& rewards,
                const std::vector<EigenMatrix>& transitions, GameSetting setting) {
  const auto P = detail::to_sparse_transitions(transitions, rewards.size(), std::ssize(rewards),
                                               [&](size_t s) { return rewards[s].size(); });
  const auto get_row = [&](size_t s, Eigen::Index a, Eigen::Index b) {
    return detail::EigenSparseRows::InnerIterator(P[s], a * rewards[s].cols() + b);
  };
  return detail::build_eigen_game(rewards, get_row, std::move(setting));
}

/// Builds an MDP with S states and A actions of the max player. The min player has one action.
/// @tparam EigenMatrix A dense or sparse Eigen matrix of doubles.
/// @param rewards The S x A matrix r(s, a).
/// @param transitions For each action, the S x S matrix whose row s is P(. | s, a).
/// @param setting The discount, and optionally the objective and the start distributions.
/// @return The validated game.
/// @throws InputError if the shapes do not agree, or a row is not a probability distribution.
template <class EigenMatrix = Eigen::MatrixXd>
Game mdp_from_eigen(const Eigen::MatrixXd& rewards, const std::vector<EigenMatrix>& transitions,
                    GameSetting setting) {
  const auto P =
      detail::to_sparse_transitions(transitions, static_cast<size_t>(rewards.cols()),
                                    rewards.rows(), [&](size_t) { return rewards.rows(); });
  const auto get_row = [&](size_t s, Eigen::Index a, Eigen::Index) {
    return detail::EigenSparseRows::InnerIterator(P[a], static_cast<Eigen::Index>(s));
  };
  std::vector<Eigen::MatrixXd> stage_rewards;
  for (const auto& row : rewards.rowwise()) stage_rewards.emplace_back(row.transpose());
  return detail::build_eigen_game(stage_rewards, get_row, std::move(setting));
}

/// Converts a vector, such as a start distribution or a value function, to exact numbers.
/// @param v The vector.
/// @return The shortest decimal of each entry.
/// @throws InputError if an entry is not finite.
inline Vector to_vector(const Eigen::VectorXd& v) {
  return tabulate(static_cast<size_t>(v.size()),
                  [&](size_t i) { return Real(to_shortest_decimal(v.data()[i]).value); });
}

/// Converts a matrix, such as the payoffs of a matrix game, to exact numbers.
/// @param A The matrix.
/// @return The shortest decimal of each entry.
/// @throws InputError if an entry is not finite.
inline Matrix<Real> to_matrix(const Eigen::MatrixXd& A) {
  const Vector entries = to_vector(A.reshaped<Eigen::RowMajor>());
  const auto column_count = static_cast<size_t>(A.cols());
  return {static_cast<size_t>(A.rows()), column_count,
          [&](size_t i, size_t j) { return entries[i * column_count + j]; }};
}

/// Converts a matrix of probabilities to an exact policy. Each row is divided by its sum.
/// @param game The game.
/// @param player The player who uses the policy.
/// @param probabilities A row for each state, padded with zeros where a state has fewer actions.
/// @return The policy.
/// @throws InputError if the shape is wrong, or is_float_distribution rejects a row.
inline Policy to_policy(const Game& game, Player player, const Eigen::MatrixXd& probabilities) {
  if (std::cmp_not_equal(probabilities.rows(), game.states()) ||
      std::cmp_not_equal(probabilities.cols(), game.most_actions(player))) {
    throw InputError(std::format("to_policy: probabilities is {} x {}; expected {} x {}",
                                 probabilities.rows(), probabilities.cols(), game.states(),
                                 game.most_actions(player)));
  }
  std::vector<double> entries;
  for (size_t s = 0; s < game.states(); ++s) {
    const Eigen::VectorXd row = probabilities.row(static_cast<Eigen::Index>(s));
    const auto action_count = static_cast<Eigen::Index>(game.action_count(player, s));
    entries.append_range(row.head(action_count));
    if (!row.tail(row.size() - action_count).isZero(0) ||
        !is_float_distribution(std::span(entries).last(game.action_count(player, s)))) {
      throw InputError(std::format(
          "to_policy: row {} of probabilities is {}; expected a distribution over {} actions", s,
          std::vector(row.begin(), row.end()), action_count));
    }
  }
  return make_policy_from_floats(game, player, std::move(entries)).value().to_policy();
}

/// The direction in which to_eigen rounds an enclosure.
enum class RoundingDirection {
  /// The double that is nearest to the midpoint, which is not a proved bound.
  nearest,
  /// A proved lower bound.
  downward,
  /// A proved upper bound.
  upward
};

/// Rounds a number to a double.
/// @param x An exact number, an enclosure or an infinity.
/// @param direction Whether to return the nearest double, a lower bound or an upper bound.
/// @return The rounded number.
/// @throws TooWide if a bound is requested and the enclosure is unbounded.
inline double round_to_double(const Real& x, RoundingDirection direction) {
  if (direction == RoundingDirection::nearest || x.is_infinite()) return to_nearest_double(x);
  // The scope also covers the negation below, which flush-to-zero would round upward.
  const DefaultFloatScope float_scope;
  if (direction == RoundingDirection::downward) {
    return 0.0 - round_to_double(-x, RoundingDirection::upward);
  }
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double bound = std::max(to_nearest_double(x.upper()), std::numeric_limits<double>::lowest());
  while (bound < infinity && !surely_at_most(x, Real::from_double(bound))) {
    bound = std::nextafter(bound, infinity);
  }
  return bound;
}

/// Converts a vector, such as `solution.value()`, to Eigen.
/// @param v The vector.
/// @param direction Whether to return the nearest doubles, lower bounds or upper bounds.
/// @return The rounded entries.
inline Eigen::VectorXd to_eigen(const Vector& v,
                                RoundingDirection direction = RoundingDirection::nearest) {
  return Eigen::VectorXd::NullaryExpr(
      std::ssize(v), [&](Eigen::Index i) { return round_to_double(v[i], direction); });
}

/// Converts a policy, or another table by state and action, to Eigen.
/// @param table The table.
/// @param direction Whether to return the nearest doubles, lower bounds or upper bounds.
/// @return A row for each state, padded with zeros where a state has fewer actions.
inline Eigen::MatrixXd to_eigen(const Table& table,
                                RoundingDirection direction = RoundingDirection::nearest) {
  Eigen::Index column_count = 0;
  for (const Vector& row : table) column_count = std::max(column_count, std::ssize(row));
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(std::ssize(table), column_count);
  for (Eigen::Index s = 0; s < result.rows(); ++s) {
    result.row(s).head(std::ssize(table[s])) = to_eigen(table[s], direction);
  }
  return result;
}

/// Converts a matrix, such as Q(s, ., .), to Eigen.
/// @param A The matrix.
/// @param direction Whether to return the nearest doubles, lower bounds or upper bounds.
/// @return The rounded entries.
inline Eigen::MatrixXd to_eigen(const Matrix<Real>& A,
                                RoundingDirection direction = RoundingDirection::nearest) {
  return Eigen::MatrixXd::NullaryExpr(
      static_cast<Eigen::Index>(A.row_count()), static_cast<Eigen::Index>(A.column_count()),
      [&](Eigen::Index i, Eigen::Index j) { return round_to_double(A(i, j), direction); });
}

}  // namespace nashcert
