"""Signatures, types and docstrings of everything that a user can reach from the package."""

import inspect
import re
import sys
import typing
from functools import cached_property

import nashcert
import nashcert.strategies
import pytest
from nashcert import _records

MODULES = (nashcert, nashcert.testing, nashcert.strategies)
#: These classes are built by users. Every other class is a result with an internal constructor.
CONSTRUCTED_CLASSES = (nashcert.Enclosure, nashcert.Real)
MAX_ANNOTATION_LENGTH = 70


def is_own(item):
    return (getattr(item, "__module__", None) or "").startswith("nashcert")


def get_function(member):
    if isinstance(member, cached_property):
        return member.func
    return getattr(member, "fget", getattr(member, "__func__", member))


def evaluate_annotation(annotation, owner):
    """Resolve a string annotation. A type that is imported only for type checkers is `object`."""
    annotation = getattr(annotation, "__forward_arg__", annotation)
    namespace = dict(vars(sys.modules[owner.__module__]))
    while isinstance(annotation, str):
        try:
            annotation = eval(annotation, namespace)
        except NameError as error:
            namespace[error.name] = object
    return annotation


def list_value_types(annotation):
    """List the types in `annotation`, other than the type parameters of arrays and callables."""
    origin = typing.get_origin(annotation) or annotation
    if getattr(origin, "__name__", "") in ("ndarray", "NDArray", "Callable", "Literal"):
        return [origin]
    return [origin, *(t for item in typing.get_args(annotation) for t in list_value_types(item))]


def collect_api():
    """Return the public callables, properties and attributes, following each declared type."""
    callables, properties, attributes, classes = {}, {}, {}, set()

    def visit_annotation(annotation, owner):
        types = list_value_types(evaluate_annotation(annotation, owner))
        for item in types:
            if isinstance(item, type) and is_own(item):
                visit_class(item)
        return types

    def visit_function(name, function, table):
        table[name] = function, visit_annotation(function.__annotations__["return"], function)

    def visit_class(cls):
        for base in filter(is_own, cls.__mro__):
            if base in classes:
                continue
            classes.add(base)
            for name, annotation in inspect.get_annotations(base).items():
                if not name.startswith("_"):
                    attributes[f"{base.__name__}.{name}"] = visit_annotation(annotation, base)
            for name, member in vars(base).items():
                function = get_function(member)
                is_public = not name.startswith("_") or name in ("__getitem__", "__iter__")
                if is_public and callable(function) and not isinstance(function, type):
                    is_property = isinstance(member, property | cached_property)
                    table = properties if is_property or name.startswith("_") else callables
                    visit_function(f"{base.__name__}.{name}", function, table)

    for module in MODULES:
        for name in module.__all__:
            item = getattr(module, name)
            if isinstance(item, type):
                visit_class(item)
            elif callable(item):
                visit_function(name, item, callables)
    return callables, properties, attributes, classes


CALLABLES, PROPERTIES, ATTRIBUTES, CLASSES = collect_api()
SIGNED_ITEMS = {name: function for name, (function, _) in CALLABLES.items()} | {
    cls.__name__: cls for cls in CONSTRUCTED_CLASSES
}


def list_undocumented_parameters(function):
    docstring = inspect.getdoc(function) or ""
    return [
        name
        for name in inspect.signature(function).parameters
        if name not in ("self", "cls")
        and not re.search(rf"^\*{{0,2}}{name} : \S.*\n    \S", docstring, re.MULTILINE)
    ]


def list_unreadable_annotations(function):
    signature = inspect.signature(function)
    annotations = [p.annotation for p in signature.parameters.values()]
    texts = map(inspect.formatannotation, [*annotations, signature.return_annotation])
    return [
        text
        for text in texts
        if len(text) > MAX_ANNOTATION_LENGTH or re.search(r"nashcert\._|_core\.|numpy\.", text)
    ]


def test_walk_reaches_nested_result_types():
    assert {"solve", "Game.from_arrays", "Quantities.npg", "Real.exp"} <= CALLABLES.keys()
    assert "Step.value" in PROPERTIES and "RatePoint.error" in ATTRIBUTES
    assert _records.Record in CLASSES


def test_nothing_returns_any():
    result_types = {name: types for name, (_, types) in (CALLABLES | PROPERTIES).items()}
    assert [
        name for name, types in (result_types | ATTRIBUTES).items() if typing.Any in types
    ] == []


@pytest.mark.parametrize("name", SIGNED_ITEMS)
def test_signature_is_readable_and_documented(name):
    assert inspect.getdoc(SIGNED_ITEMS[name])
    assert list_unreadable_annotations(SIGNED_ITEMS[name]) == []
    if name != "EnclosureArray.astype":  # It forwards its arguments to NumPy.
        assert list_undocumented_parameters(SIGNED_ITEMS[name]) == []


def test_classes_and_properties_have_docstrings():
    items = {name: item for name, (item, _) in PROPERTIES.items() if "__" not in name}
    items |= {cls.__name__: cls for cls in CLASSES if not cls.__name__.startswith("_")}
    assert [name for name, item in items.items() if not item.__doc__] == []


def test_checks_reject_faulty_function():
    def solve_badly(a, b: nashcert.Real, c) -> list[typing.Any] | None:
        """Solve.

        Parameters
        ----------
        a, b : int
            A shared entry.
        c : int
            A separate entry.
        """

    assert list_undocumented_parameters(solve_badly) == ["a", "b"]
    assert list_unreadable_annotations(solve_badly) == ["nashcert._core.Real"]
    assert typing.Any in list_value_types(solve_badly.__annotations__["return"])


def test_native_operators_have_signatures():
    assert "other: Number) -> Real" in nashcert.Real.__add__.__doc__
    assert "other: Number) -> bool" in nashcert.Real.__lt__.__doc__
