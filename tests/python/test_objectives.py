"""Finite-horizon, total-reward and average-reward objectives in Python."""

import math
import pickle
from fractions import Fraction

import nashcert
import numpy as np
import pytest
from hypothesis import given, settings
from nashcert import Game, InputError
from nashcert.strategies import games
from nashcert.testing import assert_solves
from scipy import sparse

RNG = np.random.default_rng(0)
REWARD = RNG.integers(-4, 5, (3, 4, 2, 2)) / 4
TRANSITION = RNG.multinomial(8, [1 / 4] * 4, (3, 4, 2, 2)) / 8
TERMINAL = np.array([1, 0, -2, 0.5])


def solve_stage_games(q):
    return np.array([nashcert.solve(matrix).value[0] for matrix in q])


def run_backward_induction(rewards, transitions, terminal_values):
    values = [terminal_values]
    for reward, transition in zip(rewards[::-1], transitions[::-1], strict=True):
        values.insert(0, solve_stage_games(reward + transition @ values[0]))
    return np.array(values)


def test_solves_step_dependent_tables():
    game = Game.from_arrays(REWARD, TRANSITION, 1, axes="hsabt", terminal=TERMINAL)
    solution = pickle.loads(pickle.dumps(nashcert.solve(game)))
    expected_values = run_backward_induction(REWARD, TRANSITION, TERMINAL)
    assert np.allclose([step.value for step in solution.steps], expected_values[:-1])
    policy = [step.max_policy for step in solution.steps]
    assert nashcert.compare(game, value=expected_values, max_policy=policy)
    assert nashcert.evaluate(game, policy).gap < 1e-12
    assert "every time step" in nashcert.compare(game, max_policy=policy[0]).notes[0]
    assert np.array_equal(game.at_step(2).to_arrays().reward, REWARD[2])
    with pytest.raises(InputError, match="2 steps, and the horizon is 3"):
        nashcert.compare(game, value=expected_values[:2])


def test_step_axis_accepts_sparse_npz_and_shared_tables(tmp_path):
    expected = Game.from_arrays(REWARD, TRANSITION, axes="hsabt").to_json()
    matrices = [sparse.csr_array(step.reshape(-1, 4)) for step in TRANSITION]
    assert Game.from_arrays(REWARD, matrices, axes="hsabt").to_json() == expected
    np.savez(tmp_path / "steps.npz", reward=REWARD, transition=TRANSITION)
    assert nashcert.load(tmp_path / "steps.npz", axes="hsabt").to_json() == expected
    shared_transition_game = Game.from_arrays(REWARD, TRANSITION[0], axes="hsabt")
    expected_values = run_backward_induction(REWARD, TRANSITION[[0, 0, 0]], np.zeros(4))
    assert np.allclose(nashcert.solve(shared_transition_game).value, expected_values[0])
    with pytest.raises(InputError, match="reward has 2, transition has 3"):
        Game.from_arrays(REWARD[:2], TRANSITION, axes="hsabt")
    with pytest.raises(InputError, match="requires a horizon"):
        Game.from_arrays(REWARD[0], TRANSITION[0], 0.9, terminal=TERMINAL)


def test_verify_reads_objective_from_solution():
    game = Game.from_arrays(REWARD[0], TRANSITION[0], 0.9)
    for objective in ({"horizon": 3}, {"average": True}):
        solution = nashcert.solve(game, **objective)
        assert nashcert.verify(game, solution)
        assert not nashcert.verify(game, solution, horizon=2)
    assert (
        "discount 0.5" in nashcert.verify(game, nashcert.solve(game.replace(discount=0.5))).reason
    )


