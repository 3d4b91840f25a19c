"""Selection of the start distribution, and the order of states in arguments."""

import nashcert
import numpy as np
import pytest
from nashcert import Game, InputError

REWARD = np.array([[1.0, 0], [2, 0]])
TRANSITION = np.array([[[1.0, 0], [0, 1]], [[0, 1], [1, 0]]])
POLICY = np.full((2, 2), 0.5)


def compute_visitation(start_distribution):
    return 0.1 * np.linalg.solve(np.eye(2) - 0.9 * TRANSITION.mean(1).T, start_distribution)


@pytest.mark.parametrize(
    ("start_options", "expected_start_name", "expected_distribution"),
    [
        ({}, "uniform", [0.5, 0.5]),
        ({"rho": [1, 0]}, "rho", [1, 0]),
        ({"rho": [1, 0], "sigma": [0, 1]}, "sigma", [0, 1]),
        ({"rho": [1, 0], "sigma": "uniform"}, "sigma", [0.5, 0.5]),
    ],
)
def test_default_start_prefers_sigma_then_rho_then_uniform(
    start_options, expected_start_name, expected_distribution
):
    game = Game.from_arrays(REWARD, TRANSITION, 0.9, "sat", **start_options)
    visitation = compute_visitation(expected_distribution)
    evaluation = nashcert.evaluate(game, POLICY)
    assert (
        evaluation.visitation == pytest.approx(visitation)
        and evaluation.start == expected_start_name
    )
    comparison = nashcert.compare(game, max_policy=POLICY, visitation=visitation)
    assert (
        comparison
        and comparison.start == expected_start_name
        and expected_start_name in str(comparison)
    )


def test_start_argument_overrides_default():
    game = Game.from_arrays(REWARD, TRANSITION, 0.9, "sat", rho=[1, 0])
    assert list(game.rho) == [1, 0] and list(game.sigma) == [0.5, 0.5]
    visitation = compute_visitation([0, 1])
    for start in ("s1", 1, [0, 1], np.array([0.0, 1]), {"s1": 1}):
        assert nashcert.evaluate(game, POLICY, start=start).visitation == pytest.approx(visitation)
        assert nashcert.compare(game, max_policy=POLICY, visitation=visitation, start=start)
    comparison = nashcert.compare(
        game, max_policy=POLICY, visitation=compute_visitation(game.sigma)
    )
    assert comparison.likely_cause == "other-start"
    with pytest.raises(InputError, match="start"):
        nashcert.evaluate(game, POLICY, start=[0.5, 0.6])


def test_gradient_of_explored_game_uses_initial_state():
    game = Game.explore(0, lambda s, a, b: (REWARD[s, a], {s ^ a: 1}), 0.9, actions=(2, 1))
    evaluation = nashcert.evaluate(game, POLICY)
    advantage = evaluation.advantage[:, :, 0]
    gradient = compute_visitation([1, 0])[:, None] * POLICY * advantage / 0.1
    assert nashcert.compare(game, max_policy=POLICY, max_gradient=gradient)


def test_rejects_list_when_integer_states_are_out_of_order():
    game = Game.explore(1, lambda s, a, b: (REWARD[s, a], {s ^ a: 1}), 0.9, actions=(2, 1))
    policy_rows = [[0, 1], [1, 0]]
    for call in (
        lambda: nashcert.evaluate(game, policy_rows),
        lambda: nashcert.exploitability(game, np.array(policy_rows)),
        lambda: nashcert.check(game, "eq-1", max_policy=policy_rows),
        lambda: nashcert.run(game, "agarwal-2021/npg", max_policy=[[0.1, 0.9], [0.5, 0.5]]),
        lambda: nashcert.compare(game, value=[1, 2]),
        lambda: nashcert.evaluate(game, start=[1, 0]),
        lambda: game.replace(rho=[1, 0]),
    ):
        with pytest.raises(InputError, match="pass a dictionary by state"):
            call()
    assert nashcert.evaluate(game, dict(enumerate(policy_rows))).value == pytest.approx([20, 18])
    assert nashcert.evaluate(game, nashcert.solve(game)).value == pytest.approx([20, 18])
    assert nashcert.evaluate(game, POLICY).value[0] > 0
    named_game = Game.from_arrays(REWARD, TRANSITION, 0.9, "sat", names=["1", "0"], rho=[1, 0])
    assert list(named_game.rho) == [1, 0]


def test_visitation_solve_converges_from_uniform_start():
    game = nashcert.generate("garnet", states=10_000, actions=3, successors=3, discount=0.9, seed=1)
    rng = np.random.default_rng(0)
    x, f = (rng.dirichlet(np.ones(3), game.states) for _ in range(2))
    assert nashcert.evaluate(game, x, f).visitation.sum() == pytest.approx(1)
