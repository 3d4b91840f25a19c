"""Vector and matrix functions that return enclosures. Most apply to each row of a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias, cast, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import make_entropy_weights
from ._core import Real
from ._enclosure import Operand
from ._functions import flatten_reals
from ._summary import format_summary
from ._types import Number, NumberArray, Numbers, Vector

#: An array of Real, or a list with an array for each row. A Policy is such a list.
Rows: TypeAlias = Vector | list[Vector]


def to_real_array(numbers: list[Any]) -> Vector:
    return np.array(numbers, dtype=object)


class Policy(list[Vector]):
    """A policy inside a claim: a list with one probability vector of ``Real`` for each state.

    It also records its player, since the lengths of the vectors may fit both players.
    """

    #: The player to whom the policy belongs: "max" or "min".
    player: str

    def __init__(self, player: str, rows: list[list[Real]]) -> None:
        super().__init__(map(to_real_array, rows))
        self.player = player

    def copy(self) -> Policy:
        """Return a copy with new rows and the same player."""
        return Policy(self.player, [list(row) for row in self])

    def __repr__(self) -> str:
        return format_summary("Policy", {"player": self.player, "rows": self})

    def __str__(self) -> str:
        return repr(list(self))


def _is_table(numbers: Numbers, parameter_name: str) -> bool:
    """Return True if `numbers` has rows, and False if it is a vector."""
    if not np.iterable(numbers) or isinstance(numbers, str):
        raise _core.InputError(f"{parameter_name}: expected a list or an array; got {numbers!r}")
    first_item = next(iter(numbers), None)
    return not isinstance(first_item, Real | str) and np.iterable(first_item)


def _to_sequence(numbers: Numbers) -> Numbers:
    """Convert a tensor to an array, and an iterator to a list, so that it can be read twice."""
    if hasattr(numbers, "detach"):
        numbers = numbers.detach().cpu()
    if hasattr(numbers, "__array__") and not isinstance(numbers, np.ndarray):
        return np.asarray(numbers)
    return list(numbers) if isinstance(numbers, Iterator) else numbers


def _read_distribution(row: Numbers) -> list[Real]:
    """Convert `row` to Reals. A row of floats whose sum is 1 up to rounding is divided by its sum.

    The tolerances are those for the policies of `evaluate`. The native functions reject any other
    row that is not a distribution.
    """
    probabilities = flatten_reals(row)
    entries = list(row.flat) if isinstance(row, np.ndarray) else row
    if not np.iterable(entries) or not all(isinstance(p, int | float | np.number) for p in entries):
        return probabilities
    has_float16 = any(isinstance(p, np.float16) for p in entries)
    total = sum(probabilities, Real(0))
    is_rounded = abs(total - 1) <= Fraction(1, 256 if has_float16 else 10**5)
    return [p / total for p in probabilities] if is_rounded else probabilities


def _apply_to_rows(
    function: Callable[[list[Real]], Any],
    numbers: Numbers,
    parameter_name: str,
    read_row: Callable[[Numbers], list[Real]] = flatten_reals,
) -> Any:
    """Apply `function` to a vector, or to each row of a table. A Policy keeps its player."""
    numbers = _to_sequence(numbers)
    if not _is_table(numbers, parameter_name):
        result = function(read_row(numbers))
        return to_real_array(result) if isinstance(result, list) else result
    rows = [_apply_to_rows(function, row, parameter_name, read_row) for row in numbers]
    if isinstance(numbers, np.ndarray) or isinstance(rows[0], Real):
        return to_real_array(rows)
    return Policy(numbers.player, rows) if isinstance(numbers, Policy) else rows


@overload
def softmax(logits: Policy) -> Policy: ...
@overload
def softmax(logits: NDArray[Any] | Sequence[Operand]) -> Vector: ...
@overload
def softmax(logits: NumberArray) -> Rows: ...
def softmax(logits: Numbers) -> Rows:
    """Compute the distribution that is proportional to ``exp(logits)``, with proved bounds.

    Parameters
    ----------
    logits : array_like
        A vector, or a table whose rows are processed separately.

    Returns
    -------
    ndarray of Real, or list of ndarray
        The probabilities, in the form of ``logits``. A ``Policy`` gives a ``Policy`` of the same
        player.

    Raises
    ------
    InputError
        If a vector is empty.
    """
    return cast(Rows, _apply_to_rows(_core.softmax, logits, "logits"))


def logsumexp(x: Numbers) -> Real | Vector:
    """Compute ``log(sum(exp(x)))``, with proved bounds.

    Parameters
    ----------
    x : array_like
        A vector, or a table whose rows are processed separately.

    Returns
    -------
    Real or ndarray of Real
        One number for a vector, or one number for each row of a table.

    Raises
    ------
    InputError
        If a vector is empty.
    """
    return cast("Real | Vector", _apply_to_rows(_core.log_sum_exp, x, "x"))


def entropy(p: Numbers) -> Real | Vector:
    r"""Compute the entropy :math:`H(p) = -\sum_i p_i \ln p_i`, with proved bounds.

    Parameters
    ----------
    p : array_like
        A distribution, or a table with a distribution in each row. A row of floats whose sum is
        within 1e-5 of 1, or within 1/256 for float16, is divided by its sum.

    Returns
    -------
    Real or ndarray of Real
        One number for a vector, or one number for each row of a table.

    Raises
    ------
    InputError
        If a row is not a distribution.
    """
    return cast("Real | Vector", _apply_to_rows(_core.entropy, p, "p", _read_distribution))


def _is_joint_distribution(table: Numbers) -> bool:
    """Return True if `table` has several rows, and all its entries together sum to about 1."""
    return len(table) > 1 and sum(flatten_reals(table), Real(0)).upper < Fraction(3, 2)


def kl(p: Numbers, q: Numbers) -> Real | Vector:
    r"""Compute the Kullback-Leibler divergence :math:`\sum_i p_i \ln(p_i / q_i)`, with proved
    bounds.

    A row of floats whose sum is within 1e-5 of 1, or within 1/256 for float16, is divided by its
    sum. So the float policies of a ``Solution`` or of a neural network are accepted.

    Parameters
    ----------
    p : array_like
        A distribution, or a policy with a distribution for each state. A table of several rows
        whose entries together sum to 1 is read as one joint distribution.
    q : array_like
        The reference distribution or policy, in the shape of ``p``.

    Returns
    -------
    Real or ndarray of Real
        One number for two distributions, or one number for each state for two policies.

    Raises
    ------
    InputError
        If the shapes differ, or a row is not a distribution.
    ZeroDivisionError
        If ``q`` is 0 where ``p`` is positive, so that the divergence is infinite.

    Examples
    --------
    >>> print(f"{nashcert.kl([1 / 3, 1 / 3, 1 / 3], [0.5, 0.25, 0.25]):.6f}")
    0.056633
    """
    p, q = _to_sequence(p), _to_sequence(q)
    if _is_table(p, "kl: p") and _is_table(q, "kl: q") and not _is_joint_distribution(p):
        if len(p) != len(q):
            raise _core.InputError(
                f"kl: p and q must have equal numbers of rows; got {len(p)} and {len(q)}"
            )
        return to_real_array([kl(p_row, q_row) for p_row, q_row in zip(p, q, strict=True)])
    p_entries, q_entries = _read_distribution(p), _read_distribution(q)
    if len(p_entries) != len(q_entries):
        raise _core.InputError(
            f"kl: p and q must have equal lengths; got {len(p_entries)} and {len(q_entries)}"
        )
    return _core.kl(p_entries, q_entries)


@overload
def project(y: Policy) -> Policy: ...
@overload
def project(y: NDArray[Any] | Sequence[Operand]) -> Vector: ...
@overload
def project(y: NumberArray) -> Rows: ...
def project(y: Numbers) -> Rows:
    """Compute the Euclidean projection onto the probability simplex, with proved bounds.

    The computation compares no enclosures, so equal entries do not raise ``TooWide``.

    Parameters
    ----------
    y : array_like
        A vector, or a table whose rows are processed separately.

    Returns
    -------
    ndarray of Real, or list of ndarray
        The nearest distribution to each row, in the form of ``y``. A ``Policy`` gives a ``Policy``
        of the same player.

    Raises
    ------
    InputError
        If a vector is empty.
    """
    return cast(Rows, _apply_to_rows(_core.project_on_simplex, y, "y"))


def _validate_decimal_places(decimal_places: int) -> None:
    if not 0 <= decimal_places <= 10_000:
        raise _core.InputError(f"places must be between 0 and 10,000; got {decimal_places}")


@overload
def rounded(x: Operand, places: int = ...) -> Real: ...  # type: ignore[overload-overlap]
@overload
def rounded(x: Policy, places: int = ...) -> Policy: ...
@overload
def rounded(x: NDArray[Any] | Sequence[Operand], places: int = ...) -> Vector: ...
@overload
def rounded(x: NumberArray, places: int = ...) -> Rows: ...
def rounded(x: Numbers, places: int = 12) -> Real | Rows:
    """Replace each number by a nearby exact decimal.

    Rounding keeps the enclosures of a long iteration from widening. Later assertions are about the
    rounded numbers, and not about ``x``.

    Parameters
    ----------
    x : number or array_like
        The numbers to round.
    places : int, default 12
        The number of decimal places, from 0 to 10,000.

    Returns
    -------
    Real, ndarray of Real, or list of ndarray
        The exact decimals, in the form of ``x``.

    Raises
    ------
    InputError
        If ``places`` is out of range.
    """
    _validate_decimal_places(places)
    if not np.iterable(x) or isinstance(x, str):
        return Real(x).rounded(places)
    return cast(Rows, _apply_to_rows(lambda row: [entry.rounded(places) for entry in row], x, "x"))


@overload
def rounded_policy(p: Policy, places: int = ...) -> Policy: ...
@overload
def rounded_policy(p: NDArray[Any] | Sequence[Operand], places: int = ...) -> Vector: ...
@overload
def rounded_policy(p: NumberArray, places: int = ...) -> Rows: ...
def rounded_policy(p: Numbers, places: int = 12) -> Rows:
    """Replace each distribution by a nearby exact distribution.

    The entries of a rounded distribution sum to exactly 1. An entry that is proved to be positive
    stays positive.

    Parameters
    ----------
    p : array_like
        A distribution, or a policy with a distribution for each state. A row of floats whose sum is
        within 1e-5 of 1, or within 1/256 for float16, is divided by its sum.
    places : int, default 12
        The number of decimal places, from 0 to 10,000.

    Returns
    -------
    ndarray of Real, or list of ndarray
        The exact distributions, in the form of ``p``. A ``Policy`` gives a ``Policy`` of the same
        player.

    Raises
    ------
    InputError
        If ``places`` is out of range, or a row is not a distribution.
    """
    _validate_decimal_places(places)
    return cast(
        Rows,
        _apply_to_rows(
            lambda row: _core.round_distribution(row, places), p, "p", _read_distribution
        ),
    )


def _read_matrix_rows(matrix: Numbers) -> list[list[Real]]:
    if not np.iterable(matrix) or not all(np.iterable(row) for row in matrix):
        raise _core.InputError(f"matrix must be a list of rows or a 2-D array; got {matrix!r}")
    return [flatten_reals(row) for row in matrix]


class MatrixGame:
    """The solution of a zero-sum matrix game, as ``matrix_game`` returns it.

    It unpacks as ``value, x, f``. Each attribute is computed when you first read it.
    """

    def __init__(self, matrix: list[list[Real]], weights: _core.EntropyWeights) -> None:
        self._arguments = matrix, weights

    @cached_property
    def value(self) -> Real:
        """The value of the matrix game, including any entropy terms."""
        return _core.compute_saddle_value(*self._arguments)

    @cached_property
    def _strategies(self) -> list[Vector]:
        return [to_real_array(p) for p in _core.compute_saddle_point(*self._arguments)]

    @property
    def x(self) -> Vector:
        """The row player's optimal strategy, as an array of ``Real``."""
        return self._strategies[0]

    @property
    def f(self) -> Vector:
        """The column player's optimal strategy, as an array of ``Real``."""
        return self._strategies[1]

    def __iter__(self) -> Iterator[Real | Vector]:
        return iter((self.value, self.x, self.f))

    def __repr__(self) -> str:
        # The strategies appear only if they were read, since reading them can discard a case.
        matrix = self._arguments[0]
        is_small = sum(map(len, matrix)) <= 100
        fields = {"rows": len(matrix), "value": self.value if is_small else vars(self).get("value")}
        strategies = dict(zip("xf", vars(self).get("_strategies", ()), strict=False))
        return format_summary("MatrixGame", fields | strategies)


