"""List what a corpus paper cites, and which corpus papers cite it.

A paper's row is its position in the corpus, which is sorted by date.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from citelens.corpus.schema import Row, read_columns
from citelens.corpus.view import OUTSIDE
from citelens.query.results_store import ResultsStore, paper_columns
from citelens.query.suggestions.works import as_outside_paper
from citelens.search.work_keys import DESCRIPTION_COLUMNS

MAX_ENTRY_CHARS = 300  # An entry that was not split into fields is named by this much of its text.


class Links:
    """The citations within one corpus, and its papers' reference lists."""

    def __init__(self, results_store: ResultsStore) -> None:
        """Note which row group of the references table holds each paper's list, so that only that is read."""
        self._results_store = results_store
        self._citations = results_store.corpus.citations
        self._file = pq.ParquetFile(results_store.snapshot.tables / "references.parquet")
        self._groups: dict[str, list[int]] = {}
        for group in range(self._file.num_row_groups):
            for paper_id in pc.unique(self._file.read_row_group(group, ["paper_id"])["paper_id"]).to_pylist():
                self._groups.setdefault(paper_id, []).append(group)

    def citing(self, row: int) -> np.ndarray:
        """Return the rows of the papers that cite this one, the newest first."""
        rows = self._citations.citing.to_numpy()[self._citations.cited.to_numpy() == row]
        return np.unique(rows[rows != OUTSIDE])[::-1]

    def cited(self, row: int) -> tuple[np.ndarray, list[Row]]:
        """Return the rows that a paper cites, the newest first, and its references to works outside."""
        entries = self._reference_list(self._results_store.papers.paper_id.iloc[row])
        linked = self._results_store.corpus.rows([entry["cited_id"] for entry in entries])
        # A table of citations may know of links that the reference list lacks.
        rows = np.union1d(linked, self._citations.cited.to_numpy()[self._citations.citing.to_numpy() == row])
        outside = [
            as_outside_paper(entry | {"title": entry["title"] or _printed(entry)})
            for entry, cited in zip(entries, linked, strict=True)
            if cited == OUTSIDE
        ]
        described = {
            work["paper_id"]: work for work in outside if work["title"] or work["venue"] or work["doi"]
        }
        return rows[(rows != OUTSIDE) & (rows != row)][::-1], list(described.values())

    def outside_table(self, works: list[Row]) -> pd.DataFrame:
        """Return the answer table for references to works outside the corpus."""
        table = pa.Table.from_pylist(works, self._results_store.table.schema).to_pandas()
        places = {name: [work[name] for work in works] for name in ("venue", "volume", "page")}
        return paper_columns(table).assign(**places, outside=True)

    def _reference_list(self, paper_id: str) -> list[Row]:
        columns = ["paper_id", "cited_id", "text", *DESCRIPTION_COLUMNS]
        entries = []
        for group in self._groups.get(paper_id, []):
            table = read_columns(self._file, "references", columns, group)
            entries += table.filter(pc.equal(table["paper_id"], paper_id)).to_pylist()
        return entries


@lru_cache(maxsize=1)
def links_of(results_store: ResultsStore) -> Links:
    """Return the links of a store, which successive questions share."""
    return Links(results_store)


def _printed(entry: Row) -> str:
    """Return an untitled entry as it was printed, unless its journal can name it."""
    return "" if entry["venue"] else (entry["text"] or "")[:MAX_ENTRY_CHARS]
