"""The corpus tables' columns (docs/formats.md)."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

Row = dict[str, Any]
FORMAT_VERSION = 2
_TEXT, _NUMBER, _NAMES = pa.string(), pa.int32(), pa.list_(pa.string())

IDENTIFYING_COLUMNS = [
    "paper_id",
    "title",
    "authors",
    "month",
    "year",
    "arxiv",
    "doi",
]  # the columns that tell a paper
SCHEMAS = {
    "papers": pa.schema(
        {
            "paper_id": _TEXT,
            "month": _TEXT,
            "year": _NUMBER,
            "version": _NUMBER,
            "version_month": _TEXT,
            "title": _TEXT,
            "authors": _NAMES,
            "abstract": _TEXT,
            "arxiv": _TEXT,
            "doi": _TEXT,
            "format": _TEXT,
            "file": _TEXT,
            "source": _TEXT,
            "labelled": pa.bool_(),
            "completeness": _NUMBER,
            "text_month": _TEXT,
        }
    ),
    "sections": pa.schema(
        {
            "paper_id": _TEXT,
            "section": _NUMBER,
            "top_section": _NUMBER,
            "level": _NUMBER,
            "appendix": pa.bool_(),
            "number": _TEXT,
            "heading": _TEXT,
            "text": _TEXT,
            "masked_text": _TEXT,
        }
    ),
    "references": pa.schema(
        {
            "paper_id": _TEXT,
            "key": _TEXT,
            "title": _TEXT,
            "authors": _NAMES,
            "year": _NUMBER,
            "arxiv": _TEXT,
            "doi": _TEXT,
            "text": _TEXT,
            "cited_id": _TEXT,
        }
    ),
    "mentions": pa.schema(
        {
            "paper_id": _TEXT,
            "section": _NUMBER,
            "top_section": _NUMBER,
            "start": _NUMBER,
            "end": _NUMBER,
            "key": _TEXT,
            "sentence": _NUMBER,
            "enumeration": _NUMBER,
            "context": _TEXT,
            "cited_id": _TEXT,
        }
    ),
    "citations": pa.schema({"citing_id": _TEXT, "cited_id": _TEXT, "month": _TEXT, "year": _NUMBER}),
}


def table_writer(folder: Path, name: str) -> pq.ParquetWriter:
    return pq.ParquetWriter(folder / f"{name}.parquet", SCHEMAS[name], compression="zstd")
