"""Read the index of works for `citelens suggest`: the corpus's papers, and what several of them cite.

A work is named by its number. The first numbers are the corpus's rows, and the others are outside it.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from citelens.corpus.schema import Row
from citelens.corpus.view import OUTSIDE
from citelens.corpus.works import WORK_COLUMNS
from citelens.query.publication import PUBLICATION_COLUMNS, read_publication
from citelens.query.results_store import ResultsStore, paper_columns
from citelens.search.aliases import Alias, look_up_alias
from citelens.search.terms import find_hashes, hash_terms, terms_of
from citelens.search.work_keys import DESCRIPTION_COLUMNS, OUTSIDE_FILE, author_year_keys, exact_keys
from citelens.text.matrices import Matrix
from citelens.text.names import given_and_family

PART = "search/works"  # the folder in a snapshot
OUTSIDE_PREFIX = "outside:"  # The id of an outside work starts with this.


def has_works(results_store: ResultsStore) -> bool:
    """Return whether the index of works is stored. An index of the first release lacks it."""
    return (results_store.snapshot.root / PART).is_dir()


class Works:
    """The works of one corpus.

    Attributes:
        cites: The [paper, work] matrix of the reference lists.
        cited_by: Its transpose.
        side_by_side: How many enumerations, such as "[3, 7]", hold both of two works, as [work, work].
        n_citations: How many papers cite each work.
        n_recent_citations: How many of the latest papers do.
        n_listings: How many enumerations hold each work.
        n_citing_papers: How many papers cite any work.
        share_newer: The share of the dated papers that are newer than each paper, or NaN if it is undated.
        known_share: The share of a paper's references that the other papers alone would make works.
        has_sentences: Whether any work is known by the sentences that cite it.
    """

    def __init__(self, results_store: ResultsStore) -> None:
        """Load the index. If it is not stored, index the titles, abstracts and reference lists now."""
        self.results_store = results_store
        if has_works(results_store):
            contents = results_store.part(PART)
            file = pa.memory_map(str(results_store.snapshot.root / PART / OUTSIDE_FILE))
            self._outside = pa.ipc.open_file(file).read_all()
        else:
            from citelens.search.works import index_works

            contents, self._outside = index_works(results_store.corpus, with_sentences=False)
        self._contents = contents
        self.cites: Matrix = contents["cites"]
        self.cited_by: Matrix = contents["cited_by"]
        self.side_by_side: Matrix = contents["side_by_side"]
        self.n_papers, self.n_works = self.cites.shape
        self.n_citations = np.diff(self.cited_by.indptr)
        self.n_recent_citations: np.ndarray = contents["n_recent_citations"]
        self.n_listings: np.ndarray = contents["n_listings"]
        self.n_citing_papers = np.count_nonzero(np.diff(self.cites.indptr))
        self.share_newer: np.ndarray = contents["share_newer"]
        self.known_share: float = contents["known_share"]
        self.has_sentences: bool = contents["has_sentences"]

    def aliases(self, name: str) -> list[Alias]:
        """Return the works that a short name may mean, the likeliest first."""
        return [alias for alias in look_up_alias(self._contents, name) if alias.row != OUTSIDE]

    def weigh_words(self, texts: Sequence[str]) -> tuple[Matrix, Matrix, np.ndarray]:
        """Return the [text, term] and [term, work] weights whose product is the texts' BM25F scores.

        The third result is each text's total weight, which no score exceeds. A term that recurs in a text
        counts a little more.
        """
        counts = [Counter(terms_of(text)) for text in texts]
        terms = find_hashes(self._contents["terms"], [term for text in counts for term in text])
        weights = np.sqrt([n for text in counts for n in text.values()]) * self._contents["idf"][terms]
        positions = np.repeat(np.arange(len(texts)), list(map(len, counts)))
        is_known = terms < len(self._contents["terms"])
        used, columns = np.unique(terms[is_known], return_inverse=True)
        queries = Matrix(
            (weights[is_known], (positions[is_known], columns)), (len(texts), len(used)), np.float32
        )
        totals = np.bincount(positions, weights, len(texts)) + self._contents["idf"][-1]
        return queries, self._contents["term_weights"][used], totals

    def named_by(self, references: Sequence[Row]) -> list[set[int]]:
        """Return the works that each reference names, by its link to a corpus paper (`cited`) or its keys.

        A reference that neither finds is taken for every untitled work of its first author and year.
        """
        if not references:
            return []
        table = pd.DataFrame(references, columns=["title", "year", "arxiv", *WORK_COLUMNS], dtype=object)
        named = [{reference["cited"]} - {OUTSIDE} for reference in references]
        for keys in exact_keys(table):
            for works, found in zip(named, self._look_up(keys), strict=True):
                works.update(found)
        by_author = self._look_up(author_year_keys(table))
        return [works or set(found) for works, found in zip(named, by_author, strict=True)]

    def describe(self, works: np.ndarray) -> list[Row]:
        """Return each work's title, authors and other DESCRIPTION_COLUMNS."""
        is_paper = works < self.n_papers
        papers = iter(self._papers.take(works[is_paper]).to_pylist())
        outside = iter(self._outside.take(works[~is_paper] - self.n_papers).to_pylist())
        return [next(papers if in_corpus else outside) for in_corpus in is_paper]

    def answer_table(self, works: np.ndarray) -> pd.DataFrame:
        """Return the columns that identify these works, those that say where they appeared, and `outside`."""
        rows = [row if "paper_id" in row else as_outside_paper(row) for row in self.describe(works)]
        table = pa.Table.from_pylist(rows, self._papers.schema).to_pandas()
        return paper_columns(table).join(table[PUBLICATION_COLUMNS]).assign(outside=works >= self.n_papers)

    @cached_property
    def _papers(self) -> pa.Table:
        table = self.results_store.table
        publication = read_publication(self.results_store)
        for name in PUBLICATION_COLUMNS:
            table = table.append_column(name, publication[name])
        return table

    def _look_up(self, keys: np.ndarray) -> list[list[int]]:
        """Return the works that have each key."""
        hashes = hash_terms(keys.tolist())
        starts, ends = (np.searchsorted(self._contents["keys"], hashes, side) for side in ("left", "right"))
        return [
            self._contents["key_works"][start:end].tolist() for start, end in zip(starts, ends, strict=True)
        ]


@lru_cache(maxsize=1)
def works_of(results_store: ResultsStore) -> Works:
    """Return the works of a store, which successive questions share."""
    return Works(results_store)


def short_citation(work: Row) -> str:
    """Name a work as a sentence would: by its first author and year, or else by its title."""
    if not len(work["authors"]):
        return f'"{work["title"] or work["doi"] or work["venue"]}"'
    family_name = " ".join(given_and_family(work["authors"][0])[1])
    return f"{family_name} {work['year'] or ''}".strip()


def as_outside_paper(work: Row) -> Row:
    """Give an outside work an id, which is its DOI or arXiv id or else a hash, and a title that may be ""."""
    description = " ".join(str(work[name]) for name in DESCRIPTION_COLUMNS)
    name = work["doi"] or work["arxiv"] or f"{hash_terms([description])[0]:016x}"[:10]
    return work | {"paper_id": OUTSIDE_PREFIX + name, "title": work["title"] or ""}
