"""Describe papers for the model of citation totals, by what each shows on its first day.

The inputs are dense features, and *blocks* of sparse counts, such as that of the cited journals. A *term* is
one hashed word, name or work. Every input belongs to a *theme*, under which a forecast's reasons are
reported. No input depends on any citation count, so none can carry a paper's total to its own forecast.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from citelens.corpus.namesakes import author_keys
from citelens.corpus.view import OUTSIDE
from citelens.corpus.works import work_keys
from citelens.forecast.fused.attributes import MAX_AUTHORS, count_abstract_terms
from citelens.forecast.fused.groups import Groups
from citelens.forecast.fused.history import AUTHORS, FORM
from citelens.forecast.fused.model import TITLE_AND_ABSTRACT
from citelens.forecast.imputation import YEAR
from citelens.forecast.terms import HashedText, count_terms
from citelens.text.matrices import Matrix, RowStack
from citelens.text.names import author_key, given_and_family, normalize_text
from citelens.text.parts import ABSTRACT, BODY, TITLE
from citelens.text.tokenizer import tokenize

# The themes. Stored forecasts hold these texts as the names of their reasons.
FULL_TEXT = "its full text"
KIND = "its document type"
REFERENCES = "the number and age of its references"
WORKS = "the works that it cites"
CITED_VENUES = "the venues that it cites"
VENUE = "its venue"
THEMES = (TITLE_AND_ABSTRACT, FULL_TEXT, FORM, KIND, REFERENCES, WORKS, CITED_VENUES, VENUE, AUTHORS)

# These columns of the papers table are all that the model reads.
PAPER_COLUMNS = (
    "title",
    "abstract",
    "keywords",
    "authors",
    "author_ids",
    "venue",
    "kind",
    "doi",
    "format",
    "reference_count",
)
LOG_REFERENCES = "log_references"  # This feature alone is the plain baseline.
N_NAME_TERMS = 2**31 - 1  # A name's hash is below this, so that even millions of works seldom collide.
_VENUE_STOP_WORDS = frozenset({"and", "for", "in", "of", "on", "the"})
_VENUE_INITIALS = frozenset({"bulletin", "journal", "proceedings", "transactions"})  # shortened to one letter


class BlockSettings(NamedTuple):
    """How one block enters the ridge regression."""

    theme: str
    kernel_weight: float  # The penalty on its columns is divided by this.
    min_papers: int  # A term counts only if this many corpus papers have it.


# The weights were chosen on Web of Science records of 2011 to 2013. Doubling any changes rho by under 0.5.
BLOCKS = {
    "words": BlockSettings(TITLE_AND_ABSTRACT, 0.3, 2),
    "word_pairs": BlockSettings(TITLE_AND_ABSTRACT, 0.8, 2),
    "title_words": BlockSettings(TITLE_AND_ABSTRACT, 0.1, 2),
    "body": BlockSettings(FULL_TEXT, 1.0, 5),
    "kind": BlockSettings(KIND, 0.1, 1),
    "works": BlockSettings(WORKS, 0.5, 2),
    "cited_authors": BlockSettings(WORKS, 0.1, 2),
    "cited_venues": BlockSettings(CITED_VENUES, 0.25, 2),
    "venue": BlockSettings(VENUE, 0.2, 1),
    "venue_words": BlockSettings(VENUE, 0.2, 1),
    "publisher": BlockSettings(VENUE, 0.15, 1),
    "authors": BlockSettings(AUTHORS, 0.4, 1),
}


class Terms(NamedTuple):
    """One block's terms of some papers."""

    counts: Matrix  # [paper, hashed term]
    names: np.ndarray | None = None  # [stored count]: what a reason calls it, or "" to leave it unnamed


class Inputs(NamedTuple):
    """All that the model reads of some papers."""

    blocks: dict[str, Terms]
    features: pd.DataFrame  # [paper, feature], NaN where unknown. A column's name is (theme, name).


