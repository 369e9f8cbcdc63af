"""Self-attention over packed sequences, for the neural forecasters' encoder.

Packed sequences lie end to end, without padding, in one [tokens, heads, head width] tensor, and `lengths`
gives their numbers of tokens. A sequence attends only to itself. A run is a stretch of neighbouring sequences
of equal length, which can be reshaped into an ordinary batch.
"""

from collections.abc import Iterator
from itertools import accumulate, groupby
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.backends.cuda import SDPAParams, can_use_flash_attention
from torch.nn import functional

from citelens.forecast.neural.budget import to_device
from citelens.forecast.neural.dropout import dropout
from citelens.forecast.neural.kernels import chosen_attention, takes_gpu_path

# So many attention scores stay in a CPU core's cache from one operation to the next.
MAX_SCORES_AT_ONCE = 2**19
# A CPU does so many multiplications in fp32 in the time that oneDNN needs to compile a bf16 kernel for them.
MIN_BF16_MULTIPLICATIONS = 3 * 10**7


class Run(NamedTuple):
    """Neighbouring sequences of one length."""

    n_sequences: int
    length: int


def attend(q: Tensor, k: Tensor, v: Tensor, lengths: list[int], dropout_p: float) -> Tensor:
    """Return full self-attention within each sequence, by the code that suits the device."""
    if not takes_gpu_path(q):
        return _attend_in_runs(q, k, v, _cache_sized_runs(lengths, n_heads=q.shape[1]), dropout_p)
    if chosen_attention.get() == "dense":
        return attend_dense(q, k, v, lengths, dropout_p)
    return attend_jagged(q, k, v, lengths, dropout_p)


def attend_dense(q: Tensor, k: Tensor, v: Tensor, lengths: list[int], dropout_p: float) -> Tensor:
    """Make one ordinary attention call for each run of equal lengths, which needs no padding and no mask."""
    return _attend_in_runs(q, k, v, _runs(lengths), dropout_p)


def _attend_in_runs(q: Tensor, k: Tensor, v: Tensor, runs: list[Run], dropout_p: float) -> Tensor:
    batches = zip(_batches(q, runs), _batches(k, runs), _batches(v, runs), strict=True)
    return torch.cat([_pack(_scaled_dot_product(*batch, dropout_p=dropout_p)) for batch in batches])


def attend_jagged(q: Tensor, k: Tensor, v: Tensor, lengths: list[int], dropout_p: float) -> Tensor:
    """Make one call for all sequences, which a GPU runs as a variable-length flash kernel.

    A GPU that has no such kernel for these inputs gets dense attention. torch would choose its jagged
    memory-efficient kernel, which appears to draw different dropout masks forward and backward.
    """
    offsets = to_device([0, *accumulate(lengths)], q.device)

    def jagged(x: Tensor) -> Tensor:
        nested = torch.nested.nested_tensor_from_jagged(
            x, offsets, min_seqlen=min(lengths), max_seqlen=max(lengths)
        )
        return nested.transpose(1, 2)  # [sequences, heads, each sequence's length, head width]

    query, key, value = jagged(q), jagged(k), jagged(v)
    if _lacks_flash_kernel(query, key, value, dropout_p):
        return attend_dense(q, k, v, lengths, dropout_p)
    output = functional.scaled_dot_product_attention(query, key, value, dropout_p=dropout_p)
    return output.transpose(1, 2).values()


def _lacks_flash_kernel(query: Tensor, key: Tensor, value: Tensor, dropout_p: float) -> bool:
    """Repeat the test by which torch chooses flash attention for jagged tensors. A CPU needs no kernel."""
    if not query.is_cuda:
        return False
    supported = can_use_flash_attention(SDPAParams(query, key, value, None, dropout_p, False, False))
    return not supported or query.shape[-1] % 8 != 0


def attend_from_first(
    q: Tensor, x: Tensor, key: nn.Linear, value: nn.Linear, lengths: list[int], dropout_p: float
) -> Tensor:
    """Return the attention output of each sequence's first token alone, as [sequences, heads, head width].

    `q` has that shape too, and `x` is the layer's packed input, [tokens, width]. With one query a sequence,
    no token's key or value need be computed. The query goes back through the `key` layer to meet the tokens
    as they are, and only their weighted sum goes through the `value` layer. The key's bias moves all of a
    query's scores alike, so it drops out.
    """
    n_sequences, n_heads, head_width = q.shape
    sizes = np.array(lengths)[:, None]
    positions = np.arange(max(lengths))
    if len(x) < n_sequences * len(positions):
        # Shorter sequences are padded by repeating their tokens. The padding is masked below.
        starts = np.cumsum(lengths)[:, None] - sizes
        x = x.index_select(0, to_device((starts + positions % sizes).ravel(), x.device))
    is_padding = to_device(positions >= sizes, x.device)[:, None]
    # The letters stand for sequence, head, a head's dimension and the model's width.
    with torch.autocast(x.device.type, enabled=False):
        tokens = x.float().unflatten(0, (n_sequences, -1))  # [sequences, positions, width]
        scaled_q = q.float() * head_width**-0.5
        input_space_q = torch.einsum("shd,hdw->shw", scaled_q, key.weight.unflatten(0, (n_heads, -1)))
        scores = (input_space_q @ tokens.mT).masked_fill(is_padding, -torch.inf)
        weights = dropout(scores.softmax(-1), dropout_p)  # [sequences, heads, positions]
        output = torch.einsum("shw,hdw->shd", weights @ tokens, value.weight.unflatten(0, (n_heads, -1)))
        # After dropout the weights no longer sum to 1, so their sum scales the bias.
        return output + weights.sum(-1, keepdim=True) * value.bias.view(n_heads, -1)


