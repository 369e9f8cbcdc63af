"""Which papers a user's citations table covers. The others' citations are unknown, which is not zero."""

from collections import Counter
from collections.abc import Iterable
from zlib import crc32

import numpy as np

from citelens.corpus.schema import Row
from citelens.text.months import UNKNOWN, DateRange, date_of

WELL_CITED = 3  # linked references. A complete table surely has a row for a paper with this many
MIN_WELL_CITED, MIN_LISTED_SHARE = 10, 0.8
MIN_PAPERS_BEFORE_TABLE = 30
STRAY_ROW_RATE = 0.02  # how often a period outside the table has a row, against one inside it
MAX_ROW_CHANCE = 0.7
SWITCH_COST = 7  # the negative log probability that coverage starts or ends at a given period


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
    start, end = min(date.earliest for date in dates), max(date.latest for date in dates)

    months = {paper["paper_id"]: month for paper in papers if (month := date_of(paper).latest) != UNKNOWN}
    uncovered = _in_uncovered_periods(months, first_cited, max(date.earliest for date in dates))
    if sum(month + 12 < start for month in months.values()) >= MIN_PAPERS_BEFORE_TABLE:
        uncovered |= {name for name, month in months.items() if month < start}

    references = Counter(name for name, date in linked if start <= date.latest <= end)
    candidates = {paper["paper_id"] for paper in papers} - uncovered
    return uncovered | _outside_selection(candidates, set(first_cited), references)


def _outside_selection(papers: set[str], listed: set[str], references: Counter[str]) -> set[str]:
    """Return the papers left out by a table that is for a selection of them, as their linked references show.

    The selection's uncited papers have no row either. So that the forecasts' level stays right, as many
    papers with neither a row nor a linked reference keep their count of zero.
    """
    well_cited = {name for name in papers if references[name] >= WELL_CITED}
    selected_share = len(well_cited & listed) / max(1, len(well_cited))
    if len(well_cited) < MIN_WELL_CITED or selected_share >= MIN_LISTED_SHARE:
        return set()
    unreferenced = papers - references.keys()
    n_uncited = max(0, round(selected_share * len(unreferenced)) - len(unreferenced & listed))
    uncited = sorted(unreferenced - listed, key=lambda name: (crc32(name.encode()), name))[:n_uncited]
    return papers - listed - set(uncited)


def _in_uncovered_periods(months: dict[str, int], first_cited: dict[str, int], end: int) -> set[str]:
    """Return the papers of the periods that have far fewer rows than papers of their age should have."""
    delays = np.sort([first_cited[name] - month for name, month in months.items() if name in first_cited])
    if not len(delays):
        return set()
    periods, period_of, sizes = np.unique([*months.values()], return_inverse=True, return_counts=True)
    listed = np.bincount(period_of, [name in first_cited for name in months])
    # The chance of a row is the share of papers ever cited, times the share of those cited by this age.
    cited_by_age = np.searchsorted(delays, end - periods, side="right") / len(delays)
    chance = np.clip(listed.sum() / sizes[listed > 0].sum() * cited_by_age, 1e-9, MAX_ROW_CHANCE)
    log_likelihoods = [
        listed * np.log(rate) + (sizes - listed) * np.log1p(-rate)
        for rate in (chance, STRAY_ROW_RATE * chance)
    ]
    outside = _viterbi(np.column_stack(log_likelihoods)) == 1
    return {name for name, period in zip(months, period_of, strict=True) if outside[period]}


def _viterbi(log_likelihoods: np.ndarray) -> np.ndarray:
    """Return the likeliest state of each step of a two-state hidden Markov model that starts in state 0."""
    transitions = -SWITCH_COST * (1 - np.eye(2))
    best, origins = transitions[0], []
    for step in log_likelihoods:
        paths = best[:, None] + transitions
        origins.append(paths.argmax(0))
        best = paths.max(0) + step
    states = [best.argmax()]
    for origin in origins[:0:-1]:
        states.append(origin[states[-1]])
    return np.array(states[::-1])
