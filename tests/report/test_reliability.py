"""Checks the report's measures of calibration."""

import numpy as np
import pandas as pd
import pytest

from citelens.report.reliability import chance_bins, coverage


@pytest.mark.parametrize(("papers", "brier"), [(10, "0.090"), (14, "0.067"), (16, "0.110")])
def test_the_constant_forecast_is_scored_on_the_runs_papers(papers, brier):
    """The top tenth is a whole number of papers: 1 of 10, 1 of 14, and 2 of 16."""
    run = pd.DataFrame({"paper_id": range(papers), "label": np.log1p(range(papers))})
    run = run.assign(month="2020-01", low=0, high=9)
    tested = pd.concat(
        [run.assign(method="constant", top_chance=0.1), run.assign(method="b", top_chance=0.5)]
    )
    table = coverage(tested, "mine")
    assert f"Always saying 10% has a Brier score of {brier} " in table.notes[0]
    assert [row[-1] for row in table.rows] == [brier, "0.250"]


def test_each_bin_that_holds_papers_has_its_wilson_interval():
    run = pd.DataFrame({"month": "2020-01", "label": range(100), "top_chance": [0.01] * 80 + [0.5] * 20})
    bins = chance_bins(run)
    assert (list(bins.n), list(bins.reached)) == ([80, 20], [0, 0.5])
    assert list(bins.low) == pytest.approx([0, 0.2993], abs=1e-4)
    assert list(bins.high) == pytest.approx([0.0458, 0.7007], abs=1e-4)
