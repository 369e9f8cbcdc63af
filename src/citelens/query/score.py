"""Forecast the first-year citations of single papers, each by the model of the month in which it appears.

The workflow trains one model for each month on what was known then. It stores every corpus paper's forecast,
but saves only the models of recent months. So a corpus paper, which is named by its row in the corpus, is
looked up. An external paper, which was parsed from a file and is named by its position among such papers, is
run through a saved model. Both are *first-day* forecasts. A corpus paper's answer also has its citations so
far, and its forecast as of a later month. Months are integers (12 * year + month - 1).
"""

import numpy as np
import pandas as pd

from citelens.corpus.view import OUTSIDE
from citelens.errors import CitelensError
from citelens.forecast.fused.attributes import PaperAttributes, extract_attributes
from citelens.forecast.fused.design import NGRAMS, build_design, known_term_share
from citelens.forecast.fused.details import Details, Names
from citelens.forecast.fused.history import HistoryFeatures
from citelens.forecast.fused.model import Model
from citelens.forecast.fused.references import original_references
from citelens.forecast.terms import HashedText, words_by_hash
from citelens.forecast.usable_references import is_usable
from citelens.forecast.vocabulary import Vocabulary
from citelens.query.external_papers import ExternalPapers
from citelens.query.forecast_table import stored_forecasts, with_forecasts
from citelens.query.later_forecasts import with_later_forecasts
from citelens.query.refusals import refusals
from citelens.query.results_store import ResultsStore, paper_columns
from citelens.query.score_warnings import (
    citation_gap_warnings,
    content_warnings,
    date_warnings,
    encoder_warnings,
    later_warnings,
    reference_warnings,
)
from citelens.text.months import format_month, parse_month
from citelens.text.parts import BODY


def score_corpus_paper(
    results_store: ResultsStore, row: int, month: int | None, as_of: int | None = None
) -> pd.DataFrame:
    """Return a corpus paper's stored forecast, and its later one as of `as_of`, or else of the newest month.

    The stored forecast is for the paper's month, so any other `month` is refused.
    """
    _check_had_appeared(results_store, row, as_of)
    return _with_later(results_store, _stored_forecast(results_store, row, month), [row], as_of)


def _check_had_appeared(results_store: ResultsStore, row: int, as_of: int | None) -> None:
    """Raise if a corpus paper is later than the month as of which it is to be forecast."""
    paper = results_store.papers.iloc[row]
    if as_of is not None and pd.notna(paper.month) and as_of < parse_month(paper.month):
        raise CitelensError(
            f"{paper.paper_id} appeared in {paper.month}, so it has no forecast as of {format_month(as_of)}. "
            "Choose a later date."
        )


def _with_later(
    results_store: ResultsStore, table: pd.DataFrame, rows: list[int], as_of: int | None
) -> pd.DataFrame:
    """Add the later forecasts of the table's papers, and warn where they are not as of the month asked."""
    table = with_later_forecasts(results_store, table, rows, as_of)
    if as_of is not None:
        for warnings, row, answered in zip(table.warnings, rows, table.updated_as_of, strict=True):
            warnings += later_warnings(as_of, None if pd.isna(answered) else answered, row != OUTSIDE)
    return table


def _stored_forecast(results_store: ResultsStore, row: int, month: int | None) -> pd.DataFrame:
    """Return a corpus paper's first-day forecast, with its warnings."""
    forecasts = results_store.forecasts("row", row)
    paper = results_store.papers.iloc[row]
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
            "another, or use --as-of for its forecast at a later date."
        )
    scored_in = min(published, results_store.forecast["models"][-1])
    warnings = date_warnings(scored_in, published, np.nan) + citation_gap_warnings(results_store, scored_in)
    return stored_forecasts(results_store, forecasts).assign(warnings=[warnings])


