"""One forecasting job: a method, a seed and a point of the grid, over some months."""

from pathlib import Path
from typing import Any, NamedTuple

from citelens.config.forecast import Hardware, Recipe
from citelens.corpus.pieces import Pieces
from citelens.forecast.predictions import write_run
from citelens.forecast.subsets import Subset
from citelens.grid import Point


class Forecasting(NamedTuple):
    method: str
    settings: dict[str, Any]
    hardware: dict[str, Any]
    prepared: Path  # hashed words, tokens or frozen features
    checkpoint: Path | None

    def run(self, point: Point, seed: int, subsets: list[Subset], out: Path) -> None:
        # Each kind imports its own libraries, which take seconds to load.
        if self.checkpoint:
            from citelens.forecast.neural.backtest import Run, backtest

            recipe = Recipe(**self.settings)
            run = Run(
                self.method, recipe, seed, point["epochs"], point["rate"], self.checkpoint, self.prepared
            )
            forecasts, _ = backtest(run, subsets, Hardware(**self.hardware), out.with_suffix(".resume"))
        else:
            from citelens.forecast import tfidf

            forecasts = tfidf.backtest(
                Pieces(self.prepared), subsets, penalty=point["penalty"], **self.settings
            )
        write_run(out, self.method, seed, subsets, forecasts)