def describe(
    papers: pd.DataFrame, references: pd.DataFrame, texts: Sequence[HashedText], appeared: np.ndarray
) -> Inputs:
    """Return the inputs of papers that have the PAPER_COLUMNS, and that appeared in the given months.

    `references` is laid out as `Corpus.bibliographies(*WORK_COLUMNS)` gives it, and `citing` is a position in
    `papers`.
    """
    papers = papers.fillna({"venue": "", "kind": "", "doi": ""})
    keywords = (" ".join([] if words is None else words) for words in papers.keywords)
    front_matter = map(" ".join, zip(papers.title, papers.abstract, keywords, strict=True))
    bodies = (HashedText(text.words[text.bounds[BODY] :], text.bounds) for text in texts)
    keys = (author_keys(papers, author_key), author_keys(papers, _initial_and_family))
    blocks = {
        "words": _hash_names(map(_words, front_matter)),
        "word_pairs": Terms(count_abstract_terms(texts)),
        "title_words": _hash_names(map(_words, papers.title)),
        "body": Terms(count_terms(bodies, ngrams=1)),
        "kind": _hash_names([(kind, kind)] for kind in papers.kind),
        "venue": _hash_names([(_venue_key(venue), venue)] for venue in papers.venue),
        "venue_words": _hash_names([(word, venue) for word in tokenize(venue)] for venue in papers.venue),
        "publisher": _hash_names([(doi.partition("/")[0], "")] for doi in papers.doi),
        "authors": _hash_names(map(_author_terms, papers.authors, *keys)),
    }
    features = _form_features(papers, texts) | _reference_features(papers, references, appeared)
    return Inputs(blocks | _reference_blocks(references, len(papers)), pd.DataFrame(features))


def count_references(papers: pd.DataFrame, references: pd.DataFrame) -> np.ndarray:
    """Return each paper's number of references, as listed or as its `reference_count` states, or else NaN."""
    n_listed = np.bincount(references.citing, minlength=len(papers))
    n_stated = papers.reference_count.to_numpy(float, na_value=np.nan)
    return np.fmax(n_stated, np.where(n_listed > 0, n_listed, np.nan))


def _hash_names(papers: Iterable[Iterable[tuple[str, str]]]) -> Terms:
    """Count each paper's pairs of a key and a name by the key's hash. An empty key is left out."""
    stack = RowStack(N_NAME_TERMS)
    names: list[str] = []
    for pairs in papers:
        pairs = [pair for pair in pairs if pair[0]]
        counts = Counter(key for key, _ in pairs)
        hashes = [crc32(key.encode()) % N_NAME_TERMS for key in counts]
        stack.add([len(counts)], np.array(hashes), np.array(list(counts.values())))
        names += map(sys.intern, dict(pairs).values())
    return Terms(stack.matrix(), np.array(names, object))


def _words(text: str) -> list[tuple[str, str]]:
    """Return the text's words. A bare number explains nothing, so it is left unnamed."""
    return [(word, "" if word.isdigit() else word) for word in tokenize(text, keep_single_characters=False)]


@lru_cache(maxsize=2**16)
def _initial_and_family(name: str) -> str:
    """Return a key that "Ada Okoro" shares with "Okoro AB", since databases differ in giving first names."""
    if not author_key(name):
        return ""
    given, family = given_and_family(name)
    return f"{normalize_text(''.join(given))[:1]} {normalize_text(''.join(family[-1:]))}"


def _author_terms(names: Sequence[str], full_keys: list[str], short_keys: list[str]) -> list[tuple[str, str]]:
    """Return both keys of each author. A long list keeps its start and its last name."""
    authors = list(zip(names, full_keys, short_keys, strict=True))
    kept = authors if len(authors) <= MAX_AUTHORS else [*authors[: MAX_AUTHORS - 1], authors[-1]]
    return [(key, name) for name, *keys in kept for key in keys]


@lru_cache(maxsize=2**16)
def _venue_key(venue: str) -> str:
    """Return a key that "Journal of Animal Ecology" shares with its abbreviation, "J Anim Ecol"."""
    words = [word for word in tokenize(venue, keep_numbers=False) if word not in _VENUE_STOP_WORDS]
    return " ".join(word[0] if word in _VENUE_INITIALS else word[:3] for word in words)


