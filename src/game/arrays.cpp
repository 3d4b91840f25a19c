#include "nashcert/game/arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "nashcert/game/builder.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {
namespace {

constexpr std::string_view axis_letters = "sabt";

/// A size, stride or index for each of s, a, b and t.
using PerAxis = std::array<size_t, 4>;

/// Returns `count` elements as float64. Contiguous float64 data is not copied; other data is
/// converted into `buffer`.
std::span<const double> read_floats(const NumberArray& array, size_t first_offset, size_t stride,
                                    size_t count, std::vector<double>& buffer) {
  if (array.type == NumberArray::Type::float64 && stride == 1)
    return {static_cast<const double*>(array.data) + first_offset, count};
  buffer.resize(count);
  for (size_t i = 0; i < count; ++i) buffer[i] = array.to_double(first_offset + i * stride);
  return buffer;
}

/// An array that is indexed by (s, a, b, t), whatever the order of its axes.
class NamedArray {
 public:
  /// Checks the shape of `array` against the nonzero entries of `axis_lengths`, and stores the
  /// lengths of its other axes there. Throws InputError for a wrong shape.
  NamedArray(const char* name, const NumberArray& array, std::string_view axes,
             PerAxis& axis_lengths)
      : array_(array) {
    const auto make_shape_error = [&](const std::string& cause) {
      return InputError(fmt::format("{} has the shape ({}) for the axes \"{}\": {}", name,
                                    fmt::join(array.shape, ", "), axes, cause));
    };
    if (array.shape.size() != axes.size())
      throw make_shape_error(fmt::format("the number of axes differs; got {}, expected {}",
                                         array.shape.size(), axes.size()));
    for (size_t i = 0; i < axes.size(); ++i) {
      const size_t axis = axis_letters.find(axes[i]);
      size_t& expected_length = axis_lengths[axis == 3 ? 0 : axis];
      if (array.shape[i] == 0)
        throw make_shape_error(
            fmt::format("axis {} is empty; expected a positive length", axes[i]));
      if (expected_length == 0) expected_length = array.shape[i];
      if (expected_length != array.shape[i]) {
        throw make_shape_error(
            fmt::format("axis {} should have length {}, not {}; check the order of the axes",
                        axes[i], expected_length, array.shape[i]));
      }
      strides_[axis] = array.strides[i];
    }
  }

  bool is_zero(const PerAxis& index) const { return array_.is_zero(compute_offset(index)); }
  Literal at(const PerAxis& index) const { return array_.at(compute_offset(index)); }
  double to_double(const PerAxis& index) const { return array_.to_double(compute_offset(index)); }
  /// Returns `count` elements along the axis t as float64.
  std::span<const double> read_row(const PerAxis& index, size_t count,
                                   std::vector<double>& buffer) const {
    return read_floats(array_, compute_offset(index), strides_[3], count, buffer);
  }

 private:
  size_t compute_offset(const PerAxis& i) const {
    return i[0] * strides_[0] + i[1] * strides_[1] + i[2] * strides_[2] + i[3] * strides_[3];
  }

  const NumberArray& array_;
  PerAxis strides_{};
};

/// Validates the shapes of one time step's arrays, and builds their game.
class ArrayReader {
 public:
  explicit ArrayReader(const ArrayGame& arrays) : arrays_(arrays) {
    const auto has_axes = [&](std::string_view letters) {
      return std::ranges::is_permutation(arrays.axes, letters);
    };
    if (!has_axes(axis_letters) && !has_axes("sat") && !has_axes("sbt")) {
      throw InputError("axes must hold each of s, a, b and t once, or lack only a or b; got " +
                       quote_text(arrays.axes));
    }
    for (const size_t axis : {1UZ, 2UZ})
      lengths_[axis] = arrays.axes.contains(axis_letters[axis]) ? 0 : 1;
    if (!arrays.sparse) transition_.emplace("transition", arrays.transition, arrays.axes, lengths_);
    reward_axes_ = choose_reward_axes();
    reward_.emplace("reward", arrays.reward, reward_axes_, lengths_);
    if (arrays.ending)
      ending_.emplace("ending", *arrays.ending, infer_axes(*arrays.ending), lengths_);
    if (arrays.terminal) terminal_.emplace("terminal", *arrays.terminal, "s", lengths_);
    if (arrays.mask.max) mask_.max.emplace("max_mask", *arrays.mask.max, "sa", lengths_);
    if (arrays.mask.min) mask_.min.emplace("min_mask", *arrays.mask.min, "sb", lengths_);
    if (arrays.sparse) validate_sparse_rows(*arrays.sparse);
    if (arrays.entry_reward && !arrays.sparse)
      throw InputError("entry_reward needs sparse transitions; got a dense transition array");
    if (arrays.entry_reward && reward_axes_.contains('t')) {
      throw InputError("entry_reward needs a reward without the axis t; got the reward axes " +
                       quote_text(reward_axes_));
    }
    if (!arrays.state_names.empty() && arrays.state_names.size() != lengths_[0]) {
      throw InputError(fmt::format("state_names has {} names for {} states; expected one per state",
                                   arrays.state_names.size(), lengths_[0]));
    }
  }

