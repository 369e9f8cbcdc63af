"""The training loop that every neural forecaster shares."""

from collections.abc import Iterator
from typing import NamedTuple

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
    rows: np.ndarray
    labels: np.ndarray
    rate: float
    seed: int  # a step's dropout depends on nothing before it, so a resumed run repeats an unbroken one
    epoch: float = 1  # how many times the month's number of training papers has been seen after this step
    ends_epoch: bool = True


def plan_steps(subset: Subset, config: TrainConfig, seed: int, warm: bool) -> list[Step]:
    (epochs,), (rate,) = config.epochs, config.rate
    random = np.random.default_rng([seed, subset.month])
    size = len(subset.train)
    if warm:
        # The newest papers have never been seen. The rest of the month's share replays older ones.
        wanted = max(1, round(config.warm_share * epochs * size))
        newest = np.flatnonzero(subset.ages == subset.ages.min())
        replay = np.resize(random.permutation(size), max(0, wanted - len(newest)))
        passes, rate = [random.permutation(np.append(newest, replay))], rate * config.warm_rate
    else:
        passes = [random.permutation(size) for _ in range(epochs)]
    batches = [p[i : i + config.batch_size] for p in passes for i in range(0, len(p), config.batch_size)]
    warmup, total = round(config.warmup * len(batches)), len(batches)

    def share(step: int) -> float:
        if step < warmup:
            return (step + 1) / warmup
        return (total - step) / (total - warmup) if config.decay else 1

    steps, n_seen = [], 0
    for index, batch in enumerate(batches):
        n_seen += len(batch)
        ends_epoch = n_seen % len(passes[0]) == 0
        step_seed = int(random.integers(2**63))
        steps.append(
            Step(
                subset.train[batch],
                subset.labels[batch],
                rate * share(index),
                step_seed,
                n_seen / size,
                ends_epoch,
            )
        )
    return steps


def make_optimizer(model: NeuralModel, config: TrainConfig) -> torch.optim.AdamW:
    return torch.optim.AdamW(model.parameters(), weight_decay=config.weight_decay, fused=True)


def _forward(model: NeuralModel, rows: np.ndarray, budget: Budget) -> Iterator[tuple[slice, torch.Tensor]]:
    papers: list = [model.read(row) for row in rows]  # type: ignore[type-arg]
    for part in budget.split([model.cost(paper) for paper in papers]):
        with budget.arithmetic():
            forecasts = model(papers[part])
        yield part, forecasts


def take_step(
    model: NeuralModel, optimizer: torch.optim.Optimizer, step: Step, loss: str, budget: Budget
) -> torch.Tensor:
    """Take one optimiser step and return the batch's mean loss, without waiting for a GPU.

    However the token budget splits the batch, the parts' gradients add up to that of the mean loss.
    """
    torch.manual_seed(step.seed)
    model.train()
    optimizer.zero_grad(set_to_none=False)
    labels = to_device(step.labels.astype(np.float32), budget.device)
    mean_loss = torch.zeros((), device=budget.device)
    for part, forecasts in _forward(model, step.rows, budget):
        part_loss = LOSSES[loss](forecasts, labels[part], reduction="sum") / len(labels)
        part_loss.backward()
        mean_loss += part_loss.detach()
    optimizer.param_groups[0]["lr"] = step.rate
    optimizer.step()
    return mean_loss


@torch.no_grad()
def predict(model: NeuralModel, rows: np.ndarray, budget: Budget) -> torch.Tensor:
    model.eval()
    forecasts = torch.cat([forecasts for _, forecasts in _forward(model, rows, budget)]).cpu()
    if not forecasts.isfinite().all():
        raise CitelensError(DIVERGED)
    return forecasts
