"""Runs the code that is written for a GPU on a CPU, for every neural forecaster."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from builders import training_run
from torch.nested._internal import sdpa
from torch.nested._internal.nested_tensor import NestedTensor
from torch.nn import functional
from torch.nn.attention import SDPBackend

from citelens.config.forecast import Forecast, Hardware
from citelens.forecast.neural import attention, encoder, models
from citelens.forecast.neural.budget import Budget
from citelens.forecast.neural.chunking import Chunker
from citelens.forecast.neural.training import Step, predict, take_step
from citelens.forecast.neural.training_loop import build_model
from citelens.forecast.registry import ARCHITECTURES
from citelens.io.ragged import write_ragged

STEP = Step(np.array([200, 201]), np.array([3.0, -2.0]), learning_rate=0, seed=7)
BUDGETS = {"within": 100_000, "beyond": 6}
SETTINGS = Forecast(
    neural={"chunk_tokens": 32, "overlap": 4, "max_chunks": 2, "max_sections": 3, "gru_width": 8},
    overrides={"longformer": {"chunk_tokens": 48, "window": 8}},
)


def plain_flash_kernel(q, k, v, offsets, _key_offsets, _longest, _longest_key, dropout_p, *_flags, scale):
    """Do what the variable-length CUDA kernel does, one sequence at a time."""
    sequences = [[x[a:b].transpose(0, 1) for x in (q, k, v)] for a, b in pairwise(offsets.tolist())]
    mixed = [functional.scaled_dot_product_attention(*x, dropout_p=dropout_p, scale=scale) for x in sequences]
    return torch.cat(mixed, 1).transpose(0, 1).contiguous(), None, None, None, None


@pytest.fixture(params=["jagged", "flash", "dense"])
def path(request, monkeypatch):
    """`flash` goes through torch's flash branch, in which only the CUDA kernel is replaced."""
    if request.param != "flash":
        return request.param
    monkeypatch.setattr(sdpa, "_select_sdp_backend", lambda *_: SDPBackend.FLASH_ATTENTION)
    monkeypatch.setattr(torch.ops.aten, "_flash_attention_forward", plain_flash_kernel)
    return "jagged"


@pytest.fixture
def make_model(checkpoint, tokens, tmp_path):
    def make(method, budget, dropout):
        run, inputs = training_run(method, SETTINGS, checkpoint, tokens, dropout=dropout), tokens
        if ARCHITECTURES[method].frozen:
            inputs, chunker = tmp_path / "features", Chunker(tokens, "body", run.config)
            frozen = models.load_encoder(checkpoint, ARCHITECTURES[method], run.config).eval()
            with torch.no_grad(), budget.forward_context():
                features = [(row, [frozen(chunker.read(row)[0]).float().numpy()]) for row in STEP.rows]
            write_ragged(inputs, features, np.float32)
        model = build_model(run._replace(inputs=inputs), budget)
        for config in (module.config for module in model.modules() if hasattr(module, "config")):
            config.hidden_dropout_prob = config.attention_probs_dropout_prob = dropout
        with torch.no_grad():  # At BERT's initial scale, attention hardly affects the gradients.
            for weight in (weight for weight in model.parameters() if weight.dim() == 2):
                weight.normal_(std=0.3)
        return model

    return make


def make_budget(size="beyond", attention="auto", bf16=False):
    return Budget(torch.device("cpu"), bf16, BUDGETS[size], attention)


def gradients(model, budget):
    take_step(model, torch.optim.SGD(model.parameters()), STEP, "mse", budget)
    return {name: 0 * p.data if p.grad is None else p.grad.clone() for name, p in model.named_parameters()}


def gradients_without_recomputation(model, budget, monkeypatch):
    monkeypatch.setattr(models, "checkpoint", lambda function, *arguments, **_: function(*arguments))
    return gradients(model, budget)


def numerical_slope(model, budget, direction, distance=2e-3):
    """Return the central difference of the loss, with the dropout masks of the training step."""
    start, losses = {name: value.clone() for name, value in model.state_dict().items()}, []
    for move in (distance, -distance):
        model.load_state_dict(start | {name: start[name] + move * part for name, part in direction.items()})
        torch.manual_seed(STEP.seed)
        papers = [model.read(row) for row in STEP.rows]
        with torch.no_grad(), budget.forward_context():
            forecasts = torch.cat(
                [model(papers[part]) for part in budget.split([*map(model.input_size, papers)])]
            )
        losses.append(np.mean((forecasts.numpy() - STEP.labels) ** 2))
    model.load_state_dict(start)
    return (losses[0] - losses[1]) / (2 * distance)


