"""The commands of zhao-2021: run, rates, plan and concentrability.

Their keywords are the parameters that `nashcert run --help` lists, with underscores for hyphens.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, overload

import numpy as np

from . import _core
from ._arguments import ArgumentError, check_arguments, format_parameters, to_string_list
from ._core import DEFAULT_DIGITS
from ._enclosure import Enclosure
from ._game import Game
from ._race import Race
from ._records import Row
from ._result import Result
from ._types import Floats, Number, Numbers


def _to_float_array(numbers: Iterable[Enclosure | None]) -> Floats:
    return np.array([np.nan if x is None else float(x) for x in numbers])


class Iteration(Row):
    """The iterates, errors and bounds of one outer iteration of a ``Run``."""

    #: The number of the outer iteration, starting at 1.
    k: int
    #: The max player's policy :math:`x^k`, keyed by state name.
    max_policy: dict[str, list[Enclosure]]
    #: The value iterate :math:`V_k`, keyed by state name.
    value: dict[str, Enclosure]
    #: The optimality gap :math:`V^*(\rho) - V^{x^k}(\rho)` of the max player's policy.
    gap: Enclosure
    #: The greedy step's error :math:`T V_{k-1} - T_{x^k} V_{k-1}`, averaged under sigma.
    greedy_error: Enclosure
    #: The iteration step's error :math:`V_k - V^{x^k}`, averaged under sigma.
    iteration_error: Enclosure
    #: Lemma 2's bound on ``gap`` with the measured errors. It is None unless sigma is positive at
    #: every state.
    bound: Enclosure | None
    #: The theorem's bound on ``gap`` for the run's parameters, or None if there is none.
    theorem_bound: Enclosure | None
    #: The smallest squared regression loss that the min player's features allow in the iteration
    #: step, for rewards rescaled to [0, 1]. It is None unless the algorithm is "online".
    approximation_error: Enclosure | None
    #: The smallest loss that the max player's features allow in the greedy step, in the same units.
    #: It is None unless the algorithm is "online".
    greedy_approximation_error: Enclosure | None


class Run(Result):
    """The result of ``run`` for one algorithm of zhao-2021.

    ``iterations`` holds enclosures. The arrays are float64 approximations with one entry for each
    of the K outer iterations.
    """

    #: The algorithm: "population", "entropy" or "online".
    algorithm: str
    #: The ids of the errata whose steps ran as printed, without their corrections.
    errata: list[str]
    #: The value of each parameter that the run used, as an exact number in a string.
    parameters: dict[str, str]
    #: The constants in the theorem's bound, by name.
    constants: dict[str, Enclosure]
    #: The bound on the gap that holds for every policy. A bound that is no smaller is vacuous.
    trivial_bound: Enclosure
    #: The iterates, errors and bounds of each outer iteration.
    iterations: list[Iteration]
    #: Whether the algorithm ran in float64. The gaps are then proved for the policies of that run,
    #: and not for the exact iterates.
    rounded_run: bool
    #: The parameter values that would bring the theorem's bound below ``trivial_bound``, or None.
    needs: dict[str, str] | None

    def _summarise_data(self) -> dict[str, object]:
        return {
            "algorithm": self.algorithm,
            "iterations": len(self.iterations),
            "last_gap": self.iterations[-1].gap,
            "last_bound": self.iterations[-1].bound,
            "rounded_run": self.rounded_run,
        }

    @cached_property
    def gaps(self) -> Floats:
        """The optimality gap after each outer iteration, of shape (K,)."""
        return _to_float_array(step.gap for step in self.iterations)

    @cached_property
    def bounds(self) -> Floats:
        """Lemma 2's bound after each outer iteration, or NaN if there is none."""
        return _to_float_array(step.bound for step in self.iterations)

    @cached_property
    def theorem_bounds(self) -> Floats:
        """The theorem's bound after each outer iteration, or NaN if there is none."""
        return _to_float_array(step.theorem_bound for step in self.iterations)

    @cached_property
    def values(self) -> Floats:
        """The value iterates, of shape (K, states)."""
        return np.array([_to_float_array(step.value.values()) for step in self.iterations])

    @cached_property
    def max_policies(self) -> Floats:
        """The max player's policies, of shape (K, states, actions) and padded with 0."""
        rows = [
            _to_float_array(row) for step in self.iterations for row in step.max_policy.values()
        ]
        max_action_count = max(map(len, rows))
        padded_rows = [np.pad(row, (0, max_action_count - len(row))) for row in rows]
        return np.reshape(padded_rows, (len(self.iterations), -1, max_action_count))


