"""One forecasting job: a method with one seed and one point of its grid, over one or more monthly subsets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from citelens.config.forecast import Forecast
from citelens.config.grid import Hyperparameters
from citelens.config.methods import Method
from citelens.corpus.view import Corpus
from citelens.errors import CitelensError
from citelens.forecast.registry import Forecaster
from citelens.forecast.subsets import Subset
from citelens.io.cache import Cache


@dataclass(frozen=True, kw_only=True)
class BacktestJob:
    """All that a forecaster's `backtest` function is given."""

    method: Method[Forecaster]
    point: Hyperparameters
    seed: int
    subsets: list[Subset]  # in order of month
    config: Forecast  # what all forecasters share, such as `train_months` and `hardware`
    corpus_folder: Path  # It holds the whole corpus, so a method must read it through `Corpus.as_of`.
    prepared: Path | None = None  # the hashed terms, tokens or frozen features that the entry asks for
    checkpoint: Path | None = None  # the pretrained encoder of a neural method
    base_runs: Sequence[Path] = ()  # the predictions of the entry's `base_method`
    development: Subset | None = None  # the month on which a training curve is scored
    cache: Cache = field(default_factory=Cache)
    state_file: Path | None = None  # where training saves its state, so that a killed job can resume
    keep_state: bool = False  # whether that state outlives the job, so that a new month can continue from it

    @property
    def settings(self) -> dict[str, Any]:
        """The method's settings, with one value for each setting of the grid."""
        return self.method.fixed_settings | self.point

    def open_corpus(self) -> Corpus:
        """Return the whole corpus, later months included."""
        return Corpus.open(self.corpus_folder)

    def table(self, predictions: Iterable[ArrayLike]) -> pd.DataFrame:
        """Return a backtest's result from the predictions for each subset's test papers."""
        arrays = [np.asarray(values, float) for values in predictions]
        for subset, values in zip(self.subsets, arrays, strict=True):
            if values.shape != subset.test.shape or not np.isfinite(values).all():
                raise CitelensError(
                    f"{self.method.name} must give one finite number for each of a month's "
                    f"{len(subset.test)} test papers. It gave the shape {values.shape}, with "
                    f"{np.sum(~np.isfinite(values))} values that are not finite."
                )
        rows = np.concatenate([subset.test for subset in self.subsets])
        return pd.DataFrame({"row": rows, "prediction": np.concatenate(arrays)})

    def run(self, out: Path) -> None:
        """Run the method, and write its predictions as Parquet, with any training curve in `attrs`."""
        self.method.entry.backtest(self).assign(method=self.method.name, seed=self.seed).to_parquet(
            out, index=False
        )
