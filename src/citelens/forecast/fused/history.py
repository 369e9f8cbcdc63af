"""What is known about a paper on the day it appears, from the papers and citations of earlier months."""

from functools import cached_property

import numpy as np
from scipy import sparse

from citelens.corpus.view import OUTSIDE, Corpus
from citelens.forecast.fused.attributes import UNDATED, PaperAttributes
from citelens.forecast.imputation import YEAR, cumulative_counts
from citelens.text.matrices import (
    Matrix,
    row_blocks,
    row_indices,
    row_slice,
    sum_along,
    top_k_per_row,
    with_data,
)
from citelens.text.tfidf import document_frequency, drop_common_columns, idf, tfidf

AUTHORS = "its authors' record"
THEMES = (
    "its length and form",
    "how recent its references are",
    "how fast its references gain citations",
    "how similar papers fare",
    AUTHORS,
)
NEIGHBOURS, NEIGHBOUR_MONTHS = 20, 36
COMMON = 500  # papers


class _Groups:
    """Values that belong to papers, summed up per paper."""

    def __init__(self, owners: np.ndarray, n_papers: int) -> None:
        self._owners, self._n = owners, n_papers

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._owners, values, self._n)

    def mean(self, values: np.ndarray, weights: np.ndarray | None = None, prior: float = 1) -> np.ndarray:
        """Drawn towards 0 by a further value of weight `prior`."""
        weights = np.ones(len(values)) if weights is None else weights
        return self.sum(values * weights) / (self.sum(weights) + prior)

    def max(self, values: np.ndarray) -> np.ndarray:
        largest = np.zeros(self._n)
        with np.errstate(invalid="ignore"):  # A missing value makes the maximum missing.
            np.maximum.at(largest, self._owners, values)
        return largest


