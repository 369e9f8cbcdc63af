"""Train a neural forecaster month after month, and save often enough that a killed job loses little."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig

from citelens.config.forecast import Hardware
from citelens.forecast.metrics import score
from citelens.forecast.neural.backtest import Development, MonthResult, TrainingRun
from citelens.forecast.neural.budget import Budget
from citelens.forecast.neural.chunking import Chunker
from citelens.forecast.neural.models import FineTuned, NeuralModel, Recurrent, load_encoder
from citelens.forecast.neural.training import Step, make_optimizer, plan_steps, predict, take_step
from citelens.forecast.subsets import Subset
from citelens.io.atomic import atomic_write
from citelens.io.costs import NO_COST, Cost, Stopwatch, ledger, total
from citelens.io.progress import log, track
from citelens.io.ragged import RaggedArrays
from citelens.text.months import format_month

CURVE_POINTS_PER_EPOCH = 5


@dataclass
class _Progress:
    """How far training has come. It holds only tensors and plain data, so it is loaded without pickle."""

    steps_done: int = 0
    months: list[list[torch.Tensor]] = field(default_factory=list)  # each finished month's MonthResult
    losses: list[torch.Tensor] = field(default_factory=list)  # of this month's steps
    development_rhos: list[float] = field(default_factory=list)  # of this month's steps; NaN within an epoch


def build_model(run: TrainingRun, budget: Budget) -> NeuralModel:
    """Return the run's model on the budget's device, with its pretrained and its seeded initial weights."""
    torch.manual_seed(run.seed)
    if run.architecture.frozen:
        return Recurrent(RaggedArrays(run.inputs), run.config).to(budget.device)
    encoder = load_encoder(run.checkpoint, run.architecture, run.config)
    chunker = Chunker(run.inputs, run.architecture.layout, run.config)
    return FineTuned(chunker, encoder, run.architecture, run.config, budget).to(budget.device)


def train_months(
    run: TrainingRun,
    subsets: list[Subset],
    hardware: Hardware,
    state_file: Path | None = None,
    keep_state: bool = False,
    resume: bool = True,
    development: Development | None = None,
) -> tuple[list[MonthResult], NeuralModel]:
    """Train for each month in turn and forecast its papers. Return the months' results and the last model.

    The first month starts from the pretrained weights, and each later one from the month before. With
    `keep_state`, the last state stays in `state_file`, so that a job with further months continues from it.
    """
    stopwatch, cost = Stopwatch(), NO_COST
    budget = Budget.of(hardware, AutoConfig.from_pretrained(run.checkpoint))
    model = build_model(run, budget)
    optimizer = make_optimizer(model, run.config)
    plans = [plan_steps(subset, run.config, run.seed, warm=index > 0) for index, subset in enumerate(subsets)]
    steps = [(index, step) for index, plan in enumerate(plans) for step in plan]
    keys, progress = run.cache_keys(subsets, hardware), _Progress()

    state = _load_state(state_file) if state_file and resume else {}
    if state.get("key") in keys:
        model.load_state_dict(state["model"])
        optimizer.load_state_dict(state["optimizer"])
        progress = _Progress(**state["progress"])
        progress.losses = [loss.to(budget.device) for loss in progress.losses]
        cost = ledger.reused[str(state_file)] = Cost(*state["cost"])
        log.info("resuming after step %d of %d", progress.steps_done, len(steps))
    del state

    last_save = time.monotonic()
    for index, step in track(
        steps[progress.steps_done :], "training steps", len(steps) - progress.steps_done
    ):
        progress.losses.append(take_step(model, optimizer, step, run.config.loss, budget))
        progress.development_rhos.append(
            _development_rho(model, development, budget) if development and step.ends_epoch else np.nan
        )
        if step is plans[index][-1]:
            predictions = predict(model, subsets[index].test, budget)
            progress.months.append([predictions, _curve(plans[index], progress)])
            progress.losses, progress.development_rhos = [], []
            log.debug("forecast %s", format_month(subsets[index].month))
        progress.steps_done += 1

        is_due = time.monotonic() - last_save >= hardware.save_seconds
        if state_file and (is_due or (keep_state and progress.steps_done == len(steps))):
            cost = total([cost, stopwatch.lap()])
            state = {"key": keys[index], "progress": vars(progress), "cost": list(cost)}
            with atomic_write(state_file) as file:
                torch.save(state | {"model": model.state_dict(), "optimizer": optimizer.state_dict()}, file)
            last_save = time.monotonic()
    if state_file and not keep_state:
        state_file.unlink(missing_ok=True)
    return [MonthResult(predictions.numpy(), curve.numpy()) for predictions, curve in progress.months], model


def _development_rho(model: NeuralModel, development: Development, budget: Budget) -> float:
    """Return Spearman's rho x100 on the development papers."""
    predictions = predict(model, development.rows, budget).numpy()
    return 100 * float(score(predictions, development.labels)["rho"])


def _curve(steps: list[Step], progress: _Progress) -> torch.Tensor:
    """Return a finished month's curve, with the steps' losses averaged to a few points an epoch."""
    losses, points, start = torch.stack(progress.losses).tolist(), [], 0
    last_epoch = 0.0
    for end, step in enumerate(steps, 1):
        if step.ends_epoch or step.epoch - last_epoch >= 1 / CURVE_POINTS_PER_EPOCH:
            points.append([step.epoch, float(np.mean(losses[start:end])), progress.development_rhos[end - 1]])
            start, last_epoch = end, step.epoch
    return torch.tensor(points, dtype=torch.float64)


def _load_state(file: Path) -> dict[str, Any]:
    """Return a saved training state, or an empty dict if it is absent or damaged."""
    try:
        return torch.load(file, "cpu", weights_only=True)
    except (OSError, RuntimeError, EOFError, UnpicklingError):
        return {}
