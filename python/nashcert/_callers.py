"""Identifies the library functions that call an Enclosure's operators in a way that needs care."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from fractions import Fraction
from types import FrameType


def _iterate_library_frames() -> Iterator[tuple[str, FrameType]]:
    """Yield each calling frame and its module name, up to the first outside nashcert and NumPy."""
    frame = inspect.currentframe()
    while frame is not None:
        module_name = frame.f_globals.get("__name__", "")
        yield module_name, frame
        if module_name.partition(".")[0] not in ("nashcert", "numpy"):
            return
        frame = frame.f_back


def is_inside_tolerance_check() -> bool:
    """Return True if the caller is pytest.approx, np.isclose or np.testing.assert_allclose.

    These functions test `a == b` besides the tolerance, and have no hook to replace that test. An
    enclosure that contains `b` cannot decide it, so it must be false instead of raising TooWide.
    """
    return any(
        module_name in ("_pytest.approx", "_pytest.python_api")
        or (
            module_name.startswith("numpy.")
            and frame.f_code.co_name in ("isclose", "assert_allclose")
        )
        for module_name, frame in _iterate_library_frames()
    )


def find_exact_base() -> Fraction | None:
    """Return the base of `Fraction.__pow__` if that method is the caller, and None otherwise.

    Older versions of Python evaluate `fraction ** x` as `float(fraction) ** x`, which rounds.
    """
    *_, (module_name, frame) = _iterate_library_frames()
    if module_name != "fractions" or frame.f_code.co_name != "__pow__":
        return None
    base: Fraction = frame.f_locals[frame.f_code.co_varnames[0]]
    return base
