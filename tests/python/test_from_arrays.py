"""`Game.from_arrays` and `Game.to_arrays`."""

import pickle
from decimal import Decimal
from fractions import Fraction

import nashcert
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from nashcert import Game, InputError, strategies
from scipy import sparse

RNG = np.random.default_rng(1)
REWARD = RNG.integers(-9, 9, (4, 2, 3)) / 10
TRANSITION = RNG.multinomial(10, [1 / 4] * 4, (4, 2, 3)) / 10
to_fractions = np.frompyfunc(lambda x: Fraction(str(x)), 1, 1)
DIAGONAL_GAME = Game.from_arrays([[[3, 0], [0, 1]]], np.ones((1, 2, 2, 1)), 0.9)


def to_nested_lists(game):
    return [array.tolist() for array in game.to_arrays()[:2]]


@pytest.mark.parametrize(
    ("reward", "transition", "options"),
    [
        (REWARD.astype(np.float32), TRANSITION.astype(np.float32), {}),
        (REWARD.tolist(), TRANSITION.tolist(), {}),
        (to_fractions(REWARD), to_fractions(TRANSITION), {}),
        (REWARD.astype(str), TRANSITION.astype(">f8"), {}),
        (REWARD.transpose(1, 2, 0), TRANSITION.transpose(1, 2, 0, 3), {"axes": "abst"}),
        (REWARD.transpose(0, 2, 1), TRANSITION.transpose(0, 2, 1, 3), {"row_player": "min"}),
        (REWARD.reshape(4, 6), TRANSITION.reshape(4, 6, 4), {"axes": "sjt", "actions": (2, 3)}),
        (REWARD, sparse.coo_array(TRANSITION.reshape(-1, 4)), {}),
        (
            REWARD.transpose(0, 2, 1),
            sparse.csc_matrix(TRANSITION.transpose(0, 2, 1, 3).reshape(-1, 4)),
            {"row_player": "min"},
        ),
        (list(REWARD), [sparse.csr_array(array.reshape(-1, 4)) for array in TRANSITION], {}),
        (np.repeat(REWARD[..., None], 4, axis=-1), TRANSITION, {}),
    ],
)
def test_every_array_layout_gives_same_game(reward, transition, options):
    assert to_nested_lists(Game.from_arrays(reward, transition, 0.9, **options)) == [
        REWARD.tolist(),
        TRANSITION.tolist(),
    ]


def test_floats_are_read_as_shortest_decimal():
    for one_tenth in (0.1, np.float32(0.1), Decimal("0.1"), "1/10", Fraction(1, 10)):
        solution = nashcert.solve(Game.from_arrays([one_tenth], [[[[1]]]], one_tenth))
        assert solution.lower == solution.upper == [Fraction(1, 9)]
    large_solution = nashcert.solve(Game.from_arrays([[[2**60 + 1, 2.0**61]]], [[[[1], [1]]]], 0))
    assert large_solution.lower == [2**60 + 1]


def test_masked_policies_preserve_action_indices():
    min_mask = np.array([[1, 0, 1], [0, 1, 0], [1, 1, 1], [1, 1, 0]], bool)
    game = Game.from_arrays(
        np.where(min_mask[:, None], REWARD, np.nan), TRANSITION, 0.5, min_mask=min_mask
    )
    assert game.min_actions.tolist() == [2, 1, 3, 2]
    padded_policy = nashcert.solve(game).min_policy
    assert padded_policy.shape == min_mask.shape and not padded_policy[~min_mask].any()
    assert nashcert.compare(pickle.loads(pickle.dumps(game)), min_policy=padded_policy)


def test_termination_probability_must_be_declared():
    with pytest.raises(
        nashcert.InputError, match=r'state "s0", actions \(0, 0\): the probabilities sum to 0.5'
    ):
        Game.from_arrays([1], [[[[0.5]]]], 0.5)
    for termination_probability in ("missing", [0.5], [[[0.5]]]):
        game = Game.from_arrays([3], [[[[0.5]]]], 0.5, ending=termination_probability)
        assert nashcert.solve(game).lower == [4]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((REWARD, TRANSITION, 1.5), "from 0 to 1"),
        ((REWARD, TRANSITION, 0.5, "abst"), "order of the axes"),
        ((REWARD * np.nan, TRANSITION, 0.5), "not a finite number"),
        ((REWARD, TRANSITION, 0.5, "sjt"), "joint axis j"),
        ((REWARD, sparse.eye_array(4), 0.5), "a row for each"),
        (
            ([[[1]], [[1, 2]]], [[[[1, 0]]], [[[1, 0]], [[0, 1]]]], 0.5),
            "state 1: reward has the shape",
        ),
    ],
)
def test_rejects_invalid_arrays(arguments, message):
    with pytest.raises(ValueError, match=message):
        Game.from_arrays(*arguments)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(strategies.games(ragged=True, ending=True))
