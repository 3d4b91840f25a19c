"""The `--digits` and `--exact` options."""

from fractions import Fraction
from pathlib import Path

import pytest

BIG_MATCH = "examples/big-match.json"
CASES_DIRECTORY = Path(__file__).parent.parent / "cases"


def parse_bounds(enclosure):
    return Fraction(enclosure["lower"]), Fraction(enclosure["upper"])


def iterate_bounds(document):
    if isinstance(document, dict) and document.keys() == {"lower", "upper"}:
        yield parse_bounds(document)
    elif isinstance(document, dict | list):
        for item in document.values() if isinstance(document, dict) else document:
            yield from iterate_bounds(item)


@pytest.mark.parametrize(
    "args",
    [
        ["solve"],
        ["eval", "--tau", "0.3", "--fisher"],
        ["concentrability", "--lkd", "2,5,1"],
        ["run", "--greedy-steps", 50],
        ["run", "--algorithm", "entropy", "--greedy-steps", 50, "--as-printed"],
        ["run", "--algorithm", "online", "--samples", "inf", "--steps", 5, "--greedy-steps", 5],
        ["run", "--algorithm", "online", "--samples", 50, "--seed", 3],
        ["rates", "--sweep", "steps", "--values", "2,4"],
        ["plan", "--gap", 2],
    ],
)
def test_results_meet_requested_digits_for_any_thread_count(cli, args):
    game_path = "tests/cases/float-row-sum.json"
    serial_result, parallel_result = (
        cli.run_json(args[0], game_path, *args[1:], "--digits", 60, "--threads", thread_count)
        for thread_count in (1, 2)
    )
    assert serial_result == parallel_result
    widths = [high - low for low, high in iterate_bounds(parallel_result)]
    assert 0 <= min(widths) <= max(widths) <= Fraction(1, 10**60)
    assert "Proved" in cli(args[0], game_path, *args[1:], "--digits", 8).stdout


def test_exact_option_requires_rational_result(cli):
    assert (
        "irrational"
        in cli("solve", CASES_DIRECTORY / "irrational-sqrt13.json", "--exact", status=3).stderr
    )
    assert (
        parse_bounds(cli.run_json("concentrability", BIG_MATCH, "--exact")["c_prime"])
        == (Fraction(199, 100),) * 2
    )
    cli("concentrability", CASES_DIRECTORY / "span-stop.json", "--exact", status=3)
