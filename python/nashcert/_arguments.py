"""Checks the arguments of the public functions against their annotations."""

from __future__ import annotations

import functools
import inspect
import math
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from . import _core

_P = ParamSpec("_P")
_T = TypeVar("_T")


class ArgumentError(TypeError, _core.InputError):
    """An argument has the wrong type, or a keyword is unknown."""


#: For each annotation, the types that it accepts and their description in error messages.
_ACCEPTED_TYPES: dict[Any, tuple[Any, str]] = {
    int: (numbers.Integral, "an integer"),
    float: (numbers.Real, "a number"),
    bool: ((numbers.Integral, np.bool_), "True or False"),
    str: (str, "a string"),
    NoneType: (NoneType, "None"),
    os.PathLike: (os.PathLike, "a path"),
    Callable: (Callable, "a function"),
    Mapping: (Mapping, "a dictionary"),
    Iterable: (Iterable, "a list"),
    tuple: ((tuple, list), "a tuple"),
}


def describe_unknown_name(kind: str, name: str, valid_names: Iterable[str]) -> str:
    """Return the error message for an unknown `name`, with the nearest valid one if it is close."""
    names = list(valid_names)
    nearest_name = _core.find_nearest_name(name, names)
    suggestion = f" (did you mean {nearest_name!r}?)" if nearest_name else ""
    return f"unknown {kind} {name!r}{suggestion}; expected one of {', '.join(names)}"


def _list_alternatives(annotation: Any) -> list[Any]:
    """Return the members of a union annotation, with generic types reduced to their origins."""
    origin = get_origin(annotation)
    if origin in (Union, UnionType):
        return [leaf for member in get_args(annotation) for leaf in _list_alternatives(member)]
    if origin is Literal:
        return [str]
    is_collection = isinstance(origin, type) and issubclass(origin, Iterable)
    return [Iterable if is_collection and origin not in _ACCEPTED_TYPES else origin or annotation]


def _make_type_error(label: str, alternatives: list[Any], value: object) -> ArgumentError:
    type_names = [
        _ACCEPTED_TYPES.get(alternative, (alternative, f"a {alternative.__name__}"))[1]
        for alternative in alternatives
    ]
    if _core.Real in alternatives:
        type_names = ["a number", *(["None"] if NoneType in alternatives else [])]
    hint = "; create one with load or Game.from_arrays" if "a Game" in type_names else ""
    return ArgumentError(
        f"{label} must be {' or '.join(type_names)}, not {type(value).__name__}{hint}"
    )


def _validate_argument(label: str, alternatives: list[Any], value: Any) -> Any:
    """Return `value`, cast if `alternatives` is [int] or [bool], or raise an error about `label`.

    `value` must have a type in `alternatives`, and for [int] it must be in [0, 2**64), or in
    [0, 2**31) for a digit count.
    """
    if Any in alternatives:
        return value
    if not any(
        isinstance(value, _ACCEPTED_TYPES.get(alternative, (alternative,))[0])
        for alternative in alternatives
    ):
        raise _make_type_error(label, alternatives, value)
    bit_count = 31 if label.endswith("digits") else 64
    if alternatives == [int] and not 0 <= value < 2**bit_count:
        violation = "negative" if value < 0 else "too large"
        # str() raises ValueError for an integer with thousands of digits.
        value_text = value if abs(value) < 2**256 else "an integer of more than 256 bits"
        raise _core.InputError(
            f"{label} is {violation}: got {value_text}; expected an integer in [0, 2**{bit_count})"
        )
    return alternatives[0](value) if alternatives in ([int], [bool]) else value


def check_arguments(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Decorate `function` so that an argument of the wrong type raises an error that names it.

    The function runs in the default floating-point environment, since NumPy's casts depend on it.
    """
    parameters = inspect.signature(function).parameters

    @functools.cache
    def get_alternatives() -> dict[str, list[Any]]:
        return {name: _list_alternatives(hint) for name, hint in get_type_hints(function).items()}

    def validate_parameter(name: str, annotation_name: str, value: Any) -> Any:
        return _validate_argument(
            f"{function.__name__}: {name}", get_alternatives().get(annotation_name, [Any]), value
        )

    positional_names = [p.name for p in parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
    name_by_kind = {p.kind: p.name for p in parameters.values()}
    args_name = name_by_kind.get(inspect.Parameter.VAR_POSITIONAL, "")
    kwargs_name = name_by_kind.get(inspect.Parameter.VAR_KEYWORD, "")

    @functools.wraps(function)
    def call_with_validation(*arguments: _P.args, **keywords: _P.kwargs) -> _T:
        __tracebackhide__ = True  # pytest omits this frame from its tracebacks.
        if not kwargs_name and (unknown_names := keywords.keys() - parameters.keys()):
            valid_names = (name for name in parameters if name not in ("self", "cls"))
            message = describe_unknown_name("keyword", min(unknown_names), valid_names)
            raise ArgumentError(f"{function.__name__}: {message}")
        argument_names = positional_names + [args_name] * (len(arguments) - len(positional_names))
        call: Callable[..., _T] = function
        with _core.DefaultFloatScope():
            return call(
                *(
                    validate_parameter(name, name, value)
                    for name, value in zip(argument_names, arguments, strict=False)
                ),
                **{
                    name: validate_parameter(
                        name, name if name in parameters else kwargs_name, value
                    )
                    for name, value in keywords.items()
                },
            )

    return call_with_validation


def call_user_code(callback: Callable[..., _T], *arguments: Any) -> _T:
    """Call `callback` in the floating-point environment that the user had set."""
    with _core.CallbackFloatScope():
        return callback(*arguments)


def to_string_list(parameter_name: str, values: Iterable[str]) -> list[str]:
    """Convert a string or an iterable of strings to a list; errors name `parameter_name`."""
    items = [values] if isinstance(values, str) else list(values)
    return [
        _validate_argument(f"{parameter_name}[{i}]", [str], item) for i, item in enumerate(items)
    ]


def to_real(parameter_name: str, number: Any) -> _core.Real:
    """Convert `number` exactly; errors name `parameter_name`."""
    try:
        return _core.Real(number)
    except _core.InputError as error:
        raise type(error)(f"{parameter_name}: {error}") from None


def to_optional_real(parameter_name: str, number: Any) -> _core.Real | None:
    return None if number is None else to_real(parameter_name, number)


def make_entropy_weights(
    temperature: Any = None, tau: Any = None, max_tau: Any = None
) -> _core.EntropyWeights:
    weights = {"temperature": temperature, "tau": tau, "max_tau": max_tau}
    return _core.EntropyWeights(
        *(to_optional_real(name, weight) for name, weight in weights.items())
    )


def format_parameters(parameters: Mapping[str, Any]) -> dict[str, str]:
    """Validate the names of a paper's parameters, and format their values for the C++ library."""
    if unknown_names := parameters.keys() - set(_core.get_parameter_names()):
        raise ArgumentError(
            describe_unknown_name("parameter", min(unknown_names), _core.get_parameter_names())
        )
    return {
        name: str(value)
        if isinstance(value, str) or value == math.inf
        else _core.format_number(value)
        for name, value in parameters.items()
        if value is not None
    }


@check_arguments
def set_threads(count: int) -> None:
    """Limit the number of threads that nashcert uses.

    No result depends on the number of threads.

    Parameters
    ----------
    count : int
        The maximum number of threads, or 0 for one thread per core.

    Raises
    ------
    InputError
        If ``count`` is not a non-negative integer.
    """
    _core.set_threads(count)
