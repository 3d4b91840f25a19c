/// @file
/// Functions that build a std::vector from a callable.

#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

namespace nashcert {

/// Builds a vector from a function of the index.
/// @param count The length of the vector.
/// @param compute_entry Returns the entry for an index. It is called in increasing index order.
/// @return The vector (compute_entry(0), ..., compute_entry(count - 1)).
template <class ComputeEntry>
auto tabulate(std::size_t count, const ComputeEntry& compute_entry) {
  std::vector<std::decay_t<decltype(compute_entry(count))>> result;
  result.reserve(count);
  for (std::size_t i = 0; i < count; ++i) result.push_back(compute_entry(i));
  return result;
}

/// Applies a function to each element of a container, in order.
/// @param elements A container with size() and operator[].
/// @param transform The function to apply.
/// @return The vector of the results.
template <class Elements, class Transform>
auto map_elements(const Elements& elements, const Transform& transform) {
  return tabulate(elements.size(), [&](std::size_t i) { return transform(elements[i]); });
}

}  // namespace nashcert
