"""The neural forecasters' encoder, which turns each chunk of a paper's tokens into one vector.

It wraps a Hugging Face model. BERT-family models run packed: the chunks lie end to end without padding, and
the model's modules are applied to that one sequence of tokens. Where only the first token's state is needed,
the last layer is computed for that token alone. Any other architecture gets a padded batch and its usual
forward pass.
"""

from contextlib import AbstractContextManager, nullcontext
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from citelens.forecast.neural.attention import (
    MIN_BF16_MULTIPLICATIONS,
    attend,
    attend_from_first,
    attend_locally,
)
from citelens.forecast.neural.budget import to_device
from citelens.forecast.neural.checkpoints import FIRST_POSITION
from citelens.forecast.neural.chunking import Chunk
from citelens.forecast.neural.dropout import dropout
from citelens.forecast.neural.kernels import takes_gpu_path


def runs_packed(config: Any) -> bool:
    """Return whether the model with this Hugging Face config is an encoder whose layers are BERT's."""
    has_bert_layers = config.model_type in FIRST_POSITION
    has_absolute_positions = getattr(config, "position_embedding_type", "absolute") == "absolute"
    return has_bert_layers and has_absolute_positions and not getattr(config, "is_decoder", False)


def segment_means(x: Tensor, sizes: list[int]) -> Tensor:
    """Return the mean of each consecutive group of `x`'s rows, where `sizes` gives the groups' sizes."""
    counts = to_device(sizes, x.device)
    group_of_row = torch.repeat_interleave(counts, output_size=len(x))
    return x.new_zeros(len(sizes), x.shape[1]).index_add(0, group_of_row, x) / counts[:, None]


def run_layer(layer: Any, config: Any, x: Tensor, lengths: list[int], first_only: bool = False) -> Tensor:
    """Apply a Hugging Face BERT or Longformer layer to packed sequences of these lengths, [tokens, width].

    With `first_only`, only each sequence's first token is computed, and the result is [sequences, width].
    """
    attention = layer.attention.self
    is_longformer = hasattr(attention, "query_global")
    attention_dropout = config.attention_probs_dropout_prob if layer.training else 0.0
    hidden_dropout = config.hidden_dropout_prob if layer.training else 0.0
    first_tokens = to_device([0, *accumulate(lengths[:-1])], x.device)

    def project(states: Tensor, *projections: nn.Linear) -> list[Tensor]:
        """Return each projection of the states as [tokens, heads, head width]."""
        # Autocast would convert the states again for each projection.
        if torch.is_autocast_enabled(x.device.type):
            states = states.to(torch.get_autocast_dtype(x.device.type))
        return [linear(states).unflatten(1, (config.num_attention_heads, -1)) for linear in projections]

    if first_only or is_longformer:
        # The first token attends to its whole sequence. In a Longformer it has separate projections for that.
        if is_longformer:
            query, key, value = attention.query_global, attention.key_global, attention.value_global
        else:
            query, key, value = attention.query, attention.key, attention.value
        with _fp32_if_small(x, n_tokens=len(first_tokens)):
            (first_q,) = project(x[first_tokens], query)
            first_context = attend_from_first(first_q, x, key, value, lengths, attention_dropout)

    with _fp32_if_small(x, n_tokens=len(first_tokens) if first_only else len(x)):
        if first_only:
            x, context = x[first_tokens], first_context
        else:
            q, k, v = project(x, attention.query, attention.key, attention.value)
            if is_longformer:
                context = attend_locally(
                    q, k, v, lengths, attention.one_sided_attn_window_size, attention_dropout
                )
                context = context.index_copy(0, first_tokens, first_context.to(context.dtype))
            else:
                context = attend(q, k, v, lengths, attention_dropout)
        attention_output = layer.attention.output.dense(context.flatten(1))
        x = layer.attention.output.LayerNorm(x + dropout(attention_output, hidden_dropout))
        feed_forward_output = layer.output.dense(layer.intermediate(x))
        return layer.output.LayerNorm(x + dropout(feed_forward_output, hidden_dropout))


