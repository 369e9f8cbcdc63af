"""Checks the lines that are drawn for training jobs, by reading them back from the SVG."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from citelens.forecast.predictions import CURVE_COLUMNS
from citelens.report.curves import BOTTOM, LEFT, MAX_POINTS, RIGHT, TOP, training_curves

MONTHS = [f"{2020 + index // 12}-{index % 12 + 1:02}" for index in range(13)]


def curve(month, job="backtest", seed=0, n_epochs=2):
    """Return a falling loss with five points an epoch, and a rising score at the end of each epoch."""
    epochs = np.arange(1, 5 * n_epochs + 1) / 5
    rhos = np.where(epochs % 1 == 0, 10 * epochs, np.nan)
    points = pd.DataFrame({"epoch": epochs, "loss": 1 / epochs, "development_rho": rhos})
    return points.assign(method="m", job=job, seed=seed, month=month)


def drawn_lines(plot):
    """Return, for each panel, each line's CSS classes and [point, (x, y)] by the line's name."""
    panels = []
    for svg in ElementTree.fromstring(f"<div>{plot.svg}</div>"):
        lines = {}
        for path in svg.findall("path[title]"):
            corners = path.get("d").removeprefix("M").removesuffix("h0").split()
            points = np.array([corner.split(",") for corner in corners], int)
            lines[path.findtext("title")] = (path.get("class"), points)
        panels.append(lines)
    return panels


def test_from_scratch_each_month_and_each_trial_has_a_line_from_the_start():
    curves = pd.concat([curve(MONTHS[0], job="rate<1"), curve(MONTHS[0]), curve(MONTHS[1])])
    (plot,) = training_curves(curves, warm_methods=[])
    losses, rhos = drawn_lines(plot)
    kinds = {"rate<1": "trial", "2020-01, seed 0": "held-out", "2020-02, seed 0": "later"}
    for lines in (losses, rhos):
        assert {name: kind for name, (kind, _) in lines.items()} == kinds
    for name in kinds:
        assert list(losses[name][1][[0, -1], 1]) == [TOP, BOTTOM]
        assert rhos[name][1].tolist() == [[(LEFT + RIGHT) // 2, BOTTOM], [RIGHT, TOP]]


def test_a_warm_month_continues_its_seeds_line():
    curves = pd.concat(curve(month, seed=seed) for seed in (0, 1) for month in MONTHS[:2])
    (plot,) = training_curves(curves, warm_methods=["m"])
    for lines in drawn_lines(plot):
        for seed in (0, 1):
            first, second = (lines[f"{month}, seed {seed}"][1] for month in MONTHS[:2])
            assert list(second[0]) == list(first[-1])
            assert (first[-1, 0], second[-1, 0]) == ((LEFT + RIGHT) // 2, RIGHT)


@pytest.mark.parametrize("warm_methods", [[], ["m"]])
def test_a_full_studys_longest_training_stays_small(warm_methods):
    trials = [curve(MONTHS[0], job=f"point{index}", n_epochs=40) for index in range(6)]
    backtests = [curve(month, seed=seed, n_epochs=40) for seed in range(3) for month in MONTHS]
    (plot,) = training_curves(pd.concat(trials + backtests), warm_methods)
    for lines in drawn_lines(plot):
        assert [len(points) for _, points in lines.values()] == [MAX_POINTS] * 45
    assert len(plot.svg) < 30_000


def test_a_single_point_is_a_dot_and_a_missing_score_has_no_panel():
    (plot,) = training_curves(curve(MONTHS[0]).head(1), warm_methods=[])
    (losses,) = drawn_lines(plot)
    assert [kind for kind, _ in losses.values()] == ["held-out dot"]


def test_a_run_without_training_has_no_figure():
    assert training_curves(pd.DataFrame(columns=CURVE_COLUMNS), warm_methods=[]) == []
