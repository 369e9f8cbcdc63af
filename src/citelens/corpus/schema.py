"""Define the columns of the corpus's Parquet tables. docs/formats.md describes each column.

- `papers` has one line per paper, ordered by date. Months are stored as "YYYY-MM".
- `sections` has the text of each section, also with its citation markers masked.
- `references` has each entry of a reference list, and the corpus paper that it was linked to, if any.
- `mentions` has each citation marker in the text. `key` names its reference, and markers that stand side by
  side, as in "[3, 7]", share the number of an `enumeration`.
- `citations` has the dated links to corpus papers, from which labels are counted.
"""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

Row = dict[str, Any]  # This is one line of a table, by column name.
FORMAT_VERSION = 2
_STRING = pa.string()
_INTEGER = pa.int32()
_STRINGS = pa.list_(pa.string())

# These columns of the papers table are what a reference or a user can name a paper by.
IDENTIFYING_COLUMNS = ["paper_id", "title", "authors", "month", "year", "arxiv", "doi"]
SCHEMAS = {
    "papers": pa.schema(
        {
            "paper_id": _STRING,
            "month": _STRING,
            "year": _INTEGER,
            "version": _INTEGER,
            "version_month": _STRING,
            "title": _STRING,
            "authors": _STRINGS,
            "abstract": _STRING,
            "arxiv": _STRING,
            "doi": _STRING,
            "format": _STRING,
            "file": _STRING,
            "source": _STRING,
            "labelled": pa.bool_(),
            "completeness": _INTEGER,
            "text_month": _STRING,
            "ids": _STRINGS,
            "venue": _STRING,
            "volume": _STRING,
            "page": _STRING,
            "kind": _STRING,
            "keywords": _STRINGS,
            "collections": _STRINGS,
            "cited_by": _INTEGER,
            "cited_by_date": _STRING,
            "cited_by_year": pa.list_(pa.struct({"year": _INTEGER, "count": _INTEGER})),
            "reference_count": _INTEGER,
            "references_incomplete": pa.bool_(),
            "author_ids": _STRINGS,
        }
    ),
    "sections": pa.schema(
        {
            "paper_id": _STRING,
            "section": _INTEGER,
            "top_section": _INTEGER,
            "level": _INTEGER,
            "appendix": pa.bool_(),
            "number": _STRING,
            "heading": _STRING,
            "text": _STRING,
            "masked_text": _STRING,
        }
    ),
    "references": pa.schema(
        {
            "paper_id": _STRING,
            "key": _STRING,
            "title": _STRING,
            "authors": _STRINGS,
            "year": _INTEGER,
            "arxiv": _STRING,
            "doi": _STRING,
            "text": _STRING,
            "cited_id": _STRING,
            "ids": _STRINGS,
            "venue": _STRING,
            "volume": _STRING,
            "page": _STRING,
        }
    ),
    "mentions": pa.schema(
        {
            "paper_id": _STRING,
            "section": _INTEGER,
            "top_section": _INTEGER,
            "start": _INTEGER,
            "end": _INTEGER,
            "key": _STRING,
            "sentence": _INTEGER,
            "enumeration": _INTEGER,
            "context": _STRING,
            "cited_id": _STRING,
        }
    ),
    "citations": pa.schema({"citing_id": _STRING, "cited_id": _STRING, "month": _STRING, "year": _INTEGER}),
}


def table_writer(folder: Path, name: str) -> pq.ParquetWriter:
    """Open a writer for the corpus table of this name."""
    return pq.ParquetWriter(folder / f"{name}.parquet", SCHEMAS[name], compression="zstd")


def read_columns(file: pq.ParquetFile, name: str, columns: list[str], group: int | None = None) -> pa.Table:
    """Read columns of the table `name`, or of one row group. Those that an older format lacks are null."""
    table = file.read(columns) if group is None else file.read_row_group(group, columns, use_threads=False)
    for column in set(columns) - set(table.column_names):
        field = SCHEMAS[name].field(column)
        table = table.append_column(field, pa.nulls(len(table), field.type))
    return table.select(columns)
