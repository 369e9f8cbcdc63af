"""What a paper shows by itself: its form, its references, its authors and its abstract's terms."""

import re
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.corpus.titles import MIN_TITLE_CHARS
from citelens.corpus.view import OUTSIDE, Corpus
from citelens.forecast.terms import HashedText, count_terms
from citelens.text.identifiers import arxiv_month
from citelens.text.matrices import Matrix, incidence, row_slice
from citelens.text.months import parse_month
from citelens.text.names import author_key, normalize_text
from citelens.text.parts import BODY

UNDATED = -1
MAX_AUTHORS = 30  # of a longer list, the first and the last few count
_LINK = re.compile(r"https?://|github\.|www\.")


class PaperAttributes(NamedTuple):
    """Of some papers. Works and authors are columns, and the last column stands for any that is not known."""

    form: np.ndarray  # [paper, measure]
    abstracts: Matrix  # [paper, term]
    authors: Matrix  # [paper, author]; the value tells the first (1) and the last (3) from the others (2)
    references: np.ndarray  # [reference, (citing, work, cited, month, year)], by citing paper
    works: np.ndarray  # the sorted keys of the columns: a work is a title, inside the corpus or not
    people: np.ndarray
    terms: np.ndarray

    def part(self, start: int, end: int) -> "PaperAttributes":
        first, last = np.searchsorted(self.references[:, 0], [start, end])
        return self._replace(
            form=self.form[start:end],
            abstracts=row_slice(self.abstracts, start, end),
            authors=row_slice(self.authors, start, end),
            references=self.references[first:last] - np.array([start, 0, 0, 0, 0], np.int32),
        )

    def cites(self) -> Matrix:
        """[paper, work]"""
        citing, work = self.references[:, :2].T
        return incidence(citing, work, (len(self.form), len(self.works) + 1))


def extract_attributes(
    papers: pd.DataFrame,
    references: pd.DataFrame,
    texts: Sequence[HashedText],
    corpus: Corpus,
    known: PaperAttributes | None,
) -> PaperAttributes:
    """`papers` has title, abstract, authors and known; `references` is as `Corpus.bibliographies`.

    Papers from outside the corpus take the columns of the `known` traits.
    """
    listed = _earlier(papers.known.to_numpy(), references, corpus)
    teams = [[*dict.fromkeys(filter(None, map(author_key, names)))] for names in papers.authors]
    teams = [team if len(team) <= MAX_AUTHORS else team[: MAX_AUTHORS - 5] + team[-5:] for team in teams]
    members, named = _keys(name for team in teams for name in team), listed.work.to_numpy()
    abstracts = front_terms(texts)
    works, people, terms = known[-3:] if known else map(np.unique, (named, members, abstracts.indices))
    roles = [1 if i == 0 else 3 if i == len(team) - 1 else 2 for team in teams for i in range(len(team))]
    starts = np.cumsum([0, *map(len, teams)])
    return PaperAttributes(
        np.array([*map(_form, papers.title, papers.abstract, texts)], np.float32),
        known_terms(abstracts, terms),
        Matrix((roles, columns_of(members, people), starts), (len(papers), len(people) + 1), np.float32),
        listed.assign(work=columns_of(named, works)).to_numpy(np.int32),
        works,
        people,
        terms,
    )


def front_terms(texts: Iterable[HashedText]) -> Matrix:
    return count_terms(
        (HashedText(text.words[: text.bounds[BODY]], text.bounds[: BODY + 1]) for text in texts), 2
    )


def known_terms(counts: Matrix, terms: np.ndarray) -> Matrix:
    return Matrix(
        (counts.data, columns_of(counts.indices, terms), counts.indptr), (counts.shape[0], len(terms) + 1)
    )


def columns_of(keys: np.ndarray, known: np.ndarray) -> np.ndarray:
    places = np.searchsorted(known, keys)
    found = places < len(known)
    found[found] = known[places[found]] == keys[found]
    return np.where(found, places, len(known)).astype(np.int32)


def _keys(names: Iterable[str]) -> np.ndarray:
    return np.frombuffer(b"".join(blake2b(name.encode(), digest_size=8).digest() for name in names), "<i8")


def _earlier(own: np.ndarray, references: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """The references, but for those dated in the paper's month or later: a revision added them."""
    citing, cited = references.citing.to_numpy(), references.cited.to_numpy()
    linked, titles = cited != OUTSIDE, references.title.fillna("").to_numpy(object, copy=True)
    titles[linked] = corpus.details("title").title.to_numpy()[cited[linked]]
    which, ids = pd.factorize(references.arxiv.fillna(""))
    months = np.array([parse_month(m) if (m := arxiv_month(name)) else UNDATED for name in ids], int)[which]
    months[linked] = corpus.papers.known.to_numpy()[cited[linked]]
    years = np.where(months == UNDATED, references.year.fillna(UNDATED).to_numpy(int), months // 12)
    which, spellings = pd.factorize(titles)
    letters = [normalize_text(title) for title in spellings]
    titled = np.array([len(title) >= MIN_TITLE_CHARS for title in letters], bool)[which]
    table = pd.DataFrame(
        {"citing": citing, "work": _keys(letters)[which], "cited": cited, "month": months, "year": years}
    )
    kept = (titled | linked) & (months < own[citing]) & (years <= own[citing] // 12)
    return table[kept].drop_duplicates(["citing", "work"])


def _form(title: str, abstract: str, text: HashedText) -> list[float]:
    sizes = np.diff(text.bounds)
    lengths = np.log1p([sizes[0], sizes[1], sizes[BODY:].sum(), len(sizes[BODY::2])])
    named = re.match(r"[^ :]+:", title)  # as in "BERT: ..."
    return [*lengths, ":" in title, bool(named), "?" in title, bool(_LINK.search(abstract)), "%" in abstract]
