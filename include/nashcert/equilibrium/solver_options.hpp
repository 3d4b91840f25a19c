/// @file
/// The thresholds by which solve() selects its methods.

#pragma once

#include <cstddef>

namespace nashcert {

/// The thresholds by which solve() selects its methods. They affect the running time and the width
/// of the bounds, but never their validity: every result passes the same certificate checks.
///
/// A `nonzero_count` is compared with Game::nonzero_count(), and an effective horizon is
/// 1 / (1 - gamma). An SCC is a strongly connected component of the transition graph.
/// Solution::methods reports which methods ran.
struct SolverOptions {
  /// A request for fewer digits than this uses the `low_precision` limits below, so that the search
  /// for exact values does not dominate its running time.
  int low_precision_digit_threshold = 15;

  /// If log2 of the effective horizon exceeds this limit, the float64 phase solves the game at a
  /// reduced discount, with that logarithm equal to the limit minus 8, and the fixed-point phase
  /// continues from its result. The limit is well below 53 bits, because mixed policies depend on
  /// differences of values.
  double float64_max_log2_effective_horizon = 34;
  /// Replaces `float64_max_log2_effective_horizon` for a turn-based game.
  double turn_based_float64_max_log2_effective_horizon = 39;
  /// In a turn-based game, an SCC with at least this many states may use Gauss-Seidel sweeps
  /// between Newton iterations.
  std::size_t gauss_seidel_min_state_count = 200;
  /// The number of runs of Newton's method on an SCC, with Hoffman-Karp steps between them, before
  /// the fallback methods. A large SCC gets at most one run, and 0 selects the fallbacks directly.
  int newton_attempt_count = 3;

  /// An SCC is large if it has at least this many states and meets `large_scc_max_state_ratio`. On
  /// a large SCC, the fallbacks are damped policy iteration and domain decomposition, and then
  /// discount continuation.
  std::size_t large_scc_min_state_count = 16;
  /// The game has at most this many times as many states as a large SCC.
  std::size_t large_scc_max_state_ratio = 1'000;
  /// On a large SCC, Newton's method in float64 stops after more than this many iterations that
  /// reduce the residual by less than half a bit.
  int large_scc_max_slow_iterations = 12;
  /// On a large SCC, Newton's method in float64 stops after more than this many consecutive
  /// iterations that reduce the residual by less than 0.1 bits.
  int large_scc_max_stalled_iterations = 2;

  /// Above this nonzero count, a float64 solution is polished by iterative refinement in 192-bit
  /// integers before Newton's method in arbitrary-precision fixed point is tried.
  std::size_t polish_nonzero_count_threshold = 2'000;
  /// Polishing also requires the mean number of states in an SCC to exceed this. On smaller SCCs,
  /// one fixed-point sweep is as fast.
  std::size_t polish_mean_scc_size_threshold = 2;
  /// Beyond float64 precision, the linear system of an SCC with at most this many states is solved
  /// in ball arithmetic. That of a larger SCC is solved in float64, unless the discount is too
  /// close to 1.
  std::size_t ball_solve_max_state_count = 8;
  /// If the discount is too close to 1 for float64, an SCC with more states than this tries a
  /// float64 correction at a lower discount before ball arithmetic.
  std::size_t inexact_newton_state_count_threshold = 40;

