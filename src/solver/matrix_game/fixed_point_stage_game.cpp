#include "fixed_point_stage_game.hpp"

#include "integer_game.hpp"

namespace nashcert {

FixedPointStageGame::FixedPointStageGame(const Game& game, size_t s, const Fraction& gamma,
                                         Candidate& candidate, Workspace& workspace)
    : game_(game),
      s_(s),
      gamma_(gamma),
      candidate_(candidate),
      x_(get_state_slice(game, Player::max, s, candidate.weights.max)),
      y_(get_state_slice(game, Player::min, s, candidate.weights.min)),
      workspace_(workspace) {
  workspace_.Q.reshape(x_.size(), y_.size());
  workspace_.is_computed.assign(workspace_.Q.size(), 0);
}

const Integer& FixedPointStageGame::get_q_value(size_t a, size_t b) {
  if (std::exchange(workspace_.is_computed[a * y_.size() + b], 1) == 0) {
    compute_scaled_q(game_.data(), game_.state_action_index(s_, a, b), gamma_, candidate_,
                     workspace_.Q(a, b));
  }
  return workspace_.Q(a, b);
}

void FixedPointStageGame::compute_entries(bool (*is_required)(bool, bool)) {
  for (size_t a = 0; a < x_.size(); ++a) {
    for (size_t b = 0; b < y_.size(); ++b) {
      if (is_required(!x_[a].is_zero(), !y_[b].is_zero())) get_q_value(a, b);
    }
  }
}

void FixedPointStageGame::store_strategies(const Strategies<Integer>& strategies) {
  const auto store_policy = [&](std::span<Integer> policy, const std::vector<Integer>& weights) {
    // The probability with the largest weight is set to policy_scale minus the others, which saves
    // one division and makes the sum exact.
    const auto max_index = static_cast<size_t>(std::ranges::max_element(weights) - weights.begin());
    policy[max_index] = candidate_.policy_scale;
    for (size_t i = 0; i < policy.size(); ++i) {
      if (i == max_index) continue;
      policy[i].set_product(weights[i], candidate_.policy_scale);
      if (!weights[i].is_zero()) policy[max_index] -= policy[i].floor_divide(strategies.total);
    }
  };
  store_policy(x_, strategies.x);
  store_policy(y_, strategies.y);
}

Integer FixedPointStageGame::compute_duality_gap() {
  compute_entries([](bool is_row_in_support, bool is_column_in_support) {
    return is_row_in_support || is_column_in_support;
  });
  return (compute_column_guarantee(workspace_.Q, y_) - compute_row_guarantee(workspace_.Q, x_))
      .floor_divide(candidate_.policy_scale);
}

Integer FixedPointStageGame::solve_single_player_game(const Integer& tolerance) {
  compute_entries([](bool, bool) { return true; });
  const Matrix<Integer>& Q = workspace_.Q;
  const std::span<Integer> p = y_.size() == 1 ? x_ : y_;
  const Integer* optimal_entry =
      y_.size() == 1 ? std::ranges::max_element(Q) : std::ranges::min_element(Q);
  const Integer* current_entry = Q.begin() + (std::ranges::max_element(p) - p.begin());
  if (optimal_entry != current_entry && 2 * abs(*optimal_entry - *current_entry) <= tolerance)
    optimal_entry = current_entry;
  std::ranges::fill(p, Integer());
  (y_.size() == 1 ? y_ : x_)[0] = candidate_.policy_scale;
  p[static_cast<size_t>(optimal_entry - Q.begin())] = candidate_.policy_scale;
  return *optimal_entry;
}

// The current supports are nearly always optimal, so if x has at most 8 actions in its support, the
// equalising strategies on them are tried before the simplex method.
Integer FixedPointStageGame::solve_game(const Integer& tolerance, bool is_strictly_complementary) {
  if (x_.size() == 1 || y_.size() == 1) return solve_single_player_game(tolerance);
  constexpr long max_warm_start_support_size = 8;
  compute_entries([](bool is_row_in_support, bool is_column_in_support) {
    return is_row_in_support && is_column_in_support;
  });
  Simplex<Integer>& simplex = workspace_.simplex;
  if (std::ranges::count_if(x_, [](const Integer& p) { return p > 0; }) <=
          max_warm_start_support_size &&
      simplex.equalise_payoffs(workspace_.Q, x_, y_)) {
    store_strategies(simplex.strategies());
    if (is_strictly_complementary || 2 * compute_duality_gap() <= tolerance) {
      return floor_quotient(simplex.equalised_payoff(), simplex.strategies().total);
    }
  }
  compute_entries([](bool, bool) { return true; });
  store_strategies(solve_integer_game(workspace_.Q));
  return compute_payoff();
}

void FixedPointStageGame::set_min_best_response() {
  const auto column_payoffs = tabulate(y_.size(), [&](size_t b) {
    Integer payoff;
    for (size_t a = 0; a < x_.size(); ++a) payoff.add_product(x_[a], get_q_value(a, b));
    return payoff;
  });
  std::ranges::fill(y_, Integer());
  y_[static_cast<size_t>(std::ranges::min_element(column_payoffs) - column_payoffs.begin())] =
      candidate_.policy_scale;
}

Integer FixedPointStageGame::compute_payoff() {
  Integer payoff;
  for (size_t a = 0; a < x_.size(); ++a) {
    if (x_[a].is_zero()) continue;
    Integer row_payoff;
    for (size_t b = 0; b < y_.size(); ++b) {
      if (!y_[b].is_zero()) row_payoff.add_product(y_[b], get_q_value(a, b));
    }
    payoff.add_product(x_[a], row_payoff);
  }
  return std::move(
      payoff.floor_divide(candidate_.policy_scale).floor_divide(candidate_.policy_scale));
}

}  // namespace nashcert
