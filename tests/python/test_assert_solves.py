"""`assert_solves` detects common solver faults with its default options."""

import io
import re
import runpy
import sys
import threading
from pathlib import Path

import nashcert
import numpy as np
import pytest
from hypothesis import find, settings
from nashcert import _progress
from nashcert.strategies import games
from nashcert.testing import WrongAnswer, assert_solves
from scipy.optimize import linprog

ADAPTER = runpy.run_path(str(Path(__file__).parents[2] / "examples/adapters/adapter.py"))
compute_nash_value, solve_matrix_game, evaluate_policies = (
    ADAPTER[function_name]
    for function_name in ("compute_nash_value", "solve_matrix_game", "evaluate_policies")
)


def run_value_iteration(
    reward,
    transition,
    gamma,
    solve_stage_game=lambda q: solve_matrix_game(q)[0],
    compute_magnitude=np.abs,
):
    value = np.zeros(len(reward))
    for _ in range(5000):
        value, previous_value = (
            np.array([solve_stage_game(q) for q in reward + gamma * transition @ value]),
            value,
        )
        if compute_magnitude(value - previous_value).max() < 1e-10:
            break
    return value


def make_bounded_lp_solver(value_bounds):
    """Return a faulty solver whose stage-game LP restricts the value to `value_bounds`."""

    def solve_stage_game(q):
        row_count, column_count = q.shape
        result = linprog(
            [0] * row_count + [-1],
            np.hstack([-q.T, np.ones((column_count, 1))]),
            np.zeros(column_count),
            [[1] * row_count + [0]],
            [1],
            [(0, 1)] * row_count + [value_bounds],
        )
        return -result.fun if result.success else 0

    return lambda r, p, gamma: np.array(
        [solve_stage_game(q) for q in r + gamma * p @ compute_nash_value(r, p, gamma)]
    )


def solve_with_pruned_transitions(reward, transition, gamma):
    pruned_transition = np.where(transition < 1e-8, 0, transition)
    return compute_nash_value(
        reward, pruned_transition / pruned_transition.sum(-1, keepdims=True), gamma
    )


def run_pollatschek_avi_itzhak(reward, transition, gamma):
    value = np.zeros(len(reward))
    for _ in range(30):
        _, x, f = zip(*map(solve_matrix_game, reward + gamma * transition @ value), strict=True)
        value = evaluate_policies(reward, transition, gamma, np.array(x), np.array(f))[0]
    return value


FAULTY_SOLVERS = {
    "clips rewards": lambda r, p, gamma: compute_nash_value(r.clip(-10, 10), p, gamma),
    "bounds the value": make_bounded_lp_solver((-1000, 1000)),
    "caps the discount": lambda r, p, gamma: compute_nash_value(r, p, min(gamma, 0.99)),
    "assumes v >= 0": make_bounded_lp_solver((0, None)),
    "omits abs in stopping rule": lambda *arrays: run_value_iteration(
        *arrays, compute_magnitude=np.asarray
    ),
    "prunes transitions": solve_with_pruned_transitions,
    "cycles without safeguard": run_pollatschek_avi_itzhak,
}


@pytest.mark.parametrize("fault_name", FAULTY_SOLVERS)
def test_faulty_solver_is_detected_and_failure_replays(fault_name):
    with pytest.raises(WrongAnswer) as exception_info:
        assert_solves(FAULTY_SOLVERS[fault_name])
    failure = exception_info.value
    for arrays, error in (
        (failure.arrays, failure.error),
        (failure.first_arrays, failure.first_error),
    ):
        expected = nashcert.solve(nashcert.Game.from_arrays(*arrays)).value
        assert np.isclose(
            abs(FAULTY_SOLVERS[fault_name](*arrays) - expected), float(error), rtol=1e-3
        ).any()
    assert failure.game.states <= failure.first_game.states


def test_correct_solvers_pass():
    assert_solves(run_value_iteration)
    for seed in range(25):
        assert_solves(compute_nash_value, seed=seed)


