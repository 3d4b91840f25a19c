"""The NumPy array type of Enclosures, for which NumPy's ufuncs and tolerance checks work."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import Real

#: The ufuncs that NumPy does not define for objects, as functions of an entry's two endpoints.
_PREDICATES: dict[np.ufunc, Callable[[Any, Any], bool]] = {
    np.isnan: lambda lower, upper: not lower <= upper,
    np.isinf: lambda lower, upper: math.inf in (lower, -upper),
    np.isfinite: lambda lower, upper: -math.inf < lower and upper < math.inf,
}


def _to_base_array(operand: Any) -> Any:
    """Convert a ufunc's operand to an ndarray, in which a float32 keeps its shortest decimal."""
    array = np.asarray(operand)
    if array.dtype.kind != "f" or array.dtype.itemsize == 8:
        return array
    entries = (Real(x) if np.isfinite(x) else float(x) for x in array.flat)
    return np.fromiter(entries, dtype=object, count=array.size).reshape(array.shape)


def apply_ufunc(ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
    """Implement `__array_ufunc__` for Enclosure and EnclosureArray."""
    if "out" in options:
        options["out"] = tuple(out if out is None else np.asarray(out) for out in options["out"])
    arrays = list(map(_to_base_array, operands))
    if ufunc in _PREDICATES and method == "__call__":
        endpoints = ((getattr(x, "lower", x), getattr(x, "upper", x)) for x in arrays[0].flat)
        flags = np.array([_PREDICATES[ufunc](*pair) for pair in endpoints], dtype=bool)
        return flags.reshape(arrays[0].shape)[()]
    result = getattr(ufunc, method)(*arrays, **options)
    is_object_array = isinstance(result, np.ndarray) and result.dtype == object
    return result.view(EnclosureArray) if is_object_array else result


class EnclosureArray(np.ndarray[Any, np.dtype[np.object_]]):
    """A NumPy object array of ``Enclosure``.

    Unlike a plain object array, it supports ``np.isnan``, ``np.isinf`` and ``np.isfinite``, which
    ``np.isclose`` and ``np.testing.assert_allclose`` call. ``array.astype(float)`` gives the
    midpoints as a plain float64 array.
    """

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        return apply_ufunc(ufunc, method, *operands, **options)

    def astype(self, *arguments: Any, **options: Any) -> NDArray[Any]:
        """Return a plain ndarray with another dtype, as ``numpy.ndarray.astype`` does."""
        converted: NDArray[Any] = np.asarray(self).astype(*arguments, **options)
        return converted


def to_enclosure_array(enclosures: Sequence[object]) -> EnclosureArray:
    return np.fromiter(enclosures, dtype=object, count=len(enclosures)).view(EnclosureArray)
