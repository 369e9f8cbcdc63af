"""Compute the `fused` forecaster's 88 dense features of a new paper, from what was known before its month.

The features come in five *themes*, under which a forecast's reasons are reported: the paper's form, how
recent its references are, their citation momentum, how similar earlier papers fare, and its authors' record.
Saved models hold their coefficients by position, so the features' order must not change.

- A *work* is anything cited, inside the corpus or not. A reference is *linked* if it is to a corpus paper.
- A paper is *labelled* if its citations are known.
- Its *relative citations* are its log first-year citations so far, minus their mean over its month's papers.
- Months are integers (12 * year + month - 1), and ages are in months. In a feature's name, "6m" means within
  the last 6 months, and "log" means log(1 + x).
"""

from functools import cached_property
from typing import TypeAlias

import numpy as np

from citelens.corpus.view import OUTSIDE, Corpus
from citelens.forecast.fused.attributes import FIRST_AUTHOR, FORM_MEASURES, LAST_AUTHOR, PaperAttributes
from citelens.forecast.fused.groups import Groups
from citelens.forecast.fused.neighbours import nearest_neighbours
from citelens.forecast.fused.references import UNDATED
from citelens.forecast.imputation import YEAR, cumulative_counts
from citelens.text.matrices import Matrix, row_indices, sum_along, with_data
from citelens.text.tfidf import document_frequency

# The themes. Stored forecasts hold these texts as the names of their reasons.
FORM = "its length and form"
RECENCY = "how recent its references are"
MOMENTUM = "how fast its references gain citations"
NEIGHBOURS = "how similar papers fare"
AUTHORS = "its authors' record"
THEMES = (FORM, RECENCY, MOMENTUM, NEIGHBOURS, AUTHORS)

WINDOWS = (3, 6, 12, 24)  # months

Features: TypeAlias = dict[str, np.ndarray]  # This maps a feature's name to its value for each paper.


