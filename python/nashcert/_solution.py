"""The commands solve and verify, and their result types."""

from __future__ import annotations

import importlib
import pathlib
import warnings
from collections.abc import Hashable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from . import _core
from ._arguments import ArgumentError, check_arguments, make_entropy_weights
from ._core import DEFAULT_DIGITS
from ._enclosure import Enclosure
from ._encoding import format_json
from ._game import Game
from ._number_arrays import to_number_array
from ._result import Result
from ._summary import format_summary
from ._transitions import get_column_names
from ._types import ByState, Floats, Horizon, Matrix, Number, Path


class StateSolution(NamedTuple):
    """The value and the optimal policies at one state, as ``Solution.at`` returns them."""

    #: The midpoint of the bounds in float64, or NaN if they are too far apart.
    value: float
    #: The proved lower bound on the value of the state.
    lower: Fraction
    #: The proved upper bound on the value of the state.
    upper: Fraction
    #: The max player's probability of each action, keyed by your own action objects, labels or
    #: indices.
    max_policy: dict[Hashable, float]
    #: The min player's probability of each action, keyed as in ``max_policy``.
    min_policy: dict[Hashable, float]

    def __repr__(self) -> str:
        # The bounds are formatted as one interval, so that rounding cannot invalidate them.
        fields = {"value": self.value, "bounds": Enclosure(self.lower, self.upper)}
        policies = {"max_policy": self.max_policy, "min_policy": self.min_policy}
        return format_summary("StateSolution", fields | policies)


def _describe_first_difference(game: _core.Game, solved_game: _core.Game) -> str:
    """Describe the first state count, state name or action count in which the games differ."""
    if game.state_count != solved_game.state_count:
        return (
            f"game has {game.state_count} states; expected {solved_game.state_count}, "
            "as in solution.game"
        )

    def list_states(source: _core.Game) -> list[tuple[Any, ...]]:
        counts = (np.diff(source.get_action_offsets(is_max)).tolist() for is_max in (True, False))
        return list(zip(source.names, *counts, strict=True))

    return next(
        f"state {s} of game has (name, max actions, min actions) = {actual}; expected {expected}, "
        "as in solution.game"
        for s, (actual, expected) in enumerate(
            zip(list_states(game), list_states(solved_game), strict=True)
        )
        if actual != expected
    )


