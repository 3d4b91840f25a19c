"""Converts arrays with a step axis, and QuantEcon's and pymdptoolbox's MDPs, to standard form."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ._core import InputError
from ._from_arrays import is_sparse
from ._number_arrays import count_axes
from ._types import Numbers


def _has_sparse_matrix(matrices: Numbers) -> bool:
    if is_sparse(matrices):
        return True
    dtype = getattr(matrices, "dtype", None)
    is_list = isinstance(matrices, list | tuple) or dtype == np.dtype(object)
    return is_list and count_axes(matrices) > 2 and _has_sparse_matrix(matrices[0])


def split_by_step(
    reward: Numbers, transition: Numbers, ending: Numbers, axes: str, reward_axes: str | None
) -> tuple[str, list[tuple[Numbers, ...]]]:
    """Return `axes` without h, and each step's arrays. An array without h applies to all steps."""
    if "h" not in axes:
        return axes, [(reward, transition, ending)]
    if "h" in axes[1:] or "h" in (reward_axes or "")[1:]:
        raise InputError(
            f"the axis h must come first; got axes={axes!r}, reward_axes={reward_axes!r}"
        )

    def has_step_axis(table: Numbers) -> bool:
        return count_axes(table) >= len(axes) - 1 or (count_axes(table), len(axes)) == (2, 5)

    arrays = {"reward": reward, "transition": transition, "ending": ending}
    is_per_step = {
        "reward": "h" in reward_axes if reward_axes else has_step_axis(reward),
        "transition": count_axes(transition) == len(axes)
        or (_has_sparse_matrix(transition) and not is_sparse(transition)),
        "ending": has_step_axis(ending),
    }
    step_counts = {name: len(array) for name, array in arrays.items() if is_per_step[name]}
    if len(set(step_counts.values())) != 1 or 0 in step_counts.values():
        step_counts_text = ", ".join(f"{name} has {count}" for name, count in step_counts.items())
        raise InputError(
            "the axis h must have the same positive length in each array, but "
            + (step_counts_text or "none of reward, transition and ending has that axis")
        )

    return axes[1:], [
        tuple(array[h] if is_per_step[name] else array for name, array in arrays.items())
        for h in range(max(step_counts.values()))
    ]


@contextmanager
def add_step_to_errors(step: int | None) -> Iterator[None]:
    """Prefix any InputError with the step index, unless `step` is None."""
    try:
        yield
    except InputError as error:
        if step is None:
            raise
        raise type(error)(f"step {step}: {error}") from None


def _convert_state_action_pairs(
    reward: Numbers, transition: Numbers, pairs: Any
) -> tuple[Numbers, Numbers]:
    """Convert QuantEcon's state-action-pair form to a masked reward and a sparse transition."""
    from scipy.sparse import coo_array  # noqa: PLC0415 (SciPy is optional.)

    states, actions = map(np.asarray, pairs)
    if not all(indices.dtype.kind in "iu" and indices.size > 0 for indices in (states, actions)):
        raise InputError(
            "pairs must be two non-empty arrays of integers, the states and the actions; got "
            f"{states.size} of dtype {states.dtype} and {actions.size} of dtype {actions.dtype}"
        )
    states, actions = states.astype(np.int64), actions.astype(np.int64)
    entries = coo_array(transition)
    if not states.shape == actions.shape == np.shape(reward) == entries.shape[:1]:
        raise InputError(
            "pairs, reward and transition must have one entry or row for each pair; got the shapes "
            f"{states.shape}, {actions.shape}, {np.shape(reward)} and {entries.shape}"
        )
    shape = entries.shape[1], int(actions.max()) + 1
    if min(states.min(), actions.min()) < 0 or states.max() >= shape[0]:
        raise InputError(
            f"pairs is out of range: got states from {states.min()} to {states.max()} and "
            f"actions from {actions.min()}; expected states in [0, {shape[0]}) and actions >= 0"
        )
    rows = states * shape[1] + actions
    unique_rows, occurrence_counts = np.unique(rows, return_counts=True)
    if len(unique_rows) < len(rows):
        duplicate = divmod(int(unique_rows[occurrence_counts.argmax()]), shape[1])
        raise InputError(
            f"pairs contains (state, action) = {duplicate} twice; expected unique pairs"
        )
    padded_reward: Any = np.ma.masked_where(
        np.ones(shape, bool), np.zeros(shape, np.asarray(reward).dtype)
    )
    padded_reward[states, actions] = reward
    padded_reward[padded_reward == -np.inf] = np.ma.masked
    coordinates = rows[entries.row], entries.col
    return padded_reward, coo_array(
        (entries.data, coordinates), shape=(padded_reward.size, shape[0])
    )


def _transpose_reward(reward: Numbers, reward_axes: str, axes: str) -> Numbers:
    target_axes = [letter for letter in axes if letter in reward_axes]
    if sorted(reward_axes) != sorted(target_axes) or len(reward_axes) != count_axes(reward):
        raise InputError(
            f"reward_axes must name each of the {count_axes(reward)} axes of reward once, "
            f"from {axes!r}; got {reward_axes!r}"
        )
    if len(reward_axes) > 1 and set(axes) - set(reward_axes) - {"t"}:
        raise InputError(
            "reward_axes must be the state axis alone, or include every action axis of "
            f"{axes!r}; got {reward_axes!r}"
        )
    return np.transpose(
        np.asanyarray(reward), [reward_axes.index(letter) for letter in target_axes]
    )


def normalise_mdp_arrays(
    reward: Numbers, transition: Numbers, axes: str, reward_axes: str | None, pairs: Any
) -> tuple[Numbers, Numbers]:
    """Return the reward and the transition, with the reward's axes in the order of `axes`."""
    if pairs is not None:
        if axes != "sat" or reward_axes:
            raise InputError(
                'pairs requires axes="sat" and reward_axes=None; '
                f"got axes={axes!r}, reward_axes={reward_axes!r}"
            )
        return _convert_state_action_pairs(reward, transition, pairs)
    if reward_axes:
        reward = _transpose_reward(reward, reward_axes.removeprefix("h"), axes)
    if axes != "ast" or is_sparse(transition) or count_axes(transition) != 3:
        return reward, transition
    action_count, state_count = len(transition), np.shape(transition[0])[-1]
    if count_axes(reward) == 1 and len(reward) == state_count:
        return np.broadcast_to(reward, (action_count, state_count)), transition
    if reward_axes or count_axes(reward) != 2 or np.shape(reward) != (state_count, action_count):
        return reward, transition
    reward_by_state = np.asanyarray(reward.toarray() if is_sparse(reward) else reward)
    if state_count == action_count and not np.array_equal(reward_by_state, reward_by_state.T):
        raise InputError(
            f"reward has the shape {reward_by_state.shape}, so its axis order is ambiguous; "
            'pass reward_axes="sa", as in pymdptoolbox, or reward_axes="as"'
        )
    return reward_by_state.T, transition
