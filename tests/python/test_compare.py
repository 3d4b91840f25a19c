"""`nashcert.compare` and its diagnosis of wrong answers."""

import functools
import math

import nashcert
import numpy as np
import pytest
from nashcert import Game, InputError

DIAGONAL_GAME = Game.from_arrays([[[3, 0], [0, 1]]], np.ones((1, 2, 2, 1)), 0.9)
BIG_MATCH = nashcert.generate("big-match")


def test_rejects_probability_on_masked_action():
    game = Game.from_arrays([[[3, 0], [0, 1]]], np.ones((1, 2, 2, 1)), 0.9, max_mask=[[0, 1]])
    assert nashcert.compare(game, max_policy=[[np.nan, 1]])
    with pytest.raises(InputError, match="does not have"):
        nashcert.compare(game, max_policy=[[0.9, 1]])


def test_float16_policy_is_normalised_within_rounding_error():
    game = Game.from_arrays([np.eye(7)], np.ones((1, 7, 7, 1)), 0)
    policy = np.full((1, 7), 0.1432, np.float16)
    assert nashcert.compare(game, max_policy=policy, tolerance=0.01).rounding.count == 1
    assert not nashcert.compare(game, max_policy=policy, tolerance=1e-6)
    with pytest.raises(InputError, match="sum to"):
        nashcert.compare(game, max_policy=policy * np.float16(1.1))


def test_compare_checks_every_quantity():
    policies = {"max_policy": [[0.5, 0.5]], "min_policy": [[1, 0]]}
    evaluation = nashcert.evaluate(DIAGONAL_GAME, **policies)
    compare_at_policies = functools.partial(
        nashcert.compare, DIAGONAL_GAME, **policies, target="policies"
    )
    for quantity_name in ("advantage", "max_guarantee", "min_guarantee", "gap", "duality_gap"):
        expected = getattr(evaluation, quantity_name)
        expected = float(expected) if quantity_name.endswith("gap") else expected
        assert compare_at_policies(**{quantity_name: expected}) and not compare_at_policies(
            **{quantity_name: expected + 1}
        )
    regularised_evaluation = nashcert.evaluate(DIAGONAL_GAME, **policies, tau=1)
    assert (
        regularised_evaluation.advantage[0, 0, 1]
        == regularised_evaluation["advantage"]["s0"][0][1]
        == -math.inf
    )
    assert compare_at_policies(advantage=regularised_evaluation.advantage, tau=1)


def test_compare_accepts_evaluate_output_and_rejects_wrong_answers():
    x = {"s0": [0.3, 0.7], "one": [1], "zero": [1]}
    evaluation = nashcert.evaluate(BIG_MATCH, x)
    quantities = {
        quantity_name: getattr(evaluation, quantity_name)
        for quantity_name in ("value", "q", "visitation", "gradient", "natural_gradient")
    }
    nashcert.testing.assert_matches(BIG_MATCH, max_policy=x, tolerance=1e-12, **quantities)
    assert evaluation.gap.is_exact and evaluation.gap > 1
    comparison = nashcert.compare(
        BIG_MATCH, max_policy=x, gradient=[-row for row in evaluation.gradient]
    )
    assert (comparison.passed, comparison.likely_cause, comparison.worst_state) == (
        False,
        "sign-flipped",
        "s0",
    )
    with pytest.raises(AssertionError, match="normalised-values"):
        nashcert.testing.assert_matches(BIG_MATCH, value=[0.5, 1, 0])
    with pytest.raises(nashcert.InputError, match="value has 2 entries for 3 states"):
        nashcert.compare(BIG_MATCH, value=np.zeros(2))


def test_compare_accepts_trace_of_arrays():
    iterations = [
        {
            "max_policy": nashcert.solve(BIG_MATCH).max_policy,
            "value": np.array([5, 10, 0], np.float32),
        }
    ]
    assert nashcert.compare(BIG_MATCH, trace=iterations).trace.iterations[0].gap < 1e-12


def test_compare_diagnoses_training_loop_faults():
    rng = np.random.default_rng(1)
    reward, transition = rng.random((6, 3, 3)), rng.dirichlet(np.ones(6) / 3, (6, 3, 3))
    game = nashcert.Game.from_arrays(1000 * reward, transition, 0.9)
    solution = nashcert.solve(game)
    x, f, v = solution.max_policy, solution.min_policy, solution.value
    assert nashcert.compare(game, value=v.astype("f4"))
    assert not nashcert.compare(game, value=v.astype("f4"), tolerance=1e-6)
    system_matrix = np.eye(6) - 0.9 * np.einsum("sa,sb,sabt->ts", x, f, transition)
    transposed_kernel_value = np.linalg.solve(
        system_matrix, np.einsum("sa,sb,sab->s", x, f, 1000 * reward)
    )
    policy_options = {"max_policy": x, "min_policy": f, "target": "policies"}
    for expected_cause, answer in {
        "other-discount": {"value": nashcert.solve(game, discount=0.93).value},
        "scaled-values": {"value": v / 1000},
        "shifted-values": {"value": v - 5},
        "transposed-q": {"q": (1000 * reward + 0.9 * transition @ v).swapaxes(1, 2)},
        "transposed-kernel": {"value": transposed_kernel_value, **policy_options},
        "exploration-left-in": {"max_policy": 0.8 * x + 0.2 / 3},
        "argmax-policy": {"max_policy": np.eye(3)[x.argmax(axis=1)]},
    }.items():
        assert nashcert.compare(game, **answer).likely_cause == expected_cause


