"""Record the forecasts of new papers when they are made, and say later how those forecasts fared.

The record is a folder of Parquet files that are only ever added. It is no output of the workflow, so no rerun
changes it. It keeps each paper's first forecast with its citations on that day, and a forecast is judged by
the citations that came *after* it. Once a paper is a year old, its count is recorded too, to test the
forecast's interval. Months are integers (12 * year + month - 1), and a row is a paper's place in the corpus.
"""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.corpus.period import last_regular_month
from citelens.forecast.accuracy import measure_accuracy
from citelens.forecast.imputation import YEAR
from citelens.io.atomic import atomic_write
from citelens.query.known_forecasts import known_forecasts
from citelens.query.results_store import ResultsStore
from citelens.text.months import UNKNOWN, parse_month

FOLDER = "track_record"  # It lies in the corpus's folder of the results.
NEW_MONTHS = 3  # The papers of the corpus's so many newest months count as new.
FIRST_YEAR_AGES = (YEAR, YEAR + 1)  # A count at one of these ages, in months, is that of the first year.
_SERVICES = {"s2": "Semantic Scholar", "openalex": "OpenAlex"}
_TIME = "datetime64[us, UTC]"
_FORECASTS = {
    "paper_id": "str",
    "title": "str",
    "month": "str",
    "made": _TIME,
    **dict.fromkeys(("score", "expected", "low", "high", "percentile", "n_references"), "float"),
    "citations_then": "float",
    "age_then": "float",
    "counted_by": "str",
}
_FIRST_YEARS = {"paper_id": "str", "made": _TIME, "first_year": "float", "counted_by": "str"}
SUMMARY_COLUMNS = {
    "made": "str",
    "papers": "int",
    "citations_since": "Int64",
    **dict.fromkeys(("rho", "rho_low", "rho_high", "references_rho", "top_tenth_share"), "float"),
    "first_years": "int",
    "within_interval": "float",
}
ABOUT = (
    "Forecasts by the month in which they were recorded, against the citations that came afterwards. "
    "rho compares the ranks of papers of one month that were forecast together"
)
NO_RECORD = "No forecast has been recorded yet. `citelens follow` and `citelens update` record them"


def append_track_record(results: Path, corpus: str) -> int:
    """Record the new papers' forecasts and the finished first years. Return the number of forecasts."""
    results_store = ResultsStore(results, corpus)
    if not results_store.has_forecasts:
        return 0
    folder = results / corpus / FOLDER
    recorded = _read(folder / "forecasts", _FORECASTS)
    now = _present_counts(results_store)
    forecasts = _new_forecasts(results_store, now, recorded)
    _append(folder / "forecasts", forecasts, _FORECASTS)

    due = recorded[recorded.age_then < YEAR].merge(now.drop(columns="month"), on=["paper_id", "counted_by"])
    due = due[due.age.isin(FIRST_YEAR_AGES) & due.citations.notna()]
    due = due[~due.paper_id.isin(_read(folder / "first_years", _FIRST_YEARS).paper_id)]
    _append(folder / "first_years", due.assign(first_year=due.citations), _FIRST_YEARS)
    return len(forecasts)


def recorded_forecasts(results_store: ResultsStore) -> pd.DataFrame:
    """Return each recorded forecast, with its paper's `citations_since` and `first_year` count, if known.

    A paper whose citations are now counted by another service has neither, since services count differently.
    """
    folder = results_store.results / results_store.name / FOLDER
    table = _read(folder / "forecasts", _FORECASTS)
    now = _present_counts(results_store)[["paper_id", "counted_by", "citations"]]
    table = table.merge(now, "left", ["paper_id", "counted_by"])
    # Where no count was known on the forecast's day, all of today's citations were still to be learned.
    table["citations_since"] = (table.pop("citations") - table.citations_then.fillna(0)).clip(lower=0)
    table = table.merge(_read(folder / "first_years", _FIRST_YEARS)[["paper_id", "first_year"]], "left")
    table.attrs["about"] = "Each paper's first forecast, and its citations since" if len(table) else NO_RECORD
    return table


def track_record(results_store: ResultsStore) -> pd.DataFrame:
    """Return how the forecasts of each month have fared. What there is too little evidence for is missing."""
    forecasts = recorded_forecasts(results_store)
    by_month = forecasts.groupby(forecasts.made.dt.strftime("%Y-%m"))
    lines = [{"made": month} | _summarize(group) for month, group in by_month]
    table = pd.DataFrame(lines, columns=list(SUMMARY_COLUMNS)).astype(SUMMARY_COLUMNS)
    table.attrs["about"] = ABOUT if lines else NO_RECORD
    return table


