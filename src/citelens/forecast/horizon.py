"""Find the last month whose citations are complete, the *horizon*, and the months that can be forecast.

A paper's label is its number of citations in its first year, so a label is final only if that year ends by
the horizon. Months are integers (12 * year + month - 1), and `UNKNOWN` stands for a missing one. A citation's
`known` is the month by which it had surely been made, which is December if it is dated only by year.
"""

import numpy as np

from citelens.corpus.period import last_regular_month
from citelens.corpus.view import Corpus, read_summary
from citelens.forecast.imputation import (
    MAX_YEAR_ONLY_SHARE,
    YEAR,
    cumulative_counts,
    last_december,
    year_only_share,
)
from citelens.text.months import UNKNOWN, parse_month

STRAY_SHARE = 0.1  # A last month with less than this share of a usual month's citations is not complete.
MIN_GAP_MONTHS = 4  # A shorter step from one month with citations to the next is never a gap in the data.
MIN_CITED_PAPERS = 20  # This many of a month's training papers must have a citation.


def last_covered_month(citation_months: np.ndarray) -> int:
    """Return the last month that has its usual number of citations, or 0. Stray later dates do not count."""
    regular = citation_months[citation_months <= last_regular_month(citation_months)]
    months, counts = np.unique(regular, return_counts=True)
    if not len(months):
        return 0
    last = len(months) - 1
    while last > 0 and counts[last] < STRAY_SHARE * np.median(counts[max(0, last - YEAR) : last]):
        last -= 1
    # Citations that resume after an unusual gap in the last year cannot fill it, so coverage ends before it.
    gaps = np.diff(months)
    for index in range(1, last):
        longest_earlier_gap = gaps[max(0, index - 2 * YEAR) : index].max()
        is_unusual = gaps[index] >= max(MIN_GAP_MONTHS, 1 + 2 * longest_earlier_gap)
        if is_unusual and months[last] - months[index + 1] < YEAR:
            return int(months[index])
    return int(months[last])


def label_month(corpus: Corpus, month: int) -> int:
    """Return the month up to which citations can be counted in this month.

    That is the month itself, or the last December where most citations are dated only by year.
    """
    return last_december(month) if year_only_share(corpus, month) > MAX_YEAR_ONLY_SHARE else month


def citation_horizon(corpus: Corpus, citations_until: str | None) -> int:
    """Return the last month whose citations are complete, or 0 if none has a date.

    `citations_until`, a "YYYY-MM" from the config, replaces the estimate from the citations' dates. Neither
    can be later than the month up to which the citations were fetched.
    """
    dated = corpus.citations[corpus.citations.known != UNKNOWN]
    if dated.empty:
        return 0
    with_month = dated[dated.month != UNKNOWN]
    horizon = last_covered_month(with_month.month.to_numpy())
    # Citations that all come from corpus papers end where the corpus does.
    if (with_month.citing >= 0).all():
        horizon = min(horizon, last_regular_month(corpus.papers.month.to_numpy()))
    if len(with_month) < (1 - MAX_YEAR_ONLY_SHARE) * len(dated):
        # Most have only a year. The last year may be unfinished, unless those with months reach its end.
        years = dated.year[dated.month == UNKNOWN].to_numpy(int)
        december = last_covered_month(YEAR * years + YEAR - 1)
        horizon = december if horizon >= december else december - YEAR
    if citations_until:
        horizon = parse_month(citations_until)
    if fetched_until := read_summary(corpus.folder)["citations_until"]:
        horizon = min(horizon, parse_month(fetched_until))
    return label_month(corpus, horizon)


def trainable_months(corpus: Corpus, horizon: int, train_months: int, min_train_papers: int) -> list[int]:
    """Return the months that have papers, and enough training papers whose first year is over and known.

    Training papers are from the `train_months` months before, and enough of them must have been cited.
    """
    months = corpus.papers.month.to_numpy()
    is_labelled = corpus.papers.labelled.to_numpy()  # whether the paper's citations are known
    text_known = corpus.papers.text_known.to_numpy()  # the month of its stored, maybe revised, text
    is_cited = cumulative_counts(corpus)[:, YEAR] > 0
    first_cited = corpus.citations.groupby("cited").known.min().reindex(range(len(corpus))).to_numpy()
    min_cited_papers = min(MIN_CITED_PAPERS, min_train_papers / 2)
    trainable = []
    for month in np.unique(months[months <= last_regular_month(months)]).tolist():
        labels_until = label_month(corpus, min(month, horizon))
        is_training = is_labelled & (months >= month - train_months) & (months <= labels_until - YEAR)
        n_cited = np.sum(
            is_training & is_cited & (first_cited <= labels_until) & (text_known <= labels_until)
        )
        if is_training.sum() >= min_train_papers and n_cited >= min_cited_papers:
            trainable.append(month)
    return trainable
