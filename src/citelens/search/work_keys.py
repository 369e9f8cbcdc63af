"""Define the keys by which a reference finds a work in the index of works, and what describes a work."""

import numpy as np
import pandas as pd

from citelens.corpus.works import work_keys
from citelens.text.names import surname

OUTSIDE_FILE = "outside.arrow"  # It describes the works outside the corpus, and is memory-mapped.
DESCRIPTION_COLUMNS = ["title", "authors", "year", "arxiv", "doi", "venue", "volume", "page"]


def exact_keys(references: pd.DataFrame) -> list[np.ndarray]:
    """Return arrays of the references' keys by title, by place in a journal, and by id. A key may be ""."""
    untitled = references.assign(title=None, venue=None)
    by_id = untitled.assign(page=None)
    return [work_keys(references), work_keys(untitled), work_keys(by_id), work_keys(by_id.assign(doi=None))]


def author_year_keys(references: pd.DataFrame) -> np.ndarray:
    """Return each reference's first author and year as a key, or "".

    This is often all that a draft's reference shares with one of Web of Science, which has no title.
    """
    keys = [
        f"by:{surname(authors[0])}:{year:.0f}" if len(authors) and pd.notna(year) else ""
        for authors, year in zip(references.authors, references.year, strict=True)
    ]
    return np.array(keys, object)
