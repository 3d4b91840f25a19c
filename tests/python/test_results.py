"""Result objects: attribute types, pickling, display and notes."""

import math
import pickle
import subprocess
import sys

import nashcert
import numpy as np
import pytest
from nashcert import Game

BIG_MATCH = nashcert.generate("big-match")
DIAGONAL_GAME = Game.from_arrays([[[3, 0], [0, 1]]], np.ones((1, 2, 2, 1)), 0.9)


def test_results_expose_numpy_arrays():
    run_result = nashcert.run(BIG_MATCH, outer=2, eta=1e-9, greedy_steps=5)
    assert isinstance(run_result, nashcert.Run) and isinstance(
        run_result.iterations[1], nashcert.Iteration
    )
    assert run_result.gaps.tolist() == [float(iteration.gap) for iteration in run_result.iterations]
    assert (run_result.values.shape, run_result.max_policies.shape) == ((2, 3), (2, 3, 2))
    assert run_result.max_policies[1, 0, 1] == float(run_result.iterations[1].max_policy["s0"][1])
    assert np.isnan(run_result.theorem_bounds).all() and (run_result.gaps < run_result.bounds).all()
    (sweep,) = nashcert.rates(BIG_MATCH, "steps", [1, 2], greedy_steps=5).sweeps
    assert sweep.at.tolist() == [1, 2] and (sweep.errors < sweep.bounds).all()
    assert nashcert.concentrability(BIG_MATCH, 1).coefficients.tolist() == [1, 2]
    result = nashcert.check(BIG_MATCH, paper="shapley-1953", sweeps=1)
    assert result.ratios[0] == 1 and result.claims[0].note is None


def test_evaluation_fields_are_computed_lazily():
    result = nashcert.evaluate(BIG_MATCH, digits=5)
    assert result.value.shape == (3,) and result.gap > 0
    assert "data" not in vars(result) and "q" not in vars(result)
    unpickled_result = pickle.loads(pickle.dumps(result))
    assert unpickled_result.gap == result["gap"] and unpickled_result.q[0].shape == (2, 2)


def test_mypy_infers_result_member_types(tmp_path):
    (tmp_path / "use.py").write_text(
        """import nashcert
game = nashcert.generate("big-match")
reveal_type(nashcert.check(game).claims[0].lhs)
reveal_type(nashcert.run(game).gaps)
reveal_type(nashcert.plan(game, 1).theorem.outer)
nashcert.check(game).claims[0].verdikt
nashcert.solve(game).valeu
"""
    )
    args = [sys.executable, "-m", "mypy", "use.py"]
    mypy_output = subprocess.run(
        args, cwd=tmp_path, capture_output=True, text=True, check=False
    ).stdout
    expected_fragments = ["Enclosure | None", "float64", 'int"', '"verdikt"', '"valeu"']
    assert all(
        fragment in line
        for fragment, line in zip(expected_fragments, mypy_output.splitlines()[:5], strict=True)
    ), mypy_output


@pytest.mark.parametrize(
    ("call", "key"),
    [
        (lambda: nashcert.check(BIG_MATCH, "lemma-7", steps=3), "claims"),
        (lambda: nashcert.claims("eq-6"), "claims"),
        (lambda: nashcert.falsify("eq-6", as_printed=True), "claims"),
        (
            lambda: nashcert.run(BIG_MATCH, "online", samples=math.inf, steps=2, greedy_steps=2),
            "iterations",
        ),
        (lambda: nashcert.rates(BIG_MATCH, "greedy_steps", [2, 4]), "sweeps"),
        (lambda: nashcert.plan(BIG_MATCH, 2), "theorem"),
        (lambda: nashcert.concentrability(BIG_MATCH), "c_prime"),
        (lambda: nashcert.eval(BIG_MATCH, fisher=True), "fisher"),
        (lambda: nashcert.compare(BIG_MATCH, value=[5, 10, 0]), "error"),
        (lambda: nashcert.conform(lambda request: {"value": 0}, "matrix-game"), "tasks"),
    ],
)
def test_results_support_pickle_str_and_html(call, key):
    result = call()
    unpickled_result = pickle.loads(pickle.dumps(result))
    assert getattr(unpickled_result, key) == result[key]
    assert str(unpickled_result) == str(result) != ""
    assert '<div class="nashcert">' in unpickled_result._repr_html_()


def test_renormalisation_is_reported():
    with pytest.warns(UserWarning, match="divided by its sum"):
        game = Game.from_arrays([1], [[[[0.999995]]]], 0.5)
    game = pickle.loads(pickle.dumps(game))
    assert game.notes == nashcert.solve(game).notes and "5.00e-6" in game.notes[0]
    policy = [[0.500004, 0.500004]]
    assert nashcert.check(DIAGONAL_GAME, "eq-1", max_policy=policy).rounding.count == 1
    assert nashcert.evaluate(DIAGONAL_GAME, policy).rounding.count == 1
