"""Plots results with matplotlib, which is an optional dependency."""

from __future__ import annotations

import textwrap
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from ._summary import format_summary
from ._types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

#: Okabe and Ito's colours, which remain distinct with colour blindness.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = ("o", "s", "^", "D", "v")
_LINE_STYLES = ("-", "-.", ":")
#: The size in inches of a new figure, which fits one column of a two-column paper.
_FIGURE_SIZE = (3.4, 2.6)
#: A new figure with more legend entries than this has its legend below the axes.
_MAX_INSIDE_LEGEND_ENTRY_COUNT = 3
#: The label of a horizontal axis whose comparisons have no number in their labels.
_INDEX_LABEL = "index of the comparison"
#: Plots of more claims than this have one series for each verdict instead of each claim.
MAX_PLOTTED_CLAIM_COUNT = len(_COLOURS)


class Instances(NamedTuple):
    """Float64 estimates of both sides of each comparison that a claim made."""

    #: The left side of each comparison, which is the measured quantity.
    lhs: Floats
    #: The right side of each comparison, which is the claimed bound or value.
    rhs: Floats
    #: The label of each comparison, such as "t = 5".
    places: list[str]

    @property
    def at(self) -> Floats:
        """The number in each label, as in "t = 5", or 1, 2, 3, ... if any label has no number."""
        return _parse_labels(self.places)[1]

    def __repr__(self) -> str:
        return format_summary("Instances", self._asdict())


def _parse_labels(labels: list[str]) -> tuple[str, Floats]:
    """Return the name and the values of the quantity that precedes each label's first comma."""
    assignments = [label.split(",")[0].rpartition("=") for label in labels]
    try:
        values = np.array([float(value) for _, _, value in assignments])
    except ValueError:
        return _INDEX_LABEL, np.arange(1.0, len(labels) + 1)
    names = dict.fromkeys(name.strip() for name, _, _ in assignments)
    return " or ".join(filter(None, names)) or "label of the comparison", values


def escape_label(text: str) -> str:
    """Escape `text`, so that matplotlib neither parses it as math nor omits it from the legend."""
    return text.replace("$", r"\$").lstrip("_")


def _save_with_truetype_fonts(figure: Figure, fname: Any, **options: Any) -> None:
    """Call `Figure.savefig` with TrueType fonts, because many publishers reject Type 3 fonts."""
    from matplotlib import rc_context  # noqa: PLC0415
    from matplotlib.backends.backend_pdf import PdfPages  # noqa: PLC0415

    # PdfPages embeds the fonts when it is closed, so the font type must not change before then.
    font_types = {} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42, "ps.fonttype": 42}
    with rc_context(font_types):
        type(figure).savefig(figure, fname, **options)


def _create_axes() -> Axes:
    try:
        from matplotlib import pyplot  # noqa: PLC0415
    except ImportError as error:
        raise ImportError(
            f"plot requires matplotlib, whose import failed ({error}); run pip install matplotlib"
        ) from error
    figure, ax = pyplot.subplots(figsize=_FIGURE_SIZE, dpi=200, layout="constrained")
    figure.savefig = partial(_save_with_truetype_fonts, figure)
    ax.tick_params(which="both", labelsize=7)
    ax.grid(color="0.9", linewidth=0.5)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set_fontsize(8)
        axis.offsetText.set_fontsize(7)
    return cast("Axes", ax)


def _use_decimal_ticks_if_narrow(axis: Axis) -> None:
    """Label a logarithmic axis as 1, 2, 5, 10, ... if it has too few powers of ten to read."""
    from matplotlib import ticker  # noqa: PLC0415

    low, high = axis.get_view_interval()
    if axis.get_scale() == "log" and 1e-3 <= low < high <= min(100 * low, 1e4):
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(ticker.NullFormatter())


