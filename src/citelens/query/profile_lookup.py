"""Read the stored profiles for a question: make a file's profile, and find a paper's closest sentence."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from citelens.embedding.papers import SENTENCE_DTYPE, abstract_or_opening, paper_sentences
from citelens.query.results_store import ResultsStore
from citelens.query.vectors import PaperVectors
from citelens.search.excerpts import shortened
from citelens.search.profiles import (
    Profiles,
    count_terms,
    join_neighbours,
    pool_facets,
    sentence_weights,
    term_vectors,
)
from citelens.similarity.facets import FACETS
from citelens.similarity.learned.paper_features import centred_meaning
from citelens.text.parts import TITLE

PART = "search/profiles"  # the folder in a snapshot


class ProfileLookup:
    """What `build_profile_index` stored for one corpus, with the sentence vectors that it was made from."""

    def __init__(self, results_store: ResultsStore) -> None:
        self._results_store = results_store
        self.contents = results_store.part(PART)

    @classmethod
    def open(cls, results_store: ResultsStore) -> "ProfileLookup | None":
        """Return the corpus's profiles, or None for an index of the first release."""
        return cls(results_store) if (results_store.snapshot.root / PART).is_dir() else None

    def external_profile(self, parts: Sequence[str], corpus_row: int) -> Profiles:
        """Return a paper's profile from its parts. `corpus_row` is that of its copy in the corpus, or -1."""
        sentences = paper_sentences(parts[TITLE], abstract_or_opening(parts))
        weights = sentence_weights(sentences)
        terms = term_vectors(
            [count_terms(sentences, weights)], self.contents["vocabulary"], self.contents["idf"]
        )
        if self._vectors is None:
            return Profiles(*terms, np.zeros((1, 0)), np.zeros((len(FACETS), 1, 0)))
        (encoded,) = self._vectors.encoder.encode_papers([sentences])
        meaning = join_neighbours(encoded.whole[None], np.array([corpus_row]), self._vectors.papers)
        return Profiles(*terms, meaning, pool_facets([encoded.sentences.astype(SENTENCE_DTYPE)], [weights]))

    def external_meaning(self, parts: Sequence[str]) -> np.ndarray | None:
        """Return a paper's [1, width] vector as the reranker reads it, or None without a sentence encoder."""
        if self._vectors is None:
            return None
        vector = self._vectors.encode_papers([parts[TITLE]], [abstract_or_opening(parts)])
        return centred_meaning(vector, self._vectors.papers)

    def closest_sentence(self, row: int, given: Profiles, same: str | None) -> str | None:
        """Return the sentence of a paper's abstract that is most like the one given paper in meaning.

        With `same`, the sentences of that facet are preferred. Without an abstract or vectors, there is none.
        """
        title = self._results_store.table["title"][row].as_py()
        _, *sentences = paper_sentences(title, self._results_store.abstract(row))
        if self._vectors is None or not sentences or not given.meaning.any():
            return None
        vectors = self._vectors.sentences.whole(row)[1:].astype(np.float32)
        if same:
            start, end = self.contents["sentence_starts"][row : row + 2]
            weights = self.contents["sentence_weights"][start + 1 : end, FACETS.index(same)]
            closeness = weights * (vectors @ given.facet_meaning[FACETS.index(same), 0]).clip(min=1e-3)
        else:
            closeness = vectors @ given.meaning[0]
        return shortened(sentences[int(closeness.argmax())])

    @cached_property
    def _vectors(self) -> PaperVectors | None:
        return PaperVectors.open(self._results_store) if self.contents["meaning"].size else None