class HistoryFeatures:
    """The corpus on the first day of a month. Links count only from `trusted` texts that existed by then."""

    def __init__(
        self, corpus: Corpus, traits: PaperAttributes, month: int, trusted: np.ndarray | None = None
    ) -> None:
        self.month, self._view = month, corpus.as_of(month - 1)
        self.n_papers, self._traits = len(self._view), traits.slice(0, len(self._view))
        self._ages = month - self._view.papers.known.to_numpy()
        counted = self._view.papers.text_known.to_numpy() < month
        if trusted is not None:
            counted &= trusted[: self.n_papers]
        references = self._traits.references
        self._traits = self._traits._replace(references=references[counted[references[:, 0]]])
        self._labelled = self._view.papers.labelled.to_numpy()

    def features(self, new: PaperAttributes) -> tuple[np.ndarray, np.ndarray]:
        """[paper, feature], and each feature's place in THEMES."""
        alike = self._similar(
            new.abstracts, self._traits.abstracts, document_frequency(self._traits.abstracts)
        )
        coupled = self._similar(new.cited_works(), self._traits.cited_works(), self.work_counts)
        themes = [[*new.form.T], self._recency(new), self._momentum(new), alike + coupled, self._authors(new)]
        features = np.array([feature for theme in themes for feature in theme], np.float32).T
        return features, np.repeat(np.arange(len(THEMES)), [*map(len, themes)])

    @cached_property
    def work_counts(self) -> np.ndarray:
        return self._cited_within(np.inf)

    def _cited_within(self, months: float) -> np.ndarray:
        citing, work = self._traits.references[:, :2].T
        return np.bincount(work[self._ages[citing] <= months], minlength=len(self._traits.works) + 1)

    @cached_property
    def _standing(self) -> np.ndarray:
        """Each paper's first-year citations so far, against those of its month's other papers."""
        if not self._knows_recent_citations:
            return np.full(self.n_papers, np.nan)
        counts = np.log1p(cumulative_counts(self._view)[:, YEAR])
        _, cohort = np.unique(self._view.papers.month, return_inverse=True)
        means = _Groups(cohort, self.n_papers).mean(counts, self._labelled, 1e-9)
        return (counts - means[cohort]) * self._labelled

    @cached_property
    def _knows_recent_citations(self) -> bool:
        """Whether the citations reach the last year. If not, what rests on them is missing, and not zero."""
        citations = self._view.citations
        recent = citations.cited[citations.known >= self.month - YEAR]
        return bool((self._labelled & (self._ages <= 2 * YEAR))[recent].any())

    def _received(self, months: float) -> np.ndarray:
        if not self._knows_recent_citations:
            return np.full(self.n_papers, np.nan)
        citations = self._view.citations
        return np.bincount(citations.cited[citations.known >= self.month - months], minlength=self.n_papers)

    def _recency(self, new: PaperAttributes) -> list[np.ndarray]:
        citing, _, cited, month, year = new.references.T
        own, dated = _Groups(citing, len(new.form)), year != UNDATED
        years = (self.month % 12 + 6) / 12 + self.month // 12 - year - 1  # since the middle of that year
        features = [np.log1p(own.sum(dated)), np.log1p(own.sum(cited != OUTSIDE)), own.mean(cited != OUTSIDE)]
        features.append(own.mean(np.log1p(np.clip(years, 0, 30)), dated))
        features += [own.mean(np.exp(-np.maximum(years, 0) / scale), dated) for scale in (0.5, 1.5)]
        for span in (3, 6, 12, 24):
            young = (month != UNDATED) & (self.month - month <= span)
            features += [np.log1p(own.sum(young)), own.mean(young)]
        return features

    def _momentum(self, new: PaperAttributes) -> list[np.ndarray]:
        citing, work, cited, _, _ = new.references.T
        own, ever = _Groups(citing, len(new.form)), self.work_counts[work]
        features = [own.mean(ever == 0), own.mean(np.log1p(ever))]
        for span in (3, 6, 12, 24):
            lately = self._cited_within(span)[work]
            # Per hundred papers, since the field grows.
            rate = np.log1p(100 * lately / max(50, np.sum(self._ages <= span)))
            fresh = np.log1p(lately) * (lately >= 0.9 * ever)  # taken up only within the span
            features += [own.mean(rate), own.mean(lately / (ever + 2), ever > 0)]
            features += [own.mean(fresh), np.log1p(own.sum(fresh)), own.max(fresh)]
        inside = cited != OUTSIDE
        own, cited = _Groups(citing[inside], len(new.form)), cited[inside]
        standing, young = self._standing[cited], self._ages[cited] <= YEAR
        features += [own.mean(standing), own.mean(standing, young), own.max(standing * young)]
        recent = (self._labelled & (self._ages <= 2 * YEAR))[cited]
        return [*features, own.mean(np.log1p(self._received(6)[cited]), recent)]

    def _similar(self, new: Matrix, earlier: Matrix, holding: np.ndarray) -> list[np.ndarray]:
        start, weights = int(np.sum(self._ages > NEIGHBOUR_MONTHS)), idf(holding, self.n_papers, 2)
        asked = tfidf(new, weights)
        shared = np.unique(asked.indices)  # no other column adds to a cosine
        blocks = row_blocks(row_slice(earlier, start, self.n_papers))
        recent = drop_common_columns(
            sparse.vstack([tfidf(own, weights)[:, shared] for own in blocks], "csr"), COMMON
        )
        near = top_k_per_row(asked[:, shared] @ recent.T.tocsr(), NEIGHBOURS)
        own, rows, cosines = _Groups(row_indices(near), near.shape[0]), near.indices + start, near.data
        pull, ages = cosines**2, self._ages[rows]
        features = [own.max(cosines), own.sum(cosines), own.max(cosines * (ages <= 6))]
        features.append(own.mean(self._standing[rows], pull * (ages <= YEAR), 0.01))
        for value in (self._standing[rows], np.log1p(self._received(6)[rows])):
            features.append(own.mean(value, pull * self._labelled[rows], 0.01))
        return features + [own.mean(value, pull, 0.01) for value in (np.log(ages), ages <= 6)]

    def _authors(self, new: PaperAttributes) -> list[np.ndarray]:
        wrote = with_data(self._traits.authors, np.ones(self._traits.authors.nnz)).T
        colleagues = wrote.T @ sum_along(wrote) - sum_along(wrote, 0)  # [paper]: its authors' other papers
        own, members, roles = (
            _Groups(row_indices(new.authors), len(new.form)),
            new.authors.indices,
            new.authors.data,
        )
        papers = sum_along(wrote)[members]
        size = own.sum(np.ones(len(members)))
        features = [np.log1p(size), size == 1, own.mean(papers == 0, prior=0.1)]
        records = [
            np.log1p(papers),
            np.log1p(wrote @ (self._ages <= YEAR))[members],
            np.log1p(wrote @ self._received(YEAR))[members],
            (wrote @ self._standing)[members] / (papers + 1),
            np.log1p(wrote @ colleagues)[members] - np.log1p(papers),
        ]
        for record in records:
            features += [own.mean(record, prior=0.1), own.max(record)]
            features += [own.sum(record * (roles == role)) for role in (1, 3)]
        return [np.where(size > 0, feature, np.nan) for feature in features]  # no names are not new names
