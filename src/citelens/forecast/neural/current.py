"""The encoder of the current model: trained for the corpus's last month, saved, and run on new papers."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from transformers import AutoConfig

from citelens.config.forecast import Forecast, Hardware, TrainConfig
from citelens.corpus.view import Corpus
from citelens.forecast.horizon import citation_horizon, trainable_months
from citelens.forecast.neural.backtest import backtest, build_model
from citelens.forecast.neural.budget import Budget
from citelens.forecast.neural.run import TrainingRun
from citelens.forecast.neural.tokens import write_tokens
from citelens.forecast.neural.training import predict
from citelens.forecast.predictions import write_run
from citelens.forecast.subsets import make_subset
from citelens.io import store


def train_encoder(
    corpus_folder: Path,
    run: TrainingRun,
    settings: Forecast,
    hardware: Hardware,
    citations_until: str | None,
    out: Path,
) -> None:
    corpus = Corpus.open(corpus_folder)
    horizon = citation_horizon(corpus, citations_until)
    last = trainable_months(corpus, horizon, settings.train_months, settings.min_train_papers)[-1]
    subset = make_subset(corpus, min(last, horizon), settings.train_months, settings.imputation)
    subset = subset._replace(test=np.flatnonzero(corpus.papers.month == last))
    forecasts, model = backtest(run, [subset], hardware, out.with_suffix(".resume"))
    store.save(out / "weights", {name: value.cpu().numpy() for name, value in model.state_dict().items()})
    write_run(out / "run.parquet", run.method, run.seed, [subset], forecasts)
    used = run.recipe.plain() | {"epochs": run.epochs, "rate": run.rate}  # The recipe has the whole grid.
    store.save(
        out, {"method": run.method, "recipe": used, "seed": run.seed, "checkpoint": run.checkpoint.name}
    )


def read_papers(folder: Path, checkpoints: Path, papers: list[list[str]]) -> np.ndarray:
    """The saved encoder's prediction for each paper's pieces."""
    saved = store.load(folder)
    checkpoint = checkpoints / saved["checkpoint"]
    budget = Budget.of(Hardware(), AutoConfig.from_pretrained(checkpoint))
    with TemporaryDirectory() as tokens:
        write_tokens(enumerate(papers), checkpoint, Path(tokens))
        model = build_model(
            TrainingRun(saved["method"], TrainConfig(**saved["recipe"]), 0, 0, 0, checkpoint, Path(tokens)),
            budget,
        )
        model.load_state_dict(
            {name: torch.from_numpy(own) for name, own in store.load(folder / "weights").items()}
        )
        return predict(model, np.arange(len(papers)), budget).numpy()
