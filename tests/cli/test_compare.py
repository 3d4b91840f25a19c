"""The `compare` command."""

BIG_MATCH = "examples/big-match.json"


def test_compare_applies_relative_tolerance(cli):
    answer_path = cli.write_file("a.json", {"value": [5, 10.0000015, 0]})
    assert cli.run_json("compare", BIG_MATCH, answer_path)["passed"]
    cli("compare", BIG_MATCH, answer_path, "--tolerance", "1e-6", status=1)
    cli("compare", BIG_MATCH, answer_path, "--relative-tolerance", "1e-7", status=1)
    cli("compare", BIG_MATCH, answer_path, "--tolerance", 0, "--relative-tolerance", "1.5e-7")
    cli("compare", BIG_MATCH, answer_path, "--relative-tolerance", -1, status=2)


def test_compare_reports_likely_cause_and_trace_divergence(cli):
    answer_path = cli.write_file(
        "a.json", {"value": [0.5, 1, 0], "max_policy": {"s0": ["1/11", "10/11"]}}
    )
    comparison = cli.run_json("compare", BIG_MATCH, answer_path, status=1)
    assert (comparison["passed"], comparison["worst_state"], comparison["likely_cause"]) == (
        False,
        "one",
        "normalised-values",
    )
    assert (
        "Likely cause (normalised-values): The numbers match those of a solver with"
        in cli("compare", BIG_MATCH, answer_path, status=1).stdout
    )
    assert cli.run_json(
        "compare",
        BIG_MATCH,
        cli.write_file("e.json", cli.run_json("eval", BIG_MATCH)),
        "--tolerance",
        0,
    )["passed"]
    outer_trace_path = cli.write_file(
        "t.json", {"trace": cli.run_json("run", BIG_MATCH)["iterations"]}
    )
    assert cli.run_json("compare", BIG_MATCH, outer_trace_path)["trace"]["lemma_2"] == "holds"
    outer_trace_output = cli("compare", BIG_MATCH, outer_trace_path).stdout
    assert "Its verdict on this trace: holds" in " ".join(outer_trace_output.split())
    constant_trace_path = cli.write_file(
        "n.json", {"trace": {"algorithm": "npg", "eta": 1, "iterates": [{"s0": [0.5, 0.5]}] * 2}}
    )
    assert (
        cli.run_json("compare", BIG_MATCH, constant_trace_path, status=1)["trace"][
            "first_departure"
        ]
        == 1
    )
    assert (
        "first fails at step 1" in cli("compare", BIG_MATCH, constant_trace_path, status=1).stdout
    )


def test_policies_printed_to_three_digits_are_normalised_and_measured(cli):
    paths = "tests/inputs/printed-policies.json", "tests/inputs/printed-policies.answer.json"
    document = cli.run_json("compare", *paths, "--tolerance", "0.02")
    assert document["passed"] and document["rounding"]["count"] == 2
    assert not cli.run_json("compare", *paths, "--tolerance", "0.01", status=1)["passed"]


def test_failure_lists_expected_and_received_values_as_decimals(cli):
    answer_path = cli.write_file("a.json", {"value": ["11/2", "10.00000012", 0]})
    output = cli("compare", BIG_MATCH, answer_path, status=1).stdout
    rows = [line.split() for line in output.splitlines()]
    assert ["state", "expected", "received", "received", "-", "expected"] in rows
    assert ["s0", "5", "5.5", "0.5"] in rows and ["zero", "0", "0", "0"] in rows
    answer_path = cli.write_file("b.json", {"value": [5, "10.00000012", 0]})
    output = cli("compare", BIG_MATCH, answer_path, "--tolerance", "1e-9", status=1).stdout
    assert ["one", "10", "10.00000012", "1.2e-7"] in [line.split() for line in output.splitlines()]
    assert "received" not in cli("compare", BIG_MATCH, answer_path).stdout