class Chart:
    """Draws series in distinct styles on the axes `ax`, or on a new figure if `ax` is None."""

    def __init__(self, ax: Axes | None) -> None:
        self._owns_figure = ax is None
        self.ax: Axes = _create_axes() if ax is None else ax

    def add_series(self, x: Floats, y: Floats, label: str, *, is_curve: bool = True) -> str:
        """Draw one series in the next unused style, and return its colour."""
        index = sum(line.get_marker() in _MARKERS for line in self.ax.lines)
        colour = _COLOURS[index % len(_COLOURS)]
        marker_stride = max(1, len(x) // 10) if is_curve else 1
        self.ax.plot(
            x,
            y,
            color=colour,
            label=escape_label(label),
            linestyle=_LINE_STYLES[index // len(_MARKERS) % len(_LINE_STYLES)] if is_curve else "",
            linewidth=1.2,
            marker=_MARKERS[index % len(_MARKERS)],
            markersize=3,
            markevery=(index % marker_stride, marker_stride),
        )
        return colour

    def finish(self, title: str, x_label: str, y_label: str) -> Axes:
        """Add the title, the axis labels and the legend, and return the axes."""
        ax = self.ax
        font_size = float(ax.xaxis.label.get_fontsize())
        ax.set(xlabel=x_label, ylabel=y_label)
        ax.set_title(textwrap.fill(title, 48), fontsize=font_size)
        if self._owns_figure:
            _use_decimal_ticks_if_narrow(ax.xaxis)
            _use_decimal_ticks_if_narrow(ax.yaxis)
        entry_count = len(ax.get_legend_handles_labels()[1])
        legend_options: dict[str, Any] = {}
        if self._owns_figure and entry_count > _MAX_INSIDE_LEGEND_ENTRY_COUNT:
            # The figure grows by the legend's height. borderaxespad is in units of the font size.
            cast("Figure", ax.figure).set_figheight(_FIGURE_SIZE[1] + 0.145 * entry_count)
            legend_options = {
                "loc": "upper center",
                "bbox_to_anchor": (0.45, 0),
                "borderaxespad": 4.5,
                "frameon": False,
            }
        if entry_count > 0:
            ax.legend(fontsize=0.875 * font_size, **legend_options)
        return ax

    def use_integer_x_ticks(self) -> None:
        """Place the ticks of the x axis at integers, if that axis is linear."""
        if self.ax.get_xscale() == "linear":
            self.ax.locator_params(axis="x", integer=True, min_n_ticks=1)


def _choose_axis_scale(*sides: Floats) -> str:
    plotted_values = np.concatenate(sides)
    if (plotted_values >= 0).all() and (plotted_values > 0).any():
        return "log"
    return "symlog" if (np.abs(plotted_values) > 100).any() else "linear"


def plot_sides_by_label(ax: Axes | None, instances_by_claim: dict[str, Instances]) -> Axes:
    """Plot both sides of each claim's comparisons against the numbers in their labels."""
    chart = Chart(ax)
    x_labels = []
    for claim_id, instances in instances_by_claim.items():
        x_label, x = _parse_labels(instances.places)
        if len(x) > 0:
            x_labels.append(x_label)
        is_curve = x_label != _INDEX_LABEL and len(x) > 1 and bool((np.diff(x) > 0).all())
        colour = chart.add_series(x, instances.lhs, f"{claim_id}: left side", is_curve=is_curve)
        chart.ax.plot(
            x,
            instances.rhs,
            "--" if is_curve else "_",
            color=colour,
            label=escape_label(f"{claim_id}: right side"),
            linewidth=1.2,
        )
    lines = chart.ax.lines
    chart.ax.set_yscale(_choose_axis_scale(*(np.asarray(line.get_ydata()) for line in lines)))
    if all(float(x).is_integer() for line in lines for x in np.asarray(line.get_xdata())):
        chart.use_integer_x_ticks()
    return chart.finish(
        "The two sides of each comparison",
        escape_label(textwrap.fill(" or ".join(dict.fromkeys(x_labels)), 48)),
        "value of each side",
    )


def plot_lhs_against_rhs(
    ax: Axes | None, instances_by_label: dict[str, Instances], title: str
) -> Axes:
    """Plot one point for each comparison, and the diagonal on which both sides are equal."""
    chart = Chart(ax)
    for label, instances in instances_by_label.items():
        chart.add_series(instances.rhs, instances.lhs, label, is_curve=False)
    sides = np.concatenate(
        [[], *(side for instances in instances_by_label.values() for side in instances[:2])]
    )
    scale = _choose_axis_scale(sides)
    visible_values = sides[np.isfinite(sides) & ((sides > 0) | (scale != "log"))]
    diagonal_ends = [visible_values.min(), visible_values.max()] if visible_values.size else []
    chart.ax.plot(
        diagonal_ends,
        diagonal_ends,
        "--",
        color="0.4",
        label="left side = right side",
        linewidth=0.8,
    )
    chart.ax.set(xscale=scale, yscale=scale)
    return chart.finish(
        title, "right side (the claimed bound)", "left side (the measured quantity)"
    )
