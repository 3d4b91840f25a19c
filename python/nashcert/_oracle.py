"""The commands compare, conform and vectors, which test a user's solver."""

from __future__ import annotations

import contextlib
import json
import os
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from numpy.typing import NDArray

from . import _core
from ._arguments import (
    ArgumentError,
    check_arguments,
    make_entropy_weights,
    to_optional_real,
    to_string_list,
)
from ._core import DEFAULT_DIGITS
from ._enclosure import Enclosure
from ._encoding import format_json
from ._game import Game
from ._number_arrays import to_number_array
from ._progress import ProgressLine
from ._records import Record, Row, parse_result_json
from ._result import Result
from ._samples import SampleTest, compare_samples
from ._solution import Solution
from ._tables import ListOrder
from ._types import Horizon, Number, Numbers, Path, PlayerName


class Discrepancy(Row):
    """The largest error of one quantity of an answer, and where it occurs."""

    #: The largest absolute error or, for an unregularised optimal policy, its exploitability.
    error: Enclosure
    #: The name of the state with the largest error, or None for a quantity of the whole game.
    worst_state: str | None
    #: The time step with the largest error, if the game has a finite horizon.
    worst_step: int | None
    #: If `error` is an exploitability, the index of the opponent's best response at `worst_state`.
    best_deviation: int | None
    #: The label of the action `best_deviation`.
    best_action: str | None


class TraceStep(Row):
    """The measurements at one outer iteration of a trace of Algorithm 1 of zhao-2021."""

    #: The number of the outer iteration, counted from 1.
    k: int
    #: The optimality gap of the max player's policy at this iteration.
    gap: Enclosure
    #: The error of the greedy step, which improves the max player's policy.
    greedy_error: Enclosure
    #: The error of the iteration step, which evaluates that policy against a best response.
    iteration_error: Enclosure
    #: The upper bound on `gap` that Lemma 2 derives from the errors.
    bound: Enclosure


class Trace(Row):
    """The comparison of your iterates with the certified iterates of the same algorithm."""

    #: The algorithm: "outer", "npg", "omd", or an id of the form PAPER/NAME.
    algorithm: str
    #: Whether every step passed.
    passed: bool
    #: The number of steps in the trace.
    steps: int
    #: The first step that failed, or None if every step passed.
    first_departure: int | None
    #: The largest error up to and including the step `first_departure`.
    error: Enclosure
    #: The measurements at each outer iteration, if `algorithm` is "outer".
    iterations: list[TraceStep] | None
    #: The verdict of Lemma 2 of zhao-2021 on the trace, if `algorithm` is "outer".
    lemma_2: str | None


class Comparison(Result):
    """The result of `compare`. It is true in a condition if the answer passed."""

    #: The largest error among the failing quantities, or among all quantities if none fails.
    error: Enclosure
    #: The name of the state at which `error` occurs, or None for a quantity of the whole game.
    worst_state: str | None
    #: The id of the known bug that best reproduces a wrong answer, such as "stopped-early".
    likely_cause: str | None
    #: The known bugs that reproduce the answer equally well. `likely_cause` is then None.
    tied_causes: list[str] | None
    #: The start distribution of a visitation or a gradient: a name, or a table by state.
    start: str | Record | None
    #: What the answer was compared with: "equilibrium" or "policies".
    target: str
    #: The tolerance that applied to `error`.
    tolerance: Enclosure
    #: The error of each quantity, by the quantity's name.
    parts: dict[str, Discrepancy]
    #: The result for the argument `trace`, if it was passed.
    trace: Trace | None
    #: The test of the argument `samples`, if it was passed.
    samples: SampleTest | None
    #: "statistical" for a test of `samples`, whose verdict and `error` are not proved. Otherwise
    #: it is None.
    evidence: str | None

    def __init__(self, report: _core.Report, game: Game) -> None:
        super().__init__(report)
        for name, discrepancy in self.parts.items() if game._masks else ():
            if discrepancy.worst_state is not None and discrepancy.best_deviation is not None:
                opponent = "min" if name == "max_policy" else "max"
                action_index = game._to_user_action_index(
                    opponent, discrepancy.worst_state, discrepancy.best_deviation
                )
                discrepancy["best_deviation"] = action_index

    @property
    def passed(self) -> bool:
        """Whether the error is within the tolerance."""
        return self.status == 0