  /// Up to this nonzero count, rational reconstruction is applied to the bounds of a discounted
  /// game.
  std::size_t reconstruction_max_nonzero_count = 50'000;
  /// Replaces `reconstruction_max_nonzero_count` for a low-precision request.
  std::size_t low_precision_reconstruction_max_nonzero_count = 10'000;
  /// Up to this nonzero count, rational reconstruction uses the bounds of a second solve, at the
  /// precision that `reconstruction_digits` sets.
  std::size_t high_precision_reconstruction_max_nonzero_count = 2'000;
  /// The solve for rational reconstruction uses this many decimal places, plus 2/3 of the size of
  /// the discount in bits.
  int reconstruction_digits = 120;
  /// The exact value of a state on no cycle is computed from those of its successors only if each
  /// of them has at most this many bits.
  long reconstruction_max_value_bits = 1L << 12;
  /// Replaces `reconstruction_max_value_bits` in solve_exactly(), for a game with at most
  /// limits::exact_states states.
  long exact_reconstruction_max_value_bits = 1L << 20;
  /// solve_exactly() stops when the digits times the nonzero count reach this, but it tries at
  /// least 120 digits and at most limits::digits.
  std::size_t exact_reconstruction_max_work = 40'000'000;

  /// Exact backward induction is tried if the steps times the nonzero count are at most this.
  std::size_t exact_induction_max_work = 200'000;
  /// Replaces `exact_induction_max_work` for a low-precision request or for large stage games.
  std::size_t low_precision_exact_induction_max_work = 4'000;
  /// Stage games are large if their mean number of action pairs exceeds this.
  std::size_t exact_induction_max_mean_stage_size = 25;
  /// Exact backward induction is abandoned when a value has more bits than this.
  long exact_induction_max_value_bits = 2'000;
  /// Backward induction is tried in float64 if the fixed-point denominator of the probabilities has
  /// at most this many bits. About 10 of them are guard bits.
  long float64_induction_max_scale_bits = 62;

  /// An undiscounted game with at most this nonzero count is small. For a small game, the first
  /// discount is closer to 1, and two more discounts are tried after the bounds stop narrowing.
  std::size_t undiscounted_small_nonzero_count = 2'000;
  /// The vanishing-discount method uses float64 up to the discount 1 - 10^-k with this exponent k.
  /// Mixed policies have probabilities of the order of 1 - gamma, which float64 must resolve.
  int float64_max_discount_exponent = 8;
  /// Replaces `float64_max_discount_exponent` for a turn-based game.
  int turn_based_float64_max_discount_exponent = 12;
  /// If the discount exponent exceeds the float64 maximum, a solve with initial values skips
  /// float64 when the game has fewer action pairs per 100 states than this, because one fixed-point
  /// correction then does the same work.
  std::size_t float64_min_action_pairs_per_100_states = 101;
  /// The vanishing-discount method stops before the discount 1 - 10^-k if the nonzero count times
  /// k^2 exceeds this.
  double vanishing_discount_max_work = 2e10;

  /// The default budget, in bit operations, of Laurent policy iteration, which bounds a policy's
  /// value exactly. If the budget is exceeded, reward perturbation is used instead.
  double laurent_budget = 5e7;
  /// Replaces `laurent_budget` for a small game, and for any game after the first discount.
  double laurent_extended_budget = 2e9;
  /// Above this nonzero count, Laurent policy iteration is skipped, unless `laurent_exact_budget`
  /// or `laurent_tiny_game_budget` applies.
  std::size_t laurent_max_nonzero_count = 100'000;
  /// Replaces `laurent_max_nonzero_count` at the first discount of a low-precision request.
  std::size_t low_precision_laurent_max_nonzero_count = 10'000;
  /// Replaces `laurent_budget` in solve_exactly().
  double laurent_exact_budget = 1e11;
  /// A game with at most this many states always has `laurent_tiny_game_budget`.
  std::size_t laurent_tiny_game_state_count = 12;
  /// Replaces every other budget for a game with at most `laurent_tiny_game_state_count` states.
  double laurent_tiny_game_budget = 1e13;

  /// A regularised game is first solved in float64 alone if the fixed-point denominator of the
  /// values has at most this many bits and both temperatures are positive.
  long regularised_float64_max_scale_bits = 53;
  /// From this effective horizon on, the high-precision phase of a regularised solve uses ball
  /// arithmetic for every linear system.
  long regularised_ball_solve_min_effective_horizon = 1'000'000'000;
};

}  // namespace nashcert
