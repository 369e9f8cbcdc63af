"""Find the corpus paper that a person means by an id, a URL, a title or a name, or that a file copies.

A paper is returned as its row, which is its position in the corpus's table of papers. Similarities between
texts are RapidFuzz scores, in percent.
"""

import re
from functools import cache, cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from rapidfuzz import fuzz, process, utils

from citelens.corpus.schema import read_columns
from citelens.errors import CitelensError
from citelens.io.escapes import printable
from citelens.query.results_store import ResultsStore
from citelens.query.title_match import MIN_MARGIN, TitleMatch
from citelens.text.identifiers import DOI, canonical_id, looks_like_id, possible_ids
from citelens.text.names import normalize_text

POSSIBLE_MATCH = 62  # Below this similarity, in percent, two texts are unrelated.
NEARLY_SAME = 88  # Two parses of one title or abstract are at least this similar.
SHORT_NAME_MATCH = 97  # This is the similarity of "BERT" to a title that starts with "BERT:".
PARTIAL_MATCH_WEIGHT = 0.92  # Matching a part of a title counts for this share of matching all of it.
MAX_SCORED_TITLES = 1500  # This many titles get a fuzzy score.
MAX_COMPARED_ABSTRACTS = 8  # This many of the nearest abstracts are compared in full.
MAX_NAME_CHARS = 300
MIN_TITLE_LETTERS = 20  # A shorter title, such as "Editorial", does not identify a file.
MIN_ABSTRACT_LETTERS = 80  # A shorter abstract does not identify a file.
OPENING_CHARS = 250  # Abstracts are shortlisted by this many of their first characters.
MAX_ABSTRACT_CHARS = 5000
_FILE_ENDING = re.compile(r"(?i)\.(?:pdf|x?html?|n?xml|txt|jsonl|meca|gz|xz|docx?|tex)$")


def _letters(texts: pa.Array) -> pa.Array:
    """Return the texts' letters and digits in lower case and without accents, fast enough for all titles."""
    lowercase = pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(texts, "NFKD")), "ß", "ss")
    return pc.replace_substring_regex(lowercase, r"[^\pL\pN]+", "")