def test_to_arrays_round_trips(game):
    value = nashcert.solve(game).value
    reloaded_game = Game.from_arrays(*game.to_arrays(), ending="missing")
    plain_game = Game.from_arrays(*game.to_arrays("tsab", plain=True), axes="tsab")
    for converted_game in (reloaded_game, plain_game):
        assert nashcert.solve(converted_game).value[: game.states] == pytest.approx(value, abs=1e-9)


INTEGER_RNG = np.random.default_rng(2)
INTEGER_REWARD = INTEGER_RNG.integers(-9, 9, (3, 3, 2))


DYADIC_TRANSITION = INTEGER_RNG.multinomial(8, [1 / 3] * 3, (3, 3, 2)) / 8


def test_masked_array_removes_actions():
    max_mask = np.array([[1, 0, 1], [1, 1, 1], [0, 1, 0]])
    expected = Game.from_arrays(INTEGER_REWARD, DYADIC_TRANSITION, 0.5, max_mask=max_mask).to_json()
    is_masked = np.broadcast_to(max_mask[:, :, None] == 0, INTEGER_REWARD.shape)
    reward = np.ma.array(INTEGER_REWARD, mask=is_masked)
    transition = np.ma.array(
        DYADIC_TRANSITION, mask=is_masked[..., None] | (DYADIC_TRANSITION == 0)
    )
    for arguments in (
        (reward, DYADIC_TRANSITION, 0.5),
        (INTEGER_REWARD, transition, 0.5),
        (list(reward), list(transition), 0.5),
        (reward, sparse.csr_array(DYADIC_TRANSITION.reshape(-1, 3)), 0.5),
        (reward.transpose(2, 0, 1), DYADIC_TRANSITION.transpose(2, 0, 1, 3), 0.5, "bsat"),
    ):
        assert Game.from_arrays(*arguments).to_json() == expected
    with pytest.raises(InputError, match="neither of its actions"):
        Game.from_arrays(np.ma.masked_equal([[[1, 2], [3, 4]]], 4), np.ones((1, 2, 2, 1)), 0.5)
    with pytest.raises(InputError, match="masked at an entry"):
        nashcert.compare(DIAGONAL_GAME, value=np.ma.array([7.5], mask=[1]))


def test_accepts_one_sparse_matrix_per_action():
    reward, transition = INTEGER_REWARD[:, :, :1], DYADIC_TRANSITION[:, :, :1]
    expected = Game.from_arrays(reward, transition, 0.5).to_json()
    action_matrices = [sparse.csr_array(transition[:, a, 0]) for a in range(3)]
    with pytest.raises(InputError, match='axes="ast"'):
        Game.from_arrays(reward[..., 0], action_matrices, 0.5)
    for axes, transposed_reward in (("ast", reward[..., 0].T), ("abst", reward.transpose(1, 2, 0))):
        game = Game.from_arrays(
            transposed_reward, action_matrices, 0.5, axes, reward_axes=axes[:-1]
        )
        assert game.to_json() == expected
    joint_action_matrices = [
        sparse.csr_array(DYADIC_TRANSITION[:, a, b]) for a in range(3) for b in range(2)
    ]
    joint_axis_game = Game.from_arrays(
        INTEGER_REWARD.reshape(3, 6).T, joint_action_matrices, 0.5, "jst", actions=(3, 2)
    )
    assert (
        joint_axis_game.to_json()
        == Game.from_arrays(INTEGER_REWARD, DYADIC_TRANSITION, 0.5).to_json()
    )


def test_declared_termination_probability_is_not_renormalised():
    game = Game.from_arrays([1], [[[[0.99999]]]], 0.99999, ending="missing")
    assert nashcert.solve(game).value[0] == pytest.approx(50000.25)


def test_mixed_dtypes_preserve_each_value():
    float32_value = np.float32(0.1)
    for matrix in (
        [[float32_value, 0.2]],
        pd.DataFrame({"a": np.array([float32_value]), "b": [0.2]}),
    ):
        assert nashcert.solve(matrix).lower == [Fraction(1, 10)]
    assert nashcert.solve(pd.DataFrame({"a": [2**60 + 1], "b": [1e30]})).lower == [2**60 + 1]
