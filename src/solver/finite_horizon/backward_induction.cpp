#include "backward_induction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificate/float_q.hpp"
#include "nashcert/support/limits.hpp"
#include "solver/fixed_point_scale.hpp"
#include "solver/matrix_game/fixed_point_stage_game.hpp"
#include "solver/matrix_game/float_stage_game.hpp"
#include "solver/matrix_game/integer_game.hpp"

namespace nashcert {
namespace {

/// Replaces `iterate` by the values and policies of the preceding step, whose game is `step_game`.
void apply_float_backup(const Game& step_game, FloatIterate& iterate) {
  const double gamma = step_game.gamma().estimate();
  const double q_magnitude = estimate_q_magnitude(step_game, iterate.v);
  iterate.v = parallel_tabulate(step_game.states(), get_state_grain_size(step_game), [&](size_t s) {
    return solve_float_stage_game(step_game, s, gamma, iterate.v, q_magnitude,
                                  PolicyUpdateMode::both, iterate.probabilities);
  });
}

std::vector<Candidate> run_float64_induction(const Game& game, const FixedPointScale& scale) {
  std::vector<Candidate> candidates(game.steps());
  FloatIterate iterate = make_zero_iterate(game);
  iterate.v = map_elements(game.terminal_values(), std::mem_fn(&Real::estimate));
  // Page faults dominate the conversion to fixed point, so batches of steps are converted in
  // parallel.
  std::vector<FloatIterate> iterate_batch(std::min<size_t>(4, game.steps()));
  for (size_t h = game.steps(); h-- > 0;) {
    report_progress("solving", game.steps() - h, game.steps());
    apply_float_backup(game.at_step(h), iterate);
    iterate_batch[h % iterate_batch.size()] = iterate;
    if (h % iterate_batch.size() != 0) continue;
    parallel_for(
        std::min(iterate_batch.size(), game.steps() - h), 1 + 2'000 / game.states(),
        [&](size_t i) { candidates[h + i] = to_candidate(game, iterate_batch[i], scale); });
  }
  return candidates;
}

std::vector<Candidate> run_fixed_point_induction(const Game& game, const FixedPointScale& scale) {
  std::vector<Candidate> candidates(game.steps());
  const Fraction gamma = game.gamma().to_fraction();
  Candidate candidate = to_candidate(game, make_zero_iterate(game), scale);
  candidate.v = make_terminal_candidate(game, scale.value_scale).v;
  for (size_t h = game.steps(); h-- > 0;) {
    report_progress("solving", game.steps() - h, game.steps());
    const Game step_game = game.at_step(h);
    candidate.v = parallel_tabulate(game.states(), 16, [&](size_t s) {
      thread_local FixedPointStageGame::Workspace workspace;
      return FixedPointStageGame(step_game, s, gamma, candidate, workspace)
          .solve_game(scale.tolerance, false);
    });
    candidates[h] = candidate;
  }
  return candidates;
}

}  // namespace

void check_step_entry_limit(const Game& game) {
  const PerPlayer<std::vector<size_t>>& action_offsets = game.data().action_offsets;
  const size_t entries_per_step =
      game.states() + action_offsets.max.back() + action_offsets.min.back();
  if (entries_per_step <= limits::step_entries / game.steps()) return;
  throw LimitError(
      fmt::format("horizon: the values and policies of {} steps, with {} entries each, would have "
                  "over {} entries, which is the limit; expected a horizon of at most {}",
                  game.steps(), entries_per_step, limits::step_entries,
                  limits::step_entries / entries_per_step));
}

Solution solve_finite_horizon_game(const Game& game, int digits, SolverContext& context) {
  check_step_entry_limit(game);
  const SolverOptions& options = context.options();
  const bool has_small_stages = (game.data().state_action_count() - 1) / game.states() <
                                options.exact_induction_max_mean_stage_size;
  const size_t max_work = has_small_stages && !context.is_low_precision(digits)
                              ? options.exact_induction_max_work
                              : options.low_precision_exact_induction_max_work;
  if (game.nonzero_count() <= max_work / game.steps()) {
    context.record_method(SolverMethod::exact_backward_induction);
    if (auto solution = certify_backward_induction(game, propose_strategies,
                                                   options.exact_induction_max_value_bits))
      return std::move(*solution);
  }
  const FixedPointScale scale(game, digits);
  if (scale.policy_scale.bit_count() <= options.float64_induction_max_scale_bits) {
    context.record_method(SolverMethod::backward_induction_float64, game.steps());
    if (auto solution = certify_finite_horizon(game, run_float64_induction(game, scale), digits))
      return std::move(*solution);
  }
  context.record_method(SolverMethod::backward_induction_fixed_point, game.steps());
  if (auto solution = certify_finite_horizon(game, run_fixed_point_induction(game, scale), digits))
    return std::move(*solution);
  throw LimitError(fmt::format(
      "digits: fixed-point backward induction over {} steps failed the certificate check; expected "
      "bounds at most 1e-{} apart",
      game.steps(), digits));
}

Solution solve_finite_horizon_game_exactly(const Game& game, SolverContext& context) {
  check_step_entry_limit(game);
  context.record_method(SolverMethod::exact_backward_induction);
  if (auto solution = certify_backward_induction(game, propose_strategies, 7L * limits::digits))
    return std::move(*solution);
  throw LimitError(
      fmt::format("exact: the values for a horizon of {} steps exceed the limit of {} digits; "
                  "request an enclosure instead",
                  game.steps(), limits::digits));
}

}  // namespace nashcert
