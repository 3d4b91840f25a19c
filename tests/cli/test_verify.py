"""The `verify` command."""

BIG_MATCH = "examples/big-match.json"
INPUTS = "tests/inputs/"


def test_verify_reports_violating_state_and_action(cli):
    solution = cli.run_json("solve", BIG_MATCH)
    assert "valid" in cli("verify", BIG_MATCH, cli.write_file("good.json", solution)).stdout
    solution["value"]["s0"]["lower"] = "5.000000000000000000000000000000000001"
    verification = cli.run_json("verify", BIG_MATCH, cli.write_file("bad.json", solution), status=1)
    assert (verification["valid"], verification["state"], verification["action"]) == (
        False,
        "s0",
        0,
    )
    assert 'not valid at state "s0"' in cli("verify", BIG_MATCH, "bad.json", status=1).stdout


def test_verify_requires_digest_and_reports_options_from_solution(cli):
    game_path = INPUTS + "negative.csv"
    assert "no digest" in cli("verify", game_path, INPUTS + "negative.forged.json", status=2).stderr
    solution_path = cli.write_file("s.json", cli.run_json("solve", game_path, "--labels", "rows"))
    normalised_stdout = " ".join(cli("verify", game_path, solution_path).stdout.split())
    assert "--labels rows" in normalised_stdout and "2x2" in normalised_stdout