@check_arguments
def compare(
    game: Game,
    solution: Solution | None = None,
    *,
    value: Numbers = None,
    q: Numbers = None,
    max_policy: Numbers = None,
    min_policy: Numbers = None,
    visitation: Numbers = None,
    gradient: Numbers = None,
    natural_gradient: Numbers = None,
    max_gradient: Numbers = None,
    max_natural_gradient: Numbers = None,
    advantage: Numbers = None,
    max_guarantee: Numbers = None,
    min_guarantee: Numbers = None,
    gap: Number | None = None,
    duality_gap: Number | None = None,
    differential_value: Numbers = None,
    gae: Numbers = None,
    surrogate: Number | None = None,
    kl: Number | None = None,
    td_fixed_point: Numbers = None,
    player: PlayerName | None = None,
    gae_lambda: Number | None = None,
    critic: Numbers = None,
    new_policy: Numbers = None,
    clip: Number | None = None,
    features: Numbers = None,
    td_lambda: Number | None = None,
    state_weights: Numbers = None,
    samples: Numbers = None,
    jacobian: Numbers = None,
    logits: bool = False,
    level: float | None = None,
    rollout_length: int | None = None,
    trace: Any = None,
    start: Numbers = None,
    horizon: Horizon = None,
    average: bool = False,
    tolerance: Number | None = None,
    relative_tolerance: Number | None = None,
    target: str = "auto",
    temperature: Number | None = None,
    tau: Number | None = None,
    max_tau: Number | None = None,
    diagnose: bool = True,
    digits: int = 20,
) -> Comparison:
    """Compare your solver's answer with the certified solution of a game.

    The result holds a certified error for each quantity that you pass. If the answer is wrong, the
    result also prints the expected and received values, and names a known bug that reproduces them
    if there is one. The certified solution is cached in `game` for each value of `digits`.

    The shapes below use S for the number of states, A for the number of actions of the max player
    and B for that of the min player. Each table may also be a dictionary by state name. If the game
    has a finite horizon, `value`, `q`, the policies, the gradients, `gae` and `critic` may have a
    leading axis for the time step. A gradient without that axis is for logits that all steps share.

    Parameters
    ----------
    game : Game
        The game that your solver solved.
    solution : Solution, optional
        A result of `solve`, as a complete answer with exact policies. It cannot be combined with
        another quantity.
    value : array_like of shape (S,), optional
        The value of each state.
    q : array_like of shape (S, A, B), optional
        The Q-value of each state and joint action. For an MDP, the axis of the player with only one
        action may be omitted.
    max_policy : array_like of shape (S, A), optional
        The max player's action probabilities, or one action index for each state.
    min_policy : array_like of shape (S, B), optional
        The min player's action probabilities, or one action index for each state.
    visitation : array_like of shape (S,), optional
        The discounted state visitation distribution of the two policies, which sums to 1 if the
        game never terminates.
    gradient : array_like of shape (S, B), optional
        The gradient of the value with respect to the min player's softmax parameters.
    natural_gradient : array_like of shape (S, B), optional
        The natural gradient of the value with respect to the min player's softmax parameters.
    max_gradient : array_like of shape (S, A), optional
        The gradient of the value with respect to the max player's softmax parameters.
    max_natural_gradient : array_like of shape (S, A), optional
        The natural gradient of the value with respect to the max player's softmax parameters.
    advantage : array_like of shape (S, A, B), optional
        The advantage Q(s, a, b) - V(s), with entropy terms if an entropy weight is set.
    max_guarantee : array_like of shape (S,), optional
        The value of `max_policy` against the min player's best response.
    min_guarantee : array_like of shape (S,), optional
        The value of `min_policy` against the max player's best response.
    gap : number, optional
        The optimality gap: the optimal value minus `max_guarantee`, averaged over the game's
        distribution rho.
    duality_gap : number, optional
        `min_guarantee` minus `max_guarantee`, averaged over the game's distribution rho.
    differential_value : array_like of shape (S,), optional
        The differential value (bias) of the two policies, for the average objective.
    gae : array_like of shape (S, A) or (S, B), optional
        The expectation of the generalised advantage estimate, given the state and the action of
        `player`, as in `Evaluation.compute_gae`. It requires `player` and `gae_lambda`.
    surrogate : number, optional
        The surrogate objective of TRPO, or that of PPO if you pass `clip`, as in
        `Evaluation.compute_surrogate`. It requires `player` and `new_policy`.
    kl : number, optional
        The mean of KL(old policy || `new_policy`) under the visitation, as in
        `Evaluation.compute_kl`. It requires `player` and `new_policy`.
    td_fixed_point : array_like of shape (K,), optional
        The weights at the fixed point of linear TD(lambda), as in
        `Evaluation.compute_td_fixed_point`. It requires `features`.
    player : {"max", "min"}, optional
        The player to whom `gae` and `new_policy` belong.
    gae_lambda : number, optional
        The decay lambda of `gae`, from 0 to 1.
    critic : array_like of shape (S,), optional
        The critic's values in `gae`. The default is the true value of the two policies.
    new_policy : array_like of shape (S, A) or (S, B), optional
        The action probabilities of `player` after the update, for `surrogate` and `kl`.
    clip : number, optional
        PPO's epsilon in `surrogate`. The default is no clipping.
    features : array_like of shape (S, K), optional
        The K features of each state, for `td_fixed_point`. It may be a SciPy sparse matrix.
    td_lambda : number, default 0
        The decay lambda of the eligibility trace in `td_fixed_point`, from 0 to 1.
    state_weights : array_like or dict, optional
        The distribution of the updated states in `td_fixed_point`. The default is the visitation.
    samples : array_like of shape (N, K), optional
        N independent estimates of the gradient of `player`, in K parameters. They get the
        statistical test of `testing.assert_unbiased`, with that function's default tolerances and
        default player. The only other tables that you may pass with them are the two policies.
    jacobian : array_like, sparse matrix or "features", optional
        For `samples`, the derivatives of the player's logits, as in `compute_policy_gradient`.
    logits : bool, default False
        For `samples`, whether the policies hold logits instead of probabilities.
    level : float, default 1e-6
        For `samples`, the largest accepted probability of rejecting an unbiased estimator.
    rollout_length : int, optional
        For `samples`, the number of time steps after which each rollout was truncated.
    trace : dict or list, optional
        The iterates of an algorithm, in the format of the section "Traces" of docs/oracle.md.
    start : array_like, dict, int or str, optional
        The start distribution of the visitation and the gradients. The default is the game's sigma
        if it specifies one, and otherwise its rho.
    horizon : int, optional
        A finite horizon in time steps that replaces the game's objective, as in `Game.replace`.
    average : bool, default False
        Whether to replace the game's objective by the long-run average reward.
    tolerance : number, default 1e-6
        The largest absolute error that passes.
    relative_tolerance : number, optional
        An error also passes if it is at most this number times the magnitude of the expected
        values. The default is 0 if you pass `tolerance`, and otherwise 2e-7.
    target : {"auto", "equilibrium", "policies"}, default "auto"
        What the answer is compared with. With "equilibrium", values are compared with the optimal
        values, and the error of an unregularised policy is its exploitability. With "policies",
        each quantity is compared with its true value under the answer's policies, and a missing
        policy is uniform. "auto" means "policies" if you pass a quantity that an equilibrium does
        not determine, such as a visitation, a gradient or `gae`, or a positive `tau` without
        `max_tau`. Otherwise it means "equilibrium".
    temperature : number, optional
        The entropy weight of both players. It cannot be combined with `tau` or `max_tau`.
    tau : number, optional
        The entropy weight of the min player.
    max_tau : number, optional
        The entropy weight of the max player.
    diagnose : bool, default True
        Whether to search for the likely cause of a wrong answer.
    digits : int, default 20
        The number of certified decimal places in the expected values.

    Returns
    -------
    Comparison
        The errors and the likely cause. It is true in a condition if the answer passed.

    Raises
    ------
    InputError
        If a table does not match the game, or `solution` is combined with another quantity.

    Examples
    --------
    >>> result = nashcert.compare(nashcert.generate("big-match"), value=[0.5, 1, 0])
    >>> result.passed, result.likely_cause
    (False, 'normalised-values')
    """
    tables = {
        "value": value,
        "q": q,
        "max_policy": max_policy,
        "min_policy": min_policy,
        "visitation": visitation,
        "gradient": gradient,
        "natural_gradient": natural_gradient,
        "max_gradient": max_gradient,
        "max_natural_gradient": max_natural_gradient,
        "advantage": advantage,
        "max_guarantee": max_guarantee,
        "min_guarantee": min_guarantee,
        "gap": gap,
        "duality_gap": duality_gap,
        "differential_value": differential_value,
        "gae": gae,
        "surrogate": surrogate,
        "kl": kl,
        "td_fixed_point": td_fixed_point,
        "critic": critic,
        "new_policy": new_policy,
        "features": features,
    }
    estimator_numbers = {"gae_lambda": gae_lambda, "clip": clip, "td_lambda": td_lambda}
    game = game._with_objective(horizon, average)
    if digits not in game._oracles:
        game._oracles[digits] = _core.Oracle(game._core, digits)
    tolerances = (
        to_optional_real("tolerance", tolerance),
        to_optional_real("relative_tolerance", relative_tolerance),
    )
    entropy_weights = make_entropy_weights(temperature, tau, max_tau)
    estimator = (
        player,
        to_optional_real("gae_lambda", gae_lambda),
        to_optional_real("clip", clip),
        to_optional_real("td_lambda", td_lambda),
        game._format_distribution(state_weights),
    )
    start_text = game._format_distribution(start)
    options = tolerances, target, entropy_weights, diagnose, start_text, estimator
    provided_tables = {name: table for name, table in tables.items() if table is not None}
    other_inputs = {"player": player, "state_weights": state_weights, "trace": trace}
    document = provided_tables | {
        name: item for name, item in (estimator_numbers | other_inputs).items() if item is not None
    }
    sample_options = {
        "jacobian": jacobian,
        "logits": logits or None,
        "level": level,
        "rollout_length": rollout_length,
    }
    if samples is not None:
        exact_options = {
            "solution": solution,
            "temperature": temperature,
            "tau": tau,
            "max_tau": max_tau,
            "target": None if target in ("auto", "policies") else target,
            "digits": None if digits == 20 else digits,
        }
        arguments = document | exact_options | sample_options
        return Comparison(
            compare_samples(game, samples, arguments, start_text, tolerances, diagnose), game
        )
    for name, option in sample_options.items():
        if option is not None:
            raise _core.InputError(f"compare: {name} applies only to samples, which is None")
    oracle = game._oracles[digits]
    if solution is not None:
        _require_comparable_solution(game, solution, list(document))
        return Comparison(oracle.compare({}, solution.to_json(), *options), game)
    if trace is not None:
        return Comparison(oracle.compare({}, format_json(document), *options), game)

    def compare_tables(order: ListOrder | None) -> Comparison:
        arrays = {
            name: _flatten_answer_table(game, name, table, player, order)
            for name, table in provided_tables.items()
        }
        return Comparison(oracle.compare(arrays, "", *options), game)

    if not game._layout.has_permuted_numbers:
        return compare_tables(None)
    # The state names are permuted integers, so a list has two possible orders. Accept the answer if
    # it passes in the order of game.names; otherwise require both orders to give the same tables.
    with contextlib.suppress(_core.InputError):
        if result := compare_tables("names"):
            return result
    return compare_tables(None)


