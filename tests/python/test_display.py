"""The repr, text and notebook HTML of public objects."""

import pickle

import nashcert
import numpy as np
import pytest

BIG_MATCH = nashcert.generate("big-match")
LARGE_GAME = nashcert.generate("garnet", states=210, actions=2, discount=0.5)
MAX_REPR_LENGTH = 400


def make_uniform_policy(game, *batch_shape):
    return np.full((*batch_shape, game.states, 2), 0.5)


def assert_short(item):
    assert len(repr(item)) <= MAX_REPR_LENGTH and "\n" not in repr(item)
    assert " object at " not in repr(item)


@pytest.mark.parametrize(
    "call",
    [
        lambda game: nashcert.solve(game, 6),
        lambda game: nashcert.evaluate(game, digits=6),
        lambda game: nashcert.exploitability(game, make_uniform_policy(game)),
        lambda game: nashcert.run(game, outer=1, steps=1, greedy_steps=1, digits=6),
        lambda game: nashcert.run(game, paper="shapley-1953", iterations=1, digits=6),
    ],
)
def test_large_result_is_displayed_without_rendering(call):
    result = call(LARGE_GAME)
    assert_short(result)
    assert len(result._repr_html_()) < 1000 and "print(result)" in result._repr_html_()
    assert "data" not in vars(result) and "gap" not in vars(result)
    assert_short(result.data)
    assert_short(result)


def test_parts_of_large_results_have_short_reprs():
    solution = nashcert.solve(LARGE_GAME, 6)
    batch = nashcert.exploitability(LARGE_GAME, make_uniform_policy(LARGE_GAME, 20))
    wide_solution = nashcert.solve(np.eye(60))
    for item in (solution.steps[0], wide_solution.at(0), LARGE_GAME.to_arrays(sparse=True), batch):
        assert_short(item)
    assert_short(nashcert.matrix_game(np.eye(60)))
    assert_short(nashcert.compare(LARGE_GAME, value=np.zeros(210), diagnose=False, digits=6))
    assert str(solution).count("\n") > 210 and str(solution.data).count("Enclosure") == 210


def test_objects_in_claim_have_short_reprs():
    def check_reprs(case):
        for item in (case, case.on(LARGE_GAME).uniform("max"), case.outer_steps()[0], case.steps):
            assert_short(item)
        case.at_most(0, 1)

    assert nashcert.check(BIG_MATCH, check_reprs, outer=1, steps=1, greedy_steps=1)


@pytest.mark.parametrize(
    ("call", "expected_text"),
    [
        (lambda: nashcert.solve(BIG_MATCH), "value=[5, 10, 0]"),
        (lambda: nashcert.verify(BIG_MATCH, nashcert.solve(BIG_MATCH)), "valid=True"),
        (lambda: nashcert.evaluate(BIG_MATCH, nashcert.solve(BIG_MATCH)), "duality_gap=0"),
        (lambda: nashcert.exploitability(BIG_MATCH, nashcert.solve(BIG_MATCH)), "duality_gap=0"),
        (lambda: nashcert.compare(BIG_MATCH, value=[5, 10, 1]), "error=1"),
        (lambda: nashcert.check(BIG_MATCH, "eq-6"), "(corrected form"),
        (lambda: nashcert.check(BIG_MATCH, paper="shapley-1953"), "'holds'"),
        (lambda: nashcert.falsify("eq-6", as_printed=True), "'eq-6': 'fails (as printed"),
        (nashcert.claims, "more]"),
        (lambda: nashcert.run(BIG_MATCH, outer=1, steps=1, greedy_steps=1), "last_gap="),
        (lambda: nashcert.run(BIG_MATCH, paper="shapley-1953", iterations=2), "last_gaps="),
        (lambda: nashcert.concentrability(BIG_MATCH, 1), "c=[1, 2]"),
        (lambda: nashcert.conform(lambda request: {"value": 0}, "matrix-game"), "matrix-game"),
    ],
)
def test_small_result_shows_main_numbers(call, expected_text):
    result = call()
    assert_short(result)
    assert expected_text in repr(result) and repr(result) != str(result)
    assert repr(pickle.loads(pickle.dumps(result))).startswith(repr(result)[:25])


def test_batch_shows_its_gaps():
    game = nashcert.Game.from_arrays([[[3, 0], [1, 2]]], np.ones((1, 2, 2, 1)), 0.9)
    batch = nashcert.exploitability(game, [[[0.5, 0.5]], [[0.25, 0.75]]] * 5, [[0.5, 0.5]])
    assert "size=10, duality_gap=[5, " in repr(batch) and "... 4 more]" in repr(batch)
    assert len(str(batch).splitlines()) == 10
    np.testing.assert_allclose([5, 0] * 5, batch.duality_gap, atol=1e-6)
    assert 2.5 in np.mean(batch.duality_gap)


def test_summary_in_notebook_is_escaped():
    result = nashcert.solve(LARGE_GAME, 3)
    assert "&lt;Solution" in result._repr_html_()


def test_result_pickled_without_state_count_is_displayed():
    result = pickle.loads(pickle.dumps(nashcert.evaluate(BIG_MATCH)))
    del result._state_count
    assert "gap=" in repr(result) and "<table" in result._repr_html_()
