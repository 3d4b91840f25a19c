"""`nashcert.solve` and the `Solution` that it returns."""

import pickle
from fractions import Fraction

import nashcert
import numpy as np
import pytest
from nashcert import Game, InputError

GARNET = nashcert.generate("garnet", states=3, min_actions=2, seed=2)


def make_random_game(shape, reward_scale, **objective):
    rng = np.random.default_rng(0)
    reward = rng.uniform(-1, 1, shape) * reward_scale
    return Game.from_arrays(reward, rng.dirichlet(np.ones(shape[0]), shape), 0.5, **objective)


def test_huge_value_does_not_overflow():
    solution = nashcert.solve(make_random_game((4, 3, 3), 1e300), 6)
    assert solution.value == pytest.approx([float(bound) for bound in solution.lower])


def test_huge_guarantees_meet_requested_digits():
    game = make_random_game((2, 3, 2), 1e40, horizon=1)
    result = nashcert.exploitability(game, [[0.0, 1.0, 0.3]] * 2, logits=True)
    assert all(
        enclosure.upper - enclosure.lower <= 1e-6 for enclosure in result["max_guarantee"].values()
    )


def test_solution_argument_supplies_exact_policies():
    game = Game.from_arrays([[[5, -2], [-5, 2]]], np.ones((1, 2, 2, 1)), 1)
    solution = nashcert.solve(game)
    rounded_policies = {"max_policy": solution.max_policy, "min_policy": solution.min_policy}
    assert (
        nashcert.compare(game, value=solution.value, **rounded_policies).likely_cause == "rounding"
    )
    assert nashcert.compare(game, solution)
    assert nashcert.compare(game, value=solution.value, min_policy=solution)
    assert nashcert.exploitability(game, solution).duality_gap == 0
    assert nashcert.exploitability(game, min_policy=solution).max_guarantee is None


def test_rejects_solution_of_another_game_or_objective():
    game = nashcert.generate("big-match")
    finite_solution = nashcert.solve(game, horizon=3)
    assert nashcert.compare(finite_solution.game, finite_solution)
    assert nashcert.exploitability(game, finite_solution, horizon=3).duality_gap < 1e-6
    for call, message in (
        (lambda: nashcert.compare(game, finite_solution), "solution.game"),
        (
            lambda: nashcert.compare(finite_solution.game, finite_solution, value=[1, 2, 3]),
            "complete answer",
        ),
        (lambda: nashcert.evaluate(game, finite_solution), "horizon=3"),
        (lambda: nashcert.evaluate(nashcert.generate("ratio"), finite_solution), "other states"),
    ):
        with pytest.raises(InputError, match=message):
            call()


def test_solution_exposes_float_arrays_and_exact_bounds(tmp_path):
    game = nashcert.generate("garnet", states=6, min_actions=2)
    solution = nashcert.solve(game, digits=5000)
    assert (solution.value.shape, solution.max_policy.shape, solution.min_policy.shape) == (
        (6,),
        (6, 3),
        (6, 2),
    )
    assert 0 <= solution.upper[0] - solution.lower[0] <= Fraction(1, 10**5000)
    solution.save(tmp_path / "s.json")
    assert (
        nashcert.verify(game, solution).valid and nashcert.verify(game, tmp_path / "s.json").valid
    )
    assert not nashcert.verify(game.replace(discount=0.8), solution).valid
    assert pickle.loads(pickle.dumps(solution)).lower == solution.lower
    with pytest.raises(nashcert.LimitError):
        nashcert.solve(nashcert.generate("purgatory", levels=2), exact=True)


def test_temperatures_apply_to_solve_verify_evaluate_and_compare():
    temperatures = {"tau": 0.25, "max_tau": 0.5}
    for game in (GARNET, GARNET.replace(horizon=2)):
        solution = nashcert.solve(game, **temperatures)
        assert nashcert.verify(game, solution) and nashcert.compare(
            game, value=solution.value, **temperatures
        )
        policies = {
            key: [getattr(step, key) for step in solution.steps]
            for key in ("max_policy", "min_policy")
        }
        if not game.horizon:
            policies = {key: step_policies[0] for key, step_policies in policies.items()}
        evaluation = nashcert.evaluate(game, **policies, **temperatures)
        assert evaluation.value == pytest.approx(solution.value) and evaluation.duality_gap < 1e-20
        assert nashcert.compare(game, **policies, **temperatures)
        assert not nashcert.compare(game, **policies, tau=0.25, max_tau=0.501)
        unregularised_value = nashcert.solve(game).value
        assert (
            nashcert.compare(game, value=unregularised_value, **temperatures).likely_cause
            == "entropy-ignored"
        )
    with pytest.raises(nashcert.InputError, match="mutually exclusive"):
        nashcert.solve(GARNET, temperature=1, tau=1)


@pytest.mark.parametrize(
    "matrix", [[[3, 0], [1, 2]], np.array([[3.0, 0], [1, 2]]), (("3", 0), (1, 2))]
)
def test_payoff_matrix_is_solved_as_one_shot_game(matrix):
    solution = nashcert.solve(matrix)
    assert (solution.value.tolist(), solution.max_policy.tolist()) == ([1.5], [[0.25, 0.75]])
    assert nashcert.verify(solution.game, solution).valid


def test_methods_maps_names_to_counts():
    assert nashcert.solve([[1, 0], [0, 1]]).methods == {"exact_simplex": 1}
    methods = nashcert.solve(nashcert.generate("garnet", states=2000)).methods
    assert list(methods) == ["newton_float64", "iterative_refinement"]
    assert all(count > 0 for count in methods.values())


def test_methods_are_not_serialised():
    solution = nashcert.solve([[1, 0], [0, 1]])
    assert "exact_simplex" not in solution.to_json()
    assert pickle.loads(pickle.dumps(solution)).methods == {}