  Game read_game(GameSetting setting) const {
    if (GameBuilder builder; try_add_float_entries(builder))
      return std::move(builder).build_game(std::move(setting));
    const size_t state_count = lengths_[0];
    const size_t chunk_size =
        1 + 20'000 / (lengths_[1] * lengths_[2] * (arrays_.sparse ? 4 : state_count));
    const auto fill_chunk = [&](size_t chunk_index, GameBuilder& builder) {
      const size_t begin = chunk_index * chunk_size;
      for (size_t s = begin; s < std::min(state_count, begin + chunk_size); ++s)
        add_exact_entries(s, add_state(s, builder), builder);
    };
    return build_game_in_chunks((state_count - 1) / chunk_size + 1, std::move(setting), fill_chunk);
  }

 private:
  /// Returns the axes of a reward or termination array: "s" if it has one dimension, all of
  /// ArrayGame::axes if it has as many as those, and otherwise those without t.
  std::string infer_axes(const NumberArray& array) const {
    if (array.shape.size() == 1) return "s";
    std::string axes = arrays_.axes;
    if (array.shape.size() != axes.size()) std::erase(axes, 't');
    return axes;
  }

  std::string choose_reward_axes() const {
    const NumberArray& reward = arrays_.reward;
    std::string inferred_axes = infer_axes(reward);
    if (const auto& axes = arrays_.reward_axes) {
      if (std::ranges::is_permutation(*axes, inferred_axes)) return *axes;
      throw InputError(fmt::format("reward_axes must hold the letters {} in some order; got {}",
                                   quote_text(inferred_axes), quote_text(*axes)));
    }
    const size_t n = lengths_[0];
    if (arrays_.axes != "ast" || reward.shape != std::vector{n, lengths_[1]}) return inferred_axes;
    const auto get_reward = [&](size_t row, size_t column) {
      return reward.to_double(row * reward.strides[0] + column * reward.strides[1]);
    };
    // The order of the axes does not matter if a square reward array is symmetric.
    for (size_t i = 0; n == lengths_[1] && i < n * n; ++i) {
      if (get_reward(i / n, i % n) == get_reward(i % n, i / n)) continue;
      throw InputError(fmt::format(
          "reward_axes is unset, and with as many states as actions ({}), the reward's axes are "
          "ambiguous; set reward_axes (--reward-axes) to sa, as in pymdptoolbox, or to as",
          n));
    }
    return "sa";
  }

