"""Terminal output, signal handling and resource exhaustion."""

import contextlib
import json
import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

BIG_MATCH = "examples/big-match.json"


def run_in_terminal(cli, *args, interrupt_marker=None, **extra_environment):
    master_fd, slave_fd = pty.openpty()
    environment = {
        name: value for name, value in os.environ.items() if name != "NO_COLOR"
    } | extra_environment
    output = b""
    with subprocess.Popen(
        [cli.path, *args], stdout=slave_fd, stderr=slave_fd, env=environment
    ) as process:
        os.close(slave_fd)
        with contextlib.suppress(OSError):
            while chunk := os.read(master_fd, 4096):
                output += chunk
                if interrupt_marker and interrupt_marker in output:
                    interrupt_marker = process.send_signal(signal.SIGINT)
    os.close(master_fd)
    return process.returncode, output


def test_colour_requires_terminal_and_unset_no_color(cli):
    args = ["check", BIG_MATCH, "--claim", "eq-1", "--greedy-steps", "2"]
    assert b"\x1b[32mholds" in run_in_terminal(cli, *args)[1]
    assert b"\x1b[32m" not in run_in_terminal(cli, *args, NO_COLOR="1")[1]
    assert "\x1b" not in cli(*args).stdout


def test_long_run_shows_progress_and_stops_on_sigint(cli):
    status, output = run_in_terminal(
        cli, "run", BIG_MATCH, "--outer", "1000000", interrupt_marker=b"] Algorithm 1 ("
    )
    assert status == 130 and output.endswith(b"nashcert: interrupted\r\n")


def test_control_characters_are_escaped_in_output(cli):
    state = {"name": "\x1b[2J\x9b", "reward": [[1]], "next": [[{}]]}
    game_path = cli.write_file("g.json", {"discount": 0, "states": [state]})
    duplicate_state_path = cli.write_file("h.json", {"discount": 0, "states": [state, state]})
    for output in (
        cli("solve", game_path).stdout,
        cli("solve", game_path, "--json").stdout,
        cli("solve", duplicate_state_path, status=2).stderr,
    ):
        assert "\\u001b[2J\\u009b" in output and "\x1b" not in output


def test_full_disk_and_broken_pipe_exit_with_status_2(cli):
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    with open("/dev/full", "w") as full_device:
        for stdout_target, message in ((full_device, "No space left"), (write_fd, "Broken pipe")):
            completed = subprocess.run(
                [cli.path, "solve", BIG_MATCH],
                stdout=stdout_target,
                stderr=subprocess.PIPE,
                text=True,
                check=False,
            )
            assert completed.returncode == 2 and message in completed.stderr
    os.close(write_fd)


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_interrupted_falsify_preserves_counterexample(cli):
    args = [
        "falsify",
        "--claim",
        "eq-6",
        "--claim",
        "lemma-2",
        "--as-printed",
        "--cases",
        "100000000",
    ]
    with subprocess.Popen([cli.path, *args], stdout=subprocess.PIPE, text=True) as process:
        wait_until(Path("counterexamples/eq-6.json").exists)
        process.send_signal(signal.SIGINT)
        assert "eq-6 fails" in " ".join(process.communicate()[0].split())
    assert process.returncode == 130
    cli("check", "counterexamples/eq-6.json", status=1)


@pytest.mark.parametrize("limit_megabytes", [70, 100, 130, 170, 250])
def test_out_of_memory_exits_with_status_3(cli, build_directory, limit_megabytes):
    if build_directory.name == "sanitizers":
        pytest.skip(f"the sanitizers' shadow memory exceeds RLIMIT_AS of {limit_megabytes} MiB")

    def limit_address_space():
        resource.setrlimit(resource.RLIMIT_AS, (limit_megabytes * 2**20,) * 2)

    cli("generate", "garnet", "--states", 30_000, "--out", "g.json")
    completed = cli("solve", "g.json", "--digits", 3000, status=3, preexec_fn=limit_address_space)
    assert "out of memory" in completed.stderr


def read_cpu_seconds(pid):
    user_ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11]
    return int(user_ticks) / os.sysconf("SC_CLK_TCK")


def test_interrupted_tighten_prints_partial_profile(cli):
    discount_list = ",".join(f"{i}/1000" for i in range(1, 900))
    args = [
        "tighten",
        "--claim",
        "wei-2021/gap-lemma",
        "--over",
        "discount",
        "--values",
        discount_list,
    ]
    with subprocess.Popen([cli.path, *args, "--cases", "3"], stdout=subprocess.PIPE) as process:
        wait_until(lambda: read_cpu_seconds(process.pid) > 1)
        process.send_signal(signal.SIGINT)
        assert b"0.001" in process.communicate()[0]
    assert process.returncode == 130


def test_interrupted_falsify_prints_partial_case_count(cli):
    args = ["falsify", "--claim", "eq-1", "--cases", "100000000", "--json"]
    with subprocess.Popen([cli.path, *args], stdout=subprocess.PIPE) as process:
        wait_until(lambda: read_cpu_seconds(process.pid) > 1)
        process.send_signal(signal.SIGINT)
        (claim_result,) = json.loads(process.communicate()[0])["claims"]
    assert process.returncode == 130 and 0 < claim_result["cases"] < 100000000
