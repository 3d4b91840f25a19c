"""Shows the progress of a long call on standard error."""

import contextlib
import sys
import threading
import time

#: The time in seconds before the first line.
_INITIAL_DELAY = 2.0
#: The time in seconds between two lines, on a terminal and on any other stream.
_TERMINAL_INTERVAL = 0.2
_LOG_INTERVAL = 5.0


class ProgressLine:
    """A context manager that prints the latest status once its block has run for two seconds.

    A terminal gets one line that is updated in place, and any other stream gets a new line every
    five seconds. A thread prints the lines, so they continue during one slow call of user code.
    """

    def __init__(self, is_enabled: bool) -> None:
        self._is_enabled = is_enabled and sys.stderr is not None
        self._status = "starting"
        self._start_time = time.monotonic()
        self._is_finished = threading.Event()
        self._thread = threading.Thread(target=self._print_lines, daemon=True)

    def __enter__(self) -> "ProgressLine":
        if self._is_enabled:
            # Python refuses to start a thread at shutdown, or if the process has too many.
            with contextlib.suppress(RuntimeError):
                self._thread.start()
        return self

    def __exit__(self, *exception_info: object) -> None:
        self._is_finished.set()
        if self._thread.is_alive():
            self._thread.join()

    def set_status(self, status: str) -> None:
        """Set the text of the following lines."""
        self._status = status

    def _print_lines(self) -> None:
        if self._is_finished.wait(_INITIAL_DELAY):
            return
        stream = sys.stderr
        with contextlib.suppress(OSError, ValueError):  # The stream may have been closed.
            is_terminal = stream.isatty()
            line_end = "\x1b[K\r" if is_terminal else "\n"
            while True:
                elapsed_seconds = time.monotonic() - self._start_time
                stream.write(f"[{elapsed_seconds:.0f} s] {self._status}{line_end}")
                stream.flush()
                if self._is_finished.wait(_TERMINAL_INTERVAL if is_terminal else _LOG_INTERVAL):
                    break
            if is_terminal:
                stream.write("\x1b[K")
                stream.flush()
