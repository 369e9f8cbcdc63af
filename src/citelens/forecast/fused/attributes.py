"""Extract what a paper shows by itself: its form, its references, its authors and its abstract's terms.

The `fused` forecaster computes its features from these attributes. They are extracted for the whole corpus at
training time and saved with the model, under their fields' names. A *work* is anything that a reference
names, inside the corpus or not, and a *term* is a hashed word or word pair.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.corpus.namesakes import author_keys
from citelens.forecast.fused.references import References, hash_names
from citelens.forecast.terms import HashedText, count_terms
from citelens.text.matrices import Matrix, incidence, row_slice
from citelens.text.names import author_key
from citelens.text.parts import ABSTRACT, BODY, TITLE

MAX_AUTHORS = 30  # A longer list is cut to this length.
N_LAST_AUTHORS = 5  # So many of a cut list's authors come from its end, and the others from its start.
# An author's position in a paper's list. A sole author counts as the first.
FIRST_AUTHOR = 1
MIDDLE_AUTHOR = 2
LAST_AUTHOR = 3
FORM_MEASURES = (
    "log_title_words",
    "log_abstract_words",
    "log_body_words",
    "log_sections",
    "title_has_colon",
    "title_starts_with_name",
    "title_has_question_mark",
    "abstract_has_link",
    "abstract_has_percent_sign",
)
_LINK = re.compile(r"https?://|github\.|www\.")


class PaperAttributes(NamedTuple):
    """The attributes of some papers.

    Works, authors and terms are numbered as columns, by their place among the sorted hashes in `works`,
    `people` and `terms`. One further, last column stands for any that is not among them.
    """

    form: np.ndarray  # [paper, measure]: the FORM_MEASURES, with NaN for a part that is missing
    abstracts: Matrix  # [paper, term]: the counts in the title and abstract
    authors: Matrix  # [paper, author]: FIRST_AUTHOR, MIDDLE_AUTHOR or LAST_AUTHOR
    references: np.ndarray  # [reference, field of References], ordered by citing paper
    works: np.ndarray  # [work]
    people: np.ndarray  # [author]
    terms: np.ndarray  # [term]

    @property
    def reference_columns(self) -> References:
        """Return the columns of `references` by name, without a copy."""
        return References(*self.references.T)

    def slice(self, start: int, end: int) -> "PaperAttributes":
        """Return the attributes of the papers from `start` up to `end`, which are renumbered from 0."""
        first, last = np.searchsorted(self.reference_columns.citing, [start, end])
        references = self.references[first:last].copy()
        References(*references.T).citing[:] -= start
        return self._replace(
            form=self.form[start:end],
            abstracts=row_slice(self.abstracts, start, end),
            authors=row_slice(self.authors, start, end),
            references=references,
        )

    def cited_works(self) -> Matrix:
        """Return a [paper, work] matrix that is 1 where the paper cites the work."""
        references = self.reference_columns
        return incidence(references.citing, references.work, (len(self.form), len(self.works) + 1))


def extract_attributes(
    papers: pd.DataFrame,
    references: pd.DataFrame,
    texts: Sequence[HashedText],
    corpus_attributes: PaperAttributes | None,
) -> PaperAttributes:
    """Return the attributes of the papers, whose texts and references are given too.

    `papers` has the columns title, abstract and authors, and `references` is from `original_references`. For
    papers from outside the corpus, pass `corpus_attributes`, so that they get its columns. With None, the
    columns come from the papers themselves.
    """
    reference_table = references[list(References._fields)]
    work_hashes = reference_table.work.to_numpy()
    teams = list(map(_team, papers.authors, author_keys(papers, author_key, first_keeps_name=True)))
    author_hashes = hash_names(key for team in teams for key in team)
    abstracts = count_abstract_terms(texts)
    if corpus_attributes is None:
        works = np.unique(work_hashes)
        people = np.unique(author_hashes)
        terms = np.unique(abstracts.indices)
    else:
        works = corpus_attributes.works
        people = corpus_attributes.people
        terms = corpus_attributes.terms

    positions = [_author_position(index, len(team)) for team in teams for index in range(len(team))]
    team_starts = np.cumsum([0, *map(len, teams)])
    authors = Matrix(
        (positions, _columns(author_hashes, people), team_starts), (len(papers), len(people) + 1), np.float32
    )
    return PaperAttributes(
        form=np.array(list(map(_form, papers.title, papers.abstract, texts)), np.float32),
        abstracts=select_terms(abstracts, terms),
        authors=authors,
        references=reference_table.assign(work=_columns(work_hashes, works)).to_numpy(np.int32),
        works=works,
        people=people,
        terms=terms,
    )


def count_abstract_terms(texts: Iterable[HashedText]) -> Matrix:
    """Return the counts of the words and word pairs in each title and abstract, as [paper, hashed term]."""
    without_body = (HashedText(text.words[: text.bounds[BODY]], text.bounds[: BODY + 1]) for text in texts)
    return count_terms(without_body, ngrams=2)


def select_terms(counts: Matrix, terms: np.ndarray) -> Matrix:
    """Return [paper, hashed term] counts with a column for each of the sorted `terms`, and one for others."""
    columns = _columns(counts.indices, terms)
    return Matrix((counts.data, columns, counts.indptr), (counts.shape[0], len(terms) + 1))


def _columns(hashes: np.ndarray, known_hashes: np.ndarray) -> np.ndarray:
    """Return each hash's index in the sorted `known_hashes`, or their number if it is not among them."""
    indices = np.searchsorted(known_hashes, hashes)
    found = indices < len(known_hashes)
    found[found] = known_hashes[indices[found]] == hashes[found]
    return np.where(found, indices, len(known_hashes)).astype(np.int32)


def listed_authors(names: Iterable[str]) -> dict[str, str]:
    """Return a paper's distinct authors in order, at most MAX_AUTHORS, as names by their normalised keys."""
    authors = {key: name for name in names if (key := author_key(name))}
    if len(authors) > MAX_AUTHORS:
        items = list(authors.items())
        return dict(items[: MAX_AUTHORS - N_LAST_AUTHORS] + items[-N_LAST_AUTHORS:])
    return authors


def _team(names: Sequence[str], keys: list[str]) -> list[str]:
    """Return the keys of the `listed_authors`, from those of all the names."""
    key_of = dict(zip(names, keys, strict=True))
    return [key_of[name] for name in listed_authors(names).values()]


def _author_position(index: int, n_authors: int) -> int:
    if index == 0:
        return FIRST_AUTHOR
    return LAST_AUTHOR if index == n_authors - 1 else MIDDLE_AUTHOR


def _form(title: str, abstract: str, text: HashedText) -> list[float]:
    """Return a paper's FORM_MEASURES, in their order."""
    n_words = np.diff(text.bounds)  # by part: title, abstract, then each section's heading and text
    n_sections = len(n_words[BODY::2])
    lengths = np.array([n_words[TITLE], n_words[ABSTRACT], n_words[BODY:].sum(), n_sections])
    log_lengths = np.where(lengths > 0, np.log1p(lengths), np.nan)  # A part that was not read is not short.
    starts_with_name = bool(re.match(r"[^ :]+:", title))  # as in "BERT: ..."
    has_link = bool(_LINK.search(abstract))
    return [*log_lengths, ":" in title, starts_with_name, "?" in title, has_link, "%" in abstract]
