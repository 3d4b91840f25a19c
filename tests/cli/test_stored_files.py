"""Backward compatibility with the files in tests/stored, and the JSON schemas."""

import json
from pathlib import Path

import jsonschema
import pytest

STORED_DIRECTORY = Path(__file__).parent.parent / "stored"


def test_stored_discounted_files_load_without_loss(cli):
    game_document = json.loads((STORED_DIRECTORY / "game.json").read_text())
    assert (
        cli.convert_to_json(STORED_DIRECTORY / "game.json")
        == cli.convert_to_json(STORED_DIRECTORY / "game.npz")
        == game_document
    )
    # The CSV files store the fraction 1/2 as the decimal 0.5, for compatibility with spreadsheets.
    states = json.loads(json.dumps(game_document["states"]).replace('"1/2"', '"0.5"'))
    for table_name in ("game.csv", "game-2.csv"):
        assert cli.convert_to_json(STORED_DIRECTORY / table_name)["states"] == states
    assert cli.convert_to_json(STORED_DIRECTORY / "sparse.npz")["states"][4499]["next"] == [
        [{"0": "1"}]
    ]
    for evaluation_name in ("eval.json", "eval-with-policies.json"):
        assert cli.run_json(
            "compare", STORED_DIRECTORY / "game.json", STORED_DIRECTORY / evaluation_name
        )["passed"]
    assert cli.convert_to_json(STORED_DIRECTORY / "game.nfg") == cli.convert_to_json(
        "examples/rock-paper-scissors.csv"
    )
    assert cli.run_json(
        "verify", STORED_DIRECTORY / "game.json", STORED_DIRECTORY / "solution.json"
    )["valid"]
    assert (
        cli.run_json("check", STORED_DIRECTORY / "counterexample.json", status=1)["claims"][0]["id"]
        == "lemma-14"
    )
    assert (
        cli.run_json("check", STORED_DIRECTORY / "merged-claim.json")["claims"][0]["id"]
        == "lemma-13"
    )
    stored_document = json.loads((STORED_DIRECTORY / "vectors.json").read_text())
    assert (
        len(stored_document["vectors"])
        == len(cli.run_json("vectors", "--cases", 1)["vectors"])
        == 8
    )
    (vector,) = (entry for entry in stored_document["vectors"] if entry["task"] == "nash-value")
    cli(
        "compare",
        cli.write_file("g.json", vector["game"]),
        cli.write_file("a.json", {"value": vector["expected"]["value"]}),
        "--tolerance",
        "1e-12",
    )


def test_stored_undiscounted_files_load_without_loss(cli):
    assert cli.convert_to_json(STORED_DIRECTORY / "steps.json") == json.loads(
        (STORED_DIRECTORY / "steps.json").read_text()
    )
    archive_document = cli.convert_to_json(STORED_DIRECTORY / "horizon.npz")
    assert (archive_document["horizon"], archive_document["states"][1]["terminal"]) == (4, "1/2")
    for game_path, solution_name in (
        (STORED_DIRECTORY / "steps.json", "steps"),
        (STORED_DIRECTORY / "game.json", "total"),
    ):
        assert cli.run_json(
            "verify", game_path, STORED_DIRECTORY / f"{solution_name}.solution.json"
        )["valid"]
    assert cli.run_json(
        "compare", STORED_DIRECTORY / "steps.json", STORED_DIRECTORY / "steps.eval.json"
    )["passed"]


def test_stored_evaluation_preserves_start_distribution(cli):
    game_path = STORED_DIRECTORY / "rho-only.json"
    for file_stem, start_name in (("rho-only", "sigma"), ("start", "rho")):
        result = cli.run_json("compare", game_path, STORED_DIRECTORY / f"{file_stem}.eval.json")
        assert result["passed"] and result["start"] in (start_name, "uniform")


def test_stored_matrix_solution_with_discount_verifies(cli):
    assert cli.run_json(
        "verify", STORED_DIRECTORY / "matrix.csv", STORED_DIRECTORY / "matrix.solution.json"
    )["valid"]


def test_files_validate_against_json_schemas(cli, repository_root):
    game_schema, solution_schema = (
        json.loads((repository_root / f"schemas/{schema_name}.schema.json").read_text())
        for schema_name in ("game", "solution")
    )
    for path in [
        *STORED_DIRECTORY.glob("[gc]*.json"),
        *repository_root.glob("examples/errata/*.json"),
        repository_root / "examples/purgatory.json",
        STORED_DIRECTORY / "steps.json",
    ]:
        jsonschema.validate(json.loads(path.read_text()), game_schema)
    jsonschema.validate(
        cli.run_json("generate", "soccer", "--width", 4, "--height", 2, "--features", 1),
        game_schema,
    )
    jsonschema.validate(cli.run_json("solve", "examples/purgatory.json"), solution_schema)
    for path in STORED_DIRECTORY.glob("*solution.json"):
        jsonschema.validate(json.loads(path.read_text()), solution_schema)
    for invalid_document, schema in (
        ({"discount": "x", "states": []}, game_schema),
        ({"format": "nashcert-solution/3"}, solution_schema),
    ):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(invalid_document, schema)


def test_stored_version_3_files_load_without_loss(cli):
    game_path, path_prefix = "tests/stored/game.json", "tests/stored/regularised"
    assert cli.run_json("verify", game_path, f"{path_prefix}.solution.json")["max_tau"] == "1/2"
    assert cli.run_json("compare", game_path, f"{path_prefix}.eval.json")["passed"]
    case_document = json.loads(Path("tests/stored/variables.json").read_text())
    assert json.loads(cli("convert", "tests/stored/variables.json", "-").stdout) == case_document
    replayed_claim = cli.run_json("check", "tests/stored/variables.json")["claims"][0]
    assert replayed_claim["variables"] == case_document["replay"]["variables"]
