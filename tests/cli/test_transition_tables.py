"""Import of CSV tables with one transition per row."""

from fractions import Fraction

import pytest

INPUTS = "tests/inputs/"
HEADER = "state,action,next_state,probability,reward\n"
ROWS = "0,0,0,1,1\n0,1,1,1,0\n1,0,1,1,2\n"


def compute_exact_values(cli, *args):
    enclosures = cli.run_json("solve", *args, "--exact")["value"]
    return {
        state_name: Fraction(enclosure["lower"]) for state_name, enclosure in enclosures.items()
    }


def test_loads_mdp_and_two_player_game(cli):
    assert compute_exact_values(cli, INPUTS + "transitions-mdp.csv", "--discount", 0.9) == {
        "0": 18,
        "1": 20,
    }
    assert compute_exact_values(cli, INPUTS + "transitions-game.csv", "--discount", 0.9) == {
        "0": Fraction(50, 3)
    }
    assert "--discount" in cli("solve", INPUTS + "transitions-mdp.csv", status=2).stderr


@pytest.mark.parametrize(
    "csv_text",
    [
        HEADER + ROWS,
        "My MDP\n\n" + (HEADER.upper() + ROWS).replace(",", ";") + ";;;;\n",
        "Reward\tP\tNext State\tAction\tState\n2\t1\t1\t0\t1\n0\t100%\t1\t1\t0\n1\t1\t0\t0\t0\n",
        "# s a next p r\n" + "0.0e0 0 0 1 1\n0 1 1.0 1 0\n1 0 1 1 2\n",
        "," + HEADER + "0,0,0,0,0.5,0\n1,0,0,0,0.5,2\n2,0,1,1,1,0\n3,1,0,1,1,2\n",
    ],
)
def test_equivalent_table_formats_give_same_values(cli, csv_text):
    assert compute_exact_values(cli, cli.write_file("t.csv", csv_text), "--discount", 0.9) == {
        "0": 18,
        "1": 20,
    }


def test_done_column_terminates_and_row_player_may_minimise(cli):
    table_path = cli.write_file(
        "t.csv", HEADER[:-1] + ",done\ns,stay,s,1,1,false\ns,go,s,1,3,true\n"
    )
    assert compute_exact_values(cli, table_path, "--discount", 0.9) == {"s": 10}
    assert compute_exact_values(cli, table_path, "--discount", 0.9, "--row-player", "min") == {
        "s": 3
    }


@pytest.mark.parametrize(
    ("csv_text", "message"),
    [
        (HEADER + "0,0,0,0.5,1\n", "--ending missing"),
        (HEADER + "0,0,0,1.5,1\n", "row 2"),
        (HEADER + "0,0,7,1,1\n", 'next state "7"'),
        (HEADER + "0,0,0,1,\n", 'column "reward"'),
        (HEADER[:-1] + ",idoutcome\n0,0,0,1,1,0\n", '"idoutcome"'),
        (HEADER[:-1] + ",r\n0,0,0,1,1,1\n", "could both be reward"),
        (HEADER[:-1] + ",done\n0,0,0,1,1,maybe\n", "not a truth value"),
        (HEADER[:-1] + ",player\n0,0,0,1,1,thief\n", '"player" could change the model'),
        (HEADER + "0,0,0,1,1,1\n", "row 2 has 6 cells"),
        (HEADER + "#0,0,0,1,1\n", "could start a comment"),
        (HEADER, "no row after its header"),
        ("0,0,0,1,1\n" + HEADER + ROWS, "above the header"),
        ("state,action,next_state,probability,cost\n0,0,0,1,1\n", "--row-player min"),
        ("s,a,b,next,p,r\n0,0,0,0,1,1\n0,1,1,0,1,1\n", "state"),
    ],
)
def test_rejects_invalid_or_ambiguous_table(cli, csv_text, message):
    assert (
        message
        in cli("solve", cli.write_file("t.csv", csv_text), "--discount", 0.9, status=2).stderr
    )


def test_rejects_log_of_sampled_transitions(cli):
    assert "samples" in cli("solve", INPUTS + "transition-log.csv", status=2).stderr


def test_mdp_answer_accepts_action_indices_and_flat_q(cli):
    model_args = INPUTS + "transitions-mdp.csv", "--discount", 0.9
    policy_path = cli.write_file("p.json", {"max_policy": [1, 0]})
    enclosures = cli.run_json("exploitability", model_args[0], policy_path, *model_args[1:])[
        "max_guarantee"
    ]
    assert [
        float(Fraction(enclosure["lower"])) for enclosure in enclosures.values()
    ] == pytest.approx([18, 20])
    answer = {"max_policy": {"0": 1.0}, "q": [[17.2, 18], [20]]}
    cli("compare", model_args[0], cli.write_file("a.json", answer), *model_args[1:])
    cli(
        "compare",
        model_args[0],
        cli.write_file("a.json", {"max_policy": [0, 0]}),
        *model_args[1:],
        status=1,
    )
    invalid_answer_path = cli.write_file("a.json", {"max_policy": [2, 0]})
    assert (
        "index is 2"
        in cli("compare", model_args[0], invalid_answer_path, *model_args[1:], status=2).stderr
    )


@pytest.mark.parametrize(
    ("answer", "options", "message"),
    [
        ({"max_policy": [1]}, [], 'the label "1" and the index 1 select'),
        ({"max_policy": [0.5]}, [], "an action's index or label"),
        (
            {"visitation": [0.5, 0.5], "start": "0"},
            ["--start", "1"],
            "expected equal distributions",
        ),
    ],
)
def test_rejects_ambiguous_answer(cli, answer, options, message):
    rows = ROWS if options else "0,1,0,1,1\n0,2,0,1,0\n"
    input_paths = cli.write_file("t.csv", HEADER + rows), cli.write_file("a.json", answer)
    assert message in cli("compare", *input_paths, "--discount", 0.9, *options, status=2).stderr
