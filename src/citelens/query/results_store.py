"""Open what a workflow run has saved for one corpus: its tables, its forecast models and its search index.

Each part is opened when a question first needs it, and all come from one snapshot, which is a set of parts
that were made together. A paper's row is its position in the corpus's table of papers, and every saved array
is in that order. Months are integers (12 * year + month - 1).
"""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from citelens.corpus.schema import IDENTIFYING_COLUMNS, read_columns
from citelens.corpus.view import Corpus, check_format, paper_ids_fingerprint
from citelens.errors import CitelensError
from citelens.io import store
from citelens.io.ragged import RaggedArrays
from citelens.query.snapshots import latest_snapshot
from citelens.text.author_cleaning import clean_authors
from citelens.text.identifiers import canonical_id, is_arxiv_id


class ResultsStore:
    """A store gives read-only access to the latest complete snapshot of the corpus `name` in `results`."""

    def __init__(self, results: Path, corpus: str | None) -> None:
        """Find the corpus among the results. It needs no name if it is the only one."""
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
            problem = f"has no corpus '{corpus}'" if corpus else "has several corpora"
            raise CitelensError(f"{results} {problem}. Give --corpus with one of: {', '.join(names)}.")
        self.results = results
        self.name = corpus or names[0]
        self.snapshot = latest_snapshot(results / self.name)
        check_format(self.snapshot.tables)

    def is_outdated(self) -> bool:
        """Return whether a newer index has been published since this one was opened."""
        return latest_snapshot(self.results / self.name) != self.snapshot

    @cached_property
    def table(self) -> Any:
        """Return the ids, titles, authors and dates of all papers, as an Arrow table."""
        return pq.ParquetFile(self.snapshot.tables / "papers.parquet").read(IDENTIFYING_COLUMNS)

    @cached_property
    def papers(self) -> pd.DataFrame:
        """Return the ids, titles, authors and dates of all papers, as a DataFrame."""
        return self.table.to_pandas()

    @cached_property
    def cited_by(self) -> pd.DataFrame:
        """Return all papers' citation totals, `cited_by`, and the days of their counts, `cited_by_date`."""
        file = pq.ParquetFile(self.snapshot.tables / "papers.parquet")
        return read_columns(file, "papers", ["cited_by", "cited_by_date"]).to_pandas()

    @cached_property
    def corpus(self) -> Corpus:
        """Return the whole corpus, with its citations and texts."""
        return Corpus.open(self.snapshot.tables)

    @cached_property
    def search(self) -> dict[str, Any]:
        """Return the arrays and values of the search index by name, or raise if there is no valid one."""
        return self._load_checked("search", "search index")

    @cached_property
    def forecast_summary(self) -> dict[str, Any]:
        """Return what the forecast stage has saved, even if that is only why there are no forecasts."""
        return self._load_checked("forecast", "current model")

    @property
    def has_dated_forecasts(self) -> bool:
        """Return whether there are models for single months, which have learned from dated citations."""
        return (self.snapshot.root / "forecast/forecasts.parquet").exists()

    @property
    def has_totals_model(self) -> bool:
        """Return whether the current model is that of `forecast.totals`, and not the last dated one."""
        return (self.snapshot.root / "forecast/totals").exists()

    @property
    def has_forecasts(self) -> bool:
        """Return whether `score` can answer, by any model."""
        return self.has_dated_forecasts or self.has_totals_model

    @cached_property
    def forecast(self) -> dict[str, Any]:
        """Return what the models of single months share, or raise if the corpus has none.

        Among its keys, "months" lists the publication months that have stored forecasts, and "models" lists
        the months whose models are saved. The last model is that of the month after the corpus ends.
        """
        saved = self.forecast_summary
        if saved["left_out"]:  # This is the reason why none could be trained.
            missing = "forecasts as of past months" if self.has_totals_model else "forecasts"
            raise CitelensError(f"The corpus {self.name} has no {missing}. {saved['left_out']}")
        return saved

    def part(self, name: str) -> dict[str, Any]:
        """Return the arrays and values in one folder of the snapshot, such as "forecast/2021-04"."""
        return store.load(self.snapshot.root / name)

    def saved_encoders(self) -> dict[str, Path]:
        """Return the folder of each fine-tuned encoder in the snapshot, by the name of its method."""
        listings = sorted(self.snapshot.root.glob("encoders/*/contents.json"))
        return {listing.parent.name: listing.parent for listing in listings}

    def checkpoint_of(self, method: str) -> Path:
        """Return the folder of the pretrained model from which a method's saved encoder was fine-tuned.

        It holds the tokenizer, but lies outside the snapshot, so a copy of the results may lack it.
        """
        return self.results / "checkpoints" / self.part(f"encoders/{method}")["checkpoint"]

    def _load_checked(self, name: str, description: str) -> dict[str, Any]:
        """Load a folder of the snapshot, and raise if it is missing or was made from other papers."""
        advice = "Repeat the command that made these results, with the target `index` or with none."
        if not (self.snapshot.root / name / "contents.json").exists():
            raise CitelensError(f"The {description} of {self.name} has not been made yet. {advice}")
        saved = self.part(name)
        if saved["corpus"] != paper_ids_fingerprint(self.papers.paper_id):
            raise CitelensError(
                f"The corpus {self.name} has changed since its {description} was made. {advice}"
            )
        return saved

    def forecasts(self, column: str, values: int | np.ndarray) -> pd.DataFrame:
        """Return the stored dated forecasts in which the column, "month" or "row", has one of the values."""
        _ = self.forecast  # This raises if there are no valid forecasts.
        return _read_matching(self.snapshot.root / "forecast/forecasts.parquet", column, values)

    def totals_forecasts(self, rows: int | np.ndarray) -> pd.DataFrame:
        """Return these papers' stored forecasts by models of the citation totals, in the order of `row`."""
        _ = self.forecast_summary  # This raises if they were made from other papers.
        return _read_matching(self.snapshot.root / "forecast/totals/forecasts.parquet", "row", rows)

    @cached_property
    def _excerpts(self) -> RaggedArrays:
        _ = self.search  # This raises if there is no valid search index.
        return RaggedArrays(self.snapshot.root / "search/excerpts")

    def excerpts(self, row: int) -> dict[str, Any]:
        """Return a paper's quotable sentences ("passages"), and how each of its "sections" opens."""
        return json.loads(self._excerpts.whole(row).tobytes())

    def abstract(self, row: int) -> str:
        """Return a paper's abstract."""
        return self.abstracts[row].as_py()

    @cached_property
    def abstracts(self) -> Any:
        """Return all papers' abstracts as an Arrow array."""
        return pq.ParquetFile(self.snapshot.tables / "papers.parquet").read(["abstract"])["abstract"]

    def answer_table(self, rows: np.ndarray | list[int], **columns: Any) -> pd.DataFrame:
        """Return an answer table for these papers: the columns that identify them, then the given ones."""
        return paper_columns(self.papers.iloc[rows]).assign(**columns)


