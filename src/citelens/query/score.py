"""Forecasts for single papers, by the model of the month in which each appears."""

import numpy as np
import pandas as pd

from citelens.errors import CitelensError
from citelens.forecast.fused.attributes import PaperAttributes, extract_attributes
from citelens.forecast.fused.design import NGRAMS, design, known_term_share
from citelens.forecast.fused.history import HistoryFeatures
from citelens.forecast.fused.model import Model
from citelens.forecast.terms import HashedText
from citelens.forecast.vocabulary import Vocabulary
from citelens.query.digest import citation_gap, stored_forecasts, with_forecasts
from citelens.query.external_papers import ExternalPapers
from citelens.query.results_store import ResultsStore, paper_columns
from citelens.text.months import format_month, parse_month
from citelens.text.parts import BODY

LATE_MONTHS = 6
OLD_YEARS = 3  # from the newest reference


def score_corpus_paper(results_store: ResultsStore, row: int, month: int | None) -> pd.DataFrame:
    """Return a corpus paper's stored forecast, which was made as of its own month."""
    forecasts, paper = results_store.forecasts("row", row), results_store.papers.iloc[row]
    if forecasts.empty and pd.isna(paper.month):
        raise CitelensError(f"{paper.paper_id} has no month. Give its file to score it as new.")
    if forecasts.empty:
        raise CitelensError(
            f"{paper.paper_id} is of {paper.month}, and too few papers came before it for a forecast. Later "
            "models know how it fared. Add older papers to the corpus."
        )
    published = int(forecasts.month.iloc[0])
    if month not in (None, published):
        raise CitelensError(
            f"{paper.paper_id} is in the corpus, with a forecast for its own month. Give its file to choose "
            "another."
        )
    as_of = min(published, results_store.forecast["models"][-1])
    return stored_forecasts(results_store, forecasts).assign(
        warnings=[_distance(as_of, published, np.nan) + _gap(results_store, as_of)]
    )


def score_external_papers(
    results_store: ResultsStore, external_papers: ExternalPapers, month: int | None
) -> pd.DataFrame:
    """Return the forecasts of papers that came as files, indexed by their place among the files.

    A corpus paper whose month's model is not saved gets its stored forecast, since every later model has
    learned from its citations. `attrs["faults"]` names those that have none.
    """
    models = results_store.forecast["models"]
    if month is not None and month not in models:
        span = f"{format_month(models[0])} to {format_month(models[-1])}"
        raise CitelensError(
            f"There is no model of {format_month(month)}. Choose a month with papers, from {span}."
        )
    tables, faults, stated = [], [], {}
    for place, corpus_match in enumerate(external_papers.corpus_matches):
        date = (
            external_papers.papers.month[place]
            if corpus_match is None
            else results_store.papers.month.iloc[corpus_match]
        )
        published = parse_month(date) if isinstance(date, str) else None
        if corpus_match is None or month or not published or published in models or published > models[-1]:
            stated[place] = published
            continue
        try:
            table = score_corpus_paper(results_store, corpus_match, None)
        except CitelensError as error:
            faults.append(f"{external_papers.papers.file[place]} is a corpus paper. {error}")
            continue
        table.warnings[0].append(
            f"It is the corpus paper {table.paper_id[0]}, whose stored forecast is shown."
        )
        tables.append(table.assign(**paper_columns(external_papers.papers.iloc[[place]])).set_axis([place]))
    if stated:
        tables.append(_score_texts(results_store, external_papers, stated, month))
    if not tables:
        raise CitelensError("\n".join(faults))
    table = pd.concat(tables).sort_index()
    table.attrs["faults"] = faults
    return table


def common_percentiles(results_store: ResultsStore, scores: np.ndarray) -> np.ndarray:
    """Return the percentile of each forecast among the current model's for the last year's papers."""
    model = _model(results_store, results_store.forecast["models"][-1])
    reference = np.sort(model.counts.forecast(model.recent).prediction)
    return 100 * np.searchsorted(reference, scores) / len(reference)


def _model(results_store: ResultsStore, month: int) -> Model:
    return Model.of(results_store.part(f"forecast/{format_month(month)}"))


