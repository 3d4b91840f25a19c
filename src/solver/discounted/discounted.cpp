// Selects the methods for a discounted game, and passes their candidates to the certificate checks.

#include "discounted.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "fixed_point_newton.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/monitor.hpp"
#include "polish.hpp"
#include "rational_reconstruction.hpp"

namespace nashcert {
namespace {

/// Computes certified solutions of one game. Each solve after the first starts from the previous
/// candidate.
class DiscountedSolver {
 public:
  DiscountedSolver(const Game& game, SolverContext& context)
      : game_(game), context_(context), sccs_(compute_sccs(game)) {}

  /// Returns bounds on V* that are at most 10^-digits apart.
  Solution enclose_values(int digits) {
    const FixedPointScale scale(game_, digits);
    if (candidate_.v.empty()) {
      if (auto solution = try_float64_start(scale, digits)) return std::move(*solution);
    } else {
      candidate_ = to_candidate(game_, candidate_, scale);
    }
    if (auto solution = refine_and_certify_candidate(scale, {}, digits))
      return std::move(*solution);
    return solve_by_global_continuation(digits);
  }

  /// Returns `solution` with exact values at the states where rational reconstruction from the
  /// bounds of `precise_solution` succeeds.
  Solution with_exact_values(Solution solution, const Solution& precise_solution,
                             Exactness exactness = {}) const {
    context_.record_method(SolverMethod::rational_reconstruction);
    ValueCandidates value_candidates = reconstruct_rational_values(
        game_, sccs_, precise_solution.data(), exactness, context_.options());
    if (std::ranges::none_of(value_candidates, [](const auto& v) { return v.has_value(); }))
      return solution;
    SolutionData data = std::move(solution).data();
    tighten_to_exact_values(game_, std::move(value_candidates), data);
    auto certification = certify(game_, std::move(data));
    if (certification) return std::move(*certification);
    throw std::logic_error(
        fmt::format("reconstructed values failed verification at state index {}: {}; expected a "
                    "fixed point of the Bellman operator",
                    certification.error().state, certification.error().reason));
  }

 private:
  bool should_polish_iterate() const {
    const SolverOptions& options = context_.options();
    return game_.nonzero_count() > options.polish_nonzero_count_threshold &&
           options.polish_mean_scc_size_threshold <= (game_.states() - 1) / sccs_.component_count();
  }

  /// Solves in float64, and tries to certify the iterate directly, after polishing, and after
  /// refinement on its supports, as far as each applies. If the discount is too close to 1 for
  /// float64, it solves at a reduced discount and tries no certificate. Returns nullopt if no
  /// certificate is found, with the latest iterate in `candidate_`.
  std::optional<Solution> try_float64_start(const FixedPointScale& scale, int digits) {
    report_progress("solving", 0, 0);
    const SolverOptions& options = context_.options();
    const double log2_limit = game_.is_turn_based()
                                  ? options.turn_based_float64_max_log2_effective_horizon
                                  : options.float64_max_log2_effective_horizon;
    if (game_.effective_horizon().estimate_log2() > log2_limit) {
      const FloatIterate iterate =
          solve_game_at_reduced_discount(game_, sccs_, std::max(log2_limit - 8, 0.0), context_);
      candidate_ = to_candidate(game_, iterate, scale);
      return std::nullopt;
    }
    const FloatIterate iterate = solve_float64_game(
        game_, sccs_, approximate_quotient(scale.tolerance, scale.value_scale), context_);
    if (iterate.is_within_tolerance) {
      candidate_ = to_candidate(game_, iterate, scale);
      if (auto solution = certify(game_, candidate_, digits)) return solution;
    }
    if (should_polish_iterate()) {
      if (auto solution = polish_and_certify_iterate(game_, iterate, scale, digits, context_))
        return solution;
    }
    candidate_ = to_candidate(game_, iterate, scale);
    if (!iterate.has_converged) return std::nullopt;
    return refine_and_certify_candidate(scale, find_strictly_complementary_states(game_, iterate),
                                        digits);
  }

