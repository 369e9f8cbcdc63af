"""Encode a paper's text as TF-IDF vectors and as one dense vector for each facet.

A facet is one respect in which papers can be alike: objective, method or result. The encoder reads text only,
so it also serves papers from outside the corpus. `facet_training` fits it.

A "context" is a citing sentence. "Masked" text has each citation marker replaced by a placeholder.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from citelens.parsing.markers import MASK
from citelens.similarity.facets import FACETS, facet_of
from citelens.similarity.words import split_words
from citelens.text.matrices import Matrix, RowStack, normalize_rows, stack_counts, top_k_per_row, with_data
from citelens.text.tfidf import tfidf

WORDS_BEFORE_MARKER = 4  # In a context, this many words before each citation marker get extra weight.
MAX_WORDS_PER_PAPER = 300  # A paper's sparse vector keeps only this many of its heaviest words.
# For each facet, the weight of the sections under its headings. The paper's reweighted words have weight 1.
SECTION_WEIGHTS = (0.25, 0.25, 3.0)
# The key under which each field of a `FacetEncoder` is stored. Stored indexes depend on these keys.
_STORED_KEYS = {
    "vocabulary": "reader.spelling",
    "heading_table": "reader.headings",
    "idf": "reader.rarity",
    "facet_affinity": "reader.leaning",
    "word_vectors": "reader.vectors",
    "centres": "reader.centres",
    "gate": "reader.gate",
}


class Section(NamedTuple):
    """One section of a paper, as ids in the encoder's vocabulary.

    In a paper's first section, the heading is the title and the text is the abstract.
    """

    facet: int  # the index in FACETS that the heading names, or -1 if it names none
    heading: np.ndarray
    text: np.ndarray


class BagsOfWords(NamedTuple):
    """Sparse TF-IDF vectors of some papers. Each matrix is [paper, word], with unit rows."""

    title: Matrix
    abstract: Matrix
    whole: Matrix  # the whole text
    facets: list[Matrix]  # the whole text, reweighted for each facet

    @classmethod
    def stack(cls, batches: Iterable["BagsOfWords"]) -> "BagsOfWords":
        """Join batches of papers, without holding them all in memory twice."""
        stacks: list[RowStack] = []
        for batch in batches:
            matrices = [batch.title, batch.abstract, batch.whole, *batch.facets]
            if not stacks:
                stacks = [RowStack(matrix.shape[1]) for matrix in matrices]
            for stack, matrix in zip(stacks, matrices, strict=True):
                stack.extend(matrix)
        title, abstract, whole, *facets = (stack.matrix() for stack in stacks)
        return cls(title, abstract, whole, facets)


class Profiles(NamedTuple):
    """The encoder's output for some papers: [paper, word] TF-IDF vectors, and dense facet vectors."""

    title: Matrix
    abstract: Matrix
    whole: Matrix  # the whole text
    facets: np.ndarray  # [facet, paper, width], unit vectors