class Step:
    """The optimal value :math:`V^*` and both optimal policies at one time step.

    ``lower`` and ``upper`` are proved bounds. ``value``, ``max_policy`` and ``min_policy`` are
    float64 approximations, which prove nothing.
    """

    #: The game that was solved, with any objective that was passed to ``solve``.
    game: Game

    def __init__(self, game: Game, native_solution: _core.Solution, digits: int) -> None:
        self.game = game
        self._core = native_solution
        self._value_digits = digits

    def _require_same_actions(self, game: _core.Game) -> None:
        solved_game = self.game._core
        if solved_game is not game and not (
            solved_game.names == game.names
            and all(
                np.array_equal(
                    solved_game.get_action_offsets(is_max), game.get_action_offsets(is_max)
                )
                for is_max in (True, False)
            )
        ):
            raise _core.InputError(
                "solution was computed for a game with other states or actions: "
                + _describe_first_difference(game, solved_game)
            )

    def _get_exact_policy(self, game: _core.Game, player: str) -> list[_core.Real]:
        """Return `player`'s flat probabilities; raise InputError if `game` has other actions."""
        self._require_same_actions(game)
        return self._core.get_exact_policy(player == "max")

    def at(self, state: object) -> StateSolution:
        """Return the value, its bounds and both policies at one state.

        Parameters
        ----------
        state : object
            The state's name, your own object for the state, or its index, as in ``Game.index``.

        Returns
        -------
        StateSolution
            The solution at ``state``.

        Raises
        ------
        InputError
            If the game has no such state.
        """
        s = self.game.index(state)
        layout = self.game._layout
        policies = (
            layout.get_probabilities_by_action(player, s, self._flat_policies[player])
            for player in ("max", "min")
        )
        return StateSolution(float(self.value[s]), self.lower[s], self.upper[s], *policies)

    @cached_property
    def _flat_policies(self) -> dict[str, Floats]:
        policies = {player: self._core.get_policy(player == "max") for player in ("max", "min")}
        if any(((p > 0) & (p < 1e-307)).any() for p in policies.values()):
            message = (
                "Some probabilities in max_policy or min_policy are too small for float64 (below "
                "1e-307), so the arrays hold them inaccurately. solution.data has the exact "
                "probabilities, and functions that take the solution itself use those."
            )
            warnings.warn(message, stacklevel=5)
        return policies

    @cached_property
    def value(self) -> Floats:
        """The value :math:`V^*` of each state, as a float64 array of shape (states,).

        An entry is the midpoint of ``lower`` and ``upper``. It is NaN if those bounds differ by
        more than ``10**-digits``.
        """
        return self._core.get_values(self._value_digits)

    @cached_property
    def max_policy(self) -> ByState:
        """The max player's policy in float64, indexed as [state][action].

        It is a list of arrays if the action counts differ between states. If the game has action
        masks, it is one array with 0 for each unavailable action.
        """
        return self.game._layout.reshape_padded("max_policy", self._flat_policies["max"])

    @cached_property
    def min_policy(self) -> ByState:
        """The min player's policy in float64, in the same form as ``max_policy``."""
        return self.game._layout.reshape_padded("min_policy", self._flat_policies["min"])

    @cached_property
    def lower(self) -> list[Fraction]:
        """The proved lower bound on :math:`V^*` at each state.

        An infinite bound is the float ``inf`` or ``-inf``.
        """
        return self._core.get_lower_bounds()

    @cached_property
    def upper(self) -> list[Fraction]:
        """The proved upper bound on :math:`V^*` at each state.

        An infinite bound is the float ``inf`` or ``-inf``.
        """
        return self._core.get_upper_bounds()

    def _summarise(self) -> dict[str, object]:
        return {"states": self.game.states, "value": self.value}

    def __repr__(self) -> str:
        return format_summary(type(self).__name__, self._summarise())


class Solution(Step, Result):
    """The result of ``solve``: proved bounds on the value, and a policy for each player.

    In a game with a finite horizon, the values and policies are those of time step 0, and ``steps``
    has every time step. A solution that you pass as a policy stands for its exact probabilities.
    """

    def __init__(
        self, game: Game, native_solution: _core.Solution, digits: int, exact: bool
    ) -> None:
        Step.__init__(self, game, native_solution, digits)
        Result.__init__(
            self, _core.make_solve_report(game._core, native_solution, digits, exact), digits
        )
        self._options = digits, exact
        self._state_count = game.states

    def _summarise(self) -> dict[str, object]:
        fields = {"status": self.status, "digits": self._digits, **super()._summarise()}
        return fields | {"shortfall": self.shortfall}

    @cached_property
    def steps(self) -> list[Step]:
        """The solution at each time step, or one ``Step`` if the horizon is infinite."""
        step_solutions = map(self._core.at_step, range(self.game.horizon or 1))
        return [
            Step(self.game, native_solution, self._value_digits)
            for native_solution in step_solutions
        ]

    def _get_exact_policy(self, game: _core.Game, player: str) -> list[_core.Real]:
        self._require_same_actions(game)
        if self.game.horizon not in (None, game.horizon):
            raise _core.InputError(
                f"the solution has a policy for each of {self.game.horizon} steps, but the game's "
                f"horizon is {game.horizon}; pass horizon={self.game.horizon}, or one of its steps"
            )
        return [p for step in self.steps for p in step._core.get_exact_policy(player == "max")]

    @property
    def shortfall(self) -> str | None:
        """The reason why the requested accuracy was not reached, or None if it was reached."""
        return self._core.termination_message or None

    @property
    def methods(self) -> dict[str, int]:
        """The numerical methods that the solver ran, each with its number of iterations or runs.

        The dictionary is empty for a solution that was unpickled.
        """
        return dict(self._core.get_methods())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.game, self.to_json(), *self._options)