def matrix_game(
    matrix: Numbers,
    temperature: Number | None = None,
    *,
    tau: Number | None = None,
    max_tau: Number | None = None,
) -> MatrixGame:
    r"""Solve a zero-sum matrix game, with proved bounds.

    The solution is the saddle point of :math:`x^\top A f + \tau_{\max} H(x) - \tau H(f)`, where H
    is the entropy. It is exact if the matrix is exact and both entropy weights are 0.

    If the matrix has inexact entries and may be degenerate, no strategy can be proved optimal.
    Reading ``x`` or ``f`` then raises ``TooWide``, which inside a claim discards the case. Apply
    ``rounded`` to the matrix first to avoid this.

    Parameters
    ----------
    matrix : array_like of shape (m, n)
        The payoff matrix A. The row player maximises, and the column player minimises.
    temperature : number, optional
        The weight of the entropy regularisation of both players. The default is no regularisation.
    tau : number, optional
        The weight of the min player's entropy only.
    max_tau : number, optional
        The weight of the max player's entropy only.

    Returns
    -------
    MatrixGame
        The ``value``, the row player's strategy ``x`` and the column player's strategy ``f``.

    Raises
    ------
    InputError
        If ``matrix`` is not two-dimensional.

    Examples
    --------
    >>> nashcert.matrix_game([[3, 0], [1, 2]]).value
    Real(3/2)
    """
    return MatrixGame(_read_matrix_rows(matrix), make_entropy_weights(temperature, tau, max_tau))


