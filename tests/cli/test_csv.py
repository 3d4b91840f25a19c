"""Import and export of payoff matrices and game tables as CSV."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

INPUTS = "tests/inputs/"
HEADER = "state,a_1,a_2,u_1,u_2,to_state\ndelta,,,0.5,0.5,\n"


def compute_exact_values(cli, *args):
    enclosures = cli.run_json("solve", *args, "--exact")["value"]
    return [Fraction(enclosure["lower"]) for enclosure in enclosures.values()]


@pytest.mark.parametrize(
    ("file_stem", "options", "expected"),
    [
        ("numbered-rows", "--labels both", "110/7"),
        ("numbered-columns", "--labels columns", "-7/2"),
        ("grouped-digits", "--decimal comma", 800),
        # V = 1 + 0.9 (0.333 V + 0.666 (1 + 0.9 V)); the missing probability 0.001 terminates.
        ("table-rounded-probabilities", "--ending missing", "159940/16084"),
    ],
)
def test_ambiguous_csv_requires_disambiguating_option(cli, file_stem, options, expected):
    path = f"{INPUTS}{file_stem}.csv"
    assert options in cli("solve", path, status=2).stderr
    assert compute_exact_values(cli, path, *options.split())[0] == Fraction(expected)


@pytest.mark.parametrize(
    ("file_stem", "expected"),
    [
        ("hash-labels", ["3/2"]),
        ("table-hash-labels", [10]),
        ("table-pipe-labels", ["10/3", "14/3"]),
    ],
)
def test_labels_may_contain_comment_and_delimiter_characters(cli, file_stem, expected):
    assert compute_exact_values(cli, f"{INPUTS}{file_stem}.csv") == [
        Fraction(value) for value in expected
    ]


@pytest.mark.parametrize(
    ("file_stem", "message"),
    [
        ("payoff-pairs", "pair of payoffs"),
        ("total-row", "appears to be a total"),
        ("table-stray-quote", "row 4, column 7: a quote"),
        ("table-unclosed-quote", "row 4, column 7: a quote"),
        ("table-misspelt-column", '"phi_t" is missing'),
    ],
)
def test_rejects_malformed_csv(cli, file_stem, message):
    assert message in cli("solve", f"{INPUTS}{file_stem}.csv", status=2).stderr


@pytest.mark.parametrize(
    ("csv_text", "message"),
    [
        ("0,1,2,3\n5,1,7,2\n4,8,2,6\n", "--labels columns"),
        ("0,5,4\n1,1,8\n2,7,2\n", "--labels rows"),
        (",10,20,30\nU,1,5,2\nD,4,2,3\nSum,5,7,5\n", "total"),
        (",L,R,Mean\nU,3,0,1.5\nD,1,2,1.5\n", 'column "Mean"'),
        (",L,R\nTotal,5,5\nT,3,1\nB,2,4\n", 'row "Total"'),
        (",L,R\nT,3,1\nB,2,4\nGesamt,5,5\n", 'row "Gesamt"'),
        (",L,R\nT,,\nM,3,-1\nB,-2,4\n", "row 2 has no payoffs"),
        (",L,R\nT,5k,6k\nM,3,-1\nB,-2,4\n", "row 2 has no payoffs"),
        ("0,1,2\n-3,-2,-4\n", "--labels columns"),
        ("2020,2021\n3,-1\n-2,4\n", "--labels columns"),
        ("Row,0.1,0.5,0.9\nx,-3,-1,0\ny,-2,-4,-1\n", "--labels both"),
        ("Unnamed: 0,L,R\n7,3,0\n2,1,2\n", "--labels both"),
        ("3,1;0,4\n1,3;2,2\n", "pairs of payoffs"),
        ("1.000 2.000\n3.000 500\n", "--decimal"),
        ("s,x,z,9,-9,s\n" + HEADER + "s,x,y,1,-1,s\n", "above the header"),
        (HEADER + "0:1,x,y,1,-1,0:1\n0,x,y,0,0,0\n", "a name and a probability"),
        ("1,000,2,000\n3,000,4,000\n", "thousands"),
        ("1.500\t20\n3\t4\n", "--decimal"),
    ],
)
def test_rejects_ambiguous_csv_with_reason(cli, csv_text, message):
    assert message in cli("solve", cli.write_file("m.csv", csv_text), status=2).stderr


@pytest.mark.parametrize(
    ("csv_text", "expected"),
    [
        ("0,1\n1,0\n", "1/2"),
        ("1,2\n3,4\n", 3),
        ("0,1,2\n1,0,1\n2,1,0\n", 1),
        ("0,1,2\n-1,0,1\n-2,-1,0\n", 0),
        ("1,2,3\n3,1,2\n2,3,1\n", 2),
        (",L,R\nT,1,0\nM,0,1\nB,1,1\n", 1),
        (",Fold,Call\nFold,-1,-1\nBet,1,-2\nAll in,1,-1\n", -1),
        ("Row 1,3,0\nRow 2,1,2\n", "3/2"),
        ("1,2,3\n4,5,6\n7,8,9\n", 7),
        ("0,1,-1\n-1,0,1\n1,-1,0\n", 0),
        ("0.125,1.5\n2.25,0.375\n", "213/208"),
        ("# a comment, with 1 comma\n3,0\n1,2\n", "3/2"),
    ],
)
def test_unambiguous_matrix_loads_without_options(cli, csv_text, expected):
    assert compute_exact_values(cli, cli.write_file("m.csv", csv_text)) == [Fraction(expected)]


def test_table_header_is_case_insensitive_and_determines_max_player(cli):
    rows = "\ndelta,,,0.5,0.5,\ns,x,y,1,-1,1\n"
    assert compute_exact_values(
        cli, cli.write_file("t.csv", "STATE,A_1,A_2,U_1,U_2,PHI_S" + rows)
    ) == [2]
    explicit_header = "state,a_minimizer,a_maximizer,u_minimizer,u_maximizer,phi_s" + rows
    assert compute_exact_values(cli, cli.write_file("t.csv", explicit_header)) == [-2]
    swapped_table_path = cli.write_file("t.csv", "state,a_2,a_1,u_1,u_2,phi_s" + rows)
    assert "who maximises" in cli("solve", swapped_table_path, status=2).stderr


def test_solve_describes_parsed_game(cli):
    stdout = cli("solve", cli.write_file("m.csv", ",left,right\nup,3,0\ndown,1,2\n")).stdout
    assert all(substring in stdout for substring in ("2x2", "up", "down", "left", "right"))
    table_path = cli.write_file("t.csv", HEADER + "s,x,y,1,-1,s: 0.5\n")
    stdout = cli("solve", table_path, "--ending", "missing").stdout
    assert "can terminate the game" in " ".join(stdout.split())


def test_rejects_option_not_applicable_to_format(cli):
    matrix_path = cli.write_file("m.csv", "1\n")
    table_path = cli.write_file("t.csv", HEADER + "s,x,y,1,-1,s\n")
    for path, option, option_value in (
        ("examples/big-match.json", "--axes", "sabt"),
        ("examples/big-match.json", "--labels", "both"),
        (matrix_path, "--rewards", "score"),
        (matrix_path, "--ending", "missing"),
        (table_path, "--labels", "rows"),
        (cli.write_file("h.csv", "a,b\n3,1\n"), "--labels", "none"),
    ):
        assert option in cli("solve", path, option, option_value, status=2).stderr


def test_csv_export_round_trips_special_characters(cli):
    cli("convert", INPUTS + "semicolon-labels.json", "x.csv")
    assert compute_exact_values(cli, "x.csv") == [4]
    state_names = [" s ", "delta", "a, b: c", "%41", '"', "x\ny", "1|2;3\t4", "# 1"]
    states = [
        {
            "name": name,
            "max_actions": [name, "other"],
            "reward": [["1"], ["2"]],
            "next": [
                [{state_names[i - 1]: "1"}],
                [{name: "0.333", state_names[i - 1]: "0.666", "$end": "0.001"}],
            ],
        }
        for i, name in enumerate(state_names)
    ]
    cli("convert", cli.write_file("g.json", {"discount": "0.5", "states": states}), "g.csv")
    assert compute_exact_values(cli, "g.csv") == compute_exact_values(cli, "g.json")
    reloaded_states = json.loads(cli("convert", "g.csv", "-").stdout)["states"]
    assert [(state["name"], state["max_actions"][0]) for state in reloaded_states] == [
        (name, name) for name in state_names
    ]


def test_csv_export_size_is_linear_in_state_count(cli):
    def get_export_size(state_count):
        states = [
            {"name": f"{s}, x", "reward": [[1]], "next": [[{f"{s // 2}, x": 1}]]}
            for s in range(state_count)
        ]
        cli("convert", cli.write_file("g.json", {"discount": 0.5, "states": states}), "g.csv")
        return Path("g.csv").stat().st_size

    assert get_export_size(1000) < 12 * get_export_size(100)


@pytest.mark.parametrize("successor_field", ['"s: 0.09"', ""])
def test_substochastic_row_requires_ending_option(cli, successor_field):
    csv_text = (
        Path(INPUTS + "substochastic-row.csv").read_text().replace('"s: 0.09"', successor_field)
    )
    table_path = cli.write_file("t.csv", csv_text)
    assert "--ending missing" in cli("solve", table_path, status=2).stderr
    assert compute_exact_values(cli, table_path, "--ending", "missing") == [
        Fraction(1000, 919) if successor_field else 1
    ]


@pytest.mark.parametrize(
    ("row_player_name", "column_player_name"), [("guard", "thief"), ("thief", "guard")]
)
def test_output_names_max_player(cli, row_player_name, column_player_name):
    table_path = f"{INPUTS}{row_player_name}-first.csv"
    assert f'The max player is "{row_player_name}"' in cli("solve", table_path).stdout
    assert (
        f'The max player is "{column_player_name}"'
        in cli("solve", table_path, "--row-player", "min").stdout
    )


@pytest.mark.parametrize(
    ("file_name", "file_text", "expected"),
    [
        ("m.json", "[[3, 0], [1, 2]]", "3/2"),
        ("m.csv", "62%,40%\n30%,55%\n", "221/470"),
        ("m.csv", "0,1\n3,0\n1,5\n", "15/7"),
        ("m.csv", ",R,P,S\nR,0,-1,1\nP,1,0,-1\nS,-1,1,0\n", 0),
    ],
)
def test_loads_plain_matrix(cli, file_name, file_text, expected):
    assert compute_exact_values(cli, cli.write_file(file_name, file_text)) == [Fraction(expected)]


@pytest.mark.parametrize(
    "option", ["--discount 0.9", "--horizon 2", "--average", "--rho s0", "--ending missing"]
)
@pytest.mark.parametrize("matrix_path", ["tests/stored/matrix.csv", "tests/stored/game.nfg"])
def test_rejects_option_without_effect_on_matrix(cli, matrix_path, option):
    assert option.split()[0] in cli("solve", matrix_path, *option.split(), status=2).stderr


def test_row_player_option_selects_minimiser(cli):
    matrix_path = cli.write_file("m.csv", "5,9\n1,7\n")
    assert compute_exact_values(cli, matrix_path) == [5] and compute_exact_values(
        cli, matrix_path, "--row-player", "min"
    ) == [7]


@pytest.mark.parametrize(
    ("file_name", "file_text", "options", "message"),
    [
        ("m.json", "[[1, 2], [3]]", "", "row 1 has 1 entries"),
        ("m.json", "[1, 2]", "", "a list of rows"),
        ("m.csv", "1\n", "--row-player both", "must be max or min"),
        ("m.csv", "1\n", "--reward-axes sa", ".npz"),
        ("t.csv", "state,a_min,a_max,u_min,u_max,to_state\n", "--row-player max", "contradicts"),
    ],
)
def test_rejects_invalid_matrix_or_player_option(cli, file_name, file_text, options, message):
    assert (
        message
        in cli("solve", cli.write_file(file_name, file_text), *options.split(), status=2).stderr
    )
