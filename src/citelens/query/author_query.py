"""Read a query such as "Ada Okoro", "Okoro gliding" or "Okoro and Lind 2017" as authors and other words."""

import re
from typing import NamedTuple

import numpy as np

from citelens.query.retriever import Retriever
from citelens.search.authors import Authorship, split_name
from citelens.search.terms import STOP_WORDS

MAX_QUERY_WORDS = 14  # A longer query is prose, in which a name is only a word.
MAX_NAME_WORDS = 4
# A name is also a term of the field, as "Adam" is, if this many papers use it for each that it wrote.
MIN_TERM_RATIO = 4
_YEAR = re.compile(r"\b(?:19|20)\d\d(?=[a-z]?\b)[a-z]?")
_ET_AL = re.compile(r"(?i)\bet\.? ?al\b\.?")
_SEPARATORS = re.compile(r"['’]s\b|[,;:&()]")


class AuthorQuery(NamedTuple):
    """One way to read a query."""

    papers: dict[int, Authorship]  # These rows have all the named authors. The first one's is given.
    rest: str  # the other words
    year: int | None
    is_sure: bool  # If not, the name is also a word, and a paper's title must hold all the other words.
    is_in_titles: bool = False  # The name is a word that titles often use, as "Long" and "Field" are.


def read_author_query(retriever: Retriever, text: str) -> AuthorQuery | None:
    """Return the papers of the authors that a query names, or None if it names none."""
    year = _YEAR.search(text)
    words = _SEPARATORS.sub(" ", _ET_AL.sub(" ", _YEAR.sub(" ", text))).split()
    if len(words) > MAX_QUERY_WORDS:
        return None
    is_cited_by_name = bool(_ET_AL.search(text))
    typed_year = int(year[0][:4]) if year else None
    is_name = [_is_name(retriever, word) for word in words]
    is_name[:1] = [is_cited_by_name or flag for flag in is_name[:1]]

    papers: dict[int, Authorship] | None = None
    rest = []
    start = 0
    while start < len(words):
        end, found = _longest_name(retriever, words, is_name, start)
        shared = found if papers is None else {row: papers[row] for row in papers.keys() & found.keys()}
        if shared:
            papers, start = shared, end
        else:
            rest.append(words[start])
            start += 1
    content = [word for word in rest if word.lower() not in STOP_WORDS]
    names = [word for word in words if word not in rest]
    may_be_term = len(names) == 1 and bool(content) and not year and not is_cited_by_name
    if papers and not (may_be_term and _is_term(retriever, names[0])):
        return AuthorQuery(papers, " ".join(rest) if content else "", typed_year, True)
    # A name that is also a word counts only at the start, and only for a first author.
    found = retriever.authors.papers_of(words[0], family_only=True) if words else {}
    papers = {row: authorship for row, authorship in found.items() if authorship.is_first}
    if papers and (words[1:] or year):
        return AuthorQuery(papers, " ".join(words[1:]), typed_year, False, not is_name[0])
    return None


def in_year(years: np.ndarray, year: int) -> np.ndarray:
    """Return a mask of the years that a citation's year may mean. A preprint is often a year earlier."""
    return (years == year) | (years == year - 1)


def _longest_name(
    retriever: Retriever, words: list[str], is_name: list[bool], start: int
) -> tuple[int, dict[int, Authorship]]:
    """Return the end of the longest author's name that starts at a word, and that author's papers."""
    for end in range(min(start + MAX_NAME_WORDS, len(words)), start, -1):
        typed = " ".join(words[start:end])
        is_all_names = all(is_name[start:end])
        if not any(is_name[start:end]) or not all(map(split_name, words[start:end])):
            continue
        papers = retriever.authors.papers_of(typed, family_only=True)
        if not is_all_names:  # A common word must be in the name itself, and not merely fit an initial.
            long_words = {word for word in split_name(typed) if len(word) > 2}
            papers = {row: found for row, found in papers.items() if long_words <= {*split_name(found.name)}}
        if papers:
            return end, papers
    return start, {}


def _is_name(retriever: Retriever, word: str) -> bool:
    """Return whether a word is in authors' names at least as often as in titles."""
    parts = [part for part in split_name(word) if len(part) > 1]
    if not parts or word.lower() in STOP_WORDS or any(map(str.isdigit, word)):
        return False
    n_authorships = min(len(retriever.authors.with_word(part)) for part in parts)
    return n_authorships > 0 and n_authorships >= retriever.words.match(word, ["title"]).coverage.sum()


def _is_term(retriever: Retriever, name: str) -> bool:
    """Return whether a family name is used far more often in the papers' texts than as an author's."""
    n_written = len(retriever.authors.papers_of(name, family_only=True))
    return retriever.words.match(name).coverage.sum() >= MIN_TERM_RATIO * n_written
