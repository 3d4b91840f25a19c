"""The `conform` command and its subprocess protocol."""

import json
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

ADAPTER_COMMAND = [sys.executable, "examples/adapters/adapter.py"]


def get_outcomes(document):
    return {task["task"]: task["outcome"] for task in document["tasks"]}


def test_example_adapters_pass(cli, build_directory):
    assert set(
        get_outcomes(cli.run_json("conform", "--cases", 20, "--", *ADAPTER_COMMAND)).values()
    ) == {"passed"}
    cpp_outcomes = get_outcomes(
        cli.run_json(
            "conform", "--cases", 6, "--timeout", 100, "--", build_directory / "tests/adapter"
        )
    )
    assert [task for task, outcome in cpp_outcomes.items() if outcome == "passed"] == [
        "policy-evaluation",
        "best-response",
    ]
    assert (
        "Proved: the solver passed 1 task"
        in cli("conform", "--task", "gradient", "--", *ADAPTER_COMMAND).stdout
    )


def test_generated_games_respect_ranges_and_precede_user_game(cli):
    range_options = ["--reward-range", "-20,30", "--max-states", 3, "--max-actions", 2]
    range_options += ["--discounts", "1/4,0.75", "--game", "examples/big-match.json"]
    recording_command = f"tee requests | {' '.join(ADAPTER_COMMAND)}"
    cli(
        "conform",
        "--task",
        "nash-value",
        "--cases",
        30,
        *range_options,
        "--",
        "sh",
        "-c",
        recording_command,
    )
    *generated_requests, user_request = map(json.loads, Path("requests").read_text().splitlines())
    rewards = [np.array(request["reward"]) for request in generated_requests]
    assert {request["discount"] for request in generated_requests} == {0.25, 0.75}
    assert np.max([reward.shape for reward in rewards], axis=0).tolist() == [3, 2, 2]
    assert (min(map(np.min, rewards)), max(map(np.max, rewards))) == (-20, 30)
    assert [state["name"] for state in user_request["game"]["states"]] == ["s0", "one", "zero"]
    for invalid_options in (
        ["--reward-range", "1"],
        ["--reward-range", "2,1"],
        ["--discounts", "1"],
    ):
        cli("conform", *invalid_options, "--", *ADAPTER_COMMAND, status=2)


def test_incorrect_program_is_diagnosed_in_json_junit_and_html(cli):
    faulty_source = (
        Path(ADAPTER_COMMAND[1]).read_text().replace("(-eta * loss)", "(eta * loss * (1 - 2 * i))")
    )
    args = [
        "--junit",
        "out.xml",
        "--report",
        "out.html",
        "--",
        sys.executable,
        cli.write_file("wrong.py", faulty_source),
    ]
    task_result = cli.run_json("conform", "--task", "optimistic-mirror-descent", *args, status=1)[
        "tasks"
    ][0]
    assert (task_result["passed"], task_result["likely_cause"]) == (False, "max-player-descends")
    assert len(task_result["game"]["states"][0]["reward"]) == 2
    assert ElementTree.parse("out.xml").find(".//failure").get("type") == "wrong-answer"
    assert "max-player-descends" in Path("out.html").read_text()


