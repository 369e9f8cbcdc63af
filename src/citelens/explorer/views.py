"""Compute the answers of the explorer's API, as data that can be sent as JSON.

Each public method answers one request, and `api` validates its arguments by their annotations. A list of
papers has `papers`, a heading in `about`, and `more`, which tells whether a larger `top` would give more. A
paper's row is its position in the corpus.
"""

import secrets
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from citelens.errors import CitelensError
from citelens.explorer.my_library import MyLibrary
from citelens.explorer.overview import describe_corpus, describe_map, describe_track_record
from citelens.explorer.paper_pages import corpus_paper_page, neighbours, uploaded_page
from citelens.explorer.uploads import MAX_UPLOAD_BYTES, Upload
from citelens.forecast.imputation import YEAR
from citelens.query.formats import FORMATTERS, Record, records
from citelens.query.lens import MAX_TOP, Lens
from citelens.query.links import links_of
from citelens.query.publication import with_publication

LONG_LIST, SHORT_LIST = 25, 10
MAX_KEPT_UPLOADS = 1000  # The answers for this many files stay in memory.
MAX_KEPT_DIGESTS = 50
# Ranking for a library takes long, so it is done for enough papers to serve "Show more" as well.
MIN_RANKED_FOR_LIBRARY = 50

Answer = dict[str, Any]
Top = Annotated[int, Field(ge=1, lt=MAX_TOP)]


class ExportedPaper(BaseModel):
    """These are the fields of a paper in any answer that its BibTeX entry or RIS record needs."""

    paper_id: str
    title: str
    authors: list[str] = []
    month: str | None = None
    year: int | None = None
    arxiv: str | None = None
    doi: str | None = None
    kind: str | None = None
    venue: str | None = None
    volume: str | None = None
    page: str | None = None
    outside: bool = False


