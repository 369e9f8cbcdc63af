"""Say how alike papers are by their text: overall, in one facet, or in one facet and not in another.

A facet is the objective, the method or the result. Every similarity is a weighted mean of cosines:

- In *topic*, those of the papers' meaning and of their words.
- In a *facet*, those of that facet's meaning, of its words, and of the facet vectors that were learned from
  the corpus's citations, as far as it has any.

Papers that are alike in a facet are mostly alike in topic too, so both count, unless a facet is to differ.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from citelens.search.profiles import Profiles
from citelens.search.text_ranking import shares_words
from citelens.similarity.facets import FACETS
from citelens.similarity.learned.paper_features import PaperFeatures
from citelens.text.matrices import Matrix, normalize_rows, scale_rows, with_data

KEY_TERM_WEIGHT = 2  # Where a facet is to differ, the cosine of its key terms counts this much.
PAPERS_FOR_HALF_KEY_WEIGHT = 200  # Key terms are learned from titles, and few titles give accidental ones.
# A paper is penalised only by how far its likeness in the facet that should differ exceeds this quantile of
# the corpus. Otherwise the papers that have least to do with the given one would win.
UNLIKE_QUANTILE = 0.8
COUPLING_FOR_HALF_TRUST = 0.01  # This is about the cosine that one shared, well-known reference gives.
LEARNED_ONLY_PENALTY = 0.5  # Without profiles, the facet that should differ has this weight.


class Weights(NamedTuple):
    """The two settings that benchmarks/csfcube.py chooses."""

    words: float = 1  # against 1 for the meaning
    facet: float = 1  # against 1 for the topic


class GivenPapers(NamedTuple):
    """The papers that others are compared with. They may come from outside the corpus."""

    features: PaperFeatures
    profiles: Profiles | None  # An index of the first release has none.


class LearnedSimilarity:
    """Compares papers by their learned facet vectors alone, which are all that the first release stored."""

    profiles: Profiles | None = None

    def __init__(self, candidates: PaperFeatures) -> None:
        """Take the features of all the corpus's papers, with the sparse matrices transposed."""
        self._candidates = candidates

    def in_facet(self, given: GivenPapers, facet: int) -> np.ndarray:
        """Return the [given paper, paper] similarities in the facet with this index."""
        return given.features.facets[facet] @ self._candidates.facets[facet].T

    def scores(self, given: GivenPapers, same: str | None = None, different: str | None = None) -> np.ndarray:
        """Return [given paper, paper] scores, which are minus infinity where nothing can be compared.

        Without `same`, every facet but `different` counts equally.
        """
        alike = [FACETS.index(facet) for facet in ([same] if same else FACETS) if facet != different]
        scores = (
            self._contrast(given, alike, FACETS.index(different))
            if different
            else self._likeness(given, alike)
        )
        return np.where(self._are_comparable(given), scores, -np.inf)

    def cited_together(self, given: GivenPapers) -> np.ndarray:
        """Return the scores by which papers are suggested beside the given ones in a sentence."""
        return self.scores(given)

    def _likeness(self, given: GivenPapers, alike: list[int]) -> np.ndarray:
        return np.mean([self.in_facet(given, facet) for facet in alike], axis=0)

    def _contrast(self, given: GivenPapers, alike: list[int], unlike: int) -> np.ndarray:
        return self._likeness(given, alike) - LEARNED_ONLY_PENALTY * self.in_facet(given, unlike)

    def _are_comparable(self, given: GivenPapers) -> np.ndarray:
        return shares_words(given.features, self._candidates)


