"""Elementary functions that return enclosures, for numbers, arrays and nested lists."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Real
from ._enclosure import Operand
from ._masked import has_masked_entries
from ._types import Number, NumberArray, Numbers, Vector


def to_object_array(numbers: Numbers) -> NDArray[np.object_]:
    """Convert `numbers` to an object array. Unlike astype(object), this keeps float32 scalars."""
    if has_masked_entries(numbers):
        raise _core.InputError(
            f"got a {type(numbers).__name__} with masked entries; expected unmasked numbers, "
            "so select the entries with compressed() or fill them with filled()"
        )
    if isinstance(numbers, np.ndarray | np.generic) and numbers.dtype.kind == "f":
        return np.fromiter(numbers.flat, dtype=object).reshape(numbers.shape)
    return np.asarray(numbers, dtype=object)


def _iterate_reals(numbers: Numbers) -> Iterator[Real]:
    if isinstance(numbers, Mapping):
        raise _core.InputError(
            f"expected a list or an array of numbers; got a dictionary with {len(numbers)} keys"
        )
    if isinstance(numbers, np.ndarray) and numbers.ndim == 0:
        numbers = numbers[()]
    if isinstance(numbers, str) or not hasattr(numbers, "__iter__"):
        yield Real(numbers)
    else:
        for item in numbers:
            yield from _iterate_reals(item)


def flatten_reals(numbers: Numbers) -> list[Real]:
    """Return the entries of `numbers` as Reals, in row-major order."""
    if type(numbers) is np.ndarray and numbers.ndim == 1 and numbers.dtype == object:
        entries: list[Real] = numbers.tolist()
        if set(map(type, entries)) == {Real}:
            return entries
    return list(_iterate_reals(numbers))


def _apply_elementwise(function: Callable[..., Real], *numbers: Numbers) -> Real | Vector:
    """Apply `function` elementwise, with NumPy's broadcasting."""
    ufunc = np.frompyfunc(lambda *entries: function(*map(Real, entries)), len(numbers), 1)
    result: Real | Vector = ufunc(*map(to_object_array, numbers))
    return result


@overload
def exp(x: Operand) -> Real: ...
@overload
def exp(x: NumberArray) -> Vector: ...
def exp(x: Numbers) -> Real | Vector:
    """Compute the exponential of each entry, with proved bounds.

    Parameters
    ----------
    x : number or array_like
        The exponents.

    Returns
    -------
    Real or ndarray of Real
        The exponentials, in the shape of ``x``.
    """
    return _apply_elementwise(Real.exp, x)


@overload
def log(x: Operand) -> Real: ...
@overload
def log(x: NumberArray) -> Vector: ...
def log(x: Numbers) -> Real | Vector:
    """Compute the natural logarithm of each entry, with proved bounds.

    Parameters
    ----------
    x : number or array_like
        Positive numbers.

    Returns
    -------
    Real or ndarray of Real
        The logarithms, in the shape of ``x``.

    Raises
    ------
    ValueError
        If an entry is not positive.
    TooWide
        If the sign of an entry is undecided.

    Examples
    --------
    >>> print(f"{nashcert.log(2):.20f}")
    0.69314718055994530942
    """
    return _apply_elementwise(Real.log, x)


@overload
def sqrt(x: Operand) -> Real: ...
@overload
def sqrt(x: NumberArray) -> Vector: ...
def sqrt(x: Numbers) -> Real | Vector:
    """Compute the square root of each entry, with proved bounds.

    Parameters
    ----------
    x : number or array_like
        Non-negative numbers.

    Returns
    -------
    Real or ndarray of Real
        The square roots, in the shape of ``x``. The root of a rational square is exact.

    Raises
    ------
    ValueError
        If an entry is negative.
    TooWide
        If the sign of an entry is undecided.
    """
    return _apply_elementwise(Real.sqrt, x)


def _compute_extremum(sign: int, numbers: tuple[Numbers, ...]) -> Real | Vector:
    """Compute `maximum(*numbers)` if `sign` is 1, and `minimum(*numbers)` if it is -1."""

    def reduce_entries(*entries: Real) -> Real:
        if not entries:
            function_name = "maximum" if sign > 0 else "minimum"
            raise _core.InputError(f"{function_name}: got no numbers; expected at least one")
        return sign * _core.compute_maximum([sign * entry for entry in entries])

    if len(numbers) < 2:
        return reduce_entries(*flatten_reals(numbers))
    extremum: Real | Vector = functools.reduce(
        lambda a, b: _apply_elementwise(reduce_entries, a, b), numbers
    )
    return extremum


@overload
def maximum(numbers: Numbers, /) -> Real: ...
@overload
def maximum(*numbers: Operand) -> Real: ...
@overload
def maximum(*numbers: Numbers) -> Real | Vector: ...
def maximum(*numbers: Numbers) -> Real | Vector:
    """Compute the largest entry of one argument, or the elementwise maximum of several.

    Unlike the built-in ``max``, this function does not raise ``TooWide`` if enclosures overlap.

    Parameters
    ----------
    *numbers : number or array_like
        One array, or several arguments that are broadcast against each other as in NumPy.

    Returns
    -------
    Real or ndarray of Real
        One number for one argument, and otherwise the maxima in the broadcast shape.

    Raises
    ------
    InputError
        If there are no entries.
    """
    return _compute_extremum(1, numbers)


@overload
def minimum(numbers: Numbers, /) -> Real: ...
@overload
def minimum(*numbers: Operand) -> Real: ...
@overload
def minimum(*numbers: Numbers) -> Real | Vector: ...
def minimum(*numbers: Numbers) -> Real | Vector:
    """Compute the smallest entry of one argument, or the elementwise minimum of several.

    Unlike the built-in ``min``, this function does not raise ``TooWide`` if enclosures overlap.

    Parameters
    ----------
    *numbers : number or array_like
        One array, or several arguments that are broadcast against each other as in NumPy.

    Returns
    -------
    Real or ndarray of Real
        One number for one argument, and otherwise the minima in the broadcast shape.

    Raises
    ------
    InputError
        If there are no entries.
    """
    return _compute_extremum(-1, numbers)


def norm(x: Numbers, order: Number = math.inf, weights: Numbers = None) -> Real:
    r"""Compute the sup norm, or the weighted norm :math:`(\sum_i w_i |x_i|^p)^{1/p}`.

    Parameters
    ----------
    x : array_like
        The entries, in any shape.
    order : number, default math.inf
        The order p, which is at least 1. The default gives the largest absolute entry.
    weights : array_like, optional
        One non-negative weight w for each entry. The default weights are 1.

    Returns
    -------
    Real
        The norm.

    Raises
    ------
    InputError
        If ``order`` is below 1, or if ``weights`` has the wrong length or a negative entry.
    """
    entries = flatten_reals(x)
    weight_entries = [Real(1)] * len(entries) if weights is None else flatten_reals(weights)
    if len(weight_entries) != len(entries):
        raise _core.InputError(
            f"norm: weights must have {len(entries)} entries, as x has; got {len(weight_entries)}"
        )
    for index, weight in enumerate(() if weights is None else weight_entries):
        if weight < 0:
            raise _core.InputError(
                f"norm: weights[{index}] is {weight}; expected a weight that is not negative"
            )
    finite_order = None if isinstance(order, float) and order == math.inf else Real(order)
    if finite_order is not None and finite_order < 1:
        raise _core.InputError(f"norm: order must be at least 1; got {order}")
    return _core.weighted_norm(entries, finite_order, weight_entries) if entries else Real(0)
