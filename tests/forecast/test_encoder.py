"""Checks the packed encoder against Hugging Face's forward and backward pass."""

from copy import deepcopy

import numpy as np
import pytest
import torch
import transformers
from builders import SMALL_MODEL

from citelens.forecast.neural.attention import attend, attend_jagged
from citelens.forecast.neural.checkpoints import derive_longformer
from citelens.forecast.neural.chunking import Chunk
from citelens.forecast.neural.dropout import dropout
from citelens.forecast.neural.encoder import Encoder, runs_packed

LENGTHS = [9, 30, 3, 30, 9, 17]


def make_model(kind, **settings):
    torch.manual_seed(0)
    if kind == "longformer":
        settings["attention_window"] = 8
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=50, initializer_range=0.3, **SMALL_MODEL, **settings
    )
    return transformers.AutoModel.from_config(config).eval()


def make_chunks(lengths=LENGTHS):
    random = np.random.default_rng(0)
    return [Chunk(random.integers(3, 50, length), length // 2) for length in lengths]


def plain_states(model, chunk):
    """Return Hugging Face's states for one chunk alone, so that there is neither padding nor a neighbour."""
    positions = torch.arange(len(chunk.tokens))[None]
    inputs = {
        "input_ids": torch.from_numpy(chunk.tokens)[None],
        "token_type_ids": (positions >= chunk.second_segment).long(),
    }
    if model.config.model_type == "longformer":
        inputs["global_attention_mask"] = (positions == 0).long()
    return model(**inputs).last_hidden_state[0]


def assert_same_gradients(ours, theirs):
    for (name, weight), other in zip(ours.named_parameters(), theirs.parameters(), strict=True):
        gradients = (torch.zeros_like(p) if p.grad is None else p.grad for p in (weight, other))
        torch.testing.assert_close(*gradients, atol=2e-4, rtol=1e-3, msg=lambda text, n=name: f"{n}: {text}")


@pytest.mark.parametrize("mean", [False, True])
@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("kind", ["bert", "roberta", "longformer", "electra"])
def test_outputs_and_gradients_match_hugging_face(kind, training, mean):
    # A dropout rate too small to drop anything still sends training through the code that applies dropout.
    ours = make_model(kind, hidden_dropout_prob=1e-12, attention_probs_dropout_prob=1e-12)
    theirs, chunks = deepcopy(ours), make_chunks()
    assert runs_packed(ours.config) == (kind != "electra")
    vectors = Encoder(ours, mean).train(training)(chunks)
    states = [plain_states(theirs, chunk) for chunk in chunks]
    expected = torch.stack([state.mean(0) if mean else state[0] for state in states])
    torch.testing.assert_close(vectors, expected, atol=1e-4, rtol=1e-4)
    direction = torch.randn_like(vectors)
    vectors.backward(direction)
    expected.backward(direction)
    assert_same_gradients(ours, theirs)


@pytest.mark.parametrize("kind", ["bert", "longformer"])
def test_bf16_stays_near_fp32(kind, monkeypatch):
    for module in ("attention", "encoder"):  # Otherwise so small a model would stay in fp32.
        monkeypatch.setattr(f"citelens.forecast.neural.{module}.MIN_BF16_MULTIPLICATIONS", 0)
    encoder = Encoder(make_model(kind)).eval()
    with torch.autocast("cpu", torch.bfloat16):
        rounded = encoder(make_chunks())
    assert torch.cosine_similarity(rounded, encoder(make_chunks())).min() > 0.99


@pytest.mark.parametrize("lengths", [LENGTHS, [300] * 5 + [600]], ids=["short", "in tiles"])
def test_the_gpus_jagged_attention_matches_the_cpus(lengths):
    inputs = [torch.randn(sum(lengths), 2, 8, requires_grad=True) for _ in range(3)]
    results = [attend_jagged(*inputs, lengths, 0), attend(*inputs, lengths, 0)]
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(result.square().sum(), inputs) for result in results))


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_a_derived_longformer_is_its_bert_inside_the_window_and_reads_beyond_it(kind):
    bert = make_model(kind)
    longformer = Encoder(derive_longformer(bert, tokens=200, window=64)).eval()
    torch.testing.assert_close(
        longformer(make_chunks()), Encoder(bert).eval()(make_chunks()), atol=1e-4, rtol=0
    )
    assert longformer(make_chunks([200])).isfinite().all()


@pytest.mark.parametrize("size", [100_000, 5_000_000])
def test_dropout_has_its_rate_and_a_new_mask_each_time(size):
    torch.manual_seed(0)
    first, second = (dropout(torch.ones(size), 0.1) for _ in range(2))
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.01, abs=0.002)
