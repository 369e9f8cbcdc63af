"""Weigh what the corpus's reference lists say about the works that a draft might lack.

A work is likely to be missing if the draft's *neighbours*, the papers most like it, cite it, or if it is
*co-cited* with the draft's references, which means that other papers cite them together.
"""

import numpy as np

from citelens.corpus.view import OUTSIDE
from citelens.query.suggestions.works import Works
from citelens.text.matrices import scale_rows

N_NEIGHBOURS = 50
RANK_OFFSET = 3  # The neighbour of rank r counts 1 / (r + this).
WORDS_WEIGHT = 0.3  # Similarity in words, as a share of the best, counts this much beside that in meaning.
PRIOR_CITATIONS = 3  # A share of a work's citations is shrunk as if it had this many more.
MIN_SHARE = 0.002  # This is added to a share before its logarithm is taken.


class CitationEvidence:
    """The neighbours and the co-citations of one draft.

    Attributes:
        cited: The works that the draft cites.
        neighbours: The rows of the papers with a reference list that are nearest in text, the nearest first.
    """

    def __init__(
        self, works: Works, cited: np.ndarray, own_row: int, words: np.ndarray, meaning: np.ndarray | None
    ) -> None:
        """`words` and `meaning` are similarities to the draft. Its copy in `own_row` is no evidence."""
        self._works, self.cited = works, cited
        n_references = np.diff(works.cites.indptr)
        self._is_evidence = n_references > 0
        if own_row != OUTSIDE:
            self._is_evidence[own_row] = False
        self._citing = works.cited_by[cited].multiply(self._is_evidence).tocsr()  # [reference, paper]

        by_text = WORDS_WEIGHT * words[: works.n_papers] / max(words[: works.n_papers].max(), 1e-9)
        self.neighbours = self._nearest(by_text if meaning is None else by_text + meaning)
        # Bibliographic coupling counts shared references, of which a seldom cited one says more.
        self._coupling = 1 / np.sqrt(works.n_citations[cited] + PRIOR_CITATIONS) @ self._citing
        self._coupling /= np.sqrt(n_references + 10)
        self._by_text = self._share_citing(self.neighbours)
        self._by_coupling = self._share_citing(self._nearest(self._coupling))

    def retrieval_scores(self) -> list[np.ndarray]:
        """Return several scores of all works, by which to choose the candidates."""
        return [self._by_text, self._by_coupling]

    def cocitations(self, chosen: np.ndarray) -> np.ndarray:
        """Return how many papers cite both, as [chosen work, work in `cited`]."""
        return (self._works.cited_by[chosen] @ self._citing.T).toarray()

    def n_citing_neighbours(self, chosen: np.ndarray, n_neighbours: int) -> np.ndarray:
        """Return how many of the nearest neighbours cite each work."""
        return np.asarray(self._works.cites[self.neighbours[:n_neighbours]][:, chosen].sum(0)).ravel()

    def features(self, chosen: np.ndarray) -> dict[str, np.ndarray]:
        """Return the features of some works by name."""
        works = self._works
        n_citations, n_papers = works.n_citations[chosen], max(works.n_citing_papers, 1)
        together = self.cocitations(chosen)
        given_reference = together / (works.n_citations[self.cited] + PRIOR_CITATIONS)
        given_work = together / (n_citations[:, None] + PRIOR_CITATIONS)
        n_cited = max(len(self.cited), 1)
        rows = np.minimum(chosen, works.n_papers - 1)
        is_paper = np.where(chosen < works.n_papers, 1, np.nan)
        features = {
            "cited by neighbours": np.log(self._by_text[chosen] + MIN_SHARE),
            "cited by the nearest": self.n_citing_neighbours(chosen, 5),
            "cited by coupled papers": np.log(self._by_coupling[chosen] + MIN_SHARE),
            "co-cited, most": np.sqrt(given_reference.max(1, initial=0)),
            "co-cited, mean": np.log(given_reference.sum(1) / n_cited + MIN_SHARE),
            "co-cited, most of its own": given_work.max(1, initial=0),
            "co-cited, sum of its own": np.log1p(given_work.sum(1)),
            "co-cited, cosine": np.sqrt(given_reference * given_work).max(1, initial=0),
            "co-cited, share of references": (together > 0).sum(1) / n_cited,
            "citations": np.log1p(n_citations),
            "share of papers citing": np.log((n_citations + 0.5) / n_papers),
            "share of citations recent": (works.n_recent_citations[chosen] + 0.5) / (n_citations + 2),
            "coupling": is_paper * self._coupling[rows] / max(self._coupling.max(), 1e-9),
        }
        if not works.n_citing_papers:
            features = {name: np.full(len(chosen), np.nan) for name in features}
        return features | {"share of papers newer": np.log(is_paper * works.share_newer[rows] + 0.02)}

    def _nearest(self, similarity: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(self._is_evidence & (similarity > 0))
        return rows[np.argsort(-similarity[rows], kind="stable")[:N_NEIGHBOURS]]

    def _share_citing(self, rows: np.ndarray) -> np.ndarray:
        """Return the weighted share of these papers that cite each work."""
        weights = 1 / (RANK_OFFSET + np.arange(N_NEIGHBOURS))
        weighted = scale_rows(self._works.cites[rows], weights[: len(rows)] / weights.sum())
        return np.asarray(weighted.sum(0)).ravel()
