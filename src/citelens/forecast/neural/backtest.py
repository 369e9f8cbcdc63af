"""The backtest of a neural forecaster: take its months from the cache, and train only if one is missing.

This module loads no torch, so a job whose months are all cached ends within a second.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from citelens.config.forecast import Hardware, TrainConfig
from citelens.forecast.job import BacktestJob
from citelens.forecast.neural.architecture import Architecture
from citelens.forecast.subsets import Subset, final_labels
from citelens.io.cache import cache_key
from citelens.io.costs import NO_COST, Stopwatch, ledger, total
from citelens.io.fingerprints import fingerprint
from citelens.io.progress import log
from citelens.io.ragged import RaggedArrays
from citelens.text.months import format_month


class TrainingRun(NamedTuple):
    """What is trained: an architecture on a pretrained encoder, with one seed and one point of the grid."""

    architecture: Architecture
    config: TrainConfig  # Its `epochs` and `rate` have one value each.
    seed: int
    checkpoint: Path
    inputs: Path  # each paper's tokens, or its frozen features

    @classmethod
    def of(cls, job: BacktestJob) -> Self:
        """Return the run that a job of a neural method asks for."""
        architecture = job.method.entry.architecture
        assert architecture and job.checkpoint and job.prepared
        return cls(architecture, TrainConfig(**job.settings), job.seed, job.checkpoint, job.prepared)

    def cache_keys(self, subsets: list[Subset], hardware: Hardware) -> list[str]:
        """Return each month's cache key. It includes the key of the month before, which it continues."""
        papers = RaggedArrays(self.inputs).fingerprints
        settings = (self.architecture, self.config.plain(), self.seed, self.checkpoint.name)
        keys = [cache_key("forecast.neural", settings, hardware.result_settings())]
        for subset in subsets:
            keys.append(fingerprint(keys[-1], subset.key(papers)))
        return keys[1:]


class MonthResult(NamedTuple):
    """What training for one month gives."""

    predictions: np.ndarray  # [test paper]
    curve: np.ndarray  # [point, (epoch, mean training loss since the last point, development rho or NaN)]


@dataclass(frozen=True)
class Development:
    """The development month's papers with their final labels. They score a curve, and shape no forecast."""

    rows: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, job: BacktestJob) -> Self | None:
        """Return the job's development papers, if it has any."""
        if job.development is None:
            return None
        return cls(job.development.test, final_labels(job.open_corpus())[job.development.test])


def backtest(job: BacktestJob) -> pd.DataFrame:
    """Return the predictions for the job's months, with the training curve in `attrs["curve"]`."""
    run, hardware = TrainingRun.of(job), job.config.hardware
    keys = run.cache_keys(job.subsets, hardware)
    months = [MonthResult(*entry) for key in keys if (entry := job.cache.get(key))]
    log.info("%d of %d months are new", len(keys) - len(months), len(keys))
    if len(months) < len(keys):
        stopwatch = Stopwatch()
        from citelens.forecast.neural.training_loop import train_months  # It loads torch.

        months, _ = train_months(
            run,
            job.subsets,
            hardware,
            job.state_file,
            job.keep_state,
            not job.cache.bypass,
            Development.of(job),
        )
        resumed = ledger.reused.get(str(job.state_file), NO_COST)
        cost = total([stopwatch.lap(), resumed]).share(len(keys))
        for key, month in zip(keys, months, strict=True):
            job.cache.put(key, month, cost)
    table = job.table(month.predictions for month in months)
    table.attrs["curve"] = curve_records(job.subsets, months)
    return table


def curve_records(subsets: list[Subset], months: list[MonthResult]) -> list[dict[str, Any]]:
    """Return the months' training curves as plain records: month, epoch, loss and development_rho."""
    return [
        {
            "month": format_month(subset.month),
            "epoch": epoch,
            "loss": loss,
            "development_rho": None if np.isnan(rho) else rho,
        }
        for subset, month in zip(subsets, months, strict=True)
        for epoch, loss, rho in month.curve.tolist()
    ]
