"""Interval arithmetic on exact endpoints, which may be infinite."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from . import _core
from ._core import Real

#: A finite endpoint is a Fraction, and an infinite one is the float inf or -inf.
Endpoint: TypeAlias = Fraction | float
Interval: TypeAlias = tuple[Endpoint, Endpoint]

_ZERO, _ONE = Fraction(0), Fraction(1)
#: The maximum bit count of an exact result, and the minimum range of binary exponents.
_MAX_EXACT_BITS = 2**16
#: The range of the precision that is chosen from an interval's width.
_MIN_PRECISION_BITS, _MAX_PRECISION_BITS = 512, 2**14
_GUARD_BITS = 64


def _count_bits(x: Endpoint) -> int:
    return 0 if isinstance(x, float) else x.numerator.bit_length() + x.denominator.bit_length()


def _estimate_log2(x: Fraction) -> int:
    return x.numerator.bit_length() - x.denominator.bit_length()


def choose_precision(interval: Interval, digits: int) -> int:
    """Return a bit count that resolves both `digits` decimal digits and the width of `interval`."""
    lower, upper = interval
    accuracy_bits = 0
    if isinstance(lower, Fraction) and isinstance(upper, Fraction) and lower != upper:
        accuracy_bits = _estimate_log2(max(-lower, upper)) - _estimate_log2(upper - lower)
    accuracy_bits = min(accuracy_bits, _MAX_PRECISION_BITS)
    return max(_MIN_PRECISION_BITS, max(4 * digits, accuracy_bits) + _GUARD_BITS)


def _round_down(x: Endpoint, precision: int) -> Endpoint:
    """Round `x` down to about `precision` significant bits and a bounded exponent."""
    if isinstance(x, float) or _count_bits(x) <= 2 * precision:
        return x
    exponent, max_exponent = _estimate_log2(x), max(_MAX_EXACT_BITS, 4 * precision)
    if exponent > max_exponent:
        return Fraction(2**max_exponent) if x > 0 else -math.inf
    spacing = Fraction(2) ** max(exponent - precision, -max_exponent)
    return x // spacing * spacing


def limit_size(interval: Interval, digits: int) -> Interval:
    """Round long endpoints outward, so that their size is bounded under repeated arithmetic."""
    lower, upper = interval
    if lower == upper and _count_bits(lower) <= _MAX_EXACT_BITS:
        return interval
    precision = choose_precision(interval, digits)
    return _round_down(lower, precision), -_round_down(-upper, precision)


def negate(x: Interval) -> Interval:
    return -x[1], -x[0]


def take_absolute_value(x: Interval) -> Interval:
    return max(x[0], -x[1], _ZERO), max(-x[0], x[1])


def _add_endpoints(a: Endpoint, b: Endpoint, indeterminate: float) -> Endpoint:
    """Return a + b, or `indeterminate` if they are infinities of opposite signs."""
    infinities = {x for x in (a, b) if isinstance(x, float)}
    if not infinities:
        return a + b
    return infinities.pop() if len(infinities) == 1 else indeterminate


def add(x: Interval, y: Interval) -> Interval:
    return _add_endpoints(x[0], y[0], -math.inf), _add_endpoints(x[1], y[1], math.inf)


def subtract(x: Interval, y: Interval) -> Interval:
    return add(x, negate(y))


def _multiply_endpoints(a: Endpoint, b: Endpoint) -> Endpoint:
    if a == 0 or b == 0:
        return _ZERO
    if isinstance(a, float) or isinstance(b, float):
        return math.inf if (a > 0) == (b > 0) else -math.inf
    return a * b


def multiply(x: Interval, y: Interval) -> Interval:
    products = [_multiply_endpoints(a, b) for a in x for b in y]
    return min(products), max(products)


def divide(x: Interval, y: Interval) -> Interval:
    if y[0] == y[1] == 0:
        raise ZeroDivisionError("division by zero: the divisor is 0; expected a nonzero divisor")
    if y[0] <= 0 <= y[1]:
        raise _core.TooWide(
            "the enclosure of the divisor contains 0; expected an enclosure that excludes 0, "
            "so increase digits"
        )
    if all(isinstance(b, float) for b in y) and any(isinstance(a, float) for a in x):
        return -math.inf, math.inf
    upper, lower = (_ZERO if isinstance(b, float) else 1 / b for b in y)
    return multiply(x, (lower, upper))


def _raise_endpoint(base: Endpoint, exponent: Endpoint) -> Interval:
    """Enclose base ** exponent, or its limit if `base` is 0 or an operand is infinite.

    If `base` is negative, `exponent` must be a positive odd integer.
    """
    if base < 0:
        return negate(_raise_endpoint(-base, exponent))
    if base == 1 or exponent == 0:
        return _ONE, _ONE
    if base == 0 or isinstance(base, float) or isinstance(exponent, float):
        limit = math.inf if (base > 1) == (exponent > 0) else _ZERO
        return limit, limit
    if exponent.denominator == 1 and abs(exponent) * _count_bits(base) <= _MAX_EXACT_BITS:
        return (base**exponent.numerator,) * 2
    power = Real(base) ** Real(exponent)
    return max(power.lower, _ZERO), power.upper


def raise_to_power(base: Interval, exponent: Interval) -> Interval:
    """Enclose base ** exponent at the working precision."""
    n = exponent[0]
    if n == exponent[1] and isinstance(n, Fraction) and n.denominator == 1:
        if n < 0:
            return raise_to_power(divide((_ONE, _ONE), base), negate(exponent))
        base = base if n % 2 else take_absolute_value(base)
    elif base[0] < 0:
        error_type = _core.DomainError if base[1] < 0 else _core.TooWide
        raise error_type(
            "the enclosure of the base contains negative numbers; expected a non-negative base "
            "or an exact integer exponent"
        )
    # The power is monotone in each operand, so its extrema are at the corners.
    corners = [_raise_endpoint(a, b) for a in set(base) for b in set(exponent)]
    return min(lower for lower, _ in corners), max(upper for _, upper in corners)


def apply_increasing_function(name: str, x: Interval) -> Interval:
    """Apply the increasing method `name` of Real to both endpoints, at the working precision.

    An infinite endpoint, or the pole of a logarithm, gives the function's limit.
    """
    float_function: Callable[[float], float] = getattr(math, name)
    pole = {"log": 0, "log2": 0, "log10": 0, "log1p": -1}.get(name)

    def apply_to_endpoint(endpoint: Endpoint) -> Interval:
        if endpoint == pole:
            return -math.inf, -math.inf
        if isinstance(endpoint, float):
            limit = float_function(endpoint)
            return (limit if math.isinf(limit) else Fraction(limit),) * 2
        image = getattr(Real(endpoint), name)()
        return image.lower, image.upper

    upper = apply_to_endpoint(x[1])[1]
    try:
        return apply_to_endpoint(x[0])[0], upper
    except ValueError:
        raise _core.TooWide(
            f"{name}: the enclosure extends below the function's domain; expected an enclosure "
            "inside the domain, so increase digits"
        ) from None
