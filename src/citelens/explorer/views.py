"""Compute the answers that the explorer's web page asks for, as data that can be sent as JSON.

The server calls the method NAME for a request to /api/NAME, with the query parameters as its arguments. A
paper's row is its position in the corpus. A facet is one respect in which papers can be alike: objective,
method or result.
"""

import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from citelens.errors import CitelensError
from citelens.forecast.fused.model import TITLE_AND_ABSTRACT
from citelens.query.answers import NOT_IN_CORPUS
from citelens.query.batch import score_parsed_papers
from citelens.query.external_papers import ExternalPapers
from citelens.query.forecast_table import stored_forecasts
from citelens.query.formats import as_bibtex, records
from citelens.query.later_forecasts import with_later_forecasts
from citelens.query.lens import Lens
from citelens.query.results_store import ResultsStore, paper_columns
from citelens.query.score_totals import score_corpus_paper_by_totals
from citelens.search.excerpts import openings
from citelens.search.facet_similarity import GivenPapers
from citelens.similarity.facets import FACETS
from citelens.text.months import format_month
from citelens.text.parts import ABSTRACT

NEIGHBOURS_PER_FACET = 5
PAPERS_PER_LIST = 25
MAX_MAP_PAPERS = 20_000
MAX_UPLOAD_BYTES = 50 * 2**20


class Views:
    """This class has one method for each request that the page makes."""

    def __init__(self, lens: Lens) -> None:
        """Answer through this lens. It must have a search index, or there would be nothing to show."""
        self._lens = lens
        _ = lens.index

    @property
    def _results_store(self) -> ResultsStore:
        return self._lens.results_store

    @property
    def _why_no_forecasts(self) -> str | None:
        """Return the reason why the corpus has no forecasts, or None if it has them."""
        try:
            _ = self._results_store.forecast
        except CitelensError as error:
            return str(error)
        return None

    def warm_up(self) -> None:
        """Ask about one paper, so that all is loaded and the first real question is as quick as the rest."""
        first_id = self._results_store.papers.paper_id.iloc[0]
        for view in (self.search, self.paper, self.suggest):
            with suppress(CitelensError):  # The index may know no word of that paper.
                view(first_id)

    def about(self) -> dict[str, Any]:
        """Return the corpus's name and size, the months that have forecasts, and the limit on uploads."""
        self._lens.refresh()
        months = [] if self._why_no_forecasts else self._results_store.forecast["months"]
        return {
            "name": self._results_store.name,
            "papers": len(self._results_store.papers),
            "months": [format_month(month) for month in months],
            "no_forecasts": self._why_no_forecasts,
            "max_upload": MAX_UPLOAD_BYTES,
        }

    def search(self, q: str) -> dict[str, Any]:
        """Return the papers that match a query, and any notes on the search."""
        table = self._lens.find(q, PAPERS_PER_LIST)
        return {"papers": records(table), "notes": table.attrs["notes"]}

    def digest(self, month: str | None = None, topic: str | None = None) -> dict[str, Any]:
        """Return a month's papers with the highest forecast citations, and a heading for them."""
        table = self._lens.digest(month, topic=topic, top=PAPERS_PER_LIST)
        return {"papers": records(table), "about": table.attrs["about"]}

    def paper(self, id: str) -> dict[str, Any]:
        """Return a corpus paper with its forecast, the openings of its sections, and its neighbours."""
        self._lens.refresh()
        row = self._lens.resolver.resolve(id)
        table = self._results_store.answer_table([row])
        if self._results_store.has_totals_model:
            table = score_corpus_paper_by_totals(self._results_store, row)
        elif not self._why_no_forecasts:
            forecasts = self._results_store.forecasts("row", row)
            if not forecasts.empty:
                table = stored_forecasts(self._results_store, forecasts)
                table = with_later_forecasts(self._results_store, table, [row])
        sections = [
            [TITLE_AND_ABSTRACT, self._results_store.abstract(row)],
            *self._results_store.excerpts(row)["sections"],
        ]
        neighbours = self._neighbours(self._lens.index.corpus_papers([row]), row)
        return {"paper": records(table)[0], "sections": sections, "neighbours": neighbours}

    def similar(self, id: str, same: str | None = None, different: str | None = None) -> dict[str, Any]:
        """Return the papers that are like this one in the facet `same` and unlike it in `different`."""
        return {"papers": records(self._lens.similar(id, same=same, different=different))}

    def suggest(self, id: str, context: str = "") -> dict[str, Any]:
        """Return the papers to cite beside this one in the sentence `context`, also as BibTeX."""
        table = self._lens.suggest(id, context=context)
        return {"papers": records(table), "bibtex": as_bibtex(table)}

    def map(self) -> dict[str, Any]:
        """Return an even sample of the papers with their 2-D coordinates and clusters, and cluster labels."""
        self._lens.refresh()
        saved = self._results_store.search
        papers = self._results_store.papers
        rows = np.unique(np.linspace(0, len(papers) - 1, MAX_MAP_PAPERS).round().astype(int))
        x, y = saved["map.places"][rows].astype(float).round(4).T.tolist()
        return {
            "id": papers.paper_id.iloc[rows].tolist(),
            "title": papers.title.iloc[rows].tolist(),
            "x": x,
            "y": y,
            "region": saved["map.regions"][rows].tolist(),
            "names": saved["map.names"],
        }

    def upload(self, content: bytes, name: str = "paper") -> dict[str, Any]:
        """Return for an uploaded file what `paper` returns for a corpus paper.

        The file is parsed and deleted. A safe form of its name is used, because the parsers go by it.
        """
        self._lens.refresh()
        name = re.sub(r"[^A-Za-z0-9.-]+", "_", name)[-100:].lstrip(".") or "paper"
        with TemporaryDirectory() as private:
            # A LaTeX file can name files under the folder above its own, so that one must be empty too.
            folder = Path(private, "upload")
            folder.mkdir()
            file = folder / name
            file.write_bytes(content)
            try:
                parsed = ExternalPapers(self._results_store, self._lens.resolver, [file])
            except CitelensError as error:
                raise CitelensError(str(error).replace(f"{folder}/", "")) from None
        if len(parsed) > 1:
            raise CitelensError(f"{name} holds {len(parsed)} papers. Drop a file with one.")
        table = paper_columns(parsed.papers)
        if self._results_store.has_totals_model or not self._why_no_forecasts:
            try:
                table = score_parsed_papers(self._results_store, parsed, None, None).drop(columns="by_totals")
            except CitelensError as error:  # A paper from before any model still has its neighbours.
                table = table.assign(warnings=[[str(error).replace(f"{folder}/", "")]])
        parts = parsed.texts(masked=False)[0]
        sections = [[TITLE_AND_ABSTRACT, parts[ABSTRACT]], *openings(parts)]
        corpus_match = parsed.corpus_matches[0]
        row = NOT_IN_CORPUS if corpus_match is None else corpus_match
        neighbours = self._neighbours(self._lens.index.external_paper(parsed.texts(masked=True)[0], row), row)
        return {"paper": records(table)[0], "sections": sections, "neighbours": neighbours}

    def _neighbours(self, given: GivenPapers, excluded_row: int) -> dict[str, Any]:
        """Return the papers nearest to the given one in each facet, without the paper itself."""
        neighbours = {}
        for facet in FACETS:
            rows, scores = self._lens.index.most_similar(
                given, excluded_row, facet, None, NEIGHBOURS_PER_FACET
            )
            neighbours[facet] = records(self._results_store.answer_table(rows, score=scores))
        return neighbours
