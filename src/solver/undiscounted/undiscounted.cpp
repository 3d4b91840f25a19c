// The vanishing-discount method for the total and the average reward. Candidate policies come from
// discounts that tend to 1, and UndiscountedCertifier checks a bound on the value of each.

#include "undiscounted.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "certificate/undiscounted_certifier.hpp"
#include "laurent_policy_iteration.hpp"
#include "limit_policies.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/monitor.hpp"
#include "reward_perturbation.hpp"

namespace nashcert {
namespace {

/// Returns the Solution::shortfall message for bounds that stopped narrowing at the discount
/// 1 - 10^-discount_exponent.
std::string format_stall_message(const Game& game, int digits, int discount_exponent) {
  return fmt::format(
      "No stationary policies were found with bounds at most 1e-{} apart; the bounds stopped "
      "narrowing at discount 1 - 1e-{}. {}",
      digits, discount_exponent,
      game.setting().average
          ? "Some average-reward games, such as the Big Match, require history-dependent policies."
          : "If rewards recur indefinitely, optimal stationary policies may not exist or may be "
            "irrational, or the total reward may grow sublinearly in the number of steps.");
}

/// Estimates -log10 of the product, over the states, of each state's minimum transition
/// probability, counting only those below about 1e-6. All of these transitions affect the
/// discounted value only if 1 - gamma is below that product.
long count_rare_transition_digits(const Game& game) {
  constexpr long rare_bits = 20;
  const GameData& data = game.data();
  long total_bits = 0;
  for (size_t s = 0; s < game.states(); ++s) {
    long state_bits = 0;
    for (size_t entry_index = data.state_action_offsets[s];
         entry_index < data.state_action_offsets[s + 1]; ++entry_index) {
      for (size_t i = data.transition_offsets[entry_index];
           i < data.transition_offsets[entry_index + 1]; ++i)
        state_bits = std::max(state_bits, data.exact().total_weight[entry_index].bit_count() -
                                              data.exact().weight[i].bit_count());
    }
    if (state_bits >= rare_bits) total_bits += state_bits;
  }
  return total_bits / 3;
}

/// Narrows the certified bounds of one undiscounted game over a sequence of discounts.
class UndiscountedSolver {
 public:
  UndiscountedSolver(const Game& game, int digits, bool exact, SolverContext& context)
      : game_(game),
        digits_(digits),
        exact_(exact),
        context_(context),
        is_small_(game.nonzero_count() <= context.options().undiscounted_small_nonzero_count),
        certifier_(game) {}

  /// Doubles the discount exponent until the bounds are narrow enough, stop narrowing, or need more
  /// work than the limit allows.
  Solution solve_game() {
    const int reward_digits = estimate_integer_digits(Real(compute_reward_ceiling(game_) - 1) / 4);
    PrecisionSchedule schedule{std::max(digits_ + 4, is_small_ ? 48 : 12) + reward_digits,
                               is_small_ ? digits_ + 2 : 0, digits_};
    double min_excess_width = std::numeric_limits<double>::infinity();
    for (int stalled_count = 0, attempt = 0;; ++attempt) {
      report_progress("solving near discount 1", 0, 0);
      const bool has_failed = !try_discount(schedule, attempt > 0);
      constexpr int fallback_exponent = 7;
      if (has_failed && attempt == 0) try_discount({fallback_exponent, 0, digits_}, true);
      Solution solution = certifier_.make_solution(digits_);
      const double excess_width = measure_excess_width(solution.data());
      if (excess_width == 0) return solution;
      stalled_count = excess_width < 0.99 * min_excess_width ? 0 : stalled_count + 1;
      min_excess_width = std::min(min_excess_width, excess_width);
      const int exponent = schedule.discount_exponent;
      schedule = {2 * exponent, digits_ + 2, digits_};
      if (has_failed) {
        solution.shortfall = fmt::format(
            "The solver did not converge within its limits at discount 1 - 1e-{}, so the bounds "
            "are further apart than the requested 1e-{}.",
            exponent, digits_);
      } else if (attempt > 0 && exceeds_work_limit(2 * exponent)) {
        solution.shortfall = fmt::format(
            "The bounds are further apart than the requested 1e-{}, and the next discount, "
            "1 - 1e-k with k = {}, exceeds the work limit; expected k <= {} and k^2 times the "
            "nonzero count ({}) <= {:g}.",
            digits_, 2 * exponent, limits::working_digits, game_.nonzero_count(),
            context_.options().vanishing_discount_max_work);
      } else if (stalled_count > (is_small_ ? 2 : 0) &&
                 !may_converge_at_larger_exponent(exponent)) {
        solution.shortfall = format_stall_message(game_, digits_, exponent);
      }
      if (!solution.shortfall.empty()) return solution;
    }
  }

 private:
  bool exceeds_work_limit(int discount_exponent) const {
    const double work = static_cast<double>(game_.nonzero_count()) * std::pow(discount_exponent, 2);
    return work > context_.options().vanishing_discount_max_work ||
           discount_exponent > limits::working_digits;
  }

  /// Returns true if bounds that stall at `discount_exponent` may converge at a larger exponent:
  /// if the game is turn-based, and so has optimal stationary policies, or if `discount_exponent`
  /// is below twice count_rare_transition_digits().
  bool may_converge_at_larger_exponent(int discount_exponent) const {
    return game_.is_turn_based() || discount_exponent < 2 * count_rare_transition_digits(game_);
  }

