"""Find papers by an id, a title, a short name, authors, words or meaning, for `citelens search`.

Each kind of match has its own band of scores, so the surer kinds come first: an id has 1, a title over 0.9, a
short name over 0.8, an author over 0.7, and a match by words and meaning less.
"""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from citelens.corpus.view import OUTSIDE
from citelens.errors import CitelensError
from citelens.io.escapes import printable
from citelens.query.answers import with_about
from citelens.query.author_query import in_year, read_author_query
from citelens.query.periods import ALL_TIME, describe_period, in_period
from citelens.query.retriever import Relevance, Retriever, retriever_of
from citelens.query.typos import correct_typos
from citelens.query.vectors import words_alone_note
from citelens.search.aliases import bare_name
from citelens.search.authors import Authorship
from citelens.text.identifiers import looks_like_id
from citelens.text.months import DateRange

if TYPE_CHECKING:
    from citelens.query.lens import Lens

TITLE_BAND, NAME_BAND, AUTHOR_BAND = 0.9, 0.8, 0.7
BAND_WIDTH = 0.1
HALF_SCORE = 40  # This relevance reaches the middle of its band.
CLOSE_TITLE_PERCENT = 92  # A title more similar than this is the one that was typed.
MIN_ALIAS_VOTES = 2
MIN_ALIAS_SHARE = 0.05
# An author's paper comes first if it holds this share of the query's other words, or is close in meaning.
MIN_AUTHOR_COVERAGE = 0.6
# These are added to the relevance of an author's papers, which is in the units of BM25.
FIRST_AUTHOR_WEIGHT = 10
IN_TITLE_WEIGHT = 10
YEAR_WEIGHT = 15
CITATION_WEIGHT = 2  # for the logarithm of a paper's citations
CLOSE_MEANING = 0.3
MAX_SHOWN_WORDS = 6
FIELD_NAMES = {"title": "title", "abstract": "abstract", "citations": "citing sentences", "body": "text"}


class Hit(NamedTuple):
    """A paper that matches the query, with a score from 0 to 1 and the reason."""

    row: int
    score: float
    why: str


def find(
    lens: "Lens", text: str, top: int, author: str | None = None, period: DateRange = ALL_TIME
) -> pd.DataFrame:
    """Return the `top` papers of the period, and by the author if given, that best match the text."""
    results_store = lens.results_store
    retriever = retriever_of(results_store)
    text, author = printable(text).strip(), printable(author or "").strip()
    if not text and not author and period == ALL_TIME:
        raise CitelensError("There is nothing to search for. Give some words, an author or a period.")
    allowed = in_period(results_store.papers, period)
    authorships = retriever.authors.papers_of(author) if author else {}
    if author:
        allowed &= np.isin(np.arange(len(allowed)), list(authorships))
    subject = ["Papers", text and f"for '{text}'", author and f"by {author}", describe_period(period)]
    notes = []

    if not text:
        candidates = _newest_first(allowed, authorships)
        notes.append(f"There are {allowed.sum():,}, and the newest come first")
    elif (row := lens.resolver.by_id(text)) is not None:
        candidates = iter([Hit(row, 1.0, "has this id")])
    elif looks_like_id(text):
        candidates = iter([])
    else:
        corrected = correct_typos(results_store, text)
        if corrected != text:
            notes.append(f"It is read as '{corrected}'")
        candidates = chain(
            _by_title(lens, text),
            _by_name(retriever, text),
            _by_author(retriever, results_store.papers, corrected),
            _by_topic(retriever, corrected, allowed),
        )
        notes += _limits(lens, retriever)
    hits: dict[int, Hit] = {}
    for hit in candidates:
        if allowed[hit.row]:
            hits.setdefault(hit.row, hit)
        if len(hits) == top:
            break

    if author and not authorships:
        notes = [f"No author in {results_store.name} has that name"]
    elif not hits:
        notes = [f"Nothing in {results_store.name} fits", *(notes if text else [])]
    scores = np.array([hit.score for hit in hits.values()], float)
    table = results_store.answer_table(list(hits), score=scores, why=[hit.why for hit in hits.values()])
    table.attrs["notes"] = notes
    return with_about(table, ". ".join([" ".join(filter(None, subject)), *notes]), "Match")


def _limits(lens: "Lens", retriever: Retriever) -> list[str]:
    """Return a sentence for each kind of evidence that this index lacks."""
    notes = []
    if words_alone := words_alone_note(lens.results_store):
        notes.append(f"The search is {words_alone}")
    if not retriever.is_stored:
        notes.append("Only titles and abstracts are searched, and slowly, until the index is made again")
    return notes


