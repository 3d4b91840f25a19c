"""Memory limits, threads, signals and interpreter shutdown."""

import os
import signal
import subprocess
import sys
import threading

import nashcert
import pytest

BIG_MATCH = nashcert.generate("big-match")


def run_python_script(script):
    completed = subprocess.run(
        [sys.executable, "-c", "import nashcert, resource, threading, time\n" + script],
        capture_output=True,
        text=True,
        check=False,
        timeout=600,
    )
    assert (completed.returncode, completed.stderr) == (0, "")
    return completed.stdout


@pytest.mark.parametrize("headroom_megabytes", [5, 40, 150])
def test_out_of_memory_raises_memory_error(headroom_megabytes):
    script = f"""
game = nashcert.generate("garnet", states=20_000)
virtual_bytes = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (virtual_bytes + {headroom_megabytes} * 2**20, -1))
try:
    nashcert.solve(game, 3000)
except MemoryError:
    print(nashcert.solve(nashcert.generate("big-match")).value[0])
"""
    assert run_python_script(script) == "5.0\n"


@pytest.mark.parametrize(
    "statement",
    [
        "nashcert.solve(large_game, 300)",
        "nashcert.solve(small_game).lower",
        "nashcert.check(small_game, lambda case: case.at_most(case.gamma * 0.5, 1))",
        "nashcert.conform(lambda request: time.sleep(0.01) or {'unsupported': True})",
    ],
)
def test_interpreter_exits_cleanly_with_running_daemon_thread(statement):
    script = f"""
small_game, large_game = nashcert.generate("big-match"), nashcert.generate("garnet", states=3000)
def repeat_statement():
    while True:
        {statement}
threading.Thread(target=repeat_statement, daemon=True).start()
time.sleep(0.3)
print("done")
"""
    assert run_python_script(script) == "done\n"


def test_short_lived_threads_do_not_leak_memory():
    script = """
game = nashcert.generate("garnet", states=3)
def measure_rss_after_threads(thread_count):
    for _ in range(thread_count):
        thread = threading.Thread(target=nashcert.solve, args=(game,))
        thread.start()
        thread.join()
    return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
baseline_rss = measure_rss_after_threads(50)
print(measure_rss_after_threads(1000) - baseline_rss)
"""
    assert int(run_python_script(script)) < 5 * 10**6


def test_long_run_releases_gil_and_stops_on_sigint():
    # A background job inherits SIG_IGN for SIGINT, so restore Python's default handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer thread can send the signal only if `run` releases the GIL.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        nashcert.run(BIG_MATCH, outer=10**6)
    assert nashcert.solve(BIG_MATCH).lower == [5, 10, 0]
