"""Import of PRISM's explicit model files."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

INPUTS = "tests/inputs/"
GATE_ARGS = ["prism/gate.tra", "--discount", "0.9"]


@pytest.fixture
def prism_directory(cli):
    return Path(shutil.copytree(INPUTS + "prism", "prism"))


def test_reward_structure_is_selected_by_name_or_index(cli, prism_directory):
    assert (
        '"score" and "ticks"; choose one with --rewards'
        in cli("solve", *GATE_ARGS, status=2).stderr
    )
    for reward_structure in ("score", 1):
        value = cli.run_json("solve", *GATE_ARGS, "--rewards", reward_structure)["value"]["(0)"]
        assert value["lower"].startswith("1.094059816")
    cli("solve", *GATE_ARGS, "--rewards", "time", status=2)


def test_initial_state_becomes_rho(cli, prism_directory):
    for file_name in ("gate2.srew", "gate2.trew"):
        (prism_directory / file_name).unlink()
    for extension in ("srew", "trew"):
        (prism_directory / f"gate1.{extension}").rename(prism_directory / f"gate.{extension}")
    assert json.loads(cli("convert", *GATE_ARGS, "-").stdout)["rho"]["(0)"] == "1"


def test_successor_reward_is_weighted_by_probability(cli):
    cli.write_file("m.tra", "2:2 2 3\n0 0 0 0.5 [a,b]\n0 0 1 0.5 [a,b]\n1 0 1 1 [-,-]\n")
    cli.write_file("m.trew", "2 2 1\n0 0 1 4\n")
    assert cli.run_json("solve", "m.tra", "--discount", 0)["value"]["0"]["lower"] == "2"


@pytest.mark.parametrize("file_name", ["gate.tra", "gate1.trew", "gate.sta", "gate.lab"])
def test_export_file_accepts_cr_line_endings_and_rejects_empty_content(
    cli, prism_directory, file_name
):
    args = ["convert", *GATE_ARGS, "-", "--rewards", "1"]
    expected_stdout = cli(*args).stdout
    (prism_directory / file_name).write_bytes(
        (prism_directory / file_name).read_bytes().replace(b"\n", b"\r")
    )
    assert cli(*args).stdout == expected_stdout
    for text in ("", "# Only a comment\n"):
        (prism_directory / file_name).write_text(text)
        assert "is empty" in cli(*args, status=2).stderr


@pytest.mark.parametrize(
    ("model_name", "options", "expected"),
    [
        ("mdp", "--reach goal", "3/4"),
        ("mdp", "--reach goal --row-player min", "1/2"),
        ("successor-reward", "--discount 0.5", "4"),
        ("minimise", "--reach goal --row-player min", "3/10"),
    ],
)
def test_solves_mdp_and_turn_based_exports(cli, model_name, options, expected):
    result = cli.run_json("solve", f"{INPUTS}prism-models/{model_name}.tra", *options.split())
    assert Fraction(result["value"]["0"]["lower"]) == Fraction(expected)


def test_markov_chain_loads_as_single_action_mdp(cli):
    chain_text = "3 4\n0 1 0.25\n0 2 0.75\n1 1 1\n2 2 1\n"
    cli.write_file("m.lab", '0="init" 1="goal"\n0: 0\n1: 1\n')
    result = cli.run_json("solve", cli.write_file("m.tra", chain_text), "--reach", "goal")
    assert Fraction(result["value"]["0"]["lower"]) == Fraction(1, 4)
    ctmc_path = cli.write_file("m.tra", "# Transitions (CTMC)\n" + chain_text)
    assert "CTMC" in cli("solve", ctmc_path, "--reach", "goal", status=2).stderr


def test_parses_joint_actions_in_separate_brackets(cli):
    lines = [f"0 {2 * a + b} 0 1 [a{a}][b{b}]" for a in (0, 1) for b in (0, 1)]
    cli.write_file("m.tra", "\n".join(["1 4 4", *lines]))
    cli.write_file("m.trew", "1 4 3\n0 0 0 3\n0 2 0 1\n0 3 0 2\n")
    assert cli.run_json("solve", "m.tra", "--discount", 0.5)["value"]["0"]["lower"] == "3"


def test_rejects_reward_until_goal_objective(cli, prism_directory):
    stderr = cli("solve", GATE_ARGS[0], "--reach", "through", "--rewards", 1, status=2).stderr
    assert "differs from the total" in stderr and "not supported" in stderr


@pytest.mark.parametrize(
    ("transitions_text", "rewards_text", "message"),
    [
        ("2 2 2\n0 0 0 1\n1 0 1 1\n", "2 2 1\n0 0 1 4\n", "has no such transition"),
        ("1 1 1\n0 0 0 1\n", "1 1 2\n0 0 0 4\n0 0 0 4\n", "has a second reward"),
        ("9 1 1\n0 0 0 1\n", "9 1 1\n0 0 0 4\n", "declares 9 states"),
        ("1 1 1 1\n0 0 0 1 0\n", "1 1 1\n0 0 0 4\n", "partially observable"),
        ("1 1 1\n0 0 0\n", "1 1 1\n0 0 0 4\n", 'expected the form "state choice next probability"'),
    ],
)
def test_rejects_inconsistent_export(cli, transitions_text, rewards_text, message):
    cli.write_file("m.trew", rewards_text)
    path = cli.write_file("m.tra", transitions_text)
    assert message in cli("solve", path, "--discount", 0.5, status=2).stderr


def test_export_loads_reward_and_state_files(cli):
    cli.write_file("m.tra", "# Transitions (CSG)\r\n1:2 2 2\r\n0 0 0 1 [a,-]\r\n0 1 0 1 [b,-]\r\n")
    cli.write_file("m.trew", "1 2 1\n0 1 0 3\n")
    cli.write_file("m.sta", "(x,y)\n0:(1,2)\n")
    assert cli.run_json("solve", "m.tra", "--discount", "1/2")["value"] == {
        "(1,2)": {"lower": "6", "upper": "6"}
    }


def test_rejects_label_missing_from_header(cli):
    cli.write_file("m.tra", "1:2 1 1\n0 0 0 1 [a,b]\n")
    cli.write_file("m.lab", '0="init"\n0: 0 7\n')
    assert 'has no label "7"' in cli("solve", "m.tra", "--reach", "init", status=2).stderr