def _newest_first(allowed: np.ndarray, authorships: dict[int, Authorship]) -> Iterator[Hit]:
    """Yield the allowed papers from the last row on, since the corpus is ordered by date."""
    for row in np.flatnonzero(allowed)[::-1].tolist():
        yield Hit(row, 1.0, _describe_author(authorships[row]) if authorships else "in the period")


def _by_title(lens: "Lens", text: str) -> Iterator[Hit]:
    """Yield the papers whose whole title is nearly the text."""
    for percent, row in lens.resolver.close_titles(text, CLOSE_TITLE_PERCENT):
        score = TITLE_BAND + BAND_WIDTH * (percent - CLOSE_TITLE_PERCENT) / (100 - CLOSE_TITLE_PERCENT)
        yield Hit(row, score, "has this title" if percent == 100 else "has nearly this title")


def _by_name(retriever: Retriever, text: str) -> Iterator[Hit]:
    """Yield the papers that call themselves by the text, or that citing papers call so."""
    name = bare_name(text)
    for alias in retriever.aliases(name):
        if alias.row != OUTSIDE and alias.votes >= MIN_ALIAS_VOTES and alias.share >= MIN_ALIAS_SHARE:
            papers = "1 paper cites" if alias.n_citing == 1 else f"{alias.n_citing:,} papers cite"
            why = f'{papers} it as "{name}"' if alias.n_citing else f'calls its work "{name}"'
            yield Hit(alias.row, NAME_BAND + BAND_WIDTH * alias.share, why)


def _by_author(retriever: Retriever, papers: pd.DataFrame, text: str) -> Iterator[Hit]:
    """Yield the papers of the authors that the text names, as far as they fit its other words."""
    query = read_author_query(retriever, text)
    if query is None:
        return
    rows = np.array(sorted(query.papers))
    scores = CITATION_WEIGHT * np.log1p(retriever.n_citations[rows])
    scores += FIRST_AUTHOR_WEIGHT * np.array([query.papers[row].is_first for row in rows])
    fits = np.ones(len(rows), bool)
    if query.year:
        is_of_year = in_year(papers.year.to_numpy(float, na_value=np.nan)[rows], query.year)
        scores += YEAR_WEIGHT * is_of_year
        fits = fits if query.rest else is_of_year
    relevance = retriever.relevance(query.rest) if query.rest else None
    if relevance:
        in_title = relevance.words.share_in("title")[rows]
        scores += relevance.words.scores[rows] + IN_TITLE_WEIGHT * in_title
        fits = relevance.words.coverage[rows] >= MIN_AUTHOR_COVERAGE
        if relevance.meaning is not None:
            fits |= relevance.meaning[rows] >= CLOSE_MEANING
        if not query.is_sure:
            fits = np.isclose(in_title, 1)
    for position in np.argsort(-scores, kind="stable"):
        if fits[position]:
            row = int(rows[position])
            reasons = [_describe_author(query.papers[row]), relevance and _describe_match(relevance, row)]
            score = AUTHOR_BAND + BAND_WIDTH * _squash(scores[position])
            yield Hit(row, score, "; ".join(filter(None, reasons)))


def _by_topic(retriever: Retriever, text: str, allowed: np.ndarray) -> Iterator[Hit]:
    """Yield the allowed papers that fit the text by words and meaning, the best first."""
    relevance = retriever.relevance(text)
    rows = np.flatnonzero(relevance.fits & allowed)
    for row in rows[np.argsort(-relevance.scores[rows], kind="stable")].tolist():
        yield Hit(row, AUTHOR_BAND * _squash(relevance.scores[row]), _describe_match(relevance, row))


def _squash(relevance: float) -> float:
    """Map a relevance to the range from 0 to 1, keeping the order."""
    positive = max(float(relevance), 0)
    return positive / (positive + HALF_SCORE)


def _describe_author(authorship: Authorship) -> str:
    return f"first author {authorship.name}" if authorship.is_first else f"author {authorship.name}"


def _describe_match(relevance: Relevance, row: int) -> str:
    """Say which of the query's rarest words a paper holds and where, and whether its meaning is close."""
    match = relevance.words
    fields = [field for field in FIELD_NAMES if field in match.frequencies]
    found = []  # Each is a word's position in the query, and the first field that holds it.
    for word in np.argsort(-match.idf, kind="stable").tolist():
        found += [(word, field) for field in fields if match.frequencies[field][word, row]][:1]
    shown = sorted(found[:MAX_SHOWN_WORDS])
    reasons = []
    for field in fields:
        if words := [match.words[word] for word, where in shown if where == field]:
            reasons.append(f"{FIELD_NAMES[field]}: {', '.join(words)}")
    if relevance.meaning is not None and (relevance.meaning[row] >= CLOSE_MEANING or not reasons):
        reasons.append(f"close in meaning ({relevance.meaning[row]:.2f})")
    return "; ".join(reasons) or "words in the tables of citing papers"
