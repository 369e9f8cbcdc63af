"""Train and forecast month after month, saving often enough that a killed job loses little."""

import time
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig

from citelens.config.forecast import NEURAL_METHODS, Hardware
from citelens.forecast.neural.budget import Budget
from citelens.forecast.neural.chunking import Chunker
from citelens.forecast.neural.models import FineTuned, NeuralModel, Recurrent, load_encoder
from citelens.forecast.neural.run import TrainingRun
from citelens.forecast.neural.training import make_optimizer, plan_steps, predict, take_step
from citelens.forecast.subsets import Subset
from citelens.io.atomic import atomic_write
from citelens.io.costs import NO_COST, Cost, Stopwatch, ledger, total
from citelens.io.progress import log, track
from citelens.io.ragged import RaggedArrays
from citelens.text.months import format_month


def build_model(run: TrainingRun, budget: Budget) -> NeuralModel:
    method, recipe = NEURAL_METHODS[run.method], run.recipe
    torch.manual_seed(run.seed)
    if method.frozen:
        return Recurrent(RaggedArrays(run.inputs), recipe).to(budget.device)
    encoder = load_encoder(run.checkpoint, method, recipe)
    return FineTuned(Chunker(run.inputs, method.layout, recipe), encoder, method, recipe, budget).to(
        budget.device
    )


def backtest(
    run: TrainingRun, subsets: list[Subset], hardware: Hardware, saved: Path, extendable: bool = False
) -> tuple[list[np.ndarray], NeuralModel]:
    """The first subset starts from the pretrained weights, and each later one from the month before.

    If `extendable`, the last state stays in `saved`, and a job with further months goes on from it.
    """
    stopwatch, cost = Stopwatch(), NO_COST
    budget = Budget.of(hardware, AutoConfig.from_pretrained(run.checkpoint))
    model = build_model(run, budget)
    optimizer = make_optimizer(model, run.recipe)
    steps = [
        (index, step)
        for index, subset in enumerate(subsets)
        for step in [*plan_steps(subset, run.recipe, run.epochs, run.rate, run.seed, warm=index > 0), None]
    ]  # None: the month is learned, so forecast it
    keys, done, forecasts = run.keys(subsets, hardware), 0, []
    if (state := _load(saved)).get("key") in keys:
        model.load_state_dict(state.pop("model"))
        optimizer.load_state_dict(state.pop("optimizer"))
        done, forecasts = state["done"], state["forecasts"]
        cost = ledger.reused[str(saved)] = Cost(*state["cost"])
        log.info("resuming after step %d of %d", done, len(steps))
    del state

    last_save = time.monotonic()
    for index, step in track(steps[done:], "training steps", len(steps) - done):
        if step:
            take_step(model, optimizer, step, run.recipe.loss, budget)
        else:
            forecasts.append(predict(model, subsets[index].test, budget))
            log.debug("forecast %s", format_month(subsets[index].month))
        done += 1
        if time.monotonic() - last_save >= hardware.save_seconds or (extendable and done == len(steps)):
            cost = total([cost, stopwatch.lap()])
            state = {"key": keys[index], "done": done, "forecasts": forecasts, "cost": list(cost)}
            with atomic_write(saved) as file:
                torch.save(state | {"model": model.state_dict(), "optimizer": optimizer.state_dict()}, file)
            last_save = time.monotonic()
    if not extendable:
        saved.unlink(missing_ok=True)
    return [forecast.numpy() for forecast in forecasts], model


def _load(saved: Path) -> dict[str, Any]:
    """Nothing, if the state is absent or damaged."""
    try:
        return torch.load(saved, "cpu", weights_only=True)
    except (OSError, RuntimeError, EOFError, UnpicklingError):
        return {}
