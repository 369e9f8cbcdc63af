"""Describe papers by what a corpus knew at the end of some month, so that a digest can compare them.

Words, authors and references get TF-IDF weights from the *background*: the corpus's most recent papers at
that time. A paper's row is its position in the corpus, and months are integers (12 * year + month - 1).
"""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from citelens.corpus.view import OUTSIDE
from citelens.query.digest_period import DigestPeriod
from citelens.query.results_store import ResultsStore
from citelens.query.vectors import PaperVectors
from citelens.search.bags import Bags, PaperBags
from citelens.text.matrices import Matrix, scale_rows, top_k_columns
from citelens.text.months import UNKNOWN
from citelens.text.tfidf import document_frequency, idf, tfidf

PART = "search/digest"  # the folder in a snapshot
BACKGROUND_PAPERS = 10_000  # The background is this large, or else the period's papers and all after them.
WORD_COSINE_SCALE = (
    2  # Related papers have about half the cosine in words that they have in sentence vectors.
)
# The mean cosine of a corpus's papers counts half at this size, since a few papers may all be on one topic.
SMALL_CORPUS_PAPERS = 50
# From this closeness on, two papers are close. About 2% of the pairs in a field are. Words alone give less.
MIN_CLOSENESS = 0.25
MIN_CLOSENESS_BY_WORDS = 0.2
WEIGHTED_BAGS = ("words", "authors", "references")
ROWS_AT_ONCE = 2000  # This many papers are compared with a whole library at a time.


class Features(NamedTuple):
    """Unit vectors of some papers, in the background's columns. A row of zeros stands for what is unknown."""

    words: Matrix
    authors: Matrix
    references: Matrix
    vectors: np.ndarray  # the sentence vectors, which have no columns if the index has none

    def take(self, papers: np.ndarray | slice) -> "Features":
        """Return the features of some of the papers."""
        return Features._make(matrix[papers] for matrix in self)

    def followed_by(self, other: "Features") -> "Features":
        """Return the features of these papers and then of the others."""
        matrices = (sparse.vstack(pair, "csr") for pair in zip(self[:-1], other[:-1], strict=True))
        return Features._make([*matrices, np.vstack([self.vectors, other.vectors])])


