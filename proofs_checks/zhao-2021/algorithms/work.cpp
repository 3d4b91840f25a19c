#include "nashcert/zhao/work.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace nashcert {
namespace {

double convert_to_double(size_t count) { return static_cast<double>(count); }

}  // namespace

IterationCounts get_iteration_counts(const Parameters& parameters) {
  return {convert_to_double(parameters.outer), convert_to_double(parameters.steps),
          convert_to_double(parameters.greedy_steps)};
}

double estimate_round_work(const Game& game) {
  double work = 0;
  for (size_t s = 0; s < game.states(); ++s) {
    const double row_count = convert_to_double(game.row_count(s));
    const double column_count = convert_to_double(game.column_count(s));
    if (row_count * column_count > 1)
      work += 10 + 14 * (row_count + column_count) + row_count * column_count;
  }
  return work;
}

double estimate_npg_step_work(const Game& game) {
  const double state_count = convert_to_double(game.states());
  const double action_count = convert_to_double(game.data().action_offsets.min.back());
  const double entry_count =
      std::min(convert_to_double(game.transition_count()), state_count * action_count);
  return 50 + 20 * action_count + entry_count +
         (state_count <= 48
              ? state_count * (action_count + state_count * state_count / 3 + 5 * state_count)
              : 60 * entry_count);
}

double estimate_inner_loop_work(const Game& game, const IterationCounts& counts) {
  return counts.outer * (counts.greedy_steps * estimate_round_work(game) +
                         counts.steps * estimate_npg_step_work(game));
}

double estimate_population_work(const Game& game, const IterationCounts& counts) {
  return estimate_inner_loop_work(game, counts) +
         counts.outer * (50'000 + 3'000 * convert_to_double(game.nonzero_count()));
}

double estimate_online_step_work(const Game& game, const Samples& samples) {
  const double measurement_work = 20'000 + 6'000 * convert_to_double(game.nonzero_count());
  if (!samples) return 2 * measurement_work;
  return measurement_work + convert_to_double(*samples) * estimate_sample_work(game);
}

double estimate_sample_work(const Game& game) {
  return 100 + 80 * game.effective_horizon().estimate();
}

bool is_float64_sufficient(const Game& game) {
  return surely_at_most(game.effective_horizon(), 1'000'000'000);
}

EnclosureBudget::EnclosureBudget(const Game& game, const Parameters& parameters, double float_work,
                                 bool has_user_counts)
    : base_work(float_work), run_budget(get_work_budget(parameters)) {
  // For T' > 700 L, self-play uses the mean-value enclosure. That costs four times the work, and
  // needs about 48 extra bits per outer step, up to 576 bits.
  if (convert_to_double(parameters.greedy_steps) > 700 * game.effective_horizon().estimate()) {
    base_work *= 4;
    guard_bits = 64 * static_cast<long>(std::min<size_t>((parameters.outer * 3 + 1) / 4, 9));
  }
  work_limit = has_user_counts ? 6 * run_budget : run_budget / 4;
  if (!is_float64_sufficient(game)) work_limit = std::numeric_limits<double>::infinity();
}

EnclosureBudget EnclosureBudget::with_confirmation_limit() const {
  EnclosureBudget result = *this;
  result.work_limit = std::max(work_limit, 16 * std::max(run_budget, get_work_budget({})));
  return result;
}

double EnclosureBudget::estimate_enclosed_work(long bits) const {
  return base_work * 15 * std::pow(static_cast<double>(bits) / 192, 1.25);
}

}  // namespace nashcert
