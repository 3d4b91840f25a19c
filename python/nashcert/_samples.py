"""The statistical comparison of sampled gradients with the true gradient."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._game import Game
from ._jacobian import read_jacobian
from ._masked import has_masked_entries
from ._policies import convert_tensor, default_to_uniform, is_max_player, map_policy_batch
from ._records import Row
from ._types import Floats, Numbers


class SampleTest(Row):
    """The statistical test of gradient samples. Its numbers are float64 statistics, not enclosures.

    Each list has one entry for each parameter.
    """

    #: The number of samples.
    count: int
    #: The player whose gradient the samples estimate: "max" or "min".
    player: str
    #: The significance level: the largest accepted probability of rejecting an unbiased estimator.
    level: float
    #: The probability with which the test rejects a bias of the detectable size.
    power: float
    #: The largest ratio of a deviation to its margin. The samples pass if it is at most 1.
    statistic: float
    #: The smallest bias that is detected in any one parameter: the largest of `detectable_biases`.
    detectable_bias: float
    #: The smallest c for which (1 + c) times the gradient is detected. None if the gradient is 0.
    detectable_scale_error: float | None
    #: The true gradient.
    expected: list[float]
    #: The mean of the samples.
    mean: list[float]
    #: The largest distance between `mean` and `expected` that passes.
    margins: list[float]
    #: The smallest bias that is detected with the probability `power`.
    detectable_biases: list[float]
    #: For the id of each known bug that fits rejected samples, a description of its variant.
    fits: dict[str, str]


def _read_samples(game: Game, player: str, samples: Numbers, is_tabular: bool) -> Floats:
    """Return `samples` as a float64 matrix with a column for each parameter."""
    if has_masked_entries(samples):
        raise _core.InputError("samples has masked entries; expected unmasked numbers")
    try:
        array = np.asarray(convert_tensor(samples)[0]).astype(
            np.float64, casting="same_kind", copy=False
        )
    except (TypeError, ValueError) as error:
        raise _core.InputError(
            f"samples is not a rectangular array of real numbers: {error}"
        ) from None
    mask = game._layout.get_mask(player)
    padded_shapes = [mask.shape, (mask.size,)]
    if game.horizon is not None:
        padded_shapes += [(game.horizon, *mask.shape), (game.horizon * mask.size,)]
    if is_tabular and array.shape[1:] in padded_shapes:
        is_action = np.tile(mask.ravel(), np.prod(array.shape[1:]) // mask.size)
        array = array.reshape(len(array), len(is_action))
        if array[:, ~is_action].any():
            raise _core.InputError(
                f"samples has a nonzero entry for an action that the {player} player does not "
                "have; expected 0 in the padding"
            )
        array = array if is_action.all() else array[:, is_action]
    if array.ndim != 2:
        tabular_shape = f" or (samples, {mask.shape[0]}, {mask.shape[1]})" if is_tabular else ""
        raise _core.InputError(
            f"samples has the shape {array.shape}; expected (samples, parameters){tabular_shape}"
        )
    return np.ascontiguousarray(array)


def compare_samples(
    game: Game,
    samples: Numbers,
    arguments: Mapping[str, Any],
    start_text: str | None,
    tolerances: tuple[_core.Real | None, _core.Real | None],
    diagnose: bool,
) -> _core.Report:
    """Return the report of `compare` for `samples`. `arguments` has its other arguments by name."""
    unread = {name: value for name, value in arguments.items() if value is not None}
    player, jacobian = unread.pop("player", "max"), unread.pop("jacobian", None)
    level, rollout_length = unread.pop("level", 1e-6), unread.pop("rollout_length", None)
    x, f = unread.pop("max_policy", None), unread.pop("min_policy", None)
    are_logits = unread.pop("logits", False)
    if unread:
        raise _core.InputError(
            f"compare: {next(iter(unread))} must be omitted, since it does not apply to samples"
        )
    is_max = is_max_player(player)
    if rollout_length is not None and not 0 < rollout_length < 2**63:
        raise _core.InputError(f"rollout_length is {rollout_length}; expected a positive integer")
    policies = map_policy_batch(game, x, f, are_logits, False, lambda x, f: (x, f))
    if isinstance(policies, list):
        raise _core.InputError(
            "max_policy or min_policy has a batch axis; expected the one pair of policies with "
            "which the samples were drawn"
        )
    tolerance, relative_tolerance = (
        None if number is None else float(number.lower) for number in tolerances
    )
    return _core.compare_samples(
        game._core,
        default_to_uniform(game, "max", policies[0]),
        default_to_uniform(game, "min", policies[1]),
        _read_samples(game, player, samples, jacobian is None),
        is_max,
        read_jacobian(game, player, jacobian),
        start_text,
        float(level),
        tolerance,
        relative_tolerance,
        None if rollout_length is None else int(rollout_length),
        diagnose,
    )
