"""The report's figures, as SVG that takes its ink from the page."""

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

COLOURS = ["#2a78d6", "#e0702a", "#1a9e77", "#a463c9", "#8a8f98"]
MAX_DOTS = 1500
_INK = "#010203"  # stands for currentColor
_STYLE = {
    "svg.fonttype": "none",
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.markersize": 4,
} | dict.fromkeys(["text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"], _INK)


@dataclass
class Plot:
    title: str
    note: str
    svg: str = ""


@contextmanager
def _drawing(plot: Plot, x: str, y: str) -> Iterator[Axes]:
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": plot.title}):  # type: ignore[arg-type]
        figure, file = Figure((5, 3.5), layout="constrained"), io.StringIO()
        axes = figure.add_subplot(xlabel=x, ylabel=y)
        axes.set_prop_cycle(color=COLOURS)
        yield axes
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="outside upper center", ncols=2)
        figure.savefig(
            file,
            format="svg",
            transparent=True,
            metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]),
        )
    svg = file.getvalue().replace(_INK, "currentColor")
    plot.svg = re.sub(r"font-family: [^;\"]*", "font-family: system-ui, sans-serif", svg[svg.index("<svg") :])


def rho_by_month(tested: pd.DataFrame, methods: list[str]) -> Plot:
    plot = Plot("Rho by month", "Each test month by itself, averaged over seeds.")
    with _drawing(plot, "", "rho x100") as axes:
        for method in methods:
            runs = tested[tested.method == method].groupby(["month", "seed"])[["prediction", "label"]]
            rhos = (
                runs.apply(lambda run: 100 * float(score(*run.to_numpy().T)["rho"])).groupby("month").mean()
            )
            axes.plot(list(rhos.index), rhos.to_numpy(), "o-", label=method)
        axes.set_xticks(axes.get_xticks()[:: 1 + len(rhos) // 6])
    return plot


def predicted_against_actual(run: pd.DataFrame, method: str) -> Plot:
    plot = Plot(
        f"Predicted against actual: {method}",
        "Test papers, a little jittered. The line joins the means of tenths.",
    )
    dots, top = (
        run.sample(min(len(run), MAX_DOTS), random_state=0),
        max(1, run.label.max(), run.prediction.max()),
    )
    means = run.groupby(pd.qcut(run.prediction.rank(method="first"), min(10, len(run))))[
        ["prediction", "label"]
    ].mean()
    with _drawing(plot, "predicted citations", "actual citations") as axes:
        axes.axline((0, 0), slope=1, color=COLOURS[-1], linestyle=":")
        axes.plot(
            dots.prediction,
            dots.label + np.random.default_rng(0).uniform(-0.08, 0.08, len(dots)),
            ".",
            alpha=0.3,
            markeredgewidth=0,
            markersize=6,
        )
        axes.plot(means.prediction, means.label, "o-")
        ticks = [count for count in (0, 1, 3, 10, 30, 100, 300, 1000, 10_000) if np.log1p(count) <= top]
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(np.log1p(ticks), [*map(str, ticks)])
    return plot


def calibration(bins: pd.DataFrame, method: str) -> Plot:
    plot = Plot(
        f"Chance of the top tenth: {method}",
        "Test papers, grouped by their forecast. Bars are 95% Wilson intervals.",
    )
    with _drawing(plot, "forecast chance", "share that reached it") as axes:
        axes.axline((0, 0), slope=1, color=COLOURS[-1], linestyle=":")
        axes.vlines(bins.chance, bins.low, bins.high, COLOURS[0])
        axes.plot(bins.chance, bins.reached, "o")
    return plot


def imputation_error(errors: pd.DataFrame) -> Plot:
    plot = Plot(
        "Imputation error by age", "Young training papers' labels against their final ones, over all subsets."
    )
    with _drawing(plot, "age in months", "RMSE of log(c+1)") as axes:
        for mode in errors:
            axes.plot(errors.index, errors[mode], "o-", label=mode)
        axes.set_ylim(0)
    return plot


def ndcg_by_facet(gains: pd.DataFrame, protocol: str) -> Plot:
    """`gains` is [facet, ranker]."""
    plot = Plot(
        f"nDCG by facet: {protocol}",
        "A query's facet is that of its section's heading. In brackets, the queries.",
    )
    with _drawing(plot, "", "nDCG@100") as axes:
        width, places = 0.8 / gains.shape[1], np.arange(len(gains))
        for index, ranker in enumerate(gains):
            axes.bar(places - 0.4 + (index + 0.5) * width, gains[ranker], 0.92 * width, label=ranker)
        axes.set_xticks(places, list(gains.index))
    return plot
