"""Decide whether a draft or a sentence is in the corpus's field, so that one from elsewhere gets nothing.

Three signs count: how typical its words are, how close the nearest papers are in meaning, and how many of its
references the corpus knows. The first and the last are measured against the corpus's own papers, so none
depends much on its size or field. The weights were chosen on the development drafts of benchmarks/suggest.py.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from citelens.query.answers import NOTHING_SUGGESTED
from citelens.query.results_store import ResultsStore
from citelens.query.retriever import retriever_of, similarity_in_meaning
from citelens.query.suggestions.drafts import Draft
from citelens.search.vocabulary import content_terms, index_vocabulary, typicality

PART = "search/vocabulary"  # the folder in a snapshot
MAX_PAPERS_READ = 1000  # If the vocabulary is not stored, it is taken from this many papers.
N_NEAREST = 3  # The mean similarity of this many papers says how close the corpus comes to a draft.
# It counts for a draft if the corpus knows more of its references than this times its own papers' share.
NEUTRAL_KNOWN_RATIO = 0.3
MAX_REFERENCE_EVIDENCE = 2
# If the corpus knows half of a draft's references, and at least this many, that outweighs unusual words.
MIN_DECISIVE_REFERENCES = 3
DECISIVE_EVIDENCE = 4
TYPICALITY_RANGE = (-6, 2)  # Beyond this range, words would outweigh the other signs.


class Rule(NamedTuple):
    """How two of the signs are weighed beside the third. At its neutral value a sign tells nothing."""

    typicality_weight: float
    neutral_typicality: float
    closeness_weight: float
    neutral_closeness: float


FOR_DRAFTS = Rule(0.8, -2.2, 12, 0.5)
FOR_SENTENCES = Rule(0.4, -4.5, 12, 0.36)


class FieldSigns(NamedTuple):
    """The signs that a draft is in the field. Each is higher for one that is."""

    typicality: float  # in standard deviations of the corpus's papers
    closeness: float | None  # a similarity in meaning, or None without sentence vectors
    references: float  # This is 0 if its references tell nothing.


def field_signs(
    results_store: ResultsStore,
    draft: Draft,
    meaning: np.ndarray | None,
    n_known: int = 0,
    known_share: float = 0,
) -> FieldSigns:
    """Return a draft's signs. The corpus knows `n_known` of its references, and `known_share` of its own."""
    vocabulary = _vocabulary(results_store)
    terms = content_terms(draft.title if vocabulary["of_titles"] else draft.topic) or content_terms(
        draft.topic
    )
    n_neutral = NEUTRAL_KNOWN_RATIO * known_share * len(draft.references)
    references = np.clip(
        np.log((n_known + 1) / (n_neutral + 1)), -MAX_REFERENCE_EVIDENCE, MAX_REFERENCE_EVIDENCE
    )
    if n_known >= max(MIN_DECISIVE_REFERENCES, len(draft.references) / 2):
        references = DECISIVE_EVIDENCE
    return FieldSigns(
        typicality(vocabulary, terms), None if meaning is None else closeness(meaning), references
    )


def field_evidence(signs: FieldSigns, rule: Rule) -> float:
    """Return the weighted sum of the signs, which is negative for a text from another field."""
    by_words = np.clip(signs.typicality, *TYPICALITY_RANGE) - rule.neutral_typicality
    evidence = signs.references + rule.typicality_weight * by_words
    if signs.closeness is not None:
        evidence += rule.closeness_weight * (signs.closeness - rule.neutral_closeness)
    return evidence


def is_in_field(signs: FieldSigns, is_sentence: bool) -> bool:
    """Return whether the signs of a draft or a sentence speak for the corpus's field."""
    return bool(field_evidence(signs, FOR_SENTENCES if is_sentence else FOR_DRAFTS) >= 0)


def other_field_note(results_store: ResultsStore, subject: str) -> str:
    """Return the heading of an answer that is empty because its subject is from another field."""
    return (
        f"{NOTHING_SUGGESTED}: {subject} seems to be outside the field of the papers in {results_store.name}"
    )


def meaning_of(results_store: ResultsStore, draft: Draft) -> np.ndarray | None:
    """Return a draft's similarity in meaning to each paper, or None without sentence vectors."""
    vectors = retriever_of(results_store).vectors
    return None if vectors is None else similarity_in_meaning(vectors, draft.topic)


def closeness(meaning: np.ndarray) -> float:
    """Return the mean similarity in meaning of the papers that are nearest to a draft."""
    return float(np.sort(meaning)[-N_NEAREST:].mean())


@lru_cache(maxsize=1)
def _vocabulary(results_store: ResultsStore) -> dict[str, Any]:
    if (results_store.snapshot.root / PART).is_dir():
        return results_store.part(PART)
    step = -(-len(results_store.papers) // MAX_PAPERS_READ)
    titles = results_store.papers.title.fillna("").tolist()
    return index_vocabulary(titles[::step], results_store.abstracts[::step].to_pylist())
