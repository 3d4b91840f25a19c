"""Converts ragged, sparse, masked and joint-action arrays to the native dense or CSR form."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import InputError
from ._masked import (
    Mask,
    fill_masked_entries,
    find_infinite_signs,
    get_masked_entries,
    has_masked_entries,
    infer_action_masks,
    require_infinities_masked,
)
from ._number_arrays import concatenate_flat, count_axes, has_unequal_shapes, to_number_array
from ._types import Numbers

_PER_ACTION_HINT = (
    '; for a list with one matrix for each action, pass axes="abst" with reward[a, b, s], or '
    'axes="ast" for an MDP'
)


@dataclass
class NormalisedArrays:
    """The arguments of `_core.build_game_from_arrays`; `sparse` is the CSR offsets and columns."""

    axes: str
    arrays: dict[str, NDArray[Any]]
    sparse: tuple[NDArray[np.int64], NDArray[np.int64]] | None = None
    #: Whether the masks were derived from ragged lists, in which case results have no padding.
    is_ragged: bool = False

    def get_masks(self) -> dict[str, Mask]:
        """Return the masks whose columns are the user's action indices, by player."""
        players = () if self.is_ragged else ("max", "min")
        return {p: self.arrays[f"{p}_mask"] != 0 for p in players if f"{p}_mask" in self.arrays}

    def restrict_actions(self, mask_name: str, mask: NDArray[Any]) -> None:
        """Store `mask` as `mask_name`; raise InputError if it allows an action that is absent."""
        existing_mask = self.arrays.get(mask_name)
        is_comparable = existing_mask is not None and existing_mask.shape == mask.shape
        if is_comparable and (is_conflict := (mask != 0) & (existing_mask == 0)).any():
            state, action = np.argwhere(is_conflict)[0]
            raise InputError(
                f"{mask_name}[{state}][{action}] is true, but state {state} does not have action "
                f"{action} in reward and transition; expected a false entry"
            )
        self.arrays[mask_name] = mask
        self.is_ragged = False


@dataclass(frozen=True)
class _AxisOrder:
    """The user's axis letters, and their mapping to the standard axes s, a, b and t."""

    user_letters: str
    actions: tuple[int, int] | None
    #: Whether the row player is the one who minimises.
    swaps_players: bool

    def __post_init__(self) -> None:
        if ("j" in self.user_letters) != (self.actions is not None):
            raise InputError(
                "actions=(rows, columns) must be passed exactly when axes has the joint axis j; "
                f"got axes={self.user_letters!r}, actions={self.actions}"
            )

    @property
    def expanded_letters(self) -> str:
        """The letters with both action axes explicit, and with a as the max player's axis."""
        letters = self.user_letters.replace("j", "ab")
        if sorted(letters) in (sorted("sat"), sorted("sbt")):
            letters = letters.replace("a", "ab") if "a" in letters else letters.replace("b", "ab")
        return letters.translate(str.maketrans("ab", "ba")) if self.swaps_players else letters

    def split_action_axis(self, array_name: str, array: NDArray[Any]) -> NDArray[Any]:
        """Reshape a joint or single action axis of `array` into two action axes."""
        letters = self.user_letters
        if len(letters) != 3 or len(self.expanded_letters) != 4:
            return array
        if array.ndim != 3:
            letters = letters.replace("t", "")
        if array.ndim != len(letters):
            return array
        axis_index = next(i for i, letter in enumerate(letters) if letter in "abj")
        length = array.shape[axis_index]
        actions = self.actions or ((length, 1) if letters[axis_index] == "a" else (1, length))
        if length != actions[0] * actions[1]:
            raise InputError(
                f"{array_name}: the joint axis j has length {length}; "
                f"expected {actions[0] * actions[1]}, the product of actions={actions}"
            )
        return array.reshape(
            array.shape[:axis_index] + tuple(actions) + array.shape[axis_index + 1 :]
        )

    def to_standard_order(self, name: str, array: NDArray[Any]) -> NDArray[Any]:
        """Transpose an array that has both action axes to the order sab or sabt."""
        if array.ndim not in (3, 4) or sorted(self.expanded_letters) != sorted("sabt"):
            raise InputError(
                f"{name} must have the 3 axes s, a and b, or 4 with t, and axes must name each of "
                "s, a, b and t once; "
                f"got the shape {array.shape} with axes={self.user_letters!r}"
            )
        letters = (
            self.expanded_letters if array.ndim == 4 else self.expanded_letters.replace("t", "")
        )
        return array.transpose([letters.index(letter) for letter in "sabt"[: array.ndim]])


