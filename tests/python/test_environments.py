"""Games as Gymnasium and PettingZoo environments."""

import copy
import math
import pickle
import subprocess
import sys
import tracemalloc

import gymnasium
import nashcert
import numpy as np
import pytest
import scipy.sparse
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from nashcert import Game, InputError, make_gymnasium_env, make_parallel_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

EPISODE_COUNT = 1200
MAX_Z_SCORE = 4


def make_random_game(shape, **options):
    """Return a game with rewards of the shape `shape`, and nearly deterministic transitions."""
    generator = np.random.default_rng(1)
    transition = generator.dirichlet(np.full(shape[-3], 0.3), shape)
    if "ending" in options:
        transition *= generator.uniform(0.3, 0.9, (*shape, 1))
    return Game.from_arrays(generator.integers(-3, 6, shape), transition, **options)


def apply_lead_step(lead, a, b):
    lead += 1 if a == b else -1
    return (lead, {None: 1}) if lead in (-1, 3) else (a, {lead: 1})


GAMES = {
    "discounted": make_random_game((3, 2, 3), discount=0.5, rho=[0, 0, 1], sigma=[0.8, 0.2, 0]),
    "total": make_random_game((3, 3, 2), discount=1, ending="missing"),
    "masked": make_random_game(
        (3, 4, 3),
        discount=0.6,
        ending="missing",
        max_mask=[[0, 1, 0, 1], [1, 1, 1, 0], [0, 0, 1, 0]],
        min_mask=[[1, 0, 1], [0, 1, 1], [1, 1, 1]],
        rho=0,
    ),
    "unequal action counts": nashcert.generate("oshi-zumo", coins=3, width=3),
    "horizon": make_random_game((3, 2, 2), discount=0.5, horizon=2, terminal=[20, -8, 4]),
    "time-dependent": make_random_game(
        (3, 2, 2, 3), axes="hsabt", terminal=[5, -5], ending="missing"
    ),
    "one state": Game.from_arrays([[[3, 0], [1, 2]]], np.ones((1, 2, 2, 1)), 0.5),
    "permuted names": Game.explore(1, apply_lead_step, 0.75, actions=(2, 2)),
    "permuted names and horizon": Game.explore(1, apply_lead_step, horizon=2, actions=(2, 2)),
}
parametrize_by_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
#: The state 0 pays 1 and leads to the state 1, which pays 2 and leads to the state 0.
CYCLE = Game.from_arrays([[1], [2]], [[[0, 1]], [[1, 0]]], 0.5, "sat", rho=0)


def make_agent_probabilities(env, action_count, seed):
    """Return random distributions over the whole action space, by observation."""
    generator = np.random.default_rng(seed)
    return generator.dirichlet(np.full(action_count, 0.5), len(env.list_observations()))


def sample_action(probabilities, generator):
    return probabilities.cumsum().searchsorted(generator.random())


def compute_start_value(game, max_policy, min_policy):
    start = game.sigma if game is GAMES["discounted"] else game.rho
    return nashcert.evaluate(game, max_policy, min_policy, digits=6).value @ start


def assert_mean_is_near(returns, expected_value):
    standard_error = np.std(returns) / math.sqrt(len(returns))
    assert abs(np.mean(returns) - expected_value) <= MAX_Z_SCORE * standard_error + 1e-5


def sample_gymnasium_returns(env, probabilities):
    generator, returns = np.random.default_rng(2), np.zeros(EPISODE_COUNT)
    env.reset(seed=3)
    for episode in range(EPISODE_COUNT):
        observation, weight, is_done = env.reset()[0], 1, False
        while not is_done:
            action = sample_action(probabilities[observation], generator)
            observation, reward, is_terminated, is_truncated, _ = env.step(action)
            returns[episode] += weight * reward
            weight *= env.discount
            is_done = is_terminated or is_truncated
    return returns


def record_steps(env, step_count):
    """Play the action 0 for `step_count` steps; return the observations, rewards and flags."""
    records = []
    for _ in range(step_count):
        records.append(env.step(0)[:4])
        if any(records[-1][2:]):
            env.reset()
    return records


@parametrize_by_game
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("observations", ["index", "one-hot", "vectors"])
def test_package_checks_pass(game, observations):
    if observations == "vectors":
        observations = np.arange(game.states)[:, None] * [-1.5, 0, 2]
    for player in ("max", "min"):
        env = make_gymnasium_env(game, player=player, observations=observations)
        check_env(env, skip_render_check=True)
    parallel_api_test(make_parallel_env(game, observations=observations))
    parallel_seed_test(lambda: make_parallel_env(game, observations=observations))


