"""The base class of the results for a batch of policies."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import numpy as np

from ._enclosure_array import EnclosureArray, to_enclosure_array
from ._result import Result
from ._summary import MAX_ITEM_COUNT, format_summary

_Item = TypeVar("_Item", bound=Result)


def stack_arrays(arrays: list[Any]) -> Any:
    """Stack arrays along a new axis. Lists by state stay in a list, and None stays None."""
    if arrays[0] is None:
        return None
    return arrays if isinstance(arrays[0], list) else np.array(arrays)


class Batch(Generic[_Item]):
    """A sequence of results, whose attributes a subclass stacks along a leading axis."""

    def __init__(self, results: list[_Item]) -> None:
        self._results = results

    def _stack(self, name: str) -> Any:
        return stack_arrays([getattr(result, name) for result in self._results])

    def _stack_gaps(self, name: str) -> EnclosureArray | None:
        gaps = [getattr(result, name) for result in self._results]
        return None if gaps[0] is None else to_enclosure_array(gaps)

    def __len__(self) -> int:
        return len(self._results)

    def __getitem__(self, index: int) -> _Item:
        return self._results[index]

    def __iter__(self) -> Iterator[_Item]:
        return iter(self._results)

    def __repr__(self) -> str:
        # Entries past the first few are counted but not shown, so they are not computed.
        summaries = [result._summarise() for result in self._results[:MAX_ITEM_COUNT]]
        omitted_entries = [None] * (len(self) - len(summaries))
        return format_summary(
            type(self).__name__,
            {"size": len(self)}
            | {
                name: [summary[name] for summary in summaries] + omitted_entries
                for name in summaries[0]
                if all(summary.get(name) is not None for summary in summaries)
            },
        )

    def __str__(self) -> str:
        return "\n".join(f"{index}: {result!r}" for index, result in enumerate(self))