  void validate_sparse_rows(const SparseRows& rows) const {
    const auto& [offsets, column_indices] = rows;
    const size_t row_count = lengths_[0] * lengths_[1] * lengths_[2];
    if (lengths_[1] * lengths_[2] == 0) {
      throw InputError("sparse transitions need a reward array r(s, a, b); got the reward axes " +
                       quote_text(reward_axes_));
    }
    if (offsets.size() != row_count + 1) {
      throw InputError(
          fmt::format("sparse transitions need one row for each entry of r(s, a, b); got {} row "
                      "offsets, expected {}",
                      offsets.size(), row_count + 1));
    }
    if (const auto sorted_end = std::ranges::is_sorted_until(offsets);
        sorted_end != offsets.end()) {
      throw InputError(
          fmt::format("row_offsets[{}] is {}; expected at least the previous offset {}",
                      sorted_end - offsets.begin(), *sorted_end, sorted_end[-1]));
    }
    if (offsets.front() != 0 || offsets.back() != std::ssize(column_indices)) {
      throw InputError(
          fmt::format("row_offsets spans {} to {}; expected 0 to {}, the number of column indices",
                      offsets.front(), offsets.back(), column_indices.size()));
    }
    const auto require_sparse_shape = [&](const char* name, const NumberArray& array) {
      if (array.shape == std::vector{column_indices.size()}) return;
      throw InputError(
          fmt::format("{} has the shape ({}); expected ({}), one value per column index", name,
                      fmt::join(array.shape, ", "), column_indices.size()));
    };
    require_sparse_shape("transition", arrays_.transition);
    if (arrays_.entry_reward) require_sparse_shape("entry_reward", *arrays_.entry_reward);
    std::vector<size_t> last_row_by_successor(lengths_[0], offsets.size());
    for (size_t row = 0; row < row_count; ++row) {
      for (auto i = offsets[row]; i < offsets[row + 1]; ++i) {
        const std::int64_t t = column_indices[static_cast<size_t>(i)];
        if (t < 0 || std::cmp_greater_equal(t, lengths_[0])) {
          throw InputError(
              fmt::format("row {} of the transitions has the successor index {}; expected 0 to {}",
                          row, t, lengths_[0] - 1));
        }
        if (std::exchange(last_row_by_successor[static_cast<size_t>(t)], row) == row) {
          throw InputError(fmt::format(
              "row {} of the transitions has state {} twice; expected distinct states", row, t));
        }
      }
    }
  }

  /// Returns true if every reward of the action is infinite, and at least one is -inf for the max
  /// player or +inf for the min player.
  bool is_forbidden(Player player, size_t s, size_t action) const {
    const bool is_max = player == Player::max;
    const size_t successor_count = reward_axes_.contains('t') ? lengths_[0] : 1;
    bool has_forbidding_sign = false;
    for (size_t k = 0; k < lengths_[is_max ? 2 : 1] * successor_count; ++k) {
      const size_t opponent_action = k / successor_count;
      const double r = reward_->to_double({s, is_max ? action : opponent_action,
                                           is_max ? opponent_action : action, k % successor_count});
      if (!std::isinf(r)) return false;
      has_forbidding_sign |= (r < 0) == is_max;
    }
    return has_forbidding_sign;
  }

  /// Returns true if the action is neither forbidden nor masked out. Mask entries other than 0 and
  /// 1 are rejected, since an additive logit mask of 0 and -inf would be read with inverted
  /// meaning.
  bool has_action(Player player, size_t s, size_t action_index) const {
    if (is_forbidden(player, s, action_index)) return false;
    if (!mask_[player]) return true;
    const auto get_location = [&] {
      return fmt::format("{}_mask[{}][{}]", to_name(player), s, action_index);
    };
    return with_error_context(get_location, [&] {
      const Real entry(mask_[player]->at({s, action_index, action_index, 0}).value);
      if (!entry.is_zero() && !surely_equal(entry, 1)) {
        throw InputError("a mask entry must be 1 for an available action, and 0 otherwise; got " +
                         format_certified_digits(entry));
      }
      return !entry.is_zero();
    });
  }

  std::vector<size_t> list_available_actions(Player player, size_t s) const {
    std::vector<size_t> actions;
    for (size_t i = 0; i < lengths_[player == Player::max ? 1 : 2]; ++i) {
      if (has_action(player, s, i)) actions.push_back(i);
    }
    return actions;
  }

  /// Returns the half-open range of sparse entries for the triple (s, a, b) in `index`.
  std::pair<size_t, size_t> get_sparse_row_range(const PerAxis& index) const {
    const size_t row =
        index[0] * lengths_[1] * lengths_[2] +
        (is_a_before_b_ ? index[1] * lengths_[2] + index[2] : index[2] * lengths_[1] + index[1]);
    const std::span<const std::int64_t> offsets = arrays_.sparse->row_offsets;
    return {offsets[row], offsets[row + 1]};
  }

  void list_outcomes(PerAxis index, std::vector<Outcome>& outcomes) const {
    outcomes.clear();
    if (arrays_.sparse) {
      for (auto [i, end] = get_sparse_row_range(index); i < end; ++i) {
        outcomes.push_back({static_cast<Index>(arrays_.sparse->column_indices[i]),
                            arrays_.transition.at(i * arrays_.transition.strides[0])});
      }
    }
    for (; transition_ && index[3] < lengths_[0]; ++index[3]) {
      if (!transition_->is_zero(index))
        outcomes.push_back({static_cast<Index>(index[3]), transition_->at(index)});
    }
    index[3] = 0;
    if (ending_) outcomes.push_back({termination_state, ending_->at(index)});
    if (arrays_.missing_mass_terminates) append_termination_outcome(outcomes);
  }

