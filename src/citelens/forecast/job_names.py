"""Says how a forecaster's backtest is split into the workflow's jobs, and names them."""

from collections.abc import Sequence
from itertools import product

from citelens.config.forecast import Forecast
from citelens.config.methods import Method
from citelens.forecast.registry import Forecaster


def backtest_jobs(method: Method[Forecaster], config: Forecast, months: Sequence[str]) -> list[str]:
    """Return "method/seed/months" for each job.

    A neural method that is trained from scratch has a job for each month. Any other has one for "all".
    """
    is_monthly = method.entry.architecture is not None and config.schedule == "scratch"
    spans = months if is_monthly else ["all"]
    seeds = config.seeds if method.entry.seeded else config.seeds[:1]
    return [f"{method.name}/{seed}/{span}" for seed, span in product(seeds, spans)]