def _flatten_answer_table(
    game: Game, name: str, table: Numbers, player: PlayerName | None, order: ListOrder | None
) -> NDArray[Any]:
    """Flatten the argument `name` of `compare` to the order of the C++ library."""
    if name in ("features", "td_fixed_point"):
        array = to_number_array(table.toarray() if hasattr(table, "toarray") else table)
        leading_shape = (game.states,) if name == "features" else ()
        if array.shape[:-1] != leading_shape or array.size == 0:
            raise _core.InputError(
                f"{name} has the shape {array.shape}; expected "
                f"({''.join(f'{length}, ' for length in leading_shape)}K) for K >= 1 features"
            )
        return array.ravel()
    if name == "critic" and getattr(table, "shape", None) == (game.states, 1):
        table = table[:, 0]  # A network with one output keeps that axis.
    if name not in ("gae", "new_policy"):
        return game._table_reader.flatten(name, table, order)
    if player not in ("max", "min"):
        raise _core.InputError(f'player is {player!r}; expected "max" or "min" with {name}')
    try:
        return game._table_reader.flatten(f"{player}_{name.removeprefix('new_')}", table, order)
    except _core.InputError as error:
        raise type(error)(f"{name}: {error}") from None


def _require_comparable_solution(
    game: Game, solution: Solution, other_quantities: list[str]
) -> None:
    if other_quantities:
        raise _core.InputError(
            f"compare: solution is a complete answer, so {other_quantities[0]} must be omitted; to "
            "use only its policies, pass max_policy=solution and min_policy=solution"
        )
    solution._require_same_actions(game._core)
    solution_objective = solution.game._core.objective_text
    game_objective = game._core.objective_text
    if solution_objective != game_objective:
        raise _core.InputError(
            f"compare: solution was computed for {solution_objective}, but game has "
            f"{game_objective}; expected the same objective, so pass solution.game"
        )


