"""A neural forecaster for the present: trained for the corpus's last month, saved, and run on new papers."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch
from transformers import AutoConfig

from citelens.config.forecast import Hardware, TrainConfig
from citelens.forecast.horizon import citation_horizon, trainable_months
from citelens.forecast.job import BacktestJob
from citelens.forecast.neural.architecture import Architecture
from citelens.forecast.neural.backtest import Development, TrainingRun, curve_records
from citelens.forecast.neural.budget import Budget
from citelens.forecast.neural.models import FineTuned
from citelens.forecast.neural.tokens import write_tokens
from citelens.forecast.neural.training import predict
from citelens.forecast.neural.training_loop import build_model, train_months
from citelens.forecast.registry import ARCHITECTURES
from citelens.forecast.subsets import make_subset
from citelens.io import store


def train_encoder(job: BacktestJob, citations_until: str | None, out: Path) -> None:
    """Train the job's method on all that is known in the corpus's last month, in place of the job's subsets.

    The folder gets the weights, the settings, the training curve and the predictions for that month's papers.
    """
    corpus, config = job.open_corpus(), job.config
    horizon = citation_horizon(corpus, citations_until)
    last = trainable_months(corpus, horizon, config.train_months, config.min_train_papers)[-1]
    subset = make_subset(corpus, min(last, horizon), config.train_months, config.imputation)
    job = replace(job, subsets=[subset._replace(test=np.flatnonzero(corpus.papers.month == last))])

    run = TrainingRun.of(job)
    months, model = train_months(
        run,
        job.subsets,
        config.hardware,
        job.state_file,
        resume=not job.cache.bypass,
        development=Development.of(job),
    )
    store.save(out / "weights", {name: value.cpu().numpy() for name, value in model.state_dict().items()})
    job.table([months[0].predictions]).to_parquet(out / "run.parquet")
    pd.DataFrame(curve_records(job.subsets, months)).to_csv(out / "curve.csv", index=False)
    contents = {
        "method": job.method.name,
        "architecture": asdict(run.architecture),
        "recipe": job.settings,
        "seed": run.seed,
        "checkpoint": run.checkpoint.name,
    }
    store.save(out, contents)


def load_saved_model(folder: Path, checkpoints: Path, tokens: Path | None = None) -> FineTuned:
    """Return the model that `train_encoder` saved. It reads papers from `tokens`, if that is given."""
    saved = store.load(folder)
    checkpoint = checkpoints / saved["checkpoint"]
    if tokens is None:
        with TemporaryDirectory() as scratch:
            write_tokens([(0, ["", ""])], checkpoint, Path(scratch))
            return load_saved_model(folder, checkpoints, Path(scratch))
    # Format version 1 stores only the name of a built-in method.
    architecture = (
        Architecture(**saved["architecture"]) if "architecture" in saved else ARCHITECTURES[saved["method"]]
    )
    budget = Budget.of(Hardware(), AutoConfig.from_pretrained(checkpoint))
    model = build_model(
        TrainingRun(architecture, TrainConfig(**saved["recipe"]), 0, checkpoint, tokens), budget
    )
    assert isinstance(model, FineTuned)  # A frozen encoder is never saved.
    weights = store.load(folder / "weights")
    model.load_state_dict({name: torch.from_numpy(values) for name, values in weights.items()})
    return model


def read_papers(folder: Path, checkpoints: Path, papers: Sequence[list[str]]) -> np.ndarray:
    """Return the saved model's prediction for each paper, given as the texts of its parts."""
    with TemporaryDirectory() as tokens:
        write_tokens(enumerate(papers), checkpoints / store.load(folder)["checkpoint"], Path(tokens))
        model = load_saved_model(folder, checkpoints, Path(tokens))
        return predict(model, np.arange(len(papers)), model.budget).numpy()
