"""`Game.from_gymnasium` and `Game.from_openspiel`."""

import pickle
from fractions import Fraction

import gymnasium
import nashcert
import numpy as np
import pyspiel
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.wrappers import TimeLimit
from nashcert import Game, InputError
from open_spiel.python.algorithms import get_all_states, value_iteration

TAXI = next(
    environment_id for environment_id in gymnasium.registry if environment_id.startswith("Taxi")
)


@pytest.mark.parametrize("game_string", ["oshi_zumo(coins=4,size=2)", "markov_soccer", "pig"])
def test_dropping_move_limit_requires_count_moves_false(game_string):
    with pytest.raises(InputError, match="count_moves=False"):
        Game.from_openspiel(game_string)


def test_note_reports_dropped_move_limit():
    game_string = "oshi_zumo(coins=4,size=2)"
    assert "1000 time steps" in Game.from_openspiel(game_string, count_moves=False).notes[-1]
    assert "1000 time steps" in Game.from_openspiel(game_string, horizon=5).notes[-1]
    assert not Game.from_openspiel("oshi_zumo(coins=4,size=2,min_bid=1)").notes


def compute_initial_value(game):
    solution = nashcert.solve(game, 9)
    assert solution.status == 0
    return solution.value[0]


def test_wrapped_openspiel_game_preserves_move_limit():
    game_string = "start_at(game=oshi_zumo(coins=3,size=2),history=2;0)"
    assert compute_initial_value(Game.from_openspiel(game_string, progress=False)) == -1


def test_rewards_do_not_accumulate_rounding_error_from_returns():
    game = Game.from_openspiel("pathfinding(horizon=30)", progress=False)
    unlimited_game = Game.from_openspiel("pathfinding", progress=False)
    assert [compute_initial_value(game), compute_initial_value(unlimited_game)] == pytest.approx(
        [199.92, 199.92]
    )


def test_negative_openspiel_horizon_means_no_limit():
    parameters = {"horizon": -1, "zero_sum": True, "grid": "S.S"}
    game = Game.from_openspiel(pyspiel.load_game("laser_tag", parameters), 0.5, progress=False)
    assert game.states > 1 and not any("limit" in note for note in game.notes)


def test_key_distinguishes_states_with_equal_strings():
    game_string = "go(board_size=2,komi=0.5)"
    with pytest.raises(InputError, match="key=") as exception_info:
        Game.from_openspiel(game_string, progress=False)
    assert "count_moves" not in str(exception_info.value)
    game = Game.from_openspiel(
        game_string, key=lambda state: tuple(state.history()), progress=False
    )
    assert game.index(pyspiel.load_game(game_string).new_initial_state()) == 0
    assert compute_initial_value(game) == 0


def test_note_reports_smallest_time_limit():
    nested_env = TimeLimit(gymnasium.make("FrozenLake-v1", max_episode_steps=5), 500)
    for env in (TimeLimit(FrozenLakeEnv(), 5), nested_env):
        assert "horizon=5 " in Game.from_gymnasium(env, 1).notes[-1]
        assert "horizon=5 " in Game.from_gymnasium(env, horizon=6).notes[-1]
        assert not any("limit" in note for note in Game.from_gymnasium(env, horizon=5).notes)


def test_rejects_environment_that_overrides_step():
    class UnchangedLakeEnv(FrozenLakeEnv):
        pass

    class ShapedLakeEnv(FrozenLakeEnv):
        def step(self, action):
            state, reward, *other_results = super().step(action)
            return state, reward - 1, *other_results

    assert Game.from_gymnasium(UnchangedLakeEnv(), 1).states == 16
    with pytest.raises(InputError, match="ShapedLakeEnv overrides step"):
        Game.from_gymnasium(TimeLimit(ShapedLakeEnv(), 5), 1)


@pytest.mark.parametrize(
    ("environment_id", "state_index", "expected_value"),
    [("FrozenLake-v1", 0, Fraction(14, 17)), ("CliffWalking-v1", 36, -13), (TAXI, 1, 11)],
)
def test_gymnasium_environment_has_known_value(environment_id, state_index, expected_value):
    env = gymnasium.make(environment_id)
    for source in (env, env.unwrapped.P):
        solution = nashcert.solve(Game.from_gymnasium(source, 1))
        assert solution.lower[state_index] == solution.upper[state_index] == expected_value


def test_rejects_gymnasium_environment_without_valid_table():
    with pytest.raises(TypeError, match="table P"):
        Game.from_gymnasium(gymnasium.make("CartPole-v1"), 1)
    with pytest.raises(InputError, match="ClipReward"):
        Game.from_gymnasium(gymnasium.wrappers.ClipReward(gymnasium.make(TAXI), 0, 1), 1)
    for entry, message in (
        ((0.5, 0, 1, False), "not a distribution"),
        ((1, 7, 1, False), "state 7"),
    ):
        with pytest.raises(InputError, match=rf"P\[0\]\[0\]: .*{message}"):
            Game.from_gymnasium({0: {0: [entry]}}, 1)


def compute_expectimax(state):
    if state.is_terminal():
        return state.returns()[0]
    if state.is_chance_node():
        return sum(p * compute_expectimax(state.child(a)) for a, p in state.chance_outcomes())
    select_best_value = (max, min)[state.current_player()]
    return select_best_value(compute_expectimax(state.child(a)) for a in state.legal_actions())


@pytest.mark.parametrize(
    "game_string",
    [
        "goofspiel(num_cards=3,points_order=descending)",
        "oshi_zumo(coins=4,size=1,min_bid=1)",
        "pig(winscore=5,horizon=6)",
        "tic_tac_toe",
    ],
)
def test_openspiel_values_match_reference_solver(game_string):
    openspiel_game = pyspiel.load_game(game_string)
    game = Game.from_openspiel(openspiel_game)
    solution = nashcert.solve(game)
    initial_state = openspiel_game.new_initial_state()
    assert (
        game.index(initial_state)
        == pickle.loads(pickle.dumps(game)).index(initial_state)
        == game.index(0)
        == 0
    )
    assert set(np.flatnonzero(solution.max_policy[0])) <= set(initial_state.legal_actions(0))
    # OpenSpiel's value iteration merges states that differ only in their step, so use expectimax.
    if "horizon" in game_string:
        assert solution.value[0] == pytest.approx(compute_expectimax(initial_state))
        return
    reference_values = value_iteration.value_iteration(openspiel_game, -1, 1e-6)
    for state in get_all_states.get_all_states(openspiel_game, -1, False, False, str).values():
        assert solution.at(state).value == pytest.approx(reference_values[str(state)], abs=1e-4)


@pytest.mark.parametrize(
    ("game_string", "message"),
    [
        ("kuhn_poker", "hidden"),
        ("matrix_pd", "zero-sum"),
        ("pig(players=3)", "3 players"),
        ("checkers(rows=4,columns=4)", "initial state of game is terminal"),
    ],
)
def test_rejects_unsupported_openspiel_game(game_string, message):
    with pytest.raises(InputError, match=message):
        Game.from_openspiel(game_string)
