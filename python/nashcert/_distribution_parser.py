"""Converts float probabilities to exact distributions."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from . import _core


@lru_cache(maxsize=4096, typed=True)
def to_fraction(number: Any) -> Fraction:
    return _core.parse_fraction(_core.format_number(number))


@lru_cache(maxsize=4096, typed=True)
def _snap_to_small_fraction(p: Any) -> Fraction:
    """Return the fraction with a denominator up to 10,000 that is nearest to `p`.

    Return the exact value of `p` instead, unless `p` is a float and that fraction is positive and
    within 4e-16 of it.
    """
    candidate = to_fraction(p).limit_denominator(10_000)
    is_rounded = isinstance(p, float) and candidate > 0 and abs(candidate - to_fraction(p)) < 4e-16
    return candidate if is_rounded else to_fraction(p)


class DistributionParser:
    """Parses and normalises distributions, and records whether that changed any probability."""

    def __init__(self) -> None:
        self._has_changed = False

    def parse_probabilities(self, distribution: Iterable[Any]) -> list[Fraction]:
        input_probabilities = list(distribution)
        probabilities = [_snap_to_small_fraction(p) for p in input_probabilities]
        probability_sum = sum(probabilities, Fraction(0))
        if any(p < 0 for p in probabilities) or abs(probability_sum - 1) > 1e-6:
            raise _core.InputError(
                f"the probabilities {input_probabilities} are not a distribution: they must be "
                "non-negative and sum to 1 within 1e-6"
            )
        probabilities = [p / probability_sum for p in probabilities]
        self._has_changed = self._has_changed or probabilities != [
            to_fraction(p) for p in input_probabilities
        ]
        return probabilities

    def get_notes(self) -> list[str]:
        if not self._has_changed:
            return []
        return [
            "Each probability within 4e-16 of a fraction with a denominator up to 10,000, such as "
            "1/3, was replaced by that fraction. Each distribution was then divided by its sum."
        ]
