"""Train and save the citation forecasters that `citelens score` and `citelens digest` answer from.

From dated citations, a `fused` model is fitted for each month on what was known then. The output folder gets:

- `forecasts.parquet`, with every paper's forecast by the model of the month in which it appeared;
- a folder `YYYY-MM` with the model of each recent month, and of the month after the corpus ends, which is the
  *current* model and forecasts new papers;
- the corpus papers' attributes, a description of the models and their accuracy, which all months share;
- a folder `totals`, if a model of citation totals, or the plain baseline, takes the current model's place.

Months are integers (12 * year + month - 1). The *horizon* is the last month whose citations are complete.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from citelens.config.forecast import Forecast
from citelens.corpus.period import last_regular_month
from citelens.corpus.view import Corpus, read_summary
from citelens.forecast.fused.backtest import read_encoder_predictions
from citelens.forecast.fused.design import known_term_share
from citelens.forecast.fused.walk_forward import WalkForward
from citelens.forecast.horizon import citation_horizon, trainable_months
from citelens.forecast.imputation import YEAR
from citelens.forecast.schedule import subset_months
from citelens.forecast.totals.choice import choose_current_model, why_totals_suffice
from citelens.forecast.totals.counts import read_totals
from citelens.io import store
from citelens.io.cache import Cache
from citelens.text.months import UNKNOWN, format_month

# A paper is out of domain if its share of known terms is below this percentile of the newest papers' shares.
OUT_OF_DOMAIN_PERCENTILE = 1
MAX_DOMAIN_PAPERS = 500  # Those newest papers are the corpus's last quarter, but no more than this.
NOTABLE_UNDATED_SHARE = 0.02  # If this share of the citations has no date, the answers say so.


def train_current(
    corpus_folder: Path,
    terms_folder: Path,
    settings: Forecast,
    dev_month: str | None,
    citations_until: str | None,
    out: Path,
    encoder_runs: list[Path] | None = None,
    encoder: Path | None = None,
    cache: Cache = Cache(),
) -> None:
    """Write the models and forecasts to `out` or, if the corpus is too small, only why there are none.

    `terms_folder` holds the papers' hashed words. Models are saved from the backtest's development month on,
    which `dev_month` can set. If a neural encoder is blended in, `encoder` is the folder of the one that will
    read new papers, and `encoder_runs` are the files of its method's backtest.
    """
    corpus = Corpus.open(corpus_folder)
    horizon = citation_horizon(corpus, citations_until)
    totals = read_totals(corpus)
    if left_out := why_totals_suffice(corpus, horizon, totals, settings):
        description: dict[str, Any] = {"left_out": left_out}
    else:
        description = _train_dated_models(
            corpus, terms_folder, settings, dev_month, horizon, out, encoder_runs, encoder, cache
        )
    dated_scores = None
    if not description["left_out"]:
        forecasts = pd.read_parquet(out / "forecasts.parquet", columns=["row", "prediction"])
        dated_scores = forecasts.set_index("row").prediction
    description |= choose_current_model(corpus, terms_folder, settings, totals, dated_scores, horizon, out)
    store.save(out, description | {"corpus": corpus.identity})


def _train_dated_models(
    corpus: Corpus,
    terms_folder: Path,
    settings: Forecast,
    dev_month: str | None,
    horizon: int,
    out: Path,
    encoder_runs: list[Path] | None,
    encoder: Path | None,
    cache: Cache,
) -> dict[str, Any]:
    """Write each month's model and forecasts, and return what they share, or only why there are none."""
    months = trainable_months(corpus, horizon, settings.train_months, settings.min_train_papers)
    paper_months = corpus.papers.month.to_numpy()
    last_month = last_regular_month(paper_months)  # A few stray papers may be dated later.
    if last_month not in months:
        return {"left_out": _why_left_out(corpus, horizon, settings)}
    next_month = last_month + 1
    finished_months = [month for month in months if month + YEAR <= max(horizon, last_month)]
    first_saved = min(subset_months(finished_months, dev_month, settings.subsets), default=months[0])
    known_until = min(horizon, last_month)  # No model sees a citation from after the month it is named for.
    late_months = np.unique(paper_months[(paper_months > last_month) & (paper_months != UNKNOWN)]).tolist()
    forecast_months = [*months, next_month] if late_months else months

    walk = WalkForward(
        _with_late_papers_in(corpus, next_month),
        terms_folder,
        forecast_months[-1],
        settings.current_method,
        settings,
        read_encoder_predictions(encoder_runs or []),
        cache,
        saved_from=first_saved,
    )
    saved_months = []
    tables = []
    for month, model, table in walk.forecasts(forecast_months, known_until):
        tables.append(pa.Table.from_pandas(table.assign(month=paper_months[table.row]), preserve_index=False))
        if first_saved <= month <= last_month:
            store.save(out / format_month(month), model.contents())
            saved_months.append(month)
    encoder_predictions = read_encoder_predictions([encoder / "run.parquet"] if encoder else [])
    current_model = walk.next_model(next_month, model, encoder_predictions, known_until)
    store.save(out / format_month(next_month), current_model.contents())
    forecasts = pa.concat_tables(tables, promote_options="permissive")
    pq.write_table(forecasts, out / "forecasts.parquet", row_group_size=1024, compression="zstd")

    description = {
        "left_out": None,
        "method": settings.current_method,
        "encoder": encoder.name if encoder else None,
        "months": months,  # those with forecasts
        "models": [*saved_months, next_month],
        "counted": _counted_citations(corpus),
        "citations_until": horizon,
        "labelled_until": int(paper_months[corpus.papers.labelled & (paper_months <= last_month)].max()),
        "late_months": late_months,
        "strange_below": _out_of_domain_threshold(walk),
        "vocabulary": walk.vocabulary.terms,
    }
    return description | walk.attributes._asdict()


