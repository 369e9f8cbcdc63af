"""One vector per chunk, from a Hugging Face model.

BERT-family models run packed: their own modules are applied to real tokens only, and the last layer is
computed for the first token alone. Any other architecture goes through its own forward pass.
"""

from contextlib import AbstractContextManager, nullcontext
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from citelens.forecast.neural.attention import SMALL, attend, attend_from_first, attend_locally
from citelens.forecast.neural.budget import to_device
from citelens.forecast.neural.checkpoints import FIRST_POSITION
from citelens.forecast.neural.chunking import Chunk
from citelens.forecast.neural.dropout import dropout
from citelens.forecast.neural.kernels import takes_gpu_path


def runs_packed(config: Any) -> bool:
    absolute = getattr(config, "position_embedding_type", "absolute") == "absolute"
    return config.model_type in FIRST_POSITION and absolute and not getattr(config, "is_decoder", False)


def segment_means(x: Tensor, sizes: list[int]) -> Tensor:
    counts = to_device(sizes, x.device)
    owners = torch.repeat_interleave(counts, output_size=len(x))
    return x.new_zeros(len(sizes), x.shape[1]).index_add(0, owners, x) / counts[:, None]


def run_layer(layer: Any, config: Any, x: Tensor, lengths: list[int], first_only: bool = False) -> Tensor:
    """A BERT or Longformer layer on packed [tokens, width]; `first_only` gives [sequences, width]."""
    own = layer.attention.self
    attention_rate = config.attention_probs_dropout_prob * layer.training
    hidden_rate = config.hidden_dropout_prob * layer.training
    firsts = to_device([0, *accumulate(lengths[:-1])], x.device)

    def project(rows: Tensor, *layers: Any) -> list[Tensor]:
        if torch.is_autocast_enabled(x.device.type):  # it would convert the rows again for each layer
            rows = rows.to(torch.get_autocast_dtype(x.device.type))
        return [own(rows).unflatten(1, (config.num_attention_heads, -1)) for own in layers]

    local = hasattr(own, "query_global")
    with _fp32_if_few(len(firsts), x):
        if first_only or local:
            query, key, value = (getattr(own, name + "_global" * local) for name in ("query", "key", "value"))
            mixed = attend_from_first(project(x[firsts], query)[0], x, key, value, lengths, attention_rate)
    with _fp32_if_few(len(firsts) if first_only else len(x), x):
        if first_only:
            x = x[firsts]
        else:
            q, k, v = project(x, own.query, own.key, own.value)
            if local:
                nearby = attend_locally(q, k, v, lengths, own.one_sided_attn_window_size, attention_rate)
                mixed = nearby.index_copy(0, firsts, mixed.to(nearby.dtype))
            else:
                mixed = attend(q, k, v, lengths, attention_rate)
        after = layer.attention.output
        x = after.LayerNorm(x + dropout(after.dense(mixed.flatten(1)), hidden_rate))
        return layer.output.LayerNorm(x + dropout(layer.output.dense(layer.intermediate(x)), hidden_rate))


def _fp32_if_few(rows: int, x: Tensor) -> AbstractContextManager[Any]:
    few = not takes_gpu_path(x) and 4 * rows * x.shape[1] ** 2 < SMALL
    return torch.autocast("cpu", enabled=False) if few else nullcontext()


class Encoder(nn.Module):
    """A chunk's vector is the raw state of its first token or, with `mean`, the mean over its tokens."""

    def __init__(self, model: Any, mean: bool = False) -> None:
        super().__init__()
        self.model, self.mean = model, mean

    def forward(self, chunks: list[Chunk]) -> Tensor:
        order = np.argsort([len(chunk.tokens) for chunk in chunks], kind="stable")  # equal lengths adjoin
        encode = self._packed if runs_packed(self.model.config) else self._padded
        return encode([chunks[i] for i in order])[to_device(np.argsort(order), self.model.device)]

    def _packed(self, chunks: list[Chunk]) -> Tensor:
        config, tables = self.model.config, self.model.embeddings
        lengths = [len(chunk.tokens) for chunk in chunks]
        places = np.concatenate([np.arange(length) for length in lengths])
        second = places >= np.repeat([chunk.second for chunk in chunks], lengths)
        ids = [np.concatenate([c.tokens for c in chunks]), places + FIRST_POSITION[config.model_type], second]
        words = tables.word_embeddings.weight
        tokens, positions, types = to_device(np.stack(ids), words.device)
        # Sparse gradients add into one lasting dense one, which spares a vocabulary of zeros per call.
        if words.grad is None and torch.is_grad_enabled():
            words.grad = torch.zeros_like(words)
        x = functional.embedding(tokens, words, sparse=not takes_gpu_path(words))
        x = x + tables.token_type_embeddings(types)
        x = tables.LayerNorm(x + tables.position_embeddings(positions))
        x = dropout(x, config.hidden_dropout_prob * self.training)
        *early, last = self.model.encoder.layer
        for layer in early:
            x = run_layer(layer, config, x, lengths)
        x = run_layer(last, config, x, lengths, first_only=not self.mean)
        return segment_means(x, lengths) if self.mean else x

    def _padded(self, chunks: list[Chunk]) -> Tensor:
        config, lengths = self.model.config, [len(chunk.tokens) for chunk in chunks]
        tokens = pad_sequence([torch.from_numpy(c.tokens) for c in chunks], True, config.pad_token_id or 0)
        places = torch.arange(max(lengths))
        real = places < torch.tensor(lengths)[:, None]
        inputs = {"input_ids": tokens, "attention_mask": real}
        if getattr(config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = real & (places >= torch.tensor([[c.second] for c in chunks]))
        inputs = {name: value.to(self.model.device, torch.long) for name, value in inputs.items()}
        states = self.model(**inputs).last_hidden_state
        return segment_means(states[real], lengths) if self.mean else states[:, 0]
