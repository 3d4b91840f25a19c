// Games built from floats, whose exact numbers are computed on first use.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "nashcert/game/builder.hpp"
#include "nashcert/linalg/float_kernels.hpp"
#include "nashcert/support/float_environment.hpp"

namespace nashcert {
namespace {

/// Writes the exact numbers of one entry to `exact_entries`, with the same result as
/// GameBuilder::add_entry.
void convert_entry_to_exact(const GameData& data, size_t entry_index, ExactEntries& exact_entries,
                            RoundingSummary& rounding) {
  thread_local std::vector<Outcome> outcomes;
  thread_local std::vector<Integer> weights;
  const std::span<const double> row = data.input_row(entry_index);
  outcomes.clear();
  for (const double p : row) outcomes.push_back({0, to_shortest_decimal(p)});
  if (data.can_terminate)
    outcomes.push_back(
        {termination_state, to_shortest_decimal(data.input_termination[entry_index])});
  exact_entries.total_weight[entry_index] = to_weights(outcomes, weights, rounding);
  for (size_t i = 0; i < row.size(); ++i)
    exact_entries.weight[data.transition_offsets[entry_index] + i] = std::move(weights[i]);
  exact_entries.reward[entry_index] = to_shortest_decimal(data.float_reward[entry_index]).value;
}

ExactEntries convert_entries_to_exact(const GameData& data) {
  if (!data.is_from_floats)
    throw std::logic_error(
        fmt::format("GameData with {} entries has no exact numbers, and is_from_floats is false; "
                    "expected data from GameBuilder",
                    data.state_action_count()));
  const size_t entry_count = data.state_action_count();
  ExactEntries exact_entries{std::vector<Fraction>(entry_count), std::vector<Integer>(entry_count),
                             std::vector<Integer>(data.next_state.size())};
  const size_t chunk_size = 1 + 4096 / (data.max_successor_count + 1);
  const auto chunk_roundings =
      parallel_tabulate((entry_count - 1) / chunk_size + 1, 1, [&](size_t chunk_index) {
        RoundingSummary rounding;
        const size_t begin = chunk_index * chunk_size;
        for (size_t i = begin; i < std::min(entry_count, begin + chunk_size); ++i)
          convert_entry_to_exact(data, i, exact_entries, rounding);
        return rounding;
      });
  for (const RoundingSummary& rounding : chunk_roundings) exact_entries.rounding.merge(rounding);
  return exact_entries;
}

}  // namespace

void GameData::compute_exact_entries() const {
  const DefaultFloatScope float_scope;
  const std::scoped_lock lock(exact_cache->mutex);
  if (exact_cache->is_computed) return;
  exact_cache->entries = convert_entries_to_exact(*this);
  exact_cache->is_computed = true;
}

bool GameBuilder::try_add_float_entry(double reward, std::span<const Index> next_states,
                                      std::span<const double> probabilities,
                                      double termination_probability) {
  const auto float_scope = open_float_scope_if_needed();
  require_incomplete_state();
  const auto [probability_sum, min_probability] = summarise_row(probabilities);
  const double sum_error = std::abs(probability_sum + termination_probability - 1);
  if (!(sum_error < 0.99e-6 && min_probability >= 0 && termination_probability >= 0 &&
        std::isfinite(reward)))
    return false;
  data_.is_from_floats = true;
  max_float_sum_error_ = std::max(max_float_sum_error_, sum_error);
  if (min_probability > 0) {
    data_.next_state.append_range(next_states);
    data_.float_probability.append_range(probabilities);
  }
  for (size_t i = 0; i < next_states.size() && min_probability == 0; ++i) {
    if (probabilities[i] == 0) continue;
    data_.next_state.push_back(next_states[i]);
    data_.float_probability.push_back(probabilities[i]);
  }
  data_.can_terminate = data_.can_terminate || termination_probability > 0;
  data_.input_termination.push_back(termination_probability);
  data_.float_reward.push_back(reward);
  data_.transition_offsets.push_back(data_.next_state.size());
  return true;
}

// Each float is within one rounding of its shortest decimal, and so is their sum, apart from the
// roundings of its additions. The exact probability is the decimal divided by the sum of the
// decimals. If every sum is within 64 * 2^-53 of 1, the division is skipped and its effect is
// added to float_rounding_count.
void GameBuilder::normalise_float_entries() {
  data_.float_rounding_count = data_.max_successor_count + 6;
  if (max_float_sum_error_ <= 64 * 0x1p-53) {
    data_.float_rounding_count = bound_summation_depth(data_.max_successor_count) + 6 +
                                 static_cast<size_t>(std::ceil(max_float_sum_error_ * 0x1p53));
    return;
  }
  data_.input_probability = data_.float_probability;
  for (size_t entry_index = 0; entry_index < data_.state_action_count(); ++entry_index) {
    const double row_sum =
        summarise_row(data_.input_row(entry_index)).sum + data_.input_termination[entry_index];
    for (const size_t i : data_.transition_indices(entry_index))
      data_.float_probability[i] /= row_sum;
  }
}

}  // namespace nashcert
