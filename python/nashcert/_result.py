"""The base class of the commands' results: a typed JSON document with text and HTML reports."""

from __future__ import annotations

import contextlib
import html
import pathlib
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from . import _core
from ._arguments import check_arguments
from ._enclosure import DEFAULT_FLOAT_DIGITS, Enclosure
from ._records import JsonValue, Record, Row, convert_members, get_declared_types, parse_result_json
from ._summary import MAX_DISPLAYED_STATES, format_summary, summarise_document
from ._types import Path

#: The maximum number of characters of HTML that a notebook cell receives.
_MAX_HTML_LENGTH = 1_000_000


class Rounding(Row):
    """A summary of the input distributions that were divided by their sums."""

    #: The number of distributions whose sum was not exactly 1.
    count: int
    #: The largest distance of such a sum from 1, as an exact number in a string.
    largest: str


class _StoredReport:
    """The rendered forms of a native report. Pickles refer to it and its attributes by name."""

    def __init__(self, report: _core.Report | _StoredReport) -> None:
        self.status: int = report.status
        self.inputs: list[pathlib.Path] = report.inputs
        self._texts = (
            report.to_json(),
            report.to_text(),
            report.to_html(),
            report.to_html_fragment(),
        )
        self._latex: str = report.to_latex()
        self._sides: _core.SidesByClaim = report.get_sides()

    def to_json(self) -> str:
        return self._texts[0]

    def to_text(self) -> str:
        return self._texts[1]

    def to_html(self) -> str:
        return self._texts[2]

    def to_html_fragment(self) -> str:
        return self._texts[3]

    def to_latex(self) -> str:
        return self._latex

    def get_sides(self) -> _core.SidesByClaim:
        return self._sides


class Result:
    """The base class of the results that nashcert's functions return.

    - Each key of the matching command's JSON document is an attribute. A declared attribute is None
      if the document omits its key.
    - ``repr(result)`` is a short summary, and ``print(result)`` shows the command's full text.
    - A notebook shows the result as an HTML report, unless the report is very large.
    - A result is true if its ``status`` is 0, so ``assert result`` passes only on success.
    - A result can be pickled.
    """

    #: The name and version of the JSON format, such as "nashcert-solution/1".
    format: str
    #: Messages about input that was inferred, ignored or normalised.
    notes: list[str]
    #: A summary of the input distributions that were normalised, or None if there were none.
    rounding: Rounding | None
    #: The number of proved digits that float() requires of the enclosures.
    _digits: int | None = None
    #: The number of states if the document has tables by state, and otherwise 0.
    _state_count: int = 0

    def __init__(self, report: _core.Report, digits: int | None = None) -> None:
        self._make_report: Callable[[], _core.Report] = lambda: report
        self._digits = min(report.digits, DEFAULT_FLOAT_DIGITS) if digits is None else digits

    @cached_property
    def _report(self) -> _core.Report | _StoredReport:
        return self._make_report()

    @property
    def status(self) -> int:
        """The exit status of the matching command.

        It is 0 for success, 1 for a refuted claim or a wrong answer, and 3 for an undecided result.
        """
        return self._report.status

    def __bool__(self) -> bool:
        """Return True if `status` is 0, so `assert check(...)` fails for an undecided claim too."""
        return self.status == 0

    @cached_property
    def data(self) -> Record:
        """The JSON document as a dictionary, with an ``Enclosure`` for each computed number."""
        document = parse_result_json(self.to_json(), self._digits)
        return Record(convert_members(document, type(self)))

    def to_json(self) -> str:
        """Return the JSON document as text, as the command prints it with ``--json``."""
        return self._report.to_json()

    def to_latex(self) -> str:
        """Return the tables and any counterexample as a LaTeX fragment that needs no package."""
        return self._report.to_latex()

    @check_arguments
    def save(self, path: Path) -> None:
        """Write the result to a file.

        Parameters
        ----------
        path : path-like
            The output file. Its extension selects the format: .json for the JSON document, .html
            for the report page, .txt for the printed text, or .tex for the tables.

        Raises
        ------
        InputError
            If the extension is unknown, or ``path`` is one of the files that the result was
            computed from.
        OSError
            If the file cannot be written.
        """
        report = self._report
        formatters = {
            ".json": report.to_json,
            ".html": report.to_html,
            ".htm": report.to_html,
            ".txt": report.to_text,
            ".tex": report.to_latex,
        }
        formatter = formatters.get(pathlib.Path(path).suffix.lower(), report.to_json)
        _core.write_text(path, formatter(), list(formatters), report.inputs)

    if not TYPE_CHECKING:  # Type checkers must see only the declared attributes.

        def __getattr__(self, name: str) -> Any:
            if not name.startswith("_") and (
                name in get_declared_types(type(self)) or name in self.data
            ):
                return self.data.get(name)
            raise AttributeError(
                f"{type(self).__name__} has no attribute {name!r}; expected a name in dir(result) "
                "or a key of result.data"
            )

        def __dir__(self) -> list[str]:
            return [*super().__dir__(), *get_declared_types(type(self))]

    def __getitem__(self, key: str) -> JsonValue:
        return cast("JsonValue", self.data[key])

    def _summarise(self) -> dict[str, object]:
        """Return the main numbers or verdicts by name, without rendering a large table."""
        if self._state_count > MAX_DISPLAYED_STATES and "data" not in vars(self):
            return {"status": self.status, "states": self._state_count}
        return {"status": self.status, **self._summarise_data()}

    def _summarise_data(self) -> dict[str, object]:
        keys = (key for key in get_declared_types(type(self)) if key not in Result.__annotations__)
        return summarise_document(self.data, keys)

    def __repr__(self) -> str:
        return format_summary(type(self).__name__, self._summarise())

    def __str__(self) -> str:
        return self._report.to_text().rstrip()

    def _repr_html_(self) -> str:
        if self._state_count <= MAX_DISPLAYED_STATES:
            fragment = self._report.to_html_fragment()
            if len(fragment) <= _MAX_HTML_LENGTH:
                return fragment
        return (
            f'<div class="nashcert"><pre>{html.escape(repr(self))}</pre><p>The report is too large '
            "to show here. Call <code>print(result)</code> for its text, or "
            '<code>result.save("report.html")</code> for its page.</p></div>'
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_report": _StoredReport(self._report), "_make_report": None}


class LazyResult(Result):
    """A result whose cached properties are computed on first access, from `_game` and `_core`."""

    def _parse_enclosure(self, text: str) -> Enclosure:
        return cast(Enclosure, parse_result_json(text, self._digits))

    def __getstate__(self) -> dict[str, Any]:
        """Evaluate the subclass's cached properties, which an unpickled copy cannot compute."""
        state = super().__getstate__()
        for name, attribute in vars(type(self)).items():
            with contextlib.suppress(_core.NotApplicable):
                if isinstance(attribute, cached_property):
                    state[name] = getattr(self, name)
        return state | {"_game": None, "_core": None}
