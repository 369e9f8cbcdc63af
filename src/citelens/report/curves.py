"""Draws each training job's loss and development score, as two small SVG panels for each method.

A curve's points have the columns `method`, `job`, `seed`, `month`, `epoch`, `loss` and `development_rho`.
`job` is "backtest", or the name of a point of the hyperparameter grid that was tried on the development
month, which is the first month. The SVG is written directly, which is small and fast for hundreds of lines.
"""

from collections.abc import Collection
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.ticker import LogLocator, MaxNLocator

from citelens.report.plots import Plot

MAX_POINTS = 30  # A longer line is averaged down to so many points.
LOG_SCALE_RATIO = 5  # A loss whose largest value is so many times its smallest gets a logarithmic axis.
MAX_TICKS = 5
# A panel's size and the edges of its plotting area, in SVG units. Coordinates are rounded to whole units.
WIDTH = 340
HEIGHT = 270
LEFT = 56
RIGHT = 320
TOP = 36
BOTTOM = 214
# The kinds of line, from the back to the front. They are CSS classes, which page.html gives their colours.
KINDS = ("later", "trial", "held-out")


class Line(NamedTuple):
    """One job's curve within one month."""

    kind: str
    name: str  # It is shown when the pointer rests on the line.
    epochs: np.ndarray
    values: np.ndarray


def training_curves(curves: pd.DataFrame, warm_methods: Collection[str]) -> list[Plot]:
    """Return a figure for each method, with a line for each of its trials and each month of each seed.

    In `warm_methods`, each month's training continues from the month before, so the epochs add up.
    """
    plots = []
    for method, points in curves.groupby("method", sort=False):
        losses, rhos = _lines(points, development_month=curves.month.min(), is_warm=method in warm_methods)
        last_epoch = max((line.epochs[-1] for line in losses + rhos), default=0)
        panels = [
            _panel(losses, "training loss", last_epoch, allow_log=True),
            _panel(rhos, "development rho x100", last_epoch, allow_log=False),
        ]
        plots.append(Plot(method, "", "".join(panels)))
    return plots


def _lines(points: pd.DataFrame, development_month: str, is_warm: bool) -> tuple[list[Line], list[Line]]:
    """Return one method's lines of the loss, and those of the development score."""
    losses: list[Line] = []
    rhos: list[Line] = []
    numbers = points[["epoch", "loss", "development_rho"]].to_numpy(float)
    previous_month: dict[tuple[str, int], np.ndarray] = {}  # the last point so far of each job and seed
    for (job, seed, month), positions in sorted(points.groupby(["job", "seed", "month"]).indices.items()):
        curve = numbers[positions]
        if is_warm:
            if (job, seed) in previous_month:
                start = previous_month[job, seed]
                curve[:, 0] += start[0]
                curve = np.vstack([start, curve])
            previous_month[job, seed] = curve[-1]
        if job != "backtest":
            kind, name = "trial", job
        else:
            kind, name = "held-out" if month == development_month else "later", f"{month}, seed {seed}"
        for lines, values in ((losses, curve[:, 1]), (rhos, curve[:, 2])):
            is_known = np.isfinite(values)  # The development score is taken only at the end of an epoch.
            if is_known.any():
                lines.append(Line(kind, name, _thin(curve[is_known, 0]), _thin(values[is_known])))
    return losses, rhos


def _thin(values: np.ndarray) -> np.ndarray:
    """Return at most `MAX_POINTS` values: the first, the last, and the means of equal runs between them."""
    if len(values) <= MAX_POINTS:
        return values
    inner = values[1:-1]
    run_of_value = np.arange(len(inner)) * (MAX_POINTS - 2) // len(inner)
    means = np.bincount(run_of_value, inner) / np.bincount(run_of_value)
    return np.concatenate([values[:1], means, values[-1:]])


class _Axis:
    """Maps the values from `low` to `high` to the SVG coordinates from `start` to `end`."""

    def __init__(self, low: float, high: float, start: int, end: int, is_log: bool = False) -> None:
        if low == high:
            low, high = low - 1, high + 1
        self._limits, self._coordinates, self._is_log = np.array([low, high]), (start, end), is_log

    def position(self, values: np.ndarray) -> np.ndarray:
        """Return the values' coordinates."""
        limits = self._limits
        if self._is_log:
            values, limits = np.log(values), np.log(limits)
        return np.interp(values, limits, self._coordinates).round().astype(int)

    def ticks(self) -> list[tuple[int, str]]:
        """Return the coordinate and the label of a few round values."""
        low, high = self._limits
        locator = (
            LogLocator(subs=(1, 2, 5), numticks=99)
            if self._is_log
            else MaxNLocator(MAX_TICKS, steps=[1, 2, 5, 10])
        )
        values = np.asarray(locator.tick_values(low, high))
        values = values[(low <= values) & (values <= high)]
        values = values[:: 1 + max(0, len(values) - 1) // MAX_TICKS]
        return [(at, f"{value:.3g}") for at, value in zip(self.position(values), values, strict=True)]


def _panel(lines: list[Line], title: str, last_epoch: float, allow_log: bool) -> str:
    """Return an SVG element with these lines over the epochs, or nothing if there are none."""
    if not lines:
        return ""
    values = np.concatenate([line.values for line in lines])
    low, high = values.min(), values.max()
    is_log = allow_log and low > 0 and high >= LOG_SCALE_RATIO * low
    x_axis = _Axis(0, last_epoch, LEFT, RIGHT)
    y_axis = _Axis(low, high, BOTTOM, TOP, is_log)

    heading = f"{title}, log scale" if is_log else title
    elements = [
        f'<text x="{WIDTH // 2}" y="20">{heading}</text>',
        f'<text x="{(LEFT + RIGHT) // 2}" y="{HEIGHT - 6}">epochs</text>',
    ]
    for x, label in x_axis.ticks():
        elements.append(f'<path class="rule" d="M{x} {TOP}V{BOTTOM}"/>')
        elements.append(f'<text x="{x}" y="{BOTTOM + 26}">{label}</text>')
    for y, label in y_axis.ticks():
        elements.append(f'<path class="rule" d="M{LEFT} {y}H{RIGHT}"/>')
        elements.append(f'<text class="y" x="{LEFT - 6}" y="{y + 7}">{label}</text>')
    for line in sorted(lines, key=lambda line: KINDS.index(line.kind)):
        corners = zip(x_axis.position(line.epochs), y_axis.position(line.values), strict=True)
        path = "M" + " ".join(f"{x},{y}" for x, y in corners)
        classes = line.kind
        if len(line.values) == 1:  # A path without length is drawn as a dot.
            path, classes = f"{path}h0", f"{classes} dot"
        elements.append(f'<path class="{classes}" d="{path}"><title>{escape(line.name)}</title></path>')
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{heading}">{"".join(elements)}</svg>'
