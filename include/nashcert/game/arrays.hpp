/// @file
/// Conversion between games and rectangular arrays.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// A non-owning view of a multidimensional array. A float represents its shortest round-trip
/// decimal.
struct NumberArray {
  /// The element types. `literal` denotes Literal.
  enum class Type { float64, float32, int64, literal };

  /// The type of the elements.
  Type type = Type::float64;
  /// The address of the first element.
  const void* data = nullptr;
  /// The length of each axis.
  std::vector<size_t> shape;
  /// The stride of each axis, in elements. If empty, the array is contiguous and row-major.
  std::vector<size_t> strides;

  /// Returns true if an element is zero.
  /// @param offset The offset from `data`, in elements.
  bool is_zero(size_t offset) const;
  /// Reads an element exactly.
  /// @param offset The offset from `data`, in elements.
  /// @return The element's value.
  /// @throws InputError if the element is a non-finite float.
  Literal at(size_t offset) const;
  /// Reads an element as float64.
  /// @param offset The offset from `data`, in elements.
  /// @return The float64 with the same shortest decimal, or NaN for a Literal or an integer of
  ///   magnitude 1e15 or more.
  double to_double(size_t offset) const;
};

/// The compressed sparse row (CSR) pattern of a transition matrix. If the max player has A actions
/// and the min player has B, the row of (s, a, b) is `(s * A + a) * B + b`, or
/// `(s * B + b) * A + a` if b precedes a in ArrayGame::axes.
struct SparseRows {
  /// The offset of each row's first entry, followed by the number of entries.
  std::span<const std::int64_t> row_offsets;
  /// The successor state of each entry.
  std::span<const std::int64_t> column_indices;
};

/// A game as rectangular arrays.
struct ArrayGame {
  /// The order of the axes: s is the state, a the max player's action, b the min player's action,
  /// and t the next state. A player without an axis has one action. Dense arrays may have a
  /// leading axis h for the time step.
  std::string axes = "sabt";
  /// The rewards: r(s), or r(s, a, b) in the order of `axes` without t, or r(s, a, b, t) in the
  /// order of `axes`. A float -inf forbids an action of the max player, and inf one of the min
  /// player.
  NumberArray reward;
  /// The transition probabilities: dense in the order of `axes`, or one per entry of `sparse`.
  NumberArray transition;
  /// The sparsity pattern, if `transition` is sparse. Its rows order a and b as `axes` does.
  std::optional<SparseRows> sparse;
  /// For each player, 1 at [state][action] if the action is available and 0 if not. By default all
  /// actions are available.
  PerPlayer<std::optional<NumberArray>> mask;
  /// The termination probability, per state or with the axes of r(s, a, b).
  std::optional<NumberArray> ending;
  /// If true, 1 minus the sum of a transition row is its termination probability.
  bool missing_mass_terminates = false;
  /// The name of each state. The default is s0, s1, ...
  std::vector<std::string> state_names;
  /// The terminal value of each state, which is paid when a finite horizon is reached.
  std::optional<NumberArray> terminal;
  /// The order of the reward's axes, if it differs from `axes`. For the axes "ast", a reward of
  /// shape (states, actions) defaults to "sa", as in pymdptoolbox. If that shape is square and the
  /// reward is not symmetric, this field is required.
  std::optional<std::string> reward_axes;
  /// A reward for each entry of `sparse`. Its expectation over successors is added to `reward`.
  std::optional<NumberArray> entry_reward;
};

/// Builds a game from arrays.
/// @param arrays The rewards, transitions and optional arrays.
/// @param setting The objective, start distributions and metadata.
/// @return The validated game, which does not refer to the arrays.
/// @throws InputError for an invalid shape or value. The message names the array or the state
///   and actions.
Game from_arrays(const ArrayGame& arrays, GameSetting setting);

/// Computes the strides of a contiguous row-major array.
/// @param shape The length of each axis.
/// @return The stride of each axis, in elements.
std::vector<size_t> compute_row_major_strides(const std::vector<size_t>& shape);

/// A game in float64 arrays with the axes "sabt". States with fewer actions are padded with zeros.
struct DenseGame {
  /// Rounds a game to float64 arrays.
  /// @param game The game.
  /// @param is_sparse Whether to store `transition` in CSR format, as in SparseRows.
  /// @throws InputError if the arrays would have more than limits::transitions entries.
  explicit DenseGame(const Game& game, bool is_sparse = false);

  /// The length of the axes s and t.
  size_t state_count;
  /// The lengths of the axes a and b.
  PerPlayer<size_t> action_counts;
  /// The rewards r(s, a, b).
  std::vector<double> reward;
  /// The probabilities P(t | s, a, b), or only the nonzero ones if the format is sparse.
  std::vector<double> transition;
  /// The CSR row offsets. It is empty if the format is dense.
  std::vector<std::int64_t> row_offsets;
  /// The CSR column indices. It is empty if the format is dense.
  std::vector<std::int64_t> column_indices;
  /// The termination probability of each (s, a, b).
  std::vector<double> ending;
  /// The terminal value of each state.
  std::vector<double> terminal;
  /// For each player, 1 at [state][action] for an available action and 0 for padding.
  PerPlayer<std::vector<std::int64_t>> mask;
};

/// Assigns a distribution's missing probability mass to termination.
/// @param outcomes The outcomes. If their sum is below 1, an outcome for termination_state is
///   appended.
void append_termination_outcome(std::vector<Outcome>& outcomes);

}  // namespace nashcert
