"""The `eval` and `exploitability` commands."""

from fractions import Fraction

import pytest

BIG_MATCH = "examples/big-match.json"


def test_zero_probability_action_has_negative_infinite_advantage(cli):
    policy_path = cli.write_file("p.json", {"min_policy": {"s0": [1, 0]}})
    result = cli.run_json("eval", BIG_MATCH, policy_path, "--tau", 1)
    for supported_advantage, unsupported_advantage in result["advantage"]["s0"]:
        assert (
            unsupported_advantage == {"lower": "-inf", "upper": "-inf"}
            and abs(Fraction(supported_advantage["lower"])) < 99
        )
    cli("compare", BIG_MATCH, cli.write_file("e.json", result))
    result["advantage"]["s0"][0][1] = 0
    assert cli.run_json("compare", BIG_MATCH, cli.write_file("e.json", result), status=1)[
        "error"
    ] == {
        "lower": "inf",
        "upper": "inf",
    }


def test_eval_exact_encloses_only_irrational_results(cli):
    result = cli.run_json("eval", "tests/cases/irrational-sqrt13.json", "--exact")
    assert all(
        enclosure["lower"] == enclosure["upper"]
        for enclosure in [*result["value"].values(), result["duality_gap"]]
    )
    width = Fraction(result["gap"]["upper"]) - Fraction(result["gap"]["lower"])
    assert 0 < width <= Fraction(1, 10**30) and "gap is given as an interval" in " ".join(
        result["notes"]
    )


def test_eval_conclusion_states_rounding_tolerance(cli):
    stdout = cli("eval", "examples/purgatory.json", "--digits", 1).stdout
    expected = "the optimality gap is 0.2 and the duality gap is 0.5, to within 1e-1"
    assert expected in " ".join(stdout.split())
    assert "within" not in cli("eval", BIG_MATCH).stdout


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ([], ["max_gradient", "max_natural_gradient"]),
        (["--horizon", 3], ["visitation", "gradient", "max_gradient"]),
        (["--average"], ["differential_value", "q", "advantage", "visitation", "gradient"]),
    ],
)
def test_compare_checks_each_quantity_of_eval(cli, options, keys):
    game_path = "examples/purgatory.json"
    result = cli.run_json("eval", game_path, "--start", "rho", *options)
    assert "max gradient" in cli("eval", game_path, *options).stdout
    result_path = cli.write_file("e.json", result)
    comparison = cli.run_json("compare", game_path, result_path, "--tolerance", "1e-28", *options)
    assert set(keys) <= comparison["parts"].keys()

    def replace_numbers(entry):
        return list(map(replace_numbers, entry)) if isinstance(entry, list) else 77

    for key in keys:
        table = {state: replace_numbers(entry) for state, entry in result[key].items()}
        cli("compare", game_path, cli.write_file("e.json", {key: table}), *options, status=1)


def test_gradient_has_shape_of_its_policy(cli):
    steps = [{"max_policy": {"s0": row}} for row in (["1/4", "3/4"], ["1/2", "1/2"])]
    arguments = BIG_MATCH, cli.write_file("p.json", {"steps": steps}), "--horizon", 2
    result = cli.run_json("eval", *arguments, "--start", "s0")
    assert "shows the first time step" in " ".join(cli("eval", *arguments).stdout.split())
    assert result["max_gradient"] == result["steps"][0]["max_gradient"]
    assert "gradient" not in result["steps"][0]

    def compare_result(status):
        answer_path = cli.write_file("e.json", result)
        return cli("compare", BIG_MATCH, answer_path, "--horizon", 2, status=status)

    compare_result(0)
    result["steps"][1]["max_gradient"]["s0"][0] = 7
    assert "s0, time step 1" in compare_result(1).stdout
    for step in result["steps"]:
        del step["max_gradient"]
    assert "max_policy differs between steps 0 and 1" in " ".join(compare_result(2).stderr.split())


def test_compare_rejects_average_q_for_equilibrium(cli):
    answer_path = cli.write_file("a.json", {"q": [[[0.5, -0.5], [-0.5, 0.5]], [[0]], [[0]]]})
    assert cli.run_json("compare", BIG_MATCH, answer_path, "--average")["target"] == "policies"
    options = "--average", "--target", "equilibrium"
    game_path = "tests/cases/undiscounted/average-reward.json"
    answer_path = cli.write_file("b.json", {"q": [[0, 0]] * 3})
    assert "q is not unique" in cli("compare", game_path, answer_path, *options, status=2).stderr


def test_eval_rejects_start_for_total_reward(cli):
    stderr = cli("eval", BIG_MATCH, "--discount", 1, "--start", "s0", status=2).stderr
    assert "--start s0 has no effect" in stderr


def parse_bounds(enclosure):
    return Fraction(enclosure["lower"]), Fraction(enclosure["upper"])


def test_exploitability_reports_guarantees_and_best_responses(cli):
    policies = {"max_policy": {"s0": [0, 1]}, "min_policy": {"s0": ["1/2", "1/2"]}}
    result = cli.run_json("exploitability", BIG_MATCH, cli.write_file("p.json", policies))
    exact_evaluation = cli.run_json("eval", BIG_MATCH, "p.json", "--exact")
    for key in ("max_guarantee", "min_guarantee"):
        for state, enclosure in result[key].items():
            low, high = parse_bounds(enclosure)
            assert (
                low
                <= parse_bounds(exact_evaluation[key][state])[0]
                <= high
                <= low + Fraction(1, 10**6)
            )
    low, high = parse_bounds(result["duality_gap"])
    assert low <= parse_bounds(exact_evaluation["duality_gap"])[0] <= high
    max_only_result = cli.run_json(
        "exploitability", BIG_MATCH, cli.write_file("x.json", {"max_policy": {"s0": [0, 1]}})
    )
    assert max_only_result["min_response"] == result["min_response"]
    assert "min_guarantee" not in max_only_result
    assert "duality gap" in cli("exploitability", BIG_MATCH, "p.json").stdout
    assert (
        "policy"
        in cli("exploitability", BIG_MATCH, cli.write_file("none.json", {}), status=2).stderr
    )