class FacetSimilarity(LearnedSimilarity):
    """Compares papers by meaning, words and learned facet vectors together."""

    profiles: Profiles

    def __init__(self, candidates: PaperFeatures, contents: dict[str, Any]) -> None:
        """Take the corpus's transposed features, and what `build_profile_index` gave."""
        super().__init__(candidates)
        self.profiles = Profiles.from_contents(contents)
        self.weights = Weights()
        self._key_weights = contents["key_weights"]
        self._key_norms = contents["key_norms"]
        n_papers = len(contents["sentence_starts"]) - 1
        self._key_term_weight = KEY_TERM_WEIGHT * n_papers / (n_papers + PAPERS_FOR_HALF_KEY_WEIGHT)
        self._citation_support = contents["citation_support"]

    def in_facet(self, given: GivenPapers, facet: int) -> np.ndarray:
        """Return the [given paper, paper] similarities in the facet with this index."""
        return self._facet_sum(given, facet) / self._facet_total(given)

    def cited_together(self, given: GivenPapers) -> np.ndarray:
        """Return scores that lean on the learned vectors as far as the corpus has citations to teach them.

        Those vectors were trained on this very task, and share their scale with a sentence's cosines.
        """
        learned = np.mean(given.features.facets @ self._candidates.facets.transpose(0, 2, 1), axis=0)
        return self._citation_support * learned + (1 - self._citation_support) * self.scores(given)

    def _likeness(self, given: GivenPapers, alike: list[int]) -> np.ndarray:
        in_facets = super()._likeness(given, alike)
        return (self._in_topic(given) + self.weights.facet * in_facets) / (1 + self.weights.facet)

    def _contrast(self, given: GivenPapers, alike: list[int], unlike: int) -> np.ndarray:
        unwanted = self._distinctive(given, unlike, trust=1)
        excess = unwanted - np.quantile(unwanted, UNLIKE_QUANTILE, axis=1, keepdims=True)
        trust = self._same_sense(given)
        return np.mean([self._distinctive(given, facet, trust) for facet in alike], axis=0) - excess.clip(
            min=0
        )

    def _distinctive(self, given: GivenPapers, facet: int, trust: np.ndarray | float) -> np.ndarray:
        """Return the similarities in a facet with its key terms added.

        Key terms and learned vectors cannot tell a word's senses apart, so they count only by `trust`.
        """
        by_key_terms = self._key_term_weight * self._key_term_cosines(given, facet)
        learned = self._citation_support * super().in_facet(given, facet).clip(min=0)
        total = self._facet_sum(given, facet) + trust * by_key_terms - (1 - trust) * learned
        return total / (self._facet_total(given) + self._key_term_weight)

    def _same_sense(self, given: GivenPapers) -> np.ndarray:
        """Return, from 0 to 1, how surely a word means the same in the given paper and in each other one.

        Diffusion models and graph diffusion share a word, but neither references nor meaning. A paper whose
        references are unknown gives no ground for doubt, and nor does a corpus with few citations.
        """
        coupling = _bibliographic_coupling(given.features.cites, self._candidates.cites)
        by_meaning = (_profiles(given).meaning @ self.profiles.meaning.T).clip(min=0) ** 2
        doubt = 1 - np.maximum(coupling / (coupling + COUPLING_FOR_HALF_TRUST), by_meaning)
        has_references = np.diff(given.features.cites.indptr)[:, None] > 0
        return 1 - self._citation_support * has_references * doubt

    def _are_comparable(self, given: GivenPapers) -> np.ndarray:
        comparable = _has_meaning(_profiles(given)) & _has_meaning(self.profiles).T
        if not comparable.all():
            comparable |= super()._are_comparable(given) | (self._term_products(_profiles(given).terms) > 0)
        return comparable

    def _in_topic(self, given: GivenPapers) -> np.ndarray:
        """Return the similarities in topic. The words are half the abstract's, and half the whole text's."""
        profiles = _profiles(given)
        by_whole_text = (given.features.whole @ self._candidates.whole).toarray()
        by_words = (self._term_products(profiles.terms) + by_whole_text) / 2
        by_meaning = profiles.meaning @ self.profiles.meaning.T
        return (by_meaning + self.weights.words * by_words) / (_has_meaning(profiles) + self.weights.words)

    def _facet_sum(self, given: GivenPapers, facet: int) -> np.ndarray:
        """Return the weighted sum of a facet's cosines. Its words may be anywhere in the other abstract."""
        profiles = _profiles(given)
        return (
            profiles.facet_meaning[facet] @ self.profiles.facet_meaning[facet].T
            + self.weights.words * self._term_products(profiles.facet_terms[facet])
            + self._citation_support * super().in_facet(given, facet)
        )

    def _facet_total(self, given: GivenPapers) -> np.ndarray:
        """Return the sum of the weights in `_facet_sum`, as [given paper, 1]."""
        return _has_meaning(_profiles(given)) + self.weights.words + self._citation_support

    def _key_term_cosines(self, given: GivenPapers, facet: int) -> np.ndarray:
        """Return the cosines of the TF-IDF vectors, once each term is weighted by how it names the facet."""
        terms = _profiles(given).terms
        weights = self._key_weights[facet][terms.indices]
        weighted = normalize_rows(with_data(terms, terms.data * weights))
        products = self._term_products(with_data(terms, weighted.data * weights))
        return products / (self._key_norms[facet] + 1e-12)

    def _term_products(self, terms: Matrix) -> np.ndarray:
        """Return the [given paper, paper] dot products with the corpus's TF-IDF vectors."""
        return (terms @ self._papers_by_term).toarray()

    @cached_property
    def _papers_by_term(self) -> Matrix:
        """Return the TF-IDF vectors as [term, paper], so that a product reads only the given terms' rows."""
        return self.profiles.terms.T.tocsr()


def _bibliographic_coupling(cites: Matrix, cited_by: Matrix) -> np.ndarray:
    """Return the [given paper, paper] cosines of reference lists, in which a rarely cited work weighs more.

    `cites` is [given paper, cited paper], and `cited_by` is [cited paper, paper]. The weights of `cites` are
    ignored, since a paper from a file has none.
    """
    idf = np.log((1 + cited_by.shape[1]) / (1 + np.diff(cited_by.indptr)))
    references = normalize_rows(scale_rows(cited_by, idf).T.tocsr())
    return (references @ normalize_rows(with_data(cites, idf[cites.indices])).T).toarray().T


def _profiles(given: GivenPapers) -> Profiles:
    assert given.profiles is not None, "An index that has profiles gives them to every paper."
    return given.profiles


def _has_meaning(profiles: Profiles) -> np.ndarray:
    """Return, as [paper, 1], whether the sentence encoder has read each paper."""
    return np.asarray(profiles.meaning.any(1, keepdims=True))
