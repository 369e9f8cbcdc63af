"""A method of the `fused` family over the monthly subsets."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.config.forecast import Fused
from citelens.forecast.fused.variants import VARIANTS
from citelens.forecast.fused.walk_forward import WalkForward
from citelens.forecast.job import BacktestJob
from citelens.io.progress import log


def read_encoder(runs: Sequence[Path]) -> pd.Series | None:
    """By row, the mean over seeds. Each prediction was made before its month's citations were known."""
    return pd.concat(map(pd.read_parquet, runs)).groupby("row").prediction.mean() if runs else None


def backtest(job: BacktestJob) -> pd.DataFrame:
    """Return the forecasts for the job's test papers, with their intervals, chances and reasons."""
    assert job.prepared
    corpus, variant = job.open_corpus(), job.method.entry.name
    if not VARIANTS[variant].revised_links and not (corpus.details("version").version <= 1).any():
        log.info("%s is left out, since no text is known to be version 1", job.method.name)
        return pd.DataFrame({"row": np.zeros(0, int)})
    months = [subset.month for subset in job.subsets]
    config = job.config.model_copy(update={"fused": Fused(**job.settings)})
    walk = WalkForward(
        corpus, job.prepared, months[-1], variant, config, read_encoder(job.base_runs), job.cache
    )
    table = pd.concat(forecasts for _, _, forecasts in walk.forecasts(months))
    return table[table.row.isin(np.concatenate([subset.test for subset in job.subsets]))]
