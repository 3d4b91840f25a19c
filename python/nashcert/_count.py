"""The integer type of a claim's parameters, such as `case.steps`."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import total_ordering
from typing import Any, Protocol, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ._core import Real

_IntegerResult_co = TypeVar("_IntegerResult_co", covariant=True)


class _Operator(Protocol[_IntegerResult_co]):
    """The type of a bound operator of Count, whose result depends on the other operand."""

    @overload
    def __call__(self, other: int | Count, /) -> _IntegerResult_co: ...
    @overload
    def __call__(self, other: float | Fraction | Real, /) -> Real: ...
    @overload
    def __call__(self, other: NDArray[Any], /) -> NDArray[Any]: ...


def _apply_exactly(operation: Callable[[Any, Any], Any], lhs: Any, rhs: Any) -> Any:
    """Apply a binary `operation` to a Count and another operand, converting floats to Real.

    Floor division and modulo leave a float operand unconverted.
    """
    if all(isinstance(x, numbers.Integral) for x in (lhs, rhs)):
        has_rational_result = operation is operator.truediv or (
            operation is operator.pow and rhs < 0
        )
        return (
            operation(Real(lhs), int(rhs))
            if has_rational_result
            else Count(operation(int(lhs), int(rhs)))
        )
    lhs, rhs = (int(x) if isinstance(x, Count) else x for x in (lhs, rhs))
    if operation in (operator.floordiv, operator.mod):
        return operation(lhs, rhs)
    if operation is operator.pow and not any(isinstance(x, np.ndarray) for x in (lhs, rhs)):
        return Real(lhs) ** Real(rhs)
    return operation(*(Real(x) if isinstance(x, float) else x for x in (lhs, rhs)))


def _make_operator_pair(operation: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """Return the forward and the reflected special method for `operation`."""
    return (
        lambda self, other: _apply_exactly(operation, self, other),
        lambda self, other: _apply_exactly(operation, other, self),
    )


@total_ordering
class Count:
    """An integer inside a claim, for which ``1 / count`` and ``0.9**count`` are exact.

    It can be used wherever Python expects an index, as in ``range(count)``. It is not a subclass of
    int, because the operators of float would then take precedence and round.
    """

    #: The value as a plain int.
    numerator: int
    #: The denominator, which is 1.
    denominator: int = 1

    def __init__(self, value: int) -> None:
        self.numerator = value

    __add__: _Operator[Count]
    __radd__: _Operator[Count]
    __sub__: _Operator[Count]
    __rsub__: _Operator[Count]
    __mul__: _Operator[Count]
    __rmul__: _Operator[Count]
    __truediv__: _Operator[Real]
    __rtruediv__: _Operator[Real]
    __floordiv__: _Operator[Count]
    __rfloordiv__: _Operator[Count]
    __mod__: _Operator[Count]
    __rmod__: _Operator[Count]
    __pow__: _Operator[Count | Real]
    __rpow__: _Operator[Count | Real]

    __add__, __radd__ = _make_operator_pair(operator.add)
    __sub__, __rsub__ = _make_operator_pair(operator.sub)
    __mul__, __rmul__ = _make_operator_pair(operator.mul)
    __truediv__, __rtruediv__ = _make_operator_pair(operator.truediv)
    __floordiv__, __rfloordiv__ = _make_operator_pair(operator.floordiv)
    __mod__, __rmod__ = _make_operator_pair(operator.mod)
    __pow__, __rpow__ = _make_operator_pair(operator.pow)

    def __index__(self) -> int:
        return self.numerator

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.int64]:
        return np.array(self.numerator, dtype=dtype)

    def __neg__(self) -> Count:
        return Count(-self.numerator)

    def __abs__(self) -> Count:
        return Count(abs(self.numerator))

    def __bool__(self) -> bool:
        return self.numerator != 0

    def __eq__(self, other: object) -> bool:
        return self.numerator == other

    def __lt__(self, other: Any) -> bool:
        is_less: bool = self.numerator < other
        return is_less

    def __hash__(self) -> int:
        return hash(self.numerator)

    def __format__(self, specification: str) -> str:
        return format(self.numerator, specification)

    def __repr__(self) -> str:
        return repr(self.numerator)


numbers.Integral.register(Count)