@pytest.mark.filterwarnings("ignore::UserWarning")  # These are advice on names and rendering.
def test_turn_based_conversion_passes_api_test():
    env = make_parallel_env(GAMES["masked"], observations="one-hot", unavailable_action="error")
    api_test(parallel_to_aec(env))


@parametrize_by_game
def test_parallel_mean_return_matches_evaluate(game):
    env = make_parallel_env(game, terminate_on_discount=True)
    probabilities = {
        player: make_agent_probabilities(env, env.action_space(player).n, seed)
        for seed, player in enumerate(env.possible_agents)
    }
    generator, returns = np.random.default_rng(2), np.zeros(EPISODE_COUNT)
    env.reset(seed=3)
    for episode in range(EPISODE_COUNT):
        observations, _ = env.reset()
        while env.agents:
            actions = {
                player: sample_action(probabilities[player][observation], generator)
                for player, observation in observations.items()
            }
            observations, rewards, *_ = env.step(actions)
            assert rewards["min"] == -rewards["max"]
            returns[episode] += rewards["max"]
    policies = [env.to_game_policy(*item) for item in probabilities.items()]
    assert_mean_is_near(returns, compute_start_value(game, *policies))


@pytest.mark.parametrize(
    ("game_name", "player"),
    [
        ("discounted", "max"),
        ("masked", "min"),
        ("masked", "max"),
        ("horizon", "max"),
        ("time-dependent", "min"),
    ],
)
def test_gymnasium_mean_return_matches_evaluate(game_name, player):
    game, opponent = GAMES[game_name], "min" if player == "max" else "max"
    solution = nashcert.solve(game, digits=3)
    env = make_gymnasium_env(game, **{f"{opponent}_policy": solution}, max_episode_steps=12)
    probabilities = make_agent_probabilities(env, env.action_space.n, 0)
    policies = {player: env.to_game_policy(probabilities), opponent: solution}
    value = compute_start_value(game, policies["max"], policies["min"])
    returns = sample_gymnasium_returns(env, probabilities)
    assert_mean_is_near(returns, value if player == "max" else -value)
    with pytest.raises(AssertionError):
        assert_mean_is_near(returns, -value if player == "max" else value)


def test_default_opponent_is_uniform_over_available_actions():
    env = make_gymnasium_env(GAMES["masked"])
    env.reset(seed=0)
    actions = []
    for _ in range(400):
        env.reset()
        actions.append(env.step(1)[4]["min_action"])
    assert set(actions) == {0, 2}
    assert_mean_is_near(actions, 1)


def test_opponent_policy_may_be_logits_time_dependent_or_replaced():
    logits = np.array([[[0, -np.inf]] * 3, [[-np.inf, 0]] * 3])
    env = make_gymnasium_env(GAMES["horizon"], logits, logits=True)
    env.reset(seed=0)
    assert [env.step(0)[4]["min_action"] for _ in range(2)] == [0, 1]
    env.set_opponent_policy([1, 1, 1])
    env.reset()
    assert [env.step(0)[4]["min_action"] for _ in range(2)] == [1, 1]


def test_horizon_terminates_and_pays_discounted_terminal_value():
    game = Game.from_arrays(*CYCLE.to_arrays(), horizon=3, terminal=[100, 10], rho=0)
    env = make_gymnasium_env(game, max_episode_steps=3)
    assert env.observation_space == gymnasium.spaces.Discrete(6)
    assert env.reset()[0] == 0
    assert record_steps(env, 3) == [(3, 1, False, False), (4, 2, False, False), (4, 6, True, False)]


def test_step_limit_truncates_and_returns_next_state():
    env = make_gymnasium_env(CYCLE, player="min", max_episode_steps=2)
    env.reset()
    assert record_steps(env, 2) == [(1, -1, False, False), (0, -2, False, True)]
    parallel_env = make_parallel_env(CYCLE, max_episode_steps=1)
    parallel_env.reset()
    _, _, terminations, truncations, _ = parallel_env.step({"max": 0, "min": 0})
    assert not any(terminations.values()) and all(truncations.values())
    assert parallel_env.agents == [] and parallel_env.state() == 1