def score_external_papers(
    results_store: ResultsStore, external_papers: ExternalPapers, month: int | None, as_of: int | None = None
) -> pd.DataFrame:
    """Return the forecasts of external papers, indexed by position. `month` overrides the papers' dates.

    A copy of a corpus paper whose month's model is not saved gets its stored forecast, since every later
    model has learned from its citations. `attrs["faults"]` names those that have none. Only such a copy has
    known citations, and so a later forecast, as of `as_of` or else of the newest month.
    """
    model_months = results_store.forecast["models"]
    if month is not None and month not in model_months:
        span = f"{format_month(model_months[0])} to {format_month(model_months[-1])}"
        raise CitelensError(
            f"There is no model of {format_month(month)}. Choose a month with papers, from {span}."
        )
    refused = refusals(external_papers)
    tables, errors = [], list(refused.values())
    to_predict: dict[int, int | None] = {}  # This maps a paper's position to its month, if that is known.
    rows = np.full(len(external_papers), OUTSIDE)  # These are the corpus papers whose citations are shown.
    for position, corpus_match in enumerate(external_papers.corpus_matches):
        if position in refused:
            continue
        if corpus_match is None:
            date = external_papers.papers.month[position]
        else:
            date = results_store.papers.month.iloc[corpus_match]
        published = parse_month(date) if isinstance(date, str) else None
        has_safe_model = not published or published in model_months or published > model_months[-1]
        try:
            if corpus_match is not None and month in (None, published):
                _check_had_appeared(results_store, corpus_match, as_of)
                rows[position] = corpus_match
            if corpus_match is None or month or has_safe_model:
                to_predict[position] = published
                continue
            table = _stored_forecast(results_store, corpus_match, None)
        except CitelensError as error:
            errors.append(f"{external_papers.papers.file[position]} is a corpus paper. {error}")
            continue
        table.warnings[0].append(
            f"It is the corpus paper {table.paper_id[0]}, whose stored forecast is shown."
        )
        file_columns = paper_columns(external_papers.papers.iloc[[position]])
        tables.append(table.assign(**file_columns).set_axis([position]))
    if to_predict:
        tables.append(_score_with_saved_models(results_store, external_papers, to_predict, month))
    if not tables:
        raise CitelensError("\n".join(errors))
    table = pd.concat(tables).sort_index()
    table = _with_later(results_store, table, rows[table.index].tolist(), as_of)
    table.attrs["faults"] = errors
    return table


def common_percentiles(results_store: ResultsStore, scores: np.ndarray) -> np.ndarray:
    """Return each score's percentile among the newest model's forecasts for the last year's papers.

    A missing score has none.
    """
    model = _load_model(results_store, results_store.forecast["models"][-1])
    reference = np.sort(model.distribution.forecast(model.recent_scores).prediction)
    return np.where(np.isnan(scores), np.nan, 100 * np.searchsorted(reference, scores) / len(reference))


def _load_model(results_store: ResultsStore, month: int) -> Model:
    return Model.from_contents(results_store.part(f"forecast/{format_month(month)}"))


def _score_with_saved_models(
    results_store: ResultsStore,
    external_papers: ExternalPapers,
    published: dict[int, int | None],
    month: int | None,
) -> pd.DataFrame:
    """Return forecasts with warnings for the papers in `published`, which maps positions to known months."""
    saved = results_store.forecast
    model_months = np.array(saved["models"])
    newest_model = model_months[-1]
    positions = np.array(list(published))

    # Each paper gets the first saved model from its month on, or else the newest.
    dates = [month or published.get(position) or newest_model for position in range(len(external_papers))]
    as_of = model_months[np.minimum(np.searchsorted(model_months, dates), len(model_months) - 1)]
    parts = external_papers.texts(masked=False)
    references = external_papers.references(as_of.tolist())
    references["usable"] = is_usable(references, external_papers.markers(), external_papers.papers)
    forecasts = _predict(
        results_store, external_papers.papers, parts, references[references.usable], positions, as_of
    )

    # A quantile is used in place of the maximum, so that one misread year does not matter.
    newest_reference_years = references.groupby("citing").year.quantile(0.9).reindex(forecasts.index)
    n_listed = np.bincount(references.citing, minlength=len(external_papers))
    n_usable = np.bincount(references.citing[references.usable], minlength=len(external_papers))
    is_incomplete = external_papers.papers.references_incomplete.to_numpy(bool, na_value=False)
    all_warnings = []
    for position in forecasts.index:
        model_month = as_of[position]
        authors = external_papers.papers.authors[position]
        warnings = content_warnings(parts[position], authors, forecasts.out_of_domain[position])
        warnings += reference_warnings(n_listed[position], n_usable[position], is_incomplete[position])
        paper_month = None if month else published[position]
        warnings += date_warnings(model_month, paper_month, newest_reference_years[position])
        warnings += citation_gap_warnings(results_store, model_month)
        warnings += encoder_warnings(results_store, model_month)
        is_in_corpus = external_papers.corpus_matches[position] is not None
        if is_in_corpus and (published[position] or newest_model) < model_month:
            warnings.append("It is in the corpus, so this month's model has learned from its citations.")
        all_warnings.append(warnings)
    papers = paper_columns(external_papers.papers.iloc[positions])
    answer = with_forecasts(results_store, papers, forecasts.drop(columns="out_of_domain"))
    return answer.assign(warnings=all_warnings).set_axis(positions)


