"""Encode a batch of queries for the reranker.

A query asks which papers to cite beside a "given" paper, in a citing sentence (its "context") that stands
under a section heading. A paper is named by its row number in the corpus.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.similarity.learned.paper_features import NO_PAPER, PaperFeatures, one_hot_rows
from citelens.text.matrices import Matrix


class QueryBatch(NamedTuple):
    """Some encoded queries. Any of the given paper, the context and the heading may be blank."""

    given_rows: np.ndarray  # [query]; NO_PAPER if none is given, or if it is outside the corpus
    given: PaperFeatures  # the given papers' features, one for each query
    contexts: Matrix  # [query, word], unit TF-IDF vectors
    heading_facets: np.ndarray  # [query]: the heading's facet (0 objective, 1 method, 2 result), or -1
    months: np.ndarray  # [query]: when it is asked, as 12 * year + month - 1
    citing_rows: np.ndarray  # [query]: the paper that asks, or NO_PAPER if it is outside the corpus

    @classmethod
    def from_table(cls, queries: pd.DataFrame, papers: PaperFeatures, encoder: FacetEncoder) -> "QueryBatch":
        """Encode a table with the columns given, citing, month, context and heading."""
        given_rows = queries.given.to_numpy()
        # A paper that asks about earlier papers comes after them, so its row may lie beyond theirs.
        citing_rows = queries.citing.to_numpy()
        return cls(
            given_rows=given_rows,
            given=papers.take(given_rows),
            contexts=encoder.context_tfidf(queries.context),
            heading_facets=encoder.heading_facets(queries.heading),
            months=queries.month.to_numpy(),
            citing_rows=np.where(citing_rows < papers.n_papers, citing_rows, NO_PAPER),
        )

    def excluded(self, n_papers: int) -> np.ndarray:
        """Return a [query, paper] mask of what cannot be an answer: the citing paper and the given one."""
        marked = one_hot_rows(self.citing_rows, n_papers) + one_hot_rows(self.given_rows, n_papers)
        return marked.toarray() > 0


def query_batch_size(n_papers: int) -> int:
    """Return how many queries to handle at once. Each signal takes a dense [query, paper] array."""
    return 128 if n_papers <= 16_384 else 32