def test_infinite_values_and_unconverged_bounds_are_represented(repository_root):
    game = nashcert.load(repository_root / "tests/cases/undiscounted/infinite-total.json")
    solution = nashcert.solve(game)
    assert solution.lower == solution.upper == list(solution.value) == [math.inf, math.inf, 3]
    assert nashcert.compare(game, value=solution.value)
    assert float(nashcert.compare(game, value=[1e9, math.inf, 3]).error) == math.inf
    evaluation = pickle.loads(pickle.dumps(nashcert.evaluate(game, [[1, 0], [0, 1], [1]])))
    assert evaluation.value[0] == 1 and float(evaluation.gap) == math.inf
    with pytest.raises(InputError, match="visitation is not stored"):
        _ = evaluation.visitation
    with pytest.raises(InputError, match="visitation distribution is undefined"):
        _ = nashcert.evaluate(game).visitation
    with pytest.warns(UserWarning, match="NaN"):
        unconverged_solution = nashcert.solve(nashcert.generate("big-match"), average=True)
    assert unconverged_solution.status == 3 and unconverged_solution.upper[0] == Fraction(1, 2)
    assert np.isnan(unconverged_solution.value[0]) and list(unconverged_solution.value[1:]) == [
        1,
        0,
    ]
    assert np.isnan(unconverged_solution.at(0).value) and np.isnan(
        float(unconverged_solution["value"]["s0"])
    )


def test_tiny_probability_is_not_rounded_to_zero(repository_root):
    solution = nashcert.solve(
        nashcert.load(repository_root / "tests/cases/undiscounted/gate-reach.json"), 400
    )
    with pytest.warns(UserWarning, match="too small for float64"):
        assert solution.max_policy.min() > 0


def test_assert_solves_supports_finite_horizon():
    def solve_finite_horizon(
        reward, transition, discount, horizon, terminal_values, extra_step_count=0
    ):
        step_count = horizon + extra_step_count
        return run_backward_induction(
            [reward] * step_count, [discount * transition] * step_count, terminal_values
        )[0]

    assert_solves(solve_finite_horizon, objective="finite", cases=12)
    with pytest.raises(AssertionError, match="horizon-off-by-one"):
        assert_solves(
            lambda *args: solve_finite_horizon(*args, extra_step_count=1),
            objective="finite",
            cases=12,
        )


@pytest.mark.parametrize(("task", "scale_exponent"), [("total-reward", 0), ("average-reward", 1)])
def test_conform_supports_undiscounted_tasks(task, scale_exponent):
    def handle_request(request, one_minus_discount):
        discounted_game = Game.from_json(request["game"]).replace(discount=1 - one_minus_discount)
        return {
            "value": nashcert.solve(discounted_game, 9).value
            * float(one_minus_discount) ** scale_exponent
        }

    assert nashcert.conform(
        lambda request: handle_request(request, Fraction(1, 10**60)), task, cases=15
    )
    assert not nashcert.conform(
        lambda request: handle_request(request, Fraction(1, 100)), task, cases=15
    )


@pytest.mark.parametrize("objective", ["finite", "total", "average"])
def test_hypothesis_strategy_generates_each_objective(objective):
    @settings(max_examples=20, deadline=None, database=None, derandomize=True)
    @given(games(objective=objective))
    def assert_solution_verifies(game):
        assert game.objective == objective and nashcert.verify(game, nashcert.solve(game, 9))

    assert_solution_verifies()


def test_custom_claims_support_undiscounted_objectives(repository_root):
    @nashcert.claim(objective="total")
    def check_guarantee_below_value(case):
        case.at_most(case.guarantee(case.x), case.optimal_value() + Fraction(1, 10**9))

    @nashcert.claim(objective="finite")
    def check_one_step_optimality(case):
        case.equal(case.bellman(case.terminal), case.optimal_value())

    assert nashcert.falsify(check_guarantee_below_value, cases=20).claims[0].verdict == "holds"
    (result,) = nashcert.falsify(check_one_step_optimality, cases=20).claims
    assert result.verdict == "fails" and result.instance["horizon"] == 2
    lake_game = nashcert.load(repository_root / "tests/cases/undiscounted/lake-reach.json")
    for claim in (check_one_step_optimality, lambda case: case.at_most(1, case.horizon)):
        assert nashcert.check(lake_game, claim).claims[0].verdict == "not-applicable"
