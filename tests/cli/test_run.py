"""The `run`, `rates` and `plan` commands."""

from fractions import Fraction
from pathlib import Path

import pytest

BIG_MATCH = "examples/big-match.json"
INPUTS = "tests/inputs/"


def parse_upper_bound(enclosure):
    return Fraction(enclosure["upper"])


def test_default_run_reduces_gap_tenfold(cli):
    run_result = cli.run_json("run", BIG_MATCH)
    first_gap, *_, last_gap = (
        parse_upper_bound(iteration["gap"]) for iteration in run_result["iterations"]
    )
    assert last_gap < first_gap / 10 and run_result["rounded_run"]
    assert "rounded to float64" in " ".join(cli("run", BIG_MATCH).stdout.split())
    assert not cli.run_json("run", BIG_MATCH, "--outer", 2, "--greedy-steps", 100)["rounded_run"]


def test_readme_run_has_gap_below_non_vacuous_bound(cli):
    run_result = cli.run_json("run", BIG_MATCH, "--discount", "1/2")
    last_iteration = run_result["iterations"][-1]
    assert (
        parse_upper_bound(last_iteration["gap"])
        < parse_upper_bound(last_iteration["theorem_bound"])
        < parse_upper_bound(run_result["trivial_bound"]) / 4
    )
    assert run_result == cli.run_json("run", BIG_MATCH, "--discount", "1/2", "--threads", 1)


def test_rates_classifies_error_floor_and_geometric_decay(cli):
    stdout = cli("rates", "examples/errata/alg-2-sign.json", "--sweep", "outer").stdout
    assert "The error stops decreasing at about" in " ".join(stdout.split())
    (sweep,) = cli.run_json("rates", BIG_MATCH, "--sweep", "steps", "--values", "1,2,3,4,5")[
        "sweeps"
    ]
    assert sweep["fitted_exponent"] is None and 0 < sweep["fitted_ratio"] < 1


def test_rounded_run_is_flagged_and_has_no_bound(cli):
    state = {"name": "s0", "reward": [[1, 0, 0.4], [0.1, 0.7, 0.5]], "next": [[{}] * 3] * 2}
    game_args = (cli.write_file("game.json", {"discount": 0.1, "states": [state]}),)
    plan_stdout = " ".join(cli("plan", *game_args, "--gap", "0.0000062194905").stdout.split())
    assert "its gap is proved only for the rounded policy." in plan_stdout
    sweep_options = ("--algorithm", "entropy", "--sweep", "steps", "--values", "40,1000000")
    enclosed_point, rounded_point = cli.run_json("rates", *game_args, *sweep_options)["sweeps"][0][
        "points"
    ]
    assert (
        enclosed_point["bound"] and rounded_point["rounded_run"] and rounded_point["bound"] is None
    )


def test_rates_does_not_report_initial_plateau_as_floor(cli):
    args = "--discount", "1/2", "--algorithm", "online", "--sweep", "steps"
    (sweep,) = cli.run_json("rates", BIG_MATCH, *args)["sweeps"]
    assert sweep["floor"] is None


def test_theorem_bound_is_omitted_when_hypotheses_are_violated(cli):
    args = [INPUTS + "small-eta.json", "--sweep", "outer", "--values", 2, "--greedy-steps", 8]
    assert cli.run_json("rates", *args)["sweeps"][0]["points"][0]["bound"]
    small_eta_result = cli.run_json("rates", *args, "--eta", "1e-9")
    assert small_eta_result["sweeps"][0]["points"][0]["bound"] is None
    assert "eta must be at least" in " ".join(small_eta_result["notes"])
    for erratum_options in (["--erratum", "eq-6"], ["--as-printed"]):
        run_result = cli.run_json("run", BIG_MATCH, "--greedy-steps", 8, *erratum_options)
        assert (
            "eq-6" in run_result["errata"] and run_result["iterations"][0]["theorem_bound"] is None
        )


def test_erratum_affects_only_its_algorithm(cli):
    def run_and_get_gaps(*args):
        run_result = cli.run_json(
            "run", BIG_MATCH, "--outer", 2, "--steps", 4, "--greedy-steps", 8, *args
        )
        return [iteration["gap"] for iteration in run_result["iterations"]], " ".join(
            run_result["notes"]
        )

    online_options = ["--algorithm", "online", "--samples", "inf"]
    for args, algorithm_number, other_algorithm_number in (([], 2, 4), (online_options, 4, 2)):
        baseline_gaps = run_and_get_gaps(*args)[0]
        assert (
            run_and_get_gaps(*args, "--erratum", f"alg-{algorithm_number}-output")[0]
            != baseline_gaps
        )
        actual_gaps, notes = run_and_get_gaps(
            *args, "--erratum", f"alg-{other_algorithm_number}-output"
        )
        assert actual_gaps == baseline_gaps and f"alg-{other_algorithm_number}-output" in notes


