"""GAE, the surrogates, the mean KL and the TD fixed point in `compare`, `conform` and `vectors`."""

import math
import sys
from pathlib import Path

import pytest

ADAPTER_PATH = "examples/adapters/adapter.py"
TASKS = ["gae", "surrogate", "kl", "td-fixed-point"]
TASK_OPTIONS = [item for task in TASKS for item in ("--task", task)]
# With uniform policies, the value is 10 and the advantages of the min player's actions are 1, -1.
ONE_STATE_GAME = {
    "discount": "0.9",
    "states": [{"name": "s", "reward": [[2, 0]], "next": [[{"s": 1}, {"s": 1}]]}],
}
GAE_INPUTS = {"player": "min", "gae_lambda": 0.5, "critic": [0]}
UPDATE_INPUTS = {"player": "min", "new_policy": [[0.25, 0.75]]}


def compare_answer(cli, answer, *options, status=0):
    paths = cli.write_file("game.json", ONE_STATE_GAME), cli.write_file("answer.json", answer)
    return cli.run_json("compare", *paths, *options, status=status)


@pytest.mark.parametrize(
    ("inputs", "key", "expected", "wrong_number", "cause"),
    [
        (GAE_INPUTS, "gae", [["31/11", "9/11"]], [[3, 1]], "lambda-without-gamma"),
        (GAE_INPUTS, "gae", [["31/11", "9/11"]], [["20/11", "20/11"]], "gae-shifted"),
        (
            GAE_INPUTS | {"gae_lambda": 0.95},
            "gae",
            [["229/29", "171/29"]],
            [[21, 19]],
            "lambda-without-gamma",
        ),
        (UPDATE_INPUTS, "surrogate", -0.5, 0.5, "sign-flipped"),
        (UPDATE_INPUTS | {"clip": 0.2}, "surrogate", -0.2, -0.5, "clip-on-wrong-side"),
        (
            UPDATE_INPUTS,
            "kl",
            math.log(4 / 3) / 2,
            0.25 * math.log(0.5) + 0.75 * math.log(1.5),
            "reversed-kl",
        ),
        ({"player": "min", "new_policy": [1]}, "kl", "inf", 7, None),
        ({"features": [[2]], "state_weights": [1]}, "td_fixed_point", [5], [7], None),
    ],
)
def test_compare_matches_closed_form_and_names_cause(
    cli, inputs, key, expected, wrong_number, cause
):
    assert compare_answer(cli, inputs | {key: expected})["target"] == "policies"
    result = compare_answer(cli, inputs | {key: wrong_number}, status=1)
    assert (list(result["parts"]), result["likely_cause"]) == ([key], cause)
    assert f"received {key}:" in cli("compare", "game.json", "answer.json", status=1).stdout


def test_compare_reads_gae_and_critic_by_step(cli):
    # The last TD errors are r - 5, and the first are r + 0.9 * 5 - 1 with 0.45 * -4 added.
    steps = [{"critic": [1], "gae": [[3.7, 1.7]]}, {"critic": [5], "gae": [[-3, -5]]}]
    answer = {"player": "min", "gae_lambda": 0.5, "steps": steps}
    assert compare_answer(cli, answer, "--horizon", 2)["passed"]
    steps[1]["gae"] = [[-3, -6]]
    assert compare_answer(cli, answer, "--horizon", 2, status=1)["parts"]["gae"]["worst_step"] == 1
    assert compare_answer(cli, GAE_INPUTS | {"gae": [[2.45, 0.45]]}, "--horizon", 2)["passed"]
    cli.write_file("answer.json", answer | {"critic": [0]})
    message = cli("compare", "game.json", "answer.json", "--horizon", 2, status=2).stderr
    assert "either at the top level or at every step" in " ".join(message.split())


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"gae": [[0, 0]], "gae_lambda": 1}, "has gae, but no player"),
        ({"gae": [[0, 0]], "player": "min"}, "has gae, but no gae_lambda"),
        (GAE_INPUTS | {"gae": [[0, 0]], "player": "max"}, "the row has 2 entries; expected 1"),
        (GAE_INPUTS | {"gae": [[0, 0]], "gae_lambda": 2}, "gae_lambda is 2"),
        ({"kl": 0, "player": "min"}, "has kl, but no new_policy"),
        (UPDATE_INPUTS | {"kl": 0, "clip": 0.2}, "clip has no effect"),
        (UPDATE_INPUTS | {"kl": 0, "new_policy": [[0.5, 0.7]]}, "new_policy: state"),
        ({"td_fixed_point": [1]}, "has td_fixed_point, but no features"),
        ({"td_fixed_point": [1], "features": [[1, 2]]}, "the row has 1 entries; expected 2"),
        ({"td_fixed_point": [1], "features": {}}, "the entry is missing"),
        ({"td_fixed_point": [1, 1], "features": [[1, 2]]}, "not proved to be invertible"),
    ],
)
def test_compare_rejects_invalid_estimator_inputs(cli, answer, message):
    paths = cli.write_file("game.json", ONE_STATE_GAME), cli.write_file("answer.json", answer)
    assert message in " ".join(cli("compare", *paths, status=2).stderr.split())


