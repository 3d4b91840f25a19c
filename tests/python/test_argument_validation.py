"""Type and consistency checks on the arguments of public functions."""

import nashcert
import numpy as np
import pytest
from nashcert import Game, InputError

BIG_MATCH = nashcert.generate("big-match")
DIAGONAL_GAME = Game.from_arrays([[[3, 0], [0, 1]]], np.ones((1, 2, 2, 1)), 0.9)
RNG = np.random.default_rng(2)
INTEGER_REWARD = RNG.integers(-9, 9, (3, 3, 2))
DYADIC_TRANSITION = RNG.multinomial(8, [1 / 3] * 3, (3, 3, 2)) / 8


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: nashcert.solve("game.json"),
            "a Game or a payoff matrix, not str; create a Game with load",
        ),
        (lambda: nashcert.solve(np.zeros((2, 2, 2))), r"of the shape \(2, 2, 2\)"),
        (lambda: nashcert.solve(None), "not NoneType"),
        (
            lambda: nashcert.solve(BIG_MATCH, 1e-6),
            "solve: digits must be an integer, not float",
        ),
        (lambda: nashcert.run([[1]]), "run: game must be a Game, not list"),
        (lambda: nashcert.run(BIG_MATCH, step=3), "unknown parameter 'step'"),
        (lambda: nashcert.solve(BIG_MATCH, digts=3), "keyword 'digts' .did you mean 'digits'"),
        (lambda: nashcert.check(BIG_MATCH, [3]), "must be a claim id"),
        (
            lambda: nashcert.compare(BIG_MATCH, value=[0], tolerance=[1]),
            "tolerance must be a number",
        ),
        (lambda: nashcert.verify(BIG_MATCH, 3), "solution must be a Solution or"),
        (lambda: nashcert.load(3), "path must be a string or a path"),
        (lambda: nashcert.generate("garnet", states="many"), "states must be an integer"),
        (lambda: nashcert.Game.explore(0, None, 0.5), "step must be a function"),
        (lambda: nashcert.concentrability(BIG_MATCH, lkd=(1, 2)), "three non-negative integers"),
        (lambda: nashcert.rates(BIG_MATCH, "steps", "12"), "a list of numbers"),
        (lambda: nashcert.evaluate(BIG_MATCH, object()), "max_policy must hold numbers"),
        (lambda: nashcert.vectors([1]), "tasks.0. must be a string"),
    ],
)
def test_type_error_names_argument(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_numpy_scalars_are_accepted_as_arguments():
    assert nashcert.solve(BIG_MATCH, np.int64(5), exact=np.True_).lower == [5, 10, 0]


def test_rejects_inapplicable_or_conflicting_options():
    with pytest.raises(InputError, match="actions"):
        Game.from_arrays(INTEGER_REWARD, DYADIC_TRANSITION, 0.5, actions=(2, 3))
    ragged_arrays = [[[1]], [[1], [2]]], [[[[1, 0]]], [[[1, 0]], [[0, 1]]]]
    with pytest.raises(InputError, match="state 0 does not have"):
        Game.from_arrays(*ragged_arrays, 0.5, max_mask=np.ones((2, 2)))
    with pytest.raises(InputError, match="timeout"):
        nashcert.conform(lambda request: {}, timeout=1)
    with pytest.raises(InputError, match="tau"):
        nashcert.compare(DIAGONAL_GAME, value=[10], tau=1e-9, temperature=1)


@pytest.mark.parametrize("objective_option", [{"discount": 0.9}, {"horizon": 2}, {"average": True}])
def test_rejects_objective_option_for_payoff_matrix(objective_option):
    with pytest.raises(InputError, match=f"{next(iter(objective_option))} has no effect"):
        nashcert.solve([[3, 0], [1, 2]], **objective_option)