class HistoryFeatures:
    """The corpus as it was on the first day of a month, from which that month's papers get their features.

    `attributes` describes the corpus's papers. An earlier paper's references count only if its stored text
    existed by then and, where the mask `trusted` is given, only if that marks the paper.
    """

    def __init__(
        self, corpus: Corpus, attributes: PaperAttributes, month: int, trusted: np.ndarray | None = None
    ) -> None:
        self.month = month
        self._view = corpus.as_of(month - 1)
        self.n_papers = len(self._view)  # the number of earlier papers
        self._ages = month - self._view.papers.known.to_numpy()
        self._is_labelled = self._view.papers.labelled.to_numpy()
        self._is_recent_and_labelled = self._is_labelled & (self._ages <= 2 * YEAR)

        is_counted = self._view.papers.text_known.to_numpy() < month
        if trusted is not None:
            is_counted &= trusted[: self.n_papers]
        earlier = attributes.slice(0, self.n_papers)
        self._earlier = earlier._replace(
            references=earlier.references[is_counted[earlier.reference_columns.citing]]
        )

    def abstract_neighbours(self, new: PaperAttributes) -> Matrix:
        """Return the cosines of each new paper's nearest earlier papers by title and abstract."""
        return nearest_neighbours(new.abstracts, self._earlier.abstracts, self.abstract_frequency, self._ages)

    def features_by_theme(self, new: PaperAttributes, abstract_neighbours: Matrix) -> dict[str, Features]:
        """Return each theme's named features of the new papers. A missing value is NaN."""
        reference_neighbours = nearest_neighbours(
            new.cited_works(), self._earlier.cited_works(), self.work_counts, self._ages
        )
        by_abstract = self._neighbour_features("abstract", abstract_neighbours)
        by_references = self._neighbour_features("reference", reference_neighbours)
        momentum = self._work_momentum_features(new) | self._linked_momentum_features(new)
        # A paper whose references or authors are unknown does not count as one that has none.
        has_references = np.isin(np.arange(len(new.form)), new.reference_columns.citing)
        has_authors = np.diff(new.authors.indptr) > 0
        return {
            FORM: dict(zip(FORM_MEASURES, new.form.T, strict=True)),
            RECENCY: _missing_unless(has_references, self._recency_features(new)),
            MOMENTUM: _missing_unless(has_references, momentum),
            NEIGHBOURS: by_abstract | _missing_unless(has_references, by_references),
            AUTHORS: _missing_unless(has_authors, self._author_features(new)),
        }

    def features(self, new: PaperAttributes, abstract_neighbours: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """Return the new papers' features as [paper, feature], and each feature's index in THEMES."""
        columns = []
        themes = []
        for theme, features in self.features_by_theme(new, abstract_neighbours).items():
            for values in features.values():
                columns.append(values)
                themes.append(THEMES.index(theme))
        return np.array(columns, np.float32).T, np.array(themes)

    @cached_property
    def abstract_frequency(self) -> np.ndarray:
        """Return how many earlier papers have each term in their title or abstract."""
        return document_frequency(self._earlier.abstracts)

    @cached_property
    def work_counts(self) -> np.ndarray:
        """Return how many earlier papers cite each work."""
        return self.work_counts_within(np.inf)

    def work_counts_within(self, months: float) -> np.ndarray:
        """Return how many of the last months' papers cite each work."""
        references = self._earlier.reference_columns
        is_recent = self._ages[references.citing] <= months
        return np.bincount(references.work[is_recent], minlength=len(self._earlier.works) + 1)

    @cached_property
    def authorship(self) -> Matrix:
        """Return an [author, earlier paper] matrix that is 1 where the author wrote the paper."""
        return with_data(self._earlier.authors, np.ones(self._earlier.authors.nnz)).T

    @cached_property
    def _has_recent_citations(self) -> bool:
        """Return whether the citations reach the last year. If not, what rests on them is NaN, not zero."""
        citations = self._view.citations
        recently_cited = citations.cited[citations.known >= self.month - YEAR]
        return bool(self._is_recent_and_labelled[recently_cited].any())

    @cached_property
    def relative_citations(self) -> np.ndarray:
        """Return each earlier paper's relative citations, which are 0 for one that is not labelled."""
        if not self._has_recent_citations:
            return np.full(self.n_papers, np.nan)
        log_counts = np.log1p(cumulative_counts(self._view)[:, YEAR])
        _, cohorts = np.unique(self._view.papers.month, return_inverse=True)
        cohort_means = Groups(cohorts, self.n_papers).mean(log_counts, self._is_labelled, prior=1e-9)
        return (log_counts - cohort_means[cohorts]) * self._is_labelled

    def citations_within(self, months: float) -> np.ndarray:
        """Return how many citations each earlier paper received in the last months."""
        if not self._has_recent_citations:
            return np.full(self.n_papers, np.nan)
        citations = self._view.citations
        return np.bincount(citations.cited[citations.known >= self.month - months], minlength=self.n_papers)

    def _recency_features(self, new: PaperAttributes) -> Features:
        """Return how many references each new paper has, and how old they are."""
        references = new.reference_columns
        by_paper = Groups(references.citing, len(new.form))
        has_year = references.year != UNDATED
        is_linked = references.cited != OUTSIDE
        # A reference's age is counted from the middle of its year.
        years = (self.month % 12 + 6) / 12 + self.month // 12 - references.year - 1
        features = {
            "log_dated_references": np.log1p(by_paper.sum(has_year)),
            "log_linked_references": np.log1p(by_paper.sum(is_linked)),
            "share_linked_references": by_paper.mean(is_linked),
            "mean_log_reference_age": by_paper.mean(np.log1p(np.clip(years, 0, 30)), has_year),
        }
        for decay_years in (0.5, 1.5):
            recency = np.exp(-np.maximum(years, 0) / decay_years)
            features[f"mean_reference_recency_{decay_years}y"] = by_paper.mean(recency, has_year)
        for window in WINDOWS:
            in_window = (references.month != UNDATED) & (self.month - references.month <= window)
            features[f"log_references_{window}m"] = np.log1p(by_paper.sum(in_window))
            features[f"share_references_{window}m"] = by_paper.mean(in_window)
        return features

    def _work_momentum_features(self, new: PaperAttributes) -> Features:
        """Return how often, and how lately, the earlier papers cite the works that each new paper cites."""
        references = new.reference_columns
        by_paper = Groups(references.citing, len(new.form))
        total = self.work_counts[references.work]
        features = {
            "share_uncited_works": by_paper.mean(total == 0),
            "mean_log_work_citations": by_paper.mean(np.log1p(total)),
        }
        for window in WINDOWS:
            recent = self.work_counts_within(window)[references.work]
            # The rate is per hundred papers, since the field grows.
            log_rate = np.log1p(100 * recent / max(50, np.sum(self._ages <= window)))
            # A work is emerging if nearly all its citations are from within the window.
            emerging = np.log1p(recent) * (recent >= 0.9 * total)
            features |= {
                f"mean_log_work_citation_rate_{window}m": by_paper.mean(log_rate),
                f"mean_share_work_citations_{window}m": by_paper.mean(recent / (total + 2), total > 0),
                f"mean_emerging_work_score_{window}m": by_paper.mean(emerging),
                f"log_sum_emerging_work_score_{window}m": np.log1p(by_paper.sum(emerging)),
                f"max_emerging_work_score_{window}m": by_paper.max(emerging),
            }
        return features

    def _linked_momentum_features(self, new: PaperAttributes) -> Features:
        """Return how well cited the corpus papers are that each new paper cites."""
        references = new.reference_columns
        is_linked = references.cited != OUTSIDE
        by_paper = Groups(references.citing[is_linked], len(new.form))
        cited = references.cited[is_linked]
        relative = self.relative_citations[cited]
        is_young = self._ages[cited] <= YEAR
        log_citations = np.log1p(self.citations_within(6)[cited])
        return {
            "mean_linked_relative_citations": by_paper.mean(relative),
            "mean_young_linked_relative_citations": by_paper.mean(relative, is_young),
            "max_young_linked_relative_citations": by_paper.max(relative * is_young),
            "mean_linked_log_citations_6m": by_paper.mean(log_citations, self._is_recent_and_labelled[cited]),
        }

    def _neighbour_features(self, kind: str, nearest: Matrix) -> Features:
        """Return how close, how old and how well cited each new paper's nearest earlier papers are."""
        by_paper = Groups(row_indices(nearest), nearest.shape[0])
        neighbours, cosines = nearest.indices, nearest.data
        ages = self._ages[neighbours]
        relative = self.relative_citations[neighbours]
        log_citations = np.log1p(self.citations_within(6)[neighbours])
        weights = cosines**2
        young_weights = weights * (ages <= YEAR)
        labelled_weights = weights * self._is_labelled[neighbours]
        features = {
            "max_cosine": by_paper.max(cosines),
            "sum_cosine": by_paper.sum(cosines),
            "max_cosine_6m": by_paper.max(cosines * (ages <= 6)),
            "mean_young_relative_citations": by_paper.mean(relative, young_weights, prior=0.01),
            "mean_relative_citations": by_paper.mean(relative, labelled_weights, prior=0.01),
            "mean_log_citations_6m": by_paper.mean(log_citations, labelled_weights, prior=0.01),
            "mean_ln_age": by_paper.mean(np.log(ages), weights, prior=0.01),
            "share_6m": by_paper.mean(ages <= 6, weights, prior=0.01),
        }
        return {f"{kind}_neighbours_{name}": values for name, values in features.items()}

    def _author_features(self, new: PaperAttributes) -> Features:
        """Return the size of each new paper's team, and its authors' earlier papers and citations."""
        wrote = self.authorship
        papers_per_author = sum_along(wrote)
        team_output = wrote.T @ papers_per_author - sum_along(wrote, 0)  # [paper]: its authors' other papers

        # The arrays below have one value for each author of each new paper.
        by_paper = Groups(row_indices(new.authors), len(new.form))
        authors = new.authors.indices
        positions = new.authors.data
        n_papers = papers_per_author[authors]
        records = {
            "log_papers": np.log1p(n_papers),
            "log_papers_12m": np.log1p(wrote @ (self._ages <= YEAR))[authors],
            "log_citations_12m": np.log1p(wrote @ self.citations_within(YEAR))[authors],
            "relative_citations": (wrote @ self.relative_citations)[authors] / (n_papers + 1),
            "log_team_output_per_paper": np.log1p(wrote @ team_output)[authors] - np.log1p(n_papers),
        }
        team_size = by_paper.sum(np.ones(len(authors)))
        features = {
            "log_authors": np.log1p(team_size),
            "single_author": team_size == 1,
            "share_new_authors": by_paper.mean(n_papers == 0, prior=0.1),
        }
        for name, record in records.items():
            features |= {
                f"mean_author_{name}": by_paper.mean(record, prior=0.1),
                f"max_author_{name}": by_paper.max(record),
                f"first_author_{name}": by_paper.sum(record * (positions == FIRST_AUTHOR)),
                f"last_author_{name}": by_paper.sum(record * (positions == LAST_AUTHOR)),
            }
        return features


def _missing_unless(is_known: np.ndarray, features: Features) -> Features:
    """Return the features with NaN for the papers that the mask does not mark."""
    return {name: np.where(is_known, values, np.nan) for name, values in features.items()}