def _score_texts(
    results_store: ResultsStore,
    external_papers: ExternalPapers,
    stated: dict[int, int | None],
    month: int | None,
) -> pd.DataFrame:
    """Run the saved models on some of the visitors. `stated` has the month of each by its place, if known."""
    saved = results_store.forecast
    models, wanted = np.array(saved["models"]), np.array([*stated])
    dates = [month or stated.get(place) or models[-1] for place in range(len(external_papers))]
    months = models[np.minimum(np.searchsorted(models, dates), len(models) - 1)]
    pieces, references = external_papers.pieces(masked=False), external_papers.references(months.tolist())
    known, vocabulary, tables = (
        PaperAttributes._make(map(saved.get, PaperAttributes._fields)),
        Vocabulary(saved["vocabulary"]),
        [],
    )
    for as_of in np.unique(months[wanted]).tolist():
        places = wanted[months[wanted] == as_of]
        listed = references[references.citing.isin(places)]
        listed = listed.assign(citing=np.searchsorted(places, listed.citing))
        texts, model = [HashedText.of(pieces[i]) for i in places], _model(results_store, as_of)
        papers = external_papers.papers.iloc[places].assign(known=as_of)
        traits = extract_attributes(papers, listed, texts, results_store.corpus, known)
        past = HistoryFeatures(results_store.corpus, known, as_of)
        made = design(past, traits, vocabulary.count(texts, NGRAMS), model.term_holders)
        readings = _readings(results_store, [pieces[i] for i in places]) if as_of == models[-1] else np.nan
        table = model.forecast(made, texts, [pieces[i][BODY::2] for i in places], vocabulary, readings)
        strange = known_term_share(made, texts) < saved["strange_below"]
        tables.append(table.assign(month=as_of, strange=strange).set_axis(places))
    table = pd.concat(tables).sort_index()
    newest = references.groupby("citing").year.quantile(0.9).reindex(table.index)
    warnings = []
    for place in table.index:
        found = _lacks(
            pieces[place],
            external_papers.papers.authors[place],
            place in set(references.citing),
            table.strange[place],
        )
        found += _distance(months[place], None if month else stated[place], newest[place])
        found += _gap(results_store, months[place])
        if saved["encoder"] and months[place] < models[-1]:
            found.append("The encoder of that month is not kept, so its part is left out.")
        if (
            external_papers.corpus_matches[place] is not None
            and (stated[place] or models[-1]) < months[place]
        ):
            found.append("It is in the corpus, so this month's model has learned from its citations.")
        warnings.append(found)
    answer = with_forecasts(
        results_store, paper_columns(external_papers.papers.iloc[wanted]), table.drop(columns="strange")
    )
    return answer.assign(warnings=warnings).set_axis(wanted)


def _gap(results_store: ResultsStore, month: int) -> list[str]:
    gap = citation_gap(results_store, month)
    return [f"Citations are {gap}, so the count is at the level of that time."] if gap else []


def _readings(results_store: ResultsStore, papers: list[list[str]]) -> np.ndarray | float:
    if not (method := results_store.forecast["encoder"]):
        return np.nan
    from citelens.forecast.neural.current import read_papers  # it loads torch

    return read_papers(
        results_store.snapshot.root / "encoders" / method, results_store.results / "checkpoints", papers
    )


def _lacks(pieces: list[str], authors: list[str], has_references: bool, strange: bool) -> list[str]:
    found = {
        "Its wording is far from the corpus's field, so the forecast means little.": strange,
        "No sections were found, so it is judged by its title and abstract.": len(pieces) <= BODY,
        "No references were found, which lowers the forecast.": not has_references,
        "No authors were found, so they count as average.": not len(authors),
    }
    return [warning for warning, holds in found.items() if holds]


def _distance(month: int, stated: int | None, cites_until: float) -> list[str]:
    year, as_if = month // 12, f"It is scored as if it appeared in {format_month(month)}"
    if (stated or month) > month + LATE_MONTHS or cites_until > year:
        return [
            f"It is well after the corpus's time. {as_if}, without its newer references. Extend the corpus."
        ]
    if (stated or month) < month - 1 or (not stated and cites_until <= year - OLD_YEARS):
        return [f"It seems to be from well before the model's time. {as_if}, when its references were old."]
    return []
