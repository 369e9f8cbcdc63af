"""Take one real training step on the GPU and on the CPU, and compare their gradients.

The model is the hierarchical forecaster over a small BERT with random weights, so nothing is downloaded. Its
papers exceed the token budget, so that the step also recomputes activations, as long papers make it do.
"""

from types import SimpleNamespace
from typing import cast

import numpy as np
import torch
from transformers import BertConfig, BertModel

from citelens.config.forecast import Hardware, TrainConfig
from citelens.doctor.findings import Finding
from citelens.forecast.neural.architecture import Architecture
from citelens.forecast.neural.budget import Budget
from citelens.forecast.neural.chunking import Chunk, Chunker, Sections
from citelens.forecast.neural.devices import gpu_problem
from citelens.forecast.neural.encoder import Encoder
from citelens.forecast.neural.models import FineTuned
from citelens.forecast.neural.training import Step, take_step
from citelens.workflow.gpus import visible_gpus

VOCABULARY = 500
TOKEN_BUDGET = 256
# The gradients may differ by this share of their norm. bf16 has only three significant digits.
FP32_TOLERANCE, BF16_TOLERANCE = 0.002, 0.05
_BERT = {
    "vocab_size": VOCABULARY,
    "hidden_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 512,
    "hidden_dropout_prob": 0.0,  # The two devices would draw different masks.
    "attention_probs_dropout_prob": 0.0,
    "initializer_range": 0.1,  # At BERT's usual scale, attention would hardly affect the gradients.
}


def check_gpu(hardware: Hardware) -> Finding:
    """Return whether the GPU trains as the CPU does, or why there is none to use."""
    if problem := gpu_problem():
        if visible_gpus():
            return Finding("GPU", "problem", f"This machine has one, but torch cannot use it. {problem}")
        return Finding("GPU", "note", "None was found. Only the studies' neural forecasters gain from one.")
    on_gpu = hardware.model_copy(update={"device": "cuda", "token_budget": TOKEN_BUDGET})
    return compare_with_cpu(Budget.of(on_gpu, BertConfig(**_BERT)), torch.cuda.get_device_name())


def compare_with_cpu(budget: Budget, name: str) -> Finding:
    """Compare a step under this budget with one in fp32 on the CPU. `name` is what the device is called."""
    advice = "Try forecast.hardware.attention: dense, or precision: fp32, and please report this."
    expected = _gradient(Budget(torch.device("cpu"), bf16=False, tokens=TOKEN_BUDGET))
    try:
        found = _gradient(budget)
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        return Finding("GPU", "problem", f"A training step fails on the {name} ({cause}). {advice}")
    difference = float((found - expected).norm() / expected.norm())
    outcome = (
        f"A training step on the {name}, in {'bf16' if budget.bf16 else 'fp32'}, has a gradient that differs "
        f"from the CPU's by {difference:.2%}."
    )
    if difference <= (BF16_TOLERANCE if budget.bf16 else FP32_TOLERANCE):
        return Finding("GPU", "ok", outcome)
    return Finding("GPU", "problem", f"{outcome} {advice}")


def _random_paper(row: int) -> Sections:
    """Return three sections of two chunks each, which are the same whenever the row is."""
    random = np.random.default_rng(row)
    return [
        [Chunk(random.integers(VOCABULARY, size=random.integers(20, 128)), 8) for _ in range(2)]
        for _ in range(3)
    ]


def _gradient(budget: Budget) -> torch.Tensor:
    """Return the gradient of one step over all the encoder's weights, as one vector on the CPU."""
    torch.manual_seed(0)
    encoder = Encoder(BertModel(BertConfig(**_BERT), add_pooling_layer=False))
    chunker = cast(Chunker, SimpleNamespace(read=_random_paper))
    architecture = Architecture("sections", "transformer")
    model = FineTuned(chunker, encoder, architecture, TrainConfig(dropout=0), budget).to(budget.device)
    step = Step(np.arange(4), np.array([3.0, 5.0, 4.0, 6.0]), learning_rate=0, seed=0)
    take_step(model, torch.optim.SGD(model.parameters()), step, "mse", budget)
    gradients = [weight.grad for weight in encoder.parameters() if weight.grad is not None]
    return torch.cat([gradient.flatten() for gradient in gradients]).cpu()
