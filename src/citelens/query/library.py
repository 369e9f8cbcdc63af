"""Turn what a reader gives as a library into papers that a digest can compare with the corpus's.

A library paper that the corpus knew at the period's end is described by the corpus's copy, which often has
more text. Any other is *outside*, and is described by its own entry. A paper's row is its position in the
corpus, and months are integers (12 * year + month - 1).
"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from citelens.errors import CitelensError
from citelens.io.fingerprints import fingerprint
from citelens.query.known_papers import Features, KnownPapers
from citelens.query.library_entries import Entries, encode_once, read_entries
from citelens.search.bags import Bags
from citelens.text.identifiers import looks_like_id, possible_ids
from citelens.text.matrices import Matrix, incidence
from citelens.text.names import normalize_text, surname

if TYPE_CHECKING:
    from citelens.query.lens import Lens

MAX_COPIES = 3  # A title that more papers have, such as "Editorial", names none of them.
DISTINCTIVE_TITLE_CHARS = 30  # A shorter title, such as "Deep learning", is no match if the authors differ.
OPENING_CHARS = 60  # This much of its abstract names an entry that has no title.
MIN_TITLE_WORDS = 2  # A single word that names no corpus paper is more likely a wrong id than a title.
_FILE_ENDING = re.compile(r"\.[a-z]{2,6}$")


class Sources(NamedTuple):
    """What a library was given as."""

    paths: list[Path]
    names: list[str]

    def fingerprint(self) -> str:
        """Return a hash of the paths and names, which stays the same when the files' contents change."""
        return fingerprint(sorted(str(path.resolve()) for path in self.paths), sorted(self.names))


class LibraryContents(NamedTuple):
    """The papers that a library's sources hold, before they are compared with a period of the corpus."""

    rows: np.ndarray  # the corpus papers that were named
    entries: Entries | None  # the papers of the files, and the named ones that the corpus lacks
    skipped: list[str]  # what gave no paper, with the cause


class Library(NamedTuple):
    """A library's papers, each once. Those in the corpus come first, and then the outside ones."""

    titles: list[str]
    months: np.ndarray  # [paper], the last month in which it may have appeared, or UNKNOWN
    features: Features
    works: Matrix  # [paper, work that the background cites], 1 where the work is the paper
    outside_abstracts: list[str]
    copies: np.ndarray  # the rows of all the corpus's copies of the papers


def read_library(lens: "Lens", sources: Sources) -> LibraryContents:
    """Look up the names and read the files. Raise a CitelensError if that gives no paper."""
    # Exact ids are looked up all at once, which is quick for thousands.
    rows = pd.Index(lens.results_store.papers.paper_id).get_indexer(sources.names)
    records, skipped = [], []
    for position in np.flatnonzero(rows < 0):
        name = sources.names[position]
        try:
            rows[position] = lens.resolver.resolve(name)
        except CitelensError as error:
            if record := _record_of_name(name):
                records.append(record)
            else:
                skipped.append(str(error).partition("\n")[0])
    entries = None
    if sources.paths or records:
        entries = read_entries(sources.paths, records)
        skipped += entries.skipped
    if (rows < 0).all() and not (entries and entries.titles):
        advice = "Give an export of a reference manager or a database, a folder of papers, or papers' names."
        raise CitelensError("\n".join(["The library holds no paper. " + advice, *skipped[:3]]))
    return LibraryContents(np.unique(rows[rows >= 0]), entries, skipped)