def attend_locally(
    q: Tensor, k: Tensor, v: Tensor, lengths: list[int], radius: int, dropout_p: float
) -> Tensor:
    """Return Longformer's sliding-window attention.

    A token sees `radius` tokens to each side, and its sequence's first token, which is the global one.
    """
    runs = _cache_sized_runs(lengths, n_heads=q.shape[1], keys_per_query=3 * radius)
    outputs = []
    for query, key, value in zip(_batches(q, runs), _batches(k, runs), _batches(v, runs), strict=True):
        length = query.shape[2]
        n_tiles = ceil(length / radius)
        # A tile of `radius` queries meets the keys of that tile and both neighbours, then the first key.
        query_positions = torch.arange(n_tiles * radius, device=q.device).view(n_tiles, radius, 1)
        key_positions = query_positions[:, :1] + torch.arange(-radius, 2 * radius, device=q.device)
        in_window = (query_positions - key_positions).abs() <= radius
        visible = in_window & (key_positions > 0) & (key_positions < length)
        visible = functional.pad(visible, (0, 1), value=True)  # [tiles, radius, 3 * radius + 1]
        key_indices = functional.pad(key_positions.clamp(0, length - 1), (0, 1))
        tiled_output = _scaled_dot_product(
            _gather_tiles(query, query_positions.clamp(max=length - 1)),
            _gather_tiles(key, key_indices),
            _gather_tiles(value, key_indices),
            dropout_p,
            visible,
        )
        outputs.append(_pack(tiled_output.flatten(1, 2)[:, :length].reshape(query.shape)))
    return torch.cat(outputs)


def _gather_tiles(batch: Tensor, positions: Tensor) -> Tensor:
    """Return the tokens at each tile's positions, as [sequences x heads, tiles, tokens, head width]."""
    return batch.flatten(0, 1).index_select(1, positions.flatten()).unflatten(1, (len(positions), -1))


def _runs(lengths: list[int]) -> list[Run]:
    return [Run(len(list(sequences)), length) for length, sequences in groupby(lengths)]


def _cache_sized_runs(lengths: list[int], n_heads: int, keys_per_query: int | None = None) -> list[Run]:
    """Return the runs, cut so that each one's scores fit a CPU's cache. By default a query meets all keys."""
    runs = []
    for n_sequences, length in _runs(lengths):
        scores_per_sequence = n_heads * length * (keys_per_query or length)
        at_once = max(1, MAX_SCORES_AT_ONCE // scores_per_sequence)
        runs += [Run(min(at_once, n_sequences - start), length) for start in range(0, n_sequences, at_once)]
    return runs


def _batches(x: Tensor, runs: list[Run]) -> Iterator[Tensor]:
    """Return each run of a packed tensor as a batch, [sequences, heads, length, head width]."""
    parts = x.split([run.n_sequences * run.length for run in runs])
    return (part.unflatten(0, run).transpose(1, 2) for run, part in zip(runs, parts, strict=True))


def _pack(batch: Tensor) -> Tensor:
    """Turn [sequences, heads, length, head width] back into [tokens, heads, head width]."""
    return batch.transpose(1, 2).flatten(0, 1)


def _scaled_dot_product(
    q: Tensor, k: Tensor, v: Tensor, dropout_p: float, visible: Tensor | None = None
) -> Tensor:
    """Return scaled dot-product attention over a batch, with the boolean mask `visible`.

    On a CPU, the three plain steps are twice as fast as torch's fused attention, and let masks be cheap.
    """
    if takes_gpu_path(q):
        return functional.scaled_dot_product_attention(q, k, v, visible, dropout_p)
    input_dtype = q.dtype
    if q.numel() * k.shape[-2] < MIN_BF16_MULTIPLICATIONS:
        q, k, v = q.float(), k.float(), v.float()
    with torch.autocast("cpu", enabled=False):
        scores = (q * q.shape[-1] ** -0.5) @ k.mT
        if visible is not None:
            scores = scores + torch.where(visible, 0, -torch.inf).to(scores.dtype)
        return (dropout(scores.softmax(-1), dropout_p) @ v).to(input_dtype)