  /// Returns r(s, a, b), averaging any successor-dependent reward over `outcomes`. A termination
  /// outcome contributes 0 to that average.
  Fraction compute_reward(PerAxis index, std::span<const Outcome> outcomes) const {
    if (!has_successor_rewards()) return reward_->at(index).value;
    const auto& entry_rewards = arrays_.entry_reward;
    const Real base_reward = entry_rewards ? Real(reward_->at(index).value) : 0;
    const Real expected_reward = compute_expected_reward(outcomes, [&](size_t i) -> Real {
      if (outcomes[i].state == termination_state) return 0;
      if (entry_rewards) {
        const size_t offset = (get_sparse_row_range(index).first + i) * entry_rewards->strides[0];
        return Real(entry_rewards->at(offset).value);
      }
      index[3] = outcomes[i].state;
      return Real(reward_->at(index).value);
    });
    return (base_reward + expected_reward).to_fraction();
  }

  bool has_successor_rewards() const { return arrays_.entry_reward || reward_axes_.contains('t'); }

  using AvailableActions = PerPlayer<std::vector<size_t>>;

  AvailableActions add_state(size_t s, GameBuilder& builder) const {
    const std::string name =
        arrays_.state_names.empty() ? "s" + std::to_string(s) : arrays_.state_names[s];
    AvailableActions actions;
    PerPlayer<ActionDetails> details;
    for (const Player player : both_players) {
      actions[player] = list_available_actions(player, s);
      // If an unavailable action precedes an available one, the original indices become labels.
      if (!actions[player].empty() && actions[player].back() >= actions[player].size()) {
        details[player].labels =
            map_elements(actions[player], [](size_t i) { return std::to_string(i); });
      }
    }
    builder.add_state(name, actions.max.size(), actions.min.size(), details);
    if (terminal_) {
      with_error_context(
          [&] { return format_state_location(name) + ", terminal"; },
          [&] { builder.set_terminal_value(Real(terminal_->at({s, 0, 0, 0}).value)); });
    }
    return actions;
  }

  /// Adds all states through the float64 fast path. Returns false if missing mass terminates play,
  /// rewards depend on the successor, or GameBuilder::try_add_float_entry rejects an entry.
  bool try_add_float_entries(GameBuilder& builder) const {
    if (arrays_.missing_mass_terminates || has_successor_rewards()) return false;
    const size_t state_action_count = lengths_[0] * lengths_[1] * lengths_[2];
    std::vector<Index> next_states(lengths_[0]);
    std::ranges::iota(next_states, 0);
    std::vector<double> buffer;
    const auto try_add_entry = [&](const PerAxis& index) {
      std::span<const double> row;
      if (arrays_.sparse) {
        const auto [begin, end] = get_sparse_row_range(index);
        next_states.assign_range(arrays_.sparse->column_indices.subspan(begin, end - begin));
        const size_t stride = arrays_.transition.strides[0];
        row = read_floats(arrays_.transition, begin * stride, stride, end - begin, buffer);
      } else if (transition_) {
        row = transition_->read_row(index, lengths_[0], buffer);
      }
      return builder.try_add_float_entry(reward_->to_double(index), next_states, row,
                                         ending_ ? ending_->to_double(index) : 0);
    };
    for (size_t s = 0; s < lengths_[0]; ++s) {
      const AvailableActions actions = add_state(s, builder);
      for (const size_t a : actions.max) {
        for (const size_t b : actions.min) {
          if (!try_add_entry({s, a, b, 0})) return false;
        }
      }
      const GameData& data = builder.data();
      const size_t mean_successor_count = data.next_state.size() / data.state_action_count();
      if (s == 0)
        builder.reserve(state_action_count, arrays_.sparse
                                                ? arrays_.sparse->column_indices.size()
                                                : state_action_count * mean_successor_count);
    }
    return true;
  }

