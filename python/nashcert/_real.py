"""The documented methods of Real, which make it a Python number that NumPy's ufuncs accept."""

# The methods of _RealMethods are installed on Real, so their `self` is a Real.
# mypy: disable-error-code="misc"

from __future__ import annotations

import inspect
import math
import numbers
from fractions import Fraction
from typing import Any

from ._core import Real
from ._number_format import format_interval
from ._types import Number

#: The native methods. Python wrappers replace them, since inspect cannot read their signatures.
_NATIVE_METHODS: dict[str, Any] = dict(vars(Real))


def _compute_logarithm(x: Real, base: int) -> Real:
    """Return the logarithm to `base`, which is exact at exact integer powers of `base`."""
    quotient = x.log() / Real(base).log()
    nearest_integer = quotient.rounded(0)
    is_power = x.is_exact and (power := base**nearest_integer).is_exact and power == x
    return nearest_integer if is_power else quotient


class _RealMethods:
    """An exact rational number, or a ball that is proved to contain a real number.

    A ball is an interval that is stored as a midpoint and a radius. Claims compute with ``Real``,
    so that rounding errors cannot change a verdict.

    - Arithmetic on exact operands is exact. A result becomes a ball once it exceeds 4,096 bits, or
      twice the working precision if that is larger.
    - A comparison raises ``TooWide`` if the balls overlap. Inside a claim, nashcert then runs the
      claim again at a higher precision.
    - ``f"{x:.3f}"`` prints one number if the whole ball rounds to that number. Otherwise it prints
      both endpoints, rounded outward.
    - ``int(x)`` raises ``InputError`` unless ``x`` is an exact integer. Use ``round``,
      ``math.floor``, ``math.ceil`` or ``math.trunc`` to round.
    - NumPy functions such as ``np.exp`` and ``np.mean`` accept object arrays of ``Real``.

    Parameters
    ----------
    number : int, float, Fraction, Decimal, str, Real or Enclosure
        The value. A float means its shortest decimal, so ``0.1`` is exactly 1/10. A string is a
        decimal or a fraction, such as ``"1/3"``.

    Raises
    ------
    InputError
        If ``number`` is not a finite number. Inside a claim, also if ``number`` is a float that
        was probably rounded, such as ``1 / 3``.

    Examples
    --------
    >>> nashcert.Real(1) / 3 + 0.5
    Real(5/6)
    >>> f"{nashcert.Real(2).sqrt():.20f}"
    '1.41421356237309504880'
    """

    @staticmethod
    def hull(a: Real, b: Real) -> Real:
        """Return a ball that contains two numbers and every number between them.

        Parameters
        ----------
        a : Real
            The first number.
        b : Real
            The second number.

        Returns
        -------
        Real
            The ball, or ``a`` if both numbers are the same exact rational.
        """
        return _call_native("hull", a, b)

    def rounded(self: Real, places: int) -> Real:
        """Return an exact decimal that is near this number, which need not enclose it.

        Parameters
        ----------
        places : int
            The number of decimal places.

        Returns
        -------
        Real
            The exact decimal.
        """
        return _call_native("rounded", self, places)

    @property
    def is_exact(self) -> bool:
        """Whether the number is an exact rational and not a ball."""
        return bool(_NATIVE_METHODS["is_exact"].fget(self))

    @property
    def lower(self) -> Fraction:
        """A proved lower bound, which is the number itself if the number is exact."""
        endpoint: Fraction = _NATIVE_METHODS["lower"].fget(self)
        return endpoint

    @property
    def upper(self) -> Fraction:
        """A proved upper bound, which is the number itself if the number is exact."""
        endpoint: Fraction = _NATIVE_METHODS["upper"].fget(self)
        return endpoint

    @property
    def real(self: Real) -> Real:
        """The real part, which is the number itself."""
        return self

    @property
    def imag(self) -> Real:
        """The imaginary part, which is 0."""
        return Real(0)

    def exp(self) -> Real:
        """Return the exponential."""
        return _call_native("exp", self)

    def log(self) -> Real:
        """Return the natural logarithm; raise ``ValueError`` if the number is not positive."""
        return _call_native("log", self)

    def sqrt(self) -> Real:
        """Return the square root; raise ``ValueError`` if the number is negative."""
        return _call_native("sqrt", self)

    def sin(self) -> Real:
        """Return the sine of an angle in radians."""
        return _call_native("sin", self)

    def cos(self) -> Real:
        """Return the cosine of an angle in radians."""
        return _call_native("cos", self)

    def tan(self: Real) -> Real:
        """Return the tangent of an angle in radians."""
        return self.sin() / self.cos()

    def sinh(self: Real) -> Real:
        """Return the hyperbolic sine."""
        return (self.exp() - (-self).exp()) / 2

    def cosh(self: Real) -> Real:
        """Return the hyperbolic cosine."""
        return (self.exp() + (-self).exp()) / 2

    def tanh(self: Real) -> Real:
        """Return the hyperbolic tangent."""
        return 1 - 2 / ((2 * self).exp() + 1)

    def exp2(self: Real) -> Real:
        """Return ``2**x``."""
        return 2**self

    def expm1(self: Real) -> Real:
        """Return ``exp(x) - 1``."""
        return self.exp() - 1

    def log1p(self: Real) -> Real:
        """Return ``log(1 + x)``."""
        return (1 + self).log()

    def log2(self: Real) -> Real:
        """Return the base-2 logarithm, which is exact at a power of 2."""
        return _compute_logarithm(self, 2)

    def log10(self: Real) -> Real:
        """Return the base-10 logarithm, which is exact at a power of 10."""
        return _compute_logarithm(self, 10)

    def cbrt(self: Real) -> Real:
        """Return the real cube root."""
        return self ** Fraction(1, 3) if self >= 0 else -((-self) ** Fraction(1, 3))

    def fabs(self: Real) -> Real:
        """Return the absolute value."""
        return abs(self)

    def rint(self: Real) -> Real:
        """Return the nearest integer, as a ``Real``."""
        return Real(round(self))

    def conjugate(self: Real) -> Real:
        """Return the number itself."""
        return self

    def hypot(self: Real, other: Number) -> Real:
        """Return ``sqrt(x**2 + other**2)``, where ``x`` is this number.

        Parameters
        ----------
        other : number
            The second coordinate.

        Returns
        -------
        Real
            The Euclidean length.
        """
        return (self**2 + Real(other) ** 2).sqrt()

    def __format__(self: Real, specification: str) -> str:
        return (
            format_interval(self.lower, self.upper, specification) if specification else str(self)
        )

    def __str__(self) -> str:
        return repr(self).removeprefix("Real(")[:-1]

    def __round__(self: Real, places: int | None = None) -> int | Real:
        if self.is_exact:
            return round(self.lower) if places is None else Real(round(self.lower, places))
        scale = Real(10) ** (places or 0)
        nearest_integer = math.floor(self * scale + Fraction(1, 2))
        return nearest_integer if places is None else nearest_integer / scale

    def __hash__(self: Real) -> int:
        if not self.is_exact:
            raise TypeError(f"cannot hash the inexact enclosure {self}; expected an exact Real")
        return hash(self.lower)

    def __divmod__(self: Real, other: Number) -> tuple[Real, Real]:
        return self // other, self % other


def _call_native(name: str, *arguments: object) -> Real:
    result: Real = _NATIVE_METHODS[name](*arguments)
    return result


def install_real_methods() -> None:
    """Copy the docstring and the methods of _RealMethods to Real, and register it as a number."""
    for name, member in vars(_RealMethods).items():
        if isinstance(member, property | staticmethod) or inspect.isfunction(member):
            function: Any = getattr(member, "fget", getattr(member, "__func__", member))
            function.__qualname__ = f"Real.{name}"
            function.__annotations__.pop("self", None)
            setattr(Real, name, member)
    parameter = inspect.Parameter(
        "number", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation="Number | Enclosure"
    )
    Real.__signature__ = inspect.Signature([parameter])  # type: ignore[attr-defined]
    Real.__doc__ = _RealMethods.__doc__
    numbers.Real.register(Real)