def _out_of_domain_threshold(walk: WalkForward) -> float:
    """Return the share of known terms below which a paper is unlike the corpus's newest papers."""
    n_papers = len(walk.texts)
    start = max(n_papers * 3 // 4, n_papers - MAX_DOMAIN_PAPERS)
    shares = known_term_share(walk.design.slice(start, n_papers), walk.texts[start:])
    return float(np.percentile(shares, OUT_OF_DOMAIN_PERCENTILE))


def _with_late_papers_in(corpus: Corpus, month: int) -> Corpus:
    """Return the corpus with its stray later papers moved to this month, so that they count as new."""
    dates = corpus.papers[["month", "known"]]
    moved = dates.mask((dates > month) & (dates != UNKNOWN), month)
    return replace(corpus, papers=corpus.papers.assign(**moved))


def _counted_citations(corpus: Corpus) -> str:
    """Return a phrase that says which citations the forecasts count."""
    is_dated = corpus.citations.known != UNKNOWN
    if (corpus.citations.citing[is_dated] >= 0).all():
        phrase = "citations from inside the corpus"
    else:
        phrase = f"citations as {read_summary(corpus.folder)['citation_source']} lists them"
    undated_share = 1 - is_dated.mean()
    if undated_share >= NOTABLE_UNDATED_SHARE:
        phrase += f", without the {undated_share:.0%} that have no date"
    return phrase


def _why_left_out(corpus: Corpus, horizon: int, settings: Forecast) -> str:
    """Return a message on what a forecast needs, and what this corpus has."""
    dated = corpus.papers[corpus.papers.month != UNKNOWN]
    found = f"{len(dated):,} papers have a month"
    if not dated.labelled.all():
        found += f", the citations cover {dated.labelled.sum():,} of them"
    if horizon:
        found += f", and the citations are complete up to {format_month(horizon)}"
    else:
        found += ", and no citation has a date"
    return (
        f"A forecast needs {settings.min_train_papers} papers from the last {settings.train_months} months "
        f"whose first year is over, and dated citations to many of them. Here {found}. Add such papers and "
        "citations, or an export in which as many dated papers have citation totals, and run the workflow "
        "again."
    )