class RatePoint(Row):
    """The error and its bound at one value of the parameter of a ``Sweep``."""

    #: The parameter's value, as an exact number in a string.
    at: str
    #: The measured error.
    error: Enclosure
    #: The paper's bound on the error, or None if there is none.
    bound: Enclosure | None
    #: The number of random runs of which ``error`` is the sample mean, or 0 if it is not a sample
    #: mean.
    samples: int
    #: Whether the error is that of a float64 run, and not of the exact iterates.
    rounded_run: bool


class Sweep(Row):
    """An algorithm's error as a function of one parameter, with a fitted convergence rate.

    ``points`` holds enclosures. The fitted numbers are estimates, and the arrays are float64.
    """

    #: The name of the parameter that was varied.
    parameter: str
    #: The description of the error that was measured.
    error_name: str
    #: The description of the bound that the error is compared with.
    bound_name: str
    #: The form of the bound, which is "corrected" if it includes the corrections of the errata.
    form: str
    #: The convergence rate that the paper states, as text.
    paper_rate: str
    #: The exponent of the paper's rate if that rate is a power law, and otherwise None.
    paper_exponent: float | None
    #: The exponent of a power law that was fitted to the errors, or None.
    fitted_exponent: float | None
    #: The ratio per step of the paper's rate if that rate is geometric, and otherwise None.
    paper_ratio: float | None
    #: The ratio per step of a geometric decay that was fitted to the errors, or None.
    fitted_ratio: float | None
    #: An estimate of the constant to which the error converges, or None if the last points show
    #: none.
    floor: float | None
    #: The error and the bound at each value of the parameter.
    points: list[RatePoint]

    @property
    def at(self) -> Floats:
        """The values of the parameter, of shape (points,)."""
        return np.array([float(_core.parse_fraction(point.at)) for point in self.points])

    @property
    def errors(self) -> Floats:
        """The error at each value of the parameter, of shape (points,)."""
        return _to_float_array(point.error for point in self.points)

    @property
    def bounds(self) -> Floats:
        """The bound at each value of the parameter, or NaN where there is none."""
        return _to_float_array(point.bound for point in self.points)


class Rates(Result):
    """The result of ``rates``: measured convergence rates beside those of the paper."""

    #: The algorithm: "population", "entropy" or "online".
    algorithm: str
    #: One entry for each parameter that was varied.
    sweeps: list[Sweep]

    def _summarise_data(self) -> dict[str, object]:
        fits = {
            f"{name}s": {
                sweep.parameter: sweep[name] for sweep in self.sweeps if sweep.get(name) is not None
            }
            or None
            for name in ("fitted_exponent", "fitted_ratio")
        }
        return {"algorithm": self.algorithm, "sweeps": len(self.sweeps), **fits}


class _IterationCounts(Row):
    #: K, the number of outer iterations.
    outer: int
    #: T, the number of natural policy gradient steps in each outer iteration.
    steps: int
    #: T', the number of self-play steps in each outer iteration.
    greedy_steps: int


class NeededCounts(_IterationCounts):
    """The iteration counts with which Theorem 1 of zhao-2021 guarantees the target gap."""

    #: The theorem's bound on the gap at these counts.
    bound: Enclosure
    #: The form of the bound, which is "corrected" if it includes the corrections of the errata.
    form: str


class MeasuredCounts(_IterationCounts):
    """The iteration counts of a measured run, and the gap that the run reached."""

    #: The optimality gap of the run's output.
    gap: Enclosure
    #: Whether ``gap`` is proved to be at most the target.
    enough: bool
    #: Whether the algorithm ran in float64. The gaps are then proved for the policies of that run,
    #: and not for the exact iterates.
    rounded_run: bool


class Plan(Result):
    """The result of ``plan``: the iteration counts that theory and practice need for a gap."""

    #: The optimality gap that was requested.
    target: Enclosure
    #: The counts with which Theorem 1 guarantees the target.
    theorem: NeededCounts
    #: The counts of a measured run, and the gap that it reached.
    measured: MeasuredCounts

    def _summarise_data(self) -> dict[str, object]:
        names = ("outer", "steps", "greedy_steps")
        return {
            "target": self.target,
            "theorem": {name: self.theorem[name] for name in names},
            "measured": {name: self.measured[name] for name in names},
            "measured_gap": self.measured.gap,
        }


