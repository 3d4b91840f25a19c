"""Lists and checks claims, both the papers' and user-defined ones."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias, TypeVar

from . import _core
from ._arguments import ArgumentError, check_arguments, format_parameters
from ._case import Case
from ._core import DEFAULT_DIGITS
from ._encoding import format_json
from ._float_guard import enable_float_guard
from ._game import Game
from ._loading import load
from ._records import parse_result_json
from ._source_location import format_raise_location
from ._types import Horizon, Number, Numbers, Objective, Path
from ._verdicts import Catalogue, Check

#: The id of a paper's claim, or a function that makes assertions about a Case.
AnyClaim: TypeAlias = str | Callable[[Case], object]
_Function = TypeVar("_Function", bound=Callable[[Case], object])


@check_arguments
def claim(
    *,
    states: int = 3,
    actions: int | tuple[int, int] = 3,
    discount: Number | tuple[Number, Number] | None = None,
    horizon: int = 1000,
    objective: Objective = "discounted",
    positive_sigma: bool = True,
    **counts: int,
) -> Callable[[_Function], _Function]:
    """Return a decorator that sets the games on which a search tests your claim.

    A claim is a function that takes a ``Case`` and makes assertions about it. Its docstring is its
    statement in reports. A function without this decorator is searched with the defaults below.

    Parameters
    ----------
    states : int, default 3
        The maximum number of states.
    actions : int or tuple of two int, default 3
        The maximum number of actions of both players, or of the max player and the min player.
        ``(3, 1)`` gives MDPs.
    discount : number or tuple of two numbers, optional
        One discount factor, or a range (low, high). By default, only ``horizon`` limits the
        discount.
    horizon : int, default 1000
        The maximum effective horizon ``1 / (1 - gamma)``.
    objective : {"discounted", "finite", "total", "average"}, default "discounted"
        The objective of the games. On a game with another objective, the verdict is not-applicable.
    positive_sigma : bool, default True
        Whether the claim requires the start distribution sigma to be positive at every state.
    **counts : int
        The maximum of each iteration count, as in ``outer=4``, ``steps=16`` and
        ``greedy_steps=16``.

    Returns
    -------
    callable
        The decorator, which returns the function that it receives.

    Raises
    ------
    InputError
        If ``actions`` or ``discount`` is malformed, or a name in ``counts`` is unknown.

    Examples
    --------
    >>> @nashcert.claim(states=2, discount=(0.5, 0.9))
    ... def value_is_bounded(case):
    ...     case.at_most(case.optimal_value(), case.horizon)
    >>> nashcert.falsify(value_is_bounded, cases=10, climb=0).claims[0].verdict
    'holds'
    """
    format_parameters(counts)
    action_counts = tuple(actions) if isinstance(actions, tuple | list) else (actions, actions)
    discount_range = discount if isinstance(discount, tuple | list) else [discount, discount]
    if len(action_counts) != 2 or min(action_counts) < 1:
        raise ArgumentError(
            f"claim: actions must be a positive integer or a pair of them; got {actions!r}"
        )
    if len(discount_range) != 2:
        raise ArgumentError(
            f"claim: discount must be a number or a pair (low, high); got {discount!r}"
        )
    discounts = [_core.Real(bound) for bound in discount_range if bound is not None]
    if len(discounts) == 1:
        raise ArgumentError(f"claim: a discount range must have both bounds; got {discount!r}")

    # The fields follow the order of the last parameters of _core.Claim.from_function.
    search_space = states, action_counts, counts, horizon, discounts, objective, positive_sigma

    def attach_search_space(function: _Function) -> _Function:
        vars(function)["nashcert_space"] = search_space
        return function

    return attach_search_space


_DEFAULT_SEARCH_SPACE = vars(claim()(lambda _: None))["nashcert_space"]


@contextmanager
def _annotate_exceptions(native_case: _core.Case) -> Iterator[None]:
    """Add the user's source line to a TooWide, and the failing case to any other exception.

    Unresolved and NotApplicable propagate unchanged. A domain error or a division by zero discards
    the case instead if the discount is 0 or a non-integer variable is at a bound.
    """
    try:
        yield
    except (_core.Unresolved, _core.NotApplicable):
        raise
    except _core.TooWide as error:
        raise _core.TooWide(f"{error}, at {format_raise_location(error.__traceback__)}") from None
    except Exception as error:
        if isinstance(error, ZeroDivisionError | _core.DomainError):
            native_case.discard_if_on_boundary()
        vars(error)["instance"] = parse_result_json(native_case.to_replay_json())
        note = (
            "This exception's `instance` is the case; nashcert.check(instance, claim) replays it."
        )
        vars(error)["__notes__"] = [*getattr(error, "__notes__", []), note]
        raise


@contextmanager
def compile_claim(claim_or_id: AnyClaim, paper: str) -> Iterator[_core.Claim]:
    """Yield the `_core.Claim` for a claim id of `paper`, or for a function of a Case.

    The reference to a function is dropped when the block exits normally, since the garbage
    collector cannot detect a reference cycle through C++.
    """
    if isinstance(claim_or_id, str):
        yield _core.Claim(claim_or_id, paper)
        return
    if paper:
        raise _core.InputError(
            f"paper must be omitted for a user-defined claim; got paper={paper!r}"
        )
    function_holder = [claim_or_id]
    name = getattr(claim_or_id, "__name__", "claim").strip("<>").replace("_", "-")

    def check_case(native_case: _core.Case) -> None:
        with enable_float_guard(), _annotate_exceptions(native_case):
            return_value = function_holder[0](Case(native_case))
        if return_value is not None:
            raise _core.InputError(
                f"{name} returned a value of type {type(return_value).__name__}; expected None, "
                "since a claim asserts with case.at_most or case.equal"
            )

    search_space: Any = getattr(claim_or_id, "nashcert_space", _DEFAULT_SEARCH_SPACE)
    statement = inspect.getdoc(claim_or_id) or ""
    yield _core.Claim.from_function(name, statement, check_case, *search_space)
    function_holder.clear()


def to_claim_list(claims: AnyClaim | Iterable[AnyClaim]) -> list[AnyClaim]:
    items = [claims] if isinstance(claims, str) or callable(claims) else list(claims)
    for index, item in enumerate(items):
        if not (isinstance(item, str) or callable(item)):
            raise ArgumentError(
                f"claims[{index}] must be a claim id or a function of a Case; got {item!r}"
            )
    return items


@check_arguments
def claims(*ids: str, paper: str = "") -> Catalogue:
    """List the claims of the built-in papers, with their statements.

    A claim is one checkable statement, such as a lemma or an equation of a proof.

    Parameters
    ----------
    *ids : str
        The ids of the claims, such as "lemma-2". The default is every claim of ``paper``.
    paper : str, optional
        The id of the paper that the claim ids belong to, or "all". The default is "zhao-2021".

    Returns
    -------
    Catalogue
        The statements, in its attribute ``claims``.

    Raises
    ------
    InputError
        If an id or ``paper`` is unknown.
    """
    return Catalogue(_core.list_claims(list(ids), paper))


@check_arguments
def check(
    game: Game | Path | Mapping[str, Any],
    claims: AnyClaim | Iterable[AnyClaim] = (),
    *,
    paper: str = "",
    algorithm: str = "",
    as_printed: bool = False,
    all: bool = False,
    max_policy: Numbers = None,
    min_policy: Numbers = None,
    variables: Mapping[str, Numbers] | None = None,
    horizon: Horizon = None,
    average: bool = False,
    digits: int = DEFAULT_DIGITS,
    **parameters: Number | None,
) -> Check:
    """Check claims on one game, or replay a counterexample.

    A claim is one checkable statement: a lemma or an equation of a built-in paper, or a function of
    your own. The verdicts are about this game only.

    Parameters
    ----------
    game : Game, path-like or dict
        A game, the path of a game file, or the ``instance`` of a search result.
    claims : str, callable, or iterable of these, optional
        The claims, each as an id such as "lemma-2" or as a function that takes a ``Case``. The
        default is every claim of ``paper``.
    paper : str, optional
        The id of the paper that the claim ids belong to, or "all". The default is "zhao-2021".
    algorithm : str, optional
        The name of an algorithm, such as "online". Only the claims about that algorithm are then
        checked.
    as_printed : bool, default False
        Whether to check each claim as the paper prints it. By default, a claim that has an erratum
        is checked in its corrected form.
    all : bool, default False
        Whether the printed table also lists the equations inside proofs. The result's attribute
        ``claims`` lists them in either case.
    max_policy : array_like, optional
        The max player's policy, for claims that are about all policies. By default it comes from
        ``game`` if that stores one, and otherwise from the paper's test policies.
    min_policy : array_like, optional
        The min player's policy, with the same default as ``max_policy``.
    variables : dict, optional
        The values of your claim's variables, by name. An omitted variable comes from ``game`` if
        that stores it, and otherwise is drawn at random with the parameter ``seed``.
    horizon : int or math.inf, optional
        A number of time steps that replaces the game's horizon. ``math.inf`` removes a finite
        horizon.
    average : bool, default False
        Whether to replace the game's objective by the long-run average reward per time step.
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
    Check
        A verdict for each claim, in its attribute ``claims``. The result is false if a claim is
        refuted or undecided.

    Raises
    ------
    InputError
        If a claim id or a parameter is unknown, or a policy does not fit the game.

    Examples
    --------
    >>> nashcert.check(nashcert.generate("big-match"), "lemma-7").claims[0].verdict
    'holds'
    """
    if isinstance(game, Mapping):
        game = Game.from_json(game)
    elif not isinstance(game, Game):
        game = load(game, horizon=horizon, average=average)
    game = game._with_objective(horizon, average)
    policies = game._table_reader.flatten_tables(max_policy=max_policy, min_policy=min_policy)
    parameter_texts = format_parameters(parameters)
    with ExitStack() as stack:
        native_claims = [
            stack.enter_context(compile_claim(item, paper)) for item in to_claim_list(claims)
        ]
        options = format_json(variables or {}), paper, algorithm, as_printed, digits, all
        return Check(
            _core.check_claims(native_claims, game._instance, policies, parameter_texts, *options)
        )