def test_generated_games_respect_ranges_and_include_user_games():
    received_arrays = []

    def record_and_solve(*arrays):
        received_arrays.append(arrays)
        return compute_nash_value(*arrays)

    user_game = nashcert.Game.from_arrays([[[777]]], [[[[1]]]], 0.25)
    assert_solves(
        record_and_solve, rewards=(2, 3), max_states=2, discounts=[0.3], games=[user_game]
    )
    assert received_arrays.pop()[0].item() == 777
    for reward, _, gamma in received_arrays:
        assert (len(reward) <= 2, 2 <= reward.min() <= reward.max() <= 3, gamma) == (1, 1, 0.3)
    assert_solves(FAULTY_SOLVERS["clips rewards"], rewards=(-3, 5))
    with pytest.raises(nashcert.InputError, match="low <= high"):
        assert_solves(compute_nash_value, rewards=(1, 0))


@pytest.mark.parametrize(
    "is_extreme",
    [
        lambda r, p, gamma: r.min() < -100,
        lambda r, p, gamma: 0 < abs(r).max() < 0.01,
        lambda r, p, gamma: gamma > 0.99,
        lambda r, p, gamma: p[p > 0].min() < 1e-4,
        lambda r, p, gamma: len(r) > 20,
    ],
)
def test_hypothesis_strategy_generates_extreme_games(is_extreme):
    search_settings = settings(
        max_examples=500, phases=["generate"], database=None, derandomize=True
    )
    assert (
        find(games(), lambda game: is_extreme(*game.to_arrays()), settings=search_settings).states
        > 0
    )


@pytest.mark.parametrize("seed", [0, 1])
def test_solver_that_drops_small_probabilities_fails(seed):
    def solve_and_prune_policies(*arrays):
        solution = nashcert.solve(nashcert.Game.from_arrays(*arrays), 12)
        pruned_policies = [
            np.where(p < 0.01, 0, p) for p in (solution.max_policy, solution.min_policy)
        ]
        return solution.value, *(p / p.sum(axis=1, keepdims=True) for p in pruned_policies)

    with pytest.raises(nashcert.testing.WrongAnswer):
        nashcert.testing.assert_solves(solve_and_prune_policies, seed=seed)


def solve_in_pure_strategies(reward, transition, gamma):
    return run_value_iteration(reward, transition, gamma, lambda q: q.min(axis=1).max())


def capture_failure(solver, **options):
    """Return the WrongAnswer that `solver` causes, and the number of calls of `solver`."""
    calls = []
    with pytest.raises(WrongAnswer) as exception_info:
        assert_solves(lambda *arrays: calls.append(arrays) or solver(*arrays), **options)
    return exception_info.value, len(calls)


def test_failure_shows_expected_and_received_value_on_minimal_game():
    failure, call_count = capture_failure(solve_in_pure_strategies)
    (task,) = failure.result.tasks
    assert re.search(r"expected +received.*\ns0 +0.5 +0 +-0.5\n", str(failure))
    assert failure.arrays[0].tolist() == [[[1, 0], [0, 1]]]
    assert (task.shrink_calls, task.shrink_limit_reached) == (call_count - task.cases, False)
    assert f"used {task.shrink_calls} of at most 200 solver calls" in str(failure)


@pytest.mark.parametrize("limit", [0, 5])
def test_shrinking_stops_at_limit(limit):
    failure, call_count = capture_failure(solve_in_pure_strategies, cases=1, max_shrink_calls=limit)
    assert call_count == 1 + limit and failure.result.tasks[0].shrink_limit_reached
    assert f"stopped at its limit of {limit} solver calls" in str(failure)


def test_shrinking_that_needs_exactly_the_limit_is_complete():
    (task,) = capture_failure(solve_in_pure_strategies)[0].result.tasks
    failure, _ = capture_failure(solve_in_pure_strategies, max_shrink_calls=task.shrink_calls)
    assert not failure.result.tasks[0].shrink_limit_reached


def test_default_limit_bounds_shrinking_of_large_failure():
    def fail_on_large_games(reward, transition, gamma):
        return reward.ravel() + 7 * (len(reward) >= 70)

    game = nashcert.Game.from_arrays(np.arange(70) + 0.25, np.eye(70)[:, None], 0, "sat")
    failure, call_count = capture_failure(fail_on_large_games, cases=0, games=[game])
    assert call_count == 201 and failure.result.tasks[0].shrink_limit_reached


