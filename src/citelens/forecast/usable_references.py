"""Choose the references that a forecast may rest on: those that the paper's text cites, if that can be told.

Anyone can add fashionable entries to a reference list, so entries that no citation marker points to are left
out. Parsers miss some markers of honest papers too. That costs those papers nothing on average, as long as
the same rule is applied in training. A paper is named by `citing`, which is its row in the corpus or its
position among the files that are scored.
"""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from citelens.corpus.view import Corpus


def is_never_cited(references: pd.DataFrame, markers: pd.DataFrame) -> np.ndarray:
    """Return a mask of the references that no marker points to, in papers where some marker points to one.

    Both frames have the columns `citing` and `key`. A text without markers, such as an abstract from a
    database, shows nothing about its references, so none of them is marked.
    """
    cited_keys = markers[["citing", "key"]].dropna().drop_duplicates().astype({"key": "str"})
    entries = references[["citing", "key"]].astype({"key": "str"})
    is_cited = (entries.merge(cited_keys, how="left", indicator=True)["_merge"] == "both").to_numpy()
    return ~is_cited & np.isin(entries.citing, entries.citing[is_cited])


def is_usable(references: pd.DataFrame, markers: pd.DataFrame, papers: pd.DataFrame) -> np.ndarray:
    """Return a mask that leaves out the references that are never cited, and the lists that are incomplete.

    `papers` has the column `references_incomplete`, in the order of `citing`. A paper that is left with no
    reference has unknown references, which is not the same as none.
    """
    is_incomplete = papers.references_incomplete.to_numpy(bool, na_value=False)[references.citing]
    return ~is_incomplete & ~is_never_cited(references, markers)


def marked_references(view: Corpus, *columns: str) -> pd.DataFrame:
    """Return `view.bibliographies(*columns)`, with each reference's `key` and whether it is `usable`."""
    mentions = pq.read_table(view.folder / "mentions.parquet", columns=["paper_id", "key"])
    markers = pd.DataFrame({"citing": view.rows(mentions["paper_id"]), "key": mentions["key"].to_pandas()})
    references = view.bibliographies("key", *columns)
    return references.assign(usable=is_usable(references, markers, view.details("references_incomplete")))


def usable_references(view: Corpus, *columns: str) -> pd.DataFrame:
    """Return the lines of `marked_references` that are usable."""
    return marked_references(view, *columns).query("usable").reset_index(drop=True)