def _reference_blocks(references: pd.DataFrame, n_papers: int) -> dict[str, Terms]:
    """Return the blocks of the works, the first authors and the venues that the papers cite."""
    titles = references.title.fillna("").tolist()
    venues = references.venue.fillna("").tolist()
    authors = [names[0] if names is not None and len(names) else "" for names in references.authors]
    years = ["" if pd.isna(year) else str(int(year)) for year in references.year]
    ids = references.doi.fillna("").tolist()
    names = [
        title or " ".join(filter(None, (author, year, venue))) or work_id
        for title, author, year, venue, work_id in zip(titles, authors, years, venues, ids, strict=True)
    ]
    # A work has up to three keys, so that a draft's references meet those of an export that has no titles.
    by_title = work_keys(references)
    without_title = np.full(len(references), "", object)
    has_title = np.array(list(map(bool, titles)), bool)
    without_title[has_title] = work_keys(references[has_title].assign(title=""))
    by_row = ["" if row == OUTSIDE else f"row:{row}" for row in references.cited]
    keys = list(zip(by_title, without_title, by_row, strict=True))
    starts = np.searchsorted(references.citing, np.arange(n_papers + 1))

    def block(terms_of: Callable[[int], list[tuple[str, str]]]) -> Terms:
        spans = map(range, starts[:-1], starts[1:])
        return _hash_names([term for entry in span for term in terms_of(entry)] for span in spans)

    return {
        "works": block(lambda i: [(key, names[i]) for key in dict.fromkeys(keys[i])]),
        "cited_authors": block(lambda i: [(_initial_and_family(authors[i]), "")]),
        "cited_venues": block(lambda i: [(_venue_key(venues[i]), venues[i])]),
    }


def _form_features(papers: pd.DataFrame, texts: Sequence[HashedText]) -> dict[tuple[str, str], np.ndarray]:
    """Return the features of the papers' length, their titles' form, their DOIs and their teams' size."""
    n_words = np.array([np.diff(text.bounds[: BODY + 1]) for text in texts])  # [paper, title or abstract]
    has_abstract = n_words[:, ABSTRACT] > 0
    n_numbers = np.array([len(re.findall(r"\d+", abstract)) for abstract in papers.abstract])
    n_authors = np.array(list(map(len, papers.authors)))
    # In a database's record, a missing DOI tells of the venue. A draft has none yet.
    is_published = (papers.format == "export") & (papers.venue != "")
    return {
        (FORM, "log_title_words"): np.log1p(n_words[:, TITLE]),
        (FORM, "title_has_colon"): np.array([":" in title for title in papers.title], float),
        (FORM, "title_has_question_mark"): np.array(["?" in title for title in papers.title], float),
        (FORM, "has_abstract"): has_abstract.astype(float),
        (FORM, "log_abstract_words"): np.where(has_abstract, np.log1p(n_words[:, ABSTRACT]), np.nan),
        (FORM, "log_abstract_numbers"): np.where(has_abstract, np.log1p(n_numbers), np.nan),
        (VENUE, "has_doi"): np.where(is_published, papers.doi != "", np.nan),
        (AUTHORS, "log_authors"): np.where(n_authors > 0, np.log1p(n_authors), np.nan),
    }


def _reference_features(
    papers: pd.DataFrame, references: pd.DataFrame, appeared: np.ndarray
) -> dict[tuple[str, str], np.ndarray]:
    """Return the features of how many references the papers have, how old they are, and how formal."""
    citing = references.citing.to_numpy(int)
    by_paper = Groups(citing, len(papers))

    # A reference's age is counted in years, from the middle of its year.
    ages = np.maximum(appeared[citing] / YEAR - references.year.to_numpy(float, na_value=np.nan) - 1 / 2, 0)
    n_dated = by_paper.sum(~np.isnan(ages))
    age_features = {
        "mean_log_reference_age": by_paper.sum(np.nan_to_num(np.log1p(ages))) / np.maximum(n_dated, 1),
        "log_references_2y": np.log1p(by_paper.sum(ages <= 2)),
        "log_references_5y": np.log1p(by_paper.sum(ages <= 5)),
    }
    features = {LOG_REFERENCES: np.log1p(count_references(papers, references))}
    features |= {name: np.where(n_dated > 0, values, np.nan) for name, values in age_features.items()}
    # Many citation styles print no DOIs, so a list without any says nothing.
    doi_share = by_paper.mean(references.doi.notna().to_numpy())
    features["share_references_with_doi"] = np.where(doi_share > 0, doi_share, np.nan)
    return {(REFERENCES, name): values for name, values in features.items()}
