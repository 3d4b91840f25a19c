"""The `solve` command."""

import json
import re
from fractions import Fraction
from pathlib import Path

import jsonschema
import pytest

INPUTS = "tests/inputs/"
CASES_DIRECTORY = Path(__file__).parent.parent / "cases"
BIG_MATCH = "examples/big-match.json"


@pytest.mark.parametrize("digits", [0, 1, 2, 7])
def test_solve_prints_value_within_stated_tolerance(cli, digits):
    expected = Fraction(cli.run_json("solve", INPUTS + "rounding-tie.json")["value"]["s"]["lower"])
    stdout = cli("solve", INPUTS + "rounding-tie.json", "--digits", digits).stdout
    printed_value = re.search(r"^s +(\S+)", stdout, re.M)[1]
    assert abs(Fraction(printed_value) - expected) <= Fraction(1, 10**digits)
    policy = cli.run_json("solve", INPUTS + "rounding-tie.json", "--digits", digits)["max_policy"][
        "s"
    ]
    assert (" ".join(policy) in stdout) != (
        "policies shown are rounded" in " ".join(stdout.split())
    )


def test_solve_claims_exactness_only_for_unrounded_output(cli):
    game_path = cli.write_file("m.csv", "1e-40,0\n0,3\n")
    assert "is exact at" not in cli("solve", game_path).stdout
    stdout = cli("solve", game_path, "--exact").stdout
    assert "is exact at the only state" in stdout and f"3/{3 * 10**40 + 1}" in stdout


@pytest.mark.parametrize(
    ("successors", "description"),
    [
        ([{}], "The game has 1 state and terminates after one time step."),
        ([{"s": 1}], "The state has 1x1 actions (max player by min player), without labels."),
        ([{"s": 1}], "The game never terminates."),
        ([{"s": 1}, {}], "1 of the 2 joint actions can terminate the game."),
    ],
)
def test_solve_describes_game(cli, successors, description):
    state = {"name": "s", "reward": [[1] * len(successors)], "next": [successors]}
    game_path = cli.write_file("g.json", {"discount": 0.5, "states": [state]})
    assert description in " ".join(cli("solve", game_path).stdout.split())


def test_solution_satisfies_bellman_inequalities_in_exact_arithmetic(cli):
    game_document = json.loads((CASES_DIRECTORY / "purgatory-7.json").read_text())
    solution = cli.run_json("solve", CASES_DIRECTORY / "purgatory-7.json", "--digits", 9)
    for state in game_document["states"]:
        state_name = state["name"]
        for bound_key, policy_key, sign in (
            ("lower", "max_policy", 1),
            ("upper", "min_policy", -1),
        ):
            v = {s: Fraction(bounds[bound_key]) for s, bounds in solution["value"].items()}
            q = [
                [
                    Fraction(r)
                    + Fraction(game_document["discount"])
                    * sum(Fraction(p) * v[t] for t, p in successors.items())
                    for r, successors in zip(*rows, strict=True)
                ]
                for rows in zip(state["reward"], state["next"], strict=True)
            ]
            action_probabilities = list(map(Fraction, solution[policy_key][state_name]))
            assert sum(action_probabilities) == 1
            for payoffs in zip(*q, strict=True) if sign > 0 else q:
                assert (
                    sign
                    * (
                        sum(
                            w * entry
                            for w, entry in zip(action_probabilities, payoffs, strict=True)
                        )
                        - v[state_name]
                    )
                    >= 0
                )


def test_regularised_solution_records_its_temperatures(cli):
    solution = cli.run_json("solve", BIG_MATCH, "--temperature", "1e-6")
    jsonschema.validate(solution, json.loads(Path("schemas/solution.schema.json").read_text()))
    solution_path = cli.write_file("s.json", solution)
    stdout = cli("verify", BIG_MATCH, solution_path).stdout
    assert "with the temperature 0.000001" in " ".join(stdout.split())
    assert cli.run_json("compare", BIG_MATCH, solution_path, "--tolerance", "1e-20")["passed"]
    evaluation = cli.run_json("eval", BIG_MATCH, solution_path)
    assert float(evaluation["duality_gap"]["upper"]) < 1e-25
    assert cli.run_json("compare", BIG_MATCH, cli.write_file("e.json", evaluation))["passed"]
    cli("verify", BIG_MATCH, cli.write_file("s.json", solution | {"tau": "0.000002"}), status=1)
    assert (
        "must equal that of the option"
        in cli("compare", BIG_MATCH, solution_path, "--tau", 1, status=2).stderr
    )
    assert "not rational" in cli("solve", BIG_MATCH, "--tau", 1, "--exact", status=3).stderr
    assert (
        "a discount below 1"
        in cli("solve", BIG_MATCH, "--tau", 1, "--discount", 1, status=2).stderr
    )


@pytest.mark.parametrize("output_options", [(), ("--json",)])
def test_verbose_prints_methods_only_on_standard_error(cli, output_options):
    arguments = "solve", "examples/big-match.json", "--horizon", 3, *output_options
    quiet_process, verbose_process = cli(*arguments), cli(*arguments, "--verbose")
    assert verbose_process.stdout == quiet_process.stdout
    assert quiet_process.stderr == ""
    assert verbose_process.stderr == "nashcert: method exact_backward_induction: 1\n"