class Views:
    """This class has one method for each request of the API."""

    def __init__(self, lens: Lens, library: Sequence[Path] = ()) -> None:
        """Answer through this lens, which must have a search index, for a reader with these library files."""
        self._lens = lens
        _ = lens.index
        self._library = MyLibrary(lens, library)
        self._uploads: OrderedDict[str, Answer] = OrderedDict()
        self._cached_digest = lru_cache(MAX_KEPT_DIGESTS)(self._digest)

    def warm_up(self) -> None:
        """Ask each kind of question once, so that the reader's first one is as quick as the rest."""
        papers = self._lens.results_store.papers
        paper, recent = papers.iloc[-1], papers.drop_duplicates("month").tail(1 + YEAR)
        questions: list[Callable[[], Answer]] = [
            self.about,
            self.track_record,
            self.map,
            self.digest,
            lambda: self.digest(library=True),
            lambda: self.search(f"{paper.title} study"),
            # Each age of a paper in its first year has a regression for its later forecast.
            *(partial(self.paper, paper_id) for paper_id in recent.paper_id),
            lambda: self.similar(paper.paper_id, "method", "objective"),
            lambda: self.links(paper.paper_id, "references"),
            lambda: self.suggest(paper.paper_id, paper.title),
            lambda: self.suggest(context=paper.title),
        ]
        for ask in questions:
            with suppress(CitelensError):  # The index may have no forecasts, or know no word of that paper.
                ask()

    def about(self) -> Answer:
        """Return the corpus's name, size and months, its forecasts' accuracy, and the library's size."""
        self._lens.refresh()
        for_reader = {"library": self._library.papers().n_papers, "max_upload": MAX_UPLOAD_BYTES}
        return describe_corpus(self._lens.results_store) | for_reader

    def track_record(self) -> Answer:
        """Return how the forecasts that were recorded in each of the `months` have fared since."""
        self._lens.refresh()
        return describe_track_record(self._lens.results_store)

    def search(
        self,
        q: str = "",
        author: str | None = None,
        since: str | None = None,
        until: str | None = None,
        top: Top = LONG_LIST,
    ) -> Answer:
        """Return the papers that match some words, an author and a period."""
        return self._listed(self._lens.find(q, top + 1, author=author, since=since, until=until), top)

    def digest(
        self,
        month: str | None = None,
        since: str | None = None,
        until: str | None = None,
        topic: str | None = None,
        library: bool = False,
        top: Top = LONG_LIST,
    ) -> Answer:
        """Return a period's papers, by their forecasts or for the library's reader, and their `total`."""
        self._lens.refresh()
        period = {"month": month, "since": since, "until": until}
        n_papers = max(top, MIN_RANKED_FOR_LIBRARY) if library else top
        table = self._cached_digest(self._library.version(), library, topic, n_papers + 1, **period)
        return self._listed(table, top) | {"total": table.attrs["total"] if len(table) > top else len(table)}

    def paper(self, id: str) -> Answer:
        """Return a corpus paper with its forecast and the openings of its sections."""
        page = corpus_paper_page(self._lens, self._row(id))
        self._marked([page["paper"]])
        return page

    def neighbours(self, id: str) -> Answer:
        """Return the few papers that are most like this one in each facet."""
        row = self._row(id)
        nearest = neighbours(self._lens, self._lens.index.corpus_papers([row]), row)
        return {facet: self._marked(papers) for facet, papers in nearest.items()}

    def links(self, id: str, kind: Literal["references", "citations"], top: Top = SHORT_LIST) -> Answer:
        """Return what a paper cites, or the corpus papers that cite it. Those of the library come first."""
        row = self._row(id)
        results_store, mine = self._lens.results_store, self._library.papers()
        links = links_of(results_store)
        rows, outside = links.cited(row) if kind == "references" else (links.citing(row), [])
        is_mine = np.isin(rows, mine.rows)
        my_outside = [work for work in outside if mine.holds(work | {"outside": True})]
        shown_outside = [*my_outside, *(work for work in outside if work not in my_outside)][:top]
        papers = records(results_store.answer_table(rows[np.argsort(~is_mine, kind="stable")][:top]))
        if len(papers) < top or my_outside:
            papers += records(links.outside_table(shown_outside)) if outside else []
        total = len(rows) + len(outside)
        return {
            "papers": sorted(self._marked(papers), key=lambda paper: not paper["mine"])[:top],
            "more": total > top,
            "total": total,
            "in_corpus": len(rows),
            "mine": int(is_mine.sum()) + len(my_outside),
        }

    def similar(
        self, id: str, same: str | None = None, different: str | None = None, top: Top = SHORT_LIST
    ) -> Answer:
        """Return the papers that are like this one in the facet `same` and unlike it in `different`."""
        return self._listed(self._lens.similar(id, same=same, different=different, top=top + 1), top)

    def suggest(self, id: str | None = None, context: str | None = None, top: Top = SHORT_LIST) -> Answer:
        """Return the works to cite in the sentence `context`, or beside a paper, or both."""
        return self._listed(self._lens.suggest(id, context=context, top=top + 1), top)

    def map(self) -> Answer:
        """Return an even sample of the papers with their places and regions, and the map's labels."""
        self._lens.refresh()
        drawn, mine = describe_map(self._lens.results_store), self._library.papers().ids
        return drawn | {"mine": [dot for dot, paper_id in enumerate(drawn["id"]) if paper_id in mine]}

    def upload(self, files: list[Upload], id: Annotated[str, Field(max_length=100)] = "") -> Answer:
        """Return the page of an uploaded paper, and remember it under its `id`. The files are not kept."""
        self._lens.refresh()
        id = id or secrets.token_hex(8)
        page = uploaded_page(self._lens, files)
        self._uploads[id] = page | {"id": id, "name": files[0][0]}
        if len(self._uploads) > MAX_KEPT_UPLOADS:
            self._uploads.popitem(last=False)
        return self.uploaded(id)

    def uploaded(self, id: str) -> Answer:
        """Return the answer to an earlier upload."""
        if id not in self._uploads:
            raise CitelensError(
                "The explorer does not keep files, and has no answer for this one. Drop it again."
            )
        page = self._uploads[id]
        if "paper" in page:
            self._marked([*chain(*page["neighbours"].values()), *page["missing"]["papers"]])
        return page

    def library(self, top: Top = LONG_LIST) -> Answer:
        """Return the library's size and sources, and its papers that the corpus has, the newest first."""
        self._lens.refresh()
        rows = self._library.papers().rows[::-1]
        papers = self._marked(records(self._lens.results_store.answer_table(rows[:top])))
        return self._library.summary() | {"papers": papers, "more": len(rows) > top, "total": len(rows)}

    def add_files(self, files: list[Upload]) -> Answer:
        """Add exports or papers to the library, and return it."""
        self._library.add_files(files)
        return self.library()

    def add_papers(self, names: Annotated[list[str], Field(max_length=MAX_TOP)]) -> Answer:
        """Add papers to the library by their ids or titles, and return it."""
        self._library.add_names(names)
        return self.library()

    def remove_from_library(self, file: str | None = None, name: str | None = None) -> Answer:
        """Remove a dropped file or a named paper from the library, and return it."""
        if file:
            self._library.remove_file(file)
        if name:
            self._library.remove_name(name)
        return self.library()

    def export(
        self,
        papers: Annotated[list[ExportedPaper], Field(min_length=1, max_length=MAX_TOP)],
        format: Literal["bibtex", "ris"] = "bibtex",
    ) -> Answer:
        """Return the `text` of a BibTeX or RIS file for papers of any answer."""
        table = pd.DataFrame(map(vars, papers)).astype({"year": "Int64"})
        return {"text": FORMATTERS[format](with_publication(self._lens.results_store, table))}

    def _digest(
        self, version: int, library: bool, topic: str | None, top: int, **period: Any
    ) -> pd.DataFrame:
        """Return a digest. The library's `version` only tells the cache what is out of date."""
        paths, names = self._library.sources()
        sources: list[Path | str] = [*paths, *names]
        return self._lens.digest(library=sources if library else None, topic=topic, top=top, **period)

    def _row(self, name: str) -> int:
        self._lens.refresh()
        return self._lens.resolver.resolve(name)

    def _listed(self, table: pd.DataFrame, top: int) -> Answer:
        """Return a list from an answer that was asked for one paper more than `top`."""
        papers = self._marked(records(table[:top]))
        return {"about": table.attrs["about"], "papers": papers, "more": len(table) > top}

    def _marked(self, papers: list[Record]) -> list[Record]:
        """Set `mine` in each paper, which tells whether the library has it, and return the papers."""
        mine = self._library.papers()
        for paper in papers:
            paper["mine"] = mine.holds(paper)
        return papers
