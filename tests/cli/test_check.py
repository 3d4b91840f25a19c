"""The `check` command."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

BIG_MATCH = "examples/big-match.json"
CASES_DIRECTORY = Path(__file__).parent.parent / "cases"


def test_game_is_transformed_separately_for_each_paper(cli):
    game_path = "tests/cases/ratio-game.json"
    single_paper_result = cli.run_json("check", game_path, "--paper", "shapley-1953")
    assert single_paper_result["notes"] == [] and single_paper_result["parameters"] == {
        "sweeps": "4",
        "seed": "0",
    }
    two_paper_result = cli.run_json(
        "check", game_path, "--claim", "eq-1", "--claim", "shapley-1953/contraction"
    )
    assert two_paper_result["claims"][1] == single_paper_result["claims"][0]
    assert (
        all(note.startswith("For zhao-2021: ") for note in two_paper_result["notes"])
        and two_paper_result["notes"]
    )


def test_unknown_replay_parameter_is_named_in_error(cli, repository_root):
    game_document = json.loads((repository_root / "examples/errata/eq-6.json").read_text())
    game_document["replay"]["parameters"] = {"outr": 2}
    for command in ("check", "run"):
        stderr = cli(command, cli.write_file("g.json", game_document), status=2).stderr
        assert 'replay: parameters: no parameter is called "outr"' in stderr


def test_paper_parameter_is_exposed_as_option(cli):
    args = ["check", BIG_MATCH, "--claim", "shapley-1953/contraction", "--sweeps"]
    assert cli.run_json(*args, 7)["claims"][0]["instances"] == 5 * 7
    assert "sweeps must be between 1 and" in cli(*args, 0, status=2).stderr
    assert "iteration of an algorithm (default 4)" in join_lines(cli("check", "--help").stdout)


@pytest.mark.parametrize(
    "game_name", ["van-der-wal", "filar-tolwinski", "irrational-sqrt13", "negative-rewards"]
)
def test_shapley_claims_hold_on_classical_counterexample_games(cli, game_name):
    claims = cli.run_json("check", f"tests/cases/{game_name}.json", "--paper", "shapley-1953")[
        "claims"
    ]
    assert {claim["verdict"] for claim in claims} <= {"holds", "agrees"}


def join_lines(text):
    return " ".join(text.split())


def run_check_by_claim_id(cli, *args, status=0):
    return {claim["id"]: claim for claim in cli.run_json("check", *args, status=status)["claims"]}


def test_printed_eq_60_uses_rho_as_start_distribution(cli):
    claim_result = run_check_by_claim_id(cli, "examples/errata/eq-60.json", status=1)["eq-60"]
    assert (claim_result["verdict"], claim_result["form"]) == ("fails", "printed")
    assert float(claim_result["lhs"]["lower"]) == pytest.approx(0.0136774, rel=1e-5)
    assert float(claim_result["rhs"]["lower"]) == pytest.approx(0.00046285, rel=1e-4)


def test_each_row_reports_checked_form(cli):
    args = [BIG_MATCH, "--as-printed", "--greedy-steps", 8]
    form_by_claim = {
        claim_id: claim_result["form"]
        for claim_id, claim_result in run_check_by_claim_id(cli, *args, status=1).items()
    }
    assert {
        form_by_claim[claim_id] for claim_id in ("theorem-3", "eq-20", "eq-90", "lemma-13")
    } == {"corrected"}
    assert (form_by_claim["eq-6"], form_by_claim["lemma-3"]) == ("printed", "same")
    stdout = cli("check", *args, "--all", status=1).stdout
    suffix_by_form = {"same": "", "corrected": " (corrected form)", "printed": " (as printed)"}
    rows = re.findall(
        r"^([a-z]\S+)  +(?!verdict)([a-z-]+)( \(.*?\))?(?:  |$)",
        stdout,
        re.M,
    )
    assert [row[0] for row in sorted(rows)] == sorted(form_by_claim)
    for claim_id, verdict, suffix in rows:
        expected_form = "same" if verdict == "not-applicable" else form_by_claim[claim_id]
        assert suffix == suffix_by_form[expected_form], claim_id
    assert run_check_by_claim_id(cli, BIG_MATCH, "--claim", "eq-6")["eq-6"]["form"] == "corrected"


def test_reported_eta_equals_eta_used(cli):
    args = [BIG_MATCH, "--claim", "theorem-2", "--eta", "1e-9", "--greedy-steps", 8]
    document = cli.run_json("check", *args)
    assert document["parameters"]["eta"] == document["claims"][0]["eta"]["lower"] == "1"
    assert "uses eta = 1 instead of the given value" in join_lines(cli("check", *args).stdout)
    two_claim_result = cli.run_json("check", *args, "--claim", "lemma-7")
    assert Fraction(two_claim_result["parameters"]["eta"]) == Fraction(1, 10**9)
    assert ["eta" in claim_result for claim_result in two_claim_result["claims"]] == [True, False]


def test_replay_reports_clipping_and_renormalisation(cli):
    game_document = json.loads(Path(BIG_MATCH).read_text())
    game_document["replay"] = {
        "claim": "eq-6",
        "value": [99, 0, 0],
        "min_policy": {"s0": [0.499999, 0.5]},
    }
    notes = " ".join(cli.run_json("check", cli.write_file("g.json", game_document))["notes"])
    assert "clipped to the range [0, 10], which changed each entry by at most 89" in notes
    assert "1 probability distribution in the input" in notes


def test_check_lists_theorems_first_and_counts_vacuous_claims(cli):
    stdout = cli("check", BIG_MATCH).stdout
    claim_ids = re.findall(r"^((?:theorem|lemma|eq|alg)-\S+) ", stdout, re.M)
    assert claim_ids == [f"theorem-{i}" for i in (1, 2, 3)] + [f"lemma-{i}" for i in range(1, 17)]
    claims = cli.run_json("check", BIG_MATCH)["claims"]
    normalised_stdout = " ".join(stdout.split())
    vacuous_count = sum(claim["vacuous"] for claim in claims)
    proved_count = sum(claim["verdict"] == "holds" and not claim["vacuous"] for claim in claims)
    corrected_count = sum(claim["form"] == "corrected" for claim in claims)
    assert f"{vacuous_count} claims were vacuous" in normalised_stdout
    assert (
        f"{proved_count} claims were proved true in every comparison: lemma-1," in normalised_stdout
    )
    assert f"{corrected_count} claims were checked in a corrected form" in normalised_stdout
    assert "docs/errata.md" in normalised_stdout
    assert "A true equality often gets this verdict." in normalised_stdout
    assert f"which requires --budget {claims[0]['needs']['budget']}." in normalised_stdout
    assert re.search(r"^theorem-1 +vacuous \(corrected form\)", stdout, re.M)
    assert claims[0]["verdict"] == "holds"
    assert all(claim["title"] for claim in claims)


def test_check_starts_with_conclusion_and_scope(cli):
    args = BIG_MATCH, "--as-printed", "--greedy-steps", 8
    claims = cli.run_json("check", *args, status=1)["claims"]
    refuted_ids = [claim["id"] for claim in claims if claim["verdict"] == "fails"]
    summary = join_lines(cli("check", *args, status=1).stdout.split("\nclaim  ")[0])
    assert summary.startswith(f"Of {len(claims)} claims, {len(refuted_ids)} were refuted, ")
    expected_phrases = [
        "from the paper zhao-2021",
        f"made {sum(claim['instances'] for claim in claims)} comparisons",
        '"The Big Match" with 3 states, up to 2x2 actions per state and the discount 0.9',
        "not proved for other games",
        f"proved false: {', '.join(refuted_ids[:-1])} and {refuted_ids[-1]}.",
        "Held",
        "Inconclusive",
    ]
    indices = [summary.index(phrase) for phrase in expected_phrases]
    assert indices == sorted(indices)


def test_default_output_has_bounded_size(cli):
    lines = cli("check", BIG_MATCH).stdout.splitlines()
    assert len(lines) <= 120 and max(map(len, lines)) <= 100


def test_table_with_long_claim_ids_fits_100_columns(cli):
    stdout = cli("check", BIG_MATCH, "--paper", "all", "--all").stdout
    assert max(map(len, stdout.splitlines())) <= 100


def test_transformation_note_precedes_verdicts(cli):
    stdout = cli("check", CASES_DIRECTORY / "ratio-game.json", "--claim", "lemma-1").stdout
    assert stdout.index("transformed game") < stdout.index("Held")


def test_legend_defines_only_terms_in_output(cli):
    def get_legend_terms(*args, status=0):
        legend = cli("check", BIG_MATCH, *args, status=status).stdout.split("Legend\n")[1]
        return re.findall(r"^(\S.*?)  ", legend, re.M)

    assert get_legend_terms("--claim", "shapley-1953/contraction")[:3] == [
        "left, right",
        "ratio",
        "holds",
    ]
    theorem_terms = get_legend_terms("--claim", "theorem-1")
    assert {"vacuous", "corrected form", "--outer", "--budget"} <= set(theorem_terms)
    assert not {"holds", "fails", "as printed", "--tau"} & set(theorem_terms)
    printed_terms = get_legend_terms("--claim", "eq-6", "--as-printed", status=1)
    assert {"fails", "as printed"} <= set(printed_terms) and "corrected form" not in printed_terms


def test_card_separates_corrected_verdict_from_erratum(cli):
    args = "--claim", "lemma-14", "--claim", "lemma-4", "--greedy-steps", 8, "--report", "page.html"
    cli("check", BIG_MATCH, *args)
    proved_card, vacuous_card = re.findall(r"<article.*?</article>", Path("page.html").read_text())
    checked_part, unchecked_part = proved_card.split("<aside>")
    assert '<span class="good">holds (corrected form)</span>' in checked_part
    assert "false as stated" in unchecked_part and "false as stated" not in checked_part
    assert '<span class="doubtful">vacuous (corrected form)</span>' in vacuous_card


def test_check_lists_refuted_equation_and_omits_proved_equation(cli):
    stdout = cli("check", BIG_MATCH, "--as-printed", "--greedy-steps", 8, status=1).stdout
    assert re.search(r"^eq-6 +fails", stdout, re.M) and not re.search(r"^eq-4 ", stdout, re.M)


def test_check_suggests_no_iteration_counts_when_approximation_error_dominates(cli):
    (claim_result,) = cli.run_json(
        "check", "tests/inputs/one-feature.json", "--claim", "theorem-3"
    )["claims"]
    assert (
        not claim_result.get("needs")
        and "approximation error keeps the bound vacuous" in claim_result["note"]
    )


def parse_bounds(enclosure):
    return Fraction(enclosure["lower"]), Fraction(enclosure["upper"])


def iterate_bounds(document):
    if isinstance(document, dict) and document.keys() == {"lower", "upper"}:
        yield parse_bounds(document)
    elif isinstance(document, dict | list):
        for item in document.values() if isinstance(document, dict) else document:
            yield from iterate_bounds(item)


def is_small_case(path):
    game_document = json.loads(path.read_text())
    return len(game_document.get("states", ())) in range(1, 51) and Fraction(
        game_document["discount"]
    ) <= Fraction(99, 100)


@pytest.mark.parametrize(
    "file_name",
    [path.name for path in sorted(CASES_DIRECTORY.glob("*.json")) if is_small_case(path)],
)
def test_check_decides_every_claim_on_reference_games(cli, build_directory, file_name):
    iteration_options = (
        []
        if build_directory.name == "release"
        else ["--outer", 2, "--steps", 4, "--greedy-steps", 20]
    )
    document = cli.run_json("check", CASES_DIRECTORY / file_name, *iteration_options)
    verdicts = {claim["id"]: claim["verdict"] for claim in document["claims"]}
    assert not {"fails", "undecided", "rejected"} & set(verdicts.values())
    assert verdicts["lemma-3"] == verdicts["lemma-6"] == verdicts["theorem-1"] == "holds"
    assert all(0 <= high - low <= Fraction(1, 10**30) for low, high in iterate_bounds(document))


def test_game_transformation_and_rounding_are_reported(cli):
    notes = " ".join(
        cli.run_json(
            "check",
            CASES_DIRECTORY / "ratio-game.json",
            "--algorithm",
            "population",
            "--greedy-steps",
            9,
        )["notes"]
    )
    assert "absorbing" in notes and "from [-1, 0.1]" in notes
    game_path = cli.write_file(
        "g.json",
        {"discount": 0, "states": [{"name": "s", "reward": [[1]], "next": [[{"s": 0.999999}]]}]},
    )
    assert cli.run_json("solve", game_path)["rounding"] == {"count": 1, "largest": "0.000001"}
    assert "1 probability distribution in the input" in cli("solve", game_path).stdout


def test_row_player_option_is_rejected_for_counterexample(cli):
    args = "check", "tests/stored/counterexample.json", "--row-player", "min"
    assert "does not apply to a counterexample" in cli(*args, status=2).stderr


def test_eta_option_is_applied_and_checked_against_hypothesis(cli):
    args = "check", BIG_MATCH, "--claim", "sokota-2023/theorem-3-4", "--tau", "1/2", "--eta"
    assert cli.run_json(*args, "1/4")["claims"][0]["variables"]["eta"] == "1/4"
    assert "it assumes that eta <= tau/a^2" in join_lines(cli(*args, 1, status=3).stdout)


@pytest.mark.parametrize(
    ("game_path", "options", "expected_remedy"),
    [
        ("tests/inputs/one-feature.json", [], "use features that predict the advantages better."),
        ("tests/inputs/one-feature.json", ["--radius", 1], "better, or try a larger --radius."),
        (BIG_MATCH, ["--radius", "0.001"], "To lower the approximation error, increase --radius."),
    ],
)
def test_approximation_error_note_names_remedy(cli, game_path, options, expected_remedy):
    (claim_result,) = cli.run_json("check", game_path, "--claim", "theorem-3", *options)["claims"]
    assert claim_result["note"].endswith(expected_remedy)


def test_small_approximation_error_is_not_named_as_cause_of_vacuous_bound(cli):
    game = cli.convert_to_json("tests/inputs/one-feature.json")
    game["states"][1]["reward"] = [["0.99", "0.99"], ["0", "0"]]
    game_path = cli.write_file("game.json", game)
    (claim_result,) = cli.run_json("check", game_path, "--claim", "theorem-3")["claims"]
    assert "contributes 0.0283 to the bound, and the trivial bound is 2" in claim_result["note"]


@pytest.mark.parametrize("options", [[], ["--as-printed"]])
def test_check_explains_corrected_form_and_source_of_inputs(cli, options):
    stdout = cli("check", "tests/inputs/one-feature.json", "--claim", "lemma-13", *options).stdout
    text = " ".join(stdout.split())
    assert ("The option --as-printed does not affect" in text) == bool(options)
    assert "Some rows take their inputs from a run of Algorithm 1." in text
    assert "for Algorithm 1's max policy of outer iteration" in text
