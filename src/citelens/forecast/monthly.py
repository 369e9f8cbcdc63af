"""The simplest way to write a forecaster: one function that forecasts one month."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from citelens.forecast.registry import Backtest

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from pandas import DataFrame

    from citelens.corpus.view import Corpus
    from citelens.forecast.job import BacktestJob
    from citelens.forecast.subsets import Subset


def monthly(predict: Callable[["Corpus", "Subset", dict[str, Any], int], "ArrayLike"]) -> Backtest:
    """Return a backtest that calls `predict(corpus, subset, settings, seed)` for each month.

    `corpus` holds only what a forecast for `subset.month` may know. The function learns from the rows
    `subset.train` with `subset.labels`, and returns log(citations + 1) for the rows `subset.test`.
    """

    def backtest(job: "BacktestJob") -> "DataFrame":
        from citelens.forecast.forecast_view import forecast_view  # Planning the jobs needs no pandas.

        corpus = job.open_corpus()
        predictions = [
            predict(forecast_view(corpus, subset.month), subset, job.settings, job.seed)
            for subset in job.subsets
        ]
        return job.table(predictions)

    return backtest
