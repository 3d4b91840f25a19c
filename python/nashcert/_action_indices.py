"""Reads a deterministic policy, which gives each state one action by index or by label."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._layout import Layout
from ._types import Numbers


def is_action(entry: Any) -> bool:
    """Return True if a policy's `entry` is one action (an index, label or object), not a row."""
    return isinstance(entry, str) or not np.iterable(entry)


def _is_index(entry: Any) -> bool:
    """Return True if `entry` is an integer or an integral float, in the range of int64."""
    is_integer = isinstance(entry, Integral) or (
        isinstance(entry, float | np.floating) and float(entry).is_integer()
    )
    return is_integer and abs(int(entry)) < 2**63


def is_index_table(layout: Layout, table: Numbers) -> bool:
    """Return True if each row of `table` has one integer for each state."""
    try:
        array = np.asarray(table)
    except ValueError:
        return False
    return (
        array.shape[1:] == (layout.game.state_count,)
        and array.dtype.kind in "iuf"
        and bool((array % 1 == 0).all())
    )


def is_pure_policy(layout: Layout, player: str, table: Numbers) -> bool:
    """Return True if the integer `table` is also a policy whose rows of probabilities sum to 1."""
    array = np.asarray(table)
    return array.shape == layout.get_mask(player).shape and bool((array.sum(axis=1) == 1).all())


def flatten_actions(layout: Layout, player: str, actions: Numbers) -> NDArray[np.int64]:
    """Return the flat probabilities of the policy that takes `actions[s]` at each state s."""
    probabilities = np.zeros(layout.action_counts[player].sum(), dtype=np.int64)
    action_indices = _resolve_action_indices(layout, player, list(actions))
    probabilities[layout.action_offsets[player][:-1].astype(np.int64) + action_indices] = 1
    return probabilities


def _resolve_action_indices(layout: Layout, player: str, entries: list[Any]) -> list[int]:
    """Return each entry's index among its state's actions, or 0 for a row of probabilities."""
    if len(entries) != layout.game.state_count:
        raise _core.InputError(
            f"{player}_policy has {len(entries)} entries for {layout.game.state_count} states; "
            "expected one entry for each state"
        )
    action_indices = [0] * len(entries)
    if layout.get_mask(player).shape[1] == 1 and all(_is_index(x) and x == 1 for x in entries):
        return action_indices  # Each entry 1 is the probability of the state's only action.
    if player not in layout.masks:
        indices = [int(entry) if _is_index(entry) else None for entry in entries]
        action_indices = layout.game.resolve_action_indices(player == "max", indices)
    for s, entry in enumerate(entries):
        if is_action(entry) and (player in layout.masks or not _is_index(entry)):
            action_indices[s] = find_action_index(layout, player, s, entry)
    return action_indices


def find_action_index(layout: Layout, player: str, s: int, action: Any) -> int:
    actions = layout.get_actions(player, s)
    if action in actions:
        return actions.index(action)
    if str(action) in (labels := list(map(str, actions))):
        return labels.index(str(action))
    raise _core.InputError(
        f"{player}_policy at state {layout.names[s]!r}: the {player} player has no action "
        f"{action!r}; expected one of {actions}, or a row of probabilities"
    )


def replace_actions_by_rows(layout: Layout, player: str, entries: list[Any]) -> list[Any]:
    action_indices = _resolve_action_indices(layout, player, entries)
    return [
        {layout.get_actions(player, s)[action_indices[s]]: 1} if is_action(entry) else entry
        for s, entry in enumerate(entries)
    ]
