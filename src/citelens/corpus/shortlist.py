"""The few papers that some references could name. Linking to these alone gives what linking to all would."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import pyarrow.parquet as pq

from citelens.corpus.schema import IDENTIFYING_COLUMNS, Row
from citelens.corpus.supplements import completeness
from citelens.corpus.titles import TitleIndex, every_piece
from citelens.text.identifiers import canonical_id
from citelens.text.names import normalize_text


def _hash(key: str) -> int:
    return crc32(key.encode())


def _ids(record: Row, *names: str) -> list[str]:
    return [canonical_id(record[name]) for name in names if record[name]]


def index_papers(corpus_folder: Path) -> dict[str, np.ndarray]:
    """Sorted hashes of ids, titles and their pieces, each with a paper's row, and each row's completeness."""
    table = pq.ParquetFile(corpus_folder / "papers.parquet").read([*IDENTIFYING_COLUMNS, "completeness"])
    papers = [paper | {"row": row} for row, paper in enumerate(table.to_pylist())]
    named = [(key, paper) for paper in papers for key in _ids(paper, "paper_id", "arxiv", "doi")]
    pairs = np.array(
        [(_hash(key), own["row"]) for key, own in [*named, *TitleIndex(papers).leads()]], np.uint32
    )
    keys, rows = pairs[np.lexsort(pairs.T[::-1])].T.copy()
    return {"keys": keys, "rows": rows, "completeness": np.array([*map(completeness, papers)], np.int8)}


def shortlist(index: dict[str, Any], references: Iterable[Row]) -> np.ndarray:
    keys: set[str] = set()
    for own in references:
        keys.update(
            _ids(own, "arxiv", "doi"),
            [normalize_text(own["title"])],
            every_piece(normalize_text(own["text"] or own["title"])),
        )
    hashes = np.sort(np.fromiter(map(_hash, keys), np.uint32))
    starts, ends = np.searchsorted(index["keys"], hashes), np.searchsorted(index["keys"], hashes, "right")
    found = [index["rows"][starts[i] : ends[i]] for i in np.flatnonzero(ends > starts)]
    return np.unique(np.concatenate([np.zeros(0, np.int64), *found]))
