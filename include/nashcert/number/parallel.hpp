/// @file
/// Parallel loops that inherit the caller's working precision.

#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

#include "nashcert/number/memory.hpp"

namespace nashcert {

using std::size_t;

/// Limits the number of threads in the whole process. Results do not depend on it.
/// @param thread_count The maximum number of threads, or 0 for one per core.
void set_thread_count(size_t thread_count);

/// Runs a loop in parallel over index ranges that partition [0, count).
/// @param count The number of indices.
/// @param grain_size The approximate minimum range length. If count <= grain_size, the loop runs on
///   the calling thread.
/// @param body Called as body(begin, end) for each half-open range.
/// @throws Interrupted if the monitor requests cancellation.
void parallel_for_ranges(size_t count, size_t grain_size,
                         const std::function<void(size_t, size_t)>& body);

/// Runs a loop in parallel over the indices in [0, count).
/// @param count The number of indices.
/// @param grain_size As in parallel_for_ranges().
/// @param body Called as body(i) for each index.
/// @throws Interrupted if the monitor requests cancellation.
template <class Body>
void parallel_for(size_t count, size_t grain_size, const Body& body) {
  const auto run_range = [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      require_memory();
      body(i);
    }
  };
  if (count <= grain_size) return run_range(0, count);
  parallel_for_ranges(count, grain_size, run_range);
}

/// Builds a vector in parallel from a function of the index.
/// @param count The length of the vector.
/// @param grain_size As in parallel_for_ranges().
/// @param compute_entry Returns the entry for an index.
/// @return The vector (compute_entry(0), ..., compute_entry(count - 1)).
template <class ComputeEntry>
auto parallel_tabulate(size_t count, size_t grain_size, const ComputeEntry& compute_entry) {
  std::vector<std::decay_t<decltype(compute_entry(count))>> result(count);
  parallel_for(count, grain_size, [&](size_t i) { result[i] = compute_entry(i); });
  return result;
}

}  // namespace nashcert
