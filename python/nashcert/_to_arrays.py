"""Exports a game as float64 arrays."""

import numpy as np

from . import _core
from ._layout import Layout
from ._tables import Arrays
from ._types import ByState, Floats

_MAX_DENSE_ENTRIES = 500_000_000


def export_arrays(
    game: _core.Game,
    layout: Layout,
    axes: str,
    reward_axes: str | None,
    is_plain: bool,
    is_sparse: bool,
) -> Arrays:
    """Implement `Game.to_arrays`, which documents the parameters."""
    if sorted(axes) not in map(sorted, ("sabt", "sat", "sbt")):
        raise _core.InputError(
            f"axes must hold each of s, a, b and t once, or lack only a or b; got {axes!r}"
        )
    for player, letter in (("max", "a"), ("min", "b")):
        if letter not in axes and layout.action_counts[player].max() > 1:
            raise _core.InputError(
                f"axes must include {letter}, since the {player} player has up to "
                f"{layout.action_counts[player].max()} actions; got {axes!r}"
            )
    reward_axes = reward_axes or ("sa" if axes == "ast" else axes.replace("t", ""))
    if sorted(reward_axes + "t") != sorted(axes):
        raise _core.InputError(
            f"reward_axes must hold the letters of {axes!r} other than t; got {reward_axes!r}"
        )
    if game.is_step_dependent:
        raise _core.InputError(
            f"to_arrays: the rewards or transitions differ between the {game.horizon} steps; "
            "expected a stationary game, so call game.at_step(h).to_arrays()"
        )
    is_by_state = axes in ("sabt", "sat", "sbt") and reward_axes == axes[:-1]
    if not is_by_state and (is_sparse or not (is_plain or layout.is_rectangular)):
        cause = "sparse=True" if is_sparse else "a game whose action counts differ by state"
        raise _core.InputError(
            f"to_arrays: {cause} requires (axes, reward_axes) to be ('sabt', 'sab'), "
            f"('sat', 'sa') or ('sbt', 'sb'); got ({axes!r}, {reward_axes!r})"
        )
    reward, transition, discount = _build_arrays(game, layout, is_plain, is_sparse)
    return Arrays(
        _reorder_axes(reward, "sab", reward_axes),
        transition if is_sparse else _reorder_axes(transition, "sabt", axes),
        discount,
    )


def _reorder_axes(table: ByState, source_axes: str, target_axes: str) -> ByState:
    """Permute the axes from `source_axes` to `target_axes`, which may omit axes of length 1."""
    if isinstance(table, list):
        return [np.einsum(f"{source_axes[1:]}->{target_axes[1:]}", block) for block in table]
    permuted_table: Floats = np.einsum(f"{source_axes}->{target_axes}", table)
    return permuted_table


def _build_arrays(game: _core.Game, layout: Layout, is_plain: bool, is_sparse: bool) -> Arrays:
    """Build the arrays with the axes sab and sabt, or a CSR transition matrix if `is_sparse`."""
    reward, offsets, indices, probabilities = game.to_flat_arrays()
    if np.isinf(reward).any():
        raise _core.InputError(
            f"to_arrays: the reward at state-action index {np.isinf(reward).argmax()} is outside "
            "the range of float64; expected a magnitude below 1.8e308, so use to_json"
        )
    row_offsets, next_states = offsets.astype(np.int64), indices.astype(np.int64)
    discount = float(game.gamma)
    if is_sparse:
        if is_plain:
            raise _core.InputError("got plain=True and sparse=True; expected at most one of them")
        from scipy.sparse import csr_array  # noqa: PLC0415 (SciPy is optional.)

        matrix = csr_array(
            (probabilities, next_states, row_offsets), shape=(len(reward), game.state_count)
        )
        return Arrays(layout.reshape_ragged("q", reward), matrix, discount)
    state_count = game.state_count + (is_plain and game.can_terminate)
    if len(reward) * state_count > _MAX_DENSE_ENTRIES:
        raise _core.InputError(
            f"the dense arrays would be too large: {len(reward) * state_count:,} entries exceed "
            f"the limit of {_MAX_DENSE_ENTRIES:,}; pass sparse=True"
        )
    transition = np.zeros((len(reward), state_count))
    transition[np.repeat(np.arange(len(reward)), np.diff(row_offsets)), next_states] = probabilities
    state_action_indices = layout.reshape_ragged("q", np.arange(len(reward), dtype=np.float64))
    if isinstance(state_action_indices, list) and not is_plain:
        rows = [block.astype(np.int64) for block in state_action_indices]
        return Arrays(
            [reward[block] for block in rows], [transition[block] for block in rows], discount
        )
    max_shape = np.array([counts.max() for counts in layout.action_counts.values()])
    padded_blocks = [
        np.pad(block, [(0, width) for width in max_shape - block.shape], "edge")
        for block in state_action_indices
    ]
    padded_indices = np.array(padded_blocks).astype(np.int64)
    reward, transition = reward[padded_indices], transition[padded_indices]
    if state_count > game.state_count:
        reward = np.concatenate([reward, np.zeros_like(reward[:1])])
        transition = np.concatenate([transition, np.zeros_like(transition[:1])])
        transition[..., -1] = np.maximum(1 - transition.sum(axis=-1), 0)
    return Arrays(reward, transition, discount)
