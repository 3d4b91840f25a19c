"""Option parsing, `--help` and usage errors."""

import re

import pytest

COMMANDS = (
    "check claims falsify solve verify eval concentrability generate convert "
    "run rates plan compare conform vectors exploitability tighten completion"
)
BIG_MATCH = "examples/big-match.json"


@pytest.mark.parametrize("command", COMMANDS.split())
def test_help_contains_example(cli, command):
    assert re.search(rf"Example:\n  nashcert {command} ", cli(command, "--help").stdout)


@pytest.mark.parametrize("command", ["", *COMMANDS.split()])
def test_help_is_wrapped_and_names_every_value_type(cli, command):
    help_text = cli(*command.split(), "--help").stdout
    assert max(map(len, help_text.splitlines())) <= 100
    assert not re.search(r"\b(TEXT|REQUIRED|Excludes)\b", help_text)


def test_help_lists_usage_defaults_and_accepted_values(cli):
    help_text = " ".join(cli("generate", "--help").stdout.split())
    assert "Usage: nashcert generate FAMILY [OPTIONS]" in help_text
    assert "Accepted values: garnet, torus," in help_text and "-o, --out FILE" in help_text
    assert "wide. Default: 6." in " ".join(cli("exploitability", "--help").stdout.split())


@pytest.mark.parametrize("command", COMMANDS.split())
def test_manual_mentions_every_option(cli, repository_root, command):
    manual = (repository_root / "docs/commands.md").read_text()
    options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", cli(command, "--help").stdout, re.MULTILINE)
    assert options and [name for name in options if not re.search(rf"{name}[ `]", manual)] == []


@pytest.mark.parametrize(
    ("command_line", "suggestion"),
    [
        ("slove GAME", "solve"),
        ("exploit", "exploitability"),
        ("--verison", "--version"),
        ("solve GAME --digts 5", "--digits"),
        ("solve --digts=5", "--digits"),
        ("run GAME --greedy_steps 5", "--greedy-steps"),
        ("conform --tsk nash-value -- true", "--task"),
        ("check GAME --claim lema-14", "lemma-14"),
        ("claims gap-lemma", "wei-2021/gap-lemma"),
        ("claims zhao-2021/lema-7", "zhao-2021/lemma-7"),
        ("claims gap-lema --paper wei-2021", "wei-2021/gap-lemma"),
        ("claims --paper shapley", "shapley-1953"),
        ("claims --markdown erata", "errata"),
        ("check GAME --algorithm onlin", "online"),
        ("run GAME --algorithm entorpy", "entropy"),
        ("run GAME --algorithm wei-2021/odga", "wei-2021/ogda"),
        ("run GAME --erratum eq6", "eq-6"),
        ("rates GAME --sweep step", "steps"),
        (
            "tighten --claim wei-2021/gap-lemma --cases 1 --climb 1 --over discont --values 1/2",
            "discount",
        ),
        ("generate garnett", "garnet"),
        ("vectors --task nash_value", "nash-value"),
        ("compare GAME examples/big-match.solution.json --target polices", "policies"),
        ("conform --mdp mxa -- true", "max"),
        ("solve GAME --separator coma", "comma"),
        ("solve GAME --rho zreo", "zero"),
        ("completion bsh", "bash"),
    ],
)
def test_misspelt_name_gets_suggestion(cli, command_line, suggestion):
    completed = cli(*command_line.replace("GAME", BIG_MATCH).split(), status=2)
    assert f'(did you mean "{suggestion}"?)' in completed.stderr


@pytest.mark.parametrize("args", [["xyzzy"], ["solve", "--xyzzy"], ["generate", "xyzzy"]])
def test_unrelated_name_gets_no_suggestion(cli, args):
    message = cli(*args, status=2).stderr
    assert "unknown" in message and "did you mean" not in message


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--json", "solve", BIG_MATCH], "the options of a command must follow its name"),
        (["solve", BIG_MATCH, "--digits"], "--digits needs exactly one value"),
        (
            ["solve", BIG_MATCH, "--digits", "1", "--digits", "2"],
            "--digits needs exactly one value",
        ),
        (["completion", "bash", "--json"], 'unknown option "--json"'),
        ([], "no command was given"),
        (["solve"], "see `nashcert solve --help`"),
        (["solve", "missing.json"], "missing.json: cannot open"),
        (["solve", "examples"], "cannot read"),
        (["solve", "game.xlsx"], "games are read from"),
        (["solve", BIG_MATCH, "--digits", "-1"], "--digits"),
        (["solve", BIG_MATCH, "--discount", "x"], "--discount"),
        (["convert", BIG_MATCH, "out.xlsx"], "games are written as"),
        (["check", BIG_MATCH, "--claim", "lemma-99"], "`nashcert claims` lists them"),
        (["run", BIG_MATCH, "--steps", "0"], "steps must be between"),
        (["run", BIG_MATCH, "--eta", "-1"], "eta must be positive"),
        (["run", BIG_MATCH, "--algorithm", "x"], "choose population"),
        (["run", BIG_MATCH, "--erratum", "lemma-1"], "does not change an algorithm"),
        (
            [
                "run",
                BIG_MATCH,
                "--algorithm",
                "online",
                "--samples",
                "inf",
                "--greedy-samples",
                "3",
            ],
            "both be",
        ),
        (["concentrability", BIG_MATCH, "--sigma", "s0"], 'sigma is 0 at state "one"'),
        (["concentrability", BIG_MATCH, "--lkd", "1,2"], "three non-negative integers"),
        (["conform", "--task", "x", "--", "true"], "choose from matrix-game"),
        (["conform", "--", "./no-such-program"], "cannot start"),
    ],
)
def test_usage_error_exits_with_status_2_and_message(cli, args, message):
    completed = cli(*args, status=2)
    assert message in completed.stderr and not completed.stdout


def test_integer_option_with_leading_zero_is_decimal(cli):
    game_path = "tests/cases/irrational-sqrt13.json"
    assert cli.run_json("solve", game_path, "--digits", "010") == cli.run_json(
        "solve", game_path, "--digits", 10
    )


def test_unused_conflicting_or_empty_option_is_reported(cli):
    args = ["check", BIG_MATCH, "--claim", "eq-1", "--greedy-steps", 2, "--tau", 3]
    assert cli.run_json(*args)["notes"] == ["No selected claim uses the parameter tau."]
    answer_path = cli.write_file("a.json", {"tau": 1, "value": [5, 10, 0]})
    assert (
        "must equal that of the option"
        in cli("compare", BIG_MATCH, answer_path, "--tau", 0, status=2).stderr
    )
    assert "name is empty" in cli("run", BIG_MATCH, "--report", "", status=2).stderr
