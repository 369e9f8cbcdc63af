"""Find the few corpus papers that some references could name, from a small index that is stored on disk.

A query about an outside paper links that paper's references against this shortlist. It gets the same links as
from the whole corpus, without loading and indexing every title. A row is a paper's position in the corpus.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import pyarrow.parquet as pq

from citelens.corpus.schema import IDENTIFYING_COLUMNS, Row, read_columns
from citelens.corpus.supplements import completeness
from citelens.corpus.titles import TitleIndex, all_ngrams
from citelens.corpus.works import identifiers, locator
from citelens.text.identifiers import canonical_id
from citelens.text.names import normalize_text

# Linking needs these columns of the papers table, beside those that identify a paper.
LINKING_COLUMNS = ["ids", "venue", "volume", "page"]


def index_papers(corpus_folder: Path) -> dict[str, np.ndarray]:
    """Return the index, as three arrays.

    `keys` has the sorted hashes of the papers' ids, locators, titles and title n-grams, and `rows` has the
    paper of each. `completeness` has each paper's rating, by which linking prefers a paper to its supplement.
    """
    file = pq.ParquetFile(corpus_folder / "papers.parquet")
    table = read_columns(file, "papers", [*IDENTIFYING_COLUMNS, *LINKING_COLUMNS, "completeness"])
    papers = [paper | {"row": row} for row, paper in enumerate(table.to_pylist())]
    postings = [(key, paper) for paper in papers for key in {canonical_id(paper["paper_id"]), *_keys(paper)}]
    postings += TitleIndex(papers).postings()
    keys, rows = np.array([(_hash(key), paper["row"]) for key, paper in postings], np.uint32).T
    order = np.lexsort((rows, keys))
    ratings = np.array([completeness(paper) for paper in papers], np.int8)
    return {"keys": keys[order], "rows": rows[order], "completeness": ratings}


def shortlist(index: dict[str, Any], references: Iterable[Row]) -> np.ndarray:
    """Return the sorted rows of the papers that share an id, locator, title or n-gram with a reference."""
    keys: set[str] = set()
    for reference in references:
        keys.update(_keys(reference))
        keys.add(normalize_text(reference["title"]))
        keys.update(all_ngrams(normalize_text(reference["text"] or reference["title"])))
    hashes = np.sort(np.fromiter(map(_hash, keys), np.uint32))
    starts = np.searchsorted(index["keys"], hashes, "left")
    ends = np.searchsorted(index["keys"], hashes, "right")
    found = [index["rows"][starts[i] : ends[i]] for i in np.flatnonzero(ends > starts)]
    return np.unique(np.concatenate([np.zeros(0, np.int64), *found]))


def _hash(key: str) -> int:
    return crc32(key.encode())


def _keys(record: Row) -> list[str]:
    """Return the ids of a paper or a reference, and the key of its first author, year, volume and page."""
    return list(filter(None, [*identifiers(record), locator(record)]))