def describe_library(lens: "Lens", contents: LibraryContents, known: KnownPapers) -> Library:
    """Match the entries to the papers that the corpus knew, and return the features of all."""
    papers, entries = lens.results_store.papers, contents.entries
    named = papers.iloc[contents.rows]
    surnames = [[*map(surname, authors)] for authors in named.authors]
    of_named = _matches(papers, known, known.bags(contents.rows).names, named.title.tolist(), surnames)
    of_entries = (
        _matches(papers, known, entries.bags.names, entries.titles, entries.surnames) if entries else {}
    )
    copies = [row for matches in (of_named, of_entries) for found in matches.values() for row in found]
    matched_rows = np.array([found[0] for found in of_entries.values()], int)
    rows = np.union1d(contents.rows, matched_rows)

    bags = known.bags(rows)
    library = Library(
        titles=papers.title.mask(papers.title == "", papers.paper_id).iloc[rows].tolist(),
        months=known.index["known"][rows],
        features=known.features_of(bags, known.vectors(rows)),
        works=_as_works(bags.names, known),
        outside_abstracts=[],
        copies=np.union1d(rows, np.array(copies, int)),
    )
    if entries is None:
        return library
    # An entry may know its paper by a further key, such as the DOI of a preprint's published version.
    by_row = incidence(
        np.searchsorted(rows, matched_rows), list(of_entries), (len(rows), len(entries.titles))
    )
    library = library._replace(works=(library.works + by_row @ _as_works(entries.bags.names, known)).sign())
    outside = np.setdiff1d(np.arange(len(entries.titles)), list(of_entries))
    return _with_outside(lens, library, entries, outside, known) if len(outside) else library


def _with_outside(
    lens: "Lens", library: Library, entries: Entries, outside: np.ndarray, known: KnownPapers
) -> Library:
    """Return the library with the entries at these positions added."""
    titles, abstracts = ([column[i] for i in outside] for column in (entries.titles, entries.abstracts))
    bags = entries.bags.take(outside)
    vectors = encode_once(lens.results_store, titles, abstracts)
    vectors[np.diff(bags.words.counts.indptr) == 0] = 0  # Only an id is known of these.
    labels = [title or abstract[:OPENING_CHARS] for title, abstract in zip(titles, abstracts, strict=True)]
    return library._replace(
        titles=library.titles + labels,
        months=np.append(library.months, np.array(entries.months)[outside]),
        features=library.features.followed_by(known.features_of(bags, vectors)),
        works=sparse.vstack([library.works, _as_works(bags.names, known)], "csr"),
        outside_abstracts=abstracts,
    )


def _as_works(names: Bags, known: KnownPapers) -> Matrix:
    """Return a [paper, work] matrix of the background's cited works that have one of the papers' keys."""
    return (names.counts @ names.column_map(known.background.references)).sign()


def _matches(
    papers: pd.DataFrame, known: KnownPapers, names: Bags, titles: list[str], surnames: list[list[str]]
) -> dict[int, list[int]]:
    """Return the rows of the corpus's copies of each paper that has any, the best match first."""
    n_papers = np.bincount(known.names.counts.indices, minlength=len(known.names.hashes))
    keys = (names.counts @ names.column_map(known.names)).multiply(n_papers <= MAX_COPIES).tocsr()
    shared = (keys.sign() @ known.names.counts.T).tocoo()
    corpus_titles = papers.title.iloc[shared.col].tolist()
    corpus_authors = papers.authors.iloc[shared.col].tolist()
    matches: dict[int, list[int]] = {}
    for pair in np.lexsort((shared.col, -shared.data)):
        paper, row = int(shared.row[pair]), int(shared.col[pair])
        title = normalize_text(titles[paper])
        is_by_title_alone = shared.data[pair] == 1 and title == normalize_text(corpus_titles[pair])
        if is_by_title_alone and len(title) < DISTINCTIVE_TITLE_CHARS:
            theirs = {*map(surname, corpus_authors[pair])}
            if theirs and surnames[paper] and theirs.isdisjoint(surnames[paper]):
                continue
        matches.setdefault(paper, []).append(row)
    return matches


def _record_of_name(name: str) -> dict[str, Any] | None:
    """Return a paper record for an id or a title that the corpus lacks, or None if the name is neither."""
    if looks_like_id(name):
        return {"id": name, "ids": possible_ids(name)}
    is_title = len(name.split()) >= MIN_TITLE_WORDS and not _FILE_ENDING.search(name)
    return {"id": name, "title": name} if is_title else None
