"""Name the authors, works, similar papers and words behind each reason of a `fused` forecast.

The works and the words are those with the largest exact contributions in the reason's direction. A *theme*
sums many features of the same things, so its details are the facts that those features are computed from.
All of them were known before the paper's month. A paper is named by its position among those of the month.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.forecast.fused.attributes import FORM_MEASURES, PaperAttributes, listed_authors
from citelens.forecast.fused.design import Design
from citelens.forecast.fused.history import AUTHORS, FORM, MOMENTUM, NEIGHBOURS, RECENCY, HistoryFeatures
from citelens.forecast.fused.linear import WORKS, LinearModel, TermOccurrences
from citelens.forecast.fused.references import UNDATED
from citelens.forecast.imputation import YEAR
from citelens.forecast.terms import N_TERMS, HashedText

N_DETAILS = 2  # So many authors, works or papers are named for a reason.
N_WORDS = 4
MAX_NAME_CHARS = 60
# Only terms that this many earlier abstracts have are named. Others are mostly names and pieces of formulas.
MIN_ABSTRACTS = 3
RECENT_MONTHS = 6
UNKNOWN_REFERENCES = "its references are unknown"
# A length is filled in. Any other measure has a phrase for "no" and one for "yes".
_FORM_PHRASES = {
    "log_title_words": "a title of {:,} words",
    "log_abstract_words": "an abstract of {:,} words",
    "log_body_words": "{:,} words of text",
    "log_sections": "{:,} sections",
    "title_has_colon": ("no colon in its title", "a colon in its title"),
    "title_starts_with_name": ("no name at the start of its title", "a name at the start of its title"),
    "title_has_question_mark": ("no question in its title", "a question in its title"),
    "abstract_has_link": ("no link in its abstract", "a link in its abstract"),
    "abstract_has_percent_sign": ("no percentage in its abstract", "a percentage in its abstract"),
}


class Names(NamedTuple):
    """The names of what the model knows only by number."""

    authors: Sequence[Sequence[str]]  # [paper]: as the paper lists them
    works: pd.Series  # [reference]: the label of each line of `PaperAttributes.references`
    titles: Sequence[str]  # [row]: of the corpus's papers
    words: Mapping[int, str]  # by hash


class Details:
    """The details behind the reasons of one month's papers, whose attributes and inputs are given."""

    def __init__(
        self,
        history: HistoryFeatures,
        linear: LinearModel,
        papers: PaperAttributes,
        design: Design,
        names: Names,
    ) -> None:
        self._history = history
        self._linear = linear
        self._papers = papers
        self._design = design
        self._names = names
        self._references = papers.reference_columns
        self._reference_starts = np.searchsorted(self._references.citing, np.arange(len(papers.form) + 1))
        self._work_labels = names.works.tolist()
        self._form_contributions = linear.feature_contributions(design)[:, : len(FORM_MEASURES)]
        self._recent_work_counts = history.work_counts_within(RECENT_MONTHS)[self._references.work]
        self._work_counts = history.work_counts[self._references.work]
        self._author_papers = history.authorship @ np.ones(history.n_papers)
        self._author_citations = history.authorship @ history.citations_within(YEAR)
        self._citations = history.citations_within(np.inf)
        self._is_common_term = np.zeros(N_TERMS, bool)
        self._is_common_term[papers.terms[history.abstract_frequency[:-1] >= MIN_ABSTRACTS]] = True

    def of_feature(self, paper: int, name: str, direction: float) -> list[str]:
        """Return the details of a theme or of the cited works. `direction` is the sign of its effect."""
        lines = np.arange(*self._reference_starts[paper : paper + 2])
        if name in (RECENCY, MOMENTUM) and not len(lines):
            return [UNKNOWN_REFERENCES]
        if name == FORM:
            return self._form(paper, direction)
        if name == RECENCY:
            return self._recency(lines)
        if name == MOMENTUM:
            return self._momentum(lines, direction)
        if name == NEIGHBOURS:
            return self._neighbours(paper, direction)
        if name == AUTHORS:
            return self._authors(paper, direction)
        return self._works(paper, lines, direction) if name == WORKS else []

    def of_sections(self, text: HashedText, terms: TermOccurrences, effects: np.ndarray) -> list[list[str]]:
        """Return, for each section, the terms that move the forecast most in the direction of its effect."""
        pull = terms.contribution * np.sign(effects)[terms.section]
        chosen = np.flatnonzero((pull > 0) & self._is_common_term[terms.term])
        # A term's occurrences in one section are added up, and the first of them spells it.
        keys = terms.section[chosen] * N_TERMS + terms.term[chosen]
        _, first, pairs = np.unique(keys, return_index=True, return_inverse=True)
        first = chosen[first]
        ranked = first[np.lexsort((-np.bincount(pairs, pull[chosen]), terms.section[first]))]
        starts = np.searchsorted(terms.section[ranked], np.arange(len(effects) + 1))
        details = []
        for section in range(len(effects)):
            best = ranked[starts[section] : starts[section + 1]][:N_WORDS]
            spans = zip(terms.start[best].tolist(), terms.length[best].tolist(), strict=True)
            hashes = [text.words[start : start + length].tolist() for start, length in spans]
            phrases = [[self._names.words.get(word, "") for word in term] for term in hashes]
            details.append([f'"{" ".join(words)}"' for words in phrases if all(words)])
        return details

    def _form(self, paper: int, direction: float) -> list[str]:
        values = self._papers.form[paper]
        phrases = []
        for index in _largest(direction * self._form_contributions[paper] * ~np.isnan(values)):
            phrase = _FORM_PHRASES[FORM_MEASURES[index]]
            if isinstance(phrase, str):
                phrases.append(phrase.format(round(np.expm1(float(values[index])))))
            else:
                phrases.append(phrase[int(values[index])])
        return phrases

    def _recency(self, lines: np.ndarray) -> list[str]:
        years = self._references.year[lines]
        if (years == UNDATED).all():
            return [f"{len(lines)} references without dates"]
        last_year = self._history.month // YEAR - 1
        newest = lines[np.lexsort((self._references.month[lines], years))[-1]]
        return [
            f"{np.sum(years >= last_year)} of {len(lines)} references from {last_year} or later",
            f"newest {_quote(self._work_labels[newest])} ({years.max()})",
        ]

    def _momentum(self, lines: np.ndarray, direction: float) -> list[str]:
        counts = self._recent_work_counts[lines]
        # A work is rising if it has many recent citations, and these are a large share of all that it has.
        period = f"in the last {RECENT_MONTHS} months"
        works = [
            f"{_quote(self._work_labels[lines[index]])} ({_count(counts[index], 'citation')} {period})"
            for index in _largest(counts**2 / (self._work_counts[lines] + 1))
        ]
        if direction > 0:
            return works
        uncited = f"{np.sum(counts == 0)} of {len(lines)} references not cited {period}"
        return [uncited, *(f"fastest {work}" for work in works[:1])]

    def _neighbours(self, paper: int, direction: float) -> list[str]:
        nearest = self._design.neighbours
        entries = slice(nearest.indptr[paper], nearest.indptr[paper + 1])
        rows, cosines = nearest.indices[entries], nearest.data[entries]
        pull = direction * cosines**2 * self._history.relative_citations[rows]
        return [
            f"{_quote(self._names.titles[row])} ({_count(self._citations[row], 'citation')} by then)"
            for row in rows[_largest(pull)]
        ]

    def _authors(self, paper: int, direction: float) -> list[str]:
        names = list(listed_authors(self._names.authors[paper]).values())
        if not names:
            return ["its authors are unknown"]
        authors = self._papers.authors
        columns = authors.indices[authors.indptr[paper] : authors.indptr[paper + 1]]
        papers, citations = self._author_papers[columns], self._author_citations[columns]
        phrases = []
        for index in np.lexsort((-direction * papers, -direction * np.nan_to_num(citations)))[:N_DETAILS]:
            record = _count(papers[index], "earlier paper")
            if papers[index] and not np.isnan(citations[index]):
                record += f", {_count(citations[index], 'citation')} in the last year"
            phrases.append(f"{_shorten(names[index])} ({record})")
        return phrases

    def _works(self, paper: int, lines: np.ndarray, direction: float) -> list[str]:
        works = self._design.works
        entries = slice(works.indptr[paper], works.indptr[paper + 1])
        columns = works.indices[entries]
        pull = direction * works.data[entries] * self._linear.work_coefficients[columns]
        line_of_work = dict(zip(self._references.work[lines].tolist(), lines.tolist(), strict=True))
        return [_quote(self._work_labels[line_of_work[column]]) for column in columns[_largest(pull)]]


def _largest(values: np.ndarray) -> np.ndarray:
    """Return the indices of the N_DETAILS largest values that are above 0, the largest first."""
    indices = np.argsort(-values, kind="stable")[:N_DETAILS]
    return indices[values[indices] > 0]


def _shorten(name: str) -> str:
    if len(name) <= MAX_NAME_CHARS:
        return name
    return name[:MAX_NAME_CHARS].rsplit(" ", 1)[0] + "..."


def _quote(title: str) -> str:
    return f'"{_shorten(title)}"'


def _count(number: float, noun: str) -> str:
    """Return a phrase such as "no citation", "1 citation" or "12 citations"."""
    if number == 0:
        return f"no {noun}"
    return f"1 {noun}" if number == 1 else f"{number:,.0f} {noun}s"
