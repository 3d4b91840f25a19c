"""Assertions that test a solver against certified solutions, for pytest or unittest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ._arguments import check_arguments
from ._core import InputError
from ._enclosure import Enclosure
from ._game import Game
from ._oracle import Comparison, compare, conform
from ._result import Result
from ._types import Horizon, Number, Numbers, Objective, PlayerName

__all__ = ["WrongAnswer", "assert_matches", "assert_solves", "assert_unbiased"]

_RESPONSE_FIELDS = ("value", "max_policy", "min_policy")
_TASK_BY_OBJECTIVE = {
    "discounted": "nash-value",
    "finite": "finite-horizon",
    "total": "total-reward",
    "average": "average-reward",
}


class WrongAnswer(AssertionError):
    """The error that the assertions of this module raise when an answer fails.

    Its message is the full report. After `assert_solves`, the call `solver(*failure.arrays)`
    reproduces the failure.
    """

    #: The game on which the answer failed. For `assert_solves`, it is the game after shrinking.
    game: Game | None = None
    #: The arguments that `assert_solves` passed to the solver for `game`.
    arrays: tuple[object, ...] | None = None
    #: The error of the answer on `game`, or None if the solver returned no valid answer.
    error: Enclosure | None = None
    #: The failing game of `assert_solves` before shrinking.
    first_game: Game | None = None
    #: The arguments that `assert_solves` passed to the solver for `first_game`.
    first_arrays: tuple[object, ...] | None = None
    #: The error of the answer on `first_game`.
    first_error: Enclosure | None = None
    #: The id of the known bug that reproduces the answer, such as "stopped-early", or None.
    likely_cause: str | None = None
    #: The result of the underlying call: `conform` for `assert_solves`, and otherwise `compare`.
    result: Result | None = None


def _to_response(solver_output: Any, axes: str) -> Mapping[str, Any]:
    """Convert a solver's return value to a response of the conformance protocol."""
    if isinstance(solver_output, Mapping):
        return solver_output
    if isinstance(solver_output, tuple) and np.ndim(solver_output[0]) > 0:
        field_names = (
            ("value", "min_policy")
            if "a" not in axes and len(solver_output) == 2
            else _RESPONSE_FIELDS
        )
        return {
            name: value
            for name, value in zip(field_names, solver_output, strict=False)
            if value is not None
        }
    if hasattr(solver_output, "value"):
        return {
            name: getattr(solver_output, name)
            for name in _RESPONSE_FIELDS
            if hasattr(solver_output, name)
        }
    return {"value": solver_output}


def _describe_padding(game: Game) -> str:
    """Return a paragraph on the padding of `game`'s arrays, or "" if no state needs padding."""
    if np.ptp(game.max_actions) == 0 and np.ptp(game.min_actions) == 0:
        return ""
    return (
        "\n\nThe states of this game have unequal action counts, so the solver received arrays "
        f"padded to\n{game.max_actions.max()}x{game.min_actions.max()} actions. A state with fewer "
        "actions repeats its last action, which changes no value."
    )


def _make_failure(summary: str, game: Game, result: Comparison) -> WrongAnswer:
    failure = WrongAnswer(f"{summary}\n\n{result}")
    failure.game, failure.result = game, result
    failure.error, failure.likely_cause = result.error, result.likely_cause
    return failure