class Concentrability(Result):
    """The result of ``concentrability``: the coefficients of Definition 1 of zhao-2021."""

    #: The coefficients c(0), ..., c(steps).
    c: list[Enclosure]
    #: The coefficient :math:`C' = (1 - \gamma)^2 \sum_{j \ge 0} (j + 1) \gamma^j c(j)`.
    c_prime: Enclosure
    #: The coefficient :math:`C^{l,k,d}` at the indices ``lkd``.
    c_lkd: Enclosure
    #: The indices l, k and d.
    lkd: list[int]

    @cached_property
    def coefficients(self) -> Floats:
        """The coefficients ``c`` as a float64 array of shape (steps + 1,)."""
        return _to_float_array(self.c)


@overload
def run(
    game: Game,
    algorithm: Literal["population", "entropy", "online"] = ...,
    *,
    as_printed: bool = ...,
    errata: Iterable[str] = ...,
    reference: bool = ...,
    digits: int = ...,
    paper: Literal[""] = ...,
    **parameters: Number | None,
) -> Run: ...
@overload
def run(game: Game, algorithm: str | Iterable[str] = ..., **options: Any) -> Run | Race: ...
@check_arguments
def run(
    game: Game,
    algorithm: str | Iterable[str] = (),
    *,
    paper: str = "",
    max_policy: Numbers = None,
    min_policy: Numbers = None,
    as_printed: bool = False,
    errata: Iterable[str] = (),
    reference: bool = False,
    digits: int = DEFAULT_DIGITS,
    **parameters: Number | None,
) -> Run | Race:
    """Run an algorithm of the paper zhao-2021, or compare algorithms of several papers.

    The result has the optimality gap of the iterates, with proved bounds. nashcert chooses any
    iteration count that you omit, from the game and within ``budget`` times the default work limit.

    Parameters
    ----------
    game : Game
        The game on which the algorithms run.
    algorithm : str or iterable of str, optional
        "population" (the default), "entropy" or "online" for one algorithm of zhao-2021. For a
        comparison, pass names of the form "PAPER/NAME".
    paper : str, optional
        The id of a paper whose algorithms are all compared, or "all" for every paper.
    max_policy : array_like, optional
        The max player's initial policy in a comparison. The default is uniform.
    min_policy : array_like, optional
        The min player's initial policy in a comparison. The default is uniform.
    as_printed : bool, default False
        Whether to run the algorithm as the paper prints it. By default the errata's corrections are
        applied.
    errata : iterable of str, optional
        The ids of the errata whose corrections are omitted, such as "eq-6". Those steps run as
        printed.
    reference : bool, default False
        Whether to run the line-by-line transcription of the algorithm of zhao-2021, which forms the
        Fisher matrix and its pseudo-inverse. It suits short runs on small games.
    digits : int, default 30
        The requested accuracy, as a number of decimal places.
    **parameters : number
        The algorithms' parameters: ``outer`` (K, the number of outer iterations), ``steps`` (T, the
        natural policy gradient steps in each), ``greedy_steps`` (T', the self-play steps in each),
        ``eta`` (the step size), ``tau`` (the entropy weight), ``radius`` (W), ``samples`` (N),
        ``greedy_samples`` (N'), ``seed``, ``budget``, and for other papers ``iterations`` and
        ``sweeps``. A sample count may be ``math.inf``, which selects exact expectations.
        ``nashcert run --help`` describes each parameter.

    Returns
    -------
    Run or Race
        A ``Run`` for one algorithm of zhao-2021. A ``Race`` if the algorithms are named
        "PAPER/NAME" or selected by ``paper``.

    Raises
    ------
    InputError
        If an algorithm or a parameter is unknown, or a value is out of range.

    Examples
    --------
    >>> game = nashcert.generate("big-match")
    >>> nashcert.run(game, "population", outer=3, steps=5, greedy_steps=20).gaps.shape
    (3,)
    """
    algorithm_names = to_string_list("algorithm", algorithm)
    erratum_ids = to_string_list("errata", errata)
    policies = game._table_reader.flatten_tables(max_policy=max_policy, min_policy=min_policy)
    options = format_parameters(parameters), as_printed, erratum_ids, digits, reference
    report = _core.run_algorithms(game._instance, algorithm_names, paper, policies, *options)
    result = Run(report, digits) if report.kind == "run" else Race(report, digits)
    result._state_count = game.states
    return result