class TaskOutcome(Row):
    """The outcome of one task of `conform`. Attributes of a failure are None if there is none."""

    #: The name of the task, such as "nash-value".
    task: str
    #: Whether the solver passed, or None if the task is unsupported or undecided.
    passed: bool | None
    #: "passed", "undecided", "unsupported", "wrong-answer", "bad-reply", "crashed" or "hung".
    outcome: str
    #: The number of test cases that ran, without those that the solver reported as unsupported.
    cases: int
    #: The id of the known bug that explains most of the wrong answers, such as "stopped-early".
    likely_cause: str | None
    #: The failing game after shrinking, in the JSON game format.
    game: Record | None
    #: A one-line description of the failure.
    message: str | None
    #: The error of the solver's response on `game`.
    error: Enclosure | None
    #: The solver's response to `request`, as JSON text.
    reply: str | None
    #: The failing request after shrinking.
    request: Record | None
    #: The number of solver calls that shrinking used.
    shrink_calls: int | None
    #: Whether shrinking stopped because it reached `max_shrink_calls`.
    shrink_limit_reached: bool | None
    #: The error of the solver's response to `first_request`.
    first_error: Enclosure | None
    #: The failing request before shrinking.
    first_request: Record | None


class Conformance(Result):
    """The result of `conform`. It is true in a condition if the solver passed."""

    #: Whether every task that the solver supports passed, and it supports at least one.
    passed: bool
    #: The outcome of each task.
    tasks: list[TaskOutcome]
    #: The seed of the generated games.
    seed: int

    def __init__(self, report: _core.Report, junit: str) -> None:
        super().__init__(report)
        #: The outcomes as JUnit XML, which continuous integration services can display.
        self.junit: str = junit


