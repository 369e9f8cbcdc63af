"""From what a person types to a paper of the corpus: an id, a URL, a DOI or a rough title."""

import re
from functools import cache, cached_property, partial
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process, utils

from citelens.errors import CitelensError
from citelens.io.escapes import printable
from citelens.query.results_store import ResultsStore
from citelens.query.title_match import is_spelling_of
from citelens.text.identifiers import canonical_id, is_arxiv_id
from citelens.text.names import normalize_text

SURE, LEAD, POSSIBLE = 82, 4, 62  # percent alike; by how much the best must lead
SHORTLIST, SHARING, LISTED = 1500, 100, 8
MAX_NAME_CHARS = 300
NEARLY_SAME = 88  # percent, of two readings of one title or abstract
MIN_ABSTRACT_LETTERS, OPENING_CHARS, MAX_ABSTRACT_CHARS = 80, 250, 5000
_DOI = re.compile(r"10\.\d{4,9}/[^\s?#]+")
_VIEW = re.compile(r"(?:v\d+)?(?:\.(?:full|abstract|pdf|full-text|html))*/?$")  # what a site adds to an id
_FILE = re.compile(r"(?i)\.(?:pdf|x?html?|n?xml|txt|jsonl|meca|gz|xz|docx?|tex)$")


class PaperResolver:
    def __init__(self, results_store: ResultsStore) -> None:
        self._results_store, self._papers = results_store, results_store.papers

    def by_id(self, name: str) -> int | None:
        if len(exact := np.flatnonzero(self._papers.paper_id == printable(name))):
            return int(exact[0])
        name = unquote(printable(name))
        is_url = name.lower().startswith(("http://", "https://", "www.", "arxiv.org/"))
        path = re.split("[?#]", name)[0].rstrip("/") if is_url else name
        spellings = [path, *_DOI.findall(path), *[path.rpartition("/")[2]] * is_url]
        spellings += [_VIEW.sub("", spelling) for spelling in spellings] * is_url
        for wanted in filter(None, dict.fromkeys(map(canonical_id, spellings))):
            for column in ("paper_id", "arxiv", "doi"):
                ids = self._papers[column]
                for row in np.flatnonzero(ids.str.lower().str.contains(wanted, regex=False).fillna(False)):
                    if canonical_id(ids.iloc[row]) == wanted:
                        return int(row)
        return None

    @cached_property
    def _titles(self) -> pa.Array:
        return pc.utf8_lower(pa.array(self._papers.title.fillna("")))

    def alike(self, name: str) -> list[tuple[float, int]]:
        """(percent alike, row), the best first. Only titles that share its word starts are compared."""
        words = (typed := utils.default_process(name[:MAX_NAME_CHARS])).split()
        shared = np.zeros(len(self._papers))
        for start in list(dict.fromkeys(word[:4] for word in words))[:16]:
            holds = pc.match_substring(self._titles, start).to_numpy(zero_copy_only=False)
            shared += holds * np.log((len(holds) + 1) / (holds.sum() + 0.5))
        rows = np.argsort(-shared, kind="stable")[:SHORTLIST]
        printed = self._titles.take(rows).to_pylist()
        titles = [" ".join(utils.default_process(title).split()) for title in printed]
        whole, words_in, part = (
            process.cdist([" ".join(words)], titles, scorer=scorer, score_cutoff=POSSIBLE)[0]
            for scorer in (fuzz.ratio, fuzz.token_set_ratio, fuzz.partial_ratio)
        )
        longer = np.array([*map(len, titles)]) >= 0.8 * len(typed)
        scores = np.maximum(whole, 0.92 * np.maximum(words_in, part) * longer)
        letters = normalize_text(name)
        for place in np.flatnonzero(scores):  # "BERT" names the paper whose title starts "BERT:"
            if normalize_text(printed[place].partition(":")[0]) == letters:
                scores[place] = max(scores[place], 97)
            if whole[place] == 100:
                scores[place] += LEAD
        best = np.lexsort((-whole, -scores))
        return [(float(scores[i]), int(rows[i])) for i in best[: np.sum(scores >= POSSIBLE)]]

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
        for name in filter(None, (doi, paper_id)):
            if (row := self.by_id(name)) is not None and self._supports(row, title, abstract, name):
                return row
        letters = normalize_text(title)
        found = self.alike(title)[:SHARING] if len(letters) >= 20 else []
        namesakes = [row for _, row in found if normalize_text(self._papers.title.iloc[row]) == letters]
        agreement = partial(self._agreement, abstract)
        row = max((row for row in namesakes if agreement(row) >= POSSIBLE), key=agreement, default=None)
        return self._by_abstract(abstract) if row is None else row

    def _agreement(self, abstract: str, row: int) -> float:
        """Return how alike two abstracts are in percent, or POSSIBLE if either is missing."""
        stored = self._results_store.abstract(row)
        return fuzz.token_set_ratio(abstract[:2000], stored[:2000]) if abstract and stored else POSSIBLE

    def _supports(self, row: int, title: str, abstract: str, name: str) -> bool:
        """Return whether a file's text bears out that it is the paper which its DOI or id names."""
        titles, agreement = (
            (normalize_text(title), normalize_text(self._papers.title.iloc[row])),
            self._agreement(abstract, row),
        )
        same_title = all(titles) and fuzz.ratio(*titles) >= NEARLY_SAME
        if _DOI.search(name):
            return same_title or agreement >= POSSIBLE
        return (same_title and agreement >= POSSIBLE) or agreement >= NEARLY_SAME

    @cached_property
    def _abstract_openings(self) -> list[str]:
        return (
            self._results_store.corpus.details("abstract").abstract.str[:OPENING_CHARS].str.lower().tolist()
        )

    def _by_abstract(self, abstract: str) -> int | None:
        """Return the one paper with nearly this abstract. A text that several share names none of them."""
        letters = normalize_text(abstract[:MAX_ABSTRACT_CHARS])
        if len(letters) < MIN_ABSTRACT_LETTERS:
            return None
        opening = abstract[:OPENING_CHARS].lower()
        nearest = process.extract(opening, self._abstract_openings, scorer=fuzz.ratio, limit=LISTED)
        rows = [
            row
            for _, _, row in nearest
            if fuzz.ratio(letters, normalize_text(self._results_store.abstract(row)[:MAX_ABSTRACT_CHARS]))
            >= NEARLY_SAME
        ]
        return rows[0] if len(rows) == 1 else None

    def _count_titles(self, word: str) -> int:
        return pc.sum(pc.match_substring_regex(self._titles, rf"\b{word}\b")).as_py()

    def resolve(self, name: str) -> int:
        if (row := self.by_id(name)) is not None:
            return row
        shown, corpus = printable(name[:MAX_NAME_CHARS]), self._results_store.name
        if is_arxiv_id(canonical_id(name)) or "://" in name or _DOI.search(name):
            raise CitelensError(
                f"{shown} is not in the corpus {corpus}. Download the paper, and give its file."
            )
        if _FILE.search(name):
            raise CitelensError(f"There is no file {shown}. Check the path, or give an id or a title.")
        found = self.alike(shown)
        if not found:
            raise CitelensError(
                f"No paper in {corpus} has an id or a title like '{shown}'. Try other words of its title, or "
                "give its file."
            )
        count_titles = cache(self._count_titles)
        spelt = [
            (percent, row)
            for percent, row in found[:SHARING]
            if is_spelling_of(shown, self._papers.title.iloc[row], count_titles)
        ]
        if not spelt:
            raise CitelensError(
                f"No paper in {corpus} has the title '{shown}'. Give its file, or the id of one of these "
                f"near titles:{self._listing(found)}"
            )
        if spelt[0][0] >= SURE and (len(spelt) == 1 or spelt[0][0] - spelt[1][0] >= LEAD):
            return spelt[0][1]
        listing = self._listing([*dict.fromkeys(spelt + found)])
        raise CitelensError(f"'{shown}' names no single paper. Give the id of the one you mean:{listing}")

    def _listing(self, found: list[tuple[float, int]]) -> str:
        papers = self._papers.iloc[[row for _, row in found[:LISTED]]]
        return "".join(f"\n  {printable(p.paper_id)}  {printable(p.title)}" for p in papers.itertuples())