class PaperResolver:
    """A resolver looks up the papers of one corpus by their ids, titles and abstracts."""

    def __init__(self, results_store: ResultsStore) -> None:
        """Load the corpus's ids and titles. The abstracts are loaded only if they are needed."""
        self._results_store = results_store
        self._papers = results_store.papers

    def resolve(self, name: str) -> int:
        """Return the row of the one paper that an id, URL, title or name means, or raise CitelensError."""
        if (row := self.by_id(name)) is not None:
            return row
        typed = printable(name[:MAX_NAME_CHARS])
        if looks_like_id(name):
            corpus = self._results_store.name
            raise CitelensError(
                f"{typed} is not in the corpus {corpus}. Download the paper, and give its file."
            )
        if _FILE_ENDING.search(name):
            raise CitelensError(f"There is no file {typed}. Check the path, or give an id or a title.")
        return self._by_name(typed)

    def by_id(self, name: str) -> int | None:
        """Return the row of the paper with this id of any kind, which may be inside a URL, or None."""
        exact = np.flatnonzero(self._papers.paper_id == printable(name))
        if len(exact):
            return int(exact[0])
        for wanted in possible_ids(printable(name)):
            for column, lowercase_ids in self._lowercase_ids.items():
                # A substring search over the column spares computing the canonical form of every id.
                for row in pc.indices_nonzero(pc.match_substring(lowercase_ids, wanted)).to_pylist():
                    if canonical_id(self._papers[column].iloc[row]) == wanted:
                        return row
            if ":" in wanted:  # It may be a database's id, such as "pmid:123".
                position = pc.index(pc.list_flatten(self._database_ids), wanted).as_py()
                if position >= 0:
                    return pc.list_parent_indices(self._database_ids)[position].as_py()
        return None

    @cached_property
    def _lowercase_ids(self) -> dict[str, pa.ChunkedArray]:
        table = self._results_store.table
        return {column: pc.utf8_lower(table[column]) for column in ("paper_id", "arxiv", "doi")}

    @cached_property
    def _database_ids(self) -> pa.Array:
        file = pq.ParquetFile(self._results_store.snapshot.tables / "papers.parquet")
        return read_columns(file, "papers", ["ids"])["ids"].combine_chunks()

    def close_titles(self, name: str, min_percent: float) -> list[TitleMatch]:
        """Return the papers whose whole title is nearly the typed one, the most similar first."""
        titles = self._papers.title.fillna("").tolist()
        matches = process.extract(
            name, titles, scorer=fuzz.QRatio, processor=utils.default_process, score_cutoff=min_percent
        )
        return [TitleMatch(percent, row) for _, percent, row in matches]

    def similar_titles(self, name: str) -> list[TitleMatch]:
        """Return the papers whose titles may be the typed one, the most similar first."""
        typed = utils.default_process(name[:MAX_NAME_CHARS])
        words = typed.split()
        rows = self._shortlist(words)
        raw_titles = self._lowercase_titles.take(rows).to_pylist()
        titles = [" ".join(utils.default_process(title).split()) for title in raw_titles]
        whole, word_set, substring = (
            process.cdist([" ".join(words)], titles, scorer=scorer, score_cutoff=POSSIBLE_MATCH)[0]
            for scorer in (fuzz.ratio, fuzz.token_set_ratio, fuzz.partial_ratio)
        )
        # What was typed may be a part of a title, but a short title inside what was typed is no match.
        is_long_enough = np.array([len(title) for title in titles]) >= 0.8 * len(typed)
        scores = np.maximum(whole, PARTIAL_MATCH_WEIGHT * np.maximum(word_set, substring) * is_long_enough)
        letters = normalize_text(name)
        for candidate in np.flatnonzero(scores):
            if normalize_text(raw_titles[candidate].partition(":")[0]) == letters:
                scores[candidate] = max(scores[candidate], SHORT_NAME_MATCH)
            if whole[candidate] == 100:  # An exact title must win over any near one.
                scores[candidate] += MIN_MARGIN
        best = np.lexsort((-whole, -scores))[: np.sum(scores >= POSSIBLE_MATCH)]
        return [TitleMatch(float(scores[candidate]), int(rows[candidate])) for candidate in best]

    def corpus_match(
        self,
        title: str,
        abstract: str,
        arxiv: str | None,
        doi: str | None = None,
        paper_id: str | None = None,
    ) -> int | None:
        """Return the row of the corpus's copy of a paper that came as a file, or None.

        A DOI may have been read from a reference, an id may be any file's name, and titles recur. So each
        of these counts only if the text supports it.
        """
        if arxiv and (row := self.by_id(arxiv)) is not None:
            return row
        for name in filter(None, dict.fromkeys((doi, paper_id))):
            row = self.by_id(name)
            if row is not None and self._text_supports(row, title, abstract, name):
                return row
        (letters,) = _letters(pa.array([title]))
        same_title = []
        if len(letters.as_py()) >= MIN_TITLE_LETTERS:
            same_title = pc.indices_nonzero(pc.equal(self._title_letters, letters)).to_pylist()
        similarity = partial(self._abstract_similarity, abstract)
        plausible = [row for row in same_title if similarity(row) >= POSSIBLE_MATCH]
        return max(plausible, key=similarity) if plausible else self._by_abstract(abstract)

    def _by_name(self, typed: str) -> int:
        """Return the row of the paper with this title, short name or first author, or list the candidates."""
        from citelens.query.naming import resolve_name

        matches = self.similar_titles(typed)
        return resolve_name(self._results_store, typed, matches, cache(self._count_titles))

    @cached_property
    def _lowercase_titles(self) -> pa.Array:
        return pc.utf8_lower(pa.array(self._papers.title.fillna("")))

    @cached_property
    def _title_letters(self) -> pa.Array:
        return _letters(self._lowercase_titles)

    def _shortlist(self, words: list[str]) -> np.ndarray:
        """Return the rows whose titles hold the most four-letter starts of the words, weighted by IDF."""
        overlap = np.zeros(len(self._papers))
        prefixes = list(dict.fromkeys(word[:4] for word in words))
        for prefix in prefixes[:16]:
            has_prefix = pc.match_substring(self._lowercase_titles, prefix).to_numpy(zero_copy_only=False)
            overlap += has_prefix * np.log((len(has_prefix) + 1) / (has_prefix.sum() + 0.5))
        return np.argsort(-overlap, kind="stable")[:MAX_SCORED_TITLES]

    def _count_titles(self, word: str) -> int:
        """Return how many titles hold the word."""
        return pc.sum(pc.match_substring_regex(self._lowercase_titles, rf"\b{word}\b")).as_py()

    def _abstract_similarity(self, abstract: str, row: int) -> float:
        """Return how similar an abstract is to a corpus paper's, or POSSIBLE_MATCH if either is missing."""
        stored = self._results_store.abstract(row)
        if not abstract or not stored:
            return POSSIBLE_MATCH
        return fuzz.token_set_ratio(abstract[:2000], stored[:2000])

    def _text_supports(self, row: int, title: str, abstract: str, name: str) -> bool:
        """Return whether a file's text bears out that it is the paper which its DOI or id names."""
        titles = (normalize_text(title), normalize_text(self._papers.title.iloc[row]))
        same_title = all(titles) and fuzz.ratio(*titles) >= NEARLY_SAME
        similarity = self._abstract_similarity(abstract, row)
        if DOI.search(name):
            return same_title or similarity >= POSSIBLE_MATCH
        return (same_title and similarity >= POSSIBLE_MATCH) or similarity >= NEARLY_SAME

    @cached_property
    def _abstract_openings(self) -> list[str]:
        return pc.utf8_lower(
            pc.utf8_slice_codeunits(self._results_store.abstracts, 0, OPENING_CHARS)
        ).to_pylist()

    def _by_abstract(self, abstract: str) -> int | None:
        """Return the one paper with nearly this abstract. A text that several share names none of them."""
        letters = normalize_text(abstract[:MAX_ABSTRACT_CHARS])
        if len(letters) < MIN_ABSTRACT_LETTERS:
            return None
        opening = abstract[:OPENING_CHARS].lower()
        nearest = process.extract(
            opening, self._abstract_openings, scorer=fuzz.ratio, limit=MAX_COMPARED_ABSTRACTS
        )
        rows = []
        for _, _, row in nearest:
            stored = normalize_text(self._results_store.abstract(row)[:MAX_ABSTRACT_CHARS])
            if fuzz.ratio(letters, stored) >= NEARLY_SAME:
                rows.append(row)
        return rows[0] if len(rows) == 1 else None
