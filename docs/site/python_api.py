"""Generates the Python API pages from `__all__`, and lists them in docs/api-python.md."""

import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import nashcert
from api_pages import (
    REPOSITORY_ROOT,
    format_heading,
    format_toctree,
    link_table_names,
    make_mention_key,
    write_directory,
)
from sphinx.application import Sphinx

PUBLIC_SUBMODULES = ["nashcert.testing", "nashcert.strategies"]


def find_member_types(owner: type, visited_types: set[type]) -> Iterator[type]:
    """Yield, recursively, the package's classes that the public members of `owner` hold or return.

    The classes in `visited_types` are omitted, and each class that is yielded is added to it.
    """
    for base in owner.__mro__:
        annotations = dict(inspect.get_annotations(base))
        for name, member in vars(base).items():
            function = getattr(member, "fget", getattr(member, "func", member))
            if inspect.isfunction(function):
                annotations[name] = function.__annotations__.get("return")
        # Annotations are matched as text, as some name imports that only type checkers see.
        text = str([annotation for name, annotation in annotations.items() if name[0] != "_"])
        for name in re.findall(r"\b[A-Z]\w+", text):
            member_type = getattr(sys.modules[base.__module__], name, None)
            if (
                isinstance(member_type, type)
                and member_type.__module__.startswith("nashcert.")
                and member_type not in visited_types
            ):
                visited_types.add(member_type)
                yield member_type
                yield from find_member_types(member_type, visited_types)


def format_class(name: str, documented_class: type) -> str:
    """Document a class. Its constructor's parameters are hidden unless its docstring has them."""
    signature = "" if "Parameters\n" in (documented_class.__doc__ or "") else "()"
    return (
        f".. autoclass:: {name}{signature}\n   :members:\n   :undoc-members:\n"
        "   :inherited-members: tuple, dict, list, ndarray, BaseException\n\n"
    )


def format_method_links(name: str, documented_class: type) -> str:
    """List a class's methods and properties as links, if the class has more than ten."""
    member_names = {
        member_name
        for base in documented_class.__mro__
        if base.__module__.startswith("nashcert") and not issubclass(base, tuple)
        for member_name in vars(base)
        if not member_name.startswith("_")
    }
    links = [f":py:obj:`~{name}.{member_name}`" for member_name in sorted(member_names)]
    return f"Methods and properties: {', '.join(links)}.\n\n" if len(links) > 10 else ""


@cache
def generate_pages() -> dict[str, dict[str, str]]:
    """Return each page's text by kind and name. The names in docs/api-python.md come first."""
    sort_key = make_mention_key((REPOSITORY_ROOT / "docs/api-python.md").read_text())
    members = {name: getattr(nashcert, name) for name in sorted(nashcert.__all__, key=sort_key)}
    visited_types = {member for member in members.values() if inspect.isclass(member)}
    function_groups, class_pages = defaultdict(list), {}
    for name, member in members.items():
        if inspect.isclass(member):
            text = format_heading(name) + format_method_links(f"nashcert.{name}", member)
            text += format_class(f"nashcert.{name}", member)
            for other in find_member_types(member, visited_types):
                text += format_class(f"{other.__module__}.{other.__name__}", other)
            class_pages[name] = text
        elif callable(member):
            function_groups[member.__module__.rpartition(".")[2].lstrip("_")].append(name)
    function_pages = {
        group: format_heading(", ".join(names))
        + "".join(f".. autofunction:: nashcert.{name}\n\n" for name in names)
        for group, names in function_groups.items()
    }
    module_pages = {
        name: format_heading(name) + f".. automodule:: {name}\n   :members:\n"
        for name in PUBLIC_SUBMODULES
    }
    return {"functions": function_pages, "classes": class_pages, "modules": module_pages}


def write_pages(_app: Sphinx) -> None:
    for kind, pages in generate_pages().items():
        texts_by_path = {f"{name}.rst": text for name, text in pages.items()}
        write_directory(REPOSITORY_ROOT / "docs/api" / kind, texts_by_path)


def extend_overview(_app: Sphinx, document_name: str, source: list[str]) -> None:
    if document_name == "docs/api-python":
        source[0] = link_table_names(source[0], "py:obj", "nashcert.")
        for kind, pages in generate_pages().items():
            source[0] += format_toctree(kind.capitalize(), (f"api/{kind}/{name}" for name in pages))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", write_pages)
    app.connect("source-read", extend_overview)
    return {"parallel_read_safe": True}