def _summarize(forecasts: pd.DataFrame) -> dict[str, Any]:
    finished = forecasts.dropna(subset=["first_year", "low", "high"])
    counted = forecasts.dropna(subset="citations_since")
    line = {
        "papers": len(forecasts),
        "citations_since": counted.citations_since.sum() if len(counted) else None,
        "first_years": len(finished),
        "within_interval": finished.first_year.between(finished.low, finished.high).mean(),
    }
    cohorts = counted.groupby(["made", "month"], dropna=False).ngroup()
    # Papers that have had no time to be cited say nothing yet, and would pull rho towards 0.
    is_informative = counted.citations_since.groupby(cohorts).transform("nunique") > 1
    counted, cohorts = counted[is_informative], cohorts[is_informative]
    columns = (counted.score, counted.n_references, counted.citations_since, cohorts)
    accuracy = measure_accuracy(*(column.to_numpy() for column in columns), target="", held_out="")
    if not accuracy:
        return line
    is_top = (
        counted.score.groupby(cohorts).rank(method="first", ascending=False)
        <= (cohorts.groupby(cohorts).transform("size") / 10).round()
    )
    return line | {
        "rho": accuracy.rho,
        "rho_low": accuracy.low,
        "rho_high": accuracy.high,
        "references_rho": accuracy.baseline_rho,
        "top_tenth_share": counted.citations_since[is_top].sum() / counted.citations_since.sum(),
    }


def _present_counts(results_store: ResultsStore) -> pd.DataFrame:
    """Return each row's `citations` so far, its `age` in months when they were counted, and who counted."""
    corpus = results_store.corpus
    totals = results_store.cited_by
    months = corpus.papers.month.to_numpy()
    counted = np.full(len(corpus), float(last_regular_month(months)))
    if totals.cited_by.count() > len(corpus) / 2:
        citations = totals.cited_by.to_numpy(float, na_value=np.nan)
        counted = totals.cited_by_date.map(parse_month, na_action="ignore").to_numpy(float, na_value=np.nan)
        all_ids = (name for ids in corpus.details("ids").ids if ids is not None for name in ids)
        databases = Counter(name.partition(":")[0] for name in all_ids)
        usual = (title for prefix, title in _SERVICES.items() if databases[prefix] > len(corpus) / 2)
        counted_by = next(usual, "the export")
    else:
        n_links = np.bincount(corpus.citations.cited, minlength=len(corpus))
        citations, counted_by = np.where(corpus.papers.labelled, n_links, np.nan), "dated citations"
    ages = np.where(months == UNKNOWN, np.nan, counted - months)
    return results_store.papers[["paper_id", "month"]].assign(
        citations=citations, age=ages, counted_by=counted_by
    )


def _new_forecasts(results_store: ResultsStore, now: pd.DataFrame, recorded: pd.DataFrame) -> pd.DataFrame:
    """Return the forecasts of the newest papers that have none on record, back to the last recorded month."""
    known = results_store.corpus.papers.known.to_numpy()  # By this month, each paper had surely appeared.
    first_month = last_regular_month(known) - NEW_MONTHS + 1
    if recorded.month.notna().any():
        first_month = min(first_month, parse_month(recorded.month.dropna().max()))
    rows = np.flatnonzero((known >= first_month) & (known != UNKNOWN) & ~now.paper_id.isin(recorded.paper_id))
    if not len(rows):
        return recorded[:0]
    citing = pd.read_parquet(results_store.snapshot.tables / "references.parquet", columns=["paper_id"])
    papers = (
        now.iloc[rows]
        .reset_index(drop=True)
        .rename(columns={"citations": "citations_then", "age": "age_then"})
    )
    papers["title"] = results_store.papers.title.to_numpy()[rows]
    papers["n_references"] = papers.paper_id.map(citing.paper_id.value_counts())
    forecasts = known_forecasts(results_store, rows, None)[["score", "expected", "low", "high", "percentile"]]
    return papers.join(forecasts).dropna(subset="score")


def _append(folder: Path, lines: pd.DataFrame, columns: dict[str, str]) -> None:
    """Add the lines as a new file, with the present time as `made`."""
    if len(lines):
        now = datetime.now(UTC)
        with atomic_write(folder / f"{now:%Y-%m-%dT%H%M%S.%f}.parquet") as file:
            lines.assign(made=now)[list(columns)].astype(columns).to_parquet(file, index=False)


def _read(folder: Path, columns: dict[str, str]) -> pd.DataFrame:
    """Return the lines of a folder's files. If two updates raced to record a paper, the first counts."""
    tables = [pd.read_parquet(file) for file in sorted(folder.glob("[0-9]*.parquet"))]
    table = pd.concat(tables) if tables else pd.DataFrame(columns=list(columns)).astype(columns)
    return table.drop_duplicates("paper_id", ignore_index=True)
