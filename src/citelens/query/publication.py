"""Say where papers were published, which a reference in BibTeX or RIS needs and other answers leave out."""

from functools import lru_cache

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from citelens.corpus.schema import read_columns
from citelens.query.results_store import ResultsStore

PUBLICATION_COLUMNS = ["kind", "venue", "volume", "page"]


@lru_cache(maxsize=1)
def read_publication(results_store: ResultsStore) -> pa.Table:
    """Return the PUBLICATION_COLUMNS of all the corpus's papers."""
    file = pq.ParquetFile(results_store.snapshot.tables / "papers.parquet")
    return read_columns(file, "papers", PUBLICATION_COLUMNS)


def with_publication(results_store: ResultsStore, table: pd.DataFrame) -> pd.DataFrame:
    """Return an answer in which the corpus's papers have their PUBLICATION_COLUMNS.

    A file's id is its name, which a corpus paper may have too, so the titles must agree as well.
    """
    papers = results_store.papers
    rows = pd.Index(papers.paper_id).get_indexer(table.paper_id)
    is_same = (rows >= 0) & (papers.title.iloc[rows].to_numpy() == table.title.to_numpy())
    stored = read_publication(results_store).take(pa.array(rows, mask=~is_same)).to_pandas()
    given = table.reindex(columns=PUBLICATION_COLUMNS).astype(object)
    return table.assign(
        **stored.set_axis(table.index).astype(object).where(lambda found: found.notna(), given)
    )
