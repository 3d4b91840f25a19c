#pragma once

#include "self_play_state.hpp"

namespace nashcert {

/// Advances `state` by `round_count` rounds, with enclosures of type Real or FixedBall.
///
/// The iterates rotate around a mixed equilibrium. Re-enclosing a rotated box widens it by a
/// constant factor (the wrapping effect), so ball arithmetic loses bits in proportion to
/// `round_count` although the true errors hardly grow. If that occurs with constant step sizes and
/// at most 12 actions in total, a long run uses run_mean_value_blocks, which is Lohner's method:
/// each block starts from the midpoint of the box, and the mean value theorem propagates the box's
/// error as a zonotope, which rotates without widening. Otherwise it calls state.run_rounds.
template <class T>
void run_enclosed_rounds(SelfPlayState<T>& state, size_t round_count);

/// Runs blocks of `block_length` rounds until fewer than `block_length` of `round_count` remain, or
/// a block widens its input errors by at most a factor of 2. Returns the number of remaining
/// rounds. Both step sizes must be constant.
template <class T>
size_t run_mean_value_blocks(SelfPlayState<T>& state, size_t round_count, size_t block_length);

}  // namespace nashcert
