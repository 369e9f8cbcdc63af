"""The steps of training a neural forecaster: plan a month's batches, take an optimiser step, and predict.

A subset holds one month's training papers, with their ages in months and their labels, log(citations + 1). A
paper's row is its index in the corpus. training_loop.py calls these functions month after month.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from citelens.config.forecast import TrainConfig
from citelens.errors import CitelensError
from citelens.forecast.neural.budget import Budget, to_device
from citelens.forecast.neural.models import NeuralModel
from citelens.forecast.subsets import Subset

LOSSES = {"mse": functional.mse_loss, "mae": functional.l1_loss}
DIVERGED = "Training diverged: the model's numbers are no longer finite. Lower `rate` and run again."


class Step(NamedTuple):
    """One optimiser step: its batch, its learning rate and its place in the month's training."""

    rows: np.ndarray
    labels: np.ndarray
    learning_rate: float
    seed: int  # It alone decides the step's dropout, so a resumed run repeats an unbroken one.
    epoch: float = 1  # the papers seen up to and with this step, over the month's number of training papers
    ends_epoch: bool = True


def plan_steps(subset: Subset, config: TrainConfig, seed: int, warm: bool) -> list[Step]:
    """Return all steps of one month's training. The config must have one value of `epochs` and of `rate`.

    A `warm` month continues from the model of the month before, with one short pass at a scaled rate.
    """
    (n_epochs,) = config.epochs
    (peak_rate,) = config.rate
    random = np.random.default_rng([seed, subset.month])
    n_papers = len(subset.train)
    # Each pass is an order of indices into the subset's training papers.
    if warm:
        passes = [_warm_pass(subset, max(1, round(config.warm_share * n_epochs * n_papers)), random)]
        peak_rate *= config.warm_rate
    else:
        passes = [random.permutation(n_papers) for _ in range(n_epochs)]
    batches = [
        order[start : start + config.batch_size]
        for order in passes
        for start in range(0, len(order), config.batch_size)
    ]

    steps, n_seen = [], 0
    for index, batch in enumerate(batches):
        n_seen += len(batch)
        steps.append(
            Step(
                rows=subset.train[batch],
                labels=subset.labels[batch],
                learning_rate=peak_rate * _schedule_factor(index, len(batches), config),
                seed=int(random.integers(2**63)),
                epoch=n_seen / n_papers,
                ends_epoch=n_seen % len(passes[0]) == 0,
            )
        )
    return steps


def _warm_pass(subset: Subset, size: int, random: np.random.Generator) -> np.ndarray:
    """Return a shuffle of all the newest papers, which are still unseen, and replayed ones up to `size`."""
    newest = np.flatnonzero(subset.ages == subset.ages.min())
    replayed = np.resize(random.permutation(len(subset.train)), max(0, size - len(newest)))
    return random.permutation(np.append(newest, replayed))


def _schedule_factor(step: int, n_steps: int, config: TrainConfig) -> float:
    """Return a step's share of the peak learning rate: a linear warm-up, and with `decay` a linear fall."""
    n_warmup = round(config.warmup * n_steps)
    if step < n_warmup:
        return (step + 1) / n_warmup
    return (n_steps - step) / (n_steps - n_warmup) if config.decay else 1


def make_optimizer(model: NeuralModel, config: TrainConfig) -> torch.optim.AdamW:
    """Return AdamW over all the model's weights. `take_step` sets its learning rate."""
    return torch.optim.AdamW(model.parameters(), weight_decay=config.weight_decay, fused=True)


def _forward(model: NeuralModel, rows: np.ndarray, budget: Budget) -> Iterator[tuple[slice, torch.Tensor]]:
    """Yield each micro-batch of these papers that fits the token budget, as a slice with its forecasts."""
    papers: list[Any] = [model.read(row) for row in rows]
    for micro_batch in budget.split([model.input_size(paper) for paper in papers]):
        with budget.forward_context():
            forecasts = model(papers[micro_batch])
        yield micro_batch, forecasts


def take_step(
    model: NeuralModel, optimizer: torch.optim.Optimizer, step: Step, loss: str, budget: Budget
) -> torch.Tensor:
    """Take one optimiser step and return the batch's mean loss, without waiting for a GPU.

    However the token budget splits the batch, the accumulated gradient is that of the mean loss.
    """
    torch.manual_seed(step.seed)
    model.train()
    optimizer.zero_grad(set_to_none=False)
    labels = to_device(step.labels.astype(np.float32), budget.device)
    mean_loss = torch.zeros((), device=budget.device)
    for micro_batch, forecasts in _forward(model, step.rows, budget):
        partial_loss = LOSSES[loss](forecasts, labels[micro_batch], reduction="sum") / len(labels)
        partial_loss.backward()
        mean_loss += partial_loss.detach()
    optimizer.param_groups[0]["lr"] = step.learning_rate
    optimizer.step()
    return mean_loss


@torch.no_grad()
def predict(model: NeuralModel, rows: np.ndarray, budget: Budget) -> torch.Tensor:
    """Return the forecasts for these papers, on the CPU. It is an error if one is not finite."""
    model.eval()
    forecasts = torch.cat([forecasts for _, forecasts in _forward(model, rows, budget)]).cpu()
    if not forecasts.isfinite().all():
        raise CitelensError(DIVERGED)
    return forecasts