@check_arguments
def assert_solves(
    solver: Callable[..., Any],
    *,
    objective: Objective = "discounted",
    tolerance: Number = 1e-6,
    axes: str = "sabt",
    reward_axes: str | None = None,
    plain: bool = True,
    seed: int = 0,
    cases: int = 40,
    rewards: tuple[Number, Number] | None = None,
    max_states: int | None = None,
    max_actions: int | None = None,
    discounts: Iterable[Number] | None = None,
    games: Iterable[Game] = (),
    max_shrink_calls: int = 200,
    progress: bool = True,
) -> None:
    """Assert that a solver is correct on generated games.

    If the solver fails, the failing game is shrunk to a simple one. The error message then shows
    that game, the expected and received values, and the likely cause.

    Parameters
    ----------
    solver : callable
        A function `solver(reward, transition, discount)`. With S states, A actions of the max
        player and B actions of the min player, `reward` has the shape (S, A, B), `transition` has
        the shape (S, A, B, S), and `discount` is a float. It returns the optimal values, of shape
        (S,). It may instead return a tuple (value, max_policy, min_policy), or a mapping or an
        object with those names, where the policies have the shapes (S, A) and (S, B) or hold one
        action index for each state. For an MDP, it may return (value, policy).
    objective : {"discounted", "finite", "total", "average"}, default "discounted"
        The objective that `solver` optimises. With "finite", the solver is called as
        `solver(reward, transition, discount, horizon, terminal)`, where `terminal` has the shape
        (S,), and it returns the values at time step 0.
    tolerance : number, default 1e-6
        An error passes if it is at most `tolerance * max(1, scale)`, where the scale is the
        magnitude of the expected values.
    axes : str, default "sabt"
        The axis order of `transition`: s is the state, a is the max player's action, b is the min
        player's action and t is the next state. If `axes` omits a or b, as "sat" and "ast" do, the
        games are MDPs.
    reward_axes : str, optional
        The axis order of `reward`. The default is `axes` without t, except that it is "sa" if
        `axes` is "ast".
    plain : bool, default True
        If True, every state has the same number of actions, and each distribution of next states
        sums to 1. If False, a game with unequal action counts is passed as lists with one array
        for each state, and a distribution sums to less than 1 if the game can terminate there.
    seed : int, default 0
        The seed of the generated games.
    cases : int, default 40
        The number of generated games.
    rewards : (number, number), optional
        The minimum and the maximum reward of the generated games. By default, the rewards have
        either sign and several orders of magnitude.
    max_states : int, optional
        The maximum number of states of a generated game, from 1 to 1000. By default, most games
        have at most 4 states, and a few have up to 36.
    max_actions : int, optional
        The maximum number of actions of each player in a generated game, from 1 to 100. By default,
        the games have at most 4.
    discounts : iterable of numbers, optional
        The discounts that the generated games may have, each in [0, 1). By default, the discounts
        range from 0 to 0.999.
    games : iterable of Game, optional
        Your own games, which are tested after the generated games.
    max_shrink_calls : int, default 200
        The maximum number of solver calls for shrinking a failing game to a simpler one. With 0,
        the failing game is reported as it was generated.
    progress : bool, default True
        Whether to show the phase, the case and the number of solver calls on standard error once
        the test has run for two seconds. pytest hides this output unless you pass it `-s`.

    Raises
    ------
    WrongAnswer
        If `solver` returns a wrong or malformed answer, or raises an exception.
    InputError
        If `objective`, `axes` or a range is invalid.

    Examples
    --------
    >>> def solve_mdp(reward, transition, discount):
    ...     value = np.zeros(len(reward))
    ...     for _ in range(3000):
    ...         value = (reward + discount * transition @ value).max(axis=1)
    ...     return value
    >>> nashcert.testing.assert_solves(solve_mdp, axes="sat", cases=10)
    """
    __tracebackhide__ = True

    def make_solver_input(request: dict[str, Any]) -> tuple[Game, tuple[object, ...]]:
        game = Game.from_json(request["game"])
        arrays = game.to_arrays(axes, reward_axes=reward_axes, plain=plain)
        if game.horizon is None:
            return game, arrays
        terminal = np.array(request["terminal"]) if plain else game.terminal
        return game, (*arrays, game.horizon, terminal)

    if objective not in _TASK_BY_OBJECTIVE:
        raise InputError(
            f"objective must be one of {', '.join(_TASK_BY_OBJECTIVE)}; got {objective!r}"
        )
    # Validate `axes` first, so that an invalid value raises InputError rather than WrongAnswer.
    Game.from_arrays([[[0]]], [[[[1]]]], 0).to_arrays(axes, reward_axes=reward_axes)
    result = conform(
        lambda request: _to_response(solver(*make_solver_input(request)[1]), axes),
        [_TASK_BY_OBJECTIVE[objective]],
        tolerance=tolerance,
        seed=seed,
        cases=cases,
        rewards=rewards,
        max_states=max_states,
        max_actions=max_actions,
        discounts=discounts,
        mdp="max" if "b" not in axes else "min" if "a" not in axes else None,
        games=games,
        max_shrink_calls=max_shrink_calls,
        progress=progress,
    )
    if result:
        return
    (task,) = result.tasks
    padding_note = (
        _describe_padding(make_solver_input(task.request)[0]) if task.request and plain else ""
    )
    failure = WrongAnswer(
        f"solver failed the {_TASK_BY_OBJECTIVE[objective]} task with tolerance={tolerance}"
        f"\n\n{result}{padding_note}"
    )
    failure.result, failure.likely_cause = result, task.likely_cause
    failure.error, failure.first_error = task.error, task.first_error
    if task.request:
        failure.game, failure.arrays = make_solver_input(task.request)
        failure.first_game, failure.first_arrays = make_solver_input(
            task.first_request or task.request
        )
    raise failure


