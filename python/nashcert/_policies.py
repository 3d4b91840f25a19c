"""Reads policies, which may be logits, tensors of a neural network, or batches of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._action_indices import is_index_table, is_pure_policy
from ._float_guard import format_shortest
from ._game import Game
from ._number_arrays import count_axes, to_number_array
from ._solution import Step
from ._types import Floats, Numbers

_T = TypeVar("_T")


@cache
def _get_float16_decimal_table() -> Floats:
    """Return a table from float16 bit patterns to the float64 with the same shortest decimal."""
    float16_values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    return np.array([float(format_shortest(number)) for number in float16_values])


def convert_tensor(tensor: Numbers) -> tuple[Numbers, float]:
    """Return a tensor as a NumPy array, with the row-sum tolerance for a 16-bit dtype, or else 0.

    A pandas table, a list, a dictionary or a solution is returned unchanged.
    """
    if hasattr(tensor, "iloc"):  # A pandas table keeps its labels, which name states and actions.
        return tensor, 0
    dtype = getattr(tensor, "dtype", None)
    is_bfloat16 = getattr(dtype, "kind", None) != "f" and "bfloat16" in str(dtype)
    if hasattr(tensor, "detach"):
        tensor = tensor.detach().cpu()
        tensor = tensor.float() if is_bfloat16 else tensor
    if hasattr(tensor, "__array__") and not isinstance(tensor, np.ndarray):
        tensor = np.asarray(tensor)
    if is_bfloat16:
        return tensor.astype(np.float32), 1 / 32
    if isinstance(tensor, np.ndarray) and tensor.dtype == np.float16:
        decimals = _get_float16_decimal_table()[np.ma.getdata(tensor).view(np.uint16)]
        return np.ma.masked_where(np.ma.getmaskarray(tensor), decimals), 1 / 256
    return tensor, 0


def read_policy(game: Game, player: str, policy: Numbers, are_logits: bool) -> _core.Policy | None:
    """Convert one policy of `player`, or return None if `policy` is None."""
    if policy is None:
        return None
    policy, sum_tolerance = convert_tensor(policy)
    parameter_name = f"{player}_policy"
    if are_logits and isinstance(policy, Step):
        raise _core.InputError(
            f"logits=True requires an array of logits, but {parameter_name} is a Solution, which "
            "holds probabilities; omit logits=True"
        )
    flat_policy: NDArray[Any] = game._table_reader.flatten(
        f"{player}_logits" if are_logits else parameter_name, policy
    )
    if are_logits and flat_policy.dtype.kind == "i":
        flat_policy = to_number_array(flat_policy.astype(np.float64))
    return _core.Policy.from_array(
        game._core, player == "max", flat_policy, are_logits, sum_tolerance
    )


def default_to_uniform(game: Game, player: str, policy: _core.Policy | None) -> _core.Policy:
    return policy or _core.Policy.from_array(game._core, player == "max", None, False, 0)


def is_max_player(player: str) -> bool:
    """Return True for "max" and False for "min"; raise InputError for anything else."""
    if player not in ("max", "min"):
        raise _core.InputError(f'player is {player!r}; expected "max" or "min"')
    return player == "max"


def expand_solution_argument(max_policy: Numbers, min_policy: Numbers) -> tuple[Numbers, Numbers]:
    """Return both policies. A solution that is passed without `min_policy` supplies both."""
    is_solution_only = isinstance(max_policy, Step) and min_policy is None
    return max_policy, max_policy if is_solution_only else min_policy


def _get_batch_size(
    game: Game, player: str, policy: Numbers, is_batch_requested: bool, are_logits: bool
) -> int | None:
    """Return the length of the batch axis of `policy`, or None if it has no batch axis."""
    if policy is None or isinstance(policy, Mapping):
        return None
    if count_axes(policy) < 3:
        may_hold_indices = (
            is_batch_requested and not are_logits and is_index_table(game._layout, policy)
        )
        is_batch = may_hold_indices and not is_pure_policy(game._layout, player, policy)
        return len(policy) if is_batch else None
    has_step_axis = (
        count_axes(policy) == 3 and len(policy) == game.horizon and not is_batch_requested
    )
    return None if has_step_axis else len(policy)


def map_policy_batch(
    game: Game,
    max_policy: Numbers,
    min_policy: Numbers,
    are_logits: bool,
    is_batch: bool,
    function: Callable[[_core.Policy | None, _core.Policy | None], _T],
) -> _T | list[_T]:
    """Return function(x, f), or a list of such results if either policy has a batch axis."""
    policies = dict(
        zip(("max", "min"), expand_solution_argument(max_policy, min_policy), strict=True)
    )
    size_by_player = {
        player: _get_batch_size(game, player, policy, is_batch, are_logits)
        for player, policy in policies.items()
    }
    batch_sizes = {size for size in size_by_player.values() if size is not None}
    if is_batch and not batch_sizes:
        raise _core.InputError(
            "batch=True requires a leading batch axis in max_policy or min_policy; got "
            f"{count_axes(max_policy)} and {count_axes(min_policy)} axes, with no batch axis"
        )
    if len(batch_sizes) > 1 or 0 in batch_sizes:
        raise _core.InputError(
            "the batch axes of max_policy and min_policy must have one positive length; got "
            f"{size_by_player['max']} and {size_by_player['min']}"
        )
    unbatched_policies = {
        player: read_policy(game, player, policy, are_logits)
        for player, policy in policies.items()
        if size_by_player[player] is None
    }
    if not batch_sizes:
        return function(unbatched_policies["max"], unbatched_policies["min"])

    def process_item(batch_index: int) -> _T:
        try:
            x, f = (
                unbatched_policies[player]
                if player in unbatched_policies
                else read_policy(game, player, policy[batch_index], are_logits)
                for player, policy in policies.items()
            )
        except _core.InputError as error:
            raise type(error)(f"index {batch_index} of the batch: {error}") from None
        return function(x, f)

    return [process_item(i) for i in range(batch_sizes.pop())]
