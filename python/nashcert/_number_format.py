"""Formats intervals with proved digits only, for Real and Enclosure."""

from __future__ import annotations

import decimal
import math
import re
from fractions import Fraction

from ._core import DefaultFloatScope, Real
from ._intervals import Endpoint


def _format_endpoint(x: Endpoint, specification: str, bound: str, rounding: str) -> str:
    """Convert `x` to a Decimal with the mode `bound`, and format that with the mode `rounding`."""
    if isinstance(x, float) or x == 0:
        return format(float(x), specification)
    requested_digits = sum(map(int, re.findall(r"\d+", specification)))
    digits = 60 + requested_digits + x.numerator.bit_length() + x.denominator.bit_length()
    number = decimal.Context(digits, bound).divide(x.numerator, x.denominator)
    with decimal.localcontext(decimal.Context(rounding=rounding)):
        return format(number, specification)


def _format_as_float(lower: Endpoint, upper: Endpoint, specification: str) -> str | None:
    """Return the text that every float64 in a superset of the interval has, or else None."""
    if not (lower == upper == 0 or all(1e-300 < max(x, -x) < 1e300 for x in (lower, upper))):
        return None
    with DefaultFloatScope():
        lower_float, upper_float = float(lower), float(upper)
        if lower_float > lower:
            lower_float = math.nextafter(lower_float, -math.inf)
        if upper_float < upper:
            upper_float = math.nextafter(upper_float, math.inf)
        text = format(lower_float, specification)
        return text if text == format(upper_float, specification) else None


def format_interval(lower: Endpoint, upper: Endpoint, specification: str) -> str:
    """Format an interval as one number if both endpoints round to it, and else as "[a, b]".

    The endpoints of "[a, b]" are rounded outward.
    """
    if (text := _format_as_float(lower, upper, specification)) is not None:
        return text
    bounds = (lower, decimal.ROUND_FLOOR), (upper, decimal.ROUND_CEILING)
    lower_text, upper_text = (
        _format_endpoint(x, specification, bound, decimal.ROUND_HALF_EVEN) for x, bound in bounds
    )
    is_signed_zero = lower_text.replace("-", "", 1).strip() == upper_text.strip() and not re.search(
        "[1-9a-zA-Z]", upper_text
    )
    if lower_text == upper_text or is_signed_zero:
        return upper_text
    lower_text, upper_text = (
        _format_endpoint(x, specification, bound, bound).strip() for x, bound in bounds
    )
    return f"[{lower_text}, {upper_text}]"


def format_proved_digits(lower: Endpoint, upper: Endpoint) -> str:
    """Format an interval with up to 17 proved significant digits, or as "[a, b]" if it has none."""
    if isinstance(lower, Fraction) and isinstance(upper, Fraction):
        if lower == upper and lower.denominator > 1:
            context = decimal.Context(17)
            quotient = context.divide(lower.numerator, lower.denominator)
            if not context.flags[decimal.Inexact]:
                return f"{quotient:g}"
        text = str(Real.hull(Real(lower), Real(upper)))
        if not text.startswith("[") and len(text) < 40:
            return text
    return format_interval(lower, upper, ".6g")
