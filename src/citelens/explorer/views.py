"""What the page asks for, as plain data."""

import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from citelens.errors import CitelensError
from citelens.forecast.fused.model import TITLE_AND_ABSTRACT
from citelens.query.digest import stored_forecasts
from citelens.query.external_papers import ExternalPapers
from citelens.query.formats import as_bibtex, records
from citelens.query.lens import Lens
from citelens.query.results_store import ResultsStore, paper_columns
from citelens.query.score import score_external_papers
from citelens.search.excerpts import openings
from citelens.similarity.facets import FACETS
from citelens.similarity.learned.paper_features import PaperFeatures
from citelens.text.months import format_month

NEIGHBOURS, LISTED, MAP_PAPERS = 5, 25, 20_000
MAX_UPLOAD_BYTES = 50 * 2**20


class Views:
    def __init__(self, lens: Lens) -> None:
        self._lens = lens
        _ = lens.index  # without an index there is nothing to show

    @property
    def _results_store(self) -> ResultsStore:
        return self._lens.results_store

    @property
    def _no_forecasts(self) -> str | None:
        """The reason why the index has no forecasts, if it has none."""
        try:
            _ = self._results_store.forecast
        except CitelensError as error:
            return str(error)
        return None

    def warm_up(self) -> None:
        """So that the first question is as quick as the others."""
        first = self._results_store.papers.paper_id.iloc[0]
        for view in (self.search, self.paper, self.suggest):
            with suppress(CitelensError):  # the index may know no word of that paper
                view(first)

    def about(self) -> dict[str, Any]:
        self._lens.refresh()
        months = [] if self._no_forecasts else self._results_store.forecast["months"]
        counts = {"name": self._results_store.name, "papers": len(self._results_store.papers)}
        return counts | {
            "months": [*map(format_month, months)],
            "no_forecasts": self._no_forecasts,
            "max_upload": MAX_UPLOAD_BYTES,
        }

    def search(self, q: str) -> dict[str, Any]:
        return {"papers": records(self._lens.find(q, LISTED))}

    def digest(self, month: str | None = None, topic: str | None = None) -> dict[str, Any]:
        table = self._lens.digest(month, topic=topic, top=LISTED)
        return {"papers": records(table), "about": table.attrs["about"]}

    def paper(self, id: str) -> dict[str, Any]:
        self._lens.refresh()
        row = self._lens.names.resolve(id)
        table = self._results_store.show([row])
        if not self._no_forecasts and len(forecasts := self._results_store.forecasts("row", row)):
            table = stored_forecasts(self._results_store, forecasts)
        sections = [
            [TITLE_AND_ABSTRACT, self._results_store.abstract(row)],
            *self._results_store.excerpts(row)["sections"],
        ]
        neighbours = self._neighbours(self._lens.index.paper_features.take(np.array([row])), row)
        return {"paper": records(table)[0], "sections": sections, "neighbours": neighbours}

    def similar(self, id: str, same: str | None = None, different: str | None = None) -> dict[str, Any]:
        return {"papers": records(self._lens.similar(id, same=same, different=different))}

    def suggest(self, id: str, context: str = "") -> dict[str, Any]:
        table = self._lens.suggest(id, context=context)
        return {"papers": records(table), "bibtex": as_bibtex(table)}

    def map(self) -> dict[str, Any]:
        self._lens.refresh()
        saved, papers = self._results_store.search, self._results_store.papers
        rows = np.unique(np.linspace(0, len(papers) - 1, MAP_PAPERS).round().astype(int))
        x, y = saved["map.places"][rows].astype(float).round(4).T.tolist()
        shown = {"id": papers.paper_id.iloc[rows].tolist(), "title": papers.title.iloc[rows].tolist()}
        return shown | {
            "x": x,
            "y": y,
            "region": saved["map.regions"][rows].tolist(),
            "names": saved["map.names"],
        }

    def upload(self, content: bytes, name: str = "paper") -> dict[str, Any]:
        """The file is read and deleted. Its name is kept only as far as the readers go by it."""
        self._lens.refresh()
        name = re.sub(r"[^A-Za-z0-9.-]+", "_", name)[-100:].lstrip(".") or "paper"
        with TemporaryDirectory() as folder:
            (file := Path(folder, name)).write_bytes(content)
            try:
                external_paper = ExternalPapers(self._results_store, self._lens.names, [file])
            except CitelensError as error:
                raise CitelensError(str(error).replace(f"{folder}/", "")) from None
        if len(external_paper) > 1:
            raise CitelensError(f"{name} holds {len(external_paper)} papers. Drop a file with one.")
        table = paper_columns(external_paper.papers)
        if not self._no_forecasts:
            try:
                table = score_external_papers(self._results_store, external_paper, None)
            except CitelensError as error:  # A paper from before any model still has its neighbours.
                table = table.assign(warnings=[[str(error).replace(f"{folder}/", "")]])
        pieces, corpus_match = external_paper.pieces(masked=False)[0], external_paper.corpus_matches[0]
        sections = [[TITLE_AND_ABSTRACT, pieces[1]], *openings(pieces)]
        given = self._lens.index.external_features(external_paper.pieces(masked=True)[0], [])
        neighbours = self._neighbours(given, -1 if corpus_match is None else corpus_match)
        return {"paper": records(table)[0], "sections": sections, "neighbours": neighbours}

    def _neighbours(self, given: PaperFeatures, itself: int) -> dict[str, Any]:
        index = self._lens.index
        found = {facet: index.alike(given, itself, facet, None, NEIGHBOURS) for facet in FACETS}
        return {
            facet: records(self._results_store.show(rows, score=scores))
            for facet, (rows, scores) in found.items()
        }
