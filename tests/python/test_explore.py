"""`Game.explore`, which builds a game from a transition callback."""

import random
import time

import nashcert
import numpy as np
import pyspiel
import pytest
from nashcert import Game, InputError, _progress


def test_rho_is_initial_state():
    def get_transitions(state):
        return [[(0, {"choice": 1})]] if state == "start" else [[(0, None)], [(8, None)]]

    assert nashcert.evaluate(Game.explore("start", get_transitions, 0.5)).gap == 2


def make_chain_game(initial_state):
    """Return the game with transitions 0 -> 3 -> 2 -> 1 -> 1 and a reward of n in state n."""
    return Game.explore(initial_state, lambda n: [[(n, {[3, 1, 1, 2][n]: 1})]], 0.5)


def test_zero_based_integer_states_preserve_order():
    assert nashcert.compare(make_chain_game(0), value=[2.25, 2, 3, 4.5])


def test_tables_are_keyed_by_user_states():
    game = Game.explore(2, lambda n: [[(n, {(n + 1) % 3: 1})]], 0)
    assert nashcert.compare(game, value={0: 0, 1: 1, 2: 2})
    assert not nashcert.compare(game, value={0: 2, 1: 0, 2: 1})
    assert nashcert.compare(game, value=nashcert.solve(game).value)
    with pytest.raises(nashcert.InputError, match="pass a dictionary by state"):
        nashcert.compare(game, value=[0, 1, 2])
    assert not nashcert.compare(game, value=[7, 7, 7])
    keyed_game = Game.explore((0, "a"), lambda s: [[(1, {(1, "b"): 1})]], 0, key=lambda s: s[0])
    assert nashcert.compare(keyed_game.replace(rho={(1, "b"): 1}), value={(0, "a"): 1, 1: 1})


def test_rejects_nondeterministic_step_function():
    sample_uniform = random.Random(1).random
    for _ in range(20):
        with pytest.raises(nashcert.InputError, match="not a sample"):
            Game.explore(0, lambda n: [[(n, {int(n == 1 or sample_uniform() > 0.05): 1})]], 0.5)


def test_actions_may_be_arbitrary_objects():
    for actions in (lambda state: ([object(), object()], 1), (np.eye(2), 1)):
        assert Game.explore(0, lambda s, a, b: (1, None), 0, actions=actions).max_actions == [2]


def test_rejects_next_state_without_distribution():
    with pytest.raises(nashcert.InputError, match="a reward and its outcomes"):
        Game.explore(0, lambda n: [[(1, 0)]], 0.5)


def test_rejects_key_that_omits_time_step():
    soccer_game = pyspiel.load_game("markov_soccer(horizon=6)")
    with pytest.raises(nashcert.InputError, match="two different sets of transitions"):
        Game.from_openspiel(soccer_game, 0.9, count_moves=False, progress=False)
    with pytest.raises(nashcert.InputError, match="two different sets of transitions"):
        Game.explore(0, lambda t: [[(1, {t + 1 if t < 250 else None: 1})]], 0.9, key=lambda t: "s")


def test_user_states_and_actions_index_results_and_answers():
    def get_transition(position, action, _):
        next_position = position[0] + {"walk": 1, "jump": 2}[action]
        return (-1 if action == "walk" else -3), [
            (None if next_position >= 2 else [next_position], 1)
        ]

    game = Game.explore([0], get_transition, 1, actions=(["walk", "jump"], ["watch"]), key=tuple)
    assert nashcert.solve(game).at([0]) == (-2, -2, -2, {"walk": 1, "jump": 0}, {"watch": 1})
    assert game.index([1]) == game.index((1,)) == 1
    policy = {(0,): {"walk": 1}, (1,): {"walk": 1}}
    assert nashcert.compare(game, value={(0,): -2, (1,): -1}, max_policy=policy)
    with pytest.raises(InputError, match="no action 'run'"):
        nashcert.compare(game, max_policy=policy | {(1,): {"run": 1}})


def test_progress_option_controls_progress_output(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_INITIAL_DELAY", 0)
    monkeypatch.setattr(_progress, "_LOG_INTERVAL", 0.01)
    for progress in (True, False):
        delays = {1: 0.3}

        def step(s, delays=delays):
            time.sleep(delays.pop(s, 0))
            return [[(1, {s + 1: 1} if s < 9 else {})]]

        Game.explore(0, step, 1, progress=progress)
        assert ("exploring" in capsys.readouterr().err) == progress


def test_accepts_per_action_and_per_state_callbacks():
    def get_transition(state, a, b):
        if state != "play":
            return state == "one", {state: 1}
        return a == b, [("play", 0.25), ("play", 0.75)] if a else {("one", "zero")[b]: 1}

    def get_transitions(state):
        return [[get_transition(state, a, b) for b in range(2)] for a in range(2)]

    for game in (
        Game.explore("play", get_transition, 0.9, actions=(2, 2)),
        Game.explore("play", get_transitions, 0.9),
    ):
        assert (game.names, nashcert.solve(game).lower) == (["play", "one", "zero"], [5, 10, 0])
    with pytest.raises(nashcert.InputError, match="more than 50 states"):
        Game.explore(0, lambda n: [[(0, {n + 1: 1})]], 0.5, max_states=50)
