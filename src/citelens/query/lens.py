"""The Python API. The commands and the explorer ask through it too."""

import re
from functools import cached_property
from os import PathLike, path
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from citelens.errors import CitelensError
from citelens.query.results_store import ResultsStore
from citelens.search.reranker_choice import PAPER, PAPER_AND_SENTENCE, SENTENCE
from citelens.similarity.facets import FACETS
from citelens.text.months import format_month, parse_month

# The rest loads when a question needs it: imports are most of a command's time.
if TYPE_CHECKING:
    from citelens.query.external_papers import ExternalPapers
    from citelens.query.resolver import PaperResolver
    from citelens.query.search_index import SearchIndex

Name = str | PathLike[str]
MAX_TOP, MAX_CONTEXT_CHARS = 10_000, 20_000
DEFAULT_TOP, DEFAULT_PER_SENTENCE = 10, 3
WHY_BY_TEXT = "citations have not been shown to rank better in this corpus"


class Lens:
    """Questions to the results of a run. Each answer is a DataFrame whose `attrs["about"]` says what it is.

    A paper is named by an id, a URL, a DOI, a rough title or a file. With `files=False`, no string is taken
    for a path. A fault that the caller can mend raises CitelensError.
    """

    def __init__(self, results: Name = "results", corpus: str | None = None, *, files: bool = True) -> None:
        self.results_store, self._files = ResultsStore(Path(results).expanduser(), corpus), files

    def refresh(self) -> None:
        """Switch to the last complete index, if a run has published a new one. Each question calls this."""
        if self.results_store.is_outdated():
            self.results_store = ResultsStore(self.results_store.results, self.results_store.name)
            for cached in ("names", "index"):
                vars(self).pop(cached, None)

    @cached_property
    def names(self) -> "PaperResolver":
        from citelens.query.resolver import PaperResolver

        return PaperResolver(self.results_store)

    @cached_property
    def index(self) -> "SearchIndex":
        from citelens.query.search_index import SearchIndex

        return SearchIndex(self.results_store)

    def find(self, text: str, top: int = DEFAULT_TOP) -> pd.DataFrame:
        """The paper with this id, then those with a title like the text, then those about its words."""
        self.refresh()
        _check(top, text)
        found = {} if (row := self.names.by_id(text)) is None else {row: 1.0}
        if not found:
            found = {row: min(1, percent / 100) for percent, row in self.names.alike(text) if percent > 92}
            for row, score in zip(*self.index.about(text, top), strict=True):
                found.setdefault(row, score)
            for percent, row in [] if len(found) >= top else self.names.alike(text):
                found.setdefault(row, percent / 1000)
        table = self.results_store.show([*found][:top], score=[*found.values()][:top])
        return _about(table, f"Papers for '{text}'")

    def score(self, *papers: Name, month: str | None = None) -> pd.DataFrame:
        """First-year citations of files, folders of files, arXiv ids and corpus papers, in the order given.

        Inputs that give no forecast are listed in `attrs["faults"]`; if none gives one, that is an error.
        """
        from citelens.query.batch import score_all

        self.refresh()
        inputs = [(paper, self._is_path(paper)) for paper in papers]
        return score_all(self.results_store, self.names, inputs, _month(month))

    def digest(
        self, month: str | None = None, *, topic: str | None = None, near: Name | None = None, top: int = 20
    ) -> pd.DataFrame:
        """A month's papers, the most promising first, from what was known in that month."""
        from citelens.query.digest import digest, digest_note

        self.refresh()
        _check(top, topic)
        when = _month(month) or self.results_store.forecast["months"][-1]
        words, scope = [topic, ""] if topic else None, f" on '{topic}'" if topic else ""
        if near is not None:
            row, external_paper = self._paper(near)
            front = (
                external_paper.pieces(False)[0][:2]
                if external_paper
                else [self._title(row), self.results_store.abstract(row)]
            )
            words, scope = [f"{topic or ''} {front[0]}", front[1]], f"{scope} near '{front[0]}'"
        table, month = digest(self.results_store, when, words, top), format_month(when)
        table.attrs |= {"month": month, "scope": self.results_store.name + scope}
        return _about(table, f"Papers of {month}{scope}, by {digest_note(self.results_store, when)}")

    def similar(
        self,
        paper: Name,
        *,
        same: str | None = None,
        different: str | None = None,
        text_only: bool = False,
        top: int = DEFAULT_TOP,
    ) -> pd.DataFrame:
        """Papers alike overall or in a facet.

        Overall, citations count too, unless `text_only` or they have not been shown to help in this corpus.
        """
        self.refresh()
        _check(top)
        same, different = _facet(same), _facet(different)
        if same and same == different:
            raise CitelensError(f"Papers cannot be both alike and unlike in {same}. Name two facets.")
        row, external_paper = self._paper(paper)
        title = external_paper.papers.title[0] if external_paper else self._title(row)
        given = (
            self.index.external_features(external_paper.pieces(True)[0], [])
            if external_paper
            else self.index.paper_features.take(np.array([row]))
        )
        if not given.whole.nnz:
            raise self._no_known_word(f"'{title}'")
        by_text = bool(same or different or text_only or external_paper)
        rerank = not by_text and self.index.reranks(PAPER)
        if rerank:
            rows, scores = self.index.beside(np.array([row]), None, [""], [""], row, top, rerank=True)[0]
            about = f"Papers like '{title}' in text and citations"
        else:
            rows, scores = self.index.alike(given, row, same, different, top)
            about = f"Papers like '{title}' in {same or 'text'}"
        if different:
            about += f", unlike it in {different}"
        if not by_text and not rerank:
            about += f" ({WHY_BY_TEXT})"
        return _about(
            self._with_query(self.index.explain(rows, scores, given, same), row, external_paper), about
        )

    def suggest(self, paper: Name, *, context: str | None = None, top: int | None = None) -> pd.DataFrame:
        """What to cite beside a paper, in the sentence `context`.

        A file without a context is a draft: the answer is what each of its citing sentences seems to lack.
        """
        self.refresh()
        _check(1 if top is None else top, context)
        row, external_paper = self._paper(paper)
        title, asked = external_paper.papers.title[0] if external_paper else self._title(row), np.array([row])
        if external_paper and context is None:
            from citelens.query.drafts import missing_references

            rerank = self.index.reranks(PAPER_AND_SENTENCE, SENTENCE)
            table = missing_references(
                self.results_store, self.index, external_paper, top or DEFAULT_PER_SENTENCE, rerank
            )
            about = _with_ranking(f"References that '{title}' may lack", rerank)
            return _about(self._with_query(table, row, external_paper), about)
        if external_paper and row < 0:
            cited = external_paper.references([self.index.month]).cited
            given = self.index.external_features(
                external_paper.pieces(True)[0], external_paper.papers.authors[0], cited[cited >= 0]
            )
        else:
            given = self.index.paper_features.take(asked)
        has_sentence = self.index.knows_a_word(context or "")
        if not given.whole.nnz and not has_sentence:
            raise self._no_known_word(f"'{title}' or the sentence" if context else f"'{title}'")
        rerank = self.index.reranks(PAPER_AND_SENTENCE if has_sentence else PAPER)
        rows, scores = self.index.beside(
            asked, given, [context or ""], [""], row, top or DEFAULT_TOP, rerank
        )[0]
        about = _with_ranking(f"To cite beside '{title}'", rerank)
        if context and not has_sentence:
            about += ". The index knows no word of the sentence, so only the paper counts"
        return _about(
            self._with_query(self.index.explain(rows, scores, given, None), row, external_paper), about
        )

    def _with_query(
        self, table: pd.DataFrame, row: int, external_paper: "ExternalPapers | None"
    ) -> pd.DataFrame:
        """Add the id and title of the paper that was answered for: the corpus's, or else the file's."""
        paper = (
            external_paper.papers.iloc[0]
            if external_paper and row < 0
            else self.results_store.papers.iloc[row]
        )
        return table.assign(query_id=paper.paper_id, query_title=paper.title)

    def _no_known_word(self, subject: str) -> CitelensError:
        return CitelensError(
            f"No word of {subject} is shared by enough papers of {self.results_store.name} to compare them. "
            "Check what was read with `citelens parse`, or add papers in its language and field."
        )

    def _title(self, row: int) -> str:
        return self.results_store.papers.title.iloc[row] or self.results_store.papers.paper_id.iloc[row]

    def _is_path(self, name: Name) -> bool:
        # Path.exists raises on a name as long as a title may be.
        return not isinstance(name, str) or (self._files and path.exists(name))  # noqa: PTH110

    def _paper(self, name: Name) -> tuple[int, "ExternalPapers | None"]:
        """Its row in the corpus, or -1; and for a file, what was read from it."""
        if isinstance(name, str) and (not self._is_path(name) or Path(name).is_dir()):
            return self.names.resolve(name), None
        from citelens.query.external_papers import ExternalPapers

        external_paper = ExternalPapers(self.results_store, self.names, [Path(name)])
        if len(external_paper) > 1:
            raise CitelensError(f"{name} holds {len(external_paper)} papers. Give a file with one.")
        return -1 if external_paper.corpus_matches[0] is None else external_paper.corpus_matches[
            0
        ], external_paper


def _about(table: pd.DataFrame, about: str) -> pd.DataFrame:
    table.attrs["about"] = about
    return table


def _with_ranking(about: str, rerank: bool) -> str:
    return about if rerank else f"{about}, by text ({WHY_BY_TEXT})"


def _check(top: int, text: str | None = None) -> None:
    if not 1 <= top <= MAX_TOP:
        raise CitelensError(f"top is {top}. Ask for 1 to {MAX_TOP:,} papers.")
    if len(text or "") > MAX_CONTEXT_CHARS:
        raise CitelensError(
            f"The text is over {MAX_CONTEXT_CHARS:,} characters. Give a sentence or a paragraph."
        )


def _facet(name: str | None) -> str | None:
    facet = name and name.strip().lower().removesuffix("s")
    if facet and facet not in FACETS:
        raise CitelensError(f"No facet is called '{name}'. Choose from {', '.join(FACETS)}.")
    return facet or None


def _month(text: str | None) -> int | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"([12]\d{3})[-/.](0?[1-9]|1[0-2])(?:[-/.]\d\d?)?", text.strip())):
        raise CitelensError(f"'{text}' is no month. Write it as YYYY-MM, such as 2021-04.")
    return parse_month(f"{found[1]}-{found[2]}")
