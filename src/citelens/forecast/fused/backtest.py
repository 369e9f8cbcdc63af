"""Backtest one method of the `fused` family of citation forecasters, which share one ridge regression.

This is the function that the registry calls. It forecasts each test month's papers from what was known in
that month. A paper's *row* is its position in the corpus.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.config.forecast import Fused
from citelens.forecast.fused.variants import VARIANTS
from citelens.forecast.fused.walk_forward import WalkForward
from citelens.forecast.job import BacktestJob
from citelens.io.progress import log


def read_encoder_predictions(runs: Sequence[Path]) -> pd.Series | None:
    """Return a neural method's predictions by row, averaged over its runs (one per seed), or None if none.

    Each prediction was made before its month's citations were known, so it is safe to use as an input.
    """
    if not runs:
        return None
    return pd.concat(map(pd.read_parquet, runs)).groupby("row").prediction.mean()


def backtest(job: BacktestJob) -> pd.DataFrame:
    """Return the forecasts for the job's test papers, with their intervals, chances and reasons."""
    assert job.prepared  # This is the folder of the papers' hashed words.
    corpus = job.open_corpus()
    variant = job.method.entry.name
    if not VARIANTS[variant].revised_links and not (corpus.details("version").version <= 1).any():
        log.info("%s is left out, since no text is known to be version 1", job.method.name)
        return pd.DataFrame({"row": np.zeros(0, int)})
    months = [subset.month for subset in job.subsets]
    config = job.config.model_copy(update={"fused": Fused(**job.settings)})
    encoder_predictions = read_encoder_predictions(job.base_runs)
    walk = WalkForward(corpus, job.prepared, months[-1], variant, config, encoder_predictions, job.cache)
    table = pd.concat(forecasts for _, _, forecasts in walk.forecasts(months, with_details=False))
    test_rows = np.concatenate([subset.test for subset in job.subsets])
    return table[table.row.isin(test_rows)]