@check_arguments
def assert_matches(game: Game, **answer: Any) -> None:
    """Assert that an answer for one game matches the certified solution.

    Parameters
    ----------
    game : Game
        The game that your solver solved.
    **answer : object
        The quantities to check and the options of the comparison. Every keyword of `compare` is
        accepted, such as `value`, `max_policy` and `tolerance`.

    Raises
    ------
    WrongAnswer
        If `compare(game, **answer)` does not pass. The message shows the expected and received
        values, the worst state and the likely cause.
    InputError
        If a table has the wrong shape for `game`, or contains NaN.

    Examples
    --------
    >>> nashcert.testing.assert_matches(nashcert.generate("big-match"), value=[5, 10, 0])
    """
    __tracebackhide__ = True
    result = compare(game, **answer)
    if result:
        return
    raise _make_failure(
        "the answer failed the comparison with the certified solution", game, result
    )


@check_arguments
def assert_unbiased(
    game: Game,
    max_policy: Numbers,
    min_policy: Numbers,
    samples: Numbers,
    player: PlayerName = "max",
    jacobian: Numbers = None,
    *,
    logits: bool = False,
    start: Numbers = None,
    horizon: Horizon = None,
    average: bool = False,
    level: float = 1e-6,
    tolerance: Number | None = None,
    relative_tolerance: Number | None = None,
    rollout_length: int | None = None,
) -> Comparison:
    """Assert that the expectation of sampled policy gradients is the true gradient.

    The verdict is statistical, not proved. docs/sampled-estimators.md defines the test, its
    assumptions and the known bugs that it can name.

    Parameters
    ----------
    game : Game
        The game in which the rollouts were drawn.
    max_policy : array_like, dict, Solution or None
        The max player's policy in the rollouts. None is the uniform policy.
    min_policy : array_like, dict, Solution or None
        The min player's policy in the rollouts. None is the uniform policy.
    samples : array_like
        Independent estimates of the gradient of the value, such as one for each rollout. The value
        is the max player's payoff for both players. The shape is (samples, parameters). Without
        `jacobian`, it may be (samples, states, actions).
    player : {"max", "min"}, default "max"
        The player whose gradient the samples estimate.
    jacobian : array_like, sparse matrix or "features", optional
        The derivatives of the player's logits, as in `compute_policy_gradient`. By default the
        parameters are the logits.
    logits : bool, default False
        Whether the policies hold logits instead of probabilities.
    start : array_like, dict, int or str, optional
        The start distribution. The default is the game's sigma if it specifies one, and otherwise
        its rho.
    horizon : int or math.inf, optional
        A number of time steps that replaces the game's horizon.
    average : bool, default False
        Whether to replace the game's objective by the long-run average reward per time step.
    level : float, default 1e-6
        The significance level: the largest accepted probability of rejecting an unbiased estimator.
    tolerance : number, optional
        The bias of one parameter that counts as none. The default is 1e-6 times the largest score
        times the largest return, which covers float32 rounding.
    relative_tolerance : number, optional
        A bias also counts as none if it is at most this number times the largest magnitude in the
        gradient. The default is 0 if you pass `tolerance`, and otherwise 1e-3.
    rollout_length : int, optional
        The number of time steps after which each rollout was truncated. It affects only the search
        for the cause of a bias, which otherwise fits the length.

    Returns
    -------
    Comparison
        The result of `compare`. Its attribute `samples.detectable_bias` is the smallest bias that
        the test would probably have detected in any one parameter.

    Raises
    ------
    WrongAnswer
        If the test rejects the estimator. Its attribute `likely_cause` names the known bug whose
        expectation fits the samples, if exactly one of the simplest bugs does.
    InputError
        If there are too few samples, a sample is not finite, or a shape does not fit the game.

    Examples
    --------
    >>> game = nashcert.Game.from_arrays([[[1], [0]]], np.ones((1, 2, 1, 1)), 0)
    >>> actions = np.random.default_rng(0).integers(2, size=20_000)
    >>> samples = (np.eye(2)[actions] - 0.5) * (actions == 0)[:, None]
    >>> nashcert.testing.assert_unbiased(game, None, None, samples).samples.expected
    [0.25, -0.25]
    """
    __tracebackhide__ = True
    if samples is None:
        raise InputError("samples is None; expected an array of shape (samples, parameters)")
    result = compare(
        game,
        samples=samples,
        max_policy=max_policy,
        min_policy=min_policy,
        player=player,
        jacobian=jacobian,
        logits=logits,
        start=start,
        horizon=horizon,
        average=average,
        level=level,
        tolerance=tolerance,
        relative_tolerance=relative_tolerance,
        rollout_length=rollout_length,
    )
    if result:
        return result
    raise _make_failure("the samples failed the statistical test of unbiasedness", game, result)
