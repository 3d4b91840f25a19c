"""Handles NumPy masked arrays, whose masked entries denote actions that a state does not have."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import InputError, Real
from ._types import Numbers

Mask = NDArray[np.bool_]


def has_masked_entries(numbers: Numbers) -> bool:
    if isinstance(numbers, list | tuple):
        is_nested = len(numbers) > 0 and isinstance(numbers[0], Iterable)
        return is_nested and any(map(has_masked_entries, numbers))
    return hasattr(numbers, "filled") and bool(np.ma.is_masked(numbers))


def fill_masked_entries(numbers: Numbers) -> Numbers:
    """Replace each masked entry of `numbers` by zero."""
    if isinstance(numbers, list | tuple):
        return [fill_masked_entries(item) for item in numbers]
    return numbers.filled(0) if np.ma.isMaskedArray(numbers) else numbers


def get_masked_entries(numbers: Numbers) -> Mask:
    if isinstance(numbers, list | tuple):
        return np.array([get_masked_entries(item) for item in numbers])
    return np.ma.getmaskarray(numbers)


def find_infinite_signs(reward: Numbers) -> NDArray[np.int64] | None:
    """Return -1 at each -inf of `reward`, 1 at each inf and 0 elsewhere.

    Return None if no entry is infinite, or if `reward` is ragged or has masked entries.
    """
    try:
        array = np.asarray(reward)
    except ValueError:
        return None
    if has_masked_entries(reward) or array.dtype.kind not in "fO":
        return None
    if array.dtype.kind == "O":  # A Real cannot be compared with inf.
        array = np.frompyfunc(lambda x: 0 if isinstance(x, Real) else x, 1, 1)(array)
    signs = (array == np.inf).astype(np.int64) - (array == -np.inf)
    return signs if signs.any() else None


def require_infinities_masked(signs: NDArray[Any], masks: Mapping[str, Mask]) -> None:
    """Raise InputError unless each -inf is at a masked max action, and inf at a masked min one."""
    signs = signs.reshape(*signs.shape[:3], -1)
    is_invalid = (signs > 0) & masks["min_mask"][:, None, :, None]
    is_invalid |= (signs < 0) & masks["max_mask"][:, :, None, None]
    if is_invalid.any():
        index = tuple(np.argwhere(is_invalid)[0].tolist())
        raise InputError(
            f"reward is infinite ({'inf' if signs[index] > 0 else '-inf'}) at (s, a, b) = "
            f"{index[:3]}; expected a finite number, or an infinite row or column: -inf forbids a "
            "whole action of the max player, and inf forbids a whole action of the min player"
        )


def infer_action_masks(
    masked_entries: Mapping[str, Mask], transition: NDArray[Any] | None
) -> dict[str, Mask]:
    """Infer both players' action masks from the masked entries of arrays with axes sab or sabt.

    A masked probability in a row that has unmasked entries counts as zero.
    """
    is_masked = np.logical_or.reduce(
        [
            entries.all(axis=3) if entries.ndim == 4 else entries
            for entries in masked_entries.values()
        ]
    )
    if "reward" in masked_entries and masked_entries["reward"].ndim == 4:
        is_reachable = True if transition is None else transition != 0
        if (is_missing := masked_entries["reward"] & is_reachable & ~is_masked[..., None]).any():
            index = tuple(np.argwhere(is_missing)[0].tolist())
            raise InputError(
                f"reward is masked at (s, a, b, t) = {index}; expected a reward for each "
                "transition whose probability may be positive"
            )
    masks = {"max_mask": ~is_masked.all(axis=2), "min_mask": ~is_masked.all(axis=1)}
    is_isolated = is_masked & masks["max_mask"][:, :, None] & masks["min_mask"][:, None, :]
    if is_isolated.any():
        index = tuple(np.argwhere(is_isolated)[0].tolist())
        raise InputError(
            f"the entry (s, a, b) = {index} is masked, but neither of its actions is masked "
            "entirely; expected a mask that covers whole rows or columns"
        )
    return masks