def is_sparse(matrix: object) -> bool:
    return hasattr(matrix, "tocsr")


def _is_list(table: Numbers) -> bool:
    if isinstance(table, np.ndarray):
        return bool(table.dtype == object and table.ndim == 1)
    return isinstance(table, list | tuple)


def _has_sparse_block(table: Numbers) -> bool:
    return any(map(is_sparse, table)) if _is_list(table) else is_sparse(table)


def _is_ragged(reward: Numbers, transition: Numbers) -> bool:
    try:
        return has_unequal_shapes(transition) or has_unequal_shapes(reward)
    except ValueError as error:
        raise InputError(
            f"each state's entry of reward and transition must be a rectangular array: {error}"
        ) from None


def _extract_nonzeros(
    matrix: Any, state_count: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[Any]]:
    """Return the rows, columns and values of the stored or nonzero entries, sorted by row."""
    if matrix.shape[-1] != state_count:
        raise InputError(
            f"the next-state axis of a block of the shape {matrix.shape} has length "
            f"{matrix.shape[-1]}; expected {state_count}, the number of states in reward"
        )
    if not is_sparse(matrix):
        dense = matrix.reshape(-1, state_count)
        rows, columns = np.nonzero(dense != 0)
        return rows, columns, dense[rows, columns]
    entries = matrix.tocsr(copy=True)
    entries.sum_duplicates()
    entries = entries.tocoo()
    return entries.row.astype(np.int64), entries.col.astype(np.int64), to_number_array(entries.data)


def _set_sparse_transition(
    result: NormalisedArrays, row_count: int, entries: tuple[NDArray[Any], ...]
) -> NormalisedArrays:
    """Store the (rows, columns, values) in `entries`, sorted by row, in `result` as CSR arrays."""
    rows, columns, result.arrays["transition"] = entries
    row_offsets = np.searchsorted(rows, np.arange(row_count + 1))
    result.sparse = row_offsets.astype(np.int64), np.ascontiguousarray(columns, dtype=np.int64)
    return result


def _convert_lists_by_state(reward: Numbers, transition: Numbers, axes: str) -> NormalisedArrays:
    if axes not in ("sabt", "sbat"):
        raise InputError(f'axes must be "sabt" or "sbat" for lists by state; got {axes!r}')
    rewards = [to_number_array(item) for item in reward]
    if len(transition) != len(rewards) or any(item.ndim != 2 for item in rewards):
        raise InputError(
            f'with axes="{axes}", reward must list a matrix and transition an array for each '
            f"state; got {len(rewards)} rewards with {sorted({item.ndim for item in rewards})} "
            f"axes, and {len(transition)} transitions" + _PER_ACTION_HINT
        )
    shapes = np.array([item.shape for item in rewards])
    row_mask, column_mask = (np.arange(counts.max()) < counts[:, None] for counts in shapes.T)
    entry_mask = row_mask[:, :, None] & column_mask[:, None, :]
    flat_rewards = concatenate_flat(rewards)
    padded_reward = np.zeros(entry_mask.shape, dtype=flat_rewards.dtype)
    padded_reward[entry_mask] = flat_rewards
    state_action_indices = np.arange(entry_mask.size).reshape(entry_mask.shape)
    block_entries = []
    for s, block in enumerate(transition):
        matrix = block if is_sparse(block) else to_number_array(block)
        if matrix.shape[:-1] not in (rewards[s].shape, (rewards[s].size,)):
            raise InputError(
                f"state {s}: reward has the shape {rewards[s].shape}, but transition has the shape "
                f"{matrix.shape}; expected {(*rewards[s].shape, len(rewards))}"
                + (_PER_ACTION_HINT if is_sparse(block) else "")
            )
        rows, columns, entries = _extract_nonzeros(matrix, len(rewards))
        block_entries.append((state_action_indices[s][entry_mask[s]][rows], columns, entries))
    masks = (row_mask, column_mask) if axes == "sabt" else (column_mask, row_mask)
    arrays = {
        "reward": padded_reward,
        "max_mask": to_number_array(masks[0]),
        "min_mask": to_number_array(masks[1]),
    }
    return _set_sparse_transition(
        NormalisedArrays(axes, arrays, is_ragged=True),
        entry_mask.size,
        tuple(map(concatenate_flat, zip(*block_entries, strict=True))),
    )


