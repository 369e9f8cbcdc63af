"""Update first-day forecasts with the citation totals of papers whose first year was not over at the count.

One total for each paper shows nothing of how citations go on, so no regression can be fitted. The update is
the prior of `regression`, and only the share of a first year's citations that has come by each age is
estimated. Ages are in months.
"""

import numpy as np
import pandas as pd

from citelens.forecast.imputation import YEAR
from citelens.forecast.later.regression import PRIOR, Inputs
from citelens.forecast.later.update import later_table

GROWTH_EXPONENTS = np.linspace(
    1, 3, 41
)  # In its first year, a paper's total grows like such a power of its age.


def update_with_totals(first_day: np.ndarray, totals: np.ndarray, ages: np.ndarray) -> pd.DataFrame:
    """Return the columns of `later_table` for all the papers of a corpus. Unknown inputs are NaN.

    All is missing for a paper that was over a year old, since its total includes later citations.
    """
    so_far = np.where(ages <= YEAR, totals, np.nan)
    is_running = (ages < YEAR) & ~np.isnan(so_far + first_day)
    elapsed = (ages[is_running] + 1) / (YEAR + 1)
    # The exponent is that with which the forecasts best account for all the citations so far.
    expected_so_far = elapsed ** GROWTH_EXPONENTS[:, None] @ first_day[is_running]
    exponent = GROWTH_EXPONENTS[np.abs(expected_so_far - so_far[is_running].sum()).argmin()]
    shares = elapsed**exponent
    means, shapes = np.full((2, len(ages)), np.nan)
    inputs = Inputs(first_day[is_running], so_far[is_running], shares)
    means[is_running], shapes[is_running] = PRIOR.predict(inputs, 1 - shares)
    return later_table(so_far, ages == YEAR, means, shapes)
