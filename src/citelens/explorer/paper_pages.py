"""Compute what a paper's page shows: its forecast, how its sections open, and its neighbours in each facet.

The paper is one of the corpus, named by its row, or an uploaded file. A facet is one respect in which papers
can be alike: objective, method or result.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from citelens.errors import CitelensError
from citelens.explorer.uploads import Upload, save_uploads
from citelens.forecast.fused.model import TITLE_AND_ABSTRACT
from citelens.query.answers import NOT_IN_CORPUS
from citelens.query.batch import score_corpus_row, score_parsed_papers
from citelens.query.external_papers import ExternalPapers
from citelens.query.formats import Record, records
from citelens.query.later_forecasts import with_later_forecasts
from citelens.query.lens import Lens
from citelens.query.publication import PUBLICATION_COLUMNS, read_publication
from citelens.query.results_store import ResultsStore, paper_columns
from citelens.query.suggest import DEFAULT_FOR_DRAFT
from citelens.query.suggestions.answer import draft_of, missing_works
from citelens.search.excerpts import openings
from citelens.search.facet_similarity import GivenPapers
from citelens.similarity.facets import FACETS
from citelens.text.parts import ABSTRACT

NEIGHBOURS_PER_FACET = 5
MAX_PAPERS_IN_FILE = 2000


def corpus_paper_page(lens: Lens, row: int) -> dict[str, Any]:
    """Return a corpus paper with its forecast, or else the reason in `no_forecast`, and its sections."""
    results_store = lens.results_store
    try:
        table, no_forecast = score_corpus_row(results_store, row, None, None).drop(columns="by_totals"), None
    except CitelensError as error:
        table, no_forecast = results_store.answer_table([row]), str(error)
        if results_store.has_dated_forecasts:  # What happened to it is known all the same.
            table = with_later_forecasts(results_store, table, [row]).assign(
                counts=results_store.forecast["counted"]
            )
    (publication,) = read_publication(results_store).take([row]).to_pylist()
    (total,) = results_store.cited_by.iloc[[row]].dropna(axis=1).to_dict("records") or [{}]
    return {
        "paper": total | records(table)[0] | publication,
        "no_forecast": no_forecast,
        "sections": [
            [TITLE_AND_ABSTRACT, results_store.abstract(row)],
            *results_store.excerpts(row)["sections"],
        ],
    }


def uploaded_page(lens: Lens, uploads: Sequence[Upload]) -> dict[str, Any]:
    """Return the page of the paper in the first file, or the forecasts of its `papers` if it lists several.

    The other files are those that a LaTeX document needs. All are deleted once they are parsed.
    """
    with TemporaryDirectory() as private:
        # A LaTeX file can name files under the folder above its own, so that one must be empty too.
        folder = Path(private, "upload")
        file = save_uploads(folder, uploads)[0]
        try:
            parsed = ExternalPapers(lens.results_store, lens.resolver, [file])
        except CitelensError as error:
            raise CitelensError(str(error).replace(f"{folder}/", "")) from None
    if len(parsed) > MAX_PAPERS_IN_FILE:
        raise CitelensError(f"{file.name} holds {len(parsed):,} papers. Give it to `citelens score` instead.")
    papers, problems = _forecasts(lens.results_store, parsed)
    problems = [problem.replace(f"{folder}/", "") for problem in problems]
    if len(parsed) > 1:
        return {"papers": papers, "problems": problems}

    parts = parsed.texts(masked=False)[0]
    row = NOT_IN_CORPUS if parsed.corpus_matches[0] is None else parsed.corpus_matches[0]
    missing = missing_works(lens.results_store, draft_of(parsed), DEFAULT_FOR_DRAFT)
    return {
        "paper": papers[0],
        "no_forecast": " ".join(problems) or None,
        "sections": [[TITLE_AND_ABSTRACT, parts[ABSTRACT]], *openings(parts)],
        "neighbours": neighbours(lens, lens.index.external_paper(parsed.texts(masked=True)[0], row), row),
        "missing": {"about": missing.attrs["about"], "papers": records(missing)},
    }


def _forecasts(results_store: ResultsStore, parsed: ExternalPapers) -> tuple[list[Record], list[str]]:
    """Return each parsed paper with its forecast and the id of its copy in the corpus, and what failed."""
    table = paper_columns(parsed.papers).join(parsed.papers[PUBLICATION_COLUMNS])
    papers = records(table)
    for paper, row in zip(papers, parsed.corpus_matches, strict=True):
        paper["corpus_id"] = None if row is None else results_store.papers.paper_id.iloc[row]
    try:
        scored = score_parsed_papers(results_store, parsed, None, None)
    except CitelensError as error:  # A paper from before any model still has its neighbours.
        return papers, [*parsed.errors, str(error)]
    for position, forecast in zip(scored.index, records(scored.drop(columns="by_totals")), strict=True):
        papers[position] |= forecast
    return papers, [*parsed.errors, *scored.attrs.get("faults", [])]


def neighbours(lens: Lens, given: GivenPapers, excluded_row: int) -> dict[str, list[Record]]:
    """Return the papers nearest to the given one in each facet, without the paper itself."""
    rankings = [
        lens.index.most_similar(given, excluded_row, facet, None, NEIGHBOURS_PER_FACET) for facet in FACETS
    ]
    rows, scores = map(np.concatenate, zip(*rankings, strict=True))
    papers = iter(records(lens.results_store.answer_table(rows, score=scores)))
    return {facet: [next(papers) for _ in found] for facet, (found, _) in zip(FACETS, rankings, strict=True)}