def _unpickled(game: Game, text: str, digits: int, exact: bool) -> Solution:
    """Rebuild a Solution from its JSON text. Pickles refer to this function by name."""
    return Solution(game, _core.parse_solution(game._core, text), digits, exact)


def _read_game_argument(
    table: Matrix, discount: Number | None, horizon: Horizon, average: bool
) -> Game:
    """Convert a DataFrame of transitions, or a payoff matrix, to a Game."""
    column_names = [str(name) for name in get_column_names(table) or ()]
    if _core.is_transition_header(column_names):
        return Game.from_transitions(table, discount, horizon=horizon, average=average)
    if "Unnamed: 0" in column_names:
        raise _core.InputError(
            "solve: game has the column 'Unnamed: 0', which pandas creates for a saved index; "
            "expected only payoff columns, so read the file with index_col=0"
        )
    payoffs = to_number_array(table) if np.iterable(table) else np.array(0)
    if payoffs.ndim != 2 or isinstance(table, str):
        shape_text = (
            f" of the shape {payoffs.shape}" if isinstance(table, list | np.ndarray) else ""
        )
        raise ArgumentError(
            f"solve: game must be a Game or a payoff matrix, not {type(table).__name__}"
            f"{shape_text}; create a Game with load, Game.from_arrays or Game.from_transitions"
        )
    if discount is not None or horizon is not None or average:
        option, option_value = (
            ("average", average)
            if average
            else ("horizon", horizon)
            if discount is None
            else ("discount", discount)
        )
        raise _core.InputError(
            f"solve: {option} has no effect on a {payoffs.shape[0]}x{payoffs.shape[1]} payoff "
            f"matrix, which terminates after one step; omit {option}={option_value}. If the rows "
            "are transitions, use Game.from_transitions"
        )
    transition = np.zeros((1, *payoffs.shape, 1), dtype=np.int64)
    return Game.from_arrays(payoffs[None], transition, 0, ending=[1])


@check_arguments
def solve(
    game: Game | Matrix,
    digits: int = DEFAULT_DIGITS,
    *,
    exact: bool = False,
    discount: Number | None = None,
    horizon: Horizon = None,
    average: bool = False,
    temperature: Number | None = None,
    tau: Number | None = None,
    max_tau: Number | None = None,
) -> Solution:
    """Compute the value of a game with proved bounds, and a policy for each player.

    The value :math:`V^*(s)` is the expected return from state s when both players play optimally.
    The max player's policy is proved to obtain at least the lower bound, and the min player's
    policy to concede at most the upper bound.

    Parameters
    ----------
    game : Game, array_like or DataFrame
        A game, a table of transitions, or a payoff matrix. A payoff matrix is read as a game with
        one state that terminates after one time step.
    digits : int, default 30
        The requested accuracy. The bounds on each value differ by at most ``10**-digits``.
    exact : bool, default False
        Whether to require the exact rational solution.
    discount : number, optional
        A discount factor that replaces the game's own.
    horizon : int or math.inf, optional
        A number of time steps that replaces the game's horizon. ``math.inf`` removes a finite
        horizon.
    average : bool, default False
        Whether to replace the game's objective by the long-run average reward per time step.
    temperature : number, optional
        The weight of the entropy regularisation of both players. The default is no regularisation.
    tau : number, optional
        The weight of the min player's entropy only.
    max_tau : number, optional
        The weight of the max player's entropy only.

    Returns
    -------
    Solution
        The bounds ``lower`` and ``upper``, and the float64 arrays ``value``, ``max_policy`` and
        ``min_policy``.

    Raises
    ------
    InputError
        If ``game`` is invalid, or the arguments conflict.
    LimitError
        If ``exact`` is true and no exact solution is found.

    Warns
    -----
    UserWarning
        If a total-reward or average-reward value cannot be enclosed to ``digits`` decimal places.
        The solution then has the bounds that were proved, and its ``status`` is 3.

    Examples
    --------
    >>> solution = nashcert.solve([[3, 0], [1, 2]])
    >>> solution.lower, solution.max_policy
    ([Fraction(3, 2)], array([[0.25, 0.75]]))
    """
    if not isinstance(game, Game):
        game = _read_game_argument(game, discount, horizon, average)
    elif discount is not None:
        game = game.replace(discount=discount, horizon=horizon, average=average)
    else:
        game = game._with_objective(horizon, average)
    native_solution = _core.solve_game(
        game._core, digits, exact, make_entropy_weights(temperature, tau, max_tau)
    )
    solution = Solution(game, native_solution, digits, exact)
    if solution.shortfall:
        message = (
            f"solve could not enclose V* to within 1e-{digits} at every state, so solution.value "
            "is NaN at those states. The bounds solution.lower and solution.upper are still "
            f"proved. {solution.shortfall}"
        )
        warnings.warn(message, stacklevel=3)
    return solution


