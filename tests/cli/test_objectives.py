"""Finite-horizon, total-reward and average-reward objectives on the command line."""

import json
import sys

import pytest

CASES = "tests/cases/undiscounted/"
GATE = "tests/inputs/prism/gate.tra"
BIG_MATCH = "examples/big-match.json"


def write_solution(cli, game_path, *args):
    return cli.write_file("solution.json", cli.run_json("solve", game_path, *args))


@pytest.mark.parametrize(
    ("game_path", "args"),
    [
        (BIG_MATCH, ["--horizon", 3]),
        (BIG_MATCH, ["--discount", "1/2"]),
        (CASES + "courier.json", ["--average"]),
        (CASES + "stock-horizon.json", ["--horizon", "inf", "--discount", "0.5"]),
        (GATE, ["--reach", "through"]),
        (GATE, ["--rewards", 1, "--horizon", 2]),
    ],
)
def test_verify_reads_objective_options_from_solution(cli, game_path, args):
    solution_path = write_solution(cli, game_path, *args)
    assert cli.run_json("verify", game_path, solution_path)["valid"]
    cli("convert", game_path, "copy.npz", *args)
    assert cli.run_json("verify", "copy.npz", solution_path)["valid"]


def test_verify_reports_objective_or_game_mismatch(cli):
    solution_path = write_solution(cli, BIG_MATCH, "--horizon", 3)
    result = cli.run_json("verify", BIG_MATCH, solution_path, "--horizon", 4, status=1)
    assert (
        "for a horizon of 3 time steps" in result["reason"] and "4 time steps" in result["reason"]
    )
    game_document = json.loads(cli("convert", BIG_MATCH, "-").stdout)
    game_document["states"][2]["reward"] = [["1e-50"]]
    result = cli.run_json(
        "verify", cli.write_file("other.json", game_document), solution_path, status=1
    )
    assert "another game" in result["reason"]


def test_eval_and_compare_note_objective_mismatch(cli):
    solution_path = write_solution(cli, BIG_MATCH, "--discount", "0.5")
    for command, status in (("eval", 0), ("compare", 1)):
        notes = cli.run_json(command, BIG_MATCH, solution_path, status=status)["notes"]
        assert "computed for a game with the discount 0.5" in notes[0]


def test_verify_rejects_forged_undiscounted_solution(cli):
    loop_game_path = CASES + "idle-loop.json"
    for value, expected_status in ((5, 1), (-1, 1), ("inf", 1), (0, 0)):
        forged_solution = {"value": {"s": value}, "max_policy": [[1, 0]], "min_policy": [[1]]}
        forged_path = cli.write_file("bare.json", forged_solution)
        cli("verify", loop_game_path, forged_path, status=expected_status)
    game_path = CASES + "gate-bounded.json"
    for step_index in (None, 0, 2):
        solution = cli.run_json("solve", game_path)
        (solution if step_index is None else solution["steps"][step_index])["value"]["(0)"][
            "lower"
        ] = "0.9"
        result = cli.run_json(
            "verify", game_path, cli.write_file("forged.json", solution), status=1
        )
        assert result["step"] == (step_index or 0)


def test_reach_option_uses_prism_label_as_target(cli):
    def solve_reachability(*args):
        return cli.run_json("solve", GATE, "--reach", "through", *args)["value"]

    assert solve_reachability("--horizon", 3)["(0)"]["lower"] == "15779817/29500160"
    assert (
        solve_reachability()["(0)"]["upper"].startswith("0.66666666")
        and solve_reachability()["(1)"]["lower"] == "1"
    )
    assert '"through"' in cli("solve", GATE, "--reach", "goal", status=2).stderr
    for args, message in (
        (["--rewards", 1], "the probability of reaching"),
        (["--average"], "computes a probability"),
        (["--discount", "0.5"], "computes a probability"),
    ):
        assert message in cli("solve", GATE, "--reach", "through", *args, status=2).stderr


def test_unconverged_bounds_are_printed_with_reason(cli):
    stdout = cli("solve", BIG_MATCH, "--average", status=3).stdout
    assert "Proved" not in stdout and "No stationary policies" in " ".join(stdout.split())
    result = cli.run_json("solve", BIG_MATCH, "--average", status=3)
    assert result["value"]["s0"] == {"lower": "0", "upper": "0.5"}
    assert cli.run_json("verify", BIG_MATCH, cli.write_file("open.json", result))["valid"]
    for value, status in ((0.25, 3), (0.75, 1)):
        answer_path = cli.write_file("answer.json", {"value": [value, 1, 0]})
        cli("compare", BIG_MATCH, answer_path, "--average", status=status)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (
            ["solve", BIG_MATCH, "--average", "--discount", "0.5"],
            "average-reward objective requires",
        ),
        (["solve", BIG_MATCH, "--average", "--horizon", 2], "average-reward objective requires"),
        (["solve", BIG_MATCH, "--horizon", 0], "--horizon"),
        (["solve", "tests/stored/steps.json", "--horizon", 3], "tables for 2 steps"),
        (["convert", BIG_MATCH, "m.csv", "--horizon", 2], "cannot represent a horizon"),
        (["eval", BIG_MATCH, "--horizon", 2, "--fisher"], "for discounted games"),
        (["run", BIG_MATCH, "--discount", 1], "needs a discounted game"),
    ],
)
def test_rejects_option_incompatible_with_objective(cli, args, message):
    assert message in cli(*args, status=2).stderr


