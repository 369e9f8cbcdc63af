"""What a run left for one corpus. Each part is opened when it is first needed."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from citelens.corpus.schema import IDENTIFYING_COLUMNS
from citelens.corpus.view import Corpus, check_format, paper_ids_fingerprint
from citelens.errors import CitelensError
from citelens.io import store
from citelens.io.ragged import RaggedArrays
from citelens.query.snapshots import latest_snapshot
from citelens.text.identifiers import canonical_id, is_arxiv_id


class ResultsStore:
    def __init__(self, results: Path, corpus: str | None) -> None:
        names = sorted(
            folder.name
            for folder in results.glob("*/")
            if (latest_snapshot(folder).tables / "summary.json").exists()
        )
        if not names:
            raise CitelensError(
                f"{results} holds no results. Make them with `citelens run FOLDER` (or `citelens run` for a "
                "demo), or say where they are with --results."
            )
        if corpus not in names and (corpus or len(names) > 1):
            lack = f"has no corpus '{corpus}'" if corpus else "has several corpora"
            raise CitelensError(f"{results} {lack}. Give --corpus with one of: {', '.join(names)}.")
        self.results, self.name = results, corpus or names[0]
        self.snapshot = latest_snapshot(results / self.name)
        check_format(self.snapshot.tables)

    def is_outdated(self) -> bool:
        """Return whether a newer index has been published since this one was opened."""
        return latest_snapshot(self.results / self.name) != self.snapshot

    @cached_property
    def table(self) -> Any:
        return pq.ParquetFile(self.snapshot.tables / "papers.parquet").read(IDENTIFYING_COLUMNS)

    @cached_property
    def papers(self) -> pd.DataFrame:
        return self.table.to_pandas()

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus.open(self.snapshot.tables)

    @cached_property
    def search(self) -> dict[str, Any]:
        return self._saved("search", "search index")

    @cached_property
    def forecast(self) -> dict[str, Any]:
        saved = self._saved("forecast", "current model")
        if saved["left_out"]:
            raise CitelensError(f"The corpus {self.name} has no forecasts. {saved['left_out']}")
        return saved

    def part(self, name: str) -> dict[str, Any]:
        return store.load(self.snapshot.root / name)

    def _saved(self, name: str, what: str) -> dict[str, Any]:
        again = "Repeat the command that made these results, with the target `index` or with none."
        if not (self.snapshot.root / name / "contents.json").exists():
            raise CitelensError(f"The {what} of {self.name} has not been made yet. {again}")
        saved = self.part(name)
        if saved["corpus"] != paper_ids_fingerprint(self.papers.paper_id):
            raise CitelensError(f"The corpus {self.name} has changed since its {what} was made. {again}")
        return saved

    def forecasts(self, column: str, value: int) -> pd.DataFrame:
        """The stored forecasts whose `month` or `row` is this one."""
        _ = self.forecast
        file = pq.ParquetFile(self.snapshot.root / "forecast/forecasts.parquet")
        place = next(i for i in range(len(file.schema)) if file.schema.column(i).path == column)
        ranges = (file.metadata.row_group(i).column(place).statistics for i in range(file.num_row_groups))
        table = file.read_row_groups([i for i, own in enumerate(ranges) if own.min <= value <= own.max])
        return table.filter(table[column].to_numpy() == value).to_pandas()

    @cached_property
    def _excerpts(self) -> RaggedArrays:
        _ = self.search
        return RaggedArrays(self.snapshot.root / "search/excerpts")

    def excerpts(self, row: int) -> dict[str, Any]:
        return json.loads(self._excerpts.whole(row).tobytes())

    def abstract(self, row: int) -> str:
        return self._abstracts[row].as_py()

    @cached_property
    def _abstracts(self) -> Any:
        return pq.ParquetFile(self.snapshot.tables / "papers.parquet").read(["abstract"])["abstract"]

    def show(self, rows: np.ndarray | list[int], **columns: Any) -> pd.DataFrame:
        """An answer's first columns, then the given ones."""
        return paper_columns(self.papers.iloc[rows]).assign(**columns)


def paper_columns(papers: pd.DataFrame) -> pd.DataFrame:
    papers = papers[IDENTIFYING_COLUMNS].reset_index(drop=True)
    arxiv = papers.arxiv.fillna(papers.paper_id).map(canonical_id).astype(object)
    arxiv = arxiv.where(arxiv.map(is_arxiv_id).astype(bool), None)
    doi = papers.doi.fillna(papers.paper_id).map(canonical_id).astype(object)
    doi = doi.where(doi.map(lambda name: name.startswith("10.") and "/" in name).astype(bool), None)
    return papers.assign(
        authors=papers.authors.map(list), year=papers.year.astype("Int64"), arxiv=arxiv, doi=doi
    )