@pytest.mark.parametrize(
    ("next_state", "options", "wrong_gradient"),
    [
        # The expected number of visits to s is 2 without the discount.
        ({"s": "1/2", "end": "1/2"}, [], [1, -1]),
        ({"s": "1/2", "end": "1/2"}, ["--horizon", 2], [0.75, -0.75]),
        # The long-run frequency of s is 1.
        ({"s": 1}, [], [0.5, -0.5]),
    ],
)
def test_compare_diagnoses_missing_gamma_t(cli, next_state, options, wrong_gradient):
    states = [
        {"name": "s", "reward": [[2, 0]], "next": [[next_state, next_state]]},
        {"name": "end", "reward": [[0]], "next": [[{"end": 1}]]},
    ]
    game_path = cli.write_file("game.json", {"discount": "0.7", "states": states})
    answer_path = cli.write_file("answer.json", {"gradient": [wrong_gradient, [0]], "start": "s"})
    result = cli.run_json("compare", game_path, answer_path, *options, status=1)
    assert "missing-gamma-t" in result.get("tied_causes", [result["likely_cause"]])


def test_example_adapter_passes_estimator_tasks(cli):
    result = cli.run_json(
        "conform", *TASK_OPTIONS, "--cases", 24, "--", sys.executable, ADAPTER_PATH
    )
    assert {task["task"]: task["outcome"] for task in result["tasks"]} == dict.fromkeys(
        TASKS, "passed"
    )


@pytest.mark.parametrize(
    ("task", "correct_code", "faulty_code", "cause"),
    [
        ("gae", "td_errors + decay * later_errors", "later_errors", "gae-shifted"),
        ("kl", "-np.log(ratio)", "ratio * np.log(ratio)", "reversed-kl"),
        ("surrogate", "np.minimum if is_max else np.maximum", "np.minimum", "clip-on-wrong-side"),
    ],
)
def test_conform_diagnoses_faulty_estimator(cli, task, correct_code, faulty_code, cause):
    source = Path(ADAPTER_PATH).read_text().replace(correct_code, faulty_code)
    options = ["--task", task, "--cases", 8, "--max-shrink-calls", 3, "--junit", "out.xml"]
    program = sys.executable, cli.write_file("faulty.py", source)
    (result,) = cli.run_json("conform", *options, "--", *program, status=1)["tasks"]
    assert result["likely_cause"] == cause
    assert "other inputs" in Path("out.xml").read_text()


def test_vectors_are_valid_answers(cli):
    input_keys = {"max_policy", "min_policy", "player", "gae_lambda", "critic", "new_policy"}
    input_keys |= {"clip", "features", "td_lambda"}
    vectors = cli.run_json("vectors", *TASK_OPTIONS, "--cases", 2)["vectors"]
    assert [list(vector["expected"]) for vector in vectors[::2]] == [
        [task.replace("-", "_")] for task in TASKS
    ]
    for vector in vectors:
        answer = {key: vector[key] for key in input_keys & vector.keys()} | vector["expected"]
        paths = cli.write_file("game.json", vector["game"]), cli.write_file("answer.json", answer)
        cli("compare", *paths, "--tolerance", "1e-9")
