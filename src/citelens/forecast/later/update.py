"""Update first-day forecasts with the citations that were known at the end of a later month.

Months are integers (12 * year + month - 1), and ages are in months. A paper's *row* is its position in the
corpus. Its first year runs from its month to the age of 12 months, and its *first-day forecast* is the count
that the model of its month expected, before any citation to it was known.
"""

import numpy as np
import pandas as pd

from citelens.corpus.view import Corpus
from citelens.forecast.fused.negative_binomial import summarize_counts
from citelens.forecast.imputation import YEAR, cumulative_counts
from citelens.forecast.later.regression import Inputs, Regression, fit

WINDOW_MONTHS = 48  # The papers that passed an age within this many months are learned from.
HALF_LIFE_MONTHS = 24  # A paper's weight halves with this much time since it passed that age.
_FORECAST_COLUMNS = ["updated_score", "updated_expected", "updated_low", "updated_high"]
_COUNT_COLUMNS = ["citations_so_far", "observed", "updated_low", "updated_high"]


def later_table(
    so_far: np.ndarray, is_over: np.ndarray, means: np.ndarray, shapes: np.ndarray
) -> pd.DataFrame:
    """Return a line for each paper, given the distribution of its citations still to come, or NaN.

    `citations_so_far` counts those of the first year, and `observed` repeats it once that year is over. The
    other columns forecast the year's total: `updated_score` is the mean of log(count + 1), `updated_expected`
    the mean count, of which `expected_to_come` is not yet known, and `updated_low` and `updated_high` are the
    ends of the 80% interval.
    """
    observed = np.where(is_over, so_far, np.nan)
    forecasts = np.column_stack([np.log1p(observed), observed, observed, observed])
    is_running = ~np.isnan(means)
    forecasts[is_running] = summarize_counts(means[is_running], shapes[is_running], so_far[is_running])
    table = pd.DataFrame(forecasts, columns=_FORECAST_COLUMNS)
    table.insert(0, "citations_so_far", so_far)
    table = table.assign(expected_to_come=table.updated_expected - so_far, observed=observed)
    return table.astype(dict.fromkeys(_COUNT_COLUMNS, "Int64"))


class Updater:
    """The later forecasts as of one month. It fits a regression for each age that it is asked about.

    Args:
        view: The corpus as of that month, up to which its citations must be complete.
        first_day: The first-day forecast of every row of the view, or NaN where there is none.
    """

    def __init__(self, view: Corpus, first_day: np.ndarray) -> None:
        self._first_day = first_day[: len(view)]
        self._counts = cumulative_counts(view)  # [paper, age]
        # The age is negative for a paper without a month, and for one whose citations are unknown.
        self._ages = np.where(view.papers.labelled, view.until - view.papers.month, -1)
        # The forecast of a text that was revised after this month could not have been made yet.
        self._is_trainable = ~np.isnan(self._first_day) & (view.papers.text_known.to_numpy() <= view.until)
        is_finished = (self._ages >= YEAR) & (self._ages <= WINDOW_MONTHS)
        # The added ramp gives every month of age a share above 0.
        totals = self._counts[is_finished].sum(0) + np.linspace(0.1, 1, YEAR + 1)
        self._shares = totals / totals[YEAR]  # [age]: of a first year's citations
        self._regressions: dict[int, Regression] = {}

    def forecast(self, rows: np.ndarray) -> pd.DataFrame:
        """Return the rows' `later_table`, in order. All is missing where the citations are unknown."""
        is_in_view = (rows >= 0) & (rows < len(self._ages))
        ages = np.full(len(rows), -1)
        ages[is_in_view] = self._ages[rows[is_in_view]]
        so_far, first_day = np.full((2, len(rows)), np.nan)
        so_far[ages >= 0] = self._counts[rows[ages >= 0], YEAR]
        first_day[ages >= 0] = self._first_day[rows[ages >= 0]]

        means, shapes = np.full((2, len(rows)), np.nan)
        is_running = (ages < YEAR) & ~np.isnan(first_day)
        for age in np.unique(ages[is_running]).tolist():
            chosen = is_running & (ages == age)
            inputs = Inputs(first_day[chosen], so_far[chosen], self._shares[age])
            means[chosen], shapes[chosen] = self._regression(age).predict(inputs, 1 - self._shares[age])
        return later_table(so_far, ages >= YEAR, means, shapes)

    def _regression(self, age: int) -> Regression:
        """Return the regression for this age, fitted on what older papers have gained since they had it."""
        if age not in self._regressions:
            months_since = self._ages - age
            rows = np.flatnonzero(self._is_trainable & (months_since > 0) & (months_since <= WINDOW_MONTHS))
            counts_then = self._counts[rows, age]
            self._regressions[age] = fit(
                Inputs(self._first_day[rows], counts_then, self._shares[age]),
                gains=self._counts[rows, YEAR] - counts_then,
                exposure=self._shares[np.minimum(self._ages[rows], YEAR)] - self._shares[age],
                weights=0.5 ** (months_since[rows] / HALF_LIFE_MONTHS),
            )
        return self._regressions[age]
