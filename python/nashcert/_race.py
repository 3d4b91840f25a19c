"""The result of `run` when it compares the algorithms of several papers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ._enclosure import Enclosure
from ._plots import Chart
from ._records import Row
from ._result import Result
from ._types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class MeasuredStep(Row):
    """The gaps of one iterate, which has the max policy x and the min policy f.

    ``V*`` is the value of the game, and ``V^{x,f}`` is the value of the pair. ``V^x`` and ``V^f``
    are the values of x and of f against a best response. Each is averaged over the game's `rho`.
    """

    #: The index of the iterate, starting at 0.
    t: int
    #: The optimality gap of x, ``V* - V^x``.
    gap: Enclosure
    #: The duality gap of the pair, ``V^f - V^x``.
    duality_gap: Enclosure
    #: The loss of x against f compared with a best response to f, ``V^f - V^{x,f}``.
    response_gap: Enclosure


class MethodRun(Row):
    """The run of one algorithm."""

    #: The id of the algorithm, such as "wei-2021/ogda".
    algorithm: str
    #: A short description of the algorithm.
    description: str
    #: Whether only the max policy is trained, in which case `response_gaps` measures convergence.
    one_sided: bool
    #: Whether the run rounds its iterates, so that the gaps are those of the rounded policies.
    rounded_run: bool
    #: The parameter values that the algorithm used.
    parameters: dict[str, str]
    #: The gaps of iterates 0 to 100, of some later iterates, and of the last iterate.
    iterations: list[MeasuredStep]
    #: The max player's action probabilities in the last iterate, by state name.
    max_policy: dict[str, list[Enclosure]]
    #: The min player's action probabilities in the last iterate, by state name.
    min_policy: dict[str, list[Enclosure]]
    #: The algorithm's last value estimate by state name, or None if it has none.
    value: dict[str, Enclosure] | None

    def _collect_field(self, key: str) -> Floats:
        return np.array([float(step[key]) for step in self.iterations])

    @property
    def at(self) -> Floats:
        """The index t of each iterate in `iterations`."""
        return self._collect_field("t")

    @property
    def gaps(self) -> Floats:
        """A float64 estimate of the optimality gap of each iterate in `iterations`."""
        return self._collect_field("gap")

    @property
    def duality_gaps(self) -> Floats:
        """A float64 estimate of the duality gap of each iterate in `iterations`."""
        return self._collect_field("duality_gap")

    @property
    def response_gaps(self) -> Floats:
        """A float64 estimate of `MeasuredStep.response_gap` for each iterate in `iterations`."""
        return self._collect_field("response_gap")


class Race(Result):
    """The result of `run` when it compares several algorithms on one game."""

    #: One run for each algorithm.
    runs: list[MethodRun]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Plot the optimality gap of each algorithm against the iteration.

        For an algorithm that trains only the max policy, the plot shows `MethodRun.response_gaps`
        instead. The vertical axis is logarithmic, and linear below 1e-12 if a gap is that small.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default a new figure is created, one column wide.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that hold the plot.
        """
        chart = Chart(ax)
        for run in self.runs:
            if run.one_sided:
                chart.add_series(run.at, run.response_gaps, f"{run.algorithm} (fixed min policy)")
            else:
                chart.add_series(run.at, run.gaps, run.algorithm)
        linear_threshold = 1e-12
        if all(np.min(line.get_ydata()) > linear_threshold for line in chart.ax.lines):
            chart.ax.set_yscale("log")
        else:
            chart.ax.set_yscale("symlog", linthresh=linear_threshold, linscale=2)
            chart.ax.locator_params(axis="y", numticks=8)
        chart.use_integer_x_ticks()
        has_one_sided_run = any(run.one_sided for run in self.runs)
        return chart.finish(
            "Convergence of the max player's policy $x$",
            "iteration $t$",
            r"gap of the max policy $x$"
            if has_one_sided_run
            else r"optimality gap $V^*(\rho) - V^x(\rho)$",
        )
