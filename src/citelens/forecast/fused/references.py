"""Reduce reference lists to the works that the `fused` forecaster counts, each with its date.

A *work* is anything that a reference names, inside the corpus or not. It is identified by a hash of its key
(see `corpus.works`). A paper's *row* is its position in the corpus, and a month is 12 * year + month - 1.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.corpus.view import OUTSIDE, Corpus
from citelens.corpus.works import work_keys
from citelens.text.identifiers import arxiv_month
from citelens.text.months import parse_month
from citelens.text.names import normalize_text

UNDATED = -1  # This stands for a reference's unknown month or year.


class References(NamedTuple):
    """The columns of a table of references. Each has one value per reference."""

    citing: np.ndarray  # the citing paper's position among the papers that are described
    work: np.ndarray  # the cited work's column
    cited: np.ndarray  # the cited paper's row in the corpus, or OUTSIDE
    month: np.ndarray  # the cited work's month, or UNDATED
    year: np.ndarray  # the cited work's year, or UNDATED


def hash_names(names: Iterable[str]) -> np.ndarray:
    """Return a 64-bit hash of each name."""
    return np.frombuffer(b"".join(blake2b(name.encode(), digest_size=8).digest() for name in names), "<i8")


def original_references(paper_months: np.ndarray, references: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """Return the columns of `References`, in which `work` is still a hash, and `label` and `usable`.

    `references` is laid out as `marked_references` gives it, with the WORK_COLUMNS. A reference that is dated
    in the citing paper's month or later is left out, since a revision added it. So are repeats, and those
    that have no link to a corpus paper and tell too little to be known again.
    """
    citing = references.citing.to_numpy()
    cited = references.cited.to_numpy()
    is_linked = cited != OUTSIDE

    # A linked reference takes the corpus paper's title and month. Any other has a month only by its arXiv id.
    linked_rows, link_codes = np.unique(cited[is_linked], return_inverse=True)
    linked = corpus.details("paper_id", "title").iloc[linked_rows]
    id_codes, arxiv_ids = pd.factorize(references.arxiv.fillna(""))
    id_months = [parse_month(month) if month else UNDATED for month in map(arxiv_month, arxiv_ids)]
    months = np.array(id_months, int)[id_codes]
    months[is_linked] = corpus.papers.known.to_numpy()[cited[is_linked]]
    years = np.where(months == UNDATED, references.year.fillna(UNDATED).to_numpy(int), months // 12)

    keys, labels = np.empty((2, len(references)), object)
    keys[~is_linked] = work_keys(references[~is_linked])
    labels[~is_linked] = _labels(references[~is_linked])
    linked_labels = linked.title.where(linked.title != "", linked.paper_id)
    keys[is_linked] = np.array([normalize_text(label) for label in linked_labels], object)[link_codes]
    labels[is_linked] = linked_labels.to_numpy(object)[link_codes]
    key_codes, distinct_keys = pd.factorize(keys)
    works = hash_names(distinct_keys)[key_codes]

    table = pd.DataFrame(References(citing, works, cited, months, years)._asdict())
    is_earlier = (months < paper_months[citing]) & (years <= paper_months[citing] // 12)
    table = table.assign(label=pd.array(labels, "str"), usable=references.usable.to_numpy())
    table = table[((keys != "") | is_linked) & is_earlier]
    # Of a work that is listed twice, a usable entry is kept.
    table = table.sort_values("usable", ascending=False, kind="stable").drop_duplicates(["citing", "work"])
    return table.sort_index(ignore_index=True)


def _labels(references: pd.DataFrame) -> np.ndarray:
    """Return what a reader knows each reference by: its title, its first author and year, or its id."""
    labels = references.title.fillna("").to_numpy(object, copy=True)
    untitled = np.flatnonzero(labels == "")
    fields = references.iloc[untitled][["authors", "year", "doi", "arxiv", "ids"]].astype(object)
    for index, (authors, year, doi, arxiv, ids) in zip(
        untitled, fields.where(fields.notna(), None).itertuples(index=False), strict=True
    ):
        if authors is not None and len(authors) and year:
            labels[index] = f"{authors[0]} {year:.0f}"
        else:
            labels[index] = doi or arxiv or (ids[0] if ids is not None and len(ids) else "")
    return labels
