#pragma once

#include <vector>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// Uncertified values and policies in float64.
struct FloatIterate {
  std::vector<double> v;
  PerPlayer<std::vector<double>> probabilities;
  /// True if the Bellman residual of every SCC is within the requested tolerance.
  bool is_within_tolerance = false;
  /// True if every such residual is within the tolerance or at the noise floor of float64.
  bool has_converged = false;
};

/// Returns an iterate whose values and probabilities are all zero.
inline FloatIterate make_zero_iterate(const Game& game) {
  return {std::vector<double>(game.states()),
          {std::vector<double>(game.data().action_offsets.max.back()),
           std::vector<double>(game.data().action_offsets.min.back())}};
}

}  // namespace nashcert
