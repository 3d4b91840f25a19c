"""The type of the certified real numbers in a result."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias, overload

import numpy as np

from . import _core, _intervals
from ._callers import find_exact_base, is_inside_tolerance_check
from ._enclosure_array import EnclosureArray, apply_ufunc, to_enclosure_array
from ._float_guard import is_inside_claim, record_conversion
from ._intervals import Interval
from ._number_format import format_interval, format_proved_digits
from ._types import Number

#: The digits that float() requires if `digits` is None. It matches math.isclose's default 1e-9.
DEFAULT_FLOAT_DIGITS = 9
#: Arithmetic lowers `digits` to the number that its result has, but not below this minimum.
_MIN_DERIVED_DIGITS = 3


@dataclass(frozen=True, eq=False)
class Enclosure:
    """An interval that is proved to contain a real number.

    Results hold their computed numbers as enclosures. An enclosure behaves like the number that it
    contains, and every operation on it is sound:

    - ``+``, ``-``, ``*``, ``/``, ``**``, ``abs``, ``sum``, ``np.mean``, ``np.sqrt``, ``np.exp`` and
      ``np.log`` return an enclosure of the true result. A float operand means its shortest
      decimal, so ``0.1`` is exactly 1/10.
    - A sum, difference, product or quotient of exact operands is exact if it fits in 65,536 bits.
    - With infinite operands, ``0 * inf`` is 0, and ``inf - inf`` and ``inf / inf`` are the
      interval from ``-inf`` to ``inf``.
    - ``f"{e:.3f}"`` prints one number if the whole interval rounds to that number. Otherwise it
      prints both endpoints, rounded outward.
    - ``round(e, 3)`` returns an enclosure. ``round(e)``, ``math.floor(e)`` and ``math.ceil(e)``
      return an int, or raise ``TooWide`` if the endpoints round to different integers.
    - A comparison raises ``TooWide`` unless it has the same result on the whole interval. The
      exception is ``==`` between two enclosures, which compares their endpoints.
    - ``pytest.approx``, ``np.isclose``, ``np.allclose`` and ``np.testing.assert_allclose`` accept
      an enclosure only if the whole interval is within the tolerance. NumPy accepts a plain list of
      enclosures only as the first argument, and ``assert_allclose`` then needs ``equal_nan=False``.
    - ``float(e)`` is the midpoint, or NaN if the midpoint has fewer than ``digits`` proved digits.
      ``math.isclose`` compares only that float.

    Parameters
    ----------
    lower : Fraction or number
        The lower endpoint, which may be ``-math.inf``.
    upper : Fraction or number
        The upper endpoint, which may be ``math.inf``.
    digits : int, optional
        The number of proved digits that ``float(e)`` requires. The default requires 9.

    Raises
    ------
    InputError
        If ``lower`` exceeds ``upper``.

    Examples
    --------
    >>> e = nashcert.Enclosure("0.33333", "0.33334")
    >>> f"{3 * e:.3f}", f"{e:.6f}"
    ('1.000', '[0.333330, 0.333340]')
    >>> bool(np.isclose(e, 1 / 3, atol=1e-4)), bool(np.isclose(e, 1 / 3, rtol=1e-9))
    (True, False)
    """

    #: The lower endpoint. An infinite endpoint is the float ``inf`` or ``-inf``.
    lower: Fraction
    #: The upper endpoint. An infinite endpoint is the float ``inf`` or ``-inf``.
    upper: Fraction
    #: ``float(e)`` is NaN unless the midpoint is within ``10**-digits * max(abs(e), 1)`` of the
    #: true value, or is accurate to float64 precision. Arithmetic lowers ``digits`` to the accuracy
    #: of its result, but not below 3.
    digits: int | None = None

    def __post_init__(self) -> None:
        for name in ("lower", "upper"):
            if not isinstance(endpoint := getattr(self, name), Fraction):
                object.__setattr__(self, name, _to_interval(endpoint)[name == "upper"])
        if self.lower > self.upper:
            raise _core.InputError(
                f"Enclosure: lower ({format_proved_digits(self.lower, self.lower)}) must not "
                f"exceed upper ({format_proved_digits(self.upper, self.upper)})"
            )

    @property
    def is_exact(self) -> bool:
        """Whether the endpoints are equal, so that the number is known exactly."""
        return self.lower == self.upper

    @property
    def real(self) -> Enclosure:
        """The real part, which is the enclosure itself."""
        return self

    @property
    def imag(self) -> int:
        """The imaginary part, which is 0."""
        return 0

    def _to_real(self) -> _core.Real:
        """Return a Real that contains the interval. The native conversions call this by name."""
        if not _is_bounded(self):
            raise _core.InputError(f"expected a finite number; got the enclosure {self}")
        return _core.Real.hull(_core.Real(self.lower), _core.Real(self.upper))

    def __float__(self) -> float:
        if not _has_digits(self, DEFAULT_FLOAT_DIGITS if self.digits is None else self.digits):
            return math.nan
        with _core.DefaultFloatScope():
            midpoint = float((self.lower + self.upper) / 2)
            if is_inside_claim() and math.isfinite(midpoint):
                record_conversion(
                    midpoint, self.is_exact and Fraction(repr(midpoint)) == self.lower
                )
        return midpoint

    def __int__(self) -> int:
        return int(self._to_real())

    def _round_to_integer(self, round_endpoint: Callable[[Fraction], int]) -> int:
        if self.is_exact or (
            _is_bounded(self) and round_endpoint(self.lower) == round_endpoint(self.upper)
        ):
            return round_endpoint(self.lower)
        raise _core.TooWide(
            f"cannot round {self!r} to an integer, since its endpoints round to different "
            "integers; increase digits"
        )

    def __floor__(self) -> int:
        return self._round_to_integer(math.floor)

    def __ceil__(self) -> int:
        return self._round_to_integer(math.ceil)

    def __trunc__(self) -> int:
        return self._round_to_integer(math.trunc)

    @overload
    def __round__(self, places: None = None, /) -> int: ...
    @overload
    def __round__(self, places: int, /) -> Enclosure: ...
    def __round__(self, places: int | None = None, /) -> int | Enclosure:
        if places is None:
            return self._round_to_integer(round)
        return _make_result((round(self.lower, places), round(self.upper, places)), self)

    def __pos__(self) -> Enclosure:
        return self

    def __neg__(self) -> Enclosure:
        return Enclosure(-self.upper, -self.lower, self.digits)

    def __abs__(self) -> Enclosure:
        return _make_enclosure(_intervals.take_absolute_value(_to_interval(self)), self.digits)

    def __add__(self, other: Operand) -> Enclosure:
        return _apply_operator(_intervals.add, self, other)

    def __radd__(self, other: Operand) -> Enclosure:
        return _apply_operator(_intervals.add, other, self)

    def __sub__(self, other: Operand) -> Enclosure:
        return _apply_operator(_intervals.subtract, self, other)

    def __rsub__(self, other: Operand) -> Enclosure:
        return _apply_operator(_intervals.subtract, other, self)

    def __mul__(self, other: Operand) -> Enclosure:
        # A square is never negative, which np.std needs for its square root.
        return self**2 if other is self else _apply_operator(_intervals.multiply, self, other)

    def __rmul__(self, other: Operand) -> Enclosure:
        return _apply_operator(_intervals.multiply, other, self)

    def __truediv__(self, other: Operand) -> Enclosure:
        return _apply_operator(_intervals.divide, self, other)

    def __rtruediv__(self, other: Operand) -> Enclosure:
        return _apply_operator(_intervals.divide, other, self)

    def __pow__(self, other: Operand) -> Enclosure:
        with _make_precision_scope(self, other):
            return _apply_operator(_intervals.raise_to_power, self, other)

    def __rpow__(self, other: Operand) -> Enclosure:
        with _make_precision_scope(self):
            return _apply_operator(_intervals.raise_to_power, find_exact_base() or other, self)

    def _apply_function(self, name: str) -> Enclosure:
        with _make_precision_scope(self):
            image = _intervals.apply_increasing_function(name, _to_interval(self))
        return _make_result(image, self)

    def sqrt(self) -> Enclosure:
        """Return an enclosure of the square root; raise ``TooWide`` if the sign is undecided."""
        return self._apply_function("sqrt")

    def exp(self) -> Enclosure:
        """Return an enclosure of the exponential."""
        return self._apply_function("exp")

    def expm1(self) -> Enclosure:
        """Return an enclosure of ``exp(e) - 1``."""
        return self._apply_function("expm1")

    def log(self) -> Enclosure:
        """Return an enclosure of the natural logarithm. The logarithm of 0 is ``-inf``."""
        return self._apply_function("log")

    def log1p(self) -> Enclosure:
        """Return an enclosure of ``log(1 + e)``."""
        return self._apply_function("log1p")

    def log2(self) -> Enclosure:
        """Return an enclosure of the base-2 logarithm."""
        return self._apply_function("log2")

    def log10(self) -> Enclosure:
        """Return an enclosure of the base-10 logarithm."""
        return self._apply_function("log10")

    def tanh(self) -> Enclosure:
        """Return an enclosure of the hyperbolic tangent."""
        return self._apply_function("tanh")

    def rint(self) -> Enclosure:
        """Return an enclosure of the nearest integer. ``np.round`` calls this method."""
        return round(self, 0)

    def conjugate(self) -> Enclosure:
        """Return the enclosure itself. ``np.std`` calls this method."""
        return self

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> EnclosureArray:
        return to_enclosure_array([self]).reshape(()).view(EnclosureArray)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        return apply_ufunc(ufunc, method, *operands, **options)

    def __contains__(self, number: Operand) -> bool:
        lower, upper = _to_interval(number)
        return self.lower <= lower and upper <= self.upper

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Enclosure) and not is_inside_tolerance_check():
            return (self.lower, self.upper) == (other.lower, other.upper)
        return _compare("==", self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other if isinstance(other, Enclosure) else _compare("!=", self, other)

    def __hash__(self) -> int:
        return hash(self.lower if self.is_exact else (self.lower, self.upper))

    def __bool__(self) -> bool:
        return self != 0

    def __lt__(self, other: Operand) -> bool:
        return _compare("<", self, other)

    def __le__(self, other: Operand) -> bool:
        return _compare("<=", self, other)

    def __gt__(self, other: Operand) -> bool:
        return _compare("<", other, self)

    def __ge__(self, other: Operand) -> bool:
        return _compare("<=", other, self)

    def __format__(self, specification: str) -> str:
        return (
            format_interval(self.lower, self.upper, specification) if specification else str(self)
        )

    def __str__(self) -> str:
        return format_proved_digits(self.lower, self.upper)

    def __repr__(self) -> str:
        return f"Enclosure({str(self).strip('[]')})"


# pytest.approx applies its tolerance only to registered numbers.
numbers.Real.register(Enclosure)

Operand: TypeAlias = Number | Enclosure
_NUMBER_TYPES = (numbers.Real, Decimal, _core.Real, np.bool_)


def _is_nan(operand: object) -> bool:
    return isinstance(operand, float | np.floating) and math.isnan(operand)


def _to_interval(number: Any) -> Interval:
    if isinstance(number, float | np.floating) and np.isinf(number):
        return float(number), float(number)
    if isinstance(number, Enclosure):
        return number.lower, number.upper
    real = _core.Real(int(number) if isinstance(number, np.bool_) else number)
    return real.lower, real.upper


def _make_enclosure(interval: tuple[Any, Any], digits: int | None) -> Enclosure:
    return Enclosure(*interval, digits)


def _is_bounded(x: Enclosure) -> bool:
    return isinstance(x.lower, Fraction) and isinstance(x.upper, Fraction)


def _has_digits(x: Enclosure, digits: int) -> bool:
    """Return True if the midpoint of `x` has `digits` proved digits, or all those of a float64."""
    if x.is_exact or not _is_bounded(x):
        return x.is_exact
    magnitude = max(abs(x.lower), abs(x.upper))
    tolerance = max(max(magnitude, Fraction(1)) / 10**digits, magnitude / 2**53)
    return bool((x.upper - x.lower) / 2 <= tolerance)


def _make_precision_scope(*operands: object) -> _core.PrecisionScope:
    """Return a scope in which Real is at least as accurate as each Enclosure in `operands`."""
    return _core.PrecisionScope(
        max(
            _intervals.choose_precision(_to_interval(x), x.digits or 0)
            for x in operands
            if isinstance(x, Enclosure)
        )
    )


def _make_result(interval: Interval, *operands: object) -> Enclosure:
    """Wrap the result of an operation, with bounded endpoints and `digits` from its `operands`."""
    digit_counts = [x.digits for x in operands if isinstance(x, Enclosure) and x.digits is not None]
    interval = _intervals.limit_size(interval, max(digit_counts, default=0))
    if not digit_counts:
        return _make_enclosure(interval, None)
    digits = min(digit_counts)
    result = _make_enclosure(interval, digits)
    while digits > _MIN_DERIVED_DIGITS and not _has_digits(result, digits):
        digits -= 1
    return result if digits == result.digits else _make_enclosure(interval, digits)


def _apply_operator(
    operation: Callable[[Interval, Interval], Interval], lhs: object, rhs: object
) -> Enclosure:
    """Apply `operation`. A NaN operand gives NaN, and an unknown type gives NotImplemented."""
    if not (isinstance(lhs, _NUMBER_TYPES) and isinstance(rhs, _NUMBER_TYPES)):
        return NotImplemented  # type: ignore[no-any-return]
    if _is_nan(lhs) or _is_nan(rhs):
        return math.nan  # type: ignore[return-value]
    return _make_result(operation(_to_interval(lhs), _to_interval(rhs)), lhs, rhs)


def _compare(relation: str, lhs: object, rhs: object) -> bool:
    """Decide `lhs relation rhs` for all points of both operands, or raise TooWide."""
    is_equality = relation in ("==", "!=")
    accepted_types = _NUMBER_TYPES if is_equality else (*_NUMBER_TYPES, str)
    if not (isinstance(lhs, accepted_types) and isinstance(rhs, accepted_types)):
        return NotImplemented  # type: ignore[no-any-return]
    if _is_nan(lhs) or _is_nan(rhs):
        return relation == "!="
    (a, b), (c, d) = _to_interval(lhs), _to_interval(rhs)
    if is_equality:
        is_true, is_false = a == b == c == d, b < c or d < a
        if relation == "!=":
            is_true, is_false = is_false, is_true
    else:
        is_true, is_false = (b < c, a >= d) if relation == "<" else (b <= c, a > d)
    if is_true or is_false or is_inside_tolerance_check():
        return is_true
    raise _core.TooWide(
        f"the comparison {lhs!r} {relation} {rhs!r} is undecided, since the intervals overlap; "
        "increase digits, or compare with a tolerance"
    )


def parse_endpoint(text: str) -> Any:
    return float(text) if text.endswith("inf") else _core.parse_fraction(text)