class Verification(Result):
    """The result of ``verify``: whether a certificate is valid, and its first violation if not."""

    #: Whether the certificate proves its bounds for the game.
    valid: bool
    #: The time step of the violation in a game with a finite horizon, and otherwise None.
    step: int | None
    #: The name of the state at which the certificate is violated, or None.
    state: str | None
    #: The player, "max" or "min", that the violation concerns, or None.
    player: str | None
    #: The index of that player's action, or None if the violation concerns no single action.
    action: int | None
    #: The description of the violation, or None if the certificate is valid.
    reason: str | None
    #: The options for reading the game that the solution had recorded, and that ``verify`` applied
    #: to the game.
    solution_options: dict[str, str] | None

    def __init__(self, report: _core.Report, game: Game) -> None:
        super().__init__(report)
        if game._masks and self.state and self.player and self.action is not None:
            self.action = game._to_user_action_index(self.player, self.state, self.action)


@check_arguments
def verify(
    game: Game,
    solution: Solution | Mapping[str, Any] | Path,
    *,
    horizon: Horizon = None,
    average: bool = False,
) -> Verification:
    """Check that a solution's certificate proves its bounds, without solving the game.

    The certificate consists of the solution's bounds and policies.

    Parameters
    ----------
    game : Game
        The game for which the certificate must hold.
    solution : Solution, dict or path-like
        A result of ``solve``, its JSON document as a dictionary, or a file with that document.
    horizon : int or math.inf, optional
        A number of time steps that replaces the game's horizon. A horizon that was passed to
        ``solve`` need not be repeated.
    average : bool, default False
        Whether to replace the game's objective by the long-run average reward per time step.

    Returns
    -------
    Verification
        The verdict, which is true if the certificate is valid.

    Raises
    ------
    InputError
        If ``solution`` is not a well-formed solution document.

    Examples
    --------
    >>> game = nashcert.generate("big-match")
    >>> nashcert.verify(game, nashcert.solve(game)).valid
    True
    """
    native_game = game._with_objective(horizon, average)._core
    if isinstance(solution, Solution):
        return Verification(
            _core.verify_solution(native_game, solution.game._core, solution._core), game
        )
    if isinstance(solution, Mapping):
        return Verification(_core.verify_json(native_game, format_json(solution)), game)
    path = pathlib.Path(solution).absolute()
    report = _core.verify_json(native_game, path.read_text("utf-8"))
    report.inputs += [path]
    return Verification(report, game)


def __getattr__(name: str) -> type:
    """Resolve the class path nashcert._solution.Evaluation, which stored pickles contain."""
    if name != "Evaluation":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return cast(type, importlib.import_module("nashcert").Evaluation)
