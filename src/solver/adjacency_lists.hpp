#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "nashcert/linalg/sparse_matrix.hpp"

namespace nashcert {

/// Lists of indices by key, in compressed sparse row form. The constructor calls
/// for_each_entry(add) twice, and each call must invoke add(key, item) on the same entries.
class AdjacencyLists {
 public:
  template <class ForEachEntry>
  AdjacencyLists(size_t key_count, const ForEachEntry& for_each_entry) : offsets_(key_count + 2) {
    for_each_entry([&](size_t key, size_t) { ++offsets_[key + 2]; });
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    items_.resize(offsets_.back());
    for_each_entry(
        [&](size_t key, size_t item) { items_[offsets_[key + 1]++] = static_cast<Index>(item); });
  }

  std::span<const Index> operator[](size_t key) const {
    return std::span(items_).subspan(offsets_[key], offsets_[key + 1] - offsets_[key]);
  }

 private:
  std::vector<size_t> offsets_;
  std::vector<Index> items_;
};

}  // namespace nashcert
