"""Dropout whose masks cost nothing to draw on a CPU, where drawing them is much of a small model's step."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

MASK_SIZE = 2**22


@cache
def _noise(rate: float, dtype: torch.dtype) -> Tensor:
    kept = torch.rand(2 * MASK_SIZE, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(dtype)


def dropout(x: Tensor, rate: float) -> Tensor:
    """A mask is a slice, at a random place, of one long run of independent draws."""
    if rate == 0:
        return x
    if not x.is_cpu or x.numel() > MASK_SIZE:
        return functional.dropout(x, rate)
    start = int(torch.randint(MASK_SIZE, ()))
    return x * _noise(rate, x.dtype)[start : start + x.numel()].view(x.shape)
