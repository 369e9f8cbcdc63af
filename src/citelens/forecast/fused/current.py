"""The current model, saved with those of the recent months and every paper's forecast as of its own month."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from citelens.config.forecast import Forecast
from citelens.corpus.period import last_regular_month
from citelens.corpus.view import Corpus, read_summary
from citelens.forecast.fused.backtest import read_encoder
from citelens.forecast.fused.design import known_term_share
from citelens.forecast.fused.walk_forward import WalkForward
from citelens.forecast.horizon import citation_horizon, trainable_months
from citelens.forecast.imputation import YEAR
from citelens.forecast.schedule import subset_months
from citelens.io import store
from citelens.io.cache import Cache
from citelens.text.months import UNKNOWN, format_month

SAMPLE, STRANGE_PERCENTILE = 500, 1
NOTABLE_SHARE = 0.02  # of citations without a date


def train_current(
    corpus_folder: Path,
    words: Path,
    settings: Forecast,
    dev_month: str | None,
    citations_until: str | None,
    out: Path,
    encoder_runs: list[Path] | None = None,
    encoder: Path | None = None,
    cache: Cache = Cache(),
) -> None:
    """`encoder` is the folder of the current encoder, and `encoder_runs` are its method's backtest."""
    corpus = Corpus.open(corpus_folder)
    horizon = citation_horizon(corpus, citations_until)
    months = trainable_months(corpus, horizon, settings.train_months, settings.min_train_papers)
    paper_months = corpus.papers.month.to_numpy()
    last = last_regular_month(paper_months)
    if last not in months:
        return store.save(
            out, {"corpus": corpus.identity, "left_out": _why_left_out(corpus, horizon, settings)}
        )
    # The saved models are those from the backtest's development month on.
    finished = [month for month in months if month + YEAR <= max(horizon, last)]
    first_saved = min(subset_months(finished, dev_month, settings.subsets), default=months[0])
    known_until = min(horizon, last)  # No model sees a citation from after the month that it is named for.
    late_months = np.unique(paper_months[(paper_months > last) & (paper_months != UNKNOWN)]).tolist()
    walked = [*months, last + 1] if late_months else months
    encoder_predictions = read_encoder(encoder_runs or [])
    walk = WalkForward(
        _ending_in(corpus, last + 1),
        words,
        walked[-1],
        settings.current,
        settings,
        encoder_predictions,
        cache,
        first_saved,
    )
    saved, tables = [], []
    for month, model, table in walk.forecasts(walked, known_until):
        tables.append(pa.Table.from_pandas(table.assign(month=paper_months[table.row]), preserve_index=False))
        if first_saved <= month <= last:
            store.save(out / format_month(month), model.contents())
            saved.append(month)
    readings = read_encoder([encoder / "run.parquet"] if encoder else [])
    store.save(
        out / format_month(last + 1), walk.next_model(last + 1, model, readings, known_until).contents()
    )
    forecasts = pa.concat_tables(tables, promote_options="permissive")
    pq.write_table(forecasts, out / "forecasts.parquet", row_group_size=1024, compression="zstd")
    start = max(len(walk.texts) * 3 // 4, len(walk.texts) - SAMPLE)
    usual = known_term_share(walk.design.part(start, len(walk.texts)), walk.texts[start:])
    about = {
        "corpus": corpus.identity,
        "left_out": None,
        "method": settings.current,
        "encoder": encoder and encoder.name,
        "months": months,
        "models": [*saved, last + 1],
        "counted": _counted_citations(corpus),
        "citations_until": horizon,
        "labelled_until": int(paper_months[corpus.papers.labelled & (paper_months <= last)].max()),
        "late_months": late_months,
        "strange_below": float(np.percentile(usual, STRANGE_PERCENTILE)),
        "vocabulary": walk.vocabulary.terms,
    }
    store.save(out, about | walk.traits._asdict())


def _ending_in(corpus: Corpus, month: int) -> Corpus:
    """Return the corpus with its stray later papers moved to this month, so that they count as new."""
    dates = corpus.papers[["month", "known"]]
    moved = dates.mask((dates > month) & (dates != UNKNOWN), month)
    return replace(corpus, papers=corpus.papers.assign(**moved))


def _counted_citations(corpus: Corpus) -> str:
    """Return a phrase that says which citations the forecasts count."""
    source, dated = read_summary(corpus.folder)["citation_source"], corpus.citations.known != UNKNOWN
    inside = (corpus.citations.citing[dated] >= 0).all()
    phrase = "citations from inside the corpus" if inside else f"citations as {source} lists them"
    if (undated := 1 - dated.mean()) >= NOTABLE_SHARE:
        phrase += f", without the {undated:.0%} that have no date"
    return phrase


def _why_left_out(corpus: Corpus, horizon: int, settings: Forecast) -> str:
    """Return what a forecast needs, and what this corpus has."""
    dated = corpus.papers[corpus.papers.month != UNKNOWN]
    found = f"{len(dated):,} papers have a month"
    if not dated.labelled.all():
        found += f", the citations cover {dated.labelled.sum():,} of them"
    found += (
        f", and the citations are complete up to {format_month(horizon)}"
        if horizon
        else ", and no citation has a date"
    )
    return (
        f"A forecast needs {settings.min_train_papers} papers from the last {settings.train_months} months "
        f"whose first year is over, and dated citations to many of them. Here {found}. Add such papers and "
        "citations, and run the workflow again."
    )