class KnownPapers:
    """The papers that were known at the end of the month `until`. They are the rows before `end`.

    Attributes:
        index: What `index_corpus` returns, for all months.
        start: The first row of the background.
        background: The bags of the rows from `start` to `end`.
        frequencies: The document frequency of each column, for each of the WEIGHTED_BAGS.
        paper_vectors: The corpus's sentence vectors, or None.
        min_closeness: The closeness from which two papers are close.
    """

    def __init__(self, results_store: ResultsStore, first_row: int, until: int) -> None:
        """Choose a background that reaches back at least to `first_row`."""
        self.index = _load_index(results_store)
        self.until = until
        self.end = int(np.sum(self.index["known"] <= until))
        self.start = max(0, min(first_row, self.end - BACKGROUND_PAPERS))
        self.paper_vectors = PaperVectors.open(results_store)
        self.min_closeness = MIN_CLOSENESS if self.paper_vectors else MIN_CLOSENESS_BY_WORDS
        self.background = self.bags(slice(self.start, self.end))
        self.frequencies = {
            name: document_frequency(getattr(self.background, name).counts) for name in WEIGHTED_BAGS
        }
        self._n_papers = self.end - self.start

    def bags(self, rows: np.ndarray | slice) -> PaperBags:
        """Return the bags of corpus papers. A text that was revised later has no references yet."""
        bags = PaperBags.from_contents(self.index).take(rows)
        references = scale_rows(bags.references.counts, self.index["text_known"][rows] <= self.until)
        references.eliminate_zeros()
        return bags._replace(references=Bags(references, bags.references.hashes).take(slice(None)))

    def vectors(self, rows: np.ndarray | slice) -> np.ndarray:
        """Return the sentence vectors of corpus papers, without columns if the index has none."""
        if self.paper_vectors is None:
            return np.zeros((len(self.index["known"]), 0), np.float32)[rows]
        return self.paper_vectors.papers[rows]

    @cached_property
    def features(self) -> Features:
        """Return the features of the background's papers."""
        matrices = (tfidf(getattr(self.background, name).counts, self.idf(name)) for name in WEIGHTED_BAGS)
        return Features._make([*matrices, self.vectors(slice(self.start, self.end))])

    @cached_property
    def names(self) -> Bags:
        """Return the work keys of all the known papers."""
        return PaperBags.from_contents(self.index).names.take(slice(self.end))

    def features_of(self, bags: PaperBags, vectors: np.ndarray) -> Features:
        """Return the features of any papers.

        A word that the background lacks counts as the rarest in a vector's length. Otherwise a paper from
        another field would seem to be about the few words that it shares.
        """
        matrices = []
        for name in WEIGHTED_BAGS:
            given = getattr(bags, name)
            column_map = given.column_map(getattr(self.background, name))
            weights = column_map @ self.idf(name)
            if name == "words":
                weights[weights == 0] = idf(np.zeros(1), self._n_papers, min_frequency=0)[0]
            matrices.append(tfidf(given.counts, weights) @ column_map)
        return Features._make([*matrices, vectors])

    def idf(self, name: str) -> np.ndarray:
        """Return the IDF of the background's words, authors or references."""
        # A work that only one paper cites makes no two papers alike.
        min_frequency = 2 if name == "references" else 1
        return idf(self.frequencies[name], self._n_papers, min_frequency)

    def closeness(self, papers: Features, others: Features) -> np.ndarray:
        """Return how alike two sets of papers are in text, as [paper, other].

        It is near 0 for two random papers of the corpus, about 0.35 for papers on one problem, and 1 or more
        for copies. Words and sentence vectors count equally.
        """
        cosines = (papers.words @ others.words.T).toarray()
        in_words = WORD_COSINE_SCALE * (cosines - self._usual_cosines[0])
        if self.paper_vectors is None:
            return in_words
        usual = self._usual_cosines[1]
        return (in_words + (papers.vectors @ others.vectors.T - usual) / (1 - usual)) / 2

    def nearest(self, papers: Features, others: Features, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions and the closeness of each paper's `k` nearest others, as [paper, k]."""
        positions, values = [], []
        for start in range(0, max(1, len(papers.vectors)), ROWS_AT_ONCE):
            closeness = self.closeness(papers.take(slice(start, start + ROWS_AT_ONCE)), others)
            positions.append(top_k_columns(closeness, k))
            values.append(np.take_along_axis(closeness, positions[-1], 1))
        return np.vstack(positions), np.vstack(values)

    @cached_property
    def citations(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the citing row, which may be OUTSIDE, and the cited row of each known citation."""
        citing, cited, known = self.index["citations"]
        is_known = (known <= self.until) & (cited < self.end)
        return np.where(citing < self.end, citing, OUTSIDE)[is_known], cited[is_known]

    def citation_counts(self, rows: np.ndarray) -> np.ndarray:
        """Return the papers' citations so far, by the links or a database's total, or NaN if unknown."""
        links = np.bincount(self.citations[1], minlength=self.end)[rows]
        totals = np.where(self.index["totals_known"][rows] <= self.until, self.index["totals"][rows], np.nan)
        return np.fmax(np.where(self.index["labelled"][rows], links, np.nan), totals)

    @cached_property
    def _usual_cosines(self) -> list[float]:
        """Return the mean cosine of two papers of the background, in words and in sentence vectors."""
        n_papers = self._n_papers
        sums = (
            np.ones(n_papers, np.float32) @ matrix for matrix in (self.features.words, self.features.vectors)
        )
        pairs = n_papers * (n_papers - 1 + SMALL_CORPUS_PAPERS)
        return [max(0.0, float(total @ total) - n_papers) / pairs for total in sums]


def known_papers(results_store: ResultsStore, period: DigestPeriod) -> KnownPapers:
    """Return the corpus as of the period's end. For an empty period, which may precede it, that is today."""
    if not len(period.rows):
        return _shared(results_store, len(results_store.papers), UNKNOWN)
    return _shared(results_store, int(period.rows[0]), period.until)


_shared = lru_cache(maxsize=1)(KnownPapers)  # Digests of one period for several readers share this work.


@lru_cache(maxsize=1)
def _load_index(results_store: ResultsStore) -> dict[str, Any]:
    """Return what `index_corpus` stored. For an index that lacks it, that is computed now."""
    if (results_store.snapshot.root / PART).is_dir():
        return results_store.part(PART)
    from citelens.search.digest_index import index_corpus

    return index_corpus(results_store.corpus)
