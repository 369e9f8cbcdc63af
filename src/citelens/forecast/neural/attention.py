"""Attention over packed sequences, which lie end to end in one [tokens, heads, width] tensor."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, groupby

import torch
from torch import Tensor
from torch.nn import functional

from citelens.forecast.neural.dropout import dropout


def attend(q: Tensor, k: Tensor, v: Tensor, lengths: list[int], rate: float) -> Tensor:
    """Each sequence attends to itself. `q` has a row for every token, or one for each sequence."""
    q_lengths = lengths if len(q) == len(k) else [1] * len(lengths)
    if q.is_cuda:
        return attend_jagged(q, k, v, q_lengths, lengths, rate)
    runs = _runs(lengths)
    blocks = zip(
        _blocks(q, q_lengths, runs), _blocks(k, lengths, runs), _blocks(v, lengths, runs), strict=True
    )
    return torch.cat([_dot_product(*block, rate).transpose(1, 2).flatten(0, 1) for block in blocks])


def attend_jagged(
    q: Tensor, k: Tensor, v: Tensor, q_lengths: list[int], lengths: list[int], rate: float
) -> Tensor:
    """One call for all sequences, which a GPU runs as a variable-length flash kernel."""

    def jagged(tensors: list[Tensor], sizes: list[int]) -> list[Tensor]:
        offsets = torch.tensor([0, *accumulate(sizes)], device=q.device)
        nest = partial(torch.nested.nested_tensor_from_jagged, min_seqlen=min(sizes), max_seqlen=max(sizes))
        return [nest(x, offsets).transpose(1, 2) for x in tensors]

    query, key, value = jagged([q], q_lengths) + jagged([k, v], lengths)
    return functional.scaled_dot_product_attention(query, key, value, dropout_p=rate).transpose(1, 2).values()


def attend_locally(q: Tensor, k: Tensor, v: Tensor, lengths: list[int], reach: int, rate: float) -> Tensor:
    """Longformer's pattern: a token sees `reach` tokens to each side, and its sequence's first token."""
    runs = _runs(lengths)
    results = []
    for query, key, value in zip(*(_blocks(x, lengths, runs) for x in (q, k, v)), strict=True):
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


def _runs(lengths: list[int]) -> list[int]:
    """How many sequences each run of equal lengths has."""
    return [len(list(run)) for _, run in groupby(lengths)]


def _blocks(x: Tensor, lengths: list[int], runs: list[int]) -> Iterator[Tensor]:
    """Each run of equally long sequences as one [sequences, heads, length, width] block."""
    sizes = [n * lengths[end - 1] for n, end in zip(runs, accumulate(runs), strict=True)]
    return (part.unflatten(0, (n, -1)).transpose(1, 2) for n, part in zip(runs, x.split(sizes), strict=True))


def _dot_product(q: Tensor, k: Tensor, v: Tensor, rate: float, visible: Tensor | None = None) -> Tensor:
    if rate == 0 or q.is_cuda:
        return functional.scaled_dot_product_attention(q, k, v, visible, rate)
    scores = (q * q.shape[-1] ** -0.5) @ k.mT
    if visible is not None:
        scores = scores + torch.where(visible, 0, -torch.inf).to(scores.dtype)
    return dropout(scores.softmax(-1), rate) @ v