@pytest.mark.parametrize(
    "game_name", ["stock-horizon", "infinite-total", "average-reward", "seesaw"]
)
def test_compare_accepts_solve_and_eval_output(cli, game_name):
    game_path = f"{CASES}{game_name}.json"
    solution_path = write_solution(cli, game_path)
    assert cli.run_json("compare", game_path, solution_path)["error"]["upper"] == "0"
    assert cli.run_json("eval", game_path, solution_path)["duality_gap"]["upper"] == "0"
    assert cli.run_json(
        "compare", game_path, cli.write_file("uniform.json", cli.run_json("eval", game_path))
    )["passed"]


def test_compare_diagnoses_objective_specific_faults(cli):
    def get_likely_cause(game_path, answer):
        return cli.run_json("compare", game_path, cli.write_file("answer.json", answer), status=1)[
            "likely_cause"
        ]

    def make_value_answer(game_path, *args):
        return {"value": cli.run_json("solve", game_path, *args)["value"]}

    stock_path, lake_path = CASES + "stock-horizon.json", CASES + "lake-reach.json"
    assert (
        get_likely_cause(stock_path, make_value_answer(stock_path, "--horizon", 5))
        == "horizon-off-by-one"
    )
    assert (
        get_likely_cause(stock_path, {"steps": cli.run_json("solve", stock_path)["steps"][::-1]})
        == "steps-reversed"
    )
    no_terminal_document = json.loads(cli("convert", stock_path, "-").stdout)
    for state in no_terminal_document["states"]:
        state.pop("terminal", None)
    assert (
        get_likely_cause(
            stock_path, make_value_answer(cli.write_file("bare.json", no_terminal_document))
        )
        == "terminal-ignored"
    )
    assert (
        get_likely_cause(lake_path, make_value_answer(lake_path, "--discount", "0.99"))
        == "fake-discount"
    )
    waiting_state = {"name": "s", "reward": [[0], [1]], "next": [[{"s": 1}], [{}]]}
    game_path = cli.write_file("wait.json", {"discount": 1, "states": [waiting_state]})
    assert get_likely_cause(game_path, {"value": [1], "max_policy": [[1, 0]]}) == "never-finishes"
    assert get_likely_cause(game_path, {"value": [7]}) == "wrong-fixed-point"


def test_claims_require_discounted_or_equivalent_game(cli):
    claims = cli.run_json("check", CASES + "lake-reach.json", "--paper", "all")["claims"]
    assert {claim["verdict"] for claim in claims} == {"not-applicable"}
    result = cli.run_json("check", "examples/penalty.json", "--claim", "lemma-2")
    assert result["claims"][0]["verdict"] == "holds" and "discount 0.5" in result["notes"][0]


def test_undiscounted_conformance_tasks_are_opt_in(cli):
    program_args = ["--", sys.executable, "examples/adapters/adapter.py"]
    assert len(cli.run_json("conform", "--cases", 1, *program_args)["tasks"]) == 8
    (vector,) = cli.run_json("vectors", "--task", "finite-horizon", "--cases", 1)["vectors"]
    assert len(vector["expected"]["steps"]) == vector["horizon"]
    cli(
        "compare",
        cli.write_file("g.json", vector["game"]),
        cli.write_file("a.json", vector["expected"]),
    )


def make_self_loop_state(**members):
    return {"name": "s", "reward": [[1]], "next": [[{"s": 1}]]} | members


@pytest.mark.parametrize(
    ("later_states", "message"),
    [
        (
            [make_self_loop_state(), make_self_loop_state(name="t")],
            "step 1: the states are not those of step 0",
        ),
        (
            [make_self_loop_state(reward=[[1, 1]], next=[[{}, {}]])],
            "min player's actions are not those of step 0",
        ),
        ([make_self_loop_state(terminal=1)], "terminal values are allowed only at step 0"),
    ],
)
def test_rejects_later_step_inconsistent_with_step_0(cli, later_states, message):
    game_path = cli.write_file(
        "game.json", {"states": [make_self_loop_state()], "later_steps": [later_states]}
    )
    assert message in cli("solve", game_path, status=2).stderr


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"steps": [{"value": [2]}]}, "expected steps to be a list of length 2"),
        ({"steps": [{"value": [2]}, {}]}, "value occurs in 1 of the first 2 steps"),
        ({"value": [3], "steps": [{"value": [2]}, {"value": [1]}]}, "differs from the top level"),
        (
            {"value": [2], "objective": {"kind": "total", "discount": 0}},
            "but the other keys specify",
        ),
    ],
)
def test_compare_rejects_inconsistent_finite_horizon_answer(cli, answer, message):
    game_path = cli.write_file("game.json", {"horizon": 2, "states": [make_self_loop_state()]})
    assert message in cli("compare", game_path, cli.write_file("a.json", answer), status=2).stderr


def test_rejects_oversized_horizon_and_npz_export_of_step_tables(cli):
    cli("generate", "garnet", "--states", 100, "--out", "game.json")
    assert "would have over" in cli("solve", "game.json", "--horizon", 10**7, status=3).stderr
    assert "as .json" in cli("convert", "tests/stored/steps.json", "s.npz", status=2).stderr