@check_arguments
def rates(
    game: Game,
    sweep: str = "",
    values: Iterable[Number] = (),
    *,
    algorithm: str = "",
    digits: int = DEFAULT_DIGITS,
    **parameters: Number | None,
) -> Rates:
    """Measure how an algorithm's error falls with one parameter, and fit a convergence rate.

    The algorithms are those of the paper zhao-2021.

    Parameters
    ----------
    game : Game
        The discounted game on which the algorithm runs.
    sweep : str, optional
        The parameter to vary: "steps", "greedy_steps", "outer", "samples" or "tau". By default,
        each of these that the algorithm has is varied.
    values : iterable of numbers, optional
        The values of that parameter. By default nashcert chooses them.
    algorithm : str, optional
        "population" (the default), "entropy" or "online".
    digits : int, default 30
        The requested accuracy, as a number of decimal places.
    **parameters : number
        The algorithms' parameters: ``outer`` (K, the number of outer iterations), ``steps`` (T, the
        natural policy gradient steps in each), ``greedy_steps`` (T', the self-play steps in each),
        ``eta`` (the step size), ``tau`` (the entropy weight), ``radius`` (W), ``samples`` (N),
        ``greedy_samples`` (N'), ``seed``, ``budget``, and for other papers ``iterations`` and
        ``sweeps``. A sample count may be ``math.inf``, which selects exact expectations.
        ``nashcert run --help`` describes each parameter.

    Returns
    -------
    Rates
        The errors, the paper's bounds and the fitted rates, in its attribute ``sweeps``.

    Raises
    ------
    InputError
        If ``sweep``, ``algorithm`` or a parameter is unknown, or a value is out of range.
    """
    if isinstance(values, str):
        raise ArgumentError(f"rates: values must be a list of numbers; got the string {values!r}")
    sweep_values = [_core.Real(value) for value in values]
    parameter_texts = format_parameters(parameters)
    report = _core.measure_rates(
        game._core, algorithm, sweep.replace("_", "-"), sweep_values, parameter_texts, digits
    )
    return Rates(report, digits)


@check_arguments
def plan(game: Game, gap: Number, *, digits: int = DEFAULT_DIGITS) -> Plan:
    r"""Compute the iteration counts that guarantee a gap, and compare them with a measured run.

    The guarantee is Theorem 1 of the paper zhao-2021, in its corrected form.

    Parameters
    ----------
    game : Game
        A discounted game.
    gap : number
        The target for the optimality gap :math:`V^*(\rho) - V^x(\rho)`, where
        :math:`V^x = \min_f V^{x,f}` is the value of the max player's policy x against a best
        response.
    digits : int, default 30
        The requested accuracy, as a number of decimal places.

    Returns
    -------
    Plan
        The counts of the ``theorem`` and of the ``measured`` run.

    Raises
    ------
    InputError
        If ``gap`` is not positive, or the game is not discounted.
    """
    return Plan(_core.plan_iterations(game._core, _core.Real(gap), digits))


@check_arguments
def concentrability(
    game: Game,
    steps: int = 10,
    lkd: tuple[int, int, int] = (0, 1, 0),
    *,
    exact: bool = False,
    digits: int = DEFAULT_DIGITS,
) -> Concentrability:
    """Compute the concentrability coefficients of Definition 1 of the paper zhao-2021.

    The coefficient c(j) is the largest ratio of a state's probability after j time steps from rho
    to its probability under sigma, over all policies. rho and sigma are the game's two start
    distributions. The coefficients :math:`C'` and :math:`C^{l,k,d}` are discounted sums of c(j).

    Parameters
    ----------
    game : Game
        A discounted game.
    steps : int, default 10
        The largest j for which c(j) is reported.
    lkd : tuple of three int, default (0, 1, 0)
        The indices l, k and d of :math:`C^{l,k,d}`.
    exact : bool, default False
        Whether to require exact rational arithmetic.
    digits : int, default 30
        The requested accuracy, as a number of decimal places.

    Returns
    -------
    Concentrability
        The enclosures ``c``, ``c_prime`` and ``c_lkd``.

    Raises
    ------
    InputError
        If ``lkd`` is not three non-negative integers, or the game is not discounted.

    Examples
    --------
    >>> nashcert.concentrability(nashcert.generate("big-match"), steps=1).coefficients
    array([1., 2.])
    """
    if len(lkd) != 3 or not all(isinstance(index, Integral) and index >= 0 for index in lkd):
        raise ArgumentError(
            f"concentrability: lkd must be three non-negative integers, as in (1, 5, 0); got {lkd}"
        )
    return Concentrability(
        _core.compute_concentrability(game._core, steps, lkd, exact, digits), digits
    )