  std::optional<Solution> refine_and_certify_candidate(
      const FixedPointScale& scale, std::span<const char> is_strictly_complementary, int digits) {
    report_progress("refining the solution", 0, 0);
    if (!refine_fixed_point_candidate(game_, sccs_, scale, is_strictly_complementary, 0, candidate_,
                                      context_))
      return std::nullopt;
    return certify(game_, candidate_, digits);
  }

  /// Repeats discount continuation on all states until the result is certified. Each round uses
  /// more Newton attempts and digits than the last, and a smaller minimum step, down to 2^-32.
  Solution solve_by_global_continuation(int digits) {
    double log2_effective_horizon =
        std::clamp(game_.effective_horizon().estimate_log2() - 4, 0.0, 18.0);
    for (int round = 0;; ++round, log2_effective_horizon = 0) {
      const FixedPointScale scale(game_, digits + 10 * round * round);
      const FloatIterate iterate =
          solve_game_at_reduced_discount(game_, sccs_, log2_effective_horizon, context_);
      const ContinuationSettings settings{
          .max_attempt_count = 4 + 2 * round,
          .initial_log2_effective_horizon = iterate.has_converged ? log2_effective_horizon : 0,
          .min_step_size = std::exp2(-12 - 4 * std::min(round, 5))};
      candidate_ = to_candidate(game_, iterate, scale);
      if (!run_global_continuation(game_, scale, settings, candidate_, context_)) continue;
      if (auto solution = certify(game_, candidate_, digits)) return std::move(*solution);
    }
  }

  const Game& game_;
  SolverContext& context_;
  SccDecomposition sccs_;
  Candidate candidate_;
};

}  // namespace

std::optional<Solution> polish_and_certify_iterate(const Game& game, FloatIterate iterate,
                                                   const FixedPointScale& scale, int digits,
                                                   SolverContext& context,
                                                   const FixedPolicy* fixed_policy) {
  for (const auto& [verifier, candidate] :
       polish_iterate(game, std::move(iterate), scale, fixed_policy, context)) {
    if (auto solution = certify(verifier, candidate, digits)) return solution;
  }
  return std::nullopt;
}

Solution solve_discounted_game(const Game& game, int digits, SolverContext& context) {
  const SolverOptions& options = context.options();
  DiscountedSolver solver(game, context);
  Solution solution = solver.enclose_values(digits);
  // With the default nonzero-count limits, rational reconstruction takes a few milliseconds.
  if (game.nonzero_count() > (context.is_low_precision(digits)
                                  ? options.low_precision_reconstruction_max_nonzero_count
                                  : options.reconstruction_max_nonzero_count))
    return solution;
  const int reconstruction_digits = std::min(options.reconstruction_digits, limits::digits) +
                                    static_cast<int>(2 * game.gamma().size_in_bits() / 3);
  if (game.nonzero_count() > options.high_precision_reconstruction_max_nonzero_count ||
      digits >= reconstruction_digits)
    return solver.with_exact_values(solution, solution);
  return solver.with_exact_values(std::move(solution),
                                  solver.enclose_values(reconstruction_digits));
}

Solution solve_discounted_game_exactly(const Game& game, SolverContext& context) {
  const Exactness exactness = to_exactness(game.states() <= limits::exact_states);
  DiscountedSolver solver(game, context);
  const auto max_digits = static_cast<int>(std::clamp<size_t>(
      context.options().exact_reconstruction_max_work / game.nonzero_count(), 120, limits::digits));
  for (int digits = 30;; digits = std::min(4 * digits, max_digits)) {
    const Solution enclosure = solver.enclose_values(digits);
    Solution solution = solver.with_exact_values(enclosure, enclosure, exactness);
    if (std::ranges::all_of(std::views::iota(0UZ, game.states()),
                            [&](size_t s) { return solution.is_exact(s); }))
      return solution;
    if (digits == max_digits) {
      throw LimitError(fmt::format(
          "exact: rational reconstruction found no exact value of V* at the limit of {} "
          "digits, so V* may be irrational; request an enclosure instead",
          digits));
    }
  }
}

}  // namespace nashcert