@pytest.mark.parametrize(
    ("objective", "options", "expected_limit", "expected_discount"),
    [
        ({"discount": 0.9}, {}, 132, 0.9),
        ({"discount": 0}, {}, 100, 0),
        ({"average": True}, {}, 1000, 1),
        ({"discount": 1}, {"terminate_on_discount": True}, 1000, 1),
        ({}, {"terminate_on_discount": True}, None, 1),
        ({}, {"max_episode_steps": math.inf}, None, 0.5),
        ({"horizon": 5000}, {}, None, 0.5),
    ],
)
def test_default_step_limit_and_discount(objective, options, expected_limit, expected_discount):
    env = make_parallel_env(CYCLE.replace(**objective), **options)
    assert (env.max_episode_steps, env.discount) == (expected_limit, expected_discount)


def test_start_state_follows_argument_or_reset_option():
    game = nashcert.generate("big-match")
    env = make_gymnasium_env(game, start=game.names[2])
    assert {env.reset(seed=seed)[0] for seed in range(20)} == {2}
    assert env.reset(options={"state": game.names[1]})[1]["state"] == 1
    with pytest.raises(InputError, match="no state 'missing'"):
        env.reset(options={"state": "missing"})


@pytest.mark.parametrize(
    ("observations", "expected_batch"),
    [
        ("index", np.arange(4)),
        ("one-hot", np.eye(4)),
        ([[5, 6], [7, 8]], [[5, 6], [7, 8]]),
        ({CYCLE.names[1]: [7], CYCLE.names[0]: [5]}, [[5], [7]]),
        ([[[1], [2]], [[3], [4]]], [[1], [2], [3], [4]]),
    ],
)
def test_observations_match_listed_batch(observations, expected_batch):
    env = make_gymnasium_env(CYCLE.replace(horizon=2), observations=observations)
    np.testing.assert_array_equal(env.list_observations(), expected_batch)
    np.testing.assert_array_equal(env.reset()[0], expected_batch[0])
    np.testing.assert_array_equal(env.step(0)[0], expected_batch[-1])


def test_unavailable_action_is_replaced_uniformly_or_rejected():
    env = make_gymnasium_env(GAMES["masked"])
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [0, 1, 0, 1]
    assert env.action_masks().tolist() == [False, True, False, True]
    actions = []
    for _ in range(400):
        env.reset()
        actions.append(env.step(0)[4]["max_action"])
    assert set(actions) == {1, 3}
    assert_mean_is_near(actions, 2)
    probabilities = [[0.5, 0.25, 0.25, 0]] * 3
    expected_policy = [[0, 0.625, 0, 0.375], [0.5, 0.25, 0.25, 0], [0, 0, 1, 0]]
    np.testing.assert_array_equal(env.to_game_policy(probabilities), expected_policy)

    strict_env = make_gymnasium_env(GAMES["masked"], unavailable_action="error")
    strict_env.reset()
    with pytest.raises(InputError, match=r"action 0 of the max .* expected one of \[1, 3\]"):
        strict_env.step(0)
    with pytest.raises(InputError, match=r"row 0 of probabilities gives 0\.75 to unavailable"):
        strict_env.to_game_policy(probabilities)
    np.testing.assert_array_equal(strict_env.to_game_policy(expected_policy), expected_policy)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copy_continues_episode_independently(clone):
    env = make_gymnasium_env(GAMES["masked"])
    env.reset(seed=0)
    record_steps(env, 5)
    env_copy = clone(env)
    assert record_steps(env, 50) == record_steps(env_copy, 50)
    env_copy.set_opponent_policy([2, 1, 0])
    assert record_steps(env, 50) != record_steps(env_copy, 50)

    parallel_env = make_parallel_env(GAMES["discounted"])
    parallel_env.reset(seed=0)
    observations = [
        [item.step({"max": 0, "min": 1})[0] for _ in range(50)]
        for item in (parallel_env, clone(parallel_env))
    ]
    assert observations[0] == observations[1]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_vectorised_environments_agree():
    env = make_gymnasium_env(GAMES["masked"], observations="one-hot")
    rewards = []
    for vector_class in (gymnasium.vector.SyncVectorEnv, gymnasium.vector.AsyncVectorEnv):
        vector_env = vector_class([lambda: copy.deepcopy(env)] * 2)
        assert vector_env.reset(seed=0)[1]["action_mask"].shape == (2, 4)
        rewards.append([vector_env.step(np.array([1, 1]))[1].tolist() for _ in range(30)])
        vector_env.close()
    assert rewards[0] == rewards[1]
    assert any(first != second for first, second in rewards[0])


