"""Output files: formats, atomic writes and protection of input files."""

import resource
import shutil
import subprocess
from pathlib import Path

import pytest

BIG_MATCH = "examples/big-match.json"
COUNTEREXAMPLE = "examples/errata/lemma-14.json"


@pytest.mark.parametrize(
    "args",
    [
        ["check", "a", "--claim", "eq-1", "--report", "a"],
        ["run", "a", "--outer", 1, "--report", "./link"],
        ["convert", "a", "link", "--discount", "0.5"],
    ],
)
def test_output_does_not_overwrite_input_game(cli, args):
    shutil.copy(BIG_MATCH, "a")
    Path("link").symlink_to("a")
    assert "input" in cli(*args, status=2).stderr
    assert Path("a").read_text() == Path(BIG_MATCH).read_text()


def test_convert_overwrites_input_only_if_lossless(cli):
    shutil.copy(COUNTEREXAMPLE, "a.json")
    cli("convert", "a.json", "a.json")
    cli("check", "a.json", status=1)
    csv_path = cli.write_file("m.csv", "My notes\n\n3,0\n1,2\n")
    cli("convert", csv_path, csv_path, status=2)
    assert Path(csv_path).read_text().startswith("My notes")


def test_convert_preserves_replay_or_reports_its_loss(cli):
    for file_name in ("c.json", "c.npz"):
        cli("convert", COUNTEREXAMPLE, file_name)
        assert [
            claim_result["id"]
            for claim_result in cli.run_json("check", file_name, status=1)["claims"]
        ] == ["lemma-14"]
    assert "replay" in cli("convert", COUNTEREXAMPLE, "c.csv").stdout


def test_rejects_output_extension_of_another_format(cli):
    assert "has the extension .pdf" in cli("run", BIG_MATCH, "--report", "r.pdf", status=2).stderr
    assert "has the extension .csv" in cli("vectors", "--out", "v.csv", status=2).stderr


def test_output_to_open_stream_is_appended(cli):
    cli.write_file("log", "earlier\n")
    with open("log", "a") as log_file:
        args = [cli.path, "vectors", "--cases", "1", "--out", "/dev/stdout"]
        subprocess.run(args, stdout=log_file, check=True)
    assert Path("log").read_text().startswith("earlier\n{")


def test_file_write_is_atomic(cli):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, 10**7))

    cli.write_file("game.json", "the old game")
    completed = cli(
        "generate",
        "garnet",
        "--states",
        30_000,
        "--out",
        "game.json",
        status=2,
        preexec_fn=limit_file_size,
    )
    assert "game.json: File too large" in completed.stderr
    assert Path("game.json").read_text() == "the old game" and not list(Path().glob("*.part"))


def test_write_removes_stale_temporary_file(cli):
    Path("game.json.12345.part").write_text("{")
    Path("game.json.notes.part").write_text("a user's file")
    cli("convert", BIG_MATCH, "game.json")
    assert [path.name for path in Path().glob("*.part")] == ["game.json.notes.part"]


def test_report_and_plot_data_options_write_files(cli):
    options = ["--greedy-steps", 16, "--report", "page.html", "--plot-data", "data"]
    cli("check", BIG_MATCH, "--as-printed", *options, status=1)
    report_html = Path("page.html").read_text()
    assert report_html.count("<svg") == 4 and report_html.index("eq-6-range") < report_html.index(
        "alg-2<"
    )
    cli("run", BIG_MATCH, "--erratum", "eq-6", *options)
    cli("rates", BIG_MATCH, "--sweep", "tau", *options)
    plot_names = {path.stem for path in Path("data").iterdir()}
    assert plot_names == {"gap", "npg", "regret", "concentrability", "errors", "rate-tau"}
    cli(
        "falsify",
        "--claim",
        "eq-6",
        "--claim",
        "eq-1",
        "--cases",
        9,
        "--as-printed",
        "--report",
        "page.html",
        status=1,
    )
    assert "<pre>nashcert check counterexamples/eq-6.json</pre>" in Path("page.html").read_text()