  void add_exact_entries(size_t s, const AvailableActions& actions, GameBuilder& builder) const {
    const std::string name = builder.data().state_names.back();
    std::vector<Outcome> outcomes;
    for (const size_t a : actions.max) {
      for (const size_t b : actions.min) {
        const auto read_entry = [&] {
          list_outcomes({s, a, b, 0}, outcomes);
          return compute_reward({s, a, b, 0}, outcomes);
        };
        Fraction reward =
            with_error_context([&] { return format_action_location(name, {}, a, b); }, read_entry);
        builder.add_entry(std::move(reward), outcomes);
      }
    }
  }

  const ArrayGame& arrays_;
  bool is_a_before_b_ = arrays_.axes.find('a') < arrays_.axes.find('b');
  PerAxis lengths_{};
  std::string reward_axes_;
  std::optional<NamedArray> transition_;
  std::optional<NamedArray> reward_;
  std::optional<NamedArray> ending_;
  std::optional<NamedArray> terminal_;
  PerPlayer<std::optional<NamedArray>> mask_;
};

template <class Visit>
auto visit_element(const NumberArray& array, size_t offset, const Visit& visit) {
  switch (array.type) {
    case NumberArray::Type::float64:
      return visit(static_cast<const double*>(array.data)[offset]);
    case NumberArray::Type::float32:
      return visit(static_cast<const float*>(array.data)[offset]);
    case NumberArray::Type::int64:
      return visit(static_cast<const std::int64_t*>(array.data)[offset]);
    default:
      return visit(static_cast<const Literal*>(array.data)[offset]);
  }
}

/// Sets row-major strides if `array.strides` is empty. Throws InputError if the number of strides
/// is wrong, or if `array.data` is null for a non-empty shape.
void fill_default_strides(const char* name, NumberArray& array) {
  if (array.strides.empty()) array.strides = compute_row_major_strides(array.shape);
  if (array.strides.size() != array.shape.size()) {
    throw InputError(fmt::format("{} has {} strides for {} axes; expected one per axis", name,
                                 array.strides.size(), array.shape.size()));
  }
  if (array.data == nullptr && !std::ranges::contains(array.shape, 0))
    throw InputError(fmt::format("{}: data is null; expected an array of shape ({})", name,
                                 fmt::join(array.shape, ", ")));
}

ArrayGame add_default_strides(ArrayGame arrays) {
  fill_default_strides("reward", arrays.reward);
  fill_default_strides("transition", arrays.transition);
  for (const auto& [name, array] : {std::pair{"max_mask", &arrays.mask.max},
                                    {"min_mask", &arrays.mask.min},
                                    {"ending", &arrays.ending},
                                    {"terminal", &arrays.terminal},
                                    {"entry_reward", &arrays.entry_reward}}) {
    if (*array) fill_default_strides(name, **array);
  }
  return arrays;
}

/// Restricts `array` to `step` along the axis h, unless it has the time-independent shape of
/// r(s) or r(s, a, b). `axis_count` is the transition array's number of axes including h, or 0
/// if `array` is known to have the axis h.
void slice_time_step(const char* name, NumberArray& array, size_t axis_count, size_t step,
                     size_t step_count) {
  if (array.shape.size() < 2 || array.shape.size() + 2 == axis_count) return;
  if (array.shape[0] != step_count)
    throw InputError(
        fmt::format("{} has {} steps, and transition has {}; expected equal lengths of the axis h",
                    name, array.shape[0], step_count));
  array.data = visit_element(array, step * array.strides[0],
                             [](const auto& entry) -> const void* { return &entry; });
  array.shape.erase(array.shape.begin());
  array.strides.erase(array.strides.begin());
}

}  // namespace

bool NumberArray::is_zero(size_t offset) const {
  return visit_element(*this, offset, []<class T>(const T& entry) {
    if constexpr (std::is_arithmetic_v<T>) {
      return entry == 0;
    } else {
      return entry.value.numerator.is_zero();
    }
  });
}

Literal NumberArray::at(size_t offset) const {
  return visit_element(*this, offset, []<class T>(const T& entry) -> Literal {
    if constexpr (std::is_floating_point_v<T>) {
      return to_shortest_decimal(entry);
    } else if constexpr (std::is_integral_v<T>) {
      return {{entry, 1}, true};
    } else {
      return entry;
    }
  });
}

double NumberArray::to_double(size_t offset) const {
  return visit_element(*this, offset, []<class T>(const T& entry) -> double {
    if constexpr (std::is_same_v<T, double>) {
      return entry;
    } else if constexpr (std::is_same_v<T, float>) {
      return widen_preserving_decimal(entry);
    } else if constexpr (std::is_integral_v<T>) {
      const auto value = static_cast<double>(entry);
      return std::abs(value) < 1e15 ? value : std::nan("");
    } else {
      return std::nan("");
    }
  });
}

