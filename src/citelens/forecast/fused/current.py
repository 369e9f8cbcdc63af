"""The current model, saved with those of the recent months and every paper's forecast as of its own month."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from citelens import store
from citelens.config.forecast import Forecast
from citelens.corpus.view import Corpus, read_summary
from citelens.forecast.fused.backtest import read_encoder
from citelens.forecast.fused.design import familiarity
from citelens.forecast.fused.walk import Walk
from citelens.forecast.imputation import YEAR
from citelens.forecast.subsets import citation_horizon, trainable_months
from citelens.kept import Kept
from citelens.months import format_month, parse_month

SAMPLE, STRANGE_PERCENTILE = 500, 1


def train_current(
    corpus_folder: Path,
    words: Path,
    settings: Forecast,
    dev_month: str | None,
    citations_until: str | None,
    out: Path,
    encoder_runs: list[Path] | None = None,
    encoder: Path | None = None,
    kept: Kept = Kept(),
) -> None:
    """`encoder` is the folder of the current encoder, and `encoder_runs` are its method's backtest."""
    corpus = Corpus.open(corpus_folder)
    horizon = citation_horizon(corpus, citations_until)
    months = trainable_months(corpus, settings.train_months, settings.min_train_papers)
    if not months or months[0] > horizon:
        reason = (
            f"A forecast needs {settings.min_train_papers} papers that have a month and are at least a year "
            "older than the newest, and dated citations to them. Add such papers, and run the workflow again."
        )
        return store.save(out, {"corpus": corpus.identity, "left_out": reason})
    last = months[-1]
    first_saved = parse_month(dev_month) if dev_month else min(last, horizon - YEAR) + 1 - settings.subsets
    walk = Walk(
        corpus, words, last, settings.current, settings, read_encoder(encoder_runs or []), kept, first_saved
    )
    saved, tables = [], []
    for month, model, table in walk.forecasts(months, horizon):
        tables.append(pa.Table.from_pandas(table.assign(month=month), preserve_index=False))
        if month >= first_saved:
            store.save(out / format_month(month), model.contents())
            saved.append(month)
    readings = read_encoder([encoder / "run.parquet"] if encoder else [])
    store.save(out / format_month(last + 1), walk.next_model(model, horizon, readings).contents())
    forecasts = pa.concat_tables(tables, promote_options="permissive")
    pq.write_table(forecasts, out / "forecasts.parquet", row_group_size=1024, compression="zstd")
    start = max(len(walk.texts) * 3 // 4, len(walk.texts) - SAMPLE)
    usual = familiarity(walk.design.part(start, len(walk.texts)), walk.texts[start:])
    source = read_summary(corpus_folder)["citation_source"]
    inside = (corpus.citations.citing >= 0).all()
    about = {
        "corpus": corpus.identity,
        "left_out": None,
        "method": settings.current,
        "encoder": encoder and encoder.name,
        "months": months,
        "models": [*saved, last + 1],
        "counted": "citations from inside the corpus" if inside else f"citations as {source} lists them",
        "strange_below": float(np.percentile(usual, STRANGE_PERCENTILE)),
        "vocabulary": walk.vocabulary.terms,
    }
    store.save(out, about | walk.traits._asdict())
