"""Converts a table of transitions to columns of text, which the library parses like a CSV file."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _core
from ._arguments import ArgumentError
from ._float_guard import require_unrounded_entries


def get_column_names(table: Any) -> list[Any] | None:
    """Return the column names of a DataFrame, structured array or dictionary, or else None."""
    if isinstance(table, Mapping):
        return list(table)
    column_names = getattr(table, "columns", getattr(getattr(table, "dtype", None), "names", None))
    return None if column_names is None else list(column_names)


def read_columns(table: Any) -> tuple[list[str], list[list[str]]]:
    """Return the column names of `table`, and the text of each column's fields."""
    if hasattr(table, "reset_index") and any(table.index.names):
        table = table.reset_index()
    column_names = get_column_names(table)
    if column_names is None:
        table = _transpose_records(table)
        column_names = list(table)
    if duplicate_names := [name for name in column_names if column_names.count(name) > 1]:
        raise _core.InputError(
            f"table has two columns with the name {duplicate_names[0]!r}; expected unique names"
        )
    return list(map(str, column_names)), [
        _format_column(name, table[name]) for name in column_names
    ]


def _transpose_records(records: Any) -> dict[Any, list[Any]]:
    expectation = (
        "from_transitions: table must be a DataFrame, a dictionary of columns, or a list of "
        "dictionaries or named tuples"
    )
    if not isinstance(records, Iterable) or isinstance(records, str):
        raise ArgumentError(f"{expectation}; got {type(records).__name__}")
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in records]
    if not rows:
        raise ArgumentError("from_transitions: table has 0 rows; expected at least one")
    for index, row in enumerate(rows):
        if not isinstance(row, Mapping):
            raise ArgumentError(f"{expectation}; got {type(row).__name__} at index {index}")
    column_names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in column_names}


def _format_column(column_name: Any, column: Any) -> list[str]:
    if isinstance(column, str | Mapping) or not isinstance(column, Iterable):
        raise ArgumentError(
            f"from_transitions: the column {column_name!r} must be a list, "
            f"not {type(column).__name__}"
        )
    if hasattr(column, "to_numpy"):
        column = np.asarray(column.to_numpy())
    if type(column) is np.ndarray and column.ndim == 1 and column.dtype in (np.int64, np.float64):
        require_unrounded_entries(column)
        values, indices = np.unique(column, return_inverse=True)
        texts = ["" if math.isnan(value) else repr(value) for value in values.tolist()]
        return [texts[index] for index in indices.tolist()]
    return list(map(_format_field, column))


def _format_field(field: Any) -> str:
    """Format one `field` as text. A missing value (None, NA or NaN) becomes the empty string."""
    is_float = isinstance(field, float | np.floating)
    if field is None or type(field).__name__ == "NAType" or (is_float and math.isnan(field)):
        return ""
    if isinstance(field, _core.Real) or (is_float and math.isfinite(field)):
        return _core.format_number(field)
    return str(field)
