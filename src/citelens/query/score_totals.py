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
from citelens.forecast.totals.design import known_term_share
from citelens.forecast.totals.inputs import LOG_REFERENCES, PAPER_COLUMNS, describe
from citelens.forecast.totals.model import NO_FOLD, TotalsModel, folds_of
from citelens.forecast.usable_references import select_usable
from citelens.query.accuracy import reliability_warnings
from citelens.query.external_papers import ExternalPapers
from citelens.query.results_store import ResultsStore, paper_columns
from citelens.query.totals_table import stored_totals_forecasts, with_totals_columns
from citelens.text.months import UNKNOWN, parse_month

OUTSIDE_FIELD = "Its wording is far from the corpus's field, so the forecast means little."
# These are the warnings for a paper that lacks an input, by the name of that part of the design matrix.
MISSING_INPUTS = {
    "log_abstract_words": "No abstract was found, so its wording is judged by its title.",
    LOG_REFERENCES: "No references were found, so they count as average.",
    "authors": "No authors were found, so they count as average.",
    "venue": "No venue was found, so it counts as average.",
}


def score_corpus_paper_by_totals(results_store: ResultsStore, row: int) -> pd.DataFrame:
    """Return a corpus paper's stored forecast, beside its real total."""
    table = results_store.answer_table([row]).join(stored_totals_forecasts(results_store, np.array([row])))
    return table.assign(warnings=[reliability_warnings(results_store)])


def score_external_by_totals(
    results_store: ResultsStore, external_papers: ExternalPapers, month: int | None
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
    references = select_usable(
        external_papers.references(latest_months.tolist()), external_papers.markers(), papers
    )
    texts = [HashedText.of(parts) for parts in external_papers.texts(masked=False)]
    inputs = describe(papers[list(PAPER_COLUMNS)], references, texts, appeared)
    design = model.columns.design(inputs)

    rows = np.array([OUTSIDE if row is None else row for row in external_papers.corpus_matches])
    folds = np.full(len(papers), NO_FOLD)
    folds[rows != OUTSIDE] = folds_of(results_store.papers.paper_id.iloc[rows[rows != OUTSIDE]].tolist())
    forecasts = with_totals_columns(results_store, model.forecast(design, folds), rows)

    is_outside_field = known_term_share(design) < model.min_known_share
    used = [name for name in MISSING_INPUTS if name in model.regressions[NO_FOLD].coefficients]
    warnings = []
    for position in range(len(papers)):
        paper_warnings = [OUTSIDE_FIELD] if is_outside_field[position] else []
        paper_warnings += [MISSING_INPUTS[name] for name in used if not design[name].is_known[position]]
        warnings.append(paper_warnings + reliability_warnings(results_store))
    return paper_columns(papers).join(forecasts).assign(warnings=warnings)
