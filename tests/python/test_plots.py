"""The figures that the `plot` methods create."""

import io
import itertools
import pickle

import matplotlib
import nashcert
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

SEARCH_OPTIONS = {"cases": 5, "climb": 0}
COUNTS = {"outer": 3, "steps": 4, "greedy_steps": 8}
RESULT_FACTORIES = {
    "one claim": lambda game: nashcert.check(game, "lemma-2", **COUNTS),
    "several claims": lambda game: nashcert.check(game, paper="shapley-1953"),
    "all claims": lambda game: nashcert.check(game, **COUNTS),
    "falsify": lambda game: nashcert.falsify("wei-2021/gap-lemma", **SEARCH_OPTIONS),
    "tighten": lambda game: nashcert.tighten(
        "wei-2021/gap-lemma", over="discount", values=[0.5, 0.9], **SEARCH_OPTIONS
    ),
    "algorithms": lambda game: nashcert.run(game, paper="all", iterations=5),
}


@pytest.fixture
def game(repository_root):
    yield nashcert.load(repository_root / "examples/big-match.json", discount="1/2")
    pyplot.close("all")


@pytest.mark.parametrize("result_name", RESULT_FACTORIES)
def test_new_figure_is_labelled_and_fits_one_column(game, result_name):
    ax = RESULT_FACTORIES[result_name](game).plot()
    ax.figure.canvas.draw()
    assert ax.get_title() and ax.get_xlabel() and ax.get_ylabel()
    assert ax.figure.get_figwidth() == 3.4
    artists = ax.title, ax.xaxis.label, ax.yaxis.label, ax.get_legend()
    boxes = [artist.get_window_extent() for artist in artists]
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_algorithms_differ_without_colour(game):
    lines = RESULT_FACTORIES["algorithms"](game).plot().lines
    assert len({(line.get_marker(), line.get_linestyle()) for line in lines}) == len(lines)


def test_many_claims_are_grouped_by_verdict(game):
    labels = RESULT_FACTORIES["all claims"](game).plot().get_legend_handles_labels()[1]
    assert {"holds", "vacuous", "left side = right side"} <= set(labels) and len(labels) < 8


def test_pdf_has_truetype_fonts_and_rc_params_are_unchanged(game):
    figure = pickle.loads(pickle.dumps(RESULT_FACTORIES["one claim"](game).plot().figure))
    pdf_file = io.BytesIO()
    figure.savefig(pdf_file, format="pdf")
    assert b"/FontFile2" in pdf_file.getvalue() and b"/Type3" not in pdf_file.getvalue()
    assert matplotlib.rcParams["pdf.fonttype"] == 3
    with PdfPages(multipage_file := io.BytesIO()) as pages:
        pages.savefig(figure)
    assert b"/Type3" in multipage_file.getvalue()


def test_given_axes_keep_figure_size_and_get_new_styles(game):
    result = RESULT_FACTORIES["one claim"](game)
    ax = Figure(figsize=(8, 5)).subplots()
    assert result.plot(result.plot(ax)) is ax
    assert ax.figure.get_size_inches().tolist() == [8, 5]
    assert ax.lines[0].get_marker() != ax.lines[2].get_marker()
    assert ax.get_xlabel().endswith("k") and ax.lines[0].get_xdata().tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("labels", "expected_values"),
    [
        (["iteration t = 5, state 1", "iteration t = 7"], [5, 7]),
        (["t = 5", "the last one"], [1, 2]),
    ],
)
def test_instances_read_numbers_from_labels(labels, expected_values):
    assert nashcert.Instances(np.ones(2), np.ones(2), labels).at.tolist() == expected_values


def test_instances_repr_is_short():
    assert len(repr(nashcert.Instances(np.ones(999), np.ones(999), ["t = 1"] * 999))) < 400
