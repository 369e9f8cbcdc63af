"""Write a copy of the corpus tables from which later papers and chosen links are physically absent.

A method that gives the same answers on such a copy cannot have used what was taken out.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from citelens.corpus.view import OUTSIDE, Corpus

IsHidden = Callable[[np.ndarray, np.ndarray], np.ndarray]  # of links, from their citing and cited rows


def write_truncated(corpus: Corpus, until: int, is_hidden: IsHidden, out: Path) -> None:
    """Write the tables as they stood at the end of month `until`, and without the hidden links.

    A hidden link's references and mentions stay, as entries that name no corpus paper.
    """
    out.mkdir(parents=True, exist_ok=True)
    shutil.copy(corpus.folder / "summary.json", out)
    view = corpus.as_of(until)

    citations = view.citations  # Its index holds each citation's place in the file.
    visible = citations.index[~is_hidden(citations.citing.to_numpy(), citations.cited.to_numpy())]
    table = pq.read_table(corpus.folder / "citations.parquet")
    pq.write_table(table.take(visible.to_numpy()), out / "citations.parquet")

    for name in ("papers", "sections", "references", "mentions"):
        file = pq.ParquetFile(corpus.folder / f"{name}.parquet")
        with pq.ParquetWriter(out / f"{name}.parquet", file.schema_arrow) as writer:
            for group in range(file.num_row_groups):
                table = file.read_row_group(group)
                table = table.filter(view.rows(table["paper_id"]) != OUTSIDE)
                if "cited_id" in table.column_names:
                    citing, cited = view.rows(table["paper_id"]), view.rows(table["cited_id"])
                    linked = pa.array((cited != OUTSIDE) & ~is_hidden(citing, cited), pa.bool_())
                    place = table.column_names.index("cited_id")
                    table = table.set_column(place, "cited_id", pc.if_else(linked, table["cited_id"], None))
                writer.write_table(table)