def test_printed_bounds_are_rounded_up(cli):
    args = ["examples/ratio-game.json", "--gap", "0.2"]
    plan, stdout_lines = cli.run_json("plan", *args), cli("plan", *args).stdout.splitlines()
    assert Fraction(stdout_lines[1].split()[-1]) >= Fraction(plan["theorem"]["bound"]["upper"])
    assert Fraction(stdout_lines[2].split()[-1]) >= Fraction(plan["measured"]["gap"]["upper"])
    run_result, stdout_lines = (
        cli.run_json("run", BIG_MATCH),
        cli("run", BIG_MATCH).stdout.splitlines(),
    )
    for iteration, line in zip(run_result["iterations"], stdout_lines[1:], strict=False):
        for key, printed_bound in zip(("bound", "theorem_bound"), line.split()[-2:], strict=True):
            assert Fraction(printed_bound) >= Fraction(iteration[key]["upper"])


@pytest.mark.parametrize(
    ("args", "expected_phrases"),
    [
        (["run"], ["Theorem 1 bound", "The optimality gap of", "The greedy error is", "eta = "]),
        (["run", "--algorithm", "entropy"], ["Theorem 2 bound", "The iteration error is"]),
        (["run", "--algorithm", "online"], ["The approximation error is", "score norm bound B"]),
        (["run", "--erratum", "eq-6"], ["uncorrected form of eq-6"]),
        (["rates"], ["self-play steps T' (--greedy-steps)", "outer iterations K (--outer)"]),
        (["rates", "--algorithm", "entropy"], ["The regularised distance is", "weight tau"]),
        (["rates", "--sweep", "samples", "--values", 4], ["samples per step N", "Algorithm 3"]),
        (["plan", "--gap", "0.2"], ["K outer iterations", "The optimality gap of"]),
        (["concentrability"], ["coefficient c(j) is the largest ratio", "C^{l,k,d} gives"]),
    ],
)
def test_report_defines_its_terms(cli, args, expected_phrases):
    text = " ".join(cli(args[0], BIG_MATCH, "--discount", "1/2", *args[1:]).stdout.split())
    assert [phrase for phrase in expected_phrases if phrase not in text] == []


def test_run_plots_algorithms_of_all_papers(cli):
    runs = cli.run_json("run", BIG_MATCH, "--paper", "all", "--iterations", 3, "--plot-data", "p")[
        "runs"
    ]
    assert len({run_result["algorithm"].split("/")[0] for run_result in runs}) == 7
    assert "zhao-2021/npg" in Path("p/gaps.csv").read_text()
    assert "ogda *" not in cli("run", BIG_MATCH, "--paper", "wei-2021", "--iterations", 2).stdout


@pytest.mark.parametrize(
    "options",
    [["population"], ["entropy"], ["population", "--as-printed"], ["online", "--samples", 5]],
)
def test_reference_run_agrees_with_fast_run(cli, options):
    count_options = "--outer", 2, "--steps", 4, "--greedy-steps", 6
    arguments = "run", BIG_MATCH, *count_options, "--algorithm", *options
    reference_run, fast_run = cli.run_json(*arguments, "--reference"), cli.run_json(*arguments)
    assert not reference_run["rounded_run"]
    assert "reference implementation" in " ".join(reference_run["notes"])
    tolerance = 1e-10 if fast_run["rounded_run"] else 1e-29
    for expected, actual in zip(reference_run["iterations"], fast_run["iterations"], strict=True):
        assert (
            abs(parse_upper_bound(expected["gap"]) - parse_upper_bound(actual["gap"])) < tolerance
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--budget", 2], "takes no budget"),
        (["--algorithm", "online", "--samples", "inf"], "samples is inf"),
        (["--paper", "all"], "--reference apply only to a single run"),
    ],
)
def test_reference_run_rejects_unsupported_options(cli, options, message):
    assert message in cli("run", BIG_MATCH, "--reference", *options, status=2).stderr


@pytest.mark.parametrize(("discount", "is_vacuous"), [("0.9", True), ("0.01", False)])
def test_run_marks_vacuous_lemma_2_bound_and_defines_final_value(cli, discount, is_vacuous):
    options = ["--discount", discount, "--outer", 2, "--steps", 20, "--greedy-steps", 20]
    text = " ".join(cli("run", INPUTS + "one-feature.json", *options).stdout.split())
    assert ("The Lemma 2 bound is vacuous" in text) == is_vacuous
    assert ("at 2 of 2 outer iterations" in text) == is_vacuous
    assert "The final value is the algorithm's last estimate" in text
