"""The `falsify` command."""

from pathlib import Path


def test_counterexample_replays_and_existing_file_is_preserved(cli):
    args = ["--claim", "eq-6-range", "--claim", "lemma-14", "--as-printed"]
    counterexample_path = cli.run_json("falsify", *args, status=1)["claims"][0]["counterexample"]
    assert cli.run_json("check", counterexample_path, status=1)["claims"][0]["verdict"] == "fails"
    assert (
        cli.run_json("check", counterexample_path, "--claim", "eq-6-range")["claims"][0]["verdict"]
        == "holds"
    )
    Path(counterexample_path).write_text("mine")
    assert (
        "nashcert check counterexamples/eq-6-range.2.json" in cli("falsify", *args, status=1).stdout
    )
    assert Path(counterexample_path).read_text() == "mine"


def test_falsify_reports_tightest_instance_of_true_claim(cli):
    claim_result = cli.run_json("falsify", "--claim", "lemma-15", "--cases", 20)["claims"][0]
    assert (
        claim_result["verdict"],
        claim_result["counterexample"],
        claim_result["confidence"],
    ) == (
        "consistent",
        None,
        0.999999,
    )
    assert claim_result["samples"] > 0 < claim_result["non_vacuous"] <= claim_result["instances"]
    assert "The tightest case found" in cli("falsify", "--claim", "lemma-2", "--cases", 20).stdout


def test_non_vacuous_case_count_depends_on_budget(cli):
    def count_cases(*args):
        (claim_result,) = cli.run_json("falsify", "--claim", "theorem-1", "--cases", 16, *args)[
            "claims"
        ]
        return claim_result["non_vacuous_cases"], claim_result["cases"]

    non_vacuous_count, case_count = count_cases()
    assert (
        2 * non_vacuous_count >= case_count
        and count_cases("--budget", "1/1000")[0] < non_vacuous_count
    )
    notes = cli.run_json("falsify", "--claim", "eq-1", "--cases", 1, "--budget", 2)["notes"]
    assert notes == ["No selected claim uses the parameter budget."]
    assert "budget must be positive" in cli("falsify", "--budget", 0, status=2).stderr


def test_falsify_starts_with_conclusion(cli):
    stdout = cli("falsify", "--claim", "eq-6", "--as-printed", "--seed", 3, status=1).stdout
    assert stdout.startswith("The printed form of the claim eq-6 was refuted.\n")
    assert "from the seed 3" in stdout and "The counterexample to eq-6" in stdout
    stdout = cli("falsify", "--claim", "eq-6", "--cases", 5, "--climb", 0).stdout
    assert stdout.startswith("The corrected form of the claim eq-6 held.\n")
    normalised_stdout = " ".join(stdout.split())
    assert "The search checked 5 cases" in normalised_stdout
    assert "is not proved for other games" in normalised_stdout
