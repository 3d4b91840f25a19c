"""Builds the one-line reprs of results, whose length and cost do not depend on the game's size."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ._core import Real
from ._enclosure import Enclosure
from ._number_format import format_interval

#: A result of a game with more states is neither computed nor rendered only to be displayed.
MAX_DISPLAYED_STATES = 200
_MAX_SUMMARY_LENGTH = 300
#: The maximum number of entries that are shown of a list, an array or a dictionary.
MAX_ITEM_COUNT = 6
_MAX_STRING_LENGTH = 60


def _join_items(texts: Iterable[str], item_count: int, max_length: int) -> str:
    """Join the first of `item_count` texts that fit in `max_length`, and count the others."""
    shown_texts: list[str] = []
    for text in texts:
        max_length -= len(text) + 2
        if max_length < 0 and shown_texts:
            break
        shown_texts.append(text)
    omitted_count = item_count - len(shown_texts)
    return ", ".join(shown_texts + [f"... {omitted_count:,} more"] * (omitted_count > 0))


def _format_number(number: Enclosure | Real | Fraction) -> str:
    lower, upper = (
        (number, number) if isinstance(number, Fraction) else (number.lower, number.upper)
    )
    text = format_interval(lower, upper, ".6g")
    if not text.startswith("["):
        return text
    return min(str(number), format_interval(lower, upper, ".3g"), key=len)


def abbreviate(value: Any, max_length: int = 120, depth: int = 3) -> str:
    """Format `value` in about `max_length` characters, reading only its first entries."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, Enclosure | Real | Fraction):
        return _format_number(value)
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, str):
        is_long = len(value) > _MAX_STRING_LENGTH
        return repr(value[:_MAX_STRING_LENGTH] + "..." * is_long)
    if not isinstance(value, Mapping | list | tuple | np.ndarray):
        text = repr(value).partition("\n")[0]
        return text[:_MAX_STRING_LENGTH] + "..." * (len(text) > _MAX_STRING_LENGTH)

    def format_item(item: Any) -> str:
        if isinstance(value, Mapping):
            return (
                f"{abbreviate(item, 20, 1)}: {abbreviate(value[item], max_length // 2, depth - 1)}"
            )
        return abbreviate(item, max_length // 2, depth - 1)

    items = itertools.islice(value, MAX_ITEM_COUNT if depth > 0 else 0)
    text = _join_items(map(format_item, items), len(value), max_length)
    return f"{{{text}}}" if isinstance(value, Mapping) else f"[{text}]"


def format_summary(type_name: str, fields: Mapping[str, object]) -> str:
    """Format the first `fields` that are not None as "<type_name name=value, ...>"."""
    names = [name for name, value in fields.items() if value is not None]
    texts = (f"{name}={abbreviate(fields[name])}" for name in names)
    return f"<{type_name} {_join_items(texts, len(names), _MAX_SUMMARY_LENGTH)}>"


def _describe_verdict(claim: Mapping[str, Any]) -> str:
    remarks = [
        {"corrected": "corrected form", "printed": "as printed"}.get(claim.get("form", "")),
        "vacuous" if claim.get("vacuous") else None,
    ]
    remark_text = ", ".join(filter(None, remarks))
    return f"{claim['verdict']} ({remark_text})" if remark_text else claim["verdict"]


def _summarise_claims(claims: Sequence[Mapping[str, Any]]) -> dict[str, object]:
    if not claims or "verdict" not in claims[0]:
        return {"claims": [claim["id"] for claim in claims]}
    if len(claims) <= 3:
        ratios = [claim["ratio"] for claim in claims if "ratio" in claim]
        verdicts = {claim["id"]: _describe_verdict(claim) for claim in claims}
        return {"verdicts": verdicts, "ratios": ratios or None}
    refuted_ids = [claim["id"] for claim in claims if claim["verdict"] in ("fails", "rejected")]
    return {
        "refuted": refuted_ids or None,
        "verdict_counts": Counter(
            "vacuous"
            if claim.get("vacuous") and claim["verdict"] in ("holds", "agrees", "consistent")
            else claim["verdict"]
            for claim in claims
        ),
        "in_corrected_form": sum(claim.get("form") == "corrected" for claim in claims) or None,
    }


def summarise_document(document: Mapping[str, Any], keys: Iterable[str]) -> dict[str, object]:
    """Select the main numbers or verdicts of a result: its list of outcomes, or else its `keys`."""
    if "claims" in document:
        return _summarise_claims(document["claims"])
    if "tasks" in document:
        tasks = sorted(document["tasks"], key=lambda task: task.get("passed") is not False)
        return {"outcomes": {task["task"]: task["outcome"] for task in tasks}}
    if "runs" in document:
        return {
            "last_gaps": {
                run["algorithm"]: step["response_gap" if run["one_sided"] else "gap"]
                for run in document["runs"]
                for step in run["iterations"][-1:]
            }
        }
    return {key: document.get(key) for key in keys}
