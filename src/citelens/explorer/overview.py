"""Describe a corpus as a whole: its size and accuracy, its track record, and its map.

These answers are the same for every reader, so each is computed once for an index.
"""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from citelens.errors import CitelensError
from citelens.explorer.map_labels import map_labels
from citelens.query.accuracy import accuracy_lines
from citelens.query.results_store import ResultsStore
from citelens.query.track_record import FOLDER as TRACK_RECORD_FOLDER
from citelens.query.track_record import track_record
from citelens.text.months import format_month

MAX_MAP_PAPERS = 20_000


@lru_cache(maxsize=1)
def describe_corpus(results_store: ResultsStore) -> dict[str, Any]:
    """Return the corpus's name, size and accuracy, and the months that a digest can be asked for."""
    months = sorted(results_store.papers.month.dropna().unique())
    try:
        accuracy = accuracy_lines(results_store)
        if results_store.has_dated_forecasts and not results_store.has_totals_model:
            months = [format_month(month) for month in results_store.forecast["months"]]
    except CitelensError as error:  # The forecast stage has not been run.
        accuracy = [str(error)]
    return {
        "name": results_store.name,
        "papers": len(results_store.papers),
        "months": months,
        "has_forecasts": results_store.has_forecasts,
        "accuracy": accuracy,
    }


def describe_track_record(results_store: ResultsStore) -> dict[str, Any]:
    """Return the track record. It is computed once for each state of its files, since that takes long."""
    files = (results_store.results / results_store.name / TRACK_RECORD_FOLDER).glob("*/*.parquet")
    return _summarize_track_record(results_store, frozenset(files))


@lru_cache(maxsize=1)
def _summarize_track_record(results_store: ResultsStore, files: frozenset[Path]) -> dict[str, Any]:
    table = track_record(results_store)
    return {"about": table.attrs["about"], "months": json.loads(table.to_json(orient="records"))}


@lru_cache(maxsize=1)
def describe_map(results_store: ResultsStore) -> dict[str, Any]:
    """Return the part of the map that is the same for every library."""
    saved, papers = results_store.search, results_store.papers
    rows = np.unique(np.linspace(0, len(papers) - 1, MAX_MAP_PAPERS).round().astype(int))
    places = saved["map.places"][rows]
    x, y = places.astype(float).round(4).T.tolist()
    titles = papers.title.iloc[rows].tolist()
    return {
        "id": papers.paper_id.iloc[rows].tolist(),
        "title": titles,
        "x": x,
        "y": y,
        "region": saved["map.regions"][rows].tolist(),
        "labels": map_labels(titles, places),
    }