def _fp32_if_small(x: Tensor, n_tokens: int) -> AbstractContextManager[Any]:
    """Return a context that turns bf16 off on a CPU, if so few tokens would not repay compiling for it."""
    multiplications = 4 * n_tokens * x.shape[1] ** 2  # in a feed-forward layer of four times the width
    if not takes_gpu_path(x) and multiplications < MIN_BF16_MULTIPLICATIONS:
        return torch.autocast("cpu", enabled=False)
    return nullcontext()


class Encoder(nn.Module):
    """Encodes a chunk as its first token's final state or, with `mean_pooling`, the mean of all states."""

    def __init__(self, model: Any, mean_pooling: bool = False) -> None:
        super().__init__()
        self.model = model
        self.mean_pooling = mean_pooling

    def forward(self, chunks: list[Chunk]) -> Tensor:
        """Return the chunks' vectors, [chunks, width]."""
        # Sorting puts chunks of equal length side by side, so that attention can batch them.
        order = np.argsort([len(chunk.tokens) for chunk in chunks], kind="stable")
        encode = self._encode_packed if runs_packed(self.model.config) else self._encode_padded
        vectors = encode([chunks[index] for index in order])
        return vectors[to_device(np.argsort(order), self.model.device)]

    def _encode_packed(self, chunks: list[Chunk]) -> Tensor:
        config = self.model.config
        lengths = [len(chunk.tokens) for chunk in chunks]
        x = self._embed_packed(chunks, lengths)
        *earlier_layers, last_layer = self.model.encoder.layer
        for layer in earlier_layers:
            x = run_layer(layer, config, x, lengths)
        x = run_layer(last_layer, config, x, lengths, first_only=not self.mean_pooling)
        return segment_means(x, lengths) if self.mean_pooling else x

    def _embed_packed(self, chunks: list[Chunk], lengths: list[int]) -> Tensor:
        """Return the output of BERT's embedding layer for the packed chunks, [tokens, width]."""
        config, embeddings = self.model.config, self.model.embeddings
        word_embeddings = embeddings.word_embeddings.weight
        tokens = np.concatenate([chunk.tokens for chunk in chunks])
        positions = np.concatenate([np.arange(length) for length in lengths])
        in_second_segment = positions >= np.repeat([chunk.second_segment for chunk in chunks], lengths)
        ids = np.stack([tokens, positions + FIRST_POSITION[config.model_type], in_second_segment])
        token_ids, position_ids, type_ids = to_device(ids, word_embeddings.device)
        # Sparse gradients add into this one dense gradient, which spares a vocabulary of zeros in each call.
        if word_embeddings.grad is None and torch.is_grad_enabled():
            word_embeddings.grad = torch.zeros_like(word_embeddings)
        x = functional.embedding(token_ids, word_embeddings, sparse=not takes_gpu_path(word_embeddings))
        x = x + embeddings.token_type_embeddings(type_ids)
        x = embeddings.LayerNorm(x + embeddings.position_embeddings(position_ids))
        return dropout(x, config.hidden_dropout_prob if self.training else 0.0)

    def _encode_padded(self, chunks: list[Chunk]) -> Tensor:
        config = self.model.config
        lengths = [len(chunk.tokens) for chunk in chunks]
        sequences = [torch.from_numpy(chunk.tokens) for chunk in chunks]
        tokens = pad_sequence(sequences, batch_first=True, padding_value=config.pad_token_id or 0)
        positions = torch.arange(max(lengths))
        is_token = positions < torch.tensor(lengths)[:, None]
        inputs = {"input_ids": tokens, "attention_mask": is_token}
        if getattr(config, "type_vocab_size", 0) > 1:
            second_segments = torch.tensor([[chunk.second_segment] for chunk in chunks])
            inputs["token_type_ids"] = is_token & (positions >= second_segments)
        inputs = {name: value.to(self.model.device, torch.long) for name, value in inputs.items()}
        states = self.model(**inputs).last_hidden_state
        return segment_means(states[is_token], lengths) if self.mean_pooling else states[:, 0]