def _predict(
    results_store: ResultsStore,
    papers: pd.DataFrame,
    parts: list[list[str]],
    references: pd.DataFrame,
    positions: np.ndarray,
    as_of: np.ndarray,
) -> pd.DataFrame:
    """Run the papers at `positions` through the models of their months in `as_of`, a month at a time.

    `parts` has each paper's title and abstract, then each section's heading and text. The result is indexed
    by position. `out_of_domain` marks a paper of whose terms the model knows unusually few.
    """
    saved = results_store.forecast
    corpus = results_store.corpus
    corpus_attributes = PaperAttributes._make(map(saved.get, PaperAttributes._fields))
    vocabulary = Vocabulary(saved["vocabulary"])
    titles = results_store.papers.title.tolist()
    tables = []
    for month in np.unique(as_of[positions]).tolist():
        batch = positions[as_of[positions] == month]
        batch_papers = papers.iloc[batch]
        batch_parts = [parts[position] for position in batch]
        batch_references = references[references.citing.isin(batch)]
        batch_references = batch_references.assign(citing=np.searchsorted(batch, batch_references.citing))
        batch_references = original_references(np.full(len(batch), month), batch_references, corpus)
        texts = [HashedText.of(paper_parts) for paper_parts in batch_parts]
        headings = [paper_parts[BODY::2] for paper_parts in batch_parts]

        model = _load_model(results_store, month)
        attributes = extract_attributes(batch_papers, batch_references, texts, corpus_attributes)
        history = HistoryFeatures(corpus, corpus_attributes, month)
        inputs = build_design(history, attributes, vocabulary.count(texts, NGRAMS), model.document_frequency)
        is_newest = month == saved["models"][-1]  # Only the newest month's encoder is saved.
        encoder_predictions = _encoder_predictions(results_store, batch_parts) if is_newest else np.nan
        words = words_by_hash(part for paper_parts in batch_parts for part in paper_parts)
        names = Names(batch_papers.authors.tolist(), batch_references.label, titles, words)
        details = Details(history, model.linear, attributes, inputs, names)
        table = model.forecast(inputs, texts, headings, vocabulary, encoder_predictions, details)
        out_of_domain = known_term_share(inputs, texts) < saved["strange_below"]
        tables.append(table.assign(month=month, out_of_domain=out_of_domain).set_axis(batch))
    return pd.concat(tables).sort_index()


def _encoder_predictions(results_store: ResultsStore, papers: list[list[str]]) -> np.ndarray | float:
    """Return the fine-tuned encoder's prediction for each paper, or NaN if there is no encoder to run."""
    method = results_store.forecast["encoder"]
    if not method or not results_store.checkpoint_of(method).is_dir():
        return np.nan
    from citelens.forecast.neural.current import read_papers  # This import loads torch.

    return read_papers(
        results_store.saved_encoders()[method], results_store.checkpoint_of(method).parent, papers
    )
