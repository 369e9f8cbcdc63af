"""The registry of forecasters: what an entry states, and the built-in entries.

The workflow reads this module while it plans, so a method's code is imported only when the method runs.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from citelens.config.forecast import Forecast, Fused, Tfidf, TrainConfig
from citelens.config.methods import Entry
from citelens.forecast.fused.variants import VARIANTS, Variant
from citelens.forecast.neural.architecture import Architecture
from citelens.forecast.published import PUBLISHED
from citelens.io.versions import VERSIONS

if TYPE_CHECKING:
    from pandas import DataFrame

    from citelens.forecast.job import BacktestJob

Backtest = Callable[["BacktestJob"], "DataFrame"]


@dataclass(frozen=True, kw_only=True)
class Forecaster(Entry):
    """The registry entry of a method that forecasts log(c + 1), where c is a paper's first-year citations."""

    # It returns the columns `row` and `prediction` for the test papers of the job's months.
    backtest: Backtest
    # What is prepared for it beside the corpus tables: hashed terms, or an encoder's tokens or frozen
    # features.
    inputs: Literal["terms", "tokens", "frozen"] | None = None
    seeded: bool = False  # whether it is random, and so runs once for each of `forecast.seeds`
    gpu: bool = False  # whether its jobs ask for a GPU where there is one
    architecture: Architecture | None = None  # of a neural method, whose months follow `forecast.schedule`
    # From its settings, the name of another method whose predictions it takes in.
    base_method: Callable[[Mapping[str, Any]], str | None] = lambda settings: None
    # Jobs of `fuse` are short, and share a cluster allocation.
    rule: Literal["backtest", "fuse"] = "backtest"


def _lazy(name: str) -> Backtest:
    """Return the function "module:function", whose module is imported at the first call."""
    return lambda job: resolve_name(name)(job)


def neural_forecaster(name: str, architecture: Architecture, **settings: Any) -> Forecaster:
    """Return the entry of a fine-tuned or frozen encoder. `settings` override `forecast.neural`."""
    return Forecaster(
        name=name,
        backtest=_lazy("citelens.forecast.neural.backtest:backtest"),
        settings=lambda config: config.neural.plain() | settings,
        schema=TrainConfig,
        grid=("epochs", "rate"),
        inputs="frozen" if architecture.frozen else "tokens",
        seeded=True,
        gpu=True,
        architecture=architecture,
        published=PUBLISHED.get(name, {}),
        version=VERSIONS["forecast.neural"],
        check_leaks=False,
    )


def _fused_forecaster(name: str, variant: Variant) -> Forecaster:
    def settings(config: Forecast) -> dict[str, Any]:
        takes_encoder = variant.text or variant.encoder
        encoder = (config.fused.encoder or variant.encoder) if takes_encoder else None
        return config.fused.plain() | {"encoder": encoder}

    return Forecaster(
        name=name,
        backtest=_lazy("citelens.forecast.fused.backtest:backtest"),
        settings=settings,
        schema=Fused,
        inputs="terms",
        base_method=lambda settings: settings["encoder"],
        baseline=not variant.text and not variant.encoder,
        rule="fuse",
        version=VERSIONS["forecast.fused"],
        check_leaks=False,
    )


FORECASTERS = [
    neural_forecaster("bert_abstract", Architecture("abstract", "mean"), max_chunks=1),
    neural_forecaster("bert_first", Architecture("body", "mean"), max_chunks=1),
    neural_forecaster(
        "schubert",
        Architecture("body", "gru"),
        max_chunks=None,
        epochs=[20, 30, 40],
        rate=[1e-3],
        batch_size=12,
        dropout=0.3,
        loss="mae",
        weight_decay=0,
        warmup=0,
        decay=False,
    ),
    neural_forecaster(
        "longformer", Architecture("body", "mean", local_attention=True), max_chunks=1, chunk_tokens=4096
    ),
    neural_forecaster("hier_first_mean", Architecture("sections", "mean"), max_chunks=1),
    neural_forecaster("hier_first_transformer", Architecture("sections", "transformer"), max_chunks=1),
    neural_forecaster("hier_split_mean", Architecture("sections", "mean")),
    neural_forecaster("hier_split_transformer", Architecture("sections", "transformer")),
    Forecaster(
        name="tfidf",
        backtest=_lazy("citelens.forecast.tfidf:backtest"),
        settings=lambda config: config.tfidf.plain(),
        schema=Tfidf,
        grid=("penalty",),
        inputs="terms",
        baseline=True,
        version=VERSIONS["forecast.tfidf"],
        check_leaks=False,
    ),
    *(_fused_forecaster(name, variant) for name, variant in VARIANTS.items()),
]
# The built-in neural methods' architectures, by name.
ARCHITECTURES = {entry.name: entry.architecture for entry in FORECASTERS if entry.architecture}
