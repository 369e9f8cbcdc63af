"""Train and forecast month after month, saving often enough that a killed job loses little."""

import hashlib
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from transformers import AutoConfig

from citelens.config.forecast import NEURAL_METHODS, Hardware, Recipe
from citelens.corpus.pieces import Pieces
from citelens.forecast.neural.budget import Budget
from citelens.forecast.neural.layouts import Reader
from citelens.forecast.neural.models import FineTuned, Forecaster, Recurrent, load_encoder
from citelens.forecast.neural.training import make_optimizer, plan_steps, predict, take_step
from citelens.forecast.subsets import Subset
from citelens.months import format_month
from citelens.progress import log, track
from citelens.sources.folder import fingerprint


class Run(NamedTuple):
    method: str
    recipe: Recipe
    seed: int
    epochs: int
    rate: float
    checkpoint: Path
    inputs: Path  # tokens, or frozen features


def build_model(run: Run, budget: Budget) -> Forecaster:
    method, recipe = NEURAL_METHODS[run.method], run.recipe
    torch.manual_seed(run.seed)
    if method.frozen:
        return Recurrent(Pieces(run.inputs), recipe).to(budget.device)
    encoder = load_encoder(run.checkpoint, method, recipe)
    return FineTuned(Reader(run.inputs, method.layout, recipe), encoder, method, recipe, budget).to(
        budget.device
    )


def backtest(
    run: Run, subsets: list[Subset], hardware: Hardware, saved: Path
) -> tuple[list[np.ndarray], Forecaster]:
    """The first subset starts from the pretrained weights, and each later one from the month before."""
    budget = Budget.of(hardware, AutoConfig.from_pretrained(run.checkpoint))
    model = build_model(run, budget)
    optimizer = make_optimizer(model, run.recipe)
    steps = [
        (index, step)
        for index, subset in enumerate(subsets)
        for step in [*plan_steps(subset, run.recipe, run.epochs, run.rate, run.seed, warm=index > 0), None]
    ]  # None: the month is learned, so forecast it
    identity = _identity(run, subsets)
    done, forecasts = 0, []
    if saved.exists() and (state := torch.load(saved, "cpu", weights_only=True))["identity"] == identity:
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        done, forecasts = state["done"], state["forecasts"]
        log.info("resuming after step %d of %d", done, len(steps))

    last_save = time.monotonic()
    for index, step in track(steps[done:], "training steps", len(steps) - done):
        if step:
            take_step(model, optimizer, step, run.recipe.loss, budget)
        else:
            forecasts.append(predict(model, subsets[index].test, budget))
            log.debug("forecast %s", format_month(subsets[index].month))
        done += 1
        if time.monotonic() - last_save >= hardware.save_seconds:
            state = {"identity": identity, "done": done, "forecasts": forecasts}
            partial = saved.with_suffix(".partial")
            partial.parent.mkdir(parents=True, exist_ok=True)
            torch.save(state | {"model": model.state_dict(), "optimizer": optimizer.state_dict()}, partial)
            partial.replace(saved)
            last_save = time.monotonic()
    saved.unlink(missing_ok=True)
    return [forecast.numpy() for forecast in forecasts], model


def _identity(run: Run, subsets: list[Subset]) -> str:
    """A saved state is taken up only by the very same job."""
    files = sorted([*run.inputs.iterdir(), *run.checkpoint.iterdir()])
    digest = hashlib.sha256(repr((run, fingerprint(f for f in files if f.name[0] != "."))).encode())
    for subset in subsets:
        for array in (subset.train, subset.labels, subset.test):
            digest.update(array.tobytes())
    return digest.hexdigest()
