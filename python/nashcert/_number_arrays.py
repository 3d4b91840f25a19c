"""Converts a user's nested numbers to arrays, without changing any value."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._float_guard import require_unrounded_entries
from ._masked import has_masked_entries
from ._types import Numbers


def _iterate_scalars(numbers: Numbers) -> Iterator[Any]:
    """Yield the entries of `numbers` in row-major order, each in its original type."""
    if hasattr(numbers, "iloc") and numbers.ndim == 2:
        columns = (numbers.iloc[:, i].to_numpy() for i in range(numbers.shape[1]))
        numbers = list(zip(*columns, strict=True))
    if isinstance(numbers, list | tuple):
        for item in numbers:
            yield from _iterate_scalars(item)
    elif isinstance(numbers, int | float):
        yield numbers
    else:
        yield from np.asarray(numbers).flat


def _collect_types(numbers: Numbers) -> set[Any]:
    if isinstance(numbers, list | tuple):
        is_nested = len(numbers) > 0 and np.iterable(numbers[0])
        return set().union(*map(_collect_types, numbers)) if is_nested else set(map(type, numbers))
    dtypes = numbers.dtypes if hasattr(numbers, "columns") else [np.asarray(numbers).dtype]
    return {getattr(dtype, "type", None) for dtype in dtypes}


def _may_be_altered_by_promotion(numbers: Numbers, array: NDArray[Any]) -> bool:
    """Return True if `array` may have rounded a large integer or widened a float of `numbers`."""
    if not isinstance(numbers, list | tuple) and not hasattr(numbers, "columns"):
        return False
    narrow_types = _collect_types(numbers) & {np.float16, np.float32}
    max_magnitude = float(abs(array).max(initial=0, where=np.isfinite(array)))
    return bool(narrow_types - {array.dtype.type} or max_magnitude >= 2**53)


def to_number_array(numbers: Numbers) -> NDArray[Any]:
    """Convert `numbers` exactly to a contiguous array of float64, float32, int64 or objects."""
    if has_masked_entries(numbers):
        raise _core.InputError(
            f"got a {type(numbers).__name__} with masked entries; expected unmasked numbers, "
            "so fill or remove the masked entries"
        )
    try:
        array = np.asarray(numbers)
    except ValueError as error:
        raise _core.InputError(
            f"expected a rectangular array; got a ragged {type(numbers).__name__}: {error}"
        ) from None
    if (
        array.dtype.kind == "f"
        and array is not numbers
        and _may_be_altered_by_promotion(numbers, array)
    ):
        scalars = np.fromiter(_iterate_scalars(numbers), dtype=object, count=array.size)
        array = scalars.reshape(array.shape)
    if array.dtype.kind == "f" and array.dtype.itemsize in (4, 8):
        require_unrounded_entries(array)
        return np.ascontiguousarray(array, dtype=f"f{array.dtype.itemsize}")
    if array.dtype.kind == "f":
        return np.fromiter(array.flat, dtype=object, count=array.size).reshape(array.shape)
    if array.dtype.kind in "bi" or (array.dtype.kind == "u" and array.dtype.itemsize < 8):
        return np.ascontiguousarray(array, dtype=np.int64)
    return np.ascontiguousarray(
        array if array.dtype.kind == "O" else array.astype(str), dtype=object
    )


def concatenate_flat(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Flatten and concatenate `arrays`. Mixed dtypes become objects, so that no value changes."""
    if len({array.dtype for array in arrays}) == 1:
        return np.concatenate([array.ravel() for array in arrays])
    entries = [entry for array in arrays for entry in array.flat]
    return np.fromiter(entries, dtype=object, count=len(entries))


def has_unequal_shapes(rows: Numbers) -> bool:
    return len({np.shape(row) for row in rows}) > 1


def count_axes(table: Numbers) -> int:
    """Count the axes of an array, or the nesting depth of the first entries of lists and dicts."""
    if isinstance(table, Mapping):
        table = list(table.values())
    if isinstance(table, list | tuple) or (
        isinstance(table, np.ndarray) and table.dtype == object and table.ndim
    ):
        return 1 + (count_axes(table[0]) if len(table) > 0 else 0)
    return len(getattr(table, "shape", ()))
