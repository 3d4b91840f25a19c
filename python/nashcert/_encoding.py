"""Encodes Python arguments for the C++ library, as Reals, option strings and JSON text."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._arguments import ArgumentError
from ._float_guard import is_inside_claim, require_unrounded
from ._types import Horizon, Number


def make_objective_options(
    discount: Number | None, horizon: Horizon, average: bool
) -> dict[str, str]:
    options = {"average": "true"} if average else {}
    if discount is not None:
        options["discount"] = _core.format_number(discount)
    if horizon is not None:
        options["horizon"] = "inf" if horizon == math.inf else _core.format_number(horizon)
    return options


def make_required_objective(
    discount: Number | None, horizon: Horizon, average: bool
) -> dict[str, str]:
    if discount is None and horizon is None and not average:
        raise ArgumentError(
            "expected an objective, but got discount=None, horizon=None and average=False; "
            "pass discount, horizon or average=True"
        )
    return make_objective_options(1 if discount is None else discount, horizon, average)


def format_options(**options: object) -> dict[str, str]:
    return {name: str(value) for name, value in options.items() if value is not None}


def format_json(document: Any) -> str:
    """Serialise `document`. Arrays become lists, and a Fraction or Real becomes an exact string."""

    def to_serialisable(item: Any) -> Any:
        if np.ma.is_masked(item):
            raise _core.InputError(
                f"a JSON document has a masked array of the shape {item.shape} with "
                f"{np.ma.getmaskarray(item).sum()} masked entries; expected no masked entries"
            )
        if isinstance(item, np.ndarray):
            return list(item) if item.ndim else item[()]
        return dict(item) if isinstance(item, Mapping) else _core.format_number(item)

    text = json.dumps(document, default=to_serialisable)
    if is_inside_claim():
        json.loads(text, parse_float=lambda literal: require_unrounded(float(literal)))
    return text