@dataclass(frozen=True)
class FacetEncoder:
    """A linear text encoder: it weighs words by TF-IDF and by facet, and sums their vectors."""

    vocabulary: str  # the words, one to a line; a word's id is its line number
    heading_table: dict[str, int]  # the facet that each known section heading names
    idf: np.ndarray  # [word]
    facet_affinity: np.ndarray  # [facet, word]: how surely the word describes that facet
    word_vectors: np.ndarray  # [facet, word, width]
    centres: np.ndarray  # [facet, width]: the corpus's mean vector, which is subtracted
    # The logits of `facet_weights`, with a column for each facet. There is a row for each word, then one for
    # a heading of each facet, and a last one for any other heading.
    gate: np.ndarray

    def contents(self) -> dict[str, Any]:
        """Return the fields under their stored keys, ready to be saved."""
        return {key: getattr(self, field) for field, key in _STORED_KEYS.items()}

    @classmethod
    def from_contents(cls, contents: dict[str, Any]) -> "FacetEncoder":
        """Rebuild an encoder from what `contents` gave. Other keys are ignored."""
        return cls(**{field: contents[key] for field, key in _STORED_KEYS.items()})

    @cached_property
    def _id_of_word(self) -> dict[str, int]:
        return {word: word_id for word_id, word in enumerate(self.vocabulary.split())}

    def word_ids(self, masked_text: str) -> np.ndarray:
        """Return the ids of a text's words in order, without those that are not in the vocabulary."""
        ids = map(self._id_of_word.get, split_words(masked_text))
        return np.array([word_id for word_id in ids if word_id is not None], np.int32)

    def facet_of(self, heading: str) -> int:
        """Return the index of the facet that a section heading names, or -1 if it names none."""
        return facet_of(heading, self.heading_table)

    def heading_facets(self, headings: Iterable[str]) -> np.ndarray:
        """Return `facet_of` for each heading."""
        return np.array([self.facet_of(heading) for heading in headings], int)

    def sections(self, masked_parts: Sequence[str]) -> list[Section]:
        """Tokenise a paper that is given as its title, its abstract, then each section's heading and text."""
        return [
            Section(self.facet_of(heading), self.word_ids(heading), self.word_ids(text))
            for heading, text in zip(masked_parts[::2], masked_parts[1::2], strict=True)
        ]

    def tfidf(self, texts: Iterable[np.ndarray]) -> Matrix:
        """Return the [text, word] unit TF-IDF vectors of texts that are given as word ids."""
        return tfidf(stack_counts(texts, len(self.idf)), self.idf)

    def context_tfidf(self, masked_sentences: Iterable[str]) -> Matrix:
        """Return the [sentence, word] unit TF-IDF vectors of citing sentences.

        The words just before a marker say most about what it cites, so they count three times.
        """

        def boosted_ids(sentence: str) -> np.ndarray:
            spans = [self.word_ids(span) for span in sentence.split(MASK)]
            before_markers = [span[-WORDS_BEFORE_MARKER:] for span in spans[:-1]]
            return np.concatenate(spans + before_markers + before_markers)

        return self.tfidf(map(boosted_ids, masked_sentences))

    def bags_of_words(self, papers: Sequence[Sequence[Section]]) -> BagsOfWords:
        """Return the sparse vectors of papers, each of which is given as its sections."""
        title = self.tfidf(paper[0].heading for paper in papers)
        abstract = self.tfidf(paper[0].text for paper in papers)
        whole = self.tfidf(map(_all_words, papers))
        boosted = whole + abstract + 0.5 * title
        facets = []
        for facet, weight in enumerate(SECTION_WEIGHTS):
            facet_sections = self.tfidf(
                _all_words(section for section in paper[1:] if section.facet == facet) for paper in papers
            )
            facets.append(_heaviest_words(self._reweight(boosted, facet) + weight * facet_sections))
        return BagsOfWords(title, abstract, _heaviest_words(whole), facets)

    def profiles(self, bags: BagsOfWords) -> Profiles:
        """Return the papers' profiles, in which each facet's sparse vector has become a dense one."""
        facets = np.stack([self._project(matrix, facet) for facet, matrix in enumerate(bags.facets)])
        return Profiles(bags.title, bags.abstract, bags.whole, facets)

    def embed(self, texts: Matrix, facet: int) -> np.ndarray:
        """Return the [text, width] unit vectors in one facet of short texts, from their TF-IDF vectors."""
        return self._project(self._reweight(texts, facet), facet)

    def embed_in_all_facets(self, texts: Matrix) -> np.ndarray:
        """Return `embed` for every facet: [facet, text, width]."""
        return np.stack([self.embed(texts, facet) for facet in range(len(FACETS))])

    def facet_weights(self, contexts: Matrix, heading_facets: np.ndarray) -> np.ndarray:
        """Return how much each facet matters in each citing sentence: [context, facet] rows that sum to 1."""
        n_heading_rows = len(FACETS) + 1
        word_gate, heading_gate = self.gate[:-n_heading_rows], self.gate[-n_heading_rows:]
        odds = np.exp(contexts @ word_gate + heading_gate[heading_facets])
        return odds / odds.sum(1, keepdims=True)

    def _reweight(self, texts: Matrix, facet: int) -> Matrix:
        """Weigh each word by its affinity to the facet, and normalise the rows again."""
        return normalize_rows(with_data(texts, texts.data * self.facet_affinity[facet][texts.indices]))

    def _project(self, texts: Matrix, facet: int) -> np.ndarray:
        """Map sparse vectors that are already weighted for a facet to centred, dense unit vectors."""
        return normalize_rows(texts @ self.word_vectors[facet] - self.centres[facet])


def _all_words(sections: Iterable[Section]) -> np.ndarray:
    """Return the word ids of the sections' headings and texts, joined."""
    parts = [np.zeros(0, np.int32)]
    for section in sections:
        parts += [section.heading, section.text]
    return np.concatenate(parts)


def _heaviest_words(papers: Matrix) -> Matrix:
    """Keep only each paper's heaviest words, and normalise the rows again."""
    return normalize_rows(top_k_per_row(papers, MAX_WORDS_PER_PAPER))
