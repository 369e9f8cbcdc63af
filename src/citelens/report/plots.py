"""Draws the report's figures with matplotlib, as SVG text for the page and as PDF.

Text and axes take the page's text colour, so the figures suit light and dark themes. A forecast's `label` and
`prediction` are log(c + 1), where c is the paper's first-year citations.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from citelens.forecast.metrics import score

BLUE = "#2a78d6"
ORANGE = "#e0702a"
GREY = "#8a8f98"
COLOURS = [BLUE, ORANGE, "#1a9e77", "#a463c9", GREY]
MAX_DOTS = 1500  # papers in a scatter plot
MAX_MONTH_TICKS = 6
JITTER = 0.08  # in log(c + 1), so that papers with equal counts do not hide each other
_TEXT_COLOUR = "#010203"  # matplotlib needs a real colour, which is replaced by `currentColor` afterwards.
_STYLE = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Publishers refuse the default Type 3 fonts.
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.markersize": 4,
    "text.color": _TEXT_COLOUR,
    "axes.edgecolor": _TEXT_COLOUR,
    "axes.labelcolor": _TEXT_COLOUR,
    "xtick.color": _TEXT_COLOUR,
    "ytick.color": _TEXT_COLOUR,
}


@dataclass
class Plot:
    """A figure with its title and the note below it."""

    title: str
    note: str
    svg: str = ""  # an element for the page, in the colour of the text around it
    pdf: bytes = b""  # the same figure for a LaTeX document


@contextmanager
def _drawing(plot: Plot, x_label: str, y_label: str) -> Iterator[Axes]:
    """Yield axes to draw on, and store the drawing in `plot` when the block ends."""
    file = io.StringIO()
    # With a fixed salt for its ids and no metadata, the same figure always gives the same text.
    no_metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": plot.title}):  # type: ignore[arg-type]
        figure = Figure((5, 3.5), layout="constrained")
        axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
        axes.set_prop_cycle(color=COLOURS)
        yield axes
        labelled_artists, _ = axes.get_legend_handles_labels()
        if labelled_artists:
            figure.legend(loc="outside upper center", ncols=2)
        figure.savefig(file, format="svg", transparent=True, metadata=no_metadata)
        pdf = io.BytesIO()
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    plot.pdf = pdf.getvalue()
    document = file.getvalue().replace(_TEXT_COLOUR, "currentColor")
    element = document[document.index("<svg") :]
    plot.svg = re.sub(r"font-family: [^;\"]*", "font-family: system-ui, sans-serif", element)


def rho_by_month(tested: pd.DataFrame, methods: list[str]) -> Plot:
    """Draw these methods' Spearman's rho in each month, from the predictions for the test papers."""

    def rho(run: pd.DataFrame) -> float:
        return 100 * float(score(run.prediction.to_numpy(), run.label.to_numpy())["rho"])

    plot = Plot("Rho by month", "The rank correlation in each test month by itself, averaged over seeds.")
    with _drawing(plot, "", "rho x100") as axes:
        for method in methods:
            runs = tested[tested.method == method].groupby(["month", "seed"])[["prediction", "label"]]
            rhos = runs.apply(rho).groupby("month").mean()
            axes.plot(list(rhos.index), rhos.to_numpy(), "o-", label=method)
        axes.set_xticks(axes.get_xticks()[:: 1 + len(rhos) // MAX_MONTH_TICKS])
    return plot


def predicted_against_actual(run: pd.DataFrame, method: str) -> Plot:
    """Draw one seed's predictions against the labels, with the means of each decile of the predictions."""
    plot = Plot(
        f"Predicted against actual: {method}",
        "Test papers, a little jittered. The line joins the means of tenths.",
    )
    dots = run.sample(min(len(run), MAX_DOTS), random_state=0)
    jitter = np.random.default_rng(0).uniform(-JITTER, JITTER, len(dots))
    deciles = pd.qcut(run.prediction.rank(method="first"), min(10, len(run)))
    means = run.groupby(deciles)[["prediction", "label"]].mean()
    largest = max(1, run.label.max(), run.prediction.max())
    tick_counts = [count for count in (0, 1, 3, 10, 30, 100, 300, 1000, 10_000) if np.log1p(count) <= largest]
    with _drawing(plot, "predicted citations", "actual citations") as axes:
        axes.axline((0, 0), slope=1, color=GREY, linestyle=":")
        axes.plot(dots.prediction, dots.label + jitter, ".", alpha=0.3, markeredgewidth=0, markersize=6)
        axes.plot(means.prediction, means.label, "o-")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(np.log1p(tick_counts), [str(count) for count in tick_counts])
    return plot


def calibration(bins: pd.DataFrame, method: str) -> Plot:
    """Draw a reliability diagram for the forecast chance that a paper is in its month's top tenth.

    Each bin has the mean forecast `chance`, the share that `reached` the top, and its `low` and `high` bound.
    """
    plot = Plot(
        f"Chance of the top tenth: {method}",
        "Test papers, grouped by their forecast. Bars are 95% Wilson intervals.",
    )
    with _drawing(plot, "forecast chance", "share that reached it") as axes:
        axes.axline((0, 0), slope=1, color=GREY, linestyle=":")
        axes.vlines(bins.chance, bins.low, bins.high, BLUE)
        axes.plot(bins.chance, bins.reached, "o")
    return plot


def imputation_error(errors: pd.DataFrame) -> Plot:
    """Draw the error of the labels of papers under a year old, from [age in months, imputation mode]."""
    plot = Plot(
        "Imputation error by age",
        "A training paper that is under a year old has no final count yet. This is the root mean squared "
        "error of its label, when the rest of its year is estimated (complement) and when it is not.",
    )
    with _drawing(plot, "age in months", "RMSE of log(c+1)") as axes:
        for mode in errors:
            axes.plot(errors.index, errors[mode], "o-", label=mode)
        axes.set_ylim(0)
    return plot


def ndcg_by_facet(means: pd.DataFrame, protocol: str) -> Plot:
    """Draw grouped bars of mean nDCG, from [facet, ranker]. A facet is objective, method or result."""
    plot = Plot(
        f"nDCG by facet: {protocol}",
        "A query's facet is that of its section's heading. In brackets, the queries.",
    )
    group_width = 0.8
    bar_width = group_width / len(means.columns)
    centres = np.arange(len(means))
    with _drawing(plot, "", "nDCG@100") as axes:
        for index, ranker in enumerate(means):
            positions = centres - group_width / 2 + (index + 0.5) * bar_width
            axes.bar(positions, means[ranker], 0.92 * bar_width, label=ranker)
        axes.set_xticks(centres, list(means.index))
    return plot
