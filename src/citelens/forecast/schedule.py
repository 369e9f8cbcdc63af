"""Which months the forecasting study has a subset for. Months are integers: 12 * year + month - 1."""

from collections.abc import Sequence

from citelens.text.months import parse_month


def subset_months(usable: Sequence[int], dev_month: str | None, n_subsets: int) -> list[int]:
    """Return the usable months from `dev_month` on or, if that is not set, the last `n_subsets` of them.

    The first is the development month, and the others are the test months.
    """
    if dev_month:
        return [month for month in usable if month >= parse_month(dev_month)]
    return list(usable[-n_subsets:])