@pytest.mark.parametrize("size", BUDGETS)
@pytest.mark.parametrize("method", ARCHITECTURES)
def test_with_dropout_the_gradient_is_that_of_the_loss(make_model, method, size, path, monkeypatch):
    budget = make_budget(size, path)
    model = make_model(method, budget, dropout=0.2)
    assert (model.input_size(model.read(STEP.rows[0])) > budget.tokens) == (size == "beyond")
    found = gradients(model, budget)
    below_head = {name: value for name, value in found.items() if name.startswith(("encoder", "gru"))}
    norm = torch.nn.utils.get_total_norm(below_head.values()).item()
    direction = {name: value / norm for name, value in below_head.items()}
    assert numerical_slope(model, budget, direction) == pytest.approx(norm, rel=0.005)
    expected = gradients_without_recomputation(model, budget, monkeypatch)
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("method", ARCHITECTURES)
def test_without_dropout_the_gpus_path_agrees_with_the_cpus(make_model, method, path):
    results = []
    for budget in (make_budget("beyond", path), make_budget("within")):
        model = make_model(method, budget, dropout=0)
        results.append((gradients(model, budget), predict(model, STEP.rows, budget)))
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("method", ["hier_first_mean", "hier_split_transformer"])
def test_in_bf16_every_part_of_a_long_paper_reaches_the_weights(make_model, method, path, monkeypatch):
    budget = make_budget("beyond", path, bf16=True)
    model = make_model(method, budget, dropout=0.2)
    found, expected = gradients(model, budget), gradients_without_recomputation(model, budget, monkeypatch)
    for name in found:
        assert (found[name] - expected[name]).norm() <= 0.02 * expected[name].norm() + 1e-3, name


@pytest.mark.parametrize("method", ["hier_split_mean", "hier_split_transformer"])
def test_jagged_attention_trains_on_a_paper_beyond_the_budget(make_model, method, monkeypatch):
    monkeypatch.setattr(encoder, "attend", attention.attend_jagged)
    budget = Budget(torch.device("cpu"), False, BUDGETS["beyond"])
    model = make_model(method, budget, dropout=0.2)
    found = gradients(model, budget)
    torch.testing.assert_close(found, gradients_without_recomputation(model, budget, monkeypatch))


@pytest.fixture
def calls_were_jagged(monkeypatch):
    """Record, for each call of torch's attention, whether it was given jagged tensors."""
    calls = []

    class Recording:
        @staticmethod
        def scaled_dot_product_attention(query, *arguments, **options):
            calls.append(query.is_nested)
            return functional.scaled_dot_product_attention(query, *arguments, **options)

    monkeypatch.setattr(attention, "functional", Recording)
    return calls


@pytest.mark.parametrize(("setting", "jagged"), [("auto", set()), ("jagged", {True}), ("dense", {False})])
def test_the_setting_chooses_the_path_forward_and_backward(make_model, calls_were_jagged, setting, jagged):
    hardware = Hardware(device="cpu", precision="fp32", attention=setting, token_budget=30)
    config = make_model("bert_first", make_budget(), dropout=0).encoder.model.config
    budget = Budget.of(hardware, config)
    gradients(make_model("hier_split_transformer", budget, dropout=0.2), budget)
    assert set(calls_were_jagged) == jagged


@pytest.mark.parametrize(
    ("flash", "width", "jagged"), [(True, 8, True), (False, 8, False), (True, 26, False)]
)
def test_a_gpu_without_a_flash_kernel_gets_dense_attention(
    calls_were_jagged, monkeypatch, flash, width, jagged
):
    monkeypatch.setattr(NestedTensor, "is_cuda", True, raising=False)
    monkeypatch.setattr(attention, "can_use_flash_attention", lambda _: flash, raising=False)
    inputs, lengths = torch.randn(3, 13, 2, width), [3, 5, 5]
    expected = attention.attend(*inputs, lengths, 0)
    with make_budget(attention="jagged").forward_context():
        torch.testing.assert_close(attention.attend(*inputs, lengths, 0), expected)
    assert set(calls_were_jagged) == {jagged}
