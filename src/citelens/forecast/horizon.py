"""Up to which month a corpus's citations are complete, and which months can be forecast."""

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

STRAY_SHARE = 0.1  # of a usual month's citations
MIN_GAP_MONTHS = 4
MIN_CITED_PAPERS = 20  # among the training papers


def last_covered_month(citation_months: np.ndarray) -> int:
    """Return the last month with its usual citations, or 0. Stray later dates do not count."""
    regular = citation_months[citation_months <= last_regular_month(citation_months)]
    months, counts = np.unique(regular, return_counts=True)
    end = len(months) - 1
    while end > 0 and counts[end] < STRAY_SHARE * np.median(counts[max(0, end - YEAR) : end]):
        end -= 1
    # Citations that resume after an unusual gap in the last year cannot fill it.
    gaps = np.diff(months)
    for place in range(1, end):
        unusual = gaps[place] >= max(MIN_GAP_MONTHS, 1 + 2 * gaps[max(0, place - 2 * YEAR) : place].max())
        if unusual and months[end] - months[place + 1] < YEAR:
            return int(months[place])
    return int(months[end]) if len(months) else 0


def label_month(corpus: Corpus, month: int) -> int:
    """Return the month up to which citations can be counted in this month.

    That is the month itself, or the last December where most citations are dated only by year.
    """
    return last_december(month) if year_only_share(corpus, month) > MAX_YEAR_ONLY_SHARE else month


def citation_horizon(corpus: Corpus, citations_until: str | None) -> int:
    """Return the last month whose citations are complete, or 0 if none has a date."""
    dated = corpus.citations[corpus.citations.known != UNKNOWN]
    if dated.empty:
        return 0
    monthly = dated[dated.month != UNKNOWN]
    horizon = last_covered_month(monthly.month.to_numpy())
    if (monthly.citing >= 0).all():
        horizon = min(horizon, last_regular_month(corpus.papers.month.to_numpy()))
    if len(monthly) < (1 - MAX_YEAR_ONLY_SHARE) * len(dated):
        # The last year may be unfinished, unless the citations with months reach its end.
        december = last_covered_month(YEAR * dated.year[dated.month == UNKNOWN].to_numpy(int) + YEAR - 1)
        horizon = december if horizon >= december else december - YEAR
    if citations_until:
        horizon = parse_month(citations_until)
    if fetched_until := read_summary(corpus.folder)["citations_until"]:
        horizon = min(horizon, parse_month(fetched_until))
    return label_month(corpus, horizon)


def trainable_months(corpus: Corpus, horizon: int, train_months: int, min_train_papers: int) -> list[int]:
    """Return the months that have papers, and enough training papers whose first year is over and known."""
    months = corpus.papers.month.to_numpy()
    labelled, cited = corpus.papers.labelled.to_numpy(), cumulative_counts(corpus)[:, YEAR] > 0
    first_cited = corpus.citations.groupby("cited").known.min().reindex(range(len(corpus))).to_numpy()
    text_known, trainable = corpus.papers.text_known.to_numpy(), []
    for month in np.unique(months[months <= last_regular_month(months)]).tolist():
        now = label_month(corpus, min(month, horizon))
        training = labelled & (months >= month - train_months) & (months <= now - YEAR)
        n_cited = np.sum(training & cited & (first_cited <= now) & (text_known <= now))
        if training.sum() >= min_train_papers and n_cited >= min(MIN_CITED_PAPERS, min_train_papers / 2):
            trainable.append(month)
    return trainable
