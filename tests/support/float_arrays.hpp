#pragma once

#include <numeric>

#include "helpers.hpp"

namespace nashcert {

/// Returns a row-major view of `entries` with the element type `type` and the shape `shape`.
template <class T>
NumberArray make_array_view(NumberArray::Type type, const std::vector<T>& entries,
                            std::vector<size_t> shape) {
  return {type, entries.data(), std::move(shape), {}};
}

/// Random float64 arrays with the axes "sabt". Each row's sum differs from 1 by up to
/// `max_sum_error`.
struct FloatArrays {
  FloatArrays(Random& random, size_t state_count, size_t action_count, double max_sum_error = 0)
      : shape{state_count, action_count, action_count, state_count} {
    const auto draw_uniform = [&] { return static_cast<double>(random.draw_uint64()) * 0x1p-64; };
    for (size_t entry_index = 0; entry_index < state_count * action_count * action_count;
         ++entry_index) {
      reward.push_back(3 * draw_uniform() - 2);
      const auto row = tabulate(state_count, [&](size_t) { return draw_uniform() + 0.01; });
      const double normaliser =
          std::accumulate(row.begin(), row.end(), 0.0) * (1 + max_sum_error * draw_uniform());
      for (const double weight : row) transition.push_back(weight / normaliser);
    }
  }

  /// Builds the game of these arrays with the discount `discount`.
  Game to_game(const Real& discount) const {
    constexpr auto type = NumberArray::Type::float64;
    const std::vector<size_t> reward_shape{shape[0], shape[1], shape[2]};
    ArrayGame arrays{"sabt", make_array_view(type, reward, reward_shape),
                     make_array_view(type, transition, shape)};
    if (!ending.empty()) arrays.ending = make_array_view(type, ending, reward_shape);
    return from_arrays(arrays, {.discount = discount});
  }

  /// Sets the termination probability of every joint action to `probability`, and multiplies each
  /// transition probability by 1 - `probability`.
  FloatArrays& with_termination(double probability) {
    for (double& p : transition) p *= 1 - probability;
    ending.assign(reward.size(), probability);
    return *this;
  }

  std::vector<size_t> shape;
  std::vector<double> reward;
  std::vector<double> transition;
  std::vector<double> ending;
};

}  // namespace nashcert