def test_compare_checks_max_player_gradient():
    game = nashcert.Game.from_arrays([[[1], [0]]], np.ones((1, 2, 1, 1)), 0.5)
    x = [[0.25, 0.75]]
    assert nashcert.compare(game, max_policy=x, max_gradient=[[3 / 8, -3 / 8]])
    assert nashcert.compare(game, max_policy=x, max_gradient=[[0, 0]]).error == 3 / 8


def solve_modified_game(game, modify_transition):
    """Return V* of `game` after `modify_transition` is applied; missing probability terminates."""
    reward, transition, discount = game.to_arrays()
    modified_game = nashcert.Game.from_arrays(
        reward, modify_transition(transition), discount, ending="missing"
    )
    return nashcert.solve(modified_game, 14).value


def test_dropped_transitions_are_not_diagnosed_as_early_stop():
    transition = np.array([[[1 - 5e-7, 5e-7]], [[0, 1]]])
    game = nashcert.Game.from_arrays([1, 1000], transition, 0.99, "sat")
    value = solve_modified_game(game, lambda p: np.where(p < 1e-6, 0, p))
    assert nashcert.compare(game, value=value).likely_cause == "small-transitions-dropped"


def test_likely_cause_requires_unique_best_fit():
    def remove_self_loops(transition):
        return transition * (1 - np.eye(len(transition)))[:, None, None]

    game = nashcert.generate("garnet", states=4, seed=1)
    value = solve_modified_game(game, remove_self_loops)
    assert nashcert.compare(game, value=value).likely_cause == "ended-at-self-loop"
    ambiguous_result = nashcert.compare(
        nashcert.Game.from_arrays([[[1]]], [[[[1]]]], 0.9), value=[1]
    )
    assert ambiguous_result.likely_cause is None
    assert {"normalised-values", "ended-at-self-loop"} <= set(ambiguous_result.tied_causes)


@pytest.mark.parametrize("player", ["max", "min"])
def test_compare_checks_trace_of_paper_algorithm(player):
    payoffs = np.array([[3.0, 0], [1, 2]])
    game = nashcert.Game.from_arrays([payoffs], np.ones((1, 2, 2, 1)), 0)

    def generate_iterates(sign_by_player):
        x = f = np.ones(2) / 2
        for _ in range(5):
            yield {"max_policy": [x], "min_policy": [f]}
            x, f = (
                x * np.exp(sign_by_player["max"] * payoffs @ f / 10),
                f * np.exp(sign_by_player["min"] * x @ payoffs / 10),
            )
            x, f = (p ** (1 / 1.1) / sum(p ** (1 / 1.1)) for p in (x, f))

    def compare_trace(sign_by_player):
        iterates = list(generate_iterates(sign_by_player))
        trace_document = {
            "algorithm": "sokota-2023/mmd",
            "eta": 0.1,
            "tau": 1,
            "iterates": iterates,
        }
        return nashcert.compare(game, trace=trace_document)

    correct_signs = {"max": 1, "min": -1}
    assert compare_trace(correct_signs)
    assert compare_trace(
        correct_signs | {player: -correct_signs[player]}
    ).trace.first_departure in (1, 2)


def get_report_rows(report):
    return [line.split() for line in str(report).splitlines()]


def test_assert_matches_shows_expected_and_received_q_values():
    with pytest.raises(AssertionError) as exception_info:
        nashcert.testing.assert_matches(DIAGONAL_GAME, q=[[[9.75, 7], [6.75, 7.75]]])
    assert ["s0", "0", "1", "6.75", "7", "0.25"] in get_report_rows(exception_info.value)


def test_exploitable_policy_shows_its_value_beside_optimal_value():
    result = nashcert.compare(DIAGONAL_GAME, max_policy=[[0.5, 0.5]])
    assert ["s0", "7.5", "5", "-2.5"] in get_report_rows(result)
    assert "max_policy against the opponent's best response" in " ".join(str(result).split())


def test_large_game_shows_largest_errors_first():
    game = nashcert.Game.from_arrays(np.arange(50.0), np.eye(50)[:, None], 0, "sat")
    result = nashcert.compare(game, value=np.arange(50) + np.roll(np.arange(50), 20) / 100)
    assert "(the 10 largest errors among 50 entries)" in str(result)
    rows = [row for row in get_report_rows(result) if len(row) == 4 and row[0] in game.names]
    assert [row[1] for row in rows] == [str(s) for s in range(19, 9, -1)]
    assert rows[0][1:] == ["19", "19.49", "0.49"]


def test_finite_horizon_error_shows_time_step():
    result = nashcert.compare(DIAGONAL_GAME, horizon=2, value=[[1.425], [2]])
    assert ["1", "s0", "0.75", "2", "1.25"] in get_report_rows(result)


@pytest.mark.parametrize("keyword", ["tolerance", "gae_lambda", "clip", "td_lambda"])
def test_nan_option_raises_error_that_names_it(keyword):
    with pytest.raises(nashcert.InputError, match=f"^{keyword}: "):
        nashcert.compare(nashcert.generate("big-match"), value=[5, 10, 0], **{keyword: np.nan})