def is_process_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize(
    ("script", "outcome", "message"),
    [
        ("sleep 1000", "hung", "no response within"),
        (
            "read line; echo '<oops>' >&2; exit 7",
            "crashed",
            "status 7 before writing a response; its last line on standard error: <oops>",
        ),
        ("kill -SEGV $$", "crashed", "signal 11"),
        ("while read line; do printf '\\033[2J\\377\\n'; done", "bad-reply", "invalid response"),
        ("while read line; do echo '{\"values\": 1}'; done", "bad-reply", "none of the keys value"),
        ('while read line; do echo \'{"error": "no"}\'; done', "bad-reply", "reports an error"),
        ("while read line; do echo '{\"value\": [nan]}'; done", "bad-reply", "contains NaN"),
        ("while read line; do echo '{\"value\": inf}'; done", "bad-reply", "contains an infinity"),
        ("cat /dev/zero", "crashed", "without a newline"),
    ],
)
def test_protocol_failure_is_reported_and_child_processes_are_killed(cli, script, outcome, message):
    program_command = ["sh", "-c", f"sleep 1000 & echo $! >>children; {script}"]
    timeout = 1 if outcome == "hung" else 100
    args = [
        "--task",
        "matrix-game",
        "--timeout",
        timeout,
        "--junit",
        "out.xml",
        "--",
        *program_command,
    ]
    (task_result,) = cli.run_json("conform", *args, status=1)["tasks"]
    assert task_result["outcome"] == outcome and message in task_result["message"]
    assert ElementTree.parse("out.xml").find(".//failure") is not None
    # SIGKILL is asynchronous: a killed child may still be listed as running in /proc.
    deadline = time.monotonic() + 30
    while any(map(is_process_running, Path("children").read_text().split())):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_program_with_no_supported_task_fails(cli):
    program_command = ["sh", "-c", "while read line; do echo '{\"unsupported\": true}'; done"]
    assert (
        "nothing was checked"
        in cli(
            "conform", "--cases", 2, "--junit", "out.xml", "--", *program_command, status=1
        ).stdout
    )


def test_program_arguments_are_forwarded_unchanged(cli):
    script = "import json, sys; json.dump(sys.argv[1:], open('seen.json', 'w'))"
    args = ["--layers", "[64,64]", "", "a,b", "--", "[]"]
    cli("conform", "--task", "nash-value", "--", sys.executable, "-c", script, *args, status=1)
    assert json.loads(Path("seen.json").read_text()) == args


@pytest.mark.parametrize("response_bytes", [r"\xef\xbf\xbf", r"\xed\xa0\x80", r"\x01\xff"])
def test_junit_is_well_formed_for_invalid_xml_characters(cli, response_bytes):
    script = f"import os; input(); os.write(1, b'{response_bytes}\\n')"
    args = ["--task", "nash-value", "--junit", "r.xml", "--", sys.executable, "-c", script]
    cli("conform", *args, status=1)
    assert ElementTree.parse("r.xml").find(".//testcase/*") is not None


def test_max_shrink_calls_limits_requests(cli):
    script = "while read line; do echo >>requests; echo '{\"value\": 1000}'; done"
    args = ["--task", "matrix-game", "--cases", 1, "--max-shrink-calls", 2, "--junit", "out.xml"]
    (task,) = cli.run_json("conform", *args, "--", "sh", "-c", script, status=1)["tasks"]
    assert (task["shrink_calls"], task["shrink_limit_reached"]) == (2, True)
    assert Path("requests").read_text() == "\n" * 3
    failure_text = ElementTree.parse("out.xml").find(".//failure").text
    assert "Expected and received value:" in failure_text
    assert "stopped at its limit of 2 solver calls" in failure_text
    cli("conform", "--max-shrink-calls", -1, "--", *ADAPTER_COMMAND, status=2)


def test_unused_discounts_are_named_in_error(cli):
    options = ["--task", "matrix-game", "--discounts", "1/4,0.75"]
    stderr = cli("conform", *options, "--", *ADAPTER_COMMAND, status=2).stderr
    assert "discounts is [0.25, 0.75], but none of the tasks" in stderr


def test_wrong_value_is_reported_beside_worse_policy(cli):
    # Each game is an MDP with 1 state and the discount 0, so its value is the largest reward.
    Path("adapter.py").write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    reward = [row[0] for row in json.loads(line)['reward'][0]]\n"
        "    policy = [int(a == reward.index(min(reward))) for a in range(len(reward))]\n"
        "    value = max(reward) + (max(reward) - min(reward)) / 8\n"
        "    print(json.dumps({'value': [value], 'max_policy': [policy]}), flush=True)\n"
    )
    options = ["--task", "nash-value", "--max-states", 1, "--discounts", 0, "--mdp", "max"]
    stdout = cli("conform", *options, "--", sys.executable, "adapter.py", status=1).stdout
    text = " ".join(stdout.split())
    assert "the received max_policy has an exploitability of 1 at" in text
    assert 'and the received value has an error of 0.125 at state "s0"' in text
    assert "No likely cause is named" in text
    assert 'The column "cases" counts all tested games' in text