  /// Updates the bounds from the policies of one discounted game. Returns false if that game could
  /// not be solved. `is_retry` raises the budget of Laurent policy iteration.
  bool try_discount(const PrecisionSchedule& schedule, bool is_retry) {
    Candidate candidate;
    try {
      candidate = solve_game_at_vanishing_discount(game_, schedule.discount_exponent,
                                                   schedule.solver_digits, context_);
    } catch (const LimitError&) {
      return false;
    }
    const PerPlayer<std::vector<std::vector<Fraction>>> policies{
        propose_limit_policies(game_, Player::max, candidate, schedule),
        propose_limit_policies(game_, Player::min, candidate, schedule)};
    // Task 0 runs on the calling thread and gets the induced MDP with more actions, because only a
    // worker thread can steal work when idle.
    const bool is_max_first = game_.most_actions(Player::min) > game_.most_actions(Player::max);
    for (size_t i = 0; i < std::max(policies.max.size(), policies.min.size()); ++i) {
      if (i > 0 && measure_excess_width(certifier_.make_solution(digits_).data()) == 0) break;
      parallel_for(2, game_.nonzero_count() < 20'000 ? 2 : 1, [&](size_t task_index) {
        const Player player = (task_index == 0) == is_max_first ? Player::max : Player::min;
        if (i >= policies[player].size()) return;
        certifier_.update_bound(player, policies[player][i], [&](const Game& mdp) {
          return propose_expansion(mdp, player, candidate, schedule, is_retry);
        });
      });
    }
    return true;
  }

  /// Returns the number of bit operations that Laurent policy iteration may use.
  double get_laurent_budget(bool is_retry) const {
    const SolverOptions& options = context_.options();
    if (game_.states() <= options.laurent_tiny_game_state_count)
      return options.laurent_tiny_game_budget;
    if (exact_) return options.laurent_exact_budget;
    if (game_.nonzero_count() > (context_.is_low_precision(digits_) && !is_retry
                                     ? options.low_precision_laurent_max_nonzero_count
                                     : options.laurent_max_nonzero_count))
      return 0;
    return is_retry || is_small_ ? options.laurent_extended_budget : options.laurent_budget;
  }

  /// Proposes a lower bound on the value of `mdp`, which a policy of `player` induces: by Laurent
  /// policy iteration, or else by reward perturbation. Returns nullopt if both fail.
  std::optional<ProposedExpansion> propose_expansion(const Game& mdp, Player player,
                                                     const Candidate& candidate,
                                                     const PrecisionSchedule& schedule,
                                                     bool is_retry) const {
    if (const double budget = get_laurent_budget(is_retry); budget > 0) {
      context_.record_method(SolverMethod::laurent_policy_iteration);
      const Player opponent = get_opponent(player);
      const auto initial_actions = tabulate(game_.states(), [&](size_t s) {
        const auto weights = get_state_slice(game_, opponent, s, candidate.weights[opponent]);
        return static_cast<size_t>(std::ranges::max_element(weights) - weights.begin());
      });
      if (auto expansion = compute_exact_expansion(mdp, initial_actions, budget))
        return ProposedExpansion{std::move(*expansion), true};
    }
    context_.record_method(SolverMethod::reward_perturbation);
    const auto initial_values = map_elements(
        to_float_values(candidate), [&](double v) { return player == Player::max ? v : -v; });
    try {
      return ProposedExpansion{
          compute_strict_expansion(mdp, game_.objective(), schedule, initial_values, context_),
          false};
    } catch (const LimitError&) {
      return std::nullopt;
    }
  }

  /// Returns 0 if all bounds are within 10^-digits, and otherwise a positive number that decreases
  /// as they narrow.
  double measure_excess_width(const SolutionData& solution) const {
    double excess_width = 0;
    for (size_t s = 0; s < game_.states(); ++s) {
      if (solution.is_exact(s)) continue;
      if (solution.lower[s].is_infinite() || solution.upper[s].is_infinite()) {
        excess_width += 1e6;
        continue;
      }
      // Inexact bounds have the denominator 10^(digits + 2).
      const Integer scaled_width = solution.upper[s].numerator - solution.lower[s].numerator;
      if (scaled_width > 100) excess_width += static_cast<double>(scaled_width.bit_count());
    }
    return excess_width;
  }

  const Game& game_;
  int digits_;
  bool exact_;
  SolverContext& context_;
  bool is_small_;
  UndiscountedCertifier certifier_;
};

}  // namespace

Solution solve_undiscounted_game(const Game& game, int digits, SolverContext& context) {
  return UndiscountedSolver(game, digits, false, context).solve_game();
}

Solution solve_undiscounted_game_exactly(const Game& game, SolverContext& context) {
  constexpr int max_digits = 8 * default_digits;
  for (const int digits : {default_digits, max_digits}) {
    Solution solution = UndiscountedSolver(game, digits, true, context).solve_game();
    if (std::ranges::all_of(std::views::iota(0UZ, game.states()),
                            [&](size_t s) { return solution.is_exact(s); }))
      return solution;
  }
  throw LimitError(
      fmt::format("exact: no exact value was found at the limit of {} digits, so V* may be "
                  "irrational or have no optimal stationary policies; request an enclosure instead",
                  max_digits));
}

}  // namespace nashcert
