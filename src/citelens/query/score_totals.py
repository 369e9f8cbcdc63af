"""Forecast citations by the current model where that has learned from citation totals.

A corpus paper, which is named by its row, has a stored forecast by a regression that has not seen its total.
An external paper, which is named by its position among the parsed papers, is run through the saved model. If
it is a copy of a corpus paper, it gets that paper's regression. Months are integers (12 * year + month - 1).
"""

import numpy as np
import pandas as pd

from citelens.corpus.view import OUTSIDE
from citelens.forecast.terms import HashedText
from citelens.forecast.totals.counts import appearance_months
from citelens.forecast.totals.design import Part, known_term_share
from citelens.forecast.totals.inputs import LOG_REFERENCES, PAPER_COLUMNS, describe
from citelens.forecast.totals.model import NO_FOLD, TotalsModel, folds_of
from citelens.forecast.usable_references import is_usable
from citelens.query.accuracy import reliability_warnings
from citelens.query.external_papers import ExternalPapers
from citelens.query.later_forecasts import later_forecasts_by_totals
from citelens.query.results_store import ResultsStore, paper_columns
from citelens.query.score_warnings import content_warnings, later_warnings, reference_warnings
from citelens.query.totals_table import stored_totals_forecasts, with_totals_columns
from citelens.text.months import UNKNOWN, parse_month

NO_ABSTRACT = "No abstract was found, so its wording is judged by its title."
NO_FIRST_YEAR = "Its total does not tell its first year's citations, so this is its first-day forecast."
NO_VENUE = "No venue was found, so it counts as average."


def score_corpus_paper_by_totals(
    results_store: ResultsStore, row: int, as_of: int | None = None
) -> pd.DataFrame:
    """Return a corpus paper's stored forecast, beside its real total and the later forecast from that."""
    rows = np.array([row])
    table = results_store.answer_table(rows).join(stored_totals_forecasts(results_store, rows))
    return _with_later(
        results_store, table.assign(warnings=[reliability_warnings(results_store)]), rows, as_of
    )


def score_external_by_totals(
    results_store: ResultsStore, external_papers: ExternalPapers, month: int | None, as_of: int | None
) -> pd.DataFrame:
    """Return the forecasts of external papers, indexed by position.

    `month` overrides the papers' dates. An undated paper is taken to appear in the model's month.
    """
    model = TotalsModel.load(results_store.snapshot.root / "forecast/totals")
    papers = external_papers.papers
    months = [month or (parse_month(date) if isinstance(date, str) else UNKNOWN) for date in papers.month]
    appeared = appearance_months(np.array(months), papers.year.to_numpy(float, na_value=np.nan))
    appeared = np.nan_to_num(appeared, nan=results_store.forecast_summary["totals"]["as_of"])
    # As in the corpus, a paper that has only a year may cite any paper of that year.
    latest_months = np.where(appeared % 1 == 0, appeared, appeared // 12 * 12 + 11).astype(int)
    references = external_papers.references(latest_months.tolist())
    references["usable"] = is_usable(references, external_papers.markers(), papers)
    all_parts = external_papers.texts(masked=False)
    texts = [HashedText.of(parts) for parts in all_parts]
    inputs = describe(papers[list(PAPER_COLUMNS)], references[references.usable], texts, appeared)
    design = model.columns.design(inputs)

    rows = np.array([OUTSIDE if row is None else row for row in external_papers.corpus_matches])
    folds = np.full(len(papers), NO_FOLD)
    folds[rows != OUTSIDE] = folds_of(results_store.papers.paper_id.iloc[rows[rows != OUTSIDE]].tolist())
    forecasts = with_totals_columns(results_store, model.forecast(design, folds), rows)

    warnings = _input_warnings(model, design, papers, all_parts, references)
    reliability = reliability_warnings(results_store)
    table = paper_columns(papers).join(forecasts).assign(warnings=[found + reliability for found in warnings])
    return _with_later(results_store, table, rows, as_of)


def _with_later(
    results_store: ResultsStore, table: pd.DataFrame, rows: np.ndarray, as_of: int | None
) -> pd.DataFrame:
    """Add the later forecasts of the table's papers, and warn where they are not as of the month asked."""
    table = table.join(later_forecasts_by_totals(results_store, rows))
    if as_of is not None:
        for warnings, row, answered, total in zip(
            table.warnings, rows, table.updated_as_of, table.cited_by, strict=True
        ):
            if pd.isna(answered) and pd.notna(total):
                warnings.append(NO_FIRST_YEAR)
            else:
                warnings += later_warnings(as_of, None if pd.isna(answered) else answered, row != OUTSIDE)
    return table


def _input_warnings(
    model: TotalsModel,
    design: dict[str, Part],
    papers: pd.DataFrame,
    all_parts: list[list[str]],
    references: pd.DataFrame,
) -> list[list[str]]:
    """Warn of each paper's unfamiliar wording, and of the inputs that it lacks and the model would use."""
    used = model.regressions[NO_FOLD].coefficients
    reads_body = "body" in used
    is_out_of_domain = known_term_share(design) < model.min_known_share
    n_listed = np.bincount(references.citing, minlength=len(papers))
    n_usable = np.bincount(references.citing[references.usable], minlength=len(papers))
    is_incomplete = papers.references_incomplete.to_numpy(bool, na_value=False)
    all_warnings = []
    for position, authors in enumerate(papers.authors):
        warnings = content_warnings(all_parts[position], authors, is_out_of_domain[position], reads_body)
        if LOG_REFERENCES in used and (n_listed[position] or not design[LOG_REFERENCES].is_known[position]):
            warnings += reference_warnings(n_listed[position], n_usable[position], is_incomplete[position])
        for name, warning in (("log_abstract_words", NO_ABSTRACT), ("venue", NO_VENUE)):
            if name in used and not design[name].is_known[position]:
                warnings.append(warning)
        all_warnings.append(warnings)
    return all_warnings
