"""The argument of a user-defined claim: one instance, its variables, and the assertions."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from . import _core
from ._core import Real
from ._count import Count
from ._functions import flatten_reals, to_object_array
from ._number_arrays import has_unequal_shapes
from ._quantities import Player, Quantities, validate_player
from ._source_location import format_caller_location
from ._toolbox import Policy, to_real_array
from ._types import Number, Numbers, Vector


def _is_ragged(side: Numbers) -> bool:
    return isinstance(side, list | tuple) and has_unequal_shapes(side)


def _extend_label(label: str, suffix: str) -> str:
    return ", ".join(filter(None, (label, suffix)))


def _broadcast_sides(lhs: Numbers, rhs: Numbers, label: str) -> Iterator[tuple[Real, Real, str]]:
    """Yield each pair of corresponding entries, with `label` extended by their index."""
    if type(lhs) is Real and type(rhs) is Real:
        yield lhs, rhs, label
        return
    if _is_ragged(lhs) or _is_ragged(rhs):
        row_count = len(lhs if _is_ragged(lhs) else rhs)
        sides = [side if np.iterable(side) else [side] * row_count for side in (lhs, rhs)]
        for s, (lhs_row, rhs_row) in enumerate(zip(*sides, strict=True)):
            yield from _broadcast_sides(lhs_row, rhs_row, _extend_label(label, f"row {s}"))
        return
    lhs_array, rhs_array = np.broadcast_arrays(to_object_array(lhs), to_object_array(rhs))
    for index in np.ndindex(lhs_array.shape):
        entry_label = f"entry {', '.join(map(str, index))}" if index else ""
        yield (
            Real(lhs_array.item(index)),
            Real(rhs_array.item(index)),
            _extend_label(label, entry_label),
        )


class Case(Quantities):
    """The argument of a claim: one game with policies, parameters and variables.

    A claim is a function that takes a case, computes with its methods, and states assertions such
    as ``case.at_most(lhs, rhs)``. nashcert creates the cases. Every number is a ``Real``, which is
    exact or has proved bounds.

    A discounted game is normalised as in the paper zhao-2021: its rewards lie in [0, 1], and it
    never terminates. A game with any other objective is unchanged. If a claim uses a quantity that
    needs a discount on such a game, its verdict is not-applicable.
    """

    @cached_property
    def _parameters(self) -> tuple[int, int, int, Real, Real]:
        return self._core.get_parameters()

    @property
    def outer(self) -> Count:
        """K, the number of outer iterations of Algorithm 1 of zhao-2021."""
        return Count(self._parameters[0])

    @property
    def steps(self) -> Count:
        """T, the number of natural policy gradient steps in each outer iteration."""
        return Count(self._parameters[1])

    @property
    def greedy_steps(self) -> Count:
        """T', the number of self-play steps in each outer iteration."""
        return Count(self._parameters[2])

    @property
    def eta(self) -> Real:
        """The step size of natural policy gradient."""
        return self._parameters[3]

    @property
    def tau(self) -> Real:
        """The weight of the min player's entropy in the regularised algorithm."""
        return self._parameters[4]

    def parameter(self, name: str) -> Real:
        """Return the value of an algorithm parameter of zhao-2021 in this case.

        Parameters
        ----------
        name : str
            The parameter's name, such as "radius" or "seed".

        Returns
        -------
        Real
            The value that was passed to ``check`` or chosen by the search, or else the default.

        Raises
        ------
        InputError
            If ``name`` is unknown.
        """
        return self._core.get_parameter(name)

    @property
    def x(self) -> Policy:
        """An arbitrary policy of the max player, with exact probabilities."""
        return Policy("max", self._core.get_policies()[0])

    @property
    def f(self) -> Policy:
        """An arbitrary policy of the min player, with exact and positive probabilities."""
        return Policy("min", self._core.get_policies()[1])

    @property
    def v(self) -> Vector:
        """An arbitrary exact value function, with entries from 0 to ``1 / (1 - gamma)``."""
        return to_real_array(self._core.get_value_function())

    def real(self, name: str, low: Number, high: Number) -> Real:
        """Declare a real variable, and return its value in this case.

        A search varies and shrinks the variable together with the game. A counterexample stores its
        value.

        Parameters
        ----------
        name : str
            The variable's name, under which results report it and ``check`` accepts it in
            ``variables``.
        low : number
            The inclusive lower bound.
        high : number
            The inclusive upper bound.

        Returns
        -------
        Real
            The exact value of the variable.
        """
        return self._core.get_real_variable(name, Real(low), Real(high))

    def integer(self, name: str, low: int, high: int) -> Count:
        """Declare an integer variable, and return its value in this case.

        Parameters
        ----------
        name : str
            The variable's name, under which results report it and ``check`` accepts it in
            ``variables``.
        low : int
            The inclusive lower bound.
        high : int
            The inclusive upper bound.

        Returns
        -------
        Count
            The value, as an integer whose arithmetic with floats is exact.
        """
        return Count(
            self._core.get_integer_variable(name, operator.index(low), operator.index(high))
        )

    def vector(self, name: str, size: int | tuple[int, ...], low: Number, high: Number) -> Vector:
        """Declare an array of real variables, and return its value in this case.

        Parameters
        ----------
        name : str
            The variable's name, under which results report it and ``check`` accepts it in
            ``variables``.
        size : int or tuple of int
            The length or the shape of the array.
        low : number
            The inclusive lower bound of each entry.
        high : number
            The inclusive upper bound of each entry.

        Returns
        -------
        ndarray of Real
            The exact entries, in the shape ``size``.

        Raises
        ------
        InputError
            If ``size`` is negative.
        """
        shape = tuple(map(operator.index, size if isinstance(size, tuple) else (size,)))
        if min(shape, default=0) < 0:
            raise _core.InputError(f"vector {name!r}: size must not be negative; got {size}")
        entries = self._core.get_vector_variable(name, int(np.prod(shape)), Real(low), Real(high))
        return to_real_array(entries).reshape(shape)

    def policy(self, name: str, player: Player, *, positive: bool = False) -> Policy:
        """Declare a variable that is a policy, and return its value in this case.

        Parameters
        ----------
        name : str
            The variable's name, under which results report it and ``check`` accepts it in
            ``variables``.
        player : {"max", "min"}
            The player to whom the policy belongs.
        positive : bool, default False
            Whether every probability must be positive.

        Returns
        -------
        Policy
            An exact distribution for each state.

        Raises
        ------
        InputError
            If ``player`` is neither "max" nor "min".
        """
        return Policy(
            player, self._core.get_policy_variable(name, validate_player(player) == "max", positive)
        )

    def rng(self) -> np.random.Generator:
        """Return a new NumPy random generator that is seeded with the seed of this case."""
        return np.random.default_rng(int(self.parameter("seed")))

    def assume(self, condition: object, text: str = "") -> None:
        """State a hypothesis of the claim, and discard the case unless it holds.

        A discarded case counts neither for nor against the claim.

        Parameters
        ----------
        condition : bool or array_like of bool
            The hypothesis. An array must be true at every entry.
        text : str, optional
            The name under which reports count the discarded cases. The default is the file name and
            line number of the call.

        Raises
        ------
        InputError
            If ``condition`` is a ``Real``, a string or a function.
        """
        if isinstance(condition, Real | str) or callable(condition):
            raise _core.InputError(
                "assume: condition must be a bool or an array of bools, such as eta <= 1; "
                f"got {type(condition).__name__}"
            )
        if not np.all(condition):  # type: ignore[call-overload]
            raise _core.Discarded(text or f"{format_caller_location()} holds")

    def at_most(
        self, lhs: Numbers, rhs: Numbers, *, trivial: Number | None = None, at: object = ""
    ) -> None:
        """Assert that ``lhs <= rhs`` at every entry.

        A false assertion raises no exception. The verdict of the claim reports it.

        Parameters
        ----------
        lhs : number or array_like
            The left side.
        rhs : number or array_like
            The right side, which is broadcast against ``lhs``.
        trivial : number, optional
            A bound on ``lhs`` that holds without the claim. A comparison with ``rhs >= trivial`` is
            reported as vacuous.
        at : object, optional
            The label of this comparison in reports, such as an iteration number. Plots use a
            numeric label as the x coordinate.
        """
        for lhs_entry, rhs_entry, label in _broadcast_sides(lhs, rhs, str(at)):
            self._core.assert_at_most(
                lhs_entry, rhs_entry, None if trivial is None else Real(trivial), label
            )
        self._record_source_location()

    def equal(self, lhs: Numbers, rhs: Numbers, *, at: object = "") -> None:
        """Assert that ``lhs`` equals ``rhs`` at every entry.

        A false assertion raises no exception. The verdict of the claim reports it.

        Parameters
        ----------
        lhs : number or array_like
            The left side.
        rhs : number or array_like
            The right side, which is broadcast against ``lhs``.
        at : object, optional
            The label of this comparison in reports, such as an iteration number. Plots use a
            numeric label as the x coordinate.
        """
        for lhs_entry, rhs_entry, label in _broadcast_sides(lhs, rhs, str(at)):
            self._core.assert_equal(lhs_entry, rhs_entry, label)
        self._record_source_location()

    def in_expectation(
        self, samples: Numbers, bound: Number, *, most: Number, at: object = ""
    ) -> None:
        """Assert that the expectation of a bounded random variable is at most ``bound``.

        The verdict is statistical, and not a proof.

        Parameters
        ----------
        samples : array_like
            Independent samples of the variable, each from 0 to ``most``.
        bound : number
            The claimed upper bound on the expectation.
        most : number
            The largest value that the variable can take.
        at : object, optional
            The label of this comparison in reports, such as an iteration number. Plots use a
            numeric label as the x coordinate.
        """
        self._core.assert_in_expectation(flatten_reals(samples), Real(most), Real(bound), str(at))

    def _record_source_location(self) -> None:
        if self._core.needs_source_location():
            self._core.set_source_location(format_caller_location())
