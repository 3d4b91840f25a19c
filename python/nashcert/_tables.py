"""Converts a user's tables by state to the flat arrays that the C++ library takes."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._action_indices import (
    find_action_index,
    flatten_actions,
    is_action,
    is_index_table,
    is_pure_policy,
    replace_actions_by_rows,
)
from ._arguments import ArgumentError
from ._layout import Layout
from ._masked import fill_masked_entries, get_masked_entries, has_masked_entries
from ._number_arrays import concatenate_flat, count_axes, has_unequal_shapes, to_number_array
from ._summary import format_summary
from ._types import ByState, Numbers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: The quantities that are one number for the whole game.
_SCALAR_QUANTITIES = ("gap", "duality_gap", "surrogate", "kl")
_PER_STEP_QUANTITIES = (
    "value",
    "critic",
    "q",
    "max_policy",
    "min_policy",
    "max_logits",
    "min_logits",
    "gradient",
    "natural_gradient",
    "max_gradient",
    "max_natural_gradient",
    "max_gae",
    "min_gae",
)
#: The order of a list by state: that of game.names, or that of the names sorted as integers.
ListOrder: TypeAlias = Literal["names", "numbers"]


class Arrays(NamedTuple):
    """The float64 arrays of a game, in the order of the arguments of ``Game.from_arrays``."""

    #: The rewards, as one array, or as a list by state if the action counts differ.
    reward: ByState
    #: The transition probabilities, as one array, a list by state, or a SciPy sparse matrix.
    transition: ByState | csr_array
    #: The discount factor gamma.
    discount: float

    def __repr__(self) -> str:
        fields = {
            f"{name}.shape" if hasattr(table, "shape") else f"len({name})": getattr(
                table, "shape", None
            )
            or len(table)
            for name, table in (("reward", self.reward), ("transition", self.transition))
        }
        return format_summary("Arrays", fields | {"discount": self.discount, "reward": self.reward})


def _has_probability_mass(padding: NDArray[Any]) -> bool:
    """Return True if `padding` has a finite entry above 1e-5.

    Smaller entries are left to the check of the row sum.
    """
    if padding.dtype.kind == "O":
        return any(map(_exceeds_padding_threshold, padding))
    return bool(((padding > 1e-5) & np.isfinite(padding)).any())


def _exceeds_padding_threshold(padding_entry: Any) -> bool:
    try:
        return float(Fraction(str(padding_entry))) > 1e-5
    except ValueError:
        return False


class TableReader:
    """Flattens tables that are indexed by the states and actions of one game."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    @cached_property
    def _unpadded_shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each policy whose table needs no padding, by quantity name."""
        masks = {player: self._layout.get_mask(player) for player in ("max", "min")}
        return {f"{player}_policy": mask.shape for player, mask in masks.items() if mask.all()}

    def flatten(
        self, quantity: str, table: Numbers, order: ListOrder | None = None
    ) -> NDArray[Any]:
        """Flatten a table, a table for each step, or a solution's policy, to the native order.

        If `order` is None, a list whose meaning depends on the ListOrder raises InputError.
        """
        if quantity.endswith("policy") and hasattr(table, "_get_exact_policy"):
            return np.array(table._get_exact_policy(self._layout.game, quantity[:3]), dtype=object)
        if hasattr(table, "iloc"):
            table = self._read_labelled_rows(quantity, table)
        if order is None and self._layout.has_permuted_numbers:
            return self._flatten_in_both_orders(quantity, table)
        unpadded_shape = self._unpadded_shapes.get(quantity)
        is_unpadded = type(table) is np.ndarray and table.shape == unpadded_shape
        horizon = self._layout.game.horizon
        if is_unpadded and order != "numbers" and len(table) != horizon:
            return to_number_array(table).ravel()
        if not self._has_step_axis(quantity, table):
            flat_array = self._flatten_step(quantity, table, order)
        elif len(table) == horizon or (quantity == "value" and len(table) - 1 == horizon):
            flat_array = concatenate_flat(
                [self._flatten_step(quantity, step, order) for step in table]
            )
        else:
            raise _core.InputError(
                f"{quantity} has {len(table)} steps, and the horizon is {horizon}; "
                "expected one table for each step"
                + (", optionally followed by the terminal values" if quantity == "value" else "")
            )
        if flat_array.dtype.kind == "f" and "logits" not in quantity and np.isinf(flat_array).any():
            return np.fromiter(flat_array, dtype=object, count=flat_array.size)
        return flat_array

    def _read_labelled_rows(self, quantity: str, table: Any) -> Numbers:
        """Convert a pandas table, using its index and columns if they name states and actions."""
        layout = self._layout
        rows = list(table.to_numpy())
        players = layout.get_players(quantity)
        player = layout.mdp_player if len(players) == 2 else next(iter(players), None)
        if table.ndim == 2 and player and type(table.columns).__name__ != "RangeIndex":
            actions = {
                str(a)
                for s in range(layout.game.state_count)
                for a in layout.get_actions(player, s)
            }
            if actions <= set(map(str, table.columns)):
                rows = [
                    {a: x for a, x in zip(table.columns, row, strict=True) if str(x) != "nan"}
                    for row in rows
                ]
        labels = list(table.index)
        has_default_index = type(table.index).__name__ == "RangeIndex" and table.index.step == 1
        has_state_name = not set(layout.names).isdisjoint(labels)
        if has_state_name or (
            not has_default_index
            and sorted(map(layout.keys.get_name, labels)) == sorted(layout.names)
        ):
            return dict(zip(labels, rows, strict=True))
        if set(labels) == set(range(len(rows))):
            return [rows[i] for i in np.argsort(labels)]
        return rows

    def _flatten_in_both_orders(self, quantity: str, table: Numbers) -> NDArray[Any]:
        """Flatten `table` in the order of game.names.

        Raise InputError if the numeric order of the names is valid too and gives another result.
        """
        in_name_order = self.flatten(quantity, table, "names")
        try:
            in_numeric_order = self.flatten(quantity, table, "numbers")
        except _core.InputError:
            return in_name_order
        if np.array_equal(in_name_order, in_numeric_order):
            return in_name_order
        raise _core.InputError(
            f"the state order of {quantity} is ambiguous, since game.names holds integers that are "
            f"not sorted (starting {self._layout.names[:5]}); pass a dictionary by state, such as "
            "dict(zip(game.names, rows)) or dict(enumerate(rows))"
        )

    def _has_step_axis(self, quantity: str, table: Numbers) -> bool:
        horizon = self._layout.game.horizon
        if not horizon or quantity not in _PER_STEP_QUANTITIES or isinstance(table, Mapping):
            return False
        players = self._layout.get_players(quantity)
        axis_count = count_axes(table)
        if axis_count != 1 + len(players):
            return axis_count == 2 + len(players)
        if quantity == "q" and self._layout.mdp_player:  # The axes are [h, s, a] or [s, a, b].
            singleton_axis = 1 if self._layout.mdp_player == "max" else 0
            if isinstance(table[0], Mapping):
                return True
            return bool(np.shape(table[0][0] if singleton_axis else table[0])[0] != 1)
        has_step_count = quantity.endswith("policy") and len(table) == horizon
        if not has_step_count or not is_index_table(self._layout, table):
            return False
        if not is_pure_policy(self._layout, players[0], table):
            return True
        if np.asarray(table).dtype.kind != "f" and self._layout.action_counts[players[0]].max() > 1:
            raise _core.InputError(
                f"{quantity} is an integer table of the shape {np.shape(table)}, which may hold "
                "probabilities by state or action indices by step; pass probabilities as floats"
            )
        return False

    def _flatten_step(self, quantity: str, table: Numbers, order: ListOrder | None) -> NDArray[Any]:
        """Flatten the table of one step, which may be padded, ragged, or keyed by state."""
        players = self._layout.get_players(quantity)
        if not (np.iterable(table) or hasattr(table, "__float__") or hasattr(table, "__array__")):
            raise ArgumentError(f"{quantity} must hold numbers, not {type(table).__name__}")
        if quantity in _SCALAR_QUANTITIES:
            if np.size(table) != 1:
                raise _core.InputError(
                    f"{quantity} must be one number; got {np.size(table)} numbers"
                )
            return to_number_array(table).ravel()
        if isinstance(table, Mapping):
            table = self._order_by_state(quantity, table)
        elif (
            order == "numbers"
            and count_axes(table) > 0
            and len(table) == self._layout.game.state_count
        ):
            entries_by_name = dict(zip(sorted(self._layout.names, key=int), table, strict=True))
            table = [entries_by_name[name] for name in self._layout.names]
        is_single_row = (
            self._layout.game.state_count == 1 and count_axes(table) > 0 and len(table) > 1
        )
        if (
            len(players) == 2
            and self._layout.mdp_player
            and count_axes(table) == 2
            and not is_single_row
        ):
            players = (self._layout.mdp_player,)
        if quantity.endswith("policy") and not is_single_row:
            if count_axes(table) == 1 and not isinstance(table, list | tuple):
                table = np.asanyarray(table).tolist()
            if isinstance(table, list | tuple) and all(map(is_action, table)):
                return flatten_actions(self._layout, players[0], table)
            if isinstance(table, list | tuple) and any(map(is_action, table)):
                table = replace_actions_by_rows(self._layout, players[0], list(table))
        is_list_of_rows = len(players) == 1 and isinstance(table, list | tuple)
        if is_list_of_rows and any(isinstance(row, Mapping) for row in table):
            rows = [
                self._order_by_action(quantity, players[0], s, row) for s, row in enumerate(table)
            ]
            return self._flatten_ragged(quantity, players, rows)
        if players and isinstance(table, list | tuple) and has_unequal_shapes(table):
            return self._flatten_ragged(quantity, players, table)
        return self._flatten_padded(quantity, players, table)

    def _flatten_padded(
        self, quantity: str, players: tuple[str, ...], table: Numbers
    ) -> NDArray[Any]:
        masked_entries = get_masked_entries(table) if has_masked_entries(table) else None
        array = to_number_array(table if masked_entries is None else fill_masked_entries(table))
        entry_mask = self._layout.get_entry_mask(players)
        shape = entry_mask.shape
        if shape[0] == 1 and array.shape == shape[1:]:
            array = array.reshape(shape)
        if array.shape != shape:
            return self._flatten_ragged(
                quantity, players, array if masked_entries is None else table
            )
        if not players and masked_entries is None:
            return array
        for player in players:
            if (s := self._ambiguously_padded_states[player]) is not None:
                raise _core.InputError(
                    f"state {self._layout.names[s]!r}: a padded row of {quantity} may be indexed "
                    f"by position or by the labels {self._layout.get_actions(player, s)}; "
                    "pass dictionaries by action, or rows with no padding"
                )
        if (
            masked_entries is not None
            and (is_missing := masked_entries.reshape(shape) & entry_mask).any()
        ):
            index = tuple(np.argwhere(is_missing)[0].tolist())
            raise _core.InputError(
                f"state {self._layout.names[index[0]]!r}: {quantity} is masked at an entry that "
                f"exists in the game, at index {index}; expected a number"
            )
        if quantity.endswith("policy") and _has_probability_mass(array[~entry_mask]):
            s = next(s for s in range(shape[0]) if _has_probability_mass(array[s][~entry_mask[s]]))
            raise _core.InputError(
                f"state {self._layout.names[s]!r}: {quantity} has the probabilities "
                f"{array[s][~entry_mask[s]].tolist()} for actions that the state does not have; "
                "expected 0, NaN or a mask as padding"
            )
        return np.ascontiguousarray(array[entry_mask])

    @cached_property
    def _ambiguously_padded_states(self) -> dict[str, int | None]:
        """For each player, the first state whose padded row is ambiguous, or None.

        A row is ambiguous if its action labels are column indices that differ from their positions.
        """

        def find_ambiguous_state(player: str) -> int | None:
            mask = self._layout.get_mask(player)
            columns = [str(column) for column in range(mask.shape[1])]
            for s in () if player in self._layout.masks else np.flatnonzero(~mask[:, -1]).tolist():
                labels = self._layout.game.get_action_labels(player == "max", s)
                if labels != columns[: len(labels)] and set(labels) <= set(columns):
                    return int(s)
            return None

        return {player: find_ambiguous_state(player) for player in ("max", "min")}

    def _order_by_action(self, quantity: str, player: str, s: int, row: Any) -> Any:
        if not isinstance(row, Mapping) or s >= self._layout.game.state_count:
            return row
        actions = self._layout.get_actions(player, s)
        labels = set(map(str, actions))
        entries_by_index = {
            find_action_index(self._layout, player, s, action): entry
            for action, entry in row.items()
            if entry != 0 or action in actions or str(action) in labels
        }
        if quantity in ("q", "advantage") and len(entries_by_index) < len(actions):
            raise _core.InputError(
                f"state {self._layout.names[s]!r}: {quantity} lacks an action; got "
                f"{len(entries_by_index)} entries, expected one for each of {actions}"
            )
        default_entry = -np.inf if "logits" in quantity else 0
        return [entries_by_index.get(i, default_entry) for i in range(len(actions))]

    def _order_by_state(self, quantity: str, table: Mapping[Any, Any]) -> list[Any]:
        names = self._layout.game.names
        state_names = set(names)
        entries_by_name = {
            state if state in state_names else self._layout.keys.get_name(state): entry
            for state, entry in table.items()
        }
        if len(entries_by_name) < len(table):
            raise _core.InputError(
                f"{quantity} has two entries for one state: its {len(table)} keys name only "
                f"{len(entries_by_name)} states; expected one key for each state"
            )
        if quantity.endswith("policy"):
            player = quantity[:3]
            entries_by_name = {
                names[s]: {self._layout.get_actions(player, s)[0]: 1}
                for s in np.flatnonzero(self._layout.action_counts[player] == 1).tolist()
                if names[s] not in entries_by_name
            } | entries_by_name
        if mismatched_names := entries_by_name.keys() ^ state_names:
            name = min(mismatched_names)
            raise _core.InputError(
                f"{quantity} has {'no key for the' if name in state_names else 'the unknown'} "
                f"state {name!r}; expected exactly one key for each of game.names"
            )
        return [entries_by_name[name] for name in names]

    def _flatten_ragged(
        self, quantity: str, players: tuple[str, ...], rows: Numbers
    ) -> NDArray[Any]:
        if len(rows) != self._layout.game.state_count:
            raise _core.InputError(
                f"{quantity} has {len(rows)} entries for {self._layout.game.state_count} states; "
                "expected one entry for each state"
            )
        for s, row in enumerate(rows):
            shape = tuple(int(self._layout.action_counts[player][s]) for player in players)
            if np.shape(row) != shape:
                raise _core.InputError(
                    f"{quantity}: state {self._layout.game.names[s]!r}: "
                    f"the shape is {np.shape(row)}; expected {shape}"
                )
        return concatenate_flat([to_number_array(row) for row in rows])

    def flatten_tables(
        self, order: ListOrder | None = None, /, **tables: Numbers
    ) -> dict[str, NDArray[Any]]:
        """Flatten each of `tables` that is not None, by quantity name."""
        return {
            name: self.flatten(name, table, order)
            for name, table in tables.items()
            if table is not None
        }
