"""Formats NumPy floats, and rejects floats inside a claim that were probably rounded."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import InputError

#: The floats that the running claim has converted from a Real and that could be mistaken for exact
#: literals. The value is None outside a claim. Once the set is non-empty, every float is rejected.
_rounded_floats: ContextVar[set[float] | None] = ContextVar("rounded", default=None)

#: The maximum significant digits of a float that is accepted as a literal, by item size in bytes.
#: A computed float rarely has so few digits.
_MAX_LITERAL_DIGITS = {2: 1, 4: 4, 8: 12}


@contextmanager
def enable_float_guard() -> Iterator[None]:
    """Mark the current context as running a claim, so that rounded floats are rejected."""
    token = _rounded_floats.set(set())
    try:
        yield
    finally:
        _rounded_floats.reset(token)


def is_inside_claim() -> bool:
    return _rounded_floats.get() is not None


def format_shortest(number: float | np.floating[Any]) -> str:
    """Return the shortest round-trip decimal of `number` in its dtype, ignoring print options."""
    return np.format_float_scientific(number, unique=True, trim="-")


def format_scalar(number: Any) -> str:
    """Return the text of a NumPy scalar or a zero-dimensional array."""
    scalar = number[()] if isinstance(number, np.ndarray) else number
    if not isinstance(scalar, np.floating):
        return str(scalar)
    require_unrounded(scalar)
    return format_shortest(scalar)


def record_conversion(number: float, is_exact: bool) -> None:
    """Record a conversion of a Real to `number` in a claim, if it could be mistaken for a literal.

    It is recorded if 0 < |number| < 1e-12, or if `is_exact` is False and `number` is a short
    decimal, since floats that are computed from it may then be short decimals too.
    """
    rounded_floats = _rounded_floats.get()
    if rounded_floats is not None and (
        0 < abs(number) < 1e-12 or (not is_exact and _is_short_decimal(number))
    ):
        rounded_floats.add(number)


def _is_short_decimal(number: float | np.floating[Any]) -> bool:
    """Return True if the shortest decimal of `number` has at most _MAX_LITERAL_DIGITS digits.

    Also return True if |number| < 1 and that decimal is its exact value. A subnormal gives False.
    """
    float_info = np.finfo(type(number) if isinstance(number, np.floating) else float)
    magnitude = abs(float(number))
    if 0 < magnitude < float(float_info.smallest_normal):
        return False
    shortest_decimal = Decimal(format_shortest(number))
    digit_count = len(shortest_decimal.normalize().as_tuple().digits)
    is_binary_fraction = magnitude < 1 and shortest_decimal == Decimal(float(number))
    return (
        digit_count <= _MAX_LITERAL_DIGITS.get(float_info.dtype.itemsize, 12) or is_binary_fraction
    )


def require_unrounded(number: object) -> None:
    """Raise InputError if a claim is running and `number` is a float that was probably rounded."""
    rounded_floats = _rounded_floats.get()
    if (
        rounded_floats is None
        or not isinstance(number, float | np.floating)
        or not np.isfinite(number)
    ):
        return
    if rounded_floats or not _is_short_decimal(number):
        raise InputError(
            f"the float {number} may have been rounded; expected an exact number in a claim. Write "
            "Fraction(1, 3) for 1 / 3 and Real(0.95) * 3 for 0.95 * 3, use nashcert.log, exp and "
            "sqrt instead of math's or NumPy's, and do not call float(). "
            f"For exactly this decimal, write Real('{number}')"
        )


def require_unrounded_entries(array: NDArray[Any]) -> None:
    """Inside a claim, apply `require_unrounded` to each distinct entry of `array`."""
    if is_inside_claim():
        for number in np.unique(array):
            require_unrounded(number)
