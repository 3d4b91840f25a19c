"""The result types of claims, check, falsify and tighten."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from . import _core
from ._enclosure import Enclosure
from ._plots import (
    MAX_PLOTTED_CLAIM_COUNT,
    Chart,
    Instances,
    escape_label,
    plot_lhs_against_rhs,
    plot_sides_by_label,
)
from ._records import Record, Row
from ._result import Result
from ._types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Verdict: TypeAlias = Literal[
    "not-applicable", "holds", "agrees", "consistent", "undecided", "rejected", "fails"
]


class Statement(Row):
    """One claim: a statement of a paper that nashcert can check."""

    #: The identifier that `check`, `falsify` and `tighten` accept.
    id: str
    #: A short description of the claim.
    title: str
    #: The statement, in its corrected form if the printed text has an erratum.
    statement: str
    #: The location of the statement in the paper.
    reference: str
    #: How the printed text differs from `statement`, or None if it does not differ.
    erratum: str | None
    #: The class of the erratum, such as "false as stated".
    erratum_class: str | None
    #: Whether ``as_printed=True`` checks the uncorrected statement.
    has_printed_form: bool
    #: The id of the paper.
    paper: str
    #: The algorithm that the claim is about, if the paper has several.
    algorithm: str | None
    #: Other ids that select the claim.
    aliases: list[str]


class Catalogue(Result):
    """The result of `claims`."""

    #: The selected claims.
    claims: list[Statement]


class Finding(Row):
    """The verdict on one claim, with both sides of one comparison that has this verdict.

    A claim asserts ``lhs <= rhs`` or ``lhs = rhs``. A comparison tests that assertion once, for
    example at one state or iteration.
    """

    #: The identifier of the claim.
    id: str
    #: A short description of the claim.
    title: str
    #: "holds" (proved in every comparison), "fails" (proved false in one), "consistent" or
    #: "rejected" (by a statistical test), "agrees" (the sides match to many digits), "undecided" or
    #: "not-applicable". The verdict is never "vacuous": the text report prints that word instead of
    #: "holds", "agrees" or "consistent" if the attribute `vacuous` is true.
    verdict: Verdict
    #: The form of the statement that was checked: "corrected", "printed", or "same" if the printed
    #: text needs no correction.
    form: Literal["same", "corrected", "printed"]
    #: The left side of the reported comparison, or None if no comparison was made.
    lhs: Enclosure | None
    #: The right side of the reported comparison, or None if no comparison was made.
    rhs: Enclosure | None
    #: The number of comparisons.
    instances: int
    #: Whether every comparison is vacuous: its bound is no better than the trivial bound, or its
    #: samples are too few to reject the bound.
    vacuous: bool
    #: The number of comparisons that are not vacuous.
    non_vacuous: int
    #: "<=" or "=", the relation that the reported comparison tests.
    relation: Literal["=", "<="] | None
    #: An estimate of lhs / rhs for the reported comparison.
    ratio_estimate: float | None
    #: An estimate of lhs / rhs for the tightest inequality that the claim compared.
    tightest_ratio_estimate: float | None
    #: The label of the reported comparison, such as "t = 5".
    place: str | None
    #: The total number of samples in the claim's statistical tests, if it has any.
    samples: int | None
    #: One minus the significance level of each statistical test.
    confidence: float | None
    #: Whether `lhs` is a mean of samples.
    sides_are_estimates: bool | None
    #: Whether the verdict covers the output of a float64 run instead of the exact iterates.
    rounded_run: bool
    #: The parameter values that the claim selected itself.
    parameters: dict[str, str] | None
    #: The parameter values that would make a vacuous bound non-vacuous.
    needs: dict[str, str] | None
    #: The reason why the claim is not applicable, undecided or vacuous.
    note: str | None
    #: The values of the claim's variables, as exact strings.
    variables: Record | None


class SearchFinding(Finding):
    """The verdict on one claim after a counterexample search. It extends `Finding`.

    A case is one game with the claim's other inputs, such as parameters and policies.
    """

    #: The number of cases that were checked.
    cases: int
    #: The number of cases whose verdict is "undecided".
    undecided_cases: int
    #: The number of cases with at least one comparison that is not vacuous.
    non_vacuous_cases: int
    #: For each assumption of the claim, the number of cases that violate it.
    discarded: dict[str, int]
    #: The path of the file that holds `instance`, if a counterexample was saved.
    counterexample: str | None
    #: The shrunk counterexample, or the tightest case if the claim was not refuted. It is a game
    #: document that `check` and `Game.from_json` accept.
    instance: Record


class Tightest(Finding):
    """The case with the largest ratio lhs / rhs that `tighten` found. It extends `Finding`."""

    #: The ratio lhs / rhs, or None if no inequality had a positive right side.
    ratio: Enclosure | None
    #: The case, as a game document that `check` accepts.
    instance: Record
    #: The path of the file that holds `instance`, if one was saved.
    file: str | None


class ProfilePoint(Tightest):
    """The case with the largest ratio at one value of `over`. It extends `Tightest`."""

    #: The value of the variable, as an exact string.
    at: str


class TightestOverall(Tightest):
    """The result of `tighten` for one claim. It extends `Tightest`."""

    #: The variable at each of whose values the search was repeated, if one was given.
    over: str | None
    #: The case with the largest ratio at each value of `over`.
    profile: list[ProfilePoint] | None
    #: The estimated p for which the ratio is proportional to ``value ** p``, where ``value`` is the
    #: value of `over`, or 1 / (1 - gamma) if `over` is "discount".
    exponent_estimate: float | None


class _Findings(Result):
    #: Whether each claim that has a checkable printed form was checked in that form.
    as_printed: bool

    @cached_property
    def ratios(self) -> Floats:
        """An estimate of each claim's tightest lhs / rhs, or NaN where it has none."""
        return np.array([row.tightest_ratio_estimate for row in self.data["claims"]], dtype=float)

    @cached_property
    def instances(self) -> list[Instances]:
        """For each claim, both sides of each comparison (in a search, of the reported case)."""
        return [Instances(*sides[0]) for sides in self._report.get_sides()]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Plot the left side and the right side of each comparison.

        With up to seven claims, the horizontal axis is the number in each comparison's label (see
        `Instances.at`). With more claims, the plot shows left sides against right sides, with one
        series for each verdict.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is created, one column wide.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that hold the plot.
        """
        series = self._group_into_series(self.instances)
        if len(self.data["claims"]) <= MAX_PLOTTED_CLAIM_COUNT:
            return plot_sides_by_label(ax, series)
        return plot_lhs_against_rhs(ax, series, "Each comparison, by the verdict on its claim")

    def _group_into_series(self, instances_by_claim: list[Instances]) -> dict[str, Instances]:
        """Label each claim's comparisons with its id, or with its verdict if there are many."""
        findings: list[Finding] = self.data["claims"]
        groups: dict[str, list[Instances]] = {}
        for finding, instances in zip(findings, instances_by_claim, strict=True):
            if len(findings) <= MAX_PLOTTED_CLAIM_COUNT:
                groups[finding.id] = [instances]
            elif instances.places:
                is_vacuous = finding.vacuous and finding.verdict in (
                    "holds",
                    "agrees",
                    "consistent",
                )
                groups.setdefault("vacuous" if is_vacuous else finding.verdict, []).append(
                    instances
                )
        return {
            label: Instances(
                np.concatenate([instances.lhs for instances in group]),
                np.concatenate([instances.rhs for instances in group]),
                [place for instances in group for place in instances.places],
            )
            for label, group in groups.items()
        }


