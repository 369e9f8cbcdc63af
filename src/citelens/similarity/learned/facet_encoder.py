"""From a paper's words to its profile: weighted words, and a vector for each facet. It reads text only."""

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

Sections = Sequence[tuple[int, np.ndarray, np.ndarray]]  # facet, heading, text; title and abstract first
LEAD_WORDS = 4
KEPT_WORDS = 300  # of a paper
SECTION_SHARES = (0.25, 0.25, 3.0)  # of a facet's own sections, beside the words that lean to it


class Bags(NamedTuple):
    """[paper, word], in unit rows."""

    title: Matrix
    abstract: Matrix
    whole: Matrix
    facets: list[Matrix]

    @classmethod
    def stack(cls, parts: Iterable["Bags"]) -> "Bags":
        stacks: list[RowStack] = []
        for part in parts:
            matrices = [part.title, part.abstract, part.whole, *part.facets]
            stacks = stacks or [RowStack(own.shape[1]) for own in matrices]
            for stack, own in zip(stacks, matrices, strict=True):
                stack.extend(own)
        title, abstract, whole, *facets = (stack.matrix() for stack in stacks)
        return cls(title, abstract, whole, facets)


class Profiles(NamedTuple):
    title: Matrix
    abstract: Matrix
    whole: Matrix
    facets: np.ndarray  # [facet, paper, width], unit vectors


@dataclass(frozen=True)
class FacetEncoder:
    spelling: str  # the words, one to a line
    headings: dict[str, int]
    rarity: np.ndarray  # [word]
    leaning: np.ndarray  # [facet, word]
    vectors: np.ndarray  # [facet, word, width]
    centres: np.ndarray  # [facet, width]
    gate: np.ndarray  # [word, then each facet of a heading and none; facet]

    def contents(self) -> dict[str, Any]:
        return {f"reader.{name}": getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def from_contents(cls, contents: dict[str, Any]) -> "FacetEncoder":
        return cls(*(contents[f"reader.{name}"] for name in cls.__dataclass_fields__))

    @cached_property
    def columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.spelling.split())}

    def index(self, masked_text: str) -> np.ndarray:
        found = map(self.columns.get, split_words(masked_text))
        return np.array([column for column in found if column is not None], np.int32)

    def facet_of(self, heading: str) -> int:
        return facet_of(heading, self.headings)

    def heading_facets(self, headings: Iterable[str]) -> np.ndarray:
        """The facet of each context's heading."""
        return np.array([*map(self.facet_of, headings)], int)

    def sections(self, masked_pieces: Sequence[str]) -> Sections:
        pairs = zip(masked_pieces[::2], masked_pieces[1::2], strict=True)
        return [(self.facet_of(heading), self.index(heading), self.index(text)) for heading, text in pairs]

    def weigh(self, texts: Iterable[np.ndarray]) -> Matrix:
        return tfidf(stack_counts(texts, len(self.rarity)), self.rarity)

    def context_tfidf(self, sentences: Iterable[str]) -> Matrix:
        """The words just before a marker say most about what it cites, so they count thrice."""

        def stressed(sentence: str) -> np.ndarray:
            parts = [*map(self.index, sentence.split(MASK))]
            return np.concatenate(parts + [part[-LEAD_WORDS:] for part in parts[:-1]] * 2)

        return self.weigh(map(stressed, sentences))

    def bags(self, papers: Sequence[Sections]) -> Bags:
        def joined(sections: Sections) -> np.ndarray:
            return np.concatenate([np.zeros(0, np.int32), *(part for _, *both in sections for part in both)])

        title, abstract = (self.weigh(paper[0][part] for paper in papers) for part in (1, 2))  # type: ignore[misc]
        whole, facets = self.weigh(map(joined, papers)), []
        stressed = whole + abstract + 0.5 * title
        for facet, share in enumerate(SECTION_SHARES):
            own = self.weigh(joined([s for s in paper[1:] if s[0] == facet]) for paper in papers)
            facets.append(normalize_rows(top_k_per_row(self.lean(stressed, facet) + share * own, KEPT_WORDS)))
        return Bags(title, abstract, normalize_rows(top_k_per_row(whole, KEPT_WORDS)), facets)

    def lean(self, bags: Matrix, facet: int) -> Matrix:
        return normalize_rows(with_data(bags, bags.data * self.leaning[facet][bags.indices]))

    def place(self, bags: Matrix, facet: int) -> np.ndarray:
        return normalize_rows(bags @ self.vectors[facet] - self.centres[facet])

    def profiles(self, bags: Bags) -> Profiles:
        return Profiles(
            *bags[:3], np.stack([self.place(own, facet) for facet, own in enumerate(bags.facets)])
        )

    def facet_weights(self, contexts: Matrix, heading_facets: np.ndarray) -> np.ndarray:
        """[context, facet]: how much each facet matters in a citing sentence. Each row adds up to 1."""
        cut = -len(FACETS) - 1
        odds = np.exp(contexts @ self.gate[:cut] + self.gate[cut:][heading_facets])
        return odds / odds.sum(1, keepdims=True)
