#include "word_formats.hpp"

#include <fmt/format.h>

namespace nashcert::evaluation {
namespace {

FixedEntries convert_entries_to_fixed(const GameData& data, const ExactEntries& exact) {
  FixedEntries entries{std::vector<Fixed128>(data.state_action_count()),
                       compute_scale_exponent(data.max_abs_reward),
                       std::vector<Fixed128>(data.next_state.size())};
  const size_t grain_size = 1 + 4096 / (data.max_successor_count + 1);
  parallel_for(data.state_action_count(), grain_size, [&](size_t entry_index) {
    const Fraction& r = exact.reward[entry_index];
    entries.reward[entry_index] = {r.numerator, r.denominator, entries.reward_exponent};
    for (const size_t i : data.transition_indices(entry_index))
      entries.probability[i] = {exact.weight[i], exact.total_weight[entry_index], 0};
  });
  return entries;
}

}  // namespace

int compute_scale_exponent(double magnitude) {
  if (!(magnitude < 1e120))
    throw TooWide(fmt::format("a value has the magnitude {}; expected less than 1e120", magnitude));
  return std::ilogb(std::max(magnitude, 1e-120) * 1.001) + 1;
}

FixedFormat::FixedFormat(const GameData& data) {
  const ExactEntries& exact = data.exact();
  const std::scoped_lock lock(data.exact_cache->mutex);
  std::shared_ptr<const FixedEntries>& cached_entries = data.exact_cache->fixed_entries;
  if (!cached_entries)
    cached_entries = std::make_shared<const FixedEntries>(convert_entries_to_fixed(data, exact));
  entries_ = cached_entries;
}

}  // namespace nashcert::evaluation