class Check(_Findings):
    """The result of `check`. It is true if no claim is refuted or undecided.

    It is false as well if the game violates an assumption of every claim.
    """

    #: The verdict on each claim.
    claims: list[Finding]
    #: The parameter values with which the claims were checked.
    parameters: dict[str, str]
    #: The parameter values of the online algorithm of the paper zhao-2021.
    online_parameters: dict[str, str] | None


class Search(_Findings):
    """The result of `falsify`.

    It is true if every claim was tested, and none is refuted or undecided.
    """

    #: The verdict on each claim.
    claims: list[SearchFinding]
    #: The seed of the search.
    seed: int

    @cached_property
    def cases(self) -> list[Instances]:
        """For each claim, both sides of the tightest comparison in each case of the search."""
        return [Instances(*sides[1]) for sides in self._report.get_sides()]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Plot the left side against the right side of the tightest comparison in each case.

        A point above the diagonal violates the claim's inequality. With more than seven claims,
        the plot has one series for each verdict instead of each claim.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is created, one column wide.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that hold the plot.
        """
        series = self._group_into_series(self.cases)
        return plot_lhs_against_rhs(ax, series, "The tightest comparison in each searched case")


class Tightening(_Findings):
    """The result of `tighten`.

    The properties `ratio`, `instance`, `profile` and `exponent_estimate` raise `InputError` unless
    exactly one claim was searched.
    """

    #: The case with the largest ratio lhs / rhs for each claim.
    claims: list[TightestOverall]
    #: The seed of the search.
    seed: int

    @property
    def _single_claim(self) -> TightestOverall:
        if len(self.claims) != 1:
            raise _core.InputError(
                f"the result has {len(self.claims)} claims; expected exactly one for this "
                "attribute, so read it from result.claims[i]"
            )
        return self.claims[0]

    @property
    def ratio(self) -> Enclosure | None:
        """The largest lhs / rhs that was found, or None if no right side was positive."""
        return self._single_claim.ratio

    @property
    def instance(self) -> Record:
        """The case with the largest ratio, as a game document that `check` accepts."""
        return self._single_claim.instance

    @property
    def profile(self) -> list[ProfilePoint] | None:
        """The case with the largest ratio at each value of `over`, or None without `over`."""
        return self._single_claim.profile

    @property
    def exponent_estimate(self) -> float | None:
        """The exponent of the power law that was fitted to `profile`, or None if none fits."""
        return self._single_claim.exponent_estimate

    @cached_property
    def ratios(self) -> Floats:
        """An estimate of each claim's largest lhs / rhs, or NaN where it has none."""
        return np.array([np.nan if row.ratio is None else float(row.ratio) for row in self.claims])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Plot the largest ratio lhs / rhs against the variable `over`.

        If `tighten` was called without `over`, the plot shows both sides of each comparison in the
        case with the largest ratio, as `Check.plot` does.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is created, one column wide.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that hold the plot.
        """
        swept_variable = self.claims[0].over
        if swept_variable is None:
            return super().plot(ax)
        is_discount = swept_variable == "discount"
        chart = Chart(ax)
        for row in self.claims:
            points = [point for point in row.profile or () if point.ratio is not None]
            values = np.array([float(_core.parse_fraction(point.at)) for point in points])
            ratios = np.array([float(point["ratio"]) for point in points])
            chart.add_series(1 / (1 - values) if is_discount else values, ratios, row.id)
        chart.ax.set(xscale="log", yscale="log")
        return chart.finish(
            "The largest ratio that the search found",
            r"effective horizon $1/(1 - \gamma)$" if is_discount else escape_label(swept_variable),
            "ratio, left side / right side",
        )
