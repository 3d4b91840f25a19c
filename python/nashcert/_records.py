"""Converts parsed JSON objects to the record types that their annotations declare."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import cache, partial
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, TypeAlias, get_args, get_origin, get_type_hints

from ._enclosure import Enclosure, parse_endpoint
from ._summary import abbreviate, format_summary

#: Returns the type annotations of a class, with caching.
get_declared_types: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


class Row(dict[str, Any]):
    """A dictionary whose items are also attributes.

    A declared attribute is None if its key is absent.
    """

    if not TYPE_CHECKING:  # Type checkers must see only the declared attributes.

        def __getattr__(self, name: str) -> Any:
            if name in self or name in get_declared_types(type(self)):
                return self.get(name)
            raise AttributeError(
                f"{type(self).__name__} has no attribute {name!r}; expected one of {list(self)}"
            )

        def __dir__(self) -> list[str]:
            return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        # Numbers and verdicts come first, so that long text and tables are omitted first.
        leading_names = ("id", "task", "algorithm", "k", "at", "verdict", "outcome", "form")
        names = sorted(
            self,
            key=lambda name: (name not in leading_names, isinstance(self[name], str | list | dict)),
        )
        return format_summary(type(self).__name__, {name: self[name] for name in names})

    def __str__(self) -> str:
        return repr(_to_builtin_containers(self))


class Record(Row):
    """A dictionary from a JSON document whose keys are not fixed, such as a game or a table by
    state.

    Its items are also attributes. ``repr`` shows the first items, and ``print`` shows all.
    """

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __repr__(self) -> str:
        return abbreviate(self, 240)


#: A member of a result's JSON document.
JsonValue: TypeAlias = "Enclosure | Row | list[JsonValue] | str | int | float | bool | None"


def _to_builtin_containers(value: object) -> object:
    if isinstance(value, dict):
        return {key: _to_builtin_containers(item) for key, item in value.items()}
    return list(map(_to_builtin_containers, value)) if isinstance(value, list) else value


def _decode_object(digits: int | None, members: dict[str, Any]) -> Record | Enclosure:
    if members.keys() == {"lower", "upper"} and isinstance(members["lower"], str):
        return Enclosure(parse_endpoint(members["lower"]), parse_endpoint(members["upper"]), digits)
    return Record(members)


def parse_result_json(text: str, digits: int | None = None) -> Any:
    """Parse a result document, converting each {lower, upper} to an Enclosure with `digits`."""
    return json.loads(text, object_hook=partial(_decode_object, digits))


def _is_row_type(annotation: Any) -> bool:
    is_class = get_origin(annotation) is None and isinstance(annotation, type)
    return is_class and issubclass(annotation, Row)


def _apply_declared_type(value: Any, annotation: Any) -> Any:
    """Convert each JSON object in `value` to the Row subclass that `annotation` declares for it."""
    if value is None or annotation is None:
        return value
    origin = get_origin(annotation)
    type_arguments = [argument for argument in get_args(annotation) if argument is not NoneType]
    if origin is UnionType:
        return _apply_declared_type(value, type_arguments[0])
    if origin is list and _is_row_type(type_arguments[0]):
        return [_apply_declared_type(item, type_arguments[0]) for item in value]
    if origin is dict:
        return Record(
            {key: _apply_declared_type(item, type_arguments[1]) for key, item in value.items()}
        )
    return annotation(convert_members(value, annotation)) if _is_row_type(annotation) else value


def convert_members(members: dict[str, Any], record_type: type) -> dict[str, Any]:
    """Convert each of `members` to the type that `record_type` declares for its key, if any."""
    declared_types = get_declared_types(record_type)
    return {
        key: _apply_declared_type(value, declared_types.get(key)) for key, value in members.items()
    }