std::vector<size_t> compute_row_major_strides(const std::vector<size_t>& shape) {
  std::vector<size_t> strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), 1UZ, std::multiplies());
  return strides;
}

Game from_arrays(const ArrayGame& input_arrays, GameSetting setting) {
  const DefaultFloatScope float_scope;
  const ArrayGame arrays = add_default_strides(input_arrays);
  if (!arrays.axes.starts_with('h')) return ArrayReader(arrays).read_game(std::move(setting));
  const std::vector<size_t>& shape = arrays.transition.shape;
  if (shape.size() != arrays.axes.size() || shape.size() < 4) {
    throw InputError(fmt::format(
        "transition has {} axes, but axes is {}; expected one axis per letter, and at least 4",
        shape.size(), quote_text(arrays.axes)));
  }
  const auto read_step = [&](size_t h) {
    ArrayGame step_arrays = arrays;
    step_arrays.axes.erase(0, 1);
    slice_time_step("transition", step_arrays.transition, shape.size(), h, shape[0]);
    if (!step_arrays.reward_axes || step_arrays.reward_axes->starts_with('h')) {
      slice_time_step("reward", step_arrays.reward, step_arrays.reward_axes ? 0 : shape.size(), h,
                      shape[0]);
      if (step_arrays.reward_axes) step_arrays.reward_axes->erase(0, 1);
    }
    if (step_arrays.ending)
      slice_time_step("ending", *step_arrays.ending, shape.size(), h, shape[0]);
    if (h > 0) step_arrays.terminal.reset();
    return ArrayReader(step_arrays).read_game(h == 0 ? setting : GameSetting());
  };
  return make_time_dependent_game(tabulate(shape[0], [&](size_t h) {
    return with_error_context(fmt::format("step {}", h), [&] { return read_step(h); });
  }));
}

DenseGame::DenseGame(const Game& game, bool is_sparse)
    : state_count(game.states()),
      action_counts{game.most_actions(Player::max), game.most_actions(Player::min)} {
  const DefaultFloatScope float_scope;
  const size_t state_action_count = state_count * action_counts.max * action_counts.min;
  if (state_action_count > limits::transitions / (is_sparse ? 1 : state_count)) {
    throw InputError(fmt::format(
        "the padded arrays of {} states and {}x{} actions would have {:.0f} entries; "
        "expected at most the limit of {}",
        state_count, action_counts.max, action_counts.min,
        static_cast<double>(state_action_count) * static_cast<double>(is_sparse ? 1 : state_count),
        limits::transitions));
  }
  reward.resize(state_action_count);
  ending.resize(state_action_count);
  terminal = map_elements(game.terminal_values(), to_nearest_double);
  if (!is_sparse) transition.resize(state_action_count * state_count);
  for (size_t s = 0; s < state_count; ++s) {
    for (const Player player : both_players) {
      mask[player].resize(s * action_counts[player] + game.action_count(player, s), 1);
      mask[player].resize((s + 1) * action_counts[player], 0);
    }
    for (size_t a = 0; a < game.row_count(s); ++a) {
      for (size_t b = 0; b < game.column_count(s); ++b) {
        const size_t entry_index = game.state_action_index(s, a, b);
        const size_t row = (s * action_counts.max + a) * action_counts.min + b;
        reward[row] = to_nearest_double(game.reward(entry_index));
        ending[row] = to_nearest_double(game.termination_probability(entry_index));
        if (is_sparse) row_offsets.resize(row + 1, std::ssize(column_indices));
        game.for_each_successor(entry_index, [&](Index t, const Real& p) {
          if (is_sparse) column_indices.push_back(t);
          (is_sparse ? transition.emplace_back() : transition[row * state_count + t]) +=
              to_nearest_double(p);
        });
      }
    }
  }
  if (is_sparse) row_offsets.resize(state_action_count + 1, std::ssize(column_indices));
}

void append_termination_outcome(std::vector<Outcome>& outcomes) {
  const Real missing_mass = compute_missing_mass(outcomes);
  if (surely_less(0, missing_mass))
    outcomes.push_back({termination_state, {missing_mass.to_fraction()}});
}

}  // namespace nashcert