Responder = Callable[[dict[str, Any]], Mapping[str, Any]]


def _wrap_responder(responder: Responder) -> Callable[[str], str]:
    """Wrap `responder` as a function from a JSON request line to a JSON response line."""

    def handle_request_line(line: str) -> str:
        try:
            response = responder(json.loads(line))
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            raise _core.ProgramFailure(
                f"the function raised {error!r} at {frame.filename}:{frame.lineno}; "
                "expected a response"
            ) from error
        return json.dumps(response, default=_to_serialisable)

    return handle_request_line


def parse_reward_range(
    rewards: tuple[Number, Number] | None,
) -> tuple[_core.Real, _core.Real] | None:
    if rewards is None:
        return None
    if len(rewards) != 2 or _core.Real(rewards[0]) > _core.Real(rewards[1]):
        raise _core.InputError(f"rewards must be (low, high) with low <= high; got {rewards}")
    return _core.Real(rewards[0]), _core.Real(rewards[1])


def _to_optional_count(count: int | None) -> int | None:
    return None if count is None else max(int(count), 0)


def _to_serialisable(item: Any) -> Any:
    """Convert an array or NumPy scalar to built-in types, and any other `item` to a string."""
    return item.tolist() if hasattr(item, "tolist") else str(item)


@check_arguments
def conform(
    program: Responder | Sequence[Path],
    tasks: Iterable[str] = (),
    *,
    tolerance: Number = 1e-6,
    seed: int = 0,
    cases: int = 40,
    timeout: float | None = None,
    rewards: tuple[Number, Number] | None = None,
    max_states: int | None = None,
    max_actions: int | None = None,
    discounts: Iterable[Number] | None = None,
    mdp: Literal["max", "min"] | None = None,
    games: Iterable[Game] = (),
    max_shrink_calls: int = 200,
    progress: bool = True,
) -> Conformance:
    """Test a solver on generated games, and shrink a failing game of each task to a simple one.

    The solver receives one request for each game, and returns one response. docs/oracle.md lists
    the keys of both. To test a function of NumPy arrays, `testing.assert_solves` is simpler.

    Parameters
    ----------
    program : list of str or callable
        The solver: either a command with its arguments, which exchanges JSON lines on standard
        input and output, or a function that maps a request dictionary to a response dictionary.
    tasks : str or iterable of str, optional
        The names of the tasks to test, such as "nash-value". The default is the eight default
        tasks of docs/oracle.md.
    tolerance : number, default 1e-6
        An error passes if it is at most `tolerance * max(1, scale)`, where the scale is the
        magnitude of the expected numbers.
    seed : int, default 0
        The seed of the generated games.
    cases : int, default 40
        The number of generated games for each task.
    timeout : float, default 10
        The number of seconds to wait for each response of a command. It cannot be passed if
        `program` is a function.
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
    mdp : {"max", "min"}, optional
        If set, the generated games are MDPs in which only this player has more than one action.
    games : iterable of Game, optional
        Your own games, which are tested after the generated games.
    max_shrink_calls : int, default 200
        The maximum number of solver calls for shrinking a failing game to a simpler one. With 0,
        the failing game is reported as it was generated.
    progress : bool, default True
        Whether to show the phase, the case and the number of solver calls on standard error once
        the test has run for two seconds. pytest hides this output unless you pass it `-s`.

    Returns
    -------
    Conformance
        The outcome of each task. It is true in a condition if the solver passed.

    Raises
    ------
    InputError
        If a task is unknown, a range is invalid, or `timeout` is passed with a function.

    Examples
    --------
    >>> def respond(request):
    ...     return {"value": np.mean(request["matrix"])}
    >>> nashcert.conform(respond, "matrix-game").tasks[0].outcome
    'wrong-answer'
    """
    if callable(program) and timeout is not None:
        raise _core.InputError(
            f"timeout={timeout} applies only to a command, since a function cannot be interrupted; "
            "omit timeout"
        )
    if isinstance(program, str):
        raise ArgumentError(
            f"program must be a list of arguments, as in ['python', 'solver.py']; got {program!r}"
        )
    handler = _wrap_responder(program) if callable(program) else [os.fspath(x) for x in program]
    timeout_seconds = 10 if timeout is None else timeout
    task_names = to_string_list("tasks", tasks)
    gammas = [] if discounts is None else [_core.Real(gamma) for gamma in discounts]
    if discounts is not None and not gammas:
        raise _core.InputError("discounts is empty; pass at least one, or None for the defaults")
    size_limits = _to_optional_count(max_states), _to_optional_count(max_actions)
    ranges = parse_reward_range(rewards), *size_limits, gammas, mdp
    user_games = list(games)
    for index, game in enumerate(user_games):
        if not isinstance(game, Game):
            raise ArgumentError(
                f"games[{index}] must be a Game, not {type(game).__name__}; "
                "create one with Game.from_arrays"
            )
    native_games = [game._core for game in user_games]
    options = _core.Real(tolerance), seed, cases, timeout_seconds, ranges, native_games
    with ProgressLine(progress) as progress_line:
        report, junit = _core.run_conformance_tests(
            handler, task_names, *options, max_shrink_calls, progress_line.set_status
        )
    return Conformance(report, junit)


@check_arguments
def vectors(
    tasks: Iterable[str] = (),
    *,
    seed: int = 0,
    cases: int = 12,
    digits: int = DEFAULT_DIGITS,
    out: Path | None = None,
) -> list[Record]:
    """Generate test vectors: the requests of `conform`, each with its certified answer.

    Parameters
    ----------
    tasks : str or iterable of str, optional
        The names of the tasks, such as "nash-value". The default is the eight default tasks of
        docs/oracle.md.
    seed : int, default 0
        The seed of the generated games.
    cases : int, default 12
        The number of vectors for each task.
    digits : int, default 30
        The number of certified decimal places in the answers.
    out : path-like, optional
        A .json file to which the vectors are also written.

    Returns
    -------
    list of Record
        The requests. Each has its certified answer under the key "expected".

    Raises
    ------
    InputError
        If a task is unknown, or `out` does not end in .json.
    """
    text = _core.make_test_vectors(to_string_list("tasks", tasks), seed, cases, digits)
    if out is not None:
        _core.write_text(out, text, [".json"], [])
    return list(parse_result_json(text).vectors)
