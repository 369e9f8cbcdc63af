"""Attention over packed sequences, which lie end to end in one [tokens, heads, width] tensor."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.backends.cuda import SDPAParams, can_use_flash_attention
from torch.nn import functional

from citelens.forecast.neural.budget import to_device
from citelens.forecast.neural.dropout import dropout
from citelens.forecast.neural.kernels import chosen_attention, takes_gpu_path

TILE = 2**19  # attention scores that stay in a core's cache from one step to the next
SMALL = 3 * 10**7  # multiplications that a CPU does in fp32 while oneDNN would compile for their shape


def attend(q: Tensor, k: Tensor, v: Tensor, lengths: list[int], rate: float) -> Tensor:
    """Each sequence attends to itself."""
    if not takes_gpu_path(q):
        return _attend_in_runs(q, k, v, _runs(lengths, q.shape[1]), rate)
    if chosen_attention.get() == "dense":
        return attend_dense(q, k, v, lengths, rate)
    return attend_jagged(q, k, v, lengths, rate)


def attend_dense(q: Tensor, k: Tensor, v: Tensor, lengths: list[int], rate: float) -> Tensor:
    """Make one ordinary attention call for each run of equal lengths, which needs no padding and no mask."""
    return _attend_in_runs(q, k, v, [(len(list(run)), length) for length, run in groupby(lengths)], rate)


def _attend_in_runs(q: Tensor, k: Tensor, v: Tensor, runs: list[tuple[int, int]], rate: float) -> Tensor:
    blocks = zip(*(_blocks(x, runs) for x in (q, k, v)), strict=True)
    return torch.cat([_dot_product(a, b, c, rate).transpose(1, 2).flatten(0, 1) for a, b, c in blocks])


def attend_jagged(q: Tensor, k: Tensor, v: Tensor, lengths: list[int], rate: float) -> Tensor:
    """Make one call for all sequences, which a GPU runs as a variable-length flash kernel.

    A GPU that has no such kernel for these inputs gets dense attention. torch would choose its jagged
    memory-efficient kernel, which appears to draw different dropout masks forward and backward.
    """
    offsets = to_device([0, *accumulate(lengths)], q.device)
    nest = partial(torch.nested.nested_tensor_from_jagged, min_seqlen=min(lengths), max_seqlen=max(lengths))
    query, key, value = (nest(x, offsets).transpose(1, 2) for x in (q, k, v))
    if _lacks_flash_kernel(query, key, value, rate):
        return attend_dense(q, k, v, lengths, rate)
    return functional.scaled_dot_product_attention(query, key, value, dropout_p=rate).transpose(1, 2).values()


def _lacks_flash_kernel(query: Tensor, key: Tensor, value: Tensor, rate: float) -> bool:
    """Repeat the test by which torch chooses flash attention for jagged tensors. A CPU needs no kernel."""
    if not query.is_cuda:
        return False
    supported = can_use_flash_attention(SDPAParams(query, key, value, None, rate, False, False))
    return not supported or query.shape[-1] % 8 != 0


def attend_from_first(q: Tensor, x: Tensor, key: Any, value: Any, lengths: list[int], rate: float) -> Tensor:
    """For one query a sequence, `q` [sequences, heads, width], no token's key or value need be computed.

    The query goes back through the `key` layer to meet the tokens `x` as they are, and only their mixture
    goes through the `value` layer. The key's bias moves all of a query's scores alike, so it drops out.
    """
    heads, sizes, places = q.shape[1], np.array(lengths)[:, None], np.arange(max(lengths))
    if len(x) < len(lengths) * len(places):
        x = x.index_select(
            0, to_device((np.cumsum(lengths)[:, None] - sizes + places % sizes).ravel(), x.device)
        )
    with torch.autocast(x.device.type, enabled=False):
        tokens, q = x.float().unflatten(0, (len(lengths), -1)), q.float() * q.shape[-1] ** -0.5
        probes = torch.einsum("shd,hdw->shw", q, key.weight.unflatten(0, (heads, -1)))
        hidden = to_device(places >= sizes, x.device)[:, None]
        weights = dropout((probes @ tokens.mT).masked_fill(hidden, -torch.inf).softmax(-1), rate)
        mixed = torch.einsum("shw,hdw->shd", weights @ tokens, value.weight.unflatten(0, (heads, -1)))
        return mixed + weights.sum(-1, keepdim=True) * value.bias.view(heads, -1)


def attend_locally(q: Tensor, k: Tensor, v: Tensor, lengths: list[int], reach: int, rate: float) -> Tensor:
    """Longformer's pattern: a token sees `reach` tokens to each side, and its sequence's first token."""
    runs = _runs(lengths, q.shape[1], 3 * reach)
    results = []
    for query, key, value in zip(*(_blocks(x, runs) for x in (q, k, v)), strict=True):
        length = query.shape[2]
        n_tiles = -(-length // reach)
        # A tile of `reach` queries meets the keys of its own tile and both neighbours, then the first key.
        rows = torch.arange(n_tiles * reach, device=q.device).view(n_tiles, reach, 1)
        columns = rows[:, :1] + torch.arange(-reach, 2 * reach, device=q.device)
        near = ((rows - columns).abs() <= reach) & (columns > 0) & (columns < length)
        places = functional.pad(columns.clamp(0, length - 1), (0, 1))
        tiles = (
            x.flatten(0, 1).index_select(1, index.flatten()).unflatten(1, (n_tiles, -1))
            for x, index in ((query, rows.clamp(max=length - 1)), (key, places), (value, places))
        )
        query_tiles, key_tiles, value_tiles = tiles
        out = _dot_product(
            query_tiles, key_tiles, value_tiles, rate, functional.pad(near, (0, 1), value=True)
        )
        results.append(out.flatten(1, 2)[:, :length].reshape(query.shape).transpose(1, 2).flatten(0, 1))
    return torch.cat(results)


def _runs(lengths: list[int], heads: int, seen: int | None = None) -> list[tuple[int, int]]:
    """(sequences, length) for each run of equal lengths, in tiles. A token sees `seen` others, or all."""
    runs = []
    for length, run in groupby(lengths):
        count, most = len(list(run)), max(1, TILE // (heads * length * (seen or length)))
        runs += [(min(most, count - start), length) for start in range(0, count, most)]
    return runs


def _blocks(x: Tensor, runs: list[tuple[int, int]]) -> Iterator[Tensor]:
    """Each run as one [sequences, heads, length, width] block."""
    parts = x.split([n * length for n, length in runs])
    return (part.unflatten(0, run).transpose(1, 2) for run, part in zip(runs, parts, strict=True))


def _dot_product(q: Tensor, k: Tensor, v: Tensor, rate: float, visible: Tensor | None = None) -> Tensor:
    """On a CPU, three plain steps are twice as fast as torch's fused attention, and let masks be cheap."""
    if takes_gpu_path(q):
        return functional.scaled_dot_product_attention(q, k, v, visible, rate)
    given = q.dtype
    if q.numel() * k.shape[-2] < SMALL:
        q, k, v = q.float(), k.float(), v.float()
    with torch.autocast("cpu", enabled=False):
        scores = (q * q.shape[-1] ** -0.5) @ k.mT
        if visible is not None:
            scores = scores + torch.where(visible, 0, -torch.inf).to(scores.dtype)
        return (dropout(scores.softmax(-1), rate) @ v).to(given)
