"""List the papers of a period for `citelens digest`: by their forecast citations, or for a reader's library.

Nothing is used that became known after the period's end. Months are integers (12 * year + month - 1), and a
paper's row is its position in the corpus, which is sorted by date.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from citelens.io.fingerprints import fingerprint
from citelens.query.answers import QueryPaper, with_about
from citelens.query.digest_filters import near_fit, topic_fit
from citelens.query.digest_forecasts import (
    answer_with_forecasts,
    check_has_forecasts,
    forecast_note,
    forecast_scores,
)
from citelens.query.digest_period import (
    DigestPeriod,
    choose_period,
    newest_month,
    period_remarks,
    widen_for_reader,
)
from citelens.query.known_papers import KnownPapers, known_papers
from citelens.query.library import Library, Sources, describe_library, read_library
from citelens.query.library_ranking import rank_for_library
from citelens.query.periods import ALL_TIME, in_period
from citelens.query.results_store import ResultsStore
from citelens.query.shown import Shown, shown_file
from citelens.query.vectors import words_alone_note
from citelens.text.months import UNKNOWN, DateRange, format_month

if TYPE_CHECKING:
    from citelens.query.lens import Lens


class DigestQuery(NamedTuple):
    """What a digest is asked for. The fields are the options of `Lens.digest`."""

    period: DateRange | None
    library: Sources | None
    topics: Sequence[str]
    near: Sequence[QueryPaper]
    new: bool
    top: int


def digest(lens: "Lens", query: DigestQuery) -> pd.DataFrame:
    """Return the answer to a query, with the attributes that the formats and `Lens.mark_shown` need."""
    results_store = lens.results_store
    papers = results_store.papers
    file = shown_file(_reader(results_store, query)) if query.new else None
    shown = Shown.read(file) if file else None
    resume_from = (UNKNOWN if shown.since is None else shown.since) if shown else None
    period = choose_period(papers, query.period, resume_from)

    if query.library is None:
        table, note = _by_forecast(lens, query, period, shown)
    else:
        contents = read_library(lens, query.library)
        known = known_papers(results_store, period)
        library = describe_library(lens, contents, known)
        if query.period is None and not query.new:
            period = widen_for_reader(papers, period, library.copies)
            if period.rows.min(initial=known.start) < known.start:
                known = known_papers(results_store, period)
                library = describe_library(lens, contents, known)
        table = _for_library(lens, query, period, shown, known, library)
        table.attrs["skipped"] = contents.skipped
        note = _library_note(results_store, library, contents.skipped)

    filters = _describe_filters(query)
    reader = f" for {query.library.fingerprint()}" if query.library else ""
    newest = newest_month(papers)
    last_month = newest if period.months.latest == UNKNOWN else period.months.latest
    indexed = datetime.fromtimestamp(max(results_store.snapshot.modified) / 1e9, UTC)
    table.attrs |= {
        "month": last_month and format_month(last_month),
        "scope": results_store.name + filters + reader,
        "updated": f"{datetime.now(UTC) if query.new else indexed:%Y-%m-%dT%H:%M:%SZ}",
    }
    if file:
        since = None
        if query.period is None and newest is not None:
            # The next digest reaches back a month, for the papers that are announced or fetched late.
            since = format_month(max(period.months.earliest, newest - 1))
        table.attrs["shown"] = {"file": str(file), "since": since}
    not_shown = ", not shown before" if query.new else ""
    about = f"{period.words}{filters}{not_shown}, {note}"
    return with_about(table, ". ".join([about, *period_remarks(papers, period)]))


def _by_forecast(
    lens: "Lens", query: DigestQuery, period: DigestPeriod, shown: Shown | None
) -> tuple[pd.DataFrame, str]:
    """Return the papers with the highest forecasts, and the end of the heading. Any without one come last."""
    results_store = lens.results_store
    is_filtered = bool(query.topics or query.near)
    # An export has only today's forecasts. They are better than no order, and the heading says so.
    until = period.until if results_store.has_dated_forecasts else UNKNOWN
    scores = forecast_scores(results_store, period.rows, until)
    has_forecasts = not np.isnan(scores).all()
    if not (has_forecasts or is_filtered):
        check_has_forecasts(results_store, period, may_be_empty=query.new)

    known = known_papers(results_store, period) if query.near else None
    fits = _fits(lens, query, period, shown, known)
    order = np.lexsort((-fits, -scores))
    rows = period.rows[order[np.isfinite(fits[order])]]
    note = "the best fit first, since none has a forecast"
    if has_forecasts:
        note = forecast_note(results_store, period, until)
    if is_filtered and (words_alone := words_alone_note(results_store)):
        note += f". They are filtered {words_alone}"
    table = answer_with_forecasts(results_store, rows[: query.top], until)
    table.attrs["total"] = len(rows)
    return table, note


def _for_library(
    lens: "Lens",
    query: DigestQuery,
    period: DigestPeriod,
    shown: Shown | None,
    known: KnownPapers,
    library: Library,
) -> pd.DataFrame:
    """Return the papers that matter most to the library's reader, without the library's."""
    results_store = lens.results_store
    rows = np.setdiff1d(period.rows[np.isfinite(_fits(lens, query, period, shown, known))], library.copies)
    forecasts = forecast_scores(results_store, rows, period.until)
    ranking = rank_for_library(lens, known, library, rows, forecasts, query.top)
    table = answer_with_forecasts(results_store, ranking.pop("row").to_numpy(), period.until).join(ranking)
    table.attrs["total"] = len(rows)
    return table


def _fits(
    lens: "Lens", query: DigestQuery, period: DigestPeriod, shown: Shown | None, known: KnownPapers | None
) -> np.ndarray:
    """Return how well each of the period's papers fits the filters, or minus infinity if it is left out."""
    papers = lens.results_store.papers
    fits = np.zeros(len(period.rows))
    if query.topics and len(period.rows):
        n_known = in_period(papers, ALL_TIME._replace(latest=period.until)).sum()
        fits += topic_fit(lens, query.topics, period.rows, int(n_known))
    if known and query.near:
        fits += near_fit(lens, known, query.near, period.rows)
    if shown:
        fits[shown.holds(papers.iloc[period.rows])] = -np.inf
    return fits


def _reader(results_store: ResultsStore, query: DigestQuery) -> str:
    """Return a fingerprint of the corpus's place, and of the library or else the filters."""
    corpus = str(results_store.results.resolve() / results_store.name)
    return fingerprint(corpus, query.library.fingerprint() if query.library else _describe_filters(query))


def _describe_filters(query: DigestQuery) -> str:
    """Return words such as " on 'parsing' or 'tagging'", which are empty if there is no filter."""
    texts = {"on": query.topics, "near": [paper.title for paper in query.near]}
    return "".join(f" {word} '" + "' or '".join(given) + "'" for word, given in texts.items() if given)


def _library_note(results_store: ResultsStore, library: Library, skipped: list[str]) -> str:
    """Return the end of the heading of a library's digest."""
    n_papers, n_outside = len(library.titles), len(library.outside_abstracts)
    note = f"for a library of {n_papers:,} paper{'' if n_papers == 1 else 's'}"
    remarks = [f"{n_outside:,} outside the corpus"] if n_outside else []
    if skipped:
        remarks.append(f"{len(skipped):,} more could not be read")
    if remarks:
        note += f" ({'; '.join(remarks)})"
    words_alone = words_alone_note(results_store)
    return f"{note}. Texts are compared {words_alone}" if words_alone else note