def test_game_with_more_states_than_limit_shrinks_to_one_state():
    game = nashcert.Game.from_arrays(np.ones(100), np.eye(100)[:, None], 0.5, "sat")
    failure, _ = capture_failure(
        lambda reward, *_: np.full(len(reward), 7), cases=0, games=[game], max_shrink_calls=30
    )
    assert failure.game.states == 1


def test_negative_shrink_limit_is_rejected():
    with pytest.raises(nashcert.InputError, match="max_shrink_calls is negative"):
        assert_solves(compute_nash_value, max_shrink_calls=-1)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (np.nan, "contains NaN"),
        (np.inf, "contains an infinity"),
        (-np.inf, '"-Infinity" is not a number'),
    ],
)
def test_non_finite_value_is_explained(entry, message):
    assert message in str(capture_failure(lambda reward, *_: np.full(len(reward), entry))[0])


class RecordingStream(io.StringIO):
    """A stream on which a test can wait for text that another thread writes."""

    def __init__(self, is_terminal):
        super().__init__()
        self.is_terminal = is_terminal
        self.condition = threading.Condition()

    def isatty(self):
        return self.is_terminal

    def write(self, text):
        with self.condition:
            self.condition.notify_all()
            return super().write(text)

    def wait_for_text(self, text):
        with self.condition:
            assert self.condition.wait_for(lambda: text in self.getvalue(), timeout=60)


def redirect_progress(monkeypatch, initial_delay, is_terminal=False):
    monkeypatch.setattr(sys, "stderr", RecordingStream(is_terminal))
    monkeypatch.setattr(_progress, "_INITIAL_DELAY", initial_delay)
    for interval_name in ("_TERMINAL_INTERVAL", "_LOG_INTERVAL"):
        monkeypatch.setattr(_progress, interval_name, 0.001)
    return sys.stderr


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_shows_phase_case_and_calls_during_solver_call(monkeypatch, is_terminal):
    stream = redirect_progress(monkeypatch, 0, is_terminal)
    statuses = [
        "nash-value: testing case 1 of 1; solver calls so far: 0",
        "nash-value: shrinking case 1 (call 1 of at most 1); solver calls so far: 1",
    ]

    def solve_after_status(*arrays):
        stream.wait_for_text(statuses[0])
        del statuses[0]
        return solve_in_pure_strategies(*arrays)

    capture_failure(solve_after_status, cases=1, max_shrink_calls=1)
    output = stream.getvalue()
    assert statuses == []
    assert ("\n" in output, "\r" in output) == (not is_terminal, is_terminal)
    assert output.endswith("\r\x1b[K" if is_terminal else "\n")


@pytest.mark.parametrize(("initial_delay", "progress"), [(10**6, True), (0, False)])
def test_progress_is_silent_before_delay_or_if_disabled(monkeypatch, initial_delay, progress):
    stream = redirect_progress(monkeypatch, initial_delay)
    assert_solves(compute_nash_value, cases=5, progress=progress)
    assert stream.getvalue() == ""


@pytest.mark.parametrize(
    ("action_count", "plain", "is_padded"), [(1, True, True), (2, True, False), (1, False, False)]
)
def test_failure_explains_padding(action_count, plain, is_padded):
    states = [
        {"name": name, "reward": [[1]] * count, "next": [[{name: 1}]] * count}
        for name, count in (("s0", action_count), ("s1", 2))
    ]
    game = nashcert.Game.from_json({"discount": 0, "states": states})
    failure, _ = capture_failure(
        lambda *_: np.zeros(2), cases=0, games=[game], max_shrink_calls=0, plain=plain
    )
    assert ("padded to\n2x1 actions" in str(failure)) == is_padded


def test_pytest_traceback_omits_frames_of_nashcert():
    with pytest.raises(WrongAnswer) as exception_info:
        assert_solves(solve_in_pure_strategies, cases=1, max_shrink_calls=0)
    visible_frames = exception_info.traceback.filter(exception_info)
    assert [frame.name for frame in visible_frames] == [
        "test_pytest_traceback_omits_frames_of_nashcert"
    ]
