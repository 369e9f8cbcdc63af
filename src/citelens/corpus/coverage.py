"""Infer which papers a user's citations table covers. The others' citations are unknown, not zero.

A table may be for only some years of the corpus, or for a selection of its papers. A paper is "listed" if the
table has a row that cites it. A month is the integer `12 * year + month - 1`.
"""

from collections import Counter
from collections.abc import Iterable
from zlib import crc32

import numpy as np

from citelens.corpus.schema import Row
from citelens.text.months import UNKNOWN, DateRange, date_of

WELL_CITED = 3  # A complete table surely lists a paper with this many linked references to it.
MIN_WELL_CITED = 10  # It takes this many well-cited papers to judge whether the table is for a selection.
MIN_LISTED_SHARE = 0.8  # A table that lists a smaller share of them is for a selection.
MIN_PAPERS_BEFORE_TABLE = 30  # This many papers over a year before its first citation show a late start.
UNCOVERED_LISTING_RATIO = 0.02  # A paper is listed this much less often in a period that is not covered.
MAX_LISTING_PROBABILITY = 0.7  # No covered period is expected to have a larger share of its papers listed.
SWITCH_COST = 7  # This is the negative log probability that coverage starts or ends at a given period.


def uncovered_papers(
    papers: list[Row], table: list[Row], linked: Iterable[tuple[str, DateRange]]
) -> set[str]:
    """Return the ids of the papers whose citations the table does not hold.

    `table` has the usable citations, and `linked` has the cited paper and the date of each linked reference.
    A paper without a row is uncited, unless the evidence shows that the table leaves it out.
    """
    first_cited: dict[str, int] = {}
    for row in table:
        first_cited[row["cited_id"]] = min(date_of(row).latest, first_cited.get(row["cited_id"], UNKNOWN))
    dates = [date for date in map(date_of, table) if date.latest != UNKNOWN]
    if not dates:
        return set()
    start = min(date.earliest for date in dates)
    end = max(date.latest for date in dates)
    surely_reached = max(date.earliest for date in dates)

    months = {paper["paper_id"]: date_of(paper).latest for paper in papers}
    months = {paper_id: month for paper_id, month in months.items() if month != UNKNOWN}
    uncovered = _in_uncovered_periods(months, first_cited, surely_reached)
    if sum(month + 12 < start for month in months.values()) >= MIN_PAPERS_BEFORE_TABLE:
        uncovered |= {paper_id for paper_id, month in months.items() if month < start}

    n_references = Counter(paper_id for paper_id, date in linked if start <= date.latest <= end)
    candidates = {paper["paper_id"] for paper in papers} - uncovered
    return uncovered | _outside_selection(candidates, set(first_cited), n_references)


def _outside_selection(papers: set[str], listed: set[str], n_references: Counter[str]) -> set[str]:
    """Return the papers left out by a table that is for a selection of them, as their linked references show.

    The selection's uncited papers have no row either. So that the forecasts' level stays right, as many
    papers with neither a row nor a linked reference keep their count of zero.
    """
    well_cited = {paper_id for paper_id in papers if n_references[paper_id] >= WELL_CITED}
    selected_share = len(well_cited & listed) / max(1, len(well_cited))
    if len(well_cited) < MIN_WELL_CITED or selected_share >= MIN_LISTED_SHARE:
        return set()
    unreferenced = papers - n_references.keys()
    n_uncited = max(0, round(selected_share * len(unreferenced)) - len(unreferenced & listed))
    # Ordering by a hash draws a sample that is the same in every run.
    shuffled = sorted(unreferenced - listed, key=lambda paper_id: (crc32(paper_id.encode()), paper_id))
    uncited = shuffled[:n_uncited]
    return papers - listed - set(uncited)


def _in_uncovered_periods(months: dict[str, int], first_cited: dict[str, int], end: int) -> set[str]:
    """Return the papers of the periods in which far fewer papers are listed than their age would predict.

    A period is one distinct month. A hidden Markov model labels each as covered (state 0) or not (state 1),
    with a binomial likelihood for its number of listed papers. `months` and `first_cited` give each paper's
    month and that of its first citation, and `end` is the table's last month.
    """
    delays = np.sort([first_cited[key] - month for key, month in months.items() if key in first_cited])
    if not len(delays):
        return set()
    periods, period_of, n_papers = np.unique([*months.values()], return_inverse=True, return_counts=True)
    n_listed = np.bincount(period_of, [paper_id in first_cited for paper_id in months])
    # The probability of being listed is the share of papers ever cited, times their share cited by this age.
    ever_cited = n_listed.sum() / n_papers[n_listed > 0].sum()
    cited_by_age = np.searchsorted(delays, end - periods, side="right") / len(delays)
    probability = np.clip(ever_cited * cited_by_age, 1e-9, MAX_LISTING_PROBABILITY)
    log_likelihoods = [
        n_listed * np.log(rate) + (n_papers - n_listed) * np.log1p(-rate)
        for rate in (probability, UNCOVERED_LISTING_RATIO * probability)
    ]
    outside = _viterbi(np.column_stack(log_likelihoods)) == 1
    return {paper_id for paper_id, period in zip(months, period_of, strict=True) if outside[period]}


def _viterbi(log_likelihoods: np.ndarray) -> np.ndarray:
    """Return the likeliest state of each step of a two-state hidden Markov model that starts in state 0."""
    transitions = -SWITCH_COST * (1 - np.eye(2))
    best = transitions[0]
    backpointers = []
    for step in log_likelihoods:
        paths = best[:, None] + transitions  # (previous state, state)
        backpointers.append(paths.argmax(0))
        best = paths.max(0) + step
    states = [best.argmax()]
    for previous_state in reversed(backpointers[1:]):
        states.append(previous_state[states[-1]])
    return np.array(states[::-1])