def _stack_entries(matrices: Numbers, state_count: int) -> tuple[NDArray[Any], ...]:
    """Return the rows, columns and values of the entries of vertically stacked `matrices`."""
    blocks = _list_blocks(matrices)
    block_offsets = np.cumsum([0, *map(_count_rows, blocks)])
    block_entries = [_extract_nonzeros(block, state_count) for block in blocks]
    rows = np.concatenate(
        [item[0] + offset for item, offset in zip(block_entries, block_offsets, strict=False)]
    )
    return rows, *(concatenate_flat([item[i] for item in block_entries]) for i in (1, 2))


def _list_blocks(matrices: Numbers) -> list[Any]:
    blocks = matrices if _is_list(matrices) else [matrices]
    return [block if is_sparse(block) else to_number_array(block) for block in blocks]


def _count_rows(block: Any) -> int:
    return int(np.prod(block.shape[:-1], dtype=int))


def _has_stacked_shape(matrix: Any, matrices: Numbers) -> bool:
    blocks = _list_blocks(matrices)
    return bool(matrix.shape == (sum(map(_count_rows, blocks)), blocks[0].shape[-1]))


def _make_zero_rewards(reward: Numbers, transition: Numbers, letters: str) -> NDArray[np.int64]:
    """Return zeros with the axes of `letters` other than t, for a `reward` that has the axis t."""
    blocks = _list_blocks(reward)
    state_count, row_count = blocks[0].shape[-1], sum(map(_count_rows, blocks))
    transition_row_count = sum(map(_count_rows, _list_blocks(transition)))
    if row_count != transition_row_count or row_count % state_count != 0:
        raise InputError(
            f"a reward with the axis t must have the shape of transition; got {row_count} "
            f"reward rows and {transition_row_count} transition rows for {state_count} states"
        )
    if len(letters) == 3:
        return np.zeros(
            (state_count, row_count // state_count)[:: 1 if letters[0] == "s" else -1], np.int64
        )
    if any(map(is_sparse, blocks)):
        raise InputError(
            'a sparse reward requires one axis of actions, as in "ast", "sat" or "sjt"; '
            f"got axes={letters!r}"
        )
    return np.zeros(np.shape(reward)[:-1], np.int64)


def _look_up_rewards(
    reward: Numbers, state_count: int, rows: NDArray[Any], columns: NDArray[Any]
) -> NDArray[Any]:
    """Return the entries of the stacked `reward` matrices at `rows` and `columns`, 0 if absent."""
    reward_rows, reward_columns, reward_values = _stack_entries(reward, state_count)
    reward_keys, query_keys = (
        reward_rows * state_count + reward_columns,
        rows * state_count + columns,
    )
    indices = np.searchsorted(reward_keys, query_keys)
    is_listed = np.append(reward_keys, -1)[indices] == query_keys
    return np.append(reward_values, np.zeros(1, reward_values.dtype))[
        np.where(is_listed, indices, -1)
    ]


def _convert_stacked_blocks(
    rewards: NDArray[Any], transition: Numbers, axes: _AxisOrder, successor_reward: Numbers = None
) -> NormalisedArrays:
    """Convert transition blocks whose vertical stack has a row for each entry of `rewards`."""
    row_count = sum(map(_count_rows, _list_blocks(transition)))
    if not axes.expanded_letters.endswith("t") or rewards.ndim != 3 or row_count != rewards.size:
        raise InputError(
            "a sparse transition must have the axis t last, and a row for each entry of "
            f"reward[{', '.join(axes.user_letters.replace('t', ''))}], in that order "
            f"({rewards.size} rows); got "
            f"axes={axes.user_letters!r}, {row_count} rows and the reward shape {rewards.shape}"
        )
    state_count = rewards.shape[axes.expanded_letters.index("s")]
    rows, columns, entries = _stack_entries(transition, state_count)
    result = NormalisedArrays(axes.expanded_letters, {"reward": rewards})
    if successor_reward is not None:
        result.arrays["entry_reward"] = _look_up_rewards(
            successor_reward, state_count, rows, columns
        )
    if not axes.expanded_letters.startswith("s"):
        # The C++ library requires the rows to be sorted by state.
        state_action_indices = np.moveaxis(
            np.arange(rewards.size).reshape(rewards.shape), axes.expanded_letters.index("s"), 0
        )
        rows = np.argsort(state_action_indices.ravel())[rows]
        order = np.argsort(rows, kind="stable")
        rows, columns, entries = rows[order], columns[order], entries[order]
        if successor_reward is not None:
            result.arrays["entry_reward"] = result.arrays["entry_reward"][order]
    return _set_sparse_transition(result, rewards.size, (rows, columns, entries))


def normalise_arrays(
    reward: Numbers,
    transition: Numbers,
    ending: Numbers,
    letters: str,
    actions: tuple[int, int] | None,
    swaps_players: bool,
) -> NormalisedArrays:
    """Convert one step's arrays, whose axis order is `letters`, to the native dense or CSR form."""
    axes = _AxisOrder(letters, actions, swaps_players)
    is_list = _is_list(transition)
    has_sparse = _has_sparse_block(transition)
    masked_entries: dict[str, Mask] = {}
    reward_signs: list[NDArray[Any]] = []

    def read_dense_array(array_name: str, numbers: Numbers) -> NDArray[Any]:
        if array_name == "reward" and (signs := find_infinite_signs(numbers)) is not None:
            reward_signs.append(
                axes.to_standard_order(
                    "an infinite reward", axes.split_action_axis("reward", signs)
                )
            )
            numbers = np.ma.masked_where(signs != 0, to_number_array(numbers))
        if has_masked_entries(numbers):
            masked_entries[array_name] = axes.to_standard_order(
                f"a masked {array_name}",
                axes.split_action_axis(array_name, get_masked_entries(numbers)),
            )
            numbers = fill_masked_entries(numbers)
        return axes.split_action_axis(array_name, to_number_array(numbers))

    if is_sparse(reward) and not _has_stacked_shape(reward, transition):
        reward = reward.toarray()
    has_sparse_reward = _has_sparse_block(reward)
    is_by_state = not has_sparse or letters in ("sabt", "sbat")
    if (
        is_list
        and letters in ("sat", "sbt")
        and _is_list(reward)
        and _is_ragged(reward, transition)
    ):
        shape = (-1, 1) if letters == "sat" else (1, -1)
        if all(count_axes(row) == 1 for row in reward):
            reward, is_by_state = [to_number_array(row).reshape(shape) for row in reward], True
    if has_sparse_reward or (has_sparse and count_axes(reward) == len(letters)):
        zeros = axes.split_action_axis("reward", _make_zero_rewards(reward, transition, letters))
        result = _convert_stacked_blocks(zeros, transition, axes, reward)
    elif is_list and is_by_state and (has_sparse or _is_ragged(reward, transition)):
        result = _convert_lists_by_state(reward, transition, axes.expanded_letters)
    elif has_sparse:
        result = _convert_stacked_blocks(read_dense_array("reward", reward), transition, axes)
    else:
        arrays = {
            "reward": read_dense_array("reward", reward),
            "transition": read_dense_array("transition", transition),
        }
        result = NormalisedArrays(axes.expanded_letters, arrays)
    if ending is not None:
        result.arrays["ending"] = read_dense_array("ending", ending)
    if masked_entries:
        shapes = {name: mask.shape[:3] for name, mask in masked_entries.items()}
        if len(set(shapes.values())) > 1:
            raise InputError(
                f"the masked arrays must have equal shapes in (s, a, b); got {shapes}. "
                "Check the order of the axes"
            )
        probabilities = (
            None
            if result.sparse
            else axes.to_standard_order("transition", result.arrays["transition"])
        )
        masks = infer_action_masks(masked_entries, probabilities)
        for signs in reward_signs:
            require_infinities_masked(signs, masks)
        for name, mask in masks.items():
            result.arrays[name] = to_number_array(mask) & result.arrays.get(name, 1)
    return result