def test_sparse_game_with_million_transitions_needs_no_dense_array():
    state_count, row_count = 125_000, 500_000
    next_states = (np.arange(row_count)[:, None] // 4 + [1, 2]).ravel() % state_count
    transition = scipy.sparse.csr_array(
        (np.full(2 * row_count, 0.5), next_states, 2 * np.arange(row_count + 1))
    )
    game = Game.from_arrays(np.ones((state_count, 2, 2)), transition, 0.9)
    tracemalloc.start()
    env = make_gymnasium_env(game)
    env_copies = [copy.deepcopy(env) for _ in range(4)]
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 60e6 and env_copies[0].game is game
    check_env(env, skip_render_check=True)
    parallel_api_test(make_parallel_env(game))
    states = [env.reset(seed=0)[0], *(env.step(0)[0] for _ in range(100))]
    assert set(np.diff(states) % state_count) == {1, 2}


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"observations": "onehot"}, "observations is 'onehot'"),
        (
            {"observations": np.ones((3, 2))},
            r"observations has the shape \(3, 2\); expected \(2, d",
        ),
        ({"observations": np.ones((2, 0))}, r"observations has the shape \(2, 0\)"),
        ({"observations": [[1], [1, 2]]}, "observations must be .* got a list"),
        ({"observations": [[1], [np.nan]]}, r"observations is nan in float32 at index \(1, 0\)"),
        ({"observations": [[1e300], [0]]}, "observations is inf"),
        ({"start": [0.5, 0.2]}, "start"),
        ({"max_episode_steps": 0}, "max_episode_steps is 0"),
        ({"max_episode_steps": 2.5}, r"max_episode_steps is 2\.5"),
        ({"unavailable_action": "skip"}, "unavailable_action is 'skip'"),
        ({"player": "row"}, "player is 'row'"),
        ({"min_policy": [[0.5], [1.0]]}, "min_policy"),
        ({"max_policy": [[np.nan], [1.0]]}, "max_policy"),
        ({"max_policy": [0, 0], "min_policy": [0, 0]}, "got min_policy, but the agent is the min"),
        ({"max_policy": [0, 0], "player": "max"}, "got max_policy, but the agent is the max"),
        ({"max_steps": 3}, "unknown keyword 'max_steps'"),
    ],
)
def test_invalid_argument_is_rejected(options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        make_gymnasium_env(CYCLE, **options)


def test_reward_outside_float64_is_rejected():
    game = Game.from_arrays([[[10**400]]], [[[[1]]]], 0.5)
    with pytest.raises(InputError, match="outside the range of float64"):
        make_parallel_env(game)


@pytest.mark.parametrize(
    ("player", "probabilities", "expected_message"),
    [
        ("max", [[1, 0, 0]], r"probabilities has the shape \(1, 3\); expected \(1, 2\)"),
        ("max", [[0.5, 0.4]], "row 0 of probabilities"),
        ("max", [[2, -1]], "row 0 of probabilities"),
        ("max", [[np.nan, 1]], "row 0 of probabilities"),
        ("max", [[1], [1, 0]], "probabilities must be an array"),
        ("row", [[1, 0]], "player is 'row'"),
    ],
)
def test_invalid_agent_probabilities_are_rejected(player, probabilities, expected_message):
    with pytest.raises(InputError, match=expected_message):
        make_parallel_env(GAMES["one state"]).to_game_policy(player, probabilities)


@pytest.mark.parametrize("action", [-1, 1, 0.0, None, [0]])
def test_action_outside_space_is_rejected(action):
    env = make_gymnasium_env(CYCLE)
    env.reset()
    with pytest.raises(InputError, match="expected an integer from 0 to 0"):
        env.step(action)
    assert env.step(np.array(0))[4]["step"] == 1


def test_step_requires_running_episode_and_both_actions():
    env, actions = make_parallel_env(CYCLE, max_episode_steps=1), {"max": 0, "min": 0}
    for call in (lambda: env.step(actions), env.state, lambda: make_gymnasium_env(CYCLE).step(0)):
        with pytest.raises(ResetNeeded):
            call()
    env.reset()
    for invalid_actions in ({"max": 0}, actions | {"other": 0}, (0, 0)):
        with pytest.raises(InputError, match='the keys "max" and "min"'):
            env.step(invalid_actions)
    env.step(actions)
    with pytest.raises(ResetNeeded):
        env.step(actions)


@pytest.mark.parametrize(
    ("make_env", "package_name"),
    [(make_gymnasium_env, "gymnasium"), (make_parallel_env, "pettingzoo")],
)
def test_missing_package_is_named(monkeypatch, make_env, package_name):
    monkeypatch.setitem(sys.modules, package_name, None)
    with pytest.raises(ImportError, match=f"pip install {package_name}"):
        make_env(CYCLE)


def test_import_loads_neither_package():
    script = "import sys, nashcert; print({'gymnasium', 'pettingzoo'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
