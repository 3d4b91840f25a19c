"""Finds source locations in the user's code, for error messages and reports."""

import pathlib
import traceback
from types import TracebackType

import numpy as np

_LIBRARY_DIRECTORIES = tuple(f"{pathlib.Path(file).parent}/" for file in (__file__, np.__file__))


def _format_user_frame(frames: traceback.StackSummary) -> str:
    """Format the innermost frame outside nashcert and NumPy, or else the innermost frame."""
    user_frames = [frame for frame in frames if not frame.filename.startswith(_LIBRARY_DIRECTORIES)]
    frame = (user_frames or frames)[-1]
    location = f"{pathlib.Path(frame.filename).name}, line {frame.lineno}"
    return f"{location} ({frame.line})" if frame.line else location


def format_caller_location() -> str:
    return _format_user_frame(traceback.extract_stack(limit=8))


def format_raise_location(exception_traceback: TracebackType | None) -> str:
    return _format_user_frame(traceback.extract_tb(exception_traceback))
