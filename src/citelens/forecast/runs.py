"""One forecasting job: a method, a seed and a point of the grid, over some months."""

from pathlib import Path
from typing import Any, NamedTuple

from citelens.config.forecast import Hardware, TrainConfig
from citelens.config.grid import Hyperparameters
from citelens.forecast.neural.run import TrainingRun
from citelens.forecast.predictions import write_run
from citelens.forecast.subsets import Subset
from citelens.io.cache import Cache
from citelens.io.costs import NO_COST, Stopwatch, ledger, total
from citelens.io.fingerprints import code_stamp, fingerprint
from citelens.io.progress import log
from citelens.io.ragged import RaggedArrays


class Forecasting(NamedTuple):
    method: str
    settings: dict[str, Any]
    hardware: dict[str, Any]
    prepared: Path  # hashed words, tokens or frozen features
    checkpoint: Path | None
    kept: Cache = Cache()  # each month's forecast

    def run(
        self, point: Hyperparameters, seed: int, subsets: list[Subset], out: Path, extendable: bool = False
    ) -> None:
        if self.checkpoint:
            recipe, hardware = TrainConfig(**self.settings), Hardware(**self.hardware)
            run = TrainingRun(
                self.method, recipe, seed, point["epochs"], point["rate"], self.checkpoint, self.prepared
            )
            keys = run.keys(subsets, hardware)
        else:
            words, how = (
                RaggedArrays(self.prepared),
                (code_stamp("citelens.forecast.tfidf"), self.settings, point),
            )
            keys = [fingerprint(*how, subset.key(words.stamps)) for subset in subsets]
        found = {key: kept for key in keys if (kept := self.kept.get(key)) is not None}
        new = {key: subset for key, subset in zip(keys, subsets, strict=True) if key not in found}
        log.info("%d of %d months are new", len(new), len(keys))
        stopwatch = Stopwatch()
        if new and self.checkpoint:
            from citelens.forecast.neural.backtest import backtest  # it loads torch

            state = out.with_suffix(".resume")
            made = backtest(run, subsets, hardware, state, extendable)[0]
            cost = total([stopwatch.lap(), ledger.reused.get(str(state), NO_COST)]).share(len(keys))
            found = {key: self.kept.put(key, values, cost) for key, values in zip(keys, made, strict=True)}
        elif new:
            from citelens.forecast import tfidf

            months = tfidf.backtest(words, [*new.values()], penalty=point["penalty"], **self.settings)
            for key, values in zip(new, months, strict=True):
                found[key] = self.kept.put(key, values, stopwatch.lap())
        write_run(out, self.method, seed, subsets, [found[key] for key in keys])
