"""Converts the feature vectors of a player's actions between arrays and the native game."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from . import _core
from ._core import Real
from ._functions import flatten_reals
from ._layout import Layout
from ._number_arrays import count_axes
from ._types import ByState, Numbers


def _read_state_features(layout: Layout, player: str, s: int, rows: Numbers) -> list[list[Real]]:
    """Return the feature vector of each available action at state `s`, or [] for one-hot ones."""
    if rows is None or (count_axes(rows) > 0 and len(rows) == 0):
        return []
    action_count = int(layout.action_counts[player][s])
    mask = layout.masks[player][s] if player in layout.masks else None
    padded_count = layout.max_action_counts[player] if mask is None else len(mask)
    if count_axes(rows) != 2 or len(rows) not in (action_count, padded_count):
        received = f"{len(rows)} rows" if count_axes(rows) == 2 else f"{count_axes(rows)} axes"
        raise _core.InputError(f"got {received}; expected the shape ({action_count}, d)")
    is_padded = mask is not None and len(rows) == padded_count
    indices = (
        np.flatnonzero(mask).tolist() if mask is not None and is_padded else range(action_count)
    )
    vectors = [flatten_reals(rows[a]) for a in indices]
    if not all(entry.is_exact for vector in vectors for entry in vector):
        raise _core.InputError("got an inexact enclosure; expected exact numbers")
    return vectors


def read_features(layout: Layout, player: str, features: Numbers) -> list[list[list[Real]]]:
    """Validate an array [state][action][coordinate], and remove the rows of unavailable actions."""
    parameter_name = f"{player}_features"
    state_count = layout.game.state_count
    is_sequence = count_axes(features) > 0 and not isinstance(features, Mapping)
    if not is_sequence or len(features) != state_count:
        received = f"{len(features)} entries" if is_sequence else type(features).__name__
        raise _core.InputError(
            f"{parameter_name} must be an array of the shape ({state_count}, actions, d), or a "
            f"list with one array for each state; got {received}"
        )
    tables = []
    for s, rows in enumerate(features):
        try:
            tables.append(_read_state_features(layout, player, s, rows))
        except _core.InputError as error:
            raise _core.InputError(
                f"{parameter_name}: state {layout.names[s]!r}: {error}"
            ) from None
    lengths = {len(vector) for table in tables for vector in table}
    if len(lengths) > 1 or 0 in lengths:
        raise _core.InputError(
            f"{parameter_name} must hold vectors of one positive length; got the lengths "
            f"{sorted(lengths)}"
        )
    return tables


def export_features(layout: Layout, player: str) -> ByState | None:
    """Return a player's features in float64, or None if they are one-hot at every state."""
    flat_tables = layout.game.get_flat_features(player == "max")
    counts = layout.action_counts[player]
    dimension = max(table.size // count for table, count in zip(flat_tables, counts, strict=True))
    if dimension == 0:
        return None
    tables = [table.reshape(-1, dimension) for table in flat_tables]
    if player in layout.masks and all(map(len, tables)):
        padded_array = np.zeros((*layout.masks[player].shape, dimension))
        padded_array[layout.masks[player]] = np.concatenate(tables)
        return padded_array
    return np.array(tables) if len(set(map(len, tables))) == 1 else tables