def matrix_gap(
    matrix: Numbers,
    x: Numbers,
    f: Numbers,
    temperature: Number | None = None,
    *,
    tau: Number | None = None,
    max_tau: Number | None = None,
) -> Real:
    r"""Compute the duality gap :math:`\max_a (Af)_a - \min_b (x^\top A)_b` in a matrix game.

    With entropy weights, the result is the duality gap of the regularised game. A row of floats
    whose sum is within 1e-5 of 1, or within 1/256 for float16, is divided by its sum.

    Parameters
    ----------
    matrix : array_like of shape (m, n)
        The payoff matrix A. The row player maximises, and the column player minimises.
    x : array_like of shape (m,)
        The row player's strategy.
    f : array_like of shape (n,)
        The column player's strategy.
    temperature : number, optional
        The weight of the entropy regularisation of both players. The default is no regularisation.
    tau : number, optional
        The weight of the min player's entropy only.
    max_tau : number, optional
        The weight of the max player's entropy only.

    Returns
    -------
    Real
        The duality gap, which is 0 exactly at a saddle point.

    Raises
    ------
    InputError
        If ``x`` or ``f`` is not a distribution, or its length does not fit ``matrix``.
    """
    weights = make_entropy_weights(temperature, tau, max_tau)
    return _core.compute_matrix_gap(
        _read_matrix_rows(matrix),
        _read_distribution(_to_sequence(x)),
        _read_distribution(_to_sequence(f)),
        weights,
    )