def _read_matching(path: Path, column: str, values: int | np.ndarray) -> pd.DataFrame:
    """Return the lines of a Parquet file in which the column has one of the values."""
    wanted = np.atleast_1d(values)
    file = pq.ParquetFile(path)
    column_index = next(i for i in range(len(file.schema)) if file.schema.column(i).path == column)
    groups = []  # Only the row groups whose range holds a value are read.
    for group in range(file.num_row_groups):
        statistics = file.metadata.row_group(group).column(column_index).statistics
        if np.any((statistics.min <= wanted) & (wanted <= statistics.max)):
            groups.append(group)
    table = file.read_row_groups(groups)
    return table.filter(np.isin(table[column].to_numpy(), wanted)).to_pandas()


def paper_columns(papers: pd.DataFrame) -> pd.DataFrame:
    """Return the columns with which every answer starts.

    `arxiv` and `doi` hold a canonical id or None. Where one is missing, the paper's id is tried in its place.
    `authors` lacks the affiliations that a record lists among them. The tables keep those for the models.
    """
    columns = {name: papers[name].array for name in IDENTIFYING_COLUMNS}
    arxiv, doi = (
        [
            canonical_id(name if isinstance(name, str) else paper_id)
            for name, paper_id in zip(columns[kind].tolist(), columns["paper_id"].tolist(), strict=True)
        ]
        for kind in ("arxiv", "doi")
    )
    lists = {
        "authors": list(map(clean_authors, columns["authors"])),
        "arxiv": [name if is_arxiv_id(name) else None for name in arxiv],
        "doi": [name if name.startswith("10.") and "/" in name else None for name in doi],
    }
    columns |= {name: pd.Series(values, dtype=object) for name, values in lists.items()}
    return pd.DataFrame(columns | {"year": pd.array(columns["year"], "Int64")})
