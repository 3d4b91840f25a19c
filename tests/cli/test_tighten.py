"""The `tighten` command."""

import json
import re
from pathlib import Path

import jsonschema
import pytest


def test_tighten_saves_replayable_instance(cli):
    args = "--claim", "perolat-2015/theorem-1", "--cases", 20, "--climb", 100
    (result,) = cli.run_json("tighten", *args, "--out", "worst", "--latex", "t.tex")["claims"]
    jsonschema.validate(
        result["instance"], json.loads(Path("schemas/game.schema.json").read_text())
    )
    assert result["ratio"].keys() == {"lower", "upper"} and result["ratio_estimate"] > 0.9
    replayed_claim = cli.run_json("check", result["file"])["claims"][0]
    assert replayed_claim["variables"] == result["variables"]
    assert r"\begin{tabular}" in Path("t.tex").read_text()
    args = "--claim", "agarwal-2021/npg-rate", "--cases", 4, "--climb", 0, "--report", "t.html"
    profile = cli.run_json("tighten", *args, "--over", "iterations", "--values", "1,3")["claims"][
        0
    ]["profile"]
    assert [point["variables"]["iterations"] for point in profile] == ["1", "3"]


def test_tighten_starts_with_largest_ratio(cli):
    args = "tighten", "--claim", "wei-2021/gap-lemma", "--cases", 5, "--climb", 0
    summary = " ".join(cli(*args).stdout.split("\nclaim  ")[0].split())
    printed_ratio = re.match(r"The claim \S+ held\. The largest ratio .*? is ([\d.]+)\. ", summary)[
        1
    ]
    expected_ratio = cli.run_json(*args)["claims"][0]["ratio_estimate"]
    assert float(printed_ratio) == pytest.approx(expected_ratio, abs=1e-3)
    assert "Another game may have a larger ratio." in summary
