"""Define the reranker's network as a torch module, and train it with a listwise softmax loss.

A training query has a few hundred candidate papers, each described by features, and some of them are its
correct answers. The trained weights are returned as NumPy arrays, which `network.forward` runs without torch.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from citelens.io.progress import track

LAYER_WIDTHS = (64, 32, 1)
TOP_CANDIDATES = 40  # A query trains on this many: its answers, then the hardest negatives.
SAMPLED_NEGATIVES = 24  # It also trains on this many of its other candidates, drawn at random.
BATCH_SIZE = 32  # queries
EPOCHS = 8
TARGET_STEPS = 200  # A small training set gets more epochs, to make about this many steps.
LEARNING_RATE = 5e-3  # at the peak of the one-cycle schedule
ATTENTION_LOSS_WEIGHT = 0.3  # The attention is also trained to find the answers, with this weight.
STANDARDIZATION_BATCHES = 160  # The features' means and scales are estimated on this many batches.


class Dense(nn.Module):
    """A linear layer whose weight is [input, output], as it is stored, with LeCun normal initialisation."""

    def __init__(self, n_inputs: int, n_outputs: int, random: np.random.Generator) -> None:
        super().__init__()
        weight = random.normal(0, n_inputs**-0.5, (n_inputs, n_outputs))
        self.weight = nn.Parameter(torch.tensor(weight, dtype=torch.float32))
        self.bias = nn.Parameter(torch.zeros(n_outputs, dtype=torch.float32))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        """Apply the layer along the last axis."""
        return values @ self.weight + self.bias


class RerankerNetwork(nn.Module):
    """A multilayer perceptron with ReLUs and attention pooling, which scores a query's candidates."""

    mean: torch.Tensor  # [feature]
    scale: torch.Tensor  # [feature]

    def __init__(self, mean: np.ndarray, scale: np.ndarray, random: np.random.Generator) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean, dtype=torch.float32))
        self.register_buffer("scale", torch.tensor(scale, dtype=torch.float32))
        shapes = pairwise([len(mean), *LAYER_WIDTHS])
        self.layers = nn.ModuleList(Dense(n_inputs, n_outputs, random) for n_inputs, n_outputs in shapes)
        self.attention_weight = nn.Parameter(torch.zeros(LAYER_WIDTHS[0]))
        self.pooled_weight = nn.Parameter(torch.zeros(LAYER_WIDTHS[:2]))

    def forward(self, features: torch.Tensor, log_weights: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the [query, candidate] scores and attention logits for [query, candidate, feature] features.

        `log_weights` holds the log of how many candidates each sampled one stands for.
        """
        values = (features - self.mean) * self.scale
        values.nan_to_num_(0)  # A missing feature counts as the mean.
        first_layer, second_layer, output_layer = self.layers
        hidden = first_layer(values).relu()
        logits = hidden @ self.attention_weight
        pooled = (logits + log_weights).softmax(1)[:, None] @ hidden
        return output_layer((second_layer(hidden) + pooled @ self.pooled_weight).relu())[..., 0], logits

    def to_arrays(self) -> list[np.ndarray]:
        """Return the network as it is stored, in the order that `network.forward` reads."""
        tensors = (
            self.mean,
            self.scale,
            *self.layers.parameters(),
            self.attention_weight,
            self.pooled_weight,
        )
        return [tensor.detach().numpy() for tensor in tensors]


class _Batch(NamedTuple):
    """Some training queries, each with a sample of its candidates."""

    features: np.ndarray  # [query, candidate, feature]
    is_answer: np.ndarray  # [query, candidate]
    log_weights: np.ndarray  # [candidate]: the log of how many candidates each sampled one stands for


def train_network(queries: Iterable[tuple[np.ndarray, np.ndarray]], seed: int) -> list[np.ndarray]:
    """Train the network and return its arrays, or an empty list if there are no training queries.

    Each item of `queries` holds [query, candidate, feature] features, of which the first is the retrieval
    score, and a [query, candidate] mask of the correct answers.
    """
    random = np.random.default_rng(seed)
    batches = [
        _sample_candidates(
            features[start : start + BATCH_SIZE], is_answer[start : start + BATCH_SIZE], random
        )
        for features, is_answer in queries
        for start in range(0, len(is_answer), BATCH_SIZE)
    ]
    if not batches:
        return []
    mean, scale = _standardization(batches, random)
    network = RerankerNetwork(mean, scale, random)
    epochs = max(EPOCHS, TARGET_STEPS // len(batches))
    order = np.concatenate([random.permutation(len(batches)) for _ in range(epochs)])
    optimizer = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, len(order), pct_start=0.15)
    for index in track(order, "reranker steps", len(order)):
        features, is_answer, log_weights = map(torch.from_numpy, batches[index])
        scores, logits = network(features.float(), log_weights)
        loss = _listwise_loss(scores, is_answer, log_weights)
        loss += ATTENTION_LOSS_WEIGHT * _listwise_loss(logits, is_answer, log_weights)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return network.to_arrays()


def _listwise_loss(scores: torch.Tensor, is_answer: torch.Tensor, log_weights: torch.Tensor) -> torch.Tensor:
    """Return the cross-entropy of each answer against its query's negatives. Each query counts once."""
    negatives = (scores + log_weights - 1e4 * is_answer).logsumexp(1, keepdim=True)
    losses = nn.functional.softplus(negatives - scores) * is_answer / is_answer.sum(1, keepdim=True)
    return losses.sum() / BATCH_SIZE


def _sample_candidates(features: np.ndarray, is_answer: np.ndarray, random: np.random.Generator) -> _Batch:
    """Keep each query's answers, its negatives with the best retrieval scores, and a sample of the rest."""
    order = np.argsort(-(features[..., 0] + 99.0 * is_answer), axis=1, kind="stable")  # Answers come first.
    sampled = random.permuted(order[:, TOP_CANDIDATES:], axis=1)[:, :SAMPLED_NEGATIVES]
    columns = np.hstack([order[:, :TOP_CANDIDATES], sampled])
    sampled_weight = max(1, (order.shape[1] - TOP_CANDIDATES) / SAMPLED_NEGATIVES)
    weights = np.where(np.arange(columns.shape[1]) < TOP_CANDIDATES, 1, sampled_weight)
    rows = np.arange(len(columns))[:, None]
    return _Batch(
        features=np.ascontiguousarray(features[rows, columns]),
        is_answer=is_answer[rows, columns],
        log_weights=np.log(weights, dtype=np.float32),
    )


def _standardization(batches: list[_Batch], random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's mean and scale. Nothing is learned of a constant feature, so its scale is 0."""
    chosen = random.permutation(len(batches))[:STANDARDIZATION_BATCHES]
    sample = np.vstack([np.vstack(list(batches[index].features)) for index in chosen], dtype=float)
    present = np.ma.masked_invalid(sample, copy=False)
    mean = present.mean(0).filled(0)
    deviation = present.std(0).filled(0)
    return mean, np.where(deviation > 0, 1 / (deviation + 0.02), 0)
