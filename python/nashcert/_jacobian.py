"""Reads the Jacobian of a policy's logits, as a dense array, a list by state or a sparse matrix."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._game import Game
from ._number_arrays import concatenate_flat, count_axes, has_unequal_shapes, to_number_array
from ._policies import convert_tensor
from ._types import Numbers


def _select_rows(game: Game, player: str, jacobian: Any) -> Any:
    """Return the rows of the matrix `jacobian` that belong to actions of the game.

    The matrix has a row for each action, or for each entry of the padded array [state][action].
    """
    mask = game._layout.get_mask(player).ravel()
    step_counts = {1, game.horizon or 1}
    row_count = jacobian.shape[0]
    if row_count in {count * int(mask.sum()) for count in step_counts}:
        return jacobian
    if row_count in {count * mask.size for count in step_counts}:
        return jacobian[np.flatnonzero(np.tile(mask, row_count // mask.size))]
    raise _core.InputError(
        f"jacobian has {row_count} rows; expected {mask.sum()}, one for each action of the "
        f"{player} player at each state"
    )


def _concatenate_states(game: Game, player: str, matrices: Numbers) -> NDArray[Any]:
    """Concatenate a list with one matrix of shape (actions, parameters) for each state."""
    counts = game._layout.action_counts[player]
    if len(matrices) != game.states:
        raise _core.InputError(
            f"jacobian has {len(matrices)} entries; expected one for each of {game.states} states"
        )
    arrays = [to_number_array(convert_tensor(matrix)[0]) for matrix in matrices]
    parameter_count = arrays[0].shape[-1]
    for s, array in enumerate(arrays):
        if array.shape != (counts[s], parameter_count):
            raise _core.InputError(
                f"jacobian: state {game.names[s]!r}: the shape is {array.shape}; "
                f"expected ({counts[s]}, {parameter_count})"
            )
    return concatenate_flat(arrays).reshape(-1, parameter_count)


def _to_matrix(game: Game, player: str, jacobian: Numbers) -> NDArray[Any]:
    if isinstance(jacobian, Mapping):
        matrices = game._table_reader._order_by_state("jacobian", jacobian)
        return _concatenate_states(game, player, matrices)
    if (
        isinstance(jacobian, list | tuple)
        and count_axes(jacobian) == 3
        and has_unequal_shapes(jacobian)
    ):
        return _concatenate_states(game, player, jacobian)
    array = to_number_array(convert_tensor(jacobian)[0])
    mask_shape = game._layout.get_mask(player).shape
    if array.size == 0 or (
        array.ndim != 2 and array.shape[:-1] not in (mask_shape, (game.horizon, *mask_shape))
    ):
        raise _core.InputError(
            f"jacobian has the shape {array.shape}; expected ({mask_shape[0]}, {mask_shape[1]}, "
            f"parameters), indexed by state, by action of the {player} player and by parameter"
        )
    return _select_rows(game, player, array.reshape(-1, array.shape[-1]))  # type: ignore[no-any-return]


def read_jacobian(game: Game, player: str, jacobian: Numbers) -> _core.Jacobian | None:
    """Convert the argument `jacobian` of `compute_policy_gradient`."""
    if jacobian is None:
        return None
    if isinstance(jacobian, str):
        if jacobian != "features":
            raise _core.InputError(f'jacobian is {jacobian!r}; expected an array or "features"')
        return _core.Jacobian.from_features(game._core, player == "max")
    if not hasattr(jacobian, "tocsr"):
        matrix = np.ascontiguousarray(_to_matrix(game, player, jacobian))
        return _core.Jacobian.from_dense(matrix, matrix.shape[1])
    rows = _select_rows(game, player, jacobian.reshape(-1, jacobian.shape[-1]).tocsr(copy=True))
    rows.sum_duplicates()
    return _core.Jacobian.from_sparse(
        to_number_array(rows.data),
        rows.shape[1],
        rows.indptr.astype(np.int64),
        rows.indices.astype(np.int64),
    )
