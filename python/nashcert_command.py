"""Entry point of the `nashcert` command.

The executable is installed inside the package directory, where it finds the bundled libraries.
This module is outside the package because importing the package would load NumPy.
"""

import os
import signal
import sys


def main() -> None:
    """Replace this process with the native executable, passing on the command-line arguments."""
    executable_path = os.path.join(os.path.dirname(__file__), "nashcert", "bin", "nashcert")
    # Python ignores these signals, and the subprocesses of `conform` would inherit that setting.
    for signal_number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(signal_number, signal.SIG_DFL)
    os.execv(executable_path, ["nashcert", *sys.argv[1:]])
