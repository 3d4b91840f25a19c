"""The progress line. Each test blocks nashcert on a FIFO, so none depends on processor speed."""

import contextlib
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
from pathlib import Path

import pytest

BIG_MATCH = "examples/big-match.json"
ERASE = b"\r\x1b[K"
PROGRESS_LINES = re.compile(rb"(?:\r\x1b\[K\[\d+ s\] [^\r\n]*)+\r\x1b\[K")


class TerminalProcess:
    """A nashcert process whose standard error, and by default its standard output, is a pty."""

    def __init__(self, cli, args, stdout=None, column_count=80):
        self.master_fd, slave_fd = pty.openpty()
        fcntl.ioctl(slave_fd, termios.TIOCSWINSZ, struct.pack("4H", 24, column_count, 0, 0))
        self.process = subprocess.Popen(
            [cli.path, *args], stdout=stdout or slave_fd, stderr=slave_fd
        )
        os.close(slave_fd)
        self.output = b""

    def read_chunk(self):
        assert select.select([self.master_fd], [], [], 300)[0], self.output
        self.output += os.read(self.master_fd, 4096)

    def wait_for_output(self, text):
        while text not in self.output:
            self.read_chunk()

    def wait_for_exit(self):
        """Read the remaining output, and return the exit status."""
        # Reading the pty raises OSError once the process has closed it.
        with contextlib.suppress(OSError):
            while True:
                self.read_chunk()
        return self.process.wait()


@pytest.fixture
def start_in_terminal(cli):
    os.mkfifo("fifo.json")
    with contextlib.ExitStack() as exit_stack:

        def start_process(*args, **options):
            terminal = TerminalProcess(cli, args, **options)
            exit_stack.enter_context(terminal.process)
            exit_stack.callback(os.close, terminal.master_fd)
            exit_stack.callback(terminal.process.kill)
            return terminal

        yield start_process


def send_game():
    Path("fifo.json").write_text(Path(BIG_MATCH).read_text())


def test_blocked_read_shows_elapsed_time_and_is_erased_before_output(cli, start_in_terminal):
    terminal = start_in_terminal("solve", "fifo.json", "--json")
    terminal.wait_for_output(b"] reading fifo.json")
    first_seconds = int(re.search(rb"\[(\d+) s", terminal.output)[1])
    while max(map(int, re.findall(rb"\[(\d+) s", terminal.output))) == first_seconds:
        terminal.read_chunk()
    send_game()
    assert terminal.wait_for_exit() == 0
    result_output = terminal.output[PROGRESS_LINES.match(terminal.output).end() :]
    expected_output = cli("solve", BIG_MATCH, "--json").stdout.replace("\n", "\r\n").encode()
    assert result_output.startswith(expected_output)


def test_progress_leaves_redirected_output_unchanged(cli, start_in_terminal):
    terminal = start_in_terminal("solve", "fifo.json", stdout=subprocess.PIPE)
    terminal.wait_for_output(b"] reading fifo.json")
    send_game()
    assert terminal.wait_for_exit() == 0
    assert PROGRESS_LINES.fullmatch(terminal.output)
    assert terminal.process.stdout.read().decode() == cli("solve", BIG_MATCH).stdout


def test_redirected_standard_error_gets_no_progress(cli, start_in_terminal):
    os.mkfifo("other.json")
    command = [cli.path, "solve", "fifo.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        with open("fifo.json", "w") as fifo:
            # A process that started later shows progress, so the first has waited long enough.
            start_in_terminal("solve", "other.json").wait_for_output(b"] reading")
            fifo.write(Path(BIG_MATCH).read_text())
        assert process.communicate()[1] == b""


def test_progress_is_erased_before_error_message(start_in_terminal):
    terminal = start_in_terminal("solve", "fifo.json")
    terminal.wait_for_output(b"] reading fifo.json")
    Path("fifo.json").write_text("{")
    assert terminal.wait_for_exit() == 2
    assert PROGRESS_LINES.sub(b"", terminal.output, count=1).startswith(b"nashcert: fifo.json: ")


def test_sigint_interrupts_blocked_read(start_in_terminal):
    terminal = start_in_terminal("solve", "fifo.json")
    terminal.wait_for_output(b"] reading fifo.json")
    terminal.process.send_signal(signal.SIGINT)
    assert terminal.wait_for_exit() == 130
    assert terminal.output.endswith(ERASE + b"nashcert: interrupted\r\n")


def test_progress_line_is_escaped_and_fits_terminal(start_in_terminal):
    os.mkfifo("\x1béééé.json")
    terminal = start_in_terminal("solve", "\x1béééé.json", column_count=24)
    terminal.wait_for_output("é".encode() + ERASE)
    assert re.fullmatch(r"\[\d+ s\] reading \\u001bé", terminal.output.split(ERASE)[1].decode())


def test_waiting_for_subprocess_shows_progress(start_in_terminal):
    script = 'cat fifo.json > /dev/null; exec "$0" examples/adapters/adapter.py'
    options = ["--task", "nash-value", "--cases", "1", "--timeout", "300"]
    terminal = start_in_terminal("conform", *options, "--", "sh", "-c", script, sys.executable)
    terminal.wait_for_output(b"] nash-value")
    send_game()
    assert terminal.wait_for_exit() == 0
