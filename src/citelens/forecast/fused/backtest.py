"""A method of the `fused` family over the monthly subsets."""

from pathlib import Path

import numpy as np
import pandas as pd

from citelens.config.forecast import VARIANTS, Forecast
from citelens.corpus.view import Corpus
from citelens.forecast.fused.walk_forward import WalkForward
from citelens.forecast.subsets import Subset
from citelens.io.cache import Cache
from citelens.io.progress import log


def read_encoder(runs: list[Path]) -> pd.Series | None:
    """By row, the mean over seeds. Each prediction was made before its month's citations were known."""
    return pd.concat(map(pd.read_parquet, runs)).groupby("row").prediction.mean() if runs else None


def backtest(
    corpus_folder: Path,
    words: Path,
    subsets: list[Subset],
    method: str,
    seed: int,
    settings: Forecast,
    encoder_runs: list[Path],
    out: Path,
    kept: Cache = Cache(),
) -> None:
    months = [subset.month for subset in subsets]
    corpus = Corpus.open(corpus_folder)
    if not VARIANTS[method].revised_links and not (corpus.details("version").version <= 1).any():
        log.info("%s is left out, since no text is known to be version 1", method)
        return pd.DataFrame({"row": np.zeros(0, int)}).to_parquet(out, index=False)
    walk = WalkForward(corpus, words, months[-1], method, settings, read_encoder(encoder_runs), kept)
    table = pd.concat(forecasts for _, _, forecasts in walk.forecasts(months))
    tested = table.row.isin(np.concatenate([subset.test for subset in subsets]))
    table[tested].assign(method=method, seed=seed).to_parquet(out, index=False)
